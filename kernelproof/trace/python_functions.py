"""Python's built-in functions and the `math` module, on traced arrays."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np

from kernelproof.formula import tree
from kernelproof.trace.array import Traced, traced
from kernelproof.trace.broadcasting import reduced
from kernelproof.trace.elementwise import elementwise
from kernelproof.trace.numpy_functions import NUMPY, converted, item, norm
from kernelproof.trace.refusal import Untraceable


def _sum(items: Iterable[Any], start: Any = 0) -> Any:
    return reduced("+", items, 0) + start if isinstance(items, Traced) else sum(items, start)


def _prod(items: Iterable[Any], start: Any = 1) -> Any:
    return reduced("*", _listed(items), 0) * start


def _extreme(name: str, *args: Any) -> Any:
    if len(args) == 1:
        return reduced(name, _listed(args[0]), 0)
    return reduce(partial(elementwise, f"{name}imum"), args)


def _listed(items: Iterable[Any]) -> Traced:
    return items if isinstance(items, Traced) else traced(list(items))


def _isinstance(value: Any, kinds: Any) -> bool:
    if not isinstance(value, Traced):
        return isinstance(value, kinds)
    if value.ndim:
        return isinstance(np.zeros(1), kinds)
    may_be: list[Any] = [0.0, np.float64(0)]
    if value.is_boolean:
        may_be = [False, np.False_]
    elif value.cells.item() == tree.N:
        may_be = [0]
    answers = {isinstance(example, kinds) for example in may_be}
    if len(answers) > 1:
        raise Untraceable("it branches on the type of a number")
    return answers.pop()


def _int(value: Any) -> Any:
    return int(value) if traced(value).is_constant else converted(item(value), int)


def _log(value: Any, base: Any = None) -> Any:
    natural = elementwise("log", value)
    return natural if base is None else natural / elementwise("log", base)


def _of_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: function(*map(item, args))


BUILTINS: Mapping[str, Callable[..., Any]] = {
    "len": lambda value: value.shape[0] if isinstance(value, Traced) else len(value),
    "sum": _sum,
    "min": partial(_extreme, "min"),
    "max": partial(_extreme, "max"),
    "all": lambda items: NUMPY["all"](_listed(items)),
    "any": lambda items: NUMPY["any"](_listed(items)),
    "float": lambda value: converted(item(value), float),
    "int": _int,
    "isinstance": _isinstance,
    "callable": callable,
    "print": lambda *args, **options: None,
}

_SAME_NAME = [
    "exp",
    "exp2",
    "expm1",
    "log1p",
    "log2",
    "log10",
    "sqrt",
    "cbrt",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "fabs",
    "floor",
    "ceil",
    "trunc",
    "erf",
    "erfc",
    "gamma",
    "factorial",
    "gcd",
    "lcm",
    "radians",
]
_UFUNCS = {
    **{name: name for name in _SAME_NAME},
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "tanh")},
    "pow": "power",
}
MATH: Mapping[str, Callable[..., Any]] = {
    **{name: _of_numbers(partial(elementwise, ufunc)) for name, ufunc in _UFUNCS.items()},
    "log": _of_numbers(_log),
    "hypot": lambda *sides: norm(list(sides)),
    "dist": lambda p, q: norm(traced(p) - traced(q)),
    "fsum": _sum,
    "prod": _prod,
}
