"""Stieltjes and complete Bernstein functions on (0, inf), by the angles that they turn through.

A function has the *phases* p, q, ... if it is 0 throughout, or if it is positive and continues to
the upper half-plane without zeros, with arg f(t)/arg t between the least and the greatest of them.
Phases within [0, 1] make a complete Bernstein function, and within [-1, 0] a Stieltjes function.

    t          has the phase 1, and a constant c >= 0 the phase 0
    f*g        has the sums of their phases, and f^a has a times those of f
    f + g      has those of both, if no two are over 1 apart: the values stay in a convex cone
    f(g)       has the products, if those of g lie in [-1, 1]

A *Pick function* is real on (0, inf), and continues to the upper half-plane with Im f >= 0. Its
derivative is completely monotone. If it is not negative, it is a complete Bernstein function.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import combinations, count

from kernelproof.formula.interval import POSITIVE
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.factoring import common_factor, factorise
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.orders import limit_at_zero
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, Atom, E, Factor, Poly, of, term
from kernelproof.logic.symbolic.powers import exponential
from kernelproof.logic.symbolic.signs import is_nonnegative, is_positive

Phases = tuple[Poly, ...]

_MAX_STEPS = 60
_MAX_PHASES = 12
_RISING, _FALLING, _EITHER = (ZERO, ONE), (-ONE, ZERO), (-ONE, ONE)
# The phases of functions that continue only to the right half-plane.
_ON_THE_RIGHT = {"tanh": _EITHER, "atan": _RISING, "asinh": _RISING}


class _Unknown(Exception):
    """No phases were found."""


def is_pick(line: Line, f: Poly) -> bool:
    with suppress(_Unknown):
        calculus = _Calculus(line)
        return calculus.is_pick(f) or calculus.within(calculus.phases(f), _RISING)
    return False


def is_generalised_stieltjes(line: Line, f: Poly) -> bool:
    """No phase is positive. Then -log(f) is a Pick function, so f is completely monotone."""
    with suppress(_Unknown):
        return all(is_nonnegative(line.at, -p) for p in _Calculus(line).phases(f))
    return False


def is_stieltjes(line: Line, f: Poly) -> bool:
    with suppress(_Unknown):
        calculus = _Calculus(line)
        return calculus.within(calculus.phases(f), _FALLING)
    return False


class _Calculus:
    def __init__(self, line: Line) -> None:
        if line.interval != POSITIVE:
            raise _Unknown
        self.line, self.at, self.steps = line, line.at, count()

    def within(self, phases: Phases, ends: Phases) -> bool:
        low, high = ends
        return all(is_nonnegative(self.at, gap) for p in phases for gap in (p - low, high - p))

    def phases(self, f: Poly) -> Phases:
        if not f.has(self.line.t):
            _require(is_nonnegative(self.at, f))
            return (ZERO,)
        _require(next(self.steps) < _MAX_STEPS)
        self.at.budget.spend(len(f.terms))
        is_sum = len(self.line.terms(f)) > 1
        others = self._of_logarithm, self._of_damped, self._of_factored, self._of_pick
        for method in (self._of_terms, *others * is_sum):
            with suppress(_Unknown, NotSmooth):
                return method(f)
        raise _Unknown

    def is_pick(self, f: Poly) -> bool:
        """Term by term, but with the logarithms together: Im log(u) is arg u."""
        logs = []
        with suppress(_Unknown):
            for monomial, c in self.line.terms(f).items():
                atom = term(monomial).atom
                if atom and atom.kind == "log":
                    logs.append(tuple(c * p for p in self.phases(atom.args[0])))
                elif monomial:
                    rises = is_nonnegative(self.at, c)
                    _require(rises or is_nonnegative(self.at, -c))
                    own = self._of_product(monomial)
                    _require(self.within(own, _RISING if rises else _FALLING))
            return all(is_nonnegative(self.at, p) for p in self._added(logs))
        return False

    def _of_terms(self, f: Poly) -> Phases:
        terms = self.line.terms(f)
        _require(all(is_nonnegative(self.at, c) for c in terms.values()))
        phases = self._extremes(p for monomial in terms for p in self._of_product(monomial))
        gaps = tuple(p - q for p, q in combinations(phases, 2))
        _require(len(terms) == 1 or self.within(gaps, _EITHER))
        return phases

    def _of_product(self, factors: Iterable[Factor]) -> Phases:
        parts = []
        for atom, exponent in factors:
            _require(not exponent.has(self.line.t))
            parts.append(tuple(exponent * p for p in self._of_atom(atom)))
        return self._added(parts)

    def _of_atom(self, atom: Atom) -> Phases:
        if atom == self.line.t:
            return (ONE,)
        if atom.kind == "group":
            return self.phases(atom.args[0])
        if atom.kind == "log":
            return self._composed(_RISING, atom.args[0] - 1, ONE)
        _require(atom.kind in _ON_THE_RIGHT)
        return self._composed(_ON_THE_RIGHT[atom.kind], atom.args[0], HALF)

    def _of_logarithm(self, f: Poly) -> Phases:
        """c*log(1 + u), which the normal form has split into several logarithms."""
        terms = {term(monomial).atom: c for monomial, c in self.line.terms(f).items() if monomial}
        _require(all(atom and atom.kind == "log" for atom in terms))
        for c in terms.values():
            if len(c.terms) == 1 and is_positive(self.at, c):
                return self._composed(_RISING, exponential(self.at, f * c**-1) - 1, ONE)
        raise _Unknown

    def _of_damped(self, f: Poly) -> Phases:
        """For a >= |b|, a + b*exp(-u) keeps the right half-plane, as tanh(u) does."""
        terms = self.line.terms(f)
        a = terms.pop((), ZERO)
        match list(terms.items()):
            case [(((atom, exponent),), b)] if atom == E:
                _require(is_nonnegative(self.at, a - b) and is_nonnegative(self.at, a + b))
                return self._composed(_EITHER, -exponent, HALF)
        raise _Unknown

    def _of_factored(self, f: Poly) -> Phases:
        common, rest = common_factor(f)
        # The power of t first. An exponential has no phases, and 1 - exp(-u) needs its own.
        kept = [each for each in common if each[0] != E]
        if outer := [each for each in kept if each[0] == self.line.t] or kept:
            rest *= term(each for each in common if each not in outer)
            return self._added([self.phases(term(outer)), self.phases(rest)])
        scale, factors = factorise(f, fully=True)
        _require(scale > 0 and sum(k for _, k in factors) > 1)
        return self._added(tuple(p * k for p in self.phases(base)) for base, k in factors)

    def _of_pick(self, f: Poly) -> Phases:
        """A Pick function is least at 0, and minus one is least at infinity."""
        for side, phases in ((1, _RISING), (-1, _FALLING)):
            if self.is_pick(f * side):
                if not is_nonnegative(self.at, f):
                    turned = rebuild(self.at, f, {self.line.t: of(self.line.t) ** side})
                    _require(is_nonnegative(self.at, limit_at_zero(self.line, turned)))
                return phases
        raise _Unknown

    def _composed(self, outer: Phases, u: Poly, reach: Poly) -> Phases:
        inner = self.phases(u)
        _require(self.within(inner, (-reach, reach)))
        return self._extremes(p * q for p in outer for q in inner)

    def _added(self, parts: Iterable[Phases]) -> Phases:
        sums: Phases = (ZERO,)
        for part in parts:
            sums = self._extremes(p + q for p in sums for q in part)
        return sums

    def _extremes(self, phases: Iterable[Poly]) -> Phases:
        """Without those that lie between two others."""
        kept = list(dict.fromkeys(phases))
        _require(len(kept) <= _MAX_PHASES)
        for p in list(kept) if len(kept) > 2 else ():
            gaps = [p - q for q in kept if q != p]
            if all(any(is_nonnegative(self.at, gap * side) for gap in gaps) for side in (1, -1)):
                kept.remove(p)
        return tuple(kept)


def _require(holds: bool) -> None:
    if not holds:
        raise _Unknown
