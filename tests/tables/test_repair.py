import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays

import kernelproof as kp
from kernelproof.tables import correlation

METHODS = ["clip", "shift", "flip", "correlation"]


def random_table(size, spread=1.0):
    upper = np.triu(np.random.default_rng(size).uniform(-spread, spread, (size, size)), 1)
    return upper + upper.T + np.eye(size)


@pytest.mark.parametrize(
    ("method", "diagonal", "other", "distance"),
    [
        ("clip", 1.5, 1.5, 1),
        ("shift", 2, 2, 2**0.5),
        ("flip", 2, 1, 2),
        ("correlation", 1, 1, 2**0.5),
    ],
)
def test_each_method_on_two_items(method, diagonal, other, distance):
    repair = kp.repair_table([[1, 2], [2, 1]], method=method)
    assert repair.matrix == pytest.approx(np.array([[diagonal, other], [other, diagonal]]))
    assert repair.distance == pytest.approx(distance)


@given(
    st.integers(1, 5).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(-3, 3))),
    st.sampled_from([1, 0.1, 1e-200, 1e-320, 1e4]),
    st.sampled_from(METHODS),
)
def test_every_repair_is_psd_as_given(whole, scale, method):
    repair = kp.repair_table(whole * scale, method)
    assert kp.verify_table(repair.matrix).status == "psd"
    assert method != "correlation" or (repair.matrix.diagonal() == 1).all()
    assert str(repair).startswith("REPAIRED" if repair.distance else "UNCHANGED")


@pytest.mark.parametrize(("size", "spread"), [(6, 1), (60, 1), (60, 0.15), (30, 50), (10, 1e4)])
def test_the_correlation_matrix_meets_the_conditions_for_being_nearest(size, spread):
    """X is nearest exactly when X - A - diag(y) is PSD and orthogonal to X, for some y."""
    matrix = random_table(size, spread)
    nearest = kp.repair_table(matrix, "correlation").matrix
    multiplier = nearest - matrix - np.diag(((nearest - matrix) @ nearest).diagonal())
    assert abs(multiplier @ nearest).max() < 1e-6 * spread
    assert np.linalg.eigvalsh(multiplier)[0] > -1e-6 * spread


def test_a_notebook_shows_labels_as_text():
    assert "K(&lt;b&gt;, c)" in kp.repair_table([[1, 2], [2, 1]], labels=["<b>", "c"])._repr_html_()


def test_a_search_that_stops_early_says_so(monkeypatch):
    monkeypatch.setattr(correlation, "_MAX_STEPS", 1)
    with pytest.warns(kp.KernelproofWarning, match="not the nearest"):
        repair = kp.repair_table(random_table(20), "correlation")
    assert kp.verify_table(repair.matrix).status == "psd"


@pytest.mark.parametrize("method", METHODS)
def test_a_psd_table_comes_back_unchanged(method):
    repair = kp.repair_table(np.ones((3, 3)), method)
    assert (repair.distance, repair.moves, repair.matrix.tolist()) == (0, (), [[1] * 3] * 3)


@pytest.mark.parametrize(
    ("method", "table"),
    [
        ("clip", [["1", "0.1"], ["0.1", "0.01"]]),
        ("correlation", [["1", "0.6", "0.8"], ["0.6", "1", "0"], ["0.8", "0", "1"]]),
    ],
)
def test_the_floats_are_psd_even_where_rounding_spoils_a_psd_table(method, table):
    nearest = np.array(table, dtype=float)
    assert kp.verify_table(nearest, tolerance=0).status == "not_psd"
    repair = kp.repair_table(table, method)
    assert kp.verify_table(repair.matrix).status == "psd"
    assert repair.matrix == pytest.approx(nearest, abs=1e-14)
    assert (repair.distance, repair.moves) == (0, ())


def test_the_repair_of_coin_flips_is_real_and_symmetric_and_says_what_moved():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, np.pi, 30)
    matrix = rng.binomial(100, np.cos(np.subtract.outer(angles, angles)) ** 2) / 100
    names = [f"q{i}" for i in range(30)]
    repair = kp.repair_table(pd.DataFrame(matrix, names, names))
    assert repair.matrix.dtype == float
    assert (repair.matrix == repair.matrix.T).all()
    changes = abs(repair.matrix - matrix)
    assert repair.distance == pytest.approx(np.linalg.norm(changes))
    (i, j), labels = repair.moves[0].rows, repair.moves[0].labels
    assert (changes[i, j], labels) == (changes.max(), (names[i], names[j]))
    for fact in [f"{repair.distance:.6g}", f"K(q{i}, q{j})", "mirror image"]:
        assert fact in str(repair)


@pytest.mark.parametrize(
    ("matrix", "method", "cause"),
    [([[1]], "nearest", "one of clip"), ([[1, 1e9], [1e9, 1]], "correlation", "far from any")],
)
def test_an_impossible_request_is_refused(matrix, method, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.repair_table(matrix, method)
