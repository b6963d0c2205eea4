import re
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances

import kernelproof as kp
from kernelproof.logic.matrices import Squares, decompose

POINTS = np.random.default_rng(0).normal(size=(25, 3))


def is_negative_type(matrix, power, jitter=0):
    """By double centring, which the product does not use."""
    entries = np.frompyfunc(Fraction, 1, 1)(np.asarray(matrix, dtype=object)) ** power
    identity = np.eye(len(entries), dtype=int)
    entries = (entries + entries.T) / 2 + Fraction(jitter) * (1 - identity)
    centring = identity - Fraction(1, len(entries))
    return isinstance(decompose((-centring @ entries @ centring).tolist()), Squares)


def assert_refutes(matrix, witness, power):
    weights = np.array(witness.coefficients)
    part = np.asarray(matrix, dtype=object)[np.ix_(witness.rows, witness.rows)]
    total = weights @ np.frompyfunc(Fraction, 1, 1)(part) ** power @ weights
    assert weights.sum() == 0 < total
    assert float(witness.value) == pytest.approx(-total, rel=1e-3)


@given(st.integers(2, 6).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 5))))
def test_small_whole_tables_are_decided_exactly(half):
    matrix = np.triu(half, 1) + np.triu(half, 1).T
    result = kp.verify_distances(matrix)
    for ruling, power in (result.euclidean, 2), (result.exponential, 1):
        assert ruling.status == ("psd" if is_negative_type(matrix, power) else "not_psd")
        if ruling.witness:
            assert_refutes(matrix, ruling.witness, power)
    assert str(result).startswith("EUCLIDEAN " if result.status == "psd" else "NOT EUCLIDEAN ")


@pytest.mark.parametrize(
    "matrix",
    [
        cdist(POINTS, POINTS),
        cdist(POINTS, POINTS).astype(np.float32),
        pairwise_distances(POINTS, POINTS.copy()),
        [[f"{d:.4f}" for d in row] for row in cdist(POINTS, POINTS)],
    ],
)
def test_distances_between_points_pass_with_a_jitter_that_suffices(matrix):
    result = kp.verify_distances(matrix)
    assert (result.status, result.rank) == ("psd_within_rounding", 3)
    assert is_negative_type(matrix, 2, result.jitter)
    assert is_negative_type(matrix, 1, result.exponential.jitter)
    assert "these items only" in str(result)


def test_city_blocks_are_not_euclidean_but_give_a_kernel():
    matrix = cdist(POINTS, POINTS, "cityblock")
    result = kp.verify_distances(matrix)
    assert (result.euclidean.status, result.exponential.status) == ("not_psd", "psd")
    assert len(result.witness.rows) <= 4
    assert_refutes(matrix, result.witness, 2)


def test_the_stated_values_of_g_fail():
    matrix = nx.floyd_warshall_numpy(nx.complete_bipartite_graph(2, 3))
    result = kp.verify_distances(matrix)
    reaches = re.findall(r"g in \(0, (\S+)\)", " ".join(str(result).split()))
    for ruling, power, reach in zip(
        [result.euclidean, result.exponential], [2, 1], reaches, strict=True
    ):
        rows, weights = ruling.witness.rows, np.array(ruling.witness.coefficients, dtype=float)
        for g in np.linspace(0, float(reach), 6)[1:]:
            assert weights @ np.exp(-g * matrix[np.ix_(rows, rows)] ** power) @ weights < 0


def test_one_short_cut_among_many_items_is_named():
    points = np.random.default_rng(1).normal(size=(200, 2))
    matrix = cdist(points, points)
    matrix[17, 90] = matrix[90, 17] = matrix[17, 90] / 3
    result = kp.verify_distances(matrix)
    assert len(result.witness.rows) == 3
    assert {17, 90} < set(result.witness.rows)
    assert "triangle inequality" in " ".join(str(result).split())


def test_a_tolerance_can_accept_whole_kilometres():
    matrix = (100 * cdist(POINTS, POINTS)).round().astype(int)
    assert kp.verify_distances(matrix).status == "not_psd"
    assert kp.verify_distances(matrix, tolerance=20_000).status == "psd_within_rounding"


def test_asymmetry_names_the_pair():
    result = kp.verify_distances([[0, 1], [2, 0]], labels="ab")
    assert (result.status, result.exponential.status) == ("not_psd", "not_psd")
    assert "d(a, b) = 1, but d(b, a) = 2" in str(result)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ([[1, 0.5], [0.5, 1]], "from itself is 0"),
        ([[0, -1], [-1, 0]], "row 1, column 2 .* negative"),
        ([[0]], "two items"),
        ([[0, 1e200], [1e200, 0]], "limit"),
    ],
)
def test_what_cannot_be_distances_is_refused(matrix, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.verify_distances(matrix)
