import csv
import math
import re
import runpy
from pathlib import Path

import pytest

import kernelproof as kp
from kernelproof.cli import progress

RINGS = "u,v,ring\n1,0,in\n-1,0,in\n0,1,in\n0,-1,in\n3,0,out\n-3,0,out\n0,3,out\n0,-3,out\n"
WAVE = "t,height\n" + "".join(f"{i / 8},{math.sin(i / 8)}\n" for i in range(50))
NOISE = "".join(f"{i},{i * i % 7 % 2}\n" for i in range(40))
RBF = "--kernel", "exp(-g*norm(x-z)^2)", "--assume", "g = 0.5"


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).write_text(text)
        return name

    write("rings.csv", RINGS)
    return write


def test_the_report_states_the_kernel_as_read_its_domain_and_the_gap(cli):
    outcome = cli("fit", "rings.csv", *RBF, "-C", 10)
    assert (outcome.code, outcome.err) == (0, "")
    for part in ["exp(-0.5*norm(x - z)^2)", "proved on R^2", "duality gap", "100% (8 of 8)"]:
        assert part in outcome.out


def test_json_has_the_documented_keys(cli, file):
    test = file("test.csv", "v,ring,u\n0,in,0.5\n0,in,2.5\n")
    result = cli("fit", "rings.csv", *RBF, "-C", "inf", "--test", test, "--json").json
    assert (result["classes"], result["support_vectors"]) == (["in", "out"], 8)
    assert (result["train_accuracy"], result["test_accuracy"]) == (1, 0.5)
    assert result["dual_objective"] == pytest.approx(4 * 0.77729, abs=1e-4)
    assert result["converged"] is True
    assert 0 <= result["duality_gap"] < 1e-6


def test_without_a_kernel_the_columns_are_standardised(cli):
    result = cli("fit", "rings.csv", "--json").json
    assert (result["scale"], result["formula"]) == ("standard", "exp(-0.5*norm(x-z)^2)")


def test_a_refuted_kernel_exits_with_its_verdict_and_writes_no_model(cli, tmp_path):
    outcome = cli("fit", "rings.csv", "--kernel", "tanh(dot(x,z))", "-o", "model.json")
    assert (outcome.code, outcome.out) == (1, "")
    assert "REFUTED" in outcome.err
    assert not (tmp_path / "model.json").exists()


def test_an_unverified_model_warns_at_fit_and_at_predict(cli):
    outcome = cli("fit", "rings.csv", "--kernel", "tanh(dot(x,z))", "--allow-unverified", "-o", "m")
    assert outcome.code == 0
    assert "UNVERIFIED" in outcome.out
    assert "unverified" in outcome.err
    assert "unverified" in cli("predict", "m", "rings.csv").err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--kernel", "linear", "-C", "inf"], "convex hulls share the point"),
        (["--kernel", "dot(x,z)", "--domain", "[0,inf)^n"], "rings.csv: line 3 is outside"),
        (["-C", "-1"], "C must be positive"),
        (["-o", "absent/model.json"], "folder does not exist"),
        (["-o", "rings.csv"], "overwrite the data"),
        (["--plot", "plot.txt"], "must end in one of .png"),
        (["--plot", "absent/plot.png"], "folder does not exist"),
        (["--grid", "C"], "a name and values"),
        (["--grid", "C=1,ten"], "'ten' is not a number"),
        (["--grid", "C=1", "--grid", "C=2"], "names C twice"),
        (["--cv", "5"], "too few for 5 folds"),
        (["--cv", "2", "--kernel", "x.z", "--domain", "[0,inf)^n"], "is outside"),
        (["--grid", "C=1,2", "-C", "3"], "C has both a value and a --grid"),
        (["--epsilon", "1"], "goes with --task regress"),
        (["--task", "regress"], "line 2: the label 'in' is not a number"),
        (["--scheduler", "cluster"], "give one of those"),
    ],
)
def test_bad_input_exits_2_with_the_cause(cli, options, cause):
    outcome = cli("fit", "rings.csv", *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def test_predict_prints_a_label_and_a_score_for_each_row(cli, file):
    cli("fit", "rings.csv", *RBF, "-C", 10, "-o", "m")
    new = file("new.csv", "0.70710678,0.70710678\n100,100\n")
    assert cli("predict", "m", new).out == "label\nin\nout\n"
    header, *rows = csv.reader(cli("predict", "m", new, "--scores").out.splitlines())
    assert header == ["label", "score"]
    assert [float(score) for _, score in rows] == pytest.approx([-1.0148, 0.33845], abs=5e-5)


def test_labels_stay_text_in_the_output(cli, file):
    data = file("data.csv", 'x,y\n0,=1+1\n10,"a, b"\n20,-1\n')
    cli("fit", data, "-C", 100, "-o", "m")
    rows = list(csv.reader(cli("predict", "m", data, "--scores").out.splitlines()))
    assert [row[0] for row in rows] == ["label", "'=1+1", "a, b", "-1"]


def test_a_grid_is_searched_and_its_best_setting_is_fitted_and_saved(cli, file):
    data = file("d.csv", "".join(f"{i / 8},{math.sin(i / 4) > 0}\n" for i in range(60)))
    options = "--cv", 3, "--grid", "C=0.01,10", "--grid", "g=2^-9,4", "--test", data
    outcome = cli("fit", data, *options, "-o", "m", "--json")
    result = outcome.json
    assert "cross-validating 4 setting(s) in 3 folds" in outcome.err
    assert result["best_params"] == {"C": 10, "g": 4}
    assert result["cv_accuracy"] == max(trial["mean"] for trial in result["cv"]["results"]) > 0.85
    assert (kp.load("m")[-1].C, kp.load("m")[-1].gamma) == (10, 4)
    assert "chosen           C = 10, g = 4" in cli("fit", data, *options).out


def test_the_test_rows_have_no_part_in_the_choice(cli, file):
    options = file("d.csv", NOISE), "--grid", "g=0.1,900", "--json"
    alone, tested = cli("fit", *options).json, cli("fit", *options, "--test", "d.csv").json
    assert alone["cv"] == tested["cv"]
    assert tested["test_accuracy"] == tested["train_accuracy"]


@pytest.mark.parametrize(
    ("text", "options", "warning"),
    [
        (NOISE, ["--grid", "g=900", "-C", 10], "training accuracy, 100.0%, is far above"),
        (RINGS, ["--kernel", "rbf(gamma=0.001)"], "nearly all ones"),
        (RINGS, ["--seed", 1], "nothing else here is random"),
        (RINGS, ["--kernel", "rbf(gamma=50)"], "nearly the identity"),
        (NOISE, ["--kernel", "linear", "--cv", 2, "--grid", "C=inf,1"], "such as C = inf"),
        (WAVE, ["--task", "regress", "--grid", "C=0.001,0.01,0.1"], "try larger values too"),
        (WAVE, ["--task", "regress", "--epsilon", 5], "C and epsilon are in their units"),
    ],
    ids=range(7),
)
def test_a_fit_that_is_unlikely_to_be_wanted_draws_a_warning(cli, file, text, options, warning):
    outcome = cli("fit", file("d.csv", text), *options)
    assert outcome.code == 0
    assert warning in outcome.err


def test_a_log_gets_lines_of_progress_once_the_work_is_slow(cli, monkeypatch):
    monkeypatch.setattr(progress, "_FIRST_PAUSE", 0)
    assert "2 fits: 50% after" in cli("fit", "rings.csv", "--cv", 2).err


def test_regression_reports_its_errors_and_predicts_numbers(cli, file):
    options = "--task", "regress", "-C", 100, "--epsilon", 0.01, "--test", file("d.csv", WAVE)
    outcome = cli("fit", "d.csv", *options, "-o", "m", "--json")
    assert (outcome.err, outcome.json["classes"]) == ("", None)
    assert outcome.json["test_rmse"] < 0.011 and outcome.json["test_r2"] > 0.999
    header, value = cli("predict", "m", file("new.csv", "t\n1.5\n")).out.split()
    assert (header, float(value)) == ("label", pytest.approx(math.sin(1.5), abs=0.02))


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_predict_keeps_a_line_for_each_row_of_a_file_with_text_and_gaps(cli, file, scale):
    data = file("d.csv", "tint,u,kind\nred,1,a\nred,2,a\ntan,1,b\ntan,2,b\ntan,NA,b\n")
    result = cli(
        "fit", data, "--scale", scale, "--missing", "drop", "-C", 100, "-o", "m", "--json"
    ).json
    assert (result["text_columns"], result["features"]) == (["tint"], 3)
    assert (result["rows"], result["lines_left_out"]) == (4, [6])
    outcome = cli("predict", "m", file("new.csv", "id,u,kind,tint\n1,1,,tan\n2,,,red\n3,2,,red\n"))
    assert list(csv.reader(outcome.out.splitlines())) == [["label"], ["b"], [""], ["a"]]
    assert "get no label: line 3" in outcome.err
    assert (
        cli("predict", "m", file("new.csv", "tint,u\n?,1\n"), "--scores").out == "label,score\n,\n"
    )


@pytest.mark.parametrize("options", [[], ["--kernel", "linear"], ["--scale", "minmax", "--cv", 2]])
def test_the_model_keeps_the_index_base_and_width_of_a_sparse_file(cli, file, options):
    cli("fit", file("d", "a 0:1\na 0:2\nb 1:1\nb 1:2 3:0.1\n"), "-C", 100, *options, "-o", "m")
    assert cli("predict", "m", file("new", "1:2\n")).out == "label\nb\n"


def test_predict_prints_each_output_of_a_ridge_regression(cli, file):
    kp.save(kp.KernelRidge(alpha=1).fit([[1], [0]], [[2, 4], [0, 0]]), "m")
    header, row = cli("predict", "m", file("new.csv", "3\n")).out.split()
    assert header == "label_1,label_2"
    assert list(map(float, row.split(","))) == pytest.approx([3, 6])


def test_the_equation_is_in_the_files_own_columns(cli):
    outcome = cli("fit", "rings.csv", "--kernel", "(dot(x,z)+1)^2", "-C", 10, "--equation")
    assert "0.25*u^2 + 0.25*v^2 - 1.25 = 0" in outcome.out
    (line,) = cli("fit", "rings.csv", "--kernel", "linear", "--equation", "--json").json[
        "equations"
    ]
    assert (line["classes"], line["weights"]) == (["in", "out"], {"u": 0, "v": 0})
    outcome = cli("fit", "rings.csv", "--equation", "--json")
    assert (outcome.code, outcome.json["equations"]) == (0, None)
    assert "no equation" in outcome.err


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_the_equation_undoes_scaling_and_names_the_categories(cli, file, scale):
    data = file("d.csv", "tint,u,y\nred,10,29\nred,20,49\ntan,10,11\ntan,20,31\n")
    options = "--task", "regress", "--kernel", "linear", "-C", 1e4, "--epsilon", 0, "--tol", 1e-9
    outcome = cli("fit", data, *options, "--scale", scale, "--equation")
    assert "y = 2*u + 9*tint_red - 9*tint_tan\n" in outcome.out


def test_the_example_fits_with_a_proved_kernel_and_refuses_another(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/verified_svm.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "PROVED" in printed and "REFUTED" in printed
    assert float(re.search(r"test accuracy ([0-9.]+)%", printed)[1]) > 93
