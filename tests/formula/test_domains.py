from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from kernelproof.errors import InputError
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import parse_domain, usual_domains
from kernelproof.numeric.spaces import contains_rows


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("R^2", "1 -2", "1"),
        ("(0,inf)", "1/8", "0"),
        ("[0,1]^n", "0 1", "0 2"),
        ("nonzero^n", "0 1", "0 0"),
        ("sphere^2", "3/5 4/5", "1 1"),
        ("ball^n", "1/2 1/2", "0 1"),
        ("simplex^n", "1/4 3/4", "2 -1"),
        ("{0,1}^n", "0 1", "1/2 1"),
        ("N", "1", "0"),
        ("Z", "-3", "1/2"),
    ],
)
def test_membership_is_the_same_for_fractions_and_floats(text, inside, outside):
    domain = parse_domain(text)
    assert str(domain) == text
    for point, expected in ((inside, True), (outside, False)):
        exact = [Fraction(value) for value in point.split()]
        assert domain.contains(exact) == expected
        assert contains_rows(domain, np.array([exact], dtype=float)).tolist() == [expected]


@pytest.mark.parametrize(
    ("smaller", "larger"),
    [("R^2", "R^n"), ("(0,1)", "[0,1]"), ("N", "Z"), ("sphere^n", "nonzero^n"), ("ball^2", "R^2")],
)
def test_inclusion_goes_one_way(smaller, larger):
    assert parse_domain(smaller).within(parse_domain(larger))
    assert not parse_domain(larger).within(parse_domain(smaller))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("(1,1)", "empty"), ("[2,1]", "empty"), ("R^0", "from 1"), ("Q", "unknown"), ("R^d", "or n")],
)
def test_a_bad_domain_is_explained(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_domain(text)


@pytest.mark.parametrize(
    ("assume", "admitted", "excluded"),
    [
        ("0 < a <= 2", "2", "0"),
        ("a in N", "3", "3/2"),
        ("a = 1", "1", "2"),
        ("a in (0,1), a != 0.5", "1/4", "1/2"),
        ("a >= (n+1)/2", "2", "3/2"),
        ("a > pi", "22/7", "3"),
    ],
)
def test_assumptions_admit_what_they_say(assume, admitted, excluded):
    assumptions = read_claim("a*dot(x,z)", assume=assume).assumptions
    assert assumptions.admits({"a": Fraction(admitted)}, 3)
    assert not assumptions.admits({"a": Fraction(excluded)}, 3)


@pytest.mark.parametrize(
    "assume", [["a > 0", "a < 0"], ["a in N", "a < 1"], ["a < b", "b < a"], ["a^2 < 0"], ["n > 2"]]
)
def test_contradictory_assumptions_are_bad_input(assume):
    with pytest.raises(InputError, match="contradict"):
        read_claim("a*dot(x,z)", "R^2", assume)


@pytest.mark.parametrize(
    ("assume", "cause"), [("a > 1 or a < -1", "'or'"), ("0 < a, b < 1", "share")]
)
def test_an_assumption_that_could_be_misread_is_refused(assume, cause):
    with pytest.raises(InputError, match=cause):
        read_claim("a*b*x*z", assume=assume)


def test_an_assumption_cannot_restrict_the_inputs():
    with pytest.raises(InputError, match="restricted by the domain"):
        read_claim("min(x,z)", assume="x > 0")


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("[0, π]", "[0,pi]"),
        ("(-pi/2,2 pi)^n", "(-pi/2,2*pi)^n"),
        ("[e^-1,2^3]^2", "[e^(-1),8]^2"),
        ("[2e-1, 2e - 1]", "[0.2,2*e-1]"),
        ("( - inf , 1 / 2 ] ^ 2", "(-inf,0.5]^2"),
        ("[min(e, 3), ||pi||_1]", "[min(e,3),norm(pi,1)]"),
        ("{0, 1}^n", "{0,1}^n"),
    ],
)
def test_an_end_may_be_any_constant(typed, text):
    assert str(parse_domain(typed)) == text
    assert parse_domain(text) == parse_domain(typed)


def test_a_proof_covers_an_irrational_end_and_a_witness_stays_within_it():
    below, above = (Fraction(f"3.14159265358979323846264338327{digit}") for digit in ("0", "999"))
    domain = parse_domain("[0,pi]")
    assert below in domain.coordinates and above in domain.coordinates
    assert domain.contains([Fraction("3.141592653589793238")]) and not domain.contains([above])
    assert contains_rows(domain, np.array([[np.pi]])).all()


def test_a_parameter_may_lie_in_an_interval_with_an_irrational_end():
    assumptions = parse_assumptions("a in (0,pi]")
    assert assumptions.texts == ("a in (0,pi]",)
    assert assumptions.admits({"a": Fraction("3.14159265358979323846264")}, 1)
    assert not assumptions.admits({"a": Fraction("3.14159265358979323846265")}, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[0,a]", "must be a constant"),
        ("[0,n]", "must be a constant"),
        ("[0,log(0)]", "no usable value"),
        ("[0,9^9^9^9]", "no usable value"),
        ("[-1,sin(pi)]", "too close to 0"),
        ("[0,1 1/2]", "column 3"),
        ("[0,1,2]", "unknown domain"),
        ("[0,0.5e-2000]", "written out in full"),
        ("[pi,3]", "is empty"),
        ("[pi,pi]", "too close to tell"),
    ],
)
def test_an_unusable_end_is_explained(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_domain(text)


def test_the_usual_domains_come_widest_first():
    for earlier, later in combinations(usual_domains(3), 2):
        assert not earlier.within(later)
