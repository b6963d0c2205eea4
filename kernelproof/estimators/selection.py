"""Choose C and a kernel's parameters by cross-validation."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from statistics import fmean, pstdev
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier

from kernelproof.errors import InputError
from kernelproof.estimators.arguments import check_parameters
from kernelproof.estimators.folds import assign_folds
from kernelproof.estimators.scoring import Metric, Tally, class_scores, fold_scores, metric_for
from kernelproof.estimators.search.plan import Outcome, Place, Plan, estimator_of, paths_of
from kernelproof.estimators.search.schedule import fit_all, fit_all_apart
from kernelproof.formula.functions import Floats
from kernelproof.tiles.gram import Indexes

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

    With `jobs`, the fits go through joblib, so the caller's `parallel_config` says where they run.
    A setting that cannot be fitted is passed over, but one whose kernel is not proved ends the
    search. The `metric` is accuracy or R² by default.
    """
    if (count := count_fits(grid, folds)) > MAX_FITS:
        raise InputError(f"the grid takes {count:,} fits, and the limit is {MAX_FITS:,}")
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    paths, places = paths_of(settings, partial(with_setting, model))
    fold_of = assign_folds(targets, folds, seed, is_classifier(model))
    metric = metric or metric_for("accuracy" if is_classifier(model) else "r2", targets)
    splits = [(np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in range(folds)]
    plan = Plan(paths, rows, targets, splits, _Judge(metric, targets))
    fit = partial(fit_all_apart, jobs=jobs) if jobs else fit_all
    outcomes = fit(plan, report=lambda done: report(done / count))
    trials = tuple(
        _trial(setting, [outcomes[Place(*at, fold)] for fold in range(folds)])
        for setting, at in zip(settings, places, strict=True)
    )
    errors = [trial.error for trial in trials if trial.error]
    if len(errors) == len(trials):
        raise errors[0]
    return Search(grid, folds, seed, metric.name, trials, metric.baseline(targets, fold_of))


def count_fits(grid: Grid, folds: int) -> int:
    return folds * math.prod(map(len, grid.values()))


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
class _Judge:
    """Keeps little of a fit, since the predictions of a whole grid may not fit in memory."""

    metric: Metric
    targets: NDArray[Any]

    def __call__(self, model: Any, rows: Any, test: Indexes) -> tuple[Floats, Tally | None]:
        metric, truth, predicted = self.metric, self.targets[test], model.predict(rows)
        scores = None
        if metric.needs_scores:
            decisions = model.decision_function(rows)
            scores = class_scores(decisions, model.classes_, np.unique(self.targets))
        # R² is against the variance of all the targets, since a small fold may have none.
        variance = self.targets.var() if metric.classes is None else None
        return metric.terms(truth, predicted, scores, variance), metric.tally(truth, predicted)


def _trial(setting: Setting, outcomes: Sequence[Outcome]) -> Trial:
    for error in (outcome.error for outcome in outcomes if outcome.error):
        return Trial(setting, (), error=error)
    terms, tallies = zip(*(outcome.judgement for outcome in outcomes), strict=True)
    return Trial(
        setting,
        fold_scores(terms),
        all(outcome.converged for outcome in outcomes),
        tally=sum(tallies[1:], tallies[0]) if tallies[0] else None,
    )
