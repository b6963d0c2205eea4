"""How large one part of a series gets within a radius of the origin."""

import math
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction

from kernelproof.errors import InputError
from kernelproof.features.forms import Forms, by_varying_part, is_quadratic
from kernelproof.features.series.taylor import INNER_PRODUCT, Part
from kernelproof.formula import tree
from kernelproof.formula.domain import SIMPLEX, SPHERE, Domain
from kernelproof.formula.interval import Interval, is_infinite
from kernelproof.formula.numbers import number_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Guard
from kernelproof.logic.defined import bounds
from kernelproof.logic.rules.rule import diagonal
from kernelproof.logic.symbolic.poly import Atom, term

_UNBOUNDED = "a factor or an argument of the series was not bounded there"


class NoBound(InputError):
    """No finite bound was shown within this radius."""


class Region:
    """One part on the points of the domain within the radius. `range` holds s(x, x) there."""

    def __init__(self, part: Part, radius: Fraction) -> None:
        self.part, self.radius = part, radius
        claim = part.forms.claim
        box = claim.domain.coordinates & Interval(-radius, radius)
        if box.is_empty or _least_square(claim.domain, box) > radius**2:
            raise NoBound(
                f"no point of {claim.domain} lies within the radius {number_text(radius)}; "
                "give a larger one"
            )
        forms = Forms(claim, replace(claim.domain, coordinates=box))
        if part.forms.at.explicit:
            *_, forms = forms.readings()
        self._forms, self._own = forms, forms.of(diagonal(part.inner))
        self.at = forms.at.given(Guard(forms.of(diagonal(INNER_PRODUCT)), Interval(0, radius**2)))
        self.range = bounds(self.at, diagonal(part.inner)) & Interval(0, self._quadratic_bound())
        self.range &= part.reach
        edge = part.reach.high
        if part.reach.high_open and self.range.high == edge and not is_infinite(edge):
            raise self.refusal("the series need not converge at its edge")

    def refusal(self, cause: str) -> NoBound:
        advice = "give a smaller radius"
        if self.part.forms.claim.parameters:
            advice += ", or give the parameters values"
        return NoBound(
            f"no error bound within radius {number_text(self.radius)}: {cause}; {advice}"
        )

    def scale(self, within: Interval | None = None) -> Fraction:
        """At least g(x)^2, for s(x, x) `within` an interval."""
        at = self.at if within is None else self.at.given(Guard(self._own, within))
        scale = bounds(at, tree.power(self.part.factor, tree.TWO)).high
        if is_infinite(scale):
            raise self.refusal(_UNBOUNDED)
        return Fraction(scale)

    def ceiling(self) -> Expr:
        """At least s(x, x). Where no number is, the series converges everywhere."""
        if is_infinite(self.range.high):
            return self.above(diagonal(self.part.inner))
        return tree.number(Fraction(self.range.high))

    def above(self, function: Expr) -> Expr:
        """A constant that a function of x does not exceed: a number, or else in the parameters."""
        if not function.inputs:
            return self._forms.tidied(function)  # which puts in the value of n
        if not is_infinite(high := bounds(self.at, function).high):
            return tree.number(Fraction(high))
        write, terms = self._forms.write, []
        for monomial, weight in by_varying_part(self._forms.of(function)).items():
            if is_infinite(size := abs(bounds(self.at, write(term(monomial)))).high):
                raise self.refusal(_UNBOUNDED)
            terms.append(
                tree.multiply(tree.call("abs", write(weight)), tree.number(Fraction(size)))
            )
        return self._forms.tidied(tree.add(*terms))

    def _quadratic_bound(self) -> Fraction | float:
        """Gershgorin's bound, if s(x, x) is a quadratic form: sharper than one from the box."""
        rows: dict[Atom, Fraction] = defaultdict(Fraction)
        for monomial, value in self._own.ordered:
            if not is_quadratic(monomial):
                return math.inf
            for atom, _ in monomial:
                rows[atom] += abs(value) / len(monomial)
        return max(rows.values(), default=0) * self.radius**2


def _least_square(domain: Domain, box: Interval) -> Fraction:
    """Of the norm of a point of the domain whose coordinates are in the box."""
    assert domain.dimension is not None
    of_shape = {SPHERE: Fraction(1), SIMPLEX: Fraction(1, domain.dimension)}
    return of_shape.get(domain.shape, Fraction(abs(box).low) ** 2 * domain.dimension)
