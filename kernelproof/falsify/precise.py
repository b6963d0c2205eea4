"""Negative directions that float64 cannot see, by elimination at hundreds of digits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from operator import mul

from flint import arb, arb_mat

from kernelproof.budget import Budget
from kernelproof.falsify.source import Entries
from kernelproof.falsify.weights import lowest_terms, roundings
from kernelproof.formula import reals
from kernelproof.formula.reals import Undecided, Undefined

# Margins down to 1e-173 are seen: a quarter of the bits are left to absorb cancellation.
BITS = 768
_JITTER_BITS = 576
_OPERATION_PRICE = 0.9
_MOST_DIGITS = 400  # of a weight
_SIZES = (*range(1, 13), 15, 20, 30, 50, *(10**digits for digits in range(2, _MOST_DIGITS)))


def precise_weights(
    entry: Entries, size: int, budget: Budget, on_undefined: Callable[[int, int], None]
) -> tuple[int, ...] | None:
    """Whole weights with a negative sum, for the shortest run of leading points that has any.

    Points without a usable value are passed over; they and the later ones get weight 0.
    """
    with reals.precision(BITS):
        factor = _Factor()
        for i in range(size):
            budget.spend(_OPERATION_PRICE * (i + 8) ** 2 / 2)
            row = []
            try:
                for j in [*factor.kept, i]:
                    row.append(reals.ball(entry(i, j)))
            except Undefined:
                on_undefined(i, j)
                continue
            except Undecided:
                continue
            if not factor.extend(i, row):
                weights = _rounded(factor.negative_direction(), factor.matrix(), budget)
                if weights is None:
                    return None
                placed = dict(zip(factor.kept, weights, strict=True))
                return tuple(placed.get(position, 0) for position in range(size))
    return None


@dataclass
class _Factor:
    """L D Lᵀ of the Gram matrix with a slightly raised diagonal, grown one point at a time.

    The raise lets a singular PSD matrix pass. Radii are dropped, since they would grow far
    faster than the true error, and the result is only a proposal.
    """

    kept: list[int] = field(default_factory=list)
    rows: list[list[arb]] = field(default_factory=list)
    lower: list[list[arb]] = field(default_factory=list)
    pivots: list[arb] = field(default_factory=list)

    def extend(self, position: int, row: list[arb]) -> bool:
        """Add a point, given its values with the kept ones and itself. False if a pivot fails."""
        jitter = arb(2) ** -_JITTER_BITS
        diagonal = row[-1].mid()
        raised = diagonal + abs(diagonal) * jitter + 4 * sum(value.rad() for value in row)
        reduced: list[arb] = []
        for value, earlier in zip(row, self.lower, strict=False):
            reduced.append((value - sum(map(mul, reduced, earlier))).mid())
        multipliers = [(a / pivot).mid() for a, pivot in zip(reduced, self.pivots, strict=True)]
        pivot = (raised - sum(map(mul, reduced, multipliers))).mid()
        self.kept.append(position)
        self.rows.append(row)
        self.lower.append(multipliers)
        self.pivots.append(jitter if pivot.is_zero() else pivot)
        return not pivot < 0

    def negative_direction(self) -> list[arb]:
        """The a with Lᵀa = (0, ..., 0, 1), whose sum is the last pivot."""
        direction = [arb(0)] * (len(self.kept) - 1) + [arb(1)]
        for i in reversed(range(len(direction))):
            for j, multiplier in enumerate(self.lower[i]):
                direction[j] = (direction[j] - multiplier * direction[i]).mid()
        return direction

    def matrix(self) -> arb_mat:
        span = range(len(self.rows))
        return arb_mat([[self.rows[max(i, j)][min(i, j)] for j in span] for i in span])


def _rounded(direction: Sequence[arb], matrix: arb_mat, budget: Budget) -> tuple[int, ...] | None:
    # For evenly spaced points the highest difference often works, and it is easy to recognise.
    size = len(direction)
    difference = [(-1) ** k * math.comb(size - 1, k) for k in range(size)]
    rounded = roundings(_as_fractions(direction), _SIZES)
    for weights in chain([difference], rounded):
        budget.spend(_OPERATION_PRICE * size * (6 + size / 4))
        column = arb_mat([[weight] for weight in weights])
        if (column.transpose() * (matrix * column))[0, 0] < 0:
            return lowest_terms(weights)
    return None


def _as_fractions(direction: Sequence[arb]) -> list[Fraction]:
    """Scaled, and without what is too small to round to a weight: exponents can be enormous."""
    largest = max(abs(value).mid() for value in direction)
    shares = ((value / largest).mid().man_exp() for value in direction)
    return [
        Fraction(int(m)) * Fraction(2) ** int(e) if e > -4 * BITS else Fraction(0)
        for m, e in shares
    ]
