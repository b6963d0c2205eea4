"""Exact numbers to and from text and Python values."""

import math
import numbers
import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from flint import fmpz

from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.limits import MAX_DIGITS

DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_EXACT = re.compile(rf"[-+]?(?:[0-9]+/0*[1-9][0-9]*|{DECIMAL})")


def read_number(text: str) -> Fraction:
    """The exact value of a decimal or a fraction of whole numbers."""
    text = text.strip().replace("−", "-")
    if len(text) > MAX_DIGITS:
        raise InputError(f"a number has more than {MAX_DIGITS} digits")
    if not _EXACT.fullmatch(text):
        raise InputError(f"{text[:40]!r} is not a decimal number or a fraction")
    exponent = text.lower().partition("e")[2]
    if exponent and abs(int(exponent)) > MAX_DIGITS:
        raise InputError(f"the exponent of {text[:40]} is beyond ±{MAX_DIGITS}")
    return Fraction(text)


@lru_cache(maxsize=1024)
def number_text(value: Fraction | int) -> str:
    """Exact text: a decimal where one exists, otherwise a fraction."""
    value = Fraction(value)
    # flint prints whole numbers of any length, where Python refuses beyond 4,300 digits.
    if not tree.is_decimal(value):
        return f"{fmpz(value.numerator)}/{fmpz(value.denominator)}"
    places = value.denominator.bit_length() - 1  # at least as many as it has
    digits = str(fmpz(abs(value.numerator) * 10**places // value.denominator))
    spare = min(places, len(digits) - len(digits.rstrip("0")))
    sign, digits, places = "-" if value < 0 else "", digits[: len(digits) - spare], places - spare
    if places == 0:
        head = digits.rstrip("0")
        zeros = len(digits) - len(head)
        return f"{sign}{head}e{zeros}" if zeros > 12 else sign + digits
    if places - len(digits) > 6:
        return f"{sign}{digits}e-{places}"
    digits = digits.rjust(places + 1, "0")
    return f"{sign}{digits[:-places]}.{digits[-places:]}"


def distinct(values: Iterable[Fraction]) -> Iterable[Fraction]:
    """Each object once. A long point repeats a few, and comparing fractions is slow."""
    return {id(value): value for value in values}.values()


def exact_number(value: object, name: str = "the value") -> Fraction:
    """A Python number as a fraction. A float stands for its shortest decimal: 0.1 is 1/10."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InputError(f"{name} must be a real number, not {type(value).__name__}")
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if not math.isfinite(value):
        raise InputError(f"{name} must be finite, not {value}")
    return Fraction(str(value))


def plain_number(value: Fraction) -> int | float | Fraction:
    """The most familiar Python number that `exact_number` reads as this value."""
    if value.denominator == 1:
        return int(value)
    is_float = abs(value) < 2**53 and exact_number(float(value)) == value
    return float(value) if is_float else value


def number_expr(value: object, name: str = "the value") -> tree.Expr:
    """Like `exact_number`, as a tree, with the floats nearest to pi and e read as those."""
    if isinstance(value, float) and value in (math.pi, math.e):
        return tree.PI if value == math.pi else tree.E
    return tree.number(exact_number(value, name))
