"""Coefficients that do not depend on x or z: fractions, or SymPy expressions built from trees."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any

import sympy
from flint import arb

from kernelproof.errors import InputError
from kernelproof.formula import reals, tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.printing import short_text, to_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.matrix import CoefficientMatrix, Pair
from kernelproof.logic.maps.scalars import Products, Scalar, constant_value
from kernelproof.logic.maps.sparse import bits

Coefficient = Any  # a Fraction wherever the value is rational, and otherwise a sympy.Expr
Coefficients = dict[Pair, Coefficient]

MAX_BITS = 6000  # of a number, so that its text can be read back
_MAX_EXPONENT = 64
_SAMPLES = 2000
_PRECISION = 512


class Constants:
    """Translates between trees and coefficients, for the parameters of one claim.

    Only arithmetic reaches SymPy. Any other constant, such as cos(1), stands as a symbol.
    What SymPy makes of a power or a sum is only a suggestion, which the checker confirms.
    """

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._trees: dict[sympy.Expr, Expr] = {sympy.pi: tree.PI, sympy.E: tree.E}
        self._coefficients: dict[Expr, Coefficient] = {tree.PI: sympy.pi, tree.E: sympy.E}
        self._scalars: dict[sympy.Expr, Expr] = {}
        self._nonzero: set[sympy.Expr] = set()

    def scalar(self, value: Coefficient) -> Scalar:
        """As the checker takes it."""
        if isinstance(value := plain(value), Fraction):
            return value
        if value not in self._scalars:
            self._scalars[value] = self.as_tree(value)
            self._coefficients[self._scalars[value]] = value
        return self._scalars[value]

    def coefficient(self, scalar: Scalar) -> Coefficient:
        if isinstance(scalar, Fraction):
            return scalar
        if scalar in self._coefficients:
            return self._coefficients[scalar]
        match scalar:
            case tree.Call("/", (tree.ONE, below)):
                return 1 / self.coefficient(below)
        symbol = sympy.Symbol(to_text(scalar))
        self._trees[symbol] = scalar
        return symbol

    def coefficients(self, matrix: CoefficientMatrix) -> Coefficients:
        return {pair: self.coefficient(value) for pair, value in matrix.entries.items()}

    def total(self, products: Products) -> Scalar:
        terms = (sympy.Mul(*(symbolic(self.coefficient(f)) for f in term)) for term in products)
        return self.scalar(reduced(sympy.Add(*terms)))

    def power(self, base: Scalar, exponent: Fraction) -> Scalar | None:
        """None if SymPy could take long over it."""
        if max(abs(exponent.numerator), exponent.denominator) > _MAX_EXPONENT:
            return None
        value = self.coefficient(base)
        is_short = bits(value) < 256 if isinstance(value, Fraction) else sympy.count_ops(value) < 20
        return self.scalar(symbolic(value) ** symbolic(exponent)) if is_short else None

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


def number(value: Fraction) -> Expr:
    if bits(value) > MAX_BITS:
        raise InputError("a coefficient of the feature map has too many digits to write out")
    if value < 0:
        return tree.negate(number(-value))
    # As a decimal, 1/2^k takes k digits.
    if value.denominator.bit_length() > 1000:
        return tree.divide(tree.number(value.numerator), tree.number(value.denominator))
    return tree.number(value)
