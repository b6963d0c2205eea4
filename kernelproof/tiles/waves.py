"""Cosines and squared sines of a difference, from each point's own place on the unit circle.

With c the chord between the angles u and v, cos(u - v) = 1 - c^2/2, and sin((u - v)/2)^2 = c^2/4.
Unlike the addition formula, that is exact at u = v. Elsewhere it is as good as the angles are, in
absolute terms, which does not do for a quotient such as sin(d)^2/d^2.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Call, Expr, Reduce
from kernelproof.numeric.floats import evaluate_vectors
from kernelproof.tiles import patterns
from kernelproof.tiles.layout import both, centred
from kernelproof.tiles.points import Rows, dense

Tables = tuple[Floats, Floats]  # a row for each left point, and one for each right point
Reader = Callable[[patterns.Sides], list[Rows]]

_LARGEST_ANGLE = 2.0**13  # whose rounding leaves 12 digits


class Wave(NamedTuple):
    """scale*c^2 + shift, where c is the chord of the angle."""

    angle: Expr
    scale: Expr
    shift: Expr


def as_wave(node: Expr, delicate: set[Expr]) -> Wave | None:
    """Looks through constant factors and terms."""
    match node:
        case Call("cos", (angle,)) if node not in delicate:
            return Wave(angle, tree.number(Fraction(-1, 2)), tree.ONE)
        case Call("^", (Call("sin", (angle,)) as sine, tree.TWO)) if sine not in delicate:
            return Wave(tree.multiply(tree.TWO, angle), tree.number(Fraction(1, 4)), tree.ZERO)
        case Call("+" | "*" | "/" | "neg" as name, args):
            varying = [arg for arg in args if arg.inputs]
            if len(varying) != 1 or (name == "/" and args[1].inputs):
                return None
            if inner := as_wave(varying[0], delicate):
                scale, shift = (
                    node.with_children([part if arg.inputs else arg for arg in args])
                    for part in inner[1:]
                )
                return Wave(inner.angle, inner.scale if name == "+" else scale, shift)
    return None


def delicate_parts(expr: Expr) -> set[Expr]:
    """The nodes whose small values may need all of their digits."""
    found: set[Expr] = set()
    for node in tree.walk(expr):
        if len(node.inputs) == 2 and not _is_forgiving(node):
            found.update(tree.walk(node, _outside_exponentials))
    return found


def _is_forgiving(node: Expr) -> bool:
    match node:
        case Call("/", (top, bottom)):
            return len(top.inputs) < 2 or len(bottom.inputs) < 2
        case Call("*", factors):
            return not any(_may_be_vast(factor) for factor in factors)
        case Call(name):
            return name in ("+", "neg", "^", "exp", "sqrt", "abs", "cos", "sin", "tanh")
    return not isinstance(node, tree.Where)


def _may_be_vast(factor: Expr) -> bool:
    """Whether it divides by something of both points."""
    for node in tree.walk(factor, _outside_exponentials):
        match node:
            case Call("/", (_, bottom)) if len(bottom.inputs) == 2:
                return True
            case Call("^", (base, power)) if len(base.inputs) == 2:
                if not (isinstance(power, tree.Number) and power.value >= 0):
                    return True
    return False


def _outside_exponentials(node: Expr) -> tuple[Expr, ...]:
    """An exponential turns an absolute error into a relative one."""
    return () if isinstance(node, Call) and node.name == "exp" else tuple(node.children)


def on_circle(angle: Expr, tables: Reader, columns: int) -> Tables | None:
    """The cosine and sine of each coordinate in turn, if the angle is a moderate u(x) - v(z).

    `tables` gives the values of two such sides, and the points have so many `columns`.
    """
    sides = _difference(angle, tables, columns)
    if sides is None or not all((abs(side) <= _LARGEST_ANGLE).all() for side in sides):
        return None
    return both(lambda side: np.exp(1j * side, order="C").view(float), *sides)


def _difference(node: Expr, tables: Reader, columns: int) -> Tables | None:
    """u and v. They are centred before they are scaled, so that times far from 0 lose nothing."""
    if isinstance(node, Call) and node.name == "+":
        if sides := patterns.as_difference(node):
            return centred(*both(dense, *tables(sides)))
        if any(len(arg.inputs) < 2 for arg in node.args):
            return None
        terms = [_difference(arg, tables, columns) for arg in node.args]
        found = [term for term in terms if term]
        return _total(found) if len(found) == len(terms) else None
    varying = [child for child in node.children if child.inputs]
    match node:
        case Call("neg" | "*") | Reduce("sum" | "dot") | tree.Select() if len(varying) == 1:
            pass
        case Call("/", (inner, _)) | tree.MatVec(_, inner) if varying == [inner]:
            pass
        case _:
            return None
    linear = tree.substitute(node, {varying[0]: tree.X, tree.N: tree.number(columns)})
    parts = _difference(varying[0], tables, columns)
    return parts and both(lambda side: evaluate_vectors(linear, side, side), *parts)


def _total(terms: list[Tables]) -> Tables:
    u, v = (sum(sides[1:], sides[0]) for sides in zip(*terms, strict=True))
    return u, u if all(left is right for left, right in terms) else v
