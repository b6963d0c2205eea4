"""Store the features of both sides, each pairing in the form in which it is quickest to compute."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, issparse

from kernelproof.formula.functions import Floats
from kernelproof.tiles.code import Features, Indexes, Pairing
from kernelproof.tiles.jit import compiled
from kernelproof.tiles.points import Rows, dense

NARROW = 24  # up to here, squaring each difference costs less than going through inner products
_SPARSE_SHARE = 0.3  # an entry of a sparse product costs up to three of a dense one
_SAMPLE = 64


class Layout:
    """Each method takes features `u` of the left points and `v` of the right ones.

    When they are the same object throughout, they are stored once.
    """

    def __init__(self, left_points: int, right_points: int) -> None:
        self._sizes = left_points, right_points
        self._dense: list[tuple[Floats, Floats]] = []
        self._sparse: list[tuple[Rows, Rows]] = []
        self.pairings: list[tuple[int, int, int, int]] = []
        self.work = 0.0  # of the pairings, for one pair of points, in dense features

    @property
    def dense_width(self) -> int:
        return sum(u.shape[1] for u, _ in self._dense)

    @property
    def sparse_width(self) -> int:
        return sum(u.shape[1] for u, _ in self._sparse)

    def store(self, u: Rows, v: Rows) -> int:
        """Add dense features, and return where they start."""
        start = self.dense_width
        self._dense.append(both(dense, u, v))
        return start

    def gaps(self, u: Rows, v: Rows) -> int:
        """Add a pairing, and return its number. So do the next two."""
        if issparse(u) and issparse(v):  # a column of zeros on both sides adds nothing
            used = np.unique(np.concatenate([[0], u.indices, v.indices]))
            u, v = both(lambda side: side[:, used], u, v)
        return self._add_dense(Pairing.GAPS, *centred(*both(dense, u, v)))

    def dot(self, u: Rows, v: Rows) -> int:
        if _is_sparse(u) or issparse(v):
            return self._add_sparse(u, v, None)
        return self._add_dense(Pairing.DOT, u, v)

    def squared_distance(self, u: Rows, v: Rows) -> int:
        if u.shape[1] <= NARROW:
            return self._add_dense(Pairing.SQUARED_GAPS, *centred(*both(dense, u, v)))
        if issparse(u) or issparse(v):
            return self._add_sparse(u, v, np.zeros(u.shape[1]))
        centre = _centre(u)
        if _is_sparse(_sample(u) - centre):
            return self._add_sparse(u, v, centre)
        u, v = centred(u, v)
        return self._add_dense(Pairing.DOT, u, v, self.store(*both(squared_norms, u, v)))

    def finish(self) -> tuple[Features, Features]:
        parts = self._dense + self._sparse
        shared = self._sizes[0] == self._sizes[1] and all(u is v for u, v in parts)
        left = self._features(0)
        return left, left if shared else self._features(1)

    def _add_dense(self, kind: Pairing, u: Floats, v: Floats, norm: int = -1) -> int:
        start = self.store(u, v)
        self.work += u.shape[1]
        self.pairings.append((kind, start, start + u.shape[1], norm))
        return len(self.pairings) - 1

    def _add_sparse(self, u: Rows, v: Rows, centre: Floats | None) -> int:
        """A distance has a centre, and an inner product none."""
        u, v = both(lambda side: _compressed(side, centre), u, v)
        norm = -1 if centre is None else self.store(*both(squared_norms, u, v))
        self.work += 2 * u.nnz / u.shape[0]
        self.pairings.append((Pairing.SPARSE_DOT, len(self._sparse), 0, norm))
        self._sparse.append((u, v))
        return len(self.pairings) - 1

    def _features(self, side: int) -> Features:
        size = self._sizes[side]
        starts = np.empty((len(self._sparse), size + 1), np.intp)
        indexes, values = [np.empty(0, np.uint32)], [np.empty(0)]
        entries = width = 0
        for segment, matrix in enumerate(pair[side] for pair in self._sparse):
            starts[segment] = matrix.indptr.astype(np.intp) + entries
            indexes.append(matrix.indices.astype(np.uint32) + np.uint32(width))
            values.append(matrix.data)
            entries, width = entries + matrix.nnz, width + matrix.shape[1]
        table = np.hstack([np.empty((size, 0)), *(pair[side] for pair in self._dense)])
        longest = int(np.diff(starts).sum(axis=0).max(initial=0))
        sparse = starts, np.concatenate(indexes), np.concatenate(values), longest
        return Features(np.ascontiguousarray(table), *sparse)


def both(function: Callable[[Rows], Rows], u: Rows, v: Rows) -> tuple[Rows, Rows]:
    first = function(u)
    return first, first if v is u else function(v)


def _sample(points: Floats) -> Floats:
    return points[:: 1 + len(points) // _SAMPLE]


def _centre(points: Floats) -> Floats:
    """A median: one far outlier would drag a mean away, and zeros stay zeros where most are."""
    sample = np.sort(_sample(points), axis=0)
    middle = sample[len(sample) // 2]
    return np.where(np.isfinite(middle), middle, 0.0)


def centred(u: Floats, v: Floats) -> tuple[Floats, Floats]:
    centre = _centre(u)
    return both(lambda side: side - centre, u, v)


def _is_sparse(points: Rows) -> bool:
    if issparse(points):
        return True
    return points.shape[1] > NARROW and bool((_sample(points) != 0).mean() < _SPARSE_SHARE)


def squared_norms(points: Rows) -> Floats:
    if issparse(points):
        squares = csr_array((points.data**2, points.indices, points.indptr), points.shape)
        return np.asarray(squares.sum(axis=1))[:, None]
    return np.asarray(np.einsum("ij,ij->i", points, points))[:, None]


def _compressed(points: Rows, centre: Floats | None) -> Rows:
    if issparse(points):
        return points
    offsets = np.zeros(points.shape[1]) if centre is None else centre
    frozen = np.broadcast_to(dense(points), points.shape)  # or Numba compiles for both kinds
    return csr_array(_nonzeros(frozen, offsets), points.shape)


def _nonzeros_in_scipy(points: Floats, centre: Floats) -> tuple[Floats, Indexes, Indexes]:
    matrix = csr_array(points - centre)
    return matrix.data, matrix.indices, matrix.indptr


@compiled(entry=True, stand_in=_nonzeros_in_scipy)
def _nonzeros(points: Floats, centre: Floats) -> tuple[Floats, Indexes, Indexes]:
    """`points - centre` in CSR form, several times faster than through SciPy."""
    starts = np.zeros(len(points) + 1, np.intp)
    for i in range(len(points)):
        count = 0
        for f in range(len(centre)):
            count += points[i, f] != centre[f]
        starts[i + 1] = starts[i] + count
    values, indexes = np.empty(starts[-1] + 1), np.empty(starts[-1] + 1, np.intp)
    k = np.uintp(0)
    for i in range(len(points)):
        for f in range(len(centre)):
            values[k], indexes[k] = points[i, f] - centre[f], f  # kept only if k moves on
            k += np.uintp(points[i, f] != centre[f])
    return values[:-1], indexes[:-1], starts
