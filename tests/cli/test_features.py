import runpy
import shutil
import subprocess

import numpy as np
import pytest

import kernelproof as kp

SQUARE = "(dot(x,z)+1)^2"


def test_json_has_the_count_and_the_features(cli):
    outcome = cli("features", "dot(x,z)^2", "--dim", 2, "--at", "-1,3", "--json")
    assert (outcome.code, outcome.json["count"]) == (0, 3)
    assert outcome.json["features"] == ["x1^2", "sqrt(2)*x1*x2", "x2^2"]
    assert outcome.json["at"] == [["1", "-3*sqrt(2)", "9"]]


def test_the_derivation_ends_with_a_check_on_two_points(cli):
    text = cli("features", "dot(x,z)^2", "--dim", 2, "--at", "1,2", "--at", "-1,3").out
    for line in ["φ(x) = (1, 2*sqrt(2), 4)", "φ(z) = (1, -3*sqrt(2), 9)", "φ(x)·φ(z) = 25"]:
        assert line in text
    assert text.endswith("k(x, z) = 25\n")


def test_a_map_too_long_to_list_is_still_counted(cli):
    outcome = cli("features", "(dot(x,z)+1)^3", "--dim", 100, "--json")
    assert (outcome.code, outcome.json["count"], outcome.json["features"]) == (0, 176851, None)
    assert "too many" in outcome.err


@pytest.mark.parametrize(("format", "mark"), [("markdown", "$$"), ("latex", r"\begin{align*}")])
def test_typeset_formats_hold_the_features(cli, format, mark):
    text = cli("features", SQUARE, "--dim", 2, "--format", format).out
    assert mark in text
    assert r"\varphi_{5}(x) &= \sqrt{2}\,x_{1}\,x_{2}" in text
    assert text.count("{") == text.count("}")


@pytest.mark.parametrize(
    ("name", "argument"), [("c", "c"), ("lambda", "lambda_"), ("np", "np_"), ("len", "len_")]
)
def test_the_python_format_runs_whatever_the_parameter_is_called(cli, tmp_path, name, argument):
    formula = f"(pi*dot(x,z) + {name})^2 + 2e30"
    options = ["--dim", 2, "--assume", f"{name} >= 0", "--format", "python"]
    (tmp_path / "phi.py").write_text(cli("features", formula, *options).out)
    rows = np.random.default_rng(0).normal(size=(5, 2))
    generated = runpy.run_path(str(tmp_path / "phi.py"))["features"](rows, **{argument: 3})
    assert generated == pytest.approx(kp.feature_map(formula, dim=2, **{name: 3}).transform(rows))


def test_a_long_listing_shows_its_start_its_rule_and_its_cost(cli):
    text = cli("features", "(dot(x,z)+1)^3", "--dim", 10).out
    for part in ["φ12(x) = sqrt(3)*x1^2", "(274 more)", "w(j) = binomial(3, j)", "286 multiplic"]:
        assert part in text
    assert "φ286(x) = x10^3" in cli("features", "(dot(x,z)+1)^3", "--dim", 10, "--all").out


def test_an_infinite_map_shows_its_general_term(cli):
    outcome = cli("features", "rbf(gamma=1)", "--dim", 2)
    assert outcome.code == 0
    assert "infinitely many" in outcome.out
    assert "w(j) = 2^j/factorial(j)" in outcome.out
    data = cli("features", "rbf(gamma=1)", "--dim", 2, "--json").json
    assert (data["count"], data["features"], data["infinite"]) == (None, None, True)


def test_a_truncation_states_its_bound_and_radius(cli):
    data = cli("features", "exp(x*z)", "--order", 1, "--radius", 0.5, "--json").json
    assert (data["features"], data["radius"]) == (["1", "x1"], 0.5)
    assert data["error_bound"] == pytest.approx(0.0341)  # exp(1/4) - 5/4 = 0.03403, rounded up
    text = cli("features", "exp(x*z)", "--order", 1, "--at", "1").out
    assert "≤ 0.719" in text
    assert "difference ≈ 0.7182818285" in text


def test_an_order_leaves_a_finite_map_exact(cli):
    outcome = cli("features", SQUARE, "--dim", 2, "--order", 1, "--json")
    assert outcome.json["count"] == 6
    assert "no effect" in outcome.err


def test_the_check_of_a_map_that_is_no_polynomial_is_exact(cli):
    text = cli("features", "cos(x-z)", "--at", "1", "--at", "3").out
    assert "φ(x)·φ(z) = cos(2) ≈ -0.4161468365" in text
    assert "k(x, z) = cos(2) ≈ -0.4161468365" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize(
    "arguments",
    [
        ["(dot(x,z)+my_c)^2", "--assume", "my_c >= 0", "--at", "1,2", "--at", "-1,3"],
        ["rbf(gamma=0.5)", "--order", 2, "--at", "0.5,0", "--at", "0.1,0.2"],
        ["-log(1-x*z)", "--domain", "(-1,1)"],
        ["prod(1+x*z)", "--dim", 30],
        ["prod(1/(1-x*z))", "--domain", "(-1,1)^8"],
        ["exp(-(log(x)-log(z))^2)", "--domain", "[0.5,2]", "--order", 3, "--at", "0.9047"],
    ],
)
def test_the_latex_compiles(cli, tmp_path, arguments):
    (tmp_path / "phi.tex").write_text(cli("features", *arguments, "--format", "latex").out)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "phi.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log


def test_a_refuted_formula_shows_its_verdict(cli):
    outcome = cli("features", "-dot(x,z)", "--dim", 2)
    assert (outcome.code, outcome.out.split()[0]) == (1, "REFUTED")
    assert cli("features", "dot(x,z)-1", "--dim", 2, "--json").json["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["exp(-norm(x-z)^2)", "--dim", 2, "--format", "python"], "infinite"),
        (["exp(-norm(x-z)^2)", "--at", "1,2"], "--order"),
        (["exp(-norm(x-z))", "--dim", 2], "no closed form"),
        (["exp(x*z)", "--order", -1], "whole number"),
        (["exp(x*z)", "--radius", 2], "goes with an order"),
        (["exp(x*z)", "--order", 2, "--radius", "nan"], "finite"),
        (["(dot(x,z)+1)^1000000", "--dim", 10**6], "at least 10^301029 features"),
        (["(dot(x,z)+1)^3", "--dim", 10**6, "--all"], "GiB"),
        (["sum(cos(x-z))", "--dim", 20_000], "too large"),
        ([SQUARE], "--dim"),
        ([SQUARE, "--dim", 2, "--at", "1,2,3"], "3 coordinate"),
        ([SQUARE, "--dim", 2, "--at", "1,two"], "'two'"),
        ([SQUARE, "--at", "1", "--at", "2", "--at", "3"], "one point or two"),
        ([SQUARE, "--domain", "[0,1]^2", "--at", "1,2"], "outside"),
        ([SQUARE, "--dim", 2, "--format", "html"], "markdown"),
    ],
)
def test_bad_input_exits_2_with_the_cause(cli, arguments, cause):
    outcome = cli("features", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
