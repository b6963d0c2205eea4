"""Give a formula that has no value where x = z its limit there."""

from contextlib import suppress

from kernelproof.formula import tree
from kernelproof.formula.tree import Call, Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import signs_of
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import Poly
from kernelproof.prove.trees import Writer, quotient, typed_factors
from kernelproof.unsaid.diagonal import (
    DISTANCE,
    LAG,
    Approach,
    approaches,
    lacks_value,
    on_diagonal,
    vanishes,
)
from kernelproof.unsaid.expansion import Expander
from kernelproof.unsaid.series import NoExpansion

_WIDTHS = (2, 8)  # more terms are only needed where the first ones cancel


class Completion:
    """`limits` holds each part that has been given one."""

    def __init__(self, at: Context) -> None:
        self.at = at
        self.limits: dict[Expr, Expr] = {}

    def of(self, expr: Expr) -> Expr:
        """Raises `NoExpansion` if a part has no value where x = z, and no limit is found.

        The smallest parts that have a limit are given it. So the prover still sees sums and
        products, and a term that is meant to jump where x = z, as noise does, is kept.
        """
        if isinstance(expr, tree.Where):
            return self._of_cases(expr)
        if not lacks_value(self.at, expr):
            parts = expr.children if isinstance(expr, Call) else ()
            return expr.with_children([self.of(part) for part in parts]) if parts else expr
        if isinstance(expr, Call):
            before = dict(self.limits)
            with suppress(NoExpansion):
                rebuilt = expr.with_children([self.of(part) for part in expr.args])
                if self._keeps_limits(expr):
                    return rebuilt
            self.limits = before
        return self._of_product(expr)

    def _keeps_limits(self, expr: Call) -> bool:
        """Whether the operation is defined and continuous at the limits of its arguments."""
        if expr.name in ("+", "*", "neg", "exp", "abs", "min", "max"):
            return True
        last = on_diagonal(self.at, tree.substitute(expr.args[-1], self.limits))
        if expr.name == "^":
            is_rising = not last.inputs and signs_of(self.at, last) == {1}
            return is_rising and not expr.args[1].inputs
        return (
            expr.name == "/"
            and not vanishes(self.at, expr.args[1])
            and 0 not in signs_of(self.at, last)
        )

    def _of_cases(self, expr: tree.Where) -> Expr:
        """Only in a branch that may be taken where x = z."""
        sides = [on_diagonal(self.at, operand) for operand in expr.operands]
        links = zip(sides, expr.relations, sides[1:], strict=False)
        tests = [(signs_of(self.at, tree.subtract(a, b)), tree.RELATIONS[r]) for a, r, b in links]
        may_hold = all(possible & holds for possible, holds in tests)
        may_fail = any(possible - holds for possible, holds in tests)
        then = self.of(expr.then) if may_hold else expr.then
        otherwise = self.of(expr.otherwise) if may_fail else expr.otherwise
        return expr.with_children([*expr.operands, then, otherwise])

    def _of_product(self, expr: Expr) -> Expr:
        """Factors that vary, but are regular where x = z, stay outside."""
        sign, top, bottom = typed_factors(expr)
        above, below = ([f for f in factors if self._is_regular(f)] for factors in (top, bottom))
        if above or below:
            inner = quotient(
                (f for f in top if f not in above), (f for f in bottom if f not in below)
            )
            with suppress(NoExpansion):
                whole = quotient([*map(self.of, above), self._guarded(inner)], below)
                return whole if sign > 0 else tree.negate(whole)
        return self._guarded(expr)

    def _is_regular(self, factor: Expr) -> bool:
        return bool(factor.inputs) and not lacks_value(self.at, tree.divide(tree.ONE, factor))

    def _guarded(self, expr: Expr) -> Expr:
        for approach in approaches(self.at, expr):
            for width in _WIDTHS:
                with suppress(NoExpansion):
                    value = Writer(self.at, {})(self._limit(approach, Expander(self.at, width)))
                    self.limits[expr] = value
                    return tree.Where(("==",), self._equality(approach.gap), value, expr)
        raise NoExpansion

    def _limit(self, approach: Approach, expander: Expander) -> Poly:
        values = [expander.split(approach.series(expander, side))[0] for side in approach.sides]
        if not values or not is_zero(self.at, values[0] - values[-1]):
            raise NoExpansion
        return values[0]

    def _equality(self, gap: Expr) -> tuple[Expr, Expr]:
        """Two sides that are equal just where x = z, in the formula's own terms if it has some."""
        if self.at.domain.dimension == 1:
            return tree.X, tree.Z
        for node in tree.walk(gap):
            is_sphere = node == tree.call("acos", tree.dot(tree.X, tree.Z))
            if (is_sphere and vanishes(self.at, node)) or self._is_scaled_distance(node):
                return node, tree.ZERO
        return DISTANCE, tree.ZERO

    def _is_scaled_distance(self, node: Expr) -> bool:
        if not (isinstance(node, tree.Reduce) and node.name in ("norm", "maxnorm")):
            return False
        scale = normal(self.at, tree.divide(node.args[0], LAG))
        is_fixed = not scale.inputs and len(node.inputs) == 2
        return is_fixed and 0 not in signs_of(self.at, Writer(self.at, {})(scale))
