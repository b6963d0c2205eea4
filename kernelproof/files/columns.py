"""What a column of a delimited file holds: numbers or categories, and gaps."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from kernelproof.errors import InputError
from kernelproof.files.amounts import amount
from kernelproof.files.grid import Grid
from kernelproof.files.missing import is_missing, missing_words
from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats

_DIGIT_GROUPS = re.compile(r"[-+−]?[0-9]+((,[0-9]{2})*([., ][0-9]{3})+([.,][0-9]+)?|[.,][0-9]+)")
_FEW_LEVELS = 10


@dataclass(frozen=True)
class Column:
    grid: Grid
    position: int
    cells: Sequence[str]

    @property
    def title(self) -> str:
        return self.grid.title(self.position)

    @cached_property
    def holds_text(self) -> bool:
        """Numbers with a stray word among them are a mistake, and not a set of categories."""
        if self._plain is not None:
            return False
        counts = Counter(cell for cell in self.cells if not is_missing(cell))
        words = [
            count
            for cell, count in counts.items()
            if amount(self.grid.cells, cell) is None and not _DIGIT_GROUPS.fullmatch(cell)
        ]
        # Such as a number of doors: 2, 3, 4 or "5 or more".
        are_levels = len(counts) <= _FEW_LEVELS and min(words, default=0) > 2
        return sum(words) > counts.total() / (10 if are_levels else 2)

    def numbers(self, advice: str = "") -> Floats:
        """NaN stands for a missing value."""
        if self._plain is not None:
            return self._plain
        values: dict[str, float] = {}
        for cell, line in zip(self.cells, self.grid.lines, strict=True):
            if cell not in values:
                value = math.nan if is_missing(cell) else amount(self.grid.cells, cell)
                if value is None or math.isinf(value):
                    place = f"{self.grid.name}, line {line}, {self.title}"
                    raise InputError(f"{place}: {_fault(cell, value, advice)}")
                values[cell] = value
        return np.array([values[cell] for cell in self.cells])

    def texts(self, known: Collection[str] = ()) -> list[str]:
        """An empty text stands for a missing value, and no `known` text is taken for one."""
        distinct = set(self.cells)
        plain = {c: self.grid.cells.number_text(c) or normalize("NFC", c) for c in distinct}
        plain |= dict.fromkeys(missing_words(plain.values()).difference(known), "")
        return [plain[cell] for cell in self.cells]

    @cached_property
    def _plain(self) -> Floats | None:
        found = self.grid.cells.plain_numbers(self.cells)
        return values if found and np.isfinite(values := np.array(found[1])).all() else None


def columns_of(grid: Grid) -> list[Column]:
    return [Column(grid, i, cells) for i, cells in enumerate(zip(*grid.rows, strict=True))]


def _fault(cell: str, value: float | None, advice: str) -> str:
    if value is not None:
        return f"{cell[:40]} is too large for a float"
    if _DIGIT_GROUPS.fullmatch(cell):
        return f"{cell[:40]!r} is ambiguous; use one decimal mark, and no thousands separator"
    return f"{cell[:40]!r} is not a number{advice}"
