"""Evaluation in float64 over arrays of points. It gives leads and numbers, never verdicts.

An undefined value is nan; an overflow is inf.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from itertools import pairwise

import numpy as np

from kernelproof.budget import count_step
from kernelproof.errors import FormulaError, InputError
from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS, Floats
from kernelproof.formula.interval import NONNEGATIVE, REALS, Interval
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import reach
from kernelproof.formula.tree import Expr
from kernelproof.numeric.logarithms import has_steep_factor, rescued
from kernelproof.numeric.routines import resolve

Params = Mapping[str, float | Fraction | Floats]

ROUNDING_SLACK = 1e-12
_BLOCK_ENTRIES = 1 << 19  # keeps each temporary array at 4 MB
_MOST_ARRAYS = 64  # of that size; a larger formula gets smaller blocks
_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def evaluate_floats(
    expr: Expr, x: Floats, z: Floats, params: Params | None = None, slack: float = ROUNDING_SLACK
) -> Floats:
    """k(x, z) for points along the last axis. The other axes broadcast, with the parameters' too.

    An argument that rounding has pushed at most `slack` outside a function's closed domain, as
    in acos(1 + 1e-16), is moved back. Pass `inf` for a formula that is proved to be defined.
    """
    return evaluate_vectors(expr, x, z, params, slack)[..., 0]


def evaluate_vectors(
    expr: Expr, x: Floats, z: Floats, params: Params | None = None, slack: float = ROUNDING_SLACK
) -> Floats:
    """Like `evaluate_floats`, with the coordinates of the result along the last axis."""
    with np.errstate(all="ignore"):
        values = Evaluation(x, z, params or {}, slack).value(expr)
    leading = np.broadcast_shapes(x.shape[:-1], z.shape[:-1], values.shape[:-1])
    return np.broadcast_to(values, (*leading, values.shape[-1]))


def gram_floats(
    expr: Expr, x: Floats, z: Floats, params: Params | None = None, slack: float = ROUNDING_SLACK
) -> Floats:
    """The matrix of k(x[i], z[j]) for two arrays of rows."""
    gram = np.empty((len(x), len(z)))
    nodes = list(tree.walk(expr))
    arrays = sum(len(node.inputs) == 2 for node in nodes)
    entries = _BLOCK_ENTRIES // (1 + arrays // _MOST_ARRAYS)
    rows = max(16, entries // max(1, z.size))
    columns = max(1, entries // (rows * max(1, z.shape[1])))
    if any(isinstance(node, tree.Opaque) for node in nodes):
        # Each block calls the Python function again on its rows and columns, so keep it square.
        rows = columns = 512
    for i in range(0, len(x), rows):
        for j in range(0, len(z), columns):
            gram[i : i + rows, j : j + columns] = evaluate_floats(
                expr, x[i : i + rows, None], z[None, j : j + columns], params, slack
            )
    return gram


def to_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


class Evaluation:
    """Every value keeps a last axis for its coordinates, of length 1 for a scalar."""

    def __init__(self, x: Floats, z: Floats, params: Params, slack: float) -> None:
        self.values: dict[Expr, Floats] = {
            tree.X: x,
            tree.Z: z,
            tree.PI: np.array([math.pi]),
            tree.E: np.array([math.e]),
            tree.N: np.array([float(x.shape[-1])]),
        }
        for name, value in params.items():
            number = to_float(value) if isinstance(value, Fraction) else value
            self.values[tree.Param(name)] = np.asarray(number, dtype=float)[..., None]
        self.slack = slack

    def value(self, node: Expr) -> Floats:
        if node in self.values:
            return self.values[node]
        args = [self.value(child) for child in node.children]
        count_step()
        result = self.step(node, args)
        if result.shape[-1] == 1 or len(node.inputs) < 2:
            self.values[node] = result  # not the large arrays of every pair's coordinates
        return result

    def step(self, node: Expr, args: list[Floats]) -> Floats:
        """A node's value, from those of its children."""
        match node:
            case tree.Number(value):
                return np.array([to_float(value)])
            case tree.Call("*" | "/" | "^" | "sqrt" as name) if has_steep_factor(node):
                return rescued(node, args, self.call(name, list(args)), self.value)
            case tree.Call(name):
                return self.call(name, args)
            case tree.Reduce(name):
                return self._reduce(name, args)[..., None]
            case tree.Where(relations):
                *compared, then, otherwise = args
                links = zip(relations, pairwise(compared), strict=True)
                holds = reduce(np.logical_and, (_COMPARISONS[r](*pair) for r, pair in links))
                undefined = reduce(np.logical_or, map(np.isnan, compared))
                return np.where(undefined, np.nan, np.where(holds, then, otherwise))
            case tree.Vector():
                return np.concatenate(np.broadcast_arrays(*args), axis=-1)
            case tree.Select(vector, indices):
                if reach(indices) > args[0].shape[-1]:
                    farthest = max(indices, key=lambda index: reach([index]))
                    raise InputError(f"{short_text(vector)} has no coordinate {farthest}")
                return args[0][..., list(indices)]
            case tree.Slice(_, start, cut):
                if args[0].shape[-1] <= start + cut:
                    raise InputError(f"{short_text(node)} is empty")
                return args[0][..., start : args[0].shape[-1] - cut]
            case tree.MatVec():
                return np.stack(np.broadcast_arrays(*(_dot(r, args[-1]) for r in args[:-1])), -1)
            case tree.Opaque():
                return _call_python(node, args[0])
            case tree.Unknown(name):
                raise FormulaError(f"the unknown {name} has no values")
            case tree.Param(name):
                raise InputError(f"the parameter {name} has no value")
        raise TypeError(f"not a formula: {node!r}")

    def call(self, name: str, args: list[Floats]) -> Floats:
        function = FUNCTIONS[name]
        if function.accepts is not REALS:
            args[-1] = self._confine(args[-1], function.accepts)
        elif name == "^" and args[1].size == 1 and args[1].item() % 1:
            args[0] = self._confine(args[0], NONNEGATIVE)
        routine = resolve(function.routine)
        return reduce(routine, args) if function.arity == 2 else routine(*args)

    def _confine(self, values: Floats, interval: Interval) -> Floats:
        low, high = float(interval.low), float(interval.high)
        inside = values > low if interval.low_open else values >= low - self.slack
        inside &= (
            values < high if interval.high_open and high < np.inf else values <= high + self.slack
        )
        return np.where(inside, np.clip(values, low, high), np.nan)

    def _reduce(self, name: str, args: list[Floats]) -> Floats:
        first = args[0]
        if name == "dot":
            return _dot(*args)
        if name == "norm" and len(args) == 1:
            return np.asarray(np.sqrt(_dot(first, first)))
        if name == "norm":
            total = self.call("^", [abs(first), args[1]]).sum(axis=-1, keepdims=True)
            return self.call("^", [total, self.call("/", [np.ones(1), args[1]])])[..., 0]
        if name == "maxnorm":
            return np.asarray(abs(first).max(axis=-1))
        return np.asarray(first.sum(axis=-1) if name == "sum" else first.prod(axis=-1))


def _dot(a: Floats, b: Floats) -> Floats:
    if a.ndim == b.ndim == 3 and a.shape[1] == b.shape[0] == 1 and a.shape[2] == b.shape[2]:
        return np.asarray(a[:, 0] @ b[0].T)
    return np.asarray(np.einsum("...i,...i->...", a, b))


def _call_python(node: tree.Opaque, points: Floats) -> Floats:
    rows = points.reshape(-1, points.shape[-1])
    results = [np.ravel(np.asarray(node.function(row.copy()), dtype=float)) for row in rows]
    sizes = {len(result) for result in results}
    if len(sizes) != 1 or 0 in sizes or node.returns not in (None, *sizes):
        expected = f"{node.returns} value(s)" if node.returns else "the same number of values"
        raise InputError(f"{node.name} must return {expected} for every point")
    return np.array(results).reshape(*points.shape[:-1], -1)
