import pytest

from kernelproof.formula.parser import parse_term
from kernelproof.render.latex import to_latex


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("lambda*x1^2", r"\lambda\,x_{1}^{2}"),
        ("input*my_scale", r"\mathit{input}\,\mathit{my\_scale}"),
        ("2*3", r"2 \cdot 3"),
        ("a - (b - c)", r"a - \left(b - c\right)"),
        ("(a^2)^3", r"\left(a^{2}\right)^{3}"),
        ("(-a)^2/b", r"\frac{\left(-a\right)^{2}}{b}"),
        ("sum(x*z)^2", r"\left(\sum_{i} x_{i}\,z_{i}\right)^{2}"),
        ("prod(x + 1)*2", r"\left(\prod_{i} \left(x_{i} + 1\right)\right) \cdot 2"),
        ("sum(i*x)", r"\operatorname{sum}\left(i\,x\right)"),
        ("sum(x*x[0])", r"\operatorname{sum}\left(x\,x_{1}\right)"),
        ("norm(x, 1)", r"\left\lVert x \right\rVert_{1}"),
        ("factorial(factorial(a))", r"\left(a!\right)!"),
        ("besselk(a, b)", r"K_{a}\left(b\right)"),
        ("x[0:5]", r"x_{1, \dots, 5}"),
    ],
)
def test_latex_keeps_the_meaning_and_makes_no_commands_of_names(formula, latex):
    assert to_latex(parse_term(formula)) == latex
