"""What we print as LaTeX reads back as the same function."""

from random import Random

import pytest
from hypothesis import given, settings

from kernelproof.formula import tree
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import parse_domain
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.parser import parse_term
from kernelproof.kernels.catalog import entries
from kernelproof.latex.translation import translate
from kernelproof.render.latex import to_latex
from tests.latex.test_readings import compared
from tests.strategies import enclosure, scalars, settings_in


def read_back(formula, domain):
    """A paper names its parameters too, which tells the number a from a function a."""
    found = translate(f"k(x,z) = {to_latex(formula)}", domain, valued=tree.parameters(formula))
    return parse_term(found.formula, domain.dimension)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(scalars.filter(lambda formula: formula.inputs))
def test_a_random_formula_reads_back_as_the_same_function(formula):
    domain = parse_domain("R^n")
    again = read_back(formula, domain)
    for place in settings_in(domain, Random(0), 5):
        first, second = enclosure(formula, *place), enclosure(again, *place)
        if "undefined" in (first, second):
            assert first in (second, None) or second is None
        elif first and second:
            assert first[0] <= second[1] and second[0] <= first[1]


@pytest.mark.parametrize("name", entries())
def test_each_kernel_of_the_catalog_reads_back(name):
    entry = entries()[name]
    claim = read_claim(entry.formula, entry.domain)
    assert compared(read_back(claim.formula, claim.domain), claim.formula, claim.domain)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name.isalnum() and name != "neg"])
def test_each_function_reads_back(name):
    orders = [tree.number(order + 2) for order in range(FUNCTIONS[name].arity - 1)]
    formula = tree.call(name, *orders, tree.multiply(tree.X, tree.Z))
    assert read_back(formula, parse_domain("R")) == formula
