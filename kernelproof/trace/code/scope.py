"""Run a function so that every outside name leads to a stand-in.

Nothing is patched: modules, the function and whatever it refers to are only read. The run can
reach no clock, file, random generator or lasting state, so its paths show all that it does.
"""

import builtins
import functools
import logging
import math
import types
import warnings
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from kernelproof.budget import OutOfBudget
from kernelproof.trace.arrays.allowed import home_of
from kernelproof.trace.arrays.array import Traced, traced
from kernelproof.trace.arrays.elementwise import cast
from kernelproof.trace.arrays.library import dispatch
from kernelproof.trace.arrays.operators import as_python_gives
from kernelproof.trace.arrays.positions import like
from kernelproof.trace.arrays.python_functions import BUILTINS
from kernelproof.trace.code.compiled import KEEPS_STATE, run_compiled
from kernelproof.trace.code.expressions import silent
from kernelproof.trace.code.paths import RETURN, Exit, attempt, outcome
from kernelproof.trace.code.source import definition_of, nested_code
from kernelproof.trace.code.state import Frame, Holder
from kernelproof.trace.code.statements import Closure
from kernelproof.trace.code.syntax import is_modelled
from kernelproof.trace.code.vectorized import Vectorized
from kernelproof.trace.refusal import Untraceable, unmodelled
from kernelproof.trace.run import current

# These reach a value only through its operators, all of which are traced or refuse.
_HARMLESS_BUILTINS = frozenset(
    """abs dict filter frozenset iter next pow reversed round set slice sorted str
    tuple""".split()  # noqa: SIM905
)
_HARMLESS = (functools.partial, *(vars(builtins)[name] for name in _HARMLESS_BUILTINS))
_HARMLESS_MODULES = frozenset(["_operator", "itertools", "_functools"])
_IMMUTABLE = int | str | bytes | complex | range | slice | Fraction | np.generic
_LEVELS = ("debug", "info", "warning")
_LOGGERS = (logging.Logger, logging.RootLogger)
_SHOWING = (print, warnings.warn, *(getattr(logging, level) for level in _LEVELS))
_LARGEST_SIZE = 20_000  # of a number in the code that is taken for a possible count of rows


def run_traced(function: Callable[..., Any], *args: Traced) -> Traced:
    """What the function returns, as floats. Call it inside `library.running`."""
    call = _Scope().borrow(function)
    try:
        exits = attempt(lambda: {RETURN: Exit(cast(traced(call(*args)), float))}, *args)
        for way, exit in exits.items():
            if isinstance(way, type):
                refusal = Untraceable(f"it may raise {way.__name__}")
                if notes := getattr(exit.value, "__notes__", None):
                    refusal.locate(notes[0], int(notes[1]))
                raise refusal
        return traced(attempt(lambda: {RETURN: Exit(outcome(exits))})[RETURN].value)
    except (Untraceable, OutOfBudget):
        raise
    except RecursionError:
        raise Untraceable("it has too many steps or paths") from None
    except Exception as error:
        raise unmodelled(error) from None


class _Scope:
    def __init__(self) -> None:
        self.builtins = {name: self._builtin(name, v) for name, v in vars(builtins).items()}
        # Each value is kept beside its stand-in, so that its id is not used again.
        self.borrowed = {
            id(v): (v, self.builtins[name])
            for name, v in vars(builtins).items()
            if name in _HARMLESS_BUILTINS or name in BUILTINS
        }

    def borrow(self, value: Any) -> Any:
        """What the run sees in place of an outside value: always the same, so that `is` works."""
        if id(value) not in self.borrowed:
            self.borrowed[id(value)] = value, self._stand_in(value)
        return self.borrowed[id(value)][1]

    def _stand_in(self, value: Any) -> Any:
        if (own := current().stand_in(value)) is not None:
            return own
        if isinstance(value, float):
            return traced(value) if math.isfinite(value) else value
        _note_size(value)
        if _only_shows(value):
            return silent
        if (
            value is None
            or isinstance(value, _IMMUTABLE | np.dtype | _Borrowed)
            or _is_error(value)
        ):
            return value
        if type(value) in (np.ndarray, _Constant) and value.dtype != object:
            view = value.view(_Constant)
            view.flags.writeable = False
            return view
        if type(value) in (tuple, list):
            return (tuple if type(value) is tuple else _List)(map(self.borrow, value))
        if type(value) in (set, frozenset):
            return frozenset(map(self.borrow, value))
        if type(value) is dict:
            return types.MappingProxyType({key: self.borrow(item) for key, item in value.items()})
        return _Borrowed(value, self)

    def call(self, target: Any, /, *args: Any, **options: Any) -> Any:
        if model := current().models.get(id(target)):
            return model(*args, **options)
        if target is isinstance or target is callable or target is hasattr:
            args = (_as_given(args[0], self), *args[1:])
        if target is len and isinstance(args[0], Holder) and hasattr(args[0], "shape"):
            return args[0].shape[0]  # of a tensor; `len` would forget that it counts rows
        if home_of(target):
            unwrapped = {name: _unwrapped(value) for name, value in options.items()}
            result = dispatch("function", target, *map(_unwrapped, args), **unwrapped)
            return like(result.view(_Constant), result) if type(result) is np.ndarray else result
        if target is np.vectorize:
            return Vectorized(*args, **{name: _unwrapped(v) for name, v in options.items()})
        if type(target) is np.vectorize and not (target.excluded or target.signature):
            return Vectorized(self.borrow(target.pyfunc), target.otypes)(*args, **options)
        if isinstance(target, types.FunctionType):
            return as_python_gives(self._run(target, args, options))
        if isinstance(target, types.MethodType):
            return self.call(target.__func__, self.borrow(target.__self__), *args, **options)
        if isinstance(target, functools.partial):
            options = {**self.borrow(target.keywords), **options}
            return self.call(target.func, *self.borrow(target.args), *args, **options)
        if isinstance(owner := getattr(target, "__self__", None), np.ufunc):
            return dispatch("ufunc", owner, target.__name__, *args, **options)
        if (
            any(target is known for known in _HARMLESS)
            or getattr(target, "__module__", "") in _HARMLESS_MODULES
        ):
            return target(*args, **options)
        if isinstance(method := type(target).__call__, types.FunctionType):
            return self.call(method, self.borrow(target), *args, **options)
        name = getattr(target, "__name__", type(target).__name__)
        raise Untraceable(f"it calls {name}, which is compiled or may keep state")

    def _run(self, function: types.FunctionType, args: Any, options: dict[str, Any]) -> Any:
        for code in nested_code(function.__code__):
            for constant in code.co_consts:
                _note_size(constant)
        definition = definition_of(function)
        if definition is None or not is_modelled(definition):
            return run_compiled(function, self.borrow, self.builtins, args, options)
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))

        def outside(name: str) -> Any:
            if name in cells:
                return self.borrow(cells[name].cell_contents)
            if name in function.__globals__:
                return self.borrow(function.__globals__[name])
            return parent if name == "super" else self.builtins[name]

        def parent(*given: Any) -> Any:
            given = given or (cells["__class__"].cell_contents, args[0])
            return self.borrow(super(*map(held, given)))

        frame = Frame(frozenset(), None, outside, function.__code__.co_filename)
        defaults = self.borrow(function.__defaults__ or ())
        named = self.borrow(function.__kwdefaults__) or {}
        return Closure(definition, frame, defaults, named)(*args, **options)

    def _builtin(self, name: str, value: Any) -> Any:
        if name == "__import__":
            return lambda *args: self.borrow(value(*args))
        if name == "print":
            return silent
        if name == "getattr":
            return _attribute
        if name in BUILTINS:
            return _Borrowed(value, self)
        if name in _HARMLESS_BUILTINS or _is_error(value) or not callable(value):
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
        _refuse(KEEPS_STATE)

    def __eq__(self, other: object) -> bool:
        """For objects that are equal only to themselves, such as the members of an enum."""
        is_plain = isinstance(other, _Borrowed | str) and all(
            isinstance(side, str) or vars(object)["__eq__"] is type(held(side)).__eq__
            for side in (self, other)
        )
        return self is other if is_plain else _Borrowed._opaque(self)

    def __or__(self, other: Any) -> Any:
        """A union of types."""
        return (
            _unwrapped(self) | _unwrapped(other) if isinstance(held(self), type) else NotImplemented
        )

    __ror__ = __or__

    def _opaque(self, *_: Any) -> NoReturn:
        _refuse(f"it looks into an object of type {type(held(self)).__name__}")

    __bool__ = __getitem__ = __iter__ = __len__ = __repr__ = _opaque


class _List(list[Any]):
    """A list from outside, which may only be read."""

    def _changed(self, *_: Any, **__: Any) -> NoReturn:
        _refuse(KEEPS_STATE)

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _changed
    append = clear = extend = insert = pop = remove = reverse = sort = _changed


class _Constant(np.ndarray[Any, Any]):
    """An array whose `dot` method, unlike NumPy's own, lets a traced argument take over."""

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return np.dot(np.asarray(self), other)


def _refuse(cause: str) -> NoReturn:
    raise Untraceable(cause)


def _is_error(value: Any) -> bool:
    return (
        isinstance(value, type)
        and issubclass(value, BaseException)
        and (value.__module__ == "builtins")
    )


def _only_shows(value: Any) -> bool:
    if isinstance(value, types.MethodType) and type(value.__self__) in _LOGGERS:
        return value.__name__ in _LEVELS
    return any(value is shows for shows in _SHOWING)


def _attribute(owner: Any, *args: Any) -> Any:
    if type(owner) is not _Borrowed:
        _refuse("it calls getattr on a value of its own")
    return getattr(owner, *args)


def _note_size(value: Any) -> None:
    if type(value) is int and abs(value) <= _LARGEST_SIZE:
        current().literals.add(abs(value))


def _as_given(value: Any, scope: _Scope) -> Any:
    """An outside value itself, for a question about its type."""
    if isinstance(value, frozenset | types.MappingProxyType):
        return next((real for real, seen in scope.borrowed.values() if seen is value), value)
    return held(value)


def _unwrapped(value: Any) -> Any:
    """Types become themselves again, for `dtype=float` and `isinstance`."""
    if type(value) in (tuple, _List):
        return (tuple if type(value) is tuple else list)(map(_unwrapped, value))
    target = held(value)
    return value if callable(target) and not isinstance(target, type) else target


def held(value: Any) -> Any:
    """The outside object that a stand-in is a view of."""
    return object.__getattribute__(value, "_held")[0] if type(value) is _Borrowed else value
