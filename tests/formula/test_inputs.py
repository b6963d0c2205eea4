import re

import pytest

from kernelproof.errors import FormulaError
from kernelproof.formula.claim import read_claim
from kernelproof.formula.printing import compact_text


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("k(x,x') = x*x'", "x*z"),
        ("k(x,x') = x'x", "z*x"),
        ("k(x,x') = x^T x' + x'[0]*x[0]", "dot(x,z)+z[0]*x[0]"),
        ("k(t,t′) = min(t,t′)", "min(x,z)"),
        ("k(x_p,x_q) = exp(-(x_p-x_q)^2)", "exp(-(x-z)^2)"),
        ("k(x,y;l) = x*y/l", "x*z/l"),
        ("Cov(W_s,W_t) = min(s,t)", "min(x,z)"),
        ("cov(X(s),X(t)) = min(s,t)", "min(x,z)"),
        ("exp(-(x-x')^2)", "exp(-(x-z)^2)"),
        ("x'z", "dot(x,z)"),
        ("x'y", "dot(x,z)"),
        ("x'x", "dot(x,x)"),
        ("(1+r)*exp(-r)", "(1+norm(x-z))*exp(-norm(x-z))"),
        ("k(x,z) = exp(-2r)", "exp(-2*norm(x-z))"),
        ("dot(x,z) + r", "dot(x,z)+r"),
        ("φ(r) = 1/(1+r^2)", "1/(1+norm(x-z)^2)"),
        ("C(h;a) = exp(-h/a)", "exp(-norm(x-z)/a)"),
        ("C(h) = exp(-||h||)", "exp(-norm(x-z))"),
        ("C(h) = exp(-norm(h,1))", "exp(-norm(x-z,1))"),
        ("C(h) = exp(-|h|)", "exp(-abs(norm(x-z)))"),
        ("C(h) = |1-h|", "abs(1-norm(x-z))"),
        ("k(τ) = exp(-|τ|)*(1+τ)", "exp(-abs(x-z))*(1+x-z)"),
    ],
)
def test_the_inputs_may_have_other_names(text, plain):
    assert compact_text(read_claim(text).formula) == plain


def test_a_head_with_h_and_u_names_the_lags_in_space_and_in_the_last_coordinate():
    claim = read_claim("C(h;u) = exp(-h-abs(u))", "R^3")
    assert compact_text(claim.formula) == "exp(-norm(x[0:2]-z[0:2])-abs(x[2]-z[2]))"
    assert claim.notes == ("h is the distance norm(x[0:2] - z[0:2]).", "u is the lag x[2] - z[2].")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("exp(-(x-x')^2)*x'*x", "second input or a transpose"),
        ("x*xᵀ", "the second input is called z"),
        ("K(s,t) = min(s,t) - 2*st", "st is unclear"),
        ("C(h) = x*exp(-h)", "x is unclear"),
        ("k(r,l) = exp(-r/l)", "may be an input, a lag or a parameter"),
        ("C(h;tau) = exp(-h/tau)", "may be an input, a lag or a parameter"),
    ],
)
def test_unclear_inputs_are_refused(text, words):
    with pytest.raises(FormulaError, match=re.escape(words)):
        read_claim(text)


def test_numbered_kernels_need_no_inputs():
    assert read_claim("a*k1 + exp(k2)").formula == read_claim("a*k1(x,z) + exp(k2(x,z))").formula
