"""Loops and slices over rows, of which a trace sees only the first few.

What such a loop counts is a `Position`, so that later rounds can differ only by a noted test.
"""

from collections.abc import Iterable, Iterator, Sized
from typing import Any

import numpy as np

from kernelproof.trace.arrays.array import Traced
from kernelproof.trace.arrays.row_count import (
    LATER_ROWS,
    OfRows,
    Position,
    RowCount,
    are_of_rows,
    origin_of,
    plain,
    position,
)
from kernelproof.trace.cells import RIGHT_ROWS
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

_MOST_ROWS = len(RIGHT_ROWS)


def by_rows(items: Any) -> Any:
    """Notes that there are more of these items if there are more rows."""
    current().by_rows[id(items)] = items
    return items


def is_by_rows(items: Any) -> bool:
    if isinstance(items, Traced):
        if not current().has_rows or not items.ndim:
            return False
        return items.differs_in_rows(0) or items.lengths[0] in items.counts
    return id(items) in current().by_rows


def like(result: Any, *sources: Any) -> Any:
    """For a result that has an item for each of those of its sources."""
    return by_rows(result) if any(map(is_by_rows, sources)) else result


def positions(numbers: Iterable[Any], step: int = 1) -> Iterator[Any]:
    origin = frozenset([(current().statement, step)])
    return (position(number, origin) for number in numbers)


def range_of(*ends: Any) -> Any:
    """Even if the count is a plain number, a step far beyond it shows a loop over blocks."""
    run, numbers = current(), range(*ends)
    run.sizes.update(abs(end) for end in (numbers.start, numbers.stop, numbers.step))
    if not are_of_rows(*ends) and not (run.has_rows and numbers.stop <= _MOST_ROWS < numbers.step):
        return numbers
    if numbers.step > 1:
        run.block_sizes.add(numbers.step)
    return by_rows(list(positions(numbers, numbers.step)))


def note_made(result: Any, counts: list[Any]) -> None:
    """For what a library makes from counts of rows, as `np.zeros` and `np.arange` do."""
    for part in result if type(result) is tuple else [result]:
        if isinstance(part, Traced):
            part.counts = frozenset(plain(count) for count in counts if isinstance(count, RowCount))
        elif isinstance(part, np.ndarray):
            current().numbers_rows |= by_rows(part).dtype.kind == "i"
        elif isinstance(part, Iterator):
            by_rows(part)


def rounds_of(items: Iterable[Any]) -> Iterator[Any]:
    """The items of a loop over rows, which some trace must enter, and some run to its end."""
    run = current()
    run.require("has a round", False)
    run.require("has a last round", False)
    for item in items:
        run.require("has a round", True)
        yield marked(item)
    run.require("has a last round", True)


def marked(item: Any) -> Any:
    """With its plain whole numbers as positions."""
    if type(item) is tuple:
        return tuple(map(marked, item))
    return next(positions([item])) if type(item) is int or isinstance(item, np.integer) else item


def require_traced_part(array: Traced, axis: int, part: slice) -> None:
    """A slice such as `K[100:]` or `K[:100]` sets apart rows that no trace has."""
    run, length = current(), array.cells.shape[axis]
    ends = [end for end in (part.start, part.stop, part.step) if end is not None]
    if not ends or not run.has_rows or axis - array.ndim == array.packed:
        return
    if origin := origin_of(*ends):
        run.require((origin, axis), bool(range(length)[part]))
    if array.differs_in_rows(axis):
        reach = length
    elif 1 < length <= _MOST_ROWS and not any(map(array.differs_in_rows, range(array.ndim))):
        reach = _MOST_ROWS + 1  # it may be a table that is yet to be filled in
    else:
        return
    for end in ends:
        if (size := abs(int(plain(end)))) < reach:
            continue
        ends_block = end is part.stop and (size in run.block_sizes or not run.block_sizes)
        if not isinstance(end, OfRows) or (
            isinstance(end, Position) and size > max(length, _MOST_ROWS) and not ends_block
        ):
            raise Untraceable(LATER_ROWS)


def require_enough(*iterables: Any) -> None:
    """A list of a fixed length, zipped with the rows, ends the loop before the later ones."""
    fixed = [items for items in iterables if isinstance(items, Sized) and not is_by_rows(items)]
    if any(map(is_by_rows, iterables)) and any(len(items) > _MOST_ROWS for items in fixed):
        raise Untraceable(LATER_ROWS)


def require_no_lookup(table: Any, key: Any) -> None:
    """A table of constants may hold another value for a later row."""
    keys = key if isinstance(key, tuple) else (key,)
    if any(isinstance(part, Position) for part in keys) and not is_by_rows(table):
        holds_indexes = isinstance(table, np.ndarray) and table.dtype.kind == "i"
        if not holds_indexes and not isinstance(table, Traced | dict):
            raise Untraceable(LATER_ROWS)
