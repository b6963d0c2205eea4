"""The quadratic program that every estimator solves, and what is known about a solution.

    minimise  w'Kw/2 + linear'w   subject to  lower <= w <= upper  and  sum(w) = 0

A weight w[i] is the textbook's y[i]*alpha[i]. Folding the labels into the bounds and the linear
term leaves the solver without a case for each sign. With g = Kw + linear, the weights are optimal
when no weight that can rise has a smaller gradient than one that can fall.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.svm.progress import Watcher
from kernelproof.tiles.gram import Gram, Indexes

Status = Literal["converged", "step_limit", "lost_precision", "unbounded"]


@dataclass(frozen=True)
class Problem:
    """Variable i belongs to the point `points[i]` of `gram`. The bounds admit w = 0.

    An objective below `floor` counts as unbounded.
    """

    gram: Gram
    points: Indexes
    linear: Floats
    lower: Floats
    upper: Floats
    floor: float = -np.inf


@dataclass(frozen=True)
class Settings:
    tolerance: float = 1e-3
    max_steps: int | None = None
    shrinking: bool = True
    cache_megabytes: float = 200
    watcher: Watcher | None = None


@dataclass(frozen=True)
class Solution:
    weights: Floats
    gradient: Floats
    objective: float
    bias: float
    status: Status
    steps: int


@dataclass(frozen=True)
class Expansion:
    """A fitted function: `bias` + the sum of weights[i] * k(points[i], x)."""

    points: Indexes
    weights: Floats
    bias: float
    dual_objective: float
    duality_gap: float
    status: Status
    steps: int


def objective(problem: Problem, weights: Floats, gradient: Floats) -> float:
    return float(weights @ (gradient + problem.linear)) / 2


def duality_gap(problem: Problem, solution: Solution) -> float:
    """The primal objective less the dual one: a bound on the distance of each from the optimum."""
    slope, weights = solution.gradient + solution.bias, solution.weights
    room = np.where(slope > 0, weights - problem.lower, weights - problem.upper)
    with np.errstate(over="ignore"):
        return float(slope @ room)
