"""The bound on what a truncated series leaves out, for x and z within a radius of the origin.

The terms that are left out form a kernel D, so |D(x, z)| is at most the larger of D(x, x) and
D(z, z). For one part, D(x, x) is g(x)^2 * T(s(x, x)), where the tail T of the series never falls.
For a product of parts, the tail never falls in any s, so each is taken at its largest.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import pairwise

from kernelproof.formula import reals, tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.interval import Interval, is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.defined import bounds
from kernelproof.logic.maps.region import Region, Unbounded
from kernelproof.logic.maps.scalars import constant_value
from kernelproof.logic.maps.series import Part, Product, Series
from kernelproof.logic.maps.spelling import tidied, times
from kernelproof.logic.rules.rule import diagonal, need

Cuts = Sequence[Fraction]  # values of s(x, x), between which g(x)^2 is bounded separately

TOO_LARGE = "the bound is too large to compute"

_PRECISION = 4096  # the tail is a small difference of F and its first terms


class Remainder:
    """The kernel minus `series.truncated(order)`."""

    def __init__(self, series: Series, order: int, radius: Fraction) -> None:
        self.tails = [Tail(series.claim, product, order, radius) for product in series.products]

    def formula(self) -> Expr:
        """A bound in terms of the parameters."""
        return tree.add(*(tail.formula() for tail in self.tails))

    def largest(self, cuts: Sequence[Cuts]) -> Fraction:
        """A bound, whichever cuts are given for each tail. Good ones make it sharper."""
        pairs = zip(self.tails, cuts, strict=True)
        return sum((tail.largest(own) for tail, own in pairs), Fraction(0))

    def require_at_most(self, bound: Fraction, cuts: Sequence[Cuts]) -> None:
        need(self.largest(cuts) <= bound, "the error is within the bound")


class Tail:
    """What is left out of one product."""

    def __init__(self, claim: Claim, product: Product, order: int, radius: Fraction) -> None:
        self.product, self.order = product, order
        self._regions = [Region(claim, part, radius) for part in product.parts]
        self._region = self._regions[0]
        self.between = cache(self._between)  # a search has asked for most pieces already

    def formula(self) -> Expr:
        tail, part = self._at([region.ceiling() for region in self._regions]), self._region.part
        scale = tree.number(self._scale())
        return times([self._cofactor(), scale, tidied(part.at, tail, part.write)])

    def largest(self, cuts: Cuts) -> Fraction:
        """The tail is also at most the whole product, which is the better bound far out."""
        best = bounds(self._region.at, diagonal(self.product.formula)).high
        with suppress(reals.Undecided, reals.Undefined):
            if len(self._regions) == 1:
                low, high = self.span
                ends = [low, *sorted(cut for cut in cuts if low < cut < high), high]
                tail = max(self.between(*piece) for piece in pairwise(ends))
            else:
                tail = self._scale() * _above(self._at([r.ceiling() for r in self._regions]))
            best = min(best, _above(self._cofactor()) * tail)
        if is_infinite(best):
            raise Unbounded(TOO_LARGE)
        return Fraction(best)

    @cached_property
    def span(self) -> tuple[Fraction, Fraction]:
        """Holds s(x, x), for a product of one part."""
        return Fraction(self._region.range.low), _above(self._region.ceiling())

    def _between(self, low: Fraction, high: Fraction) -> Fraction:
        """At least g(x)^2 * T(s(x, x)), where s(x, x) is between these."""
        value = _above(self._of_variable, **{self._region.part.variable.name: high})
        return self._region.scale(Interval(low, high)) * value

    @cached_property
    def _of_variable(self) -> Expr:
        return self._at([self._region.part.variable])

    def _at(self, arguments: Sequence[Expr]) -> Expr:
        """The tail of the product of the parts' F, each at its argument."""
        whole = times(map(Part.of, self.product.parts, arguments))
        return tree.subtract(whole, self.product.polynomial(range(self.order + 1), arguments))

    def _cofactor(self) -> Expr:
        return self._region.above(diagonal(self.product.cofactor))

    def _scale(self) -> Fraction:
        return math.prod((region.scale() for region in self._regions), start=Fraction(1))


def _above(constant: Expr, /, **params: Fraction) -> Fraction:
    with reals.precision(_PRECISION):
        return reals.bounds(constant_value(constant, params))[1]
