"""Rows that are not a table of numbers: strings, sets, series of unequal lengths, and the like."""

from copy import deepcopy
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kernelproof.errors import InputError

Objects: TypeAlias = NDArray[np.object_]  # with one dimension, so that it is indexed as rows are


def lists_objects(X: Any) -> bool:
    """Whether the user's X is a list of anything but numbers, or rows of equally many numbers."""
    if not _is_list(X):
        return False
    if hasattr(X, "columns") and all(dtype.kind in "biuf" for dtype in X.dtypes):
        return False  # even with pandas' missing values, which are not floats
    try:
        array = np.asarray(X)
    except ValueError:  # the rows have unequal lengths
        return True
    if array.dtype.kind not in "OSUT":
        return array.ndim > 2
    try:
        array.astype(float)
    except (TypeError, ValueError):
        return True
    return array.ndim != 2  # strings of digits are still strings


def as_objects(X: Any) -> Objects:
    """Copies, so that the model does not change when the user's objects do."""
    if not _is_list(X):
        raise InputError(f"X must be a list with an object for each row, not {type(X).__name__}")
    items = np.asarray(X) if hasattr(X, "columns") else X  # a frame iterates over column names
    try:
        return np.fromiter(map(copied, items), dtype=object, count=len(items))
    except TypeError as error:
        raise InputError(f"the kernel is given copies of the rows, but {error}") from None


def are_objects(rows: Any) -> bool:
    """Whether checked rows came from `as_objects`."""
    return bool(rows.dtype == object)


def copied(item: Any) -> Any:
    """A deep copy, made quickly for the usual kinds of row."""
    is_flat = type(item) is set or (isinstance(item, np.ndarray) and item.dtype != object)
    return item.copy() if is_flat else deepcopy(item)


def _is_list(X: Any) -> bool:
    is_array = hasattr(X, "__array__") and getattr(X, "ndim", 0) > 0
    return is_array or isinstance(X, list | tuple)
