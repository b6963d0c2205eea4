from fractions import Fraction

import pytest

from kernelproof.budget import Budget
from kernelproof.errors import EvidenceError
from kernelproof.features.constants import Constants
from kernelproof.features.forms import readable
from kernelproof.features.separation import separated
from kernelproof.formula import tree
from kernelproof.formula.claim import read_claim
from kernelproof.formula.parser import parse_term
from kernelproof.logic.maps.expansion import Expansion
from kernelproof.logic.maps.functions import Functions, NotSeparable
from kernelproof.logic.maps.matrix import Square
from kernelproof.logic.maps.symmetry import require_weights, slot

ONE = Fraction(1)


def matrix_of(formula, simplifier=Constants, separate=separated):
    claim = read_claim(formula)
    functions = Functions(claim, separate, readable)
    return Expansion(claim, 1, simplifier(claim), Budget(), functions).of_claim()


def squares(weights):
    return [Square(ONE, weight, [(monomial, ONE)]) for monomial, weight in weights.items()]


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [
        ("(x*z + 1)^2", [ONE, 2 * ONE, ONE], [ONE, ONE, ONE]),
        ("(x*z + 1)^2", [ONE, 2 * ONE, ONE], [ONE, 2 * ONE]),
        ("x*z + 1", [ONE, ONE], [ONE, ONE, ONE]),
        ("x*z + c^2", [parse_term("c*c"), ONE], [parse_term("c"), ONE]),
    ],
)
def test_a_wrong_a_missing_or_an_extra_feature_is_refused(formula, right, wrong):
    matrix = matrix_of(formula)
    matrix.require_squares(squares({(0,) * k: weight for k, weight in enumerate(right)}))
    with pytest.raises(EvidenceError, match="multiply out"):
        matrix.require_squares(squares({(0,) * k: weight for k, weight in enumerate(wrong)}))


def test_a_wrong_sum_of_constants_is_refused():
    class Careless(Constants):
        def total(self, products):
            return tree.Param("a")

    with pytest.raises(EvidenceError):
        matrix_of("a*x*z + b*x*z", Careless)


def test_a_wrong_power_is_passed_over():
    class Careless(Constants):
        def power(self, base, exponent):
            return Fraction(3, 2)

    assert matrix_of("sqrt(2)*x*z", Careless).entries == {((0,), (0,)): parse_term("sqrt(2)")}


def test_a_wrong_separation_is_refused():
    with pytest.raises(NotSeparable):
        matrix_of("cos(x - z)", separate=lambda at, node: parse_term("cos(x)*cos(z)"))


def test_a_false_identity_between_features_is_refused():
    matrix = matrix_of("cos(x - z)")
    simplifier = Constants(matrix.claim)
    matrix.merged({(1, 1): {(): ONE, (2, 2): -ONE}}, simplifier, Budget())
    with pytest.raises(EvidenceError, match="identity"):
        matrix.merged({(1,): {(2,): ONE}}, simplifier, Budget())


SQUARE = tree.power(slot(1), tree.TWO)
IN_TWO = {(0, 0): ONE, (0, 1): 2 * ONE, (1, 1): ONE}


def check_by_symmetry(formula, profile, size, weights):
    claim = read_claim(formula, "R^50")
    require_weights(claim, tree.ONE, profile, size, squares(weights), Constants(claim))


@pytest.mark.parametrize(
    ("formula", "profile", "size", "weights", "cause"),
    [
        ("dot(x,z)^2", SQUARE, 2, IN_TWO | {(0, 1): ONE}, "multiply out"),
        ("dot(x,z)^2", SQUARE, 1, {(0, 0): ONE}, "every monomial"),
        ("dot(x,z)^3", SQUARE, 2, IN_TWO, "this kernel"),
        ("n*dot(x,z)", tree.multiply(tree.N, slot(1)), 1, {(0,): ONE}, "sums of powers"),
        ("prod(x*z)", tree.Reduce("prod", (slot(0),)), 1, {(0,): ONE}, "sums of powers"),
    ],
)
def test_few_inputs_stand_for_many_only_where_symmetry_allows(
    formula, profile, size, weights, cause
):
    check_by_symmetry("dot(x,z)^2", SQUARE, 2, IN_TWO)
    with pytest.raises(EvidenceError, match=cause):
        check_by_symmetry(formula, profile, size, weights)
