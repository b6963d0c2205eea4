import pytest

from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.parser import parse_term
from kernelproof.report.mathml import typeset
from tests.report.pages import read, text


def shown(formula):
    return text(read(typeset(parse_term(formula)))).replace("\xa0", " ")


@pytest.mark.parametrize(
    ("formula", "symbols"),
    [
        ("where(a < b, 1, 0)", "{1if a<b0otherwise"),
        ("sum(min(x, z))", "∑imin(xi,zi)"),
        ("my_name*sigma", "my_nameσ"),
    ],
)
def test_formulas_show_their_symbols(formula, symbols):
    assert shown(formula) == symbols


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name.isalnum() and name != "neg"])
def test_every_function_is_typeset(name):
    symbols = shown(f"{name}({', '.join('QWVU'[: FUNCTIONS[name].arity])})")
    assert "Q" in symbols and "\\" not in symbols


def test_a_long_formula_can_break_and_loses_nothing():
    formula = " + ".join(f"{i}*exp(a - b)*sin(c - d)*cos(a - d)" for i in range(2, 6))
    assert len(read(typeset(parse_term(formula))).findall(".//math")) >= 4
    assert shown(formula).replace("·", "") == (
        formula.replace(" ", "").replace("*", "").replace("-", "−")
    )


def test_a_name_is_never_markup():
    assert text(read(typeset(tree.Opaque("<b>", abs, tree.X, 1)))) == "<b>(x)"


def test_a_huge_formula_is_cut_off():
    assert shown("+".join(f"a{i}" for i in range(600))).endswith("...")
