"""A proved bound on what a truncated series leaves out.

The terms that are left out form a kernel D, so |D(x, z)| is at most the larger of D(x, x) and
D(z, z). For one part, D(x, x) is g(x)^2 * T(s(x, x)), where the tail T of the series never falls.
For a product of parts, the tail never falls in any s, so each is taken at its largest.
"""

import heapq
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from fractions import Fraction

from kernelproof.features.constants import constant_value
from kernelproof.features.series.product import Product, Series
from kernelproof.features.series.region import Region
from kernelproof.features.series.taylor import Part
from kernelproof.formula import reals, tree
from kernelproof.formula.interval import Interval, is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.defined import bounds
from kernelproof.logic.rules.rule import diagonal
from kernelproof.prove.trees import quotient

_BISECTIONS = 40
_STALLED = Fraction(9999, 10000)  # of a piece's bound: a split that leaves more is the last
_PRECISION = 4096  # the tail is a small difference of F and its first terms
_UPWARDS = Context(prec=3, rounding=ROUND_CEILING)
_TOO_LARGE = "the bound is too large to compute"


@dataclass(frozen=True)
class Bound:
    """On |k(x, z) - φ(x)·φ(z)| for norm(x), norm(z) <= radius. With symbols there is no `value`."""

    radius: Fraction
    formula: Expr
    value: float | None


def error_bound(series: Series, order: int, radius: Fraction) -> Bound:
    tails = [_Tail(product, order, radius) for product in series.products]
    if any(tree.parameters(product.formula) for product in series.products):
        return Bound(radius, tree.add(*(tail.formula() for tail in tails)), None)
    total = sum((tail.largest() for tail in tails), Fraction(0))
    rounded = Fraction(_UPWARDS.divide(total.numerator, total.denominator))
    if rounded > 1e300:
        raise tails[0].region.refusal(_TOO_LARGE)
    value = float(rounded)
    value = value if value >= total else math.nextafter(value, math.inf)
    return Bound(radius, tree.number(rounded), value)


class _Tail:
    """What is left out of one product."""

    def __init__(self, product: Product, order: int, radius: Fraction) -> None:
        self.product, self.order = product, order
        self.regions = [Region(part, radius) for part in product.parts]
        self.region = self.regions[0]

    def formula(self) -> Expr:
        tail = self._at([region.ceiling() for region in self.regions])
        forms = self.region.part.forms
        return quotient([self._cofactor(), tree.number(self._scale()), forms.tidied(tail)])

    def largest(self) -> Fraction:
        """The tail is also at most the whole product, which is the better bound far out."""
        best = bounds(self.region.at, diagonal(self.product.formula)).high
        with suppress(reals.Undecided, reals.Undefined):
            if len(self.regions) == 1:
                tail = self._by_bisection()
            else:
                tail = self._scale() * _above(self._at([r.ceiling() for r in self.regions]))
            best = min(best, _above(self._cofactor()) * tail)
        if is_infinite(best):
            raise self.region.refusal(_TOO_LARGE)
        return Fraction(best)

    def _at(self, arguments: Sequence[Expr]) -> Expr:
        """The tail of the product of the parts' F, each at its argument."""
        whole = quotient(map(Part.at, self.product.parts, arguments))
        return tree.subtract(whole, self.product.polynomial(range(self.order + 1), arguments))

    def _cofactor(self) -> Expr:
        return self.region.above(diagonal(self.product.cofactor))

    def _scale(self) -> Fraction:
        return math.prod((region.scale() for region in self.regions), start=Fraction(1))

    def _by_bisection(self) -> Fraction:
        """Split the range of s(x, x) where the bound is worst, since g often falls as s grows."""
        region = self.region
        tail = self._at([region.part.variable])

        def piece(low: Fraction, high: Fraction) -> tuple[Fraction, Fraction, Fraction]:
            value = _above(tail, **{region.part.variable.name: high})
            return -region.scale(Interval(low, high)) * value, low, high

        low, high = Fraction(region.range.low), _above(region.ceiling())
        pieces = [piece(low, high)]
        for _ in range(_BISECTIONS if region.part.factor.inputs and low < high else 0):
            worst, low, high = heapq.heappop(pieces)
            halves = piece(low, (low + high) / 2), piece((low + high) / 2, high)
            for half in halves:
                heapq.heappush(pieces, half)
            if min(halves)[0] <= worst * _STALLED:
                break
        return -pieces[0][0]


def _above(constant: Expr, /, **params: Fraction) -> Fraction:
    with reals.precision(_PRECISION):
        return reals.bounds(constant_value(constant, params))[1]
