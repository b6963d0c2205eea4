"""The problems in which a share nu of the rows' weight takes the place of a cost or a width.

Each fixes the sum of the weights, so it starts from weights that have that sum. nu is then at
least the share of rows that are on the wrong side, and at most the share of support vectors.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.solver.dual import solve
from kernelproof.solver.problem import Expansion, Problem, Settings, Solution, duality_gap
from kernelproof.tiles.gram import Gram, Indexes

# Of the longest feature vector: two means that are closer are one point, as for a hard margin.
_TOUCHING = 2e-6
_SAMPLED = 64  # rows that stand for all the others in a first guess
_ROUNDS, _MOST_TIGHTENING = 8, 1000
_ROUNDING = 1e-12
_DRIFT = 0.01  # of the tolerance: the most rounding that the solver leaves in a gradient


def fit_nu_margin(
    gram: Gram, points: Indexes, signs: Floats, weights: Floats, nu: float, settings: Settings
) -> tuple[Expansion, float]:
    """The margin, stretched to lie at 1, and the C with which `fit_margin` would give the same.

    Each class must hold nu/2 of the weight. The status is "unbounded" if the margin has no width.
    """
    caps, groups = weights / weights.mean(), (signs < 0).astype(np.intp)
    total, sides = nu * len(caps) / 2, (signs > 0, signs < 0)
    leads = _mean_similarity(gram, points[sides[0]], points)
    leads -= _mean_similarity(gram, points[sides[1]], points)
    start = np.zeros(len(points))
    for side in sides:
        start[side] = signs[side] * filled(caps[side], total, (signs * leads)[side])
    longest, bounds = _longest(gram, points), signs * caps
    problem = Problem(
        gram,
        points,
        np.zeros(len(points)),
        np.minimum(bounds, 0),
        np.maximum(bounds, 0),
        floor=_floor(total, longest),
        start=start,
        groups=groups,
    )
    solution = _solve_to_scale(problem, settings, longest, _half_gap)
    # Short of the optimum the levels may cross, and the support vectors' mean margin stands in.
    width = max(_half_gap(solution), solution.objective / total) or 1.0
    width = 1.0 if solution.status == "unbounded" else width
    margin = _expansion(
        points,
        solution.weights / width,
        sum(solution.biases) / (2 * width),
        (2 * total - solution.objective / width) / width,
        duality_gap(problem, solution) / width**2,
        solution,
    )
    return margin, 1 / (width * weights.mean())


def fit_nu_tube(
    gram: Gram, points: Indexes, targets: Floats, penalties: Floats, nu: float, settings: Settings
) -> tuple[Expansion, float]:
    """Like `fit_tube`, but it finds the tube's half-width too."""
    offset, zeros = float(np.median(targets)), np.zeros(len(points))
    total = nu * float(penalties.sum()) / 2
    up, down = filled(penalties, total, -targets), filled(penalties, total, targets)
    problem = Problem(
        gram,
        np.tile(points, 2),
        np.tile(offset - targets, 2),
        np.concatenate([zeros, -penalties]),
        np.concatenate([penalties, zeros]),
        repeats_points=True,
        start=np.concatenate([up, -down]),
        groups=np.repeat([0, 1], len(points)),
    )
    solution = solve(problem, settings)
    weights, bias = solution.weights.reshape(2, -1).sum(axis=0), sum(solution.biases) / 2 + offset
    gap = duality_gap(problem, solution)
    tube = _expansion(points, weights, bias, -solution.objective, gap, solution)
    return tube, max(0.0, -_half_gap(solution))


def fit_region(
    gram: Gram, points: Indexes, weights: Floats, nu: float, settings: Settings
) -> tuple[Expansion, bool]:
    """A function that is negative on at most nu of the weight, and whether it is not just 0."""
    total, zeros = nu * float(weights.sum()), np.zeros(len(points))
    start = filled(weights, total, _mean_similarity(gram, points, points))
    longest = _longest(gram, points)
    problem = Problem(gram, points, zeros, zeros, weights, _floor(total, longest), start=start)
    # The tolerance is LIBSVM's, unless the scores are too small for that.
    unit = min(1.0, longest)
    solution = _solve_to_scale(problem, settings, unit, lambda found: min(unit, -found.bias))
    bias, is_clear = solution.bias, solution.status != "unbounded"
    if solution.status == "converged":
        # Rows on the boundary are inside, wherever the tolerance and rounding have left them.
        level = float(solution.gradient[solution.weights < weights].min(initial=-bias))
        bias = _DRIFT * settings.tolerance * min(unit, level) - level
    gap = duality_gap(problem, solution)
    region = _expansion(points, solution.weights, bias, -solution.objective, gap, solution)
    return (region if is_clear else replace(region, status="converged")), is_clear


def _solve_to_scale(
    problem: Problem, settings: Settings, guess: float, scale_of: Callable[[Solution], float]
) -> Solution:
    """The tolerance is a share of a scale, such as the margin, that only a solution shows."""
    steps, tolerance = 0, settings.tolerance * guess
    for _ in range(_ROUNDS):
        left = None if settings.max_steps is None else settings.max_steps - steps
        solution = solve(problem, replace(settings, tolerance=tolerance, max_steps=left))
        solution = replace(solution, steps=(steps := steps + solution.steps))
        is_enough = tolerance <= (needed := settings.tolerance * scale_of(solution))
        # What rounding kept from too fine a tolerance may still meet the one that is needed.
        is_final = {"converged": is_enough, "lost_precision": not is_enough}
        if is_final.get(solution.status, True):
            return solution
        tolerance = max(0.8 * needed, tolerance / _MOST_TIGHTENING)
        problem = replace(problem, start=solution.weights)
    return replace(solution, status="lost_precision")


def _floor(total: float, longest: float) -> float:
    """An objective below this shows that the fitted function is constant, to within rounding."""
    return (_TOUCHING * total) ** 2 * longest / 2


def _half_gap(solution: Solution) -> float:
    """By how much the first group's level of the gradient is above the mean of the two."""
    first, second = solution.biases
    return (second - first) / 2


def filled(caps: Floats, total: float, ranks: Floats) -> Floats:
    """Weights that add up to `total`, and reach their caps in the order of `ranks`."""
    order, weights = np.argsort(ranks, kind="stable"), np.empty(len(caps))
    caps = caps[order]
    left, noise = total - (caps.cumsum() - caps), _ROUNDING * total
    weights[order] = np.where(left <= noise, 0, np.where(left >= caps - noise, caps, left))
    return weights


def _mean_similarity(gram: Gram, members: Indexes, points: Indexes) -> Floats:
    """Of each point to a sample of the members. The least alike are the likely support vectors."""
    sample = members[:: 1 + len(members) // _SAMPLED]
    return np.asarray(gram.product(sample, np.full((len(sample), 1), 1 / len(sample)), points)[0])


def _longest(gram: Gram, points: Indexes) -> float:
    """The largest squared length of a feature vector."""
    return max(float(abs(gram.diagonal[points]).max()), 1e-100)


def _expansion(
    points: Indexes, weights: Floats, bias: float, dual: float, gap: float, solution: Solution
) -> Expansion:
    used = np.flatnonzero(weights)
    return Expansion(points[used], weights[used], bias, dual, gap, solution.status, solution.steps)
