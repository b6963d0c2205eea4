"""Each argument against a span is accepted where it is true, and refused one step beyond."""

import pytest

from kernelproof.budget import Budget
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.parser import parse_term
from kernelproof.logic.ranges.division import FAILURES, check_part, family_of
from kernelproof.logic.ranges.files import read_pieces
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.signs import signs


def accepts(formula, domain, span, assume=(), vary="a", property="psd", **evidence):
    low, high = span[1:-1].split(";")
    ends = {"low": low, "high": high, "closed": [span[0] == "[", span[-1] == "]"]}
    saved = {
        "valid": [],
        "open": [],
        "invalid": [ends | {"evidence": [ends | {"values": {}} | evidence]}],
    }
    claim = read_claim(formula, domain, assume, property)
    try:
        (piece,) = read_pieces(claim, vary, saved)
        check_part(family_of(claim, vary, [piece.span]), piece.parts[0])
    except FAILURES:
        return False
    return True


def negative(points, *weights, **more):
    rows = [row.split() for row in weights]
    listed = [point.split(",") for point in points.split()]
    return {"kind": "negative", "points": listed, "weights": rows, "axes": [], "square": "0"} | more


def pair(kind, x, z):
    return {"kind": kind, "points": [[x], [z]]}


BEND = negative("-t 0 t", "1 -2 1")
ASKEY = {"kind": "rough", "distance": "1", "order": "1"}
AT_ZERO = {"kind": "spectrum", "square": "0"}
LAPLACIAN = negative("0,0 t,0 -t,0 0,t 0,-t", "1 0 0 0 0", "-4 1 1 1 1")
IN_TIME = negative("0,0 0,t", "1 -1", axes=[0])
GNEITING = "exp(-(x[0]-z[0])^2/(1+abs(x[1]-z[1])))/(1+abs(x[1]-z[1]))^a"
BESSEL = "where(r==0, 1, gamma(a+1)*(2/r)^a*besselj(a,r))"
MA1 = "where(x==z, 1, where(abs(x-z)==1, a, 0))"

# The formula, its domain, the evidence, a span that it refutes, and one that holds a kernel.
SHARP = [
    ("exp(-abs(x-z)^a)", "R", BEND, "(2;inf)", "[2;inf)"),
    ("exp(-abs(x-z)^a)", "R", BEND, "(2;3)", "(1.999999;3)"),
    ("abs(x)^a+abs(z)^a-abs(x-z)^a", "R", negative("1 -1", "1 1"), "(2;inf)", "[2;inf)"),
    ("a-abs(x-z)", "[0,pi]", negative("0 pi", "1 1"), "(-inf;pi/2)", "(-inf;pi/2]"),
    ("a*x*z+1", "R", negative("1/t", "1"), "(-inf;0)", "(-inf;0]"),
    ("a+x*z", "R", negative("0 1", "1 0", "0 1"), "(-inf;0)", "(-inf;1)"),
    ("1+a*x*z", "R", negative("2/sqrt(-a)", "1"), "(-inf;0)", "(-inf;0]"),
    (BESSEL, "R^2", LAPLACIAN, "(-1;0)", "(-1;0]"),
    (GNEITING, "R^2", IN_TIME, "(-inf;1/2)", "(-inf;1/2]"),
    ("max(1-r,0)^a", "R^3", ASKEY, "(0;2)", "(0;2]"),
    ("max(1-r,0)^a", "R^n", ASKEY, "(0;(n+1)/2)", "(0;(n+2)/2)"),
    ("max(1-r^a,0)", "R", ASKEY | {"order": "a"}, "(1;inf)", "[1;inf)"),
    ("max(1-acos(dot(x,z)),0)^a", "sphere^4", ASKEY, "(0;2)", "(0;2]"),
    ("exp(-r)*cos(a*r)", "R^3", AT_ZERO, "(1/sqrt(3);sqrt(3))", "[1/sqrt(3);1]"),
    ("exp(-r^2)-a*exp(-r^2/4)", "R^2", AT_ZERO, "(1/4;inf)", "[1/4;inf)"),
    ("exp(-r^2)-a*exp(-r)", "R", AT_ZERO, "(sqrt(pi)/2;inf)", "(-1;inf)"),
    ("(1+a*r)*exp(-r)", "R^3", AT_ZERO | {"square": "1/t"}, "(1;inf)", "[1;inf)"),
    ("(1-a*r^2)*exp(-r^2)", "R", AT_ZERO | {"square": "1/t"}, "(-inf;0)", "(-inf;0]"),
    (
        "(1+a*r)*max(1-r,0)^4",
        "R^3",
        {"kind": "integral", "radius": "1"},
        "(-inf;-8/3)",
        "(-inf;-8/3]",
    ),
    ("exp(-r)+a", "R^2", {"kind": "tail"}, "(-inf;0)", "(-inf;0]"),
    (MA1, "Z", {"kind": "lags", "reach": 1, "cosine": "-1"}, "(1/2;inf)", "[1/2;inf)"),
    ("abs(x*z)^a", "R", pair("undefined", "0", "0"), "(-inf;0)", "(-inf;0]"),
    ("a^abs(x-z)", "R", pair("undefined", "0", "1/2"), "(-inf;0)", "(-inf;1)"),
    ("(x*z)^a", "R", pair("undefined", "1", "-1"), "(1;2)", "(1;2]"),
    ("sqrt(a)*x*z", "R", pair("undefined", "1", "1"), "(-inf;0)", "(-inf;0]"),
    ("1+a*x", "R", pair("asymmetric", "0", "1"), "(0;inf)", "[0;inf)"),
]


@pytest.mark.parametrize(("formula", "domain", "evidence", "invalid", "too_wide"), SHARP)
def test_an_argument_stops_at_the_first_kernel(formula, domain, evidence, invalid, too_wide):
    assert accepts(formula, domain, invalid, **evidence)
    assert not accepts(formula, domain, too_wide, **evidence)


# Each formula is a kernel somewhere in the span.
FALSE = [
    ("min(x,z)*a", "[0,1]", "(0;1)", negative("-t", "1")),
    ("(1-x*z)*a", "[0,0.001]", "(-1;1)", negative("2", "1")),
    ("a-abs(x-z)", "[0,1]", "[1/2;1)", negative("0 2", "1 1")),
    ("a-abs(x-z)", "[0,1]", "[1/2;1)", negative("0 1/t", "1 1")),
    ("a-abs(x-z)", "[0,1]", "[1/2;1)", negative("0 2*a+1", "1 1")),
    ("a*cos(2*pi*x)", "Z", "(0;1)", negative("1/2", "1")),
    ("a*(1.5-dot(x,x)*dot(z,z))", "sphere^2", "(0;1)", negative("1,1", "1")),
    ("a*x*z", "R", "(0;1)", negative("1", "sqrt(-1)")),
    ("a*x*z", "R", "(0;1)", negative("x", "1")),
    ("a*x*z", "R", "(0;1)", negative("1", "1", values={"a": "-1"})),
    ("max(1-r,0)^a", "R^3", "[2;3)", ASKEY | {"order": "2"}),
    ("max(1-r,0)^a", "R^3", "[2;3)", ASKEY | {"distance": "1/2"}),
    ("max(1-r,0)^a", "R^3", "[2;3)", ASKEY | {"distance": "2"}),
    ("max(1-r,0)^a", "R^3", "[2;3)", ASKEY | {"distance": "t"}),
    ("max(1-r,0)^a", "{0,1}^3", "(0;1)", ASKEY),
    ("max(1-r,0)^a", "Z", "(0;1)", ASKEY),
    ("max(1-r,0)^a", "[0,0.1]", "(0.9;1)", ASKEY),
    ("prod(max(1-abs(x-z),0)^a)", "R^3", "[1;2)", ASKEY),
    ("(1-acos(dot(x,z))/pi)^a", "sphere^4", "[1;2)", ASKEY | {"distance": "pi"}),
    ("(1+a*r)*exp(-r)", "R", "(-1;-1/2)", AT_ZERO | {"square": "-1/2"}),
    ("exp(-r)-a", "[0,1]", "(0;0.1)", {"kind": "tail"}),
    ("-a*r^2*exp(-r^2)+exp(-r^2)", "R", "(0;1)", {"kind": "tail"}),
    ("exp(-r)*(1-a*r)", "R", "(0;1)", {"kind": "integral", "radius": "100"}),
    (MA1, "Z", "(0.3;0.5)", {"kind": "lags", "reach": 1, "cosine": "-2"}),
    ("a^abs(x-z)", "Z", "(0.6;1)", {"kind": "lags", "reach": 1, "cosine": "-1"}),
    ("where(x==z, a, 0*log(abs(x-z)))", "R", "(0;1)", pair("undefined", "0", "0")),
    ("a+x*z", "R", "(0;1)", pair("diagonal", "0", "0")),
]


@pytest.mark.parametrize(("formula", "domain", "span", "evidence"), FALSE)
def test_no_argument_refutes_a_kernel(formula, domain, span, evidence):
    assert not accepts(formula, domain, span, **evidence)


@pytest.mark.parametrize(
    ("assume", "value", "holds"),
    [("b > -1", "-1/2", True), ("b > -1", "-1", False), ("b > -1", "t-1", True),
     ("b >= 0", "-t", False), ("b in Z", "-1", True), ("b in Z", "-1/2", False)],
)  # fmt: skip
def test_other_parameters_get_only_admitted_values(assume, value, holds):
    evidence = negative("1", "1", values={"b": value})
    assert accepts("a*b*x*z", "R", "(0;1)", assume, **evidence) == holds


def test_a_parameter_in_an_end_cannot_be_given_a_value():
    evidence = negative("1", "1", values={"b": "-1"})
    assert accepts("a*b*x*z", "R", "(0;1)", **evidence)
    assert not accepts("a*b*x*z", "R", "(0;1+b^2)", **evidence)


@pytest.mark.parametrize(("instance", "holds"), [("x*z", True), ("-x*z", False)])
def test_an_instance_must_be_a_kernel(instance, holds):
    span = "(-inf;0)" if holds else "(0;inf)"
    assert accepts("a*k1(x,z)", "R", span, **negative("1", "1", values={"k1": instance})) == holds


@pytest.mark.parametrize(
    ("formula", "span", "holds"),
    [("dot(x,z) - 3", "[2;inf)", True), ("dot(x,z) - 3", "[1;inf)", False),
     ("n - 3", "[2;inf)", False), ("sum(cos(x-z)) - 3", "[2;inf)", False),
     ("prod(1+cos(x-z)) - 5", "[2;inf)", False), ("sum(cos(x-z)) - 3", "[2;2]", True)],
)  # fmt: skip
def test_a_failure_carries_upwards_only_if_further_coordinates_change_nothing(formula, span, holds):
    evidence = negative("0,0", "1", values={"n": "2"})
    assert accepts(formula, "R^n", span, vary="n", **evidence) == holds


def test_all_large_dimensions_serve_only_where_they_are_admitted():
    evidence = AT_ZERO | {"values": {"n": "1/t"}}
    assert accepts("(1+a*r)*exp(-r)", "R^n", "(-inf;0)", **evidence)
    assert not accepts("(1+a*r)*exp(-r)", "R^n", "(-inf;0)", "n <= 9", **evidence)
    assert not accepts("(1+a*r)*exp(-r)", "R^3", "(-inf;0)", **evidence)


def test_squaring_carries_a_failure_down_to_small_exponents():
    evidence = negative("0 1", "1 -1", octave="4")
    assert accepts("(1+abs(x-z))^a", "R", "(0;3]", **evidence)
    assert not accepts("(1+abs(x-z))^a", "R", "[0;3]", **evidence)
    assert not accepts("(1+abs(x-z))^a", "R", "(0;5)", **evidence)
    assert not accepts("(1+abs(x-z))^(a-1)", "R", "(0;3]", **evidence)
    bend = BEND | {"octave": "6"}
    assert not accepts("exp(-abs(x-z)^a)", "R", "(0;3]", **bend)


@pytest.mark.parametrize(
    ("formula", "span", "evidence", "refuted"),
    [
        ("a*abs(x-z)", "(0;1)", negative("0 1", "1 -1"), {"psd", "strict"}),
        ("a*abs(x-z)", "(-1;0)", negative("0 1", "1 -1"), {"cnd", "variogram"}),
        ("a*abs(x-z)", "(0;1)", negative("0 1", "1 1"), set()),
        ("a*abs(x-z)", "(0;1)", negative("0 1", "1 0", "0 1"), {"psd", "strict"}),
        ("a-exp(-r)", "(-1;0)", {"kind": "tail"}, {"psd", "strict"}),
        ("a-exp(-r)", "(-1;0)", AT_ZERO, {"psd", "strict"}),
        ("a-exp(-r)", "(-1;0)", pair("diagonal", "0", "0"), {"variogram"}),
    ],
)
def test_an_argument_refutes_only_the_properties_that_it_is_about(formula, span, evidence, refuted):
    for property in ("psd", "strict", "cnd", "variogram"):
        assert accepts(formula, "R", span, property=property, **evidence) == (property in refuted)


def test_the_small_number_is_renamed_where_a_parameter_is_called_t():
    assert accepts("exp(-abs(x-z)^t)", "R", "(2;inf)", vary="t", **negative("-t1 0 t1", "1 -2 1"))


def test_n_in_an_end_or_a_value_is_not_the_dimension_of_the_evidence():
    laplace, lowest = "a*exp(-norm(x-z))", negative("0", "1", values={"n": "1"})
    assert accepts(laplace, "R^n", "[3/2-n;3/2-n]", "n >= 2", **lowest)
    assert not accepts(laplace, "R^n", "[n-3/2;n-3/2]", "n >= 2", **lowest)
    for value, holds in (("1-n", True), ("n-2", False)):
        evidence = negative("0", "1", values={"n": "1", "a": value})
        assert accepts(laplace, "R^n", "[2;inf)", vary="n", **evidence) is holds


@pytest.mark.parametrize(("bound", "holds"), [("f(x) <= 2", True), ("f(x) <= a", False)])
def test_squaring_keeps_the_conditions_on_unknowns(bound, holds):
    evidence = negative("0 1", "1 -1", values={"f": "2"}, octave="2")
    formula = "exp(-a*(x-z)^2*(1-f(0)))"
    assert accepts(formula, "R", "(0;1)", ["0 < a < 1", bound], **evidence) is holds


def test_the_n_of_a_piece_does_not_count_the_coordinates_of_a_fixed_dimension():
    at = context_of(Domain(dimension=2), Assumptions(), Budget())
    gap = parse_term("3 - n + sum(x^2)")
    assert signs(at, normal(at, gap)) == {1}
    assert -1 in signs(at, normal(at, tree.substitute(gap, {tree.N: tree.Param("n")})))
