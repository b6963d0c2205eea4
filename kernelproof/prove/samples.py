"""Quick looks in floats, which only spare the search some dead ends."""

from fractions import Fraction
from functools import lru_cache
from itertools import islice

import numpy as np

from kernelproof.budget import uncounted
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.shapes import least_dimension
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import evaluate_floats, to_float
from kernelproof.numeric.spaces import space_of

MAX_SCREENED_DIMENSION = 2_000
_TOLERANCE = 1e-7
_EXAMPLES = 12
_ORDERS = 4  # of differences; rounding swamps higher ones


def looks_symmetric(formula: Expr, domain: Domain, assumptions: Assumptions) -> bool:
    dimension = domain.dimension or max(2, least_dimension(formula), domain.least_dimension)
    params = _examples(assumptions, tree.parameters(formula), dimension)
    if params is None:
        return True
    points = _points(domain, dimension)
    grams = evaluate_floats(formula, points[:, None], points[None], params)
    with np.errstate(all="ignore"):
        return not (abs(grams - grams.swapaxes(-1, -2)) > _TOLERANCE * (1 + abs(grams))).any()


def looks_monotone(
    profile: Expr, variable: tree.Param, assumptions: Assumptions, dimension: int, skipped: int
) -> bool:
    """Whether, after `skipped` differences, the next ones alternate as a CM function's do."""
    names = tuple(name for name in tree.parameters(profile) if name != variable.name)
    params = _examples(assumptions, names, dimension)
    if params is None or profile.has_unknowns:
        return True
    grid = np.outer([1 / 64, 1 / 8, 1, 4], np.arange(1.0, 13))
    origin = np.zeros(dimension)
    values = evaluate_floats(profile, origin, origin, {**params, variable.name: grid})
    values = values + 0 * grid
    with np.errstate(all="ignore"):
        slack = _TOLERANCE * (1 + abs(values).max(axis=-1, keepdims=True))
        differences = (np.diff(values, skipped + k) * (-1) ** k for k in range(_ORDERS))
        return not any((difference < -slack).any() for difference in differences)


@lru_cache(maxsize=256)
@uncounted
def _examples(
    assumptions: Assumptions, names: tuple[str, ...], dimension: int
) -> dict[str, Floats] | None:
    """Some admitted values of each parameter, along the first of three axes."""
    every = sorted({*names, *assumptions.names} - {"n"})
    found = list(islice(assumptions.examples(every, {"n": Fraction(dimension)}), _EXAMPLES))
    columns = {name: np.array([to_float(row[name]) for row in found]) for name in names}
    return {name: column[:, None, None] for name, column in columns.items()} if found else None


@lru_cache(maxsize=64)
def _points(domain: Domain, dimension: int) -> Floats:
    return space_of(domain, dimension).sample(6, 3, steps=10**6)
