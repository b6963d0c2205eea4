"""Newton's method on the weights that lie strictly between their bounds."""

from contextlib import suppress

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky

from kernelproof.formula.functions import Floats
from kernelproof.solver import stand_ins
from kernelproof.solver.problem import LOWER, UPPER, WEIGHT
from kernelproof.tiles.code import Indexes, Reals
from kernelproof.tiles.jit import compiled

# Enough to factor a singular matrix despite rounding. The steps then follow its null space, in
# which the objective is linear, until a bound stops them.
_RIDGES = {8: 1e-12, 4: 2e-6}  # by the bytes of an entry


def descend(gram: Reals, gradient: Reals, groups: Indexes, state: Floats) -> None:
    """Minimise over the free weights in place, fixing each one that reaches a bound."""
    weights, lower, upper = state[WEIGHT], state[LOWER], state[UPPER]
    free = np.flatnonzero((lower < weights) & (weights < upper))
    if len(free) < 2:
        return
    hessian = gram[np.ix_(free, free)].astype(float, copy=False)
    diagonal = abs(hessian.diagonal())
    # A constant added to every entry has no effect while the weights keep their sum.
    shift = np.median(diagonal)
    try:
        factor = cholesky(
            hessian + shift + np.diag(_RIDGES[gram.itemsize] * (diagonal + shift)),
            check_finite=False,
        )
    except LinAlgError:
        return  # an unverified kernel need not be convex; pair steps still descend
    factor = np.ascontiguousarray(factor)
    moved, slopes = weights[free], gradient[free].astype(float)
    moving = np.arange(len(free))
    while len(moving) > 1:
        direction = np.zeros(len(free))
        group = groups[free[moving]]
        downhill = -_centred(slopes[moving], group)
        direction[moving] = _direction(factor, downhill, group)
        bending = hessian @ direction
        descent, curvature = downhill @ direction[moving], direction @ bending
        if not descent > 0:
            break
        bounds = np.where(direction > 0, upper[free], lower[free])
        with np.errstate(all="ignore"):
            room = np.where(direction != 0, (bounds - moved) / direction, np.inf)
        blocked = int(np.argmin(room))
        length = min(room[blocked], descent / curvature if curvature > descent / 16 else 16.0)
        moved = np.clip(moved + length * direction, lower[free], upper[free])
        slopes += length * bending
        if length < room[blocked]:
            break
        moved[blocked] = bounds[blocked]
        factor = _without(factor, int(np.searchsorted(moving, blocked)))
        moving = moving[moving != blocked]
    gradient += (moved - weights[free]) @ gram[free]
    weights[free] = moved


def _centred(values: Reals, groups: Indexes) -> Floats:
    return np.asarray(values - np.bincount(groups, values)[groups] / np.bincount(groups)[groups])


def _direction(factor: Floats, downhill: Floats, groups: Indexes) -> Floats:
    """The Newton step that keeps the sum of each group's weights."""
    members = np.array([groups, 1 - groups] if np.ptp(groups) else [np.ones(len(groups))], float)
    solved = cho_solve((factor.T, True), np.vstack([downhill, members]).T, check_finite=False)
    sums = members @ solved
    with suppress(LinAlgError):  # any direction will do, since the step along it is searched for
        solved[:, 0] -= solved[:, 1:] @ np.linalg.solve(sums[:, 1:], sums[:, 0])
    return _centred(solved[:, 0], groups)


@compiled("contract", entry=True, stand_in=stand_ins.without)
def _without(factor: Floats, gone: int) -> Floats:
    """The upper Cholesky factor of the same matrix less one row and column, by rotations."""
    size = len(factor) - 1
    smaller = np.zeros((size + 1, size))
    for i in range(size + 1):
        for j in range(max(i - 1, 0), size):
            smaller[i, j] = factor[i, j + (j >= gone)]
    for i in range(gone, size):
        top, bottom = smaller[i, i:], smaller[i + 1, i:]
        radius = np.hypot(top[0], bottom[0])
        cosine, sine = top[0] / radius, bottom[0] / radius
        for j in range(len(top)):
            top[j], bottom[j] = (
                cosine * top[j] + sine * bottom[j],
                cosine * bottom[j] - sine * top[j],
            )
    return smaller[:size]
