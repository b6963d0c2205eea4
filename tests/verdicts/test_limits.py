import itertools
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import kernelproof as kp
from kernelproof.budget import OutOfBudget, count_step, limited
from kernelproof.falsify.search import Falsifier
from kernelproof.formula import limits, reals
from kernelproof.formula.claim import read_claim


def nested(template, levels, core):
    for _ in range(levels):
        core = template.replace("#", core)
    return core


def step(rule, *premises, **arguments):
    return {"rule": rule, "domain": "R", "premises": list(premises), "arguments": arguments}


def proof(*steps):
    evidence = {"domain": "R", "assume": [], "steps": list(steps)}
    return {"format": 1, "verdict": "proved", "formula": "x*z", "domain": "R", "proof": evidence}


def witness(points, formula="dot(x,z) - 1"):
    evidence = {"kind": "negative", "points": points, "coefficients": ["1"] * len(points)}
    claim = {"formula": formula, "domain": "R^n"}
    return {"format": 1, "verdict": "refuted", **claim, "witness": evidence}


LINEAR = step("features", map="x")
DOUBLINGS = [step("sum", i, i) for i in range(1, 17)]


@pytest.fixture
def hurried(monkeypatch):
    """A clock that gains a millisecond whenever it is read, and so measures work."""
    ticks = itertools.count()
    monkeypatch.setattr("kernelproof.budget._clock", lambda: next(ticks) / 1000)


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("9^9^9^9*x*z", None),
        ("(dot(x,z)+1)^1000000", None),
        ("factorial(1000000000)*x*z", None),
        ("exp(-norm(x-z)^2)", "R^1000000"),
        ("x[999999]*z[999999]", "R^n"),
        ("exp(-norm(x[0:20000]-z[0:20000])^2)", None),
        pytest.param(nested("exp(#)", 60, "x*z"), None, id="60 exps"),
        pytest.param(nested("(#+1)^2", 55, "x*z"), None, id="55 squares"),
    ],
)
def test_a_huge_claim_with_a_short_proof_is_proved(formula, domain):
    assert kp.check(kp.verify(formula, domain, timeout=60).to_json()).status == "proved"


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (["x" + " " * 10**6], "longer than 1,000,000 characters"),
        (["(" * 5000 + "x*z" + ")" * 5000], "nested more than 64"),
        (["[" * 5000], "nested more than 64"),
        ([nested("norm(#,3)", 60, "x-z")], "too deeply nested"),
        (["x" + "^x" * 60 + "*z"], "written out in full"),
        (["a" * 101 + "*x*z"], "name is longer than 100"),
        (["+".join(f"a{i}*x*z" for i in range(201))], "more than 200 parameters"),
        (["sum(x[0:150000]*z[0:150000])"], "more than 200,000 coordinates"),
        (["x*z", "R" + " " * 10**4], "domain is longer"),
        (["dot(x,z)", "R^" + "9" * 5000], "whole number"),
        (["a*x*z", None, ["a" + "<a" * 10**4]], "assumptions are longer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_claim_beyond_the_limits_is_refused_briefly(claim, cause):
    with pytest.raises(kp.InputError, match=cause) as error:
        kp.verify(*claim)
    assert len(str(error.value)) < 300


def test_too_many_tokens_are_refused(monkeypatch):
    monkeypatch.setattr("kernelproof.formula.tokens.MAX_TOKENS", 10)
    with pytest.raises(kp.FormulaError, match="more than 10 numbers, names and symbols"):
        kp.kernel("x*z" + "+1" * 4)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (proof(step("exp", 2), step("exp", 1)), "circular"),
        (proof(*[LINEAR] * 10**6), "more than 20,000 steps"),
        (proof(LINEAR, step("sum", *[1] * 10**6)), "more than 1,000,000 parts"),
        (proof(*[step("features", map="x[0:199999]")] * 99), "more than 1,000,000 parts"),
        (proof(step("exp", **dict.fromkeys("abcdefgh", "x"))), "more arguments"),
        (proof(LINEAR, *DOUBLINGS, step("sum", *[17] * 1000)), "within the limits"),
        (proof(LINEAR, *(step("exp", i) for i in range(1, 200))), "within the limits"),
        (proof(LINEAR, step("power", 1, exponent="9^9^9^9")), "step 2"),
        (proof(LINEAR, step("rewrite", 1, to="(x+z+1)^1000000")), "step 2"),
        (witness([["1"]] * 5001), "more than 5,000 points"),
        (witness([["1"] * 2000] * 3000), "more than 5,000,000 coordinates"),
        (witness([[f"1/{10**1900 + i}"] for i in range(20)]), "common denominator"),
        (witness([["500"]], "besselk(1,x[0]) - besselk(1,x[0]+0)"), "too close to zero"),
        (witness([["1"]], "-besselk(1e7,x[0])"), "too large an order"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_evidence_beyond_the_limits_is_rejected(saved, cause):
    with pytest.raises(kp.EvidenceError, match=cause):
        kp.check(saved)


def test_what_a_check_has_to_hold_in_memory_is_bounded(monkeypatch):
    monkeypatch.setattr("kernelproof.logic.proof.MAX_CONCLUSION_NODES", 100)
    monkeypatch.setattr("kernelproof.logic.witness.MAX_WITNESS_NUMBERS", 100)
    with pytest.raises(kp.EvidenceError, match="conclusions have more than 100 parts"):
        kp.check(proof(LINEAR, *DOUBLINGS))
    with pytest.raises(kp.EvidenceError, match="too many different pairs"):
        kp.check(witness([[str(i)] for i in range(20)]))


def test_a_proof_that_could_not_be_read_back_is_not_offered():
    verdict = kp.verify("binomial(1e2000,1000)*x*z", timeout=0.5)
    assert verdict.status == "unknown" or kp.check(verdict.to_json()).status == "proved"


@pytest.mark.parametrize(
    "formula",
    ["+".join(f"1/({i}+(x-z)^2)" for i in range(1, 40)), nested("exp(#)", 60, "x*z")],
    ids=["wide", "deep"],
)
def test_a_search_stops_at_its_timeout_in_any_thread(hurried, formula):
    with ThreadPoolExecutor(1) as pool:
        verdict = pool.submit(kp.verify, formula, timeout=3).result()
    assert verdict.status == "unknown"
    assert 3 <= verdict.seconds < 3.1


def test_reading_and_checking_count_towards_the_timeout(hurried):
    long = "x*z" + "+x*z" * 2000
    with pytest.raises(kp.InputError, match="too large to read in 2 seconds"):
        kp.verify(long, timeout=1)
    with pytest.raises(kp.EvidenceError, match="more than 1 seconds"):
        kp.check(proof(LINEAR, step("rewrite", 1, to=long)), timeout=1)


@pytest.mark.parametrize("formula", ["exp(-abs(x-z)^3)", "1/(1+abs(x-z))^2"])
def test_the_work_is_the_same_whatever_the_caches_hold_and_however_slow_the_clock(formula):
    program = f"""
import itertools
from kernelproof import budget, verify
for pace in (0, 1e-5):
    ticks = itertools.count()
    budget._clock = lambda: next(ticks) * pace
    with budget.limited() as steps:
        verdict = verify({formula!r})
        print(verdict.to_dict(hints=True) | {{"seconds": 0}}, steps.spent)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    cold, warm = done.stdout.splitlines()
    assert cold == warm


def test_a_verdict_that_the_clock_cut_short_says_so(hurried):
    verdict = kp.verify("x/x*x*z/(x-7)/(z-7)", timeout=1)
    assert (verdict.status, verdict.to_dict()["timed_out"]) == ("undefined", True)
    assert "timeout cut the search short" in str(verdict)
    assert "timeout" not in str(kp.verify("-x*z", timeout=1e6))


def test_hints_that_the_clock_cut_short_say_so(hurried, cli):
    assert cli("verify", "sinc(norm(x-z))", "--json").json["hints_timed_out"]
    assert "hints_timed_out" not in cli("verify", "-x*z", "--json", "--timeout", 1e6).json


def test_an_inner_block_spends_the_steps_of_the_outer_one():
    with limited(steps=3) as outer:
        with limited(steps=10):
            count_step(2)
        assert outer.spent == 2
        with limited(steps=10), pytest.raises(OutOfBudget):
            count_step(2)


def test_each_thread_has_its_own_deadline():
    with ThreadPoolExecutor(1) as pool, limited(0):
        assert pool.submit(lambda: kp.verify("x*z").status).result() == "proved"
        with limited(float("inf")), pytest.raises(OutOfBudget):
            count_step()
    count_step()


def test_a_timeout_holds_while_another_thread_does_ball_arithmetic(monkeypatch):
    monkeypatch.setattr("kernelproof.budget._clock", time.monotonic)  # waiting takes no processor
    with ThreadPoolExecutor(1) as pool, reals.precision(100):
        assert pool.submit(kp.verify, "-x*z", timeout=0.2).result(60).status == "unknown"


def test_verdicts_from_many_threads_are_those_from_one():
    formulas = [f"exp(-abs(x-z)^{a}) + 1/(1+{a}*(x-z)^2)" for a in (1, 1.5, 2)] + ["tanh(x*z)"]

    def evidence(formula):
        return kp.verify(formula, timeout=120).to_dict() | {"seconds": 0}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(evidence, formulas)) == list(map(evidence, formulas))


@pytest.mark.parametrize(
    ("formula", "is_brief"),
    [
        ("dot(x,z)/(norm(x)*norm(z))", True),
        ("log(x)*log(z)", True),
        ("x*z/x/z/(2*x-1)/(2*z-1)", False),
    ],
)
def test_the_search_is_brief_if_only_a_usual_part_of_the_domain_is_at_fault(
    monkeypatch, formula, is_brief
):
    efforts = []
    monkeypatch.setattr(Falsifier, "thorough", lambda _, effort: efforts.append(effort))
    assert kp.verify(formula, timeout=60).status == "undefined"
    assert (efforts[0] < 1) == is_brief


def test_many_linked_assumptions_are_satisfied_or_refused():
    chain = [f"a{i} <= a{i + 1}" for i in range(100)]
    assert len(read_claim("a0*x*z", None, chain).parameters) == 101
    assert read_claim("a*x*z", None, "0 < a < 1/9^3000").parameters == ("a",)


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_a_batch_of_absurd_formulas_ends_cleanly_within_two_gigabytes(tmp_path):
    formulas = ["9^9^9^9*x*z", "(" * 5000 + "x*z" + ")" * 5000, "(dot(x,z)+1)^1000000"]
    batch = tmp_path / "batch.jsonl"
    batch.write_text("\n".join(json.dumps({"formula": formula}) for formula in formulas))
    program = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)); "
        "from kernelproof.cli.main import run; sys.exit(run(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", program, "verify", "--batch", batch, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    verdicts = [json.loads(line)["verdict"] for line in done.stdout.splitlines()]
    assert (verdicts, done.returncode) == (["proved", "error", "proved"], 2)
    assert "Traceback" not in done.stderr


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            assert (f"{value >> 20} MB" if "BYTES" in name else f"| {value:,} |") in page, name
