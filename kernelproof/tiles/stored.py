"""Whole Gram matrices, for a search that solves many problems on the same points."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.tiles.cache import combine, gather
from kernelproof.tiles.code import PADDING, WIDTH, Op, Pairing, Reals
from kernelproof.tiles.compiler import Program
from kernelproof.tiles.gram import CompiledGram, Gram, Indexes

_TILE = 3 * WIDTH
_FILLING_WORK = 150  # of writing a number to fresh memory, in the units of `Gram.entry_work`
_SAMPLE = 64  # rows, and as many columns
_LEAST_CONTRAST = 1e-4  # of which float32 keeps three digits

Tile = tuple[int, int]  # its first row and its first column
TileValues = Callable[[Tile], Reals]


class StoredGram(Gram):
    """Every entry, computed in float64 and then rounded to float32. Sums are taken in float64."""

    real = np.float32

    def __init__(self, source: Gram, table: Reals, tile_values: TileValues | None = None) -> None:
        """`table`, from `empty_table`, is overwritten. Fresh memory is slower to fill."""
        super().__init__(source.workers, symmetric=True)
        self._source, self.table = source, table
        table = table[:, : len(table)]

        def store(tile: Tile) -> bool:
            rows, columns = (slice(start, start + _TILE) for start in tile)
            values = tile_values(tile) if tile_values else source.block(*_indexes(tile, len(table)))
            with np.errstate(over="ignore"):
                table[rows, columns] = rounded = values.astype(np.float32)
            table[columns, rows] = rounded.T
            return bool(np.isfinite(rounded).all())

        self.is_finite = all(self.workers.map(store, _tiles(len(table))))

    @cached_property
    def keeps_contrast(self) -> bool:
        """False if the entries are so alike that rounding takes much of their differences."""
        size, step = len(self.table), 1 + len(self.table) // _SAMPLE
        sample = self.table[::step, 1:size:step].astype(float)
        middle = np.median(sample)
        return bool(np.median(abs(sample - middle)) >= _LEAST_CONTRAST * abs(middle))

    @property
    def diagonal(self) -> Floats:
        return self._source.diagonal

    @property
    def rounding(self) -> float:
        return super().rounding / 4  # one rounding, as it is on average

    def fill(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        gather(self.table, rows, columns, values)

    def block(self, rows: Indexes, columns: Indexes) -> Reals:
        return self._unchecked_block(rows, columns)

    def accumulate(self, rows: Indexes, weights: Floats, columns: Indexes, sums: Floats) -> None:
        combine(self.table, rows, np.ascontiguousarray(weights), columns, sums)


class SharedPairings:
    """The inner products and distances of a formula, kept for others that have the same ones."""

    def __init__(self, gram: CompiledGram) -> None:
        self._program, code = gram.program, gram.program.code
        self._size = len(gram.diagonal)
        copies = [
            gram.running(
                code._replace(
                    instructions=np.array([[Op.AFFINE, code.registers - 1, -1 - k, 0, 0]], np.intp),
                    numbers=np.array([[1.0, 0.0, 0.0]]),
                )
            )
            for k in range(len(code.pairings))
        ]

        def compute(tile: Tile) -> Reals:
            rows, columns = _indexes(tile, self._size)
            values = np.empty((len(copies), len(rows), len(columns)))
            for copy, plane in zip(copies, values, strict=True):
                copy.fill(rows, columns, plane)
            return values.reshape(-1, len(columns))

        tiles = _tiles(self._size)
        self._tiles = dict(zip(tiles, gram.workers.map(compute, tiles), strict=True))

    def for_formula(self, gram: Gram) -> TileValues | None:
        """The tiles of another formula on the same points, if it has these pairings."""
        if not (isinstance(gram, CompiledGram) and same_pairings(gram.program, self._program)):
            return None
        given = np.full_like(gram.program.code.pairings, -1)
        given[:, 0] = Pairing.GIVEN
        rest = gram.running(gram.program.code._replace(pairings=given))

        def values(tile: Tile) -> Reals:
            rows, columns = _indexes(tile, self._size)
            planes = self._tiles[tile].copy()
            rest.fill(rows, columns, planes)
            return planes[: len(rows)]

        return values


def empty_table(size: int) -> Reals:
    return np.zeros((size, size + -size % PADDING), np.float32)


def pairing_bytes(gram: Gram, uses: int) -> float:
    """What `SharedPairings` would take, or inf if that would not pay for so many formulas."""
    if not isinstance(gram, CompiledGram) or gram.must_wait(np.arange(1), np.arange(1)):
        return np.inf
    count, size = len(gram.program.code.pairings), len(gram.diagonal)
    # The evaluator gives one pairing at a time, for the work of them all.
    pays = (uses - count) * gram.program.pairing_work > count * _FILLING_WORK
    return 4.0 * count * size * (size + _TILE) if pays else np.inf


def same_pairings(first: Program, second: Program) -> bool:
    def inputs(program: Program) -> list[Any]:
        pairings, sides = program.code.pairings, (program.left, program.right)
        dense = [slice(*ends) for ends in pairings[:, 1:3]]
        parts = [side.dense[:, span] for side in sides for span in dense]
        return [pairings, *parts, *(array for side in sides for array in side[1:4])]

    return all(map(np.array_equal, inputs(first), inputs(second)))


def _tiles(size: int) -> list[Tile]:
    """Those on and above the diagonal."""
    return [(top, left) for top in range(0, size, _TILE) for left in range(top, size, _TILE)]


def _indexes(tile: Tile, size: int) -> tuple[Indexes, Indexes]:
    rows, columns = (np.arange(start, min(start + _TILE, size)) for start in tile)
    return rows, columns
