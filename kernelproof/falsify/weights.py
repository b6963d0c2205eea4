"""Small whole weights that make a quadratic form negative."""

import math
from collections.abc import Sequence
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
_MULTIPLES = np.concatenate([np.arange(1, 41), np.round(np.geomspace(42, 1e8, 120))])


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
    trials = np.round(_MULTIPLES[:, None] * raw)
    if size in _EXHAUSTIVE:
        trials = np.concatenate([_small_vectors(size), trials])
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


@lru_cache
def _small_vectors(size: int) -> Floats:
    largest = _EXHAUSTIVE[size]
    vectors = np.array(list(product(range(-largest, largest + 1), repeat=size)), dtype=float)
    vectors = vectors[len(vectors) // 2 + 1 :]  # one of each pair v, -v
    return vectors[np.lexsort([abs(vectors).sum(axis=1), abs(vectors).max(axis=1)])]
