import numpy as np
import pytest

from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.parser import parse_term
from kernelproof.numeric.floats import gram_floats
from kernelproof.numeric.gradients import gram_with_derivatives, without_derivative

X, Z = np.random.default_rng(0).uniform(0.2, 0.6, (2, 4, 2))
_WITHOUT = {"+", "*", "/", "^", "neg", "gcd", "lcm", "binomial", "sign", "floor", "ceil"}
CALLS = [
    f"{name}({'3, ' * (function.arity - 1)}p*dot(x, z) + {int(name == 'acosh')})"
    for name, function in FUNCTIONS.items()
    if name not in _WITHOUT
]
OTHERS = [
    "norm(x - z, 1 + p)",
    "norm(p*x - z, inf)",
    "norm(p*x - z, 3)",
    "prod(p + x*z)",
    "sum(x - p)*sum(z)",
    "dot(x, [[p, 1], [1, 2]]@(p*z))",
    "sum((p*x)[1:])/(p + z[0])",
    "where(x[0] < z[0], p^2, min(p*x[1], z[1]))",
    "beta(p, x[0]) + mod(z[0] + 2, p)",
]


@pytest.mark.parametrize("text", CALLS + OTHERS)
def test_derivatives_match_finite_differences(text):
    formula = parse_term(text, 2)
    assert not without_derivative(formula)
    _, slope = gram_with_derivatives(formula, X, Z, {"p": 0.9}, [(tree.Param("p"), np.ones(1))])
    above, below = (gram_floats(formula, X, Z, {"p": 0.9 + step}) for step in (1e-6, -1e-6))
    assert np.isfinite(above).all()
    np.testing.assert_allclose(slope, (above - below) / 2e-6, rtol=1e-6, atol=1e-7)


def test_the_order_of_a_bessel_function_has_no_derivative():
    assert without_derivative(parse_term("besselk(v, l*norm(x - z))")) == {"v"}
