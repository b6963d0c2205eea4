"""Find a table among a sheet's rows: a square or one triangle, with any labels and notes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, filterfalse, islice, product

from kernelproof.errors import InputError
from kernelproof.files.grid import is_header
from kernelproof.files.numerals import is_missing, is_number, is_word
from kernelproof.files.sheet import TOTAL, Row, are_counted
from kernelproof.files.source import Reading
from kernelproof.formula.caching import cached_property

_SAMPLE_CELLS = 20
SUMMARY = re.compile(f"{TOTAL.pattern}|mean|average|sd", re.IGNORECASE)


def fitting_blocks(rows: list[Row], stated: Reading) -> list["Block"]:
    """The ways to take the rows for a table, the fullest first."""

    def outermost(order: range) -> int:
        numeric = (i for i in order if _has_entries(rows[i].cells))
        if (first := next(numeric, None)) is None:
            raise InputError("no line holds a row of numbers")
        return next((i for i in chain([first], numeric) if not _is_note(rows[i].cells)), first)

    first, last = outermost(range(len(rows))), outermost(range(len(rows))[::-1])
    # The tip of a triangle may look like a note, and a header like entries.
    starts, stops = range(max(first - 2, 0), first + 3), range(last + 3, last - 1, -1)
    blocks = (
        Block(rows[:start], rows[start:stop], rows[stop:], has_labels, stated)
        for start, stop, has_labels in product(starts, stops, (True, False))
        if start < stop <= len(rows)
    )
    # An empty corner more likely starts a header than a diagonal that is left out.
    fitting = filter(Block.fits, blocks)
    return sorted(fitting, key=lambda b: (not b.is_settled, is_gap(b.side[0]) and not b.header))


def misshapen(rows: list[Row]) -> InputError:
    """What is wrong with rows that no block fits."""
    rows = [row for row in rows if _has_entries(row.cells)]
    has_labels, size = _are_words([row.cells[0] for row in rows]), len(rows)
    counts = [len(row.cells) - has_labels for row in rows]
    usual = size if size in counts else Counter(counts).most_common()[0][0]
    in_triangle = sum(count == i for i, count in enumerate(counts, 1))
    is_lower = in_triangle + (counts[0] == 1) > counts.count(usual)
    for i, (row, count) in enumerate(zip(rows, counts, strict=True), 1):
        if count != (wanted := i if is_lower else usual):
            cause = "its place in a triangle needs" if is_lower else "other rows have"
            return InputError(f"line {row.line} has {count} entries, and {cause} {wanted}")
    if is_lower or usual == size:
        return InputError(f"the lines around the {size} rows of entries are not labels or notes")
    return InputError(f"a table must be square, and this has {size} row(s) and {usual} column(s)")


@dataclass(frozen=True)
class Block:
    """What the user `stated` of labels and a header holds, whatever they look like."""

    above: list[Row]
    body: list[Row]
    below: list[Row]
    has_labels: bool
    stated: Reading

    @cached_property
    def side(self) -> list[str]:
        return [row.cells[0] for row in self.body]

    @cached_property
    def is_lower(self) -> bool:
        return not list(islice(filterfalse(is_gap, self.body[0].cells[self.has_labels :]), 1, 2))

    @cached_property
    def spans(self) -> list[range]:
        """Where the entries are in a triangle, which is flush left or, if upper, flush right."""
        spans, size, left = [], len(self.body), int(self.has_labels)
        for i, (_, cells) in enumerate(self.body):
            filled = [j for j in range(left, len(cells)) if not is_gap(cells[j])]
            # A tip that is NaN is a fault, which is reported with its place.
            tip = range(left, left + (i == 0 and len(cells) > left))
            spans.append(range(filled[0], filled[-1] + 1) if filled else tip)
            if len(spans[i]) != (i + 1 if self.is_lower else size - i):
                return []
        is_right = not self.is_lower and len({span.stop for span in spans}) == 1
        return spans if size > 1 and (is_right or {span.start for span in spans} == {left}) else []

    @cached_property
    def tip(self) -> Row | None:
        """The row of an item with no entries, which a triangle without a diagonal may have."""
        beside = self.above[-1:] if self.is_lower else self.below[:1]
        bare = (row for row in beside if all(map(is_gap, row.cells[self.has_labels :])))
        return next(bare, None) if self.spans else None

    @cached_property
    def is_padded(self) -> bool:
        """Whether dashes or NAs fill a triangle out to a square, which shows where it ends."""
        lengths = {len(row.cells) for row in [*self.body, self.tip]} if self.tip else set()
        return lengths == {self.has_labels + len(self.body) + 1}

    @cached_property
    def header(self) -> Row | None:
        """The row above. Or, past a row of units, the one that repeats the labels."""
        above = [row for row in self.above[::-1] if row is not self.tip]
        repeating = [row for row in above[:2] if self._shares(row.cells) > 1]
        return next((row for row in repeating + above[:1] if self._may_head(row.cells)), None)

    @cached_property
    def is_settled(self) -> bool:
        """Whether padding, or a header that repeats all the labels, leaves no doubt of them."""
        items = self.tip.cells[:1] + self.side if self.tip and self.has_labels else None
        return self.is_padded or bool(self.header and self.header.cells[1:] == items)

    @cached_property
    def outside(self) -> list[Row]:
        return [row for row in self.above + self.below if row not in (self.tip, self.header)]

    def fits(self) -> bool:
        """Whether it has a table's shape, its labels look like labels, and the rest like notes."""
        *lengths, last = [len(row.cells) - self.has_labels for row in self.body]
        size, top = len(self.body), self.body[0].cells[self.has_labels :]
        # A row loses an empty last cell, which a diagonal that is left out ends in.
        is_square = set(lengths) <= {size} and last in (size, size - 1 or 1)
        if not (self.spans or (is_square and not (top[1:] and all(map(is_word, top))))):
            return False
        if (has_labels := self.stated.has_labels) is None:
            has_labels = _are_words(self.side) or (self.has_labels and self._is_numbered())
        if self.has_labels != has_labels or (self.stated.has_header and not self.header):
            return False
        # A header that does not fit, or a short last row, shows that the table is cut short.
        if any(self._shares(row.cells) > 1 for row in self.above[-3:] if not self.header):
            return False
        if (size == 1 and self.outside) or any(map(self._continues, self.outside)):
            return False
        counts = [[str(size)], [str(size + bool(self.spans))]] * (self.has_labels or not self.spans)
        return all(
            _is_note(r.cells) or (r.cells in counts and r in self.above) for r in self.outside
        )

    def _continues(self, row: Row) -> bool:
        """Whether a row outside may be one of the table's, with a fault in it."""
        names = self.header.cells if self.header else []
        if (
            row in self.above[-1:]
            and row.cells[0] in names[:1]
            and all(names)
            and any(map(is_gap, row.cells))
        ):
            return True  # the first item's row, which only looks like a row of units
        is_stated = SUMMARY.fullmatch(row.cells[0]) or re.search("[:=]", "".join(row.cells[:2]))
        if is_stated or not _has_entries(row.cells):
            return False
        if row in self.below[:1]:
            is_next = 0 <= len(row.cells) - len(self.body[-1].cells) <= 1
            return is_next or (bool(self.spans) and self.has_labels)
        return (
            row in self.above[-1:]
            and len(row.cells) + self.has_labels >= len(self.body[0].cells) > 2
        )

    def _is_numbered(self) -> bool:
        """Whether the numbers in the first column may be labels."""
        tip, header = self.tip.cells[:1] if self.tip else [], self.header
        if are_counted(self.side) or are_counted(tip + self.side):
            return True
        if self.is_padded and ascend(tip + self.side if self.is_lower else self.side + tip):
            return True
        names = header.cells if header else []
        return bool(names) and (self._repeats(names) or not is_number(names[0]))

    def _repeats(self, cells: list[str]) -> bool:
        """Whether they are the labels, or, as R prints distances, one more and all but the last."""
        is_shifted = bool(self.spans) and self.is_lower and cells[1:] == self.side[:-1]
        return self.has_labels and (cells == self.side or (is_shifted and ascend(cells)))

    def _may_head(self, cells: list[str]) -> bool:
        """As in a data set. But where the rows have labels, numbers may name the columns too."""
        side, (corner, *rest) = self.side, cells
        if not 0 <= len(cells) - len(side) <= self.has_labels + bool(self.spans):
            return False
        if (stated := self.stated.has_header) is not None:
            return stated
        if self.stated.has_labels or are_counted(cells) or (self.is_padded and ascend(cells)):
            return True
        # With numbers beside it and below it, the corner may be an entry that is lost or mistyped.
        if self.has_labels and rest == side and corner[1:].isalpha() and is_word(corner):
            return True
        # Under names for its columns, a row with numbers holds entries.
        width = max(len(cells), len(self.body[-1].cells))
        over = [row.cells for row in self.above[-3:] if len(row.cells) == width]
        if any(map(is_number, cells)) and any(all(map(is_word, filter(None, c))) for c in over):
            return False
        padded = [""] * (self.has_labels + len(side) - len(cells)) + cells
        has_names = is_header([Row(0, padded), *self.body[:_SAMPLE_CELLS]])
        if is_number(corner) or not self.has_labels:
            is_side = self._repeats(cells) and are_serial(side)
            return is_side or (has_names and is_word(corner))
        is_shared = 2 * self._shares(cells) >= len(side)
        if _are_words(side):
            is_serial = len(rest) >= max(len(side), 2) and are_serial(rest)
            return is_shared or not corner or has_names or is_serial
        if has_names:
            return is_shared or not corner
        return (
            is_shared and are_serial(side) and bool(not corner or self.spans or are_counted(side))
        )

    def _shares(self, cells: list[str]) -> int:
        return len(set(self.side).intersection(cells))


def is_gap(cell: str) -> bool:
    """An error such as #DIV/0! is a fault, and not an entry that was left out."""
    return is_missing(cell) and not cell.endswith("!")


def _has_entries(cells: list[str]) -> bool:
    sample = list(islice(filterfalse(is_gap, cells), _SAMPLE_CELLS))
    return 2 * sum(map(is_number, sample[1:] or sample)) >= max(len(sample) - 1, 1)


def _is_note(cells: list[str]) -> bool:
    first, *rest = islice(filter(None, cells), _SAMPLE_CELLS)
    is_prose = len(rest) < 2 or 2 * sum(map(is_number, rest)) <= len(rest)
    if all(map(is_missing, rest)) and rest:  # an item without entries, or a row of no units
        return not cells[0]
    return bool(SUMMARY.fullmatch(first)) or (is_word(first) and is_prose)


def _are_words(cells: list[str]) -> bool:
    return 2 * sum(map(is_word, sample := cells[: 5 * _SAMPLE_CELLS])) > len(sample)


def ascend(cells: list[str]) -> bool:
    is_sorted = cells == sorted(cells, key=lambda cell: (len(cell), cell))
    return len(cells) > 1 and is_sorted and are_serial(cells)


def are_serial(cells: list[str]) -> bool:
    """Whole and all different, as numbers that serve as labels are."""
    return len({cell for cell in cells if re.fullmatch(r"[0-9]+([.,]0*)?", cell)}) == len(cells)
