"""The sign of a constant for all values of one parameter in a span, up to exact ends."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from itertools import product

from flint import acb, arb

from kernelproof.errors import EvidenceError
from kernelproof.formula import reals
from kernelproof.formula.caching import cached_property
from kernelproof.formula.interval import REALS, Interval, is_infinite
from kernelproof.logic.context import ANY_SIGN, Context, Guard, Signs
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.factoring import common_factor, factorise
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import Atom, Poly, constant, of, term
from kernelproof.logic.symbolic.powers import logarithm
from kernelproof.logic.symbolic.signs import enclosure, is_positive, signs
from kernelproof.logic.transforms.balls import on_ball

_DERIVATIVES = 3
_HALVINGS = 4  # towards an end at which the value may be 0
_MOST_BALLS = 300
_BITS = 192


class Doubt(EvidenceError):
    """The sign of `form` is needed, and may change inside the span."""

    def __init__(self, form: Poly) -> None:
        super().__init__("a sign is not shown to be the same for the whole piece")
        self.form = form


def log_ratio(at: Context, form: Poly) -> Poly | None:
    """log(u) - log(v), which has the same sign, if the form is u - v for two positive products."""
    if len(form.terms) == 2 and any(e.value is None for _, e in form.factors()):
        v, u = (term(m, c) for m, c in sorted(form.ordered, key=lambda item: item[1]))
        if is_positive(at, u) and is_positive(at, -v):
            return logarithm(at, u) - logarithm(at, -v)
    return None


@dataclass(frozen=True)
class Stretch:
    """`variable` runs over all real numbers between two ends. `outer` knows nothing of it."""

    outer: Context
    variable: Atom
    low: Poly | None
    high: Poly | None
    closed: tuple[bool, bool]
    _known: dict[Poly, Signs] = field(default_factory=dict, init=False)

    @cached_property
    def hull(self) -> Interval:
        low, high = (REALS if e is None else enclosure(self.outer, e) for e in self._ends)
        return Interval(low.low, high.high, not self.closed[0], not self.closed[1])

    @cached_property
    def at(self) -> Context:
        guards = [
            Guard.of_signs(of(self.variable) - end, frozenset([side, 0] if is_closed else [side]))
            for end, side, is_closed in zip(self._ends, (1, -1), self.closed, strict=True)
            if end is not None
        ]
        return self.outer.given(*guards, Guard(of(self.variable), self.hull))

    @property
    def _ends(self) -> tuple[Poly | None, Poly | None]:
        return self.low, self.high

    def signs(self, form: Poly) -> Signs:
        """Those that it may have, given that it has a value."""
        if form not in self._known:
            self._known[form] = self._signs(form, _DERIVATIVES, _HALVINGS)
        return self._known[form]

    def _signs(self, form: Poly, derivatives: int, halvings: int) -> Signs:
        possible = signs(self.at, form)
        if len(possible) <= 1:
            return possible
        common, rest = common_factor(form)
        content, factors = factorise(rest, fully=True)
        if common or sum(k for _, k in factors) > 1:
            found = [signs(self.at, term([factor], 1)) for factor in common]
            found += [self._signs(p, derivatives, halvings) for p, k in factors for _ in range(k)]
            return possible & reduce(_times, found, signs(self.at, constant(content)))
        if (ratio := log_ratio(self.at, form)) is not None and derivatives:
            return possible & self._signs(ratio, derivatives - 1, halvings)
        if is_zero(self.at, form):
            return frozenset([0])
        if not form.has(self.variable) or self._changes_sign(form):
            return possible
        if derivatives:
            possible &= self._by_slope(form, derivatives - 1)
        if len(possible) > 1:
            possible &= self._by_balls(form)
        if {-1, 1} <= possible and halvings and (middle := self._middle()) is not None:
            left = replace(self, high=constant(middle), closed=(self.closed[0], True))
            right = replace(self, low=constant(middle), closed=(True, self.closed[1]))
            first = left._signs(form, derivatives, halvings - 1)
            if len(first) < len(ANY_SIGN):
                possible &= first | right._signs(form, derivatives, halvings - 1)
        return possible

    def _by_slope(self, form: Poly, derivatives: int) -> Signs:
        """By the mean value theorem, from an end up to which the form is analytic."""
        possible = ANY_SIGN
        for side, end in enumerate(self._ends):
            if end is None:
                continue
            closed = (self.closed[0] or side == 0, self.closed[1] or side == 1)
            try:
                slope = Line(replace(self, closed=closed).at, self.variable, REALS).derivative(form)
            except NotSmooth:
                continue
            inside = replace(self, closed=(False, False))
            change = inside._signs(slope * (1 - 2 * side), derivatives, 0)
            value = rebuild(self.outer, form, {self.variable: end})
            start = frozenset([0]) if is_zero(self.outer, value) else signs(self.outer, value)
            if not {-1, 1} <= start | change:
                beyond = frozenset(a or b for a, b in product(start, change))
                possible &= beyond | start if self.closed[side] else beyond
        return possible

    def _by_balls(self, form: Poly) -> Signs:
        if is_infinite(self.hull.low) or is_infinite(self.hull.high):
            return ANY_SIGN
        try:
            slope = Line(self.outer, self.variable, self._closed_hull).derivative(form)
        except NotSmooth:
            slope = None
        pending = [(Fraction(self.hull.low), Fraction(self.hull.high))]
        found = {self._ball_sign(form, None, end, end) for end in pending[0]}
        for _ in range(_MOST_BALLS):
            if not pending or 0 in found or len(found) > 1:
                break
            low, high = pending.pop()
            if sign := self._ball_sign(form, slope, low, high):
                found.add(sign)
            else:
                pending += [(low, (low + high) / 2), ((low + high) / 2, high)]
        return ANY_SIGN if pending or 0 in found else frozenset(found)

    @property
    def _closed_hull(self) -> Interval:
        return Interval(self.hull.low, self.hull.high)

    def _ball_sign(self, form: Poly, slope: Poly | None, low: Fraction, high: Fraction) -> int:
        """0 if it is not shown."""
        with reals.precision(_BITS):
            ball = arb(reals.rational(low)).union(arb(reals.rational(high)))
            if slope is None:
                value = on_ball(form, {self.variable: acb(ball)})
            else:
                middle = arb(reals.rational((low + high) / 2))
                value = on_ball(form, {self.variable: acb(middle)})
                value += on_ball(slope, {self.variable: acb(ball)}) * (ball - middle)
        return int(value.real > 0) - int(value.real < 0) if value.is_finite() else 0

    def _changes_sign(self, form: Poly) -> bool:
        """Only spares work that cannot succeed."""
        parts = [self.hull]
        for _ in range(4):
            parts = [half for part in parts for half in _halves(part)]
        inner = (Fraction(part.high) for part in parts[:-1])
        return {-1, 1} <= {self._ball_sign(form, None, value, value) for value in inner}

    def _middle(self) -> Fraction | None:
        """A number between constant ends."""
        middle = Fraction(_halves(self.hull)[0].high)
        gaps = (e is None or is_positive(self.outer, (e - middle) * side) for e, side in
                zip(self._ends, (-1, 1), strict=True))  # fmt: skip
        return middle if all(gaps) else None


def _halves(interval: Interval) -> tuple[Interval, Interval]:
    low, high = interval.low, interval.high
    if is_infinite(low):
        middle = Fraction(0) if is_infinite(high) else high - 1 - abs(Fraction(high))
    else:
        middle = low + 1 + abs(Fraction(low)) if is_infinite(high) else (low + high) / 2
    return Interval(low, middle), Interval(middle, high)


def _times(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a, b in product(first, second))
