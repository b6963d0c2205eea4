"""Coefficients that do not depend on x or z: fractions, or SymPy expressions built from trees."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any

import sympy
from flint import arb, fmpq

from kernelproof.errors import InputError
from kernelproof.features.forms import Forms
from kernelproof.formula import reals, tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.printing import short_text, to_text
from kernelproof.formula.tree import Expr

Coefficient = Any  # a Fraction wherever the value is rational, and otherwise a sympy.Expr

MAX_BITS = 6000  # of a number, so that its text can be read back
_MAX_EXPONENT = 64
_SAMPLES = 2000
_PRECISION = 512


class Constants:
    """Translates between trees and coefficients, for the parameters of one claim.

    Only arithmetic reaches SymPy. Any other constant, such as cos(1), stands as a symbol.
    What SymPy makes of a power or a sum is only a suggestion, which the normal forms confirm.
    """

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._trees: dict[sympy.Expr, Expr] = {sympy.pi: tree.PI, sympy.E: tree.E}
        self._nonzero: set[sympy.Expr] = set()

    def atom(self, expr: Expr) -> Coefficient:
        """A constant that is not a sum, a product or a whole power."""
        if expr in (tree.PI, tree.E):
            return sympy.pi if expr == tree.PI else sympy.E
        if not tree.parameters(expr):
            value = self._value(expr, {})
            if isinstance(value, fmpq):
                return reals.to_fraction(value)
        symbol = sympy.Symbol(to_text(expr))
        self._trees[symbol] = expr
        return symbol

    def power(self, base: Coefficient, exponent: Fraction) -> Coefficient | None:
        """None if SymPy could take long over it, or its result is not confirmed."""
        if max(abs(exponent.numerator), exponent.denominator) > _MAX_EXPONENT:
            return None
        is_short = bits(base) < 256 if isinstance(base, Fraction) else sympy.count_ops(base) < 20
        if not is_short:
            return None
        result = plain(symbolic(base) ** symbolic(exponent))
        typed = tree.power(self.as_tree(base), number(exponent))
        return result if Forms(self.claim).same(typed, self.as_tree(result)) else None

    def require_sum(self, products: Sequence[Sequence[Coefficient]], total: Coefficient) -> None:
        """Show that these products add up to `total`."""
        values = [total, *(factor for factors in products for factor in factors)]
        if all(isinstance(value, Fraction) for value in values):
            if sum(map(math.prod, products)) != total:
                raise AssertionError("the features do not multiply out to the kernel")
            return
        terms = (tree.multiply(*map(self.as_tree, factors)) for factors in products)
        if not Forms(self.claim).same(tree.add(*terms), self.as_tree(total)):
            raise InputError(
                "the feature map could not be confirmed symbolically; simplify the formula's "
                "constants, or give its parameters values"
            )

    def as_tree(self, value: Coefficient) -> Expr:
        value = plain(value)
        if isinstance(value, Fraction):
            return number(value)
        if value in self._trees:
            return self._trees[value]
        if value.is_Add:
            terms = sorted(value.as_ordered_terms(), key=lambda t: t.could_extract_minus_sign())
            return tree.add(*map(self.as_tree, terms))
        if value.could_extract_minus_sign() and not (-value).could_extract_minus_sign():
            return tree.negate(self.as_tree(-value))
        top, bottom = sympy.fraction(value)
        if bottom != 1:
            return tree.divide(self.as_tree(top), self.as_tree(bottom))
        if value.is_Mul:
            return tree.multiply(*map(self.as_tree, value.as_ordered_factors()))
        base, exponent = value.as_base_exp()
        if exponent == sympy.S.Half:
            return tree.call("sqrt", self.as_tree(base))
        return tree.power(self.as_tree(base), self.as_tree(exponent))

    def as_ball(self, value: Coefficient, params: Mapping[str, Fraction]) -> arb:
        """NaN where it has no value. Unlike a float, a ball has room for a weight like 1/200!."""
        if isinstance(value, Fraction):
            return arb(reals.rational(value))
        found = self._value(self.as_tree(value), params)
        return arb("nan") if found is None else reals.ball(found)

    def require_nonzero(self, value: Coefficient) -> None:
        """Show that it is not 0 for some admitted parameters, since the rank depends on that."""
        if isinstance(value, Fraction) or value in self._nonzero:
            return
        expr, claim = self.as_tree(value), self.claim
        known = {"n": Fraction(claim.least_dimension)}
        # The formula's own parameters go last, where the search varies them first.
        names = sorted(claim.parameters, key=tree.parameters(expr).__contains__)
        for params in islice(claim.assumptions.examples(names, known), _SAMPLES):
            sample = self._value(expr, params)
            with suppress(reals.Undecided), reals.precision(_PRECISION):
                if sample is not None and reals.sign(sample):
                    self._nonzero.add(value)
                    return
        raise InputError(
            f"the number of features depends on whether {short_text(expr)} is 0, which could "
            "not be settled; simplify the formula, or give its parameters values"
        )

    def _value(self, expr: Expr, params: Mapping[str, Fraction]) -> reals.Real | None:
        with suppress(reals.Undecided, reals.Undefined), reals.precision(_PRECISION):
            return constant_value(expr, params)
        return None


def constant_value(expr: Expr, params: Mapping[str, Fraction]) -> reals.Real:
    """For a formula without inputs, inside `reals.precision`."""
    return evaluate_exact(expr, [Fraction(0)], [Fraction(0)], params)


def symbolic(value: Coefficient) -> sympy.Expr:
    if isinstance(value, Fraction | int):
        return sympy.Rational(value.numerator, value.denominator)
    return value


def plain(value: Coefficient) -> Coefficient:
    if isinstance(value, sympy.Rational):
        return Fraction(int(value.p), int(value.q))
    return Fraction(value) if isinstance(value, int) else value


def reduced(value: Coefficient) -> Coefficient:
    """In lowest terms. The second pass sees what sqrt(2)^2 = 2 revealed in the first."""
    if isinstance(value, Fraction | int):
        return Fraction(value)
    return plain(sympy.cancel(sympy.cancel(value)))


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def number(value: Fraction) -> Expr:
    if bits(value) > MAX_BITS:
        raise InputError("a coefficient of the feature map has too many digits to write out")
    if value < 0:
        return tree.negate(number(-value))
    # As a decimal, 1/2^k takes k digits.
    if value.denominator.bit_length() > 1000:
        return tree.divide(tree.number(value.numerator), tree.number(value.denominator))
    return tree.number(value)
