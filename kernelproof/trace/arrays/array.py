"""What a traced function gets in place of an array or a number."""

import math
from collections import UserList
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.trace import cells
from kernelproof.trace.arrays.operand import Operand
from kernelproof.trace.arrays.row_count import LATER_ROWS, Position, RowCount, Width
from kernelproof.trace.refusal import NeedsDimension, Untraceable
from kernelproof.trace.run import current

Cells = NDArray[Any]
# Python's numbers, NumPy's numbers and arrays differ on `True + True`, on 1/0 and on `+=`.
Form = Literal["python", "numpy", "either", "array"]

_MOST_CELLS = 50_000
_LAST_CELLS = 2  # show whose rows an array holds; the very last may be of a filled diagonal
_KINDS = {"b": bool, "i": int, "u": int}


class IntOrFloat(float):
    """The kind of `max(0, t)`, whose type depends on its value."""


@dataclass(frozen=True, eq=False)
class Content:
    """What an array holds at one moment. A write replaces it, and never changes its cells.

    One axis may be *packed*: it has length 1 in `cells`, and each formula there stands for all its
    `width` entries (None: the dimension n; -k: n - k). That keeps a trace short, and valid in every
    dimension. `packed` counts from the last axis, as broadcasting does, so it is negative.
    """

    cells: Cells
    packed: int | None
    width: int | None


@dataclass(frozen=True, eq=False)
class Link:
    """Says that an array may share entries with its `sources`.

    If just how is known, `read` makes the array from its one source, and `write` makes the source
    from its old self and the array. Otherwise a write on one side leaves the other unreadable.
    """

    sources: tuple["Traced", ...]
    read: Callable[["Traced"], "Traced"] | None = None
    write: Callable[["Traced", "Traced"], "Traced"] | None = None


class Traced(Operand):
    """An array of formulas, which stand for values of the `kind` bool, int or float."""

    def __init__(
        self,
        content: Cells | Expr,
        packed: int | None = None,
        width: int | None = None,
        kind: type = float,
    ) -> None:
        array = np.asarray(content, dtype=object)
        require_room(array.size)
        self._content: Content | None = Content(array, packed, width)
        self._seen: list[Content | None] = []  # what the sources held when that was right
        self.kind, self.ndim = kind, array.ndim
        self.form: Form = "array" if array.ndim else "numpy"
        self.link = Link(())
        self.counts: frozenset[int] = frozenset()  # of rows, that it was made with
        self.lock: str | None = None  # why it may not be written to

    def like(self, content: Cells | Expr, packed: int | None) -> "Traced":
        return Traced(content, packed, self.width, self.kind)

    def formed(self, form: Form) -> "Traced":
        if not self.ndim:
            self.form = form
        return self

    def linked(self, link: Link) -> "Traced":
        if sources := tuple(source for source in link.sources if source.form == "array"):
            self.link = Link(sources, link.read, link.write)
            self.restore(self._content)
        return self.formed("array")

    def saved(self) -> Content | None:
        """The content, or None if a write to shared entries may have changed it."""
        if self.link.sources and (now := [s.saved() for s in self.link.sources]) != self._seen:
            read, is_known = self.link.read, now[0] is not None
            self.restore(read(self.link.sources[0]).content if read and is_known else None)
        return self._content

    def restore(self, content: Content | None) -> None:
        self._content, self._seen = content, [source.saved() for source in self.link.sources]

    def overwrite(self, new: "Traced | None") -> None:
        """Change the entries in place. None says that they are no longer known."""
        if self.lock:
            raise Untraceable(self.lock)
        for source in self.link.sources:
            write = self.link.write
            source.overwrite(write(source, new) if write and new is not None else None)
        self.restore(None if new is None else new.content)

    @property
    def content(self) -> Content:
        if (content := self.saved()) is None:
            raise Untraceable("it reads an array after a change to one that shares its entries")
        return content

    @property
    def cells(self) -> Cells:
        return self.content.cells

    @property
    def packed(self) -> int | None:
        return self.content.packed

    @property
    def width(self) -> int | None:
        return self.content.width

    def unpacked(self) -> "Traced":
        if self.packed is None:
            return self
        if self.width is None or self.width < 0:
            raise NeedsDimension
        require_room(self.cells.size * self.width)
        parts = [each(cells.coordinates, self.cells, fixed=((i,),)) for i in range(self.width)]
        return self.like(np.concatenate(parts, axis=self.packed), None)

    @property
    def is_constant(self) -> bool:
        if self.packed is not None and is_open(self.width):
            return False
        return not any(cell.inputs or tree.N in tree.walk(cell) for cell in self.cells.flat)

    def value(self, use: str = "turns a value into a plain number or array") -> Any:
        """The numbers that a constant stands for. An array of them is a read-only copy."""
        array = self
        if not self.ndim and self.kind is not float:
            array = self.like(current().settled(self.cells.item()), None)
        if any(cell.inputs - cells.UNSET.inputs for cell in array.cells.flat):
            raise Untraceable(f"it {use}")
        if not array.is_constant:
            raise NeedsDimension
        floats = each(current().float_of, array.unpacked().cells).astype(float)
        plain = (
            floats if issubclass(self.kind, float) else np.asarray(floats.round()).astype(self.kind)
        )
        plain.flags.writeable = False
        return plain if plain.ndim else plain.item()

    @property
    def shape(self) -> tuple[Any, ...]:
        sizes: list[Any] = list(self.cells.shape)
        if any(cell.inputs & cells.OTHER_ROWS for cell in self.cells.flat[-_LAST_CELLS:]):
            # It holds more rows than the first of each matrix.
            differs = list(map(self.differs_in_rows, range(self.ndim)))
            kinds = [Width if any(differs) and not own else RowCount for own in differs]
            sizes = [kind(size) for kind, size in zip(kinds, sizes, strict=True)]
        if self.counts:
            sizes = [RowCount(size) if int(size) in self.counts else size for size in sizes]
        if self.packed is not None:
            count = Traced(count_of(self.width), kind=int).formed("python")
            sizes[self.packed] = count if is_open(self.width) else self.width
        return tuple(sizes)

    def differs_in_rows(self, axis: int) -> bool:
        """Whether the entries along an axis are about different rows."""
        if not self.cells.size:
            return False
        lines = np.moveaxis(self.cells, axis, -1).reshape(-1, self.cells.shape[axis])
        return any(
            len({cell.inputs & cells.POINTS for cell in line} - {frozenset()}) > 1
            for line in (lines[0], lines[-1])
        )

    @property
    def lengths(self) -> list[int | None]:
        """Like `shape`, with a packed axis given by its `width`."""
        sizes = enumerate(self.cells.shape, -self.ndim)
        return [self.width if axis == self.packed else size for axis, size in sizes]

    @property
    def size(self) -> Any:
        return math.prod(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        if self.kind is IntOrFloat:
            raise Untraceable("it depends on the type of a number that may be an int or a float")
        return np.dtype(self.kind)

    @property
    def T(self) -> Any:
        return self.transpose()

    @property
    def real(self) -> "Traced":
        return self

    def __getitem__(self, key: Any) -> Any:
        return current().dispatch("method", "__getitem__", self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        current().dispatch("method", "__setitem__", self, key, value)

    def __len__(self) -> int:
        return int(self.shape[0])

    def __iter__(self) -> Iterator["Traced"]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        if (content := self.unpacked().cells).size != 1:
            raise Untraceable("it asks whether a whole array is true")
        return current().holds(content.item())

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        self.lock = LENT
        return np.array(self.value(), dtype=dtype, copy=copy or None)

    def __float__(self) -> float:
        return float(self.value())

    def __int__(self) -> int:
        return int(self.value())

    def __index__(self) -> int:
        value = self.value("uses a value as an index or a count")
        if value != int(value):
            raise Untraceable(f"it uses {value} as an index or a count")
        return int(value)

    def __round__(self, digits: int | None = None) -> Any:
        if digits is None and not self.is_constant:
            current().need(*self.cells.flat)
            whole = current().dispatch("function", np.rint, self)
            return Traced(whole.cells, kind=int).formed("python")
        return round(self.value("rounds a value to some digits"), digits)

    def __hash__(self) -> int:
        return hash(self.value("uses a value as a key"))

    def __format__(self, spec: str) -> str:
        return format(self.value("turns a value into text"), spec)

    def __repr__(self) -> str:
        return format(self)


LENT = "it changes an array that shares its entries with the result of an unmodelled function"


def is_open(width: int | None) -> bool:
    return width is None or width < 0


def count_of(width: int | None) -> Expr:
    """The number of entries on a packed axis."""
    if width is None:
        return tree.N
    return tree.number(width) if width >= 0 else tree.subtract(tree.N, tree.number(-width))


def require_room(count: int) -> None:
    if count > _MOST_CELLS:
        raise Untraceable(f"it makes an array of more than {_MOST_CELLS:,} formulas")


def each(function: Callable[..., Any], *arrays: Cells, fixed: tuple[Any, ...] = ()) -> Cells:
    """`function` of corresponding cells, followed by the `fixed` arguments."""
    together = np.broadcast(*arrays)
    require_room(together.size)
    result = np.empty(together.size, dtype=object)
    result[:] = [function(*row, *fixed) for row in together]
    return result.reshape(together.shape)


def traced(value: Any) -> Traced:
    """A number, an array or a nested list, any part of which may be traced already."""
    if isinstance(value, Traced):
        return value
    if isinstance(value, Position):
        raise Untraceable(LATER_ROWS)
    if isinstance(value, UserList) or (isinstance(value, list | tuple) and traced_parts(value)):
        stacked: Traced = current().dispatch("method", "stack", value)
        return stacked
    array = np.asarray(value)
    kind = _KINDS.get(array.dtype.kind, float)
    if array.ndim and kind is not bool and current().numbers_rows:
        raise Untraceable(LATER_ROWS)  # it may have been computed from the rows' numbers
    result = Traced(each(cells.constant, array.astype(object)), kind=kind)
    is_numpy = isinstance(value, np.generic)
    return result.formed("array" if array is value else "numpy" if is_numpy else "python")


def traced_parts(value: Any) -> list[Traced]:
    """The traced arrays in nested lists."""
    if isinstance(value, list | tuple | UserList):
        return [part for item in value for part in traced_parts(item)]
    return [value] if isinstance(value, Traced) else []


def widest(kinds: Iterable[type]) -> type:
    return max(kinds, key=[bool, int, IntOrFloat, float].index, default=float)


def common_kind(kinds: Iterable[type]) -> type:
    """Of a number that is one of several numbers."""
    distinct = set(kinds)
    return IntOrFloat if widest(distinct) is float and len(distinct) > 1 else widest(distinct)


def common_form(forms: Iterable[Form]) -> Form:
    """Of a number that is one of several numbers."""
    distinct = set(forms)
    return distinct.pop() if len(distinct) == 1 else "either"
