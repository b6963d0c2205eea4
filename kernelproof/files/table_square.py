"""A whole square table in rows of cells, with or without labels on its rows and columns."""

import re
from collections import Counter
from itertools import pairwise

from kernelproof.errors import InputError
from kernelproof.files.table_rows import (
    DIAGONAL_ADVICE,
    GAPS,
    Entries,
    Labels,
    Row,
    Sheet,
    are_counted,
    quoted,
)
from kernelproof.tables.entries import column_order


class Square:
    def __init__(self, sheet: Sheet, labelled: bool, diagonal: str | None) -> None:
        self.sheet, self.labelled, self.diagonal = sheet, labelled, diagonal
        self.number, self.is_word = sheet.number, sheet.is_word

    def read(self) -> tuple[Entries, Labels]:
        rows = self._without_notes()
        header = rows.pop(0) if self._has_header(rows) else None
        size = len(rows)
        has_labels = self._has_row_labels(rows, header)
        rows = self._with_diagonal(rows, has_labels)
        self._require_square(rows, has_labels)
        entries = [self.sheet.entries(row, has_labels) for row in rows]
        labels = [row.cells[0] for row in rows] if has_labels else None
        if header is None:
            return entries, labels
        if len(header.cells) not in (size, size + has_labels):
            raise InputError(f"line {header.line} has {len(header.cells)} labels for {size} rows")
        columns = header.cells[-size:]
        if labels is None:
            return entries, columns
        order = column_order(labels, columns)
        return [[row[j] for j in order] for row in entries], labels

    def _without_notes(self) -> list[Row]:
        """Drop titles above the table and remarks below it."""
        rows = list(self.sheet.rows)
        numeric = [i for i, row in enumerate(rows) if self.sheet.is_mostly_numbers(row.cells)]
        if not numeric:
            advice = next(filter(None, map(self.sheet.advice, rows[-1].cells)), "")
            raise InputError(f"no line holds a row of numbers{advice}")
        width = Counter(len(rows[i].cells) for i in numeric).most_common(1)[0][0]

        def is_note(row: Row) -> bool:
            short = len(row.cells) < width - 1 or len(row.cells) == 1 < width
            is_prose = not self.sheet.is_mostly_numbers(row.cells) and len(row.cells) > width + 1
            return self.is_word(row.cells[0]) and (short or is_prose)

        def is_title(row: Row, following: Row) -> bool:
            if is_note(row) and (
                len(row.cells) <= 2 or not self.sheet.is_mostly_numbers(row.cells)
            ):
                return True
            is_header = self.is_word(following.cells[0]) and following.cells[0] in row.cells[:2]
            return not is_header and not any(map(self.number, row.cells + following.cells))

        start = next(
            (i for i, pair in enumerate(pairwise(rows)) if not is_title(*pair)), len(rows) - 1
        )
        rows = rows[start:]
        while (
            len(rows) > 1 and is_note(rows[-1]) and not self.sheet.is_mostly_numbers(rows[-1].cells)
        ):
            rows.pop()
        if len(rows[0].cells) == 1 < width and rows[0].cells == [str(len(rows) - 1)]:
            return rows[1:]  # PHYLIP starts with the number of items
        return rows

    def _has_header(self, rows: list[Row]) -> bool:
        if len(rows) == 1:
            return False
        (line, first), below = rows[0], [row.cells[0] for row in rows[1:]]
        size = len(below)
        if self.labelled or first[-size:] == below and all(map(self.is_word, below)):
            return True
        if (
            first[1:] == below
            and len(first[0]) > 1
            and self.is_word(first[0])
            and first[0].isalpha()
        ):
            return True
        if all(map(self.is_word, first[1:] or first)) and self.number(first[0]) is None:
            return True
        # A first row that has lost its first entry also repeats the first column.
        if len(first) == size and (
            are_counted(first) or first == below and all(map(str.isdecimal, first))
        ):
            return True
        if not self.sheet.is_mostly_numbers(first) and any(map(self.is_word, first[1:] or first)):
            # One row too few for a header: this is a row of data with a fault in it.
            return len(first) <= size + 1 and size + 1 >= len(rows[-1].cells)
        if len(first) != size + 1 or self.number(first[0]) is not None:
            return False
        if not first[0] and all(map(self.is_word, below)):
            return True
        if any(map(self.is_word, below)) and not self.is_word(first[0]):
            return False
        # With numbers beside it, the corner may be an entry that is missing or mistyped.
        whole = len({cell for cell in below if re.fullmatch(r"[0-9]+([.,]0*)?", cell)}) == size
        if whole and set(first[1:]) == set(below) and (not first[0] or are_counted(below)):
            return True
        if any(map(self.is_word, below)):
            return True
        if self.diagonal is not None and first[0].lower() in GAPS:
            return False
        raise InputError(
            f"line {line} starts with {quoted(first[0])}, which is not a number. If the first "
            "row and column are labels, pass --labelled; otherwise put the entry there"
        )

    def _has_row_labels(self, rows: list[Row], header: Row | None) -> bool:
        first = [row.cells[0] for row in rows]
        width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
        if self.labelled or 2 * sum(map(self.is_word, first)) > len(first):
            return True
        if width != len(rows) + 1:
            return False
        if header and (len(header.cells) == width or header.cells == first):
            # A data set with one row too few has this shape too, but not these labels.
            corner, *columns = header.cells
            if not corner or set(first) <= {corner, *columns}:
                return True
        return are_counted(first)

    def _with_diagonal(self, rows: list[Row], has_labels: bool) -> list[Row]:
        places = list(enumerate(rows, has_labels))
        if len(rows) < 2 or any(
            "".join(row.cells[j : j + 1]).lower() not in GAPS for j, row in places
        ):
            return rows
        if self.diagonal is None:
            raise InputError(f"the diagonal is left out; {DIAGONAL_ADVICE}")
        return [
            Row(line, [*cells[:j], self.diagonal, *cells[j + 1 :]]) for j, (line, cells) in places
        ]

    def _require_square(self, rows: list[Row], has_labels: bool) -> None:
        size = len(rows)
        counts = [len(row.cells) - has_labels for row in rows]
        if set(counts) == {size}:
            return
        if len(set(counts)) == 1:
            raise InputError(
                f"a table must be square, with a row and a column for each item; this one has "
                f"{size} row(s) and {counts[0]} column(s) of entries"
            )
        usual = size if size in counts else Counter(counts).most_common(1)[0][0]
        expected, cause = [usual] * size, "other rows have"
        if sum(count == i for i, count in enumerate(counts, 1)) > counts.count(usual):
            expected, cause = list(range(1, size + 1)), "its place in a triangle needs"
        for row, count, wanted in zip(rows, counts, expected, strict=True):
            if count != wanted:
                raise InputError(f"line {row.line} has {count} entries, and {cause} {wanted}")
        for row in rows:
            self.sheet.entries(row, has_labels)  # names any cell that hid the triangle
        raise InputError(
            "the rows form a triangle, but the lines around it are not labels or notes"
        )
