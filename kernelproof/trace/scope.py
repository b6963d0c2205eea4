"""Run a copy of a function, in which every outside name leads to a stand-in.

Nothing is patched: modules, the function and whatever it refers to are only read. The copy can
reach no clock, file, random generator or lasting state, so one run shows all that it does.
"""

import builtins
import dis
import functools
import math
import types
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from kernelproof.trace.array import Traced, traced
from kernelproof.trace.library import call_library, home_of
from kernelproof.trace.python_functions import BUILTINS
from kernelproof.trace.refusal import Untraceable

# These reach a value only through its operators, all of which are traced or refuse.
_HARMLESS_BUILTINS = frozenset(
    [
        "abs",
        "bool",
        "dict",
        "enumerate",
        "filter",
        "iter",
        "list",
        "map",
        "next",
        "pow",
        "range",
        "reversed",
        "round",
        "slice",
        "sorted",
        "str",
        "tuple",
        "zip",
    ]
)
_HARMLESS = (functools.partial, *(vars(builtins)[name] for name in _HARMLESS_BUILTINS))
_HARMLESS_MODULES = frozenset(["_operator", "itertools", "_functools"])
_IMMUTABLE = int | str | bytes | complex | range | slice | Fraction | np.generic
_KEEPS_STATE = "it keeps state between calls"


def run_traced(function: Callable[..., Any], *args: Traced) -> Any:
    scope = _Scope()
    try:
        result = scope.borrow(function)(*args)
    except Untraceable:
        raise
    except Exception as error:
        raise Untraceable(f"it does something that has no formula ({error})") from None
    if not all(_same(_items(copy), before) for copy, before in scope.containers):
        raise Untraceable(_KEEPS_STATE)
    return result


class _Scope:
    def __init__(self) -> None:
        self.containers: list[tuple[Any, list[Any]]] = []  # each copy, and what it held at first
        self.builtins = {name: self._builtin(name, v) for name, v in vars(builtins).items()}
        # Each value is kept beside its stand-in, so that its id is not used again.
        self.borrowed = {
            id(v): (v, self.builtins[name])
            for name, v in vars(builtins).items()
            if name in _HARMLESS_BUILTINS or name in BUILTINS
        }

    def borrow(self, value: Any) -> Any:
        """What the copy sees in place of an outside value: always the same, so that `is` works."""
        if id(value) not in self.borrowed:
            self.borrowed[id(value)] = value, self._stand_in(value)
        return self.borrowed[id(value)][1]

    def _stand_in(self, value: Any) -> Any:
        if isinstance(value, float):
            return traced(float(value)) if math.isfinite(value) else value
        if value is None or isinstance(value, _IMMUTABLE | np.dtype | Traced | _Borrowed):
            return value
        if type(value) in (np.ndarray, _Constant) and value.dtype != object:
            view = value.view(_Constant)
            view.flags.writeable = False
            return view
        if type(value) in (tuple, frozenset):
            return type(value)(map(self.borrow, value))
        if type(value) in (list, set, dict):
            is_dict = isinstance(value, dict)
            items = ((k, self.borrow(value[k])) if is_dict else self.borrow(k) for k in value)
            copy = type(value)(items)
            self.containers.append((copy, _items(copy)))
            return copy
        return _Borrowed(value, self)

    def call(self, target: Any, /, *args: Any, **options: Any) -> Any:
        if target is isinstance or target is callable:
            args = (_held(args[0]), *args[1:])
        if home_of(target):
            unwrapped = {name: _unwrapped(value) for name, value in options.items()}
            result = call_library(target, *map(_unwrapped, args), **unwrapped)
            return result.view(_Constant) if type(result) is np.ndarray else result
        if isinstance(target, types.FunctionType):
            return self._copy(target)(*args, **options)
        if isinstance(target, types.MethodType):
            return self.call(target.__func__, self.borrow(target.__self__), *args, **options)
        if isinstance(target, functools.partial):
            options = {**self.borrow(target.keywords), **options}
            return self.call(target.func, *self.borrow(target.args), *args, **options)
        if isinstance(owner := getattr(target, "__self__", None), np.ufunc):
            return Traced.__array_ufunc__(traced(0), owner, target.__name__, *args, **options)
        if (
            any(target is known for known in _HARMLESS)
            or getattr(target, "__module__", "") in _HARMLESS_MODULES
        ):
            return target(*args, **options)
        if isinstance(method := type(target).__call__, types.FunctionType):
            return self.call(method, self.borrow(target), *args, **options)
        name = getattr(target, "__name__", type(target).__name__)
        raise Untraceable(f"it calls {name}, which is compiled or may keep state")

    def _copy(self, function: types.FunctionType) -> types.FunctionType:
        names, outside = _outside_names(function.__code__), function.__globals__
        scope = {name: self.borrow(outside[name]) for name in names if name in outside}
        copy = types.FunctionType(
            function.__code__,
            {**scope, "__builtins__": self.builtins},
            argdefs=self.borrow(function.__defaults__),
            closure=tuple(
                types.CellType(self.borrow(c.cell_contents)) for c in function.__closure__ or ()
            ),
        )
        copy.__kwdefaults__ = self.borrow(function.__kwdefaults__)
        return copy

    def _builtin(self, name: str, value: Any) -> Any:
        if name == "__import__":
            return lambda *args: self.borrow(value(*args))
        if name in BUILTINS:
            return _Borrowed(value, self)
        is_error = isinstance(value, type) and issubclass(value, BaseException)
        if name in _HARMLESS_BUILTINS or is_error or not callable(value):
            return value
        return lambda *_, **__: _refuse(f"it calls {name}, which has no formula")


class _Borrowed:
    """A read-only view of a module, a function or any other object."""

    def __init__(self, target: Any, scope: _Scope) -> None:
        object.__setattr__(self, "_held", (target, scope))

    def __getattribute__(self, name: str) -> Any:
        target, scope = object.__getattribute__(self, "_held")
        if name == "__class__":
            return _Borrowed
        if name == "dtype" and isinstance(target, type):
            return np.dtype(target)  # how NumPy reads `astype(float)`
        if isinstance(getter := getattr(type(target), name, None), property):
            return scope.call(getter.fget, self)
        return scope.borrow(getattr(target, name))

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        target, scope = object.__getattribute__(self, "_held")
        return scope.call(target, *args, **options)

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        _refuse(_KEEPS_STATE)

    def _opaque(self, *_: Any) -> NoReturn:
        _refuse(f"it looks into an object of type {type(_unwrapped(self)).__name__}")

    __bool__ = __eq__ = __getitem__ = __iter__ = __len__ = __next__ = __repr__ = _opaque


class _Constant(np.ndarray[Any, Any]):
    """An array whose `dot` method, unlike NumPy's own, lets a traced argument take over."""

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return np.dot(np.asarray(self), other)


def _refuse(cause: str) -> NoReturn:
    raise Untraceable(cause)


def _unwrapped(value: Any) -> Any:
    """Types become themselves again, for `dtype=float` and `isinstance`."""
    if type(value) is tuple:
        return tuple(map(_unwrapped, value))
    target = _held(value)
    return value if callable(target) and not isinstance(target, type) else target


def _held(value: Any) -> Any:
    return object.__getattribute__(value, "_held")[0] if type(value) is _Borrowed else value


def _items(container: Any) -> list[Any]:
    return [*container, *(container.values() if isinstance(container, dict) else ())]


def _same(first: Sequence[Any], second: Sequence[Any]) -> bool:
    return list(map(id, first)) == list(map(id, second))


@functools.lru_cache(maxsize=256)
def _outside_names(code: types.CodeType) -> frozenset[str]:
    """The globals that a function reads. It may not change any, nor catch exceptions."""
    steps = list(_instructions(code))
    for step in steps:
        is_outer = step.opname == "STORE_DEREF" and step.argval in code.co_freevars
        if is_outer or step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
            _refuse(_KEEPS_STATE)
    assigned = {step.argval for step in steps if step.opname.startswith("STORE_")}
    for subject, constant, test in zip(steps, steps[1:], steps[2:], strict=False):
        is_setting = subject.opname.startswith("LOAD_") and subject.argval not in assigned
        if test.opname == "IS_OP" and isinstance(constant.argval, bool) and not is_setting:
            _refuse("it tests a value with `is True` or `is False`, which is a way to branch")
    kinds = [step.opname for step in steps]
    if kinds.count("PUSH_EXC_INFO") > kinds.count("WITH_EXCEPT_START"):
        _refuse("it catches exceptions, which is a way to branch on values")
    return frozenset(step.argval for step in steps if step.opname == "LOAD_GLOBAL")


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)
