"""Newton's method on the weights that lie strictly between their bounds."""

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky

from kernelproof.formula.functions import Floats
from kernelproof.tiles.code import Reals
from kernelproof.tiles.jit import compiled

# Enough to factor a singular matrix despite rounding. The steps then follow its null space, in
# which the objective is linear, until a bound stops them.
_RIDGE = 1e-12


def descend(gram: Reals, gradient: Reals, weights: Floats, lower: Floats, upper: Floats) -> None:
    """Minimise over the free weights in place, fixing each one that reaches a bound."""
    free = np.flatnonzero((lower < weights) & (weights < upper))
    if len(free) < 2:
        return
    hessian = gram[np.ix_(free, free)]
    diagonal = abs(hessian.diagonal())
    # A constant added to every entry has no effect while the weights keep their sum.
    shift = np.median(diagonal)
    try:
        factor = cholesky(
            hessian + shift + np.diag(_RIDGE * (diagonal + shift)), check_finite=False
        )
    except LinAlgError:
        return  # an unverified kernel need not be convex; pair steps still descend
    factor = np.ascontiguousarray(factor)
    moved, slopes = weights[free], gradient[free]
    moving = np.arange(len(free))
    while len(moving) > 1:
        direction = np.zeros(len(free))
        direction[moving] = _direction(factor, slopes[moving])
        bending = hessian @ direction
        descent, curvature = -(slopes - slopes[moving].mean()) @ direction, direction @ bending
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


def _direction(factor: Floats, slopes: Reals) -> Floats:
    """The Newton step that keeps the sum of the weights."""
    sides = np.column_stack([slopes.mean() - slopes, np.ones(len(slopes))])
    step, spread = cho_solve((factor.T, True), sides, check_finite=False).T
    step = step - spread * (step.sum() / spread.sum())
    return np.asarray(step - step.mean())


@compiled("contract", entry=True)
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
