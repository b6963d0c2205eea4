"""The formula of each ufunc of NumPy and of `scipy.special`, by its name."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from kernelproof.formula import tree
from kernelproof.formula.tree import ONE, PI, TWO, ZERO, Expr, call
from kernelproof.trace import cells
from kernelproof.trace.array import Traced, traced
from kernelproof.trace.broadcasting import combine
from kernelproof.trace.refusal import Untraceable

Rule = Callable[..., Expr]

_add, _times, _over, _power = (partial(cells.arithmetic, name) for name in "+*/^")


def _minus(a: Expr, b: Expr) -> Expr:
    return _add(a, cells.negative(b))


def _sqrt(a: Expr) -> Expr:
    match a:
        case tree.Reduce("sum", (tree.Call("^", (inner, tree.TWO)),)):
            return tree.Reduce("norm", (inner,))
        case tree.Reduce("dot", (left, right)) if left == right:
            return tree.Reduce("norm", (left,))
    return a if a in (ZERO, ONE) else call("sqrt", a)


def _truth(a: Expr) -> Expr:
    return cells.choice(a, ONE, ZERO)


_SAME_NAME = [
    "exp",
    "log",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "sign",
    "floor",
    "gcd",
    "lcm",
    "erf",
    "gamma",
    "factorial",
]
_RENAMED = {
    **{name: name for name in _SAME_NAME},
    **dict.fromkeys(["absolute", "fabs"], "abs"),
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan")},
    "minimum": "min",
    "maximum": "max",
    "kv": "besselk",
    "jv": "besselj",
}
_NUMERIC: Mapping[str, Rule] = {
    **{name: partial(call, function) for name, function in _RENAMED.items()},
    **dict.fromkeys(["power", "float_power"], _power),
    **dict.fromkeys(["positive", "conjugate"], lambda a: a),
    "add": _add,
    "subtract": _minus,
    "multiply": _times,
    "divide": _over,
    "negative": cells.negative,
    "sqrt": _sqrt,
    "square": lambda a: _power(a, TWO),
    "reciprocal": lambda a: _over(ONE, a),
    "cbrt": lambda a: _times(call("sign", a), _power(call("abs", a), _over(ONE, tree.number(3)))),
    "hypot": lambda a, b: _sqrt(_add(_power(a, TWO), _power(b, TWO))),
    "exp2": lambda a: _power(TWO, a),
    "expm1": lambda a: _minus(call("exp", a), ONE),
    "log1p": lambda a: call("log", _add(ONE, a)),
    "log2": lambda a: _over(call("log", a), call("log", TWO)),
    "log10": lambda a: _over(call("log", a), call("log", tree.number(10))),
    "logaddexp": lambda a, b: call("log", _add(call("exp", a), call("exp", b))),
    "arcsinh": lambda a: call("log", _add(a, _sqrt(_add(_power(a, TWO), ONE)))),
    "arctanh": lambda a: _over(call("log", _over(_add(ONE, a), _minus(ONE, a))), TWO),
    "ceil": lambda a: cells.negative(call("floor", cells.negative(a))),
    "trunc": lambda a: _times(call("sign", a), call("floor", call("abs", a))),
    "floor_divide": lambda a, b: call("floor", _over(a, b)),
    "remainder": lambda a, b: _minus(a, _times(b, call("floor", _over(a, b)))),
    "heaviside": lambda a, b: tree.Where(("==",), (a, ZERO), b, cells.indicator(">", a, ZERO)),
    **dict.fromkeys(["radians", "deg2rad"], lambda a: _over(_times(PI, a), tree.number(180))),
    "sinc": lambda a: call("sinc", _times(PI, a)),
    "erfc": lambda a: _minus(ONE, call("erf", a)),
    "expit": lambda a: _over(ONE, _add(ONE, call("exp", cells.negative(a)))),
    "j0": partial(call, "besselj", ZERO),
    "j1": partial(call, "besselj", ONE),
    "k0": partial(call, "besselk", ZERO),
    "k1": partial(call, "besselk", ONE),
}
_RELATIONS = {
    "equal": "==",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
_LOGICAL: Mapping[str, Rule] = {
    **{name: partial(cells.indicator, relation) for name, relation in _RELATIONS.items()},
    "logical_and": lambda a, b: _times(_truth(a), _truth(b)),
    "logical_or": lambda a, b: cells.choice(a, ONE, _truth(b)),
    "logical_xor": lambda a, b: cells.indicator("!=", _truth(a), _truth(b)),
    "truth": _truth,
    "logical_not": lambda a: cells.choice(a, ZERO, ONE),
}
# What NumPy makes of these when every operand is a truth value.
_ON_BOOLEANS = {
    **dict.fromkeys(["bitwise_and", "multiply", "minimum"], "logical_and"),
    **dict.fromkeys(["bitwise_or", "add", "maximum"], "logical_or"),
    "bitwise_xor": "logical_xor",
    "invert": "logical_not",
    "absolute": "truth",
}
_NO_BOUND = {"minimum": math.inf, "maximum": -math.inf}


def elementwise(name: str, *values: Any) -> Traced:
    if name in _NO_BOUND:
        bounds = [v for v in values if not (isinstance(v, float) and v == _NO_BOUND[name])]
        if len(bounds) == 1:
            return combine(lambda a: a, *bounds)
    arrays = [traced(value) for value in values]
    if all(array.is_boolean for array in arrays):
        name = _ON_BOOLEANS.get(name, name)
    if name in _LOGICAL:
        return combine(_LOGICAL[name], *arrays, is_boolean=True)
    if name not in _NUMERIC:
        raise Untraceable(f"it calls {name}, which has no formula")
    return combine(_NUMERIC[name], *arrays)
