"""What the support vector classifiers share: a margin for each pair of classes, and a vote."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from kernelproof.errors import InputError
from kernelproof.estimators import calibration, diagnostics
from kernelproof.estimators.arguments import as_input_errors
from kernelproof.estimators.probabilities import class_probabilities
from kernelproof.estimators.support import SupportVectorEstimator
from kernelproof.formula.functions import Floats
from kernelproof.solver import pairs
from kernelproof.solver.pairs import FittedPair, Pair
from kernelproof.solver.problem import Settings
from kernelproof.solver.progress import part_watchers
from kernelproof.tiles.gram import Gram, Indexes
from kernelproof.tiles.points import Rows
from kernelproof.tiles.workers import start_workers


def _gives_probabilities(model: Any) -> bool:
    if model.probability == "deprecated" or not model.probability:  # scikit-learn's default
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class OneAgainstOne(ClassifierMixin, SupportVectorEstimator):  # type: ignore[misc]
    probability: bool
    class_weight: Mapping[Any, float] | str | None
    decision_function_shape: str
    break_ties: bool
    random_state: Any

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Verify the kernel, and fit the rows.

        Args:
            X: Rows, dense or sparse. For "precomputed", their Gram matrix. For a function, also a
                list of strings, sets, series or other objects.
            y: A label for each row.
            sample_weight: A weight for each row: 0 drops it, and 2 repeats it.

        Returns:
            The estimator itself.

        Raises:
            InputError: An argument or the data cannot be used.
            NotAKernelError: The kernel is refuted, or undefined on its domain.
            UnprovedKernelError: It is neither proved nor refuted.
        """
        X, labels = self._begin(X, y)
        with as_input_errors():
            check_classification_targets(labels)
        weights = self._row_weights(sample_weight, len(labels))
        codes, weights_by_class = self._find_classes(labels, weights)
        rows, kept = self._verify(X, weights), np.flatnonzero(weights_by_class)
        couples = pairs.split(self.classes_, codes, weights_by_class)
        folds = calibration.FOLDS if hasattr(self, "predict_proba") else 0
        settings = [*map(self._settings, part_watchers(len(couples) * (1 + folds)))]
        with start_workers(self.n_jobs) as workers:
            gram = self._training_gram(rows, kept, workers)
            fits = workers.map(
                lambda i: self._fit_pair(couples[i], gram, rows, settings[i]), range(len(couples))
            )
            self.probA_, self.probB_ = np.empty((2, 0))
            if folds:
                fold_of = calibration.deal_folds(codes, kept, self.random_state)
                self.probA_, self.probB_ = calibration.pair_sigmoids(
                    gram, fits, fold_of, weights, settings[len(couples) :]
                )
        margins = [fit.margin for fit in fits]
        for pair, margin in zip(couples, margins, strict=True):
            self._log("{} against {}".format(*pair.labels), margin)
        support, coefficients = pairs.gather(margins, codes, len(self.classes_))
        self.n_iter_ = np.array([margin.steps for margin in margins])
        counts = np.bincount(codes[support], minlength=len(self.classes_))
        self._finish(margins, rows, support, coefficients, counts)
        diagnostics.check_margins([fit.pair.labels for fit in fits if not fit.cost])
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Score new rows.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            With two classes, one score a row: 0 or more predicts the second class. With more, the
            columns that `decision_function_shape` asks for.
        """
        scores = self._pair_scores(X)
        if len(self.classes_) == 2:
            return np.asarray(0.0 - scores[0])
        if self.decision_function_shape == "ovo":
            return scores.T
        return pairs.class_scores(scores, len(self.classes_))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict new rows, which must lie in the domain of the proof.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            A label for each row.
        """
        winners = self._winners(self._pair_scores(X))
        return np.asarray(self.classes_[winners])

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class, for a model that was fitted with `probability=True`.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            A column for each of `classes_`. A row's largest entry is that of the predicted class.
        """
        scores = self._pair_scores(X)
        if not len(self.probA_):
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False; fit again"
            )
        sigmoids = self.probA_, self.probB_
        return class_probabilities(scores, sigmoids, self._winners(scores), len(self.classes_))

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """The logarithms of `predict_proba`.

        Args:
            X: Rows with the training columns. For "precomputed", the kernel between them and the
                training rows.

        Returns:
            A column for each of `classes_`. Every entry is finite.
        """
        return np.asarray(np.log(self.predict_proba(X)))

    def _fit_pair(self, pair: Pair, gram: Gram, rows: Rows, settings: Settings) -> FittedPair:
        raise NotImplementedError

    def _support_weights(self) -> Floats:
        return self._orientation * pairs.pair_weights(self._dual_coef_, self._n_support)

    def _find_classes(self, labels: NDArray[Any], weights: Floats) -> tuple[Indexes, Floats]:
        """Set the classes and their weights. Returns each row's class, and its whole weight."""
        self.classes_ = np.unique(labels[weights > 0])
        count = len(self.classes_)
        if count < 2:
            raise InputError(self._one_class_message(is_weighted_out=len(np.unique(labels)) > 1))
        codes = np.searchsorted(self.classes_, labels).clip(max=count - 1)
        if isinstance(self.class_weight, str):
            self.class_weight_ = weights.sum() / (count * np.bincount(codes, weights))
        else:
            given, present = self.class_weight or {}, self.classes_.tolist()
            if (unknown := given.keys() - present) and present - given.keys():
                raise InputError(f"class_weight names {unknown.pop()!r}, which is not a class")
            self.class_weight_ = np.array([float(given.get(label, 1)) for label in present])
        if not self.class_weight_.all():
            raise InputError("a class has the weight 0; leave its rows out instead")
        return codes, weights * self.class_weight_[codes]

    def _one_class_message(self, is_weighted_out: bool) -> str:
        if is_weighted_out:  # in scikit-learn's words, which programs look for
            return (
                "Invalid input - all samples with positive weights belong to the same class, "
                f"{self.classes_[0]}; it takes two to fit"
            )
        return f"the data has only one class, {self.classes_[0]}; it takes two to fit"

    @property
    def _orientation(self) -> float:
        return -1.0 if len(self.classes_) == 2 else 1.0

    def _pair_scores(self, X: ArrayLike) -> Floats:
        """One row for each pair of classes, which is positive for the first of the two."""
        rows, biases = self._new_rows(X), self._orientation * self.intercept_
        with start_workers(self.n_jobs) as workers:
            gram = self._support_gram(rows, workers)
            return pairs.pair_scores(gram, rows.shape[0], self._dual_coef_, self._n_support, biases)

    def _winners(self, scores: Floats) -> Indexes:
        rank = pairs.class_scores if self.break_ties else pairs.votes
        return np.asarray(rank(scores, len(self.classes_)).argmax(axis=1))
