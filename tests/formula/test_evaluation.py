import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, strategies as st

import kernelproof as kp
from kernelproof.formula import reals
from kernelproof.formula.claim import read_claim
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.domain import Domain
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.functions import values
from kernelproof.formula.parser import parse_term
from kernelproof.numeric.floats import evaluate_floats
from tests.strategies import enclosure, scalars, settings_in

X, Z = (Fraction(1), Fraction(2)), (Fraction(-1), Fraction(3))


def both_values(expr):
    return enclosure(expr, X, Z, {}), float(evaluate_floats(expr, *np.array([X, Z], dtype=float)))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0^0", 1),
        ("(-2)^3", -8),
        ("0.1 + 0.2", Fraction(3, 10)),
        ("sum(x*z - 1)", 3),
        ("sum(7) + n", 9),
        ("prod(x + 1)", 6),
        ("norm(x - z, 1) + norm(x - z, inf)", 5),
        ("norm(x)^2", 5),
        ("dot(x, [[2,1],[1,2]]@z)", 11),
        ("sum(where(z > 0, sqrt(3*z), 1/(x - 2)))", 2),
        ("sinc(0)", 1),
        ("gcd(12, -18) + lcm(4, 6) + binomial(5, 2) + factorial(3)", 34),
        ("binomial(-1, 3)", -1),
    ],
)
def test_values_follow_the_language_exactly(text, value):
    exact, rounded = both_values(parse_term(text))
    assert exact == (value, value)
    assert rounded == pytest.approx(float(value))


@pytest.mark.parametrize(
    "text",
    ["1/0", "0^-1", "(-8)^(1/3)", "log(0)", "asin(2)", "gamma(-1)", "gcd(1/2, 1)", "log(-1)^0"],
)
def test_undefined_values_do_not_vanish(text):
    exact, rounded = both_values(parse_term(text))
    assert exact == "undefined"
    assert math.isnan(rounded)


@pytest.mark.parametrize(
    "text", ["acos(dot(x,z)/(norm(x)*norm(z)))", "sum(abs(exp(x)-exp(z))^1.5)"]
)
def test_the_diagonal_is_exact_where_balls_alone_could_not_decide(text):
    assert enclosure(parse_term(text), X, X, {}) == (0, 0)


@given(scalars, st.randoms())
def test_writing_out_the_coordinates_keeps_the_value(expr, rng):
    explicit = in_coordinates(expr, 2)
    for setting in settings_in(Domain(dimension=2), rng, 4):
        first, second = enclosure(expr, *setting), enclosure(explicit, *setting)
        if isinstance(first, tuple) and isinstance(second, tuple):
            assert first[0] <= second[1] and second[0] <= first[1]
        else:
            assert None in (first, second) or first == second


@pytest.mark.parametrize("nu", [0.3, 7, 50, 120.5, 155, 200, 500])
def test_the_matern_function_is_accurate_where_its_factors_are_beyond_floats(nu):
    kernel = kp.Matern(nu=nu)
    distances = [0, 1e-150, 1e-9, 1e-3, 0.05, 0.5, 2, 9, 30]
    with reals.precision(200):
        exact = [evaluate_exact(kernel.expr, [Fraction(0)], [Fraction(r)], {}) for r in distances]
    expected = [float(reals.ball(value)) for value in exact]
    np.testing.assert_allclose(kernel.gram([0], distances)[0], expected, rtol=1e-8)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("gamma(x + 300)/gamma(z + 300)", 301),
        ("-factorial(200*x)/(factorial(200*z)*(-1)^z*sqrt(factorial(400))^2)*gamma(200)", 1 / 200),
        ("gamma(300*x)/(z - 1)", np.nan),
        ("gamma(300*x)/gamma(z - 1)/gamma(300*x)", np.nan),
        ("(-gamma(300*x))^0.5/gamma(300*z)", np.nan),
    ],
)
def test_huge_factors_cancel_but_give_no_value_where_there_is_none(formula, expected):
    found = evaluate_floats(read_claim(formula).formula, np.array([2.0]), np.array([1.0]))
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize("order", [0, 1, Fraction(4, 3), Fraction(-5, 2), 40])
@pytest.mark.parametrize("argument", [Fraction(1, 1000), 3, 60, 5000])
def test_besselk_by_series_agrees_with_the_routine_of_flint(order, argument):
    with reals.precision(96):
        v, u = reals.rational(order), reals.rational(argument)
        found = values.bessel_k(v, u)
        assert found.overlaps(reals.ball(u).bessel_k(reals.ball(v)))
        assert found.rel_accuracy_bits() > 70
