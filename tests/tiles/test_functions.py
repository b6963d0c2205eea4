import mpmath
import numpy as np
import pytest

from kernelproof.formula.claim import read_claim
from kernelproof.tiles.compiler import compile_formula
from kernelproof.tiles.gram import CompiledGram, FormulaGram
from kernelproof.tiles.workers import Workers

REALS = [np.float32, np.float64]
INF, NAN = np.inf, np.nan
AT_INFINITY = {  # the values at -inf and at inf
    "sin": (NAN, NAN),
    "cos": (NAN, NAN),
    "tan": (NAN, NAN),
    "sinc": (NAN, NAN),
    "asin": (NAN, NAN),
    "acos": (NAN, NAN),
    "atan": (-np.pi / 2, np.pi / 2),
    "sinh": (-INF, INF),
    "cosh": (INF, INF),
    "tanh": (-1, 1),
    "erf": (-1, 1),
    "erfc": (2, 0),
    "expm1": (-1, INF),
    "log": (NAN, INF),
    "log1p": (NAN, INF),
}


def compiled_values(name, arguments, real):
    x, z = np.ones((1, 1)), np.array(arguments, float)[:, None]
    expr = read_claim(f"{name}(x*z)", "R").formula
    program = compile_formula(expr, x, z, 0.0)
    plain = FormulaGram(expr, x, z, 0.0, Workers())
    values = np.empty((1, len(z)), real)
    gram = CompiledGram(program if real is np.float64 else program.rounded(), plain)
    gram.fill(np.arange(1), np.arange(len(z)), values)
    return values[0]


def arguments_for(real):
    limits, random = np.finfo(real), np.random.default_rng(0)
    quarter_turns = np.pi / 2 * np.round(np.geomspace(1, 1e7, 60))
    overflow = np.log(float(limits.max))
    sizes = np.concatenate(
        [
            np.geomspace(float(limits.smallest_subnormal), float(limits.max) / 2, 60),
            10 ** random.uniform(-3, 7, 100),
            random.uniform(0, 1, 100),
            random.uniform(0, 7, 100),
            random.uniform(7, 30, 20),
            1 - np.geomspace(float(limits.eps), 0.5, 20),
            quarter_turns,
            overflow + np.array([-0.4, -0.01, 0.01, 0.6, 0.7]),
            [0, 1],
        ]
    )
    return np.concatenate([sizes, -sizes]).astype(real)


def exact_value(name, argument):
    if name in ("sinh", "cosh", "tanh", "erf", "erfc", "expm1"):
        argument = np.clip(argument, -1000, 1000)  # beyond which floats see no change
    with mpmath.workprec(100):
        value = getattr(mpmath, name)(mpmath.mpf(float(argument)))
    return float(value.real) if value.imag == 0 and mpmath.isfinite(value) else NAN


@pytest.mark.parametrize("real", REALS)
@pytest.mark.parametrize("name", AT_INFINITY)
def test_a_function_is_within_a_few_units_in_the_last_place(name, real):
    arguments, limits = arguments_for(real), np.finfo(real)
    with np.errstate(over="ignore"):
        expected = np.array([exact_value(name, argument) for argument in arguments]).astype(real)
    underflow = 40 * limits.tiny if name == "erfc" else 8 * limits.smallest_subnormal
    values = compiled_values(name, arguments, real)
    np.testing.assert_allclose(values, expected, rtol=5 * limits.eps, atol=underflow)


@pytest.mark.parametrize("real", REALS)
@pytest.mark.parametrize("name", AT_INFINITY)
def test_a_function_has_its_limits_and_keeps_nan(name, real):
    values = compiled_values(name, [-INF, INF, NAN], real)
    np.testing.assert_array_equal(values, np.array([*AT_INFINITY[name], NAN], real))


@pytest.mark.parametrize("real", REALS)
@pytest.mark.parametrize("name", ["sin", "cos", "sinc", "tanh", "erf"])
def test_a_bounded_function_never_passes_one(name, real):
    arguments = np.concatenate([np.geomspace(1e-10, 40, 20_000), np.pi / 2 * np.arange(999)])
    values = compiled_values(name, arguments, real)
    assert abs(values).max() == 1
