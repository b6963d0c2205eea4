"""Signs and expansions, held against values in ball arithmetic."""

from fractions import Fraction

import pytest

from kernelproof.formula import reals
from kernelproof.formula.claim import read_claim
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.parser import parse_term
from kernelproof.logic.ranges.division import FAILURES
from kernelproof.logic.ranges.scope import Scope
from kernelproof.logic.ranges.spans import Family, Span
from kernelproof.logic.symbolic.normal import normal


def scope_of(low, high, closed=(False, False)):
    ends = (None if "inf" in end else parse_term(end) for end in (low, high))
    return Scope(Family.of(read_claim("a*x*z"), "a"), Span(*ends, closed), {})


def sign_at(text, a, t):
    with reals.precision(4000):
        origin = [Fraction(0)]
        return reals.sign(evaluate_exact(parse_term(text), origin, origin, {"a": a, "t": t}))


@pytest.mark.parametrize(
    "text",
    [
        "exp(-t^a) - 1 + t^a",
        "t^a - t^(3*a)*log(t)^2",
        "t^2*log(t) + 100*t^2",
        "cos(t) - exp(-t^2/2)",
        "sinc(t)^a - exp(-a*t^2/6)",
        "tan(t) - t - t^3/3",
        "log(1+t^a) - t^a",
        "acos(1-t^2/2) - t",
        "acos(t^2/2-1) - pi + t",
        "asin(1-t) - pi/2 + sqrt(2*t)",
        "atan(1+t) - atan(1) - t/2",
        "erf(t)*sqrt(pi)/2 - t",
        "besselj(a,t)*gamma(a+1) - (t/2)^a",
        "besseli(a,t)*gamma(a+1) - (t/2)^a",
        "(1+t)^(1/t) - exp(1)",
        "exp(-1/t) - t^9",
        "a*exp(-1/t) - 100*exp(-2/t)",
        "tanh(-1/t) + 1/2",
        "2 + sin(1/t)*t - 2*exp(t^(1/2))",
        "max(t^a, t^2) - min(t, 2*t^a)",
        "where(t^a < t, 1, -1) + sign(t - t^2)/2 + abs(t^2 - t)",
    ],
)
def test_the_sign_for_small_t_is_that_of_the_values(text):
    scope = scope_of("1", "2")
    found = scope.asymptotics.sign(normal(scope.at, parse_term(text)))
    t = Fraction(1, 10**60 if "1/t" not in text else 1000)
    assert {sign_at(text, Fraction(a, 10), t) for a in (11, 15, 19)} == {found}


@pytest.mark.parametrize("text", ["t^a - t", "sin(1/t)", "(a-1)*t + t^2", "t*sin(1/t) + t/2"])
def test_a_sign_that_varies_is_not_given(text):
    scope = scope_of("1/2", "2")
    with pytest.raises(FAILURES):
        scope.asymptotics.sign(normal(scope.at, parse_term(text)))


@pytest.mark.parametrize(
    ("text", "low", "high", "inside", "at_low"),
    [
        ("4 - 2^a", "2", "inf", {-1}, 0),
        ("1 - 3*a^2", "1/sqrt(3)", "inf", {-1}, 0),
        ("3^a - 2^a - 1", "1", "inf", {1}, 0),
        ("exp(a) - 1 - a - a^2/2", "0", "inf", {1}, 0),
        ("cos(5*a) + a^2 + 0.7", "-1", "1", {1}, 1),
        ("1/(a+1) - 2/(a+3)", "1", "inf", {-1}, 0),
    ],
)
def test_a_sign_is_strict_up_to_an_end_and_no_further(text, low, high, inside, at_low):
    for closed, expected in ((False, inside), (True, inside | {at_low})):
        scope = scope_of(low, high, (closed, False))
        assert scope.signs(normal(scope.at, parse_term(text))) == expected


@pytest.mark.parametrize(
    "text", ["(a - 0.3337)^2 - 10^-12", "exp(-10^8*(a-0.3337)^2) - 1/2", "tan(3*a)"]
)
def test_a_narrow_change_of_sign_is_not_missed(text):
    scope = scope_of("0", "1")
    assert {-1, 1} <= scope.signs(normal(scope.at, parse_term(text)))
