from fractions import Fraction

import numpy as np
import pytest

import kernelproof as kp
from kernelproof.formula import reals
from kernelproof.formula.claim import read_claim
from kernelproof.formula.exact import evaluate_exact
from kernelproof.numeric.floats import gram_floats
from kernelproof.unsaid.readings import as_meant
from kernelproof.unsaid.steady import steadied

GAPS = [0, 1e-120, *(10 ** np.arange(-15, 1, 0.37))]


def exact(formula, x, z):
    with reals.precision(4000):
        return float(reals.bounds(evaluate_exact(formula, [Fraction(x)], [Fraction(z)], {}))[0])


@pytest.mark.parametrize(
    ("text", "domain", "start"),
    [
        ("(1-exp(-r))/r", "R", 0),
        ("(1-cos(x-z))/(x-z)^2", "R", 0),
        ("(1-cos(1000*r))/r^2", "R", 0),
        ("3*(sin(r) - r*cos(r))/r^3", "R", 0),
        ("sin(r)^3/r^3", "R", 0),
        ("1/r^2 - 1/sinh(r)^2", "R", 1),
        ("log(1+r^1.5)/r^1.5", "R", 0),
        ("besselj(8, r)/r^8", "R", 0),
        ("r^2.5*besselk(2.5, r)", "R", 0),
        ("(log(x)-log(z))/(x-z)", "(0,inf)", 3),
        ("(log(x)-log(z))/(x-z)", "(0,inf)", 1e-6),
        ("(exp(x)-exp(z))/(x-z)", "R", 0),
        ("(x^12-z^12)/(x-z)", "R", 0.5),
    ],
)
def test_floats_keep_their_digits_near_x_equal_z(text, domain, start):
    claim, _ = as_meant(read_claim(text, domain))
    points = start + np.array(GAPS)[:, None]
    formula, first = steadied(claim.formula, claim.domain), points[:1]
    wanted = [exact(claim.formula, start, z) for z in points[:, 0]]
    assert gram_floats(formula, first, points)[0] == pytest.approx(wanted, rel=1e-12, abs=0)
    assert gram_floats(formula, points, first)[:, 0] == pytest.approx(wanted, rel=1e-12, abs=0)


def test_a_formula_that_loses_nothing_is_left_alone():
    claim, _ = as_meant(read_claim("sin(r)/r", "R^3"))
    assert steadied(claim.formula, claim.domain) == claim.formula


def test_a_kernel_and_the_solver_are_accurate_for_close_points():
    kernel = kp.kernel("2*(1-cos(x-z))/(x-z)^2")
    assert kernel(0, 1e-9) == pytest.approx(1, abs=1e-15)
    X, y = np.array([[0.0], [1e-9], [3.0], [3 + 1e-7]]), [0, 0, 1, 1]
    model = kp.KernelRidge(kernel=kernel, alpha=0.1).fit(X, y)
    gram = np.sinc((X - X.T) / (2 * np.pi)) ** 2
    assert model.predict(X) == pytest.approx(gram @ np.linalg.solve(gram + 0.1 * np.eye(4), y))
