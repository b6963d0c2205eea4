"""Elementary functions for compiled code.

A library call stops a loop from vectorising, so exp and log, which most kernels need, are
polynomials here.
"""

import math
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from kernelproof.tiles import lanes
from kernelproof.tiles.code import Op, Reals
from kernelproof.tiles.jit import compiled

_LOG2_E = 1.4426950408889634
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
# Adding one of these leaves the nearest integer k in the low bits, as the exponent of 2^(k-1).
_ROUNDER, _ROUGH_ROUNDER = 1.5 * 2.0**52 + 1022, 1.5 * 2.0**23 + 126
# 2*exp(t) for |t| <= log(2)/2, to 2e-16, highest power first. The 2 lets k reach 1024.
_EXP_SERIES = tuple(2 / math.factorial(power) for power in range(12, -1, -1))
# 2*2^t for |t| <= 1/2, to 1e-7.
_ROUGH_SERIES = tuple(
    2 * Chebyshev.interpolate(np.exp2, 5, (-0.5, 0.5)).convert(kind=Polynomial).coef[::-1]
)
# log((1 + s)/(1 - s)) = 2s + s^3 * (this, in s^2), for |s| < 0.172.
_LOG_SERIES = tuple(2 / (2 * power + 3) for power in range(10))
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@compiled()
def exponentials(v: Reals, source: int, scale: float, shift: float, target: int) -> None:
    """v[target] = exp(scale * v[source] + shift), in the precision of `v`."""
    like = lanes.two_lines(v)
    for j in range(0, v.shape[1], lanes.count(like)):
        t = lanes.load(like, v, source, j)
        if not lanes.are_rough(like):
            t = _exp(lanes.multiply_add(t, scale, shift))
        else:
            t = _rough_exp2(lanes.multiply_add(t, scale * _LOG2_E, shift * _LOG2_E))
        lanes.store(t, v, target, j)


@compiled(inline=True)
def _exp(t: Any) -> Any:
    t = lanes.minimum(710.0, lanes.maximum(-708.5, t))  # at which the result is 0, and inf
    shifted = lanes.multiply_add(t, _LOG2_E, _ROUNDER)
    whole = lanes.subtract(shifted, _ROUNDER)
    rest = lanes.multiply_add(whole, -_LN2_LOW, lanes.multiply_add(whole, -_LN2_HIGH, t))
    return lanes.multiply(_polynomial(_EXP_SERIES, rest), lanes.low_bits_as_exponent(shifted))


@compiled(inline=True)
def _rough_exp2(t: Any) -> Any:
    t = lanes.minimum(129.0, lanes.maximum(-80.0, t))  # subnormal numbers would be slow
    shifted = lanes.add(t, _ROUGH_ROUNDER)
    rest = lanes.subtract(t, lanes.subtract(shifted, _ROUGH_ROUNDER))
    return lanes.multiply(_polynomial(_ROUGH_SERIES, rest), lanes.low_bits_as_exponent(shifted))


@compiled(inline=True)
def _polynomial(coefficients: tuple[float, ...], t: Any) -> Any:
    total = lanes.multiply_add(t, coefficients[0], coefficients[1])
    for k in range(2, len(coefficients)):
        total = lanes.multiply_add(total, t, coefficients[k])
    return total


@compiled("contract")
def log(t: float) -> float:
    """nan unless t > 0."""
    subnormal = t < 1e-300
    bits = np.float64(t * 2.0**64 if subnormal else t).view(np.int64)
    whole = (bits - _SQRT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (whole << 52)).view(np.float64)
    power = np.int32(whole) - (64.0 if subnormal else 0.0)
    s = (mantissa - 1) / (mantissa + 1)
    c, u = _LOG_SERIES, s * s
    u2 = u * u
    low = c[0] + c[1] * u + u2 * (c[2] + c[3] * u)
    high = c[4] + c[5] * u + u2 * (c[6] + c[7] * u + u2 * (c[8] + c[9] * u))
    value = power * _LN2_HIGH + (2 * s + (s * u * (low + u2 * u2 * high) + power * _LN2_LOW))
    return t if t == np.inf else float(value) if t > 0 else np.nan


@compiled()
def library_function(op: int, t: float, second: float) -> float:
    """`second` is the exponent of a power, or the divisor of a remainder."""
    if op == Op.POWER:
        undefined = t != t or second != second or (t == 0 and second < 0)
        return np.nan if undefined else float(t**second)
    if op == Op.MOD:
        return float(np.remainder(t, second))
    if op == Op.SIGN:
        return 1.0 if t > 0 else -1.0 if t < 0 else t
    if op == Op.FLOOR:
        return float(np.floor(t))
    if op == Op.SIN:
        return math.sin(t)
    if op == Op.COS:
        return math.cos(t)
    if op == Op.TAN:
        return math.tan(t)
    if op == Op.SINH:
        return math.sinh(t)
    if op == Op.COSH:
        return math.cosh(t)
    if op == Op.TANH:
        return math.tanh(t)
    if op == Op.ASIN:
        return math.asin(t)
    if op == Op.ACOS:
        return math.acos(t)
    if op == Op.ATAN:
        return math.atan(t)
    if op == Op.ERF:
        return math.erf(t)
    if op == Op.ERFC:
        return math.erfc(t)
    if op == Op.ASINH:
        return math.asinh(t)
    if op == Op.ACOSH:
        return math.acosh(t)
    if op == Op.ATANH:
        return math.atanh(t) if abs(t) < 1 else np.nan
    if op == Op.EXPM1:
        return math.expm1(t)
    if op == Op.LOG1P:
        return math.log1p(t) if t > -1 else np.nan
    if op == Op.SINC:
        return math.sin(t) / t if t != 0 else 1.0
    return np.nan
