import pickle

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings, strategies as st
from sklearn.metrics.pairwise import pairwise_kernels

import kernelproof as kp
from kernelproof.algebra import evaluation
from kernelproof.formula.claim import read_claim
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.numeric.pairs import pair_function
from tests.tiles.test_gram import FORMULAS

KERNELS = {
    "sum": lambda: kp.RBF(0.5) + 2 * kp.Polynomial(3) * kp.Laplacian([1, 2, 3]),
    "special function": lambda: kp.Matern(nu=0.8),
    "cases": lambda: kp.Chi2() + kp.Tanimoto(),
    "normalised": lambda: kp.Linear().normalized(),
    "columns": lambda: kp.Periodic().columns([2, 0]) * kp.RationalQuadratic().columns(1),
    "formulas as a map": lambda: kp.RBF().map_inputs(["x1*x2", "log(1 + x3^2)"]),
    "Python map": lambda: kp.RBF().map_inputs(np.sort).conformal(lambda x: x[0] + 1),
    "constant": lambda: kp.Constant(2),
}


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, scipy.sparse.csr_array])
def test_pair_by_pair_gives_the_gram_matrix_without_making_one_each_time(name, form, monkeypatch):
    kernel, rows = KERNELS[name](), np.random.default_rng(0).random((8, 3)).round(1)
    rows[1] = 0
    expected, calls, general = kernel.gram(rows), [], evaluation.gram_floats
    monkeypatch.setattr(
        evaluation, "gram_floats", lambda *a, **k: calls.append(1) or general(*a, **k)
    )
    assert pairwise_kernels(form(rows), metric=kernel) == pytest.approx(expected, rel=1e-13)
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("make", "x", "z"),
    [
        (kp.RBF, [1, np.inf], [1, 0]),
        (kp.RBF, [1, 2], [np.nan, 2]),
        (kp.RBF, [1, 2], [1]),
        (kp.RBF, [1, 2], [1, 2, 3]),
        (kp.Intersection, [1, 2], [1]),
        (kp.Intersection, [1, 2], [1, -1e-300]),
        (kp.Intersection, [np.inf, 2], [1, 1]),
        (kp.Cosine, [0, 0], [1, 1]),
        (lambda: kp.RBF().on("Z^2"), [0.5, 1], [1, 1]),
        (lambda: kp.RBF().columns(1), [1], [1]),
        (lambda: kp.exp(kp.Linear()), [30, 30], [30, 30]),
        (kp.Linear, [1e200, 1], [1e200, 1]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_pair_is_refused_as_rows_are(make, x, z):
    kernel = make()
    kernel(np.ones(2), np.ones(2))
    with pytest.raises(kp.InputError) as of_rows:
        kernel.gram([x], [z])
    with pytest.raises(kp.InputError) as of_pair:
        kernel(np.array(x, float), np.array(z, float))
    assert str(of_pair.value) == str(of_rows.value)


def test_a_point_that_is_changed_in_place_is_checked_again():
    kernel, point = kp.Intersection(), np.ones(2)
    assert kernel(point, point) == 2
    point[0] = -1
    with pytest.raises(kp.InputError, match="outside"):
        kernel(point, point)


@pytest.mark.parametrize("gap", [0, 1e-9, 1, 60, 500])
@pytest.mark.filterwarnings("error")
def test_factors_beyond_the_range_of_floats_give_the_same_value(gap):
    kernel = kp.Matern(nu=40)
    assert kernel(0, gap) == pytest.approx(kernel.gram([0], [gap])[0, 0], rel=1e-12, abs=1e-200)


def test_a_kernel_that_has_been_called_still_pickles():
    kernel = kp.Intersection()
    assert kernel(1, 2) == pickle.loads(pickle.dumps(kernel))(1, 2) == 1


def agrees_unless_it_declines(formula, x, z):
    """Returns whether it gave a value."""
    expr = read_claim(formula, f"R^{len(x)}").formula
    expected = evaluate_floats(expr, x, z, slack=np.inf)
    try:
        with np.errstate(all="ignore"):
            value = pair_function(expr, len(x))(x, z)
    except (ArithmeticError, ValueError):
        return False
    assert type(value) is float
    assert value == pytest.approx(expected, rel=1e-9, abs=1e-9, nan_ok=True)
    return True


@settings(max_examples=100)
@given(FORMULAS, st.integers(0, 99))
def test_any_formula_has_the_value_that_arrays_give(formula, seed):
    assert agrees_unless_it_declines(formula, *np.random.default_rng(seed).uniform(-1, 1, (2, 3)))


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name.isalnum() and name != "neg"])
def test_each_function_has_the_value_that_arrays_give(name):
    arguments = ", ".join(["2"] * (FUNCTIONS[name].arity - 1) + ["x*z"])
    given = [
        agrees_unless_it_declines(f"sum({name}({arguments}))", np.full(width, t), np.ones(width))
        for t in (-2.0, -1.0, 0.0, 0.5, 1.0, 3.0)
        for width in (1, 2)
    ]
    assert any(given)
