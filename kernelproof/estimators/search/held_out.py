"""Solve one fold at one cost, and stand in for the model that fitting it would give."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_classifier

from kernelproof.estimators.classifier import SVC
from kernelproof.estimators.regressor import SVR
from kernelproof.estimators.search.matrices import Matrix
from kernelproof.estimators.search.views import Fold
from kernelproof.formula.functions import Floats
from kernelproof.solver import pairs
from kernelproof.solver.dual import solve, solve_stored
from kernelproof.solver.margin import margin_problem
from kernelproof.solver.problem import Expansion, Problem, Solution
from kernelproof.solver.tube import tube_problem
from kernelproof.tiles.gram import Gram, PartGram

_UNDERFLOW = 1e-30  # a smaller score may owe its sign to kernel values that float32 stores as 0


class _HeldOutSVC(SVC):
    scores: Floats

    def _pair_scores(self, X: ArrayLike) -> Floats:
        return self.scores


class _HeldOutSVR(SVR):
    scores: Floats

    def _values(self, X: ArrayLike) -> Floats:
        return self.scores


class Task(ABC):
    """A fold's problems, which have a variable for the held-out rows too.

    Their scores are summed afresh. Those in the gradient carry rounding that depends on their
    labels, and would break ties in favour of the truth.
    """

    def __init__(self, estimator: Any, matrix: Matrix, targets: NDArray[Any], fold: Fold) -> None:
        self._estimator, self._matrix, self._fold = estimator, matrix, fold
        self._targets, self.tolerance = targets, float(estimator.tol)

    @abstractmethod
    def problems(self, cost: float) -> list[Problem]: ...

    def fit(self, problems: Sequence[Problem]) -> tuple[list[Solution], Any]:
        """The solutions, and a model that answers for the held-out rows whatever it is given."""
        # The view's matrix has taken the memory, so no fit has a cache of its own.
        settings = replace(self._estimator._settings(None), cache_megabytes=0)
        gram, stored = self._matrix.exact, self._matrix.stored
        solutions = [
            solve_stored(p, stored, settings) if stored else solve(p, settings) for p in problems
        ]
        if stored and any(solution.status == "lost_precision" for solution in solutions):
            solutions = [  # what is known of the gradient came from the stored matrix too
                solve(replace(problem, start=solution.weights, known=None), settings)
                for problem, solution in zip(problems, solutions, strict=True)
            ]
        elif stored and stored.keeps_contrast:
            gram = stored
        model = self._stand_in(problems, solutions, gram)
        if gram is stored and abs(model.scores).min(initial=1) < _UNDERFLOW:
            model = self._stand_in(problems, solutions, self._matrix.exact)
        model.converged_ = all(solution.status == "converged" for solution in solutions)
        return solutions, model

    @abstractmethod
    def _stand_in(
        self, problems: Sequence[Problem], solutions: Sequence[Solution], gram: Gram
    ) -> Any: ...


class _Classification(Task):
    def __init__(self, estimator: Any, matrix: Matrix, targets: NDArray[Any], fold: Fold) -> None:
        super().__init__(estimator, matrix, targets, fold)
        finder = SVC(class_weight=estimator.class_weight)
        self._codes, self._weights = finder._find_classes(targets, fold.weights)
        self._classes = finder.classes_

    def problems(self, cost: float) -> list[Problem]:
        codes, problems = self._codes, []
        for first, second in pairs.class_pairs(len(self._classes)):
            points = np.flatnonzero((codes == first) | (codes == second))
            signs = np.where(codes[points] == first, 1.0, -1.0)
            penalties = cost * self._weights[points]
            problems.append(margin_problem(self._matrix.exact, points, signs, penalties))
        return problems

    def _stand_in(
        self, problems: Sequence[Problem], solutions: Sequence[Solution], gram: Gram
    ) -> Any:
        model = _HeldOutSVC(
            decision_function_shape=self._estimator.decision_function_shape,
            break_ties=self._estimator.break_ties,
        )
        model.classes_ = self._classes
        margins = list(map(_margin, problems, solutions))
        support, coefficients = pairs.gather(margins, self._codes, len(self._classes))
        counts = np.bincount(self._codes[support], minlength=len(self._classes))
        test, biases = self._fold.test, np.array([solution.bias for solution in solutions])
        part = PartGram(gram, support, test)
        model.scores = pairs.pair_scores(part, len(test), coefficients, counts, biases)
        return model


def _margin(problem: Problem, solution: Solution) -> Expansion:
    used = np.flatnonzero(solution.weights)
    points, weights = problem.points[used], solution.weights[used]
    return Expansion(points, weights, solution.bias, np.nan, np.nan, solution.status, 0)


class _Regression(Task):
    def __init__(self, estimator: Any, matrix: Matrix, targets: NDArray[Any], fold: Fold) -> None:
        super().__init__(estimator, matrix, np.asarray(targets, float), fold)
        self._offset = float(np.median(self._targets[fold.weights > 0]))

    def problems(self, cost: float) -> list[Problem]:
        weights, epsilon = self._fold.weights, self._estimator.epsilon
        targets = np.where(weights > 0, self._targets - self._offset, 0.0)
        points = np.arange(len(targets))
        return [tube_problem(self._matrix.exact, points, targets, cost * weights, epsilon)]

    def _stand_in(
        self, problems: Sequence[Problem], solutions: Sequence[Solution], gram: Gram
    ) -> Any:
        model, (solution,) = _HeldOutSVR(), solutions
        weights = solution.weights.reshape(2, -1).sum(axis=0)
        used = np.flatnonzero(weights)
        (sums,) = gram.product(used, weights[used, None], self._fold.test)
        model.scores = sums + (solution.bias + self._offset)
        return model


def task_for(estimator: Any, matrix: Matrix, targets: NDArray[Any], fold: Fold) -> Task | None:
    """None if the fold's training rows lack a class, or are none at all."""
    trained = targets[fold.weights > 0]
    if not is_classifier(estimator):
        return _Regression(estimator, matrix, targets, fold) if len(trained) else None
    is_complete = len(np.unique(trained)) == len(np.unique(targets))
    return _Classification(estimator, matrix, targets, fold) if is_complete else None
