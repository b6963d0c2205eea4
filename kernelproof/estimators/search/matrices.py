"""Give each kernel of a view its Gram matrix, stored or cached as far as a budget allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kernelproof.estimators.search.views import Verified
from kernelproof.solver.dual import SMALL
from kernelproof.tiles.cache import with_cache
from kernelproof.tiles.code import Reals
from kernelproof.tiles.gram import CompiledGram, Gram
from kernelproof.tiles.stored import SharedPairings, StoredGram, empty_table, pairing_bytes

_LEAST_FITS = 4  # a whole matrix costs about as much as two fits without one


@dataclass(frozen=True)
class Matrix:
    """A cache fills as fits use it, so they must then take turns."""

    exact: Gram
    stored: StoredGram | None = None
    is_cached: bool = False


def alike_kernels(kernels: Sequence[Verified]) -> Iterator[list[Verified]]:
    """Those with one Gram matrix, such as paths that differ in epsilon or in class weights."""
    groups: dict[object, list[Verified]] = {}
    for kernel in kernels:
        estimator = kernel.estimator
        key: object = kernel.path
        if not estimator._called:
            claim = None if estimator.verdict_ is None else estimator.verdict_.claim
            key = id(kernel.rows), claim, estimator.verified_
        groups.setdefault(key, []).append(kernel)
    yield from groups.values()


class Matrices:
    """Makes one view's matrices in turn. Each takes over the memory of the one before."""

    def __init__(self, count: int, megabytes: float) -> None:
        self._left, self._bytes = count, megabytes * 2**20
        self._table: Reals | None = None
        self._pairings: SharedPairings | None = None

    def make(self, exact: Gram, fits: int) -> Matrix:
        size, self._left = len(exact.diagonal), self._left - 1
        if size <= SMALL:
            return Matrix(exact)
        if fits >= _LEAST_FITS and 4 * size * size <= self._bytes:
            stored = self._stored(exact, size)
            return Matrix(exact, stored if stored.is_finite else None)
        source = exact.rough or exact
        cached = with_cache(source, np.arange(size), self._bytes / 2**20)
        if source is exact:
            return Matrix(cached, is_cached=cached is not exact)
        assert isinstance(exact, CompiledGram)
        exact.rough = cached
        return Matrix(exact, is_cached=cached is not source)

    def _stored(self, exact: Gram, size: int) -> StoredGram:
        if self._table is None:
            self._table = empty_table(size)
        values = self._pairings.for_formula(exact) if self._pairings else None
        room = self._bytes - self._table.nbytes
        if self._pairings is None and pairing_bytes(exact, self._left + 1) <= room:
            assert isinstance(exact, CompiledGram)
            self._pairings = SharedPairings(exact)
            values = self._pairings.for_formula(exact)
        elif self._pairings and values is None:
            self._pairings, self._left = None, 0  # what the kernels vary is inside the pairings
        return StoredGram(exact, self._table, values)
