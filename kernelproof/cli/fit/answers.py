"""Score predict's answers against whatever labels its file has."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier, is_outlier_detector

from kernelproof.cli.fit.baseline import shortfall
from kernelproof.cli.fit.novelty import flagged
from kernelproof.cli.fit.performance import Performance, measured
from kernelproof.cli.fit.score_table import score_table
from kernelproof.estimators.scoring import Metric
from kernelproof.files.labels import class_named, labels_among, plain_labels
from kernelproof.files.layout import Dataset


class Answers:
    """Gathers the labels and predictions of batches. Labels that cannot be used are no error."""

    def __init__(self, estimator: Any) -> None:
        self._estimator = estimator
        self._data: Dataset | None = None
        self._labels: list[str] = []
        self._predicted: list[NDArray[Any]] = []

    def add(self, batch: Dataset, predicted: NDArray[Any]) -> None:
        if batch.labels is None and not is_outlier_detector(self._estimator):
            return
        self._data = replace(batch, rows=None)
        self._labels += map(sys.intern, batch.labels or [""] * len(predicted))
        self._predicted.append(predicted)

    def summary(self) -> str | None:
        if self._data is None:
            return None
        data = replace(self._data, labels=self._labels, lines=list(range(len(self._labels))))
        predicted, estimator = np.concatenate(self._predicted), self._estimator
        if is_outlier_detector(estimator):
            return str(score_table({"given": flagged(data, predicted)}))
        result = (self._classified if is_classifier(estimator) else _regressed)(data, predicted)
        if result is None:
            return None
        results = {"given": result}
        poor = shortfall(results, estimator, is_unscaled=False, is_searched=False)
        return f"{poor}\n\n" * bool(poor) + str(score_table(results))

    def _classified(self, data: Dataset, predicted: NDArray[Any]) -> Performance | None:
        """Labels of which none is a class only hold a place, as LIBSVM's format makes them."""
        labels, classes = np.array(plain_labels(data), object), self._estimator.classes_
        present = labels != ""
        if all(class_named(text, classes) is None for text in set(labels[present])):
            return None
        targets = labels_among(replace(data, labels=labels[present].tolist()), classes)
        name = "accuracy" if self._estimator.class_weight is None else "balanced"
        return measured(Metric(name, classes), targets, predicted[present])


def _regressed(data: Dataset, predicted: NDArray[Any]) -> Performance | None:
    targets = np.array(list(map(data.numerals.value, data.labels or ())), float)
    present = np.isfinite(targets)
    if predicted.ndim > 1 or len(set(targets[present])) < 2:
        return None
    return measured(Metric("r2"), targets[present], predicted[present])
