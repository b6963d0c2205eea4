"""Store the features of both sides, each pairing in the form in which it is quickest to compute."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from kernelproof.formula.functions import Floats
from kernelproof.tiles.code import Features, Indexes, Pairing
from kernelproof.tiles.jit import compiled
from kernelproof.tiles.points import Rows, dense

NARROW = 24  # up to here, squaring each difference costs less than going through inner products
_SPARSE_WORK = 3  # an entry of a sparse product costs about so many of a dense one
_SAMPLE = 128


class Layout:
    """Each method takes features `u` of the left points and `v` of the right ones.

    When they are the same object throughout, they are stored once.
    """

    def __init__(self, left_points: int, right_points: int) -> None:
        self._sizes = left_points, right_points
        self._dense: list[tuple[Floats, Floats]] = []
        self._sparse: list[tuple[Rows, Rows]] = []
        self.pairings: list[tuple[int, int, int, int, int]] = []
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
        return self._add_products(u, v, np.zeros(u.shape[1]), is_distance=False)

    def squared_distance(self, u: Rows, v: Rows) -> int:
        if u.shape[1] <= NARROW:
            return self._add_dense(Pairing.SQUARED_GAPS, *centred(*both(dense, u, v)))
        centre = np.zeros(u.shape[1]) if issparse(u) or issparse(v) else _centre(u)
        return self._add_products(u, v, centre, is_distance=True)

    def finish(self) -> tuple[Features, Features]:
        parts = self._dense + self._sparse
        shared = self._sizes[0] == self._sizes[1] and all(u is v for u, v in parts)
        left = self._features(0)
        return left, left if shared else self._features(1)

    def _add_dense(
        self, kind: Pairing, u: Floats, v: Floats, segment: int = -1, norm: int = -1
    ) -> int:
        start = self.store(u, v)
        self.work += u.shape[1]
        self.pairings.append((kind, start, start + u.shape[1], segment, norm))
        return len(self.pairings) - 1

    def _add_products(self, u: Rows, v: Rows, centre: Floats, is_distance: bool) -> int:
        """Columns that are mostly at the centre form a sparse segment, and the rest are dense."""
        is_rare = _rare_columns(u, v, centre)
        left, right = both(lambda side: _split(side, centre, is_rare), u, v)
        segment = norm = -1
        if is_rare.any():
            segment = len(self._sparse)
            self._sparse.append((left[1], right[1]))
            self.work += _SPARSE_WORK * left[1].nnz / u.shape[0]
        if is_distance:
            norm = self.store(*both(lambda parts: sum(map(squared_norms, parts)), left, right))
        return self._add_dense(Pairing.DOT, left[0], right[0], segment, norm)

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


def _rare_columns(u: Rows, v: Rows, centre: Floats) -> NDArray[np.bool_]:
    """Those that a sparse side would swell by are among them, whatever the other side has."""

    def shares(side: Rows) -> Floats:
        if issparse(side):
            return np.bincount(side.indices, minlength=len(centre)) / max(1, side.shape[0])
        return np.asarray((_sample(side) != centre).mean(axis=0))

    is_rare = shares(u) * _SPARSE_WORK < 1
    if issparse(v) and v is not u:
        is_rare |= shares(v) * _SPARSE_WORK < 1
    return is_rare if is_rare.sum() > NARROW else np.zeros_like(is_rare)


def squared_norms(points: Rows) -> Floats:
    if issparse(points):
        squares = csr_array((points.data**2, points.indices, points.indptr), points.shape)
        return np.asarray(squares.sum(axis=1))[:, None]
    return np.asarray(np.einsum("ij,ij->i", points, points))[:, None]


def _split(points: Rows, centre: Floats, is_rare: NDArray[np.bool_]) -> tuple[Rows, ...]:
    """`points - centre`: the common columns dense, and then any rare ones sparse."""
    if not is_rare.any():
        return (dense(points) - centre,)
    common, rare = np.flatnonzero(~is_rare), np.flatnonzero(is_rare)
    if issparse(points):
        return points[:, common].toarray(), points[:, rare] if len(common) else points
    part = np.empty((len(points), len(common)))
    frozen = np.broadcast_to(dense(points), points.shape)  # or Numba compiles for both kinds
    return part, csr_array(_deal(frozen, centre, common, rare, part), (len(points), len(rare)))


def _deal_in_scipy(
    points: Floats, centre: Floats, common: Indexes, rare: Indexes, part: Floats
) -> tuple[Floats, Indexes, Indexes]:
    part[:] = points[:, common] - centre[common]
    matrix = csr_array(points[:, rare] - centre[rare])
    return matrix.data, matrix.indices, matrix.indptr


@compiled(entry=True, stand_in=_deal_in_scipy)
def _deal(
    points: Floats, centre: Floats, common: Indexes, rare: Indexes, part: Floats
) -> tuple[Floats, Indexes, Indexes]:
    """Fills `part`, and returns the rest in CSR form, several times faster than through SciPy."""
    starts, is_rare = np.zeros(len(points) + 1, np.intp), np.ones(len(centre), np.bool_)
    for f in common:
        is_rare[f] = False
    for i in range(len(points)):
        count = 0
        for f in range(len(centre)):
            count += (points[i, f] != centre[f]) & is_rare[f]
        starts[i + 1] = starts[i] + count
    values, indexes = np.empty(starts[-1] + 1), np.empty(starts[-1] + 1, np.intp)
    k = np.uintp(0)
    for i in range(len(points)):
        for f in range(len(common)):
            part[i, f] = points[i, np.uintp(common[f])] - centre[np.uintp(common[f])]
        for f in range(len(rare)):
            value, own = points[i, np.uintp(rare[f])], centre[np.uintp(rare[f])]
            values[k], indexes[k] = value - own, f  # kept only if k moves on
            k += np.uintp(value != own)
    return values[:-1], indexes[:-1], starts
