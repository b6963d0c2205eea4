"""The formulas that fill a traced array. One formula may stand for a whole vector."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.limits import MAX_DIMENSION
from kernelproof.formula.numbers import number_expr
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Checker
from kernelproof.logic.defined import signs_of
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.trace.refusal import NeedsDimension, Untraceable

# The rows that a function of matrices is traced on. The counts differ, so that a mix-up shows.
LEFT_ROWS = (tree.X, tree.Input("x'"))
RIGHT_ROWS = (tree.Z, tree.Input("z'"), tree.Input("z''"))
POINTS = frozenset(row.name for row in (*LEFT_ROWS, *RIGHT_ROWS))
OTHER_ROWS = POINTS - {"x", "z"}
UNSET = tree.Select(tree.Input("unset"), (0,))  # what `np.empty` holds

_SHORT = 10**9  # longer numbers are not folded, so that a rounded constant stays recognisable
_MOST_OPERANDS = 5_000  # a loop that adds one term at a time takes the square of this
_ARITHMETIC = {"+": operator.add, "*": operator.mul, "/": operator.truediv, "^": operator.pow}


def constant(value: object) -> Expr:
    if not isinstance(value, int | float | Fraction):
        raise Untraceable(f"it computes with a value of type {type(value).__name__}")
    if isinstance(value, float) and not math.isfinite(value):
        raise Untraceable(f"it computes with {value}")
    return number_expr(int(value) if isinstance(value, bool) else value)


def arithmetic(name: str, left: Expr, right: Expr) -> Expr:
    """`+`, `*`, `/` or `^`, without the neutral operands that loops and defaults leave behind."""
    neutral = tree.ZERO if name == "+" else tree.ONE
    if right == neutral:
        return left
    if left == neutral and name in "+*":
        return right
    a, b = tree.as_rational(left), tree.as_rational(right)
    if a is not None and b is not None and _can_fold(name, a, b):
        value = _ARITHMETIC[name](a, b)
        if max(abs(value.numerator), value.denominator) < _SHORT:
            return tree.number(value)
    if name in "*/" and is_negated(left):
        return negative(arithmetic(name, left.children[0], right))
    if len(left.children) + len(right.children) > _MOST_OPERANDS:
        raise Untraceable("its formula would be too large")
    return tree.call(name, left, right)


def _can_fold(name: str, a: Fraction, b: Fraction) -> bool:
    if name == "^":
        return b.denominator == 1 and abs(b) < 64 and a != 0
    return name != "/" or b != 0


def is_negated(expr: Expr) -> bool:
    return isinstance(expr, tree.Call) and expr.name == "neg"


def negative(expr: Expr) -> Expr:
    if is_negated(expr):
        return expr.children[0]
    return expr if expr == tree.ZERO else tree.negate(expr)


def constant_value(expr: Expr) -> float:
    nowhere = np.zeros(1)
    return float(evaluate_floats(expr, nowhere, nowhere))


def constant_answer(test: tree.Where) -> bool | None:
    """The answer to a comparison that the points have no part in, such as `len(x) > 0`."""
    gap, holds = tree.subtract(*test.operands), tree.RELATIONS[test.relations[0]]
    if gap.inputs:
        return None
    if tree.N not in tree.walk(gap):
        return bool(constant_value(tree.Where(test.relations, test.operands, tree.ONE, tree.ZERO)))
    answers = {sign in holds for sign in signs_of(Checker().context(Domain()), gap)}
    if len(answers) > 1:
        raise NeedsDimension
    return answers.pop()


def is_total(expr: Expr) -> bool:
    """Whether its form alone shows that it has a value everywhere."""
    return not any(map(may_fail, tree.walk(expr)))


def may_fail(node: Expr) -> bool:
    """Whether it may have no value though its parts have one."""
    match node:
        case tree.Call("/", (_, bottom)):
            return not tree.as_rational(bottom)
        case tree.Call("^", (_, tree.Number(exponent))):
            return exponent.denominator > 1
        case tree.Call(name):
            return name in FUNCTIONS and not FUNCTIONS[name].is_total
    return False


def running_index(depth: int) -> int:
    """Stands for each coordinate in turn, in a loop that lies inside `depth` other such loops."""
    return MAX_DIMENSION + depth


def runs_over(expr: Expr, index: int) -> bool:
    return any(isinstance(n, tree.Select) and index in n.indices for n in tree.walk(expr))


def for_each_coordinate(expr: Expr, index: int) -> Expr:
    """The vector of the values that a scalar takes, as a running index goes through them all."""
    if is_vector(expr):
        raise NeedsDimension
    whole: dict[Expr, Expr] = {}
    for node in tree.walk(expr):
        if isinstance(node, tree.Select) and node.indices == (index,):
            whole[node] = node.vector
        elif not isinstance(node, tree.Call | tree.Where) and runs_over(node, index):
            raise NeedsDimension  # inside a reduction, x would mean that reduction's coordinate
    return tree.substitute(expr, whole)


@lru_cache(maxsize=1 << 14)
def is_vector(expr: Expr) -> bool:
    """For inputs of more than one coordinate."""
    match expr:
        case tree.Call() | tree.Where():
            return any(map(is_vector, expr.children))
        case tree.Vector(parts) | tree.Select(_, parts) | tree.MatVec(parts):
            return len(parts) > 1
    return isinstance(expr, tree.Input | tree.Slice)


@lru_cache(maxsize=1 << 14)
def coordinates(expr: Expr, indices: tuple[int, ...]) -> Expr:
    """Some coordinates of a vector, with the selection moved down to the inputs."""
    if not is_vector(expr):
        return expr
    match expr:
        case tree.Call() | tree.Where():
            return expr.with_children([coordinates(child, indices) for child in expr.children])
        case tree.Vector(items):
            return vector([items[i] for i in indices])
        case tree.Select(source, chosen):
            return tree.Select(source, tuple(chosen[i] for i in indices))
        case tree.MatVec(rows, source):
            return vector([tree.dot(rows[i], source) for i in indices])
    return tree.Select(expr, indices)


def sliced(expr: Expr, start: int, cut: int) -> Expr:
    """A vector as long as the inputs, without its first `start` and last `cut` coordinates."""
    if not is_vector(expr):
        return expr
    if isinstance(expr, tree.Call | tree.Where):
        return expr.with_children([sliced(child, start, cut) for child in expr.children])
    if expr not in (*LEFT_ROWS, *RIGHT_ROWS):
        raise NeedsDimension
    return tree.Slice(expr, start, cut)


def vector(items: Sequence[Expr]) -> Expr:
    """One formula for these scalars. Equal ones become a scalar, which broadcasts."""
    if len(set(items)) == 1:
        return items[0]
    if all(item.inputs and is_negated(item) for item in items):
        return negative(vector([item.children[0] for item in items]))
    products = [item.args for item in items if isinstance(item, tree.Reduce) and item.name == "dot"]
    for side in (0, 1) if len(products) == len(items) else ():
        rows, sources = tuple(p[side] for p in products), {p[1 - side] for p in products}
        if len(sources) == 1 and all(isinstance(r, tree.Vector) and not r.inputs for r in rows):
            return tree.MatVec(rows, sources.pop())
    return tree.Vector(tuple(items))


def folded(name: str, items: Sequence[Expr]) -> Expr:
    """`+`, `*`, `min` or `max` of any number of scalars."""
    if name in "+*":
        if not any(item.inputs for item in items):
            return reduce(lambda a, b: arithmetic(name, a, b), items, tree.call(name))
        return tree.call(name, *(item for item in items if item != tree.call(name)))
    if not items:
        raise Untraceable(f"it takes the {name} of nothing")
    if len(items) == 1:
        return items[0]
    middle = len(items) // 2
    return tree.call(name, folded(name, items[:middle]), folded(name, items[middle:]))
