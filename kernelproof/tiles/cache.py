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
        gather(self._rows, slots.clip(0), self._places[columns], values)
        if (missing := slots < 0).any():
            values[missing] = self._source.block(rows[missing], columns)

    def accumulate(self, rows: Indexes, weights: Floats, columns: Indexes, sums: Floats) -> None:
        self._keep(rows)
        slots = self._slots[rows]
        if (missing := slots < 0).any():
            self._source.accumulate(rows[missing], weights[missing], columns, sums)
        combine(self._rows, slots[~missing], weights[~missing], self._places[columns], sums)

    def _keep(self, rows: Indexes) -> None:
        new = np.unique(rows[self._slots[rows] < 0])[: len(self._rows) - self._used]
        if len(new):
            end = self._used + len(new)
            self._source.fill(new, self._points, self._rows[self._used : end])
            self._slots[new], self._used = np.arange(self._used, end), end


def _gather_in_numpy(rows: Reals, slots: Indexes, places: Indexes, values: Reals) -> None:
    values[:] = rows[np.ix_(slots, places)]


def _combine_in_numpy(
    rows: Reals, slots: Indexes, weights: Floats, places: Indexes, sums: Floats
) -> None:
    for start in range(0, len(slots), 64):  # each part's rows are copied
        part = slice(start, start + 64)
        with np.errstate(all="ignore"):
            sums += (weights[part].T @ rows[slots[part]])[:, places]


@compiled(entry=True, stand_in=_gather_in_numpy)
def gather(rows: Reals, slots: Indexes, places: Indexes, values: Reals) -> None:
    """values = rows[slots, places], which is quickest if the places rise."""
    last = len(slots) - 1
    for i in range(0, len(slots), 4):
        k, m, n = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        a, b, c, d = rows[slots[i]], rows[slots[k]], rows[slots[m]], rows[slots[n]]
        p, q, r, s = values[i], values[k], values[m], values[n]
        for j in range(len(places)):
            at = np.uintp(places[j])
            p[j], q[j], r[j], s[j] = a[at], b[at], c[at], d[at]


@compiled("contract", entry=True, stand_in=_combine_in_numpy)
def combine(rows: Reals, slots: Indexes, weights: Floats, places: Indexes, sums: Floats) -> None:
    """Add weights.T @ rows[slots, places] to `sums`, in float64.

    Whole rows stream from memory faster than a scattered eighth of them, and four at once faster
    than one.
    """
    whole, last = 8 * len(places) > rows.shape[1], len(slots) - 1
    for k in range(weights.shape[1]):
        totals = np.zeros(rows.shape[1] if whole else 0)
        for i in range(0, len(slots), 4):
            a, b = rows[slots[i]], rows[slots[min(i + 1, last)]]
            c, d = rows[slots[min(i + 2, last)]], rows[slots[min(i + 3, last)]]
            p, q = weights[i, k], weights[i + 1, k] if i + 1 <= last else 0.0
            r = weights[i + 2, k] if i + 2 <= last else 0.0
            s = weights[i + 3, k] if i + 3 <= last else 0.0
            for j in range(len(totals)):
                totals[j] += p * a[j] + q * b[j] + r * c[j] + s * d[j]
            for j in range(0 if whole else len(places)):
                at = np.uintp(places[j])
                sums[k, j] += p * a[at] + q * b[at] + r * c[at] + s * d[at]
        for j in range(len(places) if whole else 0):
            sums[k, j] += totals[places[j]]
