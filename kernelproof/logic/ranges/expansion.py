"""The series of a normal form as t falls to 0, and its sign for all small enough t."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce

from kernelproof.formula.interval import OPEN_UNIT, POSITIVE, REALS
from kernelproof.logic.context import Context, Signs
from kernelproof.logic.ranges.series import (
    BOUNDED,
    Arithmetic,
    NoExpansion,
    Series,
    TooFewTerms,
    fixed,
)
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.factoring import collect, common_factor
from kernelproof.logic.symbolic.identity import as_single_angles, is_zero
from kernelproof.logic.symbolic.normal import apply, rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, Atom, Factor, Poly, constant, of, term
from kernelproof.logic.symbolic.powers import exponential, logarithm, power
from kernelproof.logic.symbolic.signs import enclosure, is_integer, is_positive

_DEPTHS = (3, 5, 7, 9)  # terms of each power series, tried in turn
_MOST_FACTORS = 8  # of a power that is multiplied out
_NEGLIGIBLE = Series({}, (constant(1000),))  # as exp(-1/t) is
_ARGUMENT = forms.symbol("the argument")


@dataclass(frozen=True)
class Expander(Arithmetic):
    """It is only given forms that have a value for all small enough t."""

    t: Atom
    depth: int
    _done: dict[Factor, Series] = field(default_factory=dict, init=False)

    def expand(self, form: Poly) -> Series:
        parts = []
        for monomial, c in collect(form, self._varies).items():
            for factor in monomial:
                if factor not in self._done:
                    self._done[factor] = self._factor(*factor)
            parts.append(reduce(self.multiply, map(self._done.__getitem__, monomial), fixed(c)))
        return self.add(*parts)

    def _varies(self, factor: Factor) -> bool:
        return of(factor[0]).has(self.t) or factor[1].has(self.t)

    def _factor(self, atom: Atom, exponent: Poly) -> Series:
        if atom == forms.E:
            return self._exp(self.expand(exponent))
        base = self._atom(atom) if of(atom).has(self.t) else fixed(of(atom))
        if exponent.has(self.t):
            return self._exp(self.multiply(self.expand(exponent), self._log(base)))
        return self._power(base, exponent)

    def _atom(self, atom: Atom) -> Series:
        if atom == self.t:
            return Series({ONE: ONE})
        match atom.kind, atom.args:
            case "group", (u,):
                return self.expand(as_single_angles(self.at, u))
            case "abs", (u,):
                return self.expand(u * self.sign(self.expand(u)))
            case "sign", (u,):
                return fixed(constant(self.sign(self.expand(u))))
            case "min" | "max", (u, v):
                is_larger = self.sign(self.expand(u - v)) > 0
                return self.expand(u if is_larger == (atom.kind == "max") else v)
            case "where", (test, then, otherwise):
                return self.expand(
                    then if self.sign(self.expand(test)) in atom.label else otherwise
                )
            case "log", (u,):
                return self._log(self.expand(u))
            case name, (*leading, u) if not any(arg.has(self.t) for arg in leading):
                return self._function(name, leading, u)
        raise NoExpansion

    def _function(self, name: str, leading: list[Poly], argument: Poly) -> Series:
        at, u = self.at, self.expand(as_single_angles(self.at, argument))
        if name in ("sinc", "tan"):
            below = self.expand(apply(at, "cos", [argument])) if name == "tan" else u
            if below.is_zero:
                raise NoExpansion
            return self.multiply(
                self.expand(apply(at, "sin", [argument])), self._power(below, -ONE)
            )
        if self._grows(u):
            if name in ("tanh", "erf"):
                return self.add(fixed(constant(self.sign(u))), _NEGLIGIBLE)
            if name in ("sin", "cos"):
                return BOUNDED
        centre, small = self.split(u)
        if name in ("besselj", "besseli") and not centre:
            return self._bessel(leading[0], u.times(HALF), -1 if name == "besselj" else 1)
        if name in ("asin", "acos") and centre.value in (-1, 1):
            # acos(u) = 2*asin(sqrt((1 - u)/2)), and each is odd about the value at 0.
            root = self._power(small.times(-HALF * centre), HALF)
            angle = self.composed(self._taylor("asin", [], ZERO), root).times(centre * 2)
            edge = fixed(apply(at, name, [centre]))
            return self.add(edge, angle if name == "acos" else angle.times(-ONE))
        return self.composed(self._taylor(name, leading, centre), small)

    def _taylor(self, name: str, leading: list[Poly], centre: Poly) -> list[Poly]:
        for interval in (REALS, POSITIVE, OPEN_UNIT):
            if enclosure(self.at, centre).within(interval):
                line = Line(self.at, _ARGUMENT, interval)
                found = [of(Atom(name, args=(*leading, of(_ARGUMENT))))]
                try:
                    for k in range(1, self.depth):
                        found.append(line.derivative(found[-1]) * Fraction(1, k))
                except NotSmooth:
                    continue
                return [rebuild(self.at, each, {_ARGUMENT: centre}) for each in found]
        raise NoExpansion

    def _grows(self, u: Series) -> bool:
        """Whether it is shown to grow at least like a negative power of t."""
        if not any(self.sign_of(e) < 0 for e in u.terms if e):
            return False
        return self.sign_of(self.first_term(u)[0]) < 0 and self.sign(u) != 0

    def _exp(self, u: Series) -> Series:
        if self._grows(u):
            if self.sign(u) < 0:
                return _NEGLIGIBLE
            raise NoExpansion
        value, small = self.split(u)
        coefficients = [constant(Fraction(1, math.factorial(k))) for k in range(self.depth)]
        return self.composed(coefficients, small).times(exponential(self.at, value))

    def _log(self, u: Series) -> Series:
        c, e, small = self.factored(u)
        if self.sign_of(c) < 0:
            raise NoExpansion
        later = [constant(Fraction((-1) ** (k + 1), k)) for k in range(1, self.depth)]
        return self.add(self.composed([logarithm(self.at, c), *later], small), self.log_of_t(e))

    def _power(self, base: Series, exponent: Poly) -> Series:
        if exponent.whole is not None and 0 <= exponent.whole <= _MOST_FACTORS:
            return reduce(self.multiply, [base] * exponent.whole, fixed(ONE))
        if base.is_zero and self.sign_of(exponent) > 0:
            return base
        c, e, small = self.factored(base)
        if self.sign_of(c) < 0 and not is_integer(self.at, exponent):
            raise NoExpansion
        binomials = [ONE]
        for k in range(1, self.depth):
            binomials.append(binomials[-1] * (exponent - (k - 1)) * Fraction(1, k))
        return self.composed(binomials, small).times(power(self.at, c, exponent), e * exponent)

    def _bessel(self, order: Poly, half: Series, side: int) -> Series:
        """(u/2)^order times a power series in side*u^2/4."""
        if self.sign_of(order + 1) <= 0:
            raise NoExpansion
        terms = [power(self.at, apply(self.at, "gamma", [order + 1]), -ONE)]
        for k in range(1, self.depth):
            terms.append(terms[-1] * power(self.at, order + k, -ONE) * Fraction(side, k))
        series = self.composed(terms, self.multiply(half, half))
        return self.multiply(self._power(half, order), series)


class Asymptotics:
    """Expands with as many terms as a question needs."""

    def __init__(self, at: Context, signs_of: Callable[[Poly], Signs], t: Atom) -> None:
        self.at, self.t = at, t
        self.expanders = [Expander(at, signs_of, t, depth) for depth in _DEPTHS]

    def deepening(self, ask: Callable[[Expander], int]) -> int:
        for expander in self.expanders[:-1]:
            try:
                return ask(expander)
            except TooFewTerms:
                continue
        return ask(self.expanders[-1])

    def sign(self, form: Poly) -> int:
        """For all small enough t."""
        if not form.has(self.t):
            return self.expanders[0].sign_of(form)
        common, _ = common_factor(form)
        form *= term((a, -e) for a, e in common if is_positive(self.at, of(a)))
        # Of several exponentials, only the largest leaves the others small when it is divided out.
        steep = collect(form, lambda f: f[1].has(self.t) and is_positive(self.at, of(f[0])))
        for monomial in dict.fromkeys([(), *steep]):
            scaled = form * term((atom, -exponent) for atom, exponent in monomial)
            try:
                return self.deepening(lambda each: each.sign(each.expand(scaled)))  # noqa: B023
            except NoExpansion:
                if is_zero(self.at, form):
                    return 0
        raise NoExpansion
