"""The normal forms, signs, identities and definedness, each held against exact evaluation."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

from kernelproof.budget import Budget
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.domain import parse_domain
from kernelproof.formula.interval import POSITIVE, Interval
from kernelproof.formula.parser import parse_term
from kernelproof.logic.defined import Refusal, bounds, require_defined, signs_of
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.monotone import is_monotone
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import symbol
from kernelproof.logic.symbolic.univariate import is_nonnegative_polynomial
from kernelproof.prove.trees import Writer
from tests.strategies import enclosure, scalars, settings_in

domains = st.sampled_from(["R", "R^n", "[0,inf)^n", "(0,inf)", "[0,1]^2", "{0,1}^n", "Z"])


def context(domain, assume=()):
    return context_of(parse_domain(domain), parse_assumptions(assume), Budget())


@settings(max_examples=250)
@given(scalars, domains, st.randoms())
def test_what_is_shown_of_a_formula_holds_at_every_point(expr, domain, rng):
    at = context(domain)
    interval, signs = bounds(at, expr), signs_of(at, expr)
    rewritten = Writer(at, {})(normal(at, expr))
    try:
        require_defined(at, expr)
        is_defined = True
    except Refusal:
        is_defined = False
    for setting in settings_in(at.domain, rng):
        value = enclosure(expr, *setting)
        assert not (is_defined and value == "undefined")
        if isinstance(value, tuple):
            assert not (Interval(*value) & interval).is_empty
            assert Interval(*value).signs & signs
            other = enclosure(rewritten, *setting)
            assert other is None or (other[0] <= value[1] and value[0] <= other[1])


@pytest.mark.parametrize(
    ("left", "right", "holds_on", "fails_on"),
    [
        ("sqrt(x^2)", "x", "[0,inf)", "R"),
        ("sqrt(x*z)", "sqrt(x)*sqrt(z)", "[0,inf)", "R"),
        ("(x^2)^(1/2)*z", "abs(x)*z", "R", None),
        ("x^2", "x", "{0,1}", "[0,1]"),
        ("sum(x*z - 1)", "dot(x,z) - n", "R^n", None),
        ("sum(x*z + 1)", "dot(x,z) + 1", "R", "R^n"),
        ("norm(x-z)^2", "2 - 2*dot(x,z)", "sphere^n", "ball^n"),
        ("sum(min(x,z))", "1 - norm(x-z,1)/2", "simplex^n", "[0,1]^n"),
        ("dot(x,z)", "x[0]*z[0] + x[1]*z[1]", "R^2", "R^3"),
        ("1/(x+z) - 1/(x+z+1)", "1/((x+z)*(x+z+1))", "(0,inf)", None),
        ("cos(x-z)", "cos(x)*cos(z) + sin(x)*sin(z)", "R", None),
        ("cosh(x-z) - sinh(abs(x-z))", "exp(-abs(x-z))", "R", None),
        ("where(x < 1, 1 - x, 0)", "max(1 - x, 0)", "R", None),
        ("where(x > 0, 1, 0)", "where(x >= 0, 1, 0)", "(0,1)", "[0,1]"),
        ("gcd(x,z)*lcm(x,z)", "x*z", "N", "Z"),
        ("sum(where(x > 0, sum(abs(x)), 0))", "sum(where(x > 0, sum(x), 0))", "[0,1]^n", "R^n"),
    ],
)
def test_an_identity_is_shown_only_where_it_holds(left, right, holds_on, fails_on):
    pair = parse_term(left), parse_term(right)
    assert same_function(context(holds_on), *pair)
    assert fails_on is None or not same_function(context(fails_on), *pair)


@pytest.mark.parametrize(
    ("text", "holds_on", "fails_on"),
    [
        ("x/x", "(0,1)", "R"),
        ("0*log(x)", "(0,1)", "[0,1]"),
        ("sqrt(x)^2", "[0,1]", "R"),
        ("1/norm(x)", "nonzero^n", "R^n"),
        ("acos(dot(x,z))", "sphere^n", "[0,1]^n"),
        ("1/(1 - dot(x,z))", "ball^n", "sphere^n"),
        ("tan(x*z)", "[-1,1]", "[-2,2]"),
        ("(-1)^(x + z)", "Z", "R"),
        ("gcd(x,z)", "Z", "R"),
        ("gamma(x)", "N", "Z"),
        ("where(where(x < 0, 1, x) != 0, 1/where(x < 0, 1, x), log(x + 1)/x)", "(0,1)", "R"),
        ("where(x + z == 0, 0, 1/x)", "(0,1)", "[0,1]"),
        ("sum(where(x > 0, sum(log(x)), 0))", "(0,1)^n", "[0,1]^n"),
    ],
)
def test_definedness_is_judged_on_the_formula_as_typed(text, holds_on, fails_on):
    require_defined(context(holds_on), parse_term(text))
    with pytest.raises(Refusal):
        require_defined(context(fails_on), parse_term(text))


@pytest.mark.parametrize(
    ("direction", "member", "near_miss"),
    [
        (1, "tan(t)", "tanh(t)"),
        (1, "exp(t) - t^3/6", "exp(t) - t^3/5"),
        (1, "(1 - t)^(-1/2)", "(1 + t)^(5/2)"),
        (1, "1 - sqrt(1 - t)", "sqrt(t)"),
        (-1, "1/(1 + t)", "1/(1 + t^2)"),
        (-1, "exp(-t^0.9)", "exp(-t^1.1)"),
        (-1, "(1 + sqrt(t))*exp(-sqrt(t))", "(1 + t)*exp(-t)"),
        (-1, "log(1 + t)/t", "log(1/2 + t)/t"),
        (-1, "1/cosh(sqrt(t))", "1/cosh(t)"),
        (-1, "1/(cosh(sqrt(t)) + 1)", "1/(cosh(sqrt(t)) + 2)"),
        (-1, "sqrt(t)*besselk(1, sqrt(t))", "t*besselk(1, sqrt(t))"),
        (-1, "1 - erf(sqrt(t))", "0.9 - erf(sqrt(t))"),
        (-1, "exp(-sqrt(t)*tanh(sqrt(t)))", "exp(-t*tanh(sqrt(t)))"),
        (-1, "exp(-t/(1 + sqrt(t)))", "exp(-t/(1 + t^1.1))"),
        (-1, "exp(-sqrt(t)*log(1 + sqrt(t)/2))", "exp(-sqrt(t)*log(1 + t/2))"),
        (-1, "exp(-sqrt(t)*(1 - exp(-sqrt(t))))", "exp(-sqrt(t)*(1 - exp(-t)))"),
        (-1, "exp(-sqrt(t)*(1 + exp(-sqrt(t))))", "exp(-sqrt(t)*(1 + 9*exp(-sqrt(t))))"),
        (-1, "(atan(sqrt(t))/sqrt(t))^(1/3)", "(atan(t)/t)^(1/3)"),
        (-1, "(sqrt(t)/tanh(sqrt(t)) - 1)/t", "(sqrt(t)/tanh(sqrt(t)) - 1.1)/t"),
        (-1, "cosh(sqrt(t)/2)/cosh(sqrt(t))", "cosh(1.1*sqrt(t))/cosh(sqrt(t))"),
        (-1, "sinh(sqrt(t)/2)/sinh(sqrt(t))", "sinh(sqrt(t)/2)^3/sinh(sqrt(t))"),
        (-1, "sqrt(t)*cosh(sqrt(t)/2)/sinh(sqrt(t))", "sqrt(t)*cosh(0.6*sqrt(t))/sinh(sqrt(t))"),
        (-1, "gamma(t + 1)/gamma(t + 1.5)", "gamma(t + 1.5)/gamma(t + 1)"),
    ],
)
def test_monotone_classes_hold_their_members_and_no_near_miss(direction, member, near_miss):
    line = Line(
        context("R"), symbol("t"), Interval(0, 1, True, True) if direction > 0 else POSITIVE
    )
    assert is_monotone(line, normal(line.at, parse_term(member)), direction)
    assert not is_monotone(line, normal(line.at, parse_term(near_miss)), direction)


@given(st.lists(st.integers(-3, 3), max_size=4), st.sampled_from([-1, 1]), st.integers(-2, 2))
def test_the_sign_of_a_polynomial_is_decided_exactly(roots, lead, low):
    coefficients = [Fraction(lead)]
    for root in roots:
        pairs = zip([0, *coefficients], [*coefficients, 0], strict=True)
        coefficients = [a - root * b for a, b in pairs]
    values = (lead * math.prod(k / 2 - r for r in roots) for k in range(2 * low, 2 * low + 5))
    expected = all(value >= 0 for value in values)
    assert is_nonnegative_polynomial(coefficients, Interval(low, low + 2)) == expected


def test_irrational_roots_are_found_too():
    square_less_two = [Fraction(-2), Fraction(0), Fraction(1)]
    assert is_nonnegative_polynomial(square_less_two, Interval(Fraction(1415, 1000)))
    assert not is_nonnegative_polynomial(square_less_two, Interval(Fraction(1414, 1000)))


def test_guards_that_lead_back_to_an_open_question_do_not_overflow_the_stack():
    clipped = parse_term("min(sum(where(x - z <= x*z, x, -1)), 1)")
    assert not same_function(context("simplex^n"), clipped, parse_term("1"))
