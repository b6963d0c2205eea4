"""Choose a model's parameters, fit it to the rows of a file, and score it."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from kernelproof.cli.cluster import running_on
from kernelproof.cli.common import tell
from kernelproof.cli.fit.baseline import Shortfall, shortfall
from kernelproof.cli.fit.novelty import Flagged, default_gamma, flagged, predict_held_out
from kernelproof.cli.fit.options import Task
from kernelproof.cli.fit.performance import Performance, held_out, measured
from kernelproof.cli.fit.preparation import (
    clipped_lines,
    naming_lines,
    prepared,
    rows_for,
    warn_of_clipping,
)
from kernelproof.cli.fit.score_table import Result
from kernelproof.cli.progress import progress
from kernelproof.errors import InputError
from kernelproof.estimators import selection
from kernelproof.estimators.clipping import fit_and_loosen
from kernelproof.estimators.scoring import Metric, class_scores, metric_for
from kernelproof.estimators.search.plan import estimator_of
from kernelproof.estimators.selection import Grid, Search
from kernelproof.files.labels import class_named, labels_among, quantities, training_labels
from kernelproof.files.layout import Dataset
from kernelproof.solver.progress import watching

# Defaults for a regression, in standard deviations of the labels. The tube is narrow, since a fit
# may use up all of its width to flatten a slope.
_PER_SPREAD = {"C": 1, "epsilon": 0.02, "tol": 1e-3}
_LARGEST_SPREAD = 1e150
_CLASSES_SHOWN = 12


@dataclass(frozen=True)
class Recipe:
    """`unset` names the estimator's parameters that the user left open.

    The `positive` class, and those of `class_weight`, are as the user wrote them.
    """

    task: Task
    estimator: Any
    unset: Collection[str]
    scale: str
    missing: str
    score: str
    positive: str | None
    class_weight: Mapping[str, float] | str | None
    probabilities: bool


@dataclass(frozen=True)
class SearchPlan:
    grid: Grid
    folds: int
    seed: int
    scheduler: str | None


@dataclass(frozen=True)
class Fit:
    """`model` is the estimator, after any preparation, and `rows` are what it took.

    `results` has "train", and "cv" and "test" if they were asked for. Novelty has no `targets`.
    """

    model: Any
    recipe: Recipe
    data: Dataset
    rows: Any
    targets: Any
    plan: SearchPlan | None
    search: Search | None
    results: Mapping[str, Result]
    seconds: float
    testing: Dataset | None

    @property
    def estimator(self) -> Any:
        return estimator_of(self.model)

    @property
    def performances(self) -> dict[str, Performance]:
        return {place: r for place, r in self.results.items() if not isinstance(r, Flagged)}

    @property
    def shortfall(self) -> Shortfall | None:
        layout = self.data.layout
        is_scalable = len(layout.categories) < layout.width and not layout.precomputed
        is_unscaled = is_scalable and self.recipe.scale == "none"
        is_searched = bool(self.plan and self.plan.grid)
        return shortfall(self.performances, self.estimator, is_unscaled, is_searched)


def fit_and_score(
    recipe: Recipe, training: Dataset, testing: Dataset | None, plan: SearchPlan | None
) -> Fit:
    """The test rows have no part in the search, and are scored once."""
    estimator = clone(recipe.estimator)
    targets: Any = None
    expected: Any = None
    metric = search = validated = None
    if recipe.task == Task.CLASSIFY:
        classes = np.unique(targets := training_labels(training))
        expected = testing and labels_among(testing, classes)
        positive = recipe.positive and _class(recipe.positive, classes, "--positive-class")
        metric = metric_for(recipe.score, targets, positive)
        estimator.set_params(class_weight=_class_weight(recipe.class_weight, classes))
    elif recipe.task == Task.REGRESS:
        targets, expected = quantities(training), testing and quantities(testing)
        metric = metric_for("r2", targets)
        estimator.set_params(**_in_label_units(recipe.unset, targets))
    model = prepared(estimator, recipe.scale, recipe.missing, training)
    rows = rows_for(model, training)
    start = time.monotonic()
    with naming_lines(training):
        if "gamma" in recipe.unset:
            estimator_of(model).set_params(gamma=default_gamma(model, rows))
        if plan and metric:
            search = _search(model, rows, targets, plan, metric)
            model = selection.with_setting(model, search.best.setting)
        elif plan:
            with _folding(model, plan) as (copy, jobs, report):
                validated = predict_held_out(copy, rows, plan.folds, plan.seed, jobs, report)
        if recipe.probabilities:  # only now, since they change no prediction of a fold
            estimator_of(model).set_params(probability=True)
        with progress("fitting") as report, watching(report):
            fit_and_loosen(model, rows, targets)
    seconds = time.monotonic() - start
    results = {"train": _result(model, training, targets, metric)}
    if search and metric:
        results["cv"] = held_out(metric, search, targets)
    elif validated is not None:
        results["cv"] = flagged(training, validated)
    if testing:
        results["test"] = _result(model, testing, expected, metric)
        warn_of_clipping(testing.name, clipped_lines(model, testing))
    return Fit(model, recipe, training, rows, targets, plan, search, results, seconds, testing)


def _class(text: str, classes: NDArray[Any], option: str) -> Any:
    if (label := class_named(text, classes)) is None:
        listed = ", ".join(map(str, classes[:_CLASSES_SHOWN]))
        rest = ", ..." * (len(classes) > _CLASSES_SHOWN)
        raise InputError(f"{option}: there is no class {text[:40]!r}; they are {listed}{rest}")
    return label


def _class_weight(given: Mapping[str, float] | str | None, classes: NDArray[Any]) -> Any:
    if not isinstance(given, Mapping):
        return given
    weights = {_class(text, classes, "--class-weight"): weight for text, weight in given.items()}
    if len(weights) < len(given):
        raise InputError("--class-weight names one class twice")
    return dict.fromkeys(classes.tolist(), 1.0) | weights


def _in_label_units(names: Collection[str], targets: NDArray[Any]) -> dict[str, float]:
    """So that labels in grams give the same model as labels in tonnes."""
    size = float(abs(targets).max()) or 1.0
    spread = size * float((targets / size).std()) or size
    if not 1 / _LARGEST_SPREAD < spread < _LARGEST_SPREAD:
        raise InputError(
            f"the labels vary by {spread:.3g}, whose square no float holds; scale them"
        )
    return {name: float(f"{_PER_SPREAD[name] * spread:.3g}") for name in names}


def _search(
    model: Any, rows: Any, targets: NDArray[Any], plan: SearchPlan, metric: Metric
) -> Search:
    with _folding(model, plan) as (copy, jobs, report):
        return selection.cross_validate(
            copy, rows, targets, plan.grid, plan.folds, plan.seed, jobs, report, metric
        )


@contextmanager
def _folding(model: Any, plan: SearchPlan) -> Iterator[tuple[Any, int | None, Any]]:
    """Yields the model to fit in each fold, the number of processes, and a report of progress.

    On one machine the fits use threads, and so can share their kernel values.
    """
    model, jobs = clone(model), -1 if plan.scheduler else None
    if plan.scheduler:
        estimator_of(model).set_params(n_jobs=None)
    fits = selection.count_fits(plan.grid, plan.folds)
    with running_on(plan.scheduler):
        tell(f"cross-validating {fits // plan.folds:,} setting(s) in {plan.folds:,} folds")
        with progress(f"{fits:,} fits") as report:
            yield model, jobs, report


def _result(model: Any, data: Dataset, targets: Any, metric: Metric | None) -> Result:
    with naming_lines(data):
        predicted, scores = model.predict(rows := rows_for(model, data)), None
        if metric and metric.needs_scores:
            scores = class_scores(model.decision_function(rows), model.classes_, model.classes_)
    return measured(metric, targets, predicted, scores) if metric else flagged(data, predicted)
