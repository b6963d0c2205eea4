"""A shape that says nothing of itself must never get a point or a map admitted."""

from fractions import Fraction

import pytest

from kernelproof.errors import EvidenceError
from kernelproof.formula import tree
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import Domain, Shape, usual_domains
from kernelproof.logic.checker import Checker
from kernelproof.logic.defined import Refusal
from kernelproof.logic.rules import closure, inputs
from kernelproof.logic.witness import Witness, check_witness


class Torus(Shape):
    name = "torus"


TORUS = Domain(shape=Torus(), dimension=2)
PLANE = Domain(dimension=2)


def test_a_witness_is_refused():
    witness = Witness("negative", ((Fraction(1), Fraction(0)),), coefficients=(Fraction(1),))
    assert check_witness(read_claim("-dot(x,z)", PLANE), witness)
    with pytest.raises(EvidenceError, match="outside torus"):
        check_witness(read_claim("-dot(x,z)", TORUS), witness)


def test_no_map_is_taken_to_lead_into_it():
    checker = Checker()
    premise = checker.apply(closure.features, TORUS, map=tree.X)
    with pytest.raises(Refusal, match="always lies in torus"):
        checker.apply(inputs.map_inputs, PLANE, premise, map=tree.negate(tree.X))


def test_no_other_shape_lies_within_it():
    assert not any(domain.within(TORUS) for domain in usual_domains(2))
    assert [str(domain) for domain in usual_domains(2) if TORUS.within(domain)] == ["R^2"]
