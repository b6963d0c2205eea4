"""What holds for one block of coordinates must not be taken to hold for another."""

from contextlib import nullcontext

import pytest

from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import parse_domain
from kernelproof.formula.parser import parse_term
from kernelproof.logic.checker import Checker
from kernelproof.logic.defined import Refusal, is_whole, require_defined
from kernelproof.logic.rules import closure, inputs, series
from kernelproof.logic.symbolic.identity import same_function


def context(domain):
    return Checker().context(parse_domain(domain))


def linear(checker, domain, map="x"):
    return checker.apply(closure.features, parse_domain(domain), map=parse_term(map))


@pytest.mark.parametrize(
    ("domain", "defined", "undefined"),
    [
        ("R x (0,inf)", "log(x[1])", "log(x[0])"),
        ("R^n x (0,inf)", "log(x[-1])", "log(x[1])"),
        ("(0,inf) x R^n", "log(x[0])", "log(x[-2])"),
        ("(0,inf)^n x R", "sum(log(x[:-1]))", "sum(log(x[1:]))"),
        ("(0,inf)^n x R", "log(x[0])", "sum(log(x))"),
        ("sphere^3 x R", "acos(dot(x[:3],z[:3]))", "acos(dot(x,z))"),
        ("sphere^n x [-1,1]", "acos(dot(x[:-1],z[:-1]))", "acos(dot(x[1:],z[1:]))"),
        ("ball^2 x ball^2", "1/(1-dot(x[2:],z[2:]))", "1/(1-dot(x[1:3],z[1:3]))"),
        ("nonzero^2 x R", "1/norm(x[:2])", "1/x[0]"),
        ("nonzero^1 x R", "1/x[0]", "1/x[1]"),
        ("nonzero^n", "1/norm(x)", "1/norm(x[:-1])"),
        ("sphere^n", "1/norm(x)", "1/norm(x[1:])"),
        ("N x R", "gcd(x[0],z[0])", "gcd(x[1],z[1])"),
    ],
)
def test_a_formula_is_defined_only_on_the_right_block(domain, defined, undefined):
    require_defined(context(domain), parse_term(defined))
    with pytest.raises(Refusal):
        require_defined(context(domain), parse_term(undefined))


@pytest.mark.parametrize(
    ("domain", "value", "equal", "unequal"),
    [
        ("sphere^3 x R", "1", "dot(x[:3],x[:3])", "dot(x,x)"),
        ("sphere^3 x R", "1+x[3]^2", "dot(x,x)", "dot(x[1:],x[1:])"),
        ("sphere^n x R", "1", "norm(x[:-1])", "norm(x[1:])"),
        ("sphere^n", "1", "norm(x)", "norm(x[:-1])"),
        ("R x simplex^n", "1", "sum(x[1:])", "sum(x[2:])"),
        ("{0,1} x Z", "0", "x[0]^2-x[0]", "x[1]^2-x[1]"),
        ("R^n", "n-1", "sum(1+0*x[1:])", "sum(1+0*x)"),
        ("R^n", "x[-2]", "x[:-1][-1]", "x[1:][-1]"),
        ("R^n", "dot(x[1:],z[:-1])", "sum((2*x)[1:]*z[:-1])/2", "dot(x[:-1],z[1:])"),
    ],
)
def test_an_identity_holds_only_on_the_right_block(domain, value, equal, unequal):
    at = context(domain)
    assert same_function(at, parse_term(value), parse_term(equal))
    assert not same_function(at, parse_term(value), parse_term(unequal))


def test_only_the_whole_factors_are_whole():
    at = context("Z^n x R")
    found = [is_whole(at, parse_term(t)) for t in ("sum(x[:-1])", "x[0]", "x[1]", "sum(x)")]
    assert found == [True, True, False, False]


@pytest.mark.parametrize(
    ("domain", "target", "inside", "outside"),
    [
        ("sphere^3 x R", "sphere^n", "x[:-1]", "x[1:]"),
        ("sphere^n x R", "sphere^n", "x[:-1]", "x[:-2]"),
        ("R", "sphere^2 x [0,inf)", "[cos(x),sin(x),x^2]", "[x^2,cos(x),sin(x)]"),
        ("R^2", "R^n x [0,inf)", "[x[0],x[1],x[1]^2]", "[x[0],x[1]^2,x[1]]"),
        ("R^n", "R^n x [0,inf)", "x^2", "x"),
        ("R x [0,inf)", "[0,inf) x R", "x[[1,0]]", "x"),
    ],
)
def test_a_map_must_lead_into_each_factor(domain, target, inside, outside):
    checker = Checker()
    step = inputs.map_inputs, parse_domain(domain), linear(checker, target)
    checker.apply(*step, map=parse_term(inside))
    with pytest.raises(Refusal):
        checker.apply(*step, map=parse_term(outside))


def test_a_slice_lowers_the_dimension_that_a_premise_sees():
    checker, everywhere = Checker(), parse_domain("R^n")
    premise = linear(checker, "R^n", "n*x[2]")
    lemma = checker.apply(inputs.map_inputs, everywhere, premise, map=parse_term("x[:-1]"))
    assert same_function(context("R^n"), lemma.formula, parse_term("(n-1)^2*x[2]*z[2]"))
    plain = checker.apply(
        closure.rewrite, everywhere, linear(checker, "R^n", "0*x[2]"), to=parse_term("0")
    )
    assert (
        checker.apply(inputs.map_inputs, everywhere, plain, map=parse_term("x[1:]")).fact.least == 4
    )


def test_an_assumption_on_n_does_not_pass_to_a_slice():
    checker = Checker(parse_assumptions("n >= 3"))
    premise = checker.apply(closure.constant, parse_domain("R^n"), value=parse_term("n-3"))
    with pytest.raises(Refusal, match="assumptions on n"):
        checker.apply(inputs.map_inputs, parse_domain("R^n"), premise, map=parse_term("x[:-1]"))


@pytest.mark.parametrize("domain", ["R x [0,inf)", "[0,inf)^n x R"])
def test_a_kernel_for_each_coordinate_must_cover_every_factor(domain):
    checker = Checker()
    with pytest.raises(Refusal, match="each coordinate"):
        checker.apply(inputs.coordinate_sum, parse_domain(domain), linear(checker, "[0,inf)"))


def test_a_product_with_a_sphere_is_no_sphere():
    with pytest.raises(Refusal, match="one sphere"):
        Checker().apply(series.gegenbauer, parse_domain("sphere^2 x R"), degree=parse_term("2"))


@pytest.mark.parametrize(
    ("condition", "defined"), [("l > 0", True), ("l != 0", True), ("l >= 0", False)]
)
def test_a_slice_of_an_unknown_vector_has_its_own_range(condition, defined):
    claim = read_claim("dot(x[:-1]/l[:-1],z[:-1])", "(0,inf)^n", ["l is a vector", condition])
    at = Checker(claim.assumptions).context(claim.domain)
    with nullcontext() if defined else pytest.raises(Refusal):
        require_defined(at, claim.formula)
