"""Where a form may change its sign: exactly if there is a closed form, and otherwise closely."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import numpy as np
from flint import acb

from kernelproof.formula import reals
from kernelproof.formula.interval import REALS
from kernelproof.logic.context import Context
from kernelproof.logic.ranges.signs import log_ratio
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.factoring import common_factor, factorise
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, Atom, Poly, TooLarge, constant, of
from kernelproof.logic.symbolic.powers import exponential, power
from kernelproof.logic.symbolic.signs import signs
from kernelproof.logic.transforms.balls import on_ball

_SCANNED = 48  # values
_HALVINGS = 44
_LARGEST_DENOMINATOR = 64
_BRACKET = 1000  # parts of 1


def factors_with(form: Poly, variable: Atom) -> list[Poly]:
    common, rest = common_factor(form)
    bases = [a.args[0] if a.kind in ("group", "abs", "sign") else of(a) for a, _ in common]
    found = [part for base in bases for part in _split(base, variable)]
    return [*found, *(p for p, _ in factorise(rest, fully=True)[1] if p.has(variable))]


def _split(base: Poly, variable: Atom) -> list[Poly]:
    if not base.has(variable):
        return []
    return [base] if base.atom else factors_with(base, variable)


def exact_roots(at: Context, form: Poly, variable: Atom) -> list[Poly]:
    """Of its factors of low degree, and where its cases part. Some may not be real."""
    found = [
        root for factor in factors_with(form, variable) for root in solved(at, factor, variable)
    ]
    found += [root for test in case_tests(form) for root in exact_roots(at, test, variable)]
    return list(dict.fromkeys(found))


def case_tests(form: Poly) -> Iterator[Poly]:
    for atom in form.walk():
        if atom.kind in ("abs", "sign", "where"):
            yield atom.args[0]
        elif atom.kind in ("min", "max"):
            yield atom.args[0] - atom.args[1]


def solved(at: Context, factor: Poly, variable: Atom) -> list[Poly]:
    line = Line(at, variable, REALS)
    match line.coefficients(factor):
        case [c, b]:
            return [-c * power(at, b, -ONE)]
        case [c, b, a] if 1 in signs(at, square := b * b - a * c * 4):
            root, half = power(at, square, HALF), power(at, a * 2, -ONE)
            return [(-b - root) * half, (-b + root) * half]
    terms = line.terms(factor)
    if len(terms) == 2 and () in terms:
        monomial = next(m for m in terms if m)
        value = -terms[()] * power(at, terms[monomial], -ONE)
        match monomial:
            case [(atom, e)] if atom == variable and not e.has(variable) and 1 in signs(at, value):
                root = power(at, value, power(at, e, -ONE))
                return [root, -root] if e.whole and e.whole % 2 == 0 else [root]
            case [(atom, e)] if atom.kind == "log" and e == ONE:
                return solved(at, atom.args[0] - exponential(at, value), variable)
    if (ratio := log_ratio(at, factor)) is not None and ratio.has(variable):
        return exact_roots(at, ratio, variable)
    return []


def close_roots(
    at: Context, form: Poly, variable: Atom, low: float, high: float
) -> Iterator[tuple[Poly, Poly]]:
    """Two numbers around each change of sign that is seen. They are equal if the root is simple."""
    for factor in factors_with(form, variable):
        values = _spread(low, high)
        found = [(v, sign) for v in values if (sign := _sign_at(factor, variable, v))]
        for (left, sign), (right, next_sign) in pairwise(found):
            if sign != next_sign:
                for _ in range(_HALVINGS):
                    middle = (left + right) / 2
                    is_left = _sign_at(factor, variable, middle) == sign
                    left, right = (middle, right) if is_left else (left, middle)
                yield _named(at, factor, variable, left)


def _named(at: Context, factor: Poly, variable: Atom, root: float) -> tuple[Poly, Poly]:
    simple = constant(Fraction(root).limit_denominator(_LARGEST_DENOMINATOR))
    is_near = math.isclose(simple.constant_term, root, abs_tol=1e-9)
    with suppress(TooLarge):
        if is_near and is_zero(at, rebuild(at, factor, {variable: simple})):
            return simple, simple
    below = math.floor(root * _BRACKET - 0.01)
    above = math.ceil(root * _BRACKET + 0.01)
    return constant(Fraction(below, _BRACKET)), constant(Fraction(above, _BRACKET))


def _spread(low: float, high: float) -> list[float]:
    shares = (1 - np.cos(np.linspace(0.01, math.pi - 0.01, _SCANNED))) / 2
    if math.isinf(low) and math.isinf(high):
        return list(np.sinh(10 * shares - 5))
    if math.isinf(low) or math.isinf(high):
        steps = np.geomspace(1e-3, 200, _SCANNED)
        return list(low + steps if math.isinf(high) else high - steps[::-1])
    return list(low + (high - low) * shares)


def _sign_at(form: Poly, variable: Atom, value: float) -> int:
    with reals.precision(192):
        ball = on_ball(form, {variable: acb(float(value))})
    return int(ball.real > 0) - int(ball.real < 0) if ball.is_finite() else 0
