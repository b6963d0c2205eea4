"""The classical polynomials. The first argument is the degree, a whole number from 0."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly, fmpz_poly

from kernelproof.budget import count_step
from kernelproof.formula import reals
from kernelproof.formula.functions.entry import Bound, Formula, Function, needs
from kernelproof.formula.interval import POSITIVE, REALS, UNIT, Interval
from kernelproof.formula.limits import MAX_DEGREE
from kernelproof.formula.reals import Real, Undecided, Undefined, add, multiply

_WHOLE_DEGREE = needs("{m} is a whole number from 0", "m in Z and m >= 0")
_WITHIN_ONE = (Bound((REALS, UNIT), UNIT),)
_ONE_AT_ONE = (Formula("1", when="t == 1"),)


def _degree(value: Real) -> int:
    degree = reals.whole(value)
    if degree is None or degree < 0:
        raise Undefined("a polynomial whose degree is not a whole number from 0")
    if degree > MAX_DEGREE:
        raise Undecided("a polynomial's degree is too large")
    return degree


def _family(polynomial: Callable[[int], fmpq_poly | fmpz_poly], **facts: Any) -> Function:
    """From flint's polynomial of each degree."""

    def value(m: Real, t: Real) -> Real:
        result: Real = fmpq(0)
        for coefficient in reversed(fmpq_poly(polynomial(_degree(m))).coeffs()):
            count_step()
            result = add(multiply(result, t), coefficient)
        return result

    def text(m: int) -> str:
        return " + ".join(f"({c})*t^{k}" for k, c in enumerate(polynomial(m).coeffs()) if c)

    return Function(
        arguments="m t",
        defined=_WHOLE_DEGREE,
        exact=value,
        price=0.08,
        exact_price=60,
        of_degree=text,
        is_continuous=True,
        **facts,
    )


def _hermite(m: int) -> fmpz_poly:
    """The physicists', which starts with (2*t)^m."""
    coefficients = [0] * m + [2**m]
    for k in range(m, 1, -2):
        coefficients[k - 2] = -coefficients[k] * k * (k - 1) // (2 * (m - k + 2))
    return fmpz_poly(coefficients)


def _gegenbauer(m: Real, a: Real, t: Real) -> Real:
    """By k*C(k) = 2*(k + a - 1)*t*C(k - 1) - (k + 2*a - 2)*C(k - 2)."""
    before: Real = fmpq(0)
    current: Real = fmpq(1)
    for k in range(1, _degree(m) + 1):
        count_step()
        rising = multiply(multiply(add(a, fmpq(k - 1)), t), current)
        falling = multiply(add(a, fmpq(k - 2, 2)), before)
        before, current = current, multiply(add(rising, reals.negate(falling)), fmpq(2, k))
    return current


def _gegenbauer_text(m: int) -> str:
    def term(k: int) -> str:
        c = Fraction((-1) ** k * 2 ** (m - 2 * k), math.factorial(k) * math.factorial(m - 2 * k))
        return "*".join([f"({c})", *(f"(a + {i})" for i in range(m - k)), f"t^{m - 2 * k}"])

    return " + ".join(map(term, range(m // 2 + 1)))


ENTRIES: Mapping[str, Function] = {
    "legendre": _family(
        fmpq_poly.legendre_p,
        routine="legendre",
        bounds=_WITHIN_ONE,
        reduces_to=_ONE_AT_ONE,
        python=("scipy.special.eval_legendre",),
        code="special.eval_legendre(np.int64({m}), {t})",
    ),
    "chebyshev": _family(
        fmpz_poly.chebyshev_t,
        routine="chebyshev",
        bounds=_WITHIN_ONE,
        reduces_to=_ONE_AT_ONE,
        definitions=(Formula("cos(m*acos(t))", when="-1 <= t <= 1"),),
        python=("scipy.special.eval_chebyt",),
        code="special.eval_chebyt(np.int64({m}), {t})",
    ),
    "hermite": _family(
        _hermite,
        routine="hermite",
        python=("scipy.special.eval_hermite",),
        code="special.eval_hermite(np.int64({m}), {t})",
    ),
    "bernoulli": _family(
        fmpq_poly.bernoulli_poly,
        routine="bernoulli",
        definitions=(Formula("(bernoulli(m, t) + bernoulli(m, 1 - t))/2", when="m/2 in Z"),),
    ),
    "gegenbauer": Function(
        arguments="m a t",
        defined=_WHOLE_DEGREE,
        exact=_gegenbauer,
        routine="gegenbauer",
        price=0.08,
        exact_price=60,
        bounds=(Bound((REALS, POSITIVE, Interval(1)), POSITIVE),),
        reduces_to=(Formula("legendre(m, t)", when="a == 1/2"),),
        of_degree=_gegenbauer_text,
        is_continuous=True,
        python=("scipy.special.eval_gegenbauer",),
    ),
}
