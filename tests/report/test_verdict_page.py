import base64
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import kernelproof as kp
from kernelproof.formula.claim import read_claim
from kernelproof.logic.witness import Witness, check_witness
from kernelproof.verdicts.hint import Hints
from tests.report.pages import heat_cells, of_class, read, text


@pytest.fixture(autouse=True)
def without_hints(request, monkeypatch):
    if "hint" not in request.node.name:
        monkeypatch.setattr(kp.Verdict, "hints", Hints())


def page_of(*arguments, **options):
    return read(kp.verify(*arguments, **options).to_html())


def page_of_witness(formula, points, weights):
    claim = read_claim(formula)
    exact = tuple((Fraction(point),) for point in points)
    witness = check_witness(claim, Witness("negative", exact, {}, tuple(map(Fraction, weights))))
    return read(kp.Verdict.of_witness(claim, witness).to_html())


def test_a_proof_is_typeset_step_by_step_beside_its_graph():
    verdict = kp.verify("exp(-g*norm(x-z)^2)", assume="0 < g <= 2")
    page = read(verdict.to_html())
    assert text(page.find(".//h1")) == "exp(−g‖x−z‖2) is a kernel on ℝn"
    assert text(of_class(page, "kp-scope")[0]) == "for all 0<g≤2"
    steps = page.findall(".//li")
    assert [step.find(".//abbr").text for step in steps] == [s.rule for s in verdict.proof.steps]
    assert [step.find("svg/text").text for step in steps] == ["1", "2", "3", "4", "5"]
    assert all(step.find(".//math") is not None for step in steps)


@pytest.mark.parametrize("formula", ["(dot(x,z)+1)^2", "tanh(x*z)", "sqrt(x)*sqrt(z)"])
def test_the_page_carries_evidence_that_check_accepts(cli, tmp_path, formula):
    address = page_of(formula).find(".//a").get("href")
    (path := tmp_path / "verdict.json").write_bytes(base64.b64decode(address.split(",")[1]))
    assert cli("check", path).code == 0


def test_a_witness_comes_with_its_gram_matrix_and_spectrum():
    page = page_of_witness("abs(x-z)+1", [0, 1], [1, -1])
    assert heat_cells(page) == [["1", "2"], ["2", "1"]]
    assert [(bar.get("class"), text(bar)) for bar in page.iter("rect")] == [
        ("kp-above", "3"),
        ("kp-below", "−1"),
    ]


def test_an_eigenvalue_below_the_precision_of_floats_is_still_drawn():
    page = page_of_witness("1+1e-50*abs(x-z)", [0, 1], [1, -1])
    assert [text(bar) for bar in page.iter("rect")] == ["2", "−1e−50"]


def test_entries_beyond_the_range_of_floats_keep_their_values():
    page = page_of_witness("10^(1000*abs(x-z))", [0, 1], [1, -1])
    assert heat_cells(page) == [["1", "1e1000"], ["1e1000", "1"]]


def test_a_thousand_points_give_a_small_page_that_lists_them_all():
    weights = [(-1) ** i * min(i + 1, 1000 - i) for i in range(1000)]
    page = page_of_witness("exp(-abs(x-z)^2.2)", [Fraction(i, 4) for i in range(1000)], weights)
    assert len(page.findall(".//details//tbody/tr")) == 1000
    assert len(page.find(".//img").get("src")) < 50_000
    assert [shape.get("class") for shape in page.iter("polygon")] == ["kp-above", "kp-below"]


def test_a_slight_asymmetry_shows_in_the_figures():
    page = page_of("1+x*z+1e-6*x", "[0,1]")
    cells = heat_cells(page)
    assert cells[0][1] != cells[1][0]
    assert not of_class(page, "kp-spectrum")


def test_an_undefined_formula_has_gaps_in_its_matrix():
    page = page_of("sqrt(x)*sqrt(z)")
    assert text(of_class(page, "kp-badge")[0]) == "UNDEFINED"
    assert heat_cells(page)[0][1] == "no value"


def test_an_unknown_verdict_gives_its_reason_and_no_evidence():
    page = read(kp.Verdict("unknown", read_claim("a*x*z"), "Stuck at <b>.").to_html())
    assert "Stuck at <b>." in text(page) and "with a∈ℝ" in text(page)
    assert page.find(".//section") is None


def test_hints_come_with_their_commands():
    assert "kernelproof verify 'min(x,z)' --domain '[0,inf)'" in text(page_of("min(x,z)"))


def test_a_traced_function_says_what_the_verdict_is_about():
    page = page_of(lambda x, z: np.exp(x @ z))
    assert "was traced from" in text(page.find(".//aside"))


def test_a_black_box_shows_its_samples_as_text_and_offers_no_proof():
    samples = ["<b>x_1</b>", "[red] -1 &amp;"]
    page = page_of(lambda a, b: 1.0 if a == b else 2.0, samples=samples)
    assert all(repr(sample) in text(page) for sample in samples)
    assert heat_cells(page) == [["1", "2"], ["2", "1"]]
    assert "not a proof" in text(page) and page.find(".//a") is None


def test_a_black_box_that_fails_or_passes_has_a_page_too():
    def fussy(a, b):
        if a != b:
            raise ValueError("<b>no</b>")
        return 1.0

    assert "<b>no</b>" in text(page_of(fussy, samples=[1, 2]))
    assert "UNKNOWN" in text(page_of(lambda a, b: float(a == b), samples=["a", "b"]))


def test_a_proof_about_a_python_map_states_its_hypothesis():
    def lookup(point):
        return [hash(float(point[0])) % 7]

    page = page_of(kp.FeatureKernel(lookup))
    assert "lookup is a fixed function" in text(page) and page.find(".//a") is None


def test_notebooks_get_fragments():
    refuted = kp.verify("tanh(a*x*z)", assume="a = 2")
    kernel = kp.Polynomial(degree=2, c=1)
    for markup, expected in [
        (refuted._repr_html_(), "REFUTED"),
        (refuted.witness._repr_html_(), "With a = 2."),
        (kernel.proof._repr_html_(), "a whole power of"),
        (kernel._repr_html_(), "(⟨x,z⟩+1)2 is a kernel"),
    ]:
        root = read(markup)
        assert root.tag == "div" and expected in text(root)


def test_unchecked_evidence_claims_nothing_in_a_notebook():
    points, weights = ((Fraction(0),), (Fraction(1),)), (Fraction(1), Fraction(1))
    assert "The sum" not in Witness("negative", points, {}, weights)._repr_html_()
    with pytest.raises(kp.EvidenceError):
        kp.Proof(read_claim("-dot(x,z)"), kp.Linear().proof.steps)._repr_html_()


def test_the_style_of_a_fragment_cannot_reach_the_notebook():
    style = (Path(kp.__file__).parent / "report" / "report.css").read_text(encoding="utf-8")
    selectors = [line.split("{")[0] for line in style.splitlines() if "{" in line]
    parts = [part for s in selectors for part in s.replace("(th, td)", "").split(", ")]
    assert parts and all(part.startswith((".kp", "div.kp")) for part in parts)
