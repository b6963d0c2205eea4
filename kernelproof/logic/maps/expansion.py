"""A kernel multiplied out, in its coordinates and in any other functions of one input."""

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction

from flint import fmpq

from kernelproof.budget import Budget
from kernelproof.formula import reals, tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.domain import Domain
from kernelproof.formula.limits import MAX_DIMENSION
from kernelproof.formula.tree import Call, Expr
from kernelproof.logic.maps.functions import Functions, NotSeparable
from kernelproof.logic.maps.matrix import CoefficientMatrix, Pair
from kernelproof.logic.maps.scalars import (
    Scalar,
    Simplifier,
    added_up,
    as_formula,
    constant_value,
    is_constant_value,
)
from kernelproof.logic.maps.sparse import Monomial, Polynomial, Ring

_SYMBOLIC_COST = 200  # of simplifying one term with symbols, counted in products of fractions
_ONE = Fraction(1)
_SIDE = 2 * MAX_DIMENSION  # room for the variables of one input
_PRECISION = 512


class Expansion:
    """The variables are those of x, then those of z, then irrational constants.

    The claim gives the assumptions. Without `functions`, only polynomials are accepted.
    """

    def __init__(
        self,
        claim: Claim,
        dimension: int,
        simplifier: Simplifier,
        budget: Budget,
        functions: Functions | None = None,
    ) -> None:
        self._claim, self._dimension, self._simplifier = claim, dimension, simplifier
        self._ring, self._functions = Ring(budget), functions
        self._constants: list[Expr] = []
        self._done: dict[Expr, Polynomial] = {}

    def of(self, formula: Expr) -> CoefficientMatrix:
        return self._matrix(self._expand(in_coordinates(formula, self._dimension)))

    def of_claim(self) -> CoefficientMatrix:
        """In monomials that are linearly independent on the claim's domain."""
        polynomial = self._expand(in_coordinates(self._claim.formula, self._dimension))
        for offset in (0, _SIDE):
            for factor in self._claim.domain.with_dimension(self._dimension).factors:
                variables = range(offset, offset + factor.least_dimension)
                polynomial, offset = self._restricted(polynomial, factor, variables), variables.stop
        return self._matrix(polynomial)

    def _matrix(self, polynomial: Polynomial) -> CoefficientMatrix:
        functions = self._functions.found if self._functions else []
        return CoefficientMatrix(self._claim, self._dimension, functions, self._grouped(polynomial))

    def _expand(self, node: Expr) -> Polynomial:
        if node not in self._done:
            self._done[node] = self._compute(node)
        return self._done[node]

    def _compute(self, node: Expr) -> Polynomial:
        ring = self._ring
        match node:
            case tree.Number(value):
                return self._scalar(value)
            case tree.Input(name):
                return {(_SIDE * (name == "z"),): _ONE}
            case tree.Select(tree.Input(name), (index,)):
                return {(_SIDE * (name == "z") + index,): _ONE}
            case Call("+", terms):
                return ring.sum(map(self._expand, terms))
            case Call("neg", (inner,)):
                return ring.times(self._scalar(-_ONE), self._expand(inner))
            case Call("*", factors):
                return ring.product(list(map(self._expand, factors)))
            case Call("/", (top, bottom)) if not bottom.inputs:
                below = self.constant(bottom)
                share = 1 / below if isinstance(below, Fraction) else tree.divide(tree.ONE, below)
                return ring.times(self._expand(top), self._scalar(share))
            case Call("/", (top, bottom)):
                return self._quotient(node, top, bottom)
            case Call("exp", (exponent,)) if tree.as_rational(exponent) is not None:
                return self._root_or_power(node, tree.E, self.constant(exponent))
            case Call("sqrt", (base,)):
                return self._root_or_power(node, base, Fraction(1, 2))
            case Call("^", (base, exponent)) if not exponent.inputs:
                return self._root_or_power(node, base, self.constant(exponent))
        return self._atom(node)

    def _root_or_power(self, node: Expr, base: Expr, exponent: Scalar) -> Polynomial:
        if not isinstance(exponent, Fraction):
            return self._atom(node)
        match base:
            # The kernel is proved to be defined, so whatever has a root taken is not negative.
            case Call("sqrt", (inner,)):
                return self._root_or_power(node, inner, exponent / 2)
            case Call("^", (inner, root)) if not root.inputs:
                order = self.constant(root)
                if isinstance(order, Fraction) and order.denominator > 1:
                    return self._root_or_power(node, inner, exponent * order)
            case Call("abs", (inner,)) if exponent % 2 == 0:
                return self._root_or_power(node, inner, exponent)
        if exponent.denominator == 1 and exponent >= 0:
            return self._ring.power(self._expand(base), int(exponent))
        if not base.inputs:
            value = self._simplifier.power(known := self.constant(base), exponent)
            typed = tree.power(as_formula(known), tree.number(exponent))
            if value is not None and is_constant_value(self._claim, typed, value):
                return self._scalar(value)
        return self._atom(node)

    def _quotient(self, node: Expr, top: Expr, bottom: Expr) -> Polynomial:
        """A division that leaves no remainder is carried out."""
        if bottom.inputs <= top.inputs:
            with suppress(NotSeparable):
                plain = Expansion(self._claim, self._dimension, self._simplifier, self._ring.budget)
                plain._constants = self._constants
                quotient = self._ring.quotient(plain._expand(top), plain._expand(bottom))
                if quotient is not None:
                    return quotient
        if top == tree.ONE:
            return self._atom(node)
        return self._ring.times(self._expand(top), self._expand(tree.divide(tree.ONE, bottom)))

    def _atom(self, node: Expr) -> Polynomial:
        if not node.inputs:
            with suppress(reals.Undecided, reals.Undefined), reals.precision(_PRECISION):
                if not tree.parameters(node) and isinstance(
                    exact := constant_value(node, {}), fmpq
                ):
                    return self._scalar(reals.to_fraction(exact))
            return self._scalar(node)
        if self._functions is None:
            raise NotSeparable
        if (simpler := self._functions.rewritten(node)) is not None:
            return self._expand(simpler)
        position = self._dimension + self._functions.position(node)
        return {(_SIDE * ("z" in node.inputs) + position,): _ONE}

    def constant(self, node: Expr) -> Scalar:
        return self._grouped(self._expand(node)).get(((), ()), Fraction(0))

    def _scalar(self, value: Scalar) -> Polynomial:
        if isinstance(value, Fraction):
            return {(): value} if value else {}
        if value not in self._constants:
            self._constants.append(value)
        return {(2 * _SIDE + self._constants.index(value),): _ONE}

    def _restricted(self, polynomial: Polynomial, domain: Domain, variables: range) -> Polynomial:
        """Use the domain's equations, if it has any, to eliminate powers of its variables."""
        if order := domain.shape.unit_power:  # these powers of the coordinates add up to 1
            rest = {(): _ONE, **{(i,) * order: -_ONE for i in variables[:-1]}}
            return self._ring.reduced(polynomial, order, {variables[-1]: rest})
        if domain.is_binary:
            return self._ring.reduced(polynomial, 2, {i: {(i,): _ONE} for i in variables})
        if (value := domain.coordinates.only_value) is not None:
            return self._ring.reduced(polynomial, 1, dict.fromkeys(variables, self._scalar(value)))
        return polynomial

    def _grouped(self, polynomial: Polynomial) -> dict[Pair, Scalar]:
        groups = defaultdict(list)
        for monomial, value in polynomial.items():
            x = tuple(i for i in monomial if i < _SIDE)
            z = tuple(i - _SIDE for i in monomial[len(x) :] if i < 2 * _SIDE)
            groups[x, z].append((monomial[len(x) + len(z) :], value))
        # Many monomials share one coefficient, which need be simplified only once.
        sums = {terms: self._combined(terms) for terms in set(map(tuple, groups.values()))}
        return {key: total for key, terms in groups.items() if (total := sums[tuple(terms)]) != 0}

    def _combined(self, terms: tuple[tuple[Monomial, Fraction], ...]) -> Scalar:
        if not any(constants for constants, _ in terms):
            return terms[0][1]
        self._ring.budget.spend(_SYMBOLIC_COST * len(terms))
        products: list[tuple[Scalar, ...]] = [
            (c, *(self._constants[i - 2 * _SIDE] for i in m)) for m, c in terms
        ]
        return added_up(self._claim, tuple(products), self._simplifier)
