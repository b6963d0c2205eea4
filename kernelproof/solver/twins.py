"""Solve for repeated rows once, as categorical data has many of them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.solver.problem import Problem, Solution


def solve_merged(problem: Problem, solve: Callable[[Problem], Solution]) -> Solution:
    """Variables that differ only in the size of their interval become one, whose weight they then
    share in proportion. Each interval must end at 0."""
    if (twins := problem.gram.twins) is None:
        return solve(problem)
    groups = np.zeros(len(problem.points)) if problem.groups is None else problem.groups
    keys = np.array([twins[problem.points], problem.linear, problem.upper > 0, groups])
    order = np.lexsort(keys[::-1])
    is_first = np.r_[True, np.diff(keys[:, order]).any(axis=0)]
    firsts, owner = order[is_first], np.empty_like(order)
    owner[order] = is_first.cumsum() - 1

    def summed(values: Floats) -> Floats:
        return np.bincount(owner, values).astype(float)

    merged = replace(
        problem,
        points=twins[problem.points[firsts]],
        linear=problem.linear[firsts],
        lower=summed(problem.lower),
        upper=summed(problem.upper),
        start=None if problem.start is None else summed(problem.start),
        groups=None if problem.groups is None else problem.groups[firsts],
        known=None,
    )
    solution, ends = solve(merged), merged.lower + merged.upper
    shares = np.divide(solution.weights, ends, out=np.zeros(len(ends)), where=ends != 0)
    weights = shares[owner] * (problem.lower + problem.upper)
    return replace(solution, weights=weights, gradient=solution.gradient[owner])
