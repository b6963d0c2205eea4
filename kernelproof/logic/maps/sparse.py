"""Rational polynomials in very many variables, with each product charged before it is computed.

A monomial lists only the variables that it has, so the cost follows the number of terms. FLINT
keeps an exponent for every variable in every term, and a kernel may have 50,000 variables.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from kernelproof.budget import Budget

Monomial = tuple[int, ...]  # variables from 0, sorted, with repeats: x1^2*x3 is (0, 0, 2)
Polynomial = dict[Monomial, Fraction]


def graded(monomial: Monomial) -> tuple[int, Monomial]:
    """The order 1, x1, x2, x1^2, x1*x2, x2^2."""
    return len(monomial), monomial


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


@dataclass(frozen=True)
class Ring:
    budget: Budget

    def sum(self, terms: Iterable[Polynomial]) -> Polynomial:
        total: Polynomial = {}
        for term in terms:
            self.budget.spend(len(term))
            for monomial, value in term.items():
                total[monomial] = total[monomial] + value if monomial in total else value
        return {monomial: value for monomial, value in total.items() if value}

    def times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        self.budget.spend(len(left) * len(right) * (1 + _bulk(left) + _bulk(right)))
        left, right = sorted((left, right), key=len)
        return self.sum(
            {tuple(sorted(a + b)): p * q for b, q in right.items()} for a, p in left.items()
        )

    def product(self, factors: Sequence[Polynomial]) -> Polynomial:
        Budget(self.budget.work).spend(_fewest_terms(factors))
        return reduce(self.times, factors)

    def power(self, base: Polynomial, exponent: int) -> Polynomial:
        # Part of the work is charged ahead, so that a hopeless power is refused at once.
        self.budget.spend(exponent + exponent**2 // (2 if len(base) > 1 else 128))
        return reduce(self.times, [base] * exponent, {(): Fraction(1)})

    def quotient(self, top: Polynomial, bottom: Polynomial) -> Polynomial | None:
        """None if the division leaves a remainder."""
        quotient, lead = {}, max(bottom, key=graded)
        while top:
            rest = Counter(first := max(top, key=graded))
            rest.subtract(lead)
            if -rest:
                return None
            quotient[monomial := tuple(rest.elements())] = value = top[first] / bottom[lead]
            top = self.sum([top, self.times({monomial: -value}, bottom)])
        return quotient

    def reduced(
        self, polynomial: Polynomial, order: int, rules: Mapping[int, Polynomial]
    ) -> Polynomial:
        """With its rule in place of a variable's power `order`, for as long as one occurs."""

        def rewritten(monomial: Monomial, value: Fraction) -> Polynomial:
            for i in dict.fromkeys(monomial):
                if i in rules and (count := monomial.count(i) // order):
                    start = monomial.index(i)
                    rest = monomial[:start] + monomial[start + count * order :]
                    product = self.times({rest: value}, self.power(rules[i], count))
                    return self.sum(rewritten(*term) for term in product.items())
            return {monomial: value}

        return self.sum(rewritten(*term) for term in polynomial.items())


def _fewest_terms(factors: Sequence[Polynomial]) -> int:
    """Factors that share no variable merge no terms, so a hopeless product is seen at once."""
    variables = [{i for monomial in factor for i in monomial} for factor in factors]
    uses = Counter(i for own in variables for i in own)
    pairs = zip(factors, variables, strict=True)
    return math.prod(len(factor) for factor, own in pairs if all(uses[i] == 1 for i in own))


def _bulk(polynomial: Polynomial) -> int:
    """The extra cost of a term with a high degree or a long coefficient."""
    return max((len(m) // 64 + (bits(c) // 512) ** 2 for m, c in polynomial.items()), default=0)
