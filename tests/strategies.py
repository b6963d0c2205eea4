"""Random formulas, and points at which to compare things about them."""

from fractions import Fraction

from hypothesis import strategies as st

from kernelproof.formula import reals, tree
from kernelproof.formula.exact import evaluate_exact

UNARY = ["neg", "abs", "sqrt", "exp", "log", "sin", "cos", "tanh", "cosh", "atan", "sign", "floor"]
UNARY += ["erfc", "asinh", "atanh", "acosh", "sigmoid", "relu", "frac", "ceil", "expi"]
EXPONENTS = [tree.number(Fraction(text)) for text in ("2", "3", "-1", "1/2", "3/2", "0", "-2")]
VALUES = [Fraction(text) for text in ("0", "1", "-1", "1/2", "2", "-3/2", "1/3", "4")]
A = tree.Param("a")


def _grow(children):
    binary = st.sampled_from(["+", "+", "*", "*", "/", "min", "max", "mod"])
    relation = st.sampled_from(sorted(tree.RELATIONS))
    return st.one_of(
        st.builds(tree.call, binary, children, children),
        st.builds(tree.subtract, children, children),
        st.builds(tree.call, st.sampled_from(UNARY), children),
        st.builds(tree.power, children, st.sampled_from([*EXPONENTS, A])),
        st.builds(lambda r, a, b, c, d: tree.Where((r,), (a, b), c, d), relation, *[children] * 4),
        st.builds(lambda n, u: tree.Reduce(n, (u,)), st.sampled_from(["sum", "norm"]), children),
    )


_leaves = st.sampled_from([tree.X, tree.Z, tree.X, tree.Z, A, tree.N, tree.ONE, tree.TWO, tree.PI])
scalars = st.recursive(_leaves, _grow, max_leaves=7).map(lambda u: tree.Reduce("sum", (u,)))


def settings_in(domain, rng, count=12):
    """(x, z, params), with zeros and ties among them."""
    values = [value for value in VALUES if domain.with_dimension(1).contains([value])]
    for _ in range(count):
        size = domain.dimension or rng.choice([1, 2, 3])
        x, z = (tuple(rng.choice(values) for _ in range(size)) for _ in range(2))
        yield x, z, {"a": rng.choice(VALUES)}


def enclosure(expr, x, z, params):
    """Rational bounds on the value, "undefined", or None if the balls cannot tell."""
    try:
        with reals.precision(200):
            return reals.bounds(evaluate_exact(expr, x, z, params))
    except reals.Undefined:
        return "undefined"
    except reals.Undecided:
        return None
