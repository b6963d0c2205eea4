"""A table written as a list of pairs: two items and their value on each line."""

import copy
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations

from kernelproof.errors import InputError
from kernelproof.files.grid import Grid, find_grid
from kernelproof.files.numerals import is_number, is_word
from kernelproof.files.sheet import Sheet
from kernelproof.files.table_entries import DIAGONAL_ADVICE, Labelled

# As PLINK, KING, VCFtools and R's melt name their columns.
_ITEM = re.compile(r"(?i)#?(i?id|indv|snp|var)_?[12ab]")
_VALUE = re.compile(r"(?i)pi_hat|kinship|((un)?phased_)?r2?|relatedness\w*|value")
_SAMPLE_ROWS, _MOST_COLUMNS = 300, 40


def are_pairs(sheet: Sheet) -> bool:
    """Whether two columns list the same items, in rows that make no square table."""
    rows = [row for row in sheet.rows[:_SAMPLE_ROWS] if any(row.cells[2:])]
    if len(rows) < 2 or len(rows[-1].cells) > _MOST_COLUMNS:
        return False
    trial = copy.copy(sheet.source)
    trial.skipped = dict(trial.skipped)
    grid = find_grid(replace(sheet, source=trial, rows=rows))
    (i, j), body = _item_columns(grid), [row.cells for row in grid.rows]
    pairs = {(cells[i], cells[j]) for cells in body if len(cells) > j}
    first, second = {a for a, _ in pairs}, {b for _, b in pairs}
    if grid.header and all(_ITEM.fullmatch(name) for name in grid.header[i : j + 1 : j - i]):
        return len(body) != grid.width or not all(map(is_number, body[0]))
    if not first & second or all(a == b for a, b in pairs):
        return False
    if all(map(is_word, first | second)):
        return True
    if len(pairs) < max(len(body), 3) or not all(
        is_word(x) or x.isdecimal() for x in first | second
    ):
        return False
    is_complete = set(map(frozenset, combinations(first | second, 2))) <= set(map(frozenset, pairs))
    is_square = list(map(len, body)) == [3, 3, 3]
    if is_complete and is_square and [[cells[j] for cells in body] for j in range(3)] != body:
        raise InputError(
            "this may be a list of pairs, with two items and a value on each line, or a 3 x 3 "
            "table that is not symmetric; say which with --pairs or --no-pairs"
        )
    is_repeating = is_complete and len(first) < len(body) and grid.width == 4
    return is_repeating or len(body) > grid.width + (not is_complete)


def read_pairs(sheet: Sheet, column: str | None, diagonal: str | None) -> Labelled:
    """A pair that is listed once holds for both orders. One that is not listed is never made up."""
    grid = find_grid(sheet, [column] if column and not column.isdecimal() else []).tidied()
    if grid.width < 3:
        raise InputError("a list of pairs has two items and a value on each line")
    i, j = _item_columns(grid)
    place = grid.position(column) if column else _value_column(grid, (i, j))
    values: dict[tuple[str, str], str] = {}
    for (line, cells), a, b in zip(grid.rows, *_items(grid, i, j), strict=True):
        if (text := sheet.numerals.exact(cell := cells[place])) is None:
            raise InputError(f"line {line}: {cell[:40]!r} {sheet.numerals.fault(cell)}")
        if values.setdefault((a, b), text) != text:
            raise InputError(f"line {line} gives {a[:40]} and {b[:40]} a second, different value")
    items = list(dict.fromkeys(item for pair in values for item in pair))
    items.sort(key=lambda item: int(item) if item.isdecimal() and len(item) < 20 else -1)

    def entry(a: str, b: str) -> str:
        if text := values.get((a, b)) or values.get((b, a)) or (diagonal if a == b else None):
            return text
        advice = DIAGONAL_ADVICE if a == b else "a table needs every pair"
        raise InputError(f"the list of pairs has no value for {a[:40]} and {b[:40]}; {advice}")

    return [[entry(a, b) for b in items] for a in items], items


def _item_columns(grid: Grid) -> tuple[int, int]:
    if grid.header is None and grid.width == 5 and all(map(is_word, grid.rows[0].cells[:3:2])):
        return 1, 3  # each after its family
    named = [i for i, name in enumerate(grid.header or ()) if _ITEM.fullmatch(name)]
    first = int(grid.header is not None and grid.width == 4 and not grid.header[0])  # row names
    return (named[0], named[1]) if len(named) == 2 else (first, first + 1)


def _items(grid: Grid, i: int, j: int) -> list[list[str]]:
    """Each row's first item, and its second. A name that two families use comes with its family."""
    names = grid.header or ["FID"] * grid.width
    families = [k for k in (i - 1, j - 1) if k not in (-1, i) and "FID" in names[k].upper()]
    places = zip((i, j), (families * 2)[:2] or (i, j), strict=True)
    sides = [[(cells[f], cells[k]) for _, cells in grid.rows] for k, f in places]
    uses = Counter(name for _, name in set().union(*sides))
    return [[f"{f} {name}" if uses[name] > 1 else name for f, name in side] for side in sides]


def _value_column(grid: Grid, items: tuple[int, int]) -> int:
    names, cells = grid.header or ["?"] * grid.width, grid.rows[0].cells
    others = [i for i in range(grid.width) if i not in items and names[i] and not is_word(cells[i])]
    named = [i for i in others if _VALUE.fullmatch(names[i])]
    if grid.header is None and grid.width == 4 and all(map(is_number, cells)):
        named = [3]  # GCTA puts a count of markers before the value
    if len(likely := named or others) != 1:
        listed = ", ".join(map(grid.title, likely[:12])) or "none holds numbers"
        raise InputError(f"in this list of pairs, choose the values with --variable: {listed}")
    return likely[0]
