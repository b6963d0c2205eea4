"""Saved ranges, and what `verify` and the catalog say with ranges."""

import copy
import json
import re
from pathlib import Path

import pytest

import kernelproof as kp
from kernelproof.formula.parser import parse_term
from kernelproof.logic.ranges.spans import Span

SAMPLES = Path(__file__).parent / "range-format-1"


def sample(name):
    return json.loads((SAMPLES / f"{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "headline"),
    [
        ("stable", "A kernel on R^n exactly when 0 <= a <= 2"),
        ("askey", "A kernel on R^n exactly when nu >= (n + 1)/2"),
        ("dimensions", "A kernel on R^n exactly when n <= 3"),
        ("lags", "A kernel on Z exactly when -1/2 <= c <= 1/2"),
    ],
)
def test_files_of_format_1_are_replayed(name, headline):
    assert kp.check(SAMPLES / f"{name}.json").headline == headline


def spans_of(saved):
    pieces = [piece for standing in ("valid", "invalid", "open") for piece in saved[standing]]
    return [span for piece in pieces for span in (piece, *piece.get("evidence", ()))]


def moved(saved, end, to=None):
    """With an end moved everywhere, or else given to the piece on its other side."""
    saved = copy.deepcopy(saved)
    for span in spans_of(saved):
        for side, key in enumerate(("low", "high")):
            if span[key] == end:
                span[key] = to or end
                span["closed"][side] ^= to is None
        if "proof" in span:
            ends = (
                None if "inf" in span[key] else parse_term(span[key]) for key in ("low", "high")
            )
            stated = Span(*ends, tuple(span["closed"])).conditions(saved["vary"])
            span["proof"]["assume"] = [*saved["assume"], *stated]
    return saved


@pytest.mark.parametrize(
    ("name", "end", "to"),
    [
        ("stable", "2", None),
        ("stable", "0", None),
        ("stable", "2", "2.000000001"),
        ("stable", "2", "1.999999999"),
        ("askey", "(n+1)/2", None),
        ("askey", "(n+1)/2", "n/2"),
        ("askey", "(n+1)/2", "n"),
        ("askey", "(n+1)/2", "2"),
        ("lags", "1/2", None),
    ],
)
def test_a_moved_end_is_rejected_by_the_evidence(name, end, to):
    with pytest.raises(kp.EvidenceError, match="the evidence for"):
        kp.check(moved(sample(name), end, to))


@pytest.mark.parametrize(("last", "first"), [("4", "5"), ("2", "3")])
def test_a_moved_dimension_is_rejected(last, first):
    with pytest.raises(kp.EvidenceError):
        kp.check(moved(moved(sample("dimensions"), "4", first), "3", last))


def swapped(saved):
    saved["valid"], saved["invalid"] = saved["invalid"], saved["valid"]


@pytest.mark.parametrize(
    "tamper",
    [
        swapped,
        lambda saved: saved["invalid"].pop(),
        lambda saved: saved["valid"].append(saved["valid"][0]),
        lambda saved: saved["valid"][0].update(high="3"),
        lambda saved: saved["valid"][0].update(closed=[True, False]),
        lambda saved: saved["valid"][0].update(closed=[1, 1]),
        lambda saved: saved["valid"][0].update(evidence=[]),
        lambda saved: saved["valid"][0].update(high="x"),
        lambda saved: saved["valid"][0].update(high="a"),
        lambda saved: saved["valid"][0].update(high="2*n/(n-1)*(n-1)/n"),
        lambda saved: saved["invalid"][-1].update(closed=[False, True]),
        lambda saved: saved["invalid"][-1]["evidence"][0].update(kind="obvious"),
        lambda saved: saved["invalid"][-1]["evidence"][0].pop("weights"),
        lambda saved: saved.update(open=[{"low": "5", "high": "6", "closed": [True, True]}]),
        lambda saved: saved.update(exact=False),
        lambda saved: saved.update(vary="n"),
        lambda saved: saved.update(vary="b"),
        lambda saved: saved.update(valid=None),
        lambda saved: saved.update(assume=["a > 0"]),
        lambda saved: saved.update(property="cnd"),
        lambda saved: saved.update(property="strict"),
        lambda saved: saved.update(formula="exp(-norm(x-z)^(2*a))"),
    ],
)
def test_a_tampered_range_is_rejected(tamper):
    saved = sample("stable")
    tamper(saved)
    with pytest.raises(kp.EvidenceError):
        kp.check(saved)


def test_an_open_piece_cannot_be_called_exact():
    saved = sample("stable")
    saved["open"] = [{k: v for k, v in saved["invalid"].pop().items() if k != "evidence"}]
    with pytest.raises(kp.EvidenceError, match="exact"):
        kp.check(saved)
    assert kp.check(saved | {"exact": False}).headline.endswith("open when a > 2")


def test_a_witness_for_one_value_does_not_refute_a_span():
    saved = sample("stable")
    witness = kp.verify("exp(-norm(x-z)^a)", assume="a > 2").witness.to_dict()
    saved["invalid"][-1]["evidence"][0].update(kind="witness", dimension=None, witness=witness)
    with pytest.raises(kp.EvidenceError, match="one rational value"):
        kp.check(saved)


def test_the_command_saves_draws_and_replays(cli, tmp_path):
    saved, page = tmp_path / "range.json", tmp_path / "range.html"
    asked = ["max(1-r,0)^nu", "--domain", "R^3", "--assume", "nu > 0"]
    outcome = cli("range", *asked, "-o", saved, "--html", page)
    assert (outcome.code, outcome.out.splitlines()[0]) == (
        0,
        "A kernel on R^3 exactly when nu >= 2",
    )
    assert "exactly when nu >= 2" in cli("check", saved).out
    html = page.read_text(encoding="utf-8")
    linked = set(re.findall('href="#(piece-[0-9]+)"', html))
    assert linked == set(re.findall('id="(piece-[0-9]+)"', html)) == {"piece-1", "piece-2"}
    printed = cli("range", *asked, "--json").json
    assert (printed["format"], printed["vary"], printed["exact"], printed["open"]) == (
        1,
        "nu",
        True,
        [],
    )
    assert (
        printed["valid"][0].items() >= {"low": "2", "high": "inf", "closed": [True, False]}.items()
    )


def test_the_command_exits_3_if_a_piece_is_open(cli):
    assert cli("range", "(cos(a) - a)*x*z", "--assume", "0 <= a <= 1").code == 3


@pytest.mark.parametrize(
    ("formula", "assume", "where"),
    [
        ("exp(-r/l)", [], "exactly when l > 0"),
        ("max(1-r,0)^2", [], "exactly when n <= 3"),
        ("max(1-r,0)^nu", ["nu > 0"], "exactly when nu >= (n + 1)/2"),
        ("s*exp(-r^a)", [], "when s > 0 and 0 <= a <= 2"),
        ("(dot(x,z)+c)^d", [], "when c > 0 and d in N"),
    ],
)
def test_a_report_says_first_where_a_failed_claim_holds(formula, assume, where):
    verdict = kp.verify(formula, assume=assume)
    assert verdict.status == "refuted" and "holding" not in vars(verdict)
    first = str(verdict).splitlines()[0]
    assert first.startswith("REFUTED") and first.endswith(f"is a kernel on R^n {where}")
    assert "is not a kernel" in str(kp.check(verdict.to_dict())).splitlines()[0]


def test_a_catalog_entry_shows_its_exact_range(cli):
    assert "range      A kernel on R^n exactly when gamma >= 0" in cli("catalog", "rbf").out
    assert cli("catalog", "rbf", "--json").json[0]["ranges"] == {"gamma": "gamma >= 0"}
