"""A proved bound on what a truncated series leaves out.

The terms that are left out form a kernel D, so |D(x, z)| is at most the larger of D(x, x) and
D(z, z). For one part, D(x, x) is g(x)^2 * T(s(x, x)), where the tail T of the series never falls.
"""

import heapq
import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context
from fractions import Fraction

from kernelproof.errors import InputError
from kernelproof.features.forms import Forms
from kernelproof.features.series import Series
from kernelproof.features.taylor import INNER_PRODUCT, Part
from kernelproof.formula import reals, tree
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.interval import Interval, is_infinite
from kernelproof.formula.numbers import number_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Guard
from kernelproof.logic.defined import bounds
from kernelproof.logic.poly import Atom
from kernelproof.logic.rules.rule import diagonal
from kernelproof.prove.trees import quotient

_BISECTIONS = 40
_PRECISION = 4096  # the tail is a small difference of F and its first terms
_UPWARDS = Context(prec=3, rounding=ROUND_CEILING)


class NoBound(InputError):
    """No finite bound was shown within this radius."""


@dataclass(frozen=True)
class Bound:
    """On |k(x, z) - φ(x)·φ(z)| for norm(x), norm(z) <= radius. With symbols there is no `value`."""

    radius: Fraction
    formula: Expr
    value: float | None


def error_bound(series: Series, order: int, radius: Fraction) -> Bound:
    regions = [_Region(part, order, radius) for part in series.parts]
    if any(tree.parameters(part.formula) for part in series.parts):
        return Bound(radius, tree.add(*(region.formula() for region in regions)), None)
    total = sum((region.largest() for region in regions), Fraction(0))
    rounded = Fraction(_UPWARDS.divide(total.numerator, total.denominator))
    if rounded > 1e300:
        raise regions[0].refusal("the bound is too large to compute")
    value = float(rounded)
    value = value if value >= total else math.nextafter(value, math.inf)
    return Bound(radius, tree.number(rounded), value)


class _Region:
    """One part on the points of the domain within the radius."""

    def __init__(self, part: Part, order: int, radius: Fraction) -> None:
        self.part, self.radius = part, radius
        claim = part.forms.claim
        box = claim.domain.coordinates & Interval(-radius, radius)
        nearest = abs(box).low ** 2 * claim.least_dimension if not box.is_empty else math.inf
        if nearest > radius**2 or claim.domain.shape == "sphere" and radius < 1:
            raise NoBound(
                f"no point of {claim.domain} lies within the radius {number_text(radius)}; "
                "give a larger one"
            )
        forms = Forms(claim, replace(claim.domain, coordinates=box))
        if part.forms.at.explicit:
            *_, forms = forms.readings()
        self._at = forms.at.given(Guard(forms.of(diagonal(INNER_PRODUCT)), Interval(0, radius**2)))
        self._own = forms.of(diagonal(part.inner))
        self._range = bounds(self._at, diagonal(part.inner)) & Interval(0, self._quadratic_bound())
        self._range &= part.reach
        high = self._range.high
        if is_infinite(high):
            raise self.refusal("the series' argument was not bounded there")
        if high == part.reach.high and part.reach.high_open:
            raise self.refusal("the series need not converge at its edge")
        self._square = tree.power(part.factor, tree.TWO)
        first_terms = part.polynomial(range(order + 1), part.variable)
        self._tail = tree.subtract(part.function, first_terms)

    def refusal(self, cause: str) -> NoBound:
        advice = "give a smaller radius"
        if tree.parameters(self.part.formula):
            advice += ", or give the parameters values"
        return NoBound(
            f"no error bound within radius {number_text(self.radius)}: {cause}; {advice}"
        )

    def formula(self) -> Expr:
        scale = bounds(self._at, self._square).high
        if is_infinite(scale):
            raise self.refusal("the factor in front of the series was not bounded there")
        tail = tree.substitute(
            self._tail, {self.part.variable: tree.number(Fraction(self._range.high))}
        )
        return quotient([tree.number(Fraction(scale)), self.part.forms.tidied(tail)])

    def largest(self) -> Fraction:
        """The tail is also at most the whole part, which is the better bound far out."""
        best = bounds(self._at, diagonal(self.part.formula)).high
        with suppress(reals.Undecided, reals.Undefined):
            best = min(best, self._by_bisection())
        if is_infinite(best):
            raise self.refusal("the bound is too large to compute")
        return Fraction(best)

    def _by_bisection(self) -> Fraction:
        """Split the range of s(x, x) where the bound is worst, since g often falls as s grows."""
        low, high = Fraction(self._range.low), Fraction(self._range.high)
        pieces = [(-self._on(low, high), low, high)]
        for _ in range(_BISECTIONS if self.part.factor.inputs and low < high else 0):
            _, low, high = heapq.heappop(pieces)
            for ends in (low, (low + high) / 2), ((low + high) / 2, high):
                heapq.heappush(pieces, (-self._on(*ends), *ends))
        return -pieces[0][0]

    def _on(self, low: Fraction, high: Fraction) -> Fraction:
        scale = bounds(self._at.given(Guard(self._own, Interval(low, high))), self._square).high
        if is_infinite(scale):
            raise self.refusal("the factor in front of the series was not bounded there")
        origin = [Fraction(0)]
        with reals.precision(_PRECISION):
            tail = evaluate_exact(self._tail, origin, origin, {self.part.variable.name: high})
            return Fraction(scale) * reals.bounds(tail)[1]

    def _quadratic_bound(self) -> Fraction | float:
        """Gershgorin's bound, if s(x, x) is a quadratic form: sharper than one from the box."""
        rows: dict[Atom, Fraction] = defaultdict(Fraction)
        for monomial, value in self._own.ordered:
            exponents = [e.whole if a.kind == "input" else None for a, e in monomial]
            if exponents not in ([2], [1, 1]):
                return math.inf
            for atom, _ in monomial:
                rows[atom] += abs(value) / len(monomial)
        return max(rows.values(), default=0) * self.radius**2
