"""Float values of the functions that no routine of NumPy or SciPy gives as the language means them.

Where there is no value the result is nan. Generated programs copy the routines of functions that
have no `code`, so those use no name from outside but `np`. SciPy is slow to import, and most
formulas never need it.
"""

import importlib
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.formula.limits import MAX_BESSEL_ORDER, MAX_DEGREE


@cache
def resolve(routine: str) -> Callable[..., Floats]:
    """The routine that a function's entry names."""
    module, _, name = routine.rpartition(".")
    found: Callable[..., Floats] = getattr(importlib.import_module(module or __name__), name)
    return found


def _scipy(name: str, *args: Any) -> Floats:
    return resolve(f"scipy.special.{name}")(*args)


def _is_pole(t: Floats) -> Any:
    return (t <= 0) & (t == np.floor(t))


def _moderate(parameter: Floats) -> Floats:
    """Beyond this SciPy may take minutes for one value, and cannot be stopped."""
    return np.where(abs(parameter) <= MAX_BESSEL_ORDER, parameter, np.nan)


def divide(a: Floats, b: Floats) -> Floats:
    return a / np.where(b == 0, np.nan, b)


def power(base: Floats, exponent: Floats) -> Floats:
    if exponent.size == 1 and exponent.item() > 0:
        return base ** exponent.item()
    undefined = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent < 0))
    return np.where(undefined, np.nan, base**exponent)


def relu(t: Floats) -> Floats:
    return np.maximum(t, 0)


def frac(t: Floats) -> Floats:
    return np.remainder(t, 1)


def sinc(t: Floats) -> Floats:
    return np.sinc(t / np.pi)


def gcd(a: Floats, b: Floats) -> Floats:
    usable = (a == np.floor(a)) & (b == np.floor(b)) & (abs(a) < 2**53) & (abs(b) < 2**53)
    first, second = (np.where(usable, value, 0).astype(np.int64) for value in (a, b))
    return np.where(usable, np.gcd(first, second), np.nan)


def lcm(a: Floats, b: Floats) -> Floats:
    return abs(a * b) / np.maximum(gcd(a, b), 1)


def expi(t: Floats) -> Floats:
    return np.where(t == 0, np.nan, _scipy("expi", t))


def gamma(t: Floats) -> Floats:
    return np.where(_is_pole(t), np.nan, _scipy("gamma", t))


def factorial(t: Floats) -> Floats:
    return gamma(t + 1)


def beta(a: Floats, b: Floats) -> Floats:
    return np.where(_is_pole(a) | _is_pole(b), np.nan, _scipy("beta", a, b))


def bessely(v: Floats, t: Floats) -> Floats:
    return _scipy("yv", _moderate(v), t)


def hyp1f1(a: Floats, b: Floats, t: Floats) -> Floats:
    """SciPy's time grows with abs(t) without bound, so far out the asymptotic series takes over."""
    a, b = _moderate(a), np.where(_is_pole(b), np.nan, _moderate(b))
    is_far = abs(t) > np.maximum(1e4, 8 * (abs(a) + 8) * (abs(a - b) + 8))
    result = _scipy("hyp1f1", a, b, np.where(is_far | np.isnan(a + b), 0, t)) + 0 * (a + b)
    if not is_far.any():
        return result
    total = term = np.ones(1)
    for k in range(12):
        term = term * (a + k) * (a - b + 1 + k) / (-t * (k + 1))
        total = total + term
    size = np.exp(_scipy("gammaln", b) - _scipy("gammaln", b - a) - a * np.log(abs(t)))
    sign = _scipy("gammasgn", b) * _scipy("gammasgn", b - a) * np.sign(-t) ** -a
    falling = np.where(_is_pole(b - a), 0, sign * size * total)
    overflow = _scipy("gammasgn", a) * _scipy("gammasgn", b) * np.inf
    return np.where(is_far, np.where((t < 0) | _is_pole(a), falling, overflow), result)


def hyp2f1(a: Floats, b: Floats, c: Floats, t: Floats) -> Floats:
    ends = _is_pole(a) | _is_pole(b)
    t = np.where((t > 1) & (t < 1 + 1e-5) & ~ends, 1, t)  # as far as rows may be from a sphere
    converges = (t < 1) | ((t == 1) & (c > a + b)) | ends
    return np.where(
        converges & ~_is_pole(c), _scipy("hyp2f1", *map(_moderate, (a, b, c)), t), np.nan
    )


def _of_degree(name: str) -> Callable[[Floats, Floats], Floats]:
    """SciPy uses a stable recurrence only for a degree that is given as an integer."""

    def apply(m: Floats, t: Floats) -> Floats:
        usable = _is_pole(-m) & (m <= MAX_DEGREE)
        values = _scipy(name, np.where(usable, m, 0).astype(int), t)
        return np.where(usable & ~np.isnan(t), values, np.nan)

    return apply


legendre, chebyshev, hermite = map(_of_degree, ("eval_legendre", "eval_chebyt", "eval_hermite"))


def binomial(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    from scipy.special import binom

    # SciPy has no value for a negative whole `top`; there C(a, k) = (-1)^k C(k - a - 1, k).
    reflect = (top < 0) & (top == np.floor(top)) & (bottom >= 0)
    reflected = np.power(-1.0, bottom) * binom(bottom - top - 1, bottom)
    return np.asarray(np.where(reflect, reflected, binom(top, bottom)))


def gegenbauer(m: np.ndarray, a: np.ndarray, t: np.ndarray) -> np.ndarray:
    # By the recurrence, as SciPy has no value for a <= -1/2.
    m = np.where((m % 1 == 0) & (m >= 0) & (m <= 2000), m, -1)
    before, current = 0 * a * t, 1 + 0 * a * t
    result: np.ndarray = np.where(m == 0, current, np.nan)
    for k in range(1, int(m.max(initial=0)) + 1):
        before, current = current, (2 * (k + a - 1) * t * current - (k + 2 * a - 2) * before) / k
        result = np.where(m == k, current, result)
    return result


def bernoulli(m: np.ndarray, t: np.ndarray) -> np.ndarray:
    from scipy.special import binom, zeta

    m, t = np.broadcast_arrays(m, t)
    result = np.full(t.shape, np.nan)
    for degree in np.unique(m[(m % 1 == 0) & (m >= 0) & (m <= 2000)]):
        k = np.arange(2, degree + 1)
        coefficients = [1.0, -degree / 2, *(-binom(degree, k) * k * zeta(1.0 - k))]
        result[m == degree] = np.polyval(coefficients[: int(degree) + 1], t[m == degree])
    return result


def polylog(s: np.ndarray, t: np.ndarray) -> np.ndarray:
    from scipy.special import factorial, gamma, rgamma, zeta

    def rational(s: float, t: np.ndarray) -> np.ndarray:
        # A polynomial in w = t/(1 - t), as each order is t times the derivative of the next.
        result = w = np.polynomial.Polynomial([0, 1])
        for _ in range(int(-s)):
            result = result.deriv() * w * (1 + w)
        return np.asarray(result(t / (1 - t)))

    def near_zero(s: float, t: np.ndarray) -> np.ndarray:
        return np.asarray(t * np.polyval(np.arange(80.0, 0, -1) ** -s, t))

    def near_one(s: float, t: np.ndarray) -> np.ndarray:
        # A series in log(t), which converges while that is shorter than 2*pi.
        if s > 0.5 and 0 < abs(s - round(s)) < 1e-3:  # two terms would cancel, so interpolate
            steps = np.arange(-2, 3) / 512
            beside = np.polyfit(steps, [near_one(round(s) + step, t) for step in steps], 4)
            return np.asarray(np.polyval(beside, s - round(s)))
        log, k = np.log(t + 0j), np.arange(120.0)
        coefficients = np.where(s - k == 1, 0, zeta(s - k)) / factorial(k)
        if s % 1:
            singular = gamma(1 - s) * (-log) ** (s - 1)
        else:
            singular = log ** (s - 1) / gamma(s) * ((1 / np.arange(1, s)).sum() - np.log(-log))
        return np.asarray((singular + np.polyval(coefficients[::-1], log)).real)

    def negative(s: float, t: np.ndarray) -> np.ndarray:
        # Lindelöf's integral of (-t)^w/(w^s*sin(pi*w)) along a vertical line, by trapezoids.
        real, step = (0.25 if s < 3 else 0.5 if s < 10 else 0.8), 0.02
        w = real + 1j * np.arange(0, 25, step)
        weights = step * w**-s / np.sin(np.pi * w) / np.where(w == real, 2, 1)
        return np.asarray(-((-t) ** real) * np.polyval(weights[::-1], (-t) ** (1j * step)).real)

    def far_negative(s: float, t: np.ndarray) -> np.ndarray:
        # Sommerfeld's expansion.
        log, k = np.log(-t), np.arange(26.0, -1, -2)
        coefficients = 2 * (1 - 2 ** (1 - k)) * zeta(k) * rgamma(s + 1 - k)
        return np.asarray(-(log**s) * np.polyval(coefficients, log**-2) - np.cos(np.pi * s) / t)

    s, t = np.broadcast_arrays(np.asarray(s, float), np.asarray(t, float))
    t = np.where((t > 1) & (t < 1 + 1e-5) & (s > 1), 1, t)  # as far as rows may be from a sphere
    result = np.full(t.shape, np.nan)
    result[(t == 1) & (s > 1)] = zeta(s[(t == 1) & (s > 1)])
    for order in np.unique(s[(s >= -15) & (s <= 100)]):
        methods = [
            (near_zero, abs(t) <= 0.25),
            (near_one, ((t > 0.25) & (t < 1)) | ((t > -5) & (t < -0.25))),
            (negative, (t > -1e13) & (t <= -5)),
            (far_negative, t <= -1e13),
        ]
        for method, suits in [(rational, t != 1)] if order <= 0 and order % 1 == 0 else methods:
            if (chosen := suits & (s == order)).any():
                result[chosen] = method(order, t[chosen])
    return result
