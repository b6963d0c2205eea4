"""Identities and signs that guards and angles rely on, each beside a false neighbour."""

import pytest

from kernelproof.budget import Budget
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.domain import parse_domain
from kernelproof.formula.parser import parse_term
from kernelproof.logic.defined import Refusal, require_defined
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import context_of


def context(domain, assume=()):
    return context_of(parse_domain(domain), parse_assumptions(assume), Budget())


@pytest.mark.parametrize(
    ("left", "right", "assume", "holds"),
    [
        ("atan(sqrt(x/(1 - x)))", "asin(sqrt(x))", (), True),
        ("atan(-sqrt(x/(1 - x)))", "asin(sqrt(x))", (), False),
        ("atan(sqrt(x))", "asin(sqrt(x))", (), False),
        ("abs(mod(x - z + pi, 2*pi) - pi)", "acos(cos(x - z))", (), True),
        ("abs(p - 2*mod(x, p))", "p/pi*acos(-cos(2*pi*x/p))", "p > 0", True),
        ("abs(p - 2*mod(x, p))", "p/pi*acos(-cos(2*pi*x/p))", "p != 0", False),
        ("abs(mod(x, p) - p/3)", "p/(2*pi)*acos(-cos(2*pi*x/p))", "p > 0", False),
    ],
)
def test_an_angle_equals_its_other_spellings_and_no_more(left, right, assume, holds):
    assert same_function(context("(0,1)", assume), parse_term(left), parse_term(right)) == holds


def test_only_the_factors_of_a_nonzero_product_are_known_to_be_nonzero():
    at = context("R^n")
    require_defined(at, parse_term("where(min(norm(x), norm(z)) == 0, 0, 1/norm(x))"))
    for test in ("max(norm(x), norm(z))", "norm(x) + norm(z)", "norm(x)^abs(p)*norm(z)"):
        with pytest.raises(Refusal):
            require_defined(at, parse_term(f"where({test} == 0, 0, 1/norm(x))"))
