"""Witnesses for a table: few items, with small whole weights."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import numpy as np

from kernelproof.budget import Budget, OutOfBudget
from kernelproof.errors import EvidenceError
from kernelproof.falsify.weights import lowest_terms, roundings
from kernelproof.formula.functions import Floats
from kernelproof.logic.matrices import NegativeDirection, decompose, quadratic_form
from kernelproof.logic.tables.similarities import Ruling, Table, TableWitness, rule_by_witness
from kernelproof.tables.subsets import failing_sets, lowest_eigenvector

_SHRINKING_WORK = 500_000
_SMALL_WEIGHT = 9
_EXACT_CHECKS = 4  # of weights that look negative in floats
_FLOAT_WEIGHTS = 10**18
_EXACT_WEIGHTS = 10**1900  # a saved witness must stay short enough to be read back


def refute_beyond(table: Table, margins: Floats) -> Ruling | None:
    """A refutation that survives adding `margins` to the diagonal, if floats can find one."""
    diagonal = table.floats.diagonal() + margins
    if diagonal.min() < 0:
        return _ruling(table, [int(diagonal.argmin())], [1])
    # A zero on the diagonal takes the table's own scale, so that its weight stays moderate.
    scales = np.sqrt(np.where(diagonal > 0, diagonal, abs(table.floats).max() or 1))
    with np.errstate(over="ignore"):
        balanced = table.symmetric_floats / scales
        balanced /= scales[:, None]
    np.clip(balanced, -1e100, 1e100, out=balanced)
    np.fill_diagonal(balanced, 1)
    pair = _beside_a_zero(balanced, diagonal)
    found = []
    for rows in [pair] if pair else failing_sets(balanced):
        part = balanced[np.ix_(rows, rows)]
        np.fill_diagonal(part, diagonal[rows] > 0)
        if ruling := _refute_on(table, rows, part, scales[rows]):
            found.append(ruling)
            if _largest_weight(ruling) <= _SMALL_WEIGHT:
                break
    return min(found, key=_largest_weight, default=None)


def refute_along(table: Table, direction: NegativeDirection) -> Ruling | None:
    """A refutation from exact weights, for a failure too slight to be seen in floats."""
    weights = {row: weight for row, weight in enumerate(direction.vector) if weight}
    budget = Budget(_SHRINKING_WORK)
    with suppress(OutOfBudget):
        for dropped in list(weights):
            rows = [row for row in weights if row != dropped]
            budget.spend(len(rows) ** 2)
            outcome = decompose(table.symmetric_part(rows), budget)
            if isinstance(outcome, NegativeDirection):
                weights = {row: a for row, a in zip(rows, outcome.vector, strict=True) if a}
    part = table.submatrix(list(weights))
    for whole in roundings(list(weights.values()), _sizes(_EXACT_WEIGHTS)):
        if quadratic_form(part, list(map(Fraction, whole))) < 0:
            return _ruling(table, list(weights), whole)
    return None


def _refute_on(table: Table, rows: list[int], part: Floats, scales: Floats) -> Ruling | None:
    direction = lowest_eigenvector(part) / scales
    candidates = roundings(list(map(Fraction, direction)), _sizes(_FLOAT_WEIGHTS))
    promising = (w for w in candidates if _looks_negative(part, scales, w))
    rulings = (_ruling(table, rows, weights) for weights in islice(promising, _EXACT_CHECKS))
    return next(filter(None, rulings), None)


def _largest_weight(ruling: Ruling) -> Fraction:
    assert ruling.witness is not None
    return max(map(abs, ruling.witness.coefficients))


def _beside_a_zero(balanced: Floats, diagonal: Floats) -> list[int] | None:
    """An item of length 0, and another to which it is not orthogonal."""
    for row in np.flatnonzero(diagonal == 0):
        sizes = abs(balanced[row])
        sizes[row] = 0
        if sizes.any():
            return sorted([int(row), int(sizes.argmax())])
    return None


def _looks_negative(part: Floats, scales: Floats, weights: Sequence[int]) -> bool:
    vector = np.array(weights, dtype=float) * (scales / scales.max())
    return bool(vector @ part @ vector < -np.finfo(float).eps * (vector @ vector))


def _sizes(limit: int) -> Iterator[int]:
    """Of the largest weight, rising from 1."""
    size = 1
    while size <= limit:
        yield size
        size = size + 1 if size < 20 else size * 3 // 2 if size < _FLOAT_WEIGHTS else size * 10**9


def _ruling(table: Table, rows: Sequence[int], weights: Sequence[int]) -> Ruling | None:
    used = {row: Fraction(a) for row, a in zip(rows, lowest_terms(weights), strict=True) if a}
    witness = TableWitness("negative", tuple(used), (), tuple(used.values()))
    try:
        return rule_by_witness(table, witness)
    except EvidenceError:
        return None
