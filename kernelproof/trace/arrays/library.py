"""Apply an operator, a method or a library function to traced values."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import numpy as np

from kernelproof.budget import EXHAUSTION
from kernelproof.formula.domain import Domain
from kernelproof.trace.arrays import indexing, selection
from kernelproof.trace.arrays.allowed import (
    ERROR_STATE,
    IMPURE,
    SILENT,
    STAND_INS,
    Function,
    home_of,
    takes_iterators,
)
from kernelproof.trace.arrays.array import LENT, Traced, traced, traced_parts
from kernelproof.trace.arrays.broadcasting import reduced
from kernelproof.trace.arrays.elementwise import elementwise
from kernelproof.trace.arrays.linear_algebra import matmul
from kernelproof.trace.arrays.numpy_functions import NUMPY, total
from kernelproof.trace.arrays.operators import as_python_gives, operate
from kernelproof.trace.arrays.positions import is_by_rows, marked, note_made
from kernelproof.trace.arrays.row_count import OfRows, are_of_rows, of_rows
from kernelproof.trace.arrays.selection import Selection
from kernelproof.trace.arrays.series import Series
from kernelproof.trace.refusal import PENDING, Untraceable, unmodelled
from kernelproof.trace.run import Run, current, started

# Traced even on plain arguments: sqrt(3) stays exact, and an array of zeros can be filled in.
_ALWAYS = frozenset(
    ["sqrt", "exp", "log", "gamma", "inv", "zeros", "ones", "empty", "full", "sum", "fsum"]
).union(ERROR_STATE, SILENT)
# These take a list or an iterator as it is.
_ITERATE = ("range", "zip", "enumerate", "map", "list", "isinstance", "hasattr")
_OF_INTEGERS = ("gcd", "lcm", "factorial")
_REDUCTIONS = {"add": "+", "multiply": "*", "minimum": "min", "maximum": "max"}


def running(domain: Domain) -> AbstractContextManager[Run]:
    """Traced arrays can be used inside this block."""
    return started(Run(domain, dispatch))


def dispatch(way: str, /, *args: Any, **options: Any) -> Any:
    """Apply an operation. No error of a stand-in gets out as one that traced code might catch."""
    try:
        _require_wide_types(args)
        return _WAYS[way](*args, **options)
    except (Untraceable, *EXHAUSTION):
        raise
    except Exception as error:
        if error in current().thrown:
            raise
        raise unmodelled(error) from None


def _require_wide_types(args: tuple[Any, ...]) -> None:
    """Beside truth values and Python's integers, bytes stay bytes, and so wrap round at 256."""
    types = [arg.dtype for arg in args if isinstance(arg, np.ndarray | np.generic)]
    narrow = next((kind for kind in types if kind.kind in "iu" and kind.itemsize < 8), None)
    parts = traced_parts(args) if narrow is not None else []
    if parts and all(p.kind is bool or (p.kind is not float and p.form == "python") for p in parts):
        raise Untraceable(f"it computes with whole numbers of type {narrow}")


def _call_function(function: Any, /, *args: Any, **options: Any) -> Any:
    home, name = home_of(function), function.__name__
    if home is None:
        raise Untraceable(f"it calls {name}, which has no formula")
    stand_in = STAND_INS[home].get(name)
    if name in _ITERATE and stand_in:
        return stand_in(*args, **options)
    if name in _OF_INTEGERS and any(issubclass(part.kind, float) for part in traced_parts(args)):
        raise Untraceable(f"it calls {name} on a float")
    if isinstance(function, np.ufunc):
        stand_in = partial(_call_ufunc, function, "__call__")
    if any(isinstance(arg, Iterator) for arg in args) and not takes_iterators(home, name):
        raise Untraceable(f"it gives an iterator to {name}, which does not read its items")
    if name == "len" and not isinstance(args[0], Traced) and is_by_rows(args[0]):
        return marked(len(args[0]))
    series = args[0] if args and isinstance(args[0], Series) else None
    args = tuple(list(arg) if isinstance(arg, Iterator) else _gathered(arg) for arg in args)
    if series is not None and isinstance(args[0], Selection) and not _takes_selection(name):
        args = (series.data, *args[1:])
    if stand_in and not isinstance(function, np.ufunc) and _selection_in(args) is not None:
        result = _of_selection(name, stand_in, *args, **options)
    else:
        result = _modelled_or_run(function, stand_in, args, options)
    if (counts := _counts_in(args)) and name not in ("len", "size", "ndim"):
        is_number = isinstance(result, Traced) and result.form != "array" and result.is_constant
        result = of_rows(result.value() if is_number else result, *counts)
        if counts := list(filter(are_of_rows, counts)):
            note_made(result, counts)
    if isinstance(result, Traced):
        _set_form(result, home, name, series)
    return as_python_gives(result)


def _counts_in(value: Any) -> list[OfRows]:
    if type(value) in (list, tuple):
        return [count for item in value for count in _counts_in(item)]
    return [value] if isinstance(value, OfRows) else []


def _set_form(result: Traced, home: str, name: str, series: Series | None) -> None:
    """Stand-ins give NumPy's numbers, unless they say otherwise."""
    if home in ("scipy.linalg", "scipy.spatial.distance"):
        result.formed("either")
    elif home in ("builtins", "math", "statistics"):
        if name in ("all", "any", "fsum", "len", "fmean"):
            result.formed("python")
        elif series is not None and not series.is_plain:
            result.formed(series.form)


def _modelled_or_run(
    function: Any, stand_in: Function | None, args: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    name, is_impure = function.__name__, home_of(function) in IMPURE
    parts = traced_parts([*args, *options.values()])
    is_selected = _selection_in(args) is not None
    if stand_in and (parts or is_selected or (name in _ALWAYS and _is_small(args))):
        is_constant = not is_selected and all(part.is_constant for part in parts)
        try:
            return stand_in(*args, **options)
        except (Untraceable, TypeError):
            if not is_constant or (is_impure and not parts) or name in ERROR_STATE:
                raise
            PENDING.set(None)
    return _run_on_constants(function, args, options)


def _run_on_constants(function: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """The function gets read-only copies, so a write that no stand-in models ends the trace."""
    lent: list[tuple[Traced, Any]] = []

    def plain(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(plain, value))
        if not isinstance(value, Traced):
            return value
        numbers = value.value(f"calls {function.__name__}, which has no formula")
        if value.form == "array":
            numbers = np.asarray(numbers)
            numbers.flags.writeable = False
            lent.append((value, numbers))
        return numbers

    result = function(*plain(args), **{name: plain(value) for name, value in options.items()})
    for part in result if isinstance(result, list | tuple) else [result]:
        for array, numbers in lent:
            if isinstance(part, np.ndarray) and np.may_share_memory(part, numbers):
                array.lock = LENT
    return result


def _is_small(args: tuple[Any, ...]) -> bool:
    return not any(isinstance(arg, np.ndarray) and arg.size > 200 for arg in args)


def _gathered(value: Any) -> Any:
    value = value.gathered() if isinstance(value, Series) else value
    return type(value)(map(_gathered, value)) if type(value) in (list, tuple) else value


def _selection_in(args: tuple[Any, ...]) -> Selection | None:
    return next((arg for arg in args if isinstance(arg, Selection)), None)


def _takes_selection(name: str) -> bool:
    return name in selection.REDUCTIONS or name in selection.ENTRYWISE


def _of_selection(name: str, stand_in: Function, /, *args: Any, **options: Any) -> Any:
    if name in selection.REDUCTIONS:
        return selection.REDUCTIONS[name](*args, **options)
    if name not in selection.ENTRYWISE or (chosen := _selection_in(args)) is None:
        raise Untraceable(selection.BY_VALUE)
    return chosen.mapped(stand_in, *args, **options)


def _call_method(name: str, owner: Any, /, *args: Any, **options: Any) -> Any:
    if isinstance(owner, Selection):
        return _of_selection(name, NUMPY[name], owner, *args, **options)
    if name == "copy" and owner.form != "array":
        return owner  # a number cannot be changed
    owner = _gathered(owner)
    if name == "stack" and isinstance(owner, Traced):
        return owner  # a list with an item for each coordinate
    return NUMPY[name](owner, *map(_gathered, args), **options)


def _apply_operator(name: str, *operands: Any) -> Any:
    is_list = [isinstance(o, list | tuple | Series) for o in operands]
    number = next((o for o in operands if isinstance(o, Traced) and o.form != "array"), None)
    if number is not None and any(o is None or isinstance(o, str) for o in operands):
        return NotImplemented
    if number is not None and any(is_list):
        if number.form == "either":
            raise Untraceable("it combines a list with a number that may be Python's own")
        if number.form == "python" or name == "multiply":
            return NotImplemented  # so that a whole number repeats the list
    return _entrywise(name, operate, *map(_gathered, operands))


def _entrywise(name: str, apply: Function, *operands: Any) -> Any:
    if (chosen := _selection_in(operands)) is not None:
        if name == "matmul":
            return _of_selection(name, matmul, *operands)
        return chosen.mapped(partial(apply, name), *operands)
    if name != "matmul":
        return apply(name, *operands)
    if not all(traced(operand).ndim for operand in operands):
        raise Untraceable("it uses @ on a number")
    return matmul(*operands)


def _apply_in_place(name: str, target: Traced | Selection, other: Any) -> Any:
    result = _apply_operator(name, target, other)
    if isinstance(target, Selection):
        indexing.assign(target.values, target.spread(result))
    elif target.form == "array":
        indexing.assign(target, result)
    else:
        return result  # `+=` on a number makes a new one
    return target


def _call_ufunc(
    ufunc: np.ufunc, method: str, /, *args: Any, out: Any = None, where: Any = True, **options: Any
) -> Any:
    name, args = ufunc.__name__, _gathered(args)
    if home_of(ufunc) is None:
        raise Untraceable(f"it calls {name}, which is compiled")
    if method == "__call__" and len(args) == ufunc.nin + 1:
        args, out = args[:-1], args[-1]
    if method == "reduce" and name in _REDUCTIONS and where is True:
        result = reduced(_REDUCTIONS[name], *args, **{"axis": 0, **options})
    elif options or method not in ("__call__", "outer") or len(args) != ufunc.nin:
        raise Untraceable(f"it calls {name} in a way that has no formula")
    elif method == "outer":
        left, right = map(traced, args)
        result = elementwise(name, left[(..., *[None] * right.ndim)], right)
    elif name == "vecdot":
        result = total(elementwise("multiply", *args), -1)
    else:
        result = _entrywise(name, elementwise, *args)
    target = out[0] if isinstance(out, tuple) else out
    if target is None and where is True:
        return result
    if not isinstance(target, Traced):
        raise Untraceable("it writes into an array of plain numbers")
    indexing.assign(target, result if where is True else NUMPY["where"](where, result, target))
    return target


_WAYS: Mapping[str, Function] = {
    "function": _call_function,
    "method": _call_method,
    "operator": _apply_operator,
    "in_place": _apply_in_place,
    "ufunc": _call_ufunc,
}
