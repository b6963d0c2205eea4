"""The converses of the theorems of Bochner and Herglotz, by exact transforms.

The mean of a kernel times a wave and a wide Gaussian is never negative. For an integrable profile,
those means tend to its Fourier transform. If k is conditionally negative definite, the same holds
for -k at every frequency but 0, and there by continuity.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, Interval
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Guard
from kernelproof.logic.ranges.expansion import Expander
from kernelproof.logic.ranges.profile import off_zero, profile_between, whole_profile
from kernelproof.logic.ranges.scope import Point, Scope
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.identity import as_single_angles, by_definitions, is_zero
from kernelproof.logic.symbolic.normal import apply, normal, rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, Monomial, Poly, constant, of, total
from kernelproof.logic.symbolic.powers import exponential, power
from kernelproof.logic.transforms.isotropy import DISTANCE

MOST_LAGS = 64
_MOST_DEGREE = 12
_RATE = forms.symbol("the rate")
_INSIDE, _OUTSIDE = Interval(0, 1, True, True), Interval(1, low_open=True)
_FORM = "the profile is a sum of powers times exponentials or Gaussians"


@dataclass(frozen=True)
class Spectrum:
    """The Fourier transform of an isotropic formula is negative at a frequency with this square."""

    square: Expr

    def check(self, scope: Scope) -> None:
        value = whole_transform(scope, _frequency(scope, self.square))
        scope.need_wrong_sign(value, "the transform")


@dataclass(frozen=True)
class Integral:
    """The profile is a polynomial up to `radius` and 0 beyond, and its integral is negative."""

    radius: Expr

    def check(self, scope: Scope) -> None:
        f, r, radius = whole_profile(scope), of(DISTANCE), scope.constant(self.radius)
        scope.need_signs(radius, ">", "the radius is positive")
        f = rebuild(scope.at.given(Guard(r, NONNEGATIVE)), f, {DISTANCE: r * radius})
        near, far = (Line(scope.at, DISTANCE, side) for side in (_INSIDE, _OUTSIDE))
        need(is_zero(far.at, rebuild(far.at, f)), "the profile is 0 beyond the radius")
        terms = near.coefficients(rebuild(near.at, f))
        need(terms is not None, "the profile is a polynomial up to the radius")
        d = dimension_of(scope)
        value = total(c * power(scope.at, d + k, -ONE) for k, c in enumerate(terms or ()))
        scope.need_wrong_sign(value, "the integral")


@dataclass(frozen=True)
class Tail:
    """Far out, the profile stays below a negative number. So does its mean over many far points."""

    def check(self, scope: Scope) -> None:
        f = whole_profile(scope, on_integers=True)
        need(not scope.is_conditional, "a kernel is claimed")
        need(not f.has(scope.t), "nothing depends on t")
        far = rebuild(scope.at, f, {DISTANCE: of(scope.t) ** -1})

        def is_below(each: Expander) -> int:
            series = each.expand(far)
            return each.sign(series) < 0 and scope.has_signs(each.first_term(series)[0], "<=")

        need(bool(scope.asymptotics.deepening(is_below)), "the profile ends below 0")


@dataclass(frozen=True)
class Lags:
    """On whole numbers the formula is 0 beyond `reach`, and the sum of k(j)*cos(j*w) is negative.

    The frequency is given by its `cosine`.
    """

    reach: int
    cosine: Expr

    def check(self, scope: Scope) -> None:
        u = scope.constant(self.cosine)
        for gap in (ONE - u, ONE + u):
            scope.need_signs(gap, ">=", "the cosine lies between -1 and 1")
        scope.need_wrong_sign(lag_sum(scope, self.reach, u), "the sum")


def lag_sum(scope: Scope, reach: int, cosine: Poly) -> Poly:
    need(scope.dimension == 1 and 0 < reach <= MOST_LAGS, f"there are 1 to {MOST_LAGS} lags")
    f = whole_profile(scope, on_integers=True)
    far = scope.at.given(Guard(of(DISTANCE), Interval(reach + 1)))
    need(is_zero(far, rebuild(far, f)), "the formula is 0 at all further lags")
    waves = [ONE, cosine]
    while len(waves) <= reach:
        waves.append(cosine * waves[-1] * 2 - waves[-2])
    return total(
        rebuild(scope.at, f, {DISTANCE: constant(j)}) * wave * (2 if j else 1)
        for j, wave in enumerate(waves)
    )


def whole_transform(scope: Scope, square: Poly) -> Poly:
    return _radial(scope, whole_profile(scope), dimension_of(scope), square)


def transform(scope: Scope, square: Expr, axes: Sequence[int], x: Point, z: Point) -> Poly:
    profile = profile_between(scope, axes, x, z)
    return _radial(scope, profile, constant(len(axes)), _frequency(scope, square))


def dimension_of(scope: Scope) -> Poly:
    if scope.dimension:
        return constant(scope.dimension)
    return normal(scope.at, scope.given(tree.N))


def _frequency(scope: Scope, square: Expr) -> Poly:
    value = scope.constant(square)
    scope.need_signs(value, ">=", "the square of the frequency is not negative")
    return value


def _radial(scope: Scope, profile: Poly, d: Poly, square: Poly) -> Poly:
    """The transform in d dimensions, over pi^(d/2). A constant adds only a point mass at 0."""
    line = Line(scope.at, DISTANCE, POSITIVE)
    form = as_single_angles(line.at, by_definitions(line.at, off_zero(scope, profile)))
    terms = line.terms(form).items()
    return total(c * _of_term(scope, line, m, d, square) for m, c in terms if m)


def _of_term(scope: Scope, line: Line, monomial: Monomial, d: Poly, square: Poly) -> Poly:
    """Of r^k*exp(-a*r^m), perhaps times a wave. A power of r is a derivative by a."""
    at, factors = scope.at, dict(monomial)
    k = factors.pop(DISTANCE, ZERO).whole
    exponent = line.coefficients(factors.pop(forms.E, ZERO)) or []
    m = len(exponent) - 1
    need(m in (1, 2) and not any(exponent[1:m]), _FORM)
    need(k is not None and 0 <= k <= _MOST_DEGREE and k % m == 0, _FORM)
    a, order, rates = -exponent[m], (k or 0) // m, Line(at, _RATE, POSITIVE)
    scope.need_signs(a, ">", "the profile decays")
    scale, rate = exponential(at, exponent[0]), of(_RATE)
    if m == 1:
        scale *= power(at, constant(2), d) * apply(at, "gamma", [(d + 1) * HALF])
        scale *= power(at, of(forms.PI), -HALF)
    if factors:
        need(m == 1 and not square, "a profile with a wave is only integrated")
        return scale * _damped_wave(scope, line, forms.term(factors.items()), a, d, order)
    inner = rates.at.given(Guard(square, Interval(0)))
    if m == 1:
        value = rate * power(inner, rate**2 + square, -(d + 1) * HALF)
    else:
        value = power(inner, rate, -d * HALF) * exponential(
            inner, square * rate**-1 * Fraction(-1, 4)
        )
    for _ in range(order):
        value = -Line(inner, _RATE, POSITIVE).derivative(value)
    return scale * rebuild(at, value, {_RATE: a})


def _damped_wave(scope: Scope, line: Line, wave: Poly, a: Poly, d: Poly, order: int) -> Poly:
    """The real or imaginary part of d*(d + 1)*...*(d + order - 1)/(a - i*b)^(d + order)."""
    atom, size = wave.atom, (d.whole or 0) + order
    need(atom is not None and atom.kind in ("sin", "cos") and d.whole is not None, _FORM)
    assert atom is not None
    phase = line.coefficients(atom.args[0]) or []
    need(len(phase) == 2 and not phase[0] and size <= 4 * _MOST_DEGREE, _FORM)
    b = phase[1]
    part = total(
        a ** (size - j) * b**j * (math.comb(size, j) * (-1) ** (j // 2))
        for j in range(atom.kind == "sin", size + 1, 2)
    )
    rising = math.prod(range(size - order, size))
    return part * power(scope.at, a**2 + b**2, constant(-size)) * rising
