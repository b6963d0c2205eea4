"""Inner products and distances between two tables of rows, dense or sparse, from a library."""

import numpy as np
from scipy.sparse import issparse
from scipy.spatial.distance import cdist

from kernelproof.formula.functions import Floats
from kernelproof.tiles.layout import NARROW, centred, squared_norms
from kernelproof.tiles.points import Rows, dense

_TRUSTED = 2.0**-16  # of |u|^2, from where |u|^2 - 2<u, v> + |v|^2 keeps 11 digits
_ENTRIES = 1 << 18  # of the differences that are held at once


def inner_products(u: Rows, v: Rows) -> Floats:
    return dense(u @ v.T)


def squared_distances(u: Rows, v: Rows) -> Floats:
    if u.shape[1] <= NARROW:
        return np.asarray(cdist(dense(u), dense(v), "sqeuclidean"))
    if issparse(u) != issparse(v):
        u, v = dense(u), dense(v)
    if not issparse(u) and np.square(u.mean(axis=0)).sum() > 0.9 * squared_norms(u).mean():
        u, v = centred(u, v)
    own, distances = squared_norms(u), inner_products(-2 * u, v)
    distances += own
    distances += squared_norms(v).T
    doubts = np.flatnonzero(~(distances >= _TRUSTED * own))
    for start in range(0, len(doubts), size := 1 + _ENTRIES // _stored_width(u)):
        i, j = np.divmod(doubts[start : start + size], v.shape[0])
        distances[i, j] = squared_norms(u[i] - v[j])[:, 0]
    return distances


def distances(u: Rows, v: Rows) -> Floats:
    return np.sqrt(squared_distances(u, v))


def manhattan_distances(u: Rows, v: Rows) -> Floats:
    if issparse(u) and issparse(v):  # a column of zeros on both sides adds nothing
        used = np.unique(np.concatenate([[0], u.indices, v.indices]))
        u, v = u[:, used], v[:, used]
    return np.asarray(cdist(dense(u), dense(v), "cityblock"))


def _stored_width(rows: Rows) -> int:
    return int(1 + rows.size // rows.shape[0])
