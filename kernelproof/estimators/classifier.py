"""The support vector classifier."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from kernelproof.algebra.kernel import Kernel
from kernelproof.errors import InputError
from kernelproof.estimators.arguments import as_input_errors, row_weights
from kernelproof.estimators.support import SupportVectorEstimator
from kernelproof.formula.functions import Floats
from kernelproof.solver import pairs
from kernelproof.solver.margin import fit_margin, not_separable
from kernelproof.solver.problem import Expansion, Settings
from kernelproof.solver.progress import part_watchers
from kernelproof.tiles.gram import Gram, Indexes
from kernelproof.tiles.points import Rows
from kernelproof.tiles.workers import start_workers


class SVC(ClassifierMixin, SupportVectorEstimator):  # type: ignore[misc]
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
        probability: Must stay False. For probabilities, use `CalibratedClassifierCV`.
        tol: By how much the optimality conditions may be violated.
        cache_size: Megabytes for keeping costly rows of the Gram matrix.
        class_weight: A factor of `C` for each class, or "balanced" for the inverse of its share of
            the rows.
        verbose: Whether to print the solver's outcome to stderr.
        max_iter: The most steps of the solver. -1 means 300 a variable, and at least a million.
        decision_function_shape: With over two classes, "ovr" gives a score for each class, and
            "ovo" for each pair.
        break_ties: Whether the scores, rather than the order of the classes, settle a tied vote.
        random_state: Accepted as in scikit-learn. Nothing in the fit is random.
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

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Verify the kernel, and fit the rows.

        Args:
            X: Rows, dense or sparse. For "precomputed", their Gram matrix. For a function, also a
                list of strings, sets, series or other objects.
            y: A label for each row.
            sample_weight: A weight for each row: 0 drops it, and 2 repeats it.

        Returns:
            The estimator itself.

        Raises:
            InputError: An argument or the data cannot be used.
            NotAKernelError: The kernel is refuted, or undefined on its domain.
            UnprovedKernelError: It is neither proved nor refuted.
        """
        X, labels = self._begin(X, y)
        with as_input_errors():
            check_classification_targets(labels)
        weights = row_weights(sample_weight, len(labels))
        codes, weights_by_class = self._find_classes(labels, weights)
        rows = self._verify(X, weights)
        kept = np.flatnonzero(weights_by_class)
        penalties = np.zeros(rows.shape[0])
        penalties[kept] = self.C * weights_by_class[kept]
        count = len(self.classes_)
        members = [kept[codes[kept] == code] for code in range(count)]
        couples = pairs.class_pairs(count)
        settings = dict(zip(couples, map(self._settings, part_watchers(len(couples))), strict=True))
        with start_workers(self.n_jobs) as workers:
            gram = self._training_gram(rows, kept, workers)
            margins = workers.map(
                lambda pair: self._fit_pair(pair, gram, rows, members, penalties, settings[pair]),
                couples,
            )
        support, coefficients = pairs.gather(margins, codes, count)
        self.dual_coef_ = self._orientation * coefficients
        self.intercept_ = self._orientation * np.array([margin.bias for margin in margins]) + 0.0
        self.n_support_ = np.bincount(codes[support], minlength=count)
        self.n_iter_ = np.array([margin.steps for margin in margins])
        self._finish(margins, rows, support)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Score new rows.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            With two classes, one score a row: 0 or more predicts the second class. With more, the
            columns that `decision_function_shape` asks for.
        """
        scores = self._pair_scores(X)
        if len(self.classes_) == 2:
            return np.asarray(0.0 - scores[0])
        if self.decision_function_shape == "ovo":
            return scores.T
        return pairs.class_scores(scores, len(self.classes_))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict new rows, which must lie in the domain of the proof.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            A label for each row.
        """
        scores = self._pair_scores(X)
        rank = pairs.class_scores if self.break_ties else pairs.votes
        return np.asarray(self.classes_[rank(scores, len(self.classes_)).argmax(axis=1)])

    def _support_weights(self) -> Floats:
        return pairs.pair_weights(self.dual_coef_, self.n_support_)

    def _find_classes(self, labels: NDArray[Any], weights: Floats) -> tuple[Indexes, Floats]:
        """Set the classes and their weights. Returns each row's class, and its whole weight."""
        self.classes_ = np.unique(labels[weights > 0])
        count = len(self.classes_)
        if count < 2:
            raise InputError(
                f"the data has only one class, {self.classes_[0]}; it takes two to fit"
            )
        codes = np.searchsorted(self.classes_, labels).clip(max=count - 1)
        if isinstance(self.class_weight, str):
            self.class_weight_ = weights.sum() / (count * np.bincount(codes, weights))
        else:
            given, present = self.class_weight or {}, self.classes_.tolist()
            if (unknown := given.keys() - present) and present - given.keys():
                raise InputError(f"class_weight names {unknown.pop()!r}, which is not a class")
            self.class_weight_ = np.array([float(given.get(label, 1)) for label in present])
        if not self.class_weight_.all():
            raise InputError("a class has the weight 0; leave its rows out instead")
        return codes, weights * self.class_weight_[codes]

    def _fit_pair(
        self,
        pair: tuple[int, int],
        gram: Gram,
        rows: Rows,
        members: list[Indexes],
        penalties: Floats,
        settings: Settings,
    ) -> Expansion:
        first, second = (members[code] for code in pair)
        points = np.concatenate([first, second])
        signs = np.repeat([1.0, -1.0], [len(first), len(second)])
        margin = fit_margin(gram, points, signs, penalties[points], settings)
        labels = [self.classes_[code] for code in pair]
        if margin.status == "unbounded":
            raise not_separable(margin, labels, rows if self._is_linear() else None)
        self._log(f"{labels[0]} against {labels[1]}", margin)
        return margin

    @property
    def _orientation(self) -> float:
        """scikit-learn turns the sign round when there is only one pair."""
        return -1.0 if len(self.classes_) == 2 else 1.0

    def _pair_scores(self, X: ArrayLike) -> Floats:
        rows = self._new_rows(X)
        with start_workers(self.n_jobs) as workers:
            gram = self._support_gram(rows, workers)
            scores = pairs.pair_scores(
                gram, rows.shape[0], self.dual_coef_, self.n_support_, self.intercept_
            )
        return self._orientation * scores
