from kernelproof.formula.domain import parse_domain
from kernelproof.report.claim_view import domain_view


def test_the_ends_of_a_domain_are_typeset_as_formulas():
    markup = domain_view(parse_domain("[-2^(1/2),2*pi]^3"))
    assert "π" in markup
    assert "<mfrac>" in markup
    assert "*" not in markup


def test_an_end_may_hold_a_comma():
    assert "min" in domain_view(parse_domain("[0,min(e,3)]"))
