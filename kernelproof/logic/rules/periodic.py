"""Fourier series and integrals with nonnegative coefficients."""

import math

from flint import fmpq

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, UNIT, Interval
from kernelproof.formula.printing import short_text
from kernelproof.formula.reals import to_fraction
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.profile import line_of
from kernelproof.logic.rules.rule import (
    difference,
    filled,
    need,
    need_at_least,
    need_constant,
    need_count,
    need_function,
    need_signs,
    need_whole,
    polynomial,
    rule,
)
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import ONE, ZERO, of


@rule("", "psd", "cos(f(x))*cos(f(z)) + sin(f(x))*sin(f(z)), an inner product")
def cosine(at: Context, *, function: Expr) -> Expr:
    """For any real function f, cos(f(x) - f(z)) is a kernel."""
    need_function(at, function)
    return tree.call("cos", difference(function))


@rule("", "psd", "the integral of cos(w*(f(x) - f(z))) over w from {low} to {high}")
def band_pass(at: Context, *, function: Expr, low: Expr, high: Expr) -> Expr:
    """For a <= b and d = f(x) - f(z), b*sinc(b*d) - a*sinc(a*d) is a kernel: it is the integral of
    cos(w*d) over w from a to b."""
    need_function(at, function)
    need_at_least(at, high, low)
    upper, lower = (
        tree.multiply(w, tree.call("sinc", tree.multiply(w, difference(function))))
        for w in (high, low)
    )
    return tree.subtract(upper, lower)


@rule("", "psd", "the overlap of two copies of a wave of frequency {frequency}, cut to length 1")
def cut_wave(at: Context, *, function: Expr, frequency: Expr, balance: Expr) -> Expr:
    """Let r = min(abs(f(x) - f(z)), 1), a > 0 and -1 <= s <= 1. Then (1 - r)*cos(a*r) +
    s*sin(a*(1 - r))/a is a kernel. For s = 1 it is twice the autocorrelation of cos(a*u) on
    [-1/2,1/2], and for s = -1 that of sin(a*u). Bohman's kernel has a = pi and s = 1."""
    need_function(at, function)
    need_constant(at, frequency, ">")
    need_at_least(at, tree.ONE, tree.power(balance, tree.TWO))
    r = tree.call("min", tree.call("abs", difference(function)), tree.ONE)
    rest = tree.subtract(tree.ONE, r)
    edge = tree.multiply(balance, tree.call("sin", tree.multiply(frequency, rest)))
    wave = tree.multiply(rest, tree.call("cos", tree.multiply(frequency, r)))
    return tree.add(wave, tree.divide(edge, frequency))


@rule("", "psd", "half a period of a triangle wave, whose Fourier coefficients are nonnegative")
def triangle_wave(at: Context, *, function: Expr, width: Expr) -> Expr:
    """If abs(f(x) - f(z)) never exceeds w, then w/2 - abs(f(x) - f(z)) is a kernel."""
    need_constant(at, width)
    return tree.subtract(tree.divide(width, tree.TWO), _gap_within(at, function, width))


@rule("", "psd", "a Bernoulli polynomial, whose Fourier coefficients have one sign")
def bernoulli(at: Context, *, function: Expr, order: Expr) -> Expr:
    """If d = abs(f(x) - f(z)) never exceeds 1, then (-1)^(m+1)*B_2m(d) is a kernel for m >= 1: it
    is a positive multiple of the sum of cos(2*pi*j*d)/j^(2m) over j >= 1. Up to m = 10 the
    polynomial is written out."""
    need_at_least(at, order, tree.ONE)
    need_whole(at, order)
    m = int(tree.as_rational(order) or 0)
    if not 1 <= m <= 10:
        gap = _gap_within(at, function, tree.ONE)
        return filled("(-1)^(m + 1)*bernoulli(2*m, d)", m=order, d=gap)
    coefficients = [
        (-1) ** (m + 1) * math.comb(2 * m, k) * to_fraction(fmpq.bernoulli(2 * m - k))
        for k in range(2 * m + 1)
    ]
    return polynomial(coefficients, _gap_within(at, function, tree.ONE))


def _gap_within(at: Context, function: Expr, width: Expr) -> Expr:
    need_function(at, function)
    gap = tree.call("abs", difference(function))
    need_signs(at, tree.subtract(width, gap), ">=")
    return gap


@rule("", "psd", "its Fourier series is never negative (Herglotz)")
def fourier_series(
    at: Context, *, function: Expr, profile: Expr, variable: Expr, reach: Expr
) -> Expr:
    """Let u(x) be a whole number, and let f(t) be 0 from t = m + 1 on. If the sum of
    f(abs(j))*cos(j*w) for j from -m to m is never negative, f(abs(u(x) - u(z))) is a kernel."""
    need_function(at, function)
    need_whole(at, function)
    m = need_count(reach, 0, 60)
    half_line = line_of(at, variable, NONNEGATIVE)
    need_constant(half_line.at, profile)
    vanishes = same_function(half_line.on(Interval(m + 1)).at, profile, tree.ZERO)
    need(vanishes, f"{short_text(profile)} is 0 from {m + 1} on", profile)
    line = half_line.on(UNIT)
    cosine = of(line.t)
    spectrum, before, chebyshev = ZERO, cosine, ONE
    for j in range(m + 1):
        value = normal(at, tree.substitute(profile, {variable: tree.number(j)}))
        spectrum += value * chebyshev * (2 if j else 1)
        before, chebyshev = chebyshev, cosine * chebyshev * 2 - before
    need(line.is_nonnegative(spectrum), "the Fourier series is never negative", profile)
    return tree.substitute(profile, {variable: tree.call("abs", difference(function))})
