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
from kernelproof.formula.tree import Expr
from kernelproof.tiles.gram import Gram, Indexes, formula_gram
from kernelproof.tiles.workers import start_workers
from kernelproof.transformers.transformer import KernelTransformer, generator, require_components
from kernelproof.unsaid.steady import steadied

_NOISE = 1e-13  # of a point's own k(x, x): a smaller residual is rounding


class NystromFeatures(KernelTransformer):
    """Nyström's approximation, with its rows chosen by a pivoted Cholesky factorisation.

    It works for any proved kernel, and needs its values only against the chosen rows.

    Args:
        kernel: "rbf", "poly" or "linear"; or a `Kernel`, a formula, a catalog name, a Python
            function that can be traced, or a Gaussian-process kernel.
        n_components: The most rows to choose.
        tol: Stop sooner, once no entry of the training rows' Gram matrix is missed by more than
            this share of the largest.
        pivoting: "random" draws a row in proportion to what is still missing of its k(x, x), which
            suits the bulk of the data. "greedy" takes the worst row, which favours outliers and
            lowers the largest error.
        random_state: A seed or a generator for "random" pivoting.
        n_jobs: Threads. By default, as many as BLAS may use.
        degree: The power of "poly", or the value of any other kernel's parameter `degree`.
        gamma: The coefficient of "rbf" and "poly", or the value of any other kernel's parameter
            `gamma`. "scale" is 1/(columns × variance), and "auto" 1/columns.
        coef0: The constant of "poly", or the value of any other kernel's parameter `coef0`.
        kernel_params: Values for the kernel's parameters, by name. `set_params(kernel__NAME=...)`
            sets one.
        domain: Where to prove the kernel, such as "[0,inf)^n". By default, the widest usual domain
            that holds the rows and has a proof.
        assume: Conditions on a formula's parameters. One such as "g = 0.5" gives a value.
        timeout: Seconds to spend on verifying the kernel.

    Attributes:
        verdict_: The kernel's proof.
        n_components_: The number of features.
        error_: The Frobenius norm of ΦΦᵀ - K over that of K, on up to 300 of the rows.
        max_error_: The largest entry of |ΦΦᵀ - K| on those rows.
        components_: The chosen rows.
        component_indices_: Their numbers.
        residual_: The largest error over all pairs of training rows.

    Example:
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
            gram = formula_gram(self._formula, rows, rows, math.inf, workers)
            pivots, self._triangle, self.residual_ = self._factorised(gram, most)
        self.component_indices_, self.components_ = pivots, rows[pivots]
        self.n_components_ = len(pivots)

    @property
    def _formula(self) -> Expr:
        return steadied(self._claim.formula, self._claim.domain)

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
            gram = formula_gram(self._formula, self.components_, rows, math.inf, workers)
            values = gram.block(np.arange(self.n_components_), np.arange(len(rows)))
        return np.asarray(
            solve_triangular(self._triangle, values, lower=True, check_finite=False).T
        )
