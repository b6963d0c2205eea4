"""Features for any kernel, from its values at a few of the training rows."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.estimators import verified
from kernelproof.features.finite.evaluation import require_room
from kernelproof.formula.functions import Floats
from kernelproof.tiles import interim
from kernelproof.tiles.compiler import compile_formula
from kernelproof.tiles.gram import CompiledGram, FormulaGram, Gram, TableGram
from kernelproof.tiles.plain import PlainBlocks, seconds_for
from kernelproof.tiles.points import Rows, dense
from kernelproof.tiles.workers import Workers, start_workers
from kernelproof.transformers.pivoting import factorised, features_of, whitening
from kernelproof.transformers.transformer import KernelTransformer, generator, require_components

_WIDE = 100  # columns, from where a library's matrix products are quicker than the evaluator's


class NystromFeatures(KernelTransformer):
    """Nyström's approximation, with its rows chosen by a pivoted Cholesky factorisation.

    It works for any proved kernel, and needs its values only against the chosen rows.

    Args:
        kernel: "rbf", "poly", "linear" or "precomputed"; or a `Kernel`, a formula, a catalog name,
            a Python function that can be traced, or a Gaussian-process kernel.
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
        verdict_: The kernel's proof, or None for a precomputed table.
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

    _KERNEL_NAMES = verified.NAMES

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

    def fit_transform(self, X: ArrayLike, y: Any = None) -> Floats:
        """Fit, and return the features that choosing the rows has already worked out.

        Args:
            X: Rows, dense or sparse. For "precomputed", their Gram matrix.
            y: Unused; a pipeline passes it.

        Returns:
            A row of `n_components_` features for each.
        """
        features = self._factorise(rows := self._verified_rows(X))
        self._keep_sample(rows)
        return features

    @property
    def components_(self) -> Floats:
        """The chosen rows."""
        return dense(self._chosen)

    def _prepare(self, rows: Rows) -> None:
        self._factorise(rows)

    def _factorise(self, rows: Rows) -> Floats:
        most = min(require_components(self.n_components), rows.shape[0])
        if self.pivoting not in ("random", "greedy"):
            raise InputError(f"pivoting must be 'random' or 'greedy', not {self.pivoting!r}")
        require_room(rows.shape[0], most)
        random = generator(self.random_state) if self.pivoting == "random" else None
        with start_workers(self.n_jobs) as workers:
            if self.verdict_ is None:
                gram: Gram = TableGram(rows, workers, symmetric=True)
            else:
                gram = self._gram(rows, rows, most, workers)
            pivots, features, self.residual_ = factorised(gram, most, self.tol, random)
            self._whitening = whitening(features[pivots])
        self.component_indices_, self._chosen = pivots, rows[pivots]
        self.n_components_ = len(pivots)
        return features

    def _features(self, rows: Rows) -> Floats:
        require_room(rows.shape[0], self.n_components_)
        if not self.n_components_:
            return np.empty((rows.shape[0], 0))
        with start_workers(self.n_jobs) as workers:
            if self.verdict_ is None:
                gram: Gram = TableGram(rows[:, self.component_indices_].T, workers, symmetric=False)
            else:
                gram = self._gram(self._chosen, rows, self.n_components_, workers)
            return features_of(gram, self._whitening, rows.shape[0])

    def _gram(self, left: Rows, right: Rows, used: int, workers: Workers) -> Gram:
        """Only so many of its rows will be `used`, which is seldom worth compiling for."""
        job = self._formula, left, right, math.inf
        plain = FormulaGram(*job, workers)
        is_wide = left.shape[1] >= _WIDE and PlainBlocks(*job).rests_on_products
        if is_wide or (program := compile_formula(*job)) is None:
            return plain
        interim.expect(seconds_for(left[:used], right, program.entry_work))
        return CompiledGram(program, plain)
