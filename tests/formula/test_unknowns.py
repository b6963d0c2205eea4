"""How unknowns are declared and read, and which texts are too easily misread."""

import re

import pytest

from kernelproof.errors import InputError
from kernelproof.formula.claim import read_claim
from kernelproof.formula.printing import compact_text

ARRAYS = "A is a matrix, S is pd, l is a vector"


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("x^T A z", "dot(x,A@z)"),
        ("x^TAz", "dot(x,A@z)"),
        ("xᵀAz", "dot(x,A@z)"),
        ("x.T@A@z", "dot(x,A@z)"),
        ("(x-z)'*A*(x-z)/2", "dot(x-z,A@(x-z))/2"),
        ("x^T A^T z", "dot(x,A^T@z)"),
        ("x^T A^T A z", "dot(A@x,A@z)"),
        ("x^T A S z", "dot(A^T@x,S@z)"),
        ("x^T S^T z", "dot(x,S@z)"),
        ("x^T S^-1 z", "dot(x,inv(S)@z)"),
        ("x^T S⁻¹ z", "dot(x,inv(S)@z)"),
        ("x^T S^(-1) z", "dot(x,inv(S)@z)"),
        ("l^T x * l[1]", "dot(l,x)*l[1]"),
        ("sum(2*(A@x)*l)", "sum(2*(A@x)*l)"),
        ("k(x,y) = k1(x,y)f(y)", "k1(x,z)*f(z)"),
    ],
)
def test_a_spelling_is_read_and_its_text_reads_back(text, reading):
    formula = read_claim(text, None, ARRAYS).formula
    assert compact_text(formula) == reading
    assert read_claim(reading, None, ARRAYS).formula == formula


def test_a_name_that_is_not_called_stays_a_parameter():
    claim = read_claim("k1*cos(2*pi*f*(x-z))")
    assert (claim.parameters, claim.unknowns) == (("f", "k1"), {})


def test_declarations_come_in_any_order_and_spelling():
    assume = ["g(x) > 0", "g, h are functions", "A is symmetric and A is positive definite"]
    claim = read_claim("g(x)*h(z)*k1(x,A@z)", None, [*assume, "k1 is psd"])
    assert claim.unknowns == {"A": "pd", "g": "function", "h": "function", "k1": "kernel"}


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("k1(x,z)", "R^n"),
        ("k1(x,z)*x*z", "R"),
        ("k1(x,z) + k1(f(x),f(z))", "R"),
        ("f(x[1])", "R^2"),
    ],
)
def test_the_default_domain_is_the_widest_that_fits(text, domain):
    assert str(read_claim(text).domain) == domain


@pytest.mark.parametrize(
    ("text", "assume", "message"),
    [
        ("k(x+z)", "", "for a product"),
        ("cos(2*pi*f(x-z))", "", "f is a function"),
        ("K(1, norm(x-z))", "", "besselk"),
        ("g(x)*g(z)", "", "assume 'g is a function'$"),
        ("a*k", "", r"write k\(x, z\)$"),
        ("f*f(x)*f(z)", "", "both as a number"),
        ("k1(x,z)", "k1 > 0", "both as a number"),
        ("k1(x,z)", "k1(x,y) > 0", "one fixed number"),
        ("k1(x,z)", "k1(x,x) < 0", "contradict"),
        ("k1(x,z)", "k1(x,x) > k1(x,z)", "contradict"),
        ("k1(x,z)", "k1(x,x) < n", "depend on n"),
        ("f(x)*f(z)", "f(x) > x", "restricted by the domain"),
        ("f(x)*f(z)", "f(-x) = f(x)", "stand alone"),
        ("f(x)*f(z)", "f(x) in Z", "whole numbers"),
        ("k1(x,z) + k1(f(x),f(z))", "", "different dimensions"),
        ("k1(f(x),f(z))", "k1(x,x) < f(x)", "differ in dimension"),
        ("x^T A z", "", "assume 'A is psd'"),
        ("x^T A^-1 z", "A is psd", "A is pd"),
        ("x^T A z^2", "A is psd", "ambiguous"),
        ("A*dot(x,z)", "A is psd", "as long as x"),
        ("x^T A z", "A is diagonal", "after 'is'"),
        ("x^T A z", "A is psd, A is a vector", "cannot be both"),
        ("dot(x,z)", "x is a vector", "before 'is'"),
        ("sum(l(x-z))", "l is a vector", "for a product"),
        ("sum(l*x*z)", "l is a vector, l > 1, l < 0", "contradict"),
    ],
)
def test_what_is_unclear_or_empty_is_refused(text, assume, message):
    with pytest.raises(InputError) as caught:
        read_claim(text, "R^2", assume)
    assert re.search(message, str(caught.value), re.MULTILINE)
