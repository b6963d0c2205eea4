"""Reshape and join traced arrays."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from kernelproof.formula import tree
from kernelproof.trace import cells
from kernelproof.trace.arrays.array import Link, Traced, each, traced, widest
from kernelproof.trace.arrays.broadcasting import aligned, axes_of, without_axes
from kernelproof.trace.arrays.elementwise import cast
from kernelproof.trace.arrays.row_count import LATER_ROWS
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current


def reshape(value: Any, *shape: Any) -> Traced:
    """Whether NumPy makes a view or a copy depends on the layout in memory."""
    array = traced(value)
    link = Link((array,))
    if array.ndim == 1 and not array.link.sources:  # its entries lie one after another
        link = Link((array,), lambda old: _reshaped(old, *shape), lambda _, new: _reshaped(new, -1))
    return _reshaped(array, *shape).linked(link)


def _reshaped(array: Traced, *shape: Any) -> Traced:
    sizes = list(shape[0] if isinstance(shape[0], tuple | list) else shape)
    long = [i for i, size in enumerate(sizes) if isinstance(size, Traced) or size != 1]
    if array.packed is not None and array.cells.size == 1 and len(long) == 1:
        return array.like(array.cells.reshape([1] * len(sizes)), long[0] - len(sizes))
    if array.packed == -1 and len(sizes) > 1 and (is_dimension(sizes[-1]) or sizes[-1] == -1):
        content = array.cells.reshape([*sizes[:-1], 1 if is_dimension(sizes[-1]) else -1])
        if content.shape[-1] == 1:
            return array.like(content, -1)
    return array.like(array.unpacked().cells.reshape(sizes), None)


def is_dimension(size: Any) -> bool:
    return isinstance(size, Traced) and not size.ndim and size.cells.item() == tree.N


def transpose(value: Any, *axes: Any) -> Traced:
    array = traced(value)
    given = axes[0] if len(axes) == 1 and not isinstance(axes[0], int) else axes
    order = axes_of(array, given) if given else axes_of(array, None)[::-1]
    back = [order.index(axis) for axis in axes_of(array, None)]
    if not array.ndim:
        return array
    link = Link((array,), partial(_in_order, order), lambda _, new: _in_order(back, new))
    return _in_order(order, array).linked(link)


def _in_order(axes: Sequence[int], array: Traced) -> Traced:
    order = axes_of(array, axes)
    packed = array.packed and order.index(array.packed) - array.ndim
    return array.like(array.cells.transpose(order), packed)


def swapaxes(value: Any, first: int, second: int) -> Traced:
    order = list(range(traced(value).ndim))
    order[first], order[second] = order[second], order[first]
    return transpose(value, order)


def expand_dims(value: Any, axis: int) -> Traced:
    array = traced(value)
    return traced(array[(*[slice(None)] * (axis % (array.ndim + 1)), None)])


def at_least(ndim: int, value: Any) -> Traced:
    array = traced(value)
    return array if array.ndim >= ndim else traced(array[(None,) * (ndim - array.ndim)])


def squeeze(value: Any, axis: Any = None) -> Traced:
    array = traced(value)
    units = [a for a in axes_of(array, axis) if a != array.packed and array.cells.shape[a] == 1]
    return without_axes(array, units).linked(Link((array,))) if array.ndim else array


def stack(values: Sequence[Any], axis: int = 0) -> Traced:
    arrays = aligned(values)
    kind = widest(array.kind for array in arrays)
    if axis != 0:
        arrays = [array.unpacked() for array in arrays]
    content = np.stack([array.cells for array in arrays], axis)
    return Traced(content, arrays[0].packed, arrays[0].width, kind)


def filled(shape: Any, fill_value: Any, dtype: Any = None) -> Traced:
    sizes = list(shape) if isinstance(shape, tuple | list) else [shape]
    packed = next((i - len(sizes) for i, size in enumerate(sizes) if is_dimension(size)), None)
    if packed is not None:
        sizes[packed] = 1
    entry = traced(fill_value)
    entry = entry if dtype is None else cast(entry, kind_of(dtype))
    content = np.full(sizes, entry.cells.item(), dtype=object)
    return Traced(content, packed, None, entry.kind).formed("array")


def kind_of(dtype: Any) -> type:
    for kind in (bool, int, float):
        if np.dtype(dtype) == np.dtype(kind):
            return kind
    raise Untraceable(f"it converts values to {np.dtype(dtype)}")


def rearranging(function: Callable[..., Any], joins: bool = False) -> Callable[..., Traced]:
    """For a NumPy function that only moves the entries of its first argument, or of a list."""

    def apply(first: Any, *args: Any, **options: Any) -> Traced:
        arrays = [traced(value) for value in (first if joins else [first])]
        content = [array.unpacked().cells for array in arrays]
        current().sizes.update(abs(a) for a in (*args, *options.values()) if type(a) is int)
        if function in (np.triu, np.tril) and current().has_rows:
            offset = (*args, *options.values(), 0)[0]
            if abs(offset) >= len(cells.RIGHT_ROWS):
                raise Untraceable(LATER_ROWS)
        moved = function(content if joins else content[0], *args, **options)
        is_view = np.may_share_memory(moved, content[0])
        # NumPy pads with the integer 0, as in `diag`.
        moved = each(lambda c: cells.constant(c) if isinstance(c, int) else c, np.asarray(moved))
        result = Traced(moved, kind=widest(array.kind for array in arrays))
        return result.linked(Link((arrays[0],))) if is_view else result

    return apply
