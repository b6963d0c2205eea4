"""A claim, at given parameter values, as a function of one distance or one angle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from kernelproof.budget import Budget
from kernelproof.errors import EvidenceError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.domain import SPHERE, Domain
from kernelproof.formula.interval import NONNEGATIVE, Interval, is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.identity import is_zero, readings
from kernelproof.logic.symbolic.normal import apply, context_of, normal, rebuild
from kernelproof.logic.symbolic.poly import Poly, constant, of, symbol

Geometry = Literal["space", "integers", "sphere"]

DISTANCE = symbol("the distance")


@dataclass(frozen=True)
class Isotropic:
    """The kernel is `form` at `DISTANCE`, wherever both have a value."""

    line: Line
    form: Poly

    def at(self, distance: int) -> Poly:
        return rebuild(self.line.outer, self.form, {DISTANCE: constant(distance)})

    def vanishes_beyond(self, reach: Fraction) -> bool:
        far = self.line.on(Interval(reach, low_open=True)).at
        return is_zero(far, rebuild(far, self.form))


def corner(domain: Domain, dimension: int) -> Fraction:
    """A value for every coordinate, from which the domain may go on without end."""
    low = domain.certain.low
    if domain.with_dimension(dimension).contains([Fraction(0)] * dimension):
        return Fraction(0)
    return Fraction(1 if is_infinite(low) else low // 1 + 1)


def geometry_of(domain: Domain, dimension: int) -> Geometry | None:
    """What the domain holds a copy of every finite part of.

    An orthant is as good as the whole space, as a shift moves any finite set into it.
    """
    if domain.dimension not in (None, dimension) or not domain.has_dimension(dimension):
        return None
    own = domain.with_dimension(dimension)
    if own == Domain(SPHERE.coordinates, SPHERE, dimension=dimension):
        return "sphere"
    start = corner(domain, dimension)
    if not own.contains([start] * dimension):  # `within` would widen an irrational end
        return None
    onwards = Interval(start)
    if Domain(onwards, dimension=dimension).within(own):
        return "space"
    return "integers" if Domain(onwards, integer=True, dimension=1).within(own) else None


def isotropic(
    claim: Claim, params: Mapping[str, Fraction], dimension: int, axes: Sequence[int]
) -> Isotropic:
    """The claim among the points that move only along `axes`, or an `EvidenceError`."""
    values: dict[Expr, Expr] = {tree.Param(name): tree.number(v) for name, v in params.items()}
    values[tree.N] = tree.number(dimension)
    formula = tree.substitute(from_the_start(claim.formula, dimension), values)
    if geometry_of(claim.domain, dimension) == "sphere":
        return _of_angle(formula, claim.domain.with_dimension(dimension))
    rest = tree.number(corner(claim.domain, dimension))

    def placed(entries: Sequence[Expr]) -> Expr:
        moving = dict(zip(axes, entries, strict=True))
        items = tuple(moving.get(index, rest) for index in range(dimension))
        return tree.Vector(items) if dimension > 1 else items[0]

    # A candidate, read along the first of the axes. What counts is the identity below.
    at = context_of(Domain(dimension=len(axes)), Assumptions(), Budget())
    line = Line(at, DISTANCE, NONNEGATIVE)
    start, step = [rest] * len(axes), tree.add(rest, tree.Param(DISTANCE.label))
    along: dict[Expr, Expr] = {tree.X: placed([step, *start[1:]]), tree.Z: placed(start)}
    form = normal(line.at, tree.substitute(formula, along))
    if len(axes) < dimension:
        formula = tree.substitute(
            formula, {v: placed(_coordinates(v, len(axes))) for v in (tree.X, tree.Z)}
        )
    length = tree.Reduce("norm", (tree.subtract(tree.X, tree.Z),))
    for each in readings(at):
        if is_zero(
            each, normal(each, formula) - rebuild(each, form, {DISTANCE: normal(each, length)})
        ):
            return Isotropic(line, form)
    raise EvidenceError("the formula is not shown to depend on the distance alone")


def _coordinates(point: Expr, count: int) -> list[Expr]:
    return [tree.Select(point, (index,)) for index in range(count)] if count > 1 else [point]


def _of_angle(formula: Expr, sphere: Domain) -> Isotropic:
    at = context_of(sphere, Assumptions(), Budget())
    line = Line(at, DISTANCE, NONNEGATIVE)
    cosine = normal(at, tree.dot(tree.X, tree.Z))
    meanings = {cosine: apply(line.at, "cos", [of(DISTANCE)])}
    meanings[apply(at, "acos", [cosine])] = of(DISTANCE)
    atoms = {old.atom: new for old, new in meanings.items() if old.atom}
    form = rebuild(line.at, normal(at, formula), atoms)
    if form.inputs:
        raise EvidenceError("the formula is not shown to depend on the angle alone")
    return Isotropic(line, form)
