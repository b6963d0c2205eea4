"""`fit --task novelty` learns what the usual rows look like, and needs no labels."""

from pathlib import Path

import numpy as np
import pytest
from sklearn import svm
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kernelproof as kp

ROWS = np.random.default_rng(0).normal(size=(100, 2)) * [1, 30]
NEW = np.array([[0, 0], [0.5, 10], [9, 0], [0, -400]])
KINDS = np.arange(100) % 2
NOVELTY = "--task", "novelty"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file(header, *columns, name="d.csv"):
    lines = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
    Path(name).write_text("\n".join([header, *lines]).strip() + "\n")
    return name


@pytest.mark.parametrize("header", ["u,v", ""])
def test_the_saved_model_scores_and_flags_as_scikit_learns(cli, header):
    new = file(header, *NEW.T, name="new.csv")
    options = "--nu", 0.1, "--tol", 1e-8, "--test", new, "--cv", 4, "-o", "m", "--json"
    result = cli("fit", file(header, *ROWS.T), *NOVELTY, *options).json
    assert (result["columns"], result["label_column"], result["test_flagged"]) == (2, None, 0.5)
    assert 0 < result["train_flagged"] <= 0.1
    gamma = kp.load("m")[-1].gamma
    peer = make_pipeline(StandardScaler(), svm.OneClassSVM(nu=0.1, gamma=gamma, tol=1e-8))
    held_out = cross_val_predict(peer, ROWS, cv=KFold(4, shuffle=True, random_state=0))
    assert result["cv_lines_flagged"] == (np.flatnonzero(held_out < 0) + 1 + bool(header)).tolist()
    outcome = cli("predict", "m", new, "--scores")
    labels, scores = np.loadtxt(outcome.out.splitlines(), delimiter=",", skiprows=1).T
    assert labels.tolist() == [1, 1, -1, -1]
    assert scores == pytest.approx(peer.fit(ROWS).decision_function(NEW), abs=1e-4)
    assert "2/4" in outcome.err
    assert "not a classifier" in cli("predict", "m", new, "--probabilities").err


@pytest.mark.parametrize(
    ("header", "last", "options", "label", "columns", "warns"),
    [
        ("u,v,w", ROWS[::-1, 0], [], None, 3, False),
        ("u,v,year", 2020 + KINDS, [], None, 3, False),
        ("u,v,w", KINDS, [], 3, 2, True),
        ("u,v,note", ["redone"] * 9 + [""] * 91, [], None, 2, False),
        ("", np.array(["ok", "odd"])[KINDS], [], 3, 2, True),
        ("u,Target,w", ROWS[::-1, 0], [], 2, 2, True),
        ("u,v,w", KINDS, ["--keep", "w"], None, 3, False),
        ("u,v,w", KINDS, ["--ignore", "w"], None, 2, False),
        ("u,v,w", KINDS, ["--label", "w"], 3, 2, False),
        ("u,v,w", ["", *KINDS[1:]], ["--label", "w"], 3, 2, False),
    ],
)
def test_no_column_is_left_out_silently(cli, header, last, options, label, columns, warns):
    outcome = cli("fit", file(header, *ROWS.T, last), *NOVELTY, *options, "-o", "m", "--json")
    result = outcome.json
    assert (result["label_column"], result["columns"], result["rows"]) == (label, columns, 100)
    assert ("looks like labels" in outcome.err) == warns
    assert len(cli("predict", "m", "d.csv").out.split()) == 101


@pytest.mark.parametrize("label", ["+1 ", "? ", ""])
def test_the_labels_of_a_libsvm_file_only_break_down_the_flags(cli, label):
    Path("d").write_text("".join(f"{label}1:{u} 2:{v}\n" for u, v in ROWS))
    Path("t").write_text("1 1:0.1\n1.0 1:0.5\n-1 1:9\n-1 2:1\n")
    result = cli("fit", "d", *NOVELTY, "--test", "t", "--json").json
    assert (result["columns"], result["test_flagged_by_label"]) == (2, {"-1": 0.5, "1": 0})
    assert list(result["train_flagged_by_label"]) == ["1"] * (label == "+1 ")


@pytest.mark.parametrize(
    ("options", "warning"), [([], "are support vectors"), (["--cv", 2], "in cross-validation")]
)
def test_a_region_that_only_holds_its_own_rows_draws_a_warning(cli, options, warning):
    outcome = cli("fit", file("", *ROWS.T), *NOVELTY, "--kernel", "rbf(gamma=1)", *options)
    assert warning in outcome.err and "far more than nu = 0.05" in outcome.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--grid", "g=1,2"], "no score to choose by"),
        (["-C", 2], "--nu sets the share"),
        (["--nu", 0], "a share above 0 and below 1"),
        (["--nu", 5], "such as 0.05"),
        (
            [
                "--cv",
                2,
                "--kernel",
                "dot(x,z)",
                "--domain",
                f"[{np.sort(ROWS[:, 0])[1] - 1e-3:.4f},inf) x R",
            ],
            f"line {ROWS[:, 0].argmin() + 1} is",
        ),
    ],
)
def test_what_cannot_work_without_labels_is_refused(cli, options, cause):
    outcome = cli("fit", file("", *ROWS.T), *NOVELTY, *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


@pytest.mark.parametrize(
    ("kernel", "misses"), [("(dot(x,z)+1)^2", True), ("1/(1+norm(x-z)^2/9)", False)]
)
def test_a_kernel_that_lets_far_rows_pass_draws_a_warning(cli, kernel, misses):
    options = "--kernel", kernel, "--scale", "standard", "-o", "m"
    outcome = cli("fit", file("", *ROWS.T), *NOVELTY, *options)
    assert ("however far out" in outcome.err) == misses
    assert (kp.load("m").predict([[90, 0], [0, 9000]]) == 1).any() == misses


def test_the_default_kernel_is_widened_only_if_it_would_flag_typical_rows(cli):
    def gamma(rows):
        cli("fit", file("", *rows.T), *NOVELTY, "-o", "m")
        return kp.load("m")[-1].gamma

    assert gamma(ROWS) < 0.5
    assert (kp.load("m").predict(ROWS / 4) == 1).all()
    clusters = ROWS / [3, 90] + 4 * KINDS[:, None]
    assert gamma(clusters) == "scale"


def test_the_page_gives_the_share_flagged_and_keeps_names_as_text(cli):
    data = file("<b>,v", *ROWS.T, name="a&b.csv")
    result = cli("fit", data, *NOVELTY, "--html", "p.html", "--json").json
    page = Path("p.html").read_text(encoding="utf-8")
    assert f"training rows: {result['train_flagged']:.2%}" in page
    assert "&lt;b&gt;" in page and "a&amp;b.csv" in page and "<b>" not in page
