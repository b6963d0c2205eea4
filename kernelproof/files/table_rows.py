"""The rows of a table's file, and what each cell in them is: a number, a word or a gap."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kernelproof.errors import InputError
from kernelproof.files.cells import Cells
from kernelproof.formula.numbers import read_number

GAPS = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "?", ".", "-", "--", "–", "—"])
DIAGONAL_ADVICE = "give each item's similarity to itself with --diagonal, or pass --distances"
_SAMPLE_CELLS = 20

Entries = list[list[str]]
Labels = list[str] | None


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet:
    """`rows` leave out the empty margin on the left, and empty cells at their ends."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.margin = min(next(j for j, cell in enumerate(row) if cell) for row in cells.rows)
        self.rows = [
            Row(line, row[self.margin : next(j for j in range(len(row), 0, -1) if row[j - 1])])
            for line, row in zip(cells.lines, cells.rows, strict=True)
        ]
        self.number = lru_cache(2**16)(lambda cell: cells.number_text(cell) or _fraction_text(cell))

    def is_word(self, cell: str) -> bool:
        is_absent = cell.lower() in GAPS or cell.lower() in ("inf", "-inf")
        return not is_absent and self.number(cell) is None

    def is_mostly_numbers(self, cells: Sequence[str]) -> bool:
        sample = (cells[1:] or cells)[:_SAMPLE_CELLS]
        return 2 * sum(self.number(cell) is not None for cell in sample) >= len(sample)

    def entries(self, row: Row, start: int, stop: int | None = None) -> list[str]:
        """The numbers in a stretch of the row, as exact texts."""
        cells = row.cells[start:stop]
        if plain := self.cells.plain_numbers(cells):
            return list(plain[0])
        entries = []
        for column, cell in enumerate(cells, 1 + start + self.margin):
            if (text := self.number(cell)) is None:
                raise InputError(
                    f"line {row.line}, column {column} holds {quoted(cell)}, "
                    f"where a number is needed{self.advice(cell)}"
                )
            entries.append(text)
        return entries

    def advice(self, cell: str) -> str:
        if not re.fullmatch(r"[-+−]?[0-9]+([.,][0-9]+)+", cell):
            return ""
        if self.cells.decimal_mark is None:
            return "; a comma could mark decimals or thousands here, so write 1.234 or 1234"
        return "; use one decimal mark throughout, and no thousands separator"


def are_counted(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..., as programs number their rows."""
    runs = ([str(i + start) for i in range(len(cells))] for start in (0, 1))
    return len(cells) > 1 and cells in runs


def quoted(cell: str) -> str:
    return repr(cell[:40]) if cell else "an empty cell"


def _fraction_text(cell: str) -> str | None:
    if "/" not in cell:
        return None
    try:
        read_number(cell)
    except InputError:
        return None
    return cell
