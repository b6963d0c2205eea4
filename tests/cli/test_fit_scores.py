"""`fit` and `predict` show what an accuracy hides, and can choose by something better."""

import csv
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import metrics

import kernelproof as kp
from kernelproof.cli.fit.baseline import shortfall
from kernelproof.cli.fit.performance import measured
from kernelproof.estimators.scoring import metric_for

RANDOM = np.random.default_rng(0)
LABELS = np.repeat(["bad", "fine"], [15, 285])
ROWS = RANDOM.normal(size=(300, 2)) + 0.9 * (LABELS == "bad")[:, None]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file(ROWS, LABELS, "wine.csv")


def file(rows, labels, name="d.csv"):
    with Path(name).open("w", newline="") as output:
        csv.writer(output).writerows([["u", "v", "kind"], *zip(*rows.T, labels, strict=True)])
    return name


def words(text):
    return " ".join(text.split())


def test_a_grid_that_calls_every_wine_fine_says_so_first(cli):
    outcome = cli("fit", "wine.csv", "--grid", "C=0.01,0.1")
    first, evidence, *_, table = map(words, outcome.out.split("\n\n"))
    assert (outcome.code, first) == (0, "NO BETTER THAN THE BASELINE")
    assert "in cross-validation is 95.00%, and always answering 'fine' scores 95.00%" in evidence
    assert evidence.endswith("--class-weight balanced --score balanced")
    assert "majority baseline 95.00% 95.00% recall of bad 0/15 = 0.00% 0/15 = 0.00%" in table


def test_json_has_the_baseline_and_the_recalls_of_every_part(cli):
    test = file(ROWS[10:30], LABELS[10:30])
    outcome = cli("fit", "wine.csv", "-C", 0.1, "--cv", 3, "--test", test, "--json")
    result = outcome.json
    assert (result["beats_baseline"], result["baseline_evidence"]) == (False, "test")
    assert result["baseline_warning"] in outcome.err
    for part, majority in ("train", 0.95), ("cv", 0.95), ("test", 0.75):
        assert result[f"{part}_majority_baseline"] == pytest.approx(majority)
        assert result[f"{part}_recall"] == {"bad": 0, "fine": 1}


def test_the_advice_gives_a_model_that_finds_the_rare_class(cli):
    options = "--grid", "C=0.01,0.1", "--class-weight", "balanced"
    result = cli("fit", "wine.csv", *options, "--score", "balanced", "--json").json
    assert result["beats_baseline"] and result["cv_recall"]["bad"] > 0.5 == result["cv_baseline"]
    assert result["class_weight"] == pytest.approx({"bad": 10, "fine": 300 / 570})
    assert result["cv_score"] == max(trial["mean"] for trial in result["cv"]["results"])
    assert result["cv_accuracy"] == pytest.approx(
        np.dot([0.05, 0.95], [*result["cv_recall"].values()])
    )
    assert "judge them with --score balanced" in cli("fit", "wine.csv", *options).out


def found(name, hits, alarms=0, rare=63, rows=1599):
    labels, predicted = np.arange(rows) < rare, np.zeros(rows, bool)
    predicted[:hits] = predicted[rare : rare + alarms] = True
    result = measured(metric_for(name, labels), labels, predicted, np.c_[~predicted, predicted])
    model = SimpleNamespace(class_weight=None)
    return getattr(shortfall({"test": result}, model, True, False), "headline", "clearly").split()[
        0
    ]


@pytest.mark.parametrize("name", ["accuracy", "balanced", "f1", "auc"])
def test_a_lead_of_one_row_is_no_success_in_any_score(name):
    assert (found(name, 0), found(name, 40, 3)) == ("no", "clearly")
    assert found(name, 1) == ("no" if name == "f1" else "hardly")


def test_a_lead_must_be_beyond_chance_and_not_tiny_unless_it_is_large():
    assert found("accuracy", 25, alarms=18) == "hardly"
    assert found("accuracy", 100, rare=4000, rows=20_000) == "hardly"
    assert found("accuracy", 2, rare=2, rows=4) == "clearly"


def test_a_good_auc_does_not_hide_that_every_label_is_the_same(cli):
    data = file(ROWS + 2 * (LABELS == "bad")[:, None], LABELS)
    options = data, "--score", "auc", "-C", 0.01, "--cv", 3
    outcome, result = cli("fit", *options), cli("fit", *options, "--json").json
    assert outcome.out.startswith("NO BETTER THAN THE BASELINE IN ITS LABELS")
    assert "every row 'fine'. Only its scores tell" in words(outcome.out)
    assert result["cv_score"] > 0.9 and not result["beats_baseline"]


def test_labels_in_other_words_are_not_blamed_on_the_settings(cli):
    test = file(ROWS[10:30], ["bad"] * 5 + ["good"] * 15)
    assert "15 row(s) have a label that is none of" in cli("fit", "wine.csv", "--test", test).out


def test_test_rows_of_one_class_are_no_evidence(cli):
    test = file(ROWS[-9:], LABELS[-9:])
    result = cli("fit", "wine.csv", "--score", "auc", "--test", test, "--json").json
    assert (result["baseline_evidence"], result["test_score"]) == ("train", None)
    assert result["test_recall"] == {"bad": None, "fine": 1}


def test_a_regression_is_compared_with_the_mean(cli):
    data = file(ROWS[:80], targets := ROWS[80:160, 0])
    outcome = cli("fit", data, "--task", "regress", "--cv", 3)
    assert outcome.out.startswith("NO BETTER") and "answering the mean" in words(outcome.out)
    result = cli("fit", data, "--task", "regress", "--json").json
    assert result["train_baseline_rmse"] == pytest.approx(targets.std())


@pytest.mark.parametrize("positive", [None, "FINE"])
def test_f1_and_auc_are_those_of_the_rarer_class_unless_one_is_named(cli, positive):
    options = "--class-weight", "bad=12", "-o", "m", "--json"
    options += ("--positive-class", positive) * bool(positive)
    f1, auc = (cli("fit", "wine.csv", "--score", name, *options).json for name in ("f1", "auc"))
    model, label = kp.load("m"), (positive or "bad").lower()
    assert (f1["positive_class"], model[-1].class_weight) == (label, {"bad": 12, "fine": 1})
    predicted, scores = model.predict(ROWS), model.decision_function(ROWS)
    assert f1["train_score"] == pytest.approx(metrics.f1_score(LABELS, predicted, pos_label=label))
    assert auc["train_score"] == pytest.approx(metrics.roc_auc_score(LABELS, scores))


def test_of_many_classes_the_text_has_the_worst_and_the_page_has_all(cli):
    codes = np.repeat(range(32), 5)
    data = file(np.c_[np.minimum(codes, 30), codes * 0], [f"<c{code}>" for code in codes])
    outcome = cli("fit", data, "--kernel", "rbf(gamma=2)", "--html", "p.html")
    recalls = [words(line) for line in outcome.out.splitlines() if line.startswith("recall")]
    assert len(recalls) == 10 and recalls[0].endswith("0/5 = 0.00%")
    assert "finds no row of '<c3" in outcome.err
    page = Path("p.html").read_text(encoding="utf-8")
    assert (page.count("recall of &lt;c"), page.count("<img"), "<c1>" in page) == (32, 2, False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--task regress --score f1", "--score goes with --task classify, not regress"),
        ("--task regress --class-weight balanced", "goes with --task classify"),
        ("--task novelty --probabilities", "predict --scores"),
        ("--nu 0.1", "--nu goes with --task novelty"),
        ("--class-weight even", "either balanced, or weights"),
        ("--class-weight balanced --class-weight bad=2", "either balanced, or weights"),
        ("--class-weight bad=0", "a number above 0"),
        ("--class-weight bad=2,Bad=3", "one class twice"),
        ("--class-weight good=2", "no class 'good'; they are bad, fine"),
        ("--positive-class bad", "goes with --score f1"),
        ("--score f1 --positive-class 1", "no class '1'"),
        ("--html wine.csv", "would overwrite the data"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(cli, options, cause):
    outcome = cli("fit", "wine.csv", *options.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def test_predict_scores_the_rows_that_have_labels_and_answers_all(cli):
    cli("fit", "wine.csv", "-C", 0.1, "-o", "m")
    outcome = cli("predict", "m", file(ROWS[12:20], [*LABELS[12:18], "", "NA"]))
    assert outcome.out.split() == ["label"] + ["fine"] * 8
    assert outcome.err.startswith("NO BETTER THAN THE BASELINE")
    assert "recall of bad 0/3 = 0.00% recall of fine 3/3 = 100.00%" in words(outcome.err)
    Path("placeholders").write_text("0 1:1 2:1\n0 1:2\n")
    assert cli("predict", "m", "placeholders").err == ""


def test_probabilities_have_a_column_for_each_class_and_favour_the_label(cli):
    labels = np.array(["a,b", "c", "=d"])[np.digitize(ROWS[:90, 0], [-0.5, 0.5])]
    options = file(ROWS[:90], labels), "--grid", "C=1,10", "--cv", 2, "-o", "m", "--json"
    plain = cli("fit", *options).json
    assert "again with --probabilities" in cli("predict", "m", "d.csv", "--probabilities").err
    assert cli("fit", *options, "--probabilities").json["cv"] == plain["cv"]
    header, *rows = csv.reader(cli("predict", "m", "d.csv", "--probabilities").out.splitlines())
    assert header == ["label", "probability_=d", "probability_a,b", "probability_c"]
    chances = np.array([row[1:] for row in rows], float)
    assert chances == pytest.approx(kp.load("m").predict_proba(ROWS[:90]))
    assert [["'=d", "a,b", "c"][best] for best in chances.argmax(1)] == [row[0] for row in rows]


@pytest.mark.parametrize("weights", ["balanced", "bad=1"])
def test_probabilities_that_weights_inflate_draw_a_warning(cli, weights):
    outcome = cli("fit", "wine.csv", "--class-weight", weights, "--probabilities", "-o", "m")
    share = kp.load("m").predict_proba(ROWS)[:, 0].mean()  # of which the truth is 0.05
    assert ("overstate" in outcome.err) == (share > 0.1) == (weights == "balanced")


def test_only_the_last_fit_is_calibrated(cli, monkeypatch):
    from kernelproof.estimators import selection

    search, seen = selection.cross_validate, []
    monkeypatch.setattr(selection, "cross_validate", lambda *a: seen.append(a[0]) or search(*a))
    cli("fit", "wine.csv", "--cv", 2, "--probabilities", "-o", "m")
    assert [hasattr(model, "predict_proba") for model in (*seen, kp.load("m"))] == [False, True]
