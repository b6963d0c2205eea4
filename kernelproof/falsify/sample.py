"""Points with parameter values, and the order of simplicity under which they are shrunk."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from kernelproof.falsify.source import Params
from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats
from kernelproof.logic.witness import Point
from kernelproof.numeric.spaces import Space

_DENOMINATOR_COST = 1.5  # for each bit: 2 comes before 0.5, and 0.5 before 3
_PLACE_COST = 3.0  # for each power of ten: 10 and 0.1 come just after 7
_SIGN_COST = 0.25  # -1 comes between 1 and 2


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows of floats that stand for the exact points which `space` reads them as."""

    space: Space
    points: Floats
    params: Params

    def __len__(self) -> int:
        return len(self.points)

    def moved(self, points: Floats) -> "Sample":
        return Sample(self.space, points, self.params)

    @cached_property
    def exact(self) -> tuple[Point, ...]:
        return self.space.exact(self.points)

    @cached_property
    def complexity(self) -> tuple[int, int, float, float]:
        """Fewer points first, then fewer dimensions, rounder parameters and rounder points."""
        cost = float(points_cost(self.space, self.points))
        return len(self), self.space.dimension, params_cost(self.params), cost


def points_cost(space: Space, points: Floats) -> Floats:
    """The total cost of the coordinates, for each set of points in a stack."""
    total = np.zeros(points.shape[:-2])
    for factor, own in space.split(points):
        values, positions = np.unique(own, return_inverse=True)
        costs = np.array([number_cost(factor.number(value)) for value in values.tolist()])
        total += costs[positions].sum(axis=(-2, -1))
    return np.asarray(total.round(6))


def params_cost(params: Params) -> float:
    # A parameter of 0 usually wipes out part of the formula, which makes a poor illustration.
    return round(sum(number_cost(value or Fraction(2)) for value in params.values()), 6)


def number_cost(value: Fraction) -> float:
    """Roughly the bits needed to write it: 0, 1, -1, 2, -2, 0.5, 3 and so on."""
    return _cost(*value.as_integer_ratio())


@lru_cache(maxsize=1 << 14)
def _cost(top: int, bottom: int) -> float:
    if top == 0:
        return 0.0
    bits = math.log2(abs(top)) + _DENOMINATOR_COST * math.log2(bottom)
    if pow(10, bottom.bit_length(), bottom) == 0:
        digits, places = abs(top), 0
        while digits % bottom:
            digits, places = digits * 10, places + 1
        digits //= bottom
        while digits % 10 == 0:
            digits, places = digits // 10, places + 1
        bits = min(bits, math.log2(digits) + _PLACE_COST * places)
    return 1 + bits + _SIGN_COST * (top < 0)
