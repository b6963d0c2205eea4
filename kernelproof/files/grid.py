"""Find the columns in a sheet: below any titles, with or without a header."""

import difflib
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from operator import itemgetter

from kernelproof.errors import InputError
from kernelproof.files.numerals import is_missing, is_number, is_word
from kernelproof.files.sheet import TOTAL, Row, Sheet, are_counted, filled_length

_SAMPLE_ROWS, _WIDE_ROWS = 200, 20


@dataclass(frozen=True)
class Grid:
    """`header` has `width` cells, and so have the rows once they are checked by `with_rows`."""

    sheet: Sheet
    header: list[str] | None
    rows: list[Row]
    width: int

    def title(self, position: int) -> str:
        name = self.header[position] if self.header else ""
        return f"column {name[:40]!r}" if name else f"column {position + 1}"

    def find(self, name: str) -> list[int]:
        """The positions of the columns so named. Case and spacing count only to break a tie."""
        header = self.header or []
        exact = [i for i, cell in enumerate(header) if cell == name]
        return exact or [i for i, cell in enumerate(header) if _folded(cell) == _folded(name)]

    def position(self, column: str) -> int:
        """Of the column that a user gives by its name, or by its number from 1."""
        if len(found := self.find(column)) > 1:
            raise InputError(f"{len(found)} columns are named {column!r}; give a number")
        if found or (column.isdecimal() and len(column) < 10 and 1 <= int(column) <= self.width):
            return found[0] if found else int(column) - 1
        hint = f"give a number from 1 to {self.width}"
        if self.header is None:
            raise InputError(f"it has no header, and no column {column!r}; {hint}")
        hint += f", or one of {', '.join(self.header[:12])}{', ...' * (self.width > 12)}"
        for close in difflib.get_close_matches(column, self.header, 1):
            hint = f"did you mean {close!r}?"
        raise InputError(f"it has no column {column!r}; {hint}")

    def with_rows(self, rows: list[Row]) -> "Grid":
        width = self.width
        for line, cells in rows:
            if len(cells) < width or any(cells[width:]):
                count = len(cells) if len(cells) < width else filled_length(cells)
                others = "the header has" if self.header else "most have"
                raise InputError(f"line {line}: the row has {count} cell(s), but {others} {width}")
        return replace(self, rows=rows)

    def tidied(self) -> "Grid":
        """Without blank rows, a row of units, and closing notes or totals."""
        if not (rows := self.sheet.without_blanks(self.rows)):
            raise InputError("it has no rows of data")
        if self.header and self.sheet.declared is None and _starts_with_words(rows):
            self.sheet.skip([rows.pop(0)], "no numbers, so part of the header")
        while len(rows) > 1 and self.sheet.declared is None:
            first, *rest = filter(None, cells := rows[-1].cells)
            is_note = not rest and is_word(first) and filled_length(cells) < self.width
            is_total = TOTAL.fullmatch(first) and not (rest and is_word(rest[-1]))
            # A row that starts as a full one does is data, however many values it lacks.
            alike = (
                c for _, c in islice(rows, len(rows) - 1) if c[0] == cells[0] != "" and any(c[1:])
            )
            if not (is_note or is_total) or any(alike):
                break
            self.sheet.skip([rows.pop()], "notes or totals")
        return self.with_rows(rows)


def find_grid(sheet: Sheet, names: Sequence[str] = (), known: Collection[str] = ()) -> Grid:
    """The header, and every row below it. Unless the user says if there is one, the rows do.

    A row that holds all of `names` is a header, and the `known` categories do not make one.
    """
    if sheet.declared is not None:
        return Grid(sheet, sheet.rows[0].cells, sheet.rows[1:], len(sheet.rows[0].cells))
    if not (sample := list(islice((row for row in sheet.rows if any(row.cells)), _SAMPLE_ROWS))):
        raise InputError("it has no data")
    wanted, has_header = set(map(_folded, names)), sheet.source.reading.has_header

    def is_named(row: Row) -> bool:
        return bool(wanted) and wanted <= set(map(_folded, row.cells))

    usual = _commonest([filled_length(row.cells) for row in sample])
    body = (
        list(dropwhile(lambda r: not is_named(r) and _is_title(r.cells, usual), sample)) or sample
    )
    if _starts_with_words(body[1:]) and body[0].cells.count("") > body[1].cells.count(""):
        body = body[1:] if _starts_with_words(body) and not is_named(body[0]) else body
    if has_header or (has_header is None and (is_named(body[0]) or is_header(body, known))):
        top = body.pop(0)
    else:
        top = _commented_header(sheet, usual, wanted) if has_header is None else Row(0, [])
    header, width = top.cells, filled_length(top.cells)
    if header and len(header) == usual - 1 and len({r.cells[0] for r in body}) == len(body) > 1:
        header, width = ["", *header], usual  # R writes no name above the names of the rows
    if not header:
        length = _commonest([len(row.cells) for row in body])
        width = max(filled_length(row.cells) for row in body if len(row.cells) == length)

    def is_row(row: Row) -> bool:
        """With no header to go by, a line that fits the table is one, however few its values."""
        words = list(map(is_word, row.cells))
        return len(words) >= width and not any(words[is_word(body[0].cells[0]) :])

    start = bisect_right(sheet.rows, top.line if header else body[0].line - 1, key=itemgetter(0))
    rows = []
    for row in sheet.rows[:start]:
        if not header and is_row(row):
            rows.append(row)
        elif row.line != top.line:
            sheet.skip([row], "a title" if any(row.cells) else "blank")
    return Grid(sheet, header[:width] or None, rows + sheet.rows[start:], width)


def _commonest(lengths: list[int]) -> int:
    return max(Counter(lengths).items(), key=lambda item: item[::-1])[0]


def _is_title(cells: list[str], usual: int) -> bool:
    filled, first = filled_length(cells), next(filter(None, cells))
    is_short = filled < usual - 1 or filled == 1 < usual or (filled < usual and first[-1] == ":")
    return is_short and is_word(first)


def _commented_header(sheet: Sheet, width: int, wanted: set[str]) -> Row:
    """The comment above the rows if it names their columns, as in `numpy.savetxt`'s files."""
    line, cells = sheet.heading or Row(0, [])
    if cells and len(cells) == width + (sheet.delimiter == " " and cells[0] in "#%"):
        names = cells[1:] if len(cells) > width else [cells[0].lstrip("# "), *cells[1:]]
        if not any(map(is_number, names)) and (not wanted or wanted & set(map(_folded, names))):
            del sheet.source.skipped[line]
            return Row(line, names)
    return Row(0, [])


def _numeric_columns(rows: list[Row]) -> set[int]:
    """Those with more numbers than words below the first row."""
    votes: Counter[int] = Counter()
    count = _WIDE_ROWS if rows and len(rows[0].cells) > _SAMPLE_ROWS else _SAMPLE_ROWS
    for _, cells in rows[1:count]:
        for i, cell in enumerate(cells[: len(rows[0].cells)]):
            votes[i] += 1 if is_number(cell) else is_missing(cell) - 1
    return set(+votes)


def _starts_with_words(rows: list[Row]) -> bool:
    """Whether the first row has words, and nothing else, where the others have numbers."""
    above = [cell for i in _numeric_columns(rows) if not is_missing(cell := rows[0].cells[i])]
    is_sparse = bool(above) and 2 * rows[0].cells.count("") > len(rows[0].cells)
    return (len(above) > 1 or is_sparse) and all(map(is_word, above))


def is_header(rows: list[Row], known: Collection[str] = ()) -> bool:
    """Whether the first row has words where the others have numbers, or just counts the columns."""
    first, *below = (row.cells for row in rows)
    words = {i for i, cell in enumerate(first) if is_word(cell)}
    # pandas numbers the columns that have no names.
    numbers = [cell for i, cell in enumerate(first) if cell and i not in words]
    is_numbered = are_counted(numbers) and numbers[0] == "0"
    if not (words or is_numbered):
        return False
    if not (numeric := _numeric_columns(rows)):  # categories recur, and names do not
        seen = {cell for row in below for cell in row}.union(known)
        return 2 * sum(first[i] not in seen for i in words) > len(first)
    if 2 * len(words & numeric) > len(numeric - ({0} if not first[0] else set())):
        return True
    if not is_numbered:
        return False
    if words:
        return all(row[i : i + 1] != [first[i]] for row in below for i in words)
    return len(numbers) > 2 and any("." in cell for row in below for cell in row)


def _folded(name: str) -> str:
    words = unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split()
    return "".join(words).lstrip("#%") or name
