"""Solve (K + diag(ridge)) w = targets: directly when K is small, else without storing it."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve, eigh, lstsq

from kernelproof.formula.functions import Floats
from kernelproof.solver.problem import Watcher
from kernelproof.tiles.gram import Gram, Indexes

DIRECT_ROWS = 5000  # the matrix takes 200 MB
_LANDMARKS = 1000
_PRECONDITIONER_ENTRIES = 1 << 25  # 256 MB
_RESIDUAL = 1e-9  # as a share of the targets' length
_MAX_STEPS = 1000
_ERROR = 1e-3  # that a prediction may have, as a share of the targets' spread
_EPSILON = float(np.finfo(float).eps)


def solve_ridge(
    gram: Gram, points: Indexes, ridge: Floats, targets: Floats, watcher: Watcher | None
) -> tuple[Floats, bool]:
    """A column of weights for each column of targets, and whether they solve the system."""
    if len(points) > DIRECT_ROWS:
        weights, solved = _conjugate_gradients(gram, points, ridge, targets, watcher)
        return weights, solved and _is_small(_rounding(gram.diagonal[points], weights), targets)
    matrix: Floats = np.asarray(gram.block(points, points), float)
    diagonal = matrix.diagonal().copy()
    matrix[np.diag_indices(len(points))] += ridge

    def solves(weights: Floats) -> bool:
        residual = _size(matrix @ weights - targets)
        return _is_small(np.add(residual, _rounding(diagonal, weights)), targets)

    with suppress(LinAlgError), gram.workers.lent_to_blas():
        weights = cho_solve(cho_factor(matrix.T, check_finite=False), targets)
        if (solved := solves(weights)) or ridge.any():
            return weights, solved
    # Singular, or made so by rounding: the shortest of the best weights.
    cut = len(points) * _EPSILON
    weights, _, rank, singular = lstsq(matrix, targets, cond=cut)
    if solves(weights) or ridge.any():
        return weights, solves(weights)
    # With no ridge a residual is legitimate, if what was cut off is only rounding: far below
    # what was kept, and below what tells the points apart.
    contrast = (diagonal + diagonal[0] - 2 * matrix[0]).max()
    is_resolved = cut * singular[0] <= _ERROR * min(contrast, singular[max(rank, 1) - 1])
    return weights, bool(is_resolved) and _is_small(_rounding(diagonal, weights), targets)


def _rounding(diagonal: Floats, weights: Floats) -> Floats:
    """What rounding in the kernel's values adds to a prediction, which no residual shows.

    K[i, j] is at most sqrt(K[i, i] K[j, j]), and the errors of its entries add up at random.
    """
    lengths = np.sqrt(abs(diagonal))[:, None]
    return np.asarray(_EPSILON * lengths.max() * np.hypot.reduce(lengths * weights, initial=0))


def _size(values: Floats) -> Floats:
    """Each column's root mean square, with no square that could overflow."""
    return np.asarray(np.hypot.reduce(values, initial=0) / np.sqrt(len(values)))


def _is_small(errors: Floats, targets: Floats) -> bool:
    spread = np.maximum(_size(targets - targets.mean(axis=0)), _ERROR**2 * _size(targets))
    return bool((errors <= _ERROR * spread).all())


def _conjugate_gradients(
    gram: Gram, points: Indexes, ridge: Floats, targets: Floats, watcher: Watcher | None
) -> tuple[Floats, bool]:
    """All columns take their steps together, so that they share each pass over the kernel."""

    def apply(vectors: Floats) -> Floats:
        return gram.product(points, vectors, points).T + ridge[:, None] * vectors

    precondition = _preconditioner(gram, points, ridge)
    lengths = np.linalg.norm(targets, axis=0) + 1e-300
    weights, residual = np.zeros(targets.shape), targets.copy()
    direction, energy = np.zeros(targets.shape), np.ones(len(lengths))
    for _ in range(_MAX_STEPS):
        worst = (np.linalg.norm(residual, axis=0) / lengths).max()
        if worst <= _RESIDUAL:
            break
        if watcher:
            watcher(max(0.0, np.log(worst) / np.log(_RESIDUAL)))
        descent = precondition(residual)
        last, energy = energy, (residual * descent).sum(axis=0)
        direction = descent + _ratio(energy, last) * direction
        image = apply(direction)
        step = _ratio(energy, (direction * image).sum(axis=0))
        weights += step * direction
        residual -= step * image
    # The running residual drifts from the true one, so success is judged afresh.
    error = np.linalg.norm(targets - apply(weights), axis=0)
    return weights, bool((error <= 100 * _RESIDUAL * lengths).all())


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0))


def _preconditioner(gram: Gram, points: Indexes, ridge: Floats) -> Callable[[Floats], Floats]:
    """The inverse of a Nyström approximation of K, plus what it misses of the diagonal."""
    count = max(1, min(_LANDMARKS, _PRECONDITIONER_ENTRIES // len(points)))
    landmarks = np.random.default_rng(0).choice(points, min(count, len(points)), replace=False)
    values, vectors = eigh(gram.block(landmarks, landmarks))
    clear = values > 1e-12 * values[-1]
    whitening = vectors[:, clear] / np.sqrt(values[clear])
    factor = np.empty((len(points), whitening.shape[1]))
    for start in range(0, len(points), DIRECT_ROWS):
        part = slice(start, start + DIRECT_ROWS)
        factor[part] = gram.block(points[part], landmarks) @ whitening
    diagonal = gram.diagonal[points]
    missed = np.maximum(diagonal - np.einsum("ij,ij->i", factor, factor), 0)
    scale = (ridge + missed + 1e-10 * abs(diagonal).max() + 1e-300)[:, None] ** -0.5
    factor *= scale
    core = cho_factor(factor.T @ factor + np.eye(factor.shape[1]))

    def inverse(vectors: Floats) -> Floats:
        scaled = scale * vectors
        return np.asarray(scale * (scaled - factor @ cho_solve(core, factor.T @ scaled)))

    return inverse
