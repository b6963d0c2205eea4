import math
from dataclasses import replace
from fractions import Fraction

import pytest

import kernelproof as kp
from kernelproof.errors import EvidenceError
from kernelproof.features.forms import readable
from kernelproof.features.series import remainder as finder
from kernelproof.features.series.search import find_series
from kernelproof.formula import tree
from kernelproof.formula.claim import read_claim
from kernelproof.formula.parser import parse_term
from kernelproof.logic.maps.region import Unbounded
from kernelproof.logic.maps.remainder import Remainder
from kernelproof.logic.maps.series import INNER_PRODUCT, Part, Product, Series
from kernelproof.logic.maps.spelling import context_for
from kernelproof.verdicts.attempts import prove_claim

RBF = "exp(-(x-z)^2/2)"
RBF_ERROR = 1 - 2.5 / math.e  # of order 2, at x = z = 1


def series_of(formula, function, factor="1", inner=None, rest="0", domain="R", write=readable):
    claim = read_claim(formula, domain)
    inner = parse_term(inner) if inner else INNER_PRODUCT
    g, f = parse_term(factor), parse_term(function)
    part = Part(context_for(claim), g, inner, f, tree.Param("t"), write)
    return Series(claim, [Product([part])], parse_term(rest), [])


@pytest.mark.parametrize("cuts", [[], [0.5], [0.99, 0.1, 0.9], [-5, 0, 1, 7]])
def test_no_choice_of_cuts_lets_a_bound_below_the_true_error_pass(cuts):
    remainder = Remainder(series_of(RBF, "exp(t)", "exp(-x^2/2)"), 2, Fraction(1))
    cuts = [list(map(Fraction, cuts))]
    remainder.require_at_most(Fraction(22, 100), cuts)
    with pytest.raises(EvidenceError, match="within the bound"):
        remainder.require_at_most(Fraction(RBF_ERROR * 0.9999), cuts)


def test_a_bound_that_was_tampered_with_never_reaches_the_user(monkeypatch):
    assert RBF_ERROR < kp.feature_map(RBF, order=2, radius=1).error_bound == 0.0804
    monkeypatch.setattr(finder, "_rounded_up", lambda total: (Fraction("0.0802"), 0.0802))
    with pytest.raises(kp.InputError, match="within the bound"):
        kp.feature_map(RBF, order=2, radius=1)


def test_there_is_no_bound_at_the_edge_of_convergence():
    with pytest.raises(Unbounded, match="edge"):
        Remainder(series_of("1/(1 - x*z)", "1/(1 - t)", domain="(-1,1)"), 2, Fraction(1))


@pytest.mark.parametrize(
    ("formula", "parts", "cause"),
    [
        (RBF, {"function": "exp(t)", "factor": "exp(-x^2)"}, "add up"),
        ("exp(x*z)", {"function": "exp(t/2)"}, "add up"),
        ("cos(x*z)", {"function": "cos(t)"}, "nonnegative power series"),
        ("exp(x*z - 1)", {"function": "exp(t)", "inner": "x*z - 1"}, "is a kernel"),
        ("exp(x*z) - 1/2", {"function": "exp(t)", "rest": "-1/2"}, "is a kernel"),
        ("exp(x*z)*z^2", {"function": "exp(t)", "factor": "z"}, "x alone"),
        ("exp(x*z)/(x*z)", {"function": "exp(t)", "factor": "1/x"}, "could not show"),
    ],
)
def test_a_series_is_refused_when_any_condition_fails(formula, parts, cause):
    with pytest.raises(EvidenceError, match=cause):
        series_of(formula, **parts)


def test_a_proof_of_something_else_does_not_make_a_kernel():
    series = series_of("exp(x*z)", "exp(t)")
    claim, rest = read_claim("exp(x*z) - x*z"), parse_term("-x*z")
    other = prove_claim(read_claim("x*z"))
    for proof in other, replace(other, claim=replace(claim, formula=rest)):
        with pytest.raises(EvidenceError):
            Series(claim, series.products, rest, [proof])


def test_a_part_from_a_smaller_domain_is_refused():
    series = series_of("exp(x*z)", "exp(t)", domain="[0,1]")
    with pytest.raises(EvidenceError, match="on the domain"):
        replace(series, claim=read_claim("exp(x*z)"))


def test_a_product_must_have_every_factor_as_often_as_the_kernel():
    series = find_series(read_claim("exp(x1*z1)*cosh(x2*z2)", "R^2"), timeout=60)
    ((first, second),) = (product.parts for product in series.products)
    typed = series.products[0].typed
    for product in Product([first], typed=typed[:1]), Product([second, second], typed=typed):
        with pytest.raises(EvidenceError, match="add up"):
            replace(series, products=[product])


def test_a_coefficient_that_is_written_wrongly_is_refused():
    series = series_of("exp(x*z)", "exp(t)", write=lambda at, form: tree.ONE)
    with pytest.raises(EvidenceError, match="as it was computed"):
        series.truncated(2)
