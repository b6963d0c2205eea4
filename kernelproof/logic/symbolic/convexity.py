"""Moment generating functions: mixtures of exp(s*t) over real s, on an open interval of t.

They are the continuous f for which f(a + b) is a kernel (Bernstein, Widder). The class is closed
under sums and products. It holds exp(g) if it holds g'', as g(a + b) is then a double integral of
g'' plus functions of one point. It holds u^-p for u > 0 and p >= 0 if it holds -u'', as u(a + b) is
then CND.
"""

from collections.abc import Iterator
from fractions import Fraction

from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.poly import Atom, Factor, Monomial, Poly, of
from kernelproof.logic.symbolic.powers import logarithm
from kernelproof.logic.symbolic.signs import is_integer, is_nonnegative, is_positive

_MAX_DEPTH = 3
_MAX_MULTIPLE = 4
# All their zeros are real, so minus the second derivative of their log is a sum of (t - r)^-2.
_REAL_ROOTED = ("cos", "sin", "sinc")


def is_moment_function(line: Line, f: Poly, depth: int = _MAX_DEPTH) -> bool:
    try:
        return all(
            is_nonnegative(line.at, c) and _product_holds(line, monomial, depth)
            for monomial, c in line.terms(f).items()
        )
    except NotSmooth:
        return False


def _product_holds(line: Line, monomial: Monomial, depth: int) -> bool:
    gammas = [factor for factor in monomial if factor[0].kind == "gamma"]
    others = (factor for factor in monomial if factor not in gammas)
    return _gammas_hold(line, gammas) and all(_factor_holds(line, f, depth) for f in others)


def _factor_holds(line: Line, factor: Factor, depth: int) -> bool:
    at, (atom, exponent) = line.at, factor
    base = of(atom)

    def bends_up(g: Poly) -> bool:
        return depth > 0 and is_moment_function(
            line, line.derivative(line.derivative(g)), depth - 1
        )

    if exponent.has(line.t):
        return is_positive(at, base) and bends_up(exponent * logarithm(at, base))
    is_affine = bool(atom.args) and line.varies_in_last(atom) and bool(_slope(line, atom.args[-1]))
    if is_positive(at, base) and is_nonnegative(at, -exponent):
        return (is_affine and atom.kind in _REAL_ROOTED) or bends_up(-base)
    is_whole = is_integer(at, exponent) and is_nonnegative(at, exponent)
    return is_affine and is_whole and _has_a_density(line, atom)


def _has_a_density(line: Line, atom: Atom) -> bool:
    """Those of two points, of an arcsine law and of a beta law; and besselk's integral."""
    match atom.kind, atom.args:
        case "besseli", (order, _):
            return not order
        case "hyp1f1", (a, b, _):
            return is_nonnegative(line.at, a) and is_nonnegative(line.at, b - a)
    return atom.kind in ("cosh", "besselk")


def _gammas_hold(line: Line, gammas: list[Factor]) -> bool:
    """(log gamma(u))'' is the sum of (u + k)^-2 over k >= 0. So each gamma(v) below the line needs
    a gamma(u) above it, with v - u a constant that is not negative."""
    at = line.at
    for atom, exponent in gammas:
        if exponent.has(line.t) or not _slope(line, atom.args[0]):
            return False
    parts = [(atom.args[0], exponent) for atom, exponent in gammas]
    below = [(v, -exponent) for v, exponent in parts if not is_nonnegative(at, exponent)]
    above = [
        (piece, exponent)
        for u, exponent in parts
        if is_nonnegative(at, exponent)
        for piece in _pieces(line, u, [v for v, _ in below])
    ]
    while below:
        v, wanted = below.pop()
        nearer = [(u, p) for u, p in above if not (v - u).has(line.t) and is_nonnegative(at, v - u)]
        if not nearer or not is_nonnegative(at, wanted):
            return False
        u, held = max(nearer, key=lambda part: part[0].constant_term)
        above.remove((u, held))
        if not is_nonnegative(at, held - wanted):
            below.append((v, wanted - held))
        elif held != wanted:
            above.append((u, held - wanted))
    return True


def _pieces(line: Line, u: Poly, others: list[Poly]) -> Iterator[Poly]:
    """gamma(u) is an exponential times the product of gamma((u + j)/m) over 0 <= j < m (Gauss)."""
    slopes = [_slope(line, v) for v in others]
    multiples = range(_MAX_MULTIPLE, 1, -1)
    m = next((m for m in multiples if _slope(line, u * Fraction(1, m)) in slopes), 1)
    return ((u + j) * Fraction(1, m) for j in range(m))


def _slope(line: Line, u: Poly) -> Poly | None:
    match line.coefficients(u):
        case [_, slope]:
            return slope
    return None
