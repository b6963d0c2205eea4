"""Loops, comprehensions and generators."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kernelproof.formula.tree import ONE, ZERO
from kernelproof.trace.arrays.array import Traced
from kernelproof.trace.arrays.indexing import RunningIndex
from kernelproof.trace.arrays.positions import by_rows, is_by_rows, like, marked, rounds_of
from kernelproof.trace.arrays.row_count import LATER_ROWS, Position
from kernelproof.trace.arrays.series import Coordinates, Entry, Series, coordinates_of
from kernelproof.trace.code.expressions import Expressions
from kernelproof.trace.code.loops import over_all_coordinates
from kernelproof.trace.code.paths import (
    CONTINUE,
    NEXT,
    Exit,
    Exits,
    Step,
    attempt,
    followed,
    guarded,
    outcome,
    renamed,
)
from kernelproof.trace.code.state import CARRIED, Holder, State, is_unchanged
from kernelproof.trace.code.syntax import Comprehension, own_names
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

_EACH_ITEM: Any = ast.parse("[item for item in items]", mode="eval").body


class Iteration(Expressions):
    def _followed(self, exits: Exits, steps: Iterable[Step], way: Any = NEXT) -> Exits:
        return followed(exits, steps, self.frame, way=way)

    def _loop(
        self, target: ast.expr, iterable: Any, body: Step, assigned: Iterable[str] = ()
    ) -> Exits:
        is_filtered = isinstance(iterable, Series) and not iterable.is_plain
        items = list(iterable.items) if is_filtered else []

        def round_with(entry: Entry) -> Exits:
            def step() -> Exits:
                self.assign(target, entry.value)
                exits = renamed(body(), CONTINUE, NEXT)
                if is_filtered and not is_unchanged(items, iterable.items):
                    raise Untraceable("it changes a list while it loops over it")
                return exits

            return step() if entry.guard == ONE else guarded(entry.guard, step, self.frame)

        if (coordinates := coordinates_of(iterable)) is not None:
            item = coordinates.opened()
            return over_all_coordinates(
                lambda index: attempt(lambda: round_with(item(index)), self.frame), self.frame
            )
        records = State()
        if is_by_rows(iterable):
            self._mark_carried(assigned)
            records = State(filter(_is_record, self.frame.variables.values()))
            iterable = iterable if is_filtered else rounds_of(iterable)
        entries = iterable.entries() if is_filtered else (Entry(ONE, item) for item in iterable)
        rounds = (partial(attempt, partial(round_with, entry), self.frame) for entry in entries)
        exits = self._followed(onward(), rounds)
        if not records.still_holds:
            raise Untraceable(LATER_ROWS)
        return exits

    def _mark_carried(self, assigned: Iterable[str]) -> None:
        """Counters, flags and lists tell a later round over rows from the first."""
        variables = self.frame.variables
        for name, value in variables.items():
            if isinstance(value, Series) and not value.items:
                by_rows(value)
            elif name in assigned and type(value) is int:
                variables[name] = marked(value)
            elif name in assigned and not _may_be_carried(value):
                variables[name] = CARRIED

    def _inside(self, node: Comprehension) -> "Iteration":
        return type(self)(
            replace(self.frame, names=own_names(node), parent=self.frame, variables={})
        )

    def collected(self, node: Comprehension) -> Series:
        inner, series = self._inside(node), Series()
        inner.frame.arguments = (series,)

        def level(depth: int, source: Iteration = inner) -> Exits:
            if depth == len(node.generators):
                if isinstance(node, ast.DictComp):
                    series.append((inner.value(node.key), inner.value(node.value)))
                else:
                    series.append(inner.value(node.elt))
                return onward()
            part = node.generators[depth]

            def body() -> Exits:
                return level(depth + 1) if all(map(inner.holds, part.ifs)) else onward()

            items = source.value(part.iter)
            like(series, items)
            return inner._loop(part.target, items, body)

        outcome(level(0, self))
        return series

    def listed(self, items: Coordinates) -> Series:
        frame = replace(self.frame, names=frozenset(["items"]), parent=self.frame)
        frame.variables = {"items": items}
        return type(self)(frame).collected(_EACH_ITEM)

    def generator(self, node: ast.GeneratorExp) -> Iterator[Any] | Coordinates:
        """One that is not used up at once, so that each item is computed only when it is taken."""
        inner, (first, *others) = self._inside(node), node.generators
        source = self.value(first.iter)
        if not others and (coordinates := coordinates_of(source)) is not None:
            entry_at = coordinates.opened()

            def item(index: RunningIndex) -> Entry:
                if current().holds((entry := entry_at(index)).guard):
                    inner.assign(first.target, entry.value)
                    if all(map(inner.holds, first.ifs)):
                        return Entry(ONE, inner.value(node.elt))
                return Entry(ZERO, None)

            return Coordinates(item, is_iterator=True)

        def level(depth: int, items: Iterator[Any]) -> Iterator[Any]:
            part, *deeper = node.generators[depth:]
            for item in items:
                inner.assign(part.target, item)
                if not all(map(inner.holds, part.ifs)):
                    continue
                if deeper:
                    yield from level(depth + 1, iter(inner.value(deeper[0].iter)))
                else:
                    yield inner.value(node.elt)

        return like(level(0, iter(source)), source)  # type: ignore[no-any-return]


def _is_record(value: Any) -> bool:
    """A set, or a dict of plain values, in which a round can leave word for the next."""
    if type(value) is dict:
        return bool(value) and all(isinstance(v, int | float | str | None) for v in value.values())
    return type(value) is set


def _may_be_carried(value: Any) -> bool:
    """Arrays and lists may gather the rows of the result."""
    if isinstance(value, Traced):
        return value.form == "array"
    return isinstance(value, Position | Holder | Series | list | np.ndarray)


def onward() -> Exits:
    return {NEXT: Exit()}
