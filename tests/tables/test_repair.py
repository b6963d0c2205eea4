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


@pytest.mark.filterwarnings("ignore:the diagonal is not 1")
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


COVARIANCE = [[100, 9, -0.9], [9, 1, 0.09], [-0.9, 0.09, 0.01]]


def as_decimals(matrix):
    return [list(map(repr, row)) for row in matrix.tolist()]


def test_a_covariance_keeps_its_variances_and_gets_the_nearest_correlations():
    matrix = kp.repair_table(COVARIANCE, "covariance").matrix
    assert matrix.diagonal().tolist() == [100, 1, 0.01]
    assert matrix[[0, 0, 1], [1, 2, 2]] / [10, 1, 0.1] == pytest.approx([0.5, -0.5, 0.5])


def test_a_covariance_repaired_as_correlations_points_to_its_own_method():
    with pytest.warns(kp.KernelproofWarning, match="--repair covariance") as caught:
        kp.repair_table(COVARIANCE, "correlation")
    assert caught[0].filename == __file__


@given(st.lists(st.sampled_from([0, 1e-160, 1e-30, 0.1, 1, 7, 1e100]), min_size=1, max_size=6))
def test_a_repaired_covariance_is_psd_in_any_units(deviations):
    table = random_table(len(deviations), 1.5) * np.outer(deviations, deviations)
    matrix = kp.repair_table(table, "covariance").matrix
    assert (matrix.diagonal() == table.diagonal()).all()
    assert kp.verify_table(matrix, tolerance=0).status == "psd"


def test_an_item_that_does_not_vary_loses_its_covariances():
    assert kp.repair_table([[0, 1], [1, 4]], "covariance").matrix.tolist() == [[0, 0], [0, 4]]


def test_a_negative_variance_cannot_be_kept():
    with pytest.raises(kp.InputError, match="variance in row 2 is -1"):
        kp.repair_table([[1, 0], [0, -1]], "covariance")


SQUARE = [[0, 1, 2, 1], [1, 0, 1, 2], [2, 1, 0, 1], [1, 2, 1, 0]]
FOR_DISTANCES = ["cailliez", "lingoes"]


@pytest.mark.parametrize(
    ("method", "constant", "side"), [("cailliez", 2**0.5, 1 + 2**0.5), ("lingoes", 1, 3**0.5)]
)
def test_city_blocks_become_a_true_square(method, constant, side):
    repair = kp.repair_table(SQUARE, method)
    assert repair.constant == pytest.approx(constant, rel=1e-12)
    assert repair.matrix[0] == pytest.approx([0, side, side * 2**0.5, side], rel=1e-12)
    assert f"c = {constant:.10g}" in " ".join(str(repair).split())


@pytest.mark.parametrize("size", [5, 40, 150])
def test_the_constants_are_the_eigenvalues_that_define_them(size):
    distances = abs(random_table(size) - np.eye(size))
    centre = np.eye(size) - 1 / size
    squares, lengths = (-centre @ distances**power @ centre / 2 for power in (2, 1))
    companion = np.block([[0 * centre, 2 * squares], [-np.eye(size), -4 * lengths]])
    expected = [np.linalg.eigvals(companion).real.max(), -np.linalg.eigvalsh(squares)[0]]
    for method, constant in zip(FOR_DISTANCES, expected, strict=True):
        repair = kp.repair_table(distances, method)
        assert repair.constant == pytest.approx(constant, rel=1e-8)
        assert kp.verify_distances(as_decimals(repair.matrix)).status == "psd"


@given(
    st.integers(2, 5).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 3))),
    st.sampled_from([1, 0.1, 1e-130, 1e130]),
    st.booleans(),
    st.sampled_from(FOR_DISTANCES),
)
def test_every_repair_of_distances_is_euclidean_as_given(whole, scale, mirrored, method):
    table = (whole + mirrored * whole.T) * (1 - np.eye(len(whole))) * scale
    repair = kp.repair_table(table, method)
    assert kp.verify_distances(repair.matrix, tolerance=0).status == "psd"


@pytest.mark.parametrize("method", FOR_DISTANCES)
def test_points_on_a_line_need_no_constant_though_their_floats_are_bent(method):
    line = [["0", "0.1", "0.8"], ["0.1", "0", "0.7"], ["0.8", "0.7", "0"]]
    assert kp.verify_distances(np.array(line, dtype=float), tolerance=0).status == "not_psd"
    repair = kp.repair_table(line, method)
    assert (repair.constant, repair.moves) == (0, ())
    assert kp.verify_distances(repair.matrix, tolerance=0).status == "psd"


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [(np.eye(2), "similarities"), (np.array(SQUARE) * 1e-200, "another unit")],
)
def test_what_cannot_be_repaired_as_distances_is_refused(matrix, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.repair_table(matrix, "lingoes")
