"""The support vector regressor."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.estimators.arguments import as_input_errors
from kernelproof.estimators.support import SupportVectorEstimator
from kernelproof.formula.functions import Floats
from kernelproof.solver.problem import Expansion, Settings
from kernelproof.solver.progress import part_watchers
from kernelproof.solver.tube import fit_tube
from kernelproof.tiles.gram import Gram, Indexes
from kernelproof.tiles.workers import start_workers

# C = inf is C = this * (the targets' range) / (the largest k(x, x)). Larger weights would leave
# float64 no digits for the predictions.
_HARD = 1e12


class TubeRegressor(RegressorMixin, SupportVectorEstimator):  # type: ignore[misc]
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Verify the kernel, and fit the rows.

        Args:
            X: Rows, dense or sparse. For "precomputed", their Gram matrix. For a function, also a
                list of strings, sets, series or other objects.
            y: A number for each row.
            sample_weight: A weight for each row: 0 drops it, and 2 repeats it.

        Returns:
            The estimator itself.

        Raises:
            InputError: An argument or the data cannot be used.
            NotAKernelError: The kernel is refuted, or undefined on its domain.
            UnprovedKernelError: It is neither proved nor refuted.
        """
        X, y = self._begin(X, y, y_numeric=True)
        with as_input_errors():
            targets = np.asarray(y, dtype=float)
        weights = self._row_weights(sample_weight, len(targets))
        rows, kept = self._verify(X, weights), np.flatnonzero(weights)
        with start_workers(self.n_jobs) as workers:
            gram, settings = (
                self._training_gram(rows, kept, workers),
                self._settings(*part_watchers(1)),
            )
            fit = self._fit_tube(gram, kept, targets[kept], weights[kept], settings)
        self._finish_one("regression", fit, rows)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predict new rows, which must lie in the domain of the proof.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            A number for each row.
        """
        return self._values(X)

    def _fit_tube(
        self, gram: Gram, points: Indexes, targets: Floats, weights: Floats, settings: Settings
    ) -> Expansion:
        raise NotImplementedError


class SVR(TubeRegressor):
    """A support vector regressor that takes only verified kernels.

    It replaces scikit-learn's `SVR`, and has its fitted attributes too. With a kernel that is not
    one of scikit-learn's names, `gamma`, `degree` and `coef0` yield to the kernel's own values
    while they are at their defaults, and are refused if it has no such parameter.

    Args:
        kernel: "rbf", "poly", "linear", "sigmoid" or "precomputed"; or a `Kernel`, a formula, a
            catalog name, a Python function, or a Gaussian-process kernel.
        degree: The power of "poly", or the value of any other kernel's parameter `degree`.
        gamma: The coefficient of "rbf", "poly" and "sigmoid", or the value of any other kernel's
            parameter `gamma`. "scale" is 1/(columns × variance), and "auto" 1/columns.
        coef0: The constant of "poly" and "sigmoid", or the value of any other kernel's parameter
            `coef0`.
        tol: By how much the optimality conditions may be violated, in the units of the targets.
        C: The cost of an error beyond `epsilon`. It suits targets whose standard deviation is near
            it. `inf` allows no such error.
        epsilon: The error that costs nothing, in the units of the targets.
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
        verdict_: The kernel's verdict, or None for a precomputed table.
        verified_: Whether a proof covers the training rows.
        converged_: False, after a warning, if the solver stopped early or lost its precision.
        dual_objective_: The dual objective that the solver reached.
        duality_gap_: At most how far that is from the optimum.

    Example:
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

    def _fit_tube(
        self, gram: Gram, points: Indexes, targets: Floats, weights: Floats, settings: Settings
    ) -> Expansion:
        if np.isfinite(self.C):
            return fit_tube(gram, points, targets, self.C * weights, self.epsilon, settings)
        longest = max(float(abs(gram.diagonal[points]).max()), 1e-100)
        bound = _HARD * float(np.ptp(targets) or 1) / longest
        tube = fit_tube(gram, points, targets, np.full(len(points), bound), self.epsilon, settings)
        if abs(tube.weights).max(initial=0) > bound / 2:
            raise InputError(
                f"with this kernel, no function comes within epsilon={self.epsilon:g} of every "
                "target, as C=inf demands; use a finite C, or a larger epsilon"
            )
        return tube
