import math
from itertools import islice

import numpy as np
import pytest

import kernelproof as kp
from kernelproof.budget import Budget, OutOfBudget
from kernelproof.features.constants import Constants
from kernelproof.features.finite import weights
from kernelproof.features.finite.listing import WORK, Expanded
from kernelproof.features.finite.symmetric import Symmetric
from kernelproof.formula.claim import read_claim

ANOVA = "(dot(x,z)^3 - 3*dot(x,z)*sum(x^2*z^2) + 2*sum(x^3*z^3))/6"


@pytest.mark.parametrize("dim", [1, 2, 4])
@pytest.mark.parametrize(
    "formula",
    [
        "3*(2*dot(x,z) + 0.5)^4",
        "dot(x,z)^3 + dot(x,z)/n",
        "sum(1 + x*z)^2 + sum((x*z)^3)",
        "(dot(x,z) + sum(x^2*z^2))^3",
        ANOVA,
        "2*prod(3 + x*z + x^3*z^3)",
    ],
)
def test_counting_by_symmetry_agrees_with_multiplying_out(formula, dim):
    phi = kp.feature_map(formula, dim=dim)
    assert dim == 1 or isinstance(phi.listing, Symmetric)
    expanded = Expanded(Constants(phi.claim), Budget())
    assert (phi.count, list(phi.listing)) == (expanded.count, list(expanded))


def test_the_check_by_symmetry_rejects_a_wrong_weight(monkeypatch):
    monkeypatch.setattr(weights, "_multinomial", lambda parts: 1)
    with pytest.raises(kp.InputError, match="could not be confirmed"):
        list(kp.feature_map(kp.Polynomial(), dim=5))


@pytest.mark.parametrize(
    ("kernel", "dim", "count", "firsts"),
    [
        (ANOVA, 100, math.comb(100, 3), ["x1*x2*x3", "x1*x2*x4"]),
        ("prod(1 + x*z)", 100, 2**100, ["1", "x1"]),
        ("sum(x^5*z^5)", 10**5, 10**5, ["x1^5", "x2^5"]),
        ("(dot(x,z) + 1)^1000000", 2, 500_001_500_001, ["1", "1000*x1"]),
        (kp.Cosine(), 10**6, 10**6, ["x1/norm(x)", "x2/norm(x)"]),
    ],
    ids=str,
)
def test_a_huge_map_is_counted_and_listed_lazily(kernel, dim, count, firsts):
    phi = kp.feature_map(kernel, dim=dim)
    assert (phi.count, list(islice(phi, 2))) == (count, firsts)
    assert phi.general_term


def test_the_kernel_costs_about_one_operation_for_each_input():
    assert kp.feature_map(kp.Polynomial(), dim=100).kernel_cost == 102


def test_what_does_not_fit_in_memory_is_refused_with_its_size():
    with pytest.raises(kp.InputError, match=r"167,668,501 features, which would take 62 GiB"):
        kp.feature_map(kp.Polynomial(), dim=1000).features  # noqa: B018
    with pytest.raises(kp.InputError, match=r"400,000 rows of 1,771 features would take 5\.3 GiB"):
        kp.feature_map(kp.Polynomial(), dim=20).transform(np.zeros((400_000, 20)))


def test_a_notebook_gets_typeset_mathematics():
    phi = kp.feature_map(kp.Polynomial(degree=2), dim=2)
    for source in phi._repr_markdown_(), phi._repr_latex_(), phi.derivation()._repr_markdown_():
        assert r"\varphi_{5}(x) &= \sqrt{2}\,x_{1}\,x_{2}" in source
        assert "$$" in source


def test_a_hopeless_product_is_refused_before_it_is_multiplied_out():
    claim, budget = read_claim("prod(cos(x-z))", "R^30"), Budget(WORK)
    with pytest.raises(OutOfBudget):
        Expanded(Constants(claim), budget)
    assert budget.spent < WORK / 100
