"""Rows so small that their squares underflow, which matters to a formula that divides by a norm."""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from kernelproof.formula import reals, tree
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import evaluate_floats

_TINY = 1e-154  # its square is about the least float with all its digits
_TOLERANCE = 1e-9
_TRIED = 3  # of the smallest rows, as exact values are slow
_BITS = 100

SPOILED = (
    "is so near 0 that its squares underflow, and the kernel's values there would be wrong; "
    "scale it up, or set it to 0"
)


def spoiled_row(formula: Expr, rows: Any) -> int | None:
    """A tiny row at which floats give the formula a wrong value. The rows may be sparse."""
    if not _has_own_sum(formula) or not rows.shape[0]:
        return None
    sizes = abs(rows) @ np.ones(rows.shape[1])
    tiny = np.flatnonzero((sizes > 0) & (sizes < _TINY))
    for index in tiny[np.argsort(sizes[tiny])][:_TRIED]:
        row = rows[[index]]
        x = (row if isinstance(row, np.ndarray) else row.toarray())[0]
        if any(_is_wrong(formula, x, z) for z in (x, x / sizes[index] / 2)):  # k(x, x) may be lucky
            return int(index)
    return None


@lru_cache(maxsize=256)
def _has_own_sum(formula: Expr) -> bool:
    """Over the coordinates of one point, as in norm(x)."""
    return any(
        isinstance(node, tree.Reduce) and len(node.inputs) == 1 for node in tree.walk(formula)
    )


def _is_wrong(formula: Expr, x: Floats, z: Floats) -> bool:
    left, right = (list(map(Fraction, point.tolist())) for point in (x, z))
    with suppress(reals.Undefined, reals.Undecided, OverflowError), reals.precision(_BITS):
        low, high = map(float, reals.bounds(evaluate_exact(formula, left, right, {})))
        slack = _TOLERANCE * max(abs(low), abs(high), 1)
        return not low - slack <= evaluate_floats(formula, x, z) <= high + slack
    return False
