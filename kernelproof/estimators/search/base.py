"""What `SVCCV` and `SVRCV` share: the grid, the scores, and the refitted model."""

from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import ParameterGrid, check_cv
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from kernelproof.errors import InputError
from kernelproof.estimators import verified
from kernelproof.estimators.arguments import as_input_errors, check_parameters, row_weights
from kernelproof.estimators.kernel_arguments import SHARED
from kernelproof.estimators.search.judge import Judge
from kernelproof.estimators.search.plan import Place, Plan, estimator_of, fit_weighted, paths_of
from kernelproof.estimators.search.results import tabulate
from kernelproof.estimators.search.schedule import fit_all
from kernelproof.tiles.gram import Indexes

COSTS = (0.1, 1, 10, 100, 1000)
Grid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]] | None


class GridSearch(BaseEstimator):  # type: ignore[misc]
    _ESTIMATOR: ClassVar[Any]

    kernel: Any
    Cs: Sequence[float]
    grid: Grid
    cv: Any
    scoring: Any
    scaler: Any
    refit: bool | str | Callable[[dict[str, Any]], int]
    cache_size: float

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Score every setting in every fold, and fit the best one to all the rows.

        Args:
            X: Rows, dense or sparse. For "precomputed", their Gram matrix. For a function, also a
                list of strings, sets, series or other objects.
            y: A label or a target for each row.
            sample_weight: A weight for each row, in the fits and in the scores.
            groups: A group for each row, for a `cv` such as `GroupKFold`.

        Returns:
            The search itself.

        Raises:
            InputError: An argument or the data cannot be used, or no setting could be fitted.
            NotAKernelError: The kernel of a setting is refuted, or undefined on its domain.
            UnprovedKernelError: It is neither proved nor refuted.
        """
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)  # so that a failed search leaves nothing of an older one
        is_transformer = hasattr(self.scaler, "transform") and not isinstance(self.scaler, type)
        if not (self.scaler is None or is_transformer):
            raise InputError(f"scaler must be one such as StandardScaler(), not {self.scaler!r}")
        settings = self._settings()
        rows, targets, splits = self._split(X, y, groups)
        weights = None if sample_weight is None else row_weights(sample_weight, len(targets), True)
        paths, places = paths_of(settings, self._model)
        with as_input_errors():
            self.scorer_ = check_scoring(paths[0].model, self.scoring)
        judge = Judge(self._scorers(), targets, weights)
        if judge.needs_probabilities and not hasattr(paths[0].model, "predict_proba"):
            raise InputError("the scoring needs probabilities, which take probability=True")
        plan = Plan(paths, rows, targets, splits, judge, weights, judge.needs_models)
        outcomes = fit_all(plan, self.cache_size)
        results = tabulate(
            settings, [[outcomes[Place(*at, f)] for f in range(len(splits))] for at in places]
        )
        self._choose(results, judge)
        if self.refit:
            start, model = perf_counter(), self._model(self.best_params_)
            fit_weighted(model, X, targets, weights)
            self.best_estimator_, self.refit_time_ = model, perf_counter() - start
        self.n_splits_, self.cv_results_ = len(splits), results
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict new rows with the best model.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            A label or a number for each row.
        """
        return np.asarray(self._best.predict(X))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Score the best model by the measure that chose it.

        Args:
            X: Rows, as for `predict`.
            y: The right answer for each.
            sample_weight: A weight for each row.

        Returns:
            The score. Higher is better.
        """
        best, scorers = self._best, self._scorers()
        given = {} if sample_weight is None else {"sample_weight": sample_weight}
        return float(scorers[self._chosen_by(scorers)](best, X, y, **given))

    @property
    def n_features_in_(self) -> int:
        """The number of columns that the best model takes."""
        return int(self._best.n_features_in_)

    @property
    def n_iter_(self) -> Any:
        """The steps that the solver took for the best model."""
        return estimator_of(self._best).n_iter_

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """Their names, if the rows came in a data frame."""
        return np.asarray(self._best.feature_names_in_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cv_results_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        has_tags = isinstance(self.scaler, BaseEstimator)
        tags.input_tags.sparse = not has_tags or get_tags(self.scaler).input_tags.sparse
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    @property
    def _best(self) -> Any:
        check_is_fitted(self)
        if not hasattr(self, "best_estimator_"):
            raise AttributeError("with refit=False there is no best model; see best_params_")
        return self.best_estimator_

    def _settings(self) -> list[dict[str, Any]]:
        """In the order of `GridSearchCV`."""
        grids = [self.grid or {}] if isinstance(self.grid, Mapping | None) else self.grid
        grids = grids or [{}]
        if np.ndim(np.array(self.Cs, object)) != 1 or not len(self.Cs):
            raise InputError(f"Cs must list values of C, such as [0.1, 1, 10], not {self.Cs!r}")
        try:
            if any("C" in grid for grid in grids) and tuple(self.Cs) != COSTS:
                raise InputError("C is given twice; list its values in Cs or in grid")
            return list(ParameterGrid([{"C": list(self.Cs), **grid} for grid in grids]))
        except (TypeError, ValueError) as error:
            raise InputError(str(error)) from None

    def _split(
        self, X: Any, y: Any, groups: Any
    ) -> tuple[Any, NDArray[Any], list[tuple[Indexes, Indexes]]]:
        if y is None:
            name = type(self).__name__
            raise InputError(f"{name} requires y to be passed, but the target y is None")
        with as_input_errors():
            numbers = None if is_classifier(self) else float
            targets = column_or_1d(check_array(y, ensure_2d=False, dtype=numbers), warn=True)
            if is_classifier(self):
                check_classification_targets(targets)
            rows, targets, groups = indexable(X, targets, groups)
            if self.kernel == "precomputed":
                rows = check_array(rows, accept_sparse="csr")
                verified.require_square(rows)
            splitter = check_cv(self.cv, targets, classifier=is_classifier(self))
            every = np.arange(len(targets))  # which turns a mask into numbers
            try:
                splits = [(every[a], every[b]) for a, b in splitter.split(rows, targets, groups)]
            except IndexError as error:
                raise InputError(f"cv must give numbers of rows: {error}") from None
        if not all(len(part) for split in splits for part in split):
            raise InputError("cv gives a fold with no training rows, or no held-out ones")
        if not splits:
            raise InputError("cv gives no folds; a generator of them can be used only once")
        return rows, targets, splits

    def _model(self, setting: Mapping[str, Any]) -> Any:
        """A name that the estimator lacks is a parameter of its kernel."""
        known = self._ESTIMATOR().get_params(deep=False)
        own = {name: value for name, value in self.get_params(deep=False).items() if name in known}
        estimator = self._ESTIMATOR(**own | {"kernel": setting.get("kernel", self.kernel)})
        if estimator.kernel in verified.NAMES:
            if unknown := setting.keys() - known.keys():
                raise InputError(f"the {estimator.kernel} kernel has no parameter {unknown.pop()}")
        else:
            known = {name: None for name in known if name not in SHARED}
        values = {
            name if name in known else "kernel__" + name.removeprefix("kernel__"): value
            for name, value in setting.items()
        }
        estimator = clone(estimator.set_params(**values))
        check_parameters(estimator.get_params(deep=False))
        return estimator if self.scaler is None else make_pipeline(clone(self.scaler), estimator)

    def _scorers(self) -> dict[str, Any]:
        if isinstance(self.scoring, Mapping):
            named = self.scoring
        elif isinstance(self.scoring, list | tuple | set):
            named = {name: name for name in self.scoring}
        else:
            named = {"score": self.scoring}
        scorers = {name: check_scoring(self._ESTIMATOR(), given) for name, given in named.items()}
        if self.refit and not callable(self.refit):
            self._chosen_by(scorers)
        return scorers

    def _chosen_by(self, scorers: Mapping[str, Any]) -> str:
        if self.refit in scorers:
            return str(self.refit)
        if len(scorers) > 1:
            raise InputError(f"refit must name the score to choose by: {', '.join(scorers)}")
        return next(iter(scorers))

    def _choose(self, results: dict[str, Any], judge: Judge) -> None:
        if callable(self.refit):
            self.best_index_ = int(self.refit(results))
        elif self.refit or len(judge.scorers) == 1:
            name = self._chosen_by(judge.scorers)
            if np.isnan(results[f"mean_test_{name}"]).all():
                raise InputError(
                    "no setting is best, as each scores nan in some fold: one that lacks a class, "
                    "say, or has too few held-out rows for the scoring; change cv or scoring"
                )
            self.best_index_ = int(results[f"rank_test_{name}"].argmin())
            self.best_score_ = float(results[f"mean_test_{name}"][self.best_index_])
        else:
            return
        self.best_params_ = results["params"][self.best_index_]
