"""Exact Fourier transforms of piecewise sums of terms t^k*exp(a*t)*cos(b*t + c).

Such a function solves L(d/dt)f = 0 on each piece, for an even polynomial L. So integration by parts
gives L(i*w) times its transform from the jumps of its derivatives alone.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from kernelproof.formula.interval import POSITIVE, End, Interval, is_infinite
from kernelproof.logic.context import Context, Guard
from kernelproof.logic.defined import need
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.identity import as_single_angles, by_definitions
from kernelproof.logic.symbolic.normal import apply, rebuild
from kernelproof.logic.symbolic.poly import ONE, ZERO, Monomial, Poly, constant, of, term, total
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import is_positive, signs
from kernelproof.logic.transforms.pieces import Piece

FREQUENCY = forms.symbol("the frequency")
FORM = "the profile is made of powers, exponentials and waves"

_MOST_ORDER = 40  # of L


@dataclass(frozen=True)
class Term:
    """t^degree*exp(rate*t), times a constant and perhaps a `wave` of this frequency."""

    degree: int
    rate: Poly
    wave: str
    frequency: Poly
    phase: Poly


@dataclass(frozen=True)
class Transform:
    """`top` over the product of these powers, at each `FREQUENCY` where that is not 0.

    Those that are left out are finitely many, and the transform is continuous.
    """

    at: Context
    top: Poly
    bottom: dict[Poly, int]

    @property
    def line(self) -> Line:
        guards = (Guard(base, nonzero=True) for base in self.bottom)
        return Line(self.at.given(*guards), FREQUENCY, POSITIVE)

    @property
    def form(self) -> Poly:
        return self.top * forms.product(base**-k for base, k in self.bottom.items())

    def at_zero(self) -> Poly:
        """By l'Hôpital's rule."""
        line = Line(self.at, FREQUENCY, POSITIVE)
        top, bottom = self.top, forms.product(base**k for base, k in self.bottom.items())
        while not (divisor := rebuild(self.at, bottom, {FREQUENCY: ZERO})):
            top, bottom = line.derivative(top), line.derivative(bottom)
        need(0 not in signs(self.at, divisor), "no rate or frequency of the profile can be 0")
        return rebuild(self.at, top, {FREQUENCY: ZERO}) * power(self.at, divisor, -ONE)


def in_terms(piece: Piece) -> Piece:
    """With hyperbolic functions as exponentials, and with no products of waves."""
    at = piece.line.at
    return replace(piece, form=as_single_angles(at, by_definitions(at, piece.form)))


def read_term(line: Line, monomial: Monomial) -> Term:
    factors = dict(monomial)
    degree = factors.pop(line.t, ZERO).whole
    rate = linear(line, factors.pop(forms.E, ZERO))[1]
    wave = term(factors.items()).atom
    need(
        degree is not None and (not factors or (wave is not None and wave.kind in ("sin", "cos"))),
        FORM,
    )
    phase, frequency = linear(line, wave.args[0] if wave else ZERO)
    return Term(degree or 0, rate, wave.kind if wave else "", frequency, phase)


def linear(line: Line, form: Poly) -> tuple[Poly, Poly]:
    """(a, b) for a + b*t."""
    coefficients = line.coefficients(form) or []
    need(0 < len(coefficients) <= 2, FORM)
    return coefficients[0], total(coefficients[1:])


def radial_transform(pieces: Sequence[Piece], dimension: int) -> tuple[Line, Poly]:
    """A positive multiple of the transform of f(norm(h)) in an odd dimension."""
    if dimension > 1:  # in three, it is the sine transform of t*f(t), over the frequency
        pieces = [replace(piece, form=piece.form * of(piece.line.t)) for piece in pieces]
    transform = half_line_transform(pieces, is_sine=dimension > 1)
    line, form = transform.line, transform.form
    if dimension > 1:
        form *= of(FREQUENCY) ** -1
    for _ in range(3, dimension, 2):
        form = Piece(line, form).descended().form
    return line, form


def half_line_transform(pieces: Sequence[Piece], is_sine: bool = False) -> Transform:
    """The integral over the pieces of f(t)*cos(w*t), or of f(t)*sin(w*t)."""
    pieces = [in_terms(piece) for piece in pieces]
    at, w = pieces[0].line.outer, of(FREQUENCY)
    bottom = _annihilator(pieces)
    need(sum(bottom.values()) <= _MOST_ORDER // 2, "the profile has few enough terms")
    line = Line(at, FREQUENCY, POSITIVE)
    whole = line.coefficients(forms.product(base**k for base, k in bottom.items())) or []
    need(0 < len(whole) <= _MOST_ORDER + 1, "the profile has few enough terms")
    # The derivative of order j is weighted by the terms of L(i*w) above that order, over
    # (i*w)^(j+1). That is real for odd j, and i times what is listed here for even j.
    weights = [
        total(c * w**k for k, c in enumerate(whole[j + 1 :])) * (-1) ** (j // 2 + 1)
        for j in range(len(whole) - 1)
    ]
    top = []
    for (end, j), jump in _jumps(pieces, len(weights)).items():
        name = "cos" if j % 2 != is_sine else "sin"
        sign = -1 if is_sine and name == "cos" else 1
        top.append(jump * sign * apply(at, name, [w * end]) * weights[j])
    return Transform(at, total(top), bottom)


def _jumps(pieces: Sequence[Piece], orders: int) -> dict[tuple[Fraction, int], Poly]:
    """By place and by the order of the derivative. Beside the pieces the function is 0."""
    jumps: dict[tuple[Fraction, int], Poly] = {}
    for piece in pieces:
        line = piece.line
        for j in range(orders):
            for side, end in ((1, line.interval.low), (-1, line.interval.high)):
                if not is_infinite(end):
                    value = rebuild(line.outer, piece.form, {line.t: constant(Fraction(end))})
                    jumps[Fraction(end), j] = jumps.get((Fraction(end), j), ZERO) + value * side
            piece = piece.slope()
    return {place: jump for place, jump in jumps.items() if jump}


def _annihilator(pieces: Sequence[Piece]) -> dict[Poly, int]:
    """The factors of L(i*w), each with its multiplicity."""
    square, found = of(FREQUENCY) ** 2, dict[Poly, int]()
    for piece in pieces:
        for monomial in piece.line.terms(piece.form):
            own = read_term(piece.line, monomial)
            need(own.degree >= 0, FORM)
            if is_infinite(piece.line.interval.high):
                need(is_positive(piece.line.outer, -own.rate), "the profile decays exponentially")
            a, b = own.rate**2, own.frequency**2
            base = (square + a - b) ** 2 + a * b * 4 if a and b else square + a - b
            count = own.degree + 1 if a or b else own.degree // 2 + 1
            found[base] = max(found.get(base, 0), count)
    return found


def series_coefficients(pieces: Sequence[Piece], order: int) -> Iterator[tuple[Line, Poly]]:
    """Positive multiples of the coefficients of f(angle/pi) on the sphere in R^(2*order + 2).

    The pieces cover (0, 1). The first coefficient stands alone. Each later form is a function of
    the degree, and holds for one class of degrees, on which the transform's waves are constant.
    """
    transform, pi = half_line_transform(pieces), of(forms.PI)
    period = 2 * math.lcm(*(Fraction(piece.line.interval.high).denominator for piece in pieces))
    need(period <= 12, "the breaks are simple fractions of the last")
    at, form = transform.at, transform.form
    degrees = Line(at, FREQUENCY, Interval(1))
    for base in transform.bottom:
        scaled = rebuild(degrees.at, base, {FREQUENCY: of(FREQUENCY) * pi})
        need(0 not in signs(degrees.at, scaled), "the profile has no wave that fits the period")
    waves = [
        atom for atom in form.atoms() if atom.kind in ("sin", "cos") and of(atom).has(FREQUENCY)
    ]

    def coefficient(level: int, first: int, n: Poly) -> Poly:
        if level:  # sin^2 times a Gegenbauer polynomial is a difference of two of the lower index
            near, far = (coefficient(level - 1, first + k, n + k) for k in (0, 2))
            if level == 1:
                return near - far
            both = (n + 2 * level - 2) * (n + 2 * level - 1) * near - (n + 1) * (n + 2) * far
            # The next level subtracts two of these, so their multiples must not depend on n.
            return both if level == order else both * (n + level) ** -1
        if not first:
            return transform.at_zero()
        values = {atom: rebuild(at, of(atom), {FREQUENCY: pi * first}) for atom in waves}
        return rebuild(degrees.at, form, {**values, FREQUENCY: n * pi})

    yield degrees, coefficient(order, 0, ZERO)
    for first in range(1, period + 1):
        yield degrees.on(Interval(first)), coefficient(order, first, of(FREQUENCY))


def band_density(piece: Piece) -> list[Piece]:
    """p, for f(t) = the integral of p(w)*cos(w*t) over w > 0. f must have a limit at 0.

    The transform of max(b - w, 0)^(k-1)/(k-1)! is cos(b*t - k*pi/2)/t^k, less negative powers of
    t. Once every wave is matched, what is left of those powers is bounded, and so is 0.
    """
    line, w = piece.line, of(FREQUENCY)
    bands: dict[Fraction, Poly] = {}
    for monomial, c in line.terms(in_terms(piece).form).items():
        own = read_term(line, monomial)
        k, edge = -own.degree, own.frequency.value
        fits = own.wave in ("", "sin" if k % 2 else "cos") and not own.rate and not own.phase
        condition = "the profile is made of sines over odd powers and cosines over even ones"
        need(fits and 0 < k <= _MOST_ORDER and edge is not None and edge >= 0, condition)
        if edge:
            share = Fraction((-1) ** (k // 2), math.factorial(k - 1))
            bands[edge] = bands.get(edge, ZERO) + c * (-w + edge) ** (k - 1) * share
    edges: list[End] = [Fraction(0), *sorted(bands), math.inf]
    return [
        Piece(
            Line(line.outer, FREQUENCY, Interval(low, high, True, True)),
            total(band for edge, band in bands.items() if edge > low),
        )
        for low, high in pairwise(edges)
    ]
