"""Solve the problem over one working set, whose Gram matrix is at hand."""

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.solver import stand_ins
from kernelproof.solver.newton import descend
from kernelproof.solver.problem import GRADIENT, LOWER, SNAP, UPPER, WEIGHT, middle_gradient
from kernelproof.tiles import lanes
from kernelproof.tiles.code import PADDING, Indexes, Reals
from kernelproof.tiles.gram import Gram
from kernelproof.tiles.jit import compiled

# A well-conditioned block takes a step or two per variable. One that takes this many is zigzagging
# along a flat valley, which Newton's method crosses at once.
_STEPS_PER_VARIABLE = {8: 8, 4: 64}  # by the bytes of an entry: in float32 it gains less
_BURST = 512
_FRESH_ROWS = 0.9  # a step moves two weights; with fewer distinct ones than this, blocks pay
_ORDER = np.arange(lanes.TAGS)
_TAGS = {
    size: np.arange(lanes.TAGS, dtype=f"i{size}").view(f"f{size}").reshape(1, -1) for size in (4, 8)
}
# The rows of `work`. A barrier is 0 where a weight can move that way, and else vast. The second
# group has its own two, after the first's.
_GRADIENT, _DIAGONAL, _RISE_BARRIER, _FALL_BARRIER = range(4)


def solve_block(
    gram: Gram, points: Indexes, groups: Indexes, state: Floats, tolerance: float, max_steps: int
) -> int:
    """Improve the block's own `state`, down to a violation of `tolerance`. Returns the steps."""
    size = len(points)
    matrix = gram.block(points, points.take(_ORDER[: size + -size % PADDING], mode="clip"))
    work = np.zeros((6 if groups.any() else 4, matrix.shape[1]), matrix.dtype)
    work[_GRADIENT, :size] = state[GRADIENT]
    arguments = matrix, work, _TAGS[matrix.itemsize], groups, state, tolerance
    patience = _STEPS_PER_VARIABLE[matrix.itemsize] * max(size, 32)
    steps = _pair_steps(*arguments, min(patience, max_steps))
    if not steps == patience < max_steps:
        return steps
    descend(matrix[:, :size], work[_GRADIENT, :size], groups, state)
    return steps + _pair_steps(*arguments, min(size, max_steps - steps))


def step_through_table(table: Reals, state: Floats, tolerance: float, max_steps: int) -> int:
    """Improve all of `state` at once, on the stored matrix itself, and return the steps taken.

    Copying a block out pays only if its rows are used again, so this ends when they begin to be.
    """
    size = len(table)
    work, groups = np.zeros((4, table.shape[1]), table.dtype), np.zeros(size, np.intp)
    work[_GRADIENT, :size] = state[GRADIENT] - middle_gradient(state)
    steps = 0
    while steps < max_steps:
        before, burst = state[WEIGHT].copy(), min(_BURST, max_steps - steps)
        taken = _pair_steps(table, work, _TAGS[table.itemsize], groups, state, tolerance, burst)
        steps += taken
        if taken < burst or np.count_nonzero(before != state[WEIGHT]) < _FRESH_ROWS * burst:
            break
    return steps


@compiled(entry=True, stand_in=stand_ins.pair_steps)
def _pair_steps(
    gram: Reals,
    work: Reals,
    tags: Reals,
    groups: Indexes,
    state: Floats,
    tolerance: float,
    max_steps: int,
) -> int:
    """Sequential minimal optimisation: raise the weight with the least gradient, and lower the
    one with which that gains most, judged to second order. Two groups take turns."""
    weights, lower, upper = state[WEIGHT], state[LOWER], state[UPPER]
    vast, epsilon = float(np.finfo(gram.dtype).max / 16), float(np.finfo(gram.dtype).eps)
    for k in range(work.shape[1]):
        for row in range(_RISE_BARRIER, len(work)):
            work[row, k] = vast
    for k in range(len(weights)):
        work[_DIAGONAL, k] = gram[k, k]
        work[_RISE_BARRIER + 2 * groups[k], k] = 0 if weights[k] < upper[k] else vast
        work[_FALL_BARRIER + 2 * groups[k], k] = 0 if weights[k] > lower[k] else vast
    i = j = step = group = max_steps * 0  # for a plain 0, Numba would compile what is called twice
    move = least = 0.0
    unsettled = count = len(work) // 2 - 1
    while unsettled:
        group = count - 1 - group
        rises, falls = _RISE_BARRIER + 2 * group, _FALL_BARRIER + 2 * group
        i = _update_and_choose(gram, work, tags, rises, i, j, move, least, vast)
        move, unsettled = 0.0, unsettled - 1
        if step >= max_steps:
            break
        if i >= len(weights) or work[rises, i]:
            i = j
            continue
        least = np.float64(work[_GRADIENT, i])
        flat = 4 * epsilon * abs(work[_DIAGONAL, i]) + 1 / vast  # less curvature is rounding
        j, violation = _choose_partner(gram, work, tags, falls, i, flat, vast)
        slope = work[_GRADIENT, j] - least
        if not (violation > tolerance and slope > 0) or work[falls, j]:
            j = i
            continue
        curvature = max(work[_DIAGONAL, i] + work[_DIAGONAL, j] - 2 * gram[i, j], flat)
        rise, fall = upper[i] - weights[i], weights[j] - lower[j]
        move = min(slope / curvature, rise, fall)
        weights[i] = (
            upper[i] if rise - move <= SNAP * (abs(weights[i]) + move) else weights[i] + move
        )
        weights[j] = (
            lower[j] if fall - move <= SNAP * (abs(weights[j]) + move) else weights[j] - move
        )
        for k in (i, j):
            work[rises, k] = 0 if weights[k] < upper[k] else vast
            work[falls, k] = 0 if weights[k] > lower[k] else vast
        step, unsettled = step + 1, count
    return step


@compiled()
def _update_and_choose(
    gram: Reals,
    work: Reals,
    tags: Reals,
    rises: int,
    i: int,
    j: int,
    move: float,
    level: float,
    vast: float,
) -> int:
    """Apply the last move to the gradient, and find the least one among weights that can rise.

    Gradients are ranked by their leading bits, so they are measured from a `level` near the least.
    """
    like = lanes.one_line(gram)
    best = lanes.subtract(like, 4 * vast)
    for k in range(0, work.shape[1], lanes.count(like)):
        change = lanes.subtract(lanes.load(like, gram, i, k), lanes.load(like, gram, j, k))
        gradient = lanes.multiply_add(move, change, lanes.load(like, work, _GRADIENT, k))
        lanes.store(gradient, work, _GRADIENT, k)
        depth = lanes.subtract(level, lanes.add(gradient, lanes.load(like, work, rises, k)))
        best = lanes.maximum(lanes.tagged(depth, lanes.load(like, tags, 0, k)), best)
    return int(lanes.tag_of_largest(best))


@compiled()
def _choose_partner(
    gram: Reals, work: Reals, tags: Reals, falls: int, i: int, flat: float, vast: float
) -> tuple[int, float]:
    """The best weight to lower while i rises, and the largest violation with i."""
    best = worst = like = lanes.one_line(gram)
    least, own = work[_GRADIENT, i], work[_DIAGONAL, i]
    for k in range(0, work.shape[1], lanes.count(like)):
        slope = lanes.subtract(lanes.load(like, work, _GRADIENT, k), least)
        slope = lanes.maximum(lanes.subtract(slope, lanes.load(like, work, falls, k)), 0)
        curvature = lanes.add(own, lanes.load(like, work, _DIAGONAL, k))
        curvature = lanes.multiply_add(-2, lanes.load(like, gram, i, k), curvature)
        gain = lanes.divide(lanes.multiply(slope, slope), lanes.maximum(curvature, flat))
        gain = lanes.tagged(lanes.minimum(gain, vast), lanes.load(like, tags, 0, k))
        best, worst = lanes.maximum(gain, best), lanes.maximum(slope, worst)
    return lanes.tag_of_largest(best), lanes.largest(worst)
