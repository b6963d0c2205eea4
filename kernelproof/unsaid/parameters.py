"""Conditions without which a formula has a value at no pair of points."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, REALS, Interval, is_infinite
from kernelproof.formula.printing import to_text
from kernelproof.formula.tree import Call, Expr
from kernelproof.logic.context import Context, Signs
from kernelproof.logic.defined import always_evaluated, signs_of
from kernelproof.prove.trees import quotient, typed_factors

_NONZERO = tree.RELATIONS["!="]


@dataclass(frozen=True)
class Need:
    """`expr` minus `bound` must have one of these signs."""

    expr: Expr
    signs: Signs
    bound: Expr = tree.ZERO

    def __str__(self) -> str:
        relation = next(text for text, signs in tree.RELATIONS.items() if signs == self.signs)
        return f"{to_text(self.expr)} {relation} {to_text(self.bound)}"


def unmet_needs(at: Context, formula: Expr) -> list[Need]:
    """Those of inner parts come first, and may make later ones simpler or needless."""
    calls = [node for node in always_evaluated(formula) if isinstance(node, Call)]
    calls.sort(key=lambda node: (node.size, node.name, to_text(node) if node.size < 50 else ""))
    needs = (need for node in calls for need in _needs(at, node) if _can_be_assumed(need))
    return [
        need
        for need in dict.fromkeys(needs)
        if not signs_of(at, tree.subtract(need.expr, need.bound)) <= need.signs
    ]


def _can_be_assumed(need: Need) -> bool:
    """A condition on a vector by itself holds for each entry."""
    if isinstance(need.expr, tree.Unknown):
        return need.expr.kind == "vector"
    is_of_numbers = not any(isinstance(n, tree.Unknown | tree.Vector) for n in tree.walk(need.expr))
    return is_of_numbers and bool(tree.parameters(need.expr))


def _needs(at: Context, node: Call) -> Iterator[Need]:
    last = node.args[-1]
    if node.name == "/":
        yield from _nonzero(at, last)
    elif node.name == "^" and not last.inputs:
        exponent = tree.as_rational(last)
        if signs_of(at, last) == {-1}:
            yield from _nonzero(at, node.args[0])
        if exponent is not None and exponent.denominator > 1:
            yield from _within(at, node.args[0], NONNEGATIVE if exponent > 0 else POSITIVE)
    elif node.name == "gamma" and not last.inputs and -1 not in signs_of(at, last):
        yield from _nonzero(at, last)  # the other poles cannot be written as one condition
    elif FUNCTIONS[node.name].accepts is not REALS:
        yield from _within(at, last, FUNCTIONS[node.name].accepts)


def _nonzero(at: Context, expr: Expr) -> Iterator[Need]:
    """What makes it 0 at all points at once."""
    match expr:
        case Call("*", parts):
            for part in parts:
                yield from _nonzero(at, part)
        case Call("/" | "neg" | "sqrt" | "abs", (inner, *_)):
            yield from _nonzero(at, inner)
        case Call("^", (base, exponent)) if signs_of(at, exponent) == {1}:
            yield from _nonzero(at, base)
        case Call("gamma" | "factorial" | "exp" | "^"):
            return
        case _ if not expr.inputs:
            yield Need(expr, _NONZERO)


def _within(at: Context, expr: Expr, interval: Interval) -> Iterator[Need]:
    if interval == POSITIVE or (interval == NONNEGATIVE and not expr.inputs):
        yield from _signed(at, expr, interval.signs)
    elif not expr.inputs:
        ends = (interval.low, 1, interval.low_open), (interval.high, -1, interval.high_open)
        for end, side, is_open in ends:
            if not is_infinite(end):
                yield Need(
                    expr, frozenset([side] if is_open else [side, 0]), tree.number(Fraction(end))
                )


def _signed(at: Context, expr: Expr, wanted: Signs) -> Iterator[Need]:
    """The condition on the constant factors of a product, without those of a known sign."""
    sign, top, bottom = typed_factors(expr)
    if 0 not in wanted:
        yield from _nonzero(at, expr)
    doubtful = []
    for factor in [*top, *bottom]:
        possible = signs_of(at, factor)
        sides = possible - {0}
        # Where 0 is allowed, a factor that may be 0 lets the others have any sign.
        if len(sides) == 1 and not (0 in wanted and 0 in possible and factor in top):
            sign *= min(sides)
        elif factor.inputs:
            return
        else:
            doubtful.append(factor)
    if doubtful:
        # A divisor has the sign of its reciprocal.
        yield Need(quotient(doubtful), frozenset(sign * side for side in wanted))
