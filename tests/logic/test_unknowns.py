"""The checker takes an unknown to be arbitrary, and establishes what an instance is for itself."""

import pytest

import kernelproof as kp
from kernelproof.errors import EvidenceError
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.domain import parse_domain
from kernelproof.formula.parser import parse_term
from kernelproof.logic.checker import Checker, Lemma
from kernelproof.logic.defined import Refusal, signs_of
from kernelproof.logic.rules import FOR_ANY_SET, RULES
from kernelproof.logic.rules.rule import Fact, Rule
from kernelproof.logic.symbolic.identity import same_function

DECLARED = "l is a vector, M is a matrix, S is symmetric, A is psd"


def setting(assume="", domain="R^n"):
    assumptions, domain = parse_assumptions([DECLARED, assume]), parse_domain(domain)
    checker = Checker(assumptions, domain.dimension)
    return checker, domain, lambda text: parse_term(text, declared=assumptions.declared)


@pytest.mark.parametrize("domain", ["R^n", "R^2", "{0,1}^2"])
@pytest.mark.parametrize(
    ("left", "right", "same"),
    [
        ("k1(x,z)", "k1(z,x)", True),
        ("k1(x,z)", "k2(x,z)", False),
        ("k1(x,z)", "k1(x,x)", False),
        ("k1(x - x,z)", "k1(0,z)", True),
        ("k1(2*x,z)", "2*k1(x,z)", False),
        ("f(x)", "f(x[0])", False),
        ("f(x)", "f(-x)", False),
        ("sum(where(x == z, f(x), 0))", "sum(where(x == z, f(z), 0))", False),
        ("sum(where(x == z, A@x, 0))", "sum(where(x == z, A@z, 0))", False),
        ("dot(x,S@z)", "dot(z,S@x)", True),
        ("dot(x,M@z)", "dot(z,M@x)", False),
        ("dot(x,M@z)", "dot(x,M^T@z)", False),
        ("dot(x-z,S@(x-z))", "dot(x,S@x) - 2*dot(x,S@z) + dot(z,S@z)", True),
        ("dot(x,S@(l*z))", "dot(l*x,S@z)", False),
        ("sum(l*x)", "l[0]*sum(x)", False),
    ],
)
def test_only_true_identities_are_shown(left, right, same, domain):
    checker, domain, read = setting(domain=domain)
    assert same_function(checker.context(domain), read(left), read(right)) == same


@pytest.mark.parametrize(
    ("text", "assume", "signs"),
    [
        ("k1(x,x)", "", {0, 1}),
        ("k1(x,z)", "k1(x,x) > 0", {-1, 0, 1}),
        ("k1(f(x),f(x))", "k1(x,x) > 0", {1}),
        ("1 - k1(x,0)", "k1(x,x) < 1", {1}),
        ("1 + k1(x,z)", "k1(x,x) <= 1", {0, 1}),
        ("k1(x,x)", "k1(0,0) > 0", {0, 1}),
        ("k1(x,z)", "k1(x,0) > 0", {-1, 0, 1}),
        ("k1(x,z)^2", "k1(x,x) != 0", {0, 1}),
        ("f(z)", "f(0) > 0", {-1, 0, 1}),
        ("l[1]", "l[0] > 0", {-1, 0, 1}),
        ("l[1]", "sum(l) > 0", {-1, 0, 1}),
        ("sum(l^2)", "l != 0", {1}),
        ("dot(x-z,A@(x-z))", "", {0, 1}),
        ("dot(x,A@z)", "", {-1, 0, 1}),
        ("dot(x,S@x)", "", {-1, 0, 1}),
        ("(A@x)[0]*x[0]", "", {-1, 0, 1}),
    ],
)
def test_a_condition_says_no_more_than_it_does(text, assume, signs):
    checker, domain, read = setting(assume)
    assert signs_of(checker.context(domain), read(text)) == signs


@pytest.mark.parametrize(
    ("rule", "premise", "on", "arguments", "condition"),
    [
        ("scale", "k1(x,z)", "R^n", {"by": "f(x)^2"}, "does not depend"),
        ("conformal", "k1(x,z)", "R^n", {"factor": "k1(x,z)"}, "x alone"),
        ("series", "k1(x,z)", "R^n", {"profile": "f(t)^2", "variable": "t"}, "takes the variable"),
        ("series", "k1(x,z)", "R^n", {"profile": "1/(1-t)", "variable": "t"}, "1 - t"),
        ("coordinate_sum", "k1(x,z)", "R", {}, "no index"),
        ("coordinate_sum", "dot(x,A@z)", "R", {}, "no index"),
        ("map_inputs", "sum(l^2)*dot(x,z)", "R^n", {"map": "x[0]"}, "unknown arrays"),
        ("map_inputs", "k1(x,z)", "[0,1]", {"map": "f(x)"}, "always lies in"),
        ("metric", "dot(x,z)", "R^n", {"product": "S@x"}, "S is PSD"),
        ("metric", "k1(x,z)", "R^n", {"product": "A@x"}, "only in inner products"),
        ("metric", "dot(l*x,l*z)", "R^n", {"product": "A@x"}, "only in inner products"),
    ],
)
def test_a_rule_refuses_what_an_unknown_need_not_be(rule, premise, on, arguments, condition):
    checker, domain, read = setting()
    given = Lemma(Fact("psd", read(premise), parse_domain(on)), "given", (), ())
    with pytest.raises(Refusal, match=condition):
        checker.apply(RULES[rule], domain, given, **{k: read(v) for k, v in arguments.items()})


def test_a_rule_takes_no_unknown_premise_until_it_is_listed():
    checker, domain, read = setting()
    new = Rule(lambda at, k: k.formula, ("psd",), "psd", "", False)
    assert new not in FOR_ANY_SET
    with pytest.raises(Refusal, match="no unknowns"):
        checker.apply(new, domain, Lemma(Fact("psd", read("k1(x,z)"), domain), "given", (), ()))


def test_a_proof_does_not_carry_over_to_a_wider_kind():
    saved = kp.verify("x^T A z", assume="A is psd").to_dict()
    saved["assume"] = saved["proof"]["assume"] = ["A is symmetric"]
    with pytest.raises(EvidenceError, match="A is PSD"):
        kp.check(saved)


def refutation(formula, params, assume="", domain="R", point=("1",), kind="negative"):
    """A saved verdict whose witness is one point."""
    points = [list(point)] * (1 if kind == "negative" else 2)
    witness = {"kind": kind, "points": points, "params": params, "coefficients": ["1"]}
    verdict = "refuted" if kind == "negative" else "undefined"
    claim = {"formula": formula, "domain": domain, "assume": [assume]}
    return {"format": 1, "verdict": verdict, **claim, "witness": witness}


@pytest.mark.parametrize(
    "kernel",
    [
        *("1/3", "x*z", "2*sin(x)*sin(z)", "(x*z + 1)^2/4", "exp(x*z)", "exp(-(x - z)^2)"),
        *("cos(2*x - 2*z)", "dot([x,1],[z,1])", "where(x == z, 1, 0)"),
    ],
)
def test_a_witness_that_was_written_by_hand_is_accepted(kernel):
    assert kp.check(refutation("-k1(x,z)", {"k1": kernel})).status == "refuted"


@pytest.mark.parametrize(
    "kernel",
    [
        *("-1", "-x*z", "x*z - 2", "x + z", "x*z^2", "x", "(x*z)^0.5", "x*z/(-1)", "cos(x + z)"),
        *("exp(-x*z)", "exp(-(x - z)^4)", "exp(-(x + z)^2)", "1/(x*z)", "dot([x,1],[z,-1])"),
        *("where(x == z, 0, 1)", "c", "n", "k1(x,z)", "[1,1]", "x*", ["1"], 1, None),
    ],
    ids=str,
)
def test_an_instance_that_is_no_kernel_is_rejected(kernel):
    with pytest.raises(EvidenceError):
        kp.check(refutation("-1 - k1(x,z)^2", {"k1": kernel}))


PLANE = {"domain": "R^2", "point": ("1", "0")}


@pytest.mark.parametrize(
    ("formula", "good", "bad", "rest"),
    [
        # The condition holds at the witness's point, but not everywhere.
        ("-k1(x,z)", {"k1": "1"}, {"k1": "x*z"}, {"assume": "k1(x,x) > 0"}),
        ("-k1(x,z)", {"k1": "1"}, {"k1": "cos(x-z)"}, {"assume": "k1(x,z) >= 0"}),
        ("-f(x)*f(z)", {"f": "exp(x)"}, {"f": "x"}, {"assume": "f(x) > 0"}),
        ("-f(x)*f(z)", {"f": "x"}, {"f": "1/x"}, {}),
        ("-f(x)*f(z)", {"f": "x"}, {"f": "z"}, {}),
        ("-k1(x,z)", {"k1": "1", "c": "1"}, {"k1": "2", "c": "1"}, {"assume": "k1(x,x) <= c"}),
        (
            "-k1(x,z)",
            {"k1": "1", "k2": "1"},
            {"k1": "2", "k2": "1"},
            {"assume": "k1(x,z) <= k2(x,z)"},
        ),
        # It is a kernel on the domain, but not where it is applied.
        ("-k1(x-1,z-1) - 1", {"k1": "x*z"}, {"k1": "sqrt(x)*sqrt(z)"}, {"domain": "[0,1]"}),
        ("-k1(x,z)", {"k1": "1"}, {}, {}),
        ("-k1(x,z)", {"k1": "1"}, {"k1": "1", "k2": "1"}, {}),
        (
            "-sum(l*x*z)",
            {"l": ["1", "1"]},
            {"l": ["1", "-1"]},
            {"assume": "l is a vector, l > 0", **PLANE},
        ),
        ("-sum(l*x*z)", {"l": ["1", "1"]}, {"l": ["1"]}, {"assume": "l is a vector", **PLANE}),
        ("-sum(l*x*z)", {"l": ["1", "1"]}, {"l": "[1,x[0]]"}, {"assume": "l is a vector", **PLANE}),
    ],
)
def test_a_tampered_instance_is_rejected(formula, good, bad, rest):
    assert kp.check(refutation(formula, good, **rest)).status == "refuted"
    with pytest.raises(EvidenceError):
        kp.check(refutation(formula, bad, **rest))


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("a matrix", "1 2, 0 1", "1 2"),
        ("symmetric", "1 2, 2 1", "1 2, 0 1"),
        ("psd", "1 1, 1 1", "1 2, 2 1"),
        ("pd", "2 1, 1 2", "1 1, 1 1"),
    ],
)
def test_a_matrix_must_be_of_its_kind(kind, good, bad):
    def saved(rows):
        matrix = [row.split() for row in rows.split(",")]
        return refutation("-x^T A z", {"A": matrix}, f"A is {kind}", **PLANE)

    assert kp.check(saved(good)).status == "refuted"
    with pytest.raises(EvidenceError):
        kp.check(saved(bad))


def test_an_instance_neither_hides_nor_causes_a_missing_value():
    with pytest.raises(EvidenceError, match="no value"):
        kp.check(refutation("-k1(log(x),log(z))", {"k1": "1"}, point=("0",)))
    with pytest.raises(EvidenceError, match="is a function"):
        kp.check(refutation("f(x)*f(z)", {"f": "1/x"}, point=("0",), kind="undefined"))
