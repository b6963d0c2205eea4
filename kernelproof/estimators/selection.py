"""Choose C and a kernel's parameters by cross-validation."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean, pstdev
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from kernelproof.errors import InputError
from kernelproof.estimators.arguments import check_parameters
from kernelproof.estimators.clipping import fit_and_loosen
from kernelproof.estimators.folds import assign_folds
from kernelproof.estimators.scoring import Metric, Tally, class_scores, fold_scores, metric_for
from kernelproof.formula.functions import Floats
from kernelproof.tiles.gram import Indexes
from kernelproof.tiles.rows import RowError

MAX_FITS = 100_000
_OF_NAMED_KERNELS = {
    "rbf": {"gamma": "gamma", "g": "gamma"},
    "poly": {"gamma": "gamma", "g": "gamma", "degree": "degree", "coef0": "coef0"},
    "sigmoid": {"gamma": "gamma", "g": "gamma", "coef0": "coef0"},
    "linear": {},
}

Setting = Mapping[str, float | str]
Grid = Mapping[str, Sequence[float | str]]


@dataclass(frozen=True)
class Trial:
    """A setting's score on each fold, or the error that one of its fits ended in.

    A classifier's `tally` counts the held-out rows of all the folds.
    """

    setting: Setting
    scores: tuple[float, ...]
    converged: bool = True
    error: InputError | None = None
    tally: Tally | None = None

    @property
    def mean(self) -> float:
        return math.nan if self.error else fmean(self.scores)

    @property
    def deviation(self) -> float:
        return math.nan if self.error else pstdev(self.scores)

    def rank(self) -> tuple[bool, float]:
        """The score of a fit that did not converge is an accident, so it comes after the others."""
        return self.converged, round(self.mean, 12)


@dataclass(frozen=True)
class Search:
    """`trials` run through the grid with its last name changing fastest.

    `baseline` is the mean score, on the same folds, of the best constant answer.
    """

    grid: Grid
    folds: int
    seed: int
    metric: str  # a key of `scoring.TITLES`
    trials: tuple[Trial, ...]
    baseline: float = math.nan

    @property
    def best(self) -> Trial:
        """Of equally good ones, the first."""
        return max((trial for trial in self.trials if not trial.error), key=Trial.rank)


def cross_validate(
    model: Any,
    rows: Any,
    targets: NDArray[Any],
    grid: Grid,
    folds: int,
    seed: int = 0,
    jobs: int | None = None,
    report: Callable[[float], None] = lambda share: None,
    metric: Metric | None = None,
) -> Search:
    """Score every setting of an estimator, or of a pipeline, whose steps are fitted in each fold.

    The fits go through joblib, so the caller's `parallel_config` says where they run. A setting
    that cannot be fitted is passed over, but one whose kernel is not proved ends the search.
    The `metric` is accuracy or R² by default.
    """
    if (count := count_fits(grid, folds)) > MAX_FITS:
        raise InputError(f"the grid takes {count:,} fits, and the limit is {MAX_FITS:,}")
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    models = [with_setting(model, setting) for setting in settings]
    fold_of = assign_folds(targets, folds, seed, is_classifier(model))
    metric = metric or metric_for("accuracy" if is_classifier(model) else "r2", targets)
    # Fold by fold, so that a setting with no proof shows early.
    tasks = (
        delayed(_predict_fold)(candidate, rows, targets, fold_of, fold, metric.needs_scores)
        for fold, candidate in product(range(folds), models)
    )
    outcomes: list[_Outcome] = []
    for held_out in Parallel(jobs, return_as="generator")(tasks):
        fold = len(outcomes) // len(settings)
        outcomes.append(_scored(held_out, metric, targets, fold_of == fold))
        report(len(outcomes) / count)
    trials = tuple(_trial(s, outcomes[i :: len(settings)]) for i, s in enumerate(settings))
    errors = [trial.error for trial in trials if trial.error]
    if len(errors) == len(trials):
        raise errors[0]
    return Search(grid, folds, seed, metric.name, trials, metric.baseline(targets, fold_of))


def count_fits(grid: Grid, folds: int) -> int:
    return folds * math.prod(map(len, grid.values()))


def estimator_of(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


def with_setting(model: Any, setting: Setting) -> Any:
    """An unfitted copy."""
    model = clone(model)
    estimator = estimator_of(model)
    values = {_argument(estimator, name): value for name, value in setting.items()}
    if len(values) < len(setting):
        raise InputError(f"two of {', '.join(setting)} name the same parameter")
    check_parameters(values)
    estimator.set_params(**values)
    return model


def describe(setting: Setting) -> str:
    """
    >>> describe({"C": 10.0, "gamma": "scale"})
    'C = 10, gamma = scale'
    """
    return ", ".join(f"{name} = {value_text(value)}" for name, value in setting.items())


def value_text(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def _argument(estimator: Any, name: str) -> str:
    """The estimator's name for a parameter. With a formula, any but its own is the formula's."""
    own = [key for key in ("C", "epsilon") if hasattr(estimator, key)]
    if name in own:
        return name
    if estimator.kernel not in _OF_NAMED_KERNELS:
        return "kernel__" + name.removeprefix("kernel__")
    known = _OF_NAMED_KERNELS[estimator.kernel]
    if name not in known:
        names = ", ".join(dict.fromkeys([*own, *known.values()]))
        raise InputError(f"the {estimator.kernel} kernel has no parameter {name}; vary {names}")
    return known[name]


@dataclass(frozen=True)
class HeldOut:
    """What one fit says of the rows of its fold, in their order.

    `scores` have a column for each class of the whole data, and are there only if asked for.
    """

    predicted: NDArray[Any]
    scores: Floats | None
    converged: bool


def _predict_fold(
    model: Any, rows: Any, targets: NDArray[Any], fold_of: Indexes, fold: int, with_scores: bool
) -> HeldOut | InputError:
    model, scores = clone(model), None
    in_use = np.flatnonzero(fold_of != fold)
    try:
        with warnings.catch_warnings(action="ignore"):  # the final fit gives those that matter
            if estimator_of(model).kernel == "precomputed":
                rows = rows[:, in_use]  # a table has a column for each training row
            fit_and_loosen(model, rows[in_use], targets[in_use])
            in_use = np.flatnonzero(fold_of == fold)
            predicted = model.predict(rows[in_use])
            if with_scores:
                decisions = model.decision_function(rows[in_use])
                scores = class_scores(decisions, model.classes_, np.unique(targets))
    except RowError as error:
        return RowError(error.template, in_use[error.rows])
    except InputError as error:
        return error
    return HeldOut(predicted, scores, bool(getattr(estimator_of(model), "converged_", True)))


@dataclass(frozen=True)
class _Scored:
    """All that is kept of a fit, since the predictions of a whole grid may not fit in memory."""

    terms: Floats
    tally: Tally | None
    converged: bool


_Outcome = _Scored | InputError


def _scored(
    held_out: HeldOut | InputError, metric: Metric, targets: NDArray[Any], in_fold: NDArray[Any]
) -> _Outcome:
    if isinstance(held_out, InputError):
        return held_out
    # R² is against the variance of all the targets, since a small fold may have none of its own.
    variance = targets.var() if metric.classes is None else None
    terms = metric.terms(targets[in_fold], held_out.predicted, held_out.scores, variance)
    return _Scored(terms, metric.tally(targets[in_fold], held_out.predicted), held_out.converged)


def _trial(setting: Setting, outcomes: Sequence[_Outcome]) -> Trial:
    for error in (outcome for outcome in outcomes if isinstance(outcome, InputError)):
        return Trial(setting, (), error=error)
    folds = [outcome for outcome in outcomes if isinstance(outcome, _Scored)]
    tallies = [fold.tally for fold in folds if fold.tally]
    return Trial(
        setting,
        fold_scores([fold.terms for fold in folds]),
        all(fold.converged for fold in folds),
        tally=sum(tallies[1:], tallies[0]) if tallies else None,
    )
