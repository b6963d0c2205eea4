"""Respell a formula so that floats keep its digits where x is close to z.

acos(dot(x,z)) is the usual case. Rounding moves the inner product of two close unit vectors by
1e-16 and so their angle by 1e-8, which is enough to make a Gram matrix indefinite. The chord
between them loses nothing.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from kernelproof.budget import Budget, OutOfBudget, uncounted
from kernelproof.errors import FormulaError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.domain import Domain
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import ONE, Call, Expr, Reduce
from kernelproof.logic.context import Context
from kernelproof.logic.rules.rule import at_z, diagonal, filled
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import TooLarge

_WORK = 100_000  # a formula that takes more to look through is evaluated as it stands
_MINUS_ONE = tree.number(-1)
# They jump, or have a value only at whole numbers.
_STEPPED = ("sign", "floor", "ceil", "mod", "frac", "gcd", "lcm", "factorial", "binomial")


class _Cosine(NamedTuple):
    """Some c(x, z), with 1 - c and 1 + c in forms that do not cancel."""

    value: Expr
    near: Expr
    far: Expr


@lru_cache(maxsize=256)
@uncounted
def accurate(formula: Expr, domain: Domain) -> Expr:
    """The same function on `domain`. A point just beside a sphere is moved onto it."""
    at = context_of(domain, Assumptions(), Budget(_WORK))
    replacements: dict[Expr, Expr] = {}
    with suppress(OutOfBudget):
        for node in tree.walk(formula):
            if isinstance(node, Call) and len(node.inputs) == 2:
                with suppress(TooLarge, FormulaError):
                    if better := _respelled(at, node):
                        replacements[node] = better
    respelled = tree.rewrite(tree.substitute(formula, replacements), _with_small_parts_kept)
    return tree.rewrite(respelled, _with_whole_numbers_kept)


def _respelled(at: Context, node: Call) -> Expr | None:
    if node.name in ("acos", "asin"):
        argument = _unclipped(node.args[0])
        # A case may give a value at a zero vector, which has no direction.
        has_cases = any(isinstance(part, tree.Where) for part in tree.walk(argument))
        for c in () if has_cases else _cosines(at, argument):
            if same_function(at, argument, c.value):
                angle = filled("4*atan(sqrt(a)/(sqrt(2) + sqrt(b)))", a=c.near, b=c.far)
                return angle if node.name == "acos" else filled("pi/2 - a", a=angle)
    if node.name == "+":
        for exact, stable in _differences(at, node):
            own, known = normal(at, node), normal(at, exact)
            if own and known:
                ratio = own.ordered[-1][1] / known.ordered[-1][1]
                if own == known * ratio:
                    return tree.multiply(tree.number(ratio), stable)
    return None


def _unclipped(expr: Expr) -> Expr:
    """Without the min(c, 1) and max(c, -1) that guard a cosine against rounding."""
    if isinstance(expr, Call) and expr.name in ("min", "max"):
        others = [arg for arg in expr.args if arg != (ONE if expr.name == "min" else _MINUS_ONE)]
        if len(others) == 1:
            return _unclipped(others[0])
    return expr


def _differences(at: Context, node: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Sums that may cancel, each with a form that does not."""
    for c in _cosines(at, node):
        yield tree.subtract(ONE, c.value), c.near
        yield tree.add(ONE, c.value), c.far
        yield filled("1 - c^2", c=c.value), tree.multiply(c.near, c.far)
    for u in _vectors(at, node):
        square = filled("norm(u - v)^2", u=u, v=at_z(u))
        yield square, square


def _cosines(at: Context, expr: Expr) -> Iterator[_Cosine]:
    waves = [n for n in tree.walk(expr) if isinstance(n, Call) and n.name in ("sin", "cos")]
    waves = [wave for wave in waves if length(wave, at.domain.dimension) == 1]
    gaps = [wave.args[0] for wave in waves if len(wave.inputs) == 2]
    latitudes = dict.fromkeys(wave.args[0] for wave in waves if wave.inputs == {"x"})
    for d in gaps:
        yield _Cosine(*(filled(t, d=d) for t in ("cos(d)", "2*sin(d/2)^2", "2*cos(d/2)^2")))
    for d, a in product(gaps, latitudes):
        for latitude in (a, filled("pi/2 - a", a=a)):
            texts = (
                "sin(a)*sin(b) + cos(a)*cos(b)*cos(d)",
                "2*(sin((a - b)/2)*cos(d/2))^2 + 2*(cos((a + b)/2)*sin(d/2))^2",
                "2*(cos((a - b)/2)*cos(d/2))^2 + 2*(sin((a + b)/2)*sin(d/2))^2",
            )
            yield _Cosine(*(filled(t, a=latitude, b=at_z(latitude), d=d) for t in texts))
    for u in _vectors(at, expr):
        unit = filled("u/norm(u)", u=u)
        chords = (filled(f"norm(u {sign} v)^2/2", u=unit, v=at_z(unit)) for sign in "-+")
        is_unit = same_function(at, tree.dot(u, u), ONE)
        text = "dot(u, v)" if is_unit else "dot(u, v)/norm(u)/norm(v)"
        yield _Cosine(filled(text, u=u, v=at_z(u)), *chords)


def _vectors(at: Context, expr: Expr) -> Iterator[Expr]:
    """Functions u(x) such that `expr` may hold dot(u(x), u(z))."""
    is_written_out = False
    for node in tree.walk(expr, tree.broadcast_parts):
        is_written_out |= isinstance(node, tree.Select)
        if isinstance(node, Reduce) and node.name in ("dot", "sum") and len(node.inputs) == 2:
            match tree.as_sum(node) if node.name == "dot" else node:
                case Reduce(_, (Call("*", factors),)) if all(len(f.inputs) == 1 for f in factors):
                    yield tree.multiply(*(f for f in factors if f.inputs == {"x"}))
                case Reduce(_, (Call("sqrt") as root,)):
                    yield tree.call("sqrt", diagonal(root))
    if is_written_out and length(expr, at.domain.dimension) == 1:
        yield tree.X


def _with_small_parts_kept(node: Expr) -> Expr:
    """Under a root or a small divisor, the digits that 1 + u drops come to matter."""
    match node:
        case Call("acosh", (Call("+", terms),)) if ONE in terms:
            return filled("2*asinh(sqrt(u/2))", u=_less_one(terms))
        case Call("^", (_, exponent)) if (tree.as_rational(exponent) or 0) >= 1:
            return node
        case Call("/", (_, bottom)) if len(bottom.inputs) < 2:
            return node
        case Call("sqrt" | "^" | "/") if len(node.inputs) == 2:
            return tree.rewrite(node, _without_one)
    return node


def _without_one(node: Expr) -> Expr:
    match node:
        case Call("log", (Call("+", terms),)) if ONE in terms:
            return tree.call("log1p", _less_one(terms))
        case Call("+", (tree.ONE, Call("neg", (Call("exp", (u,)),)))):
            return tree.negate(tree.call("expm1", u))
        case Call("+", (Call("exp", (u,)), Call("neg", (tree.ONE,)))):
            return tree.call("expm1", u)
    return node


def _less_one(terms: tuple[Expr, ...]) -> Expr:
    place = terms.index(ONE)
    return tree.add(*terms[:place], *terms[place + 1 :])


def _with_whole_numbers_kept(node: Expr) -> Expr:
    """In floats norm([1, 1])^2 is just above 2, which a test, a floor or (-1)^t would notice."""
    match node:
        case tree.Where(relations, compared, then, otherwise):
            return tree.Where(relations, tuple(map(_without_roots, compared)), then, otherwise)
        case Call("^", (base, exponent)):
            return tree.power(base, _without_roots(exponent))
        case Call(name) if name in _STEPPED:
            return _without_roots(node)
    return node


def _without_roots(expr: Expr) -> Expr:
    def change(node: Expr) -> Expr:
        match node:
            case Call("^", (Reduce("norm", (u,) | (u, tree.TWO)), tree.Number(k))) if k % 2 == 0:
                square = Reduce("sum", (tree.power(u, tree.TWO),))
                return square if k == 2 else tree.power(square, tree.number(k / 2))
        return node

    return tree.rewrite(expr, change)
