"""What a column of a data set holds: numbers, categories or identifiers, and gaps."""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from operator import itemgetter
from unicodedata import normalize

import numpy as np

from kernelproof.errors import InputError
from kernelproof.files.grid import Grid
from kernelproof.files.numerals import is_missing, is_number, missing_words
from kernelproof.files.sheet import are_counted
from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats
from kernelproof.tables.entries import nearest_floats

ADVICE = "; correct it, leave the column out with --ignore, or encode it with --categorical"
_FEW_LEVELS, _FEW_ROWS = 10, 5
_MOST_CATEGORIES = 20, 1000  # between these, one for every two rows
_ANY_DAYS, _RECENT_DAYS = (10_000, 60_000), (42_000, 48_000)  # 1927 to 2064, and 2015 to 2031
_DATE_NAME = re.compile(r"(?i)dat(e|um)|when|born|birth|created|fecha")
_LABEL_NAME = re.compile(r"(?i)class|labels?|target|(is[\W_]*)?(anomaly|outlier|novel|novelty)")
_ID_NAME = re.compile(
    r"(.*[a-z])?(Id|ID)|(?i:(.*[\W_])?id|id[\W_].*|#|(row|line|obs|observation|case|record|sample"
    r"|serial|subject|patient|participant|sl?|sr)?[\W_]*(id|no|nr|num|number|index|idx|names?)?\.?)"
)


@dataclass(frozen=True)
class Column:
    grid: Grid
    position: int
    cells: list[str]

    @property
    def title(self) -> str:
        return self.grid.title(self.position)

    @cached_property
    def holds_text(self) -> bool:
        """Measurements with words among them, such as <0.1, are a mistake and not categories."""
        if self.position in (self.grid.sheet.declared or ()):
            return True
        if self._plain is not None:
            return False
        counts = Counter(self.cells)
        for cell in [c for c in counts if is_missing(c) and c.lower() != "unknown"]:
            del counts[cell]
        numbers = [cell for cell in counts if is_number(cell)]
        if all("/" in cell for cell in numbers):  # seasons or dates, rather than fractions
            return bool(counts)
        words = [counts[cell] for cell in counts.keys() - set(numbers)]
        measured = [cell for cell in numbers if not cell.isdecimal() and counts[cell] < 3]
        if len(numbers) > max(len(words), _FEW_LEVELS) or len(measured) > len(words):
            return False
        # Such as a number of doors: 2, 3, 4 or "5 or more".
        are_levels = len(counts) <= _FEW_LEVELS and min(words, default=0) > 2
        return sum(words) > counts.total() / (10 if are_levels else 2)

    @property
    def is_named_as_labels(self) -> bool:
        return bool(self.grid.header and _LABEL_NAME.fullmatch(self.grid.header[self.position]))

    def holds_classes(self) -> bool:
        """Whether most rows have a text or a small whole number, and those recur."""
        if 2 * self.texts().count("") > len(self.cells):
            return False
        distinct = len(set(self.cells))
        if self.holds_text:
            return 2 * distinct <= len(self.cells)
        are_codes = np.isin(np.nan_to_num(self.numbers(ADVICE)), range(-1, _FEW_LEVELS + 1)).all()
        return bool(are_codes) and _FEW_ROWS * distinct <= len(self.cells)

    def why_useless(self, is_alone: bool) -> str | None:
        """Remarks are mostly missing. Identifiers can only be memorised, or leak an order."""
        rows, texts = len(self.cells), self.texts() if self.holds_text else []
        present = rows - (texts.count("") if texts else int(np.isnan(self.numbers(ADVICE)).sum()))
        is_listed = (self.grid.sheet.declared or {}).get(self.position)  # a gap is a category there
        if 2 * present < (1 if is_listed else rows):
            return f"it has no value in {rows - present:,} of {rows:,} rows"
        distinct = len(set(texts) - {""})
        if distinct == present > _FEW_ROWS or distinct > np.clip(present / 2, *_MOST_CATEGORIES):
            return f"it holds {distinct:,} different texts, such as {max(texts)[:40]!r}"
        name = self.grid.header[self.position] if self.grid.header else ""
        if texts or is_alone or rows <= _FEW_ROWS or (self.position and not name):
            return None
        is_serial = _ID_NAME.fullmatch(name) if name else are_counted(self.cells)
        is_serial = is_serial and len(set(self.cells)) == rows and not (self.numbers() % 1).any()
        return "it only numbers the rows" if is_serial else None

    def seems_dated(self) -> bool:
        """Whether it may be days since 1900, which is what a spreadsheet stores for a date."""
        if self.holds_text or len(self.cells) <= _FEW_ROWS:
            return False
        low, high = _ANY_DAYS if _DATE_NAME.search(self.title) else _RECENT_DAYS
        numbers = self.numbers(ADVICE)
        return not ((numbers < low) | (numbers > high)).any()

    def numbers(self, advice: str = "") -> Floats:
        """NaN stands for a missing value."""
        if self._plain is not None:
            return self._plain
        numerals = self.grid.sheet.numerals
        values = {
            c: math.nan if is_missing(c) else numerals.value(c) for c in dict.fromkeys(self.cells)
        }
        for cell, value in values.items():
            if value is None or math.isinf(value):
                fault = numerals.fault(cell, f"is not a number{advice}")
                raise InputError(
                    f"line {self.grid.rows[self.cells.index(cell)].line}, {self.title}: "
                    f"{cell[:40]!r} {'is too large for a float' if value else fault}"
                )
        return np.array([values[cell] for cell in self.cells], dtype=float)

    def texts(self, known: Collection[str] = ()) -> list[str]:
        """An empty text stands for a missing value, and no `known` text is taken for one."""
        sheet = self.grid.sheet
        known = {*known, *(sheet.declared or {}).get(self.position, ())}
        plain = {c: sheet.numerals.plain(c) or normalize("NFC", c) for c in set(self.cells)}
        gaps = missing_words(plain.values()) - known
        plain |= {cell: "" for cell, text in plain.items() if text in gaps}
        return list(map(plain.__getitem__, self.cells))

    @cached_property
    def _plain(self) -> Floats | None:
        return nearest_floats(self.grid.sheet.numerals.with_points(self.cells))


def columns_of(grid: Grid) -> list[Column]:
    rows = [row.cells for row in grid.rows]
    return [Column(grid, i, list(map(itemgetter(i), rows))) for i in range(grid.width)]
