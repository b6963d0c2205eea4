"""The formula of each ufunc of NumPy and of `scipy.special`, by its name."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from kernelproof.formula import tree
from kernelproof.formula.functions import PYTHON_NAMES
from kernelproof.formula.tree import ONE, PI, TWO, ZERO, Expr, call
from kernelproof.trace import cells
from kernelproof.trace.arrays.array import Traced, traced, widest
from kernelproof.trace.arrays.broadcasting import combine, decided
from kernelproof.trace.arrays.rounding import with_floats
from kernelproof.trace.conditions import choice, indicator, truth
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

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


def _rounded(a: Expr) -> Expr:
    """Halves go to the even neighbour."""
    half = tree.number(Fraction(1, 2))
    goes_down = indicator("==", call("mod", a, TWO), half)
    return choice(goes_down, call("floor", a), call("floor", _add(a, half)))


def _angle(up: Expr, across: Expr) -> Expr:
    slope = call("atan", _over(up, across))
    behind = _add(slope, choice(indicator("<", up, ZERO), cells.negative(PI), PI))
    upright = _over(_times(call("sign", up), PI), TWO)
    others = choice(indicator("<", across, ZERO), behind, upright)
    return choice(indicator(">", across, ZERO), slope, others)


def _times_log(a: Expr, b: Expr) -> Expr:
    return choice(indicator("==", a, ZERO), ZERO, _times(a, call("log", b)))


def _relative_entropy(a: Expr, b: Expr) -> Expr:
    """SciPy's is infinite wherever b is negative."""
    current().need(call("sqrt", b))
    return _times_log(a, _over(a, b))


def _as_quotient(a: Expr) -> tuple[Expr, Expr]:
    """A top and a bottom that always have values, so that a/b has none just where b is 0."""
    top, bottom = a.args if isinstance(a, tree.Call) and a.name == "/" else (a, ONE)
    if not cells.is_total(top) or not cells.is_total(bottom):
        raise Untraceable("it tests a value for being nan or infinite")
    return top, bottom


def _is_nan(a: Expr) -> Expr:
    top, bottom = _as_quotient(a)
    return ZERO if bottom == ONE else _times(*(indicator("==", p, ZERO) for p in (bottom, top)))


def _is_infinite(a: Expr) -> Expr:
    top, bottom = _as_quotient(a)
    return ZERO if bottom == ONE else _times(indicator("==", bottom, ZERO), truth(top))


def _is_finite(a: Expr) -> Expr:
    bottom = _as_quotient(a)[1]
    return ONE if bottom == ONE else truth(bottom)


def _scaled_bessel_i(order: Expr, a: Expr) -> Expr:
    return _times(call("exp", cells.negative(call("abs", a))), call("besseli", order, a))


# The language's own functions, by the names of the routines that mean the same.
_OWN = {routine.rpartition(".")[2]: name for routine, name in PYTHON_NAMES.items()}
_NUMERIC: Mapping[str, Rule] = {
    **{name: partial(call, function) for name, function in _OWN.items()},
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
    "log2": lambda a: _over(call("log", a), call("log", TWO)),
    "log10": lambda a: _over(call("log", a), call("log", tree.number(10))),
    "logaddexp": lambda a, b: call("log", _add(call("exp", a), call("exp", b))),
    "trunc": lambda a: _times(call("sign", a), call("floor", call("abs", a))),
    "floor_divide": lambda a, b: call("floor", _over(a, b)),
    "heaviside": lambda a, b: tree.Where(("==",), (a, ZERO), b, indicator(">", a, ZERO)),
    **dict.fromkeys(["radians", "deg2rad"], lambda a: _over(_times(PI, a), tree.number(180))),
    **dict.fromkeys(["degrees", "rad2deg"], lambda a: _over(_times(tree.number(180), a), PI)),
    "rint": _rounded,
    "arctan2": _angle,
    "xlogy": _times_log,
    "entr": lambda a: cells.negative(_times_log(a, a)),
    "rel_entr": _relative_entropy,
    "sinc": lambda a: call("sinc", _times(PI, a)),
    "i0": partial(call, "besseli", ZERO),
    "i1": partial(call, "besseli", ONE),
    "j0": partial(call, "besselj", ZERO),
    "j1": partial(call, "besselj", ONE),
    "y0": partial(call, "bessely", ZERO),
    "y1": partial(call, "bessely", ONE),
    "erfcx": lambda a: _times(call("exp", _power(a, TWO)), call("erfc", a)),
    "spence": lambda a: call("polylog", TWO, _minus(ONE, a)),
    "gammainc": lambda a, t: _minus(ONE, call("gammaincc", a, t)),
    "ive": _scaled_bessel_i,
    "i0e": partial(_scaled_bessel_i, ZERO),
    "i1e": partial(_scaled_bessel_i, ONE),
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
    **{name: partial(indicator, relation) for name, relation in _RELATIONS.items()},
    "logical_and": lambda a, b: _times(truth(a), truth(b)),
    "logical_or": lambda a, b: choice(a, ONE, truth(b)),
    "logical_xor": lambda a, b: indicator("!=", truth(a), truth(b)),
    "truth": truth,
    "logical_not": lambda a: choice(a, ZERO, ONE),
    "isnan": _is_nan,
    "isinf": _is_infinite,
    "isfinite": _is_finite,
}
# What NumPy makes of these when every operand is a truth value.
_ON_BOOLEANS = {
    **dict.fromkeys(["bitwise_and", "multiply", "minimum"], "logical_and"),
    **dict.fromkeys(["bitwise_or", "add", "maximum"], "logical_or"),
    "bitwise_xor": "logical_xor",
    "invert": "logical_not",
    "absolute": "truth",
}
_TAKE_BOOLEANS = ("divide", "float_power", "power", "square", "floor", "ceil", "trunc")
_NO_BOUND = {"minimum": math.inf, "maximum": -math.inf}


# These give whole numbers, as a type, when all their operands are.
_KEEP_INTEGERS = frozenset(
    """absolute add ceil conjugate floor floor_divide gcd lcm maximum minimum multiply negative
    positive power remainder sign square subtract trunc""".split()  # noqa: SIM905
)


def elementwise(name: str, *values: Any) -> Traced:
    if name in _NO_BOUND:
        bounds = [v for v in values if not (isinstance(v, float) and v == _NO_BOUND[name])]
        if len(bounds) == 1:
            return combine(lambda a: a, *bounds)
    arrays = [traced(value) for value in values]
    kind = widest(array.kind for array in arrays)
    if kind is bool:
        name = _ON_BOOLEANS.get(name, name)
    if name in _LOGICAL:
        rule, tests = with_floats(name, _LOGICAL[name], arrays), 2 * name.startswith("logical")
        return decided(rule, *arrays, tests=tests, kind=bool)
    if kind is bool and name not in _TAKE_BOOLEANS:
        raise Untraceable(f"it calls {name} on truth values, for which NumPy has no float64")
    if name not in _NUMERIC or (name == "reciprocal" and kind is not float):
        raise Untraceable(f"it calls {name}, which has no formula")
    kind = widest([kind, int]) if name in _KEEP_INTEGERS else float
    if kind is int and name in ("multiply", "power", "square", "lcm"):
        current().multiplies_integers = True
    if kind is int and current().has_bytes and name in ("add", "subtract", "multiply"):
        raise Untraceable("it computes with a power of truth values, which is of type int8")
    if kind is int and name in ("power", "square") and arrays[0].kind is bool:
        current().has_bytes = True
    if kind is int and name == "power":  # NumPy raises for a negative exponent
        current().need(*(call("sqrt", e) for e in arrays[1].cells.flat if not _is_natural(e)))
    result = combine(with_floats(name, _NUMERIC[name], arrays), *arrays, kind=kind)
    if current().raises_on_floats:
        current().need(*result.cells.flat)
    return result


def _is_natural(exponent: Expr) -> bool:
    return isinstance(exponent, tree.Number)


def cast(array: Traced, kind: type) -> Traced:
    """A new array of the values as bool, int or float."""
    if kind is bool and array.kind is not bool:
        return combine(truth, array, kind=bool)
    if kind is int and issubclass(array.kind, float):
        array = elementwise("trunc", array)
    return Traced(array.cells, array.packed, array.width, kind)
