"""Functions whose derivatives all have one sign, or alternate in sign, on an interval (0, r).

With direction 1, f is absolutely monotone: no derivative is negative. With direction -1, it is
completely monotone: f >= 0, f' <= 0, f'' >= 0 and so on. Either class is closed under sums and
products, and holds g(u) if g is absolutely monotone and direction * u' is in the class.
"""

from itertools import count

from kernelproof.formula.functions import FUNCTIONS
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.factoring import common_factor, factorise, primitive
from kernelproof.logic.symbolic.normal import stated
from kernelproof.logic.symbolic.poly import ONE, Factor, Monomial, Poly, as_base, of, term, total
from kernelproof.logic.symbolic.powers import logarithm
from kernelproof.logic.symbolic.radial_factors import quotients
from kernelproof.logic.symbolic.signs import is_integer, is_nonnegative, is_positive, signs
from kernelproof.logic.symbolic.stieltjes import is_generalised_stieltjes, is_pick

_MAX_STEPS = 300
_MAX_DERIVATIVES = {1: 24, -1: 10}  # a series may lack late terms; Matérn needs about ν steps
_MAX_TERMS = 40


def is_monotone(line: Line, f: Poly, direction: int, derivatives: int = 0) -> bool:
    """Whether f, after that many derivatives, is in the class."""
    test = _Test(line, direction)
    try:
        for _ in range(derivatives - 1):
            f = line.derivative(f)
        return test.slope_holds(f * direction, ()) if derivatives else test.holds(f, ())
    except NotSmooth:
        return False


class _Test:
    """`assumed` holds the functions that were differentiated on the way here.

    To use one is induction on the order of the derivative: tan' is 1 + tan^2.
    """

    def __init__(self, line: Line, direction: int) -> None:
        self.line, self.at, self.direction = line, line.at, direction
        self.steps = count()

    def holds(self, f: Poly, assumed: tuple[Poly, ...]) -> bool:
        if not f.has(self.line.t):
            return is_nonnegative(self.at, f)
        if _scaled_down(f) in assumed:
            return True
        if next(self.steps) > _MAX_STEPS or len(f.terms) > _MAX_TERMS or 1 not in signs(self.at, f):
            return False
        if self.direction < 0 and is_generalised_stieltjes(self.line, f):
            return True
        methods = self._by_terms, self._by_factors, self._by_exponential, self._by_quotient
        for method in (self._by_entry, self._by_roots, *methods, self._by_derivative):
            try:
                if method(f, assumed):
                    return True
            except NotSmooth:
                continue
        return False

    def slope_holds(self, u: Poly, assumed: tuple[Poly, ...]) -> bool:
        """Whether direction * u' is in the class."""
        if self.direction < 0 and is_pick(self.line, -u):
            return True
        if self.holds(self.line.derivative(u) * self.direction, assumed):
            return True
        terms = [term(monomial) * c for monomial, c in self.line.terms(u).items() if monomial]
        others = [each for each in terms if self.direction > 0 or not is_pick(self.line, -each)]
        return len(others) < len(terms) and self.slope_holds(total(others), assumed)

    def _by_roots(self, f: Poly, assumed: tuple[Poly, ...]) -> bool:
        """Take out a quotient that is completely monotone, as a function of a Bernstein one."""
        if self.direction > 0:
            return False
        common, rest = common_factor(f)
        scale, factors = (ONE, [(as_base(rest), ONE)]) if rest.has(self.line.t) else (rest, [])
        return any(
            self.slope_holds(-w, assumed) and self.holds(others * scale, assumed)
            for w, others in quotients(self.at, [*common, *factors], self.line.t)
        )

    def _by_entry(self, f: Poly, assumed: tuple[Poly, ...]) -> bool:
        """A factor g(u) is w(u) times a function in the class, for a weight in g's entry."""
        terms = self.line.terms(f)
        for atom, exponent in next(iter(terms)) if len(terms) == 1 else ():
            function, k = FUNCTIONS.get(atom.kind), exponent.whole or 0
            if not function or k < 1 or not self.line.varies_in_last(atom):
                continue
            for weights, side in (
                (function.absolutely_monotone_over, 1),
                (function.completely_monotone_over, -1),
            ):
                weight = stated(self.at, atom.kind, atom.args, *weights)
                if weight is not None and self.slope_holds(atom.args[-1] * side, assumed):
                    return self.holds(f * term([(atom, -exponent)]) * weight**k, assumed)
        return False

    def _by_terms(self, f: Poly, assumed: tuple[Poly, ...]) -> bool:
        terms = self.line.terms(f)
        return all(is_nonnegative(self.at, c) for c in terms.values()) and all(
            self._product_holds(monomial, assumed) for monomial in terms
        )

    def _product_holds(self, monomial: Monomial, assumed: tuple[Poly, ...]) -> bool:
        if self._by_entry(term(monomial), assumed):
            return True
        radial, rest = self.line.radial_factors(monomial)
        if radial and self.direction < 0:
            are_bernstein = (self.slope_holds(-(known.u**2), assumed) for known in radial)
            if all(are_bernstein) and self.holds(rest, assumed):
                return True
        if all(self._factor_holds(factor, assumed) for factor in monomial):
            return True
        if self.direction < 0 and is_generalised_stieltjes(self.line, term(monomial)):
            return True
        if len(monomial) < 2 or not all(is_positive(self.at, of(atom)) for atom, _ in monomial):
            return False
        (_, shared), *others = monomial
        is_one_power = not shared.has(self.line.t) and all(e == shared for _, e in others)
        if is_one_power and is_nonnegative(self.at, -shared):
            return self.slope_holds(-forms.product(of(atom) for atom, _ in monomial), assumed)
        logs = total(exponent * logarithm(self.at, of(atom)) for atom, exponent in monomial)
        return self.slope_holds(logs, assumed)

    def _factor_holds(self, factor: Factor, assumed: tuple[Poly, ...]) -> bool:
        at, (atom, exponent) = self.at, factor
        base = of(atom)
        if _scaled_down(term([factor])) in assumed:
            return True
        if exponent.has(self.line.t):
            return is_positive(at, base) and self.slope_holds(
                exponent * logarithm(at, base), assumed
            )
        if is_positive(at, base) and is_nonnegative(at, -exponent):
            return self.slope_holds(-base, assumed)  # (-y)^-a is absolutely monotone in y < 0
        if is_integer(at, exponent) and is_nonnegative(at, exponent):
            if atom == self.line.t:
                return self.direction > 0
            if atom.kind == "group":
                return self.holds(base, assumed)
            return _scaled_down(base) in assumed or self._by_derivative(base, assumed)
        return False

    def _by_factors(self, f: Poly, assumed: tuple[Poly, ...]) -> bool:
        """Over one denominator, and then factor by factor."""
        common, rest = common_factor(f)
        scale, factors = factorise(rest, fully=True)
        if len(f.terms) < 2 or (not common and sum(k for _, k in factors) < 2):
            return False
        for base, multiplicity in factors:
            if not self.holds(base, assumed):
                if not self.holds(-base, assumed):
                    return False
                scale *= (-1) ** multiplicity
        return self._by_terms(term(common, scale), assumed)

    def _by_exponential(self, f: Poly, assumed: tuple[Poly, ...]) -> bool:
        """Take out the slower exponential of a difference: 3^t - 2^t is 2^t times 1.5^t - 1."""
        terms = self.line.terms(f)
        if self.direction > 0:
            slower = [monomial for monomial, c in terms.items() if not is_nonnegative(self.at, c)]
        else:
            added = [monomial for monomial, c in terms.items() if is_nonnegative(self.at, c)]
            is_difference = len(terms) == 2 and len(added) == 1
            slower = [tuple(f for f in added[0] if f[0] == forms.E)] if is_difference else []
        for monomial in filter(None, slower):
            bases = [of(atom) for atom, _ in monomial]
            if all(not b.has(self.line.t) and is_positive(self.at, b) for b in bases):
                rest = f * term([(atom, -exponent) for atom, exponent in monomial])
                return self._product_holds(monomial, assumed) and self.holds(rest, assumed)
        return False

    def _by_quotient(self, f: Poly, assumed: tuple[Poly, ...]) -> bool:
        """If g(0) >= 0 and g' is t^(a-1) h, then g/t^a is g(0)/t^a plus an average of h(st)."""
        order, top = self.line.as_quotient(f)
        if not order or self.direction > 0:
            return False
        h = self.line.derivative(top) * term([(self.line.t, ONE - order)])
        return is_nonnegative(self.at, self.line.limit(top)) and self.holds(h, assumed)

    def _by_derivative(self, f: Poly, assumed: tuple[Poly, ...]) -> bool:
        bases = [atom for monomial in self.line.terms(f) for atom, _ in monomial]
        is_one_power = bases == [self.line.t] and () not in self.line.terms(f)
        if is_one_power or len(assumed) > _MAX_DERIVATIVES[self.direction]:
            return False
        slope = self.line.derivative(f) * self.direction
        if self.line.is_nonnegative(f, attempts=0):
            return self.holds(slope, (*assumed, _scaled_down(f)))
        # It starts at 0 or above, and rises from there. That it rises may not lean on f itself.
        start = self.line.limit_at_start(f, self.direction)
        return is_nonnegative(self.at, start) and self.holds(slope, (*assumed, forms.ZERO))


def _scaled_down(f: Poly) -> Poly:
    """One form for all positive multiples of f."""
    scale, core = primitive(f)
    return core if scale > 0 else -core
