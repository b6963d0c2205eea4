"""Claims about unknown kernels, functions, vectors and matrices, from text to report."""

import json
from pathlib import Path

import pytest

import kernelproof as kp
from kernelproof.formula.claim import read_claim
from kernelproof.render.latex import to_latex

STATUSES = {"+": "proved", "-": "refuted", "?": "undefined"}
LINES = Path(__file__).with_name("exercises.txt").read_text(encoding="utf-8").splitlines()[1:]


@pytest.mark.parametrize("line", LINES)
def test_an_exercise_is_decided_and_its_file_replays(line):
    formula, assume, domain = (part.strip() for part in f"{line[2:]}||".split("|")[:3])
    verdict = kp.verify(formula, domain or None, assume, timeout=60)
    assert verdict.status == STATUSES[line[0]]
    assert kp.check(json.dumps(verdict.to_dict())).status == verdict.status


@pytest.mark.parametrize(
    ("formula", "assume", "rules"),
    [
        ("k1(x,z) + k2(x,z)", "", "assumed assumed sum"),
        ("k1(f(x),f(z))", "", "assumed map_inputs"),
        ("k1(x,z)/sqrt(k1(x,x)*k1(z,z))", "k1(x,x) > 0", "assumed conformal rewrite"),
        ("1/(1 - k1(x,z))", "abs(k1(x,z)) < 1", "assumed series"),
        ("x^T A z", "A is psd", "features metric"),
    ],
)
def test_the_proof_is_the_textbook_one(formula, assume, rules):
    assert [step.rule for step in kp.verify(formula, assume=assume).proof.steps] == rules.split()


@pytest.mark.parametrize(
    ("formula", "assume", "params"),
    [
        ("k1(x,z) - k2(x,z)", "", {"k1": "0", "k2": "1"}),
        ("-f(x)*f(z)", "", {"f": "1"}),
        ("-a*k1(x,z)", "a > 0", {"a": "1", "k1": "1"}),
        ("sum(w*x*z)", "w is a vector", {"w": ["-1"]}),
        ("x^T A z", "A is symmetric", {"A": [["-1"]]}),
    ],
)
def test_the_instance_is_the_simplest(formula, assume, params):
    assert kp.verify(formula, assume=assume).to_dict()["witness"]["params"] == params


def test_a_matrix_is_refuted_in_many_dimensions():
    assert kp.verify("x^T A z", "R^70", "A is symmetric", timeout=60).status == "refuted"


@pytest.mark.parametrize(
    ("formula", "assume", "condition"),
    [
        ("min(f(x), f(z))", "", "f(x) >= 0"),
        ("x^T A z", "A is a matrix", "A is psd"),
        ("sum(w*x*z)", "w is a vector", "w >= 0"),
    ],
)
def test_a_hint_keeps_the_formula_and_names_the_missing_condition(formula, assume, condition):
    verdict = kp.verify(formula, assume=assume)
    hint = verdict.hints[0]
    assert (hint.formula, hint.text) == (verdict.formula, f"It is a kernel if {condition}.")
    assert kp.verify(hint.formula, hint.domain, hint.assume).status == "proved"


def test_a_vector_is_typeset_with_the_index_of_its_sum():
    formula = read_claim("sum(ell*x*z)", None, "ell is a vector").formula
    assert to_latex(formula) == r"\sum_{i} \ell_{i}\,x_{i}\,z_{i}"


def test_a_batch_takes_exercises(cli, tmp_path):
    lines = [{"formula": "x^T A z", "assume": ["A is psd"]}, {"formula": "-f(x)*f(z)"}]
    (tmp_path / "lines.jsonl").write_text("\n".join(map(json.dumps, lines)))
    printed = cli("verify", "--json", "--batch", tmp_path / "lines.jsonl").out.splitlines()
    assert [json.loads(line)["verdict"] for line in printed] == ["proved", "refuted"]


def test_reports_keep_the_unknowns_apart_from_the_names_that_they_use_themselves():
    assert "With k = 1, K(0, 0) = -1" in str(kp.verify("-k(x,z)"))
    assert "with F(x) = 1/f(x)" in str(kp.verify("k(x,z)/(f(x)*f(z))", assume="f(x) > 0"))


@pytest.mark.parametrize("sign", "+-")
def test_a_page_shows_the_unknowns(sign):
    assume = "g is a function, 0 < g(x) <= 1, S is pd, w is a vector, w in (0,1]"
    page = kp.verify(f"g(x)*g(z)*sum(w*x*z) {sign} x^T S^-1 z", assume=assume).to_html()
    assert "positive definite matrices" in page
    assert ("With S = " in page) == (sign == "-")
