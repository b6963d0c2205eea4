"""The quadratic program that every estimator solves, and what is known about a solution.

    minimise  w'Kw/2 + linear'w   subject to  lower <= w <= upper  and  sum(w) = sum(start)

A weight w[i] is the textbook's y[i]*alpha[i]. Folding the labels into the bounds and the linear
term leaves the solver without a case for each sign. With g = Kw + linear, the weights are optimal
when no weight that can rise has a smaller gradient than one that can fall.

The variables may form two groups, each of which keeps its own sum. Gradients are then compared
within a group only.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.tiles.gram import Gram, Indexes

Watcher = Callable[[float], None]
Status = Literal["converged", "step_limit", "lost_precision", "unbounded"]

# The solver keeps a column for each variable in two arrays, `state` and `names`. Their rows:
WEIGHT, GRADIENT, LOWER, UPPER = range(4)
VARIABLE, POINT, GROUP = range(3)

SNAP = 1e-14  # a weight that only rounding keeps off its bound is put on it


@dataclass(frozen=True)
class Known:
    """Any weights, with `effect` = K @ weights. Near them, few rows of K give the gradient."""

    weights: Floats
    effect: Floats


@dataclass(frozen=True)
class Problem:
    """Variable i belongs to the point `points[i]` of `gram`, and to the group `groups[i]`.

    `start` lies within the bounds, and is 0 by default. An objective below `floor` counts as
    unbounded.
    """

    gram: Gram
    points: Indexes
    linear: Floats
    lower: Floats
    upper: Floats
    floor: float = -np.inf
    repeats_points: bool = False  # only a hint, which saves computing a point's values twice
    start: Floats | None = None
    groups: Indexes | None = None  # of 0 and 1
    known: Known | None = None

    @property
    def first_weights(self) -> Floats:
        return np.zeros(len(self.points)) if self.start is None else self.start


@dataclass(frozen=True)
class Settings:
    tolerance: float = 1e-3
    max_steps: int | None = None
    shrinking: bool = True
    cache_megabytes: float = 200
    watcher: Watcher | None = None


@dataclass(frozen=True)
class Solution:
    """A group's bias, added to its gradient, makes that 0 at the weights between their bounds."""

    weights: Floats
    gradient: Floats
    objective: float
    biases: tuple[float, ...]
    status: Status
    steps: int

    @property
    def bias(self) -> float:
        (only,) = self.biases
        return only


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
    bias = solution.bias if problem.groups is None else np.take(solution.biases, problem.groups)
    return gap_at(solution.weights, solution.gradient + bias, problem.lower, problem.upper)


def ends(state: Floats) -> tuple[float, float]:
    """The least gradient of a weight that can rise, and the greatest of one that can fall."""
    low = state[GRADIENT].min(where=state[WEIGHT] < state[UPPER], initial=np.inf)
    high = state[GRADIENT].max(where=state[WEIGHT] > state[LOWER], initial=-np.inf)
    return float(low), float(high)


def middle_gradient(state: Floats) -> float:
    finite = [end for end in ends(state) if math.isfinite(end)]
    return fmean(finite) if finite else 0.0


def gap_at(weights: Floats, slope: Floats, lower: Floats, upper: Floats) -> float:
    room = weights - np.where(slope > 0, lower, upper)
    with np.errstate(over="ignore"):
        return float(slope @ room)
