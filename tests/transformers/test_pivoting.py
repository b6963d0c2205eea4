from collections import Counter

import numpy as np
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import kernelproof as kp
from kernelproof.tiles.gram import TableGram
from kernelproof.tiles.workers import Workers
from kernelproof.transformers.pivoting import factorised

ROWS = np.random.default_rng(0).normal(size=(1100, 2))


def without(table, pivot):
    return table - np.outer(table[pivot], table[pivot]) / table[pivot, pivot]


def test_greedy_pivots_are_those_of_one_at_a_time():
    kernel, pivots = kp.Laplacian() + kp.Linear(), []
    rest = kernel.gram(ROWS[:400])
    for _ in range(60):
        pivots.append(rest.diagonal().argmax())
        rest = without(rest, pivots[-1])
    fitted = kp.NystromFeatures(kernel, n_components=60, pivoting="greedy").fit(ROWS[:400])
    assert fitted.component_indices_.tolist() == pivots
    assert fitted.residual_ == pytest.approx(rest.max())


def test_random_pivots_are_drawn_in_proportion_to_what_is_missing():
    table, random = np.array([[2, 1.3, 0], [1.3, 1, 0], [0, 0, 0.5]]), np.random.default_rng(0)
    gram = TableGram(table, Workers(), symmetric=True)
    counts = Counter(tuple(factorised(gram, 2, 1e-10, random).pivots) for _ in range(1000))
    assert len(counts) == 6
    for (first, second), count in counts.items():
        rest = without(table, first)
        chance = table[first, first] / table.trace() * rest[second, second] / rest.trace()
        assert count == pytest.approx(1000 * chance, abs=3.5 * np.sqrt(1000 * chance))


@pytest.mark.parametrize("pivoting", ["random", "greedy"])
def test_it_stops_at_the_first_row_that_meets_the_tolerance(pivoting):
    fitted = kp.NystromFeatures(gamma=0.3, n_components=500, tol=1e-3, pivoting=pivoting)
    features = fitted.fit_transform(ROWS)
    missing = [1 - (part**2).sum(axis=1).min() for part in (features, features[:, :-1])]
    assert missing[0] <= 1e-3 < missing[1]
    assert fitted.residual_ == pytest.approx(missing[0])


def test_the_features_of_fitting_are_those_of_transforming_even_near_the_rank():
    fitted = kp.NystromFeatures(gamma=0.5, n_components=1000)
    features, again = fitted.fit_transform(ROWS), fitted.transform(ROWS)
    assert 128 < fitted.n_components_ < 1000
    assert abs(features - again).max() < 1e-7
    assert abs(again @ again.T - kp.RBF(0.5).gram(ROWS)).max() < 2e-10


def test_threads_do_not_change_the_features():
    one, three = (kp.NystromFeatures(n_jobs=n).fit_transform(ROWS) for n in (1, 3))
    assert np.array_equal(one, three)


def test_a_table_gives_the_predictions_of_its_kernel_under_cross_validation():
    rows, kernel = ROWS[:90], kp.Laplacian(0.5)
    predictions = [
        cross_val_predict(make_pipeline(features, Ridge()), X, rows[:, 0] ** 2, cv=3)
        for features, X in [
            (kp.NystromFeatures("precomputed", n_components=60), kernel.gram(rows)),
            (Nystroem(kernel, n_components=60), rows),
        ]
    ]
    assert predictions[0] == pytest.approx(predictions[1])


@pytest.mark.parametrize("pivoting", ["random", "greedy"])
def test_the_rounding_of_a_table_is_not_magnified(pivoting):
    table = kp.RBF(0.2).gram(ROWS[:200]).astype(np.float32)
    fitted = kp.NystromFeatures("precomputed", n_components=200, pivoting=pivoting).fit(table)
    features = fitted.transform(table)
    assert abs(features @ features.T - table).max() == pytest.approx(fitted.max_error_)
    assert fitted.max_error_ < 1e-4


def test_a_table_of_the_wrong_shape_is_explained():
    fitted = kp.NystromFeatures("precomputed").fit(np.eye(3))
    assert fitted.verdict_ is None
    with pytest.raises(kp.InputError, match="a column for each training row"):
        fitted.transform(np.eye(2))
    with pytest.raises(kp.InputError, match="among the new rows"):
        fitted.measure_error(np.eye(3))
    with pytest.raises(kp.InputError, match="square"):
        fitted.fit(np.ones((2, 3)))
