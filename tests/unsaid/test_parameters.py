import json

import pytest

import kernelproof as kp
from kernelproof.formula.claim import read_claim
from kernelproof.kernels.batch import Defaults, verify_lines
from kernelproof.unsaid.readings import as_meant


def added(text, assume=(), positive=False):
    written = read_claim(text, None, assume)
    texts = as_meant(written, positive)[0].assumptions.texts
    return sorted(set(texts) - set(written.assumptions.texts))


@pytest.mark.parametrize(
    ("text", "assume", "conditions"),
    [
        ("exp(-r^2/(2*sigma^2))", "", ["sigma != 0"]),
        ("exp(-r^2*l^-2)", "", ["l != 0"]),
        ("exp(-r/l)", "l >= 0", ["l != 0"]),
        ("x*z/(a*(a-b))", "", ["a != 0", "a - b != 0"]),
        ("exp(-r)/(a*(1+r))", "", ["a != 0"]),
        ("sqrt(2*c)*x*z", "", ["c >= 0"]),
        ("sqrt(-c)*x*z", "", ["c <= 0"]),
        ("x*z/sqrt(c)", "", ["c > 0"]),
        ("log(c*(1+r))", "", ["c > 0"]),
        ("acos(c)*x*z", "", ["c <= 1", "c >= -1"]),
        ("exp(-sum((x-z)^2/l^2))", "l is a vector", ["l != 0"]),
        # Each of these has a value at some points for every value of its parameters.
        ("exp(-r/l)", "l > 0", []),
        ("x*z/(1+c^2)", "", []),
        ("1/(c+r)", "", []),
        ("sqrt(c*r)", "", []),
        ("log(c+x*z)", "", []),
        ("c^abs(x-z)", "", []),
        ("where(x == z, 1, 1/c)", "", []),
        ("sqrt(a^2*b)*x*z", "", ["a^2*b >= 0"]),
        # Nothing would be left, so the verdict shows the gap.
        ("x*z/c", "c = 0", []),
        ("sqrt(c)*x*z", "c < 0", []),
    ],
)
def test_only_values_at_which_the_formula_has_a_value_nowhere_are_left_out(
    text, assume, conditions
):
    assert added(text, assume) == conditions


def test_the_textbook_gaussian_is_proved_and_the_report_says_what_was_left_out():
    verdict = kp.verify("exp(-norm(x-z)^2/(2*sigma^2))")
    assert (verdict.status, verdict.to_dict()["assume"]) == ("proved", ["sigma != 0"])
    assert "has a value only if sigma != 0" in str(verdict)
    assert kp.check(verdict.to_json()).status == "proved"


def test_a_value_that_is_given_is_not_left_out():
    with pytest.raises(kp.NotAKernelError, match="UNDEFINED"):
        kp.kernel("x*z/c^2", c=0)


def test_positive_covers_each_parameter_without_an_assumption():
    assert added("a*exp(-r/l) + b^2 + c", "b < 1, c in N", positive=True) == ["a > 0", "l > 0"]
    assert added("sum(w*x*z) + dot(x, A@z)", "w is a vector, A is psd", positive=True) == ["w > 0"]
    assert kp.verify("exp(-r/l)").status == "refuted"
    verdict = kp.verify("exp(-r/l)", positive=True)
    assert verdict.status == "proved"
    assert "are positive: l > 0" in str(verdict)


def test_a_batch_line_may_say_whether_its_parameters_are_positive():
    extras = [{}, {"positive": False}, {"positive": True}, {"positive": "yes"}]
    lines = [json.dumps({"formula": "c*x*z", **extra}) for extra in extras]
    for default, first in ((False, "refuted"), (True, "proved")):
        outcomes = verify_lines(lines, Defaults(None, (), 10, 0, False, default), 1)
        assert [o.result["verdict"] for o in outcomes] == [first, "refuted", "proved", "error"]


@pytest.mark.parametrize("assume", ["", " ", [""], ["", "c > 0,"]])
def test_an_empty_assumption_is_none(assume):
    assert kp.verify("c^2*x*z", assume=assume).status == "proved"
