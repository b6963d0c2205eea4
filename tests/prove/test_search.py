import json
import random

import pytest
from hypothesis import given, settings, strategies as st

import kernelproof as kp
from kernelproof.formula.claim import read_claim
from kernelproof.logic.proof import Proof, replay
from kernelproof.prove.search import search_proof
from scripts.mutate import mutant, outcome, valid_cases

CASES = valid_cases() + valid_cases("prove/seldom.txt")


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.formula[:50]} on {case.domain}")
def test_a_valid_formula_gets_a_proof_that_replays_from_its_json(case):
    claim = case.claim()
    attempt = search_proof(claim)
    assert attempt.proof, attempt.obstacle
    saved = json.loads(json.dumps(attempt.proof.to_dict()))
    assert replay(Proof.from_dict(claim, saved))[-1].fact.kind == "psd"


@settings(max_examples=80)
@given(st.sampled_from(CASES), st.integers(0, 10**6).map(random.Random))
def test_no_mutant_is_both_proved_and_refuted(case, rng):
    changed = mutant(case, rng)
    assert outcome(changed, seconds=0.05) != "BOTH", changed


def test_the_gaussian_is_proved_from_the_closure_rules_in_five_steps():
    assert str(kp.verify("exp(-(x-z)^2)").proof).splitlines() == [
        "1. x*z is a kernel",
        "     an inner product of features, with φ(x) = x",
        "2. 2*x*z is a kernel",
        "     (1) times 2, which is not negative",
        "3. exp(2*x*z) is a kernel",
        "     exp of (2): a limit of sums of its powers with positive weights",
        "4. exp(-x^2)*exp(2*x*z)*exp(-z^2) is a kernel",
        "     f(x) times (3) times f(z), with f(x) = exp(-x^2)",
        "5. exp(-(x - z)^2) is a kernel",
        "     the same function as (4)",
    ]


def test_a_lemma_that_is_used_twice_is_proved_once():
    steps = kp.verify("dot(x,z) + dot(x,z)^2").proof.steps
    assert [step.rule for step in steps] == ["features", "power", "sum"]


def test_the_obstacle_is_the_smallest_part_that_was_not_proved():
    obstacle = search_proof(read_claim("x*z + 3*(gcd(x,z) - 1)", "N")).obstacle
    assert obstacle.startswith("no rule shows that gcd(x, z) - 1 is a kernel")


def test_the_obstacle_names_the_condition_that_was_not_shown():
    obstacle = search_proof(read_claim("max(1-norm(x-z),0)^1.9", "R^3")).obstacle
    assert "1.9 >= (3 + 1)/2" in obstacle


def test_the_search_stops_when_its_work_is_spent():
    attempt = search_proof(read_claim("1-acos(dot(x,z))/pi", "sphere^n"), effort=1e-4)
    assert attempt.proof is None
    assert "ran out of steps" in attempt.obstacle


@pytest.mark.parametrize("formula", ["sqrt(max(x,z))", "-min(x,z)"])
def test_a_family_without_the_jump_to_match_is_passed_over(formula):
    assert search_proof(read_claim(formula, "[0,pi]"), prune=False).proof is None
