"""Score predictions, and the best constant answer that they have to beat. Nothing here fits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from kernelproof.formula.functions import Floats
from kernelproof.tiles.gram import Indexes

TITLES = {
    "accuracy": "accuracy",
    "balanced": "balanced accuracy",
    "f1": "F1",
    "auc": "AUC",
    "r2": "R²",
}
SHARES = ("accuracy", "balanced")  # which are shown as percentages
_ERRORS = 2  # standard errors, within which a lead may be luck


@dataclass(frozen=True, eq=False)
class Tally:
    """For each class: its rows, how many of them are predicted `right`, and all rows `called` so.

    One more entry, at the end, counts the rows whose label the model never saw.
    """

    rows: Indexes
    right: Indexes
    called: Indexes

    @classmethod
    def of(cls, codes: Indexes, predicted: Indexes, classes: int) -> Self:
        parts = codes, codes[codes == predicted], predicted
        return cls(*(np.bincount(part, minlength=classes + 1) for part in parts))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.rows + other.rows, self.right + other.right, self.called + other.called
        )

    @property
    def majority(self) -> int:
        return int(self.rows[:-1].argmax())

    @property
    def accuracy(self) -> float:
        return float(self.right.sum() / self.rows.sum())

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the `majority`."""
        return float(self.rows[self.majority] / self.rows.sum())

    @property
    def recalls(self) -> Floats:
        """NaN for a class with no rows."""
        return self.right / np.where(self.rows, self.rows, np.nan)

    @property
    def f1s(self) -> Floats:
        return 2 * self.right / np.where(self.rows, self.rows + self.called, np.nan)


@dataclass(frozen=True, eq=False)
class Metric:
    """One of `TITLES`, on labels among the sorted `classes`, of which a regression has none.

    F1 and AUC are those of the class with the index `positive` against the rest. Without one, they
    are the mean over all classes.
    """

    name: str
    classes: NDArray[Any] | None = None
    positive: int | None = None

    @property
    def needs_scores(self) -> bool:
        return self.name == "auc"

    def codes(self, labels: NDArray[Any]) -> Indexes:
        """The index of each label's class, or the number of classes if it is none of them."""
        assert self.classes is not None
        places = {label: place for place, label in enumerate(self.classes.tolist())}
        return np.array([places.get(label, len(places)) for label in labels.tolist()], np.intp)

    def tally(self, targets: NDArray[Any], predicted: NDArray[Any]) -> Tally | None:
        if self.classes is None:
            return None
        return Tally.of(self.codes(targets), self.codes(predicted), len(self.classes))

    def terms(
        self,
        targets: NDArray[Any],
        predicted: NDArray[Any],
        scores: Floats | None = None,
        variance: float | None = None,
    ) -> Floats:
        """The values whose mean is the score: one for each class, or a single one.

        A class that these rows cannot judge has NaN. `scores`, if needed, are as `class_scores`
        gives them. R² is against the `variance`, which by default is that of these targets.
        """
        if (tally := self.tally(targets, predicted)) is None:
            error = np.mean((predicted - targets) ** 2)
            return np.array([1 - error / ((targets.var() if variance is None else variance) or 1)])
        if self.name == "accuracy":
            return np.array([tally.accuracy])
        if self.name == "balanced":
            return tally.recalls
        if self.name == "f1":
            return tally.f1s[self._judged]
        codes, judged = self.codes(targets), np.arange(len(tally.rows) - 1)[self._judged]
        columns = np.zeros((1, len(tally.rows))) if scores is None else scores
        return np.array([_area(codes == code, columns[:, code]) for code in judged])

    def constant(self, targets: NDArray[Any]) -> Any:
        """The best answer to give for every row: the mean, or the commonest class.

        For F1 it is the positive class, as any other scores 0.
        """
        if self.classes is None:
            return targets.mean()
        if self.name == "f1" and self.positive is not None:
            return self.classes[self.positive]
        counts = np.bincount(self.codes(targets), minlength=len(self.classes) + 1)
        return self.classes[counts[:-1].argmax()]

    def baseline(self, targets: NDArray[Any], fold_of: Indexes | None = None) -> float:
        """The score of the `constant`, as a mean over the folds if there are any."""
        answer, variance = self.constant(targets), targets.var() if self.classes is None else None
        fold_of = np.zeros(len(targets), np.intp) if fold_of is None else fold_of
        folds = (targets[fold_of == fold] for fold in range(fold_of.max() + 1))
        terms = [self.terms(part, np.full(len(part), answer), None, variance) for part in folds]
        return float(np.mean(fold_scores(terms)))

    def luck(self, rows: int, tally: Tally | None) -> float:
        """About the largest lead over the baseline that chance would give on these rows."""
        if tally is None:
            return _ERRORS**2 / rows  # R² is at most the square of a correlation
        if self.name == "accuracy":  # only the rows that one of the two gets right count
            wrong = tally.rows[tally.majority] - tally.right[tally.majority]
            others = tally.right.sum() - tally.right[tally.majority]
            return _ERRORS * math.sqrt(wrong + others) / rows
        sizes = np.where((tally.rows > 0) & (tally.rows < rows), tally.rows, np.nan)
        if self.name == "balanced":
            variances = tally.recalls * (1 - tally.recalls) / sizes
        elif self.name == "f1":  # by the delta method
            f1s = tally.f1s
            variances = (f1s * (1 - f1s) * (2 - f1s) / (sizes + tally.called))[self._judged]
        else:  # of the Mann-Whitney statistic, for scores that say nothing
            variances = ((rows + 1) / (12 * sizes * (rows - sizes)))[:-1][self._judged]
        variances = variances[~np.isnan(variances)]
        return _ERRORS * math.sqrt(variances.sum()) / max(len(variances), 1)

    @property
    def _judged(self) -> slice:
        return slice(None) if self.positive is None else slice(self.positive, self.positive + 1)


def metric_for(name: str, targets: NDArray[Any], positive: Any = None) -> Metric:
    """Of two classes the rarer is `positive` by default, or the second if they are as common."""
    if name == "r2":
        return Metric(name)
    classes, counts = np.unique(targets, return_counts=True)
    if positive is not None:
        return Metric(name, classes, classes.tolist().index(positive))
    return Metric(name, classes, int(counts[1] <= counts[0]) if len(classes) == 2 else None)


def class_scores(decisions: Floats, fitted: NDArray[Any], classes: NDArray[Any]) -> Floats:
    """A column for each of `classes`, from the "ovr" `decisions` of a model of those `fitted`."""
    scores = np.zeros((len(decisions), len(classes)))
    own = np.column_stack([-decisions, decisions]) if decisions.ndim == 1 else decisions
    scores[:, np.searchsorted(classes, fitted)] = own
    return scores


def fold_scores(terms: Sequence[Floats]) -> tuple[float, ...]:
    """Each fold's score. For a class that it lacks, a fold takes the mean of the other folds.

    Leaving the class out would reward a model that ignores it.
    """
    table = np.array(terms)
    table = table[:, ~np.isnan(table).all(axis=0)]
    if not table.size:
        return (math.nan,) * len(terms)
    return tuple(np.where(np.isnan(table), np.nanmean(table, axis=0), table).mean(axis=1).tolist())


def _area(is_positive: NDArray[np.bool_], scores: Floats) -> float:
    """The chance that a positive row scores above another, with a tie as a half."""
    positives, others = int(is_positive.sum()), int((~is_positive).sum())
    if not (positives and others):
        return math.nan
    ranks = rankdata(np.broadcast_to(scores, is_positive.shape))
    return float((ranks[is_positive].mean() - (positives + 1) / 2) / others)
