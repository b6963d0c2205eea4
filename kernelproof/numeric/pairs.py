"""A proved formula as a function of one pair of points, for callers that ask pair by pair.

`floats.py` spends far longer on finding its way through the tree than on the arithmetic of a pair.
Here that is done once, and leaves nested closures on Python's floats and on 1-D arrays.
"""

import math
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS, Floats
from kernelproof.formula.interval import REALS
from kernelproof.formula.tree import Call, Expr, Reduce
from kernelproof.numeric.floats import Evaluation
from kernelproof.numeric.logarithms import SAFE, has_steep_factor
from kernelproof.numeric.routines import resolve

Memory = dict[int, Any]  # x at 0, z at 1, and then the values that are used more than once
Getter = Callable[[Memory], Any]

_IN_MATH = "sqrt exp expm1 log log1p sin cos tan asin acos atan sinh cosh tanh erf erfc".split()  # noqa: SIM905
_OF_FLOATS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in _IN_MATH},
    "+": operator.add,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
    "abs": abs,
    "^": lambda a, b: math.pow(a, b) if a == a and b == b else math.nan,
    "min": lambda a, b: a if a <= b else b if b < a else math.nan,
    "max": lambda a, b: a if a >= b else b if b > a else math.nan,
}
_FOLDS = {"sum": np.add.reduce, "prod": np.multiply.reduce}


class _Part(NamedTuple):
    get: Getter
    is_array: bool


def pair_function(expr: Expr, width: int) -> Callable[[Floats, Floats], float]:
    """`evaluate_floats` with unlimited slack, for two points of this width.

    Where a step is out of the ordinary, the function returns nan or raises `ArithmeticError` or
    `ValueError`, and the pair is one for `evaluate_floats`. The caller silences NumPy's warnings.
    """
    value = _as_float(_Builder(expr, width).part(expr))
    if width == 1:
        return lambda x, z: value({0: x.item(), 1: z.item()})
    return lambda x, z: value({0: x, 1: z})


class _Builder:
    def __init__(self, expr: Expr, width: int) -> None:
        self.general = Evaluation(np.zeros(width), np.zeros(width), {}, math.inf)
        self.uses = Counter(child for node in tree.walk(expr) for child in node.children)
        self.parts: dict[Expr, _Part] = {
            point: _Part(operator.itemgetter(slot), width > 1)
            for slot, point in enumerate((tree.X, tree.Z))
        }

    def part(self, node: Expr) -> _Part:
        if node not in self.parts:
            get, is_array = self._varying(node) if node.inputs else self._constant(node)
            is_shared = self.uses[node] > 1 and node.inputs
            self.parts[node] = _Part(_kept(get, len(self.parts)) if is_shared else get, is_array)
        return self.parts[node]

    def _constant(self, node: Expr) -> _Part:
        values = self.general.value(node)
        value = values if len(values) > 1 else values.item()
        return _Part(lambda _: value, len(values) > 1)

    def _varying(self, node: Expr) -> _Part:
        match node:
            case Call("+", (first, Call("neg", (second,)))):
                return _applied(operator.sub, [self.part(first), self.part(second)])
            case Call("^", (Reduce("norm", (vector,)), tree.TWO)):
                return _inner_product(self.part(vector), None)
        parts = [self.part(child) for child in node.children]
        is_array = any(part.is_array for part in parts)
        match node:
            case Call("*" | "/" | "^" | "sqrt") if has_steep_factor(node):
                return self._call(node, _moderate(node, parts))
            case Call():
                return self._call(node, parts)
            case Reduce("dot"):
                return _inner_product(*parts)
            case Reduce("norm", (_,)):
                return _applied(math.sqrt, [_inner_product(parts[0], None)])
            case Reduce("norm", (_, tree.ONE)):
                return _folded("sum", _applied(abs, parts[:1]))
            case Reduce("sum" | "prod" as name):
                return _folded(name, parts[0])
            case tree.Where(relations) if not is_array:
                return _chosen(relations, parts)
            case tree.Select(_, (index,)) if is_array:
                vector_of = parts[0].get
                return _Part(lambda memory: vector_of(memory).item(index), False)
            case tree.Select(_, indices) if is_array:
                return _applied(operator.methodcaller("take", np.array(indices)), parts)
            case tree.Vector() if not is_array:
                return _Part(_applied(lambda *entries: np.array(entries), parts).get, True)
            case tree.MatVec(rows) if not any(row.inputs for row in rows):
                matrix = np.stack(np.broadcast_arrays(*map(self.general.value, rows)))
                return _on_arrays(matrix.dot, parts[-1:], True)
        stays_scalar = isinstance(node, Reduce)
        return _on_arrays(lambda *args: self.general.step(node, [*args]), parts, not stays_scalar)

    def _call(self, node: Call, parts: list[_Part]) -> _Part:
        name, function = node.name, FUNCTIONS[node.name]
        is_array = any(part.is_array for part in parts)
        is_open = function.accepts is not REALS and function.accepts.low_open
        if is_open and (is_array or name not in _IN_MATH):  # where `math` would raise
            return _on_arrays(lambda *args: self.general.call(name, [*args]), parts, is_array)
        if function.accepts is not REALS and not is_open:
            parts[-1] = _clipped(
                parts[-1], float(function.accepts.low), float(function.accepts.high)
            )
        routine = None if is_array else _OF_FLOATS.get(name)
        if name in ("^", "/") and (number := self._number(node.args[1])) is not None:
            if name == "^" and number % 1:
                parts[0] = _clipped(parts[0], 0.0, math.inf)
            if number > 0:
                routine = operator.pow if name == "^" else operator.truediv
        elif name == "^":  # whose base may be clipped, for some exponents
            return _on_arrays(lambda *args: self.general.call(name, [*args]), parts, is_array)
        if name in ("+", "*", "neg", "abs"):
            routine = _OF_FLOATS[name]
        own: Callable[..., Any] = routine or resolve(function.routine)

        def apply(*operands: _Part) -> _Part:
            takes_floats = routine or (is_array and isinstance(own, np.ufunc))
            return _applied(own, operands) if takes_floats else _on_arrays(own, operands, is_array)

        return reduce(apply, parts) if function.arity == 2 else apply(*parts)

    def _number(self, node: Expr) -> float | None:
        is_number = not node.inputs and not self.part(node).is_array
        return self.part(node).get({}) if is_number else None


def _applied(function: Callable[..., Any], parts: Sequence[_Part]) -> _Part:
    """It gives an array if it is given one."""
    getters = [part.get for part in parts]
    is_array = any(part.is_array for part in parts)
    match getters:
        case [a]:
            return _Part(lambda memory: function(a(memory)), is_array)
        case [a, b]:
            return _Part(lambda memory: function(a(memory), b(memory)), is_array)
    return _Part(lambda memory: function(*[get(memory) for get in getters]), is_array)


def _on_arrays(function: Callable[..., Floats], parts: Sequence[_Part], is_array: bool) -> _Part:
    result = _Part(_applied(function, [*map(_as_array, parts)]).get, True)
    return result if is_array else _Part(_as_float(result), False)


def _as_array(part: _Part) -> _Part:
    get = part.get
    return part if part.is_array else _Part(lambda memory: np.array((get(memory),)), True)


def _as_float(part: _Part) -> Callable[[Memory], float]:
    get = part.get
    return (lambda memory: get(memory).item()) if part.is_array else get


def _kept(get: Getter, slot: int) -> Getter:
    def once(memory: Memory) -> Any:
        if slot not in memory:
            memory[slot] = get(memory)
        return memory[slot]

    return once


def _inner_product(first: _Part, second: _Part | None) -> _Part:
    """With itself, if there is no second."""
    if second is None:
        square = (lambda u: float(u.dot(u))) if first.is_array else (lambda u: u * u)
        return _Part(_applied(square, [first]).get, False)
    if first.is_array and second.is_array:
        a, b = first.get, second.get
        return _Part(lambda memory: float(a(memory).dot(b(memory))), False)
    return _folded("sum", _applied(operator.mul, [first, second]))


def _folded(name: str, part: _Part) -> _Part:
    get, fold = part.get, _FOLDS[name]
    return _Part(lambda memory: float(fold(get(memory))), False) if part.is_array else part


def _clipped(part: _Part, low: float, high: float) -> _Part:
    if part.is_array:
        return _applied(lambda t: np.minimum(np.maximum(t, low), high), [part])
    return _applied(lambda t: low if t < low else high if t > high else t, [part])


def _chosen(relations: Sequence[str], parts: list[_Part]) -> _Part:
    """Only the case that holds is worked out."""
    *compared, then, otherwise = (part.get for part in parts)
    signs = [tree.RELATIONS[relation] for relation in relations]

    def get(memory: Memory) -> Any:
        holds = True
        for allowed, (a, b) in zip(
            signs, pairwise([side(memory) for side in compared]), strict=True
        ):
            if a != a or b != b:
                raise FloatingPointError
            holds &= (a > b) - (a < b) in allowed
        return then(memory) if holds else otherwise(memory)

    return _Part(get, False)


def _moderate(node: Call, parts: list[_Part]) -> list[_Part]:
    """Refuses the operands for which `logarithms.rescued` would give more than a speck."""

    def checked(part: _Part, least: float) -> _Part:
        def check(t: Any) -> Any:
            inside = (least <= abs(t)) & (abs(t) <= SAFE)
            if not (inside.all() if part.is_array else inside):
                raise FloatingPointError
            return t

        return _applied(check, [part])

    may_be_tiny = range(len(parts)) if node.name == "*" else range(node.name == "/")
    return [checked(part, 0 if k in may_be_tiny else 1 / SAFE) for k, part in enumerate(parts)]
