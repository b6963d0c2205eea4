"""Data sets, and how a training file was laid out, so that later files are read the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kernelproof.files.numerals import Numerals


@dataclass(frozen=True)
class Layout:
    """`positions` and `label_position` count the `cells` of a delimited file's rows from 0.

    `categories` has the values of each column of text, by its place among the `width` features.
    If it is `precomputed`, a row holds a kernel's values against the training rows.
    """

    width: int
    names: tuple[str, ...] | None = None
    label_name: str | None = None
    cells: int | None = None
    positions: tuple[int, ...] | None = None
    label_position: int | None = None
    index_base: int = 1  # of LIBSVM files
    categories: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    precomputed: bool = False

    @property
    def row_cost(self) -> int:
        """What predicting a row takes beyond its cells, in cells: scores, indicators and zeros."""
        return 10 + min(self.width + sum(map(len, self.categories.values())), 10_000) // 10

    def feature_name(self, index: int) -> str:
        if self.names and self.names[index]:
            return self.names[index]
        if self.positions:
            return f"column {self.positions[index] + 1}"
        return f"feature {index + self.index_base}"


@dataclass(frozen=True)
class Dataset:
    """Each row has the line of the file that it came from, and a label if the file has them.

    `rows` is an array of floats; of floats and texts if the layout has categories; or sparse, for
    a LIBSVM file. A missing number is NaN, and a missing category is "". Labels are as written,
    and `numerals` reads those that are numbers. `incomplete` has the lines of the rows that are
    not here because they lack a value, and `skipped` the reason for each other line that is not.
    """

    name: str
    rows: Any
    labels: list[str] | None
    lines: list[int]
    layout: Layout
    incomplete: tuple[int, ...] = ()
    skipped: Mapping[int, str] = field(default_factory=dict)
    numerals: Numerals = field(default_factory=Numerals)
