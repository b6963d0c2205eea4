"""A range never speaks for a value that its assumptions leave out."""

import pytest

from kernelproof import valid_range, verify
from kernelproof.formula import tree
from kernelproof.formula.claim import read_claim
from kernelproof.logic.ranges.spans import Family, Span
from kernelproof.render.ranges import span_condition


def family(assume, vary="a"):
    return Family.of(read_claim("a*dot(x,z)", "R^n", assume), vary)


@pytest.mark.parametrize(
    ("assume", "spans"),
    [
        ("a - 1 != 0", "(-inf, 1) (1, inf)"),
        ("a^2 != 1", "(-inf, -1) (-1, 1) (1, inf)"),
        ("a^2 != 2", "(-inf, -sqrt(2)) (-sqrt(2), sqrt(2)) (sqrt(2), inf)"),
        ("a - b != 0", "(-inf, b) (b, inf)"),
        ("2*a - n != 0", "(-inf, 0.5*n) (0.5*n, inf)"),
        ("a - pi != 0", "(-inf, pi) (pi, inf)"),
        ("a > 0 and 2*a <= 4", "(0, 2]"),
        ("a^2 <= 4", "[-2, 2]"),
        ("abs(a) >= 1", "(-inf, -1] [1, inf)"),
        ("a*(a - 1) > 0", "(-inf, 0) (1, inf)"),
        ("a in N and 2*a < 7", "[1, 3]"),
        ("a^2 + 1 != 0", "(-inf, inf)"),
    ],
)
def test_a_condition_is_solved_for_the_varied_name(assume, spans):
    assert " ".join(map(str, family(assume).admitted)) == spans


@pytest.mark.parametrize(("formula", "end"), [("x*z/(a-1)", "1"), ("x*z/(a-b)", "b")])
def test_an_end_at_which_the_formula_has_no_value_is_open(formula, end):
    (piece,) = valid_range(formula, "a", timeout=120).valid
    assert (piece.low, piece.closed[0]) == (end, False)


def test_the_headline_names_a_condition_that_the_ends_do_not_show():
    found = valid_range("a*b*x*z", "a", assume=["b > 0", "a*b != 1"], timeout=120)
    assert found.headline == "A kernel on R exactly when a >= 0 and a*b != 1"


def test_only_a_closed_end_at_dimension_one_goes_without_saying():
    spans = (Span(tree.ONE, tree.TWO, (closed, True)) for closed in (True, False))
    assert [span_condition(family((), "n"), span) for span in spans] == ["n <= 2", "1 < n <= 2"]


def test_a_limit_for_all_values_of_another_parameter_says_so():
    verdict = verify("a*b*x*z", assume="b >= 0", timeout=120)
    assert str(verdict.holding) == "for all b exactly when a >= 0"
