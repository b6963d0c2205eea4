"""One comparison among the assumptions: whether it holds, and what bounds it gives."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from kernelproof.formula import reals, tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.interval import REALS, Interval
from kernelproof.formula.printing import chain_text
from kernelproof.formula.tree import Expr, Unknown

Values = Mapping[str, Fraction]

_PRECISION = 128
_WORK_OF_A_CALL = 8


@dataclass(frozen=True)
class Comparison:
    left: Expr
    relation: str
    right: Expr

    @cached_property
    def names(self) -> frozenset[str]:
        """Its parameters, and n if it occurs."""
        return frozenset([*tree.parameters(self.gap), *["n"] * (tree.N in tree.walk(self.gap))])

    @cached_property
    def unknowns(self) -> tuple[Unknown, ...]:
        return tree.unknowns(self.gap)

    @cached_property
    def gap(self) -> Expr:
        return tree.subtract(self.left, self.right)

    def __str__(self) -> str:
        return chain_text((self.relation,), (self.left, self.right))

    @cached_property
    def size(self) -> int:
        return _WORK_OF_A_CALL + self.left.size + self.right.size

    def holds(self, values: Values) -> bool:
        """True only if it certainly holds. `values` has the dimension under "n"."""
        try:
            with reals.precision(_PRECISION):
                gap = reals.compare(_value(self.left, values), _value(self.right, values))
        except (reals.Undefined, reals.Undecided):
            return False
        return gap in tree.RELATIONS[self.relation]

    def sides_facing(self, name: str) -> Iterator[tuple[frozenset[int], Expr]]:
        """If `name` stands alone on a side: the possible signs of name - other, and the other."""
        signs, alone = tree.RELATIONS[self.relation], symbol_named(name)
        if self.left == alone:
            yield signs, self.right
        if self.right == alone:
            yield frozenset(-sign for sign in signs), self.left


def symbol_named(name: str) -> Expr:
    return tree.N if name == "n" else tree.Param(name)


def enclosure_of(expr: Expr, values: Values) -> Interval:
    if not Comparison(expr, "==", expr).names <= values.keys():
        return REALS
    try:
        with reals.precision(_PRECISION):
            return Interval(*reals.bounds(_value(expr, values)))
    except (reals.Undefined, reals.Undecided):
        return REALS


def allowed_by(signs: frozenset[int], other: Interval) -> Interval:
    """Where t can lie if t - u has one of these signs for some u in `other`."""
    strict = 0 not in signs
    low = -math.inf if -1 in signs else other.low
    return Interval(low, math.inf if 1 in signs else other.high, strict, strict)


def with_values(condition: Comparison, values: Mapping[Expr, Expr]) -> Comparison:
    left, right = (tree.substitute(side, values) for side in (condition.left, condition.right))
    return Comparison(left, condition.relation, right)


def without_bars(condition: Comparison) -> list[Comparison]:
    match condition:
        case Comparison(tree.Call("abs", (inner,)), "<" | "<=" as relation, bound):
            return [
                Comparison(inner, relation, bound),
                Comparison(tree.negate(bound), relation, inner),
            ]
    return [condition]


def _value(expr: Expr, values: Values) -> reals.Real:
    # With n as a parameter, a large dimension needs no point of that size.
    origin = [Fraction(0)]
    return evaluate_exact(tree.substitute(expr, {tree.N: tree.Param("n")}), origin, origin, values)
