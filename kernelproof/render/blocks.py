"""The parts of a report, before they are laid out for a terminal or a page."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

WIDTH = 96  # leaves room for the caller's indent


@dataclass(frozen=True)
class Grid:
    """The first row and the first column are headings. A `note` goes right below."""

    rows: Sequence[Sequence[str]]
    note: str = ""
    ends_in_text: bool = False  # the last column is then set flush left, unlike figures

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        if self.ends_in_text:
            widths[-1] = 0
        lines = (
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            for row in self.rows
        )
        return "\n".join([*lines, self.note] if self.note else lines)


Block = str | Grid  # a string is one paragraph, without line breaks


def blocks_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(
        textwrap.fill(block, WIDTH, break_on_hyphens=False)
        if isinstance(block, str)
        else str(block)
        for block in blocks
    )
