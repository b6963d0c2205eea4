"""NumPy's functions and array methods, on traced arrays.

An option that a stand-in does not list raises `TypeError`, which ends the trace.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.trace import cells
from kernelproof.trace.arrays import indexing, shaping
from kernelproof.trace.arrays.array import Link, Traced, traced, widest
from kernelproof.trace.arrays.broadcasting import axes_of, decided, reduced
from kernelproof.trace.arrays.elementwise import cast, elementwise
from kernelproof.trace.arrays.linear_algebra import einsum, matmul
from kernelproof.trace.arrays.selection import Places
from kernelproof.trace.arrays.series import traced_list
from kernelproof.trace.conditions import choice
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current


def converted(value: Any, dtype: Any = None, *, copy: Any = None, ndmin: int = 0) -> Traced:
    array = shaping.at_least(ndmin, value)
    kind = array.kind if dtype is None else shaping.kind_of(dtype)
    if kind is array.kind and array.form == "array" and not copy:
        return array
    return cast(array, kind).formed("array")


def _as_type(a: Traced, dtype: Any, *, copy: bool = True) -> Traced:
    return converted(a, dtype, copy=copy).formed("array" if a.form == "array" else "numpy")


def item(value: Any) -> Traced:
    array = traced(value).unpacked()
    return Traced(array.cells.item(), kind=array.kind).formed("python")


def total(a: Any, axis: Any = None, *, keepdims: bool = False, dtype: Any = None) -> Traced:
    if dtype is not None and np.dtype(dtype) == np.dtype(bool):
        raise Untraceable("it adds up truth values as truth values")
    return reduced("+", converted(a, dtype), axis, keepdims)


def mean(a: Any, axis: Any = None, *, keepdims: bool = False, ddof: int = 0) -> Any:
    if ddof > 1:
        raise Untraceable("it may take away more degrees of freedom than there are")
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


def _all(a: Any, axis: Any = None, *, keepdims: bool = False) -> Traced:
    result = reduced("*", converted(a, bool), axis, keepdims)
    return cast(result, bool)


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
    a = cast(traced(a), traced(a).kind)
    for name, bound in bounds:
        a = a if bound is None else elementwise(name, a, bound)
    return a


def _cumsum(a: Any) -> Traced:
    items, kind = list(_ravel(a).unpacked().cells), widest([traced(a).kind, int])
    sums = [cells.folded("+", items[: i + 1]) for i in range(len(items))]
    return Traced(np.array(sums, dtype=object), kind=kind)


def _ravel(a: Any) -> Traced:
    return shaping.reshape(a, -1)


def _copy(a: Any) -> Traced:
    return converted(a, copy=True)


def _maybe_copied(a: Traced) -> Traced:
    return _copy(a).linked(Link((a,)))


def _filled(value: Expr, shape: Any, dtype: Any = float) -> Traced:
    return shaping.filled(shape, Traced(value, kind=shaping.kind_of(dtype)))


def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Traced:
    return shaping.filled(traced(a).shape, fill_value, traced(a).dtype if dtype is None else dtype)


def _filled_like(value: Expr, a: Any, dtype: Any = None) -> Traced:
    return _filled(value, traced(a).shape, traced(a).dtype if dtype is None else dtype)


def _fill_diagonal(a: Traced, val: Any) -> None:
    if not isinstance(a, Traced) or a.ndim != 2 or traced(val).ndim > 1:
        raise Untraceable("it calls fill_diagonal in a way that has no formula")
    values = traced(val).unpacked()
    size = min(a.unpacked().cells.shape)
    if values.ndim and values.cells.size != size:
        raise Untraceable("it fills a diagonal from an array of another length")
    for i in range(size):
        a[i, i] = values[i] if values.ndim else val


def _differences(a: Any) -> Any:
    later, earlier = traced(a)[..., 1:], traced(a)[..., :-1]
    return later != earlier if later.kind is bool else later - earlier


def _where(condition: Any, *sides: Any) -> Any:
    if not sides:
        return _nonzero(condition)
    then, otherwise = map(traced, sides)
    kind = widest([then.kind, otherwise.kind])
    return decided(choice, condition, then, otherwise, tests=1, kind=kind).formed("array")


def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, then in reversed(list(zip(condlist, choicelist, strict=True))):
        default = _where(condition, then, default)
    return default


def _piecewise(x: Any, condlist: Any, funclist: list[Any]) -> Traced:
    array = shaping.at_least(1, x)
    if isinstance(condlist, Traced) and condlist.ndim == traced(x).ndim <= 1:
        condlist = [condlist]
    if any(traced(condition).ndim != traced(x).ndim for condition in condlist):
        raise Untraceable("it calls piecewise with conditions of another shape")
    masks = [shaping.at_least(1, cast(traced(condition), bool)) for condition in condlist]
    if len(funclist) == len(masks) + 1:
        masks.append(~reduce(partial(elementwise, "logical_or"), masks))
    result = _filled_like(tree.ZERO, array)
    for mask, piece in zip(masks, funclist, strict=True):
        result[mask] = piece(array[mask]) if callable(piece) else piece
    return result if traced(x).ndim else _copy(result[0])


def _to_list(a: Traced) -> Any:
    if a.ndim > 1:
        return list(map(_to_list, a))
    return traced_list(a, "python") if a.ndim else item(a)


def _nonzero(a: Any) -> Any:
    mask = cast(traced(a), bool)
    return np.nonzero(mask.value()) if mask.is_constant else Places(mask)


def _is_close(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    a, b = converted(a, float), converted(b, float)
    if b.is_constant and not np.any(b.value()):
        return abs(a) + b <= atol
    return abs(a - b) <= atol + rtol * abs(b)


def _without_nan(a: Any, nan: Any = 0.0) -> Any:
    """An infinite entry keeps a formula without a value, whatever NumPy makes of it."""
    return _where(elementwise("isnan", a), nan, a)


def _array_equal(a: Any, b: Any) -> Traced:
    left, right = traced(a), traced(b)
    if left.shape != right.shape:
        current().may_ask_identity = True
        return item(False)
    return item(_all(left == right))


def _all_close(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Traced:
    is_same = _is_same(traced(a), traced(b)) and bool(rtol >= 0) and bool(atol >= 0)
    return item(is_same or _all(_is_close(a, b, rtol, atol)))


def _is_same(a: Traced, b: Traced) -> bool:
    """Whether their formulas are, and none may be nan."""
    is_alike = (a.packed, a.lengths) == (b.packed, b.lengths)
    return (
        is_alike and a.cells.tolist() == b.cells.tolist() and all(map(cells.is_total, a.cells.flat))
    )


def _reduction(name: str) -> Callable[..., Traced]:
    return lambda a, axis=None, *, keepdims=False: reduced(name, a, axis, keepdims)


_FILLS = {"zeros": tree.ZERO, "empty": cells.UNSET, "ones": tree.ONE}
_MOVES = ["diag", "diagonal", "flip", "roll", "tile", "repeat", "take", "delete", "triu", "tril"]
_JOINS = ["concatenate", "hstack", "vstack", "column_stack"]

NUMPY: Mapping[str, Callable[..., Any]] = {
    **{name: partial(_filled, value) for name, value in _FILLS.items()},
    **{f"{name}_like": partial(_filled_like, value) for name, value in _FILLS.items()},
    **{name: shaping.rearranging(getattr(np, name)) for name in _MOVES},
    **{name: shaping.rearranging(getattr(np, name), joins=True) for name in _JOINS},
    **dict.fromkeys(["asarray", "asanyarray"], converted),
    "ascontiguousarray": lambda a, dtype=None: _maybe_copied(converted(a, dtype, ndmin=1)),
    "array": partial(converted, copy=True),
    "fromiter": lambda items, dtype: converted(items, dtype, copy=True),
    "astype": _as_type,
    **dict.fromkeys(["real", "conj"], traced),
    "__getitem__": indexing.get_item,
    "__setitem__": indexing.set_item,
    "fill": lambda a, value: indexing.set_item(a, ..., value),
    "fill_diagonal": _fill_diagonal,
    "diag_indices_from": lambda arr: np.diag_indices_from(traced(arr).unpacked().cells),
    "full_like": _full_like,
    "select": _select,
    "nonzero": _nonzero,
    "isclose": _is_close,
    "allclose": _all_close,
    "nan_to_num": lambda x, *, nan=0.0: _without_nan(x, nan),
    "nansum": lambda a, *args, **options: total(_without_nan(a), *args, **options),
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
    "any": lambda a, *args, **options: ~_all(~converted(a, bool), *args, **options),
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
    **dict.fromkeys(
        ["round", "around"], lambda a: cast(elementwise("rint", a), widest([traced(a).kind, int]))
    ),
    "sinc": partial(elementwise, "sinc"),
    "float64": lambda a: converted(a, float) if traced(a).ndim else cast(traced(a), float),
    "item": item,
    "tolist": _to_list,
    "piecewise": _piecewise,
    "full": shaping.filled,
    "append": lambda a, b: NUMPY["concatenate"]([_ravel(a), _ravel(b)]),
    "stack": shaping.stack,
    "ravel": _ravel,
    "flatten": lambda a: _copy(_ravel(a)),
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
    "isscalar": lambda a: isinstance(a, Traced) and a.form != "array",
}
