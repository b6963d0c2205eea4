"""The circular functions, and their inverses."""

import math

from kernelproof.tiles.functions import coefficients
from kernelproof.tiles.functions.vectors import ByPrecision, Vector

# Beyond this, an angle's quarter turns are too many to be taken off exactly, and the values of
# `sin`, `cos`, `tan` and `sinc` mean nothing.
LARGEST_ANGLE = ByPrecision(6e3, 1.6e6)
# pi/2 in parts. All but the last are so short that their products with those counts are exact.
_QUARTER_TURN = ByPrecision(
    (1.5703125, 4.837512969970703e-4, 7.549533620476723e-8, 2.5633440682570896e-12),
    (1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21),
)


def sin(t: Vector) -> Vector:
    return _wave(t, 0)


def cos(t: Vector) -> Vector:
    return _wave(t, 1)


def sinc(t: Vector) -> Vector:
    return (sin(t) / t).unless(t.equals(0), 1)


def tan(t: Vector) -> Vector:
    sine, cosine, quarters = _in_first_quadrant(t, 0)
    is_odd = quarters.bit_as_sign(0).has_sign()
    return sine.unless(is_odd, -cosine) / cosine.unless(is_odd, sine)


def asin(t: Vector) -> Vector:
    angle = _small_asin(t)
    return angle.unless(abs(t) > 0.5, angle.times_plus(-2, math.pi / 2)).times_sign_of(t)


def acos(t: Vector) -> Vector:
    angle = _small_asin(t).times_sign_of(t)
    near_end = angle.times_plus(2, t.filled(0).unless(t < 0, math.pi))
    return (math.pi / 2 - angle).unless(abs(t) > 0.5, near_end)


def atan(t: Vector) -> Vector:
    size = abs(t)
    angle = _odd((1 / size).at_most(size), coefficients.ATAN)
    return angle.unless(size > 1, math.pi / 2 - angle).times_sign_of(t)


def _wave(t: Vector, ahead: int) -> Vector:
    """The sine, so many quarter turns ahead."""
    sine, cosine, quarters = _in_first_quadrant(t, ahead)
    value = sine.unless(quarters.bit_as_sign(0).has_sign(), cosine)
    return value.times_sign_of(quarters.bit_as_sign(1))


def _in_first_quadrant(t: Vector, ahead: int) -> tuple[Vector, Vector, Vector]:
    """The sine and cosine of t - k*pi/2 for the nearest k, and k + ahead in the low bits."""
    whole, quarters = t.rounded(2 / math.pi, ahead)
    for part in t.pick(_QUARTER_TURN):
        t = whole.times_plus(-part, t)
    square = t * t
    cosine = square.times_plus(square.polynomial(coefficients.COS), 1)
    return _odd(t, coefficients.SIN), cosine, quarters


def _small_asin(t: Vector) -> Vector:
    """asin(|t|) up to 1/2, and acos(|t|)/2 from there on."""
    size = abs(t)
    is_large = size > 0.5
    square = (t * t).unless(is_large, size.times_plus(-0.5, 0.5))
    sine = size.unless(is_large, square.call("sqrt"))
    return (sine * square).times_plus(square.polynomial(coefficients.ASIN), sine)


def _odd(t: Vector, polynomial: ByPrecision[tuple[float, ...]]) -> Vector:
    square = t * t
    return (t * square).times_plus(square.polynomial(polynomial), t)
