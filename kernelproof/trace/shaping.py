"""Index, reshape and join traced arrays."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kernelproof.formula import tree
from kernelproof.trace import cells
from kernelproof.trace.array import Traced, each, traced
from kernelproof.trace.broadcasting import aligned, axes_of, combine, without_axes
from kernelproof.trace.refusal import NeedsDimension, Untraceable
from kernelproof.trace.sharing import freeze, owner, require_writable, retire

_ALL = slice(None)


def get_item(array: Traced, key: Any) -> Traced:
    parts = _spelled_out(key, array.ndim)
    if array.packed is not None:
        place = [i for i, part in enumerate(parts) if part is not None][array.packed]
        own, others = parts[place], [*parts[:place], _ALL, *parts[place + 1 :]]
        is_simple = not any(isinstance(part, np.ndarray) for part in others)
        if isinstance(own, np.ndarray):
            is_simple &= own.ndim == 1 and not any(isinstance(part, int) for part in others)
        if is_simple:
            axis = -sum(not isinstance(part, int) for part in others[place:])
            return _selected(array.like(array.cells[tuple(others)], axis), axis, own)
    return array.like(array.unpacked().cells[tuple(parts)], None)


def _selected(array: Traced, axis: int, part: Any) -> Traced:
    if isinstance(part, slice) and part == _ALL:
        return array
    indices = tuple(np.atleast_1d(np.arange(array.width or _reach(part))[part]).tolist())
    if not indices:
        return array.like(array.cells.take([], axis), None)
    content = each(cells.coordinates, array.cells, fixed=(indices,))
    if isinstance(part, slice) or isinstance(part, int) and array.ndim > 1:
        freeze(array.cells, content)
    chosen = Traced(content, axis if len(indices) > 1 else None, len(indices), array.is_boolean)
    return without_axes(chosen, [axis]) if isinstance(part, int) else chosen


def _reach(part: Any) -> int:
    """How many coordinates an index needs, if it means the same in every dimension from there."""
    if isinstance(part, slice):
        if part.stop is None or min(part.start or 0, part.stop, part.step or 1) < 0:
            raise NeedsDimension
        return int(part.stop)
    if np.asarray(part).dtype == bool:
        raise NeedsDimension(len(part))
    if np.min(part) < 0:
        raise NeedsDimension
    return int(np.max(part)) + 1


def _spelled_out(key: Any, ndim: int) -> list[Any]:
    """One part for each axis, and a None for each new one."""
    parts = [_plain_index(part) for part in (key if isinstance(key, tuple) else (key,))]
    rest = [_ALL] * (ndim - sum(part is not None and part is not ... for part in parts))
    place = next((i for i, part in enumerate(parts) if part is ...), len(parts))
    return [*parts[:place], *rest, *parts[place + 1 :]]


def _plain_index(part: Any) -> Any:
    if isinstance(part, Traced):
        value = np.asarray(part.value("selects entries by their values"))
        part = value if part.is_boolean else value.astype(int)
    if part is None or part is ... or isinstance(part, slice):
        return part
    return np.asarray(part) if np.ndim(part) else operator.index(part)


def set_item(array: Traced, key: Any, value: Any) -> None:
    require_writable(array.cells)
    if isinstance(key, Traced) and key.is_boolean and key.ndim == array.ndim:
        if traced(value).ndim:
            raise Untraceable("it selects entries by their values")
        overwrite(array, combine(cells.choice, key, value, array))
        return
    if array.is_boolean:
        raise Untraceable("it assigns to an array of truth values")
    content = traced(value).unpacked().cells.copy()
    if array.packed is not None:
        _move(array, array.unpacked())
    array.cells[tuple(_spelled_out(key, array.ndim))] = content if content.ndim else content.item()


def overwrite(array: Traced, result: Traced) -> None:
    """Change an array in place, so that its other names see the change too."""
    require_writable(array.cells)
    if array.packed == result.packed:
        array.cells[...] = result.cells
    elif array.packed is None and array.cells.size < owner(array.cells).size:
        array.cells[...] = result.unpacked().cells
    else:
        _move(array, result)


def _move(array: Traced, to: Traced) -> None:
    retire(array.cells)
    array.cells, array.packed, array.width = to.cells, to.packed, to.width


def reshape(value: Any, *shape: Any) -> Traced:
    array = traced(value)
    sizes = list(shape[0] if isinstance(shape[0], tuple | list) else shape)
    long = [i for i, size in enumerate(sizes) if isinstance(size, Traced) or size != 1]
    if array.packed is not None and array.cells.size == 1 and len(long) == 1:
        return array.like(array.cells.reshape([1] * len(sizes)), long[0] - len(sizes))
    if array.packed == -1 and len(sizes) > 1 and (_is_n(sizes[-1]) or sizes[-1] == -1):
        content = array.cells.reshape([*sizes[:-1], 1 if _is_n(sizes[-1]) else -1])
        if content.shape[-1] == 1:
            return array.like(content, -1)
    content = array.unpacked().cells.reshape(sizes)
    if array.packed is not None or array.ndim > 1:  # whether NumPy copies depends on the layout
        freeze(array.cells, content)
    return array.like(content, None)


def _is_n(size: Any) -> bool:
    return isinstance(size, Traced) and size.cells.item() == tree.N


def transpose(value: Any, *axes: Any) -> Traced:
    array = traced(value)
    given = axes[0] if len(axes) == 1 and not isinstance(axes[0], int) else axes
    order = axes_of(array, given) if given else axes_of(array, None)[::-1]
    packed = array.packed and order.index(array.packed) - array.ndim
    return array.like(array.cells.transpose(order), packed)


def swapaxes(value: Any, first: int, second: int) -> Traced:
    order = list(range(traced(value).ndim))
    order[first], order[second] = order[second], order[first]
    return transpose(value, order)


def expand_dims(value: Any, axis: int) -> Traced:
    array = traced(value)
    return array[(*[_ALL] * (axis % (array.ndim + 1)), None)]


def at_least(ndim: int, value: Any) -> Traced:
    array = traced(value)
    return array if array.ndim >= ndim else array[(None,) * (ndim - array.ndim)]


def squeeze(value: Any, axis: Any = None) -> Traced:
    array = traced(value)
    units = [a for a in axes_of(array, axis) if a != array.packed and array.cells.shape[a] == 1]
    return without_axes(array, units)


def stack(values: Sequence[Any], axis: int = 0) -> Traced:
    arrays = aligned(values)
    is_boolean = all(array.is_boolean for array in arrays)
    if axis != 0:
        arrays = [array.unpacked() for array in arrays]
    content = np.stack([array.cells for array in arrays], axis)
    return Traced(content, arrays[0].packed, arrays[0].width, is_boolean)


def filled(shape: Any, value: Any) -> Traced:
    sizes = list(shape) if isinstance(shape, tuple | list) else [shape]
    packed = next((i - len(sizes) for i, size in enumerate(sizes) if _is_n(size)), None)
    if packed is not None:
        sizes[packed] = 1
    entry = traced(value)
    return Traced(np.full(sizes, entry.cells.item(), dtype=object), packed, None, entry.is_boolean)


def rearranging(function: Callable[..., Any], joins: bool = False) -> Callable[..., Traced]:
    """For a NumPy function that only moves the entries of its first argument, or of a list."""

    def apply(first: Any, *args: Any, **options: Any) -> Traced:
        arrays = [traced(value) for value in (first if joins else [first])]
        content = [array.unpacked().cells for array in arrays]
        moved = function(content if joins else content[0], *args, **options)
        is_view = np.may_share_memory(moved, content[0])
        # NumPy pads with the integer 0, as in `diag`.
        moved = each(lambda c: cells.constant(c) if isinstance(c, int) else c, np.asarray(moved))
        if is_view:
            freeze(arrays[0].cells, moved)
        return Traced(moved, is_boolean=all(array.is_boolean for array in arrays))

    return apply
