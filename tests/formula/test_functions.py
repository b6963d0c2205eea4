"""Every function of the language, through every back end, against mpmath."""

import importlib
import math
import random
from fractions import Fraction
from functools import cache
from itertools import product

import mpmath as mp
import numpy as np
import pytest

from kernelproof.budget import Budget
from kernelproof.errors import FormulaError
from kernelproof.formula import reals, tree
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import parse_domain
from kernelproof.formula.exact import apply_exact
from kernelproof.formula.functions import FUNCTIONS, PYTHON_NAMES
from kernelproof.formula.functions.entry import Function, needs
from kernelproof.formula.interval import POSITIVE, Interval
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import to_text
from kernelproof.logic.defined import Refusal, require_defined
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.images import image
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import symbol
from kernelproof.logic.symbolic.stated import requirements
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.prove.trees import Writer
from kernelproof.render.python import features_source
from kernelproof.tiles.gram import CompiledGram, formula_gram
from kernelproof.tiles.workers import Workers
from tests.strategies import enclosure


def gegenbauer(m, a, t):
    """From its generating function."""
    return mp.taylor(lambda u: (1 - 2 * t * u + u * u) ** -a, 0, int(m))[-1]


OTHERWISE_NAMED = {
    "+": lambda a, b: a + b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "^": mp.power,
    "neg": lambda t: -t,
    "abs": abs,
    "min": min,
    "max": max,
    "relu": lambda t: max(t, 0),
    "mod": mp.fmod,
    "gcd": lambda a, b: math.gcd(int(a), int(b)),
    "lcm": lambda a, b: math.lcm(int(a), int(b)),
    "expi": mp.ei,
    "gammaincc": lambda a, t: mp.gammainc(a, t, regularized=True),
    "chebyshev": mp.chebyt,
    "bernoulli": mp.bernpoly,
    "gegenbauer": gegenbauer,
}
# Floats hold these exactly, so that a jump falls on the same side for every back end.
VALUES = [Fraction(v) for v in (0, 1, -1, 2, -2, 3, 5, 0.5, -0.5, 0.125, 0.875, -1.5, 2.25)]
ORIGIN = [Fraction(0)]
every_function = pytest.mark.parametrize("name", sorted(FUNCTIONS))


@pytest.fixture(autouse=True)
def _more_digits():
    with mp.workdps(30):
        yield


def reference(name, *args):
    function = OTHERWISE_NAMED.get(name) or getattr(mp, name)
    if name in ("hyp1f1", "hyp2f1", "hermite", "legendre", "chebyshev"):
        return function(*map(mp.mpmathify, args), zeroprec=300)
    return function(*map(mp.mpmathify, args))


def close(found, expected):
    return abs(mp.mpmathify(found) - expected) <= 1e-10 * (1 + abs(expected))


def exact(expr, **params):
    return enclosure(expr, ORIGIN, ORIGIN, params)


def choices(name, count=400):
    rows = list(product(VALUES, repeat=FUNCTIONS[name].arity))
    return random.Random(name).sample(rows, min(count, len(rows)))


def applied(name, args):
    return tree.call(name, *map(tree.number, args))


@cache
def samples(name):
    """Arguments at which it has a value, and the reference there."""
    rows = [row for row in choices(name) if isinstance(exact(applied(name, row)), tuple)][:40]
    assert len(rows) >= 5
    return [(row, reference(name, *row)) for row in rows]


def holds(condition, name, args):
    params = dict(zip(FUNCTIONS[name].names, args, strict=True))
    for each in requirements(condition):
        found = exact(each.gap, **params)
        if not isinstance(found, tuple):
            return False
        low, high = found
        if not ((low > 0) - (high < 0) in each.signs if each.signs else low.denominator == 1):
            return False
    return True


def value(text, name, args):
    return exact(parse_term(text), **dict(zip(FUNCTIONS[name].names, args, strict=True)))[0]


def context(domain="R", assume=()):
    return context_of(parse_domain(domain), parse_assumptions(assume), Budget())


@every_function
def test_balls_floats_text_and_normal_forms_agree_with_the_reference(name):
    at = context()
    for row, expected in samples(name):
        expr = applied(name, row)
        assert close(exact(expr)[0], expected), row
        assert close(float(evaluate_floats(expr, np.zeros(1), np.zeros(1))), expected), row
        assert close(exact(parse_term(to_text(expr)))[0], expected), row
        assert close(exact(Writer(at, {})(normal(at, expr)))[0], expected), row


@every_function
def test_the_solver_agrees_with_the_reference(name):
    rows, expected = zip(*samples(name), strict=True)
    both = tree.multiply(tree.X, tree.Z)
    expr = tree.call(name, *(tree.Select(both, (i,)) for i in range(len(rows[0]))))
    x, z = np.array(rows, float), np.ones((1, len(rows[0])))
    gram = formula_gram(expr, x, z, 0.0, Workers(1))
    assert isinstance(gram, CompiledGram) or not FUNCTIONS[name].instruction
    assert all(map(close, gram.block(np.arange(len(x)), np.arange(1))[:, 0], expected))


@every_function
def test_generated_code_agrees_with_the_reference(name):
    rows, expected = zip(*samples(name), strict=True)
    width = len(rows[0])
    expr = tree.call(name, *(tree.Param(f"x{i + 1}") for i in range(width)))
    scope = {}
    exec(features_source(read_claim("dot(x,z)", f"R^{width}"), "", {}, [expr]), scope)  # noqa: S102
    with np.errstate(all="ignore"):
        assert all(map(close, scope["features"](np.array(rows, float))[:, 0], expected))


@pytest.mark.parametrize("routine", sorted(PYTHON_NAMES))
def test_a_python_name_means_the_same_function(routine):
    module, _, attribute = routine.rpartition(".")
    function, compared = getattr(importlib.import_module(module), attribute), 0
    for row, expected in samples(PYTHON_NAMES[routine]):
        try:
            found = float(function(*(int(v) if v.denominator == 1 else float(v) for v in row)))
        except TypeError:  # it takes integers only
            continue
        compared += not math.isnan(found)
        assert math.isnan(found) or close(found, expected), row
    assert compared >= 3


@every_function
def test_what_is_shown_to_be_defined_has_a_value_and_floats_have_none_elsewhere(name):
    at, shown = context(), 0
    for row in choices(name, 60):
        expr = applied(name, row)
        if exact(expr) == "undefined":
            assert np.isnan(evaluate_floats(expr, np.zeros(1), np.zeros(1))), row
        try:
            require_defined(at, expr)
        except Refusal:
            continue
        shown += 1
        assert isinstance(exact(expr), tuple), row
    assert shown


@every_function
def test_the_stated_facts_about_values_hold(name):
    function = FUNCTIONS[name]
    for row, expected in samples(name):
        low, high = exact(applied(name, row))
        for width in (0, Fraction(1, 16), 3):
            enclosed = image(name, [Interval(v - width, v + width) for v in row])
            assert not (enclosed & Interval(low, high)).is_empty, row
        for formula in (*function.reduces_to, *function.definitions):
            if holds(formula.when, name, row):
                assert close(value(formula.text, name, row), expected), (formula, row)
        if function.parity:
            assert close(reference(name, -row[0]), expected * (-1) ** (function.parity == "odd"))
        if function.whole == "always" or (function.whole and all(v.denominator == 1 for v in row)):
            assert expected == int(expected)
    if function.trend:
        ordered = [expected for _, expected in sorted(samples(name))]
        assert ordered == sorted(set(ordered), reverse=function.trend == "falling")
    if function.at_infinity:
        assert close(value(function.at_infinity, name, [0]), reference(name, 10**15))


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if FUNCTIONS[name].derivative])
def test_a_stated_derivative_is_the_slope(name):
    formula, step = FUNCTIONS[name].derivative, Fraction(1, 2**30)
    rows = [row for row, _ in samples(name) if holds(formula.when, name, row)]
    assert rows
    for *fixed, t in rows[:12]:
        rise = reference(name, *fixed, t + step) - reference(name, *fixed, t - step)
        assert close(value(formula.text, name, [*fixed, t]), rise / (2 * step)), (fixed, t)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if FUNCTIONS[name].antiderivative])
def test_a_stated_antiderivative_has_the_function_as_its_slope(name):
    formula, step = FUNCTIONS[name].antiderivative, Fraction(1, 2**30)
    rows = [row for row in choices(name) if 0 < row[-1] < 1 and holds(formula.when, name, row)]
    assert rows
    for *fixed, t in rows:
        low, high = (value(formula.text, name, [*fixed, t + way]) for way in (-step, step))
        assert close((high - low) / (2 * step), reference(name, *fixed, t))


def has_differences_of_one_sign(function, start, step):
    """As a function has whose derivatives are all positive in the direction of `step`."""
    values = [mp.re(function(start + k * step)) for k in range(7)]
    while values:
        if values[0] < -1e-22:
            return False
        values = list(np.diff(values))
    return True


@every_function
def test_stated_monotonicity_holds(name):
    function, step = FUNCTIONS[name], Fraction(1, 64)
    stated = [(weight, step) for weight in function.absolutely_monotone_over]
    for weight, way in stated + [(weight, -step) for weight in function.completely_monotone_over]:
        rows = [row for row in choices(name) if holds(weight.when, name, row)]
        assert rows
        for *fixed, t in rows[:6]:

            def quotient(u, fixed=fixed, text=weight.text):
                return reference(name, *fixed, u) / mp.mpmathify(value(text, name, [*fixed, u]))

            assert has_differences_of_one_sign(quotient, t, way), (fixed, t)


@pytest.mark.parametrize("s", [-7.5, -7, -2.5, -1, 0.3, 1, 2, 2.0001, 3.5, 25])
def test_polylog_is_accurate_in_each_of_its_ranges(s):
    t = np.array([-1e20, -1e9, -100, -5, -4.9, -1, -0.26, 0.01, 0.25, 0.26, 0.9, 1 - 2**-30])
    found = evaluate_floats(parse_term(f"polylog({s}, x)"), t[:, None], t[:, None])
    for point, each in zip(t, found, strict=True):
        with reals.precision(512):
            rigorous = apply_exact("polylog", [reals.rational(Fraction(v)) for v in (s, point)])
        assert each == pytest.approx(float(rigorous), rel=1e-9, abs=1e-10)


@pytest.mark.parametrize(("a", "b"), [(2, 1), (0.5, 1.5), (2.25, 0.75), (-3, 2), (-0.5, 1)])
def test_kummers_function_is_accurate_far_out(a, b):
    t = np.array([-1e30, -1e12, -2e4, -9e3, 2e4, 1e12])
    found = evaluate_floats(parse_term(f"hyp1f1({a}, {b}, x)"), t[:, None], t[:, None])
    np.testing.assert_allclose(found, [float(mp.hyp1f1(a, b, u)) for u in t], rtol=1e-10)


@pytest.mark.parametrize(
    "facts",
    [
        {},
        {"accepts": POSITIVE},
        {"accepts": POSITIVE, "defined": needs("{t} is never 1", "t != 1")},
    ],
)
def test_an_entry_is_trusted_for_nothing_that_it_does_not_say(facts, monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "new", Function(exact=abs, routine="numpy.abs", **facts))
    at, expr = context("(0,inf)"), tree.call("new", tree.Param("t"))
    line = Line(at, symbol("t"), POSITIVE)
    with pytest.raises(Refusal):
        require_defined(line.at, expr)
    with pytest.raises(NotSmooth):
        line.derivative(normal(line.at, expr))
    assert not line.is_continuous(normal(line.at, expr))


def test_an_entry_with_gaps_must_also_have_an_argument_that_it_accepts(monkeypatch):
    facts = {"accepts": POSITIVE, "defined": needs("{t} is never 1", "t != 1")}
    monkeypatch.setitem(FUNCTIONS, "new", Function(exact=abs, routine="numpy.abs", **facts))
    require_defined(context("(1,inf)"), tree.call("new", tree.X))
    with pytest.raises(Refusal, match="x > 0"):
        require_defined(context("[-1,0]"), tree.call("new", tree.X))


@pytest.mark.parametrize(("name", "middle"), [("max", 5), ("min", -5), ("+", 5)])
def test_an_image_reads_every_argument(name, middle):
    assert image(name, [Interval.point(v) for v in (0, middle, 0)]) == Interval.point(middle)


@pytest.mark.parametrize("name", ["beta", "gamma", "sigmoid", "frac", "hermite", "erfc"])
def test_a_name_that_is_not_called_is_a_parameter(name):
    assert tree.parameters(parse_term(f"{name}*x*z + x^{name}")) == (name,)


@pytest.mark.parametrize("text", ["relu x", "beta(x - z)", "x mod 7", "exp*x"])
def test_a_name_that_could_be_a_call_or_a_product_is_refused(text):
    with pytest.raises(FormulaError, match="write"):
        parse_term(text)
