"""Decide exactly whether a rational polynomial is nonnegative on an interval."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count, pairwise

from flint import fmpq_poly

from kernelproof.formula.interval import End, Interval, is_infinite
from kernelproof.formula.reals import rational


def is_nonnegative_polynomial(coefficients: Sequence[Fraction], interval: Interval) -> bool:
    """It is, if it changes sign nowhere inside (Sturm's theorem) and is positive somewhere."""
    polynomial = fmpq_poly([rational(c) for c in coefficients])
    if polynomial.degree() < 0:
        return True
    for factor, multiplicity in polynomial.factor()[1]:
        if multiplicity % 2 and _has_root_inside(factor, interval):
            return False
    inside = (_inner_point(interval, Fraction(1, k)) for k in count(2))
    values = (polynomial(rational(point)) for point in inside)
    if interval.only_value is not None:
        return bool(next(values) >= 0)
    return bool(next(value for value in values if value != 0) > 0)


def _has_root_inside(irreducible: fmpq_poly, interval: Interval) -> bool:
    if irreducible.degree() == 1:
        low, high = (_sign_at(irreducible, end) for end in (interval.low, interval.high))
        return low * high < 0
    # Of higher degree it has no rational root, so none at an end.
    chain = [irreducible, irreducible.derivative()]
    while chain[-1].degree() > 0:
        chain.append(-(chain[-2] % chain[-1]))
    return _sign_changes(chain, interval.low) != _sign_changes(chain, interval.high)


def _sign_changes(chain: list[fmpq_poly], end: End) -> int:
    signs = [sign for part in chain if (sign := _sign_at(part, end))]
    return sum(a != b for a, b in pairwise(signs))


def _sign_at(polynomial: fmpq_poly, end: End) -> int:
    if is_infinite(end):
        degree = polynomial.degree()
        value = polynomial[degree] * (1 if end > 0 else (-1) ** degree)
    else:
        value = polynomial(rational(Fraction(end)))
    return int(value > 0) - int(value < 0)


def _inner_point(interval: Interval, share: Fraction) -> Fraction:
    low, high = interval.low, interval.high
    if is_infinite(low):
        low = Fraction(0) if is_infinite(high) else high - 1
    if is_infinite(high):
        high = low + 1
    return Fraction(low) + share * Fraction(high - low)
