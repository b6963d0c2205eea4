"""One part g(x) * g(z) * F(s) of a kernel, and the coefficients of the power series F."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import islice

from kernelproof.features.forms import Forms
from kernelproof.features.independence import general_values, sample_points
from kernelproof.features.separation import is_binary
from kernelproof.formula import reals, tree
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.interval import Interval
from kernelproof.formula.tree import Expr
from kernelproof.logic import poly as forms_of
from kernelproof.logic.calculus import Line
from kernelproof.logic.defined import bounds
from kernelproof.logic.normal import rebuild
from kernelproof.logic.poly import ONE, Factor, Monomial, Poly, term
from kernelproof.logic.rules.rule import at_z, diagonal
from kernelproof.prove.trees import quotient, raised

INNER_PRODUCT = tree.dot(tree.X, tree.Z)

_TRANSCENDENTAL = (
    "log",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "asin",
    "acos",
    "atan",
    "erf",
)
_CONTINUOUS = ("input", "sum", "sin", "cos", "symbol", "number", "e")


class Part:
    """`factor` is g, `inner` is s, and `function` is F in terms of `variable`."""

    def __init__(
        self, forms: Forms, factor: Expr, inner: Expr, profile: Poly, variable: tree.Param
    ) -> None:
        self.forms, self.factor, self.inner, self.variable = forms, factor, inner, variable
        self.function = forms.write(profile)
        self._profile, self._t = profile, forms_of.symbol(variable.name)
        self._coefficients: list[Expr] = []

    @property
    def formula(self) -> Expr:
        return self._scaled(tree.substitute(self.function, {self.variable: self.inner}))

    @cached_property
    def reach(self) -> Interval:
        """Holds s(x, x). The series is known to converge to F up to its upper end."""
        own = diagonal(self.inner)
        room = self.forms.signs(tree.subtract(tree.ONE, own))
        reach = bounds(self.forms.at, own)
        return reach if -1 in room else reach & Interval(high=1, high_open=0 not in room)

    def coefficient(self, degree: int) -> Expr:
        """The derivative of that order at 0, over its factorial."""
        while len(self._coefficients) <= degree:
            known = len(self._coefficients)
            if known == len(self._derivatives):
                slope = self._line.derivative(self._derivatives[-1])
                self._derivatives.append(slope * Fraction(1, known))
            self._coefficients.append(self.forms.write(self._line.limit(self._derivatives[known])))
        return self._coefficients[degree]

    def polynomial(self, degrees: Iterable[int], argument: Expr) -> Expr:
        return tree.add(
            *(
                quotient([value, *[raised(argument, tree.number(j))] * (j > 0)])
                for j in degrees
                if (value := self.coefficient(j)) != tree.ZERO
            )
        )

    def terms(self, degrees: Iterable[int]) -> Expr:
        """The kernel that these terms of the series give."""
        polynomial = self.polynomial(degrees, self.inner)
        return polynomial if polynomial == tree.ZERO else self._scaled(polynomial)

    def general_coefficient(self, j: Expr) -> Expr | None:
        """For sums of exponentials, powers and logarithms of a linear function."""
        pieces = []
        for monomial, scale in self._line.terms(self._profile).items():
            if (piece := self._general(monomial, scale, j)) is None:
                return None
            pieces.append(piece)
        result = tree.add(*pieces)
        firsts = ((tree.substitute(result, {j: tree.number(i)}), i) for i in range(4))
        return result if all(self.forms.same(w, self.coefficient(i)) for w, i in firsts) else None

    @property
    def is_polynomial(self) -> bool:
        return all(atom == self._t and (e.whole or 0) > 0 for atom, e in self._varying)

    @cached_property
    def is_infinite(self) -> bool:
        """True only if F is no polynomial, s takes infinitely many values and g is never 0."""
        return (
            self._is_no_polynomial() and 0 not in self.forms.signs(self.factor) and self._varies()
        )

    def _scaled(self, series: Expr) -> Expr:
        return quotient([self.factor, at_z(self.factor), series])

    @cached_property
    def _derivatives(self) -> list[Poly]:
        """Those that are known so far, each over the factorial of its order."""
        return [rebuild(self._line.at, self._profile)]

    @cached_property
    def _line(self) -> Line:
        return Line(self.forms.at, self._t, Interval(0, self.reach.high or 1, True, True))

    @property
    def _varying(self) -> list[Factor]:
        return list(filter(self._line.varies, self._profile.factors()))

    def _linear(self, form: Poly) -> tuple[Poly, Poly] | None:
        match self._line.coefficients(form):
            case [offset, slope]:
                return offset, slope
        return None

    def _general(self, monomial: Monomial, scale: Poly, j: Expr) -> Expr | None:
        line, write, whole = self._line, self.forms.write, term(monomial)
        if not monomial:
            return tree.Where(("==",), (j, tree.ZERO), write(scale), tree.ZERO)

        def geometric(ratio: Poly, *more: Expr, over: Expr = tree.ONE) -> Expr:
            powers = [tree.power(write(ratio), j)] * (ratio != ONE)
            return quotient([write(scale), *more, *powers], [over])

        factorial = tree.call("factorial", j)
        if not (rate := line.derivative(whole) * whole**-1).has(self._t):
            return geometric(rate, write(line.limit(whole)), over=factorial)
        (atom, exponent), *others = monomial
        if others or not atom.args or not (linear := self._linear(atom.args[0])):
            return None
        offset, slope = linear
        if atom.kind in ("sinh", "cosh") and exponent == ONE and not offset:
            join = tree.add if atom.kind == "cosh" else tree.subtract
            parity = join(tree.ONE, tree.power(tree.number(-1), j))
            return geometric(slope, parity, over=tree.multiply(tree.TWO, factorial))
        if atom.kind == "log" and exponent == ONE and offset == ONE:
            scale = -scale
            return tree.Where(("==",), (j, tree.ZERO), tree.ZERO, geometric(-slope, over=j))
        if atom.kind == "group" and offset:
            ways = tree.call("binomial", write(self.forms.of(j) - exponent - 1), j)
            start = write(line.limit(whole))
            return geometric(-slope * offset**-1, start, *[ways] * (exponent != -ONE))
        return None

    def _is_no_polynomial(self) -> bool:
        """F is a polynomial plus polynomials times exponentials, or times one other function.

        Exponentials with different rates are independent over the polynomials, and a
        transcendental function, a root or a pole of a linear function is no polynomial.
        """
        line = self._line
        if any(atom == self._t and (e.whole or 0) < 1 for atom, e in self._varying):
            return False
        special = [
            (rest, scale)
            for monomial, scale in line.terms(self._profile).items()
            if (rest := tuple(factor for factor in monomial if factor[0] != self._t))
        ]
        if not special or not all(self._is_nonzero(scale) for _, scale in special):
            return False
        factors = {factor for rest, _ in special for factor in rest}
        if all(atom == forms_of.E and self._linear(exponent) for atom, exponent in factors):
            rates = [line.derivative(exponent) for _, exponent in factors]
            gaps = (a - b for i, a in enumerate(rates) for b in rates[:i])
            return all(map(self._is_nonzero, [*rates, *gaps]))
        if len(special) != 1 or len(factors) != 1:
            return False
        ((atom, exponent),) = factors
        linear = self._linear(atom.args[0] if atom.args else exponent)
        if not linear or not self._is_nonzero(linear[1]) or atom.args and exponent.has(self._t):
            return False
        if atom.kind == "group":
            is_negative = 1 not in self.forms.signs(self.forms.write(exponent))
            is_singular = is_negative or exponent.value is not None and exponent.whole is None
            return is_singular and self._is_nonzero(exponent) and self._is_nonzero(linear[0])
        return atom.kind == "number" or atom.kind in _TRANSCENDENTAL and exponent == ONE

    def _is_nonzero(self, constant: Poly) -> bool:
        """At general values of the parameters."""
        with suppress(reals.Undecided, reals.Undefined), reals.precision(256):
            origin, params = [Fraction(0)], general_values(self.forms.claim)
            return bool(
                reals.sign(evaluate_exact(self.forms.write(constant), origin, origin, params))
            )
        return False

    def _varies(self) -> bool:
        """On a connected set, a continuous function has one value or infinitely many."""
        claim = self.forms.claim
        domain, coordinates = claim.domain, claim.domain.coordinates
        if self.inner == INNER_PRODUCT:
            is_few = domain.shape in ("sphere", "simplex") and claim.least_dimension == 1
            return not (is_few or is_binary(domain) or coordinates.low == coordinates.high)
        form = self.forms.of(self.inner)
        is_continuous = all(atom.kind in _CONTINUOUS for atom in form.walk()) and all(
            (e.whole or 0) > 0
            for part in (form, *(arg for atom in form.walk() for arg in atom.args))
            for a, e in part.factors()
            if a.inputs
        )
        if domain.integer or domain.shape not in ("box", "ball") or not is_continuous:
            return False
        with suppress(reals.Undecided, reals.Undefined), reals.precision(256):
            params, (x, *others) = general_values(claim), islice(sample_points(claim), 3)
            values = [evaluate_exact(self.inner, x, z, params) for z in others]
            return bool(reals.compare(*values))
        return False
