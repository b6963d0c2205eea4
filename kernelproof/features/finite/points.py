"""The identity φ(x)·φ(z) = k(x, z), worked out exactly at one point or two."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from kernelproof.budget import Budget
from kernelproof.features.constants import Coefficient, Constants, number, reduced
from kernelproof.features.finite.listing import WORK, Listing
from kernelproof.features.finite.squares import Feature
from kernelproof.features.finite.writing import Writer, product, variables_of, with_coordinates
from kernelproof.features.forms import Forms
from kernelproof.formula import reals, tree
from kernelproof.formula.exact import Point
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.expansion import Expansion
from kernelproof.logic.maps.scalars import constant_value
from kernelproof.render.document import Block
from kernelproof.render.equations import Agreement, Value, Values

_DIGITS = 10


class PointCheck:
    def __init__(self, constants: Constants, listing: Listing, points: Sequence[Point]) -> None:
        self.constants, self.claim, self.points = constants, constants.claim, points
        self.features, self.functions = list(listing), listing.functions
        self._sides = {"x": points[0], "z": points[-1]}
        self._forms = Forms(self.claim)
        variables = variables_of(self.claim.least_dimension, self.functions, self._coordinate)
        self._write = Writer(constants, variables)

    def values(self, side: str, count: int | None = None) -> list[Expr]:
        """The features of the point called `side`."""
        write, features = self._write, self.features[:count]
        if self.functions:
            return [self._forms.tidied(write.feature(feature, side)) for feature in features]
        return [write.root(reduced(f.outside * self._at(f, side)), f.inside) for f in features]

    def blocks(self, kernel: Expr, shown: int) -> list[Block]:
        """`kernel` is the formula to compare with, which a truncated map only approaches."""
        blocks: list[Block] = ["Check with numbers."]
        hidden = len(self.features) > shown
        for side, point in zip("xz", self.points, strict=False):
            values = list(map(_value, self.values(side, shown)))
            blocks.append(Values(side, list(map(number, point)), values, hidden))
        inner, direct = self._inner_product(), self._direct(kernel)
        gap = None if kernel == self.claim.formula else _decimal(tree.subtract(direct, inner))
        other = "xz"[len(self.points) - 1]
        return [*blocks, Agreement(other, _value(inner), _value(direct), gap)]

    def _coordinate(self, index: int, side: str) -> Expr:
        return number(self._sides[side][index])

    def _at(self, feature: Feature, side: str) -> Coefficient:
        point = self._sides[side]
        return sum(
            c * math.prod((point[i] for i in m), start=Fraction(1)) for m, c in feature.terms
        )

    def _inner_product(self) -> Expr:
        write = self._write
        if self.functions:
            terms = (
                product([write.constant(f.weight), *(write.polynomial(f.terms, s) for s in "xz")])
                for f in self.features
            )
            return self._forms.tidied(tree.add(*terms))
        products = (f.weight * self._at(f, "x") * self._at(f, "z") for f in self.features)
        return write.constant(reduced(sum(products, Fraction(0))))

    def _direct(self, kernel: Expr) -> Expr:
        """From the formula itself, without multiplying it out first."""
        size = self.claim.least_dimension
        value = with_coordinates(kernel, size, self._coordinate)
        if self.functions or kernel != self.claim.formula:
            return self._forms.tidied(value)
        expansion = Expansion(self.claim, size, self.constants, Budget(WORK))
        return self._write.constant(self.constants.coefficient(expansion.constant(value)))


def _value(exact: Expr) -> Value:
    return Value(exact, None if isinstance(exact, tree.Number) else _decimal(exact))


def _decimal(exact: Expr) -> str | None:
    if tree.parameters(exact):
        return None
    with suppress(reals.Undecided, OverflowError), reals.precision(1024):
        low, high = reals.bounds(constant_value(exact, {}))
        text = f"{float(high):.{_DIGITS}g}" if low * high > 0 else "0"
        return None if Fraction(text) == tree.as_rational(exact) and exact.size < 3 else text
    return None
