"""Kernel ridge regression."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.estimators import diagnostics, verified
from kernelproof.estimators.arguments import as_input_errors, row_weights
from kernelproof.estimators.base import KernelEstimator
from kernelproof.formula.functions import Floats
from kernelproof.solver.least_squares import solve_ridge
from kernelproof.solver.progress import part_watchers
from kernelproof.tiles.points import Rows
from kernelproof.tiles.workers import start_workers


class KernelRidge(MultiOutputMixin, RegressorMixin, KernelEstimator):  # type: ignore[misc]
    """Least squares with a penalty of `alpha` on the squared norm, for verified kernels.

    It replaces scikit-learn's `KernelRidge`, and has its fitted attributes too. With a kernel that
    is not one of scikit-learn's names, `gamma`, `degree` and `coef0` yield to the kernel's own
    values while they are at their defaults, and are refused if it has no such parameter. Every row
    is a support vector.

    Args:
        alpha: The penalty on the squared norm: one number, or one for each column of y.
        kernel: "rbf", "poly", "linear", "sigmoid", "polynomial", "laplacian", "cosine", "chi2" or
            "precomputed"; or a `Kernel`, a formula, a catalog name, a Python function, or a
            Gaussian-process kernel.
        gamma: The coefficient of a named kernel, or the value of any other kernel's parameter
            `gamma`. None and "auto" are 1/columns, and "scale" 1/(columns × variance).
        degree: The power of "poly", or the value of any other kernel's parameter `degree`.
        coef0: The constant of "poly" and "sigmoid", or the value of any other kernel's parameter
            `coef0`.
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
        verdict_: The kernel's verdict, or None for a precomputed table.
        verified_: Whether a proof covers the training rows.
        converged_: False, after a warning, if the solver stopped early or lost its precision.

    Example:
        >>> model = KernelRidge(alpha=1, kernel="min(x,z)").fit([[1], [2]], [1, 3])
        >>> model.dual_coef_.round(6).tolist()
        [0.0, 1.0]
    """

    _KERNEL_NAMES = (*verified.NAMES, *verified.PAIRWISE_NAMES)

    def __init__(
        self,
        alpha: ArrayLike = 1,
        *,
        kernel: Kernel | str | Callable[..., Any] = "linear",
        gamma: float | str | None = None,
        degree: int = 3,
        coef0: float = 1,
        kernel_params: Mapping[str, float] | None = None,
        domain: str | None = None,
        assume: str | Iterable[str] = (),
        allow_unverified: bool = False,
        timeout: float = 10,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.domain = domain
        self.assume = assume
        self.allow_unverified = allow_unverified
        self.timeout = timeout
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Verify the kernel, and fit the rows.

        Args:
            X: Rows, dense or sparse. For "precomputed", their Gram matrix. For a function, also a
                list of strings, sets, series or other objects.
            y: A number for each row, or a column for each of several targets.
            sample_weight: A weight for each row: 0 drops it, and 2 repeats it.

        Returns:
            The estimator itself.

        Raises:
            InputError: An argument or the data cannot be used.
            NotAKernelError: The kernel is refuted, or undefined on its domain.
            UnprovedKernelError: It is neither proved nor refuted.
        """
        X, y = self._begin(X, y, y_numeric=True, multi_output=True)
        with as_input_errors():
            targets = np.asarray(y, dtype=float).reshape(len(y), -1)
        alphas = np.ravel(np.asarray(self.alpha, dtype=float))
        if len(alphas) not in (1, targets.shape[1]):
            raise InputError(f"alpha has {len(alphas)} values, but y has {targets.shape[1]}")
        alphas = np.broadcast_to(alphas, targets.shape[1])
        weights = row_weights(sample_weight, len(targets))
        rows, kept = self._verify(X, weights), np.flatnonzero(weights)
        coefficients, self.converged_ = np.zeros(targets.shape), True
        distinct = np.unique(alphas)
        with start_workers(self.n_jobs) as workers:
            gram = self._training_gram(rows, kept, workers)
            for alpha, watcher in zip(distinct, part_watchers(len(distinct)), strict=True):
                part = np.ix_(kept, alphas == alpha)
                ridge = alpha / weights[kept]
                coefficients[part], solved = solve_ridge(gram, kept, ridge, targets[part], watcher)
                self.converged_ &= solved
        self.dual_coef_ = coefficients.reshape(y.shape)
        self._keep_support(rows, np.arange(len(targets)))
        diagnostics.check_solved(self.converged_)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predict new rows, which must lie in the domain of the proof.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            A number for each row, or a column for each of several targets.
        """
        rows = self._new_rows(X)
        sums = self._weighted_sums(rows, self.dual_coef_.reshape(len(self.support_), -1))
        return sums.T if self.dual_coef_.ndim == 2 else np.asarray(sums[0])

    @property
    def X_fit_(self) -> Rows:
        """scikit-learn's name for `support_vectors_`."""
        return self.support_vectors_
