from fractions import Fraction

import pytest

import kernelproof as kp
from kernelproof.formula import reals, tree
from kernelproof.formula.claim import read_claim
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.parser import parse_term
from kernelproof.unsaid.readings import as_meant

MATERN = "2^(1-nu)/gamma(nu)*(sqrt(2*nu)*r/l)^nu*besselk(nu, sqrt(2*nu)*r/l)"
PARAMS = {"a": Fraction(3, 4), "l": Fraction(2), "nu": Fraction(7, 4)}


def value(formula, x, z):
    with reals.precision(3000):
        return float(reals.bounds(evaluate_exact(formula, x, z, PARAMS))[0])


@pytest.mark.parametrize(
    ("text", "domain", "assume", "limit"),
    [
        ("sin(r)/r", "R^3", "", "1"),
        ("sin(a*(x-z))/(z-x)", "R", "", "-a"),
        ("sin(r/l)/r", "R^n", "", "1/l"),
        (MATERN, "R^n", "", "1"),
        ("r^nu*besselk(nu, a*r)", "R^n", "nu > 0", "gamma(nu)/2*(2/a)^nu"),
        ("r^nu*besselk(-nu, r)", "R", "nu > 0", "gamma(nu)*2^(nu-1)"),
        ("2/r^2 - besselk(2, r)", "R^n", "", "1/2"),
        ("r*besselk(0, r)", "R^n", "", "0"),
        ("besselj(nu, r)/r^nu", "R^2", "nu >= 0", "1/(2^nu*gamma(nu+1))"),
        ("(besseli(0, r) - 1)/r^2", "R^2", "", "1/4"),
        ("r^2*log(r)", "R^n", "", "0"),
        ("r^a*log(r/l)^2", "R^n", "a > 0", "0"),
        ("(1-exp(-r))/r", "R^n", "", "1"),
        ("(1-exp(-r^a))/r^a", "R^n", "a > 0", "1"),
        ("(1-cos(norm(x-z)))/sum((z-x)^2)", "R^n", "", "1/2"),
        ("3*(sin(r) - r*cos(r))/r^3", "R^3", "", "1"),
        ("(tan(r) - sin(r))/(r - atan(r))", "R", "", "3/2"),
        ("1/r^2 - 1/sinh(r)^2", "R^n", "", "1/3"),
        ("erf(r)*r^-1", "R^n", "", "2/sqrt(pi)"),
        ("asinh(r)/log1p(r)", "R^n", "", "1"),
        ("(1 - hyp1f1(1, 3, -r))/r", "R^n", "", "1/3"),
        ("(1 + r)^(1/r)", "R^n", "", "e"),
        ("exp(-r^-0.1)/r^3", "R^n", "", "0"),
        ("atan(1/r)", "R^n", "", "pi/2"),
        ("(sin(r)/r)/(1 + sin(r)/r)", "R^n", "", "1/2"),
        ("r*sin(1/r)", "R^n", "", "0"),
        ("min(r, 1)/r", "R^n", "", "1"),
        ("sign(sin(r)/r - 1)", "R^n", "", "-1"),
        ("where(r < 1, sin(pi*r)/r, 0)", "R^3", "", "pi"),
        ("(2 + x*z)*sin(x-z)/(x-z)", "R", "", "2 + x^2"),
        ("(x-z)/(log(x)-log(z))", "(0,inf)", "", "x"),
        ("(x^a-z^a)/(x-z)", "(0,inf)", "", "a*x^(a-1)"),
        ("(exp(x)-exp(z))/(x-z)", "R", "", "exp(x)"),
    ],
)
def test_the_value_where_x_is_z_is_the_limit(text, domain, assume, limit):
    written = read_claim(text, domain, assume)
    claim, notes = as_meant(written)
    x = [Fraction(2, 3)] * (claim.domain.dimension or 2)
    near = [x[0] + Fraction(1, 10**40), *x[1:]]
    wanted = value(parse_term(limit), x[:1], x[:1])
    assert value(claim.formula, x, x) == pytest.approx(wanted, rel=1e-14)
    assert value(claim.formula, x, near) == value(written.formula, x, near)
    assert value(written.formula, x, near) == pytest.approx(wanted, abs=1e-20)
    assert "is read as its limit" in notes[-1]


@pytest.mark.parametrize(
    ("text", "domain", "assume"),
    [
        ("1/r", "R^n", ""),
        ("-log(r)", "R^n", ""),
        ("besselk(0, r)", "R^n", ""),
        ("sin(r)/r^2", "R^n", ""),
        ("sin(r)/r^1.0000000001", "R^n", ""),
        ("sin(r)/r + 1e-300/r", "R^n", ""),
        ("sin(1/r)", "R^n", ""),
        ("abs(x-z)/(x-z)", "R", ""),
        ("exp(-1/(x-z))", "R", ""),
        ("(x[0]-z[0])^2/r0^2/norm(x-z)^2", "R^2", "r0 > 0"),
        ("(x-z)/(x^3-z^3)", "R", ""),
        ("(abs(x)-abs(z))/(x-z)", "R", ""),
        ("r^nu*besselk(nu, r)", "R^n", "nu >= 0"),
        ("sin(r)/r^a", "R^n", "0 < a <= 1"),
        ("r^a*log(r)", "R^n", "a >= 0"),
        ("sin(x+z)/(x+z)", "R", ""),
        ("prod(sin(x-z)/(x-z))", "R^n", ""),
        ("where(r == 0, 5, sin(r)/r)", "R^n", ""),
        ("where(r > 0, sin(r)/r, 5)", "R^n", ""),
        ("sign(r)", "R^n", ""),
        ("(f(x)-f(z))/(x-z)", "R", ""),
    ],
)
def test_a_formula_is_left_alone_without_one_finite_limit_or_with_a_value(text, domain, assume):
    written = read_claim(text, domain, assume)
    assert as_meant(written)[0].formula == written.formula


def test_noise_beside_a_limit_is_kept():
    claim, _ = as_meant(read_claim("sin(x-z)/(x-z) + where(x == z, 2, 0)"))
    assert value(claim.formula, [Fraction(1)], [Fraction(1)]) == 3


def test_a_gap_away_from_x_equal_z_stays_a_gap():
    claim, _ = as_meant(read_claim("sin(x[0]-z[0])/(x[0]-z[0])", "R^2"))
    with pytest.raises(reals.Undefined):
        value(claim.formula, [Fraction(0), Fraction(0)], [Fraction(0), Fraction(1)])


def test_the_textbook_matern_is_proved_and_its_saved_verdict_needs_no_reading():
    verdict = kp.verify(MATERN)
    assert (verdict.status, verdict.to_dict()["assume"]) == ("proved", ["nu > 0", "l > 0"])
    assert isinstance(parse_term(verdict.formula), tree.Where)
    assert all(
        "its limit, 1" in shown for shown in (str(verdict).replace("\n  ", " "), verdict.to_html())
    )
    assert kp.check(verdict.to_json()).status == "proved"


def test_a_formula_with_a_limit_can_be_refuted():
    assert kp.verify("r^2*log(r)").status == "refuted"


def test_a_limit_that_needs_a_sign_is_pointed_out():
    assert as_meant(read_claim("r^nu*besselk(nu, r)"))[1] == [
        "With nu > 0 it would be read with its limit where x = z."
    ]


def test_the_limit_follows_the_values_of_a_kernel():
    kernel = kp.kernel("r^nu*besselk(nu, r)", nu=2)
    assert (kernel(0, 0), kernel.with_parameters(nu=3)(0, 0)) == (2, 8)


def test_neither_code_nor_a_saved_verdict_is_given_a_limit():
    assert kp.verify(lambda x, z: (x[0] - z[0]) / (x[0] - z[0]), "R", timeout=2).status != "proved"
    saved = kp.verify("sin(x-z)/(x-z)").to_dict() | {"formula": "sin(x-z)/(x-z)"}
    with pytest.raises(kp.EvidenceError):
        kp.check(saved)
