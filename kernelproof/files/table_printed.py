"""Tables whose rows do not keep to one line each: PHYLIP's, and those that R prints in blocks."""

import re
from collections.abc import Callable
from itertools import product

from kernelproof.files.numerals import PLAIN, is_number, is_word
from kernelproof.files.sheet import Row
from kernelproof.files.source import Source

# Where a name ends: at a space, after ten characters, or before the first decimal.
_NAMES = [r"\s*(\S+)(.*)", r"(?!.{0,8}\s-?\d*\.)(.{1,10})(.*)", r"\s*(.+?)((?:\s+-?\d*\.\d.*)?)"]
# How many entries row i of n has, and where among them the diagonal is.
_SHAPES: list[Callable[[int, int], tuple[int, int | None]]] = [
    lambda i, n: (n, i),
    lambda i, n: (i + 1, i),
    lambda i, n: (n - i, 0),
    lambda i, n: (i, None),
    lambda i, n: (n - i - 1, None),
]


def phylip_rows(source: Source) -> list[Row] | None:
    """A header, and a labelled row for each item. A reading with a zero diagonal is preferred."""
    count, first, *_ = [line.strip() for line in source.opening[:20] if line.strip()] + ["", ""]
    # The tip of a triangle is one number too, but then two follow.
    if (
        not re.fullmatch(r"[2-9]|[1-9][0-9]{1,5}", count)
        or list(map(is_number, first.split())) == [True] * 2
    ):
        return None
    source.opening = [line for _, line in source.lines()]  # in case this is no PHYLIP file
    (start, _), *rest = [(number, line.rstrip()) for number, line in source.lines() if line.strip()]
    source.skipped |= {number: "blank" for number, line in source.lines() if not line.strip()}
    size, readings = int(count), []
    for pattern, shape in product(_NAMES, _SHAPES):
        rows, remaining, is_hollow = list[Row](), rest[::-1], True
        while remaining and len(rows) < size:
            number, line = remaining.pop()
            found, (wanted, diagonal) = re.fullmatch(pattern, line), shape(len(rows), size)
            name, entries = (found[1].strip(), found[2].split()) if found else ("", [])
            while remaining and len(entries) < wanted:
                entries += remaining.pop()[1].split()
            if not name or len(entries) != wanted or not all(map(PLAIN.fullmatch, entries)):
                break
            is_hollow = is_hollow and diagonal is not None and float(entries[diagonal]) == 0
            rows.append(Row(number, [name, *entries]))
        names = [row.cells[0] for row in rows]
        if len(set(names)) == size and not remaining:
            readings.append((is_hollow, [Row(start, ["", *names]), *rows]))
    return max(readings, key=lambda reading: reading[0])[1] if readings else None


def joined_blocks(rows: list[Row]) -> list[Row]:
    """R prints a wide matrix as blocks of columns, each with a header and the same row labels."""
    labels = [row.cells[0] for row in rows]
    ends = [i for i, label in enumerate(labels) if label == labels[-1] and len(rows[i].cells) > 1]
    ends = [i for i in ends if is_number(rows[i].cells[-1])] if is_word(labels[-1]) else []
    if len(ends) < 2 or (height := ends[1] - ends[0]) < 3 or (top := ends[0] + 1 - height) < 0:
        return rows
    blocks = [rows[start : start + height] for start in range(top, len(rows), height)]
    if any([row.cells[0] for row in block[1:]] != labels[1 - height :] for block in blocks):
        return rows
    return rows[:top] + [
        Row(parts[0].line, parts[0].cells + [c for row in parts[1:] for c in row.cells[i > 0 :]])
        for i, parts in enumerate(zip(*blocks, strict=True))
    ]
