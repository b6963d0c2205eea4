"""Rigorous values of the functions that flint sums as series.

Its complex routines are used, as the real ones may turn to an integration that cannot be stopped.
"""

from collections.abc import Callable, Sequence

from flint import acb, ctx, fmpq

from kernelproof.budget import count_step
from kernelproof.formula import reals
from kernelproof.formula.functions.values import MAX_SERIES_BITS, first_kind, gamma, is_pole
from kernelproof.formula.limits import MAX_BESSEL_ORDER
from kernelproof.formula.reals import Real, Undecided, Undefined, add, ball, multiply, settle

_MAX_POLYLOG_ORDER = 200
_MAX_POLYLOG_BITS = 512
_ZERO, _ONE = fmpq(0), fmpq(1)


def bessel_i(order: Real, value: Real) -> Real:
    return first_kind("besseli", lambda v, u: _summed(acb.bessel_i, u, v), order, value)


def bessel_y(order: Real, value: Real) -> Real:
    return _summed(acb.bessel_y, value, order)


def upper_gamma(a: Real, value: Real) -> Real:
    """Divided by gamma(a), for a `value` that is not negative."""
    if reals.sign(a) < 0 or reals.sign(a) == 0 == reals.sign(value):
        raise Undefined("gammaincc of a first argument that is not positive")
    if reals.sign(a) == 0:
        return _ZERO
    if reals.sign(value) == 0:
        return _ONE
    return _summed(lambda u, s: u.gamma_upper(s, regularized=1), value, a)


def kummer(a: Real, b: Real, value: Real) -> Real:
    ending = _ending_series([a], b, value)
    return _summed(acb.hypgeom_1f1, value, a, b) if ending is None else ending


def gauss(a: Real, b: Real, c: Real, value: Real) -> Real:
    if (ending := _ending_series([a, b], c, value)) is not None:
        return ending
    side, excess = reals.compare(value, _ONE), _minus(_minus(c, a), b)
    if side < 0:
        # flint must be told of whole differences, which it cannot see in two balls.
        gaps = {"ab": _minus(a, b), "ac": _minus(a, c), "bc": _minus(b, c), "abc": excess}
        whole = {name: isinstance(gap, fmpq) and gap.q == 1 for name, gap in gaps.items()}
        return _summed(lambda u, *rest: u.hypgeom_2f1(*rest, **whole), value, a, b, c)
    is_elementary = is_pole(_minus(c, a)) or is_pole(_minus(c, b))
    if side == 0 and reals.sign(excess) > 0:
        if is_elementary:
            return _ZERO
        below = multiply(gamma(_minus(c, a)), gamma(_minus(c, b)))
        return reals.divide(multiply(gamma(c), gamma(excess)), below)
    if is_elementary:
        raise Undecided("conventions differ for this value of hyp2f1")
    raise Undefined("hyp2f1 where its series diverges")


def polylog(order: Real, value: Real) -> Real:
    side = reals.compare(value, _ONE)
    if side == 0 and reals.compare(order, _ONE) > 0:
        return settle(ball(order).zeta())
    if side == 0 or (side > 0 and not is_pole(order)):
        raise Undefined("polylog where its series diverges")
    if not abs(ball(order)) <= _MAX_POLYLOG_ORDER:
        raise Undecided("polylog has too large an order")
    with reals.precision(min(ctx.prec, _MAX_POLYLOG_BITS)):
        return _summed(acb.polylog, value, order)


def _ending_series(tops: Sequence[Real], bottom: Real, value: Real) -> Real | None:
    """The sum of a hypergeometric series that ends, or None if it goes on."""
    ends = [-(reals.whole(top) or 0) for top in tops if is_pole(top)]
    if is_pole(bottom):
        if ends:
            raise Undecided("conventions differ for this hypergeometric series")
        raise Undefined("a hypergeometric series with a zero denominator")
    if isinstance(value, fmpq) and value == 0:
        return _ONE
    if not ends:
        return None
    if min(ends) > MAX_BESSEL_ORDER:
        raise Undecided("a hypergeometric series is too long")
    total: Real = _ONE
    term: Real = _ONE
    for k in map(fmpq, range(min(ends))):
        count_step()
        for top in tops:
            term = multiply(term, add(top, k))
        term = reals.divide(multiply(term, value), multiply(add(bottom, k), k + 1))
        total = add(total, term)
    return total


def _summed(routine: Callable[..., acb], value: Real, *parameters: Real) -> Real:
    """For arguments at which the function is real."""
    if not all(abs(ball(parameter)) <= MAX_BESSEL_ORDER for parameter in parameters):
        raise Undecided("a special function has too large a parameter")
    with reals.precision(min(ctx.prec, MAX_SERIES_BITS)):
        return settle(routine(*(acb(ball(part)) for part in (value, *parameters))).real)


def _minus(a: Real, b: Real) -> Real:
    return add(a, reals.negate(b))
