import itertools
from fractions import Fraction

import pytest

from kernelproof import budget
from kernelproof.falsify.search import Falsifier
from kernelproof.falsify.source import FormulaSource
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim, read_claim
from kernelproof.formula.domain import parse_domain
from kernelproof.logic.witness import Witness, check_witness


def refute(formula, domain=None, assume=(), *, quick=False, seed=0):
    """The witness, after it has been saved, read back and checked again."""
    claim = read_claim(formula, domain, assume)
    falsifier = Falsifier(claim, seed)
    witness = falsifier.quick() if quick else falsifier.thorough()
    assert witness is not None
    assert check_witness(claim, Witness.from_dict(witness.to_dict())) == witness
    return witness


def test_the_sigmoid_is_refuted_at_one_and_two():
    assert refute("tanh(x*z)", quick=True).to_dict() == {
        "kind": "negative",
        "basis": "exact",
        "points": [["1"], ["2"]],
        "params": {},
        "coefficients": ["1", "-1"],
        "value": "-0.1671",
    }


@pytest.mark.parametrize(
    ("formula", "domain", "assume", "points", "params", "weights"),
    [
        ("min(x,z)", "R", [], [["-1"]], {}, ["1"]),
        ("dot(x,z)-1", "R^n", [], [["0"]], {}, ["1"]),
        ("exp(-(x-z)^2)-2", "R", [], [["0"]], {}, ["1"]),
        ("exp(-(x+z)^2/2)", "R", [], [["0"], ["1"]], {}, ["1", "-1"]),
        ("lcm(x,z)", "N", [], [["1"], ["2"]], {}, ["1", "-1"]),
        ("min(x,z)-0.34", "[1/3,1]", [], [["1/3"]], {}, ["1"]),
        ("(dot(x,z)+c)^d", "R^n", ["d in N"], [["0"]], {"c": "-1", "d": "1"}, ["1"]),
        ("exp(-abs(x-z)^s)", "R", ["s > 0"], [["0"], ["0.5"], ["1"]], {"s": "3"}, ["1", "-2", "1"]),
        ("cos(pi*norm(x-z))", "R^2", [], [["0", "0"], ["0", "1"], ["1", "0"]], {}, ["1"] * 3),
    ],
)
def test_common_mistakes_get_the_plainest_witness(formula, domain, assume, points, params, weights):
    shown = refute(formula, domain, assume, quick=True).to_dict()
    assert (shown["points"], shown["params"], shown["coefficients"]) == (points, params, weights)


def test_asymmetry_is_shown_by_a_pair():
    witness = refute("x*z^2", "(0,inf)", quick=True)
    assert (witness.kind, witness.points) == ("asymmetric", ((1,), (2,)))


@pytest.mark.parametrize(
    ("formula", "domain", "assume", "most_points"),
    [
        ("exp(-abs(x-z)^2.0001)", "R", [], 3),
        ("exp(-abs(x-z)^a)", "R", ["0 < a < 2.01"], 3),
        ("exp(-1e6*abs(x-z)^2.1)", "R", [], 3),
        ("exp(-2*sin(pi*norm(x-z))^2)", "R^2", [], 3),
        ("exp(-norm(x-z,1)^1.05)", "R^n", [], 4),
        ("where(x*z > 1e6, -1, 1)", "R", [], 1),
        ("1-abs(x-z)", "[100,102.01]", [], 2),
        ("(a-3.3)*(a-3.4)*x*z", "R", [], 1),
        ("a*exp(-(x-z)^2)+b*x*z+c", "R", ["a+b+c == 1", "a > 0", "b > 0"], 2),
        ("(1-dot(x,z))^0.5", "ball^n", [], 2),
        ("dot(x,z)*(norm(x)+norm(z))", "nonzero^n", [], 2),
        ("exp(-norm(x-z,1)^2)", "simplex^n", [], 4),
        ("exp(-sum(abs(x-z))^2/20)", "{0,1}^n", [], 4),
        ("exp(-acos(dot(x,z))^2)", "sphere^3", [], 16),
        ("max(1-norm(x-z),0)", "R^2", [], 40),
        ("where(x == z, 1, where(abs(x-z) == 7, 0.6, 0))", "Z", [], 5),
        ("exp(-norm(x-z)^3)", "R^784", [], 3),
        ("dot(x,z)-2*x[700]*z[700]", "R^784", [], 1),
        ("-x*z", "[2,2]", [], 1),
        ("-dot(x,z)", "sphere^1", [], 1),
    ],
)
def test_witnesses_are_found_and_small_on_every_domain(formula, domain, assume, most_points):
    witness = refute(formula, domain, assume)
    assert len(witness.points) <= most_points
    assert all(weight.denominator == 1 and weight for weight in witness.coefficients)


def test_a_margin_far_below_float64_is_found():
    witness = refute("(1+x*z)^10.5", "[0,1]")
    assert len(witness.points) == 13  # the first negative coefficient has degree 12
    assert -1e-25 < float(witness.value) < 0
    assert witness.coefficients[:3] == (1, -12, 66)


def test_values_beyond_float64_are_searched_too():
    assert refute("1e400*(x*z-1)").points == ((0,),)
    assert refute("x*z+1e-30*x^2*z", "[1,2]").kind == "asymmetric"


def test_a_failure_that_needs_a_hundred_points_gets_no_more_than_it_needs():
    assert refute("where(x == z, 1, -0.01)", "N").coefficients == (1,) * 102


def test_a_shallow_dip_in_the_spectrum_is_found_on_a_lattice():
    assert 100 < len(refute("max(1-norm(x-z),0)^1.25", "R^2").points) < 600


def test_a_failure_that_needs_many_dimensions_is_found():
    witness = refute("max(1-norm(x-z),0)^4*(4*norm(x-z)+1)", "R^n")
    assert len(witness.points[0]) >= 50


def test_an_indefinite_bilinear_form_is_refuted_at_one_point():
    matrix = [[1 if i == j else -0.053 for j in range(20)] for i in range(20)]
    assert len(refute(f"dot(x, {matrix}@z)").points) == 1


def test_assumptions_on_the_dimension_are_kept():
    assert len(refute("dot(x,z)-1", "R^n", ["n > 300"], quick=True).points[0]) == 301


def test_a_seed_gives_one_witness():
    first, second = (refute("sinc(norm(x-z))", "R^4", seed=7) for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    ("formula", "domain", "assume"),
    [
        ("exp(-g*norm(x-z)^2)", "R^n", ["g > 0"]),
        ("cosh(x-z)-sinh(abs(x-z))", "R", []),
        ("log(exp(x*z))", "R", []),
        ("(x+z)^2-x^2-z^2-2*x*z", "R", []),
        ("1-acos(dot(x,z)/(norm(x)*norm(z)))/pi", "(0,inf)^n", []),
        ("sum(sqrt(x*z))", "simplex^n", []),
        ("x*z", "[1e400,1e401]", []),
        ("x*z", "[1e-400,1e-399]", []),
        ("9^9^9^9*x*z", "R", []),
    ],
)
def test_rounding_and_overflow_do_not_condemn_a_valid_kernel(formula, domain, assume):
    falsifier = Falsifier(read_claim(formula, domain, assume))
    assert falsifier.quick() is None
    assert falsifier.undefined is None


def test_the_search_of_a_valid_kernel_ends_by_itself_and_says_what_it_tried():
    falsifier = Falsifier(read_claim("(abs(x)^a+abs(z)^a-abs(x-z)^a)/2", "R", ["0 < a <= 2"]))
    assert falsifier.thorough() is None
    assert (falsifier.undefined, falsifier.timed_out) == (None, False)
    assert "random clouds" in falsifier.searched
    assert "simplices" not in falsifier.searched  # there are none on a line


@pytest.mark.parametrize(
    ("formula", "pair"),
    [
        ("1/(x-z)", (0, 0)),
        ("sqrt(x*z)", (1, -1)),
        ("1/((x-0.37)*(z-0.37))", (0, Fraction(37, 100))),
    ],
)
def test_a_pair_without_a_value_is_reported(formula, pair):
    falsifier = Falsifier(read_claim(formula))
    assert falsifier.quick() is None
    assert falsifier.undefined.kind == "undefined"
    assert falsifier.undefined.points == tuple((value,) for value in pair)


def test_the_search_goes_on_among_the_points_that_have_values():
    falsifier = Falsifier(read_claim("log(1+x*z)"))
    assert falsifier.quick().kind == "negative"
    assert falsifier.undefined is not None


def test_a_deadline_that_has_passed_ends_the_search():
    falsifier = Falsifier(read_claim("tanh(x*z)"), deadline=-1)
    assert falsifier.thorough() is None
    assert falsifier.timed_out


def test_whenever_the_clock_stops_the_answer_is_nothing_or_a_checked_witness(monkeypatch):
    claim = read_claim("exp(-norm(x-z,1)^2)", "R^2")
    sizes = []
    for deadline in (2**power for power in range(13)):
        monkeypatch.setattr(budget, "_clock", itertools.count().__next__)
        witness = Falsifier(claim, deadline=deadline).quick()
        if witness is not None:
            sizes.append(len(check_witness(claim, witness).points))
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] > sizes[-1] == 4


def test_a_misleading_source_of_floats_cannot_produce_a_witness():
    class Negated(FormulaSource):
        def grams(self, points, params):
            return -super().grams(points, params)

    assert Falsifier(read_claim("exp(-(x-z)^2)"), source=Negated).quick() is None


def test_a_python_function_is_never_called():
    def fail(point):
        raise AssertionError

    formula = tree.negate(tree.Opaque("f", fail, tree.X, True))
    assert Falsifier(Claim(formula, parse_domain("R"))).thorough() is None


def test_the_quick_stages_reach_opposite_corners_of_a_box_in_many_dimensions():
    witness = Falsifier(read_claim("1-norm(x-z,1)/2", "[0,1]^n")).quick()
    assert (len(witness.points), len(witness.points[0])) == (2, 5)
