"""Join the states that two paths end in."""

import functools
from typing import Any

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.trace.arrays.array import Link, Traced, common_form, common_kind, traced
from kernelproof.trace.arrays.broadcasting import aligned, combine
from kernelproof.trace.arrays.series import Entry, Series
from kernelproof.trace.code.state import (
    UNBOUND,
    Either,
    Frame,
    State,
    is_number,
    is_same,
    is_unchanged,
    of_content,
)
from kernelproof.trace.conditions import choice, joined
from kernelproof.trace.refusal import Untraceable

_UNJOINED = "it changes a list, dict or array under a condition, in a way that has no formula"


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
