"""The ways in which the coordinates of a point can be tied together, one class for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from kernelproof.formula import tree
from kernelproof.formula.interval import REALS, UNIT, Interval
from kernelproof.formula.tree import Expr

Condition = tuple[Expr, str, Expr]  # two sides, and the relation between them


@dataclass(frozen=True)
class Weights:
    """The coordinates to this `power` are not negative, and their sum lies in `total`."""

    power: int
    total: Interval


@dataclass(frozen=True)
class Shape:
    """A subclass states what is true of its points.

    The defaults tell the rules nothing and admit no point, so whatever is left out is refused.
    """

    name: ClassVar[str] = ""  # as it is typed
    phrase: ClassVar[str] = ""  # what stands before "R^n" in a report
    coordinates: ClassVar[Interval] = REALS
    weights: ClassVar[Weights | None] = None
    inner_products: ClassVar[Interval] = REALS  # of two points
    avoids_origin: ClassVar[bool] = False

    @property
    def unit_power(self) -> int | None:
        """The power of the coordinates that adds up to exactly 1, if the shape is that thin."""
        return self.weights.power if self.weights and self.weights.total.only_value == 1 else None

    def contains(self, point: Sequence[Fraction]) -> bool:
        """Whether a point belongs, given that each coordinate lies in `coordinates`."""
        return False

    def conditions(self, point: Expr) -> list[Condition] | None:
        """Conditions on a formula that all hold exactly when its value has this shape."""
        return None


class Box(Shape):
    def contains(self, point: Sequence[Fraction]) -> bool:
        return True

    def conditions(self, point: Expr) -> list[Condition]:
        return []


class Nonzero(Shape):
    name, phrase = "nonzero", "the nonzero points of"
    avoids_origin = True

    def contains(self, point: Sequence[Fraction]) -> bool:
        return any(point)

    def conditions(self, point: Expr) -> list[Condition]:
        return [(tree.dot(point, point), ">", tree.ZERO)]


class Sphere(Shape):
    name, phrase = "sphere", "the unit sphere in"
    coordinates = inner_products = UNIT
    weights = Weights(2, Interval.point(1))
    avoids_origin = True

    def contains(self, point: Sequence[Fraction]) -> bool:
        return sum(value * value for value in point if value) == 1

    def conditions(self, point: Expr) -> list[Condition]:
        return [(tree.dot(point, point), "==", tree.ONE)]


class Ball(Shape):
    name, phrase = "ball", "the open unit ball in"
    coordinates = inner_products = Interval(-1, 1, True, True)
    weights = Weights(2, Interval(0, 1, high_open=True))

    def contains(self, point: Sequence[Fraction]) -> bool:
        return sum(value * value for value in point if value) < 1

    def conditions(self, point: Expr) -> list[Condition]:
        return [(tree.ONE, ">", tree.dot(point, point))]


class Simplex(Shape):
    name, phrase = "simplex", "the probability simplex in"
    coordinates = inner_products = Interval(0, 1)
    weights = Weights(1, Interval.point(1))
    avoids_origin = True

    def contains(self, point: Sequence[Fraction]) -> bool:
        return sum(filter(None, point)) == 1

    def conditions(self, point: Expr) -> list[Condition]:
        return [(point, ">=", tree.ZERO), (tree.Reduce("sum", (point,)), "==", tree.ONE)]


BOX, NONZERO, SPHERE, BALL, SIMPLEX = Box(), Nonzero(), Sphere(), Ball(), Simplex()
NAMED_SHAPES = NONZERO, SPHERE, BALL, SIMPLEX
