import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import kernelproof as kp
from kernelproof.tables.saved import saved_form

SAMPLE = json.loads((Path(__file__).parent / "refutation-format-1.json").read_text())
DISTANCES = json.loads((Path(__file__).parent / "distances-format-1.json").read_text())


def check_table(data):
    return str(kp.check(data))


def test_python_checks_a_saved_table_as_the_command_does(cli):
    path = Path(__file__).parent / "refutation-format-1.json"
    result = kp.check(path)
    assert (result.status, list(result.witness.rows)) == ("not_psd", SAMPLE["witness"]["rows"])
    assert cli("check", path).out == f"The evidence holds.\n\n{result}\n"
    with pytest.raises(kp.InputError, match="format 2"):
        kp.check({**SAMPLE, "format": 2})


def test_a_file_of_format_1_still_checks():
    assert "exactly -2/5" in check_table(SAMPLE)


def test_a_refutation_of_distances_holds_only_for_its_own_power():
    assert "triangle inequality" in " ".join(check_table(DISTANCES).split())
    with pytest.raises(kp.EvidenceError, match="not negative"):
        check_table({**DISTANCES, "power": 1})


@pytest.mark.parametrize("far", [3, 5])
def test_a_saved_refutation_of_distances_checks(far):
    saved = saved_form(kp.verify_distances([[0, 1, far], [1, 0, 1], [far, 1, 0]]))
    assert saved["power"] == (2 if far == 3 else 1)
    assert check_table(json.loads(json.dumps(saved))).startswith("NOT EUCLIDEAN")


@pytest.mark.parametrize(("size", "cause"), [(501, "at most 500 items"), (12, "denominator")])
def test_a_file_that_would_take_too_long_is_refused(size, cause):
    witness = {"rows": list(range(size)), "labels": [""] * size, "coefficients": ["1"] * size}
    submatrix = [[f"-1/{10**999 + 12 * i + j}" for j in range(12)] for i in range(12)]
    data = {"size": size, "witness": {**SAMPLE["witness"], **witness}, "submatrix": submatrix}
    with pytest.raises(kp.EvidenceError, match=cause):
        check_table({**SAMPLE, **data})


@pytest.mark.parametrize(
    "matrix",
    [[[1, 0.1], [0.2, 1]], [[1e-300, 0.1], [0.1, 1]], [["1/3", "1"], ["1", "1/7"]], [[-1]]],
)
def test_a_saved_refutation_checks(matrix):
    saved = json.loads(json.dumps(saved_form(kp.verify_table(matrix))))
    assert check_table(saved).startswith("NOT PSD")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"verdict": "psd"}, "no evidence"),
        ({"witness": None}, "needs rows"),
        ({"size": 2}, "within the table"),
        ({"submatrix": None}, "list of rows"),
        ({"submatrix": [["1", "0", "0"], ["0", "1", "0"], ["0", "0", "1"]]}, "not negative"),
        ({"submatrix": [["-1"]]}, "each item"),
        ({"submatrix": [[1, 2, 3]] * 3}, "strings"),
        ({"submatrix": [["-1e999"] * 3] * 3}, "larger"),
        ({"power": 1}, "add up to 0"),
        ({"power": 3}, "1 or 2"),
    ],
)
def test_an_altered_file_is_rejected(change, cause):
    with pytest.raises(kp.EvidenceError, match=cause):
        check_table({**SAMPLE, **change})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"coefficients": ["1", "1", "1"]}, "not negative"),
        ({"coefficients": ["0", "0", "0"]}, "not negative"),
        ({"coefficients": ["1"]}, "one coefficient"),
        ({"coefficients": ["1", "x", "1"]}, "not a decimal"),
        ({"rows": [0, 0, 1]}, "distinct"),
        ({"kind": "asymmetric"}, "not a pair"),
    ],
)
def test_an_altered_witness_is_rejected(change, cause):
    with pytest.raises(kp.EvidenceError, match=cause):
        check_table({**SAMPLE, "witness": {**SAMPLE["witness"], **change}})


NUMBERS = st.sampled_from(["0", "1", "-1", "-2", "1/3", "1e-1999", "1e299", "1e1999", "1/0", "x"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | NUMBERS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)
TRIPLES = st.lists(NUMBERS, min_size=3, max_size=3)


@settings(max_examples=300)
@given(
    st.sampled_from([SAMPLE, DISTANCES]),
    st.dictionaries(st.sampled_from(list(DISTANCES)), VALUES, max_size=1)
    | st.fixed_dictionaries({"submatrix": st.lists(TRIPLES, min_size=3, max_size=3)}),
    st.dictionaries(st.sampled_from(list(SAMPLE["witness"])), VALUES | TRIPLES, max_size=1),
)
def test_only_our_own_errors_come_out_of_a_saved_file(sample, change, witness_change):
    data = {**sample, "witness": {**sample["witness"], **witness_change}, **change}
    with suppress(kp.EvidenceError, kp.InputError):
        assert check_table(data).startswith("NOT ")
