"""The nearest correlation matrix, by the semismooth Newton method of Qi and Sun.

The nearest X to A is the PSD part of A + diag(y), where y minimises the convex dual

    theta(y) = ||PSD part of (A + diag(y))||² / 2 - sum(y),

whose gradient is the diagonal of that PSD part, less 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats

_TOLERANCE = 1e-9  # on the diagonal, before it is scaled to exactly 1
_MAX_STEPS = 200
_MAX_HALVINGS = 50
_MAX_CG_STEPS = 200
_SUFFICIENT = 1e-4  # share of the promised decrease that a step must deliver


@dataclass(frozen=True)
class _Point:
    shifts: Floats
    values: Floats
    vectors: Floats

    @cached_property
    def factor(self) -> Floats:
        """B, where B Bᵀ is the PSD part."""
        positive = self.values > 0
        return self.vectors[:, positive] * np.sqrt(self.values[positive])

    @cached_property
    def gradient(self) -> Floats:
        return np.asarray((self.factor**2).sum(axis=1) - 1)

    @cached_property
    def dual(self) -> float:
        return float((np.maximum(self.values, 0) ** 2).sum() / 2 - self.shifts.sum())

    @cached_property
    def noise(self) -> float:
        """About the rounding error of an eigenvalue."""
        return 10 * float(np.finfo(float).eps * abs(self.values).max())

    @property
    def is_optimal(self) -> bool:
        return bool(abs(self.gradient).max() <= max(_TOLERANCE, self.noise))


def nearest_correlation(matrix: Floats) -> tuple[Floats, bool]:
    """A factor B with rows of length 1, and whether B Bᵀ has converged to the nearest."""
    point = _at(matrix, 1 - matrix.diagonal())
    for _ in range(_MAX_STEPS):
        if point.is_optimal or (following := _step(matrix, point)) is None:
            break
        point = following
    lengths = np.linalg.norm(point.factor, axis=1, keepdims=True)
    return point.factor / np.where(lengths > 0, lengths, 1), point.is_optimal


def _at(matrix: Floats, shifts: Floats) -> _Point:
    return _Point(shifts, *np.linalg.eigh(matrix + np.diag(shifts)))


def _step(matrix: Floats, point: _Point) -> _Point | None:
    direction = _newton_direction(point)
    # Near the end, the decrease is smaller than the rounding error of the dual.
    noise = point.noise * float(abs(point.values).sum())
    for _ in range(_MAX_HALVINGS):
        trial = _at(matrix, point.shifts + direction)
        if trial.dual <= point.dual + _SUFFICIENT * (point.gradient @ direction) + noise:
            return trial
        direction = direction / 2
    return None


def _newton_direction(point: _Point) -> Floats:
    """Solves H d = -gradient by conjugate gradients, where H h = diag(P (W ∘ Pᵀ diag(h) P) Pᵀ).

    W is 1 between two positive eigenvalues, 0 between two others, and p / (p - q) across.
    """
    values, size = point.values, len(point.values)
    positive = values > 0
    across = values[positive, None] / (values[positive, None] - values[~positive])
    above, below = point.vectors[:, positive], point.vectors[:, ~positive]
    # All ones in W would give the identity, so the smaller side is enough to work with.
    is_complement = 2 * positive.sum() > size
    few, many, weights = (below, above, 1 - across.T) if is_complement else (above, below, across)
    within = (few @ few.T) ** 2
    norm = float(np.linalg.norm(point.gradient))
    # H may be singular, and its entries shrink as the eigenvalues grow.
    ridge = 1e-4 * min(norm, 0.1) / max(1.0, float(abs(values).max()))

    def product(h: Floats) -> Floats:
        mixed = few @ (weights * ((few.T * h) @ many))
        part = within @ h + 2 * np.einsum("ij,ij->i", mixed, many)
        return np.asarray((h - part if is_complement else part) + ridge * h)

    part = within.diagonal() + 2 * np.einsum("ij,ij->i", few**2 @ weights, many**2)
    diagonal = np.maximum(1 - part if is_complement else part, 0) + ridge
    direction, _ = cg(
        LinearOperator((size, size), product, dtype=float),
        -point.gradient,
        rtol=min(0.01, norm),
        maxiter=_MAX_CG_STEPS,
        M=LinearOperator((size, size), lambda residual: residual / diagonal, dtype=float),
    )
    return np.asarray(direction)
