"""Blocks of a formula's Gram matrix, in NumPy and SciPy.

What depends on one point is computed once per point, and inner products and distances come from a
library, with no array of every pair's coordinates. `numeric.floats` does the rest.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from scipy.spatial.distance import cdist

from kernelproof.formula import tree
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Call, Expr, Reduce
from kernelproof.numeric.floats import Evaluation
from kernelproof.tiles import patterns
from kernelproof.tiles.code import Indexes, Reals
from kernelproof.tiles.points import Rows, dense, evaluate_rows

_ENTRIES = 1 << 16  # of a temporary array, which then stays in the processor's cache
_MOST_ARRAYS = 512  # of that size; a larger formula gets smaller pieces
_LEAST_ROWS = 16  # of a piece, unless a single pair fills it
_SECONDS_PER_WORK, _OVERHEAD_WORK = 6e-10, 30  # work is that of `Gram.entry_work`
_PASSES_OF_A_FIT = 3  # over its Gram matrix
_LEAST_COUNTED = 256  # rows, since even a few are expanded and copied
_MOST_FITTED_ROWS = 5000  # beyond this the solver's steps, which are hard to foresee, may be many

_Pairing = tuple[Callable[[Floats, Floats], Floats], patterns.Sides]


class PlainBlocks:
    def __init__(self, expr: Expr, x: Rows, z: Rows, slack: float) -> None:
        self._expr, self._slack = from_the_start(expr, x.shape[1]), slack
        pairing_of = cache(_pairing)

        def parts(node: Expr) -> Sequence[Expr]:
            return node.children if len(node.inputs) == 2 and not pairing_of(node) else ()

        nodes = list(tree.walk(self._expr, parts))
        self._pairings = {node: found for node in nodes if (found := pairing_of(node))}
        single = [node for node in nodes if len(node.inputs) == 1]
        sides = [sides for _, sides in self._pairings.values()]
        of_x = [tree.X, *(u for u, _ in sides), *(node for node in single if "x" in node.inputs)]
        of_z = [tree.Z, *(v for _, v in sides), *(node for node in single if "z" in node.inputs)]
        self._left = _tables(of_x, x, slack, {tree.X: x})
        mirrored = {tree.swap_inputs(u): table for u, table in self._left.items() if x is z}
        self._right = _tables(of_z, z, slack, mirrored | {tree.Z: z})
        tables = self._left | self._right
        width = max((tables[node].shape[1] for node in single), default=1)
        self._pairs = max(1, _ENTRIES // width // (1 + len(nodes) // _MOST_ARRAYS))

    def fill(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        width = max(1, min(len(columns), self._pairs // _LEAST_ROWS))
        height = self._pairs // width
        for first in range(0, len(columns), width):
            across = slice(first, first + width)
            right = {node: dense(table[columns[across]]) for node, table in self._right.items()}
            for top in range(0, len(rows), height):
                down = slice(top, top + height)
                left = {node: dense(table[rows[down]]) for node, table in self._left.items()}
                with np.errstate(all="ignore"):
                    values[down, across] = self._piece(left, right)

    def _piece(self, left: dict[Expr, Floats], right: dict[Expr, Floats]) -> Floats:
        evaluation = Evaluation(left[tree.X], right[tree.Z], {}, self._slack)
        known = evaluation.values
        known |= {node: table[:, None] for node, table in left.items() if node.inputs}
        known |= {node: table[None] for node, table in right.items() if node.inputs}
        for node, (pair, (u, v)) in self._pairings.items():
            width = max(left[u].shape[1], right[v].shape[1])
            sides = (np.broadcast_to(side, (len(side), width)) for side in (left[u], right[v]))
            known[node] = pair(*sides)[..., None]
        return evaluation.value(self._expr)[..., 0]


def seconds_for(x: Rows, z: Rows, entry_work: float) -> float:
    """Roughly how long a job on these points takes in NumPy. With `x is z`, that is a fit."""
    if x is z and x.shape[0] > _MOST_FITTED_ROWS:
        return math.inf
    entries = max(x.shape[0], _LEAST_COUNTED) * max(z.shape[0], _LEAST_COUNTED)
    passes = _PASSES_OF_A_FIT if x is z else 1
    work = _OVERHEAD_WORK + max(entry_work, x.shape[1])
    return float(passes * entries * work * _SECONDS_PER_WORK)


def _tables(
    nodes: list[Expr], points: Rows, slack: float, known: dict[Expr, Rows]
) -> dict[Expr, Rows]:
    return {
        node: known[node] if node in known else evaluate_rows(node, points, slack)
        for node in dict.fromkeys(nodes)
    }


def _pairing(node: Expr) -> _Pairing | None:
    """The function of u(x) and v(z) that gives the node's value for all pairs."""
    match node:
        case _ if len(node.inputs) < 2:
            return None
        case Call("^", (Reduce("norm", (gap,) | (gap, tree.TWO)), tree.TWO)):
            found = [("sqeuclidean", patterns.as_difference(gap))]
        case Reduce("norm", (gap,) | (gap, tree.TWO)):
            found = [("euclidean", patterns.as_difference(gap))]
        case _:
            found = [
                ("sqeuclidean", patterns.squared_distance(node)),
                ("cityblock", patterns.manhattan_distance(node)),
            ]
    for metric, sides in found:
        if sides:
            return partial(cdist, metric=metric), sides
    sides = patterns.inner_product(node)
    return sides and (np.inner, sides)
