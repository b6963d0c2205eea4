"""Claims other than psd: their verdicts, their files, and what must not pass for them."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import kernelproof as kp
from kernelproof.algebra.kernel import Proved
from kernelproof.errors import EvidenceError, InputError
from kernelproof.falsify.frequencies import negative_spectrum
from kernelproof.formula.claim import PROPERTIES, read_claim
from kernelproof.kernels.batch import Defaults, verify_lines
from kernelproof.verdicts.verdict import Verdict

LINES = Path(__file__).with_name("properties.txt").read_text().splitlines()[1:]
MODELS = Path(__file__).parents[1] / "models"
SAMPLES = Path(__file__).with_name("properties-format-1")
SPHERICAL = "1.5*min(norm(x-z),1) - 0.5*min(norm(x-z),1)^3"


@cache
def decided(property, formula, domain="R", *assume):
    return kp.verify(formula, domain, assume, property=property, timeout=120)


def saved(formula, domain, property, **witness):
    claim = {"format": 1, "formula": formula, "domain": domain, "property": property}
    return claim | {"verdict": "refuted", "witness": witness}


@pytest.mark.parametrize("line", LINES)
def test_a_property_is_decided_and_its_file_replays(line):
    property, expected, *claim = line.split("; ")
    verdict = decided(property, *claim)
    assert (verdict.witness.kind if verdict.witness else verdict.status) == expected
    replayed = kp.check(json.dumps(verdict.to_dict()))
    assert (replayed.status, replayed.claim.property) == (verdict.status, property)
    assert "is a kernel" not in str(replayed).splitlines()[0]


@pytest.mark.parametrize(
    ("property", "formula"),
    [("psd", "x*z"), ("strict", "exp(x*z)"), ("cnd", "1 + abs(x-z)"), ("variogram", "abs(x-z)")],
)
def test_a_proof_holds_for_no_other_property(property, formula):
    data = decided(property, formula).to_dict()
    for other in set(PROPERTIES) - {property}:
        with pytest.raises(EvidenceError, match="the last step"):
            kp.check(data | {"property": other})
    del data["property"]
    if property == "psd":
        assert kp.check(data).status == "proved"
    else:
        with pytest.raises(EvidenceError):
            kp.check(data)


@pytest.mark.parametrize(
    ("property", "formula", "holds"),
    [
        ("psd", "abs(x-z)", ["cnd", "variogram"]),
        ("cnd", "exp(x*z)", ["psd", "strict"]),
        ("variogram", "1", ["psd", "cnd"]),
        ("strict", "0*x*z", ["psd", "cnd", "variogram"]),
    ],
)
def test_a_witness_tells_against_no_property_that_holds(property, formula, holds):
    data = decided(property, formula).to_dict()
    for other in holds:
        with pytest.raises(EvidenceError, match="says nothing against"):
            kp.check(data | {"property": other})


@pytest.mark.parametrize(
    ("claim", "kind", "points", "weights", "fault"),
    [
        (("abs(x-z)", "R", "cnd"), "positive", "0 1", "1 1", "add up to 0"),
        (("abs(x-z)", "R", "cnd"), "positive", "0 1", "1 -1", "not positive"),
        (("abs(x-z)", "R", "variogram"), "diagonal", "1", "", "is 0 at"),
        (("abs(x-z)", "R", "variogram"), "diagonal", "0 1", "", "one point"),
        (("exp(x*z)", "R", "strict"), "singular", "1 1.0", "1 -1", "not distinct"),
        (("exp(x*z)", "R", "strict"), "singular", "0 1", "0 0", "all 0"),
        (("exp(x*z)", "R", "strict"), "singular", "0 1e-300", "1 -1", "exactly 0"),
        (("cos(x-z)", "R", "strict"), "singular", "0 3.14159265358979323846", "1 1", "exactly 0"),
        (("cos(x-z)", "[0,3.1415]", "strict"), "singular", "0 1*pi", "1 1", "outside"),
        (("exp(cos(x-z))", "Z", "strict"), "singular", "0 2*pi", "1 -1", "multiples of pi"),
        (("cos(x-z)", "R", "strict"), "singular", "1 2*pi", "1 1", "in the witness"),
        (("0/x/z", "R", "strict"), "singular", "0", "1", "could not show"),
    ],
)
def test_a_false_witness_is_rejected(claim, kind, points, weights, fault):
    rows = [[point] for point in points.split()]
    with pytest.raises(EvidenceError, match=fault):
        kp.check(saved(*claim, kind=kind, points=rows, coefficients=weights.split()))


def test_a_periodic_kernel_is_shown_singular_at_multiples_of_pi():
    verdict = decided("strict", "exp(cos(x-z))")
    assert verdict.to_dict()["witness"]["points"] == [["0"], ["2*pi"]]
    assert "x_2    2*pi        -1" in str(verdict)
    assert "is exactly 0" in verdict.to_html()


def test_a_spectrum_refutes_a_variogram_only_below_a_sill_that_is_reached():
    claim = read_claim(SPHERICAL, "R^4", property="variogram")
    data = Verdict.of_witness(claim, negative_spectrum(claim)).to_dict()
    assert (kp.check(data).status, data["witness"]["sill"]) == ("refuted", "1")
    without_sill = {key: value for key, value in data["witness"].items() if key != "sill"}
    for witness in (without_sill, *(data["witness"] | c for c in ({"sill": "0"}, {"width": "9"}))):
        with pytest.raises(EvidenceError):
            kp.check(data | {"witness": witness})
    with pytest.raises(EvidenceError):
        kp.check(data | {"property": "psd", "formula": f"2 + {SPHERICAL}"})


@pytest.mark.parametrize("name", ["PSD", "", None, ["cnd"]])
def test_a_property_that_does_not_exist_is_an_error(name):
    with pytest.raises(InputError, match="one of psd, strict, cnd, variogram"):
        kp.verify("x*z", property=name)
    with pytest.raises(InputError, match="one of psd"):
        kp.check(decided("psd", "x*z").to_dict() | {"property": name})


def test_a_proof_of_another_property_makes_no_kernel():
    with pytest.raises(InputError, match="needs a proof of psd"):
        Proved(decided("variogram", "abs(x-z)").proof)(0, 1)


def test_a_model_with_a_verdict_on_another_property_does_not_load(tmp_path):
    path = tmp_path / "model.json"
    model = json.loads((MODELS / "model_format_2_svr.json").read_text())
    model["estimator"]["verdict"] = decided("variogram", "norm(x-z)", "R^n").to_dict()
    path.write_text(json.dumps(model))
    with pytest.raises(InputError, match="another property"):
        kp.load(path)


def test_every_kind_of_input_takes_the_property():
    def distance(x, z):
        return np.sqrt(np.sum((x - z) ** 2))

    def median_gap(x, z):
        return np.median(abs(x - z))

    assert kp.verify(distance, "R^2", property="variogram").status == "proved"
    assert kp.verify(kp.kernel("x*z"), property="strict").status == "refuted"
    assert kp.verify("matern(nu=1.5)", property="cnd").status == "refuted"
    black_box = kp.verify(median_gap, "R^3", property="cnd")
    assert (black_box.status, black_box.to_dict()["property"]) == ("unknown", "cnd")
    with pytest.raises(InputError, match="psd alone"):
        kp.verify(median_gap, samples=[1, 2], property="cnd")


def test_a_batch_line_overrides_the_default_property():
    extras = [{}, {"property": "psd"}, {"property": "pd"}]
    lines = [json.dumps({"formula": "abs(x-z)"} | extra) for extra in extras]
    defaults = Defaults(None, (), 60, 0, False, property="variogram")
    results = [outcome.result for outcome in verify_lines(lines, defaults, 1)]
    assert [result["verdict"] for result in results] == ["proved", "refuted", "error"]


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.stem)
def test_a_stored_verdict_still_holds(path):
    verdict = kp.check(path)
    assert f"{verdict.claim.property}-{verdict.status}" == path.stem


def test_a_report_says_first_that_a_refuted_kernel_is_a_variogram():
    verdict = kp.verify("norm(x-z)^1.5", timeout=120)
    assert (verdict.status, "variogram" in repr(verdict)) == ("refuted", False)
    assert "fuller_finding" not in vars(verdict)
    assert "is a variogram but not a kernel on R^n" in str(verdict).splitlines()[0]
    assert "is a variogram but not a kernel" in verdict.to_html()


@pytest.mark.parametrize("formula", ["abs(x-z)^2.5", "1 + abs(x-z)", "a*abs(x-z)"])
def test_no_other_formula_is_called_a_variogram(formula):
    assert decided("psd", formula).fuller_finding == "is not a kernel"
