"""Families whose ranges are known from the theorems named beside them."""

import pytest

import kernelproof as kp

EXACT = [
    # Schoenberg
    ("exp(-r^a)", "R^n", "a", [], "0 <= a <= 2"),
    ("exp(-norm(x-z,1)^a)", "R^2", "a", ["a > 0"], "0 < a <= 1"),
    ("(1+r^a)^(-b)", "R^n", "a", ["a > 0", "b > 0"], "0 < a <= 2"),
    ("norm(x)^(2*h)+norm(z)^(2*h)-norm(x-z)^(2*h)", "R^n", "h", [], "0 <= h <= 1"),
    ("sinc(r)", "R^n", "n", [], "n <= 3"),
    ("(dot(x,z)+c)^d", "R^n", "c", ["d in N"], "c >= 0"),
    ("exp(-r/l)", "R^n", "l", [], "l > 0"),
    # Askey, Golubov and Kuttner
    ("max(1-r,0)^nu", "R^2", "nu", ["nu > 0"], "nu >= 3/2"),
    ("max(1-r,0)^nu", "R^n", "nu", ["nu > 0"], "nu >= (n + 1)/2"),
    ("max(1-r,0)^nu", "R^n", "n", ["nu > 0"], "n <= 2*nu - 1"),
    ("max(1-r,0)^2", "R^n", "n", [], "n <= 3"),
    ("max(1-r^a,0)", "R", "a", ["a > 0"], "0 < a <= 1"),
    ("max(1-acos(dot(x,z)),0)^a", "sphere^4", "a", ["a > 0"], "a >= 2"),
    # Bochner and Herglotz
    ("exp(-r)*cos(b*r)", "R^3", "b", [], "-sqrt(3)/3 <= b <= sqrt(3)/3"),
    ("(1+c*r)*exp(-r)", "R^n", "c", [], "0 <= c <= 1"),
    ("exp(-r^2)+c", "R^2", "c", [], "c >= 0"),
    ("rho^abs(x-z)", "Z", "rho", [], "-1 <= rho <= 1"),
    ("where(x==z,1,where(abs(x-z)<=2,c,0))", "Z", "c", [], "-1/4 <= c <= 4/9"),
    # By hand
    ("c-acos(dot(x,z))", "sphere^3", "c", [], "c >= pi/2"),
    ("min(x,z)^a/max(x,z)", "(0,inf)", "a", [], "a >= -1"),
    ("a*k1(x,z)+k2(x,z)", "R^n", "a", [], "a >= 0"),
    ("x*z*(3-d)", "R", "d", ["d in N"], "1 <= d <= 3"),
]


@pytest.mark.parametrize(("formula", "domain", "vary", "assume", "condition"), EXACT)
def test_known_ranges_are_found_exactly_and_replayed(formula, domain, vary, assume, condition):
    found = kp.valid_range(formula, vary, domain, assume)
    assert (found.condition, found.exact) == (condition, True)
    assert kp.check(found.to_json()).headline == found.headline


@pytest.mark.parametrize(("property", "condition"), [("variogram", "0 < a <= 2"), ("psd", "")])
def test_a_range_is_of_the_property_that_was_asked(property, condition):
    found = kp.valid_range("r^a", domain="R^2", assume="a > 0", property=property)
    assert (found.condition, found.exact) == (condition, True)
    assert kp.check(found.to_dict()).claim.property == property


def test_an_end_without_a_closed_form_is_closed_in_on_and_left_open():
    found = kp.valid_range("(cos(a) - a)*x*z", assume="0 <= a <= 1")
    assert [repr(piece) for piece in found.invalid] == ["[0.74, 1]"]
    (gap,) = found.open
    assert (gap.high, found.exact) == ("0.74", False)
    assert "exactly" not in found.headline and "open when" in found.headline


def test_values_that_are_assumed_away_belong_to_no_piece():
    found = kp.valid_range("x*z/c", assume="-1 <= c < 5")
    assert [repr(piece) for piece in found.pieces] == ["[-1, 0)", "(0, 5)"]


def test_a_timeout_leaves_the_rest_open_and_says_so():
    found = kp.valid_range("exp(-r^a)", timeout=1e-9)
    assert found.timed_out and [repr(piece) for piece in found.open] == ["(-inf, inf)"]
    assert "timeout" in str(found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a*b*x*z",), "say which name to vary; the choices are a, b"),
        (("a*x*z", "c"), "there is no parameter 'c'"),
        (("x*z",), "nothing to vary"),
        (("dot(x,z)", "n", "R^3"), "give a domain such as R\\^n"),
    ],
)
def test_an_unclear_question_is_refused(arguments, message):
    with pytest.raises(kp.InputError, match=message):
        kp.valid_range(*arguments)
