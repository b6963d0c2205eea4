"""Propositions and proofs in LaTeX."""

import re
import shutil
import subprocess
from functools import cache

import pytest

import kernelproof as kp
from kernelproof.logic.rules import RULES
from kernelproof.render.paper.document import verdict_paper
from kernelproof.render.paper.prose import prose
from kernelproof.render.paper.theorems import Theorems

HOSTILE = r"\input{/etc/passwd} 100% $x & y_ #1 ~ ^^5c f(\def) a^{ é 漢 x[0] )("
LONG = " + ".join(f"exp(-{j}*abs(x-z))*cos({j}*(x-z))/(1 + {j}*(x-z)^2)" for j in range(1, 4))
CLAIMS = {
    "proof": ("sigma_f^2*exp(-r/l)", "R^n", "l > 0"),
    "long": (LONG, "R", ()),
    "product": ("dot(x[:-1],z[:-1])*min(x[-1],z[-1])", "sphere^3 x [0,inf)", ()),
    "points": ("tanh(x*z + 1)", "R", ()),
    "rational": ("1 - (x-z)^2", "R", ()),
    "instances": ("a*k1(x,z) - k2(x,z)", "R^n", ()),
    "matrix": ("x^T A z", "R^2", "A is symmetric"),
    "asymmetric": ("x - z", "R", ()),
    "undefined": ("1/(x*z)", "R", ()),
}
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


@cache
def paper(name):
    if name == "range":
        return kp.valid_range("exp(-abs(x-z)^a)", assume="a > 0", timeout=120).to_latex()
    if name == "singular":
        return kp.verify("cos(x-z)", property="strict", timeout=120).to_latex()
    return kp.verify(*CLAIMS[name], timeout=120).to_latex()


def words(name):
    return " ".join(paper(name).split())


def compiled(folder, source):
    (folder / "main.tex").write_text(source)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "main.tex"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-2000:]
    return result.stdout


def test_a_proof_states_its_assumptions_and_names_its_theorems():
    text = words("proof")
    assert r"is a kernel on $\mathbb{R}^{n}$, in every dimension $n \geq 1$" in text
    assert "with $l > 0$" in text
    assert "Schoenberg" in text
    assert r"\emph{Remark.} $r$ is the distance" in text


def test_routine_steps_share_a_sentence():
    verdict = kp.verify("(2*x*z + 1)^3 + 4")
    proof = verdict.to_latex().partition(r"\begin{proof}")[2]
    assert len(verdict.proof.steps) > 5
    assert proof.count("(x,z) =") == 2


def test_a_rounded_sum_is_not_called_equal():
    assert re.search(r"k\(x_i,x_j\) \\approx -", words("points"))
    assert re.search(r"k\(x_i,x_j\) = -", words("rational"))
    assert r"$x_{2} = \pi$" in words("singular")


def test_the_formula_is_not_named_like_one_of_its_unknowns():
    assert "Let $K(x,z)" in words("instances")


def test_a_range_has_a_case_for_each_piece():
    assert r"if and only if $0 < a \leq 2$" in re.sub(" +", " ", words("range"))
    assert words("range").count(r"\emph{Case") == 2


def test_an_unknown_verdict_states_no_proposition():
    claim = kp.verify("x*z").claim
    text = kp.Verdict("unknown", claim, "Time ran out.").to_latex()
    assert "Nothing is proved" in text
    assert r"\begin{proposition}" not in text


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Let a >= 0 be a number.", r"Let $a \geq  0$ be a number."),
        (
            "A kernel on R^3 (Bochner's theorem).",
            r"A kernel on $\mathbb{R}^{3}$ (Bochner's theorem).",
        ),
        ("If f' is 0 on (0,inf), t^-a.", r"If $f'$ is $0$ on $(0,\infty )$, $t^{-a}$."),
        (r"\input{a} 5%", r"\textbackslash{}input\{a\} 5\%"),
    ],
)
def test_prose_tells_formulas_from_words(sentence, expected):
    assert prose(sentence) == expected


@needs_tex
def test_a_file_compiles_alone(tmp_path):
    compiled(tmp_path, paper("proof"))


@needs_tex
def test_files_and_every_rule_compile_inside_a_paper_with_amsmath_and_amsthm_alone(tmp_path):
    verdict, theorems = kp.verify("x*z"), Theorems()
    sources = {name: paper(name) for name in [*CLAIMS, "range", "singular"]}
    notes = [HOSTILE, HOSTILE.replace("\\", "")]
    sources["notes"] = verdict_paper(verdict.claim, verdict.proof, notes)
    for name, source in sources.items():
        (tmp_path / f"{name}.tex").write_text(source, encoding="ascii")
    reasons = [f"{theorems.cite(rule)} {prose(rule.because)}" for rule in RULES.values()]
    body = "\n\n".join([*(rf"\input{{{name}}}" for name in sources), *reasons, *theorems.listed()])
    start = r"\documentclass{article}\usepackage{amsmath,amsthm}\begin{document}"
    assert "passwd)" not in compiled(tmp_path, f"{start}\n{body}\n\\end{{document}}")
    assert r"\input{/etc" not in sources["notes"]
