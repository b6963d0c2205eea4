"""Features for any kernel, from its values at a few of the training rows."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.features.finite.evaluation import require_room
from kernelproof.formula.functions import Floats
from kernelproof.tiles.gram import Gram, Indexes, formula_gram
from kernelproof.tiles.workers import start_workers
from kernelproof.transformers.transformer import KernelTransformer, generator, require_components

_NOISE = 1e-13  # of a point's own k(x, x): a smaller residual is rounding


class NystromFeatures(KernelTransformer):
    """Nyström's approximation, with its rows chosen by a pivoted Cholesky factorisation.

    It stops after `n_components` rows, or sooner once no entry of the training rows' Gram matrix
    is missed by more than `tol` times the largest. With `pivoting="random"` a row is drawn in
    proportion to what is still missing of its k(x, x), which suits the bulk of the data. With
    `"greedy"` it is the worst row, which favours outliers and lowers the largest error.

    `components_` holds the chosen rows and `component_indices_` their numbers. `residual_` is the
    largest error over all pairs of training rows. See `KernelTransformer` for the rest.

    >>> rows = np.random.default_rng(0).normal(size=(50, 2))
    >>> NystromFeatures("(dot(x,z) + 1)^2").fit(rows).n_components_
    6
    """

    def __init__(
        self,
        kernel: Kernel | str | Callable[..., Any] = "rbf",
        *,
        n_components: int = 100,
        tol: float = 1e-10,
        pivoting: str = "random",
        random_state: Any = 0,
        n_jobs: int | None = None,
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 1.0,
        kernel_params: Mapping[str, float] | None = None,
        domain: str | None = None,
        assume: str | Iterable[str] = (),
        timeout: float = 10,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.domain = domain
        self.assume = assume
        self.timeout = timeout
        self.n_components = n_components
        self.tol = tol
        self.pivoting = pivoting
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _prepare(self, rows: Floats) -> None:
        most = min(require_components(self.n_components), len(rows))
        if self.pivoting not in ("random", "greedy"):
            raise InputError(f"pivoting must be 'random' or 'greedy', not {self.pivoting!r}")
        require_room(len(rows), most)
        with start_workers(self.n_jobs) as workers:
            gram = formula_gram(self._claim.formula, rows, rows, math.inf, workers)
            pivots, self._triangle, self.residual_ = self._factorised(gram, most)
        self.component_indices_, self.components_ = pivots, rows[pivots]
        self.n_components_ = len(pivots)

    def _factorised(self, gram: Gram, most: int) -> tuple[Indexes, Floats, float]:
        """The pivots, the Cholesky factor of their Gram matrix, and the largest residual."""
        random = generator(self.random_state)
        diagonal = np.maximum(gram.diagonal, 0)
        residual, everyone = diagonal.copy(), np.arange(len(diagonal))
        factor = np.empty((most, len(diagonal)))
        pivots: list[int] = []
        while len(pivots) < most and residual.max() > self.tol * diagonal.max():
            shares = np.where(residual > _NOISE * diagonal, residual / residual.max(), 0)
            if not shares.any():
                break
            pivot = int(shares.argmax())
            if self.pivoting == "random":
                pivot = int(random.choice(len(shares), p=shares / shares.sum()))
            done = factor[: len(pivots)]
            row = gram.block(np.array([pivot]), everyone)[0] - done[:, pivot] @ done
            if row[pivot] > _NOISE * diagonal[pivot]:
                factor[len(pivots)] = row = row / math.sqrt(row[pivot])
                residual = np.maximum(residual - row**2, 0)
                pivots.append(pivot)
            residual[pivot] = 0
        chosen = np.array(pivots, dtype=np.intp)
        return chosen, np.tril(factor[: len(chosen), chosen].T), float(residual.max())

    def _features(self, rows: Floats) -> Floats:
        require_room(len(rows), self.n_components_)
        if not self.n_components_:
            return np.empty((len(rows), 0))
        with start_workers(self.n_jobs) as workers:
            gram = formula_gram(self._claim.formula, self.components_, rows, math.inf, workers)
            values = gram.block(np.arange(self.n_components_), np.arange(len(rows)))
        return np.asarray(
            solve_triangular(self._triangle, values, lower=True, check_finite=False).T
        )
