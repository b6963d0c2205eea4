"""Kernels that measure what two points share: an interval, divisors, or sets of coordinates."""

import math
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import bounds, signs_of
from kernelproof.logic.rules.inputs import need_scalar_formula
from kernelproof.logic.rules.profile import read_profile
from kernelproof.logic.rules.rule import (
    Fact,
    at_z,
    need,
    need_constant,
    need_count,
    need_function,
    need_signs,
    need_whole,
    rule,
    weighted,
)


@rule("", "psd", "the length shared by the intervals [0, f(x)] and [0, f(z)]")
def minimum(at: Context, *, function: Expr) -> Expr:
    """For f(x) >= 0, min(f(x), f(z)) is a kernel."""
    need_function(at, function)
    need_signs(at, function, ">=")
    return tree.call("min", function, at_z(function))


@rule(
    "", "psd", "p(min)*q(max) for p({variable}) = {rising} and q({variable}) = {falling}; p/q rises"
)
def markov(at: Context, *, key: Expr, rising: Expr, falling: Expr, variable: Expr) -> Expr:
    """Let p and q be continuous on the range of u(x). If inside it p >= 0, q > 0 and p/q never
    falls, then p(min(u(x), u(z)))*q(max(u(x), u(z))) is a kernel: it is q*q*min(p/q, p/q)."""
    need_function(at, key)
    p, q = (read_profile(at, f, variable, bounds(at, key)) for f in (rising, falling))
    line = p.line
    p.need(-1 not in signs_of(line.at, rising) or line.is_nonnegative(p.form), "is nonnegative")
    q.need(signs_of(line.at, falling) <= {1}, "is positive")
    wronskian = p.derivative() * q.form - p.form * q.derivative()
    p.need(line.is_nonnegative(wronskian), "rises at least as fast as the other factor")
    pair = key, at_z(key)
    return tree.multiply(p.of(tree.call("min", *pair)), q.of(tree.call("max", *pair)))


@rule("", "psd", "the integral over u >= 0 of the features max(f(x) - u, 0)^{degree}")
def spline(at: Context, *, function: Expr, degree: Expr) -> Expr:
    """For f(x) >= 0, the integral of (f(x) - u)^m*(f(z) - u)^m over u from 0 to min(f(x), f(z))
    is a kernel. It is written as a polynomial in that minimum and abs(f(x) - f(z))."""
    need_function(at, function)
    need_signs(at, function, ">=")
    m = need_count(degree, 0, 10)
    least = tree.call("min", function, at_z(function))
    gap = tree.call("abs", tree.subtract(function, at_z(function)))
    return tree.add(
        *(
            weighted(Fraction(math.comb(m, j), 2 * m - j + 1), (least, 2 * m - j + 1), (gap, j))
            for j in range(m + 1)
        )
    )


@rule("", "psd", "a sum over the common divisors, with nonnegative weights (Jordan's totient)")
def common_divisors(at: Context, *, function: Expr, exponent: Expr) -> Expr:
    """If f(x) is a whole number other than 0, and a >= 0, then gcd(f(x), f(z))^a is a kernel."""
    gcd = _gcd(at, function)
    need_constant(at, exponent, ">=")
    return gcd if exponent == tree.ONE else tree.power(gcd, exponent)


@rule("", "psd", "the sum of log(p) over the prime powers p^j that divide both (von Mangoldt)")
def common_prime_powers(at: Context, *, function: Expr) -> Expr:
    """If f(x) is a whole number other than 0, then log(gcd(f(x), f(z))) is a kernel: each prime
    power p^j gives the feature that is sqrt(log(p)) if it divides f(x), and 0 if not."""
    return tree.call("log", _gcd(at, function))


def _gcd(at: Context, function: Expr) -> Expr:
    need_function(at, function)
    need_whole(at, function)
    need_signs(at, function, "!=")
    return tree.call("gcd", function, at_z(function))


@rule("psd", "psd", "products of {0} over every set of {degree} coordinates, added up", moves=True)
def anova(at: Context, k: Fact, *, degree: Expr) -> Expr:
    """For a kernel k on numbers, the elementary symmetric polynomial of degree m in the
    k(x_i, z_i) is a kernel. Newton's identities write it in the sums of the powers of k."""
    need_scalar_formula(at, k)
    m = need_count(degree, 1, 8)
    need(bool(k.formula.inputs), "the premise has an input, for the sums to run over", k.formula)
    return elementary_symmetric(k.formula, m)


def elementary_symmetric(entry: Expr, degree: int) -> Expr:
    known: list[Expr] = [tree.ONE]
    for m in range(1, degree + 1):
        sums = [tree.Reduce("sum", (weighted(Fraction(1), (entry, j)),)) for j in range(1, m + 1)]
        terms = (
            weighted(Fraction((-1) ** j, m), (known[-1 - j], int(j < m - 1)), (sums[j], 1))
            for j in range(m)
        )
        known.append(tree.add(*terms))
    return known[-1]
