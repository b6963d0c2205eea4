import csv
import io
import sys
from pathlib import Path

import pytest

from kernelproof.cli.main import run
from kernelproof.files import new_rows

CASES = Path(__file__).parents[1] / "files" / "cases"


@pytest.fixture
def predict(cli, tmp_path):
    """The labels that a model of `training` gives to `rows`. Each is a path or a text."""

    def as_path(content, name):
        if isinstance(content, str):
            (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name if isinstance(content, str) else content

    def labels(training, rows):
        assert cli("fit", as_path(training, "training"), "-o", tmp_path / "model").code == 0
        outcome = cli("predict", tmp_path / "model", as_path(rows, "rows"))
        assert outcome.code == 0, outcome.err
        return [label for (label,) in csv.reader(outcome.out.splitlines()[1:])]

    return labels


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        (CASES / "hash_comma.csv", ["a", "b", "a"]),
        (CASES / "empty_row.csv", ["a", "", "b"]),
        ("name,a,b\nAl,1,1\nSum,11,2\n", ["a", "b"]),
        ("a,b\nmm,kg\n1,1\nTotal,2\nSource: a survey\n", ["", "a", "", ""]),
        (",\n1,\n11,2\n", ["", "a", "b"]),
    ],
)
def test_every_row_under_the_header_has_its_line(predict, rows, labels):
    assert predict(CASES / "orders_train.csv", rows) == labels


@pytest.mark.parametrize("header", ["name,a,b\n", ""])
def test_rows_of_gaps_are_imputed_at_either_end(predict, header):
    rows = header + "Al,unknown,unknown\nBo,1,1\nCy,11,2\nDi,,\n"
    first, *middle, last = predict(CASES / "orders_train.csv", rows)
    assert (middle, first) == (["a", "b"], last) and first in ("a", "b")


def test_a_blank_line_in_a_single_column_is_a_row(predict):
    assert predict("x,k\n0,a\n9,b\n", "x\n0\n\n9\n\n") == ["a", "", "b"]


def test_a_commented_header_matches_by_name(predict):
    assert predict(CASES / "hash_train.csv", CASES / "hash_new.csv") == ["0", "1"]


@pytest.mark.parametrize("row", ["{},1\n", "1:{} 2:1\n"])
def test_batches_give_what_the_whole_file_does(predict, monkeypatch, row):
    monkeypatch.setattr(new_rows, "BATCH_CELLS", 5)
    rows = "".join(map(row.format, [0, 11, 11] * 7))
    assert predict(CASES / "orders_train.csv", rows) == ["a", "b", "b"] * 7


def test_a_late_fault_leaves_no_output(cli, predict, monkeypatch, tmp_path):
    predict(CASES / "orders_train.csv", "1,1\n")
    monkeypatch.setattr(new_rows, "BATCH_CELLS", 5)
    (tmp_path / "rows").write_text("1,1\n" * 20 + "1x,1\n")
    outcome = cli("predict", tmp_path / "model", tmp_path / "rows")
    assert (outcome.code, outcome.out) == (2, "")
    assert "line 21" in outcome.err


def test_labels_are_written_in_utf_8_whatever_the_code_page(predict, monkeypatch, tmp_path):
    predict("0,東京\n9,大阪\n", "0\n")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(output := io.BytesIO(), "cp1252"))
    assert run(["predict", str(tmp_path / "model"), str(tmp_path / "rows")]) == 0
    assert output.getvalue().decode().split() == ["label", "東京"]


def test_a_precomputed_kernel_is_fitted_as_its_table(cli, predict):
    table = CASES / "libsvm_precomputed.txt"
    result = cli("fit", table, "--cv", 3, "--test", table, "--json").json
    assert (result["formula"], result["features"], result["test_accuracy"]) == ("precomputed", 6, 1)
    assert predict(table, "0 0:? 1:1 2:0.4\n0 0:0 5:0.4 6:1\n") == ["-1", "1"]
    assert "--kernel does not apply" in cli("fit", table, "--kernel", "rbf").err
    assert "no precomputed" in cli("fit", CASES / "prices.csv", "--kernel", "precomputed").err


@pytest.mark.parametrize(("corner", "code"), [("0.444444", 0), ("0.4", 1)])
def test_a_precomputed_kernel_may_fail_only_by_its_rounding(cli, tmp_path, corner, code):
    (tmp_path / "table").write_text(f"a 0:1 1:1 2:-0.666667\nb 0:2 1:-0.666667 2:{corner}\n")
    assert cli("fit", tmp_path / "table").code == code


def test_json_lists_the_skipped_lines(cli, tmp_path):
    (tmp_path / "data").write_text("# a note\n\n1,0\n0,1\n")
    skipped = [{"reason": "comments", "lines": [1]}, {"reason": "blank", "lines": [2]}]
    assert cli("table", tmp_path / "data", "--json").json["skipped"] == skipped
    result = cli("fit", tmp_path / "data", "--test", tmp_path / "data", "--json").json
    assert result["skipped"] == result["test_skipped"] == skipped
