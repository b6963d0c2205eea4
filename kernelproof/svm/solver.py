"""The working-set method for the problem stated in `problem.py`."""

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.svm.block import solve_block
from kernelproof.svm.problem import Problem, Settings, Solution, Status, objective
from kernelproof.svm.working_set import BLOCK_SIZE, ActiveSet
from kernelproof.tiles.gram import Indexes

_EPSILON = float(np.finfo(float).eps)
_BLOCK_PROGRESS = 0.2  # solving a block further is wasted, since the next one disturbs it
_SMALL_PROBLEM_BONUS = 1e-6  # a problem of one block gets six more digits almost for free
_ROUND_COST = 256  # the fewest steps that a round counts as, so that the limit bounds rounds too


def solve(problem: Problem, settings: Settings) -> Solution:
    """Converged means that, over all variables, no pair violates optimality by over `tolerance`."""
    return _Run(problem, settings.tolerance, settings.max_steps).finish(settings.shrinking)


class _Run:
    def __init__(self, problem: Problem, tolerance: float, max_steps: int | None) -> None:
        self.problem, self.tolerance = problem, tolerance
        self.active = ActiveSet(problem)
        self.lengths = np.sqrt(abs(problem.gram.diagonal))
        self.steps, self.objective = 0, 0.0
        self.max_steps = _default_limit(problem) if max_steps is None else max_steps
        self.rounds_left = max(self.max_steps, _default_limit(problem)) // _ROUND_COST
        # Estimates of the rounding in a gradient: computed afresh, and left by the updates so far.
        self.noise, self.drift = 0.0, 0.0
        self.least_noise = 4 * _EPSILON * float(abs(problem.linear).max())

    def finish(self, shrinking: bool) -> Solution:
        active, block = self.active, np.arange(0)
        # Variables set aside early may have come back into play, so look once before the end.
        checkpoint = 10 * self.tolerance
        stuck = False
        while True:
            settled = stuck or active.violation <= max(self.tolerance, self.noise)
            spent = self.steps >= self.max_steps or self.rounds_left <= 0
            ending = settled or spent or self.objective < self.problem.floor
            if not active.is_whole and (ending or active.violation <= checkpoint):
                block, checkpoint, stuck = active.restore(block), 0.0, False
            elif ending and self.drift > self.tolerance / 100:
                active.recompute()
                self.drift = 0.0
            elif ending:
                return self._solution(spent)
            else:
                block = active.next_block(active.shrink(block) if shrinking else block)
                stuck = not self._improve(block)

    def _improve(self, block: Indexes) -> bool:
        """Solve one block. False if rounding kept every weight where it was."""
        active = self.active
        points, weights = active.points[block], active.weights[block]
        # The block solver ranks gradients by their leading bits, so remove what they share.
        middle = (active.low + active.high) / 2
        before = active.gradient[block] - middle
        self.steps += solve_block(
            self.problem.gram.block(points, points),
            before.copy(),
            weights,
            active.lower[block],
            active.upper[block],
            max(self._block_tolerance(), self.noise / 2, self.least_noise),
            self.max_steps - self.steps,
        )
        self.rounds_left -= 1
        change = active.move(block, weights)
        self.objective += float(change @ (before + active.gradient[block] - middle)) / 2
        self.drift += self._rounding(change, points)
        self.noise = self.least_noise + self._rounding(active.weights, active.points)
        return bool(change.any())

    def _block_tolerance(self) -> float:
        if len(self.problem.points) <= BLOCK_SIZE:
            return self.tolerance * _SMALL_PROBLEM_BONUS
        if len(self.active.points) <= BLOCK_SIZE:
            return self.tolerance / 2
        return max(self.tolerance / 2, _BLOCK_PROGRESS * self.active.violation)

    def _rounding(self, weights: Floats, points: Indexes) -> float:
        """The typical error of K @ weights at these points, as |K[i, j]| <= length i * length j."""
        used = np.flatnonzero(weights)
        lengths = self.lengths[points[used]]
        return float(_EPSILON * lengths.max(initial=0) * np.linalg.norm(weights[used] * lengths))

    def _solution(self, spent: bool) -> Solution:
        active = self.active
        status: Status = "step_limit" if spent else "lost_precision"
        if self.objective < self.problem.floor:
            status = "unbounded"
        elif max(active.violation, self.noise) <= self.tolerance:
            status = "converged"
        free = (active.lower < active.weights) & (active.weights < active.upper)
        ends = [end for end in (active.low, active.high) if np.isfinite(end)]
        bias = -float(np.mean(active.gradient[free] if free.any() else ends or 0.0))
        bias = bias if abs(bias) > self.noise else 0.0
        value = objective(self.problem, active.weights, active.gradient)
        return Solution(active.weights, active.gradient, value, bias, status, self.steps)


def _default_limit(problem: Problem) -> int:
    """Far beyond what a well-scaled problem takes, which is a few steps per variable."""
    return max(1_000_000, 300 * len(problem.points))
