"""How large one part of a series gets within a radius of the origin."""

import math
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.interval import Interval, is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Guard
from kernelproof.logic.defined import bounds
from kernelproof.logic.maps.series import INNER_PRODUCT, Part
from kernelproof.logic.maps.spelling import context_for, spelled, tidied
from kernelproof.logic.rules.rule import diagonal, need
from kernelproof.logic.symbolic.factoring import collect, is_constant
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import Atom, Monomial, Poly, term

_UNBOUNDED = "a factor or an argument of the series was not bounded there"


class Unbounded(Exception):
    """No finite bound was shown within the radius. The argument says why."""


class Region:
    """One part on the points of the domain within the radius. `range` holds s(x, x) there."""

    def __init__(self, claim: Claim, part: Part, radius: Fraction) -> None:
        self.part, self.radius = part, radius
        near = claim.domain.cut_to(Interval(-radius, radius))
        is_empty = any(factor.coordinates.is_empty for factor in near.factors)
        need(not is_empty, "the domain has points within the radius")
        at = context_for(replace(claim, domain=near))
        self._box = at = at.written_out() if part.at.explicit else at
        self._own = normal(at, diagonal(part.inner))
        self.at = at.given(Guard(normal(at, diagonal(INNER_PRODUCT)), Interval(0, radius**2)))
        self.range = bounds(self.at, diagonal(part.inner)) & Interval(0, self._quadratic_bound())
        self.range &= part.reach
        edge = part.reach.high
        if part.reach.high_open and self.range.high == edge and not is_infinite(edge):
            raise Unbounded("the series need not converge at its edge")

    def scale(self, within: Interval | None = None) -> Fraction:
        """At least g(x)^2, for s(x, x) `within` an interval."""
        at = self.at if within is None else self.at.given(Guard(self._own, within))
        scale = bounds(at, tree.power(self.part.factor, tree.TWO)).high
        if is_infinite(scale):
            raise Unbounded(_UNBOUNDED)
        return Fraction(scale)

    def ceiling(self) -> Expr:
        """At least s(x, x). Where no number is, the series converges everywhere."""
        if is_infinite(self.range.high):
            return self.above(diagonal(self.part.inner))
        return tree.number(Fraction(self.range.high))

    def above(self, function: Expr) -> Expr:
        """A constant that a function of x does not exceed: a number, or else in the parameters."""
        at, write = self._box, self.part.write
        if not function.inputs:
            return tidied(at, function, write)  # which puts in the value of n
        if not is_infinite(high := bounds(self.at, function).high):
            return tree.number(Fraction(high))
        terms = []
        for monomial, weight in by_varying_part(normal(at, function)).items():
            if is_infinite(size := abs(bounds(self.at, spelled(at, term(monomial), write))).high):
                raise Unbounded(_UNBOUNDED)
            magnitude = tree.call("abs", spelled(at, weight, write))
            terms.append(tree.multiply(magnitude, tree.number(Fraction(size))))
        return tidied(at, tree.add(*terms), write)

    def _quadratic_bound(self) -> Fraction | float:
        """Gershgorin's bound, if s(x, x) is a quadratic form: sharper than one from the box."""
        rows: dict[Atom, Fraction] = defaultdict(Fraction)
        for monomial, value in self._own.ordered:
            if not is_quadratic(monomial):
                return math.inf
            for atom, _ in monomial:
                rows[atom] += abs(value) / len(monomial)
        return max(rows.values(), default=0) * self.radius**2


def is_quadratic(monomial: Monomial) -> bool:
    """A square of a coordinate, or a product of two."""
    return [e.whole if atom.kind == "input" else None for atom, e in monomial] in ([2], [1, 1])


def by_varying_part(form: Poly) -> dict[Monomial, Poly]:
    """The constant that multiplies each product of functions of the inputs."""
    return collect(form, lambda factor: not is_constant(factor))
