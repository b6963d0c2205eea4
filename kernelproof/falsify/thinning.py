"""A small principal submatrix that is still indefinite: for formulas, black boxes and tables."""

import math

import numpy as np

from kernelproof.budget import Budget
from kernelproof.falsify import margins
from kernelproof.falsify.margins import Indices
from kernelproof.formula.functions import Floats

_MOST_SUBSETS = 2_000  # of one size, for all of them to be tried
_ONE_AT_A_TIME = 24  # points
_WORK_FOR_CUTTING = 600_000


def thinned(unit: Floats, floor: float, budget: Budget, *, thorough: bool = False) -> Indices:
    """Positions in a prepared matrix among which the margin stays below -floor.

    If many remain, only a `thorough` search goes on to try each of them.
    """
    kept = np.arange(len(unit))
    stop = budget.spent + _WORK_FOR_CUTTING
    while len(kept) > _ONE_AT_A_TIME and budget.spent < stop:
        heaviest = _heaviest(unit[np.ix_(kept, kept)], floor, budget)
        if len(heaviest) == len(kept):
            break
        kept = kept[heaviest]
    if len(kept) > 2 * _ONE_AT_A_TIME:
        return kept[_needed(unit[np.ix_(kept, kept)], floor, budget)] if thorough else kept
    for size in range(1, min(5, len(kept))):
        if math.comb(len(kept), size) <= _MOST_SUBSETS:
            subset = _worst_subset(unit, kept, size, floor, budget)
            if subset is not None:
                return subset
    while len(kept) > 1:
        subset = _worst_subset(unit, kept, len(kept) - 1, floor, budget)
        if subset is None:
            break
        kept = subset
    return kept


def _heaviest(unit: Floats, floor: float, budget: Budget) -> Indices:
    """By bisection, the fewest of the points with most weight that are enough.

    At most a third go at once, because the weights of the rest shift.
    """
    order = _by_weight(unit, budget)
    ordered = unit[np.ix_(order, order)] + floor * np.eye(len(unit))
    too_few, enough = 2 * len(unit) // 3 - 1, len(unit)
    while enough - too_few > 1 + len(unit) // 200:
        size = (too_few + enough) // 2
        if margins.is_indefinite(ordered[:size, :size], budget):
            enough = size
        else:
            too_few = size
    return np.sort(order[:enough])


def _needed(unit: Floats, floor: float, budget: Budget) -> Indices:
    """Drops each point that can go, the lightest first."""
    raised, kept = unit + floor * np.eye(len(unit)), np.arange(len(unit))
    for point in _by_weight(unit, budget)[::-1]:
        rest = kept[kept != point]
        if margins.is_indefinite(raised[np.ix_(rest, rest)], budget):
            kept = rest
    return kept


def _by_weight(unit: Floats, budget: Budget) -> Indices:
    direction = margins.lowest_direction(unit, budget)[1]
    return np.argsort(-abs(direction).round(9), kind="stable")


def _worst_subset(
    unit: Floats, kept: Indices, size: int, floor: float, budget: Budget
) -> Indices | None:
    chosen = kept[margins.subsets(len(kept), size)]
    lowest = margins.margins(margins.submatrices(unit, chosen), budget)
    # Among symmetric copies take the first, whichever of them rounding happens to favour.
    return chosen[(lowest < 0.999 * lowest.min()).argmax()] if lowest.min() < -floor else None
