"""Rows of cells, which is what text, workbooks, ARFF and Parquet files are all read into."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from kernelproof.files.numerals import Numerals
from kernelproof.files.source import Source

TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)


class Row(NamedTuple):
    """The stripped cells, which a blank line has none of, and the line on which they start."""

    line: int
    cells: list[str]


@dataclass
class Sheet:
    """`heading` is a comment just above the first row, which may name the columns.

    A format that declares its columns has their names in the first row, and `declared` has the
    values, if it lists them, of those that hold text.
    """

    source: Source
    rows: list[Row] = field(default_factory=list)
    numerals: Numerals = field(default_factory=lambda: Numerals(basis="presumed"))
    delimiter: str = ""
    heading: Row | None = None
    declared: dict[int, Collection[str]] | None = None

    def skip(self, rows: Iterable[Row], reason: str) -> None:
        self.source.skipped.update((row.line, reason) for row in rows)

    def without_blanks(self, rows: list[Row]) -> list[Row]:
        if len(filled := [row for row in rows if any(row.cells)]) < len(rows):
            self.skip((row for row in rows if not any(row.cells)), "blank")
        return filled


def filled_length(cells: list[str]) -> int:
    return next((length for length in range(len(cells), 0, -1) if cells[length - 1]), 0)


def are_counted(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..., as programs number rows and columns."""
    runs = ([str(i + start) for i in range(len(cells))] for start in (0, 1))
    return len(cells) > 1 and cells in runs
