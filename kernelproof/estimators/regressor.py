"""The support vector regressor."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.estimators.arguments import as_input_errors, row_weights
from kernelproof.estimators.support import SupportVectorEstimator
from kernelproof.formula.functions import Floats
from kernelproof.solver.progress import part_watchers
from kernelproof.solver.tube import fit_tube
from kernelproof.tiles.workers import start_workers


class SVR(RegressorMixin, SupportVectorEstimator):  # type: ignore[misc]
    """A support vector regressor that takes only verified kernels.

    Parameters and fitted attributes are those of scikit-learn's `SVR`, and those that `SVC` adds.
    `C` is finite.

    >>> model = SVR(kernel="x*z", C=10, epsilon=0).fit([[0], [1], [2]], [1, 3, 5])
    >>> model.predict([[10]]).round(6).tolist()
    [21.0]
    """

    def __init__(
        self,
        *,
        kernel: Kernel | str | Callable[..., Any] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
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
        self.C = C
        self.epsilon = epsilon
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

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """A sample weight of 0 drops a row, and one of 2 repeats it."""
        X, y = self._begin(X, y, y_numeric=True)
        if np.inf == self.C:
            raise InputError("C must be finite for regression")
        with as_input_errors():
            targets = np.asarray(y, dtype=float)
        weights = row_weights(sample_weight, len(targets))
        rows, kept = self._verify(X, weights), np.flatnonzero(weights)
        with start_workers(self.n_jobs) as workers:
            fit = fit_tube(
                self._training_gram(rows, kept, workers),
                kept,
                targets[kept],
                self.C * weights[kept],
                self.epsilon,
                self._settings(*part_watchers(1)),
            )
        self._log("regression", fit)
        self.dual_coef_, self.intercept_ = fit.weights[None], np.array([fit.bias])
        self.n_support_, self.n_iter_ = np.array([len(fit.points)]), fit.steps
        self._finish([fit], rows, fit.points)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        rows = self._new_rows(X)
        return np.asarray(self._weighted_sums(rows, self.dual_coef_.T)[0] + self.intercept_[0])

    def _support_weights(self) -> Floats:
        return self.dual_coef_
