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
    """A setting's score on each fold, or the error that one of its fits ended in."""

    setting: Setting
    scores: tuple[float, ...]
    converged: bool = True
    error: InputError | None = None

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
    """`trials` run through the grid with its last name changing fastest."""

    grid: Grid
    folds: int
    seed: int
    metric: str  # "accuracy" or "r2"
    trials: tuple[Trial, ...]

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
) -> Search:
    """Score every setting of an estimator, or of a pipeline, whose steps are fitted in each fold.

    The fits go through joblib, so the caller's `parallel_config` says where they run. A setting
    that cannot be fitted is passed over, but one whose kernel is not proved ends the search.
    """
    if (count := count_fits(grid, folds)) > MAX_FITS:
        raise InputError(f"the grid takes {count:,} fits, and the limit is {MAX_FITS:,}")
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    models = [with_setting(model, setting) for setting in settings]
    fold_of = assign_folds(targets, folds, seed, is_classifier(model))
    # Fold by fold, so that a setting with no proof shows early.
    tasks = (
        delayed(_score_fold)(candidate, rows, targets, fold_of, fold)
        for fold, candidate in product(range(folds), models)
    )
    outcomes: list[_Outcome] = []
    for outcome in Parallel(jobs, return_as="generator")(tasks):
        outcomes.append(outcome)
        report(len(outcomes) / count)
    trials = tuple(_trial(s, outcomes[i :: len(settings)]) for i, s in enumerate(settings))
    errors = [trial.error for trial in trials if trial.error]
    if len(errors) == len(trials):
        raise errors[0]
    return Search(grid, folds, seed, "accuracy" if is_classifier(model) else "r2", trials)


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
class _Outcome:
    score: float = math.nan
    converged: bool = True
    error: InputError | None = None


def _score_fold(
    model: Any, rows: Any, targets: NDArray[Any], fold_of: Indexes, fold: int
) -> _Outcome:
    model = clone(model)
    in_use = np.flatnonzero(fold_of != fold)
    try:
        with warnings.catch_warnings(action="ignore"):  # the final fit gives those that matter
            if estimator_of(model).kernel == "precomputed":
                rows = rows[:, in_use]  # a table has a column for each training row
            fit_and_loosen(model, rows[in_use], targets[in_use])
            in_use = np.flatnonzero(fold_of == fold)
            predicted = model.predict(rows[in_use])
    except RowError as error:
        return _Outcome(error=RowError(error.template, in_use[error.rows]))
    except InputError as error:
        return _Outcome(error=error)
    if is_classifier(model):
        score = np.mean(predicted == targets[in_use])
    else:
        # Against the variance of all the targets, since a small fold may have none of its own.
        score = 1 - np.mean((predicted - targets[in_use]) ** 2) / (targets.var() or 1)
    return _Outcome(float(score), bool(getattr(estimator_of(model), "converged_", True)))


def _trial(setting: Setting, outcomes: Sequence[_Outcome]) -> Trial:
    if error := next((outcome.error for outcome in outcomes if outcome.error), None):
        return Trial(setting, (), error=error)
    scores = tuple(outcome.score for outcome in outcomes)
    return Trial(setting, scores, all(outcome.converged for outcome in outcomes))
