"""Tables whose rows do not keep to one line each: PHYLIP's, and those that R prints in blocks."""

import re
from collections.abc import Callable
from itertools import product, takewhile

from kernelproof.errors import InputError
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
    stated = re.fullmatch(r"([2-9]|[1-9][0-9]{1,5})(\s+\1)?", count)
    if not stated or list(map(is_number, first.split())) == [True] * 2:
        return None
    source.opening = [line for _, line in source.lines()]  # in case this is no PHYLIP file
    (start, _), *rest = [(number, line.rstrip()) for number, line in source.lines() if line.strip()]
    source.skipped |= {number: "blank" for number, line in source.lines() if not line.strip()}
    size, readings = int(stated[1]), []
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
        if len(set(names)) == size and remaining[1:] and remaining[-1][1].strip() == count:
            raise InputError(f"line {remaining[-1][0]}: a second matrix starts; keep only one")
        if len(set(names)) == size and not remaining:
            readings.append((is_hollow, [Row(start, ["", *names]), *rows]))
    return max(readings, key=lambda reading: reading[0])[1] if readings else None


def as_printed_by_r(rows: list[Row]) -> list[Row]:
    """With a wide matrix's blocks side by side, and any names with spaces in one piece.

    Words are joined only if the header then spells the names of the rows.
    """
    if not any(
        len(c) > 2 and is_word(c[0]) and is_word(c[1]) and is_number(c[-1]) for _, c in rows
    ):
        return _side_by_side(rows)
    joined = _side_by_side([Row(line, _with_whole_name(cells)) for line, cells in rows])
    body = [i for i, row in enumerate(joined) if is_number(row.cells[-1])]
    if not body or not body[0]:
        return _side_by_side(rows)
    line, top = joined[body[0] - 1]
    names, spelled = [joined[i].cells[0] for i in body], " ".join(top)
    if len(joined[body[0]].cells) == 2:  # distances: the first item has no row, the last no column
        names = [spelled.removesuffix(" ".join(["", *names[:-1]])), *names[:-1]]
    if len(names) < 2 or " ".join(names) != spelled:
        return _side_by_side(rows)
    return [*joined[: body[0] - 1], Row(line, names), *joined[body[0] :]]


def _with_whole_name(cells: list[str]) -> list[str]:
    words = list(takewhile(is_word, cells))
    return [" ".join(words), *cells[len(words) :]] if words else cells


def _side_by_side(rows: list[Row]) -> list[Row]:
    """Each block has a header, and the same row labels."""
    labels = [row.cells[0] for row in rows]
    filled = [i for i, (_, cells) in enumerate(rows) if cells[1:] and is_number(cells[-1])]
    for last in filled[:-3:-1]:  # a note may end in a number too
        ends = [i for i in filled if labels[i] == labels[last]]
        if len(ends) < 2 or (height := ends[1] - ends[0]) < 3 or (top := ends[0] + 1 - height) < 0:
            continue
        blocks = [rows[start : start + height] for start in range(top, last, height)]
        side = labels[last + 2 - height : last + 1]
        is_headed = is_word(side[-1]) or all(
            len(b[0].cells) == len(b[-1].cells) - 1 for b in blocks
        )
        if is_headed and all([row.cells[0] for row in block[1:]] == side for block in blocks):
            joined = (
                Row(first.line, first.cells + [c for row in others for c in row.cells[i > 0 :]])
                for i, (first, *others) in enumerate(zip(*blocks, strict=True))
            )
            return [*rows[:top], *joined, *rows[last + 1 :]]
    return rows
