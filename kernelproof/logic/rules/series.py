"""Power series with nonnegative coefficients, and their counterpart on spheres."""

from dataclasses import replace
from fractions import Fraction

from flint import fmpq_poly

from kernelproof.formula import tree
from kernelproof.formula.domain import SPHERE
from kernelproof.formula.interval import Interval
from kernelproof.formula.reals import to_fraction
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import bounds, signs_of
from kernelproof.logic.rules.profile import Profile, read_profile
from kernelproof.logic.rules.rule import (
    Fact,
    diagonal,
    need,
    need_constant,
    need_count,
    polynomial,
    rule,
    weighted,
)
from kernelproof.logic.symbolic.monotone import is_monotone
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import of


@rule("psd", "psd", "f({variable}) = {profile} of {0}; f's power series has no negative term")
def series(at: Context, k: Fact, *, profile: Expr, variable: Expr) -> Expr:
    """Let k be a kernel with k(x,x) <= r, so that |k| <= r. If f is continuous on [-r,r] and
    analytic inside, and no derivative of f is negative on (0,r), then f(k) is a kernel: f is a
    power series with nonnegative coefficients (Bernstein). If k(x,x) < r, the ends are left out.
    """
    return _series(at, k, profile, variable).of(k.formula)


@rule(
    "psd",
    "psd",
    "f({variable}) = {profile} of {0}, over a power that divides f's nonnegative series",
)
def divided_series(
    at: Context, k: Fact, *, profile: Expr, variable: Expr, order: Expr, at_zero: Expr
) -> Expr:
    """Let k and f be as for `series`, and let f(t)/t^m tend to c at 0, so that the series starts
    at t^m or later. Then where(k == 0, c, f(k)/k^m) is a kernel."""
    m = need_count(order, 1, 8)
    need_constant(at, at_zero)
    f = _series(at, k, profile, variable)
    quotient = replace(f, form=f.form * of(f.line.t) ** -m)
    quotient.need_limit_at_most(at_zero)
    replace(quotient, form=-quotient.form).need_limit_at_most(tree.negate(at_zero))
    divided = tree.divide(f.of(k.formula), weighted(Fraction(1), (k.formula, m)))
    return tree.Where(("==",), (k.formula, tree.ZERO), at_zero, divided)


def _series(at: Context, k: Fact, profile: Expr, variable: Expr) -> Profile:
    """The profile on (0, r), once it is known to be a series with nonnegative coefficients."""
    top = bounds(at, diagonal(k.formula))
    room = signs_of(at, tree.subtract(tree.ONE, diagonal(k.formula)))
    if -1 not in room:
        top &= Interval(high=1, high_open=0 not in room)
    f = read_profile(
        at, profile, variable, Interval(-top.high, top.high, top.high_open, top.high_open)
    )
    f.derivative()
    right = f.line.on(Interval(0, top.high, True, True))
    form = rebuild(right.at, f.form)
    f.need(is_monotone(right, form, 1), "has a nonnegative power series")
    return replace(f, line=right, form=form)


@rule("", "psd", "the Gegenbauer polynomial of degree {degree} for this sphere (Schoenberg)")
def gegenbauer(at: Context, *, degree: Expr) -> Expr:
    """On the unit sphere of R^d, d >= 2, the Gegenbauer polynomial of any degree with index
    (d-2)/2, taken at dot(x,z), is a kernel. It is scaled to be 1 at 1."""
    dimension = at.domain.dimension or 0
    need(at.domain.shape == SPHERE and dimension >= 2, "the domain is one sphere, from sphere^2")
    coefficients = gegenbauer_coefficients(need_count(degree, 0, 60), dimension)
    return polynomial(coefficients, tree.dot(tree.X, tree.Z))


def gegenbauer_coefficients(degree: int, dimension: int) -> list[Fraction]:
    t = fmpq_poly([0, 1])
    before, current = fmpq_poly([1]), t
    for k in range(1, degree):
        following = ((2 * k + dimension - 2) * t * current - k * before) / (k + dimension - 2)
        before, current = current, following
    return list(map(to_fraction, (current if degree else before).coeffs()))
