"""Show that a polynomial in w, cos(a*w) and sin(a*w) has no zero for w > 0.

Its exact Taylor series settles the sign next to 0, its leading coefficient does so far out, and
Taylor's theorem in ball arithmetic covers what lies between.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from flint import arb, arb_poly, fmpq, fmpq_poly

from kernelproof.budget import count_step
from kernelproof.formula import reals
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.poly import ZERO, Monomial, Poly, symbol, term
from kernelproof.logic.transforms.balls import constant_ball

COSINE, SINE = symbol("the cosine"), symbol("the sine")

# For each pair of powers of the cosine and the sine, a polynomial in w: exact, or of balls.
Rows = Mapping[tuple[int, int], Any]

_BITS = 256
_MOST_DEGREE = 80  # of the polynomial, and of its zero at 0
_EXTRA_TERMS = 10
_CELLS = 256  # of one turn, on which the leading coefficient is enclosed
_FARTHEST = 2**12
_LEAST_STEP = fmpq(1, 2**16)


def constant_sign(line: Line, f: Poly, rate: Fraction) -> int:
    """1 or -1 if f has that sign for all w > 0, and 0 if that is not shown.

    w is the line's variable, and `COSINE` and `SINE` are those of rate*w.
    """
    parts: dict[Monomial, dict[tuple[int, int], fmpq_poly]] = defaultdict(dict)
    for monomial, c in f.ordered:
        factors = dict(monomial)
        k, i, j = (factors.pop(atom, ZERO).whole for atom in (line.t, COSINE, SINE))
        if (
            k is None
            or i is None
            or j is None
            or not 0 <= min(k, i, j) <= max(k, i, j) <= _MOST_DEGREE
        ):
            return 0
        own = parts[tuple(factors.items())]
        own[i, j] = own.get((i, j), 0) + fmpq_poly([0] * k + [reals.rational(c)])
    a = reals.rational(rate)
    with reals.precision(_BITS):
        rows: dict[tuple[int, int], arb_poly] = defaultdict(arb_poly)
        for constant, own in parts.items():
            if not (value := constant_ball(term(constant))).is_finite():
                return 0
            for powers, polynomial in own.items():
                rows[powers] += arb_poly(polynomial) * value
        sign, end = _far_out(rows) if rows else (0, 0)
        if not sign:
            return 0
        order = min(_order_at_zero(own, a) for own in parts.values())
        signed = {powers: polynomial * sign for powers, polynomial in rows.items()}
        return sign if _is_positive_up_to(signed, a, order, end) else 0


def _far_out(rows: Rows) -> tuple[int, int]:
    """A sign, and the w from which the leading term makes it certain; or 0 and 0."""
    degree = max(polynomial.degree() for polynomial in rows.values())
    leads = []
    count_step(_CELLS * len(rows) / 10)
    for cell in range(_CELLS):
        sine, cosine = (arb(2 * cell + 1, 1) / _CELLS).sin_cos_pi()
        powers = (p[degree] * math.prod([cosine] * i + [sine] * j) for (i, j), p in rows.items())
        leads.append(sum(powers, arb(0)))
    sign = 1 if leads[0] > 0 else -1
    end = 1
    while end <= _FARTHEST:
        rest = sum(
            abs(p[k]) * arb(end) ** (k - degree) for p in rows.values() for k in range(degree)
        )
        if all(lead * sign > rest for lead in leads):
            return sign, end
        end *= 2
    return 0, 0


def _order_at_zero(rows: Rows, rate: fmpq) -> int:
    """How many Taylor coefficients are exactly 0."""
    series = _taylor(rows, fmpq_poly, fmpq(0), fmpq(1), fmpq(0), rate, _MOST_DEGREE)
    return next((k for k in range(_MOST_DEGREE) if series[k] != 0), _MOST_DEGREE)


def _is_positive_up_to(rows: Rows, rate: fmpq, order: int, end: int) -> bool:
    terms = order + _EXTRA_TERMS

    def series_at(w: arb) -> Any:
        sine, cosine = (w * rate).sin_cos()
        return _taylor(rows, arb_poly, w, cosine, sine, rate, terms + 1)

    start, step = fmpq(0), fmpq(1)
    while start < end:
        series, lowest = series_at(arb(start)), 0 if start else order
        if not series[lowest] > 0:
            return False
        while True:
            offset = arb(0).union(arb(step))
            remainder = series_at(start + offset)[terms]
            if arb_poly([*(series[k] for k in range(lowest, terms)), remainder])(offset) > 0:
                break
            if (step := step / 2) < _LEAST_STEP:
                return False
        start, step = start + step, step * 2
    return True


def _taylor(rows: Rows, ring: Any, w: Any, cosine: Any, sine: Any, rate: fmpq, terms: int) -> Any:
    """The first terms of the series around w, at which the waves have the given values."""
    count_step(len(rows) + terms / 10)
    cycle = cosine, -sine, -cosine, sine
    scales = [rate**k / math.factorial(k) for k in range(terms)]
    waves = [
        ring([cycle[(k - lag) % 4] * scale for k, scale in enumerate(scales)]) for lag in (0, 1)
    ]
    series = ring([])
    for (i, j), polynomial in rows.items():
        part = polynomial(ring([w, 1]))
        for wave in [waves[0]] * i + [waves[1]] * j:
            part = (part * wave).truncate(terms)
        series += part
    return series
