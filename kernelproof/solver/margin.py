"""The maximum-margin problem for two classes, with a soft margin or a hard one."""

from dataclasses import replace

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.solver.dual import solve
from kernelproof.solver.problem import Expansion, Problem, Settings, Solution, duality_gap
from kernelproof.tiles.gram import Gram, Indexes
from kernelproof.tiles.points import Rows, dense
from kernelproof.tiles.rows import RowError

# A hard margin is a soft one with C = _HARD / (the largest k(x, x)). Convex hulls at distance d
# keep the dual objective below 2/d^2, so one that passes C/2 shows that they are within 2e-6 of
# the longest feature vector's length, which is about all that float64 resolves. Any weight that
# reaches C takes the optimum past C/2, so a solution short of that is the hard-margin one.
_HARD = 1e12
_NEGLIGIBLE_SHARE = 1e-7
_TERMS_SHOWN = 4


class NotSeparableError(RowError):
    """No hard margin exists.

    Each of `mixtures` maps rows of one class to shares that sum to 1. In feature space the two
    weighted means are the same point. With the linear kernel, that is `point`.
    """

    mixtures: list[dict[int, float]]
    point: Floats | None


def margin_problem(gram: Gram, points: Indexes, signs: Floats, penalties: Floats) -> Problem:
    bounds = signs * penalties
    return Problem(gram, points, -signs, np.minimum(bounds, 0), np.maximum(bounds, 0))


def fit_margin(
    gram: Gram,
    points: Indexes,
    signs: Floats,
    penalties: Floats,
    settings: Settings,
    start: Floats | None = None,
) -> Expansion:
    """`penalties` holds each point's C: all finite, or all infinite for a hard margin."""
    hard, floor = np.isinf(penalties).all(), -np.inf
    if hard:
        bound = _HARD / max(float(abs(gram.diagonal[points]).max()), 1e-100)
        penalties, floor = np.full(len(points), bound), -bound / 2
    problem = replace(margin_problem(gram, points, signs, penalties), floor=floor, start=start)
    solution = solve(problem, settings)
    dual = -solution.objective
    gap = _hard_gap(solution, signs, dual) if hard else duality_gap(problem, solution)
    used = np.flatnonzero(solution.weights)
    weights = solution.weights[used]
    return Expansion(
        points[used], weights, solution.bias, dual, gap, solution.status, solution.steps
    )


def _hard_gap(solution: Solution, signs: Floats, dual: float) -> float:
    """The primal needs every margin to be 1 or more, so stretch the hyperplane until they are."""
    least = 1 + float((signs * (solution.gradient + solution.bias)).min())
    squared_norm = float(solution.weights @ (solution.gradient + signs))
    return max(0.0, squared_norm / (2 * least**2) - dual) if least > 0 else np.inf


def not_separable(margin: Expansion, labels: list[object], rows: Rows | None) -> NotSeparableError:
    """The error for an unbounded margin. Give the data's `rows` if they are the features."""
    mixtures, terms, named = [], [], []
    for sign in (1, -1):
        shares = np.maximum(sign * margin.weights, 0)
        shares /= shares.sum()
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > _NEGLIGIBLE_SHARE)]
        mixtures.append({int(margin.points[i]): float(shares[i]) for i in order})
        shown = [f"{shares[i]:.4g} × {{}}" for i in order[:_TERMS_SHOWN]]
        rest = [f"{len(order) - _TERMS_SHOWN} more rows"] * (len(order) > _TERMS_SHOWN)
        terms.append(" + ".join(shown + rest))
        named += list(margin.points[order[:_TERMS_SHOWN]])
    point, place = None, "a point in feature space"
    if rows is not None:
        corners = dense(rows[margin.points])
        point = shares @ corners
        rounded = np.where(abs(point) > 1e-6 * abs(corners).max(axis=0), point, 0.0)
        listed = [f"{value:.5g}" for value in rounded[:12]] + ["..."] * (len(point) > 12)
        place = f"the point ({', '.join(listed)})"
    first, second = (str(label).replace("{}", "{ }") for label in labels)
    error = NotSeparableError(
        f"the classes {first} and {second} are not separable with this kernel, so there is no hard "
        f"margin; use a finite C. To within rounding, their convex hulls share {place}:\n"
        f"  in class {first}, it is {terms[0]}\n  in class {second}, it is {terms[1]}",
        named,
    )
    error.mixtures, error.point = mixtures, point
    return error
