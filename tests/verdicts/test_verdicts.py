import json
import subprocess
import sys
from pathlib import Path

import pytest

import kernelproof as kp

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("formula", "assume"),
    [
        ("(dot(x,z)+c)^d", ["c >= 0", "d in N"]),
        ("(g*dot(x,z)+r)^d", ["g > 0", "r >= 0", "d in N"]),
        ("dot(x, [[2,1],[1,2]]@z)", []),
        ("(dot(x,z)+1)^1000000", []),
    ],
)
def test_the_worked_kernels_are_proved(formula, assume):
    assert kp.verify(formula, assume=assume).status == "proved"


def test_a_negative_offset_is_refuted_by_the_single_point_0():
    assert kp.verify("dot(x,z)-1").witness.points == ((0,),)


def test_cosine_similarity_is_undefined_at_the_origin_and_proved_away_from_it():
    formula = "dot(x,z)/(norm(x)*norm(z))"
    verdict = kp.verify(formula, timeout=2)
    assert verdict.status == "undefined"
    assert (0,) in verdict.witness.points
    assert kp.verify(formula, "nonzero^n").status == "proved"


def test_a_factor_that_cancels_still_has_to_be_defined():
    assert kp.verify("x/x*x*z", timeout=2).status == "undefined"


def test_unknown_says_what_blocked_the_proof_and_what_was_searched():
    verdict = kp.verify("x*z + 3*(gcd(x,z) - 1)", "N", timeout=1.5)
    assert verdict.status == "unknown"
    assert "gcd(x, z) - 1 is a kernel" in verdict.reason
    assert "no counterexample was found" in verdict.reason
    with pytest.raises(kp.EvidenceError, match="no evidence"):
        kp.check(verdict.to_json())


@pytest.mark.parametrize("formula", ["9^9^9^9*x*z", "(x+z+1)^9999-x", "factorial(10^9)*x*z"])
def test_an_absurd_formula_gets_no_wrong_verdict_and_no_crash(formula):
    expected = "proved" if formula.endswith("x*z") else "refuted"
    assert kp.verify(formula, timeout=1).status in (expected, "unknown")


def test_numbers_of_thousands_of_digits_cause_no_crash():
    assert kp.verify("asin(exp(-13000)*cos(x-z))").status == "proved"
    assert kp.verify("-a*x*z", assume="a > 10^5000", timeout=1).status == "unknown"


def test_a_verdict_cannot_be_mistaken_for_a_boolean():
    with pytest.raises(TypeError, match="status"):
        bool(kp.verify("x*z"))


def test_kernel_returns_a_kernel_or_raises_with_the_verdict():
    assert kp.kernel("exp(-g*norm(x-z,1))", g=0.5)([0, 0], [1, 1]) == pytest.approx(0.36787944)
    with pytest.raises(kp.NotAKernelError) as error:
        kp.kernel("exp(-g*norm(x-z,1))", g=-0.5)
    assert error.value.verdict.witness.kind == "negative"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "g needs a value"),
        ({"g": 1, "h": 2}, "h is not a"),
        ({"g": 3, "assume": "g < 2"}, "g < 2"),
    ],
)
def test_kernel_explains_a_problem_with_its_parameters(arguments, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.kernel("g*x*z", **arguments)


@pytest.mark.parametrize(
    ("formula", "domain", "assume", "points", "hint"),
    [
        ("exp(-2*sin(pi*norm(x-z))^2)", "R^2", (), 3, {"domain": "R"}),
        ("cos(pi*norm(x-z))", "R^2", (), 3, {"domain": "R"}),
        ("exp(-(x+z)^2/2)", "R", (), 2, None),
        ("exp(-abs(x-z)^s)", "R", "s = 3", 3, {"assume": ["0 <= s <= 2"]}),
        ("exp(-acos(dot(x,z))^2)", "sphere^3", (), None, {"formula": "exp(-norm(x-z)^2)"}),
        ("max(1-norm(x-z),0)", "R^2", (), None, {"domain": "R"}),
        ("tanh(x*z)", "R", (), 2, None),
        ("exp(-(x-z)^2) - 2", "R", (), 1, None),
        ("min(x,z)", "R", (), 1, {"domain": "[0,inf)"}),
        ("exp(-gamma*norm(x-z)^2)", "R^n", (), 2, {"assume": ["gamma >= 0"]}),
        ("exp(-abs(x-z)^3)", "R", (), 3, {"formula": "exp(-abs(x-z)^a)"}),
        ("-norm(x-z)", "R^n", (), 2, {"formula": "-norm(x-z)+norm(x)+norm(z)"}),
        ("norm(x-z)", "R^n", (), 2, {"formula": "exp(-a*norm(x-z))"}),
        ("sinc(norm(x-z))", "R^n", (), None, {"domain": "R^3"}),
        ("cos(norm(x-z))", "R^n", (), 3, {"formula": "prod(cos(abs(x-z)))"}),
    ],
)
def test_invalid_kernels_in_use_are_refuted_with_hints_that_are_proved(
    formula, domain, assume, points, hint
):
    verdict = kp.verify(formula, domain, assume, timeout=60)
    assert verdict.status == "refuted"
    assert points in (None, len(verdict.witness.points))
    offered = json.loads(verdict.to_json())["hints"]
    assert hint is None or any(hint.items() <= each.items() for each in offered)
    for each in offered:
        assert kp.verify(each["formula"], each["domain"], each["assume"]).status == "proved"


def test_hints_are_not_searched_for_until_they_are_read(monkeypatch):
    monkeypatch.setattr("kernelproof.verdicts.nearby.find_hints", lambda *_: ["searched"])
    verdict = kp.verify("min(x,z)")
    assert "hints" not in vars(verdict)
    assert verdict.hints == ["searched"]


@pytest.mark.parametrize("path", sorted(HERE.glob("format-1/*.json")), ids=lambda path: path.stem)
def test_files_of_format_1_still_check(path):
    assert kp.check(path).status == json.loads(path.read_text())["verdict"]


def test_proving_loads_none_of_the_heavy_libraries():
    program = (
        "import sys, kernelproof as kp; kp.verify('exp(-norm(x-z))'); kp.RBF().proof;"
        "print([*sys.modules.keys() & {'sklearn', 'numba', 'matplotlib', 'scipy'}])"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout.strip() == "[]"
