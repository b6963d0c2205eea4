"""The ways to make a symmetric matrix of floats PSD."""

import warnings
from collections.abc import Callable

import numpy as np

from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.formula.functions import Floats
from kernelproof.logic.tables.cholesky import proves_definite, rounding_bound
from kernelproof.tables.correlation import nearest_correlation
from kernelproof.tables.entries import require_finite
from kernelproof.tables.spectral import from_spectrum, gram_of_rows

_NEAR_ONE = 1e-3  # a diagonal this close to 1 is that of rounded correlations
_LARGEST_CORRELATION = 1e6  # beyond this, floats lose the unit diagonal among the other entries


def made_psd(matrix: Floats, method: str) -> Floats:
    return certified(_METHODS[method](matrix), method)


def certified(matrix: Floats, method: str) -> Floats:
    """A matrix that is PSD but for its last bits, moved to where the proof can see it.

    The proof allows for rounding the entries, so it also covers their shortest decimals.
    """
    require_finite(matrix)
    keeps_diagonal = method in ("correlation", "covariance")
    return _certified_by_shrinking(matrix) if keeps_diagonal else _certified_by_ridge(matrix)


def _certified_by_ridge(matrix: Floats) -> Floats:
    """Adds about n·u·trace to the diagonal."""
    ridge = max(2 * rounding_bound(matrix), np.finfo(float).smallest_normal)
    lifted = matrix.copy()
    while lifted.any() and not proves_definite(lifted, magnitudes=abs(lifted)):
        lifted = matrix + ridge * np.eye(len(matrix))
        ridge *= 2
    return lifted


def _certified_by_shrinking(matrix: Floats) -> Floats:
    """Keeps the diagonal, and shrinks the other entries by a share of about n²·u."""
    diagonal = matrix.diagonal()
    varying = np.ix_(diagonal > 0, diagonal > 0)
    block = shrunk = matrix[varying]
    share = 2 * rounding_bound(np.eye(len(block)))
    # A diagonal block needs no certificate, and may be too small for one.
    while np.count_nonzero(shrunk) > len(block) and not proves_definite(shrunk, 0, abs(shrunk)):
        shrunk = block * max(1 - share, 0)
        np.fill_diagonal(shrunk, block.diagonal())
        share *= 2
    result = np.zeros_like(matrix)
    result[varying] = shrunk
    return result


def _clip(matrix: Floats) -> Floats:
    return from_spectrum(*np.linalg.eigh(matrix))


def _flip(matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return from_spectrum(abs(values), vectors)


def _shift(matrix: Floats) -> Floats:
    return np.asarray(matrix - min(np.linalg.eigvalsh(matrix)[0], 0) * np.eye(len(matrix)))


def _correlation(matrix: Floats) -> Floats:
    advice = "to keep the variances of a covariance, use --repair covariance (method='covariance')"
    result = _nearest_with_unit_diagonal(matrix, advice)
    diagonal = matrix.diagonal()
    if (diagonal > 0).all() and abs(diagonal - 1).max() > _NEAR_ONE:
        message = (
            f"the diagonal is not 1, yet the other entries were taken as correlations; {advice}"
        )
        warnings.warn(message, KernelproofWarning, stacklevel=5)
    return result


def _covariance(matrix: Floats) -> Floats:
    """An item that does not vary gets no covariance, as PSD demands."""
    if (lowest := matrix.diagonal().min()) < 0:
        raise InputError(
            f"the variance in row {matrix.diagonal().argmin() + 1} is {lowest:g}, and no PSD table "
            "keeps a negative variance; repair with clip"
        )
    deviations = np.sqrt(matrix.diagonal())
    scales = np.outer(deviations, deviations)
    with np.errstate(over="ignore"):
        correlations = np.divide(matrix, scales, out=np.zeros_like(matrix), where=scales > 0)
    advice = "this table is no covariance, so repair with clip"
    result: Floats = _nearest_with_unit_diagonal(correlations, advice) * scales
    np.fill_diagonal(result, matrix.diagonal())
    return result


def _nearest_with_unit_diagonal(matrix: Floats, advice: str) -> Floats:
    start = matrix.copy()
    np.fill_diagonal(start, 1)  # the diagonal adds the same to every candidate's distance
    if (largest := abs(start).max()) > _LARGEST_CORRELATION:
        raise InputError(f"a value of size {largest:g} is far from any correlation; {advice}")
    factor, converged = nearest_correlation(start)
    if not converged:
        message = "the search did not converge: these correlations are valid, but not the nearest"
        warnings.warn(message, KernelproofWarning, stacklevel=6)
    result = gram_of_rows(factor)
    np.fill_diagonal(result, 1)
    return result


_METHODS: dict[str, Callable[[Floats], Floats]] = {
    "clip": _clip,
    "shift": _shift,
    "flip": _flip,
    "correlation": _correlation,
    "covariance": _covariance,
}
