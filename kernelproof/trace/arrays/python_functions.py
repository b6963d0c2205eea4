"""Python's built-in functions and the `math` module, on traced arrays."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.functions import PYTHON_NAMES
from kernelproof.trace import cells
from kernelproof.trace.arrays.array import IntOrFloat, Traced, common_form, common_kind, traced
from kernelproof.trace.arrays.broadcasting import reduced
from kernelproof.trace.arrays.elementwise import cast, elementwise
from kernelproof.trace.arrays.indexing import RunningIndex
from kernelproof.trace.arrays.linear_algebra import norm
from kernelproof.trace.arrays.numpy_functions import NUMPY, item
from kernelproof.trace.arrays.operators import raise_if
from kernelproof.trace.arrays.selection import Places, Selection
from kernelproof.trace.arrays.series import (
    Coordinates,
    Series,
    traced_enumerate,
    traced_list,
    traced_map,
    traced_range,
    traced_zip,
)
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current


def _sum(items: Iterable[Any], start: Any = 0) -> Any:
    return reduced("+", items, 0) + start if isinstance(items, Traced) else sum(items, start)


def _prod(items: Iterable[Any], start: Any = 1) -> Any:
    return reduced("*", items, 0) * start if isinstance(items, Traced) else _product(items, start)


def _product(items: Iterable[Any], start: Any) -> Any:
    return reduce(operator.mul, items, start)


def _extreme(name: str, *args: Any, **options: Any) -> Any:
    if options:
        return (max if name == "max" else min)(*args, **options)
    if len(args) == 1 and isinstance(args[0], Traced):
        return reduced(name, _listed(args[0]), 0)
    items = list(args if len(args) > 1 else args[0])
    finite = [traced(i) for i in items if not (isinstance(i, float) and math.isinf(i))]
    if (form := common_form(number.form for number in finite)) == "array":
        raise Untraceable(f"it takes Python's {name} of arrays")
    if len(args) == 1 and len(finite) == len(items):
        result = reduced(name, items, 0)
    else:
        result = reduce(partial(elementwise, f"{name}imum"), items)
    return cast(result, common_kind(number.kind for number in finite)).formed(form)


def _listed(items: Iterable[Any]) -> Traced:
    """For a function that asks whether each item is true, or greater than another."""
    array = items if isinstance(items, Traced) else traced(list(items))
    if any(length != 1 for length in array.lengths[1:]):
        raise Untraceable("it asks whether a whole array is true")
    return array


_EXAMPLES: Mapping[type, Any] = {Series: [], Selection: np.zeros(1), RunningIndex: 0}


def _about_type(ask: Callable[[Any, Any], bool], value: Any, question: Any) -> bool:
    if isinstance(value, Coordinates | Places):
        raise Untraceable("it branches on the type of a value")
    if not isinstance(value, Traced):
        return ask(_EXAMPLES.get(type(value), value), question)
    types = [int, float] if value.kind is IntOrFloat else [value.kind]
    plain, numpy = [kind() for kind in types], [np.dtype(kind).type() for kind in types]
    may_be = {"python": plain, "numpy": numpy, "either": plain + numpy, "array": [np.zeros(1)]}
    answers = {ask(example, question) for example in may_be[value.form]}
    if len(answers) > 1:
        raise Untraceable("it branches on the type of a number")
    return answers.pop()


def _as(kind: type, value: Any) -> Any:
    number = item(value)
    if kind is int:
        current().need(number.cells.item())
    return kind(number) if number.is_constant and kind is not float else item(cast(number, kind))


def _of_numbers(name: str, ufunc: str) -> Callable[..., Any]:
    def apply(*args: Any) -> Any:
        numbers = [cast(item(arg), float) for arg in args]
        if current().catches(ValueError):
            _raise_outside_domain(name, ufunc, numbers)
        result = elementwise(ufunc, *numbers)
        if name not in ("isnan", "isinf", "isfinite"):
            current().need(result.cells.item())
        kind = int if name in _GIVE_INTEGERS else result.kind
        return Traced(result.cells, kind=kind).formed("python")

    return apply


def _raise_outside_domain(name: str, ufunc: str, numbers: list[Traced]) -> None:
    if name in _OUTSIDE:
        raise_if(_OUTSIDE[name](*numbers), ValueError("math domain error"))
    elif not cells.is_total(elementwise(ufunc, *[Traced(tree.X)] * len(numbers)).cells.item()):
        raise Untraceable(f"it catches the errors of math.{name}")


def _log(value: Any, base: Any = None) -> Any:
    natural = _of_numbers("log", "log")
    return natural(value) if base is None else natural(value) / natural(base)


def _is_close(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    a, b = item(a), item(b)
    if b.cells.item() == tree.ZERO and rel_tol < 1:
        return abs(a) <= abs_tol
    return abs(a - b) <= _extreme("max", rel_tol * _extreme("max", abs(a), abs(b)), abs_tol)


BUILTINS: Mapping[str, Callable[..., Any]] = {
    "len": lambda value: value.shape[0] if isinstance(value, Traced) else len(value),
    "sum": _sum,
    "min": partial(_extreme, "min"),
    "max": partial(_extreme, "max"),
    "all": lambda items: item(NUMPY["all"](_listed(items))),
    "any": lambda items: item(NUMPY["any"](_listed(items))),
    **{kind.__name__: partial(_as, kind) for kind in (bool, int, float)},
    "range": traced_range,
    "zip": traced_zip,
    "map": traced_map,
    "list": traced_list,
    "enumerate": traced_enumerate,
    "isinstance": partial(_about_type, isinstance),
    "hasattr": partial(_about_type, hasattr),
    "callable": callable,
}

_GIVE_INTEGERS = ("floor", "ceil", "trunc", "factorial", "gcd", "lcm")
_OUTSIDE: Mapping[str, Callable[..., Any]] = {
    "sqrt": lambda t: t < 0,
    **dict.fromkeys(["log", "log2", "log10"], lambda t: t <= 0),
    **dict.fromkeys(["asin", "acos"], lambda t: abs(t) > 1),
}
_UFUNCS = {
    **{name[5:]: name[5:] for name in PYTHON_NAMES if name.startswith("math.")},
    **{name: name for name in ("exp2", "log2", "log10", "cbrt", "trunc", "radians", "degrees")},
    **{name: name for name in ("isnan", "isinf", "isfinite")},
    "pow": "power",
    "atan2": "arctan2",
}
MATH: Mapping[str, Callable[..., Any]] = {
    **{name: _of_numbers(name, ufunc) for name, ufunc in _UFUNCS.items()},
    "log": _log,
    "hypot": lambda *sides: item(norm(list(sides))),
    "dist": lambda p, q: item(norm(traced(p) - traced(q))),
    "fsum": lambda items: _as(float, _sum(items)),
    "prod": _prod,
    "isclose": _is_close,
}
