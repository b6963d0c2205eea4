"""Read a table from a file in any format."""

import re
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernelproof.errors import InputError
from kernelproof.files.arrays import read_array
from kernelproof.files.formats import is_text, is_workbook, refuse_part, sheets
from kernelproof.files.libsvm import is_libsvm, read_libsvm
from kernelproof.files.numerals import is_number, is_word
from kernelproof.files.sheet import TOTAL, Row, Sheet, filled_length
from kernelproof.files.source import Location, Reading, opened
from kernelproof.files.table_block import SUMMARY
from kernelproof.files.table_entries import Entries, TableReader
from kernelproof.files.table_pairs import are_pairs, read_pairs
from kernelproof.files.table_printed import as_printed_by_r, phylip_rows
from kernelproof.files.writing import from_text_cell
from kernelproof.formula.numbers import read_number
from kernelproof.tables.entries import as_shortest_decimals
from kernelproof.tables.limits import within_memory


class TableFile(NamedTuple):
    """Entries from text and workbooks are exact texts. The columns are in the rows' order."""

    entries: Entries | NDArray[Any]
    labels: list[str] | None
    skipped: dict[int, str]


@within_memory()
def read_table(
    path: Location,
    reading: Reading | None = None,
    *,
    labelled: bool | None = None,
    triangle: Literal["lower", "upper"] | None = None,
    diagonal: str | None = None,
    pairs: bool | None = None,
) -> TableFile:
    """The options are those of the `table` command."""
    if diagonal is not None:
        read_number(diagonal)
    with opened(path, (reading or Reading())._replace(has_labels=labelled)) as source:
        entries: Entries | NDArray[Any] | None = read_array(source)
        labels = None
        if entries is None and is_libsvm(source):
            if not (data := next(read_libsvm(source, None, None, True))).layout.precomputed:
                raise InputError("a LIBSVM file is a table only if index 0 numbers its rows")
            entries = as_shortest_decimals(data.rows)
        elif entries is None:
            rows = phylip_rows(source) if is_text(source) else None
            sheet = Sheet(source, rows) if rows else next(sheets(source))
            if pairs or (pairs is None and not (labelled or rows) and are_pairs(sheet)):
                column = None if is_workbook(source) else source.reading.part
                entries, labels = read_pairs(sheet, column, diagonal)
            else:
                refuse_part(source)
                source.reading = Reading(True, has_labels=True) if rows else source.reading
                entries, labels = TableReader(*_tidied(sheet), diagonal, bool(triangle)).read()
    if triangle is not None:
        array = np.asarray(entries, dtype=object if isinstance(entries, list) else None)
        is_kept = np.tri(len(array), dtype=bool)
        entries = np.where(is_kept if triangle == "lower" else is_kept.T, array, array.T)
    return TableFile(entries, labels and list(map(from_text_cell, labels)), source.skipped)


def _tidied(sheet: Sheet) -> tuple[Sheet, list[int]]:
    """Without blank rows, margins, and columns of remarks or totals, and with any labels first.

    With it come the places of its columns.
    """
    if not (rows := sheet.without_blanks(sheet.rows)):
        raise InputError("it has no data")
    rows = as_printed_by_r(rows) if sheet.delimiter == " " else rows
    margin = min(next(j for j, cell in enumerate(row.cells) if cell) for row in rows)
    everything = list(range(max(len(row.cells) for row in rows)))
    table = [row.cells[margin:] if margin else row.cells for row in rows]
    labels, others = _other_columns(table)
    if _has_margins(sheet, table):
        sheet.skip([rows.pop()], "notes or totals")
        others.append(len(table[-1]) - 1)
    if listed := ", ".join(str(margin + 1 + j) for j in others[:10]):
        sheet.source.warn(f"column {listed} of the table holds words or totals, and is left out")
    kept = labels + [j for j in range(len(everything) - margin) if j not in labels + others]
    if (columns := [margin + j for j in kept]) != everything:
        rows = [Row(line, [cells[j] for j in columns if j < len(cells)]) for line, cells in rows]
    sheet.skip((row for row in rows if not any(row.cells)), "notes or totals")
    for _, cells in rows:
        del cells[filled_length(cells) :]
    return replace(sheet, rows=[row for row in rows if row.cells]), columns


def _other_columns(table: Entries) -> tuple[list[int], list[int]]:
    """That of the labels, which is first or which the header repeats, and those to leave out."""
    body = [row for row in table if any(map(is_number, row)) and not TOTAL.fullmatch(row[0])]
    if len(body) < 2 or len(set(map(len, body))) > 1:
        return [], []
    header, columns = table[max(table.index(body[0]) - 1, 0)], range(len(body[0]))
    worded = [j for j in columns if all(_is_remark(row[j]) for row in body)]
    named = [j for j in worded if set(header) >= {row[j] for row in body}]
    labels = named[:1] or [j for j in worded if j == 0]
    if any(map(SUMMARY.fullmatch, body[0][1:4] + body[0][-1:])):
        header, *body = body  # it numbers the other columns
    items = {row[0] for row in table}
    names = [""] * (len(columns) - len(header)) + header
    sums = [
        j for j in columns[1:] if SUMMARY.fullmatch(names[j]) or names[j : j + 2] == ["M", "SD"]
    ]
    sums = [j for j in sums if names[j] not in items and j not in worded]
    has_spare = len(columns) - len(worded) - len(sums) >= len(body)
    return labels, [j for j in worded if j not in labels] + sums * has_spare


def _has_margins(sheet: Sheet, table: Entries) -> bool:
    """Whether the last row is named as totals, and it and the last column do hold the sums."""
    size = len(last := table[-1]) - 1
    if not (TOTAL.fullmatch(last[0]) or last[0] == "All") or not 2 < size <= len(table):
        return False
    if any(len(cells) != len(last) for cells in table[-size:]):
        return False
    values = np.array(
        [list(map(sheet.numerals.value, cells[1:])) for cells in table[-size:]], float
    )
    with np.errstate(all="ignore"):
        return all(np.allclose(v[:-1].sum(axis=0), v[-1], 1e-3, 0) for v in (values, values.T))


def _is_remark(cell: str) -> bool:
    """A word, but not a decimal with a fault in it."""
    return is_word(cell) and not re.match(r"[-+−(]?[0-9]*[.,][0-9]", cell)
