import math
import operator

import numpy as np
import pytest
from hypothesis import given, strategies as st

import kernelproof as kp
from kernelproof.formula.parser import parse_term
from kernelproof.numeric.floats import evaluate_floats

ROWS = np.random.default_rng(0).uniform(-1, 1, (30, 2))


def read_back(phi, rows, **params):
    """The printed features, parsed and evaluated."""
    columns = [evaluate_floats(parse_term(text), rows, rows, params) for text in phi.features]
    return np.array(columns).reshape(phi.count, len(rows)).T


def assert_reproduces(phi, gram, rows=ROWS, **params):
    for features in phi.transform(rows, **params), read_back(phi, rows, **params):
        assert features @ features.T == pytest.approx(gram, abs=1e-10 * max(1, abs(gram).max()))


def bilinear(entries):
    factor = np.reshape(entries, (2, 2))
    return kp.Bilinear((factor.T @ factor).tolist())


leaves = st.one_of(
    st.just(kp.Linear()),
    st.builds(kp.Constant, st.sampled_from([0, 1, 2.5])),
    st.builds(
        kp.Polynomial, st.integers(1, 2), st.sampled_from([0, 1, 3]), st.sampled_from([1, 0.3])
    ),
    st.lists(st.integers(-2, 2), min_size=4, max_size=4).map(bilinear),
    st.sampled_from([["x1 - x2", "1 + x2^2"], ["sqrt(2)*x1 + x2", "pi*x2"]]).map(kp.FeatureKernel),
)
kernels = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.builds(operator.add, inner, inner),
        st.builds(operator.mul, inner, inner),
        st.builds(operator.mul, st.sampled_from([0.5, 3]), inner),
    ),
    max_leaves=3,
)


@given(kernels)
def test_the_features_give_the_gram_matrix(kernel):
    phi = kp.feature_map(kernel, dim=2)
    assert_reproduces(phi, kernel.gram(ROWS))
    assert phi.count == len(phi.features)
    assert phi.count == 0 or np.linalg.matrix_rank(phi.transform(ROWS)) == phi.count


def test_the_square_of_the_inner_product():
    phi = kp.feature_map("dot(x,z)^2", dim=2)
    assert phi.features == ["x1^2", "sqrt(2)*x1*x2", "x2^2"]
    x, z = phi.transform([[1, 2], [-1, 3]])
    assert x == pytest.approx([1, 2 * math.sqrt(2), 4])
    assert z == pytest.approx([1, -3 * math.sqrt(2), 9])
    assert x @ z == pytest.approx(25)


def test_features_come_by_rising_degree():
    phi = kp.feature_map(kp.Polynomial(degree=2, c=1), dim=2)
    assert phi.features == ["1", "sqrt(2)*x1", "sqrt(2)*x2", "x1^2", "sqrt(2)*x1*x2", "x2^2"]
    assert np.dot(*phi.transform([[1, 2], [-1, 3]])) == pytest.approx(36)


def test_like_monomials_are_merged():
    assert kp.feature_map(kp.Linear() + 3 * kp.Linear(), dim=2).features == ["2*x1", "2*x2"]


def test_a_count_needs_no_listing():
    phi = kp.feature_map("(dot(x,z) + c)^3", dim=100, assume="c > 0")
    assert phi.count == 176_851
    assert "176,851" in phi.derivation()
    assert kp.feature_map("dot(x,z)^2 + 1", dim=10**6).count == 500_000_500_001


def test_an_expansion_is_refused_before_it_grows_too_large():
    with pytest.raises(kp.InputError, match="too large"):
        kp.feature_map(kp.Polynomial(degree=10**7) + kp.Linear(), dim=2)


@pytest.mark.parametrize(("matrix", "rank"), [([[2, 1], [1, 2]], 2), ([[1, -2], [-2, 4]], 1)])
def test_a_psd_matrix_has_a_linear_map_of_its_rank(matrix, rank):
    phi = kp.feature_map(kp.Bilinear(matrix))
    factor = phi.transform(np.eye(2)).T
    assert factor.shape == (rank, 2)
    assert factor.T @ factor == pytest.approx(np.array(matrix))


@pytest.mark.parametrize(
    ("formula", "assume", "params", "count"),
    [
        ("(g*dot(x,z) + r)^3", ["g > 0", "r >= 0"], {"g": 0.7, "r": 2}, 10),
        ("(dot(x,z)/s^2 + 1)^2", ["s > 0"], {"s": 3}, 6),
        ("(x1 + a*x2)*(z1 + a*z2)", [], {"a": -2}, 1),
        ("a*(x1 + x2)*(z1 + z2) + b*x1*z1", ["a > 0", "b > 0"], {"a": 2, "b": 5}, 2),
        ("(a - 1)*dot(x,z) + exp(b)", ["a >= 1"], {"a": 4, "b": -1}, 3),
        ("norm(x)^2*norm(z)^2 + dot(x,z)/n", [], {}, 3),
        ("(dot(x,z)/e + sqrt(2))^2", [], {}, 6),
        ("prod(1 + x*z)", [], {}, 4),
    ],
)
def test_symbols_and_irrational_constants_stay_exact(formula, assume, params, count):
    phi = kp.feature_map(formula, dim=2, assume=assume)
    assert phi.count == count
    assert_reproduces(phi, kp.kernel(formula, "R^2", **params).gram(ROWS), **params)


def test_a_fixed_parameter_is_put_in():
    formula = "(dot(x,z) + c)^d"
    phi = kp.feature_map(formula, dim=1, assume=["c >= 0", "d = 2"])
    assert phi.features == ["c", "sqrt(2*c)*x1", "x1^2"]
    assert kp.feature_map(formula, dim=1, c=0, d=2).features == ["x1^2"]
    with pytest.raises(kp.InputError, match="d = 2"):
        kp.feature_map(formula, dim=1, assume=["c >= 0", "d in N"])


def test_a_parameter_may_be_called_order_or_radius():
    assert kp.feature_map("(x*z + radius)^order", order=1, radius=4).features == ["2", "x1"]


def test_transform_needs_admitted_values_for_the_symbols():
    phi = kp.feature_map("dot(x,z) + c", dim=2, assume="c >= 0")
    with pytest.raises(kp.InputError, match="value for c"):
        phi.transform(ROWS)
    with pytest.raises(kp.InputError, match="contradict"):
        phi.transform(ROWS, c=-1)


@pytest.mark.parametrize(
    ("domain", "rows", "count"),
    [
        ("{0,1}^2", (ROWS > 0) * 1.0, 4),
        ("sphere^2", ROWS / np.linalg.norm(ROWS, axis=1, keepdims=True), 7),
        ("simplex^2", abs(ROWS) / abs(ROWS).sum(axis=1, keepdims=True), 4),
    ],
)
def test_the_count_is_the_rank_on_the_domain(domain, rows, count):
    kernel = kp.Polynomial(degree=3)
    phi = kp.feature_map(kernel, domain=domain)
    assert phi.count == count == np.linalg.matrix_rank(kernel.gram(rows))
    assert_reproduces(phi, kernel.gram(rows), rows)


@pytest.mark.parametrize(
    ("kernel", "count"),
    [
        (kp.RBF(gamma=0), 1),
        (kp.Linear().normalized(), 2),
        (kp.Polynomial(degree=3).normalized(), 10),
        (kp.Polynomial(degree=2).conformal("exp(-x1) + x2"), 6),
        (kp.Polynomial(degree=2).map_inputs(["cos(x1)", "sin(x1)"]), 5),
        (kp.FeatureKernel(["cos(x1)", "sin(x2)", "erf(x1)", "where(x1 > x2, 1, x2)"]), 4),
        (kp.FeatureKernel(["1", "cos(x1)^2", "sin(x1)^2", "cos(2*x1)"]), 2),
        (kp.FeatureKernel(["exp(x1)^2", "exp(2*x1)", "cosh(2*x1)", "sinh(2*x1)"]), 2),
        ("exp(x1 + z1)", 1),
        ("cos(x1 - z1)", 2),
        (kp.FeatureKernel(["sin(2*x1) - 2*sin(x1)*cos(x1)", "tanh(x2)"]), 1),
        ("1 - sin(x1 - z1)^2", 3),
        ("cos(dot([1, 2], x - z)) + dot(x,z)", 4),
        ("prod(cos(x - z))", 4),
        ("cosh(x1 + z1) + abs(x2*z2)", 3),
        ("(1 + x1^2*z1^2)/((1 + x1^2)*(1 + z1^2)) + 1", 2),
        ("log(exp(dot(x,z)))", 2),
    ],
    ids=str,
)
def test_a_map_that_is_no_polynomial_has_the_kernels_rank(kernel, count, run_source):
    phi = kp.feature_map(kernel, dim=2)
    gram = (kp.kernel(kernel, "R^2") if isinstance(kernel, str) else kernel).gram(ROWS)
    assert (phi.count, phi.is_minimal, np.linalg.matrix_rank(gram)) == (count, True, count)
    assert_reproduces(phi, gram)
    assert run_source(phi)(ROWS) == pytest.approx(phi.transform(ROWS))


def test_a_function_may_hold_a_parameter():
    phi = kp.feature_map("cos(w*(x1 - z1)) + cos(x1 - z1)", dim=2)
    assert (phi.count, phi.is_minimal) == (4, True)
    gaps = ROWS[:, :1] - ROWS[:, 0]
    assert_reproduces(phi, np.cos(3 * gaps) + np.cos(gaps), w=3)


def test_a_count_that_is_not_shown_to_be_the_rank_says_so():
    kernel = kp.FeatureKernel(["cos(x1)", "sin(x1)", "cos(x1 + 1)"])
    phi = kp.feature_map(kernel, dim=2)
    assert (phi.count, phi.is_minimal) == (3, False)
    assert "at most 3 features" in phi.derivation()
    assert "No map has fewer" not in phi.derivation()
    assert_reproduces(phi, kernel.gram(ROWS))


def test_every_kernel_on_bits_has_a_finite_map():
    bits = (ROWS > 0) * 1.0
    phi = kp.feature_map(kp.RBF().on("{0,1}^2"))
    assert phi.count == 4
    assert_reproduces(phi, kp.RBF().gram(bits), bits)
    assert kp.feature_map("sum(min(x,z))", domain="{0,1}^2").features == ["x1", "x2"]


def test_a_quotient_without_remainder_is_a_polynomial():
    assert kp.feature_map("(1 - dot(x,z)^4)/(1 - dot(x,z))", domain="ball^2").count == 10


@pytest.mark.parametrize("kernel", [kp.Laplacian(), kp.RationalQuadratic(), kp.Intersection()])
def test_a_kernel_with_no_closed_form_points_to_the_approximations(kernel):
    with pytest.raises(kp.InputError, match=r"no closed form.*NystromFeatures.*RandomFourier"):
        kp.feature_map(kernel, dim=2)


def test_what_is_not_a_kernel_has_no_map():
    with pytest.raises(kp.NotAKernelError):
        kp.feature_map("dot(x,z) - 1", dim=2)


@pytest.mark.parametrize(
    ("kernel", "dim", "cause"),
    [
        (kp.Linear(), None, "number of inputs"),
        (kp.Linear(), 0, "whole number"),
        (kp.Linear(), 2.5, "whole number"),
        (kp.Bilinear([[1, 0], [0, 1]]), 3, "takes 2"),
        (kp.FeatureKernel(np.sort), 2, "Python function"),
        (42, 2, "not int"),
    ],
)
def test_a_bad_request_is_refused_with_the_cause(kernel, dim, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.feature_map(kernel, dim=dim)


def test_an_overflow_names_its_row():
    with pytest.raises(kp.InputError, match="row 1"):
        kp.feature_map(kp.Polynomial(), dim=1).transform([1, 1e200])


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("atan(x/log(10^30))*atan(z/log(10^30))", "R"),
        ("binomial(-2, x)*binomial(-2, z)", "N"),
        ("dot(x,z)/(norm(x)*norm(z))", "nonzero^4000"),
    ],
)
def test_the_generated_python_runs_where_numpy_alone_would_not(formula, domain, run_source):
    phi = kp.feature_map(formula, domain=domain)
    rows = np.outer([1, 2, 3], np.ones(phi.dim))
    assert run_source(phi)(rows) == pytest.approx(phi.transform(rows))
