"""Choose which variables to look at, and which of those to solve for next."""

import math

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.functions import Floats
from kernelproof.solver import stand_ins
from kernelproof.solver.problem import GRADIENT, LOWER, POINT, UPPER, WEIGHT
from kernelproof.tiles.code import WIDTH, Indexes
from kernelproof.tiles.jit import compiled

_BINS = 256
_SERIOUS = 0.15  # the share of the worst violation from which a variable is worth a place
_CARRIED = 0.4  # the most of a block that is kept from the last
_MOST_PANELS = 8


def block_size(active: int, free: int) -> int:
    """A block costs its size squared, and updating the gradient its size times `active`. It should
    also hold the `free` variables, which all pull at each other."""
    return WIDTH * min(_MOST_PANELS, max(1, round(max(4 * math.sqrt(active), free) / WIDTH)))


def some_violators(state: Floats, low: float, high: float, count: int) -> NDArray[np.bool_]:
    """The free variables, the worst pair, and evenly about `count` others that want to move."""
    gradient = state[GRADIENT]
    rises, falls = state[WEIGHT] < state[UPPER], state[WEIGHT] > state[LOWER]
    keep: NDArray[np.bool_] = rises & falls
    level = gradient[keep].mean() if keep.any() else (low + high) / 2
    wanting = np.flatnonzero((rises & (gradient <= level)) | (falls & (gradient >= level)))
    keep[wanting[np.linspace(0, len(wanting) - 1, min(count, len(wanting))).astype(np.intp)]] = True
    keep[[np.argmax(rises & (gradient == low)), np.argmax(falls & (gradient == high))]] = True
    return keep


@compiled("nnan", "nsz", "reassoc", entry=True, stand_in=stand_ins.measure)
def measure(
    state: Floats, names: Indexes, size: int, diagonal: Floats
) -> tuple[float, float, int, float]:
    """The least gradient of a weight that can rise, and the greatest of one that can fall; how many
    can do both; and the typical size of the terms of K @ weights."""
    low, high, free, total, longest = np.inf, -np.inf, 0, 0.0, 0.0
    for k in range(size):
        slope, weight = state[GRADIENT, k], state[WEIGHT, k]
        rises, falls = weight < state[UPPER, k], weight > state[LOWER, k]
        up, down = slope if rises else np.inf, slope if falls else -np.inf
        low, high = up if up < low else low, down if down > high else high
        free += rises & falls
    for k in range(size):
        if state[WEIGHT, k] != 0:
            square = abs(diagonal[names[POINT, k]])  # |K[i, j]| <= length i * length j
            longest, total = max(longest, square), total + state[WEIGHT, k] ** 2 * square
    return low, high, free, math.sqrt(longest) * math.sqrt(total)


@compiled(entry=True, stand_in=stand_ins.in_play)
def in_play(state: Floats, size: int, low: float, high: float) -> tuple[NDArray[np.bool_], int]:
    """Which variables are in a violating pair, and how many."""
    keep, count = np.empty(size, np.bool_), 0
    for k in range(size):
        slope, weight = state[GRADIENT, k], state[WEIGHT, k]
        rises, falls = weight < state[UPPER, k], weight > state[LOWER, k]
        keep[k] = kept = rises & (slope <= high) | falls & (slope >= low)
        count += kept
    return keep, count


@compiled(entry=True, stand_in=stand_ins.choose_block)
def choose_block(
    state: Floats, size: int, low: float, high: float, last: Indexes, room: int
) -> Indexes:
    """Free variables from the last block, then violators from both ends of the gradient.

    Without the former, successive blocks undo each other's work.
    """
    block, taken = np.empty(room, np.intp), np.zeros(size, np.bool_)
    count, total, spare = 0, 0.0, -int(room * _CARRIED)
    for k in last:
        spare += state[LOWER, k] < state[WEIGHT, k] < state[UPPER, k]
    for k in last:
        if state[LOWER, k] < state[WEIGHT, k] < state[UPPER, k]:
            spare -= 1
            if spare < 0:  # the oldest make way
                block[count], taken[k] = k, True
                count, total = count + 1, total + state[GRADIENT, k]
    # Free variables share one gradient at the optimum, which others are measured against.
    level = total / count if count else (low + high) / 2
    candidates, excesses = np.empty(size + 1, np.intp), np.empty(size + 1)
    bins = np.empty(_BINS + 1, np.intp)
    for ends_left in (2, 1):
        sign, bound = (-1.0, UPPER) if ends_left == 2 else (1.0, LOWER)
        least, worst = (
            (level - high, level - low) if ends_left == 2 else (low - level, high - level)
        )
        found = np.uintp(0)
        for k in range(size):
            excess = sign * (state[GRADIENT, k] - level) - least
            candidates[found], excesses[found] = k, excess
            found += np.uintp((excess > 0) & (state[WEIGHT, k] != state[bound, k]) & ~taken[k])
        wanted = (room - count) // ends_left
        picked = _pick(
            excesses[:found], high - low, _SERIOUS * worst - least, wanted, bins, block[count:]
        )
        for place in range(count, count + picked):
            block[place] = candidates[block[place]]
            taken[block[place]] = True
        count += picked
    return block[:count]


@compiled()
def _pick(
    excesses: Floats, most: float, serious: float, wanted: int, bins: Indexes, picks: Indexes
) -> int:
    """The worst violator, and others evenly among the serious ones. Returns their number.

    The very worst tend to be neighbours, so that moving a few of them satisfies the rest.
    """
    if not len(excesses):
        return 0
    for b in range(len(bins)):
        bins[b] = 0
    scale, worst = _BINS / most, 0
    for c in range(len(excesses)):
        bins[_bin(excesses[c] * scale)] += 1
        worst = c if excesses[c] > excesses[worst] else worst
    cut, pool = _BINS + 1, -1
    while cut > 0 and (pool < wanted - 1 or cut > _bin(serious * scale)):
        cut -= 1
        pool += bins[cut]
    picks[0], count, credit = worst, 1, 0
    for c in range(len(excesses)):
        credit += min(wanted - 1, pool) * ((_bin(excesses[c] * scale) >= cut) & (c != worst))
        if credit >= pool > 0:
            picks[count] = c
            count, credit = count + 1, credit - pool
    return count


@compiled()
def _bin(place: float) -> int:
    return int(max(0.0, min(float(_BINS), place)))
