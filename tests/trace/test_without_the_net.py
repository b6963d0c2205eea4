"""The tracer by itself models an operation exactly or refuses it."""

# ruff: noqa: B905, F841

import math
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cosine
from scipy.special import rel_entr
from sklearn.metrics.pairwise import chi2_kernel

from kernelproof.formula.domain import parse_domain
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.trace.calling import Caller, Fault
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tracing import kernel_formula

ROWS = np.array([[0.5, 1.5], [2.0, 0.25], [0.0, 0.0], [-1.0, -3.0], [1.0, -1.0]])
STEP, SPAN = 0.1, 0.3
BYTES = np.array([200, 100], dtype=np.uint8)


def guard_after_the_division(x, z):
    gap = float(x[0] - z[0])
    value = math.sin(gap) / gap
    return 1.0 if gap == 0 else value


def unused_logarithm(x, z):
    size = math.log(x[0])
    return x @ z


def unused_root_in_a_loop(x, z):
    total = 0.0
    for a, b in zip(x, z):
        root = math.sqrt(a)
        total += a * b
    return total


def unused_power(x, z):
    inverse = float(x[0]) ** -1
    return x @ z


def where_while_numpy_raises(x, z):
    with np.errstate(all="raise"):
        return np.where(x[0] == 0, 1, z[0] / x[0])


def nan_takes_the_other_branch(x, z):
    return x @ z if np.sqrt(x[0] * z[0]) >= 0 else -1.0


def nan_takes_neither_branch(x, z):
    root = np.sqrt(x[0])
    if root < 1 or root >= 1:
        return x @ z
    return -1.0


def first_place_only(x, z):
    terms = x * z
    if (terms > 0).any():
        terms[np.where(terms > 0)[0][0]] = 0
    return terms.sum()


def pop_while_printing(x, z):
    terms = [x[0] * z[0], x[1] * z[1]]
    print(f"dropped {terms.pop():.2f}")
    return sum(terms)


def bind_while_printing(x, z):
    sign = 1
    print(sign := -1)
    return sign * (x @ z)


def appended_list_plus_array(x, z):
    ones = []
    ones.append(1.0)
    return np.sum(ones + x * z)


def appended_list_times_array(x, z):
    signs = []
    signs.append(-1.0)
    return np.sum(2 * (signs * x) - z)


def list_extended_under_another_name(x, z):
    terms, more = [x[0] * z[0]], []
    more.append(x[1])
    same = terms
    same += more
    return sum(terms)


def empty_list_extended_by_array(x, z):
    terms = []
    terms.append(1.0)
    terms += x * z
    return sum(terms)


def own_mean_of_a_generator(x, z):
    return mean(a * b for a, b in zip(x, z))


def mean(items):
    count = sum(1 for _ in items)
    return sum(items) / count


def floats_added_into_integers(x, z):
    counts = np.zeros(2, dtype=int)
    counts += x * z
    return counts.sum()


def longer_array_added_in_place(x, z):
    total = np.zeros(1)
    total += x * z
    return total.sum()


def copy_of_a_number(x, z):
    first = x[0].copy()
    second = first
    second += 1
    return first * z[0]


def nan_is_in_neither_mask(x, z):
    roots, terms = np.sqrt(x), np.full(len(x), 5.0)
    terms[roots < 1] = 1
    terms[roots >= 1] = 1
    return terms.sum()


MISREAD = [
    nan_is_in_neither_mask,
    lambda x, z: np.where(np.sqrt(x) < 1, 1, np.where(np.sqrt(x) >= 1, 1, 5)).sum(),
    lambda x, z: np.sum((np.sqrt(x) < 1) | (np.sqrt(x) >= 1)),
    lambda x, z: print(1 / float(x[0])) or x @ z,
    lambda x, z: (int(x[0] / z[0]), x @ z)[1],
    lambda x, z: chi2_kernel([x], [z])[0, 0],
    lambda x, z: cosine(x > 0, z > 0),
    lambda x, z: np.var(x[:1], ddof=2),
    lambda x, z: math.factorial(abs(x[0])),
    lambda x, z: np.gcd(x[0], z[0]),
    lambda x, z: max(np.array([x, z]))[0],
    lambda x, z: all(np.array([x, z]) > 0),
    lambda x, z: x[:1] @ z,
    lambda x, z: x[0] @ z[0],
    lambda x, z: x[0] * (np.sum(np.array([1, 2]) * STEP) == SPAN),
    guard_after_the_division,
    unused_logarithm,
    unused_root_in_a_loop,
    unused_power,
    where_while_numpy_raises,
    nan_takes_the_other_branch,
    nan_takes_neither_branch,
    first_place_only,
    pop_while_printing,
    bind_while_printing,
    appended_list_plus_array,
    appended_list_times_array,
    list_extended_under_another_name,
    empty_list_extended_by_array,
    own_mean_of_a_generator,
    floats_added_into_integers,
    longer_array_added_in_place,
    copy_of_a_number,
    lambda x, z: np.where(x[0] > 0, math.log(x[0]), 0),
    lambda x, z: 1.0 if np.all(a == b for a, b in zip(x, z)) else 0.0,
    lambda x, z: 1.0 if np.any(map(lambda a: a > 0, x)) else 0.0,  # noqa: C417
    lambda x, z: x @ z * isinstance(x[x > 0], np.ndarray),
    lambda x, z: sum(x[i] * z[i] * isinstance(i, int) for i in range(len(x))),
    lambda x, z: x @ z * (x[0].__class__.__name__ == "float64"),
    lambda x, z: np.sum(np.where(x > 0)[0] == 0),
    lambda x, z: np.piecewise(x * z, x * z < 1, [5.0, 7.0]).sum(),
    lambda x, z: rel_entr(x, z).sum(),
    lambda x, z: np.exp(x == z).sum(),
    lambda x, z: ((x > 0) - (z > 0)).sum(),
    lambda x, z: (-(x > 0)).sum(),
    lambda x, z: 2 ** -np.sum(x != z),
    lambda x, z: ((x > 0) * BYTES * 2).sum(),
    lambda x, z: BYTES @ (x > 0),
    lambda x, z: (BYTES * int(x[0] > 0) * 2).sum(),
    lambda x, z: ((x > 0) ** 2 * 100 * 2).sum(),
    lambda x, z: (x @ z) ** int(SPAN / STEP),
    lambda x, z: (x @ z) ** math.floor(SPAN / STEP),
    lambda x, z: (x @ z) * (SPAN // STEP),
    lambda x, z: x @ z if 3 * STEP == SPAN else -1.0,
    lambda x, z: np.where(3 * STEP <= SPAN, x @ z, -1.0),
    lambda x, z: sum(a * b * len(x[:5]) for a, b in zip(x, z)),
]


def value_of(caller, x, z):
    try:
        return caller(x, z)
    except Fault:
        return math.nan


@pytest.mark.parametrize("domain", ["R^2", "R^n"])
@pytest.mark.parametrize("function", MISREAD)
def test_a_formula_has_no_value_that_its_function_lacks(function, domain):
    caller = Caller(function, "vectors")
    try:
        formula, _ = kernel_formula(caller, parse_domain(domain))
    except Untraceable:
        return
    for x, z in product(ROWS, ROWS):
        if math.isfinite(expected := float(evaluate_floats(formula, x, z))):
            assert value_of(caller, x, z) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    "is_large",
    [
        lambda X, Z: len(X) * len(Z) * 8 / 1e9 > 1,
        lambda X, Z: len(X) * 8.0 > 1e6,
        lambda X, Z: len(X) ** 2 > 10**9,
        lambda X, Z: 50_000 - len(X) < 0,
        lambda X, Z: len(X) - 50_000 > 0,
        lambda X, Z: math.log10(len(X)) > 5,
        lambda X, Z: np.sqrt(len(X)) > 500,
        lambda X, Z: np.prod((len(X), len(Z))) > 1e8,
        lambda X, Z: math.ceil(len(X) / 50_000) > 1,
    ],
)
def test_a_branch_on_a_number_computed_from_the_rows_is_refused(is_large):
    def function(X, Z):
        return np.tanh(X @ Z.T) if is_large(X, Z) else X @ Z.T

    with pytest.raises(Untraceable):
        kernel_formula(Caller(function, "matrices"), parse_domain("R^n"))
