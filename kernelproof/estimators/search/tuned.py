"""A classifier and a regressor that choose their own settings by cross-validation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from kernelproof.algebra.kernel import Kernel
from kernelproof.estimators.classifier import SVC
from kernelproof.estimators.regressor import SVR
from kernelproof.estimators.search.base import COSTS, Grid, GridSearch
from kernelproof.estimators.search.schedule import MEGABYTES
from kernelproof.formula.functions import Floats


def _gives_probabilities(search: Any) -> bool:
    best = getattr(search, "best_estimator_", None)
    return hasattr(best, "predict_proba") if best else bool(search.probability)


class SVCCV(ClassifierMixin, GridSearch):  # type: ignore[misc]
    """A support vector classifier that chooses C and the kernel's parameters by cross-validation.

    It gives the scores of `GridSearchCV(SVC(), ...)`, to within `tol`, but its fits share their
    kernel values and start from each other's solutions.

    Args:
        kernel: "rbf", "poly", "linear", "sigmoid" or "precomputed"; or a `Kernel`, a formula, a
            catalog name, a Python function, or a Gaussian-process kernel.
        Cs: The values of C to try.
        grid: Values to try for the kernel's parameters or for other arguments of `SVC`, by name.
            A list of such dicts is searched one after another.
        cv: The number of folds, stratified and not shuffled; or any of scikit-learn's splitters; or
            pairs of training and held-out row numbers.
        scoring: A name such as "balanced_accuracy", or a scorer, or a list or dict of them. By
            default, accuracy. A scorer that needs probabilities or the model itself takes
            whole fits, which share nothing.
        scaler: A transformer, such as `StandardScaler()`, that is fitted within each fold.
        refit: Whether to fit the best setting to all the rows. With several scores, the name of
            the one to choose by. A function chooses an index from `cv_results_` itself.
        cache_size: Megabytes for the kernel values and distances that the fits share.
        degree: As in `SVC`, for settings that do not give it.
        gamma: As in `SVC`, for settings that do not give it.
        coef0: As in `SVC`, for settings that do not give it.
        tol: As in `SVC`.
        class_weight: As in `SVC`.
        probability: As in `SVC`.
        decision_function_shape: As in `SVC`.
        break_ties: As in `SVC`.
        random_state: As in `SVC`.
        max_iter: As in `SVC`.
        kernel_params: As in `SVC`.
        domain: As in `SVC`.
        assume: As in `SVC`.
        allow_unverified: As in `SVC`.
        timeout: As in `SVC`.
        n_jobs: As in `SVC`.

    Attributes:
        best_params_: The setting with the best mean score. Of equal ones, the first.
        best_score_: That score.
        best_estimator_: The model that `predict` uses: an `SVC`, after any `scaler`.
        cv_results_: Every setting's scores, as in `GridSearchCV`, and whether it `converged`.

    Example:
        >>> X, y = [[0], [1], [2], [3], [4], [5], [6], [7]] * 2, [0, 0, 1, 1, 0, 0, 1, 1] * 2
        >>> search = SVCCV(Cs=[1, 10], grid={"gamma": [0.001, 1]}, cv=2).fit(X, y)
        >>> search.best_params_, search.best_score_
        ({'C': 1, 'gamma': 1}, 1.0)
    """

    _ESTIMATOR = SVC
    score = GridSearch.score

    def __init__(
        self,
        *,
        kernel: Kernel | str | Callable[..., Any] = "rbf",
        Cs: Sequence[float] = COSTS,
        grid: Grid = None,
        cv: Any = 5,
        scoring: Any = None,
        scaler: Any = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        cache_size: float = MEGABYTES,
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        class_weight: Mapping[Any, float] | str | None = None,
        probability: bool = False,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        max_iter: int = -1,
        kernel_params: Mapping[str, float] | None = None,
        domain: str | None = None,
        assume: str | Iterable[str] = (),
        allow_unverified: bool = False,
        timeout: float = 10,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.Cs = Cs
        self.grid = grid
        self.cv = cv
        self.scoring = scoring
        self.scaler = scaler
        self.refit = refit
        self.cache_size = cache_size
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.class_weight = class_weight
        self.probability = probability
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.max_iter = max_iter
        self.kernel_params = kernel_params
        self.domain = domain
        self.assume = assume
        self.allow_unverified = allow_unverified
        self.timeout = timeout
        self.n_jobs = n_jobs

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, in the order of the columns of scores and probabilities."""
        return np.asarray(self._best.classes_)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Score new rows with the best model.

        Args:
            X: Rows, as for `predict`.

        Returns:
            As `SVC.decision_function` does.
        """
        return np.asarray(self._best.decision_function(X))

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class, with `probability=True`.

        Args:
            X: Rows, as for `predict`.

        Returns:
            A column for each of `classes_`.
        """
        return np.asarray(self._best.predict_proba(X))

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """The logarithms of `predict_proba`.

        Args:
            X: Rows, as for `predict`.

        Returns:
            A column for each of `classes_`.
        """
        return np.asarray(self._best.predict_log_proba(X))


class SVRCV(RegressorMixin, GridSearch):  # type: ignore[misc]
    """A support vector regressor that chooses C and the kernel's parameters by cross-validation.

    It gives the scores of `GridSearchCV(SVR(), ...)`, to within `tol`, but its fits share their
    kernel values and start from each other's solutions.

    Args:
        kernel: "rbf", "poly", "linear", "sigmoid" or "precomputed"; or a `Kernel`, a formula, a
            catalog name, a Python function, or a Gaussian-process kernel.
        Cs: The values of C to try.
        grid: Values to try for the kernel's parameters or for other arguments of `SVR`, by name.
            A list of such dicts is searched one after another.
        cv: The number of folds, which are not shuffled; or any of scikit-learn's splitters; or
            pairs of training and held-out row numbers.
        scoring: A name such as "neg_mean_absolute_error", or a scorer, or a list or dict of them.
            By default, R². A scorer that needs the model itself takes whole fits, which share
            nothing.
        scaler: A transformer, such as `StandardScaler()`, that is fitted within each fold.
        refit: Whether to fit the best setting to all the rows. With several scores, the name of
            the one to choose by. A function chooses an index from `cv_results_` itself.
        cache_size: Megabytes for the kernel values and distances that the fits share.
        degree: As in `SVR`, for settings that do not give it.
        gamma: As in `SVR`, for settings that do not give it.
        coef0: As in `SVR`, for settings that do not give it.
        tol: As in `SVR`.
        epsilon: As in `SVR`, for settings that do not give it.
        max_iter: As in `SVR`.
        kernel_params: As in `SVR`.
        domain: As in `SVR`.
        assume: As in `SVR`.
        allow_unverified: As in `SVR`.
        timeout: As in `SVR`.
        n_jobs: As in `SVR`.

    Attributes:
        best_params_: The setting with the best mean score. Of equal ones, the first.
        best_score_: That score.
        best_estimator_: The model that `predict` uses: an `SVR`, after any `scaler`.
        cv_results_: Every setting's scores, as in `GridSearchCV`, and whether it `converged`.

    Example:
        >>> X, y = [[0], [1], [2], [3]] * 2, [0, 1, 4, 9] * 2
        >>> SVRCV(kernel="(x*z + 1)^p", Cs=[10], grid={"p": [1, 2]}, cv=2).fit(X, y).best_params_
        {'C': 10, 'p': 2}
    """

    _ESTIMATOR = SVR
    score = GridSearch.score

    def __init__(
        self,
        *,
        kernel: Kernel | str | Callable[..., Any] = "rbf",
        Cs: Sequence[float] = COSTS,
        grid: Grid = None,
        cv: Any = 5,
        scoring: Any = None,
        scaler: Any = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        cache_size: float = MEGABYTES,
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        epsilon: float = 0.1,
        max_iter: int = -1,
        kernel_params: Mapping[str, float] | None = None,
        domain: str | None = None,
        assume: str | Iterable[str] = (),
        allow_unverified: bool = False,
        timeout: float = 10,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.Cs = Cs
        self.grid = grid
        self.cv = cv
        self.scoring = scoring
        self.scaler = scaler
        self.refit = refit
        self.cache_size = cache_size
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.epsilon = epsilon
        self.max_iter = max_iter
        self.kernel_params = kernel_params
        self.domain = domain
        self.assume = assume
        self.allow_unverified = allow_unverified
        self.timeout = timeout
        self.n_jobs = n_jobs
