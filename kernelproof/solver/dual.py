"""The working-set method for the problem stated in `problem.py`.

Most of the way is covered with the kernel in float32. The gradient is then computed afresh in
float64, which the rest of the way and every decision about convergence use.
"""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.solver.active_set import ActiveSet
from kernelproof.solver.block import solve_block, step_through_table
from kernelproof.solver.problem import (
    GRADIENT,
    GROUP,
    LOWER,
    POINT,
    UPPER,
    WEIGHT,
    Known,
    Problem,
    Settings,
    Solution,
    Status,
    middle_gradient,
    objective,
)
from kernelproof.solver.progress import solved_share
from kernelproof.solver.twins import solve_merged
from kernelproof.solver.working_set import (
    block_size,
    choose_block,
    in_play,
    measure,
    some_violators,
)
from kernelproof.tiles.cache import CachedGram, with_cache
from kernelproof.tiles.gram import Gram
from kernelproof.tiles.lanes import TAGS
from kernelproof.tiles.rows import RowError
from kernelproof.tiles.stored import StoredGram

SMALL = 512  # so many variables are solved as one block, in float64
_SMALL_PROBLEM_BONUS = 1e-6  # which gives six more digits almost for free
_BLOCK_PROGRESS = 0.2  # solving a block further is wasted, since the next one disturbs it
_ROUGH_MARGIN = 0.9  # of the tolerance, so that float64 seldom finds more to do
_WORTH_SHRINKING = 0.2  # the share of settled variables that pays for moving the rest
_SWEPT_BLOCKS, _SWEEP_ROUNDS, _SWEEP_PROGRESS = 5, 12, 0.3  # tuned by counting kernel values
_EPSILON = float(np.finfo(float).eps)
_ROUND_COST = 256  # the fewest steps that a round counts as, so that the limit bounds rounds too


def solve(problem: Problem, settings: Settings) -> Solution:
    """Converged means that, over all variables, no pair violates optimality by over `tolerance`."""
    solve_distinct = partial(_solve_distinct, settings=settings)
    is_large = len(problem.points) > SMALL and not problem.known
    return solve_merged(problem, solve_distinct) if is_large else solve_distinct(problem)


def _solve_distinct(problem: Problem, settings: Settings) -> Solution:
    weights, steps = problem.first_weights, 0
    if len(weights) > SMALL and problem.gram.rough:
        with suppress(RowError), np.errstate(over="ignore"):  # float64 may not overflow
            weights, steps = _Run(problem, problem.gram.rough, settings, weights, 0).approach()
    return _Run(problem, problem.gram, settings, weights, steps).finish()


def solve_stored(problem: Problem, stored: StoredGram, settings: Settings) -> Solution:
    """`solve`, on the stored matrix alone. If its rounding is too coarse, precision is lost."""
    rounded, weights, steps = replace(problem, gram=stored), problem.first_weights, 0
    if len(weights) <= TAGS and np.array_equal(problem.points, np.arange(len(stored.table))):
        state = ActiveSet(rounded, stored, weights).state
        rounded = replace(rounded, known=Known(weights, state[GRADIENT] - problem.linear))
        tolerance, limit = settings.tolerance * _ROUGH_MARGIN, _default_limit(problem)
        weights, steps = state[WEIGHT], step_through_table(stored.table, state, tolerance, limit)
    return _Run(rounded, stored, settings, weights, steps).finish()


class _Run:
    def __init__(
        self, problem: Problem, gram: Gram, settings: Settings, weights: Floats, steps: int
    ) -> None:
        self.problem, self.settings, self.tolerance = problem, settings, settings.tolerance
        self.gram = with_cache(gram, problem.points, settings.cache_megabytes)
        self.steps, limit = steps, _default_limit(problem)
        self.max_steps = limit if settings.max_steps is None else settings.max_steps
        self.rounds_left = max(self.max_steps, limit) // _ROUND_COST
        self.epsilon = gram.rounding
        self.least_noise = 4 * self.epsilon * float(abs(problem.linear).max())
        self.stuck = False
        self._start_from(weights)

    def approach(self) -> tuple[Floats, int]:
        """Weights near the optimum, and the steps that they took."""
        self.tolerance *= _ROUGH_MARGIN
        # A cache fills whole rows, however few columns are asked for.
        while self.settings.shrinking and not isinstance(self.gram, CachedGram) and self._sweep():
            self._report()
        self._descend(self.tolerance)
        return self.active.in_order(WEIGHT), self.steps

    def finish(self) -> Solution:
        # Variables set aside early may have come back into play, so look once before the end.
        if not self.steps:
            self._descend(10 * self.tolerance)
        while True:
            if not self.active.is_whole:
                self.active.restore()
                self.stuck = False
                self._measure()
            elif not self._is_done(self.tolerance):
                self._descend(self.tolerance)
            elif self.drift > self.tolerance / 100:
                self._start_from(self.active.in_order(WEIGHT))
            else:
                return self._solution()

    def _start_from(self, weights: Floats) -> None:
        self.active, self.block = ActiveSet(self.problem, self.gram, weights), np.arange(0)
        self.objective = objective(self.problem, weights, self.active.state[GRADIENT])
        self.drift = 0.0  # the rounding that updates have left in the gradient
        self._measure()

    def _measure(self) -> None:
        active = self.active
        active.level_groups()
        self.low, self.high, self.free, magnitude = measure(
            active.state, active.names, active.size, self.gram.diagonal
        )
        self.violation = self.high - self.low
        self.noise = self.least_noise + self.epsilon * magnitude  # in a gradient computed afresh

    @property
    def _noise_of_sums(self) -> float:
        """They are taken in float64, whatever the precision of the entries."""
        return self.noise * _EPSILON / self.epsilon

    @property
    def _is_spent(self) -> bool:
        return self.steps >= self.max_steps or self.rounds_left <= 0

    def _is_done(self, violation: float) -> bool:
        settled = self.stuck or self.violation <= max(violation, self.noise)
        return settled or self._is_spent or self.objective < self.problem.floor

    def _descend(self, violation: float) -> None:
        while not self._is_done(violation):
            self._choose()
            self._improve()
            self._report()

    def _sweep(self) -> bool:
        """Some rounds among a sample of the violators, unless the time for that is past.

        At first nothing can be set aside for good, and the free weights move in every round. The
        other variables catch up with only the sum of those moves.
        """
        active, ends = self.active, (self.low, self.high)
        room = block_size(active.size, self.free)
        unsettled = in_play(active.state, active.size, *ends)[1]
        is_early = unsettled > (1 - _WORTH_SHRINKING) * active.size
        if not is_early or active.size < 2 * _SWEPT_BLOCKS * room or self._is_done(self.tolerance):
            return False
        keep = some_violators(active.state, *ends, _SWEPT_BLOCKS * room)
        self.block = active.keep_only(keep, self.block)
        self._measure()
        enough = max(self.tolerance, _SWEEP_PROGRESS * self.violation)
        for _ in range(_SWEEP_ROUNDS):
            self.block = choose_block(
                active.state, active.size, self.low, self.high, self.block, room
            )
            self._improve()
            if self._is_done(enough):
                break
        active.restore()
        self._measure()
        return True

    def _report(self) -> None:
        if self.settings.watcher:
            state, ends = self.active.state[:, : self.active.size], (self.low, self.high)
            self.settings.watcher(solved_share(state, ends, self.objective, self.tolerance))

    def _choose(self) -> None:
        active, ends = self.active, (self.low, self.high)
        room = SMALL if len(self.problem.points) <= SMALL else block_size(active.size, self.free)
        if self.settings.shrinking and active.size > room:
            keep, count = in_play(active.state, active.size, *ends)
            if count <= (1 - _WORTH_SHRINKING) * active.size:
                self.block = active.keep_only(keep, self.block)
        if active.size <= room:
            self.block = np.arange(active.size)
        else:
            self.block = choose_block(active.state, active.size, *ends, self.block, room)

    def _improve(self) -> None:
        active, block = self.active, self.block
        block = block.take(active.names[POINT].take(block).argsort())  # rows are read in order
        points, own = active.names[POINT].take(block), active.state.take(block, axis=1)
        groups = active.names[GROUP].take(block)
        middle = (self.low + self.high) / 2  # what the gradients share would waste digits
        own[GRADIENT] -= middle
        tolerance = max(self._block_tolerance(), self.noise / 2, self.least_noise)
        steps = solve_block(self.gram, points, groups, own, tolerance, self.max_steps - self.steps)
        self.steps, self.rounds_left = self.steps + steps, self.rounds_left - 1
        change = active.move(block, points, own[WEIGHT])
        after = active.state[GRADIENT].take(block) - middle
        self.objective += float(change @ (own[GRADIENT] + after)) / 2
        self.stuck = not np.count_nonzero(change)
        self._measure()
        self.drift += self._noise_of_sums

    def _block_tolerance(self) -> float:
        if len(self.problem.points) <= SMALL:
            return self.tolerance * _SMALL_PROBLEM_BONUS
        if self.active.size == len(self.block):
            return self.tolerance / 2
        return max(self.tolerance / 2, _BLOCK_PROGRESS * self.violation)

    def _solution(self) -> Solution:
        status: Status = "step_limit" if self._is_spent else "lost_precision"
        if self.objective < self.problem.floor:
            status = "unbounded"
        elif max(self.violation, self.noise) <= self.tolerance:
            status = "converged"
        problem = self.problem
        weights, gradient = self.active.in_order(WEIGHT), self.active.true_gradient()
        state, groups = np.array([weights, gradient, problem.lower, problem.upper]), problem.groups
        parts = [state] if groups is None else [state[:, groups == g] for g in (0, 1)]
        biases = tuple(map(self._bias, parts))
        value = objective(problem, weights, gradient)
        return Solution(weights, gradient, value, biases, status, self.steps)

    def _bias(self, state: Floats) -> float:
        free = state[GRADIENT, (state[LOWER] < state[WEIGHT]) & (state[WEIGHT] < state[UPPER])]
        level = math.fsum(free.tolist()) / len(free) if len(free) else middle_gradient(state)
        return -level if abs(level) > self._noise_of_sums else 0.0


def _default_limit(problem: Problem) -> int:
    """Far beyond what a well-scaled problem takes, which is a few steps per variable."""
    return max(1_000_000, 300 * len(problem.points))
