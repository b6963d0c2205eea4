"""The matrix C in k(x, z) = sum of C[a, b] x^a z^b, and the check that features give it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from kernelproof.budget import Budget
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.scalars import Scalar, Simplifier, added_up, as_formula, require_sum
from kernelproof.logic.maps.sparse import Monomial, Polynomial
from kernelproof.logic.maps.spelling import context_for
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic.identity import same_function

Pair = tuple[Monomial, Monomial]


@dataclass(frozen=True)
class Square:
    """The feature outside * sqrt(inside) * (the sum of the terms)."""

    outside: Scalar
    inside: Scalar
    terms: Sequence[tuple[Monomial, Scalar]]


@dataclass(frozen=True)
class CoefficientMatrix:
    """The variables of a monomial are `dimension` coordinates, and then the `functions` of x."""

    claim: Claim
    dimension: int
    functions: Sequence[Expr]
    entries: Mapping[Pair, Scalar]

    def require_squares(self, squares: Iterable[Square]) -> None:
        """The inner product of the features, minus the kernel, must be 0 in every coefficient."""
        products: dict[Pair, list[tuple[Scalar, ...]]] = {key: [] for key in self.entries}
        for square in squares:
            weight: tuple[Scalar, ...] = square.outside, square.outside, square.inside
            if len(numbers := [v for v in weight if isinstance(v, Fraction)]) == len(weight):
                weight = (math.prod(numbers, start=Fraction(1)),)
            for a, p in square.terms:
                for b, q in square.terms:
                    products.setdefault((a, b), []).append((*weight, p, q))
        # Many entries make the same demand.
        demands = {(tuple(v), self.entries.get(key, Fraction(0))) for key, v in products.items()}
        for terms, total in demands:
            require_sum(self.claim, terms, total)

    def merged(
        self, relations: Mapping[Monomial, Polynomial], simplifier: Simplifier, budget: Budget
    ) -> "CoefficientMatrix":
        """With each of some monomials replaced by a combination of others that is equal to it."""
        for monomial, combination in relations.items():
            terms = (tree.multiply(as_formula(c), self._tree(m)) for m, c in combination.items())
            holds = same_function(context_for(self.claim), self._tree(monomial), tree.add(*terms))
            need(holds, "an identity between the features holds")
        products = defaultdict(list)
        for (x, z), value in self.entries.items():
            left, right = (relations.get(m, {m: Fraction(1)}) for m in (x, z))
            budget.spend(len(left) * len(right))
            for a, p in left.items():
                for b, q in right.items():
                    products[a, b].append((value, p * q))
        distinct = set(map(tuple, products.values()))
        sums = {terms: added_up(self.claim, terms, simplifier) for terms in distinct}
        totals = ((key, sums[tuple(terms)]) for key, terms in products.items())
        return replace(self, entries={key: total for key, total in totals if total != 0})

    def _tree(self, monomial: Monomial) -> Expr:
        return tree.multiply(*(variable(i, self.dimension, self.functions) for i in monomial))


def variable(index: int, dimension: int, functions: Sequence[Expr]) -> Expr:
    if index >= dimension:
        return functions[index - dimension]
    return tree.Select(tree.X, (index,)) if dimension > 1 else tree.X
