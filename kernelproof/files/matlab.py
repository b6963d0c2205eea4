"""The matrices in a MATLAB file of versions 5 to 7.

SciPy's reader ends the whole process on some damaged files, and unpacks without any limit. So
this reads the few kinds of variable that a table can be, and checks each size before using it.
"""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelproof.errors import InputError
from kernelproof.files.source import MAX_BYTES
from kernelproof.tables.limits import require_few_items

_HEADER_BYTES = 128
_MAX_VARIABLES = 10_000
_MAX_CELLS = MAX_BYTES // 8
_MATRIX, _COMPRESSED = 14, 15
_NUMBER_TYPES = {
    1: "i1",
    2: "u1",
    3: "i2",
    4: "u2",
    5: "i4",
    6: "u4",
    7: "f4",
    9: "f8",
    12: "i8",
    13: "u8",
}
_SPARSE = 5
_CLASSES = dict(enumerate(["f8", "f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"], 5))
_COMPLEX = 0x800

Element = tuple[int, memoryview]


@dataclass(frozen=True)
class _Variable:
    shape: tuple[int, ...]
    flags: int
    parts: list[Element]
    order: str

    def array(self) -> NDArray[Any]:
        size, kind = self.shape[0], self.flags & 0xFF
        require_few_items(size)
        if size * size > _MAX_CELLS:
            raise InputError(f"the matrix has more than the limit of {_MAX_CELLS:,} entries")
        if self.flags & _COMPLEX:
            raise InputError("the matrix is complex, and a table holds real numbers")
        parts = [_numbers(part, self.order) for part in self.parts]
        if kind != _SPARSE:
            # MATLAB stores numbers in the narrowest type that holds them.
            return parts[0].reshape(self.shape).T.astype(_CLASSES[kind], copy=False)
        rows, starts, values = parts
        if len(starts) != size + 1 or not 0 == starts.min() <= starts.max() <= len(rows):
            raise ValueError
        columns = np.repeat(np.arange(size), np.diff(starts.astype(int)))
        dense = np.zeros(self.shape)
        dense[rows[: len(columns)], columns] = values[: len(columns)]
        return dense


def is_matlab(data: bytes) -> bool:
    return data.startswith(b"MATLAB") and data[126:_HEADER_BYTES] in (b"IM", b"MI")


def read_matlab(data: bytes, name: str | None) -> NDArray[Any]:
    """The variable so named, or else the one square matrix of numbers."""
    order = "<" if data[126:_HEADER_BYTES] == b"IM" else ">"
    if struct.unpack_from(f"{order}H", data, 124)[0] != 0x100:
        raise InputError("this is a MATLAB file of version 7.3; save it again with -v7")
    try:
        variables = dict(_variables(memoryview(data)[_HEADER_BYTES:], order))
        with np.errstate(all="ignore"):
            return variables[_chosen(variables, name)].array()
    except InputError:
        raise
    except (struct.error, zlib.error, ValueError, LookupError, OverflowError):
        raise InputError("this MATLAB file is damaged") from None


def _chosen(variables: dict[str, _Variable], name: str | None) -> str:
    shapes = {key: variable.shape for key, variable in variables.items()}
    square = [key for key, shape in shapes.items() if len(shape) == 2 and shape[0] == shape[1]]
    likely = [key for key in square if shapes[key][0] > 1] or square
    if name in square or name is None and len(likely) == 1:
        return name or likely[0]
    listed = [f"{key[:40]} ({' x '.join(map(str, shape[:4]))})" for key, shape in shapes.items()]
    held = f"its numeric variables are {', '.join(listed[:12])}" if listed else "it has no numbers"
    if name is None and likely:
        raise InputError(f"the file has several square matrices; choose with --variable: {held}")
    named = "" if name is None else f" named {name!r}"
    raise InputError(f"the file has no square matrix{named}; {held}")


def _variables(data: memoryview, order: str) -> Iterator[tuple[str, _Variable]]:
    room = MAX_BYTES
    for count, (kind, body) in enumerate(_elements(data, order)):
        if kind == _COMPRESSED:
            head = zlib.decompressobj().decompress(body[:4096], 8)
            room -= (length := struct.unpack(f"{order}II", head)[1] + 8)
            if room >= 0:
                unpacked = zlib.decompressobj().decompress(body, length)
                [(kind, body)] = _elements(memoryview(unpacked), order)
        if room < 0 or count == _MAX_VARIABLES:
            raise InputError(
                f"the file unpacks to more than the limit of {MAX_BYTES // 2**20:,} MiB, "
                f"or has more than {_MAX_VARIABLES:,} variables"
            )
        if kind == _MATRIX and (parts := list(islice(_elements(body, order), 6))):
            flags = int(_numbers(parts[0], order)[0])
            if flags & 0xFF in _CLASSES and (name := bytes(parts[2][1]).decode("latin-1")):
                shape = tuple(map(int, _numbers(parts[1], order)[:32]))
                yield name, _Variable(shape, flags, parts[3:], order)


def _elements(data: memoryview, order: str) -> Iterator[Element]:
    """Each has a type and a length. One of up to four bytes is packed in with them."""
    while data:
        kind, length = struct.unpack_from(f"{order}II", data)
        start, end = 8, 8 + (length if kind == _COMPRESSED else -(-length // 8) * 8)
        if kind >> 16:
            kind, length, start, end = kind & 0xFFFF, kind >> 16, 4, 8
        if start + length > min(end, len(data)):
            raise ValueError
        yield kind, data[start : start + length]
        data = data[end:]


def _numbers(element: Element, order: str) -> NDArray[Any]:
    return np.frombuffer(element[1], order + _NUMBER_TYPES[element[0]])
