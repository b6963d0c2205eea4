"""Witnesses whose points and weights are formulas in the parameter and in a small number t."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.tree import Expr
from kernelproof.logic.ranges.scope import Point, Scope, bounds_of
from kernelproof.logic.ranges.spectrum import transform
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import ZERO, Poly, total
from kernelproof.logic.symbolic.signs import enclosure

MOST_POINTS = 64
_MOST_ROWS = 4


@dataclass(frozen=True)
class Negative:
    """The Gram matrix of the weighted sums in the rows of `weights` has a negative determinant.

    With one row, that is the sum of a_i a_j k(x_i, x_j). With `axes`, each k(x_i, x_j) is replaced
    by its Fourier transform along them, at a frequency with this `square`. For a claim that k
    is conditionally negative definite, all this is said of -k.
    """

    points: tuple[Point, ...]
    weights: tuple[tuple[Expr, ...], ...]
    axes: tuple[int, ...] = ()
    square: Expr = tree.ZERO

    def check(self, scope: Scope) -> None:
        points, size = self.points, len(self.points)
        need(0 < size <= MOST_POINTS, f"there are 1 to {MOST_POINTS} points")
        fits = 0 < len(self.weights) <= _MOST_ROWS and {*map(len, self.weights)} == {size}
        need(fits, f"there are 1 to {_MOST_ROWS} rows, with a weight for each point")
        for point in points:
            scope.need_inside(point)
        rows = [list(map(scope.constant, row)) for row in self.weights]
        is_balanced = not any(map(total, rows))
        need(is_balanced or not scope.is_conditional, "the weights add up to 0")
        # If the formula is not symmetric, the claim fails anyway.
        upper = {(i, j): self._entry(scope, i, j) for j in range(size) for i in range(j + 1)}

        def inner(a: Sequence[Poly], b: Sequence[Poly]) -> Poly:
            return total(
                k * (a[i] * b[j] + (a[j] * b[i] if i != j else ZERO)) for (i, j), k in upper.items()
            )

        value = _determinant([[inner(a, b) for b in rows] for a in rows])
        scope.need_wrong_sign(value, "the witness", len(rows))

    def _entry(self, scope: Scope, i: int, j: int) -> Poly:
        x, z = self.points[i], self.points[j]
        if self.axes:
            return transform(scope, self.square, self.axes, x, z)
        return normal(scope.at, scope.between(x, z))


def _determinant(rows: Sequence[Sequence[Poly]]) -> Poly:
    if len(rows) == 1:
        return rows[0][0]
    return total(
        entry * _determinant([[*row[:j], *row[j + 1 :]] for row in rows[1:]]) * (-1) ** j
        for j, entry in enumerate(rows[0])
    )


@dataclass(frozen=True)
class Asymmetric:
    """k(x, z) differs from k(z, x)."""

    points: tuple[Point, ...]

    def check(self, scope: Scope) -> None:
        x, z = _pair(scope, self.points)
        gap = normal(scope.at, tree.subtract(scope.between(x, z), scope.between(z, x)))
        scope.need_signs(gap, "!=", "the two values differ")


@dataclass(frozen=True)
class Diagonal:
    """k(x, x) is not 0, as a variogram's is."""

    points: tuple[Point, ...]

    def check(self, scope: Scope) -> None:
        x, z = _pair(scope, self.points)
        need(scope.claim.property == "variogram" and x == z, "a variogram is claimed, and x is z")
        scope.need_signs(normal(scope.at, scope.between(x, z)), "!=", "the value is not 0")


@dataclass(frozen=True)
class Undefined:
    """k(x, z) has no real value."""

    points: tuple[Point, ...]

    def check(self, scope: Scope) -> None:
        calls = _evaluated(scope, scope.between(*_pair(scope, self.points)), set())
        need(any(_has_no_value(scope, call) for call in calls), "the formula has no value there")


def _pair(scope: Scope, points: Sequence[Point]) -> tuple[Point, Point]:
    need(len(points) == 2, "there are two points")
    for point in points:
        scope.need_inside(point)
    return points[0], points[1]


def _evaluated(scope: Scope, expr: Expr, seen: set[Expr]) -> Iterator[tree.Call]:
    """The calls that must have a value if `expr` has one, inner ones first."""
    if expr in seen:
        return
    seen.add(expr)
    for part in expr.operands if isinstance(expr, tree.Where) else expr.children:
        yield from _evaluated(scope, part, seen)
    if isinstance(expr, tree.Call):
        yield expr
    elif isinstance(expr, tree.Where):
        gaps = (normal(scope.at, tree.subtract(a, b)) for a, b in pairwise(expr.operands))
        holds = all(map(scope.has_signs, gaps, expr.relations))
        yield from _evaluated(scope, expr.then if holds else expr.otherwise, seen)


def _has_no_value(scope: Scope, call: tree.Call) -> bool:
    """Given that its arguments have one."""
    function = FUNCTIONS[call.name]
    if function.is_total:
        return False
    first, last = normal(scope.at, call.args[0]), normal(scope.at, call.args[-1])
    if call.name == "/":
        return scope.has_signs(last, "==")
    if call.name == "^":
        if last.whole is not None and last.whole >= 0:
            return False
        if scope.has_signs(first, "=="):
            return scope.has_signs(last, "<")
        return enclosure(scope.at, last).integers().is_empty and scope.has_signs(first, "<")
    return not all(
        scope.has_signs(last - normal(scope.at, end), relation)
        for relation, end in bounds_of(Domain(function.accepts))
    )
