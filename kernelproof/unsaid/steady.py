"""A formula with a limit where x = z, rewritten so that floats keep their digits near there.

(1 - cos(r))/r^2 is 0 in floats at r = 1e-9. Its series takes over wherever it is exact to rounding.
"""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import numpy as np

from kernelproof.budget import EXHAUSTION, Budget, uncounted
from kernelproof.errors import InputError
from kernelproof.formula import reals, tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.domain import Domain
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.tree import Expr
from kernelproof.logic.symbolic.normal import context_of
from kernelproof.logic.symbolic.poly import ZERO, TooLarge
from kernelproof.numeric.accuracy import accurate
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.prove.trees import Writer, raised
from kernelproof.unsaid.diagonal import LAG, Approach, approaches, lacks_value
from kernelproof.unsaid.expansion import Expander
from kernelproof.unsaid.series import NoExpansion, Series

_WORK = 200_000
_MAX_SIZE = 500  # nodes
_WIDTH = 20  # of a series with fixed coefficients
_MOVING_WIDTH = 8  # of one whose coefficients are formulas in x, which grow quickly
_TOLERANCE = 2e-15
_DIRECT_TOLERANCE = 1e-14  # a formula that is this accurate is left alone
_GAPS = [Fraction(2) ** k for k in (-1000, -500, -300, -100, -60, *range(-40, 20))]
_BITS = 200
_REACH = 100  # a series in x and the lag is trusted for lags up to (1 + |x|)/this
_GAP = tree.Param("t")


@lru_cache(maxsize=256)
@uncounted
def steadied(formula: Expr, domain: Domain) -> Expr:
    """The same function on `domain` up to rounding, with the respellings of `accurate` too."""

    def change(node: Expr) -> Expr:
        if isinstance(node, tree.Where) and node.relations == ("==",):
            with suppress(*EXHAUSTION, TooLarge, InputError):
                near = _near_diagonal(node.otherwise, domain)
                return node.with_children([*node.operands, node.then, near])
        return node

    has_cases = any(isinstance(node, tree.Where) for node in tree.walk(formula))
    return accurate(tree.rewrite(formula, change) if has_cases else formula, domain)


def _near_diagonal(expr: Expr, domain: Domain) -> Expr:
    if domain.dimension:
        expr = tree.substitute(expr, {tree.N: tree.number(domain.dimension)})
    is_open = any(isinstance(n, tree.Opaque | tree.Param) or n == tree.N for n in tree.walk(expr))
    at = context_of(domain, Assumptions(), Budget(_WORK))
    if is_open or expr.size > _MAX_SIZE or not lacks_value(at, expr):
        return expr
    for approach in approaches(at, expr):
        with suppress(NoExpansion):
            profile = tree.substitute(approach.formula, {approach.gap: _GAP})
            if profile.inputs:
                return _with_moving_series(approach, Expander(at, _MOVING_WIDTH))
            return _with_series(approach, profile, Expander(at, _WIDTH))
    return expr


def _with_series(approach: Approach, profile: Expr, expander: Expander) -> Expr:
    """Each side has its own series, up to where ball arithmetic last confirms it."""
    result = approach.formula
    is_product = not any(_may_cancel(node) for node in tree.walk(profile))
    if is_product and "besselk" in (getattr(node, "name", "") for node in tree.walk(profile)):
        return result  # Matérn's function loses nothing, and is slow in ball arithmetic
    for side in sorted(approach.sides):
        exact = [_exact(profile, side * gap) for gap in _GAPS]
        if _agrees_up_to(profile, side, exact, _DIRECT_TOLERANCE) >= 1:
            continue
        series = _written(approach.series(expander, side), Writer(expander.at, {}))
        size = approach.gap if side > 0 else tree.negate(approach.gap)
        if end := _agrees_up_to(series, 1, exact, _TOLERANCE):
            bounds = tree.ZERO, size, tree.number(end)
            result = tree.Where(("<", "<="), bounds, tree.substitute(series, {_GAP: size}), result)
    return result


def _may_cancel(node: Expr) -> bool:
    return (
        isinstance(node, tree.Call) and node.name in ("+", "log") and "t" in tree.parameters(node)
    )


def _exact(profile: Expr, gap: Fraction) -> float:
    origin = [Fraction(0)]
    bits = _BITS + 10 * gap.denominator.bit_length()  # for ten orders of cancellation
    with suppress(reals.Undefined, reals.Undecided, OverflowError), reals.precision(bits):
        low, high = map(float, reals.bounds(evaluate_exact(profile, origin, origin, {"t": gap})))
        return low if low == high or abs(high - low) < _TOLERANCE * abs(low) else np.nan
    return np.nan


def _agrees_up_to(formula: Expr, side: int, exact: list[float], tolerance: float) -> Fraction:
    """The last gap before its floats first go wrong. One without an exact value is passed over."""
    origin, gaps = np.zeros(1), side * np.array(_GAPS, dtype=float)
    errors = abs(evaluate_floats(formula, origin, origin, {"t": gaps}) - exact)
    last = Fraction(0)
    for gap, error, value in zip(_GAPS, errors, exact, strict=True):
        if not np.isnan(value):
            if not error <= tolerance * abs(value):
                break
            last = gap
    return last


def _written(series: Series, write: Writer) -> Expr:
    """By Horner's rule, which keeps high powers of a tiny gap in the range of floats."""
    if series.shift or not series.terms:
        raise NoExpansion
    result, above = None, Fraction(0)
    for exponent in sorted({exponent for exponent, _ in series.terms}, reverse=True):
        parts = [
            tree.multiply(write(c), *[tree.call("log", _GAP)] * logs)
            for (own, logs), c in series.terms.items()
            if own == exponent
        ]
        if result is not None:
            parts.append(tree.multiply(raised(_GAP, tree.number(above - exponent)), result))
        result, above = tree.add(*parts), exponent
    assert result is not None
    return tree.multiply(result, raised(_GAP, tree.number(above))) if above else result


def _with_moving_series(approach: Approach, expander: Expander) -> Expr:
    """For a divided difference. The last terms at x say how far the series reaches from x."""
    series, mirrored = approach.series(expander, 1), approach.series(expander, -1)
    count = int(min(series.order, _MOVING_WIDTH))
    terms = [series.terms.get((Fraction(k), 0), ZERO) for k in range(count)]
    is_smooth = all(
        mirrored.terms.get((Fraction(k), 0), ZERO) == c * (-1) ** k for k, c in enumerate(terms)
    )
    if (
        count < 4
        or not is_smooth
        or series.shift
        or any(k or e % 1 or e < 0 for e, k in series.terms)
    ):
        raise NoExpansion
    first, *later = map(Writer(expander.at, {}), terms)
    allowed = tree.add(tree.multiply(_number(_TOLERANCE), _size(first)), _number(1e-300))
    steepness = [
        tree.power(tree.divide(_size(later[k - 1]), allowed), tree.number(Fraction(1, k)))
        for k in (count - 2, count - 1)
    ]
    least = tree.divide(tree.number(_REACH), tree.add(tree.ONE, _size(tree.X)))
    reach = tree.divide(tree.ONE, tree.add(least, *steepness))
    # In units of the reach, every coefficient is of a moderate size, even for float32.
    result: Expr = tree.ZERO
    for k, c in reversed(list(enumerate([first, *later]))):
        scaled = tree.multiply(c, tree.power(reach, tree.number(k)))
        result = tree.add(scaled, tree.multiply(tree.divide(LAG, reach), result))
    return tree.Where(("<",), (_size(LAG), reach), result, approach.formula)


def _size(expr: Expr) -> Expr:
    return tree.call("abs", expr)


def _number(value: float) -> Expr:
    return tree.number(Fraction(str(value)))
