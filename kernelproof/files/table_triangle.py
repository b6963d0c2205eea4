"""A table of which a file shows one triangle, with or without its diagonal."""

import warnings
from dataclasses import dataclass
from itertools import product

import numpy as np

from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.files.table_rows import (
    DIAGONAL_ADVICE,
    GAPS,
    Entries,
    Labels,
    Row,
    Sheet,
    are_counted,
)
from kernelproof.formula.caching import cached_property
from kernelproof.formula.numbers import read_number
from kernelproof.tables.entries import as_table


def find_triangle(sheet: Sheet, labelled: bool) -> "Triangle | None":
    """Rows of numbers that grow or shrink one entry at a time, and what stands around them."""
    rows = sheet.rows
    first = next((i for i, row in enumerate(rows) if _has_entries(sheet, row)), None)
    if first is None:
        return None
    last = next(i for i in range(len(rows), 0, -1) if _has_entries(sheet, rows[i - 1]))
    # The first numbers may be in a title or a header, and the labels may be numbers too.
    ends = [(start, last) for start in range(first, first + 4)]
    # A fault in the one entry at the tip hides that row, which `read` should get to name.
    ends += [(max(first - 1, 0), last), (first, last + 1)]
    for (start, stop), has_labels in product(ends, (True, False)):
        above, body, below = rows[:start], rows[start:stop], rows[stop:]
        if spans := _spans(body, has_labels):
            triangle = Triangle(sheet, above, body, below, spans, has_labels)
            if triangle.fits(labelled):
                return triangle
    return None


@dataclass(frozen=True)
class Triangle:
    sheet: Sheet
    above: list[Row]
    body: list[Row]
    below: list[Row]
    spans: list[range]  # the columns of each row's entries
    has_labels: bool

    @property
    def is_lower(self) -> bool:
        return len(self.spans[0]) == 1

    @cached_property
    def first_column(self) -> list[str]:
        return [row.cells[0] for row in self.body]

    @cached_property
    def tip(self) -> Row | None:
        """The row of an item with no entries, which a triangle without a diagonal may have."""
        beside = self.above[-1:] if self.is_lower else self.below[:1]
        bare = (row for row in beside if not _filled(row.cells[self.has_labels :]))
        return next((row for row in bare if row.cells[0] or not self.has_labels), None)

    @cached_property
    def header(self) -> Row | None:
        size = len(self.body)
        for row in [row for row in self.above if row is not self.tip][-1:]:
            names = row.cells[self.has_labels :] if len(row.cells) > size else row.cells
            is_named = all(map(self.sheet.is_word, names)) or are_counted(names)
            is_shared = self.has_labels and 2 * len(set(row.cells) & set(self.first_column)) >= size
            if size <= len(row.cells) <= size + 1 + self.has_labels and (is_named or is_shared):
                return row
        return None

    def fits(self, labelled: bool) -> bool:
        """Whether the first column is what it is taken for, and no entries are left outside."""
        first = self.first_column
        is_labelled = labelled or 2 * sum(map(self.sheet.is_word, first)) > len(first)
        is_labelled = is_labelled or self.has_labels and self._is_numbered()
        notes = [row for row in self.above + self.below if row not in (self.tip, self.header)]
        return is_labelled == self.has_labels and all(map(self._is_note, notes))

    def read(self, diagonal: str | None, is_declared: bool) -> tuple[Entries, Labels]:
        """`diagonal` fills in a missing one. `is_declared` says that otherwise it is there."""
        rows = [
            self.sheet.entries(row, span.start, span.stop)
            for row, span in zip(self.body, self.spans, strict=True)
        ]
        labels = self._labels_by_header()
        if labels is not None:
            has_diagonal = len(labels) == len(rows)
        elif diagonal is not None:
            has_diagonal = {read_number(row[-self.is_lower]) for row in rows} == {
                read_number(diagonal)
            }
        else:
            has_diagonal = is_declared or self._seems_to_have_diagonal(rows)
        if not has_diagonal:
            if diagonal is None:
                raise InputError(
                    f"the file holds one triangle without its diagonal; {DIAGONAL_ADVICE}"
                )
            if self.is_lower:
                rows = [[*row, diagonal] for row in [[], *rows]]
            else:
                rows = [[diagonal, *row] for row in [*rows, []]]
        return self._mirrored(rows), labels or self._labels_by_side(len(rows))

    def _is_numbered(self) -> bool:
        """Whether the numbers in the first column are labels, and no entry stands above them."""
        first, header = self.first_column, self.header
        if header is None:
            return are_counted(first) or bool(self.tip and are_counted([self.tip.cells[0], *first]))
        has_corner = len(header.cells) == len(first) or not self.sheet.number(header.cells[0])
        return has_corner and all(map(str.isdecimal, first)) and len(set(first)) == len(first)

    def _is_note(self, row: Row) -> bool:
        first, *rest = row.cells
        if not rest and first.isdecimal():  # PHYLIP starts with the number of items
            return first in (str(len(self.body)), str(len(self.body) + 1)) and self.has_labels
        is_prose = len(rest) == 1 and not self.has_labels or not _has_entries(self.sheet, row)
        return (
            self.sheet.is_word(first)
            and is_prose
            and (len(rest) < len(self.body) or rest == _filled(rest))
        )

    def _labels_by_header(self) -> Labels:
        """All the items, if the header settles whether there is one more than there are rows."""
        if self.header is None:
            return None
        cells, size, rows = self.header.cells, len(self.body), self.first_column
        if not self.has_labels:
            return cells if len(cells) > size else None
        if cells[-size:] == rows:
            is_item = len(cells) == size + 2 or self.tip and [self.tip.cells[0]] == cells[:-size]
            return cells[-size - 1 :] if self.is_lower and is_item else rows
        if self.is_lower and cells[1 - size :] == rows[:-1]:
            return [cells[-size], *rows]
        if not self.is_lower and cells[-size:-1] == rows[1:]:
            return [*rows, cells[-1]]
        if set(cells[1:]) & set(rows):
            raise InputError(
                f"line {self.header.line}: a triangle's columns must be in the order of its rows"
            )
        return self._labels_by_side(size + 1) if len(cells) == size + 2 else None

    def _labels_by_side(self, size: int) -> Labels:
        if not self.has_labels:
            names = self.header.cells if self.header else []
            return names if len(names) == size else None
        if size == len(self.body):
            return self.first_column
        extra = self.tip.cells[0] if self.tip else f"item {1 if self.is_lower else size}"
        return [extra, *self.first_column] if self.is_lower else [*self.first_column, extra]

    def _seems_to_have_diagonal(self, rows: Entries) -> bool:
        """A diagonal is often constant, and otherwise bounds the other entries."""
        if self.tip and len(self.tip.cells) > self.has_labels:
            return False  # a dash or an NA stands where it would start
        floats = as_table(self._mirrored(rows))[0].floats
        if (floats.diagonal() == floats[0, 0]).all():
            return True
        roots = np.sqrt(np.maximum(floats.diagonal(), 0))
        if (abs(floats) > np.outer(roots, roots) * 1.001).any():
            side = "lower" if self.is_lower else "upper"
            raise InputError(
                "the file holds one triangle, and nothing shows whether that includes the "
                f"diagonal. If it does, pass --triangle {side}; if not, {DIAGONAL_ADVICE}"
            )
        message = (
            f"the triangle is taken to include the diagonal; if it does not, {DIAGONAL_ADVICE}"
        )
        warnings.warn(message, KernelproofWarning, stacklevel=4)
        return True

    def _mirrored(self, rows: Entries) -> Entries:
        size = len(rows)
        if self.is_lower:
            return [row + [rows[j][i] for j in range(i + 1, size)] for i, row in enumerate(rows)]
        return [[rows[j][i - j] for j in range(i)] + row for i, row in enumerate(rows)]


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.lower() not in GAPS]


def _has_entries(sheet: Sheet, row: Row) -> bool:
    return bool(cells := _filled(row.cells)) and sheet.is_mostly_numbers(cells)


def _spans(body: list[Row], has_labels: bool) -> list[range] | None:
    """A lower triangle is flush left. An upper one may be flush left or flush right."""
    spans: list[range] = []
    for i, row in enumerate(body):
        filled = [
            j for j, cell in enumerate(row.cells) if j >= has_labels and cell.lower() not in GAPS
        ]
        spans.append(range(filled[0], filled[-1] + 1) if filled else range(0))
        if len(spans[i]) != (i + 1 if len(spans[0]) == 1 else len(body) - i):
            return None
    if len(spans) < 2:
        return None
    is_left = all(span.start == has_labels for span in spans)
    is_right = len({span.stop for span in spans}) == 1 and len(spans[0]) > 1
    return spans if is_left or is_right else None
