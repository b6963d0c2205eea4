"""Functions that agree with a wrong formula on all ordinary samples."""

import enum

import numpy as np
import pytest

from kernelproof.formula.domain import parse_domain
from kernelproof.formula.printing import to_text
from kernelproof.kernels.functions import read_function
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.trace.refusal import Untraceable

Mode = enum.Enum("Mode", "CAPPED PLAIN")


class Inner:
    def __call__(self, x, z):
        return x @ z


INNER = Inner()


def formula_of(function, domain="R^4"):
    return read_function(function, parse_domain(domain)).claim.formula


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


def filled_diagonal(x, z):
    weights = np.full((4, 4), 2)
    np.fill_diagonal(weights, 0.5)
    return x @ weights @ z


def under_two_names(x, z):
    gap = np.asarray(abs(x - z).sum())
    same = gap
    gap *= gap
    return same


def number_under_two_names(x, z):
    gap = abs(x - z).sum()
    same = gap
    gap *= gap
    return same


def changed_on_one_path(x, z):
    terms = x * z
    view = terms[1:]
    if x[0] > 100:
        view *= 2
    return terms.sum() + view[0]


@pytest.mark.parametrize(
    "function",
    [
        through(np.real),
        through(np.ravel),
        through(lambda terms: terms.flatten()),
        through(lambda terms: terms.reshape(2, 2)),
        lambda x, z: np.diff(x > 100) @ np.diff(z > 100).astype(float),
        lambda x, z: 1.0 * ((x > 100).max() + (z > 100).max()),
        lambda x, z: (np.where(x > 0, x > 100, x < -100) + np.abs(z > 100)).sum(),
        lambda x, z: 1.0 + np.array_equal(x * z, 0),
        lambda x, z: 1.0 * ((x[0] == 0) + (z[0] == 0)),
        lambda x, z: 1.0 * ((float(x[0]) == 0) + (float(z[0]) == 0)),
        lambda x, z: -1.0 if (float(x @ z) > 1000) is True else x @ z,
        lambda x, z: sum([1.0] * len(x)) + x @ z,
        copied_mask,
        changed_under_a_view,
        changed_under_a_slice_of_a_view,
        changed_under_a_column,
        whole_weights,
        true_weights,
        filled_diagonal,
        under_two_names,
        number_under_two_names,
        changed_on_one_path,
    ],
)
def test_the_formula_is_right_far_from_the_samples_too(function):
    formula = formula_of(function)
    for x, z in np.random.default_rng(0).choice([0, 0, 1.0, -2, 200, -300], (100, 2, 4)):
        assert evaluate_floats(formula, x, z) == pytest.approx(function(x, z))


def written_by_an_unmodelled_function(x, z):
    weights = np.ones(4)
    np.put(weights, 0, 1 + 1e-9)
    return weights @ (x * z)


def changed_after_an_unmodelled_view(x, z):
    weights = np.ones((4, 1))
    view = np.moveaxis(weights, 0, 1)
    weights[0] = 1 + 1e-9
    return view[0] @ (x * z)


def half_filled(x, z):
    terms = np.empty(4)
    terms[:3] = (x * z)[:3]
    return terms.sum()


@pytest.mark.parametrize(
    ("function", "domain", "cause"),
    [
        (through(np.flip), "R^4", "shares its entries"),
        (written_by_an_unmodelled_function, "R^4", "read-only"),
        (changed_after_an_unmodelled_view, "R^4", "unmodelled function"),
        (half_filled, "R^4", "not filled in"),
        (lambda x, z: -1.0 if (x @ z > 1000) is np.True_ else x @ z, "R^4", "is True"),
        (lambda x, z: np.where(~(x * z > 1000), np.minimum(x * z, 1000), x * z), "R", "or ~"),
        (lambda X, Y: table(X, Y) - (X is Y), "R^n", "values differ"),
        (lambda X, Y: table(X, Y) * (-1 if len(X) > 5000 else 1), "R^n", "number of rows"),
        (lambda X, Y: table(X, Y) * (-1 if len(X) * len(Y) > 1e6 else 1), "R^n", "number of rows"),
        (lambda X, Y: table(X, Y) * (-1 if len(X) + 1 > 5000 else 1), "R^n", "number of rows"),
        (lambda X, Y: table(X, Y) * (-1 if len(X) == 1 else 1), "R^n", "values differ"),
        (lambda X, Y: table(X, Y) * (-1 if len(Y) == 77 else 1), "R^n", "number of rows"),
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
