"""Lists and iterators whose length depends on the points, or on their dimension."""

from collections import UserList
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.trace.arrays.array import Form, Traced, common_form, traced
from kernelproof.trace.arrays.indexing import RunningIndex
from kernelproof.trace.arrays.operand import Operand
from kernelproof.trace.arrays.positions import is_by_rows, like, positions, range_of, require_enough
from kernelproof.trace.arrays.selection import Selection
from kernelproof.trace.arrays.shaping import is_dimension, stack
from kernelproof.trace.refusal import NeedsDimension
from kernelproof.trace.run import current


@dataclass(frozen=True, eq=False)
class Entry:
    """An item that a list holds only where `guard` is 1.

    With `is_packed` it stands for one item for each coordinate. Then `guard` is a vector, and
    `value` is an array whose first axis is packed.
    """

    guard: Expr
    value: Any
    is_packed: bool = False
    form: Form = "numpy"  # of the numbers in a packed entry


class Series(UserList[Any]):
    """A list that a comprehension or `append` fills. Some of its `items` may be an `Entry`."""

    def __init__(self, items: Iterable[Any] | None = None) -> None:
        self.items = [] if items is None else list(items)

    @property
    def is_plain(self) -> bool:
        return not any(isinstance(item, Entry) for item in self.items)

    @property
    def data(self) -> list[Any]:
        """What every method of a list works on: the items on this path."""
        if not self.is_plain:
            if any(entry.is_packed for entry in self.entries()):
                raise NeedsDimension
            self.items = [e.value for e in self.entries() if current().holds(e.guard)]
        return self.items

    @data.setter
    def data(self, items: list[Any]) -> None:
        self.items = items

    def append(self, item: Any) -> None:
        self.items.append(item)

    def __add__(self, other: Any) -> Any:
        """With anything but a list, it is for the other operand to say what `+` means."""
        return super().__add__(other) if isinstance(other, list | Series) else self.data + other

    def __radd__(self, other: Any) -> Any:
        return super().__radd__(other) if isinstance(other, list) else other + self.data

    def __iadd__(self, other: Any) -> Any:
        is_array = isinstance(other, Operand | np.ndarray)
        return self.data + other if is_array else super().__iadd__(other)

    def __mul__(self, other: Any) -> Any:
        product = self.data * other
        return Series(product) if isinstance(product, list) else product

    __rmul__ = __mul__

    def __imul__(self, other: Any) -> Any:
        return super().__imul__(other) if isinstance(other, int) else self * other

    def __bool__(self) -> bool:
        if is_by_rows(self):
            current().answered(None, bool(self.items))
        return bool(self.items) and (self.is_plain or bool(self.count_items() != 0))

    def count_items(self) -> Any:
        gathered = self.gathered()
        return len(gathered) if isinstance(gathered, list) else gathered.shape[0]

    def entries(self) -> list[Entry]:
        return [i if isinstance(i, Entry) else Entry(tree.ONE, i) for i in self.items]

    def gathered(self) -> list[Any] | Traced | Selection:
        """The same items for a function that takes an array, with no need to follow each path."""
        entries = self.entries()
        if len(entries) == 1 and entries[0].is_packed:
            values = entries[0].value.like(entries[0].value.cells, entries[0].value.packed)
            if entries[0].guard == tree.ONE:
                return traced(values)
            mask = Traced(np.array([entries[0].guard], dtype=object), -1, None, bool)
        elif not self.is_plain and all(map(_is_one_number, entries)):
            values = stack([entry.value for entry in entries])
            mask = Traced(np.array([entry.guard for entry in entries], dtype=object), kind=bool)
        else:
            return self.data
        return Selection(mask, values) if values.ndim == 1 else self.data

    @property
    def form(self) -> Form:
        """Of the sum of its numbers. That of no numbers is Python's 0."""
        entries = self.entries()
        forms = [e.form if e.is_packed else traced(e.value).form for e in entries]
        may_be_empty = all(entry.guard != tree.ONE for entry in entries)
        return common_form([*forms, "python"] if may_be_empty else forms)


def _is_one_number(entry: Entry) -> bool:
    is_number = isinstance(entry.value, Traced | int | float | np.number | np.bool_)
    return is_number and not entry.is_packed and traced(entry.value).form != "array"


class Coordinates:
    """An iterable with one item for each coordinate, in every dimension.

    `item` gives the item at a running index, with the guard under which it is there.
    """

    def __init__(self, item: Callable[[RunningIndex], Entry], is_iterator: bool = False) -> None:
        self._item, self._is_iterator, self._is_spent = item, is_iterator, False

    def opened(self) -> Callable[[RunningIndex], Entry]:
        if self._is_spent:
            raise NeedsDimension
        self._is_spent = self._is_iterator
        return self._item

    def __iter__(self) -> Iterator[Any]:
        raise NeedsDimension

    def __len__(self) -> int:
        raise NeedsDimension


def coordinates_of(iterable: Any) -> Coordinates | None:
    if isinstance(iterable, Coordinates):
        return iterable
    form: Form = "numpy"
    if isinstance(iterable, Series) and any(entry.is_packed for entry in iterable.entries()):
        iterable, form = iterable.gathered(), iterable.items[0].form
        if isinstance(iterable, Traced):
            iterable.lock = "it changes the arrays in a list that has one for each coordinate"
    is_filtered = isinstance(iterable, Selection) and iterable.values.ndim == 1
    values = iterable.values if is_filtered else iterable
    if not isinstance(values, Traced) or values.packed != -values.ndim or values.width is not None:
        return None

    def item(index: RunningIndex) -> Entry:
        guard = iterable.mask[index].cells.item() if is_filtered else tree.ONE
        return Entry(guard, values[index].formed(form))

    return Coordinates(item)


def traced_range(*ends: Any) -> Any:
    *start, stop = ends
    if is_dimension(stop) and start in ([], [0]):
        return Coordinates(lambda index: Entry(tree.ONE, index))
    return range_of(*ends)


def traced_zip(*iterables: Any, strict: bool = False) -> Any:
    found = list(map(coordinates_of, iterables))
    if not any(part is not None for part in found):
        require_enough(*iterables)
        return zip(*iterables, strict=strict)
    items = [part.opened() for part in found if part is not None]
    if len(items) < len(found):
        raise NeedsDimension

    def item(index: RunningIndex) -> Entry:
        entries = [each(index) for each in items]
        if any(entry.guard != tree.ONE for entry in entries):
            raise NeedsDimension
        return Entry(tree.ONE, tuple(entry.value for entry in entries))

    return Coordinates(item, is_iterator=True)


def traced_map(function: Callable[..., Any], *iterables: Any) -> Any:
    if all(coordinates_of(iterable) is None for iterable in iterables):
        return map(function, *iterables)
    item = traced_zip(*iterables).opened()
    return Coordinates(lambda index: Entry(tree.ONE, function(*item(index).value)), True)


def traced_list(iterable: Any = (), form: Form = "numpy") -> Any:
    if isinstance(iterable, Series):
        return like(Series(iterable.items), iterable)
    if isinstance(iterable, Traced) and iterable.ndim == 1 and coordinates_of(iterable) is not None:
        return Series([Entry(tree.ONE, iterable.copy(), True, form)])
    items = [item.formed(form) for item in iterable] if form == "python" else list(iterable)
    return like(items, iterable)


def traced_enumerate(iterable: Any, start: Any = 0) -> Any:
    if is_by_rows(iterable):
        return zip(positions(count(start)), iterable, strict=False)
    if (found := coordinates_of(iterable)) is None or start != 0:
        return enumerate(iterable, start)
    return traced_zip(Coordinates(lambda index: Entry(tree.ONE, index)), found)
