"""Intervals with exact ends, and arithmetic that encloses every possible result."""

import math
from dataclasses import dataclass
from fractions import Fraction

from kernelproof.formula.numbers import number_text

End = Fraction | float  # the only floats are -inf and inf


@dataclass(frozen=True)
class Interval:
    low: End = -math.inf
    high: End = math.inf
    low_open: bool = False
    high_open: bool = False

    def __post_init__(self) -> None:
        for end in ("low", "high"):
            value = getattr(self, end)
            if is_infinite(value):
                object.__setattr__(self, end + "_open", True)
            elif not isinstance(value, Fraction):
                object.__setattr__(self, end, Fraction(value))

    @classmethod
    def point(cls, value: Fraction | int) -> "Interval":
        return cls(value, value)

    @property
    def is_empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and (self.low_open or self.high_open))

    @property
    def only_value(self) -> Fraction | None:
        return Fraction(self.low) if self.low == self.high and not self.is_empty else None

    @property
    def signs(self) -> frozenset[int]:
        """The signs of its members."""
        present = {-1: self.low < 0, 0: 0 in self, 1: self.high > 0}
        return frozenset(sign for sign, found in present.items() if found)

    def __contains__(self, value: Fraction | int) -> bool:
        above = value > self.low if self.low_open else value >= self.low
        return above and (value < self.high if self.high_open else value <= self.high)

    def within(self, other: "Interval") -> bool:
        return self & other == self

    def __and__(self, other: "Interval") -> "Interval":
        low, low_open = max((self.low, self.low_open), (other.low, other.low_open))
        high, closed = min((self.high, not self.high_open), (other.high, not other.high_open))
        return Interval(low, high, low_open, not closed)

    def __or__(self, other: "Interval") -> "Interval":
        """The smallest interval that holds both."""
        return _hull(self._ends() + other._ends())

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low, self.high_open, self.low_open)

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(
            _plus(self.low, other.low),
            _plus(self.high, other.high),
            self.low_open or other.low_open,
            self.high_open or other.high_open,
        )

    def __mul__(self, other: "Interval") -> "Interval":
        return _hull([_times(a, b) for a in self._ends() for b in other._ends()])

    def __abs__(self) -> "Interval":
        if self.low >= 0:
            return self
        return -self if self.high <= 0 else (self | -self) & NONNEGATIVE

    def reciprocal(self) -> "Interval":
        """Encloses 1/t for its members other than 0."""
        if self.high <= 0 and self.low < 0:
            return -(-self).reciprocal()
        if self.low < 0 or self.high == 0:
            return REALS
        return Interval(
            0 if is_infinite(self.high) else 1 / self.high,
            math.inf if self.low == 0 else 1 / self.low,
            self.high_open,
            self.low_open,
        )

    def integers(self) -> "Interval":
        """The smallest interval that holds the same whole numbers."""
        low, high = self.low, self.high
        if not is_infinite(low):
            low = math.floor(low) + 1 if self.low_open else math.ceil(low)
        if not is_infinite(high):
            high = math.ceil(high) - 1 if self.high_open else math.floor(high)
        return Interval(low, high)

    def __str__(self) -> str:
        low, high = (
            str(end) if is_infinite(end) else number_text(Fraction(end))
            for end in (self.low, self.high)
        )
        return f"{'(' if self.low_open else '['}{low},{high}{')' if self.high_open else ']'}"

    def _ends(self) -> list[tuple[End, bool]]:
        return [(self.low, self.low_open), (self.high, self.high_open)]


def is_infinite(end: End) -> bool:
    return isinstance(end, float) and math.isinf(end)


def _plus(a: End, b: End) -> End:
    # Mixing in a float would convert the fraction, which can overflow.
    return a if is_infinite(a) else b if is_infinite(b) else a + b


def _times(first: tuple[End, bool], second: tuple[End, bool]) -> tuple[End, bool]:
    (a, a_open), (b, b_open) = first, second
    if a == 0 or b == 0:
        attained = (a == 0 and not a_open) or (b == 0 and not b_open)
        return Fraction(0), not attained
    if is_infinite(a) or is_infinite(b):
        return (math.inf if (a > 0) == (b > 0) else -math.inf), True
    return a * b, a_open or b_open


def _hull(ends: list[tuple[End, bool]]) -> Interval:
    low, low_open = min(ends)
    high, closed = max((value, not is_open) for value, is_open in ends)
    return Interval(low, high, low_open, not closed)


REALS = Interval()
NONNEGATIVE = Interval(0)
POSITIVE = Interval(0, low_open=True)
UNIT = Interval(-1, 1)
OPEN_UNIT = Interval(-1, 1, True, True)
