from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays

import kernelproof as kp
from kernelproof.logic.matrices import Squares, decompose, quadratic_form

CHAIN = [["1", "0.9", "0.1"], ["0.9", "1", "0.9"], ["0.1", "0.9", "1"]]


def exact(matrix):
    return [list(map(Fraction, row)) for row in np.asarray(matrix, dtype=object).tolist()]


def is_psd(matrix, jitter=0):
    entries = np.array(exact(matrix))
    shifted = (entries + entries.T) / 2 + Fraction(jitter) * np.eye(len(entries), dtype=int)
    return isinstance(decompose(shifted.tolist()), Squares)


def witness_sum(matrix, witness):
    part = np.asarray(matrix, dtype=object)[np.ix_(witness.rows, witness.rows)]
    return quadratic_form(exact(part), witness.coefficients)


def rbf_gram(points):
    return np.exp(-(np.subtract.outer(points, points) ** 2))


def printed(matrix, form):
    return [[format(entry, form) for entry in row] for row in matrix]


def test_the_two_item_example_fails_cauchy_schwarz():
    result = kp.verify_table([[1, 2], [2, 1]])
    assert result.eigenvalues == pytest.approx([-1, 3])
    assert (result.witness.coefficients, result.witness.value) == ((1, -1), "-2")
    assert "fails Cauchy-Schwarz" in str(result)


@pytest.mark.parametrize("convert", [str, Fraction, Decimal, float])
def test_the_three_item_example_is_explained_by_its_angles(convert):
    result = kp.verify_table([list(map(convert, row)) for row in CHAIN])
    assert result.eigenvalues == pytest.approx([-0.224, 0.9, 2.324], abs=5e-4)
    assert result.witness.coefficients == (1, -1, 1)
    assert Fraction(result.witness.value) == Fraction(-2, 5)
    report = " ".join(str(result).split())
    for fact in ["25.8°", "at most 51.7°", "at least 0.62", "84.3°", "Every pair passes"]:
        assert fact in report
    assert ("exactly -2/5" in report) == (convert is not float)


def test_three_angles_cannot_add_up_to_more_than_a_circle():
    result = kp.verify_table([[10, -6, -6], [-6, 10, -6], [-6, -6, 10]])
    assert "at least -2.8 " in " ".join(str(result).split())


@given(
    st.integers(1, 6).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(-3, 3))),
    st.integers(0, 9),
)
def test_small_whole_tables_are_decided_exactly(half, ridge):
    matrix = half + half.T + ridge * np.eye(len(half), dtype=int)
    result = kp.verify_table(matrix)
    assert result.status == ("psd" if is_psd(matrix) else "not_psd")
    assert str(result).startswith(result.status.upper().replace("_", " "))
    if result.witness:
        assert witness_sum(matrix, result.witness) == Fraction(result.witness.value) < 0
        assert all(weight.denominator == 1 for weight in result.witness.coefficients)


@pytest.mark.parametrize("dtype", [int, float])
@pytest.mark.parametrize(("size", "rank"), [(1, 0), (3, 0), (3, 1), (8, 5), (120, 40)])
def test_singular_tables_are_psd(size, rank, dtype):
    factor = np.random.default_rng(0).integers(1, 99, (size, rank))
    result = kp.verify_table((factor @ factor.T).astype(dtype))
    assert (result.status, result.jitter, result.rank) == ("psd", 0, rank)


def test_a_pass_says_that_it_proves_no_kernel():
    report = " ".join(str(kp.verify_table(np.ones((3, 3)))).split())
    assert report.startswith("PSD ")
    assert "does not make the function behind it a kernel" in report


def test_exact_entries_are_never_excused_by_rounding():
    matrix = [[1, 1, 0], [1, 1 - Fraction(1, 10**40), 0], [0, 0, 1]]
    result = kp.verify_table(matrix)
    assert (result.witness.rows, result.witness.coefficients) == ((0, 1), (1, -1))
    assert kp.verify_table([[10**30, 0], [0, -1]]).witness.rows == (1,)
    assert kp.verify_table([[2**60, 2**60 + 1], [2**60 + 1, 2**60]]).status == "not_psd"


def test_floats_are_their_binary_values():
    assert kp.verify_table([["1", "0.1"], ["0.1", "0.01"]]).status == "psd"
    assert kp.verify_table(np.array([[1, 0.1], [0.1, 0.01]])).status == "psd_within_rounding"


def test_an_rbf_table_is_psd_within_a_jitter_that_suffices():
    matrix = rbf_gram(np.linspace(0, 1, 20))
    result = kp.verify_table(matrix)
    assert result.status == "psd_within_rounding"
    assert 0 < result.jitter <= result.allowance < 1e-13
    assert not is_psd(matrix)
    assert is_psd(matrix, result.jitter)


@pytest.mark.parametrize("wrap", [np.asarray, list, pd.DataFrame])
def test_the_allowance_follows_dtype_and_scale(wrap):
    rows = (np.random.default_rng(0).normal(size=(40, 3)) + 100).astype(np.float32)
    matrix = rows @ rows.T
    result = kp.verify_table(wrap(matrix))
    assert (result.status, result.rank) == ("psd_within_rounding", 3)
    assert kp.verify_table(matrix.astype(float)).status == "not_psd"


def test_sampling_noise_is_not_rounding():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, np.pi, 30)
    means = np.triu(rng.binomial(100, np.cos(np.subtract.outer(angles, angles)) ** 2), 1) / 100
    matrix = means + means.T + np.eye(30)
    result = kp.verify_table(matrix)
    assert len(result.witness.rows) == 3
    assert witness_sum(matrix, result.witness) < 0


@pytest.mark.parametrize(
    ("form", "status"),
    [(".2f", "not_psd"), *((form, "psd_within_rounding") for form in [".4f", ".6g", ".3e", ""])],
)
def test_four_printed_digits_or_more_count_as_rounded(form, status):
    texts = printed(rbf_gram(np.linspace(0, 1, 20)), form)
    result = kp.verify_table(texts)
    assert result.status == status
    assert status == "not_psd" or is_psd(texts, str(result.jitter))


def test_one_long_entry_does_not_loosen_the_short_ones():
    assert kp.verify_table([["1", "1.1"], ["1.1", "1.0001"]]).status == "not_psd"


def test_coarse_large_entries_do_not_excuse_a_failure_among_small_ones():
    matrix = printed([[1.234e9, 0, 0], [0, 1.111, 2.222], [0, 2.222, 1.111]], ".3e")
    assert kp.verify_table(matrix).witness.rows == (1, 2)


def test_a_tolerance_replaces_the_allowance():
    assert kp.verify_table(CHAIN, tolerance=0.22).status == "not_psd"
    assert 0.2237 < kp.verify_table(CHAIN, tolerance=0.3).jitter <= 0.3
    assert kp.verify_table(rbf_gram(np.linspace(0, 1, 20)), tolerance=0).status == "not_psd"
    assert kp.verify_table(np.ones((3, 3)), tolerance=0).status == "psd"


def test_asymmetry_names_the_pair():
    result = kp.verify_table([[1, 0, 0.5], [0, 1, 0], [0.25, 0, 1]], labels="abc")
    assert (result.witness.kind, result.witness.labels) == ("asymmetric", ("a", "c"))
    assert "K(a, c) = 0.5, but K(c, a) = 0.25" in str(result)
    hidden = Fraction(1, 3) + Fraction(1, 10**30)
    assert kp.verify_table([[1, Fraction(1, 3)], [hidden, 1]]).witness.kind == "asymmetric"
    assert kp.verify_table([["1", "0.5"], [".50", "1"]]).status == "psd"


def test_asymmetry_in_the_last_bit_is_rounding():
    result = kp.verify_table([[1, 0.1 + 0.2], [0.3, 1]])
    assert (result.status, result.jitter) == ("psd_within_rounding", 0)


def test_a_large_table_gets_a_certificate_or_a_small_witness():
    matrix = rbf_gram(np.linspace(0, 30, 600))
    assert kp.verify_table(matrix).status == "psd_within_rounding"
    assert kp.verify_table(matrix + np.eye(600)).to_dict()["method"] == "cholesky"
    matrix[400, 420] = matrix[420, 400] = -0.9
    witness = kp.verify_table(matrix).witness
    assert len(witness.rows) <= 4
    assert witness_sum(matrix, witness) < 0


@pytest.mark.parametrize("kind", [int, float, str])
def test_a_large_table_that_needs_all_its_items_to_fail_is_refuted(kind):
    matrix = np.eye(600, dtype=int) * 591 - 1
    result = kp.verify_table(matrix.astype(kind))
    weights, rows = np.array(result.witness.coefficients, dtype=int), result.witness.rows
    assert weights @ matrix[np.ix_(rows, rows)] @ weights == int(result.witness.value) < 0
    assert (result.to_dict()["method"], abs(weights).max()) == ("bounded_sum", 1)
    assert "proves the sign" in " ".join(str(result).split())


def test_a_large_singular_table_with_no_tolerance_is_unknown():
    result = kp.verify_table(np.eye(450) * 450 - 1, tolerance=0)
    assert (result.status, result.jitter, result.witness) == ("unknown", None, None)
    assert "was not decided" in str(result)


def test_the_items_that_fail_are_picked_out_of_many_that_add_a_little():
    """Three groups at angles that cannot be, of which only the last items show it sharply."""
    groups = np.arange(300) % 3
    strengths = np.where(np.arange(300) < 294, 0.4, 0.85)
    between = np.array([[1, 0.9, -0.2], [0.9, 1, 0.9], [-0.2, 0.9, 1]])[np.ix_(groups, groups)]
    matrix = between * np.outer(strengths, strengths)
    np.fill_diagonal(matrix, 1)
    witness = kp.verify_table(matrix).witness
    assert len(witness.rows) <= 4
    assert min(witness.rows) >= 294
    assert max(map(abs, witness.coefficients)) <= 9
    assert witness_sum(matrix, witness) < 0


def test_the_spectrum_of_a_large_table_waits_until_it_is_asked_for(monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(np.linalg, "eigvalsh")
        result = kp.verify_table(np.eye(1501))
        assert "take long" in str(result)
    assert result.rank == 1501
    assert "rank: 1501" in " ".join(str(result).split())


def test_reports_point_to_distances_and_to_a_lone_triangle():
    assert "--distances" in str(kp.verify_table([[0, 3], [3, 0]]))
    assert "--triangle lower" in " ".join(str(kp.verify_table(np.tri(3))).split())


def test_a_notebook_shows_labels_as_text():
    page = kp.verify_table(CHAIN, labels=["<b>", "lynx", "dog"])._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page


def test_a_data_frame_keeps_large_integers_beside_floats():
    frame = pd.DataFrame({0: [2.0**53, 2.0**53], 1: [2**53, 2**53]})
    assert kp.verify_table(frame, tolerance=0).status == "psd"
    frame[1] = [2**53 + 1, 2**53]
    assert kp.verify_table(frame, tolerance=0).witness.kind == "asymmetric"


def test_a_data_frame_keeps_its_labels_and_may_order_its_columns_differently():
    frame = pd.DataFrame(np.array(CHAIN, dtype=float), index=list("abc"), columns=list("abc"))
    assert kp.verify_table(frame[["c", "a", "b"]]).to_dict() == kp.verify_table(frame).to_dict()
    assert kp.verify_table(frame).witness.labels == ("a", "b", "c")


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ([], "empty"),
        ([[1, 2], [1]], "differ in length"),
        (np.ones((2, 3)), r"shape \(2, 3\)"),
        ([1, 2], "square"),
        ("table.csv", "array or a list of rows"),
        (np.array([[1, np.nan], [0, 1]]), "row 1, column 2"),
        ([[1, 0], [None, 1]], "row 2, column 1"),
        ([[1, "high"], [0, 1]], "'high' is not"),
        ([["1e400"]], "between"),
        (np.eye(2) * 1j, "real"),
        (np.broadcast_to(1.0, (10**6, 10**6)), "limit of 40,000"),
        (scipy.sparse.eye(10**6), "limit of 40,000"),
        ([["1e-99999"]], "exponent"),
        (np.ma.masked_equal(np.eye(2), 0), "masked"),
    ],
)
def test_what_is_not_a_table_is_refused_with_the_cause(matrix, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.verify_table(matrix)


@pytest.mark.parametrize("tolerance", [-1, float("nan"), "0.1"])
def test_a_tolerance_must_be_a_size(tolerance):
    with pytest.raises(kp.InputError, match="tolerance"):
        kp.verify_table(CHAIN, tolerance=tolerance)


def test_the_jitter_that_is_printed_is_the_one_that_was_proved():
    assert "Adding 0.1234564 " in str(kp.verify_table([["-0.1234562"]], tolerance=0.1234564))
