"""Bochner's theorem: a function of x - z is a kernel if its Fourier transform is never negative.

Throughout, φ is a function with d coordinates, and r = norm(φ(x) - φ(z)).
"""

import math
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.profile import Profile, read_profile
from kernelproof.logic.rules.rule import (
    need_coordinates,
    need_count,
    rule,
    scaled_distance,
)
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.identity import as_single_angles
from kernelproof.logic.symbolic.normal import normal, rebuild
from kernelproof.logic.symbolic.poly import ONE, ZERO, Monomial, Poly, of, term, total
from kernelproof.logic.symbolic.powers import exponential, power
from kernelproof.logic.symbolic.signs import is_positive

_MAX_DEGREE = 8


@rule(
    "",
    "psd",
    "its Fourier transform, a sum of Gaussians times polynomials, is never negative (Bochner)",
)
def gaussian_spectrum(at: Context, *, map: Expr, profile: Expr, variable: Expr) -> Expr:
    """Let f(t) be a sum of terms c*t^k*exp(-a*t) with a > 0. If the Fourier transform of f(r^2) in
    d dimensions is never negative, then f(r^2) is a kernel. The transform is computed exactly."""
    d = normal(at, need_coordinates(at, map))
    f = read_profile(at, profile, variable, NONNEGATIVE)
    line, s = f.line, of(f.line.t)  # s is the squared frequency
    transforms = []
    for monomial, coefficient in line.terms(f.form).items():
        degree, rate, rest = _damped_power(f, monomial)
        f.need(not rest, "is a sum of powers times falling exponentials")
        spread = exponential(line.at, s * power(at, rate * -4, -ONE))
        transform = power(at, rate, d * Fraction(-1, 2)) * spread
        for _ in range(degree):  # a factor r^2 becomes minus the Laplacian
            slope = line.derivative(transform)
            transform = s * line.derivative(slope) * -4 - d * slope * 2
        transforms.append(transform * coefficient)
    f.need(line.is_nonnegative(total(transforms)), "has a nonnegative Fourier transform")
    return f.of(tree.power(scaled_distance(at, map, tree.ONE), tree.TWO))


@rule("", "psd", "its Fourier transform, a rational function, is never negative (Bochner)")
def rational_spectrum(at: Context, *, map: Expr, profile: Expr, variable: Expr) -> Expr:
    """Let f(t) be a sum of terms c*t^k*exp(-a*t) with a > 0, each perhaps times cos(b*t) or
    sin(b*t). If the Fourier transform of f(r) is never negative in the least odd dimension that is
    at least d, then f(r) is a kernel. The transform is computed exactly."""
    d = need_count(need_coordinates(at, map), 1, 9)
    f = read_profile(at, profile, variable, NONNEGATIVE)
    line, w = f.line, of(f.line.t)  # w is the frequency
    transforms = []
    for monomial, coefficient in line.terms(as_single_angles(line.at, f.form)).items():
        degree, rate, rest = _damped_power(f, monomial)
        is_sine, frequency = _wave(f, rest)
        for side in (1, -1):  # cos(w t) splits each wave in two
            parts = _laplace(line, degree, rate, frequency + w * side)
            transforms.append(parts[is_sine] * coefficient)
    transform = total(transforms)
    for _ in range(d // 2):  # from each odd dimension to the next
        transform = -line.derivative(transform) * w**-1
    f.need(line.is_nonnegative(transform), "has a nonnegative Fourier transform")
    return f.of(scaled_distance(at, map, tree.ONE))


@rule("", "psd", "its Fourier transform, a power times a polynomial, is never negative (Bochner)")
def exponential_spectrum(at: Context, *, map: Expr, profile: Expr, variable: Expr) -> Expr:
    """Let f(t) be a sum of terms c*t^k*exp(-a*t) with a > 0. If the Fourier transform of f(r) in d
    dimensions is never negative, f(r) is a kernel. That of exp(-a*r) is a positive multiple of
    a/(a^2 + w^2)^((d+1)/2), and each factor r is minus a derivative by a."""
    d = normal(at, need_coordinates(at, map))
    f = read_profile(at, profile, variable, NONNEGATIVE)
    line = f.line  # its variable is the squared frequency
    rates = Line(line.at, forms.symbol("the rate"), POSITIVE)
    a = of(rates.t)
    transforms = []
    for monomial, coefficient in line.terms(f.form).items():
        degree, rate, rest = _damped_power(f, monomial)
        f.need(not rest, "is a sum of powers times falling exponentials")
        transform = a * power(rates.at, a**2 + of(line.t), (d + 1) * Fraction(-1, 2))
        for _ in range(degree):
            transform = -rates.derivative(transform)
        transforms.append(rebuild(line.at, transform, {rates.t: rate}) * coefficient)
    f.need(line.is_nonnegative(total(transforms)), "has a nonnegative Fourier transform")
    return f.of(scaled_distance(at, map, tree.ONE))


def _damped_power(f: Profile, monomial: Monomial) -> tuple[int, Poly, Monomial]:
    """(k, a, rest) for t^k * exp(-a*t) * rest."""
    factors = dict(monomial)
    degree = factors.pop(f.line.t, ZERO).whole
    exponent = f.line.coefficients(factors.pop(forms.E, ZERO)) or []
    is_damped = len(exponent) == 2 and not exponent[0] and is_positive(f.line.outer, -exponent[1])
    is_power = degree is not None and 0 <= degree <= _MAX_DEGREE
    f.need(is_damped and is_power, "is a sum of powers times falling exponentials")
    return degree or 0, -exponent[1], tuple(factors.items())


def _wave(f: Profile, monomial: Monomial) -> tuple[bool, Poly]:
    if not monomial:
        return False, ZERO
    atom = term(monomial).atom
    kind = atom.kind if atom else ""
    phase = (f.line.coefficients(atom.args[0]) or []) if atom and kind in ("sin", "cos") else []
    f.need(len(phase) == 2 and not phase[0], "has no other factors than cos(b*t) and sin(b*t)")
    return kind == "sin", phase[1]


def _laplace(line: Line, degree: int, rate: Poly, v: Poly) -> tuple[Poly, Poly]:
    """The integrals over t > 0 of t^k exp(-a t) times cos(v t), and times sin(v t)."""
    real, imaginary = ONE, ZERO
    for _ in range(degree + 1):
        real, imaginary = real * rate - imaginary * v, real * v + imaginary * rate
    scale = power(line.at, rate**2 + v**2, forms.constant(-degree - 1)) * math.factorial(degree)
    return real * scale, imaginary * scale
