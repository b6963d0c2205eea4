"""Blocks of a formula's Gram matrix, in NumPy and SciPy.

What depends on one point is computed once per point, and inner products and distances come from a
library, with no array of every pair's coordinates. `numeric.floats` does the rest.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Call, Expr, Reduce
from kernelproof.numeric.floats import Evaluation
from kernelproof.tiles import patterns, products
from kernelproof.tiles.code import Indexes, Reals
from kernelproof.tiles.points import Rows, dense, evaluate_rows

_ENTRIES = 1 << 16  # of a temporary array, which then stays in the processor's cache
_BLOCK_ENTRIES = 1 << 19  # of all the pairings that are held at once
_MOST_ARRAYS = 512  # temporary ones; a larger formula gets smaller pieces
_LEAST_ROWS = 16  # of a piece, unless a single pair fills it
_SECONDS_PER_WORK, _OVERHEAD_WORK = 6e-10, 30  # work is that of `Gram.entry_work`
_PASSES_OF_A_FIT = 3  # over its Gram matrix
_LEAST_COUNTED = 256  # rows, since even a few are expanded and copied
_MOST_FITTED_ROWS = 5000  # beyond this the solver's steps, which are hard to foresee, may be many

_Pairing = tuple[Callable[[Rows, Rows], Floats], patterns.Sides]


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
        self._single, self._origin = single, np.zeros(x.shape[1])
        self._width: int = max((tables[node].shape[1] for node in single), default=1)
        self._pairs = max(1, _ENTRIES // self._width // (1 + len(nodes) // _MOST_ARRAYS))

    @property
    def rests_on_products(self) -> bool:
        """Whether matrix products do all that has to be done for each coordinate of each pair."""
        pairs = [pair for pair, _ in self._pairings.values()]
        return self._width == 1 and products.manhattan_distances not in pairs

    def fill(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        most = _BLOCK_ENTRIES // max(1, len(self._pairings))
        height = max(1, min(len(rows), math.isqrt(most)))
        width = max(1, min(most // height, self._pairs // _LEAST_ROWS))
        for first, top in product(range(0, len(columns), width), range(0, len(rows), height)):
            down, across = slice(top, top + height), slice(first, first + width)
            with np.errstate(all="ignore"):
                self._fill_block(rows[down], columns[across], values[down, across])

    def _fill_block(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        """Pairings are quickest in large blocks, and the rest in pieces that stay in the cache."""
        paired = {
            node: pair(*_of_one_width(_taken(self._left[u], rows), _taken(self._right[v], columns)))
            for node, (pair, (u, v)) in self._pairings.items()
        }
        of_x = [node for node in self._single if "x" in node.inputs]
        right = {
            node: dense(self._right[node][columns])[None]
            for node in self._single
            if "z" in node.inputs
        }
        for top in range(0, len(rows), height := max(1, self._pairs // len(columns))):
            down = slice(top, top + height)
            evaluation = Evaluation(self._origin, self._origin, {}, self._slack)
            known = evaluation.values
            known |= {node: dense(self._left[node][rows[down]])[:, None] for node in of_x} | right
            known |= {node: table[down, :, None] for node, table in paired.items()}
            values[down] = evaluation.value(self._expr)[..., 0]


def _taken(table: Rows, rows: Indexes) -> Rows:
    """Rows that follow one another need no copy."""
    return table[rows[0] : rows[-1] + 1] if (np.diff(rows) == 1).all() else table[rows]


def _of_one_width(u: Rows, v: Rows) -> list[Rows]:
    width = max(u.shape[1], v.shape[1])
    return [
        side if side.shape[1] == width else dense(side).repeat(width, axis=1) for side in (u, v)
    ]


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
            found = [(products.squared_distances, patterns.as_difference(gap))]
        case Reduce("norm", (gap,) | (gap, tree.TWO)):
            found = [(products.distances, patterns.as_difference(gap))]
        case _:
            found = [
                (products.squared_distances, patterns.squared_distance(node)),
                (products.manhattan_distances, patterns.manhattan_distance(node)),
            ]
    for pair, sides in found:
        if sides:
            return pair, sides
    sides = patterns.inner_product(node)
    return sides and (products.inner_products, sides)
