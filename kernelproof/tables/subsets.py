"""Few items on which a symmetric matrix of floats seems indefinite. These are leads, not proof."""

import itertools
import math

import numpy as np
from scipy.linalg.lapack import dpotrf

from kernelproof.budget import Budget
from kernelproof.falsify.margins import lowest_direction
from kernelproof.falsify.thinning import thinned
from kernelproof.formula.functions import Floats
from kernelproof.tables.exchange import NOISE, Exchange

_MAX_SHRUNK = 500  # items; dropping them one by one takes time in the fourth power of this
_MAX_EXCHANGED = 200
_SPARE = 0.2  # share of items that may be added for the sake of smaller weights
_EIGEN_ITEMS = 2000  # searched for a lowest eigenvector, unless more are needed to fail
_MAX_SUBSETS = 40_000  # of one size, to try them all
_MAX_RESTART_SIZE = 300
_RESTARTS = 8
_PAIR_ROWS = 256  # examined at once, to keep temporary arrays small


def failing_sets(matrix: Floats) -> list[list[int]]:
    """The smallest set found, then slightly larger ones that fail more clearly.

    `matrix` has a unit diagonal. Smaller sets may exist.
    """
    if (pair := _worst_pair(matrix)) is not None:
        return [pair]
    size = len(matrix)
    orders = [np.arange(size)]
    if size <= _MAX_RESTART_SIZE:
        shuffler = np.random.default_rng(0)
        orders += [shuffler.permutation(size) for _ in range(_RESTARTS)]
    found = [items for order in orders if (items := _from_order(matrix, order.tolist()))]
    if not found:
        return []
    found.sort(key=len)
    if len(found[0]) > _MAX_EXCHANGED:
        return [sorted(found[0]), _widened(matrix, found[0])]
    exchange = Exchange(matrix)
    for items in found:
        exchange.improve(items)
    sets = exchange.sets()
    for count in range(3, len(sets[0]) + 1):
        if math.comb(size, count) > _MAX_SUBSETS:
            break
        if (subset := _worst_subset(matrix, count)) is not None:
            return [subset]
    return [items for items in sets if len(items) <= (1 + _SPARE) * len(sets[0])]


def lowest_eigenvector(matrix: Floats) -> Floats:
    return lowest_direction(matrix, Budget())[1]


def _widened(matrix: Floats, items: list[int]) -> list[int]:
    """With the other items that its lowest eigenvector pulls on most."""
    pulls = abs(lowest_eigenvector(matrix[np.ix_(items, items)]) @ matrix[items])
    pulls[items] = np.inf
    return sorted(np.argsort(-pulls, kind="stable")[: int((1 + _SPARE) * len(items))].tolist())


def _worst_pair(matrix: Floats) -> list[int] | None:
    worst, pair = 1.0, None
    for start in range(0, len(matrix), _PAIR_ROWS):
        block = abs(matrix[start : start + _PAIR_ROWS])
        i, j = divmod(int(block.argmax()), len(matrix))
        if block[i, j] > worst:
            worst, pair = block[i, j], sorted([start + i, j])
    return pair


def _worst_subset(matrix: Floats, count: int) -> list[int] | None:
    subsets = np.array(list(itertools.combinations(range(len(matrix)), count)))
    lowest = np.linalg.eigvalsh(matrix[subsets[:, :, None], subsets[:, None, :]])[:, 0]
    return list(map(int, subsets[lowest.argmin()])) if lowest.min() < -NOISE else None


def _from_order(matrix: Floats, order: list[int]) -> list[int] | None:
    prefix = _failing_prefix(matrix, order)
    if prefix is None:
        return None
    items = _failing_prefix(matrix, _closest_to_last(matrix, prefix)) or prefix
    if len(items) > _MAX_SHRUNK:
        pool = order[: max(2 * len(prefix), _EIGEN_ITEMS)]
        weights = abs(lowest_eigenvector(matrix[np.ix_(pool, pool)]))
        heaviest = [pool[i] for i in np.argsort(-weights, kind="stable")]
        items = _failing_prefix(matrix, heaviest) or heaviest
        if len(items) > _MAX_SHRUNK:
            return items
    kept = thinned(matrix[np.ix_(items, items)], NOISE, Budget(), thorough=True)
    return [items[i] for i in kept]


def _failing_prefix(matrix: Floats, order: list[int]) -> list[int] | None:
    """The items up to the one at which Cholesky factorisation breaks down."""
    count = 0
    while count < len(order):  # most break down early, and gathering the rest is slow
        count = max(4 * count, _MAX_SHRUNK)
        part = matrix[np.ix_(order[:count], order[:count])]
        if failed_at := dpotrf(part.T, clean=False, overwrite_a=True)[1]:
            return order[:failed_at]
    return None


def _closest_to_last(matrix: Floats, items: list[int]) -> list[int]:
    """The last item, after those that a greedy choice needs to drive its pivot below 0."""
    *others, last = items
    shared = matrix[last, others]
    pivots, remaining = np.ones(len(others)), 1.0
    factor = np.empty((min(len(others), _MAX_SHRUNK), len(others)))
    chosen: list[int] = []
    for step in range(len(factor)):
        gains = np.divide(shared**2, pivots, out=np.zeros(len(others)), where=pivots > 0)
        best = int(gains.argmax())
        if remaining < 0 or gains[best] == 0:
            break
        chosen.append(others[best])
        root = math.sqrt(pivots[best])
        factor[step] = (matrix[others[best], others] - factor[:step, best] @ factor[:step]) / root
        shared = shared - shared[best] / root * factor[step]
        pivots -= factor[step] ** 2
        pivots[best], remaining = 0, remaining - gains[best]
    return [*chosen, last]
