"""Find the table in a delimited file: below any titles, with or without a header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from kernelproof.errors import InputError, warn
from kernelproof.files.amounts import amount
from kernelproof.files.cells import Cells
from kernelproof.files.missing import is_missing

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_SAMPLE_ROWS = 200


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


def find_grid(
    cells: Cells,
    name: str,
    has_header: bool | None,
    names: Sequence[str] = (),
    categories: Collection[str] = (),
) -> Grid:
    """With `has_header` None, the rows decide.

    A row that holds all of `names` is a header, and the known `categories` do not make one.
    """
    lengths = Counter(_filled_length(row) for row in cells.rows[:_SAMPLE_ROWS])
    usual = max(lengths, key=lambda length: (lengths[length], length))
    rows, lines = _between_titles_and_notes(cells, name, usual)
    if has_header is None:
        named = bool(names) and set(map(_folded, names)) <= set(map(_folded, rows[0]))
        has_header = named or _is_header(cells, rows, categories)
    header = rows[0] if has_header else None
    rows, lines = rows[has_header:], lines[has_header:]
    if not rows:
        raise InputError(f"{name} has no rows of data")
    if header and _holds_units(cells, rows):
        warn(f"{name}: line {lines[0]} has no numbers, so it is skipped as part of the header")
        rows, lines = rows[1:], lines[1:]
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


def _between_titles_and_notes(
    cells: Cells, name: str, usual: int
) -> tuple[list[list[str]], list[int]]:
    rows = cells.rows
    # A row that starts as a full one does is data, however many values it lacks.
    starts = Counter(row[0] for row in rows if _filled_length(row) >= usual)
    start, end = 0, len(rows)
    while start + 1 < end and _is_title(cells, rows[start], usual) and not starts[rows[start][0]]:
        start += 1
    while start + 2 < end and _is_note(cells, rows[end - 1], usual, starts[rows[end - 1][0]]):
        end -= 1
    if start:
        warn(f"{name}: the text above line {cells.lines[start]} is skipped as a title")
    if end < len(rows):
        warn(f"{name}: what follows line {cells.lines[end - 1]} is skipped as notes or totals")
    return rows[start:end], cells.lines[start:end]


def _filled_length(row: list[str]) -> int:
    return next(length for length in range(len(row), 0, -1) if row[length - 1])


def _is_title(cells: Cells, row: list[str], usual: int) -> bool:
    filled = _filled_length(row)
    is_short = (
        filled < usual - 1 or filled == 1 < usual or filled == usual - 1 and row[0][-1:] == ":"
    )
    return is_short and _is_word(cells, row[0])


def _is_note(cells: Cells, row: list[str], usual: int, rows_starting_so: int) -> bool:
    if _TOTAL.fullmatch(row[0]):
        return rows_starting_so <= 1
    return _filled_length(row) == 1 < usual and _is_word(cells, row[0]) and not rows_starting_so


def _is_word(cells: Cells, cell: str) -> bool:
    return not is_missing(cell) and amount(cells, cell) is None


def _numeric_columns(cells: Cells, rows: list[list[str]]) -> set[int]:
    """Those with more numbers than words below the first row."""
    sign = cache(lambda cell: 0 if is_missing(cell) else -1 if _is_word(cells, cell) else 1)
    below = rows[1:_SAMPLE_ROWS]
    return {i for i in range(len(rows[0])) if sum(sign(r[i]) for r in below if i < len(r)) > 0}


def _holds_units(cells: Cells, rows: list[list[str]]) -> bool:
    """Whether the first row has words, and nothing else, where the others have numbers."""
    above = [rows[0][i] for i in _numeric_columns(cells, rows) if not is_missing(rows[0][i])]
    return len(above) > 1 and all(_is_word(cells, cell) for cell in above)


def _is_header(cells: Cells, rows: list[list[str]], categories: Collection[str]) -> bool:
    """Whether the first row has words where the others have numbers, or just counts the columns."""
    first, below = rows[0], rows[1:_SAMPLE_ROWS]
    words = {i for i, cell in enumerate(first) if _is_word(cells, cell)}
    numeric = _numeric_columns(cells, rows)
    if not numeric:  # categories recur, and names do not
        seen = {cell for row in below for cell in row}.union(categories)
        return 2 * sum(i in words and cell not in seen for i, cell in enumerate(first)) > len(first)
    if 2 * len(words & numeric) > len(numeric):
        return True
    # pandas numbers the columns that have no names.
    counted = [cell for i, cell in enumerate(first) if cell and i not in words]
    is_count = len(counted) > 1 and counted == [str(i) for i in range(len(counted))]
    if words:
        return is_count and all(row[i : i + 1] != [first[i]] for row in rows[1:] for i in words)
    return is_count and any("." in cell for row in below for cell in row) and len(counted) > 2


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
