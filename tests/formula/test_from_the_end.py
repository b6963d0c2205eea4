from fractions import Fraction

import numpy as np
import pytest

from kernelproof.errors import FormulaError
from kernelproof.formula.claim import read_claim
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import compact_text
from kernelproof.numeric.floats import evaluate_floats

PICKS = {
    "[-1]": lambda v: v[-1],
    "[-3]": lambda v: v[-3],
    "[:-1]": lambda v: v[:-1],
    "[1:]": lambda v: v[1:],
    "[1:-2]": lambda v: v[1:-2],
    "[-2:]": lambda v: v[-2:],
    "[-3:-1]": lambda v: v[-3:-1],
    "[[0,-1]]": lambda v: v[[0, -1]],
    "[1:][-1]": lambda v: v[1:][-1],
    "[:-1][-2:]": lambda v: v[:-1][-2:],
    "[1:][:-1][0]": lambda v: v[1:][:-1][0],
}


@pytest.mark.parametrize("pick", PICKS)
@pytest.mark.parametrize("size", [4, 40])
def test_coordinates_are_picked_as_in_numpy(pick, size):
    x, z = np.arange(size) ** 2, np.arange(size) % 3
    expected = np.sum(PICKS[pick](x - 2 * z) * PICKS[pick](x))
    exact = [[Fraction(int(value)) for value in point] for point in (x, z)]
    for domain in ("R^n", f"R^{size}"):
        formula = read_claim(f"sum((x - 2*z){pick} * x{pick})", domain).formula
        assert parse_term(compact_text(formula)) == formula
        assert evaluate_floats(formula, 1.0 * x, 1.0 * z, {}) == expected
        for form in (formula, in_coordinates(formula, size)):
            assert evaluate_exact(form, *exact, {}) == int(expected)


@pytest.mark.parametrize(
    ("formula", "least"),
    [("x[-1]*z[-1]", 1), ("x[-3]*z[0]", 3), ("dot(x[:-1],z[1:])", 2), ("x[1:-1][2]*z[0]", 5)],
)
def test_the_default_is_every_dimension_in_which_the_coordinates_exist(formula, least):
    claim = read_claim(formula)
    assert (str(claim.domain), claim.least_dimension) == ("R^n", least)


@pytest.mark.parametrize(
    ("formula", "domain", "cause"),
    [
        ("dot(x[:-1],z)", "R^n", "lengths may differ"),
        ("dot(x[:-1],z[:-1])", "R", "empty"),
        ("x[-3]*z[0]", "R^2", "does not exist"),
        ("sum(x[-3:])*z[0]", "R^2", "does not exist"),
        ("sum(x[-2:3])*z[0]", "R^n", "counted back too"),
        ("sum(x[:0])*z[0]", "R^n", "empty"),
        ("dot(x[:-1],[1,2])*z[0]", "R^n", "exactly 3 coordinates"),
    ],
)
def test_coordinates_that_do_not_fit_are_explained(formula, domain, cause):
    with pytest.raises(FormulaError, match=cause):
        read_claim(formula, domain)
