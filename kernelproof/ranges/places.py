"""Points of a domain as formulas: simple ones, extreme ones, and those a small step away."""

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from kernelproof.formula import tree
from kernelproof.formula.domain import BALL, BOX, SIMPLEX, SPHERE, Domain
from kernelproof.formula.interval import is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.ranges.scope import Point, bounds_of

Steps = Mapping[int, int]  # along each axis

_BASES = tuple(map(Fraction, ["0", "1", "1/2", "-1", "2"]))


class Places:
    def __init__(self, domain: Domain, t: Expr) -> None:
        self.domain, self.t = domain, t
        self.owners = [(f, i) for f in domain.factors for i in range(f.least_dimension)]
        self.centre: Point = tuple(_base(factor, index) for factor, index in self.owners)
        # On a sphere or a simplex, the first coordinate follows from the others.
        self.axes = [
            a for a, (f, index) in enumerate(self.owners) if index or not f.shape.unit_power
        ]

    def moved(self, base: Point, steps: Steps) -> Point:
        """By small steps, or by whole ones among whole numbers."""
        point = list(base)
        for axis, count in steps.items():
            factor, index = self.owners[axis]
            step = tree.number(count) if factor.integer else _times(count, self.t)
            first = axis - index
            if not count:
                continue
            if factor.shape == SPHERE:
                u, v = point[first], point[axis]
                cos, sin = tree.call("cos", step), tree.call("sin", step)
                point[first] = _plus(_product(u, cos), _product(_minus(v), sin))
                point[axis] = _plus(_product(u, sin), _product(v, cos))
                continue
            point[axis] = _plus(point[axis], step)
            if factor.shape == SIMPLEX:
                point[first] = _plus(point[first], _times(-count, self.t))
        return tuple(point)

    def along(self, axis: int) -> list[Point]:
        """Other simple points and extreme ones, which differ from the centre on this axis."""
        factor, index = self.owners[axis]
        first, size = axis - index, factor.least_dimension
        changes: list[dict[int, Expr]]
        if factor.shape == SPHERE:
            changes = [{first: tree.number(-1)}, {first: tree.ZERO, axis: tree.ONE}]
        elif factor.shape == SIMPLEX:
            zeros: dict[int, Expr] = dict.fromkeys(range(first, first + size), tree.ZERO)
            changes = [{**zeros, corner: tree.ONE} for corner in (first, axis)]
        else:
            changes = [{axis: value} for value in self._values(factor)]
        points = (tuple(change.get(i, v) for i, v in enumerate(self.centre)) for change in changes)
        return [point for point in dict.fromkeys(points) if point != self.centre]

    def corners(self) -> list[Point]:
        """Of a bounded box, or else the ends of the axes of a sphere."""
        domain, size = self.domain, len(self.owners)
        if domain.shape == SPHERE:
            units = product(range(size), (1, -1))
            return [tuple(tree.number(side * (i == j)) for j in range(size)) for i, side in units]
        ends = [self._ends(factor) for factor, _ in self.owners]
        is_box = all(factor.shape == BOX for factor in domain.factors)
        return list(product(*ends)) if is_box and {*map(len, ends)} == {2} and size <= 4 else []

    def _values(self, factor: Domain) -> list[Expr]:
        simple = [tree.number(v) for v in _BASES if factor.coordinate().contains([v])]
        bounds, far = factor.coordinates, tree.divide(tree.ONE, self.t)
        distant = [far] * is_infinite(bounds.high) + [tree.negate(far)] * is_infinite(bounds.low)
        return [*simple, *self._ends(factor), *distant * (not factor.integer)]

    def _ends(self, factor: Domain) -> list[Expr]:
        inwards = {">": self.t, "<": tree.negate(self.t)}
        return [_plus(end, inwards.get(relation, tree.ZERO)) for relation, end in bounds_of(factor)]


def _base(factor: Domain, index: int) -> Expr:
    if factor.shape == SIMPLEX:
        return tree.number(Fraction(1, factor.least_dimension))
    if factor.shape not in (BOX, BALL):
        return tree.number(int(index == 0))
    low, high = factor.certain.low, factor.certain.high
    if factor.integer:
        return tree.number(0 if 0 in factor.certain else int(high if is_infinite(low) else low))
    if inside := [value for value in _BASES if low < value < high]:
        return tree.number(inside[0])
    if is_infinite(low) or is_infinite(high):
        return tree.number(math.floor(high) - 1 if is_infinite(low) else math.ceil(low) + 1)
    middle = Fraction(low + high) / 2
    return tree.number(short if low < (short := middle.limit_denominator(100)) < high else middle)


def _plus(first: Expr, second: Expr) -> Expr:
    values = tree.as_rational(first), tree.as_rational(second)
    if values[0] is not None and values[1] is not None:
        return tree.number(values[0] + values[1])
    return tree.add(*(term for term in (first, second) if term != tree.ZERO))


def _minus(value: Expr) -> Expr:
    return value if value == tree.ZERO else tree.negate(value)


def _times(count: int, value: Expr) -> Expr:
    return _product(tree.number(count), value)


def _product(factor: Expr, value: Expr) -> Expr:
    known = {tree.ZERO: tree.ZERO, tree.ONE: value, tree.number(-1): tree.negate(value)}
    return known.get(factor) or tree.multiply(factor, value)
