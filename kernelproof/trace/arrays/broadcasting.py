"""Combine and reduce traced arrays, keeping an axis packed wherever that is possible."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.trace import cells
from kernelproof.trace.arrays.array import Cells, Traced, count_of, each, is_open, traced, widest
from kernelproof.trace.arrays.rounding import with_reduced_floats
from kernelproof.trace.refusal import NeedsDimension
from kernelproof.trace.run import current


def aligned(values: Sequence[Any]) -> list[Traced]:
    """Arrays whose cells correspond: either none is packed, or all are, along one axis."""
    arrays = [traced(value) for value in values]
    packings = {(a.packed, a.width) for a in arrays if a.packed is not None}
    if len(packings) != 1:
        return [array.unpacked() for array in arrays]
    ((axis, width),) = packings
    return [Traced(_packed(array, axis, width), axis, width, array.kind) for array in arrays]


def _packed(array: Traced, axis: int, width: int | None) -> Cells:
    if array.ndim < -axis:
        return array.cells.reshape((1,) * (-axis - array.ndim) + array.cells.shape)
    size = array.cells.shape[axis]
    if size == 1:
        return array.cells
    if is_open(width):
        raise NeedsDimension(size - (width or 0))
    if size != width:
        raise ValueError(f"lengths {width} and {size} do not match")
    return _along(cells.vector, array.cells, axis)


def _along(function: Callable[[list[Expr]], Expr], content: Cells, axis: int) -> Cells:
    """`function` of each line of cells along an axis, which keeps length 1."""
    moved = np.moveaxis(content, axis, -1)
    result = np.empty((*moved.shape[:-1], 1), dtype=object)
    for index in np.ndindex(moved.shape[:-1]):
        result[index] = function(list(moved[index]))
    return np.moveaxis(result, -1, axis)


def combine(function: Callable[..., Expr], *values: Any, kind: type = float) -> Traced:
    arrays = aligned(values)
    content = each(function, *(array.cells for array in arrays))
    return Traced(content, arrays[0].packed, arrays[0].width, kind)


def decided(rule: Callable[..., Expr], *values: Any, tests: int, kind: type) -> Traced:
    """Like `combine`, for a rule that simplifies its first `tests` operands as if none met nan."""

    def apply(*operands: Expr) -> Expr:
        result = rule(*operands)
        for test in operands[:tests]:
            risks = set(filter(cells.may_fail, tree.walk(test)))
            if risks and not risks <= set(tree.walk(result)):
                current().need(test)
        return result

    return combine(apply, *values, kind=kind)


def reduced(name: str, value: Any, axis: Any = None, keepdims: bool = False) -> Traced:
    """`+`, `*`, `min` or `max` over some axes."""
    array = traced(value)
    axes = axes_of(array, axis)
    kind = widest([array.kind, int]) if name in "+*" else array.kind
    if name == "*" and array.kind is int:
        current().multiplies_integers = True
    if array.packed in axes:
        if name == "max" and all(map(_is_absolute, array.cells.flat)):
            content = each(lambda cell: tree.Reduce("maxnorm", cell.args), array.cells)
            array = Traced(content)
        elif name in "+*":
            count = count_of(array.width)
            array = Traced(each(over_coordinates, array.cells, fixed=(name, count)))
        else:
            array = array.unpacked()
    content = array.cells
    for position in axes:
        content = _along(lambda items: cells.folded(name, items), content, position)
    result = Traced(
        with_reduced_floats(name, array, axes, content), array.packed, array.width, kind
    )
    return result if keepdims else without_axes(result, axes)


def _is_absolute(cell: Expr) -> bool:
    return isinstance(cell, tree.Call) and cell.name == "abs"


def over_coordinates(cell: Expr, name: str, count: Expr) -> Expr:
    if not cells.is_vector(cell):
        return cells.arithmetic("*" if name == "+" else "^", cell, count)
    if name == "+" and cells.is_negated(cell):
        return cells.negative(over_coordinates(cell.children[0], name, count))
    factors = tree.operands(cell, "*")
    if name == "+" and len(factors) == 2 and all(map(cells.is_vector, factors)):
        return tree.dot(*factors)
    return tree.Reduce("sum" if name == "+" else "prod", (cell,))


def axes_of(array: Traced, axis: Any) -> tuple[int, ...]:
    """An `axis` argument, counted from the end."""
    chosen = range(array.ndim) if axis is None else normalize_axis_tuple(axis, array.ndim)
    return tuple(position - array.ndim for position in chosen)


def without_axes(array: Traced, axes: Sequence[int]) -> Traced:
    """Drop axes of length 1, counted from the end."""
    packed = array.packed and array.packed + sum(axis > array.packed for axis in axes)
    return array.like(array.cells.squeeze(tuple(axes)), packed)
