"""Run the statements of a syntax tree. Each is joined over its paths before the next begins."""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from kernelproof.budget import EXHAUSTION
from kernelproof.trace.code.expressions import applied, silent
from kernelproof.trace.code.iteration import Iteration, onward
from kernelproof.trace.code.paths import (
    BREAK,
    CONTINUE,
    NEXT,
    RETURN,
    Exit,
    Exits,
    attempt,
    outcome,
    renamed,
)
from kernelproof.trace.code.source import Definition
from kernelproof.trace.code.state import UNBOUND, Frame, Holder
from kernelproof.trace.code.syntax import IN_PLACE, assigned_names, own_names
from kernelproof.trace.refusal import Untraceable, unmodelled
from kernelproof.trace.run import current

_ENDED = "ended"  # how a `while` ends when its test fails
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


class Interpreter(Iteration):
    def block(self, statements: Sequence[ast.stmt]) -> Exits:
        return self._followed(onward(), (partial(self._statement, s) for s in statements))

    def _statement(self, node: ast.stmt) -> Exits:
        run = current()
        outer, run.statement = run.statement, (self.frame.file, node.lineno)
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
        finally:
            run.statement = outer

    def _run(self, node: ast.stmt) -> Exits:
        match node:
            case ast.Return(source):
                return {RETURN: Exit(self.value(source))}
            case ast.Break() | ast.Continue():
                return {BREAK if isinstance(node, ast.Break) else CONTINUE: Exit()}
            case ast.If(test, then, otherwise):
                holds = self.holds(test)
                self._excuse_messages([*then, *otherwise])
                return self.block(then if holds else otherwise)
            case ast.For(target, source, body, otherwise):
                step = partial(self.block, body)
                exits = self._loop(target, self.value(source), step, assigned_names(node))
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
        return onward()

    def _excuse_messages(self, branches: list[ast.stmt]) -> None:
        """A test of a row's position that only reports progress hides no path."""
        run = current()
        tests = [answers for (place, _), answers in run.answers.items() if place == run.statement]
        if tests and all(map(self._only_shows, branches)):
            for answers in tests:
                answers.update((False, True))

    def _only_shows(self, node: ast.stmt) -> bool:
        match node:
            case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(ast.Name(name))) as call):
                inner = [
                    part for part in ast.walk(call) if isinstance(part, ast.Call | ast.NamedExpr)
                ]
                is_pure = all(ast.unparse(part).startswith("len(") for part in inner[1:])
                return is_pure and not self.frame.owner(name) and self.value(call.func) is silent
        return False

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
                holder, place = self.subscripted(owner, key)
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

    def _while(self, node: ast.While) -> Exits:
        open_rounds = count()

        def once() -> Exits:
            return self.block(node.body) if self.holds(node.test) else {_ENDED: Exit()}

        def step() -> Exits:
            exits = renamed(attempt(once, self.frame), CONTINUE, NEXT)
            if len(exits) > 1 and next(open_rounds) > _MOST_OPEN_ROUNDS:
                raise Untraceable("it repeats for as long as its inputs say")
            return exits

        exits = self._followed(onward(), (step for _ in count()))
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
