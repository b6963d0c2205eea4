"""Keep rows of a Gram matrix whose entries cost much more to compute than to read back."""

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.tiles.code import Reals
from kernelproof.tiles.gram import Gram, Indexes
from kernelproof.tiles.jit import compiled

_WORTH_KEEPING = 50  # the work of an entry; below this, reading a whole row back saves little
_LEAST_SHARE = 0.1  # of the rows; a smaller cache fills up before the support vectors are known


def with_cache(gram: Gram, points: Indexes, megabytes: float) -> Gram:
    """`gram`, for use among `points` only, with a cache if one of that size would pay."""
    if gram.entry_work < _WORTH_KEEPING:
        return gram
    points = np.unique(points)
    row_bytes = np.dtype(gram.real).itemsize * len(points)
    capacity = int(min(len(points), megabytes * 2**20 / row_bytes))
    return CachedGram(gram, points, capacity) if capacity >= _LEAST_SHARE * len(points) else gram


class CachedGram(Gram):
    """Keeps the first rows that products ask for: the solver returns to a weight many times."""

    def __init__(self, source: Gram, points: Indexes, capacity: int) -> None:
        super().__init__(source.workers, source.symmetric)
        self._source, self._points, self.real = source, points, source.real
        self._rows = np.empty((capacity, len(points)), source.real)
        self._used = 0
        self._slots = np.full(points.max() + 1, -1)
        self._places = np.zeros(points.max() + 1, dtype=np.intp)
        self._places[points] = np.arange(len(points))

    @property
    def diagonal(self) -> Floats:
        return self._source.diagonal

    def fill(self, rows: Indexes, columns: Indexes, values: Reals) -> None:
        slots = self._slots[rows]
        if (missing := slots < 0).any():
            values[missing] = self._source.block(rows[missing], columns)
        _gather(self._rows, slots, self._places[columns], values)

    def accumulate(self, rows: Indexes, weights: Floats, columns: Indexes, sums: Floats) -> None:
        self._keep(rows)
        slots = self._slots[rows]
        if (missing := slots < 0).any():
            self._source.accumulate(rows[missing], weights[missing], columns, sums)
        _combine(self._rows, slots, np.ascontiguousarray(weights), self._places[columns], sums)

    def _keep(self, rows: Indexes) -> None:
        new = np.unique(rows[self._slots[rows] < 0])[: len(self._rows) - self._used]
        if len(new):
            end = self._used + len(new)
            self._source.fill(new, self._points, self._rows[self._used : end])
            self._slots[new], self._used = np.arange(self._used, end), end


def _gather_in_numpy(rows: Reals, slots: Indexes, places: Indexes, values: Reals) -> None:
    values[slots >= 0] = rows[np.ix_(slots[slots >= 0], places)]


def _combine_in_numpy(
    rows: Reals, slots: Indexes, weights: Floats, places: Indexes, sums: Floats
) -> None:
    kept = np.flatnonzero(slots >= 0)
    for part in np.array_split(kept, 1 + len(kept) // 64):  # each part's rows are copied
        with np.errstate(all="ignore"):
            sums += (weights[part].T @ rows[slots[part]])[:, places]


@compiled(entry=True, stand_in=_gather_in_numpy)
def _gather(rows: Reals, slots: Indexes, places: Indexes, values: Reals) -> None:
    for i in range(len(slots)):
        for j in range(len(places) if slots[i] >= 0 else 0):
            values[i, j] = rows[np.uintp(slots[i]), np.uintp(places[j])]


@compiled("contract", entry=True, stand_in=_combine_in_numpy)
def _combine(rows: Reals, slots: Indexes, weights: Floats, places: Indexes, sums: Floats) -> None:
    """Whole rows stream from memory faster than a scattered eighth of them."""
    whole = 8 * len(places) > rows.shape[1]
    for k in range(weights.shape[1]):
        totals = np.zeros(rows.shape[1] if whole else 0)
        for i in range(len(slots)):
            slot, weight = np.uintp(slots[i]), weights[i, k]
            if slots[i] >= 0:
                for j in range(len(totals)):
                    totals[j] += weight * rows[slot, j]
                for j in range(0 if whole else len(places)):
                    sums[k, j] += weight * rows[slot, np.uintp(places[j])]
        for j in range(len(places) if whole else 0):
            sums[k, j] += totals[places[j]]
