"""Rigorous values of the functions whose definition has cases."""

import math
from collections.abc import Callable

from flint import acb, arb, ctx, fmpq

from kernelproof.budget import count_step
from kernelproof.formula import reals
from kernelproof.formula.limits import MAX_BESSEL_ORDER
from kernelproof.formula.reals import Real, Undecided, Undefined, ball, settle

_MAX_EXACT_FACTORIAL = 1_000
MAX_SERIES_BITS = 1_536  # beyond which one value can take seconds
_BITS_LOST_PER_UNIT = 3  # terms near e^u cancel to about e^-u
_SPARE_BITS = 32
_ONE = fmpq(1)


def minimum(a: Real, b: Real) -> Real:
    try:
        return a if reals.compare(a, b) <= 0 else b
    except Undecided:
        return settle(ball(a).min(ball(b)))


def maximum(a: Real, b: Real) -> Real:
    return reals.negate(minimum(reals.negate(a), reals.negate(b)))


def floor(value: Real) -> Real:
    if isinstance(value, fmpq):
        return fmpq(value.floor())
    return settle(ball(value).floor())


def remainder(a: Real, b: Real) -> Real:
    """It has the sign of b, as in Python."""
    return reals.add(a, reals.negate(reals.multiply(b, floor(reals.divide(a, b)))))


def sigmoid(value: Real) -> Real:
    return reals.divide(_ONE, reals.add(_ONE, settle((-ball(value)).exp())))


def exponential_integral(value: Real) -> Real:
    if reals.sign(value) == 0:
        raise Undefined("expi of 0")
    return settle(ball(value).ei())


def on_integers(function: Callable[[int, int], int]) -> Callable[[Real, Real], Real]:
    def apply(a: Real, b: Real) -> Real:
        first, second = reals.whole(a), reals.whole(b)
        if first is None or second is None:
            raise Undefined(f"{function.__name__} of a number that is not whole")
        return fmpq(function(first, second))

    return apply


def gamma(value: Real) -> Real:
    if is_pole(value):
        raise Undefined("a pole of the gamma function")
    if isinstance(value, fmpq) and value.q == 1 and value <= _MAX_EXACT_FACTORIAL:
        return fmpq(math.factorial(int(value.p) - 1))
    return settle(ball(value).gamma())


def factorial(value: Real) -> Real:
    return gamma(reals.add(value, _ONE))


def beta(a: Real, b: Real) -> Real:
    both = reals.add(a, b)
    if not is_pole(both):
        return reals.divide(reals.multiply(gamma(a), gamma(b)), gamma(both))
    if is_pole(a) or is_pole(b):
        raise Undecided("conventions differ for this value of beta")
    return fmpq(0)


def binomial(top: Real, bottom: Real) -> Real:
    """A polynomial in `top` for whole `bottom` >= 0, and otherwise a ratio of gamma functions."""
    count = reals.whole(bottom)
    if count is not None and 0 <= count <= _MAX_EXACT_FACTORIAL:
        result: Real = _ONE
        for i in range(count):
            count_step()
            factor = reals.multiply(reals.add(top, fmpq(-i)), fmpq(1, i + 1))
            result = reals.multiply(result, factor)
        return result
    if count is not None and is_pole(reals.add(top, _ONE)):
        raise Undecided("conventions differ for this binomial coefficient")
    rest = reals.add(top, reals.negate(bottom))
    inverses = ball(reals.add(bottom, _ONE)).rgamma() * ball(reals.add(rest, _ONE)).rgamma()
    return reals.multiply(factorial(top), settle(inverses))


def bessel_j(order: Real, value: Real) -> Real:
    return first_kind("besselj", lambda v, u: settle(ball(u).bessel_j(ball(v))), order, value)


def first_kind(name: str, positive: Callable[[Real, Real], Real], order: Real, value: Real) -> Real:
    """J or I on the whole line, from its values at positive arguments."""
    side = reals.sign(value)
    if side > 0:
        return positive(order, value)
    if side == 0 and reals.sign(order) >= 0:
        return fmpq(int(reals.sign(order) == 0))
    whole_order = reals.whole(order)
    if whole_order is None:
        raise Undefined(f"{name} of this order has no real value here")
    if side == 0:
        return fmpq(0)
    mirrored = positive(order, reals.negate(value))
    return reals.negate(mirrored) if whole_order % 2 else mirrored


def bessel_k(order: Real, value: Real) -> Real:
    """For a positive `value`. It falls as that grows, and rises with the size of the order.

    flint's own routine may turn to an integration that takes minutes and cannot be stopped. Series
    are quick, and exact arguments and more bits make up for their cancellation.
    """
    size, place = abs(ball(order)), ball(value)
    if not (size <= MAX_BESSEL_ORDER and place > 0):
        raise Undecided("besselk has too large an order, or an argument too close to 0")
    corners = [(size.abs_lower(), place.upper()), (size.upper(), place.lower())]
    corners = corners[: 1 if size.is_exact() and place.is_exact() else 2]
    bits = min(ctx.prec, MAX_SERIES_BITS)
    lost = _BITS_LOST_PER_UNIT * float(place) if place < bits else 0
    with reals.precision(bits + int(lost) + _SPARE_BITS):
        values = [_bessel_k_by_series(v, u) for v, u in corners]
    return settle(values[0].union(values[-1]))


def _bessel_k_by_series(v: arb, u: arb) -> arb:
    """From Tricomi's confluent hypergeometric function U."""
    tricomi = acb(2 * u).hypgeom_u(v + 0.5, 2 * v + 1).real
    return arb.pi().sqrt() * (2 * u) ** v * (-u).exp() * tricomi


def from_flint(method: str) -> Callable[[Real], Real]:
    function: Callable[[arb], arb] = getattr(arb, method)
    return lambda value: settle(function(ball(value)))


def is_pole(value: Real) -> bool:
    return reals.sign(value) <= 0 and reals.whole(value) is not None
