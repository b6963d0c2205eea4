"""A pivoted Cholesky factorisation that takes many pivots in each pass over the rows.

The pivots are those that one at a time would give. For random ones that takes rejection sampling,
as in Epperly, Tropp and Webber's accelerated randomly pivoted Cholesky.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from kernelproof.formula.functions import Floats
from kernelproof.tiles.code import WIDTH
from kernelproof.tiles.gram import Gram, Indexes, TableGram

_NOISE = 1e-13  # of a point's own k(x, x): a smaller residual is rounding
_CHUNK = 14 * WIDTH  # rows, whose values against a pass's pivots take 4 MB
_UNSHARED = 1000  # rows, which are not worth a second thread
_CANDIDATES = WIDTH  # for the pivots of one pass
_PANEL = 128  # columns of a triangle, in a product that skips its zeros


class Factor(NamedTuple):
    pivots: Indexes
    features: Floats  # of every row
    residual: float  # the largest


def factorised(gram: Gram, most: int, tol: float, random: np.random.Generator | None) -> Factor:
    """Up to `most` pivots, until the residual is `tol` of the largest entry.

    Without `random`, each is the row that misses most.
    """
    state = _Factorisation(gram, most, tol)
    while len(state.pivots) < most and not state.is_close(state.residual):
        shares = np.where(state.residual > state.noise, state.residual, 0)
        if not shares.any():
            break
        size = min(_CANDIDATES, len(shares), 2 * (most - len(state.pivots)) + 8)
        state.extend(*(state.drawn(shares, size, random) if random else state.worst(shares, size)))
    features = np.ascontiguousarray(state.features[:, : len(state.pivots)])
    return Factor(np.array(state.pivots, np.intp), features, float(abs(state.residual).max()))


def whitening(triangle: Floats) -> Floats:
    """The upper triangle that takes a row's values at the pivots to its features."""
    identity = np.eye(len(triangle))
    return np.asarray(solve_triangular(triangle, identity, lower=True, check_finite=False).T)


def features_of(gram: Gram, upper: Floats, count: int) -> Floats:
    """`gram` has the pivots on its left, and so many rows on its right."""
    features, pivots = np.empty((count, len(upper))), np.arange(len(upper))

    def fill(chunk: slice) -> None:
        values = gram.block(pivots, np.arange(chunk.start, chunk.stop)).T
        for panel in _slices(len(upper), _PANEL):
            used = slice(panel.stop)
            np.matmul(values[:, used], upper[used, panel], out=features[chunk, panel])

    gram.workers.map(fill, _chunks(count))
    return features


class _Factorisation:
    def __init__(self, gram: Gram, most: int, tol: float) -> None:
        self.gram, self.residual = gram, np.maximum(gram.diagonal, 0)
        self.noise, self.enough = _NOISE * self.residual, tol * self.residual.max()
        self.features = np.empty((len(self.residual), most))
        self.pivots: list[int] = []

    def is_close(self, residual: Floats) -> bool:
        """A table may have few digits. Negative residuals show how few, and more pivots would only
        magnify that rounding."""
        rounding = -residual.min() if isinstance(self.gram, TableGram) else 0
        return bool(residual.max() <= max(self.enough, rounding))

    def drawn(
        self, shares: Floats, size: int, random: np.random.Generator
    ) -> tuple[Indexes, Floats]:
        """A candidate is kept in proportion to what the earlier ones have left of its residual."""
        ends = np.cumsum(shares / shares.max())
        rows = np.searchsorted(ends, random.random(size) * ends[-1], side="right")
        candidates = _Candidates(self, rows)
        bars = np.maximum(random.random(size) * shares[rows], self.noise[rows])
        for place, bar in enumerate(bars.tolist()):
            if candidates.has_room and candidates.residual[place] > bar:
                candidates.keep(place)
        return candidates.kept()

    def worst(self, shares: Floats, size: int) -> tuple[Indexes, Floats]:
        """Residuals only fall, so the worst candidate is the worst row while it passes the bar."""
        bar = np.partition(shares, -size)[-size]
        above, level = np.flatnonzero(shares > bar), np.flatnonzero(shares == bar)
        rows = np.concatenate([above, level])[:size]
        candidates = _Candidates(self, rows)
        while candidates.has_room:
            usable = np.where(candidates.residual > self.noise[rows], candidates.residual, -1)
            if usable.max() < (bar if candidates.places else 0):
                break
            candidates.keep(int(usable.argmax()))
        return candidates.kept()

    def extend(self, pivots: Indexes, triangle: Floats) -> None:
        if not len(pivots):
            return
        start = len(self.pivots)
        new = self.features[:, start : start + len(pivots)]
        update = partial(self._update, pivots, self.features[pivots, :start], whitening(triangle))
        before = self.residual.copy()
        self.gram.workers.map(update, _chunks(len(new)))
        new[pivots], self.residual[pivots] = triangle, 0
        if self.is_close(self.residual):  # perhaps with fewer of them already
            for count, column in enumerate(new.T[:-1], start=1):
                before -= column**2
                if self.is_close(before):
                    pivots, self.residual = pivots[:count], before
                    break
        self.pivots += pivots.tolist()

    def _update(self, pivots: Indexes, known: Floats, upper: Floats, chunk: slice) -> None:
        start = len(self.pivots)
        values = self.gram.block(pivots, np.arange(chunk.start, chunk.stop))
        if start:
            values -= known @ self.features[chunk, :start].T
        new = np.matmul(values.T, upper, out=self.features[chunk, start : start + len(pivots)])
        self.residual[chunk] -= np.einsum("ij,ij->i", new, new)


class _Candidates:
    """The factorisation, carried on among a few rows only."""

    def __init__(self, state: _Factorisation, rows: Indexes) -> None:
        known = state.features[rows, : len(state.pivots)]
        self._rows, self._block = rows, state.gram.block(rows, rows) - known @ known.T
        self._columns = np.empty((state.features.shape[1] - len(state.pivots), len(rows)))
        self.residual = self._block.diagonal().copy()
        self.places: list[int] = []
        state.residual[rows] = self.residual  # so that one that is only rounding is not tried again

    @property
    def has_room(self) -> bool:
        return len(self.places) < len(self._columns)

    def keep(self, place: int) -> None:
        done = self._columns[: len(self.places)]
        column = (self._block[place] - done[:, place] @ done) / math.sqrt(self.residual[place])
        column[place] = math.sqrt(self.residual[place])
        self._columns[len(self.places)] = column
        self.residual -= column * column
        self.places.append(place)

    def kept(self) -> tuple[Indexes, Floats]:
        """The pivots, and their new features."""
        return self._rows[self.places], np.tril(self._columns[: len(self.places), self.places].T)


def _chunks(count: int) -> list[slice]:
    """Of one size, and an even number of them, so that two threads end together."""
    parts = 1 if count <= _UNSHARED else 2 * math.ceil(count / (2 * _CHUNK))
    return _slices(count, math.ceil(count / parts))


def _slices(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
