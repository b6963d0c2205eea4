"""Start a problem of a cross-validation from its neighbours' solutions.

All of them have the same variables. A row that is held out has both bounds at 0, so its gradient
comes with the solution, for a fold that trains on it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.solver.problem import SNAP, Known, Problem, Solution

_LEAST_IDLE = 10  # rows from which a spread can be told


@dataclass(frozen=True)
class Solved:
    """`room` is the width of each variable's interval, which is in proportion to `cost`."""

    cost: float
    room: Floats
    known: Known

    @classmethod
    def of(cls, problem: Problem, cost: float, solution: Solution) -> Self:
        known = Known(solution.weights, solution.gradient - problem.linear)
        return cls(cost, problem.upper - problem.lower, known)

    @property
    def is_mostly_bounded(self) -> bool:
        """Bounded weights carry over from fold to fold, and free ones from C to C."""
        sizes = abs(self.known.weights)
        return bool(2 * np.sum((sizes == self.room) & (sizes > 0)) > np.sum(sizes > 0))

    @property
    def spread(self) -> float:
        """Between the fitted function's quartiles, on the held-out rows if there are enough."""
        effect, is_idle = self.known.effect, self.room == 0
        values = np.sort(effect[is_idle] if is_idle.sum() >= _LEAST_IDLE else effect)
        return float(values[-1 - len(values) // 4] - values[len(values) // 4])


def from_lower_cost(problem: Problem, cost: float, lower: Solved) -> Problem:
    """The same fold's weights, stretched for as long as that lowers the objective."""
    weights, effect = lower.known.weights, lower.known.effect
    curvature, stretch = weights @ effect, 1.0
    if curvature > 0 and ((abs(weights) == lower.room) & (weights != 0)).any():
        stretch = float(np.clip(-(problem.linear @ weights) / curvature, 1, cost / lower.cost))
    known = Known(stretch * weights, stretch * effect)
    return _starting(problem, known.weights, known)


def from_other_fold(problem: Problem, cost: float, other: Solved, lower: Solved | None) -> Problem:
    """Another fold's weights at the same cost. Rows that it held out take theirs from `lower`."""
    guess = other.known.weights
    if lower:
        own = lower.known.weights
        own = np.where(abs(own) == lower.room, own * (cost / lower.cost), own)
        guess = np.where(other.room > 0, guess, own)
    return _starting(problem, guess, other.known)


def _starting(problem: Problem, guess: Floats, known: Known) -> Problem:
    """Move the guess into the bounds, and its sum to 0 by the weights that gain most from that."""
    weights = np.clip(guess, problem.lower, problem.upper)
    for bound in problem.lower, problem.upper:  # which stretching reaches but for rounding
        weights = np.where(abs(weights - bound) <= SNAP * abs(bound), bound, weights)
    excess = weights.sum()
    if abs(excess) > SNAP * abs(weights).sum():
        order = np.argsort(-excess * (known.effect + problem.linear))
        bounds = (problem.lower if excess > 0 else problem.upper)[order]
        room = abs(weights[order] - bounds)
        taken = np.clip(abs(excess) - (np.cumsum(room) - room), 0, room)
        weights[order] = np.where(taken == room, bounds, weights[order] - np.sign(excess) * taken)
    return replace(problem, start=weights, known=known)
