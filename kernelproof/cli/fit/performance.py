"""How a model does on labelled rows, beside the baseline of one answer for them all."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import r2_score, root_mean_squared_error

from kernelproof.estimators.scoring import SHARES, TITLES, Metric, Tally, fold_scores
from kernelproof.estimators.selection import Search
from kernelproof.formula.functions import Floats


@dataclass(frozen=True)
class Classified:
    """`value` and `baseline` are in the metric. `majority` is the commonest class's accuracy."""

    metric: Metric
    tally: Tally
    value: float
    baseline: float
    accuracy: float
    majority: float

    @property
    def rows(self) -> int:
        return int(self.tally.rows.sum())

    @property
    def labels(self) -> list[str]:
        assert self.metric.classes is not None
        return list(map(str, self.metric.classes.tolist()))

    @property
    def can_judge(self) -> bool:
        """On rows of one class, nothing beats always answering that."""
        return int(np.count_nonzero(self.tally.rows)) > 1 and math.isfinite(self.value)

    @property
    def luck(self) -> float:
        return self.metric.luck(self.rows, self.tally)

    @property
    def title(self) -> str:
        name, positive = TITLES[self.metric.name], self.metric.positive
        if self.metric.name in SHARES:
            return name
        return f"mean {name}" if positive is None else f"{name} of {self.labels[positive][:40]!r}"

    @property
    def constant(self) -> str:
        """What the baseline answers."""
        positive = self.metric.positive if self.metric.name == "f1" else None
        return repr(self.labels[self.tally.majority if positive is None else positive][:40])

    def __str__(self) -> str:
        return f"{100 * self.accuracy:.5g}% ({self.tally.right.sum():,} of {self.rows:,})"


@dataclass(frozen=True)
class Regressed:
    """`value` is R², which one row does not have. `spread` is the RMSE of answering the mean."""

    metric: Metric
    rows: int
    value: float
    rmse: float
    spread: float

    baseline = 0.0
    title = TITLES["r2"]
    constant = "the mean"

    @property
    def can_judge(self) -> bool:
        return self.spread > 0 and math.isfinite(self.value)

    @property
    def luck(self) -> float:
        return self.metric.luck(self.rows, None)

    def __str__(self) -> str:
        return f"{self.rmse:.4g}" + (f", R² {self.value:.4f}" if math.isfinite(self.value) else "")


Performance = Classified | Regressed


def measured(
    metric: Metric, targets: NDArray[Any], predicted: NDArray[Any], scores: Floats | None = None
) -> Performance:
    if (tally := metric.tally(targets, predicted)) is None:
        explained = float(r2_score(targets, predicted)) if len(targets) > 1 else math.nan
        rmse = float(root_mean_squared_error(targets, predicted))
        return Regressed(metric, len(targets), explained, rmse, float(targets.std()))
    (value,) = fold_scores([metric.terms(targets, predicted, scores)])
    return Classified(
        metric, tally, value, metric.baseline(targets), tally.accuracy, tally.baseline
    )


def held_out(metric: Metric, search: Search, targets: NDArray[Any]) -> Performance:
    """Of the best setting. The score is the mean over the folds, and the counts are their sums."""
    value, tally = search.best.mean, search.best.tally
    if tally is None:
        spread = float(targets.std())
        return Regressed(metric, len(targets), value, (spread or 1) * (1 - value) ** 0.5, spread)
    if metric.name == "accuracy":
        return Classified(metric, tally, value, search.baseline, value, search.baseline)
    return Classified(metric, tally, value, search.baseline, tally.accuracy, tally.baseline)


def score_text(name: str, value: float) -> str:
    if not math.isfinite(value):
        return "none"
    return f"{value:.2%}" if name in SHARES else f"{value:z.4f}"
