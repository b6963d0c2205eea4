"""Expansions in a small positive t, with exponents that may depend on parameters."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from kernelproof.errors import EvidenceError
from kernelproof.logic.context import Context, Signs
from kernelproof.logic.ranges.signs import Doubt
from kernelproof.logic.symbolic.factoring import collect
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.poly import ONE, ZERO, Poly, of, symbol, total
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import is_nonnegative

LOG = symbol("the logarithm of 1/t")


class NoExpansion(EvidenceError):
    def __init__(self) -> None:
        super().__init__("a formula is not shown to have an expansion")


class TooFewTerms(NoExpansion):
    """What is left out may be as large as what is known."""


@dataclass(frozen=True)
class Series:
    """The sum of c*t^e over `terms`, plus at most t^e times a power of log(t) for each of `errors`.

    A coefficient is a polynomial in `LOG`. The bounds need not be uniform in the parameters.
    """

    terms: Mapping[Poly, Poly]
    errors: tuple[Poly, ...] = ()

    def times(self, factor: Poly, exponent: Poly = ZERO) -> "Series":
        terms = {e + exponent: c * factor for e, c in self.terms.items() if factor}
        return Series(terms, tuple(e + exponent for e in self.errors))

    @property
    def is_zero(self) -> bool:
        return not self.terms and not self.errors


def fixed(value: Poly) -> Series:
    return Series({ZERO: value} if value else {})


BOUNDED = Series({}, (ZERO,))


@dataclass(frozen=True)
class Arithmetic:
    """`signs_of` judges constants, for all values of the parameters at once."""

    at: Context
    signs_of: Callable[[Poly], Signs]

    def sign_of(self, value: Poly) -> int:
        if len(possible := self.signs_of(value)) != 1:
            raise Doubt(value)
        return min(possible)

    def add(self, *parts: Series) -> Series:
        terms = defaultdict(list)
        for part in parts:
            for e, c in part.terms.items():
                terms[e].append(c)
        errors = self._least(e for part in parts for e in part.errors)
        sums = {e: total(cs) for e, cs in terms.items() if not self._is_lost(e, errors)}
        return Series({e: c for e, c in sums.items() if c}, errors)

    def multiply(self, first: Series, second: Series) -> Series:
        errors = self._least(
            e + f
            for one, other in ((first, second), (second, first))
            for e in one.errors
            for f in self._least([*other.terms, *other.errors])
        )
        products = (
            Series({e + f: c * d})
            for e, c in first.terms.items()
            for f, d in second.terms.items()
            if not self._is_lost(e + f, errors)
        )
        return self.add(Series({}, errors), *products)

    def composed(self, coefficients: Sequence[Poly], small: Series) -> Series:
        """The analytic function with these first Taylor coefficients, of what tends to 0."""
        for exponent in (*small.terms, *small.errors):
            if self.sign_of(exponent) <= 0:
                raise TooFewTerms if exponent in small.errors else NoExpansion
        result = BOUNDED
        for coefficient in reversed(coefficients):
            result = self.add(self.multiply(result, small), fixed(coefficient))
        return result

    def first_term(self, series: Series) -> tuple[Poly, Poly]:
        """The exponent and coefficient of a term that is of a lower order than all the rest."""
        terms = dict(series.terms)
        while terms and is_zero(self.at, terms[self._least(terms)[0]]):
            del terms[self._least(terms)[0]]
        if not terms:
            raise TooFewTerms
        first = self._least(terms)[0]
        for other in (e for e in terms if e != first):
            if self.sign_of(other - first) <= 0:
                raise NoExpansion
        if any(self.sign_of(error - first) <= 0 for error in series.errors):
            raise TooFewTerms
        return first, terms[first]

    def sign(self, series: Series) -> int:
        """For all small enough t."""
        if not series.errors and all(is_zero(self.at, c) for c in series.terms.values()):
            return 0
        by_logs = collect(self.first_term(series)[1], lambda factor: factor[0] == LOG)
        highest = max(by_logs, key=lambda logs: (logs[0][1].whole or 0) if logs else 0)
        if sign := self.sign_of(by_logs[highest]):
            return sign
        raise NoExpansion

    def factored(self, series: Series) -> tuple[Poly, Poly, Series]:
        """(c, e, h) with the series c*t^e*(1 + h), where c is not 0 and h tends to 0."""
        e, c = self.first_term(series)
        if c.has(LOG) or not self.sign_of(c):
            raise NoExpansion
        rest = {f: d for f, d in series.terms.items() if f != e and not is_zero(self.at, d)}
        return c, e, Series(rest, series.errors).times(power(self.at, c, -ONE), -e)

    def split(self, series: Series) -> tuple[Poly, Series]:
        """Its constant term, and the rest."""
        if (value := series.terms.get(ZERO, ZERO)).has(LOG):
            raise NoExpansion
        return value, Series({e: c for e, c in series.terms.items() if e}, series.errors)

    def log_of_t(self, multiple: Poly) -> Series:
        return fixed(-of(LOG) * multiple)

    def _is_lost(self, exponent: Poly, errors: Iterable[Poly]) -> bool:
        return any(is_nonnegative(self.at, exponent - error) for error in errors)

    def _least(self, exponents: Iterable[Poly]) -> tuple[Poly, ...]:
        """Without those that are never below another."""
        kept: list[Poly] = []
        for e in dict.fromkeys(exponents):
            if not self._is_lost(e, kept):
                kept = [*(other for other in kept if not self._is_lost(other, [e])), e]
        return tuple(kept)
