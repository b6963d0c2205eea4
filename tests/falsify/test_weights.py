from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

from kernelproof.budget import Budget
from kernelproof.falsify.precise import precise_weights
from kernelproof.falsify.thinning import thinned
from kernelproof.falsify.weights import float_weights, roundings
from kernelproof.formula.reals import Undefined, rational
from kernelproof.logic.matrices import quadratic_form


@pytest.mark.parametrize("size", [2, 3, 6, 30])
@pytest.mark.parametrize("decades", [0, 40])
def test_float_weights_give_a_negative_sum_however_the_rows_are_scaled(size, decades):
    rng = np.random.default_rng(size)
    factor = rng.standard_normal((size, size - 1))
    scale = np.logspace(0, decades, size)
    gram = (factor @ factor.T - 1e-4 * np.eye(size)) * np.outer(scale, scale)
    exact = [[Fraction(value) for value in row] for row in gram]
    assert quadratic_form(exact, float_weights(gram, Budget())) < 0


def test_a_singular_matrix_has_no_weights():
    assert float_weights(np.ones((4, 4)), Budget()) is None
    assert precise_weights(lambda i, j: fmpq(i * j), 5, Budget(), print) is None


def test_precise_weights_see_a_margin_of_a_hundred_digits():
    span = range(6)
    gram = [[1 + i * j - Fraction((i * j) ** 2, 10**100) for j in span] for i in span]
    weights = precise_weights(lambda i, j: rational(gram[i][j]), 6, Budget(), print)
    assert weights == (1, -2, 1, 0, 0, 0)


def test_precise_weights_pass_over_a_point_without_a_value():
    def entry(i, j):
        if 1 in (i, j):
            raise Undefined
        return fmpq(1 if i == j else 2)

    seen = []
    assert precise_weights(entry, 3, Budget(), lambda *pair: seen.append(pair)) == (1, 0, -1)
    assert seen == [(1, 0)]


def test_thinning_finds_the_block_that_fails():
    unit = np.eye(100)
    block = [7, 40, 41, 77, 99]
    unit[np.ix_(block, block)] = 1.3 * np.eye(5) - 0.3
    assert list(thinned(unit, 1e-6, Budget())) == block


def test_thorough_thinning_leaves_no_point_that_could_go():
    points = np.random.default_rng(0).normal(size=(100, 2))
    unit = np.maximum(1 - np.linalg.norm(points[:, None] - points, axis=2) / 3, 0)
    kept = thinned(unit, 1e-6, Budget(), thorough=True)
    assert len(kept) < len(thinned(unit, 1e-6, Budget()))
    assert np.linalg.eigvalsh(unit[np.ix_(kept, kept)])[0] < -1e-6
    for point in kept:
        rest = kept[kept != point]
        assert np.linalg.eigvalsh(unit[np.ix_(rest, rest)])[0] > -1.1e-6


def test_roundings_are_the_nearest_whole_weights_of_each_size():
    direction = [Fraction(k, 7) for k in range(-12, 9)] + [Fraction(1, 3)]
    sizes = [*range(1, 30), 10**40]
    expected = [[round(weight * size * 7 / 12) for weight in direction] for size in sizes]
    assert list(roundings(direction, sizes)) == expected
