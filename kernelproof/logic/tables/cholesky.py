"""A proof of positive definiteness from one Cholesky factorisation in floating point.

Theorem (Rump, "Verification of positive definiteness", BIT 46, 2006; stated here as in its Coq
formalisation, `corollary_2_4_with_c_upper_bound`). Let A be a symmetric n x n matrix of floats with
a nonnegative diagonal, u the unit roundoff, eta the smallest positive float, 4(n+1)u < 1, and

    c >= (n+1)u / (1 - 2(n+1)u) * trace(A) + 4 eta n (2(n+1) + max diagonal).

Lower each diagonal entry by at least c. If floating-point Cholesky then ends with a positive
diagonal, A is positive definite.

The bound holds for any order of summation. LAPACK may multiply by a pivot's reciprocal, which is
one more rounding, so n+2 stands for n+1 here. Strassen-like products would void it.
"""

import math

import numpy as np

from kernelproof.formula.functions import Floats

UNIT_ROUNDOFF = 2.0**-53
_SMALLEST = 2.0**-1074
# Exceeds the theorem's underflow term once the diagonal is at most 1, even under flush-to-zero.
_UNDERFLOW = 2.0**-900
# Covers 1 / (1 - 2(n+2)u), and the rounding in computing a bound, for n up to 10^9.
_UPWARDS = 1 + 2.0**-16
_ROUNDINGS = 3  # converting, averaging with the mirror entry, and one to spare


def rounding_bound(matrix: Floats) -> float:
    """About the least eigenvalue that the certificate can tell from 0."""
    return (len(matrix) + 2) * UNIT_ROUNDOFF * float(abs(matrix.diagonal()).sum())


def conversion_bound(magnitudes: Floats, scales: Floats) -> float:
    """Bounds the 2-norm of the error from rounding a symmetric matrix, by its row sums.

    That is for the error once its rows and its columns are multiplied by `scales`.
    """
    return _ROUNDINGS * UNIT_ROUNDOFF * float((magnitudes @ scales * scales).max())


def proves_definite(matrix: Floats, jitter: float = 0, magnitudes: Floats | None = None) -> bool:
    """True only if `matrix` + `jitter` * I is positive definite. `matrix` must be symmetric.

    With `magnitudes`, that holds for every symmetric matrix that differs from `matrix` by up to
    three roundings of numbers of those sizes.
    """
    from scipy.linalg.lapack import dpotrf  # slow to import, and formulas never need it

    size = len(matrix)
    diagonal = np.nextafter(matrix.diagonal() + jitter, -math.inf)
    if not (diagonal > 0).all():
        return False
    # D A D is definite when A is, and powers of two scale exactly. A jitter is the same for
    # every item, so there one common scale keeps the bound at its smallest.
    exponents = (np.frexp(diagonal)[1] + 1) // 2
    scales = np.ldexp(1.0, -(np.full(size, exponents.max()) if jitter else exponents))
    with np.errstate(all="ignore"):
        work = matrix * scales
        work *= scales[:, None]
        np.fill_diagonal(work, diagonal * scales * scales)
        # An entry that underflows after the first of its two scalings is then scaled once more.
        shift = rounding_bound(work) + _UNDERFLOW + size * _SMALLEST * scales.max()
        if magnitudes is not None:
            shift += conversion_bound(magnitudes, scales)
            shift += _ROUNDINGS * size * _SMALLEST * scales.max() * scales.max()
        np.fill_diagonal(work, np.nextafter(work.diagonal() - shift * _UPWARDS, -math.inf))
    factor, failed_at = dpotrf(work.T, lower=True, clean=False, overwrite_a=True)
    # An overflow anywhere in a row reaches its pivot as nan, which LAPACK need not report.
    return bool(failed_at == 0 and (factor.diagonal() > 0).all())
