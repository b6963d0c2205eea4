import math
from itertools import islice

import numpy as np
import pytest

import kernelproof as kp
from kernelproof.features.series.infinite_rank import is_infinite
from kernelproof.features.series.search import find_series
from kernelproof.formula.claim import read_claim
from kernelproof.formula.parser import parse_term
from kernelproof.numeric.floats import evaluate_floats


def points_within(radius, dim):
    """With the axes' ends among them, where the error is largest."""
    rows = np.random.default_rng(0).normal(size=(40, dim))
    rows *= np.linspace(0, 1, 40)[:, None] / np.linalg.norm(rows, axis=1, keepdims=True)
    return radius * np.vstack([rows, np.eye(dim), -np.eye(dim)])


@pytest.mark.parametrize(
    ("formula", "domain", "radius"),
    [
        ("exp(-0.5*norm(x-z)^2)", "R^3", 1.5),
        ("exp(dot(x,z))", "R^2", 2),
        ("exp(-(x-z)^2)", "R", 30),
        ("exp((x+z)^2)", "R", 0.5),
        ("exp(-(x1-z1)^2 - 3*(x2-z2)^2)", "R^2", 0.4),
        ("exp(-norm(x-z)^2)*(1 + dot(x,z))^2", "R^2", 0.7),
        ("exp(-(x-z)^2) + 5*x*z + 1", "R", 1),
        ("exp(-(x-z)^2) + exp(-2*(x-z)^2)", "R", 0.6),
        ("exp(cos(x-z))", "R", 3),
        ("1/(1 - dot(x,z))", "ball^2", 0.9),
        ("-log(1 - x*z)", "(-1,1)", 0.8),
        ("tan(x*z)", "(-1,1)", 0.9),
    ],
)
def test_the_error_bound_holds_and_is_nearly_reached(formula, domain, radius):
    phi = kp.feature_map(formula, domain=domain, order=3, radius=radius)
    rows = points_within(radius, phi.dim)
    features = phi.transform(rows)
    error = abs(features @ features.T - kp.kernel(formula, domain).gram(rows)).max()
    assert phi.error_bound / 1.5 < error <= phi.error_bound * (1 + 1e-12)


def test_the_rbf_map_is_the_textbook_one():
    phi = kp.feature_map(kp.RBF(gamma=0.5), dim=1)
    assert (phi.count, phi.is_minimal) == (math.inf, True)
    expected = ["exp(-x1^2/2)", "x1*exp(-x1^2/2)", "sqrt(0.5)*x1^2*exp(-x1^2/2)"]
    assert list(islice(phi, 3)) == phi.truncated(2).features == expected
    with pytest.raises(kp.InputError, match="feature space is infinite"):
        phi.transform([[1]])


def test_a_truncation_in_many_inputs_is_counted_without_a_listing():
    phi = kp.feature_map(kp.RBF(), dim=20_000, order=3)
    assert phi.count == math.comb(20_003, 3)
    assert phi.error_bound == pytest.approx(1 - math.exp(-2) * 19 / 3, rel=0.01)


@pytest.mark.parametrize(
    ("formula", "domain", "assume", "weight"),
    [
        ("exp(-g*(x-z)^2)", "R", "g > 0", "(2*g)^j/factorial(j)"),
        ("(1 - x*z)^(-a)", "(-1,1)", "a > 0", "binomial(a + j - 1, j)"),
        ("-log(1 - x*z)", "(-1,1)", (), "where(j == 0, 0, 1/j)"),
        ("sinh(x*z)", "R", (), "(1 - (-1)^j)/(2*factorial(j))"),
        ("2^(x*z)", "R", (), "log(2)^j/factorial(j)"),
    ],
)
def test_the_general_term_has_a_closed_form(formula, domain, assume, weight):
    assert f"w(j) = {weight}" in kp.feature_map(formula, None, domain, assume).general_term


def test_with_symbols_the_bound_is_a_formula():
    phi = kp.feature_map("exp(g*x*z)", assume="g > 0", order=1, radius=2)
    assert (phi.error_bound, phi.error_formula) == (None, "exp(4*g) - 4*g - 1")


@pytest.mark.parametrize(
    ("formula", "domain", "radius", "cause"),
    [
        ("1/(1 - x*z)", "(-1,1)", 1, "need not converge"),
        ("exp(dot(x,z))", "sphere^2", 0.5, "no point"),
        ("exp(dot(x,z))", "simplex^3", 0.4, "no point"),
        ("exp(x*z)", "R", 1e6, "too large"),
    ],
)
def test_a_radius_without_a_bound_is_refused(formula, domain, radius, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.feature_map(formula, domain=domain, order=2, radius=radius)


@pytest.mark.parametrize("formula", ["cos(x*z)", "exp(-x*z)", "exp(x*z) - 2", "exp(x + x*z)"])
def test_a_series_with_a_negative_or_lopsided_part_is_not_accepted(formula):
    assert find_series(read_claim(formula), timeout=2) is None


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("exp(dot(x,z))", "{0,1}^2"),
        ("exp(sign(x)*sign(z))", "R"),
        ("exp(dot(x,z))", "sphere^1"),
        ("exp(x1*z1)*cosh(x2*z2)*(floor(x1)*floor(z1))", "[0,1)^2"),
        ("exp(cos(2*pi*(x-z)))", "Z"),
        ("(1 - x^2*z^2)/(1 - x*z)", "(-1,1)"),
    ],
)
def test_a_series_of_finite_rank_is_never_called_infinite(formula, domain):
    series = find_series(read_claim(formula, domain), timeout=2)
    assert series is None or not is_infinite(series)


@pytest.mark.parametrize(
    ("formula", "domain", "params"),
    [
        ("prod(1/(1 - x*z))", "(-1,1)^3", {}),
        ("2^(x1*z1)*3^(x2*z2) + dot(x,z)", "R^2", {}),
        ("exp(-(x-z)^2)*cos(3*(x-z))", "R", {}),
        ("n^9*exp(x1*z1)*cosh(x2*z2)", "R^2", {}),
        ("exp(-(x1-z1)^2)*(1 + sum(x)*sum(z))*cosh(x2*z2)", "R^2", {}),
        ("prod((1 - x*z)^(-a))", "(-1,1)^2", {"a": 2.5}),
        ("a*exp(-a*(x1-z1)^2 - b*(x2-z2)^2)", "R^2", {"a": 0.5, "b": 0.3}),
    ],
)
def test_a_product_of_series_is_within_its_bound(formula, domain, params):
    assume = [f"{name} > 0" for name in params]
    phi = kp.feature_map(formula, None, domain, assume, order=4, radius=0.5)
    rows = points_within(0.5, phi.dim)
    features = phi.transform(rows, **params)
    error = abs(features @ features.T - kp.kernel(formula, domain, **params).gram(rows)).max()
    bound = evaluate_floats(parse_term(phi.error_formula), rows[0], rows[0], params)
    assert bound / 100 < error <= bound


def test_a_product_of_series_is_cut_off_by_total_degree():
    phi = kp.feature_map("prod(1/(1 - x*z))", domain="(-1,1)^2")
    expected = ["1", "x1", "x2", "x1^2", "x1*x2", "x2^2"]
    assert list(islice(phi, 6)) == phi.truncated(2).features == expected
    assert phi.size == "infinitely many features"
    assert "each of the next 2 series" in phi.general_term[0]
    assert "Here u holds the features of x2*z2." in phi.general_term


@pytest.mark.parametrize("formula", ["exp(x*z)*(x*z - 1)", "-exp(x*z)*cosh(x^2*z^2)"])
def test_every_factor_beside_a_series_must_be_a_kernel(formula):
    assert find_series(read_claim(formula), timeout=2) is None


def test_the_general_term_says_what_it_leaves_out():
    assert "come in addition" in kp.feature_map("exp(x*z) + 2*cos(x-z)").general_term[-1]
    assert "j is 1 or 4," in kp.feature_map("dot(x,z)^4 + dot(x,z)", dim=3).general_term[0]
    assert "shown: 9." in kp.feature_map("exp(x*z)", order=20).general_term[-1]


def test_weights_too_small_for_a_float_still_count(run_source):
    phi = kp.feature_map("exp(-(x-z)^2/2)", order=200, radius=12.5)
    for features in phi.transform([[12.5]]), run_source(phi)([[12.5]]):
        assert phi.error_bound / 1.5 < 1 - (features**2).sum() <= phi.error_bound
    phi = kp.feature_map("1e-700*(x*z)^2 + 1")
    assert phi.transform([[1]]).tolist() == [[1, 0]]
    with pytest.raises(kp.InputError, match="row 1 needs a coefficient that is too small"):
        phi.transform([[1], [1e150]])


def test_a_common_factor_leaves_a_long_truncation_minimal():
    phi = kp.feature_map("exp(-sum((x-z)^2/[1, 2, 3]))", order=9)
    assert (phi.count, phi.is_minimal) == (220, True)
