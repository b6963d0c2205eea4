"""NumPy for the solver's compiled functions, until `tiles/interim.py` finds those worth compiling.

Each takes the arguments, and keeps the promises, of the function that names it.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr_delete

from kernelproof.formula.functions import Floats
from kernelproof.solver.problem import GRADIENT, LOWER, POINT, SNAP, UPPER, WEIGHT
from kernelproof.tiles.code import Indexes, Reals

_CARRIED = 0.4  # the most of a block that is kept from the last


def _by_freedom(state: Floats) -> tuple[Floats, Floats]:
    """The gradient where a weight can rise, else inf; and where it can fall, else -inf."""
    return (
        np.where(state[WEIGHT] < state[UPPER], state[GRADIENT], np.inf),
        np.where(state[WEIGHT] > state[LOWER], state[GRADIENT], -np.inf),
    )


def measure(
    state: Floats, names: Indexes, size: int, diagonal: Floats
) -> tuple[float, float, int, float]:
    rising, falling = _by_freedom(state[:, :size])
    used = np.flatnonzero(state[WEIGHT, :size])
    squares = abs(diagonal[names[POINT, used]])
    with np.errstate(over="ignore"):
        total = state[WEIGHT, used] ** 2 @ squares
    low, high = float(rising.min(initial=np.inf)), float(falling.max(initial=-np.inf))
    free = int(np.count_nonzero(rising == falling))
    return low, high, free, math.sqrt(squares.max(initial=0)) * math.sqrt(total)


def in_play(state: Floats, size: int, low: float, high: float) -> tuple[NDArray[np.bool_], int]:
    rising, falling = _by_freedom(state[:, :size])
    keep = (rising <= high) | (falling >= low)
    return keep, int(np.count_nonzero(keep))


def partition(
    state: Floats, names: Indexes, keep: NDArray[np.bool_], block: Indexes
) -> tuple[int, Indexes]:
    order = np.argsort(~keep, kind="stable")
    state[:, : len(keep)], names[:, : len(keep)] = state[:, order], names[:, order]
    return int(np.count_nonzero(keep)), keep.cumsum()[block[keep[block]]] - 1


def choose_block(
    state: Floats, size: int, low: float, high: float, last: Indexes, room: int
) -> Indexes:
    """The newest free variables of the last block, then the worst violators from both ends."""
    rising, falling = _by_freedom(state[:, :size])
    block = last[rising[last] == falling[last]][-int(room * _CARRIED) :]
    for ends_left, excess in (2, high - rising), (1, falling - low):
        excess[block] = 0
        wanted = (room - len(block)) // ends_left
        worst = np.argsort(-excess)[:wanted]
        block = np.concatenate([block, worst[excess[worst] > 0]])
    return np.asarray(block)


def pair_steps(
    gram: Reals,
    work: Reals,
    _: Reals,
    groups: Indexes,
    state: Floats,
    tolerance: float,
    max_steps: int,
) -> int:
    """Of `work`, only the first row is used, which is the gradient."""
    size, limits = len(groups), np.finfo(gram.dtype)
    gram, gradient = gram[:, :size], work[0, :size]
    weights, lower, upper = (state[row].tolist() for row in (WEIGHT, LOWER, UPPER))
    member = groups == np.unique(groups)[:, None]
    rise_barriers = np.where(member & (state[WEIGHT] < state[UPPER]), 0, np.inf)
    fall_barriers = np.where(member & (state[WEIGHT] > state[LOWER]), 0, np.inf)
    diagonal = gram.diagonal().astype(float)
    flat = 4 * limits.eps * abs(diagonal) + 16 / float(limits.max)
    distances: dict[int, Floats] = {}  # in feature space: the roots of the curvatures
    step, group, unsettled = 0, 0, len(member)
    with np.errstate(all="ignore"):
        while unsettled and step < max_steps:
            group, unsettled = (group + 1) % len(member), unsettled - 1
            rises, falls = rise_barriers[group], fall_barriers[group]
            i = int((gradient + rises).argmin())
            if i not in distances:
                distances[i] = np.sqrt(np.maximum(diagonal + diagonal[i] - 2 * gram[i], flat[i]))
            slopes = gradient - falls
            slopes -= gradient[i]
            j = int((slopes / distances[i]).argmax())
            slope = slopes.item(j)
            if rises[i] or not (slope > tolerance or (slope > 0 and slopes.max() > tolerance)):
                continue
            rise, fall = upper[i] - weights[i], weights[j] - lower[j]
            move = min(slope / distances[i].item(j) / distances[i].item(j), rise, fall)
            for k, room, change, bound in (i, rise, move, upper[i]), (j, fall, -move, lower[j]):
                arrives = room - move <= SNAP * (abs(weights[k]) + move)
                weights[k] = bound if arrives else weights[k] + change
                rises[k] = 0 if weights[k] < upper[k] else np.inf
                falls[k] = 0 if weights[k] > lower[k] else np.inf
            gradient += move * (gram[i] - gram[j])
            step, unsettled = step + 1, len(member)
    state[WEIGHT] = weights
    return step


def without(factor: Floats, gone: int) -> Floats:
    _, smaller = qr_delete(np.eye(len(factor)), factor, gone, which="col", check_finite=False)
    return np.ascontiguousarray(smaller[:-1])
