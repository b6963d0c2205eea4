"""Norms, products and inverses of traced arrays."""

import math
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import fmpq_mat

from kernelproof.formula import reals, tree
from kernelproof.trace.arrays import shaping
from kernelproof.trace.arrays.array import Cells, Link, Traced, each, traced
from kernelproof.trace.arrays.broadcasting import axes_of, reduced
from kernelproof.trace.arrays.elementwise import cast, elementwise
from kernelproof.trace.refusal import NeedsDimension, Untraceable

_LARGEST_INVERSE = 12  # beyond this, exact entries are too long to be of use


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    array = cast(traced(x), float)
    axes = axes_of(array, axis)
    if len(axes) > 1 and ord not in (None, "fro"):
        raise Untraceable("it takes a norm of a matrix")
    order = 2 if ord is None or isinstance(ord, str) else float(ord)
    if order == 2:
        if math.prod(array.cells.shape[a] for a in axes) == 1 and array.packed not in axes:
            return reduced("+", abs(array), axis, keepdims)
        return elementwise("sqrt", reduced("+", array**2, axis, keepdims))
    if math.isinf(order):
        return reduced("max" if order > 0 else "min", abs(array), axis, keepdims)
    if order == 0:
        return reduced("+", array != 0, axis, keepdims)
    return reduced("+", abs(array) ** ord, axis, keepdims) ** (1 / traced(ord))


def einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Traced:
    if all(traced(operand).kind is bool for operand in operands):
        raise Untraceable("it multiplies arrays of truth values")
    inputs, arrow, output = subscripts.replace(" ", "").replace("...", "").partition("->")
    letters = inputs.replace(",", "")
    if not arrow:
        output = "".join(sorted(c for c in letters if letters.count(c) == 1))
    order = [*output, *sorted(set(letters) - set(output))]
    factors = []
    for labels, operand in zip(inputs.split(","), operands, strict=True):
        if len(set(labels)) != len(labels) or len(labels) != traced(operand).ndim:
            raise Untraceable(f"it calls einsum with {subscripts!r}")
        moved = shaping.transpose(operand, [labels.index(c) for c in order if c in labels])
        factors.append(moved[tuple(slice(None) if c in labels else None for c in order)])
    product = reduce(partial(elementwise, "multiply"), factors)
    result = reduced("+", product, tuple(range(len(output), len(order))))
    is_view = len(operands) == 1 and len(output) == len(order)
    return result.linked(Link((traced(operands[0]),))) if is_view else result


def matmul(a: Any, b: Any) -> Traced:
    left, right = traced(a), traced(b)
    if not left.ndim or not right.ndim:
        return elementwise("multiply", left, right)
    if max(left.ndim, right.ndim) > 2:
        raise Untraceable("it multiplies stacks of matrices")
    if (left.lengths[-1] == 1) != (right.lengths[0] == 1):
        raise NeedsDimension  # a product, unlike einsum, does not stretch an axis of length 1
    return einsum(f"{'ij'[-left.ndim :]},{'jk'[: right.ndim]}", left, right)


def _inverse(matrix: Any) -> Traced:
    """Exact, so that the inverse of a symmetric matrix is symmetric."""
    content = traced(matrix).unpacked().cells
    entries = [tree.as_rational(cell) for cell in content.flat]
    known = [reals.rational(entry) for entry in entries if entry is not None]
    if len(known) < len(entries) or len(content) > _LARGEST_INVERSE:
        raise Untraceable("it inverts a matrix that is not a small constant one")
    rows, columns = content.shape
    inverse: Cells = np.array(fmpq_mat(rows, columns, known).inv().tolist(), dtype=np.object_)
    return Traced(each(lambda entry: tree.number(reals.to_fraction(entry)), inverse))


LINALG: Mapping[str, Callable[..., Any]] = {
    "norm": norm,
    "inv": _inverse,
    "solve": lambda a, b: matmul(_inverse(a), b),
    "multi_dot": lambda arrays: reduce(matmul, arrays),
}
