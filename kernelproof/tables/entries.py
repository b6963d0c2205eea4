"""Arrays, lists and data frames as a `Table`, with the rounding that their entries carry."""

import numbers
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelproof.errors import InputError
from kernelproof.formula.functions import Floats
from kernelproof.formula.numbers import read_number
from kernelproof.logic.tables.similarities import Table
from kernelproof.numeric.floats import to_float
from kernelproof.tables.limits import LARGEST_ENTRY, require_few_items
from kernelproof.tables.rounding import Digits, FloatRounding, Rounding, printed_rounding
from kernelproof.tables.spelling import Spelling

_EXACT_INTEGERS = 2**53
_BAND = 16
_SAFE_PLACES = 1000  # so that the exponent of such a short text is within the limit
_SAFE_TEXT = 30  # characters: a finite nonzero decimal this short is within every limit


class Decimals(list[list[str]]):
    """A square of plain decimal texts that has been converted already. It must not be changed."""

    table: Table
    rounding: Rounding | None


def as_decimals(rows: list[list[str]]) -> Decimals | None:
    """None unless all are short, plain decimals. One that its mirror image repeats is read once."""
    size = len(rows)
    exact, floats = np.empty((size, size), object), np.empty((size, size))
    shown = Digits()
    # A band of rows at a time, so that its texts stay in the cache through all the steps.
    for start in range(0, size, _BAND):
        band, stop = slice(start, start + _BAND), min(start + _BAND, size)
        exact[band] = rows[band]
        lower, upper = exact[band, :stop], exact[:start, band].T
        differs = lower[:, :start] != upper
        texts = lower.ravel().tolist() + upper[differs].tolist()
        try:
            spelling = Spelling(texts)
        except ValueError:
            return None
        if spelling.lengths.max() > _SAFE_TEXT or abs(spelling.places).max() > _SAFE_PLACES:
            return None
        nearest = spelling.floats(texts)
        floats[band, :stop] = nearest[: lower.size].reshape(lower.shape)
        floats[:start, band] = floats[band, :start].T
        floats[:start, band].T[differs] = nearest[lower.size :]
        shown.add(spelling)
    decimals = Decimals(rows)
    decimals.table, decimals.rounding = Table(floats, exact), shown.rounding()
    return decimals


def as_shortest_decimals(matrix: NDArray[Any]) -> NDArray[np.object_]:
    """Numbers that were read from text, as text again, so that their digits show their rounding."""
    values, places = np.unique(matrix, return_inverse=True)
    texts = np.array([repr(value).removesuffix(".0") for value in values.tolist()], dtype=object)
    return texts[places].reshape(matrix.shape)


def as_table(matrix: Any, labels: Sequence[object] | None = None) -> tuple[Table, Rounding | None]:
    """Floats stand for their binary values, and texts for the decimals that they spell."""
    float_types = []
    require_few_items(max(getattr(matrix, "shape", ()), default=0))
    if hasattr(matrix, "columns") and hasattr(matrix, "index"):
        float_types = [dtype for dtype in matrix.dtypes if dtype in (np.float16, np.float32)]
        index, columns = list(map(str, matrix.index)), list(map(str, matrix.columns))
        array = _square(_frame_values(matrix))[:, column_order(index, columns)]
        unnamed = list(map(str, range(len(index))))
        if labels is None:
            labels = next((names for names in (index, columns) if names != unnamed), None)
    elif isinstance(matrix, Decimals):
        array = matrix.table.floats
    else:
        array = _square(matrix.toarray() if hasattr(matrix, "toarray") else matrix)
    if labels is not None and len(labels) != len(array):
        raise InputError(f"there are {len(labels)} labels for {len(array)} rows")
    names = None if labels is None else tuple(map(str, labels))

    if isinstance(matrix, Decimals):
        table, printed = Table(array, matrix.table.exact, names), matrix.rounding
    elif array.dtype.kind == "f" and array.dtype.itemsize <= 8:
        float_types.append(array.dtype)
        table, printed = Table(array.astype(float, order="C"), None, names), None
    elif array.dtype.kind in "biu" and abs(array.astype(float)).max() < _EXACT_INTEGERS:
        table, printed = Table(array.astype(float, order="C"), None, names), None
    else:
        cells = array.astype(object)
        kinds = set(map(type, cells.flat))
        float_types += [np.dtype(kind) for kind in kinds if issubclass(kind, float | np.floating)]
        table = Table(*_convert(cells), names)
        assert table.exact is not None
        printed = printed_rounding([c for c in table.exact.ravel().tolist() if isinstance(c, str)])
    require_finite(table.floats)
    coarsest = min(float_types, key=lambda dtype: dtype.itemsize, default=None)
    return table, printed or (None if coarsest is None else FloatRounding(coarsest))


def column_order(rows: Sequence[str], columns: Sequence[str]) -> list[int]:
    """Which column belongs to each row. Labels that have nothing in common go by position."""
    place = {label: j for j, label in enumerate(columns)}
    if len(place) == len(rows) and Counter(rows) == Counter(columns):
        return [place[label] for label in rows]
    # 0, 1, 2 against 1, 2, 3 is two ways of counting the same items.
    counted = [[str(i + start) for i in range(len(rows))] for start in (0, 1)]
    if list(rows) not in counted or list(columns) not in counted:
        for i, (row, column) in enumerate(zip(rows, columns, strict=True)):
            if row != column and row in place:
                raise InputError(
                    f"the rows and columns must list the same items, but {row!r} is row {i + 1} "
                    f"and column {place[row] + 1}, and the labels cannot be matched one to one"
                )
    return list(range(len(rows)))


def _frame_values(frame: Any) -> Any:
    """Beside a column of floats, pandas would round a column's large integers."""
    values = frame.to_numpy()
    is_mixed = values.dtype.kind == "f" and any(dtype.kind in "iu" for dtype in frame.dtypes)
    may_be_rounded = is_mixed and (abs(values) >= np.float64(_EXACT_INTEGERS)).any()
    return frame.to_numpy(dtype=object) if may_be_rounded else values


def _square(matrix: Any) -> NDArray[Any]:
    if isinstance(matrix, list | tuple):
        require_few_items(len(matrix))
    if np.ma.is_masked(matrix):
        raise InputError("the table has masked entries; every pair of items needs a value")
    # Left to itself, NumPy would round a list's large integers, or turn its numbers into text.
    try:
        array = np.asarray(matrix, dtype=object if isinstance(matrix, list | tuple) else None)
    except ValueError:
        raise InputError("the rows of the table differ in length") from None
    if array.size == 0:
        raise InputError("the table is empty")
    if array.ndim == 0:
        raise InputError(f"a table must be an array or a list of rows, not {type(matrix).__name__}")
    if array.ndim == 1 and isinstance(array[0], list | tuple | np.ndarray):
        raise InputError("the rows of the table differ in length")
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise InputError(
            f"a table must be square, with a row and a column for each item; "
            f"this one has shape {array.shape}"
        )
    if isinstance(matrix, list | tuple) and all(isinstance(row, np.ndarray) for row in matrix):
        same_type = len({row.dtype for row in matrix}) == 1
        return np.array(matrix) if same_type else array
    return array.astype(float) if array.dtype == object and _all_floats(array) else array


def _all_floats(cells: NDArray[np.object_]) -> bool:
    return all(isinstance(cell, float) for cell in cells.flat)


def _convert(cells: NDArray[np.object_]) -> tuple[Floats, NDArray[np.object_]]:
    floats, exact = np.empty(cells.shape), np.empty(cells.shape, dtype=object)
    for i, row in enumerate(cells.tolist()):
        if (nearest := nearest_floats(row)) is not None:
            floats[i], exact[i] = nearest, cells[i]
            continue
        converted = []
        for j, cell in enumerate(row):
            try:
                converted.append(_number(cell))
            except InputError as error:
                raise InputError(f"row {i + 1}, column {j + 1} of the table: {error}") from None
        floats[i], exact[i] = zip(*converted, strict=True)
    return floats, exact


def nearest_floats(texts: Sequence[Any]) -> Floats | None:
    """If all are plain decimals within the range of floats. Many times faster than one by one."""
    with suppress(TypeError, ValueError):
        others = "".join(texts).encode().translate(None, b"0123456789+-.")
        if not others.strip(b"eE") and max(map(len, texts)) <= _SAFE_TEXT:
            nearest = np.fromiter(map(float, texts), float, len(texts))
            for text in {texts[j] for j in np.flatnonzero(nearest == 0).tolist()} if others else ():
                read_number(text)  # refuses an exponent that is beyond reach
            return nearest if np.isfinite(nearest).all() else None
    return None


def _number(cell: object) -> tuple[float, Fraction | str]:
    """The nearest float and the exact value. Decimals stay text until they are needed."""
    if isinstance(cell, str | Decimal):
        text = str(cell).strip().replace("−", "-")
        return to_float(read_number(text)), text
    if isinstance(cell, numbers.Rational):
        value = Fraction(int(cell.numerator), int(cell.denominator))
    elif isinstance(cell, np.bool_):
        value = Fraction(int(cell))
    elif isinstance(cell, float | np.floating) and np.isfinite(cell):
        value = Fraction(*cell.as_integer_ratio())
    else:
        raise InputError(f"{str(cell)[:40]} is not a finite real number")
    return to_float(value), value


def require_finite(floats: Floats) -> None:
    if not -LARGEST_ENTRY <= floats.min() <= floats.max() <= LARGEST_ENTRY:
        i, j = np.argwhere(~(abs(floats) <= LARGEST_ENTRY))[0]
        raise InputError(
            f"row {i + 1}, column {j + 1} of the table is {floats[i, j]:g}; "
            f"every entry must be a number between {-LARGEST_ENTRY:g} and {LARGEST_ENTRY:g}"
        )
