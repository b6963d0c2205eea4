"""Save all that a piece of code could change, go back to it, and join two such states."""

import functools
import math
import types
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.trace.arrays.array import Content, Link, Traced, common_form, common_kind, traced
from kernelproof.trace.arrays.broadcasting import aligned, combine
from kernelproof.trace.arrays.selection import Selection
from kernelproof.trace.arrays.series import Entry, Series
from kernelproof.trace.conditions import choice, joined
from kernelproof.trace.refusal import NeedsDimension, Untraceable
from kernelproof.trace.run import current

UNBOUND = object()
LOST = object()  # a variable whose value depends on the order of the coordinates

_NUMBERS = int | float | np.number | np.bool_
_UNJOINED = "it changes a list, dict or array under a condition, in a way that has no formula"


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
        return bool(first == second)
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


class Join:
    """The state that is `then` where a condition holds, and `otherwise` elsewhere."""

    def __init__(self, condition: Expr, then: State, otherwise: State) -> None:
        self.condition, self.sides = condition, (then, otherwise)
        self.state = State()
        self.state.saved = {**then.saved, **otherwise.saved}
        self._made: dict[tuple[int, int], Traced] = {}
        for key, (value, first) in then.saved.items():
            if key in otherwise.saved and not is_unchanged(first, otherwise.saved[key][1]):
                self.state.saved[key] = value, self._copy(value, first, otherwise.saved[key][1])

    def _copy(self, value: Any, first: Any, second: Any) -> Any:
        if isinstance(value, Traced):
            arrays = of_content(first, value.kind), of_content(second, value.kind)
            return None if first is None or second is None else self._entries(*arrays).content
        if isinstance(value, Frame):
            pairs = ((k, first.get(k, UNBOUND), second.get(k, UNBOUND)) for k in first | second)
            return {name: self.value(a, b) for name, a, b in pairs}
        if isinstance(value, Series):
            return self._series(first, second)
        if isinstance(value, list) and len(first) == len(second):
            return list(map(self._item, first, second))
        if isinstance(value, dict) and list(first) == list(second):
            return {key: self._item(first[key], second[key]) for key in first}
        raise Untraceable(_UNJOINED)

    def _series(self, first: list[Any], second: list[Any]) -> list[Any]:
        """Items at the same place are joined, for as long as they can be."""
        items = []
        for a, b in zip(first, second, strict=False):
            if not is_same(a, b):
                a, b = Series([a, b]).entries()
                if a.is_packed or b.is_packed:
                    break
                if isinstance(value := self.value(a.value, b.value), Either):
                    break
                guard = choice(self.condition, a.guard, b.guard)
                a = value if guard == tree.ONE else Entry(guard, value)
            items.append(a)
        shared = len(items)
        for side, rest in enumerate((first[shared:], second[shared:])):
            for entry in Series(rest).entries():
                guards = (tree.ZERO, entry.guard) if side else (entry.guard, tree.ZERO)
                guard = choice(self.condition, *guards)
                items.append(Entry(guard, entry.value, entry.is_packed, entry.form))
        return items

    def _item(self, first: Any, second: Any) -> Any:
        if isinstance(item := self.value(first, second), Either):
            raise Untraceable(_UNJOINED)
        return item

    def value(self, first: Any, second: Any) -> Any:
        if is_same(first, second):
            return first
        if type(first) is type(second) is tuple and len(first) == len(second):
            items = tuple(map(self.value, first, second))
            if not any(isinstance(item, Either) for item in items):
                return items
        elif is_number(first) and is_number(second):
            if (key := (id(first), id(second))) in self._made:
                return self._made[key]  # two names of one array stay so
            if (array := self._array(first, second)) is not None:
                return self._made.setdefault(key, array) if array.form == "array" else array
        return Either(self.condition, first, second)

    def _array(self, first: Any, second: Any) -> Traced | None:
        a, b = self.sides[0].array(first), self.sides[1].array(second)
        forms = traced(first).form, traced(second).form
        if a is None or b is None or a.ndim != b.ndim or (a.kind is bool) != (b.kind is bool):
            return None
        if "array" not in forms:
            return self._entries(a, b).formed(common_form(forms))
        if forms[0] != forms[1] or a.kind is not b.kind or a.shape != b.shape:
            return None
        result = self._entries(a, b)
        result.link, result.form = Link((first, second)), "array"
        self.state.saved[id(result)] = result, self._entries(a, b).content
        return result

    def _entries(self, *sides: Any) -> Traced:
        kind = common_kind(side.kind for side in sides)
        return combine(functools.partial(joined, self.condition), *aligned(sides), kind=kind)
