"""The one-class support vector machine."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin

from kernelproof.algebra.kernel import Kernel
from kernelproof.estimators import diagnostics
from kernelproof.estimators.support import SupportVectorEstimator
from kernelproof.formula.functions import Floats
from kernelproof.solver.nu import fit_region
from kernelproof.solver.progress import part_watchers
from kernelproof.tiles.gram import Indexes
from kernelproof.tiles.workers import start_workers


class OneClassSVM(OutlierMixin, SupportVectorEstimator):  # type: ignore[misc]
    """Finds a region that holds most rows, to tell novel ones by. It takes only verified kernels.

    It replaces scikit-learn's `OneClassSVM`, and has its fitted attributes too. It takes kernels as
    `SVC` does.

    Args:
        kernel: "rbf", "poly", "linear", "sigmoid" or "precomputed"; or a `Kernel`, a formula, a
            catalog name, a Python function, or a Gaussian-process kernel.
        degree: The power of "poly", or the value of any other kernel's parameter `degree`.
        gamma: The coefficient of "rbf", "poly" and "sigmoid", or the value of any other kernel's
            parameter `gamma`. "scale" is 1/(columns × variance), and "auto" 1/columns.
        coef0: The constant of "poly" and "sigmoid", or the value of any other kernel's parameter
            `coef0`.
        tol: By how much the optimality conditions may be violated.
        nu: At most this share of the training rows is called novel, and at least this share are
            support vectors.
        shrinking: Whether to set settled variables aside while solving, which only saves time.
        cache_size: Megabytes for keeping costly rows of the Gram matrix.
        verbose: Whether to print the solver's outcome to stderr.
        max_iter: The most steps of the solver. -1 means 300 a variable, and at least a million.
        kernel_params: Values for the kernel's parameters, by name. `set_params(kernel__NAME=...)`
            sets one.
        domain: Where to prove the kernel, such as "[0,inf)^n". By default, the widest usual domain
            that holds the rows and has a proof.
        assume: Conditions on a formula's parameters. One such as "g = 0.5" gives a value.
        allow_unverified: Warn, rather than raise, when no proof covers the kernel and the rows.
            A function that cannot be traced needs it.
        timeout: Seconds to spend on verifying the kernel.
        n_jobs: Threads. By default, as many as BLAS may use.

    Attributes:
        offset_: The value of `score_samples` below which a row is novel.
        verdict_: The kernel's verdict, or None for a precomputed table.
        verified_: Whether a proof covers the training rows.
        converged_: False, after a warning, if the solver stopped early or lost its precision.
        dual_objective_: The dual objective that the solver reached.
        duality_gap_: At most how far that is from the optimum.

    Example:
        >>> model = OneClassSVM(kernel="exp(-abs(x-z))", nu=0.2).fit([[0], [0.5], [1], [1.5], [2]])
        >>> model.predict([[1], [9]]).tolist()
        [1, -1]
    """

    _REMEDY = "raise tol"

    def __init__(
        self,
        *,
        kernel: Kernel | str | Callable[..., Any] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        kernel_params: Mapping[str, float] | None = None,
        domain: str | None = None,
        assume: str | Iterable[str] = (),
        allow_unverified: bool = False,
        timeout: float = 10,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.nu = nu
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.kernel_params = kernel_params
        self.domain = domain
        self.assume = assume
        self.allow_unverified = allow_unverified
        self.timeout = timeout
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Verify the kernel, and fit the rows.

        Args:
            X: Rows, dense or sparse. For "precomputed", their Gram matrix. For a function, also a
                list of strings, sets, series or other objects.
            y: Ignored.
            sample_weight: A weight for each row: 0 drops it, and 2 repeats it.

        Returns:
            The estimator itself.

        Raises:
            InputError: An argument or the data cannot be used.
            NotAKernelError: The kernel is refuted, or undefined on its domain.
            UnprovedKernelError: It is neither proved nor refuted.
        """
        X, _ = self._begin(X, None)
        weights = self._row_weights(sample_weight, X.shape[0])
        rows, kept = self._verify(X, weights), np.flatnonzero(weights)
        with start_workers(self.n_jobs) as workers:
            gram, settings = (
                self._training_gram(rows, kept, workers),
                self._settings(*part_watchers(1)),
            )
            region, is_clear = fit_region(gram, kept, weights[kept], self.nu, settings)
        self._finish_one("one class", region, rows)
        diagnostics.check_region(is_clear)
        return self

    @property
    def offset_(self) -> Floats:
        """The value of `score_samples` below which a row is novel."""
        return np.asarray(-self.intercept_)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Score new rows against the boundary of the region.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            A number for each row, which is negative if the row is novel.
        """
        return self._values(X)

    def score_samples(self, X: ArrayLike) -> Floats:
        """Score new rows by their weighted similarity to the support vectors.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            `decision_function` plus `offset_`. The lower it is, the more unusual the row.
        """
        return np.asarray(self.decision_function(X) + self.offset_)

    def predict(self, X: ArrayLike) -> Indexes:
        """Tell novel rows, which must lie in the domain of the proof, from ordinary ones.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            -1 for each novel row, and 1 for each other.
        """
        return np.where(self.decision_function(X) < 0, -1, 1).astype(np.intp)
