import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings, strategies as st

from kernelproof.formula import tree
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import usual_domains
from kernelproof.numeric.floats import ROUNDING_SLACK, gram_floats
from kernelproof.tiles.gram import CompiledGram, formula_gram
from kernelproof.tiles.points import rows_outside
from kernelproof.tiles.rows import RowError
from kernelproof.tiles.workers import Workers, start_workers


def gram_of(formula, x, z, workers=None):
    expr = read_claim(formula, f"R^{x.shape[1]}").formula
    return expr, formula_gram(expr, x, z, ROUNDING_SLACK, workers or Workers())


def whole(gram, x, z):
    return gram.block(np.arange(len(x)), np.arange(len(z)))


def spelled(templates, *parts):
    return st.builds(str.format, st.sampled_from(templates), *parts)


VECTORS = st.recursive(
    st.sampled_from(["x", "z", "(x-z)", "(x*z)", "(z-x)", "(x+z)", "[1,-2,0.5]"]),
    lambda inner: spelled(
        [
            "({}+{})",
            "({}-{})",
            "({}*{})",
            "min({},{})",
            "max({},{})",
            "where(x<z,{},{})",
            "abs({})",
            "(-{})",
            "({}/3)",
            "({}^2)",
            "({})[[2,0,1]]",
            "([[1,2,0],[0,1,1],[3,0,-1]]@({}))",
        ],
        inner,
        inner,
    ),
    max_leaves=4,
)
REDUCTIONS = spelled(
    [
        "dot({},{})",
        "sum({})",
        "sum({}^2)",
        "sum(abs({}))",
        "prod({})",
        "norm({})",
        "norm({})^2",
        "norm({},1)",
        "norm({},3)",
        "norm({},inf)",
        "({})[1]",
    ],
    VECTORS,
    VECTORS,
)
FORMULAS = st.recursive(
    REDUCTIONS,
    lambda inner: spelled(
        [
            "({}+{}+1)",
            "(2*{}*{})",
            "({}/(1+({})^2))",
            "(3-({})/7)",
            "exp(-abs({}))",
            "exp(1-2*({})^2)",
            "({})^3",
            "(1+abs({}))^(-1.5)",
            "(1+abs({}))^0.3",
            "2^tanh({})",
            "log(1+abs({}))",
            "atan({})",
            "erf({})",
            "sinc({})",
        ],
        inner,
        inner,
    ),
    max_leaves=3,
)


@pytest.mark.usefixtures("both_ways")
@given(FORMULAS, st.integers(1, 140), st.integers(1, 300), st.integers(0, 99))
def test_tiles_agree_with_plain_evaluation(formula, rows, columns, seed):
    random = np.random.default_rng(seed)
    x, z = random.uniform(-1, 1, (rows, 3)), random.uniform(-1, 1, (columns, 3))
    expr, gram = gram_of(formula + "+x[0]*z[0]", x, z)
    expected = gram_floats(expr, x, z)
    slack = 1e-9 * (1 + abs(expected).max())
    assert isinstance(gram, CompiledGram)
    assert abs(whole(gram, x, z) - expected).max() <= slack
    weights = random.normal(size=(rows, 2))
    product = gram.product(np.arange(rows), weights, np.arange(columns))
    assert product == pytest.approx(weights.T @ expected, abs=slack * rows)


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize(
    "formula",
    [
        *(f"{name}(x*z)" for name in ["sin", "cos", "tan", "sinh", "cosh", "asin", "acos", "sign"]),
        "floor(3*x*z)",
        "sqrt(1+x*z)",
        "sinc(x-z)",
        "where(x==z,1,sin(x-z)/(x-z))",
        "where(0<x*z<=0.25,log(x*z),x)",
        "where(x!=z,2,(x-z)^0)",
        "(2+x*z)^(x-z)",
        "gamma(x+2)*gamma(z+2)",
        "7",
    ],
)
def test_each_function_agrees_with_plain_evaluation(formula):
    x = np.linspace(-1, 1, 9)[:, None]
    expr, gram = gram_of(formula, x, x)
    assert isinstance(gram, CompiledGram)
    assert whole(gram, x, x) == pytest.approx(gram_floats(expr, x, x), rel=1e-13, abs=1e-15)


def test_exp_is_accurate_over_the_range_of_floats():
    x, z = np.ones((1, 1)), np.linspace(-706, 709.7, 5001)[:, None]
    values = whole(gram_of("exp(x*z)", x, z)[1], x, z)
    np.testing.assert_allclose(values[0], np.exp(z[:, 0]), rtol=1e-15)


@pytest.mark.usefixtures("both_ways")
def test_distances_between_close_points_far_from_the_rest_keep_their_digits():
    x = np.random.default_rng(0).normal(size=(40, 5))
    x[:10] += 1e8
    expr, gram = gram_of("exp(-norm(x-z)^0.2)", x, x)
    assert whole(gram, x, x) == pytest.approx(gram_floats(expr, x, x), abs=1e-7)
    assert (whole(gram, x, x).diagonal() == 1).all()


def test_a_function_that_the_evaluator_lacks_falls_back_to_numpy():
    x = np.random.default_rng(0).normal(size=(1100, 2))
    expr, gram = gram_of("besselj(0,norm(x-z))", x[:5], x)
    product = gram.product(np.arange(5), np.ones((5, 1)), np.arange(1100))
    assert not isinstance(gram, CompiledGram)
    assert product[0] == pytest.approx(gram_floats(expr, x[:5], x).sum(axis=0))


def test_a_python_function_is_called_per_point_and_not_per_pair():
    calls = []

    def squares(point):
        calls.append(point)
        return point**2

    expr = tree.dot(*(tree.Opaque("f", squares, side, None) for side in (tree.X, tree.Z)))
    x = np.arange(60.0).reshape(30, 2)
    gram = formula_gram(expr, x, x, 0.0, Workers())
    assert whole(gram, x, x) == pytest.approx(x**2 @ x.T**2)
    assert len(calls) == 30


@pytest.mark.usefixtures("both_ways")
def test_an_overflow_names_the_pair_of_rows():
    x = np.array([[0.1], [0.2], [30.0], [40.0]])
    gram = gram_of("exp(x*z)", x, x)[1]
    with pytest.raises(RowError, match="overflows at row 3 and row 2"):
        gram.product(np.array([0, 3]), np.ones((2, 1)), np.arange(4))


def test_threads_do_not_change_a_single_bit():
    x = np.random.default_rng(0).normal(size=(4000, 4))
    sums = []
    for n_jobs in (1, 3):
        with start_workers(n_jobs) as workers:
            gram = gram_of("exp(-norm(x-z)^2)", x, x, workers)[1]
            sums.append(gram.product(np.arange(500), x[:500], np.arange(4000)))
    assert np.array_equal(*sums)


def test_log_is_accurate_over_the_range_of_floats():
    z = np.concatenate([np.geomspace(5e-324, 1e308, 3001), np.linspace(0.5, 2, 1001)])[:, None]
    x = np.ones((1, 1))
    values = whole(gram_of("log(x*z)", x, z)[1], x, z)
    np.testing.assert_allclose(values[0], np.log(z[:, 0]), rtol=1e-15)


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("formula", ["log(x*z)", "exp(log(x*z))", "min(log(x*z),1)", "1/(x*z)"])
def test_an_undefined_value_is_reported(formula):
    x = np.array([[0.0], [1.0]])
    with pytest.raises(RowError, match="has no value"):
        whole(gram_of(formula, x, x)[1], x, x)


def wide_rows(count, width, density, seed):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, width)) * (random.random((count, width)) < density)
    rows[1:3] = rows[0] + 1e-7 * rows[3]  # whose distance an inner product would lose
    return rows


WIDE_FORMULAS = [
    "exp(-norm(x-z)/9)",
    "dot(x,z)",
    "dot(x,z)/sqrt((1+dot(x,x))*(1+dot(z,z))) + exp(-norm(x-z)^2/50)",
    "dot(x^2,z^2) + exp(-norm(x-z,1)/50) + dot(x,z)*x[1]*z[1]",
]


@pytest.mark.usefixtures("both_ways")
@settings(max_examples=60)
@given(
    st.sampled_from(WIDE_FORMULAS),
    st.sampled_from([3, 30, 200]),
    st.sampled_from([0, 0.002, 0.1, 1]),
    st.integers(4, 400),
    st.lists(st.sampled_from([np.asarray, scipy.sparse.csr_array]), min_size=2, max_size=2),
)
def test_every_way_of_storing_rows_gives_the_same_values(formula, width, density, count, forms):
    x = wide_rows(count, width, density, seed=0)
    z = np.vstack([x[:3], wide_rows(200, width, density, seed=1)])
    expr, gram = gram_of(formula, forms[0](x), forms[1](z))
    assert np.allclose(whole(gram, x, z), gram_floats(expr, x, z), rtol=5e-12, atol=5e-12)
    assert gram.diagonal == pytest.approx(gram_floats(expr, x, x).diagonal())


@pytest.mark.parametrize("formula", WIDE_FORMULAS)
@pytest.mark.parametrize(("width", "density"), [(3, 1), (60, 1), (60, 0.1)])
def test_the_rough_matrix_is_close(formula, width, density):
    x = wide_rows(300, width, density, seed=0)
    gram = gram_of(formula, x, x)[1]
    exact, rough = whole(gram, x, x), whole(gram.rough, x, x)
    assert rough.dtype == np.float32
    assert abs(rough - exact).max() <= 1e-5 * abs(exact).max()


@pytest.mark.parametrize(("formula", "offset"), [("exp(100+x*z)", 0), ("sin(x-z)", 1e6)])
def test_there_is_no_rough_matrix_where_float32_fails(formula, offset):
    x = np.random.default_rng(0).normal(size=(300, 1)) + offset
    assert gram_of(formula, x, x)[1].rough is None


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("formula", ["exp(-norm(x-z))", "dot(x,z)^2 + norm(x-z)^2 + x[3]*z[3]"])
def test_full_and_nearly_empty_columns_make_one_sum(formula, form):
    random = np.random.default_rng(0)
    x = random.normal(size=(205, 250)) * (random.random((205, 250)) < np.resize([0.9, 0.05], 250))
    z = np.r_[x[:9], x[9:20] + 1e-9 * (x[9:20] != 0)]  # whose distances cancel
    expr, gram = gram_of(formula, form(x), form(z))
    _, first, end, segment, _ = gram.program.code.pairings[0]
    assert end - first > 96 and segment == 0
    assert np.allclose(whole(gram, x, z), gram_floats(expr, x, z), rtol=1e-11, atol=0)
    square = gram_of(formula, *[form(x)] * 2)[1]
    exact = gram_floats(expr, x, x)
    assert abs(whole(square.rough, x, x) - exact).max() < 1e-5 * exact.max()


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array, scipy.sparse.csr_matrix])
def test_only_equal_rows_are_twins(form):
    x = form(np.array([[1, 0], [1, 1e-30], [0, 0], [1, 0], [0, 0], [0, 2]]))
    assert gram_of("dot(x,z)", x, x)[1].twins.tolist() == [0, 1, 2, 0, 2, 5]


@pytest.mark.parametrize("width", [3, 4, 9])
def test_sparse_rows_are_in_the_domains_that_hold_them_dense(width):
    x = np.zeros((7, width))
    x[:, -3:] = [
        [0, 0, 0],
        [0, 1, 0],
        [0.6, 0, 0.8],
        [0.5, 0.2, 0.3],
        [1, 2, 3],
        [0, 0, -1],
        [1] * 3,
    ]
    for domain in usual_domains(width):
        outside = rows_outside(domain, scipy.sparse.csr_array(x))
        assert outside.tolist() == rows_outside(domain, x).tolist()
