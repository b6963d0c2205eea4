"""Small whole weights that make a quadratic form negative."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product

import numpy as np

from kernelproof.budget import Budget
from kernelproof.falsify import margins
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import DIGITS, significant

# For each number of points, the largest weight tried in every combination: about 1,000 vectors.
_EXHAUSTIVE = {2: 20, 3: 6, 4: 3, 5: 2, 6: 1, 7: 1}
_SIZES = (*range(1, 41), *map(round, np.geomspace(42, 1e8, 120)))


def roundings(direction: Sequence[Fraction], sizes: Iterable[int]) -> Iterator[list[int]]:
    """For each size, the nearest whole weights to `direction` scaled to that largest weight."""
    common = math.lcm(*(weight.denominator for weight in direction))
    whole = [weight.numerator * (common // weight.denominator) for weight in direction]
    largest = max(map(abs, whole))
    for size in sizes:
        # Whole numbers are many times faster than fractions. A tie goes to the even side.
        divided = (divmod(weight * size, largest) for weight in whole)
        yield [low + (2 * rest + low % 2 > largest) for low, rest in divided]


def float_weights(gram: Floats, budget: Budget) -> tuple[int, ...] | None:
    """Weights for a finite float matrix, if it is indefinite by more than rounding."""
    size = len(gram)
    unit, scale = margins.prepared(gram), margins.scales(gram)
    margin, direction = margins.lowest_direction(unit, budget)
    if margin >= -margins.tolerance(size):
        return None
    if size == 1:
        return (1,)
    budget.spend(300 + unit.size / 20)
    raw = direction / scale
    raw = raw / abs(raw).max()
    for trials in _trials(raw):
        scaled = trials * (scale / scale.max())
        forms = ((scaled @ unit) * scaled).sum(axis=1)
        works = forms < -margins.tolerance(size) / 2 * (scaled * scaled).sum(axis=1)
        if works.any():
            return lowest_terms([int(weight) for weight in trials[works.argmax()]])
    # The diagonal spans so many orders of magnitude that each weight needs an exponent of its own.
    digits = min(DIGITS, max(2, 2 - int(math.log10(-margin) / 2)))
    exact = [Fraction(f"{weight:.{digits}g}") for weight in significant(raw, digits)]
    common = math.lcm(*(weight.denominator for weight in exact))
    return lowest_terms([int(weight * common) for weight in exact])


def lowest_terms(weights: Sequence[int]) -> tuple[int, ...]:
    """Without a common factor, and with the first weight that is not zero positive."""
    divisor = math.gcd(*weights) * (1 if next(filter(None, weights)) > 0 else -1)
    return tuple(weight // divisor for weight in weights)


def _trials(direction: Floats) -> Iterator[Floats]:
    if len(direction) in _EXHAUSTIVE:
        yield _small_vectors(len(direction))
    yield np.array(list(roundings(list(map(Fraction, direction)), _SIZES)), dtype=float)


@lru_cache
def _small_vectors(size: int) -> Floats:
    largest = _EXHAUSTIVE[size]
    vectors = np.array(list(product(range(-largest, largest + 1), repeat=size)), dtype=float)
    vectors = vectors[len(vectors) // 2 + 1 :]  # one of each pair v, -v
    return vectors[np.lexsort([abs(vectors).sum(axis=1), abs(vectors).max(axis=1)])]
