"""Which rows a model of the usual ones flags as novel."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import Pipeline

from kernelproof.estimators.clipping import fit_and_loosen
from kernelproof.estimators.folds import assign_folds
from kernelproof.estimators.search.plan import estimator_of
from kernelproof.estimators.verified import scale_gamma
from kernelproof.files.labels import plain_labels
from kernelproof.files.layout import Dataset
from kernelproof.numeric.floats import ROUNDING_SLACK
from kernelproof.tiles.gram import Indexes, formula_gram
from kernelproof.tiles.points import as_rows
from kernelproof.tiles.rows import RowError
from kernelproof.tiles.workers import start_workers

NOVEL = -1  # the label of a flagged row, as in scikit-learn and LIBSVM
_TYPICAL_SHARE = 0.25  # of the rows: those with the most others nearby
_MOST_HALVINGS = 3
_EVEN = 0.01  # the spread of k(x, x), over its largest value
_PROBED_ROWS, _NEIGHBOURS = 4_000, 1_000


@dataclass(frozen=True)
class Flagged:
    """`by_label` has the flagged rows and all the rows of each label, if the file has labels."""

    lines: Sequence[int]
    rows: int
    by_label: dict[str, tuple[int, int]]

    @property
    def share(self) -> float:
        return len(self.lines) / self.rows

    def __str__(self) -> str:
        return f"{self.share:.2%} ({len(self.lines):,} of {self.rows:,})"


def flagged(data: Dataset, predicted: NDArray[Any]) -> Flagged:
    is_novel = predicted == NOVEL
    labels = plain_labels(data) if data.labels else []
    found, sizes = Counter(compress(labels, is_novel)), Counter(filter(None, labels))
    by_label = {label: (found[label], sizes[label]) for label in sorted(sizes, key=_in_order)}
    return Flagged(list(compress(data.lines, is_novel)), len(predicted), by_label)


def default_gamma(model: Any, rows: Any) -> float | str:
    """The usual "scale", halved until none of the most typical rows is a support vector.

    In few dimensions that default is so narrow that the scores inside the region stay near 0, and
    rows at the very centre are flagged. A wider kernel than needed would blur the region's shape.
    """
    chosen = np.random.default_rng(0).permutation(rows.shape[0])[:_PROBED_ROWS]
    with warnings.catch_warnings(action="ignore"):  # the final fit gives those that matter
        points = clone(model[:-1]).fit_transform(rows) if isinstance(model, Pipeline) else rows
        gamma, points = scale_gamma(as_rows(points), np.ones(rows.shape[0])), points[chosen]
        density = rbf_kernel(points, points[:_NEIGHBOURS], gamma).mean(axis=1)
        is_typical = density > np.quantile(density, 1 - _TYPICAL_SHARE)
        probe = clone(estimator_of(model)).set_params(domain=None)
        for halvings in range(_MOST_HALVINGS + 1):
            value: float | str = float(f"{gamma / 2**halvings:.3g}") if halvings else "scale"
            if not is_typical[probe.set_params(gamma=value).fit(points).support_].any():
                break
    return value


def has_even_diagonal(estimator: Any) -> bool:
    """Whether k(x, x) is the same at every support vector. A table of values gets no check.

    Only then is the region a ball in feature space. Otherwise it is a half-space, which holds rows
    however far out they lie.
    """
    if estimator.verdict_ is None:
        return True
    formula, rows = estimator.verdict_.claim.formula, as_rows(estimator.support_vectors_)
    with start_workers(1) as workers:
        diagonal = formula_gram(formula, rows, rows, ROUNDING_SLACK, workers).diagonal
    return not np.ptp(diagonal) > _EVEN * abs(diagonal).max()


def predict_held_out(
    model: Any, rows: Any, folds: int, seed: int, jobs: int | None, report: Callable[[float], None]
) -> NDArray[Any]:
    """Each row's label from a fit without its fold, which shows the rate of false alarms."""
    predicted = np.zeros(rows.shape[0], int)
    fold_of = assign_folds(predicted, folds, seed, stratified=False)
    tasks = (delayed(_predict_fold)(model, rows, fold_of, fold) for fold in range(folds))
    for fold, labels in enumerate(Parallel(jobs, return_as="generator")(tasks)):
        predicted[fold_of == fold] = labels
        report((fold + 1) / folds)
    return predicted


def _predict_fold(model: Any, rows: Any, fold_of: Indexes, fold: int) -> Any:
    model, in_use = clone(model), np.flatnonzero(fold_of != fold)
    if estimator_of(model).kernel == "precomputed":
        rows = rows[:, in_use]
    try:
        with warnings.catch_warnings(action="ignore"):  # the final fit gives those that matter
            fit_and_loosen(model, rows[in_use], None)
            in_use = np.flatnonzero(fold_of == fold)
            return model.predict(rows[in_use])
    except RowError as error:
        raise RowError(error.template, in_use[error.rows]) from None


def _in_order(label: str) -> tuple[float, str]:
    return int(label) if label.removeprefix("-").isdecimal() else np.inf, label
