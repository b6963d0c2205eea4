"""A proof is never lost by composing its kernel with others, or by narrowing its claim."""

import re
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings, strategies as st

from kernelproof.budget import limited
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim, read_claim
from kernelproof.formula.domain import parse_domain
from kernelproof.kernels.catalog import entries
from kernelproof.logic.proof import replay
from kernelproof.prove.search import search_proof

INVALID = entries()["sigmoid"].family
KERNELS = st.sampled_from([entry for entry in entries().values() if entry.family != INVALID])
SMALL = ["R", "[0,1]", "[1,2]", "(0,inf)", "[-1,0]", "N", "nonzero", "sphere", "simplex", "ball"]
DOMAINS = [parse_domain(f"{name}^{size}") for name in SMALL for size in (1, 2, 4)]


def steps_to_prove(claim):
    with limited() as steps:
        attempt = search_proof(claim)
    assert attempt.proof, attempt.obstacle
    replay(attempt.proof)
    return steps.spent


def renamed(entry, suffix):
    """Its formula and then its assumptions, with parameters that no other entry has."""
    names = read_claim(entry.formula, entry.domain, entry.assume).parameters

    def rename(word):
        return word[0] + suffix * (word[0] in names)

    return [re.sub(r"\b\w+\b(?!\()", rename, text) for text in (entry.formula, *entry.assume)]


@settings(max_examples=15)
@given(KERNELS, KERNELS, st.sampled_from(["{} + {}", "({})*({})", "3*({}) + ({})/2"]))
def test_sums_products_and_multiples_of_catalog_kernels_are_proved(first, second, shape):
    assume(parse_domain(first.domain).within(parse_domain(second.domain)))
    (a, *for_a), (b, *for_b) = renamed(first, "_a"), renamed(second, "_b")
    steps_to_prove(read_claim(shape.format(a, b), first.domain, for_a + for_b))


@settings(max_examples=15)
@given(KERNELS, st.data())
def test_a_catalog_kernel_is_proved_on_any_part_of_its_domain(entry, data):
    claim = read_claim(entry.formula, entry.domain, entry.assume)
    parts = [d for d in DOMAINS if d.within(claim.domain) and d.dimension >= claim.least_dimension]
    assume(parts and "n" not in claim.assumptions.names)
    steps_to_prove(read_claim(entry.formula, data.draw(st.sampled_from(parts)), entry.assume))


@settings(max_examples=15)
@given(KERNELS, st.data())
def test_a_catalog_kernel_is_proved_at_any_value_in_its_range(entry, data):
    claim = read_claim(entry.formula, entry.domain, entry.assume)
    assume(claim.parameters and "n" not in claim.assumptions.names)
    choices = {name: claim.assumptions.candidates(name, {}) for name in claim.parameters}
    values = {name: data.draw(st.sampled_from(own)) for name, own in choices.items()}
    assume(claim.assumptions.admits(values, claim.least_dimension))
    fixed = {tree.Param(name): tree.number(value) for name, value in values.items()}
    steps_to_prove(Claim(tree.substitute(claim.formula, fixed), claim.domain))


def test_a_product_costs_little_more_than_its_factors():
    factors = ["max(1-norm(x-z)/2,0)^2", "(1+norm(x-z)/5)*exp(-norm(x-z)/5)"]
    apart = sum(steps_to_prove(read_claim(factor, "R^2")) for factor in factors)
    assert steps_to_prove(read_claim("*".join(factors), "R^2")) < 1.5 * apart


def test_the_work_for_a_sum_grows_no_faster_than_its_terms():
    def work(count):
        terms = (f"{i}*exp(-norm(x-z)^2/{i + 1})" for i in range(2, count + 2))
        return steps_to_prove(read_claim("+".join(terms), "R^n"))

    assert work(120) < 4.4 * work(30)


def test_parts_that_each_need_most_of_the_allowance_are_proved_together():
    terms = [f"(1+norm(x-z)/{i})*exp(-norm(x-z)/{i})" for i in range(2, 8)]
    assert search_proof(read_claim("+".join(terms), "R^n"), effort=Fraction(1, 20)).proof


def test_a_long_sum_of_kernels_that_are_sums_is_split_where_it_was_joined():
    text = "+".join(f"1 - abs(x[{i}] - z[{i}])" for i in range(6))
    steps_to_prove(read_claim(text, "[0,1]^6"))


@pytest.mark.parametrize("exponent", ["1", "1.5", "2", "3", "7/3"])
def test_gneitings_kernel_is_proved_for_any_time_exponent_in_its_range(exponent):
    width = "(1+abs(x[2]-z[2]))"
    steps_to_prove(read_claim(f"exp(-norm(x[0:2]-z[0:2])^2/{width})/{width}^({exponent})", "R^3"))


@pytest.mark.parametrize("bounds", ["0 <= b <= 1/sqrt(2.99)", "b <= 1/sqrt(3)"])
def test_an_irrational_end_admits_nothing_beyond_it(bounds):
    claim = read_claim("exp(-norm(x-z))*cos(b*norm(x-z))", "R^3", bounds)
    assert search_proof(claim, effort=0.1, prune=False).proof is None
