"""The regression problem: errors within a tube of half-width epsilon are free."""

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.solver.dual import solve
from kernelproof.solver.problem import Expansion, Problem, Settings, duality_gap
from kernelproof.tiles.gram import Gram, Indexes


def tube_problem(
    gram: Gram, points: Indexes, targets: Floats, penalties: Floats, epsilon: float
) -> Problem:
    """Each point has two variables: one that pulls the function up, and one that pulls it down."""
    zeros = np.zeros(len(points))
    return Problem(
        gram,
        np.tile(points, 2),
        np.concatenate([epsilon - targets, -epsilon - targets]),
        np.concatenate([zeros, -penalties]),
        np.concatenate([penalties, zeros]),
        repeats_points=True,
    )


def fit_tube(
    gram: Gram,
    points: Indexes,
    targets: Floats,
    penalties: Floats,
    epsilon: float,
    settings: Settings,
) -> Expansion:
    # The bias absorbs a common offset, which would otherwise cost the gradient its digits.
    offset = float(np.median(targets))
    problem = tube_problem(gram, points, targets - offset, penalties, epsilon)
    solution = solve(problem, settings)
    weights = solution.weights.reshape(2, -1).sum(axis=0)
    used = np.flatnonzero(weights)
    return Expansion(
        points[used],
        weights[used],
        solution.bias + offset,
        -solution.objective,
        duality_gap(problem, solution),
        solution.status,
        solution.steps,
    )
