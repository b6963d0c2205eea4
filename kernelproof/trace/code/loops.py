"""A loop over the coordinates, in every dimension at once.

Its body runs once, on a running index. All that the body changes is first replaced by a symbol, so
that the run shows how one round depends on the rounds before it. A sum, a product, a largest
absolute value and a list or vector of entries have a formula. Anything else needs the dimension.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.tree import ONE, ZERO, Expr
from kernelproof.trace import cells
from kernelproof.trace.arrays.array import Traced, common_form, each, traced, widest
from kernelproof.trace.arrays.broadcasting import combine, over_coordinates
from kernelproof.trace.arrays.indexing import WRITTEN, RunningIndex
from kernelproof.trace.arrays.series import Entry, Series
from kernelproof.trace.code.paths import BREAK, NEXT, Exit, Exits, captured, merged
from kernelproof.trace.code.state import (
    LOST,
    UNBOUND,
    Frame,
    State,
    is_number,
    is_same,
    is_unchanged,
)
from kernelproof.trace.conditions import choice
from kernelproof.trace.refusal import PENDING, NeedsDimension
from kernelproof.trace.run import current

Slot = tuple[int, str | None]  # the id of an object, and for a frame the name of a variable

_EARLIER = Entry(ONE, LOST, is_packed=True)  # the items that earlier rounds put into a list


def over_all_coordinates(body: Callable[[RunningIndex], Exits], frame: Frame) -> Exits:
    run = current()
    run.has_loop = True
    loop = _Loop(State([frame]), cells.running_index(run.open_loops))
    with run.changed(open_loops=run.open_loops + 1):
        while True:
            start = loop.prepared()
            exits = captured(body(RunningIndex(loop.index)), start.objects)
            if NEXT not in exits:
                raise NeedsDimension
            end = exits.pop(NEXT).state
            assert end
            end.restore()
            if not loop.carries_more(start, end):
                break
    loop.close(start, end)
    result: Exits = {NEXT: Exit()}
    if exits:
        guard, way_out = loop.early_exit(exits, start)
        result = merged(guard, captured(result, loop.before.objects), way_out)
    return result


class _Loop:
    def __init__(self, before: State, index: int) -> None:
        self.before, self.index = before, index
        self.carried: dict[Slot, Traced | None] = {}  # each with its symbols, if it holds numbers
        self.symbols: set[str] = set()

    def prepared(self) -> State:
        self.before.restore()
        for (key, name), symbols in self.carried.items():
            holder = self.before.saved[key][0]
            if name is not None:
                holder.variables[name] = LOST if symbols is None else _copy(symbols)
            elif symbols is not None:
                holder.restore(symbols.content)
            else:
                holder.items = [_EARLIER]
        return State(self.before.objects)

    def carries_more(self, start: State, end: State) -> bool:
        count = len(self.carried)
        for key, (holder, initial) in self.before.saved.items():
            old, new = start.saved[key][1], end.saved[key][1]
            if isinstance(holder, Frame):
                for name in old | new:
                    value = new.get(name, UNBOUND)
                    if (key, name) not in self.carried and not is_same(old.get(name), value):
                        is_total = is_number(initial.get(name)) and is_number(value)
                        self.carried[key, name] = self._symbols(traced(value)) if is_total else None
            elif (key, None) in self.carried or is_unchanged(old, new):
                continue
            elif isinstance(holder, Series):
                self.carried[key, None] = None
            elif not isinstance(holder, Traced) or new is None:
                raise NeedsDimension
            elif not holder.link.sources:
                self.carried[key, None] = self._symbols(holder)
        return len(self.carried) > count

    def _symbols(self, like: Traced) -> Traced:
        def symbol(_: Expr) -> Expr:
            self.symbols.add(name := f"carried {self.index} {len(self.symbols)}")
            return tree.Input(name) if like.packed else tree.Select(tree.Input(name), (0,))

        return like.like(each(symbol, like.cells), like.packed).formed(like.form)

    def close(self, start: State, end: State) -> None:
        """Give all that is carried its value after the last round."""
        finals: dict[Slot, Any] = {}
        for (key, name), symbols in self.carried.items():
            holder, initial = self.before.saved[key]
            if name is not None:
                value = holder.variables.get(name, UNBOUND)
                finals[key, name] = self._variable(initial.get(name), symbols, value)
            elif is_unchanged(start.saved[key][1], end.saved[key][1]):
                raise NeedsDimension  # only the first round changes it
            elif symbols is not None:
                finals[key, name] = self._total(self.before.array(holder), symbols, holder).content
            else:
                finals[key, name] = [*initial, self._entry(holder.items)]
        self.before.restore()
        for (key, name), value in finals.items():
            holder = self.before.saved[key][0]
            if name is not None:
                holder.variables[name] = value
            elif isinstance(holder, Series):
                holder.items = value
            else:
                holder.restore(value)

    def _variable(self, initial: Any, symbols: Traced | None, value: Any) -> Any:
        if symbols is None or not is_number(value):
            return LOST
        try:
            result = self._total(self.before.array(initial), symbols, traced(value))
        except NeedsDimension:
            PENDING.set(None)
            return LOST
        return result.formed(common_form([symbols.form, traced(value).form]))

    def _total(self, initial: Traced | None, symbols: Traced, value: Traced) -> Traced:
        is_alike = (symbols.cells.shape, symbols.packed) == (value.cells.shape, value.packed)
        if initial is None or not is_alike:
            raise NeedsDimension
        kind = widest([initial.kind, value.kind])
        return combine(self._cell, initial, symbols, value, kind=kind)

    def _cell(self, initial: Expr, symbol: Expr, value: Expr) -> Expr:
        if value == symbol:
            return initial
        for name in "+*":
            if (part := _operand(name, symbol, value)) is not None and self._is_free(part):
                terms = cells.for_each_coordinate(part, self.index)
                return cells.arithmetic(name, initial, over_coordinates(terms, name, tree.N))
        if isinstance(value, tree.Call) and value.name == "max" and symbol in value.args:
            part = value.args[value.args[0] == symbol]
            if isinstance(part, tree.Call) and part.name == "abs":
                largest = tree.Reduce("maxnorm", (self._vector(part.args[0]),))
                return largest if initial == ZERO else tree.call("max", initial, largest)
        if cells.is_vector(symbol):
            old = cells.coordinates(initial, (self.index,))
            return self._vector(_written(symbol, old, value))
        raise NeedsDimension

    def _is_free(self, expr: Expr) -> bool:
        return not expr.inputs & self.symbols

    def _vector(self, expr: Expr) -> Expr:
        if not self._is_free(expr):
            raise NeedsDimension
        return cells.for_each_coordinate(expr, self.index)

    def _entry(self, items: list[Any]) -> Entry:
        if len(items) != 2 or items[0] is not _EARLIER:
            raise NeedsDimension
        entry = Series(items).entries()[1]
        if entry.is_packed or not is_number(entry.value):
            raise NeedsDimension
        if any(id(a) in self.before.saved and not a.lock for a in State([entry.value]).objects):
            raise NeedsDimension  # the list would hold an array that can still change
        value = traced(entry.value)
        content = each(self._vector, value.unpacked().cells)[np.newaxis]
        array = Traced(content, -content.ndim, None, value.kind)
        return Entry(self._vector(entry.guard), array, True, value.form)

    def early_exit(self, exits: Exits, start: State) -> tuple[Expr, Exits]:
        """The condition that no round leaves the loop, and the exit that is taken otherwise."""
        ((way, exit), *others) = exits.items()
        changes_objects = any(name is None for _, name in self.carried)
        if others or (changes_objects and not isinstance(way, type)):
            raise NeedsDimension
        state = self._at_break(start, exit) if way == BREAK else self.before
        if isinstance(way, type):
            if current().catches(way):
                raise NeedsDimension
        elif exit.value is not None:
            if not is_number(exit.value) or traced(exit.value).ndim:
                raise NeedsDimension
            if cells.is_vector(self._vector(traced(exit.value).cells.item())):
                raise NeedsDimension  # it matters which round is the first to leave
        stays = over_coordinates(self._vector(choice(exit.guard, ZERO, ONE)), "*", tree.N)
        return stays, {way: replace(exit, state=state)}

    def _at_break(self, start: State, exit: Exit) -> State:
        """Of all that the rounds change, only a plain value that is set on the way out is known."""
        assert exit.state
        state = State()
        for key, (holder, initial) in self.before.saved.items():
            old, new = start.saved[key][1], exit.state.saved[key][1]
            if isinstance(holder, Frame):
                initial = dict(initial)
                for name, value in new.items():
                    if (key, name) in self.carried or not is_same(old.get(name, UNBOUND), value):
                        initial[name] = value if isinstance(value, int | float | str) else LOST
            elif not is_unchanged(old, new):
                raise NeedsDimension
            state.saved[key] = holder, initial
        return state


def _copy(array: Traced) -> Traced:
    return array.like(array.cells, array.packed).formed(array.form)


def _operand(name: str, symbol: Expr, value: Expr) -> Expr | None:
    """The t for which `value` is symbol + t, or symbol * t."""
    rest = partial(_operand, name, symbol)
    match value:
        case _ if value == symbol:
            return tree.call(name)
        case tree.ZERO if name == "*":
            return ZERO
        case tree.Where(relations, compared, then, otherwise):
            first, second = rest(then), rest(otherwise)
            return first and second and tree.Where(relations, compared, first, second)
        case tree.Call("/", (top, bottom)) if name == "*":
            return (part := rest(top)) and tree.divide(part, bottom)
        case tree.Call(operator, args) if operator == name:
            place = next((i for i, arg in enumerate(args) if symbol.inputs <= arg.inputs), None)
            if place is not None and (part := rest(args[place])) is not None:
                return cells.folded(name, [*args[:place], part, *args[place + 1 :]])
    return None


def _written(symbol: Expr, old: Expr, value: Expr) -> Expr:
    """The entry of a vector at the running index, after a round that may have written it."""
    match value:
        case tree.Call(name, (vector, new)) if name == WRITTEN and vector == symbol:
            return new
        case tree.Where(relations, compared, then, otherwise):
            sides = (_written(symbol, old, side) for side in (then, otherwise))
            return tree.Where(relations, compared, *sides)
    if value != symbol:
        raise NeedsDimension
    return old
