"""Run the statements of a syntax tree. Each is joined over its paths before the next begins."""

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from kernelproof.budget import EXHAUSTION
from kernelproof.formula.tree import ONE, ZERO
from kernelproof.trace.arrays.indexing import RunningIndex
from kernelproof.trace.arrays.series import Coordinates, Entry, Series, coordinates_of
from kernelproof.trace.code.expressions import Expressions, applied
from kernelproof.trace.code.loops import over_all_coordinates
from kernelproof.trace.code.paths import (
    BREAK,
    CONTINUE,
    NEXT,
    RETURN,
    Exit,
    Exits,
    Step,
    attempt,
    followed,
    guarded,
    outcome,
    renamed,
)
from kernelproof.trace.code.source import Definition
from kernelproof.trace.code.state import UNBOUND, Frame, Holder, is_unchanged
from kernelproof.trace.code.syntax import IN_PLACE, Comprehension, own_names
from kernelproof.trace.refusal import Untraceable, unmodelled
from kernelproof.trace.run import current

_ENDED = "ended"  # how a `while` ends when its test fails
_EACH_ITEM: Any = ast.parse("[item for item in items]", mode="eval").body
_MOST_OPEN_ROUNDS = 40  # of a `while` that some paths have left


class Closure(Holder):
    """A function that the interpreter runs. `frame` is the one that it was defined in."""

    def __init__(
        self, node: Definition, frame: Frame, defaults: Sequence[Any], named: Mapping[str, Any]
    ) -> None:
        self.node, self.frame, self.defaults, self.named = node, frame, defaults, named

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        bound = self._signature().bind(*args, **options)
        bound.apply_defaults()
        variables = dict(bound.arguments)
        frame = replace(self.frame, names=own_names(self.node), parent=self.frame)
        frame.variables, frame.arguments = variables, tuple(variables.values())
        body = self.node.body
        if isinstance(body, ast.expr):
            body = [ast.copy_location(ast.Return(body), body)]
        return outcome(renamed(Interpreter(frame).block(body), NEXT, RETURN))

    def _signature(self) -> inspect.Signature:
        args, kinds = self.node.args, inspect.Parameter
        positional = [arg.arg for arg in (*args.posonlyargs, *args.args)]
        defaults = dict(zip(reversed(positional), reversed(self.defaults), strict=False))
        defaults.update(self.named)
        groups = (
            (args.posonlyargs, kinds.POSITIONAL_ONLY),
            (args.args, kinds.POSITIONAL_OR_KEYWORD),
            ([args.vararg], kinds.VAR_POSITIONAL),
            (args.kwonlyargs, kinds.KEYWORD_ONLY),
            ([args.kwarg], kinds.VAR_KEYWORD),
        )
        return inspect.Signature(
            [
                inspect.Parameter(arg.arg, kind, default=defaults.get(arg.arg, kinds.empty))
                for group, kind in groups
                for arg in filter(None, group)
            ]
        )


class Interpreter(Expressions):
    def block(self, statements: Sequence[ast.stmt]) -> Exits:
        return self._followed(_onward(), (partial(self._statement, s) for s in statements))

    def _followed(self, exits: Exits, steps: Iterable[Step], way: Any = NEXT) -> Exits:
        return followed(exits, steps, self.frame, way=way)

    def _statement(self, node: ast.stmt) -> Exits:
        try:
            try:
                return attempt(partial(self._run, node), self.frame)
            except (Untraceable, *EXHAUSTION):
                raise
            except Exception as error:
                raise unmodelled(error) from None
        except Untraceable as refusal:
            refusal.locate(self.frame.file, node.lineno)
            raise

    def _run(self, node: ast.stmt) -> Exits:
        match node:
            case ast.Return(source):
                return {RETURN: Exit(self.value(source))}
            case ast.Break() | ast.Continue():
                return {BREAK if isinstance(node, ast.Break) else CONTINUE: Exit()}
            case ast.If(test, then, otherwise):
                return self.block(then if self.holds(test) else otherwise)
            case ast.For(target, source, body, otherwise):
                exits = self._loop(target, self.value(source), partial(self.block, body))
                return renamed(self._followed(exits, [partial(self.block, otherwise)]), BREAK, NEXT)
            case ast.While():
                return self._while(node)
            case ast.Try():
                return self._try(node)
            case ast.With(items, body):
                for item in items:
                    if not isinstance(self.value(item.context_expr), nullcontext):
                        raise Untraceable("it uses a context manager that has no formula")
                return self.block(body)
            case ast.Assert(test) if not self.holds(test):
                self._raise(AssertionError, node)
            case ast.Raise(source):
                self._raise(
                    self.value(source.func if isinstance(source, ast.Call) else source), node
                )
        self._change(node)
        return _onward()

    def _change(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(source):
                self.value(source)
            case ast.Assign(targets, source):
                value = self.value(source)
                for target in targets:
                    self.assign(target, value)
            case ast.AnnAssign(target, _, source) if source:
                self.assign(target, self.value(source))
            case ast.AugAssign(ast.Subscript(owner, key), operator, source):
                holder, place = self.value(owner), self.value(key)
                holder[place] = applied(IN_PLACE[type(operator)], holder[place], self.value(source))
            case ast.AugAssign(target, operator, source):
                old = self.value(target)
                self.assign(target, applied(IN_PLACE[type(operator)], old, self.value(source)))
            case ast.Delete(targets):
                for target in targets:
                    if isinstance(target, ast.Subscript):
                        del self.value(target.value)[self.value(target.slice)]
                    else:
                        self.assign(target, UNBOUND)
            case ast.FunctionDef(name):
                decorators = list(map(self.value, node.decorator_list))
                function = self.function(node)
                for decorator in reversed(decorators):
                    function = decorator(function)
                self.bind(name, function)
            case ast.Import() | ast.ImportFrom():
                self._import(node)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        load = self.frame.outside("__import__")
        for alias in node.names:
            first, *rest = alias.name.split(".")
            if isinstance(node, ast.ImportFrom):
                home = {"__package__": node.level and self.frame.outside("__package__")}
                value = getattr(load(node.module or "", home, None, [first], node.level), first)
            else:
                value = load(alias.name)
                for name in rest if alias.asname else ():
                    value = getattr(value, name)
            self.bind(alias.asname or first, value)

    def _raise(self, kind: Any, node: ast.stmt) -> None:
        """Its message is left out, and a handler that names the exception cannot read it."""
        if not isinstance(kind, type) or not issubclass(kind, Exception):
            raise Untraceable("it raises an exception of its own")
        error = kind()
        error.__notes__ = [self.frame.file, str(node.lineno)]
        current().throw(error)

    def _loop(self, target: ast.expr, iterable: Any, body: Step) -> Exits:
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
        entries = iterable.entries() if is_filtered else (Entry(ONE, item) for item in iterable)
        rounds = (partial(attempt, partial(round_with, entry), self.frame) for entry in entries)
        return self._followed(_onward(), rounds)

    def _while(self, node: ast.While) -> Exits:
        open_rounds = count()

        def once() -> Exits:
            return self.block(node.body) if self.holds(node.test) else {_ENDED: Exit()}

        def step() -> Exits:
            exits = renamed(attempt(once, self.frame), CONTINUE, NEXT)
            if len(exits) > 1 and next(open_rounds) > _MOST_OPEN_ROUNDS:
                raise Untraceable("it repeats for as long as its inputs say")
            return exits

        exits = self._followed(_onward(), (step for _ in count()))
        exits = self._followed(exits, [partial(self.block, node.orelse)], _ENDED)
        return renamed(exits, BREAK, NEXT)

    def _try(self, node: ast.Try) -> Exits:
        run = current()
        kinds = [self.value(handler.type) or BaseException for handler in node.handlers]
        if run.raises_on_floats:
            raise Untraceable("it catches NumPy's floating-point errors")
        with run.changed(handlers=(*run.handlers, *kinds)):
            exits = self.block(node.body)
        # Set aside, so that they do not mix with what `else` and the handlers raise.
        for way in [way for way in exits if isinstance(way, type)]:
            found = zip(node.handlers, kinds, strict=True)
            exits = renamed(
                exits, way, next((h for h, kind in found if issubclass(way, kind)), way)
            )
        exits = self._followed(exits, [partial(self.block, node.orelse)])
        for handler in node.handlers:
            exits = self._followed(exits, [partial(self.block, handler.body)], handler)
        return exits

    def function(self, node: Definition) -> Callable[..., Any]:
        keywords = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        defaults = list(map(self.value, node.args.defaults))
        named = {arg.arg: self.value(default) for arg, default in keywords if default}
        return Closure(node, self.frame, defaults, named)

    def _inside(self, node: Comprehension) -> "Interpreter":
        return Interpreter(
            replace(self.frame, names=own_names(node), parent=self.frame, variables={})
        )

    def collected(self, node: Comprehension) -> Series:
        inner, series = self._inside(node), Series()
        inner.frame.arguments = (series,)

        def level(depth: int, source: Interpreter = inner) -> Exits:
            if depth == len(node.generators):
                if isinstance(node, ast.DictComp):
                    series.append((inner.value(node.key), inner.value(node.value)))
                else:
                    series.append(inner.value(node.elt))
                return _onward()
            part = node.generators[depth]

            def body() -> Exits:
                return level(depth + 1) if all(map(inner.holds, part.ifs)) else _onward()

            return inner._loop(part.target, source.value(part.iter), body)

        outcome(level(0, self))
        return series

    def listed(self, items: Coordinates) -> Series:
        frame = replace(self.frame, names=frozenset(["items"]), parent=self.frame)
        frame.variables = {"items": items}
        return Interpreter(frame).collected(_EACH_ITEM)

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

        return level(0, iter(source))


def _onward() -> Exits:
    return {NEXT: Exit()}
