"""Arrays of points, checked against the domain of a proof."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kernelproof.errors import InputError
from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import contains_rows


def is_sparse(values: object) -> bool:
    return hasattr(values, "toarray")


def as_floats(values: Any, name: str) -> Floats:
    try:
        array = np.asarray(values.toarray() if is_sparse(values) else values)
        if array.dtype.kind == "c":
            raise TypeError("it is complex")
        return array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None


def rows_in_domain(values: ArrayLike, claim: Claim, name: str) -> Floats:
    """A 1-D array is that many scalar points."""
    array = as_floats(values, name)
    rows = array.reshape(-1, 1) if array.ndim < 2 else array
    if rows.ndim != 2:
        raise InputError(f"{name} must be a 2-D array of rows, not of shape {rows.shape}")
    width, domain = rows.shape[1], claim.domain
    if width < claim.least_dimension or domain.dimension not in (None, width):
        needed = domain.dimension or f"at least {claim.least_dimension}"
        raise InputError(f"{name} has {width} column(s), but the kernel takes {needed}")
    for inside, fault in (
        (np.isfinite(rows).all(axis=1), "has a missing or infinite value"),
        (contains_rows(domain, rows), f"is outside {domain}, where the kernel is proved"),
    ):
        if not inside.all():
            raise InputError(f"row {np.argmin(inside)} of {name} {fault}")
    return rows
