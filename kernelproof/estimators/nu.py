"""The classifier and the regressor that are set by a share of the rows, nu."""

from collections.abc import Callable, Iterable, Mapping
from decimal import ROUND_DOWN, Context
from typing import Any

import numpy as np

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.estimators.one_against_one import OneAgainstOne
from kernelproof.estimators.regressor import TubeRegressor
from kernelproof.formula.functions import Floats
from kernelproof.solver.nu import fit_nu_margin, fit_nu_tube
from kernelproof.solver.pairs import FittedPair, Pair
from kernelproof.solver.problem import Expansion, Settings
from kernelproof.tiles.gram import Gram, Indexes
from kernelproof.tiles.points import Rows

_ROUNDING = 1e-12


class NuSVC(OneAgainstOne):
    """A support vector classifier with a share `nu` in place of `C`, for verified kernels.

    It replaces scikit-learn's `NuSVC`, and has its fitted attributes too. It takes kernels as `SVC`
    does.

    Args:
        nu: At most this share of the rows lies inside the margin or beyond it, and at least this
            share are support vectors. In each pair of classes, the smaller must hold half of it.
        kernel: "rbf", "poly", "linear", "sigmoid" or "precomputed"; or a `Kernel`, a formula, a
            catalog name, a Python function, or a Gaussian-process kernel.
        degree: The power of "poly", or the value of any other kernel's parameter `degree`.
        gamma: The coefficient of "rbf", "poly" and "sigmoid", or the value of any other kernel's
            parameter `gamma`. "scale" is 1/(columns × variance), and "auto" 1/columns.
        coef0: The constant of "poly" and "sigmoid", or the value of any other kernel's parameter
            `coef0`.
        shrinking: Whether to set settled variables aside while solving, which only saves time.
        probability: Whether to calibrate `predict_proba`, by five more fits. The likeliest class
            is always the predicted one, and `predict` does not change. Probabilities count the
            rows by `class_weight` too.
        tol: By how much the optimality conditions may be violated, as a share of the margin.
        cache_size: Megabytes for keeping costly rows of the Gram matrix.
        class_weight: A factor of the rows' weights for each class, or "balanced" for the inverse of
            its share of the rows, with which any `nu` is feasible.
        verbose: Whether to print the solver's outcome to stderr.
        max_iter: The most steps of the solver. -1 means 300 a variable, and at least a million.
        decision_function_shape: With over two classes, "ovr" gives a score for each class, and
            "ovo" for each pair.
        break_ties: Whether the scores, rather than the order of the classes, settle a tied vote.
        random_state: Seeds the folds on which probabilities are calibrated. None is the same as 0.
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
        dual_objective_: The dual objective, summed over all pairs of classes.
        duality_gap_: At most how far that is from the optimum.
        probA_: For each pair of classes, the slope of its sigmoid. Empty without `probability`.
        probB_: The intercept of each sigmoid.

    Example:
        >>> model = NuSVC(kernel="x*z", nu=0.5).fit([[0], [1], [3], [4]], [0, 0, 1, 1])
        >>> model.support_.tolist(), model.predict([[2.5]]).tolist()
        ([1, 2], [1])
    """

    _REMEDY = "raise nu"

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Kernel | str | Callable[..., Any] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        kernel_params: Mapping[str, float] | None = None,
        domain: str | None = None,
        assume: str | Iterable[str] = (),
        allow_unverified: bool = False,
        timeout: float = 10,
        n_jobs: int | None = None,
    ) -> None:
        self.nu = nu
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.kernel_params = kernel_params
        self.domain = domain
        self.assume = assume
        self.allow_unverified = allow_unverified
        self.timeout = timeout
        self.n_jobs = n_jobs

    def _fit_pair(self, pair: Pair, gram: Gram, rows: Rows, settings: Settings) -> FittedPair:
        names = "the classes {} and {}".format(*pair.labels)
        most = 1 - abs(pair.signs @ pair.weights) / pair.weights.sum()
        if self.nu > most * (1 + _ROUNDING):
            shown = Context(prec=3, rounding=ROUND_DOWN).create_decimal(most * (1 + _ROUNDING))
            raise InputError(
                f"the specified nu is infeasible: {names} allow at most {float(shown):g}, twice "
                "the smaller one's share of their weight; lower nu, or use class_weight='balanced'"
            )
        margin, cost = fit_nu_margin(gram, pair.points, pair.signs, pair.weights, self.nu, settings)
        if margin.status == "unbounded":
            # The best function is a constant, as SVC's is when C goes to 0.
            heavier = float(np.sign(pair.signs @ pair.weights))
            margin = Expansion(
                pair.points[:0], np.empty(0), heavier, 0, 0, "converged", margin.steps
            )
            return FittedPair(pair, margin, 0.0)
        return FittedPair(pair, margin, cost)

    def _one_class_message(self, is_weighted_out: bool) -> str:
        cause = super()._one_class_message(is_weighted_out)
        return f"{cause}, so the specified nu is infeasible" if is_weighted_out else cause


class NuSVR(TubeRegressor):
    """A support vector regressor that finds its own `epsilon`, for verified kernels.

    It replaces scikit-learn's `NuSVR`, and has its fitted attributes too. It takes kernels as `SVR`
    does.

    Args:
        nu: At most this share of the rows lies outside the tube, and at least this share are
            support vectors.
        C: The cost of an error beyond the tube. It is finite, and suits targets whose standard
            deviation is near it.
        kernel: "rbf", "poly", "linear", "sigmoid" or "precomputed"; or a `Kernel`, a formula, a
            catalog name, a Python function, or a Gaussian-process kernel.
        degree: The power of "poly", or the value of any other kernel's parameter `degree`.
        gamma: The coefficient of "rbf", "poly" and "sigmoid", or the value of any other kernel's
            parameter `gamma`. "scale" is 1/(columns × variance), and "auto" 1/columns.
        coef0: The constant of "poly" and "sigmoid", or the value of any other kernel's parameter
            `coef0`.
        tol: By how much the optimality conditions may be violated, in the units of the targets.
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
        epsilon_: The tube's half-width, with which `SVR` would fit the same function.
        verdict_: The kernel's verdict, or None for a precomputed table.
        verified_: Whether a proof covers the training rows.
        converged_: False, after a warning, if the solver stopped early or lost its precision.
        dual_objective_: The dual objective that the solver reached.
        duality_gap_: At most how far that is from the optimum.

    Example:
        >>> model = NuSVR(kernel="x*z", C=100).fit([[0], [0], [2], [2]], [0, 2, 4, 6])
        >>> model.predict([[10]]).round(6).tolist(), round(model.epsilon_, 6)
        ([21.0], 1.0)
    """

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        kernel: Kernel | str | Callable[..., Any] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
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
        self.nu = nu
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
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
        if np.isinf(self.C):
            raise InputError("C must be finite for NuSVR, as it is the cost of the tube's width")
        penalties = self.C * weights
        tube, self.epsilon_ = fit_nu_tube(gram, points, targets, penalties, self.nu, settings)
        return tube
