"""NumPy's functions and array methods, on traced arrays.

An option that a stand-in does not list raises `TypeError`, which ends the trace.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import fmpq_mat

from kernelproof.formula import reals, tree
from kernelproof.trace import cells, shaping
from kernelproof.trace.array import Cells, Traced, each, traced
from kernelproof.trace.broadcasting import axes_of, combine, reduced
from kernelproof.trace.elementwise import elementwise
from kernelproof.trace.refusal import Untraceable

_LARGEST_INVERSE = 12  # beyond this, exact entries are too long to be of use


def converted(value: Any, dtype: Any = None, *, copy: Any = None, ndmin: int = 0) -> Traced:
    array = shaping.at_least(ndmin, value)
    kind = array.dtype if dtype is None else np.dtype(dtype)
    if kind == np.dtype(bool):
        if not array.is_boolean:
            return elementwise("not_equal", array, 0)
        return _copy(array) if copy else array
    if kind == np.dtype(int) and not array.is_boolean:
        return elementwise("trunc", array)
    if kind not in (np.dtype(int), np.dtype(float)):
        raise Untraceable(f"it converts values to {kind}")
    if copy or array.is_boolean:
        return Traced(array.cells.copy(), array.packed, array.width)
    return array


def item(value: Any) -> Traced:
    array = traced(value).unpacked()
    return Traced(array.cells.item(), is_boolean=array.is_boolean)


def total(a: Any, axis: Any = None, *, keepdims: bool = False, dtype: Any = None) -> Traced:
    if dtype is not None and np.dtype(dtype) == np.dtype(bool):
        raise Untraceable("it adds up truth values as truth values")
    return reduced("+", converted(a, dtype), axis, keepdims)


def mean(a: Any, axis: Any = None, *, keepdims: bool = False, ddof: int = 0) -> Any:
    array = traced(a)
    count = math.prod(array.shape[position] for position in axes_of(array, axis))
    return total(array, axis, keepdims=keepdims) / (count - ddof)


def _variance(a: Any, axis: Any = None, **options: Any) -> Any:
    return mean((a - mean(a, axis, keepdims=True)) ** 2, axis, **options)


def _average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return mean(a, axis)
    if traced(weights).ndim != traced(a).ndim:
        raise Untraceable("it averages with weights of another shape")
    return total(traced(a) * weights, axis) / total(weights, axis)


def _all(a: Any, axis: Any = None) -> Traced:
    result = reduced("*", converted(a, bool), axis)
    result.is_boolean = True
    return result


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    array = traced(x)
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
    if all(traced(operand).is_boolean for operand in operands):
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
    return reduced("+", product, tuple(range(len(output), len(order))))


def matmul(a: Any, b: Any) -> Traced:
    left, right = traced(a), traced(b)
    if not left.ndim or not right.ndim:
        return elementwise("multiply", left, right)
    if max(left.ndim, right.ndim) > 2:
        raise Untraceable("it multiplies stacks of matrices")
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


def _covariance(a: Any, b: Any, *, bias: bool = False) -> Traced:
    centred = [traced(vector) - mean(vector) for vector in (a, b)]
    if any(vector.ndim != 1 for vector in centred):
        raise Untraceable("it takes the covariance of matrices")
    return traced([[mean(u * v, ddof=int(not bias)) for v in centred] for u in centred])


def _correlation(a: Any, b: Any) -> Any:
    covariance = _covariance(a, b, bias=True)
    spreads = elementwise("sqrt", NUMPY["diagonal"](covariance))
    return covariance / (spreads[:, None] * spreads)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    bounds = ("maximum", a_min), ("maximum", min), ("minimum", a_max), ("minimum", max)
    for name, bound in bounds:
        a = a if bound is None else elementwise(name, a, bound)
    return a


def _cumsum(a: Any) -> Traced:
    items = list(_ravel(a).unpacked().cells)
    return shaping.stack([Traced(cells.folded("+", items[: i + 1])) for i in range(len(items))])


def _ravel(a: Any) -> Traced:
    return shaping.reshape(a, -1)


def _copy(a: Any) -> Traced:
    array = traced(a)
    return array.like(array.cells.copy(), array.packed)


def _filled(value: int, shape: Any, dtype: Any = float) -> Traced:
    if np.dtype(dtype) != np.dtype(float):
        raise Untraceable(f"it fills an array of {np.dtype(dtype)}")
    return shaping.filled(shape, value)


def _filled_like(value: int, a: Any, dtype: Any = None) -> Traced:
    return _filled(value, traced(a).shape, traced(a).dtype if dtype is None else dtype)


def _differences(a: Any) -> Any:
    later, earlier = _copy(a)[..., 1:], _copy(a)[..., :-1]
    return later != earlier if later.is_boolean else later - earlier


def _where(condition: Any, then: Any, otherwise: Any) -> Traced:
    is_boolean = traced(then).is_boolean and traced(otherwise).is_boolean
    return combine(cells.choice, condition, then, otherwise, is_boolean=is_boolean)


def _array_equal(a: Any, b: Any) -> Traced:
    left, right = traced(a), traced(b)
    return _all(left == right) if left.shape == right.shape else traced(False)


def _reduction(name: str) -> Callable[..., Traced]:
    return lambda a, axis=None, *, keepdims=False: reduced(name, a, axis, keepdims)


_FILLS = {"zeros": 0, "empty": 0, "ones": 1}
_MOVES = ["diag", "diagonal", "flip", "roll", "tile", "repeat", "take", "delete", "triu", "tril"]
_JOINS = ["concatenate", "hstack", "vstack", "column_stack"]

NUMPY: Mapping[str, Callable[..., Any]] = {
    **{name: partial(_filled, value) for name, value in _FILLS.items()},
    **{f"{name}_like": partial(_filled_like, value) for name, value in _FILLS.items()},
    **{name: shaping.rearranging(getattr(np, name)) for name in _MOVES},
    **{name: shaping.rearranging(getattr(np, name), joins=True) for name in _JOINS},
    **dict.fromkeys(["asarray", "asanyarray", "ascontiguousarray"], converted),
    **dict.fromkeys(["array", "astype"], partial(converted, copy=True)),
    **dict.fromkeys(["real", "conj"], traced),
    "copy": _copy,
    **dict.fromkeys(["max", "amax"], _reduction("max")),
    **dict.fromkeys(["min", "amin"], _reduction("min")),
    "prod": _reduction("*"),
    "sum": total,
    "mean": mean,
    "average": _average,
    "var": _variance,
    "std": lambda *args, **options: elementwise("sqrt", _variance(*args, **options)),
    "cov": _covariance,
    "corrcoef": _correlation,
    "all": _all,
    "any": lambda a, axis=None: ~_all(~converted(a, bool), axis),
    "array_equal": _array_equal,
    "count_nonzero": lambda a, axis=None: total(converted(a, bool), axis),
    "cumsum": _cumsum,
    "diff": _differences,
    "trace": lambda a: total(NUMPY["diagonal"](a)),
    "dot": matmul,
    "vdot": lambda a, b: matmul(_ravel(a), _ravel(b)),
    "inner": lambda a, b: matmul(a, shaping.transpose(b)),
    "outer": lambda a, b: _ravel(a)[:, None] * _ravel(b),
    "einsum": einsum,
    "where": _where,
    "clip": _clip,
    "sinc": partial(elementwise, "sinc"),
    "float64": lambda a: converted(a, float),
    "item": item,
    "tolist": lambda a: [row.tolist() for row in a] if a.ndim else a,
    "full": shaping.filled,
    "append": lambda a, b: NUMPY["concatenate"]([_ravel(a), _ravel(b)]),
    "stack": shaping.stack,
    "ravel": _ravel,
    "flatten": lambda a: _copy(_ravel(_copy(a))),
    "reshape": shaping.reshape,
    "transpose": shaping.transpose,
    "swapaxes": shaping.swapaxes,
    "squeeze": shaping.squeeze,
    "expand_dims": shaping.expand_dims,
    "atleast_1d": partial(shaping.at_least, 1),
    "atleast_2d": partial(shaping.at_least, 2),
    "shape": lambda a: traced(a).shape,
    "ndim": lambda a: traced(a).ndim,
    "size": lambda a: traced(a).size,
    "isscalar": lambda a: isinstance(a, Traced) and not a.ndim,
}
LINALG: Mapping[str, Callable[..., Any]] = {
    "norm": norm,
    "inv": _inverse,
    "solve": lambda a, b: matmul(_inverse(a), b),
    "multi_dot": lambda arrays: reduce(matmul, arrays),
}
