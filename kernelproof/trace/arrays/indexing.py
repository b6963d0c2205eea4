"""Read and write parts of traced arrays."""

import operator
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np

from kernelproof.formula import tree
from kernelproof.trace import cells
from kernelproof.trace.arrays.array import Link, Traced, each, traced, widest
from kernelproof.trace.arrays.broadcasting import aligned, combine, decided, without_axes
from kernelproof.trace.arrays.elementwise import cast
from kernelproof.trace.arrays.positions import require_traced_part
from kernelproof.trace.arrays.row_count import RowCount
from kernelproof.trace.arrays.selection import Places, Selection
from kernelproof.trace.arrays.shaping import kind_of
from kernelproof.trace.conditions import choice
from kernelproof.trace.refusal import NeedsDimension, Untraceable
from kernelproof.trace.run import current

ALL = slice(None)
WRITTEN = "written"  # a call, of the old vector and a new entry, which only its loop can read


@dataclass(frozen=True, eq=False)
class RunningIndex:
    """The `i` of `for i in range(len(x))`, in every dimension. It can only pick a coordinate."""

    index: int

    def _refuse(self, *_: Any) -> NoReturn:
        raise NeedsDimension

    __index__ = __bool__ = __eq__ = __hash__ = __array__ = __neg__ = __repr__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __add__ = __radd__ = __sub__ = __rsub__ = _refuse
    __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __pow__ = __rpow__ = _refuse
    __floordiv__ = __mod__ = __float__ = _refuse


def get_item(array: Traced, key: Any) -> Traced | Selection:
    if (mask := _mask(array, key)) is not None:
        return Selection(mask, array.like(array.cells, array.packed))
    parts = _spelled_out(key, array)
    result = _part(parts, array)
    if isinstance(parts[0] if parts else None, int) and array.packed != -array.ndim:
        current().takes_single_rows = True
    is_number = not result.ndim and not any(part is ... for part in _parts(key))
    if is_number or any(isinstance(part, np.ndarray) for part in parts):
        return result
    return result.linked(Link((array,), partial(_part, parts), partial(_with_part, parts)))


def set_item(array: Traced, key: Any, value: Any) -> None:
    kind = kind_of(array.dtype)
    if (mask := _mask(array, key)) is None:
        array.overwrite(_with_part(_spelled_out(key, array), array, traced(value)))
    else:
        entries = cast(Selection(mask, array).spread(value), kind)
        array.overwrite(decided(choice, mask, entries, array, tests=1, kind=kind))


def flat_diagonal(array: Traced, key: Any) -> tuple[Any, ...]:
    """The index that stands for `array.flat[:: n + 1]`, where n counts the rows of a square."""
    shape = array.unpacked().cells.shape
    is_stride = isinstance(key, slice) and (isinstance(key.step, RowCount) or shape == (1, 1))
    if not is_stride or key.start or key.stop is not None or shape != (int(key.step) - 1,) * 2:
        raise Untraceable("it uses .flat for something else than the diagonal of a square")
    return np.diag_indices(shape[0])


def assign(array: Traced, value: Any) -> None:
    """`array[...] = value`, which may also pack the array."""
    result = combine(lambda _, new: new, array, value)
    if widest([array.kind, traced(value).kind]) is not array.kind:
        raise Untraceable("it writes a result into an array of a narrower type")
    if result.lengths != array.lengths:
        raise Untraceable("it writes a result into an array of another shape")
    array.overwrite(result)


def _mask(array: Traced, key: Any) -> Traced | None:
    """The key, if it selects entries by their values."""
    key = key.mask if isinstance(key, Places) else key
    is_mask = isinstance(key, Traced) and key.kind is bool and key.ndim == array.ndim > 0
    return key if is_mask and not key.is_constant else None


def _split(parts: list[Any], array: Traced) -> tuple[Any, tuple[Any, ...], int] | None:
    """The packed axis's own part, the others, and where that axis goes; if it can stay packed."""
    if array.packed is None:
        return None
    place = [i for i, part in enumerate(parts) if part is not None][array.packed]
    own, others = parts[place], (*parts[:place], ALL, *parts[place + 1 :])
    if any(isinstance(part, np.ndarray | RunningIndex) for part in others):
        return None
    if isinstance(own, np.ndarray) and (own.ndim > 1 or any(isinstance(p, int) for p in others)):
        return None
    return own, others, -sum(not isinstance(part, int) for part in others[place:])


def _part(parts: list[Any], array: Traced) -> Traced:
    if (split := _split(parts, array)) is None:
        return array.like(array.unpacked().cells[tuple(parts)], None)
    own, others, axis = split
    array = array.like(array.cells[others], axis)
    if isinstance(own, slice) and own == ALL:
        return array
    if array.width is not None and array.width < 0:
        raise NeedsDimension
    if array.width is None and (ends := _open_ends(own)):
        current().least_dimension = max(current().least_dimension, sum(ends))
        content = each(cells.sliced, array.cells, fixed=ends)
        return Traced(content, axis, -sum(ends) or None, array.kind) if any(ends) else array
    indices = _indices(own, array.width)
    if not indices:
        return array.like(array.cells.take([], axis), None)
    content = each(cells.coordinates, array.cells, fixed=(indices,))
    chosen = Traced(content, axis if len(indices) > 1 else None, len(indices), array.kind)
    return without_axes(chosen, [axis]) if isinstance(own, int | RunningIndex) else chosen


def _with_part(parts: list[Any], array: Traced, value: Traced) -> Traced:
    value = cast(value, array.kind)
    own, others, axis = _split(parts, array) or (None, (), 0)
    if isinstance(own, slice) and own == ALL:
        region, value = aligned([_part(parts, array), value])
        if region.packed == axis:
            return _replaced(array, others, value.cells)
    if isinstance(own, RunningIndex) and array.width is None:
        region = combine(lambda _, new: new, _part(parts, array), value)
        new = np.expand_dims(region.unpacked().cells, axis)
        return _replaced(array, others, each(partial(tree.call, WRITTEN), array.cells[others], new))
    return _replaced(array.unpacked(), tuple(parts), value.unpacked().cells)


def _replaced(array: Traced, key: tuple[Any, ...], new: Any) -> Traced:
    content = array.cells.copy()
    content[key] = new.item() if new.size == 1 else new
    return array.like(content, array.packed)


def _open_ends(part: Any) -> tuple[int, int] | None:
    """How many coordinates a slice drops at each end, if it keeps all the others."""
    if not isinstance(part, slice) or part.step not in (None, 1) or part.stop == 0:
        return None
    start, cut = part.start or 0, -(part.stop or 0)
    return (start, cut) if min(start, cut) >= 0 else None


def _indices(part: Any, width: int | None) -> tuple[int, ...]:
    """Without a width, they must mean the same in every dimension that is large enough."""
    if width is not None:
        return tuple(np.atleast_1d(np.arange(width)[part]).tolist())
    if isinstance(part, RunningIndex):
        return (part.index,)
    if not isinstance(part, slice):
        if np.asarray(part).dtype == bool:
            raise NeedsDimension(len(part))
        return tuple(np.atleast_1d(part).tolist())
    start, stop, step = part.start or 0, part.stop, part.step or 1
    is_from_start, is_from_end = (
        stop is not None and min(start, stop) >= 0,
        start < 0 >= (stop or 0),
    )
    if step < 0 or not (is_from_start or (is_from_end and stop != 0)):
        raise NeedsDimension
    indices = tuple(range(start, stop or 0, step))
    reach = -start if start < 0 else max(indices, default=0) + 1
    current().least_dimension = max(current().least_dimension, reach)
    return indices


def _parts(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _spelled_out(key: Any, array: Traced) -> list[Any]:
    """One part for each axis, and a None for each new one."""
    parts = list(map(_plain_index, given := _parts(key)))
    if any(isinstance(part, np.ndarray) and part.dtype == bool and part.ndim > 1 for part in parts):
        given = np.nonzero(*parts)
        parts = list(given)
    rest = [ALL] * (array.ndim - sum(part is not None and part is not ... for part in parts))
    place = next((i for i, part in enumerate(parts) if part is ...), len(parts))
    by_axis = [part for part in (*given[:place], *rest, *given[place + 1 :]) if part is not None]
    for axis, part in enumerate(by_axis):
        if isinstance(part, slice):
            require_traced_part(array, axis, part)
    return [*parts[:place], *rest, *parts[place + 1 :]]


def _plain_index(part: Any) -> Any:
    if isinstance(part, Traced):
        part = part.value("selects entries by their values")
    if isinstance(part, slice):
        ends = [e if e is None else operator.index(e) for e in (part.start, part.stop, part.step)]
        current().sizes.update(abs(int(end)) for end in ends if end)
        return slice(*ends)
    if part is None or part is ... or isinstance(part, RunningIndex):
        return part
    if isinstance(part, bool | np.bool_):
        raise Untraceable("it uses a truth value as an index")
    return np.array(part) if np.ndim(part) else int(operator.index(part))
