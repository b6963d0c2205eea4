"""Exponentials and logarithms, and the hyperbolic and error functions."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from kernelproof.tiles.functions import coefficients
from kernelproof.tiles.functions.vectors import ByPrecision, Vector

_LOG2_E = 1 / math.log(2)
# In two parts, the first of which has an exact product with any exponent.
_LN2 = ByPrecision((0.693359375, -2.12194440e-4), (0.6931471803691238, 1.9082149292705877e-10))
# 2*exp(t) for |t| <= log(2)/2, and 2*2^t for |t| <= 1/2. The 2 lets exp reach the largest float.
_DOUBLED = ByPrecision(
    2 * Chebyshev.interpolate(np.exp2, 5, (-0.5, 0.5)).convert(kind=Polynomial).coef[::-1],
    [2 * c for c in (*coefficients.EXPM1.fine, 1, 1)],
)
_OVERFLOWS = ByPrecision(89.5, 710.6)  # even cosh, from here on
_SATURATES = ByPrecision(20.0, 40.0)  # exp(-t) is lost beside 1
_TINY = ByPrecision(1e-30, 1e-290)  # a little above the subnormal numbers


def exp(t: Vector, scale: Vector, shift: Vector) -> Vector:
    """exp(scale*t + shift). Subnormal numbers would be slow, so it stops short of them."""
    if t.is_rough:
        t = t.times_plus(scale * _LOG2_E, shift * _LOG2_E).at_least(-80).at_most(129)
        whole, power = t.binary_parts(1, less=1)
        return (t - whole).polynomial(_DOUBLED) * power
    rest, power = _reduced(t.times_plus(scale, shift).at_least(-708.5).at_most(710), less=1)
    return rest.polynomial(_DOUBLED) * power


def expm1(t: Vector) -> Vector:
    value = _halved_expm1(t.at_least(-t.pick(_SATURATES)).at_most(t.pick(_OVERFLOWS)))
    return (value + value).unless(abs(t) < t.pick(_TINY), t)


def sinh(t: Vector) -> Vector:
    half = _halved_expm1(abs(t).at_most(t.pick(_OVERFLOWS)))
    value = half * (0.5 / (half + 0.5) + 1)
    return value.times_sign_of(t).unless(abs(t) < t.pick(_TINY), t)


def cosh(t: Vector) -> Vector:
    rest, quarter = _reduced(abs(t).at_most(t.pick(_OVERFLOWS)), less=2)
    half = _small_expm1(rest).times_plus(2, 2) * quarter
    return (half + 0.25 / half).at_least(1)


def tanh(t: Vector) -> Vector:
    size = abs(t)
    rest, power = _reduced((size + size).at_most(t.pick(_SATURATES)), less=0)
    grown = _small_expm1(rest).times_plus(power, power - 1)
    return (grown / (grown + 2)).times_sign_of(t)


def log(t: Vector, at_zero: Vector) -> Vector:
    is_tiny = t < t.pick(_TINY)
    mantissa, power = t.unless(is_tiny, t * 2.0**64).normalised(math.sqrt(0.5))
    power = power.unless(is_tiny, power - 64)
    s = (mantissa - 1) / (mantissa + 1)
    square, (high, low) = s * s, t.pick(_LN2)
    rest = (s * square).times_plus(square.polynomial(coefficients.ATANH), s)
    value = power.times_plus(high, rest.times_plus(2, power * low))
    return t.unless(t < math.inf, value).unless(t < 0, math.nan).unless(t.equals(0), at_zero)


def log1p(t: Vector) -> Vector:
    total = t + 1
    lost = (t - (total - 1)) / total
    return (log(total, t.filled(math.nan)) + lost).unless(t.equals(math.inf), t)


def erf(t: Vector) -> Vector:
    """1 - (1 + m)^-8 for a polynomial m, in steps that subtract nothing."""
    size = abs(t).at_most(t.pick(ByPrecision(4.0, 6.0)))
    grown = size * size.polynomial(coefficients.ERF)
    for _ in range(3):
        grown = grown.times_plus(grown, grown + grown)
    return (grown / (grown + 1)).times_sign_of(t)


def erfc(t: Vector) -> Vector:
    end = t.pick(ByPrecision(9.0, 26.5))  # of the normal numbers
    size = abs(t).at_most(end)
    # Rounding the square would cost as many units in the last place as the square is large.
    high = size.upper_half()
    rest, power = _reduced(-high * high, less=0)
    gaussian = _small_expm1((high - size).times_plus(high + size, rest)).times_plus(power, power)
    share = 1 / (size + 3)
    u = size * share
    value = u.times_plus(u.polynomial(coefficients.ERFC), 1) * (share * 3) * gaussian
    return value.unless(t < 0, 2 - value).unless(t > end, 0)


def _reduced(t: Vector, less: int) -> tuple[Vector, Vector]:
    """r and 2^(k - less), where t = k*log(2) + r."""
    whole, power = t.binary_parts(_LOG2_E, less)
    high, low = t.pick(_LN2)
    return whole.times_plus(-low, whole.times_plus(-high, t)), power


def _small_expm1(t: Vector) -> Vector:
    return (t * t).times_plus(t.polynomial(coefficients.EXPM1), t)


def _halved_expm1(t: Vector) -> Vector:
    rest, quarter = _reduced(t, less=2)
    return _small_expm1(rest).times_plus(quarter, quarter - 0.25) * 2
