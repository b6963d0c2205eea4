"""The support vector classifier."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from kernelproof.algebra.kernel import Kernel
from kernelproof.estimators.one_against_one import OneAgainstOne
from kernelproof.solver.margin import fit_margin, not_separable
from kernelproof.solver.pairs import FittedPair, Pair
from kernelproof.solver.problem import Settings
from kernelproof.tiles.gram import Gram
from kernelproof.tiles.points import Rows


class SVC(OneAgainstOne):
    """A support vector classifier that takes only verified kernels.

    It replaces scikit-learn's `SVC`, and has its fitted attributes too. With a kernel that is not
    one of scikit-learn's names, `gamma`, `degree` and `coef0` yield to the kernel's own values
    while they are at their defaults, and are refused if it has no such parameter.

    Args:
        C: The cost of a mistake. `inf` asks for a hard margin.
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
        tol: By how much the optimality conditions may be violated.
        cache_size: Megabytes for keeping costly rows of the Gram matrix.
        class_weight: A factor of `C` for each class, or "balanced" for the inverse of its share of
            the rows.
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
        >>> model = SVC(kernel="exp(-norm(x-z)^2/2)", C=10).fit([[0, 0], [2, 0]], ["no", "yes"])
        >>> model.predict([[1.5, 0]]).tolist(), model.dual_coef_.round(4).tolist()
        (['yes'], [[-1.1565, 1.1565]])
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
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
        self.C = C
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
        margin = fit_margin(gram, pair.points, pair.signs, self.C * pair.weights, settings)
        if margin.status == "unbounded":
            raise not_separable(margin, [*pair.labels], rows if self._is_linear() else None)
        return FittedPair(pair, margin, self.C)
