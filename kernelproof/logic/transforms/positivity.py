"""Signs of the functions that exact transforms give. True is certain; False is only "not shown"."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from kernelproof.formula.interval import POSITIVE, Interval, is_infinite
from kernelproof.formula.tree import RELATIONS
from kernelproof.logic.context import Context
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.factoring import collect, common_factor, factorise
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import ONE, PI, ZERO, Atom, Poly, of, product, term, total
from kernelproof.logic.symbolic.signs import enclosure, is_nonnegative, signs
from kernelproof.logic.symbolic.univariate import is_nonnegative_polynomial
from kernelproof.logic.transforms.oscillation import COSINE, SINE, constant_sign

_KEPT_BY_POWERS = (Interval(0, 1, True, True), Interval(1, low_open=True), POSITIVE)
_MOST_HARMONICS = 12
_MOST_CORNER_PARAMETERS = 3


def is_never_negative(line: Line, f: Poly, corners: int = _MOST_CORNER_PARAMETERS) -> bool:
    """Wherever f has a value on the line, for all admitted values of the parameters."""
    if not f.has(line.t):
        return is_not_negative(line.outer, f)
    common, rest = _without_denominators(line.at, f)
    core = common * rest
    degree = math.lcm(*((e.value or 1).denominator for atom, e in core.factors() if atom == line.t))
    if degree > 1 and line.interval in _KEPT_BY_POWERS:
        core = rebuild(line.at, core, {line.t: of(line.t) ** degree})
    if any(atom.kind in ("sin", "cos") and of(atom).has(line.t) for atom in core.atoms()):
        holds = _with_waves(line, core)
    else:
        holds = _as_polynomial(line, _odd_part(line.at, core))
    if holds or (corners and _at_corners(line, core, corners - 1)):
        return True
    return line.coefficients(core) is None and line.is_nonnegative(f)


def is_not_negative(at: Context, value: Poly) -> bool:
    """For a constant, which may depend on the parameters."""
    if is_nonnegative(at, value):
        return True
    core = _odd_part(at, product(_without_denominators(at, value)))
    if is_nonnegative(at, core):
        return True
    match core.atoms():
        case [atom] if coefficients := Line(at, atom, POSITIVE).coefficients(core):
            values = [c.value for c in coefficients if c.value is not None]
            is_rational = len(values) == len(coefficients)
            if is_rational and is_nonnegative_polynomial(values, enclosure(at, of(atom))):
                return True
    return is_zero(at, value) or _on_both_sides(at, core)


def _on_both_sides(at: Context, value: Poly) -> bool:
    """An assumption on abs(u) says one thing where u >= 0, and another where u <= 0."""
    for guard in at.guards:
        for atom in guard.poly.atoms():
            if atom.kind == "abs" and not atom.inputs:
                sides = (at.given_signs(atom.args[0] * s, RELATIONS[">="]) for s in (1, -1))
                return all(
                    is_nonnegative(
                        side.given(replace(guard, poly=rebuild(side, guard.poly))), value
                    )
                    for side in sides
                )
    return False


def _without_denominators(at: Context, f: Poly) -> tuple[Poly, Poly]:
    """Two forms, such that f is their product times something that is never negative."""
    common, rest = common_factor(f)
    doubtful = [factor for factor in common if not is_nonnegative(at, term([factor]))]
    return term([(a, e if e.whole is None else ONE * (e.whole % 2)) for a, e in doubtful]), rest


def _odd_part(at: Context, f: Poly) -> Poly:
    """f without its squares, and without the factors whose sign is known."""
    content, factors = factorise(f, fully=True)
    core = ONE * content
    for base, multiplicity in factors:
        if multiplicity % 2:
            possible = signs(at, base)
            core *= 1 if -1 not in possible else -1 if 1 not in possible else base
    return core


def _as_polynomial(line: Line, f: Poly) -> bool:
    at, low, high = line.outer, line.interval.low, line.interval.high
    coefficients = line.coefficients(f)
    if coefficients is None or is_infinite(low):
        return False
    values = [c.value for c in coefficients if c.value is not None]
    if len(values) == len(coefficients):
        return is_nonnegative_polynomial(values, line.interval)
    if low >= 0 and not any(coefficients[1::2]):
        coefficients, low, high = coefficients[::2], low**2, high**2
    # The same signs for u > 0, at t = low + u or at t = (low + high*u)/(1 + u).
    u, degree, line = of(line.t), len(coefficients) - 1, line.on(POSITIVE)
    if is_infinite(high):
        top, bottom = u + Fraction(low), ONE
    else:
        top, bottom = u * Fraction(high) + Fraction(low), u + 1
    moved = total(c * top**k * bottom ** (degree - k) for k, c in enumerate(coefficients))
    coefficients = line.coefficients(moved)
    if coefficients is None:
        return False
    if all(is_not_negative(at, c) for c in coefficients):
        return True
    match coefficients:
        case [c, b, a] if all(is_not_negative(at, each) for each in (a, c, a * c * 4 - b * b)):
            return True
    return constant_sign(line, moved, Fraction(0)) > 0


def _with_waves(line: Line, f: Poly) -> bool:
    """For polynomials times waves whose frequencies are rational.

    In the cosine and sine of a common half angle it is a homogeneous polynomial. Factoring that
    sets apart the squares, whose double zeros no ball arithmetic could pass.
    """
    parts = []
    for monomial, c in collect(
        f, lambda factor: line.varies(factor) and factor[0] != line.t
    ).items():
        atom = term(monomial).atom
        is_wave = atom is not None and atom.kind in ("sin", "cos")
        rate = (atom.args[0] * of(line.t) ** -1).value if atom and is_wave else None
        if monomial and (rate is None or rate < 0):
            return False
        parts.append((rate or Fraction(0), bool(atom and atom.kind == "sin"), c))
    step = reduce(_gcd, (rate for rate, _, _ in parts))
    most = int(max(rate for rate, _, _ in parts) / step)
    if most > _MOST_HARMONICS or line.interval.low < 0:
        return False
    cosine, sine = of(COSINE), of(SINE)
    turns, one = [(ONE, ZERO)], cosine**2 + sine**2
    for _ in range(2 * most):
        real, imaginary = turns[-1]
        turns.append((real * cosine - imaginary * sine, real * sine + imaginary * cosine))
    content, factors = factorise(
        total(
            c * turns[2 * int(rate / step)][is_sine] * one ** (most - int(rate / step))
            for rate, is_sine, c in parts
        ),
        fully=True,
    )
    rest = ONE * content
    for base, multiplicity in factors:
        if multiplicity % 2 and base != one:
            has_waves = base.has(COSINE) or base.has(SINE)
            if has_waves and not (sign := constant_sign(line, base, step / 2)):
                return False
            rest *= sign if has_waves else base
    return _as_polynomial(line, _odd_part(line.at, rest))


def _at_corners(line: Line, f: Poly, corners: int) -> bool:
    """What is linear in a parameter is least at an end of that parameter's range."""
    for atom in f.atoms():
        if atom.kind == "symbol" and atom not in (line.t, PI) and _is_linear(f, atom):
            bounds = enclosure(line.outer, of(atom))
            parts = collect(f, ((atom, ONE),).__contains__)
            slope, offset = parts[((atom, ONE),)], parts.get((), ZERO)
            ends = [
                slope * side if is_infinite(end) else offset + slope * Fraction(end)
                for side, end in ((-1, bounds.low), (1, bounds.high))
            ]
            if not (is_infinite(bounds.low) and is_infinite(bounds.high)):
                return all(is_never_negative(line, end, corners) for end in ends)
    return False


def _is_linear(f: Poly, symbol: Atom) -> bool:
    return all(
        exponent == ONE if atom == symbol else not (of(atom).has(symbol) or exponent.has(symbol))
        for atom, exponent in f.factors()
    )


def _gcd(a: Fraction, b: Fraction) -> Fraction:
    return Fraction(math.gcd(a.numerator, b.numerator), math.lcm(a.denominator, b.denominator))
