"""The entries and labels of a sheet's table, with a triangle mirrored and a diagonal put in."""

from dataclasses import dataclass

import numpy as np

from kernelproof.errors import InputError
from kernelproof.files.numerals import is_number
from kernelproof.files.sheet import Row, Sheet
from kernelproof.files.table_block import (
    Block,
    are_serial,
    ascend,
    fitting_blocks,
    is_gap,
    misshapen,
)
from kernelproof.formula.numbers import read_number
from kernelproof.tables.entries import as_decimals, as_table, column_order

DIAGONAL_ADVICE = "give each item's similarity to itself with --diagonal, or pass --distances"

Entries = list[list[str]]
Labelled = tuple[Entries, list[str] | None]


@dataclass(frozen=True)
class TableReader:
    """`columns` has the place in the file of each of the sheet's columns.

    `diagonal` fills in a missing one. `is_triangle` says that otherwise a triangle includes it.
    """

    sheet: Sheet
    columns: list[int]
    diagonal: str | None
    is_triangle: bool

    def read(self) -> Labelled:
        """The first block that has no fault. Failing that, the first fault is raised."""
        faults = []
        for block in fitting_blocks(self.sheet.rows, self.sheet.source.reading):
            try:
                table = self._triangle(block) if block.spans else self._square(block)
            except InputError as fault:
                faults.append(fault)
                continue
            self._question_edges(block, table[0])
            for row in block.outside:
                self.sheet.skip([row], "a title" if row in block.above else "notes or totals")
            return table
        raise faults[0] if faults else misshapen(self.sheet.rows)

    def _square(self, block: Block) -> Labelled:
        body, left, size = block.body, int(block.has_labels), len(block.body)
        labels, names = block.side if left else None, block.header and block.header.cells[-size:]
        if size > 1 and all(is_gap([*row.cells, ""][j]) for j, row in enumerate(body, left)):
            diagonal = self._diagonal("the diagonal is left out")
            spans = ((range(left, j), range(j + 1, left + size)) for j in range(left, left + size))
            rows = [
                [*self._exact(row, before), diagonal, *self._exact(row, after)]
                for row, (before, after) in zip(body, spans, strict=True)
            ]
        elif not (labels or names or is_number(block.side[0])):
            raise InputError(
                f"line {body[0].line} starts with {_quoted(block.side[0])}, which is not a number. "
                "If the first row and column are labels, pass --labelled"
            )
        else:
            rows = [row.cells[left:] if left else row.cells for row in body]
            plain = list(map(self.sheet.numerals.with_points, rows))
            decimals = as_decimals(plain) if len(rows[-1]) == size else None
            rows = decimals or [self._exact(row, range(left, left + size)) for row in body]
        if size == 1 and self.diagonal and read_number(rows[0][0]) != read_number(self.diagonal):
            return _mirrored([[self.diagonal], [*rows[0], self.diagonal]], True), None
        if labels and names and (order := column_order(labels, names)) != sorted(order):
            rows = [[row[j] for j in order] for row in rows]
        return rows, labels or names

    def _triangle(self, block: Block) -> Labelled:
        rows, is_lower = list(map(self._exact, block.body, block.spans)), block.is_lower
        labels, has_diagonal = _items(block)
        if has_diagonal is None and self.diagonal is not None:
            has_diagonal = {read_number(r[-is_lower]) for r in rows} == {read_number(self.diagonal)}
        elif has_diagonal is None:
            has_diagonal = self.is_triangle or self._seems_to_have_diagonal(block, rows)
        if not has_diagonal:
            entry = self._diagonal("it holds one triangle without its diagonal")
            if block.has_labels and len(labels) == len(rows):
                tip = block.tip.cells[0] if block.tip else f"item {is_lower or len(rows) + 1:d}"
                labels = [tip, *labels] if is_lower else [*labels, tip]
            rows = [[], *rows] if is_lower else [*rows, []]
            rows = [[*row, entry] if is_lower else [entry, *row] for row in rows]
        return _mirrored(rows, is_lower), labels if len(labels) == len(rows) else None

    def _question_edges(self, block: Block, table: Entries) -> None:
        """Whole numbers along an edge can be labels or entries, and either may make a table.

        Where the rest of the file speaks against the reading, that is an error, and where
        nothing speaks for it, a warning.
        """
        side, top = block.side, block.body[0].cells
        names = block.header.cells if block.header else []
        if block.is_settled or (block.stated.has_labels, block.stated.has_header) != (None, None):
            return
        inner = [cell for i, row in enumerate(table[1:10], 2) for cell in row[i:10]]
        inner = table[0][1:2] + inner if block.has_labels else inner
        are_whole = any(are_serial([cell]) for cell in inner)
        edge, option = (top, "--header") if not names and ascend(top) else (side, "--labelled")
        if block.has_labels:
            # Without its diagonal, a symmetric table looks as if its first column were labels.
            edge, option = side, "--labelled"
            is_open = are_whole and is_gap(top[1]) and names == [top[1], *side] and not block.spans
            is_open, is_unlikely = is_open and are_serial(side), not ascend(side)
        else:
            is_apart = len(edge) > 2 and not are_whole
            is_asymmetric = not block.spans and not are_serial(side if edge is top else top)
            is_open = ascend(edge) and (len(table) > len(side) or (is_apart and is_asymmetric))
            is_unlikely = is_apart or names[-len(edge) :] == edge or edge[:3] == ["0", "1", "2"]
        doubt = (
            f"the numbers {', '.join(edge[:4])}{', ...' * (len(edge) > 4)} along its edge may be "
            f"labels or entries; say which with {option} or --unlabelled"
        )
        if is_open and is_unlikely:
            raise InputError(doubt)
        if is_open:
            self.sheet.source.warn(
                f"taken as {'labels' if block.has_labels else 'entries'}: {doubt}"
            )

    def _diagonal(self, cause: str) -> str:
        if self.diagonal is None:
            raise InputError(f"{cause}; {DIAGONAL_ADVICE}")
        return self.diagonal

    def _seems_to_have_diagonal(self, block: Block, rows: Entries) -> bool:
        """A diagonal is often constant, and otherwise bounds the other entries."""
        if block.tip and len(block.tip.cells) > block.has_labels:
            return False  # a dash or an NA stands where it would start
        if block.spans[0].start > block.has_labels:
            return False  # and here a gap
        floats = as_table(_mirrored(rows, block.is_lower))[0].floats
        if (floats.diagonal() != floats[0, 0]).any():
            roots = np.sqrt(np.maximum(floats.diagonal(), 0))
            side = "lower" if block.is_lower else "upper"
            if (abs(floats) > np.outer(roots, roots) * 1.001).any():
                raise InputError(
                    "nothing shows whether the triangle includes the diagonal. If it does, pass "
                    f"--triangle {side}; if not, {DIAGONAL_ADVICE}"
                )
            doubt = "the triangle is taken to include the diagonal"
            self.sheet.source.warn(f"{doubt}; if it does not, {DIAGONAL_ADVICE}")
        return True

    def _exact(self, row: Row, span: range) -> list[str]:
        numerals, cells, texts = self.sheet.numerals, [*row.cells, ""], []
        for j in span:
            if (text := numerals.exact(cells[j])) is None:
                place = f"line {row.line}, column {1 + self.columns[j]}"
                raise InputError(
                    f"{place} holds {_quoted(cells[j])}, which {numerals.fault(cells[j])}"
                )
            texts.append(text)
        return texts


def _items(block: Block) -> tuple[list[str], bool | None]:
    """A triangle's labels, and whether it has its diagonal if the header settles that."""
    side, size = block.side if block.has_labels else [], len(block.body)
    line, names = block.header or Row(0, [])
    tip = block.tip.cells[:1] if block.tip else []
    if side and len(names) > size and names[:1] != tip and not is_number(names[0]):
        names = names[1:]  # the corner
    if not set(side) & set(names):
        return side or names, False if len(names) > size else None
    items = [*names[:1], *side] if block.is_lower else [*side, *names[-1:]]
    if names not in (side, items, items[:-1] if block.is_lower else items[1:]):
        raise InputError(f"line {line}: a triangle's columns must be in the order of its rows")
    return (side, True) if names == side else (items, False)


def _mirrored(rows: Entries, is_lower: bool) -> Entries:
    if is_lower:
        return [row + [below[i] for below in rows[i + 1 :]] for i, row in enumerate(rows)]
    return [[rows[j][i - j] for j in range(i)] + row for i, row in enumerate(rows)]


def _quoted(cell: str) -> str:
    return repr(cell[:40]) if cell else "an empty cell"
