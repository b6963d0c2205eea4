"""Arrays in NumPy's .npy format. Pickled objects are never loaded."""

import io
import math
import warnings
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from kernelproof.errors import InputError


def is_npy(data: bytes) -> bool:
    return data.startswith(npy.MAGIC_PREFIX)


def read_npy(data: bytes) -> NDArray[Any]:
    file = io.BytesIO(data)
    try:
        is_first = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        with warnings.catch_warnings(action="ignore"):
            shape, is_fortran, dtype = read_header(file)
    except Exception:  # the header is a Python literal, whose parser raises errors of many kinds
        raise InputError("the header of this .npy file is damaged") from None
    if dtype.kind not in "biuf":
        raise InputError(f"the array holds {dtype.name} values, where real numbers are needed")
    if len(shape) != 2 or min(shape) < 1:
        raise InputError(f"a table has rows and columns, but the array has shape {shape[:8]}")
    if (count := math.prod(shape)) * dtype.itemsize > len(data) - file.tell():
        raise InputError("this .npy file is cut short: it has fewer entries than its header says")
    entries = np.frombuffer(data, dtype, count, file.tell())
    return entries.reshape(shape, order="F" if is_fortran else "C")


def npy_bytes(array: NDArray[Any]) -> bytes:
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return file.getvalue()
