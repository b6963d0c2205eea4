"""Lists and arrays that paths and rounds share. The net is taken away, so it hides nothing."""

from contextlib import suppress

import numpy as np
import pytest

from kernelproof.formula.domain import parse_domain
from kernelproof.kernels.functions import read_function
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.trace.net.check import Net
from kernelproof.trace.refusal import Untraceable


@pytest.fixture(autouse=True)
def without_the_net(monkeypatch):
    monkeypatch.setattr(Net, "check", lambda net: [])


def one_of_two_arrays(x, z):
    a = x * 1
    b = z * 1
    c = a if x[0] > 0 else b
    c += 1
    return a.sum() + b.sum()


def list_under_two_names(x, z):
    a = []
    b = a
    if x[0] > 0:
        a.append(x[1])
    b.append(z[0])
    return b[0] + len(a)


def grown_while_read(x, z):
    a = []
    if x[0] > 0:
        a.append(x[1])
    a.append(1.0)
    s = 0
    for v in a:
        s += v
        if len(a) < 3:
            a.append(2.0)
    return s


def read_by_a_closure(x, z):
    s = 0.0
    g = lambda: s  # noqa: E731
    for a in x:
        s += a + g()
    return s


def written_into_whole_numbers(x, z):
    v = np.where(x > 0, 1, 0)
    for i in range(len(x)):
        v[i] = z[i]
    return v.sum()


def counted_until_true(x, z):
    c = []

    def f(a):
        c.append(1.0)
        return a > 0

    any(f(a) for a in x)
    return len(c) * 1.0


def by_key(x, z):
    return max([x[0], z[0]], key=abs) + sorted([x[1], z[1]])[0]


def written_before_an_error(x, z):
    v = np.zeros(2)
    try:
        v[0] = 1
        v[1] = 1 / float(x[0])
        v[0] = 2
    except ZeroDivisionError:
        pass
    return v.sum()


def selection_changed_on_one_path(x, z):
    s = x[x > 0]
    if z[0] > 0:
        s *= 2
    return s.sum()


def int_on_one_path(x, z):
    k = 1 if x[0] > 0 else 2.5
    v = np.array([k, k])
    v[0] = 0.5
    return v.sum()


def changed_before_a_return(x, z):
    v = np.zeros(1)

    def g():
        for a in x:
            if a > 0:
                return 1.0
            v[0] += 1
        return 0.0

    return g() + v[0]


def while_else(x, z):
    i = 0
    while i < 3:
        if x[i] > 0:
            break
        i += 1
    else:
        return -1.0
    return i * z[0]


def listed_then_changed(x, z):
    rows = []
    v = np.zeros(2)
    for _ in x:
        rows.append(v)
    v += z[0]
    return np.sum(rows)


def changed_through_a_list(x, z):
    r = [np.ones(2) * a for a in x]
    for v in r:
        v *= 2
    return np.sum(r)


def require_right(function, domain):
    formula = read_function(function, parse_domain(domain)).claim.formula
    for x, z in np.random.default_rng(0).choice([0, 1.0, -2, 2.5, -0.3], (40, 2, 3)):
        assert evaluate_floats(formula, x, z) == pytest.approx(function(x, z))


@pytest.mark.parametrize(
    "function",
    [
        listed_then_changed,
        changed_through_a_list,
        written_before_an_error,
        list_under_two_names,
        while_else,
        read_by_a_closure,
        selection_changed_on_one_path,
        by_key,
        written_into_whole_numbers,
        changed_before_a_return,
    ],
)
def test_the_formula_is_right_in_a_fixed_dimension_and_never_wrong_in_all(function):
    require_right(function, "R^3")
    with suppress(Untraceable):
        require_right(function, "R^n")


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (grown_while_read, "while it loops"),
        (counted_until_true, "stop early"),
        (int_on_one_path, "int or a float"),
        (one_of_two_arrays, "shares its entries"),
    ],
)
def test_a_change_that_no_formula_follows_is_refused(function, cause):
    with pytest.raises(Untraceable, match=cause):
        require_right(function, "R^3")
