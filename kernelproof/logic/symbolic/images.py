"""Intervals that enclose a function's values on intervals of arguments, where it is defined."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce

from flint import arb

from kernelproof.formula import reals
from kernelproof.formula.exact import apply_exact
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.interval import (
    NONNEGATIVE,
    REALS,
    UNIT,
    End,
    Interval,
    is_infinite,
)

_BITS = 96


def enclose(compute: Callable[[], reals.Real]) -> Interval:
    try:
        with reals.precision(_BITS):
            return Interval(*reals.bounds(compute()))
    except (reals.Undefined, reals.Undecided):
        return REALS


PI_RANGE, E_RANGE = enclose(arb.pi), enclose(arb.const_e)


def image(name: str, args: Sequence[Interval]) -> Interval:
    function = FUNCTIONS[name]
    if function.arity == 2 and len(args) > 2:
        return reduce(lambda a, b: image(name, [a, b]), args)
    if len(args) != function.arity:
        return args[0] if name in ("+", "*") else REALS
    first, last = args[0], args[-1] & function.accepts
    if last.is_empty:
        return function.image
    match name:
        case "+":
            return first + last
        case "*":
            return first * last
        case "/":
            return first * last.reciprocal()
        case "^":
            return power_image(first, last)
        case "neg":
            return -last
        case "abs":
            return abs(last)
        case "max":
            above = Interval(first.low, low_open=first.low_open)
            return (first | last) & above & Interval(last.low, low_open=last.low_open)
        case "min":
            return -image("max", [-first, -last])
        case "sign":
            return Interval(min(last.signs), max(last.signs))
        case "floor":
            return (last + Interval(-1, 0, low_open=True)).integers()
        case "cosh":
            return _rising(name, abs(last)) & function.image
        case "sin" | "cos":
            return _wave(name, last)
        case "tan" if 0 not in _wave("cos", last):
            return _rising(name, last)
        case "mod":
            hull = Interval.point(0) | last
            return Interval(hull.low, hull.high, hull.low < 0, hull.high > 0)
    result = function.image
    for bound in function.bounds:
        if all(map(Interval.within, args, bound.arguments)):
            result &= bound.values
    if function.trend == "rising":
        return _rising(name, last) & result
    if function.trend == "falling":
        ends = _at(name, last.high).low, _at(name, last.low).high
        return Interval(*ends, last.high_open, last.low_open) & result
    point = [arg.only_value for arg in args if arg.only_value is not None]
    return _at(name, *point) & result if len(point) == len(args) else result


@lru_cache(maxsize=4096)
def power_image(base: Interval, exponent: Interval) -> Interval:
    value = exponent.only_value
    if value is None:
        return _varying_power(base, exponent)
    if value == 0:
        return Interval.point(1)
    if value < 0:
        return power_image(base, -exponent).reciprocal()
    if value.denominator > 1 or value.numerator % 2 == 0:
        base = base & NONNEGATIVE if value.denominator > 1 else abs(base)
    if base.is_empty:
        return REALS
    result = _rising("^", base, value)
    return result & _same_signs(base)


def _varying_power(base: Interval, exponent: Interval) -> Interval:
    if base.low < 0:
        return REALS
    if base.high == 0:
        return Interval(0, 1)
    result = image("exp", [image("log", [base]) * exponent])
    return result | Interval(0, int(0 in exponent)) if 0 in base else result


def _same_signs(interval: Interval) -> Interval:
    signs = interval.signs
    low, high = (side * math.inf if side in signs else 0 for side in (-1, 1))
    return Interval(low, high, 0 not in signs, 0 not in signs)


@lru_cache(maxsize=4096)
def _at(name: str, end: End, *more: Fraction) -> Interval:
    if is_infinite(end):
        return REALS
    args = [reals.rational(Fraction(arg)) for arg in (end, *more)]
    return enclose(lambda: apply_exact(name, args))


def _rising(name: str, interval: Interval, *more: Fraction) -> Interval:
    """For a strictly increasing function, an open end stays open."""
    low, high = _at(name, interval.low, *more).low, _at(name, interval.high, *more).high
    return Interval(low, high, interval.low_open, interval.high_open)


def _wave(name: str, interval: Interval) -> Interval:
    """The ends' values, and +1 or -1 for each peak that may lie between them."""
    turns = interval * PI_RANGE.reciprocal() + Interval.point(Fraction(-(name == "sin"), 2))
    peaks = Interval(turns.low, turns.high).integers()
    if is_infinite(peaks.low) or is_infinite(peaks.high) or peaks.high > peaks.low:
        return UNIT
    result = _at(name, interval.low) | _at(name, interval.high)
    if not peaks.is_empty:
        return (result | Interval.point(-1 if peaks.low % 2 else 1)) & UNIT
    # With no peak it is strictly monotone, so it takes the ends' values only at the ends.
    is_open = interval.low_open and interval.high_open
    return Interval(result.low, result.high, is_open, is_open) & UNIT
