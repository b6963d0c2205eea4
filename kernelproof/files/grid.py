"""Find the table in a delimited file: below any titles, with or without a header."""

import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.files.cells import Cells
from kernelproof.formula.functions import Floats

_MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "nan", "null"])
_SAMPLE_ROWS = 200
_BLOCK_CELLS = 10_000


@dataclass(frozen=True)
class Grid:
    """`rows` all have `width` cells, and so has `header`."""

    name: str
    cells: Cells
    header: list[str] | None
    rows: list[list[str]]
    lines: list[int]

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def title(self, position: int) -> str:
        name = self.header[position] if self.header else ""
        return f"column {name[:40]!r}" if name else f"column {position + 1}"

    def find(self, name: str) -> list[int]:
        """The positions of the columns so named. Case and spacing count only to break a tie."""
        header = self.header or []
        exact = [i for i, cell in enumerate(header) if cell == name]
        return exact or [i for i, cell in enumerate(header) if _folded(cell) == _folded(name)]

    def numbers(self, positions: Sequence[int], advice: str = "") -> Floats:
        values = np.empty((len(self.rows), len(positions)))
        for start in range(0, len(values), step := 1 + _BLOCK_CELLS // self.width):
            block = slice(start, start + step)
            texts = [row[i] for row in self.rows[block] for i in positions]
            if plain := self.cells.plain_numbers(texts):
                values[block] = np.reshape(plain[1], values[block].shape)
            if not plain or not np.isfinite(values[block]).all():
                # The slow way reads more spellings, and finds the cell at fault.
                values[block] = [
                    [self._number(row[i], line, i, advice) for i in positions]
                    for row, line in zip(self.rows[block], self.lines[block], strict=True)
                ]
        return values

    def _number(self, cell: str, line: int, position: int, advice: str) -> float:
        text = self.cells.number_text(cell)
        if text is not None and math.isfinite(value := float(text)):
            return value
        if is_missing(cell):
            fault = "the value is missing; fill it in, or remove the row"
        elif text is not None:
            fault = f"{cell[:40]} is too large for a float"
        elif re.fullmatch(r"[+-]?[0-9]+([.,][0-9]+)+", cell):
            fault = f"{cell[:40]!r} is ambiguous; use one decimal mark, and no thousands separator"
        else:
            fault = f"{cell[:40]!r} is not a number{advice}"
        raise InputError(f"{self.name}, line {line}, {self.title(position)}: {fault}")


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def find_grid(cells: Cells, name: str, has_header: bool | None, names: Sequence[str] = ()) -> Grid:
    """With `has_header` None, the rows decide. A row that holds all of `names` is a header."""
    lengths = Counter(_filled_length(row) for row in cells.rows[:_SAMPLE_ROWS])
    usual = max(lengths, key=lambda length: (lengths[length], length))
    start = 0
    while start + 1 < len(cells.rows) and _is_title(cells, cells.rows[start], usual):
        start += 1
    if start:
        message = f"{name}: the text above line {cells.lines[start]} is skipped as a title"
        warnings.warn(message, KernelproofWarning, stacklevel=2)
    rows, lines = cells.rows[start:], cells.lines[start:]
    if has_header is None:
        named = bool(names) and set(map(_folded, names)) <= set(map(_folded, rows[0]))
        has_header = named or _is_header(cells, rows)
    header = rows[0] if has_header else None
    rows, lines = rows[has_header:], lines[has_header:]
    if not rows:
        raise InputError(f"{name} has no rows of data")
    if header and len(header) == usual - 1 and len({row[0] for row in rows}) == len(rows) > 1:
        header = ["", *header]  # R writes no name above the names of the rows
    width = _filled_length(header) if header else usual
    for row, line in zip(rows, lines, strict=True):
        if len(row) < width or any(row[width:]):
            count = len(row) if len(row) < width else _filled_length(row)
            others = "the header has" if header else "most have"
            raise InputError(
                f"{name}, line {line}: the row has {count} cell(s), but {others} {width}"
            )
    rows = [row if len(row) == width else row[:width] for row in rows]
    return Grid(name, cells, header and header[:width], rows, lines)


def _filled_length(row: list[str]) -> int:
    return next(length for length in range(len(row), 0, -1) if row[length - 1])


def _is_title(cells: Cells, row: list[str], usual: int) -> bool:
    filled = _filled_length(row)
    is_short = (
        filled < usual - 1 or filled == 1 < usual or filled == usual - 1 and row[0][-1:] == ":"
    )
    return is_short and bool(row[0]) and cells.number_text(row[0]) is None


def _is_header(cells: Cells, rows: list[list[str]]) -> bool:
    """Whether the first row has words where the others have numbers, or just counts the columns."""
    first, below = rows[0], rows[1:_SAMPLE_ROWS]
    words = {
        i for i, cell in enumerate(first) if not is_missing(cell) and not cells.number_text(cell)
    }
    if not below:
        return len(words) == len(first)
    is_number = cache(lambda cell: cells.number_text(cell) is not None)
    numeric = {
        i
        for i in range(len(first))
        if 2 * sum(i < len(row) and is_number(row[i]) for row in below) > len(below)
    }
    if 2 * len(words & numeric) > len(numeric) or not numeric:
        return True
    # pandas numbers the columns that have no names.
    counted = [cell for i, cell in enumerate(first) if cell and i not in words]
    is_count = len(counted) > 1 and counted == [str(i) for i in range(len(counted))]
    if words:
        return is_count and all(row[i : i + 1] != [first[i]] for row in rows[1:] for i in words)
    return is_count and any("." in cell for row in below for cell in row) and len(counted) > 2


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
