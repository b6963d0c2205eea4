from dataclasses import replace
from fractions import Fraction

import pytest

from kernelproof.budget import Budget
from kernelproof.features.constants import Constants
from kernelproof.features.finite import squares
from kernelproof.features.finite.expansion import Expansion
from kernelproof.formula.claim import read_claim


def factorised(formula):
    claim = read_claim(formula, "R^2")
    constants = Constants(claim)
    coefficients = Expansion(2, constants, Budget()).coefficients(claim.formula)
    return squares.features_of(coefficients, constants, Budget()), coefficients, constants


def test_the_check_rejects_a_map_with_a_wrong_weight():
    (first, *rest), *kernel = factorised("(dot(x,z) + 1)^2")
    with pytest.raises(AssertionError, match="do not multiply out"):
        squares.require_product([replace(first, inside=Fraction(2)), *rest], *kernel)


def test_the_check_rejects_a_wrong_symbolic_weight():
    (first, *rest), *kernel = factorised("(dot(x,z) + c^2)^2")
    with pytest.raises(ValueError, match="could not be confirmed"):
        squares.require_product([replace(first, inside=first.outside), *rest], *kernel)


def test_a_weight_that_may_be_zero_in_disguise_is_not_counted():
    with pytest.raises(ValueError, match="could not be settled"):
        factorised("x1*z1 + (cos(1)^2 + sin(1)^2 - 1)*x2*z2")
