"""Proofs, and the reasons for not finding one, read well and say what is true."""

import pytest

import kernelproof as kp
from kernelproof.formula.claim import read_claim
from kernelproof.formula.parser import parse_term
from kernelproof.prove.search import search_proof
from kernelproof.render.tidy import tidied


def test_gneitings_kernel_has_no_idle_step():
    proof = kp.verify("gneiting", timeout=60).proof
    rules = ["offset", "squared_distance", "scale", "sum", "varying_width", "rewrite"]
    assert [step.rule for step in proof.steps] == rules
    assert str(proof).startswith("1. 1 is CND\n")
    assert "2/2" not in str(proof)


@pytest.mark.parametrize(
    ("filled", "shown"),
    [
        ("norm(x - 0*z) + norm(0*x - z) - norm(0*x - 0*z)", "norm(x) + norm(z)"),
        ("1*x^(4/2)/1", "x^2"),
        ("(1 - x)^(-1)", "1/(1 - x)"),
        ("x^(3/2) + 0^a + 0/0", "x^(3/2) + 0^a + 0/0"),
    ],
)
def test_idle_arithmetic_is_not_shown(filled, shown):
    assert tidied(parse_term(filled)) == parse_term(shown)


def test_the_last_step_is_the_formula_as_it_was_typed():
    assert "1*x*z + 0 is a kernel" in str(search_proof(read_claim("1*x*z + 0")).proof)


@pytest.mark.parametrize(
    ("formula", "domain", "untrue"),
    [
        ("exp(-max(abs(x-z), 2))", "R", "continuous"),
        ("where(x == z, 2, sin(3*(x-z))/(x-z))", "R", "is never 0"),
    ],
)
def test_a_miss_is_not_blamed_on_a_condition_that_plainly_holds(formula, domain, untrue):
    obstacle = search_proof(read_claim(formula, domain)).obstacle
    assert obstacle.startswith("no rule shows")
    assert untrue not in obstacle
