"""Derivatives, limits and signs of normal forms, as functions of one variable."""

from dataclasses import dataclass
from fractions import Fraction

from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.interval import POSITIVE, Interval
from kernelproof.logic.context import Context, Guard
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.factoring import collect, common_factor
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import apply, has_value, normal, rebuild, stated
from kernelproof.logic.symbolic.poly import (
    ONE,
    ZERO,
    Atom,
    Factor,
    Monomial,
    Poly,
    of,
    term,
    total,
)
from kernelproof.logic.symbolic.powers import exponential, logarithm, power
from kernelproof.logic.symbolic.radial_factors import RadialFactor, radial_factor
from kernelproof.logic.symbolic.signs import (
    enclosure,
    is_integer,
    is_nonnegative,
    is_positive,
    signs,
)
from kernelproof.logic.symbolic.stated import stated_formula
from kernelproof.logic.symbolic.univariate import is_nonnegative_polynomial

_MAX_DEGREE = 60
_MAX_DERIVATIVES = 8
_MAX_GATHERED = 12  # terms


class NotSmooth(Exception):
    """A derivative or a limit could not be shown to exist."""


@dataclass(frozen=True)
class Line:
    """The variable `t`, running over `interval`. `at` knows that; `outer` does not."""

    outer: Context
    t: Atom
    interval: Interval

    @property
    def at(self) -> Context:
        return self.outer.given(Guard(of(self.t), self.interval))

    def on(self, interval: Interval) -> "Line":
        return Line(self.outer, self.t, interval)

    def interior(self) -> "Line":
        return self.on(Interval(self.interval.low, self.interval.high, True, True))

    def varies(self, factor: Factor) -> bool:
        return of(factor[0]).has(self.t) or factor[1].has(self.t)

    def terms(self, f: Poly) -> dict[Monomial, Poly]:
        """The monomials that vary, each with its constant coefficient."""
        return collect(f, self.varies)

    def is_continuous(self, f: Poly) -> bool:
        """Whether it is continuous wherever it is defined."""
        for atom, exponent in f.factors():
            varies = of(atom).has(self.t)
            if exponent.has(self.t) and not is_positive(self.at, of(atom)):
                return False
            if varies and not self._is_continuous(atom):
                return False
            if not all(map(self.is_continuous, [exponent, *(atom.args if varies else ())])):
                return False
        return True

    def _is_continuous(self, atom: Atom) -> bool:
        """As a function of its last argument, where the others do not vary."""
        if atom.kind in ("symbol", "group", "abs", "min", "max"):
            return True
        function = FUNCTIONS.get(atom.kind)
        return function is not None and function.is_continuous and self.varies_in_last(atom)

    def varies_in_last(self, atom: Atom) -> bool:
        return not any(arg.has(self.t) for arg in atom.args[:-1])

    def derivative(self, f: Poly) -> Poly:
        """Raises `NotSmooth` unless f is shown to be analytic on the whole interval."""
        self.at.budget.spend(10 * sum(map(len, f.terms)))
        slope = total(
            term([other for other in monomial if other != factor], c) * self._of_factor(factor)
            for monomial, c in f.ordered
            for factor in monomial
            if self.varies(factor)
        )
        return _with_roots_gathered(slope)

    def _of_factor(self, factor: Factor) -> Poly:
        at, (atom, exponent) = self.at, factor
        base = of(atom)
        if exponent.has(self.t):
            if not is_positive(at, base):
                raise NotSmooth
            return term([factor]) * self.derivative(exponent * logarithm(at, base))
        if not is_positive(at, base):
            is_polynomial = is_positive(at, exponent)
            if not is_integer(at, exponent) or (not is_polynomial and 0 in signs(at, base)):
                raise NotSmooth
        if atom.kind == "cos" and is_positive(at, -exponent):  # sec' = sec tan, to stay among these
            tangent = apply(at, "tan", atom.args) * self.derivative(atom.args[0])
            return -exponent * term([factor]) * tangent
        return exponent * term([(atom, exponent - 1)]) * self._of_atom(atom)

    def _of_atom(self, atom: Atom) -> Poly:
        if atom == self.t:
            return ONE
        if atom.kind == "group":
            return self.derivative(atom.args[0])
        rule = FUNCTIONS[atom.kind].derivative if atom.kind in FUNCTIONS else None
        outer = rule and stated(self.at, atom.kind, atom.args, rule)
        if outer is None or not self.varies_in_last(atom):
            raise NotSmooth
        return outer * self.derivative(atom.args[-1])

    def limit(self, f: Poly, attempts: int = _MAX_DERIVATIVES) -> Poly:
        """The finite limit as t falls to 0, on an interval that starts there."""
        if not f.has(self.t):
            return f
        self.at.budget.spend(5 * len(f.terms))
        try:
            return total(self._limit_of_term(m) * c for m, c in self.terms(f).items())
        except NotSmooth:
            order, top = self.as_quotient(f)
            if not attempts or not order or not is_zero(self.at, self.limit(top, attempts - 1)):
                raise
        # L'Hôpital's rule, for top / t^order.
        ratio = self.derivative(top) * term([(self.t, ONE - order)], 1 / order)
        return self.limit(ratio, attempts - 1)

    def limit_at_start(self, f: Poly, direction: int) -> Poly:
        """At 0 for direction 1; at infinity for direction -1, on the interval (0, inf)."""
        if direction < 0:
            if self.interval != POSITIVE:
                raise NotSmooth
            f = rebuild(self.at, f, {self.t: of(self.t) ** -1})
        return self.limit(f)

    def as_quotient(self, f: Poly) -> tuple[Fraction, Poly]:
        """(a, g) with f = g / t^a, for the least a >= 0 that clears negative powers of t."""
        exponents = [exponent.value for atom, exponent in f.factors() if atom == self.t]
        order = -min([Fraction(0), *(value for value in exponents if value is not None)])
        return order, f * term([(self.t, forms.constant(order))])

    def _limit_of_term(self, monomial: Monomial) -> Poly:
        radial, rest = self.radial_factors(monomial)
        limits = [known.at_zero for known in radial if known.at_zero and not self.limit(known.u)]
        if radial and len(limits) == len(radial):
            return forms.product(limits) * self.limit(rest)
        factors = dict(monomial)
        order = factors.pop(self.t, ZERO)
        logs = factors.pop(Atom("log", args=(of(self.t),)), ZERO)
        limit = forms.product(self._limit_of_factor(factor) for factor in factors.items())
        if order.has(self.t) or logs.has(self.t):
            raise NotSmooth
        if is_positive(self.at, order):
            return ZERO
        if order or logs:
            raise NotSmooth
        return limit

    def _limit_of_factor(self, factor: Factor) -> Poly:
        at, (atom, exponent) = self.outer, factor
        base = of(atom)
        far = FUNCTIONS[atom.kind].at_infinity if atom.kind in FUNCTIONS else None
        if far and self._grows(atom.args[0]):
            base = normal(at, stated_formula(far))
        elif base.has(self.t):
            if not self._is_continuous(atom):
                raise NotSmooth
            args = [self.limit(arg) for arg in atom.args]
            if atom.kind != "group" and not (args and has_value(at, atom.kind, args)):
                raise NotSmooth
            base = args[0] if atom.kind == "group" else apply(at, atom.kind, args)
        limit = self.limit(exponent)
        if not is_positive(at, base):
            if exponent.has(self.t):
                raise NotSmooth
            is_whole = is_integer(at, limit) and is_nonnegative(at, limit)
            if not is_whole and not (is_nonnegative(at, base) and is_positive(at, limit)):
                raise NotSmooth
        return exponential(at, limit) if atom == forms.E else power(at, base, limit)

    def _grows(self, u: Poly) -> bool:
        """Whether u is c/t^a for positive c and a, and so grows without bound as t falls to 0."""
        match list(self.terms(u).items()):
            case [(((atom, exponent),), c)] if atom == self.t and not exponent.has(self.t):
                return is_positive(self.outer, c) and is_positive(self.outer, -exponent)
        return False

    def radial_factors(self, monomial: Monomial) -> tuple[list[RadialFactor], Poly]:
        """The factors that are known functions of some u^2, and the product of all that is left."""
        found = [radial_factor(self.at, factor, self.t) for factor in monomial]
        pairs = zip(found, monomial, strict=True)
        rest = forms.product(known.rest if known else term([factor]) for known, factor in pairs)
        return [known for known in found if known], rest

    def is_nonnegative(self, f: Poly, attempts: int = _MAX_DERIVATIVES) -> bool:
        at = self.at
        if is_nonnegative(at, f):
            return True
        common, rest = common_factor(f)
        if not is_nonnegative(at, term(common)):
            rest = f
        if (coefficients := self.coefficients(rest)) is not None:
            values = [c.value for c in coefficients if c.value is not None]
            if len(values) == len(coefficients):
                return is_nonnegative_polynomial(values, self.interval)
            if self.interval.low >= 0 and all(is_nonnegative(at, c) for c in coefficients):
                return True
        return is_nonnegative(at, rest) or (
            bool(attempts) and self._rises_from_zero(rest, attempts)
        )

    def _rises_from_zero(self, f: Poly, attempts: int) -> bool:
        """f e^-u starts at 0 or above and never falls, for an exponential e^u that occurs in f."""
        if self.interval.low != 0 or not self.interval.low_open:
            return False
        rates = [dict(monomial).get(forms.E, ZERO) for monomial in self.terms(f)]
        rate = min(
            rates, key=lambda u: enclosure(self.at, rebuild(self.outer, u, {self.t: ONE})).low
        )
        g = f * term([(forms.E, -rate)])
        try:
            starts_above = is_nonnegative(self.outer, self.limit(g))
            return starts_above and self.is_nonnegative(self.derivative(g), attempts - 1)
        except NotSmooth:
            return False

    def coefficients(self, f: Poly) -> list[Poly] | None:
        """From the constant term up, if f is a polynomial in t."""
        found: dict[int, Poly] = {}
        for monomial, coefficient in self.terms(f).items():
            degree = dict(monomial).get(self.t, ZERO).whole
            if degree is None or not 0 <= degree <= _MAX_DEGREE or len(monomial) != (degree > 0):
                return None
            found[degree] = coefficient
        return [found.get(degree, ZERO) for degree in range(max(found, default=0) + 1)]


def _with_roots_gathered(f: Poly) -> Poly:
    """Terms in several powers of one root, such as sqrt(1 - t^2), often add up to 0 or one term."""
    for root in {atom: None for atom, e in f.factors() if atom.kind == "group" and e.whole is None}:
        part = Poly({m: c for m, c in f.terms.items() if root in dict(m)})
        if 2 < len(part.terms) <= _MAX_GATHERED:
            common, rest = common_factor(part)
            if len(rest.terms) < 2:
                f = f - part + term(common) * rest
    return f
