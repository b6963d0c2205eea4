"""Find a sharp and short bound on what a truncated series leaves out, for the checker to accept."""

import heapq
import math
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from fractions import Fraction

from kernelproof.errors import InputError
from kernelproof.formula import reals, tree
from kernelproof.formula.domain import SIMPLEX, SPHERE, Domain
from kernelproof.formula.interval import Interval
from kernelproof.formula.numbers import number_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.region import Unbounded
from kernelproof.logic.maps.remainder import TOO_LARGE, Cuts, Remainder, Tail
from kernelproof.logic.maps.series import Series

_BISECTIONS = 40
_STALLED = Fraction(9999, 10000)  # of a piece's bound: a split that leaves more is the last
_UPWARDS = Context(prec=3, rounding=ROUND_CEILING)


class NoBound(InputError):
    """No finite bound was shown within this radius."""


@dataclass(frozen=True)
class Bound:
    """On |k(x, z) - φ(x)·φ(z)| for norm(x), norm(z) <= radius. With symbols there is no `value`."""

    radius: Fraction
    formula: Expr
    value: float | None


def error_bound(series: Series, order: int, radius: Fraction) -> Bound:
    _require_points(series.claim.domain, radius)
    has_symbols = any(tree.parameters(product.formula) for product in series.products)
    try:
        remainder = Remainder(series, order, radius)
        if has_symbols:
            return Bound(radius, remainder.formula(), None)
        cuts = list(map(_cuts, remainder.tails))
        rounded, value = _rounded_up(remainder.largest(cuts))
        remainder.require_at_most(min(rounded, Fraction(value)), cuts)
    except Unbounded as cause:
        advice = "give a smaller radius" + ", or give the parameters values" * has_symbols
        raise NoBound(
            f"no error bound within radius {number_text(radius)}: {cause}; {advice}"
        ) from None
    return Bound(radius, tree.number(rounded), value)


def _require_points(domain: Domain, radius: Fraction) -> None:
    near = domain.cut_to(Interval(-radius, radius)).factors
    if any(f.coordinates.is_empty for f in near) or sum(map(_least_square, near)) > radius**2:
        raise NoBound(
            f"no point of {domain} lies within the radius {number_text(radius)}; give a larger one"
        )


def _least_square(domain: Domain) -> Fraction:
    """At most the squared length of any of its points."""
    size = domain.least_dimension
    of_shape = {SPHERE: Fraction(1), SIMPLEX: Fraction(1, size)}
    return of_shape.get(domain.shape, Fraction(abs(domain.coordinates).low) ** 2 * size)


def _rounded_up(total: Fraction) -> tuple[Fraction, float]:
    rounded = Fraction(_UPWARDS.divide(total.numerator, total.denominator))
    if rounded > 1e300:
        raise Unbounded(TOO_LARGE)
    value = float(rounded)
    return rounded, value if value >= total else math.nextafter(value, math.inf)


def _cuts(tail: Tail) -> Cuts:
    """Split the range of s(x, x) where the bound is worst, since g often falls as s grows."""
    cuts: list[Fraction] = []
    if len(tail.product.parts) > 1 or not tail.product.parts[0].factor.inputs:
        return cuts
    with suppress(reals.Undecided, reals.Undefined):
        low, high = tail.span
        pieces = [(-tail.between(low, high), low, high)]
        for _ in range(_BISECTIONS if low < high else 0):
            worst, low, high = heapq.heappop(pieces)
            cuts.append(middle := (low + high) / 2)
            halves = [(-tail.between(*ends), *ends) for ends in ((low, middle), (middle, high))]
            for half in halves:
                heapq.heappush(pieces, half)
            if min(halves)[0] <= worst * _STALLED:
                break
    return cuts
