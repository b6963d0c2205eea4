"""The parts of a kernel that are no polynomials, brought down to functions of one input."""

from collections.abc import Callable
from contextlib import suppress

from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.maps.factors import factors_of
from kernelproof.logic.maps.spelling import Write, context_for, tidied
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import Poly, TooLarge

_MAX_BITS = 6  # in a function of one input that is worth turning into a polynomial


class NotSeparable(InputError):
    """The formula was not brought into the form of a finite sum of products f(x)*g(z)."""


class Functions:
    """Works on formulas in coordinates. `found` collects the functions of x that it meets.

    `separate` suggests a sum of products f(x)*g(z) for a function of both inputs.
    """

    def __init__(
        self, claim: Claim, separate: Callable[[Context, Expr], Expr], write: Write
    ) -> None:
        self._at, self._separate, self._write = context_for(claim), separate, write
        self.found: list[Expr] = []
        self._positions: dict[Poly | Expr, int] = {}

    def position(self, function: Expr) -> int:
        """Of a function of one input. Two spellings with one normal form share it."""
        of_x = tree.substitute(function, {tree.Z: tree.X})
        key: Poly | Expr = of_x
        with suppress(TooLarge):
            key = normal(self._at, of_x)
        if key not in self._positions:
            self._positions[key] = len(self.found)
            self.found.append(of_x)
        return self._positions[key]

    def rewritten(self, node: Expr) -> Expr | None:
        """The same function in simpler parts. None for one of a single input that stays whole."""
        at = self._at
        picks = (part for part in tree.walk(node) if isinstance(part, tree.Select | tree.Input))
        bits = [part for part in picks if _is_bit(at, part)]
        if bits and (len(node.inputs) == 2 or len(bits) <= _MAX_BITS):
            return self._by_cases(node, bits[0])
        if len(node.inputs) == 1:
            return None
        if len(factors := factors_of(at, node)) > 1:
            return tree.multiply(*factors)
        with suppress(TooLarge):
            if (result := self._separate(at, node)) != node and same_function(at, result, node):
                return result
        raise NotSeparable

    def _by_cases(self, node: Expr, bit: Expr) -> Expr:
        """Any function f of a bit b is (1 - b)*f(0) + b*f(1)."""
        self._at.budget.spend(20 * node.size)
        cases = (tree.substitute(node, {bit: value}) for value in (tree.ZERO, tree.ONE))
        at_zero, at_one = (c if c.inputs else tidied(self._at, c, self._write) for c in cases)
        return tree.add(
            tree.multiply(tree.subtract(tree.ONE, bit), at_zero), tree.multiply(bit, at_one)
        )


def _is_bit(at: Context, coordinates: Expr) -> bool:
    own = at.domain.holding(coordinates)
    return own is not None and own.is_binary and own.dimension == 1
