"""Exact expansions in a small positive t, each with a bound on what is left out."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

from kernelproof.logic.context import Context
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.poly import ONE, ZERO, Poly, constant, total
from kernelproof.logic.symbolic.powers import power as raised
from kernelproof.logic.symbolic.signs import enclosure, is_positive, signs

Order = Fraction | float  # the only float is infinity
Power = tuple[Fraction, int]  # of t and of log(t)

CONSTANT: Power = (Fraction(0), 0)
MAX_TERMS = 24
# SLIGHT stands for an exponent that is only known to be positive. The exponents of terms are much
# further apart, so it compares with them as any small enough one would.
SLIGHT = Fraction(1, 10**18)
_MAX_DENOMINATOR = 10**6


class NoExpansion(Exception):
    """The function could not be shown to have one."""


@dataclass(frozen=True)
class Series:
    """t^shift times: the terms, plus at most a multiple of t^order times a power of log(t).

    `shift` holds the part of the exponents that depends on parameters.
    """

    terms: Mapping[Power, Poly]
    order: Order = math.inf
    shift: Poly = ZERO

    @property
    def start(self) -> Order:
        return min((exponent for exponent, _ in self.terms), default=self.order)

    @property
    def exact_constant(self) -> Poly | None:
        is_exact = self.order == math.inf and not self.shift and set(self.terms) <= {CONSTANT}
        return self.terms.get(CONSTANT, ZERO) if is_exact else None

    def times(self, factor: Poly, exponent: Poly = ZERO) -> "Series":
        """Times factor * t^exponent."""
        step = exponent.constant_term
        terms = {(e + step, k): c * factor for (e, k), c in self.terms.items()}
        return Series(terms if factor else {}, self.order + step, self.shift + exponent - step)


def fixed(value: Poly) -> Series:
    return Series({CONSTANT: value} if value else {})


T = Series({(Fraction(1), 0): ONE})
LOG_T = Series({(Fraction(0), 1): ONE})


@dataclass(frozen=True)
class Arithmetic:
    """A product keeps the exponents up to `width` beyond its first."""

    at: Context
    width: int

    def tidy(self, terms: Mapping[Power, Poly], order: Order, shift: Poly) -> Series:
        kept = sorted((p for p, c in terms.items() if c and p[0] < order), key=_by_size)
        while kept and terms[kept[0]].value is None and is_zero(self.at, terms[kept[0]]):
            kept.pop(0)
        if any(exponent.denominator > _MAX_DENOMINATOR for exponent, _ in kept):
            raise NoExpansion
        order = kept[MAX_TERMS][0] if len(kept) > MAX_TERMS else order
        return Series({power: terms[power] for power in kept if power[0] < order}, order, shift)

    def add(self, first: Series, second: Series) -> Series:
        if first.exact_constant == ZERO or second.exact_constant == ZERO:
            return second if first.exact_constant == ZERO else first
        if first.shift != second.shift:
            return self._absorbed(first, second) or self._absorbed(second, first) or _fail()
        terms = dict(first.terms)
        for power, c in second.terms.items():
            terms[power] = terms.get(power, ZERO) + c
        return self.tidy(terms, min(first.order, second.order), first.shift)

    def _absorbed(self, large: Series, small: Series) -> Series | None:
        """`large`, with `small` as part of its error, if that starts later for all parameters."""
        order = self.least(small.shift - large.shift) + small.start
        if order <= large.start:
            return None
        return self.tidy(large.terms, min(large.order, order), large.shift)

    def least(self, exponent: Poly) -> Order:
        """A lower bound."""
        bounds = enclosure(self.at, exponent)
        if is_positive(self.at, exponent) and bounds.low <= 0:
            return SLIGHT
        if math.isinf(bounds.low):
            return -math.inf
        low = Fraction(math.floor(bounds.low * 1000), 1000)
        return low + SLIGHT * (bounds.low_open or low < bounds.low)

    def multiply(self, first: Series, second: Series) -> Series:
        order = min(first.order + second.start, second.order + first.start)
        products = defaultdict(list)
        last = first.start + second.start + self.width
        self.at.budget.spend(len(first.terms) * len(second.terms))
        for (e, k), c in first.terms.items():
            for (f, m), d in second.terms.items():
                if e + f > last:
                    order = min(order, e + f)
                elif e + f < order:
                    products[e + f, k + m].append(c * d)
        terms = {power: total(parts) for power, parts in products.items()}
        return self.tidy(terms, order, first.shift + second.shift)

    def count_for(self, small: Series) -> int:
        """How many terms of a power series in `small` fill the width."""
        step = self.decay(small)
        return 2 if step < Fraction(1, 100) else min(math.ceil(self.width / step) + 2, MAX_TERMS)

    def decay(self, small: Series) -> Order:
        """A positive exponent of t that bounds it."""
        step = small.start + (self.least(small.shift) if small.shift else 0)
        return step if step > 0 else _fail()

    def composed(self, coefficients: Sequence[Poly], small: Series) -> Series:
        """The analytic function with these first Taylor coefficients, of what tends to 0."""
        result = Series({}, Fraction(0))
        self.decay(small)
        for coefficient in reversed(coefficients):
            product = self.multiply(result, small)
            if product.shift and coefficient:
                product = Series({}, self.decay(product))
            result = self.add(product, fixed(coefficient))
        return result

    def leading(self, series: Series) -> tuple[Poly, Poly, Series]:
        """(c, e, h) with the series c * t^e * (1 + h), where c is not 0 and h tends to 0."""
        exponent, logs = min(series.terms, key=_by_size, default=(Fraction(0), 1))
        if logs or 0 in signs(self.at, series.terms[exponent, 0]):
            raise NoExpansion
        c, e = series.terms[exponent, 0], series.shift + constant(exponent)
        scaled = series.times(raised(self.at, c, -ONE), -e)
        rest = {p: value for p, value in scaled.terms.items() if p != CONSTANT}
        return c, e, Series(rest, scaled.order)

    def sign(self, series: Series) -> int:
        """For all small enough t."""
        if series.exact_constant == ZERO:
            return 0
        power = min(series.terms, key=_by_size, default=None)
        possible = signs(self.at, series.terms[power]) if power else set()
        if power is None or len(possible) != 1 or 0 in possible:
            raise NoExpansion
        return min(possible) * (-1 if power[1] % 2 else 1)

    def split(self, series: Series) -> tuple[Poly, Series]:
        """Its finite limit, and the rest, which tends to 0."""
        value = ZERO if series.shift else series.terms.get(CONSTANT, ZERO)
        rest = self.add(series, fixed(-value))
        self.decay(rest)
        return value, rest


def _by_size(power: Power) -> tuple[Fraction, int]:
    return power[0], -power[1]


def _fail() -> NoReturn:
    raise NoExpansion
