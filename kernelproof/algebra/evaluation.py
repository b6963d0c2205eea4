"""A kernel's values, on rows and on one pair of points."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kernelproof.algebra.points import as_floats, is_sparse, rows_in_domain
from kernelproof.errors import InputError
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.numeric.floats import gram_floats
from kernelproof.numeric.pairs import pair_function
from kernelproof.numeric.spaces import space_of
from kernelproof.numeric.underflow import SPOILED, spoiled_row
from kernelproof.unsaid.steady import steadied

_FLOAT = np.dtype(float)
_REMEMBERED_BYTES = 1 << 24  # of points that were found to be in a domain
_BYTES_BESIDE_A_POINT = 200


class Evaluable:
    """What has a proved `claim`, and so a value at any two points of its domain."""

    @property
    def claim(self) -> Claim:
        raise NotImplementedError

    def gram(self, X: ArrayLike, Z: ArrayLike | None = None) -> Floats:
        """The matrix of k(X[i], Z[j]).

        Args:
            X: Points as rows. A 1-D array is that many scalar points.
            Z: Points with as many columns. By default X, and the result is then exactly symmetric.

        Raises:
            InputError: If a row is outside `domain`, or a value overflows.

        Examples:
            >>> from kernelproof import Linear
            >>> Linear().gram([1, 2]).tolist()
            [[1.0, 2.0], [2.0, 4.0]]
        """
        left = rows_in_domain(X, self.claim, "X")
        right = left if Z is None else rows_in_domain(Z, self.claim, "Z")
        if left.shape[1] != right.shape[1]:
            raise InputError(f"X has {left.shape[1]} column(s), but Z has {right.shape[1]}")
        for name, rows in {"X": left, **({} if Z is None else {"Z": right})}.items():
            if (row := spoiled_row(self.claim.formula, rows)) is not None:
                raise InputError(f"row {row} of {name} {SPOILED}")
        gram = gram_floats(
            steadied(self.claim.formula, self.claim.domain), left, right, slack=math.inf
        )
        if not np.isfinite(gram).all():
            i, j = np.argwhere(~np.isfinite(gram))[0]
            raise InputError(f"the kernel overflows at rows {i} and {j}; scale the data down")
        return np.triu(gram) + np.triu(gram, 1).T if Z is None else gram

    def __call__(self, x: ArrayLike, z: ArrayLike | None = None) -> Any:
        """A float for two points, and the same as `gram` for 2-D arrays.

        A sparse matrix of one row counts as a point, as it does for scikit-learn.

        Args:
            x: A point, or a 2-D array of rows.
            z: Of the same kind. It may be left out if x is an array of rows.
        """
        if (
            type(x) is np.ndarray
            and type(z) is np.ndarray
            and x.ndim == z.ndim == 1
            and x.dtype is z.dtype is _FLOAT
        ):
            return self._at_pair(x, z)
        first = as_floats(x, "x")
        second = first if z is None else as_floats(z, "z")
        if is_sparse(x) and is_sparse(z) and len(first) == len(second) == 1:
            first, second = first[0], second[0]
        if first.ndim >= 2 and second.ndim >= 2:
            return self.gram(first, None if z is None else second)
        if z is None or max(first.ndim, second.ndim) >= 2:
            raise InputError(
                f"give two points or two 2-D arrays of rows, not shapes {first.shape} and "
                f"{None if z is None else second.shape}; gram takes a list of scalar points"
            )
        return self._at_pair(first.reshape(-1), second.reshape(-1))

    def _at_pair(self, x: Floats, z: Floats) -> float:
        """scikit-learn fills a whole Gram matrix this way. Every error comes from `gram`."""
        if quick := self._by_width.get(len(x)):
            try:
                if math.isfinite(value := quick(x, z)):
                    return value
            except (ArithmeticError, IndexError, ValueError):
                pass
        value = float(self.gram(x[None], z[None])[0, 0])
        if quick:
            return value
        self._by_width[len(x)] = _checked_pair_function(self.claim, len(x))
        return self._at_pair(x, z)  # so that the first call rounds as the later ones do

    @cached_property
    def _by_width(self) -> dict[int, Callable[[Floats, Floats], float]]:
        """For the widths that `gram` has accepted."""
        return {}


@np.errstate(all="ignore")
def _checked_pair_function(claim: Claim, width: int) -> Callable[[Floats, Floats], float]:
    """It gives nan for a point that is not in the domain."""
    value = pair_function(steadied(claim.formula, claim.domain), width)
    space = space_of(claim.domain, width)

    @np.errstate(all="ignore")
    def anywhere(x: Floats, z: Floats) -> float:
        return value(x, z) if math.isfinite(x.dot(z)) else math.nan

    @lru_cache(_REMEMBERED_BYTES // (_FLOAT.itemsize * width + _BYTES_BESIDE_A_POINT))
    def admits(point: bytes) -> bool:
        return bool(space.contains(np.frombuffer(point)))

    @np.errstate(all="ignore")
    def inside(x: Floats, z: Floats) -> float:
        is_inside = len(z) == width and admits(x.tobytes()) and admits(z.tobytes())
        return value(x, z) if is_inside else math.nan

    return anywhere if Domain(dimension=width).within(claim.domain) else inside
