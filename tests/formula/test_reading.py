from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

from kernelproof.errors import FormulaError, InputError
from kernelproof.formula import tree
from kernelproof.formula.claim import read_claim
from kernelproof.formula.numbers import number_text, read_number
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import compact_text, to_text
from tests.strategies import scalars


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        *((t, "dot(x,z)") for t in ["x.z", "x·z", "x@z", "<x,z>", "⟨x,z⟩", "x^T z", "x'z", "x.y"]),
        *((t, "dot(x,z)") for t in ["x.T@z", "x.dot(z)", "np.dot(x, y)", "k(x,z) = x·z", "xᵀz"]),
        ("||x-z||", "norm(x-z)"),
        ("‖x−z‖²", "norm(x-z)^2"),
        ("||x-z||_1", "norm(x-z,1)"),
        ("‖x-z‖_∞", "norm(x-z,inf)"),
        ("||x||||z||", "norm(x)*norm(z)"),
        ("||x|-|z||", "abs(abs(x)-abs(z))"),
        ("x1*z1 + x_2 z_2", "x[0]*z[0]+x[1]*z[1]"),
        ("2x z", "2*x*z"),
        ("2·x·z", "2*dot(x,z)"),
        ("ln(x*z)", "log(x*z)"),
        ("np.exp(-np.linalg.norm(x-y)**2)", "exp(-norm(x-z)^2)"),
        ("exp(-γ‖x-z‖²/(2σ²))", "exp(-gamma*norm(x-z)^2/(2*sigma^2))"),
        ("k(u, v) = u*v", "x*z"),
        ("-x^2*z", "-x^2*z"),
        ("x^2z^2", "x^2*z^2"),
        ("x^(T)*z", "x^(T)*z"),
        ("k(x,y) = x1*y1", "x[0]*z[0]"),
        ("2^-x*z", "2^(-x)*z"),
        ("x^2^3*z", "x^(2^3)*z"),
        ("x^T [[2,1],[1,2]] z", "dot(x,[[2,1],[1,2]]@z)"),
        ("dot(x[0:2], z[[2,0]])", "dot(x[0:2],z[[2,0]])"),
        ("where(0 < x <= z, 1, 0)", "where(0 < x <= z,1,0)"),
    ],
)
def test_spellings_mean_the_same(typed, read):
    assert compact_text(read_claim(typed).formula) == read


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("exp(-h^3)", "exp(-norm(x - z)^3)"),
        ("(u-v)^2", "(x - z)^2"),
        ("xz", "x*z or dot(x,z)"),
        ("xy + 1", "x*y or dot(x,y)"),
        ("x0*z0", "x[0] or x1"),
        ("X*Z", "lower case"),
        ("x or z", "expected an operator"),
        ("|x|^2H*|z|^2H", "where the exponent ends"),
        ("√x²*z", "where the root ends"),
        ("k(x,y) = exp(-z*(x-y)^2)", "z is unclear"),
        ("k(u,v) = dot(u,v) - u1*v1", "u1 is unclear"),
        ("1/2x", "1/(2*x) or 1/2*x"),
        ("x*z/2σ^2", "x*z/(2*sigma^2) or x*z/2*sigma^2"),
        ("x.z^2", "dot(x, z)^2 or dot(x, z^2)"),
        ("1/x.z", "write dot(u,v)"),
        ("e^2x*z", "where the exponent ends"),
        ("x1*z[1]", "x[0] or x[1]"),
        ("γ(x-z)", "γ*(...)"),
        ("sum(|x-z|)", "norm(x - z) for its length"),
        ("np.sinc(x-z)", "sinc(pi*t)"),
        ("x^T A z", "used as a matrix"),
        ("dot(x, A@z)", "used as a matrix"),
        ("expp(x*z)", "did you mean exp?"),
        ("g(x-z)", "g*(...)"),
        ("x*z + dot(x,z)", "gives a vector"),
        ("dot(x[0:2], z[0:3])", "lengths 2 and 3"),
        ("min(x)", "takes 2 argument"),
        ("", "empty"),
        ("(" * 5000 + "x", "nested more than"),
        ("x" + "/z" * 5000, "too deeply nested"),
        ("1e99999*x*z", "exponent"),
        ("__import__('os').getcwd()", "column 1"),
    ],
    ids=lambda value: value[:20],
)
def test_text_that_could_be_misread_is_refused_with_advice(typed, advice):
    with pytest.raises(FormulaError) as error:
        read_claim(typed)
    assert advice in str(error.value)


def test_a_syntax_error_points_at_its_column():
    with pytest.raises(FormulaError) as error:
        read_claim("exp(x*)+z")
    assert error.value.column == 7
    assert str(error.value).splitlines()[1:] == ["  exp(x*)+z", "        ^"]


@pytest.mark.parametrize(
    ("typed", "warning"),
    [
        ("gamma(x-z)", "Euler's"),
        ("exp(-|x-z|)", "one-dimensional"),
        ("exp(-(x1-x2)^2)", "does not use z"),
        ("x*z*y", "y is read as a parameter"),
    ],
)
def test_a_doubtful_reading_comes_with_a_warning(typed, warning):
    assert warning in read_claim(typed).warnings[0]


@pytest.mark.parametrize(
    ("typed", "domain"),
    [("x*z", "R"), ("dot(x,z)", "R^n"), ("x[2]*z[0]", "R^3"), ("dot([1,2]*x,z)", "R^2")],
)
def test_the_default_domain_fits_the_formula(typed, domain):
    assert str(read_claim(typed).domain) == domain


def test_decimals_are_exact():
    assert parse_term("0.1") == tree.Number(Fraction(1, 10))


@given(st.fractions() | st.floats(allow_nan=False, allow_infinity=False).map(Fraction))
def test_numbers_survive_printing(value):
    assert read_number(number_text(value)) == value


@given(scalars)
def test_printing_and_parsing_give_the_same_tree(expr):
    assert parse_term(to_text(expr)) == parse_term(compact_text(expr)) == expr


PIECES = [*"xzy()[]{},.+-*/^@|‖<>=_:'²√γ 012", "norm", "dot", "where", "inf", "T", "x1", "e", "sum"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=10))
def test_any_text_is_read_back_the_same_or_refused_with_our_own_error(text):
    try:
        claim = read_claim(text)
    except InputError:
        return
    assert read_claim(compact_text(claim.formula), claim.domain) == claim
