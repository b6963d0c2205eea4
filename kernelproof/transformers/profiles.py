"""Kernels that one function on the line describes in every dimension. Its variable is x."""

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.tree import Call, Expr, Reduce
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.prove.trees import quotient, typed_factors

_LAG = tree.subtract(tree.X, tree.Z)
_DISTANCE = Reduce("norm", (_LAG,))
_SQUARES = (
    tree.power(_DISTANCE, tree.TWO),
    Reduce("sum", (tree.power(_LAG, tree.TWO),)),
    tree.dot(_LAG, _LAG),
)
_VARIABLE = tree.Param("the variable")


def gaussian_rate(expr: Expr) -> float | None:
    """The positive c for which it is exp(-c*norm(x - z)^2)."""
    match _exponent(expr):
        case weight, square if square in _SQUARES:
            rate = -float(evaluate_floats(weight, np.zeros(1), np.zeros(1)))
            return rate if 0 < rate < np.inf else None
    return None


def of_each_coordinate(expr: Expr) -> Expr | None:
    """For exp of a sum, the f for which it is the product of f(x - z) over the coordinates."""
    match _exponent(expr):
        case weight, Reduce("sum", (term,)):
            pass
        case weight, Reduce("norm", (gap, tree.ONE)):
            term = tree.call("abs", gap)
        case _:
            return None
    return _profile(tree.call("exp", tree.multiply(weight, term)), {_LAG: _VARIABLE})


def of_distance(expr: Expr) -> Expr | None:
    """The f for which it is f(norm(x - z))."""
    squares = dict.fromkeys(_SQUARES, tree.power(_VARIABLE, tree.TWO))
    return _profile(expr, {_DISTANCE: tree.call("abs", _VARIABLE), **squares})


def _exponent(expr: Expr) -> tuple[Expr, Expr] | None:
    """The constant c and the u for which it is exp(c*u)."""
    if not (isinstance(expr, Call) and expr.name == "exp"):
        return None
    sign, top, bottom = typed_factors(expr.args[0])
    varying = [factor for factor in top if factor.inputs]
    if len(varying) != 1 or any(factor.inputs for factor in bottom):
        return None
    weight = quotient([factor for factor in top if not factor.inputs], bottom)
    return tree.multiply(tree.number(sign), weight), varying[0]


def _profile(expr: Expr, replacements: dict[Expr, Expr]) -> Expr | None:
    """None unless only scalar functions of the variable are left."""
    profile = tree.substitute(expr, replacements)
    is_scalar = all(
        not node.children or isinstance(node, Call | tree.Where) for node in tree.walk(profile)
    )
    return (
        tree.substitute(profile, {_VARIABLE: tree.X}) if is_scalar and not profile.inputs else None
    )
