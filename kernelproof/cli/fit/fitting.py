"""Choose a model's parameters, fit it to the rows of a file, and score it."""

import math
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.metrics import r2_score, root_mean_squared_error

from kernelproof.cli.cluster import running_on
from kernelproof.cli.common import tell
from kernelproof.cli.fit.preparation import (
    clipped_lines,
    naming_lines,
    prepared,
    rows_for,
    warn_of_clipping,
)
from kernelproof.cli.progress import progress
from kernelproof.errors import InputError
from kernelproof.estimators import selection
from kernelproof.estimators.clipping import fit_and_loosen
from kernelproof.estimators.selection import Grid, Search, estimator_of
from kernelproof.files.labels import labels_among, quantities, training_labels
from kernelproof.files.layout import Dataset
from kernelproof.solver.progress import watching
from kernelproof.tiles.jit import on_compiling

_COMPILING = "compiling the solver for this machine, which later runs will not have to do"
# Defaults for a regression, in standard deviations of the labels. The tube is narrow, since a fit
# may use up all of its width to flatten a slope.
_PER_SPREAD = {"C": 1, "epsilon": 0.02, "tol": 1e-3}
_LARGEST_SPREAD = 1e150


@dataclass(frozen=True)
class Recipe:
    """`unset` names the estimator's parameters that the user left open."""

    estimator: Any
    unset: Collection[str]
    scale: str
    missing: str


@dataclass(frozen=True)
class SearchPlan:
    grid: Grid
    folds: int
    seed: int
    scheduler: str | None


@dataclass(frozen=True)
class Accuracy:
    right: int
    rows: int

    @property
    def value(self) -> float:
        return self.right / self.rows

    def __str__(self) -> str:
        return f"{100 * self.value:.5g}% ({self.right:,} of {self.rows:,})"


@dataclass(frozen=True)
class Residuals:
    """`value` is R², which one row does not have."""

    value: float
    rmse: float

    def __str__(self) -> str:
        return f"{self.rmse:.4g}" + (f", R² {self.value:.4f}" if math.isfinite(self.value) else "")


@dataclass(frozen=True)
class Fit:
    """`model` is the estimator, after any preparation, and `rows` are what it took."""

    model: Any
    recipe: Recipe
    data: Dataset
    rows: Any
    targets: NDArray[Any]
    search: Search | None
    train: Accuracy | Residuals
    test: Accuracy | Residuals | None
    seconds: float
    testing: Dataset | None

    @property
    def estimator(self) -> Any:
        return estimator_of(self.model)


def fit_and_score(
    recipe: Recipe, training: Dataset, testing: Dataset | None, plan: SearchPlan | None
) -> Fit:
    """The test rows have no part in the search, and are scored once."""
    estimator = clone(recipe.estimator)
    if is_classifier(estimator):
        targets = training_labels(training)
        expected: Any = testing and labels_among(testing, np.unique(targets))
    else:
        targets, expected = quantities(training), testing and quantities(testing)
        estimator.set_params(**_in_label_units(recipe.unset, targets))
    model = prepared(estimator, recipe.scale, recipe.missing, training)
    rows = rows_for(model, training)
    start = time.monotonic()
    with naming_lines(training), on_compiling(lambda: tell(_COMPILING)):
        search = _search(model, rows, targets, plan) if plan else None
        if search:
            model = selection.with_setting(model, search.best.setting)
        with progress("fitting") as report, watching(report):
            fit_and_loosen(model, rows, targets)
    seconds = time.monotonic() - start
    train = _score(model, training, targets)
    test = _score(model, testing, expected) if testing else None
    if testing:
        warn_of_clipping(testing.name, clipped_lines(model, testing))
    return Fit(model, recipe, training, rows, targets, search, train, test, seconds, testing)


def _in_label_units(names: Collection[str], targets: NDArray[Any]) -> dict[str, float]:
    """So that labels in grams give the same model as labels in tonnes."""
    size = float(abs(targets).max()) or 1.0
    spread = size * float((targets / size).std()) or size
    if not 1 / _LARGEST_SPREAD < spread < _LARGEST_SPREAD:
        raise InputError(
            f"the labels vary by {spread:.3g}, whose square no float holds; scale them"
        )
    return {name: float(f"{_PER_SPREAD[name] * spread:.3g}") for name in names}


def _search(model: Any, rows: Any, targets: NDArray[Any], plan: SearchPlan) -> Search:
    """Asked for several cores, fits run side by side, one to a core. Otherwise they use threads."""
    model = clone(model)
    jobs = -1 if plan.scheduler else estimator_of(model).n_jobs
    if jobs:
        estimator_of(model).set_params(n_jobs=None if plan.scheduler else 1)
    fits = selection.count_fits(plan.grid, plan.folds)
    with running_on(plan.scheduler):
        tell(f"cross-validating {fits // plan.folds:,} setting(s) in {plan.folds:,} folds")
        with progress(f"{fits:,} fits") as report:
            return selection.cross_validate(
                model, rows, targets, plan.grid, plan.folds, plan.seed, jobs, report
            )


def _score(model: Any, data: Dataset, targets: NDArray[Any]) -> Accuracy | Residuals:
    with naming_lines(data):
        predicted = model.predict(rows_for(model, data))
    if is_classifier(model):
        return Accuracy(int((predicted == targets).sum()), len(targets))
    explained = r2_score(targets, predicted) if len(targets) > 1 else math.nan
    return Residuals(float(explained), float(root_mean_squared_error(targets, predicted)))
