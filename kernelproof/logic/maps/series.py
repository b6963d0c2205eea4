"""A kernel as a sum of products of power series. A `Series` exists only once it is checked."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations_with_replacement

from kernelproof.budget import Budget
from kernelproof.formula import tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.interval import Interval
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import bounds, signs_of
from kernelproof.logic.maps.factors import unfolded_factors
from kernelproof.logic.maps.spelling import Write, context_for, spelled, times
from kernelproof.logic.proof import Proof, replay
from kernelproof.logic.rules.rule import Fact, at_z, diagonal, need, need_function, weighted
from kernelproof.logic.rules.series import series
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import Poly, symbol

INNER_PRODUCT = tree.dot(tree.X, tree.Z)

_MAX_TERMS = 25_000  # of a product of series that is multiplied out


@dataclass(frozen=True, eq=False)
class Part:
    """g(x) * g(z) * F(s): `factor` is g, `inner` is s, and `function` is F of `variable`."""

    at: Context
    factor: Expr
    inner: Expr
    function: Expr
    variable: tree.Param
    write: Write

    def require_series(self) -> None:
        """If s is a kernel, F is a power series with no negative coefficient on the range of s."""
        need_function(self.at, self.factor)
        premise = Fact("psd", self.inner, self.at.domain)
        series.derive(self.at, premise, profile=self.function, variable=self.variable)

    @property
    def formula(self) -> Expr:
        return times([self.factor, at_z(self.factor), self.of(self.inner)])

    def of(self, argument: Expr) -> Expr:
        """F of it."""
        return tree.substitute(self.function, {self.variable: argument})

    @cached_property
    def reach(self) -> Interval:
        """Holds s(x, x). The series is known to converge to F up to its upper end."""
        own = diagonal(self.inner)
        room, reach = signs_of(self.at, tree.subtract(tree.ONE, own)), bounds(self.at, own)
        return reach if -1 in room else reach & Interval(high=1, high_open=0 not in room)

    @cached_property
    def line(self) -> Line:
        span = Interval(0, self.reach.high or 1, True, True)
        return Line(self.at, symbol(self.variable.name), span)

    def coefficient(self, degree: int) -> Expr:
        """The derivative of that order at 0, over its factorial."""
        derivatives, coefficients = self._known
        while (known := len(coefficients)) <= degree:
            if known == len(derivatives):
                derivatives.append(self.line.derivative(derivatives[-1]) * Fraction(1, known))
            coefficients.append(spelled(self.at, self.line.limit(derivatives[known]), self.write))
        return coefficients[degree]

    def term(self, degree: int, argument: Expr) -> Expr:
        """One term of F's series, at this argument."""
        if (value := self.coefficient(degree)) == tree.ZERO:
            return value
        return times([value, weighted(Fraction(1), (argument, degree))])

    @cached_property
    def _known(self) -> tuple[list[Poly], list[Expr]]:
        """The derivatives so far, each over the factorial of its order, and their values at 0."""
        return [normal(self.line.at, self.function)], []


@dataclass(frozen=True)
class Product:
    """The parts, most often one, times a kernel. `typed` may give each part's own spelling."""

    parts: Sequence[Part]
    cofactor: Expr = tree.ONE
    typed: Sequence[Expr] = ()

    @property
    def formula(self) -> Expr:
        return times([self.cofactor, *(part.formula for part in self.parts)])

    def polynomial(self, degrees: Sequence[int], arguments: Sequence[Expr]) -> Expr:
        """The terms of these total degrees in the product of each part's F at its argument."""
        size = len(self.parts)
        Budget(_MAX_TERMS).spend(sum(math.comb(size + j - 1, j) for j in degrees))
        terms = []
        for degree in degrees:
            for powers in map(Counter, combinations_with_replacement(range(size), degree)):
                factors = [part.term(powers[i], arguments[i]) for i, part in enumerate(self.parts)]
                if tree.ZERO not in factors:
                    terms.append(times(factors))
        return tree.add(*terms)

    def terms(self, degrees: Sequence[int]) -> Expr:
        """The kernel that the terms of these total degrees give."""
        polynomial = self.polynomial(degrees, [part.inner for part in self.parts])
        if polynomial == tree.ZERO:
            return polynomial
        g = times(part.factor for part in self.parts)
        return times([self.cofactor, g, at_z(g), polynomial])


@dataclass(frozen=True)
class Series:
    """The kernel is the sum of the products and of `rest`.

    `proofs` show that each s, each cofactor and the rest are kernels. So every term of the series
    is one, and so is whatever a truncation leaves out.
    """

    claim: Claim
    products: Sequence[Product]
    rest: Expr
    proofs: Sequence[Proof]

    def __post_init__(self) -> None:
        claim = self.claim
        given = claim.domain, claim.assumptions, context_for(claim).guards
        for part in self.parts:
            setting = part.at.domain, part.at.assumptions, part.at.guards
            need(setting == given, "each part is on the domain")
            part.require_series()
        kernels = {self.rest, *(p.cofactor for p in self.products), *(p.inner for p in self.parts)}
        for formula in kernels - {tree.ZERO, tree.ONE, INNER_PRODUCT}:
            proofs = [p for p in self.proofs if p.claim == replace(claim, formula=formula)]
            need(bool(proofs), "what stands in and beside the series is a kernel", formula)
            replay(proofs[0])
        adds_up = self._is_as_typed() or same_function(
            context_for(claim), self.formula, claim.formula
        )
        need(adds_up, "the series add up to the kernel")

    def _is_as_typed(self) -> bool:
        """Compares factor by factor, since a long product cannot be multiplied out."""
        at = context_for(self.claim)

        def factors(*formulas: Expr) -> frozenset[tuple[Expr, int]]:
            found = tree.operands(tree.multiply(*formulas), "*")
            return frozenset(Counter(f for f in found if f != tree.ONE).items())

        for product in self.products:
            pairs = zip(product.parts, product.typed, strict=False)
            if len(product.typed) != len(product.parts) or not all(
                same_function(part.at, part.formula, typed) for part, typed in pairs
            ):
                return False
        own = [factors(product.cofactor, *product.typed) for product in self.products]
        rest = [] if self.rest == tree.ZERO else tree.operands(self.rest, "+")
        own += [factors(*unfolded_factors(at, term)) for term in rest]
        terms = [term for term in tree.operands(self.claim.formula, "+") if term != tree.ZERO]
        return Counter(own) == Counter(factors(*unfolded_factors(at, term)) for term in terms)

    @property
    def parts(self) -> list[Part]:
        return [part for product in self.products for part in product.parts]

    @property
    def formula(self) -> Expr:
        return self._with_rest(product.formula for product in self.products)

    def truncated(self, order: int) -> Claim:
        pieces = (product.terms(range(order + 1)) for product in self.products)
        return replace(self.claim, formula=self._with_rest(pieces))

    def _with_rest(self, pieces: Iterable[Expr]) -> Expr:
        return tree.add(*(piece for piece in (*pieces, self.rest) if piece != tree.ZERO))
