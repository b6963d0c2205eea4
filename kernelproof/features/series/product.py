"""A kernel as a sum of products of power series, and its terms by total degree."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

from kernelproof.budget import Budget
from kernelproof.features.series.infinite_rank import has_infinite_rank
from kernelproof.features.series.taylor import Part
from kernelproof.formula import tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.tree import Expr
from kernelproof.logic.rules.rule import at_z, diagonal
from kernelproof.prove.trees import quotient

_MAX_TERMS = 25_000  # of a product of series that is multiplied out


@dataclass(frozen=True)
class Product:
    """The parts, most often one, times a kernel with a finite map."""

    parts: Sequence[Part]
    cofactor: Expr = tree.ONE

    @property
    def formula(self) -> Expr:
        return quotient([self.cofactor, *(part.formula for part in self.parts)])

    @property
    def is_infinite(self) -> bool:
        """True only if it is shown. A factor that is never 0 at z = x cannot lower the rank."""
        factors = [*(part.formula for part in self.parts), self.cofactor]
        return any(
            has_infinite_rank(part)
            and all(0 not in part.forms.signs(diagonal(f)) for f in factors[:i] + factors[i + 1 :])
            for i, part in enumerate(self.parts)
        )

    def polynomial(self, degrees: Sequence[int], arguments: Sequence[Expr]) -> Expr:
        """The terms of these total degrees in the product of each part's F at its argument."""
        size = len(self.parts)
        Budget(_MAX_TERMS).spend(sum(math.comb(size + j - 1, j) for j in degrees))
        terms = []
        for degree in degrees:
            for powers in map(Counter, combinations_with_replacement(range(size), degree)):
                factors = [part.term(powers[i], arguments[i]) for i, part in enumerate(self.parts)]
                if tree.ZERO not in factors:
                    terms.append(quotient(factors))
        return tree.add(*terms)

    def terms(self, degrees: Sequence[int]) -> Expr:
        """The kernel that the terms of these total degrees give."""
        polynomial = self.polynomial(degrees, [part.inner for part in self.parts])
        if polynomial == tree.ZERO:
            return polynomial
        g = quotient(part.factor for part in self.parts)
        return quotient([self.cofactor, g, at_z(g), polynomial])


@dataclass(frozen=True)
class Series:
    """The kernel is the sum of the products and of `rest`, which has a finite map."""

    claim: Claim
    products: list[Product]
    rest: Expr

    @property
    def parts(self) -> list[Part]:
        return [part for product in self.products for part in product.parts]

    @property
    def formula(self) -> Expr:
        return self._with_rest(product.formula for product in self.products)

    @cached_property
    def is_infinite(self) -> bool:
        """True only if it is shown. Adding kernels never lowers the rank."""
        return any(product.is_infinite for product in self.products)

    def truncated(self, order: int) -> Claim:
        pieces = (product.terms(range(order + 1)) for product in self.products)
        return replace(self.claim, formula=self._with_rest(pieces))

    def _with_rest(self, pieces: Iterable[Expr]) -> Expr:
        return tree.add(*(piece for piece in (*pieces, self.rest) if piece != tree.ZERO))
