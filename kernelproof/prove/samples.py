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
_CROWD = 28  # points
_MAX_CROWDED_DIMENSION = 50
_DEPTH = 1e-5  # of an eigenvalue below 0, as a share of the largest entry
_NOISE_MARGIN = 1000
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


def fails_on_a_crowd(
    formula: Expr, domain: Domain, assumptions: Assumptions, conditional: bool
) -> bool:
    """Whether a Gram matrix has an eigenvalue far below what rounding could explain.

    It has more points than the exact screen, and needs no value that balls cannot decide.
    """
    dimension = domain.dimension or max(2, least_dimension(formula), domain.least_dimension)
    params = _examples(assumptions, tree.parameters(formula), dimension)
    if params is None or dimension > _MAX_CROWDED_DIMENSION or tree.opaque_functions(formula):
        return False
    # Extreme scales bring points so close that a formula cancels to nothing but its rounding.
    is_usual = np.ones(len(next(iter(params.values()), [0])), dtype=bool)
    for size in (abs(values.ravel()) for values in params.values()):
        is_usual &= (size == 0) | ((size >= 0.1) & (size <= 10))
    chosen = np.flatnonzero(is_usual)[:: _EXAMPLES // 2]
    params = {name: values[chosen, None] for name, values in params.items()}
    points = _crowds(domain, dimension)

    def grams_at(at: Floats) -> Floats:
        return evaluate_floats(formula, at[:, :, None], at[:, None], params)

    with np.errstate(all="ignore"):
        grams = grams_at(points) + np.zeros((len(chosen), len(points), _CROWD, _CROWD))
        is_known = np.isfinite(grams.diagonal(axis1=-1, axis2=-2))
        pairs = is_known[..., None] & is_known[..., None, :]
        grams = np.where(pairs, grams, 0)
        is_usable = np.isfinite(grams).all(axis=(-1, -2)) & (is_known.all(-1) | (not conditional))
        tested = np.where(np.expand_dims(is_usable, (-1, -2)), grams, 0)
        size = abs(tested).max(axis=(-1, -2))
        tested = tested / np.maximum(size, 1e-300)[..., None, None]
        if conditional:
            tested = tested - tested.mean(-1, keepdims=True)
            tested = tested - tested.mean(-2, keepdims=True)
        depth = -np.linalg.eigvalsh(tested)[..., 0]
        is_deep = (depth > _DEPTH) & (size > _DEPTH)
        if not is_deep.any() or domain.integer:
            return bool(is_deep.any())
        # A nudge changes next to nothing in the values, but draws their rounding errors afresh.
        noise = np.where(pairs, abs(grams_at(points * (1 - 2.0**-44)) - grams), 0)
        return bool((is_deep & (depth * size > _NOISE_MARGIN * noise.max(axis=(-1, -2)))).any())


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
def _crowds(domain: Domain, dimension: int) -> Floats:
    space = space_of(domain, dimension)
    return np.stack([space.sample(_CROWD, scale, steps=13) for scale in (1.3, 5.2)])


@lru_cache(maxsize=64)
def _points(domain: Domain, dimension: int) -> Floats:
    return space_of(domain, dimension).sample(6, 3, steps=10**6)
