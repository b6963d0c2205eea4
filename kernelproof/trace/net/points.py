"""Small sets of points at which a misreading would show: every scale, and every branch."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import evaluate_vectors, to_float
from kernelproof.numeric.spaces import contains_rows, space_of

SIZE = 4  # points in a set
_DECADES = range(-8, 9)
_MOST_CONDITIONS = 24
_MOST_CONSTANTS = 6
_NEGLIGIBLE = 1e-13  # libraries take a number near the precision of floats for 0
_CUTS, _ROUNDS = 64, 4  # of the search for the place where a condition changes its answer


def usual_sets(domain: Domain, dimension: int) -> list[Floats]:
    return [space_of(domain, dimension).sample(6, scale) for scale in (1, 0.1, 8)]


def telling_sets(formula: Expr, domain: Domain, dimension: int, is_wide: bool) -> Floats:
    """Sets of `SIZE` rows, one after another. Without `is_wide`, the scales are left out."""
    tests = list(
        islice((n for n in tree.walk(formula) if isinstance(n, tree.Where)), _MOST_CONDITIONS)
    )
    conditions = [tree.Where(t.relations, t.operands, tree.ONE, tree.ZERO) for t in tests]
    scaled = _at_each_scale(formula, domain, dimension) if is_wide else ()
    sets = _inside(domain, [*_with_ties(conditions, domain, dimension), *scaled])
    if not sets:
        return np.empty((0, SIZE, dimension))
    edges = (_astride(c, np.array(sets)) for c in conditions if c.relations[0] not in ("==", "!="))
    return np.array(sets + _inside(domain, [edge for edge in edges if edge is not None]))


def _inside(domain: Domain, sets: list[Floats]) -> list[Floats]:
    rounded = (np.round(rows) if domain.integer else rows for rows in sets)
    distinct = {rows.tobytes(): rows for rows in rounded}.values()
    return [rows for rows in distinct if contains_rows(domain, rows).all()]


def _constants(expr: Expr) -> list[float]:
    return [to_float(node.value) for node in tree.walk(expr) if isinstance(node, tree.Number)]


def _at_each_scale(formula: Expr, domain: Domain, dimension: int) -> Iterator[Floats]:
    """A length scale beyond the usual decades shows as a constant, or as the root of one."""
    space = space_of(domain, dimension)
    powers = {math.log10(c) for c in _constants(formula) if 1e-60 < c < 1e60}
    far = {round(p * share) for p in powers for share in (1, -1, 0.5, -0.5)} - {*_DECADES}
    for decade in (*_DECADES, *sorted(far, key=abs)[:12]):
        yield space.sample(SIZE, 10.0**decade, np.random.default_rng(abs(decade)))
    rows = space.sample(SIZE)
    for closeness in (1e-1, 1e-2, 1e-3):
        yield space.confine(rows[0] + closeness * (rows - rows[0]))


def _with_ties(
    conditions: list[Expr] | list[tree.Where], domain: Domain, dimension: int
) -> Iterator[Floats]:
    """Coordinates that equal 0, each other, or a constant of some condition."""
    rows = space_of(domain, dimension).sample(SIZE)
    is_odd = (np.arange(SIZE)[:, None] // 2 + np.arange(dimension)) % 2 == 1
    yield np.where(is_odd, rows[0], rows)
    constants = _constants(tree.Vector(tuple(conditions)))[:_MOST_CONSTANTS]
    for value in dict.fromkeys([0.0, *constants, *(-c for c in constants)]):
        yield np.vstack([np.full(dimension, value), rows[1:]])
        yield np.where(is_odd, value, rows)


def _astride(condition: Expr, sets: Floats) -> Floats | None:
    """Two pairs, one on each side of a condition and close to where its answer changes."""
    pairs = np.stack(np.broadcast_arrays(sets[:, :, None], sets[:, None]), axis=-2)
    pairs = pairs.reshape(-1, 2, sets.shape[-1])
    pairs = pairs[np.argsort(abs(pairs).max(axis=(1, 2)), kind="stable")]

    def answers(pairs: Floats) -> Floats:
        return evaluate_vectors(condition, pairs[:, 0], pairs[:, 1])[:, 0]

    found = answers(pairs)
    if 0 not in found or 1 not in found:
        return None
    ends = pairs[[np.argmax(found == 0), np.argmax(found == 1)]]
    for _ in range(_ROUNDS):
        line = np.linspace(ends[0], ends[1], _CUTS)
        first = max(int(np.argmax(answers(line) == 1)), 1)
        ends = line[first - 1 : first + 1]
    is_lost = ((ends != 0) & (abs(ends) < _NEGLIGIBLE)).any()
    return None if is_lost else ends.reshape(SIZE, -1)
