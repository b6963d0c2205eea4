"""Rigorous real arithmetic: rationals, then signed square roots of rationals, then balls.

Values stay exact for as long as they can, because a ball can never show that two numbers are
equal, and formulas need that on the diagonal: acos(dot(x,x)/(norm(x)*norm(x))) is exactly 0.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, ctx, fmpq, fmpz

from kernelproof.budget import check_clock

_MAX_EXACT_BITS = 20_000
_PRECISION_LOCK = threading.RLock()
_PATIENCE = 0.05  # seconds between looks at the clock, while another thread has the lock


class Undefined(ArithmeticError):
    """There certainly is no real value."""


class Undecided(ArithmeticError):
    """The balls are too wide to tell. More precision may help."""


@dataclass(frozen=True)
class Surd:
    """The irrational number sign * sqrt(square)."""

    sign: int
    square: fmpq


Real = fmpq | Surd | arb


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Set the working precision, which flint shares between all threads."""
    while not _PRECISION_LOCK.acquire(timeout=_PATIENCE):
        check_clock()
    try:
        with ctx.workprec(bits):
            yield
    finally:
        _PRECISION_LOCK.release()


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def to_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def ball(value: Real) -> arb:
    if isinstance(value, Surd):
        return value.sign * arb(value.square).sqrt()
    return value if isinstance(value, arb) else arb(value)


def settle(value: arb) -> Real:
    """Check a ball that flint returned, since it signals failure by nan. Exact ones turn back."""
    if not value.is_finite():
        raise Undecided("a value is too large or too close to a singularity")
    if value.is_exact():
        mantissa, exponent = value.man_exp()
        if abs(exponent) < _MAX_EXACT_BITS:
            return fmpq(mantissa) * fmpq(2) ** int(exponent)
    return value


def bounds(value: Real) -> tuple[Fraction, Fraction]:
    """Rationals below and above."""
    enclosure = ball(value)
    ends = [value] * 2 if isinstance(value, fmpq) else [enclosure.lower(), enclosure.upper()]
    low, high = (settle(end) if isinstance(end, arb) else end for end in ends)
    if not (isinstance(low, fmpq) and isinstance(high, fmpq)):
        raise Undecided("a value is too large or too small to write as a fraction")
    return to_fraction(low), to_fraction(high)


def sign(value: Real) -> int:
    if isinstance(value, Surd):
        return value.sign
    if value > 0:
        return 1
    if value < 0:
        return -1
    if isinstance(value, fmpq) or value.is_zero():
        return 0
    raise Undecided("a value is too close to zero to tell its sign")


def compare(a: Real, b: Real) -> int:
    """The sign of a - b."""
    if isinstance(a, arb) or isinstance(b, arb):
        return sign(ball(a) - ball(b))
    return sign(sign(a) * _square(a) - sign(b) * _square(b))


def whole(value: Real) -> int | None:
    """The value as an int, or None if it certainly is not a whole number."""
    if isinstance(value, fmpq):
        return int(value.p) if value.q == 1 else None
    if isinstance(value, arb) and value.contains_integer():
        raise Undecided("a value is too close to a whole number to tell")
    return None


def negate(value: Real) -> Real:
    return Surd(-value.sign, value.square) if isinstance(value, Surd) else -value


def absolute(value: Real) -> Real:
    if isinstance(value, arb):
        return abs(value)
    return negate(value) if sign(value) < 0 else value


def add(a: Real, b: Real) -> Real:
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        return _bounded(a + b)
    if _is_zero(a) or _is_zero(b):
        return b if _is_zero(a) else a
    if isinstance(a, Surd) and isinstance(b, Surd):
        ratio = divide(b, a)
        if isinstance(ratio, fmpq):
            return multiply(a, ratio + 1)
    return settle(ball(a) + ball(b))


def multiply(a: Real, b: Real) -> Real:
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        return _bounded(a * b)
    if isinstance(a, arb) or isinstance(b, arb):
        return settle(ball(a) * ball(b))
    root = sqrt(_bounded(_square(a) * _square(b)))
    return root if sign(a) == sign(b) else negate(root)


def divide(a: Real, b: Real) -> Real:
    if sign(b) == 0:
        raise Undefined("division by zero")
    if isinstance(b, Surd):
        return multiply(a, Surd(b.sign, 1 / b.square))
    return multiply(a, settle(1 / b) if isinstance(b, arb) else 1 / b)


def sqrt(value: Real) -> Real:
    if sign(value) < 0:
        raise Undefined("the square root of a negative number")
    if not isinstance(value, fmpq):
        return settle(ball(value).sqrt())
    root = _exact_root(value, 2)
    return Surd(1, value) if root is None else root


def power(base: Real, exponent: Real) -> Real:
    if isinstance(exponent, fmpq) and exponent.q == 1:
        return _whole_power(base, int(exponent.p))
    if sign(base) == 0:
        if sign(exponent) < 0:
            raise Undefined("zero to a negative power")
        return fmpq(int(sign(exponent) == 0))
    if sign(base) < 0 and whole(exponent) is None:
        raise Undefined("a negative number to a power that is not whole")
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= 64:
        root = sqrt(base) if exponent.q == 2 else _exact_root(base, int(exponent.q))
        if root is not None:
            return _whole_power(root, int(exponent.p))
    return settle(ball(base) ** ball(exponent))


def _whole_power(base: Real, exponent: int) -> Real:
    if exponent < 0:
        return divide(fmpq(1), _whole_power(base, -exponent))
    if exponent.bit_length() > 256:
        raise Undecided("an exponent is too large")
    # Squaring by hand, as flint's power gives nan for a ball that is centred on zero.
    result: Real = fmpq(1)
    for bit in f"{exponent:b}":
        result = multiply(result, result)
        if bit == "1":
            result = multiply(result, base)
    return result


def _exact_root(value: fmpq, degree: int) -> fmpq | None:
    top, bottom = fmpz(value.p).root(degree), fmpz(value.q).root(degree)
    return fmpq(top, bottom) if top**degree == value.p and bottom**degree == value.q else None


def _bounded(value: fmpq) -> Real:
    return value if value.height_bits() < _MAX_EXACT_BITS else arb(value)


def _square(value: fmpq | Surd) -> fmpq:
    return value.square if isinstance(value, Surd) else value * value


def _is_zero(value: Real) -> bool:
    return isinstance(value, fmpq) and value == 0
