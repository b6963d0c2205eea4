"""The matrix in a NumPy, MATLAB or MatrixMarket file. Pickled objects are never loaded."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelproof.errors import InputError
from kernelproof.files.formats import MAX_CELLS
from kernelproof.files.numerals import PLAIN
from kernelproof.files.source import MAX_BYTES, Source, require_few_bytes
from kernelproof.tables.entries import as_shortest_decimals

_MAGIC = {
    "npy": rb"\x93NUMPY",
    "npz": rb"PK\x03\x04.{26}[^\0]{1,200}\.npy",
    "MATLAB": rb"MATLAB.{120}(IM|MI)",
    "MatrixMarket": rb"(\xef\xbb\xbf)?%%?MatrixMarket",
}


def read_array(source: Source) -> NDArray[Any] | None:
    """The variable that is named, or else the one square matrix. None for other formats."""
    kind = next((k for k, magic in _MAGIC.items() if re.match(magic, source.head, re.S)), None)
    if kind is None:
        return None
    data, wanted = b"".join(source.chunks()), source.reading.part
    try:
        if kind == "npy":
            return _matrix(kind, data, wanted)
        import scipy.io  # noqa: F401 (so that a forked child has it)

        # SciPy's compiled readers end the whole process on some damaged files.
        with ProcessPoolExecutor(1, initializer=_limit_memory) as child:
            return child.submit(_matrix, kind, data, wanted).result()
    except InputError:
        raise
    except Exception as error:  # the libraries raise errors of many kinds
        raise InputError(
            f"this {kind} file is damaged, cut short or beyond the size limit ({str(error)[:100]})"
        ) from None


def _limit_memory() -> None:
    """A MATLAB struct shows its size only as it is unpacked."""
    with suppress(ImportError, ValueError):  # not every system has such a limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (4 * MAX_BYTES, 4 * MAX_BYTES))


def _matrix(kind: str, data: bytes, wanted: str | None) -> NDArray[Any]:
    with warnings.catch_warnings(action="ignore"):
        matrix = _chosen(dict(_variables(kind, data)), wanted)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"the array holds {matrix.dtype.name} values, and not real numbers")
    if hasattr(matrix, "toarray"):
        require_few_bytes(8 * math.prod(matrix.shape))
        getattr(matrix, "check_format", bool)()  # `toarray` trusts the indexes
        matrix = matrix.toarray()  # which adds up duplicate entries
    is_text = kind == "MatrixMarket" and matrix.size <= MAX_CELLS
    return as_shortest_decimals(matrix) if is_text else np.asarray(matrix)


def _variables(kind: str, data: bytes) -> Iterator[tuple[str, Any]]:
    file = io.BytesIO(data.removeprefix(b"\xef\xbb\xbf"))
    if kind == "npy":
        yield "the array", np.load(file)
        return
    import scipy.io
    import scipy.sparse

    if kind == "MatrixMarket":
        # SciPy would read 0,5 as 0, and 1.5 as 1 in a file of integers.
        number = rb"[-+]?[0-9]+" if b"integer" in data[:45].lower() else PLAIN.pattern.encode()
        body = re.sub(rb"(?m)^.{0,3}%.*", b"", data)
        if odd := re.search(rb"(?<!\S)(?!%s(?!\S))\S+" % number, body):
            raise InputError(
                f"{odd[0][:40].decode('latin-1')!r} is not a number of this file's kind"
            )
        require_few_bytes(8 * math.prod(scipy.io.mminfo(io.BytesIO(file.getvalue()))[:2]))
        yield "the matrix", scipy.io.mmread(file)
    elif kind == "npz":
        archive = np.load(file)
        require_few_bytes(sum(part.file_size for part in archive.zip.infolist()))
        is_sparse = {"format", "shape", "data"} <= set(archive)
        yield from [("", scipy.sparse.load_npz(io.BytesIO(data)))] if is_sparse else archive.items()
    elif scipy.io.matlab.matfile_version(file)[0] > 1:
        raise InputError("this is a MATLAB file of version 7.3; save it again with -v7")
    else:
        dense = (shape for _, shape, stored in scipy.io.whosmat(file) if stored != "sparse")
        require_few_bytes(8 * sum(map(math.prod, dense)))
        for name, value in scipy.io.loadmat(file).items():
            yield from () if name.startswith("__") else _fields(name, value)


def _fields(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A variable, or what it holds if it is a struct or a cell array, as MATLAB names them."""
    if not hasattr(value, "dtype") or value.dtype.kind not in "OV":
        yield name, value if hasattr(value, "dtype") else np.array("")
        return
    for i, item in enumerate(value.ravel("F"), 1):
        for key in value.dtype.names or ():
            yield from _fields(
                f"{name}({i}).{key}" if value.size > 1 else f"{name}.{key}", item[key]
            )
        yield from () if value.dtype.names else _fields(f"{name}{{{i}}}", item)


def _chosen(variables: dict[str, Any], wanted: str | None) -> Any:
    shapes = {key: value.shape for key, value in variables.items() if value.dtype.kind not in "US"}
    square = [key for key, shape in shapes.items() if len(shape) == 2 and shape[0] == shape[1] > 0]
    # A scalar beside anything else is a parameter, and not the table.
    likely = [key for key in square if shapes[key][0] > 1 or len(variables) == 1]
    if wanted in square or (wanted is None and len(likely) == 1):
        return variables[likely[0] if wanted is None else wanted]
    listed = [f"{key[:40]} ({' x '.join(map(str, shape[:4]))})" for key, shape in shapes.items()]
    held = f"it holds {', '.join(listed[:12]) or 'no numbers'}"
    if wanted is None and likely:
        raise InputError(f"the file has several square matrices; choose with --variable: {held}")
    raise InputError(f"the file has no square matrix{f' named {wanted!r}' * bool(wanted)}; {held}")
