"""Arrays as the fields of a JSON file, and back. A field of the wrong form raises `ValueError`."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from kernelproof.errors import InputError
from kernelproof.formula.functions import Floats
from kernelproof.tiles.gram import Indexes


def plain(value: Any) -> Any:
    """The same value in JSON's types. JSON has no infinity, so that becomes text."""
    if issparse(value):
        rows = csr_array(value)
        return {name: getattr(rows, name).tolist() for name in ("indptr", "indices", "data")}
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "iuf" and np.isfinite(value).all():
            return value.tolist()
        value = value.tolist()
    if value is None or isinstance(value, str | Integral):
        return value
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    raise InputError(f"a model file cannot hold a {type(value).__name__}")


def floats(value: object, shape: tuple[int, ...], name: str) -> Floats:
    array = np.array(value, dtype=float)
    if array.size == 0 and 0 in shape:
        return array.reshape(shape)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"{name} is not {' × '.join(map(str, shape))} finite numbers")
    return array


def naturals(value: object, length: int, name: str, below: float = 2.0**53) -> Indexes:
    array = floats(value, (length,), name)
    if ((array < 0) | (array >= below) | (array % 1 != 0)).any():
        raise ValueError(f"{name} has a number out of range")
    return array.astype(np.intp)


def matrix(value: object, shape: tuple[int, int], name: str) -> Any:
    """Dense, or sparse if it was saved so."""
    if not isinstance(value, dict):
        return floats(value, shape, name)
    count = len(value["data"])
    starts = naturals(value["indptr"], shape[0] + 1, name, count + 1)
    if starts[0] or starts[-1] != count or (np.diff(starts) < 0).any():
        raise ValueError(f"the rows of {name} do not follow each other")
    columns = naturals(value["indices"], count, name, shape[1])
    rows = csr_array((floats(value["data"], (count,), name), columns, starts), shape=shape)
    rows.sum_duplicates()
    return rows
