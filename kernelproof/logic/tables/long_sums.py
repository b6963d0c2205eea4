"""The sign of aᵀKa from floats, for witnesses of too many items to sum exactly.

Theorem (the standard bound for inner products). In any order of summation, and barring underflow,
the computed a·(K a) is within γ |a|ᵀ|K||a| of the true one, where γ = 2nu / (1 - 2nu).
"""

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.logic.tables.cholesky import UNIT_ROUNDOFF

_UNDERFLOW = 2.0**-1000  # of one entry or product, even under flush-to-zero
_UPWARDS = 1 + 2.0**-16  # covers γ's denominator, and the rounding in the bound itself


def negative_sum(matrix: Floats, weights: Floats, magnitudes: Floats) -> float | None:
    """About aᵀKa, if that is certainly negative. The weights must be whole numbers.

    K may differ from `matrix` by three roundings of numbers the size of `magnitudes`, which
    must be at least the entries' own sizes.
    """
    sizes = abs(weights)
    with np.errstate(all="ignore"):
        value = float(weights @ (matrix @ weights))
        error = (2 * len(weights) + 3) * UNIT_ROUNDOFF * float(sizes @ (magnitudes @ sizes))
        error += _UNDERFLOW * float(sizes.sum()) * float(sizes.sum())
    return value if -np.inf < value < -error * _UPWARDS else None
