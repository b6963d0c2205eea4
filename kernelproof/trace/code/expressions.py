"""Evaluate the expressions of a syntax tree, on traced values."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from kernelproof.trace.arrays.allowed import takes_iterators
from kernelproof.trace.arrays.array import Traced
from kernelproof.trace.arrays.indexing import flat_diagonal
from kernelproof.trace.arrays.operand import Operand
from kernelproof.trace.arrays.positions import by_rows, like, require_no_lookup
from kernelproof.trace.arrays.row_count import OfRows, note_answers, note_limit, with_rows
from kernelproof.trace.arrays.series import Coordinates, Series
from kernelproof.trace.code.paths import evaluated
from kernelproof.trace.code.source import Definition
from kernelproof.trace.code.state import UNBOUND, Frame, Holder, State, resolved
from kernelproof.trace.code.syntax import OPERATORS, Comprehension
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

# These take all the items of a generator at once, or have no use for the later ones.
_CONSUMERS = frozenset(
    """all any dict fmean fromiter fsum list max mean min prod set sorted sum tuple""".split()  # noqa: SIM905
)
_TEXT_MAKERS = ("str", "repr", "format", "round", "type")


def silent(*args: Any, **options: Any) -> None:
    """Stands in for a function that only shows a message."""


class Expressions(ABC):
    """A test of a traced value raises `Fork`, so the code here follows one path like any other."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    @abstractmethod
    def function(self, node: Definition) -> Callable[..., Any]: ...

    @abstractmethod
    def collected(self, node: Comprehension) -> Series: ...

    @abstractmethod
    def listed(self, items: Coordinates) -> Series: ...

    @abstractmethod
    def generator(self, node: ast.GeneratorExp) -> Iterator[Any] | Coordinates: ...

    def value(self, node: ast.expr | None) -> Any:
        match node:
            case None:
                return None
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return self._variable(name)
            case ast.Attribute(owner, name):
                return _attribute(self.value(owner), name)
            case ast.Subscript(owner, key):
                holder, place = self.subscripted(owner, key)
                require_no_lookup(holder, place)
                return like(holder[place], holder) if _is_part(holder, place) else holder[place]
            case ast.Slice(lower, upper, step):
                return slice(self.value(lower), self.value(upper), self.value(step))
            case ast.BinOp(left, operator, right):
                return applied(OPERATORS[type(operator)], self.value(left), self.value(right))
            case ast.UnaryOp(operator, operand) if not isinstance(operator, ast.Not):
                return OPERATORS[type(operator)](self.value(operand))
            case ast.Compare(left, [relation], [right]):
                return _compared(relation, self.value(left), self.value(right))
            case ast.IfExp() | ast.BoolOp() | ast.Compare() | ast.UnaryOp():
                return evaluated(partial(self._chosen, node), self.frame)
            case ast.Call():
                return self._call(node)
            case ast.NamedExpr(target, source):
                self.assign(target, result := self.value(source))
                return result
            case ast.Lambda():
                return self.function(node)
        return self._container(node)

    def _container(self, node: ast.expr) -> Any:
        match node:
            case ast.Tuple(items):
                return tuple(self._items(items))
            case ast.List(items):
                return self._items(items) or Series()
            case ast.Set(items):
                return set(self._items(items))
            case ast.Dict(keys, values):
                result: dict[Any, Any] = {}
                for key, item in zip(keys, values, strict=True):
                    result.update({self.value(key): self.value(item)} if key else self.value(item))
                return result
            case ast.ListComp():
                series = self.collected(node)
                return like(series.items, series) if series.is_plain else series
            case ast.SetComp():
                return set(self.collected(node))
            case ast.DictComp():
                return dict(self.collected(node).data)
            case ast.GeneratorExp():
                return self.generator(node)
            case ast.JoinedStr(parts):
                return "".join(map(self.value, parts))
            case ast.FormattedValue(source, conversion, spec):
                convert: Any = {ord("s"): str, ord("r"): repr, ord("a"): ascii}.get(conversion)
                item = self.value(source)
                return format(convert(item) if convert else item, self.value(spec) or "")
        raise Untraceable(f"it uses the syntax {type(node).__name__}")

    def subscripted(self, owner: ast.expr, key: ast.expr) -> tuple[Any, Any]:
        """The two parts of `owner[key]`; for `K.flat[key]`, K and the indexes of its diagonal."""
        if not isinstance(owner, ast.Attribute) or owner.attr != "flat":
            return self.value(owner), self.value(key)
        if isinstance(array := self.value(owner.value), Traced):
            return array, flat_diagonal(array, self.value(key))
        return array.flat, self.value(key)

    def holds(self, node: ast.expr) -> bool:
        match node:
            case ast.BoolOp(operator, parts):
                return (all if isinstance(operator, ast.And) else any)(map(self.holds, parts))
            case ast.UnaryOp(ast.Not(), operand):
                return not self.holds(operand)
        return bool(self._chosen(node))

    def _chosen(self, node: ast.expr) -> Any:
        """An expression that leaves some of its parts out, on this path."""
        match node:
            case ast.IfExp(test, then, otherwise):
                return self.value(then if self.holds(test) else otherwise)
            case ast.UnaryOp(ast.Not(), operand):
                return not self.holds(operand)
            case ast.BoolOp(operator, [*parts, last]):
                for part in parts:
                    if bool(result := self.value(part)) == isinstance(operator, ast.Or):
                        return result
                return self.value(last)
            case ast.Compare(first, relations, others):
                left = self.value(first)
                for place, (relation, other) in enumerate(zip(relations, others, strict=True), 1):
                    result = _compared(relation, left, left := self.value(other))
                    if place == len(others) or not result:
                        return result
        return self.value(node)

    def _variable(self, name: str) -> Any:
        if (owner := self.frame.owner(name)) is None:
            return self.frame.outside(name)
        return resolved(owner.variables.get(name, UNBOUND))

    def _items(self, nodes: Sequence[ast.expr]) -> list[Any]:
        items = []
        for node in nodes:
            items += (
                [*self.value(node.value)] if isinstance(node, ast.Starred) else [self.value(node)]
            )
        return items

    def _call(self, node: ast.Call) -> Any:
        function = self.value(node.func)
        name = getattr(function, "__name__", "")
        if function is silent:
            return self._effects_inside(node)
        consumes = name in _CONSUMERS and takes_iterators(getattr(function, "__module__", ""), name)
        if node.args and isinstance(node.args[0], ast.GeneratorExp) and consumes:
            before = State([self.frame]) if name in ("any", "all") else State()
            args = [self.collected(node.args[0]), *self._items(node.args[1:])]
            if not before.still_holds:
                raise Untraceable(f"it changes something inside {name}, which may stop early")
        else:
            args = self._items(node.args)
        if consumes:
            args = [self.listed(arg) if isinstance(arg, Coordinates) else arg for arg in args]
        options: dict[str, Any] = {}
        for keyword in node.keywords:
            given = self.value(keyword.value)
            options.update({keyword.arg: given} if keyword.arg else given)
        result = function(*args, **options)
        is_sequence = isinstance(result, Iterator) or function is tuple or function is sorted
        return like(result, *args) if is_sequence else result

    def _effects_inside(self, node: ast.AST) -> None:
        """Run the parts of a message that may change something, or raise.

        The rest is left out, since a traced value has no text.
        """
        for part in ast.iter_child_nodes(node):
            is_call = isinstance(part, ast.Call) and not self._only_reads(part)
            divides = isinstance(part, ast.BinOp) and isinstance(part.op, ast.Div | ast.FloorDiv)
            if is_call or divides or isinstance(part, ast.NamedExpr):
                self.value(part)  # type: ignore[arg-type]
            elif not isinstance(part, ast.Lambda | Comprehension | ast.IfExp | ast.BoolOp):
                self._effects_inside(part)
            elif any(isinstance(inner, ast.Call | ast.NamedExpr) for inner in ast.walk(part)):
                self.value(part)

    def _only_reads(self, node: ast.Call) -> bool:
        match node.func:
            case _ if any(keyword.arg in ("out", None) for keyword in node.keywords):
                return False
            case ast.Attribute(ast.Constant()) | ast.Attribute(_, "round"):
                return True
            case ast.Name(name) if name in _TEXT_MAKERS:
                return True
        module = getattr(self.value(node.func), "__module__", None) or ""
        return len(node.args) == 1 and module.partition(".")[0] == "numpy"

    def assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self.bind(name, value)
            case ast.Subscript(owner, key):
                holder, place = self.subscripted(owner, key)
                holder[place] = value
            case ast.Tuple(targets) | ast.List(targets):
                items = list(value)
                for place, part in enumerate(targets):
                    if isinstance(part, ast.Starred) and len(items) >= len(targets) - 1:
                        end = place + len(items) - len(targets) + 1
                        items[place:end] = [items[place:end]]
                for part, item in zip(targets, items, strict=True):
                    self.assign(part.value if isinstance(part, ast.Starred) else part, item)
            case _:
                raise Untraceable("it keeps state between calls")

    def bind(self, name: str, value: Any) -> None:
        owner = self.frame.owner(name)
        assert owner
        owner.variables[name] = value


def _attribute(owner: Any, name: str) -> Any:
    if name.startswith("_") and isinstance(owner, Operand | Series | Coordinates):
        raise Untraceable(f"it uses .{name}, which has no formula")
    return getattr(owner, name)


def _is_part(holder: Any, place: Any) -> bool:
    return isinstance(place, slice) and isinstance(holder, list | Series | np.ndarray)


def _number(value: Any) -> Any:
    is_number = isinstance(value, Traced) and value.form != "array" and value.is_constant
    return value.value() if is_number else value


def applied(operator: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    try:
        if isinstance(left, OfRows) or isinstance(right, OfRows):
            result = with_rows(operator, _number(left), _number(right))
            return by_rows(result) if isinstance(result, list) else result
        if isinstance(left, list) and isinstance(right, Series):
            right = right.data  # or `+=` would make a new list
        return operator(left, right)
    except ZeroDivisionError as error:
        current().throw(error)


def _compared(relation: ast.cmpop, left: Any, right: Any) -> Any:
    if isinstance(relation, ast.In | ast.NotIn):
        return OPERATORS[type(relation)](left, right)
    if not isinstance(relation, ast.Is | ast.IsNot):
        are_tuples = type(left) is type(right) is tuple
        if are_tuples and len(left) != len(right) and isinstance(relation, ast.Eq | ast.NotEq):
            return isinstance(relation, ast.NotEq)  # `X.shape == (4,)` is no test of the rows
        for count, limit in ((left, right), (right, left)):
            note_limit(count, _number(limit))
        note_answers(left, right, result := applied(OPERATORS[type(relation)], left, right))
        return result
    if isinstance(left, Traced | Holder) and isinstance(right, Traced | Holder):
        current().may_ask_identity = True
    for one, other in ((left, right), (right, left)):
        is_number = isinstance(one, Traced) and one.form != "array" and one.kind is not float
        if is_number and isinstance(other, Traced | int | np.generic):
            if one.form != "python" or one.kind is not bool or not isinstance(other, bool):
                raise Untraceable("it tests a value with `is True` or the like")
            return (bool(one) is other) == isinstance(relation, ast.Is)
    return (left is right) == isinstance(relation, ast.Is)
