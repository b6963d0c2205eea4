import numpy as np
import pytest
import scipy.sparse

from kernelproof.formula.claim import read_claim
from kernelproof.numeric.floats import gram_floats
from kernelproof.tiles.code import Op
from kernelproof.tiles.compiler import compile_formula
from kernelproof.tiles.gram import formula_gram
from kernelproof.tiles.workers import Workers


def compared(formula, x, z, form=np.asarray):
    """Our values, NumPy's, and whether a sine or cosine is computed for each pair."""
    expr = read_claim(formula, f"R^{x.shape[1]}").formula
    left = form(x)
    right = left if z is x else form(z)
    gram = formula_gram(expr, left, right, np.inf, Workers())
    ops = compile_formula(expr, left, right, np.inf).code.instructions[:, 0]
    values = gram.block(np.arange(len(x)), np.arange(len(z)))
    return values, gram_floats(expr, x, z, slack=np.inf), bool({Op.SIN, Op.COS} & set(ops))


@pytest.mark.parametrize(
    "formula",
    [
        "exp(-2*sum(sin(pi*(x-z)/3)^2))",
        "exp(-sum(sin((x-z)/[1,2,3])^2/[4,5,6]))",
        "exp(-norm(sin(x-z)))/(1 + norm(x-z)^2)",
        "exp(sum(cos(x-z) - 1)/n)",
        "sum([1,-2,3]*cos(x-z) + [1,2,3])",
        "sum(0*cos(x-z))",
        "sum([1,2,3]*cos(x[0]-z[0]))",
        "prod(1 + cos(x-z)/2)",
        "prod(exp(-(x-z)^2/[1,2,3])*cos([3,2,1]*(x-z)))",
        "prod(exp(-(x-z)^2/n)*2*cos(x-z))",
        "cos(dot([1,2,3], x-z))*exp(-norm(x-z)^2)",
        "cos(sum(x - z[0])/n)",
        "cos(2*(x[0]-z[0]) - 3*(z[1]-x[1]))",
        "sum(cos([[1,2,0],[0,1,1]]@(x-z))^2)",
        "sum(cos(x + 2*z + 1))",
    ],
)
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_waves_need_no_sine_for_each_pair(formula, form):
    x, other = np.split(np.random.default_rng(0).normal(size=(50, 3)), [20])
    for z in x, other:
        values, expected, is_direct = compared(formula, x, z, form)
        assert values == pytest.approx(expected, rel=1e-13, abs=1e-13)
        assert not is_direct


def test_a_wave_is_exact_where_the_points_meet():
    x = np.random.default_rng(0).normal(size=(99, 1))
    assert (compared("exp(-sqrt(1 - cos(x-z)))", x, x)[0].diagonal() == 1).all()


@pytest.mark.parametrize(("spread", "is_direct"), [(10, False), (1e8, True)])
def test_times_far_from_zero_or_from_each_other_keep_their_digits(spread, is_direct):
    x = 1.7e9 + np.random.default_rng(0).uniform(0, spread, (40, 1))
    x[::2] = x[1::2] + 0.1
    values, expected, used = compared("exp(-sin(pi*(x-z)/7)^2 - (x-z)^2)", x, x)
    assert values == pytest.approx(expected, abs=1e-14)
    assert used == is_direct


@pytest.mark.parametrize(
    "formula",
    ["sin(x-z)^2/(x-z)^2", "sin(x-z)^2*(x-z)^-2", "(1/(x-z))^2*sin(x-z)^2", "log(sin(x-z)^2)"],
)
def test_a_small_sine_keeps_its_digits_where_they_count(formula):
    x = np.random.default_rng(0).normal(size=(20, 1))
    values, expected, _ = compared(formula, x, x + 1e-11)
    assert values == pytest.approx(expected, rel=1e-13)


def test_a_whole_power_under_a_step_is_exact():
    x = np.arange(40.0)[:, None]
    values, expected, _ = compared("floor(2^min(x,z))", x, x)
    assert np.array_equal(values, expected)
