"""`fit` with no options gives a model that is right, or none."""

import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from scipy.sparse import issparse

import kernelproof as kp

LINE = "x,y\n" + "".join(f"{x},{2 * x}\n" for x in range(11))
GAPS = "u,tint,y\n0,red,0\n1,red,2\n2,tan,4\n3,tan,6\n9,red,18\n,red,4\n2,,14\n1,?,12\n4,tan,\n"
WIDE = "".join(f"{i % 2} {1 + i % 2}:1 {3 + i}:1 200000:{1 + i % 3}\n" for i in range(130))
EXACT = "--task", "regress", "--kernel", "linear", "-C", 1e4, "--epsilon", 0, "--tol", 1e-9


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file(text, name="d.csv"):
    Path(name).write_text(text)
    return name


def table(*columns):
    return file("".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True)))


def numbers(outcome):
    return [float(line) for line in outcome.out.split()[1:]]


def timestamps():
    random = np.random.default_rng(0)
    x = random.normal(size=40)
    return table(random.integers(1_700_000_000, 1_703_000_000, 40), x, x > 0)


def test_a_fit_that_does_not_converge_exits_5_and_leaves_no_model(cli):
    options = timestamps(), "--kernel", "linear", "-o", "m", "--json"
    outcome = cli("fit", *options)
    assert (outcome.code, outcome.json["converged"], Path("m").exists()) == (5, False, False)
    assert "no model; scale the columns" in outcome.err
    assert cli("fit", *options, "--scale", "standard").json["train_accuracy"] > 0.9


def test_a_model_that_is_kept_unconverged_warns_at_predict(cli):
    data = timestamps()
    assert cli("fit", data, "--kernel", "linear", "--allow-unconverged", "-o", "m").code == 0
    outcome = cli("predict", "m", data)
    assert outcome.code == 0
    assert "did not converge" in outcome.err


@pytest.mark.parametrize(("unit", "offset"), [(1e-12, 0), (1e3, 0), (1e40, 0), (1, 1e9)])
def test_regression_does_as_well_in_any_unit(cli, unit, offset):
    x = np.linspace(0, 6, 50)
    plain, scaled = (
        cli("fit", table(x, y), "--task", "regress", "--cv", 3, "--json").json
        for y in (np.sin(x), unit * np.sin(x) + offset)
    )
    assert plain["cv_r2"] > 0.95
    assert scaled["cv_r2"] == pytest.approx(plain["cv_r2"], abs=1e-3)


def test_a_value_that_is_given_is_kept_and_equal_labels_are_fitted(cli):
    result = cli("fit", file(LINE), "--task", "regress", "-C", 3, "--json").json
    assert (result["C"], result["epsilon"]) == (3, 0.126)
    result = cli("fit", table(range(5), [7] * 5), "--task", "regress", "--json").json
    assert result["train_rmse"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_every_labelled_row_is_fitted_and_every_row_is_predicted(cli, scale):
    test = file("u,tint,y\n,tan,4\n3,,16\n", "test.csv")
    result = cli("fit", file(GAPS), *EXACT, "--scale", scale, "--test", test, "-o", "m", "--json")
    assert (result.json["rows"], result.json["lines_left_out"]) == (8, [10])
    assert result.json["lines_imputed"] == [7, 8, 9]
    assert result.json["test_rmse"] < 1e-6
    new = file("u,tint\n,red\n1,\nNA,?\n", "new.csv")
    assert numbers(cli("predict", "m", new)) == pytest.approx([4, 12, 14])


def test_a_model_of_complete_rows_fills_the_gaps_of_later_ones(cli):
    cli("fit", file(LINE), *EXACT, "-o", "m")
    assert numbers(cli("predict", "m", file("x\nNA\n1\n"))) == pytest.approx([10, 2])
    assert kp.load("m").predict([[math.nan]]) == pytest.approx([10])


def test_the_median_is_taken_inside_each_fold(cli):
    """The median of all rows, 1, makes every fit exact. Without the 10 it is 0.5."""
    data = table([0, 1, 10, "NA", "NA", "NA"], [0, 1, 10, 1, 1, 1])
    scores = cli("fit", data, *EXACT, "--cv", 6, "--json").json["cv"]["results"][0]["scores"]
    assert cli("fit", data, *EXACT, "--json").json["train_rmse"] < 1e-6
    assert max(scores) == pytest.approx(1) and min(scores) < 1 - 1e-3


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_the_equation_is_in_the_files_units_and_says_how_gaps_are_filled(cli, scale):
    out = cli("fit", file(GAPS), *EXACT, "--scale", scale, "--equation").out
    assert "y = 2*u + 6.6" in out and "*tint_missing" in out
    assert "A missing value is first filled in: u = 2." in out
    cli("fit", file(LINE), *EXACT, "--scale", scale, "-o", "m")
    spelled = kp.spell_out(kp.load("m"), ["x"])
    assert spelled.equation == "y = 2*x"
    assert "A missing value is first filled in: x = 5." in spelled.notes


@pytest.mark.parametrize("width", [1, 2, 3])
def test_rows_with_gaps_are_plotted(cli, width):
    columns = [["NA", *range(place, place + 7)] for place in range(width)]
    assert cli("fit", table(*columns, "aaaabbbb"), "--no-header", "--plot", "p.png").code == 0
    assert imread("p.png").std() > 0


def test_minmax_does_not_clip_where_the_proof_covers_every_row(cli):
    options = "--task", "regress", "--kernel", "linear", "-C", 1000, "--scale", "minmax"
    cli("fit", file(LINE), *options, "-o", "m")
    outcome = cli("predict", "m", file("x\n10\n20\n100\n"))
    assert (numbers(outcome), outcome.err) == (pytest.approx([20, 40, 200], rel=0.02), "")


@pytest.mark.parametrize(
    ("domain", "expected", "named"),
    [
        ("[0,inf)", [0, 10, 60], "line 2\n"),
        ("[0,1]", [0, 10, 20], "lines 2, 4\n"),
        ("[-1,2]", [-20, 10, 40], "lines 2, 4\n"),
        ("(-1,inf)", [0, 10, 60], "line 2\n"),
    ],
)
def test_minmax_clips_only_to_the_domain_and_names_the_rows(cli, domain, expected, named):
    new = file("x,y\n-30,0\n5,10\n30,60\n", "new.csv")
    options = "--scale", "minmax", "--domain", domain, "--test", new, "--cv", 3, "-o", "m"
    assert named in cli("fit", file(LINE), *EXACT, *options).err
    outcome = cli("predict", "m", new)
    assert numbers(outcome) == pytest.approx(expected, abs=1e-6)
    assert outcome.err.count("warning") == 1 and named in outcome.err


def test_minmax_clips_each_column_to_its_own_factor_of_the_domain(cli):
    data = file("u,v,y\n0,0,0\n1,0,1\n0,1,10\n1,1,11\n")
    options = "--scale", "minmax", "--domain", "[0,1] x R", "--equation", "-o", "m"
    assert "clipped to [0, 1] x [-inf, inf]" in cli("fit", data, *EXACT, *options).out
    outcome = cli("predict", "m", file("u,v\n0,-3\n5,2\n"))
    assert numbers(outcome) == pytest.approx([-30, 21])
    assert outcome.err.endswith("line 3\n")


@pytest.mark.parametrize(
    ("options", "rows", "gapped", "filled"),
    [
        ([], ".1,.2,.7 .5,.3,.2 .2,.2,.6", ".8,,.1 .4,,", ".8,.1,.1 .4,.15,.45"),
        ([], "-.6,.8,0 0,.6,.8 -.8,0,.6", ",.6,0 1,,", "-.8,.6,0 1,0,0"),
        (["--domain", "simplex^2 x R"], ".1,.9,5 .5,.5,6 .2,.8,9", ".7,,", ".7,.3,6"),
        (["--domain", "ball^3"], ".8,0,0 .9,.1,0 .7,0,.1", ",0,0 ,.8,.2", ".8,0,0 .4,.8,.2"),
        (["--domain", "Z^n"], "1,2,3 2,2,5 ,4,4", ",1,1", "2,1,1"),
    ],
)
def test_a_filled_row_stays_in_the_domain(cli, options, rows, gapped, filled):
    def csv(text):
        return "a,b,c,y\n" + "".join(f"{row},{i}\n" for i, row in enumerate(text.split()))

    assert cli("fit", file(csv(rows)), *EXACT, *options, "-o", "m").code == 0
    got, wanted = (cli("predict", "m", file(csv(text))) for text in (gapped, filled))
    assert got.code == 0
    assert numbers(got) == pytest.approx(numbers(wanted))


def test_a_kernel_of_the_simplex_is_fitted_on_rows_with_gaps(cli):
    data = file("p,q,y\n.1,.9,a\n.2,.8,a\n.3,,a\n.8,.2,b\n.9,.1,b\n,.3,b\n")
    options = "--kernel", "2 - sum(abs(x-z))", "--domain", "simplex^n", "--cv", 2, "--json"
    assert cli("fit", data, *options).json["train_accuracy"] == 1


def test_a_model_of_a_libsvm_file_fills_the_gaps_of_later_rows(cli):
    data = file("".join(f"{2 * x + x % 2} 1:{x} 2:{x % 2}\n" for x in range(1, 10)))
    for scale in "none", "standard":
        cli("fit", data, *EXACT, "--scale", scale, "-o", "m")
        assert numbers(cli("predict", "m", file("u,v\n,0\n3,NA\n", "n"))) == pytest.approx([10, 7])


def test_scaling_is_refused_where_there_are_no_numbers_to_scale(cli):
    data = file("tint,y\n" + "red,a\ntan,b\n" * 3)
    assert "every feature of d.csv is text" in cli("fit", data, "--scale", "minmax").err
    assert cli("fit", data, "--json").json["scale"] == "none"


@pytest.mark.parametrize(
    "options",
    [[], ["--scale", "minmax"], ["--kernel", "linear", "--cv", 2], ["--kernel", "laplacian"]],
)
def test_a_wide_sparse_file_stays_sparse(cli, options):
    cli("fit", file("a 1:1\nb 2:1\n"), "--kernel", "linear")  # which loads the solver
    data = file(WIDE)
    tracemalloc.start()
    try:
        assert cli("fit", data, *options, "--json").json["train_accuracy"] == 1
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 130 * 200_000 * 8 / 2
    cli("fit", data, *options, "-o", "m")
    assert cli("predict", "m", data).out.split() == ["label", *"01" * 65]
    model = kp.load("m")
    assert issparse(getattr(model, "steps", [("", model)])[-1][1].support_vectors_)
