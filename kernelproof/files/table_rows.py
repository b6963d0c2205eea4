"""The rows of a table's file, and what each cell in them is: a number, a word or a gap."""

import re
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kernelproof.errors import InputError, KernelproofWarning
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
    """`rows` leave out empty margins and columns of remarks, and have any labels first."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.margin = min(next(j for j, cell in enumerate(row) if cell) for row in cells.rows)
        self.number = lru_cache(2**16)(lambda cell: cells.number_text(cell) or _fraction_text(cell))
        rows = [row[self.margin :] for row in cells.rows]
        self.columns = self._columns(rows)
        if self.columns != list(range(len(self.columns))) or len(self.columns) < max(
            map(len, rows)
        ):
            rows = [[row[j] for j in self.columns if j < len(row)] for row in rows]
        self.rows = [
            Row(line, row[: next(j for j in range(len(row), 0, -1) if row[j - 1])])
            for line, row in zip(cells.lines, rows, strict=True)
            if any(row)
        ]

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
        for column, cell in zip(self.columns[start:], cells, strict=False):
            if (text := self.number(cell)) is None:
                raise InputError(
                    f"line {row.line}, column {1 + self.margin + column} holds {quoted(cell)}, "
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

    def _columns(self, rows: list[list[str]]) -> list[int]:
        """Those to keep. A column of words holds labels if the header repeats them."""
        everything = list(range(max(map(len, rows))))
        body = [row for row in rows if any(map(self.number, row))]
        if len(body) < 2 or len(set(map(len, body))) > 1:
            return everything

        def is_text(cell: str) -> bool:
            return self.is_word(cell) and not re.match(r"[-+−(]?[0-9]*[.,][0-9]", cell)

        worded = [j for j in range(len(body[0])) if all(is_text(row[j]) for row in body)]
        header = set(rows[max(rows.index(body[0]) - 1, 0)])
        named = [j for j in worded if header.issuperset(row[j] for row in body)]
        labels = named[:1] or [j for j in worded if j == 0]
        if remarks := [j for j in worded if j not in labels]:
            listed = ", ".join(str(1 + self.margin + j) for j in remarks[:10])
            message = f"column {listed} of the table holds only words, and is left out"
            warnings.warn(message, KernelproofWarning, stacklevel=2)
        return labels + sorted(set(everything) - set(worded))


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
