"""Rows of data, dense or sparse."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse, vstack
from scipy.sparse.linalg import norm

from kernelproof.errors import InputError
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import evaluate_vectors
from kernelproof.numeric.spaces import contains_rows
from kernelproof.tiles.patterns import needs_only_length

Rows: TypeAlias = Any  # float64: a C-ordered array, or a SciPy CSR matrix with sorted indices

MAX_DENSE_ENTRIES = 1 << 28  # 2 GB, of which a fit holds several copies
_WORTH_MERGING = 0.05  # the share of repeated rows
_CHUNK_ENTRIES = 1 << 17  # 1 MB, which stays in the cache


def as_rows(matrix: Any) -> Rows:
    if not issparse(matrix):
        return np.ascontiguousarray(matrix, dtype=float)
    rows = matrix.tocsr().astype(float, copy=False)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def dense(matrix: Any) -> Floats:
    if issparse(matrix):
        require_room(matrix.shape[0], math.prod(matrix.shape[1:]))  # a sparse array may be flat
        matrix = matrix.toarray()
    return np.ascontiguousarray(matrix, dtype=float)


def require_room(rows: int, columns: int) -> None:
    if rows * columns > MAX_DENSE_ENTRIES:
        raise InputError(
            f"the sparse data must be expanded, and {rows:,} rows of {columns:,} columns would "
            f"take {rows * columns * 8 / 2**30:,.0f} GB; drop columns, or leave them unscaled and "
            "use a kernel made of inner products and Euclidean distances"
        )


def dense_chunks(rows: Rows) -> Iterator[Floats]:
    size = max(1, _CHUNK_ENTRIES // rows.shape[1])
    for start in range(0, rows.shape[0], size):
        yield dense(rows[start : start + size])


def first_twins(rows: Rows) -> NDArray[np.intp] | None:
    """For each row, the first that equals it. None if too few are repeated to matter."""
    with np.errstate(all="ignore"):
        factors = np.sin(np.arange(1.0, rows.shape[1] + 1))
        # Unlike BLAS, these round every row in the same way.
        prints = rows @ factors if issparse(rows) else np.einsum("ij,j->i", rows, factors)
        if np.count_nonzero(np.diff(np.sort(prints)) == 0) < _WORTH_MERGING * len(prints):
            return None
    _, firsts, inverse = np.unique(prints, return_index=True, return_inverse=True)
    twins = firsts[inverse]
    later = np.flatnonzero(twins != np.arange(len(twins)))
    unequal = later[(rows[later] != rows[twins[later]]).sum(axis=1).nonzero()[0]]
    twins[unequal] = unequal  # their fingerprints met by chance
    return twins


def _map_rows(function: Callable[[Floats], NDArray[Any]], rows: Rows) -> Rows:
    """Apply a function of dense rows. Vectors that come of sparse rows are kept sparse."""
    if not issparse(rows):
        return function(rows)
    results = map(function, dense_chunks(rows))
    parts = [part if part.size == len(part) else csr_array(part) for part in results]
    return vstack(parts, format="csr") if issparse(parts[0]) else np.concatenate(parts)


def evaluate_rows(expr: Expr, rows: Rows, slack: float) -> Rows:
    """A row of values for each row, which stands for both x and z."""
    if issparse(rows) and needs_only_length(expr):
        rows = norm(rows, axis=1)[:, None]  # which spares expanding them
    return _map_rows(lambda points: evaluate_vectors(expr, points, points, slack=slack), rows)


def rows_outside(domain: Domain, rows: Rows) -> NDArray[np.intp]:
    """The numbers of the rows that are not in the domain. Their entries must be finite."""
    if Domain().with_dimension(rows.shape[1]).within(domain):
        return np.arange(0)
    if issparse(rows) and len(domain.factors) == 1 and domain.dimension in (None, rows.shape[1]):
        # Such a domain treats all coordinates alike, so one zero can stand for all of a row's.
        counts = np.diff(rows.indptr)
        width = min(rows.shape[1], counts.max(initial=0) + 2)
        places = np.arange(rows.nnz) - rows.indptr[:-1].repeat(counts)
        rows = csr_array((rows.data, places, rows.indptr), (len(counts), width))
        domain = replace(domain, dimension=int(width))
    return np.flatnonzero(~_map_rows(partial(contains_rows, domain), rows))
