"""A kernel multiplied out, as the matrix C in k(x, z) = sum of C[a, b] x^a z^b.

The variables of a monomial are the coordinates, and then any other functions of one input.
Monomials are sparse, so that the cost follows the number of terms and not the dimension, and each
product is charged to a budget before it is computed. `sympy.expand` offers neither.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce

import sympy

from kernelproof.budget import Budget
from kernelproof.features.constants import Coefficient, Constants, bits, plain, reduced, symbolic
from kernelproof.features.separation import NotSeparable, Separation, is_thin
from kernelproof.formula import tree
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.domain import SPHERE, Domain
from kernelproof.formula.limits import MAX_DIMENSION
from kernelproof.formula.tree import Call, Expr

Monomial = tuple[int, ...]  # variables from 0, sorted, with repeats: x1^2*x3 is (0, 0, 2)
Polynomial = dict[Monomial, Fraction]
Coefficients = dict[tuple[Monomial, Monomial], Coefficient]

_SYMBOLIC_COST = 200  # of one term in SymPy, counted in products of fractions
_ONE = Fraction(1)
_SIDE = 2 * MAX_DIMENSION  # room for the variables of one input


class Expansion:
    """The variables are those of x, then those of z, then irrational constants.

    Without a `separation`, only polynomials are accepted.
    """

    def __init__(
        self,
        dimension: int,
        constants: Constants,
        budget: Budget,
        separation: Separation | None = None,
    ) -> None:
        self.dimension, self.constants, self.budget = dimension, constants, budget
        self.separation = separation
        self._atoms: list[sympy.Expr] = []
        self._done: dict[Expr, Polynomial] = {}

    def coefficients(self, formula: Expr, domain: Domain | None = None) -> Coefficients:
        """With a `domain`, in monomials that are linearly independent on it."""
        polynomial = self._expand(in_coordinates(formula, self.dimension))
        for offset in (0, _SIDE) if domain and is_thin(domain) else ():
            assert domain is not None
            polynomial = self._restricted(polynomial, domain, offset)
        return self._grouped(polynomial)

    def _expand(self, node: Expr) -> Polynomial:
        if node not in self._done:
            self._done[node] = self._compute(node)
        return self._done[node]

    def _compute(self, node: Expr) -> Polynomial:
        match node:
            case tree.Number(value):
                return self._scalar(value)
            case tree.Input(name):
                return {(_SIDE * (name == "z"),): _ONE}
            case tree.Select(tree.Input(name), (index,)):
                return {(_SIDE * (name == "z") + index,): _ONE}
            case Call("+", terms):
                return self._sum(map(self._expand, terms))
            case Call("neg", (inner,)):
                return self._product(self._scalar(-_ONE), self._expand(inner))
            case Call("*", factors):
                expanded = list(map(self._expand, factors))
                Budget(self.budget.work).spend(_fewest_terms(expanded))
                return reduce(self._product, expanded)
            case Call("/", (top, bottom)) if not bottom.inputs:
                return self._product(self._expand(top), self._scalar(1 / self.constant(bottom)))
            case Call("/", (top, bottom)):
                return self._quotient(node, top, bottom)
            case Call("exp", (exponent,)) if tree.as_rational(exponent) is not None:
                return self._root_or_power(node, tree.E, self.constant(exponent))
            case Call("sqrt", (base,)):
                return self._root_or_power(node, base, Fraction(1, 2))
            case Call("^", (base, exponent)) if not exponent.inputs:
                return self._root_or_power(node, base, self.constant(exponent))
        return self._atom(node)

    def _root_or_power(self, node: Expr, base: Expr, exponent: Coefficient) -> Polynomial:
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
            return self._power(self._expand(base), int(exponent))
        value = None if base.inputs else self.constants.power(self.constant(base), exponent)
        return self._atom(node) if value is None else self._scalar(value)

    def _quotient(self, node: Expr, top: Expr, bottom: Expr) -> Polynomial:
        """A division that leaves no remainder is carried out."""
        if bottom.inputs <= top.inputs:
            with suppress(NotSeparable):
                plain_parts = Expansion(self.dimension, self.constants, self.budget)
                plain_parts._atoms = self._atoms
                quotient = self._divided(plain_parts._expand(top), plain_parts._expand(bottom))
                if quotient is not None:
                    return quotient
        if top == tree.ONE:
            return self._atom(node)
        return self._product(self._expand(top), self._expand(tree.divide(tree.ONE, bottom)))

    def _divided(self, top: Polynomial, bottom: Polynomial) -> Polynomial | None:
        quotient, lead = {}, _leading(bottom)
        while top:
            rest = Counter(first := _leading(top))
            rest.subtract(lead)
            if -rest:
                return None
            quotient[monomial := tuple(rest.elements())] = value = top[first] / bottom[lead]
            top = self._sum([top, self._product({monomial: -value}, bottom)])
        return quotient

    def _atom(self, node: Expr) -> Polynomial:
        if not node.inputs:
            return self._scalar(self.constants.atom(node))
        if self.separation is None:
            raise NotSeparable
        if (simpler := self.separation.rewritten(node)) is not None:
            return self._expand(simpler)
        position = self.dimension + self.separation.position(node)
        return {(_SIDE * ("z" in node.inputs) + position,): _ONE}

    def constant(self, node: Expr) -> Coefficient:
        return self._grouped(self._expand(node)).get(((), ()), Fraction(0))

    def _scalar(self, value: Coefficient) -> Polynomial:
        if isinstance(value := plain(value), Fraction):
            return {(): value} if value else {}
        if value not in self._atoms:
            self._atoms.append(value)
        return {(2 * _SIDE + self._atoms.index(value),): _ONE}

    def _sum(self, terms: Iterable[Polynomial]) -> Polynomial:
        total: Polynomial = {}
        for term in terms:
            self.budget.spend(len(term))
            for monomial, value in term.items():
                total[monomial] = total[monomial] + value if monomial in total else value
        return {monomial: value for monomial, value in total.items() if value}

    def _product(self, left: Polynomial, right: Polynomial) -> Polynomial:
        self.budget.spend(len(left) * len(right) * (1 + _bulk(left) + _bulk(right)))
        left, right = sorted((left, right), key=len)
        return self._sum(
            {tuple(sorted(a + b)): p * q for b, q in right.items()} for a, p in left.items()
        )

    def _power(self, base: Polynomial, exponent: int) -> Polynomial:
        # Part of the work is charged ahead, so that a hopeless power is refused at once.
        self.budget.spend(exponent + exponent**2 // (2 if len(base) > 1 else 128))
        return reduce(self._product, [base] * exponent, {(): _ONE})

    def _restricted(self, polynomial: Polynomial, domain: Domain, offset: int) -> Polynomial:
        """Use the equations of a thin domain to eliminate powers of one input's coordinates."""
        *others, last = variables = range(offset, offset + self.dimension)
        order = 2 if domain.shape == SPHERE or domain.integer else 1
        rules: dict[int, Polynomial]
        if domain.shape.unit_power:
            rules = {last: {(): _ONE, **{(i,) * order: -_ONE for i in others}}}
        elif domain.integer:
            rules = {i: {(i,): _ONE} for i in variables}
        else:
            rules = {i: self._scalar(Fraction(domain.coordinates.low)) for i in variables}

        def rewritten(monomial: Monomial, value: Fraction) -> Polynomial:
            for i in dict.fromkeys(monomial):
                if i in rules and (times := monomial.count(i) // order):
                    start = monomial.index(i)
                    rest = monomial[:start] + monomial[start + times * order :]
                    product = self._product({rest: value}, self._power(rules[i], times))
                    return self._sum(rewritten(*term) for term in product.items())
            return {monomial: value}

        return self._sum(rewritten(*term) for term in polynomial.items())

    def _grouped(self, polynomial: Polynomial) -> Coefficients:
        size = _SIDE
        groups = defaultdict(list)
        for monomial, value in polynomial.items():
            x = tuple(i for i in monomial if i < size)
            z = tuple(i - size for i in monomial[len(x) :] if i < 2 * size)
            groups[x, z].append((monomial[len(x) + len(z) :], value))
        # Many monomials share one coefficient, and SymPy need see it only once.
        sums = {terms: self._combined(terms) for terms in set(map(tuple, groups.values()))}
        return {key: value for key, terms in groups.items() if (value := sums[tuple(terms)]) != 0}

    def _combined(self, terms: Sequence[tuple[Monomial, Fraction]]) -> Coefficient:
        if not any(atoms for atoms, _ in terms):
            return terms[0][1]
        self.budget.spend(_SYMBOLIC_COST * len(terms))
        products = [(value, *(self._atoms[i - 2 * _SIDE] for i in atoms)) for atoms, value in terms]
        total = reduced(sympy.Add(*(sympy.Mul(*map(symbolic, factors)) for factors in products)))
        self.constants.require_sum(products, total)
        return total


def graded(monomial: Monomial) -> tuple[int, Monomial]:
    """The order 1, x1, x2, x1^2, x1*x2, x2^2."""
    return len(monomial), monomial


def _leading(polynomial: Polynomial) -> Monomial:
    return max(polynomial, key=graded)


def _fewest_terms(factors: Sequence[Polynomial]) -> int:
    """Factors that share no variable merge no terms, so a hopeless product is seen at once."""
    variables = [{i for monomial in factor for i in monomial} for factor in factors]
    uses = Counter(i for own in variables for i in own)
    pairs = zip(factors, variables, strict=True)
    return math.prod(len(factor) for factor, own in pairs if all(uses[i] == 1 for i in own))


def _bulk(polynomial: Polynomial) -> int:
    """The extra cost of a term with a high degree or a long coefficient."""
    return max((len(m) // 64 + (bits(c) // 512) ** 2 for m, c in polynomial.items()), default=0)
