"""The variables that the solver is still looking at, and their gradient."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.functions import Floats
from kernelproof.solver import stand_ins
from kernelproof.solver.problem import (
    GRADIENT,
    GROUP,
    POINT,
    VARIABLE,
    WEIGHT,
    Problem,
    middle_gradient,
)
from kernelproof.tiles.gram import Gram, Indexes
from kernelproof.tiles.jit import compiled


@dataclass(frozen=True)
class _SetAside:
    """The places from `start` to `end`, whose gradient is that of the weights `then`."""

    start: int
    end: int
    then: Floats


class ActiveSet:
    """`state` and `names` have a column for each variable. The first `size` may still move.

    The others keep the gradient they had when they were set aside, until `restore`. The gradient
    starts out exact, and is updated with `gram`.
    """

    def __init__(self, problem: Problem, gram: Gram, weights: Floats) -> None:
        self._problem, self._gram = problem, gram
        self.size = len(weights)
        self.state = np.array([weights, problem.linear, problem.lower, problem.upper], float)
        groups = np.zeros(self.size) if problem.groups is None else problem.groups
        self.names = np.array([np.arange(self.size), problem.points, groups], np.intp)
        self._raised = 0.0  # the second group's gradient, by `level_groups`
        self._aside: list[_SetAside] = []
        known = problem.known
        if known and np.count_nonzero(weights != known.weights) < np.count_nonzero(weights):
            self.state[GRADIENT] += known.effect
            weights = weights - known.weights
        # Each row is used once, which is not worth caching.
        self._add_effect(problem.gram if gram.real is np.float64 else gram, weights, 0, self.size)

    @property
    def is_whole(self) -> bool:
        return not self._aside

    def in_order(self, row: int) -> Floats:
        """A row of `state`, in the problem's order."""
        values = np.empty(self.state.shape[1])
        values[self.names[VARIABLE]] = self.state[row]
        return values

    def true_gradient(self) -> Floats:
        """In the problem's order."""
        gradient, groups = self.in_order(GRADIENT), self._problem.groups
        return gradient if groups is None else gradient - self._raised * groups

    def level_groups(self) -> None:
        """Give two groups' gradients the same middle, which changes no step within a group.

        The worst pair of all is then the worst of one group, so both are searched as one.
        """
        if self._problem.groups is not None:
            state, groups = self.state[:, : self.size], self.names[GROUP, : self.size]
            first, second = (middle_gradient(state.compress(groups == g, 1)) for g in (0, 1))
            self.state[GRADIENT] += (first - second) * self.names[GROUP]
            self._raised += first - second

    def move(self, block: Indexes, points: Indexes, weights: Floats) -> Floats:
        """Give new weights to a block, and return the change."""
        change: Floats = weights - self.state[WEIGHT].take(block)
        changed = change.nonzero()[0]
        self.state[WEIGHT].put(block, weights)
        self._add(self._gram, points.take(changed), change.take(changed), 0, self.size)
        return change

    def keep_only(self, keep: NDArray[np.bool_], block: Indexes) -> Indexes:
        """Set the other variables aside. Returns `block` renumbered."""
        end, then = self.size, self.in_order(WEIGHT)
        self.size, block = _partition(self.state, self.names, keep, block)
        self._aside.append(_SetAside(self.size, end, then))
        return block

    def restore(self) -> None:
        """Make every variable active again."""
        weights = self.in_order(WEIGHT)
        for group in self._aside:
            self._add_effect(self._gram, weights - group.then, group.start, group.end)
        self._aside.clear()
        self.size = len(weights)

    def _add_effect(self, gram: Gram, changes: Floats, start: int, end: int) -> None:
        changed = changes.nonzero()[0]
        self._add(gram, self._problem.points.take(changed), changes.take(changed), start, end)

    def _add(self, gram: Gram, points: Indexes, changes: Floats, start: int, end: int) -> None:
        columns, sums = self.names[POINT, start:end], self.state[GRADIENT, None, start:end]
        if self._problem.repeats_points:
            distinct = np.bincount(columns).astype(bool)
            effect = gram.product(points, changes[:, None], distinct.nonzero()[0])
            sums += effect[:, distinct.cumsum()[columns] - 1]
        else:
            gram.add_product(points, changes[:, None], columns, sums)


@compiled(entry=True, stand_in=stand_ins.partition)
def _partition(
    state: Floats, names: Indexes, keep: NDArray[np.bool_], block: Indexes
) -> tuple[int, Indexes]:
    """Move the columns to keep to the front. Returns their number, and `block` renumbered."""
    places, size = np.empty(len(keep), np.intp), 0
    for k in range(len(keep)):
        if keep[k]:
            places[k] = size
            for row in range(len(state)):
                state[row, size], state[row, k] = state[row, k], state[row, size]
            for row in range(len(names)):
                names[row, size], names[row, k] = names[row, k], names[row, size]
            size += 1
    kept = 0
    for k in block:
        if keep[k]:
            block[kept] = places[k]
            kept += 1
    return size, block[:kept]
