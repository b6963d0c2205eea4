import numpy as np
import pytest

from kernelproof.formula.claim import read_claim
from kernelproof.numeric.floats import gram_floats
from kernelproof.tiles.gram import formula_gram
from kernelproof.tiles.stored import SharedPairings, StoredGram, empty_table
from kernelproof.tiles.workers import Workers

SIZE = 601  # more than one tile, and not a whole number of lanes
POINTS = np.random.default_rng(0).normal(size=(SIZE, 30)) / 5


def gram_of(formula, x=POINTS):
    expr = read_claim(formula, f"R^{x.shape[1]}").formula
    return formula_gram(expr, x, x, np.inf, Workers()), gram_floats(expr, x, x)


@pytest.mark.parametrize("x", [POINTS, POINTS * (POINTS > 0.2)], ids=["dense", "sparse"])
@pytest.mark.parametrize(
    "family", ["exp(-{}*norm(x-z)^2)", "exp(-{}*norm(x-z,1))*(1+dot(x,z))^2 + x[0]*z[0]"]
)
def test_one_formulas_pairings_give_the_matrix_of_another(family, x):
    shared = SharedPairings(gram_of(family.format(1), x)[0])
    gram, exact = gram_of(family.format(0.3), x)
    values = shared.for_formula(gram)
    assert values
    stored = StoredGram(gram, empty_table(SIZE), values)
    assert np.allclose(stored.table[:, :SIZE], exact, rtol=1e-7, atol=1e-12)
    rows, columns, weights = np.array([600, 3, 3, 77, 5]), np.arange(0, SIZE, 9), x[:5, :2]
    assert np.allclose(stored.product(rows, weights, columns), weights.T @ exact[rows][:, columns])


@pytest.mark.parametrize("other", ["exp(-norm(2*x-2*z)^2)", "exp(-norm(x-z,1))", "dot(x,z)"])
def test_pairings_of_other_features_are_not_shared(other):
    shared = SharedPairings(gram_of("exp(-norm(x-z)^2)")[0])
    gram, exact = gram_of(other)
    stored = StoredGram(gram, empty_table(SIZE), shared.for_formula(gram))
    assert np.allclose(stored.table[:, :SIZE], exact, rtol=1e-7, atol=1e-12)


def test_a_matrix_beyond_float32_says_so():
    assert not StoredGram(gram_of("10^50*dot(x,z)")[0], empty_table(SIZE)).is_finite
