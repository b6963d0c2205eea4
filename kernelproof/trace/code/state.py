"""Save all that a piece of code could change, and go back to it."""

import functools
import math
import types
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kernelproof.formula.tree import Expr
from kernelproof.trace.arrays.array import Content, Traced, traced
from kernelproof.trace.arrays.row_count import LATER_ROWS, plain
from kernelproof.trace.arrays.selection import Selection
from kernelproof.trace.arrays.series import Entry, Series
from kernelproof.trace.refusal import NeedsDimension, Untraceable
from kernelproof.trace.run import current

UNBOUND = object()
LOST = object()  # a variable whose value depends on the order of the coordinates
CARRIED = object()  # a variable that a later round over rows may find changed

_NUMBERS = int | float | np.number | np.bool_


@dataclass(eq=False)
class Frame:
    """The variables of one call. `names` are its own; `outside` looks up what no frame owns."""

    names: frozenset[str]
    parent: "Frame | None"
    outside: Callable[[str], Any]
    file: str
    variables: dict[str, Any] = field(default_factory=dict)
    arguments: tuple[Any, ...] = ()  # which the caller still holds, if their names are rebound

    def owner(self, name: str) -> "Frame | None":
        return self if name in self.names else self.parent and self.parent.owner(name)


@dataclass(frozen=True, eq=False)
class Either:
    """Two values that no one formula holds. Code that uses one is run for each."""

    condition: Expr
    then: Any
    otherwise: Any


def resolved(value: Any) -> Any:
    while isinstance(value, Either):
        value = value.then if current().holds(value.condition) else value.otherwise
    if value is LOST:
        raise NeedsDimension
    if value is CARRIED:
        raise Untraceable(LATER_ROWS)
    if value is UNBOUND:
        raise Untraceable("it reads a variable that may have no value")
    return value


class State:
    """What each changeable object held, among those that some roots lead to."""

    def __init__(self, roots: Iterable[Any] = ()) -> None:
        self.saved: dict[int, tuple[Any, Any]] = {}  # an array comes after its sources
        self.is_reversible = True
        self._visit(roots, set())

    def _visit(self, values: Iterable[Any], seen: set[int]) -> None:
        for value in values:
            if isinstance(value, Traced) and value.form != "array":
                continue
            if isinstance(value, _NUMBERS | str) or id(value) in seen:
                continue
            seen.add(id(value))
            self._visit(_parts(value), seen)
            if (copy := _copy(value)) is not UNBOUND:
                self.saved[id(value)] = value, copy
            elif isinstance(value, Iterator | types.FunctionType):
                self.is_reversible = False

    @property
    def objects(self) -> list[Any]:
        return [value for value, _ in self.saved.values()]

    @property
    def still_holds(self) -> bool:
        return all(is_unchanged(copy, _copy(value)) for value, copy in self.saved.values())

    def restore(self) -> None:
        for value, copy in self.saved.values():
            if isinstance(value, Traced):
                value.restore(copy)
            elif isinstance(value, Frame):
                value.variables = dict(copy)
            elif isinstance(value, Series):
                value.items = list(copy)
            elif isinstance(value, np.ndarray):
                value[...] = copy
            elif isinstance(value, list):
                value[:] = copy
            else:
                value.clear()
                value.update(copy)

    def array(self, value: Any) -> Traced | None:
        """A number, or an array as it was. None if its entries were not known."""
        if id(value) not in self.saved or not isinstance(value, Traced):
            return traced(value)
        return of_content(self.saved[id(value)][1], value.kind)


def of_content(content: Content | None, kind: type) -> Traced | None:
    return Traced(content.cells, content.packed, content.width, kind) if content else None


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, Traced):
        return value.link.sources
    if isinstance(value, Frame):
        return [*value.variables.values(), value.parent, *value.arguments]
    if isinstance(value, Series):
        return value.items
    if isinstance(value, tuple) or type(value) is list:
        return value
    if type(value) is dict:
        return value.values()
    if isinstance(value, types.BuiltinMethodType | types.MethodType):
        return [value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, Either | Entry | Selection | Holder):
        return vars(value).values()
    return ()


class Holder:
    """An object of the tracer's own, whose attributes lead to changeable ones."""


def _copy(value: Any) -> Any:
    if isinstance(value, Traced):
        return value.saved()
    if isinstance(value, Frame):
        return dict(value.variables)
    if isinstance(value, Series):
        return list(value.items)
    is_writable = isinstance(value, np.ndarray) and value.flags.writeable
    return value.copy() if is_writable or type(value) in (list, dict, set) else UNBOUND


def is_number(value: Any) -> bool:
    """A finite one, or a traced array."""
    return isinstance(value, Traced | int) or (isinstance(value, _NUMBERS) and math.isfinite(value))


def is_same(first: Any, second: Any) -> bool:
    """For two values, or two saved copies of one object."""
    if first is second or type(first) is not type(second):
        return first is second
    if isinstance(first, _NUMBERS | str):
        return bool(plain(first) == plain(second))
    return isinstance(first, tuple) and is_unchanged(list(first), list(second))


def is_unchanged(first: Any, second: Any) -> bool:
    """For two saved copies of one object."""
    if isinstance(first, dict):
        return list(first) == list(second) and all(is_same(first[k], second[k]) for k in first)
    if isinstance(first, list):
        return len(first) == len(second) and all(map(is_same, first, second))
    if isinstance(first, np.ndarray):
        return bool(first.tobytes() == second.tobytes())
    return bool(first == second)
