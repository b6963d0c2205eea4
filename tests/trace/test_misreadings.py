"""Functions that agree with a wrong formula on all ordinary samples."""

import enum

import numpy as np
import pytest

from kernelproof.formula.domain import parse_domain
from kernelproof.formula.printing import to_text
from kernelproof.kernels.functions import traced_claim
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.trace.refusal import Untraceable

Mode = enum.Enum("Mode", "CAPPED PLAIN")


class Inner:
    def __call__(self, x, z):
        return x @ z


INNER = Inner()


def formula_of(function, domain="R^4"):
    return traced_claim(function, parse_domain(domain))[0].formula


def capped_if(condition, x, z):
    return np.minimum(x @ z, 1000) if condition else x @ z


@pytest.mark.parametrize(
    "function",
    [
        lambda x, z, mode=Mode.CAPPED: capped_if(mode is Mode.CAPPED, x, z),
        lambda x, z, link=np.exp: capped_if(link is np.exp, x, z),
        lambda x, z, kind=float, size=abs: capped_if(kind is float and size is abs, x, z),
        lambda x, z, cap=True: capped_if(cap is True, x, z),
        lambda x, z: capped_if(isinstance(INNER, Inner), x, z),
        lambda x, z: capped_if(isinstance(len(x), int), x, z),
        lambda x, z: capped_if(callable(INNER) and not callable(Mode.PLAIN), x, z),
    ],
)
def test_a_test_of_a_setting_takes_the_branch_that_python_takes(function):
    assert to_text(formula_of(function, "R^n")) == "min(dot(x, z), 1000)"


def through(view):
    def function(x, z):
        terms = x * z
        other = view(terms)
        other[other > 1000] = 0
        return terms.sum()

    return function


def copied_mask(x, z):
    mask = x * z > 1000
    other = np.array(mask)
    other &= False
    return mask.sum()


@pytest.mark.parametrize(
    "function",
    [
        through(np.real),
        through(np.ravel),
        through(lambda terms: terms.flatten()),
        lambda x, z: np.diff(x > 100) @ np.diff(z > 100).astype(float),
        lambda x, z: 1.0 * ((x > 100).max() + (z > 100).max()),
        lambda x, z: (np.where(x > 0, x > 100, x < -100) + np.abs(z > 100)).sum(),
        lambda x, z: 1.0 + np.array_equal(x * z, 0),
        copied_mask,
    ],
)
def test_the_formula_is_right_far_from_the_samples_too(function):
    formula = formula_of(function)
    for x, z in np.random.default_rng(0).choice([0, 0, 1.0, -2, 200, -300], (100, 2, 4)):
        assert evaluate_floats(formula, x, z) == pytest.approx(function(x, z))


def changed_under_a_view(x, z):
    terms = x * z
    view = terms[:]
    terms[0] = np.minimum(terms[0], 1000)
    return view.sum()


def changed_under_a_slice_of_a_view(x, z):
    terms = x * z
    part = terms[:][0:2]
    terms[terms > 1000] = 0
    return part.sum()


def changed_under_a_column(x, z):
    table = np.stack([x * z, x * z])
    column = table[:, 0]
    table[table > 1000] = 0
    return column.sum()


def whole_weights(x, z):
    weights = np.where(x * z > 0, 1, 0)
    weights[x * z > 1000] = 0.5
    return weights.sum()


def true_weights(x, z):
    weights = np.zeros_like(x > 0)
    weights[x * z > 1000] = 5
    return weights.sum()


def table(X, Y):
    return X[:, :] @ Y.T


@pytest.mark.parametrize(
    ("function", "domain", "cause"),
    [
        (through(np.flip), "R^4", "shares its entries"),
        (through(lambda terms: terms.reshape(2, 2)), "R^4", "shares its entries"),
        (changed_under_a_view, "R^4", "shares its entries"),
        (changed_under_a_slice_of_a_view, "R^4", "shares its entries"),
        (changed_under_a_column, "R^4", "shares its entries"),
        (whole_weights, "R^4", "values differ"),
        (true_weights, "R^4", "array of bool"),
        (lambda x, z: -1.0 if (x * z > 1000) is True else x * z, "R", "is True"),
        (lambda x, z: 1 - (x > 100) * (z > 100) * ((x > 100) + (z > 100) - 1), "R", "differ"),
        (lambda x, z: 1.0 * ((x == 0) + (z == 0)), "R", "values differ"),
        (lambda x, z: np.where(~(x * z > 1000), np.minimum(x * z, 1000), x * z), "R", "differ"),
        (lambda X, Y: table(X, Y) - (X is Y), "R^n", "values differ"),
        (lambda X, Y: table(X, Y) * (-1 if len(X) > 5000 else 1), "R^n", "number of rows"),
        (lambda X, Y: table(X, Y) * (-1 if len(X) * len(Y) > 1e6 else 1), "R^n", "number of rows"),
        (lambda X, Y: table(X, Y) * (-1 if len(X) == 1 else 1), "R^n", "values differ"),
    ],
)
def test_what_a_formula_cannot_follow_is_not_traced(function, domain, cause):
    with pytest.raises(Untraceable, match=cause):
        formula_of(function, domain)


def test_a_check_that_a_matrix_has_rows_is_still_traced():
    def function(X, Y):
        assert len(X) > 0 and Y.shape[0] >= 1
        return table(X, Y)

    assert to_text(formula_of(function, "R^n")) == "dot(x, z)"
