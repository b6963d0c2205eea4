"""Fourier series and integrals with nonnegative coefficients."""

import math
from dataclasses import replace

from flint import fmpq

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, UNIT, Interval
from kernelproof.formula.printing import short_text
from kernelproof.formula.reals import to_fraction
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.profile import constants, line_of, read_pieces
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
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import PI, of
from kernelproof.logic.symbolic.signs import is_within_half_turn
from kernelproof.logic.transforms.exact import series_coefficients
from kernelproof.logic.transforms.positivity import is_never_negative, is_not_negative
from kernelproof.logic.transforms.sequences import autocorrelation, in_cosine, whitened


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
    values = [
        normal(at, tree.substitute(profile, {variable: tree.number(j)})) for j in range(m + 1)
    ]
    spectrum = in_cosine(values, of(line.t))
    need(line.is_nonnegative(spectrum), "the Fourier series is never negative", profile)
    return tree.substitute(profile, {variable: tree.call("abs", difference(function))})


@rule("", "psd", "the correlation of an autoregression with the coefficient {ratio}")
def autoregression(at: Context, *, function: Expr, ratio: Expr) -> Expr:
    """If u(x) is a whole number and -1 <= q <= 1, then q^abs(u(x) - u(z)) is a kernel. Its Fourier
    series is Poisson's kernel, and q = -1 and q = 1 are limits."""
    need_function(at, function)
    need_whole(at, function)
    need_constant(at, ratio)
    q = normal(at, ratio)
    is_small = all(is_not_negative(at, q * side + 1) for side in (-1, 1))
    need(is_small, f"-1 <= {short_text(ratio)} <= 1", ratio)
    return filled("q^abs(d)", q=ratio, d=difference(function))


@rule("", "psd", "its exact Fourier series is never negative (Herglotz)")
def lag_series(
    at: Context, *, function: Expr, profile: Expr, variable: Expr, reach: Expr, weights: Expr
) -> Expr:
    """Let u(x) be a whole number. From t = m + 1 on, let f be a sum of terms t^k*q^t*cos(b*t + c)
    with abs(q) < 1. Its Fourier series is then a polynomial in cos(w) over a square. If that
    polynomial is at least abs(the sum of h_j*exp(i*j*w))^2, for any weights h, then
    f(abs(u(x) - u(z))) is a kernel. These are the autocovariances of ARMA processes."""
    need_function(at, function)
    need_whole(at, function)
    m = need_count(reach, 0, 60)
    t = line_of(at, variable, NONNEGATIVE).t
    whole = replace(at.assumptions, integers=at.assumptions.integers | {t.label})
    lags = Line(replace(at, assumptions=whole), t, NONNEGATIVE)
    need_constant(lags.at, profile)
    values = whitened(lags, normal(lags.at, profile), m)
    square = autocorrelation([normal(at, item) for item in constants(at, weights, variable)])
    series = in_cosine(values, of(t)) - in_cosine(square, of(t))
    holds = is_never_negative(Line(at, t, UNIT), series)
    need(holds, "the Fourier series is never negative", profile)
    return tree.substitute(profile, {variable: tree.call("abs", difference(function))})


@rule("", "psd", "its exact Fourier coefficients are never negative (Herglotz)")
def cosine_series(
    at: Context, *, function: Expr, gap: Expr, profile: Expr, variable: Expr, breaks: Expr
) -> Expr:
    """Let f be continuous on (0,L], at least its limit at 0, and made of pieces that are sums of
    terms t^k*exp(a*t)*cos(b*t + c). L is the last break. Let no coefficient of its series in
    cos(j*pi*t/L) be negative, and let d = u(x) - u(z). Then f(g) is a kernel for these gaps g:
    abs(d), if that never exceeds L; and acos(cos(d)), if L = pi."""
    need_function(at, function)
    f = read_pieces(at, profile, variable, breaks, is_cut=True)
    if gap == filled("acos(cos(d))", d=difference(function)):
        need(f.unit == of(PI), "the last break is pi", breaks)
    else:
        is_size = gap == _gap_within(at, function, constants(at, breaks, variable)[-1])
        need(is_size, f"{short_text(gap)} is one of the rule's gaps", gap)
    coefficients = series_coefficients(f.pieces, 0)
    f.need(all(is_never_negative(*each) for each in coefficients), "has nonnegative coefficients")
    return f.of(gap)


@rule("", "psd", "a power of a sum of {count} cosines (Dirichlet's kernel)")
def dirichlet(at: Context, *, function: Expr, count: Expr, exponent: Expr) -> Expr:
    """For whole m >= 0 and p >= 1, and d = f(x) - f(z), (sin(m*d)/sin(d))^p is a kernel, with the
    limit m^p where sin(d) = 0: the ratio is the sum of cos((m - 1 - 2j)*d) over 0 <= j < m. For
    that to be the limit, m must be odd, or p even, or abs(d) < pi. Fejér's kernel has p = 2."""
    need_function(at, function)
    need_constant(at, count, ">=")
    need_whole(at, count)
    p, d = need_count(exponent, 1, 20), difference(function)
    is_near = is_within_half_turn(at, normal(at, d))
    if p % 2 and not is_near:
        need_whole(at, filled("(m + 1)/2", m=count))
    raised = f"^{p}" * (p > 1)
    test = "d" if is_near else "sin(d)"
    return filled(f"where({test} == 0, m{raised}, (sin(m*d)/sin(d)){raised})", d=d, m=count)
