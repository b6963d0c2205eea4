"""The series of a formula, from those of its variables."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.tree import Expr
from kernelproof.logic.symbolic.normal import apply, meets, normal
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, Poly, constant
from kernelproof.logic.symbolic.powers import logarithm, power
from kernelproof.logic.symbolic.signs import is_integer, is_positive
from kernelproof.logic.symbolic.stated import stated_formula
from kernelproof.unsaid.series import LOG_T, Arithmetic, NoExpansion, Series, T, fixed

_MAX_WHOLE_POWER = 12  # that is multiplied out
_NEGLIGIBLE = Series({}, Fraction(1000))  # as exp(-1/t) is
_BOUNDED = Series({}, Fraction(0))


class Expander(Arithmetic):
    def expand(self, expr: Expr, variables: Mapping[Expr, Series]) -> Series:
        """Raises `NoExpansion` unless it is shown to hold for all small enough t."""
        done = dict(variables)

        def visit(node: Expr) -> Series:
            if node not in done:
                self.at.budget.spend()
                is_fixed = variables.keys().isdisjoint(tree.walk(node))
                done[node] = fixed(normal(self.at, node)) if is_fixed else varying(node)
            return done[node]

        def varying(node: Expr) -> Series:
            match node:
                case tree.Call(name, args):
                    return self._call(name, [visit(arg) for arg in args])
                case tree.Where(relations, compared, then, otherwise):
                    gaps = (
                        self._call("+", [visit(a), visit(b).times(-ONE)])
                        for a, b in pairwise(compared)
                    )
                    tests = zip(relations, gaps, strict=True)
                    holds = all(
                        self.sign(gap) in tree.RELATIONS[relation] for relation, gap in tests
                    )
                    return visit(then if holds else otherwise)
                case tree.Reduce(name, args) if self.at.domain.dimension == 1:
                    is_size = name in ("norm", "maxnorm")
                    return visit(tree.call("abs", args[0]) if is_size else tree.multiply(*args))
            raise NoExpansion

        return visit(expr)

    def _call(self, name: str, args: list[Series]) -> Series:
        first, last = args[0], args[-1]
        values = [arg.exact_constant for arg in args]
        match name:
            case "+" | "*":
                return reduce(self.add if name == "+" else self.multiply, args)
            case "neg":
                return first.times(-ONE)
            case "/":
                return self.multiply(first, self._power(last, -ONE))
            case "^" if values[1] is None:
                return self._call("exp", [self.multiply(last, self._log(first))])
            case "^" | "sqrt":
                return self._power(first, (values[1] or ZERO) if name == "^" else HALF)
            case "log":
                return self._log(first)
            case "abs":
                return first.times(constant(self.sign(first)))
            case "sign":
                return fixed(constant(self.sign(first)))
            case "min" | "max":
                is_larger = self.sign(self.add(first, last.times(-ONE))) > 0
                return first if is_larger == (name == "max") else last
        leading = [value for value in values[:-1] if value is not None]
        if len(leading) < len(args) - 1:
            raise NoExpansion
        return self._special(name, leading, last)

    def _special(self, name: str, leading: list[Poly], u: Series) -> Series:
        function = FUNCTIONS[name]
        if name == "sinc":
            return self._filled(name, "sin(t)/t", leading, u)
        if simpler := [formula.text for formula in function.reduces_to if not formula.when]:
            return self._filled(name, simpler[0], leading, u)
        if not u.shift and u.terms and u.start < 0:
            return self._at_infinity(name, u)
        value, small = self.split(u)
        if name.startswith("bessel") and not value:
            return self._bessel(name, leading[0], small)
        if small.exact_constant == ZERO:
            return fixed(apply(self.at, name, [*leading, value]))
        return self.composed(self._taylor(name, leading, value, self.count_for(small)), small)

    def _filled(self, name: str, text: str, leading: Sequence[Poly], u: Series) -> Series:
        names = map(tree.Param, FUNCTIONS[name].names)
        return self.expand(
            stated_formula(text), dict(zip(names, [*map(fixed, leading), u], strict=True))
        )

    def _taylor(self, name: str, leading: list[Poly], centre: Poly, count: int) -> list[Poly]:
        """By integrating the series of the derivative, which the function's entry gives."""
        at, args, rule = self.at, [*leading, centre], FUNCTIONS[name].derivative
        if name == "exp":
            return [apply(at, name, args) * Fraction(1, math.factorial(k)) for k in range(count)]
        if rule is None or not meets(at, name, args, rule.when):
            raise NoExpansion
        key = "taylor", name, tuple(args)
        if len(at.cache.get(key, ())) < count:
            found = [apply(at, name, args)]
            if count > 1:
                around = self.add(fixed(centre), T)
                slope = _Truncated(at, count - 2)._filled(name, rule.text, leading, around)
                if slope.shift or any(k or e < 0 or e.denominator > 1 for e, k in slope.terms):
                    raise NoExpansion
                known = range(int(min(count - 1, slope.order)))
                found += [
                    slope.terms.get((Fraction(k), 0), ZERO) * Fraction(1, k + 1) for k in known
                ]
            at.cache[key] = found
        return list(at.cache[key][:count])

    def _power(self, base: Series, exponent: Poly) -> Series:
        if exponent.whole is not None and 0 <= exponent.whole <= _MAX_WHOLE_POWER:
            return reduce(self.multiply, [base] * exponent.whole, fixed(ONE))
        c, start, small = self.leading(base)
        if not (is_integer(self.at, exponent) or is_positive(self.at, c)):
            raise NoExpansion
        binomials = [ONE]
        for k in range(1, self.count_for(small)):
            binomials.append(binomials[-1] * (exponent - (k - 1)) * Fraction(1, k))
        return self.composed(binomials, small).times(power(self.at, c, exponent), start * exponent)

    def _log(self, u: Series) -> Series:
        c, start, small = self.leading(u)
        if not is_positive(self.at, c):
            raise NoExpansion
        later = [constant(Fraction((-1) ** (k + 1), k)) for k in range(1, self.count_for(small))]
        return self.add(self.composed([logarithm(self.at, c), *later], small), LOG_T.times(start))

    def _at_infinity(self, name: str, u: Series) -> Series:
        function, side = FUNCTIONS[name], self.sign(u)
        if name in ("sin", "cos"):
            return _BOUNDED
        if name == "exp" and side < 0:
            return _NEGLIGIBLE
        if function.at_infinity is None or (side < 0 and function.parity != "odd"):
            raise NoExpansion
        value = fixed(normal(self.at, stated_formula(function.at_infinity)) * side)
        if name == "atan":
            return self.add(value, self._call(name, [self._power(u, -ONE)]).times(-ONE))
        if name in ("tanh", "erf", "erfc"):
            return self.add(value, _NEGLIGIBLE)
        raise NoExpansion

    def _bessel(self, name: str, order: Poly, u: Series) -> Series:
        """At 0, each is a power of u/2 times a power series in u^2/4."""
        at, half = self.at, u.times(HALF)
        square = self.multiply(half, half).times(ONE if name == "besseli" else -ONE)
        count = self.count_for(square)
        if name == "besselk":
            return self._bessel_k(apply(at, "abs", [order]), half, square, count)
        if name == "bessely" or not is_positive(at, order + 1):
            raise NoExpansion
        terms = [power(at, apply(at, "gamma", [order + 1]), -ONE)]
        for k in range(1, count):
            terms.append(terms[-1] * power(at, (order + k) * k, -ONE))
        return self.multiply(self._power(half, order), self.composed(terms, square))

    def _bessel_k(self, order: Poly, half: Series, square: Series, count: int) -> Series:
        """The terms before (u/2)^order, which comes with a logarithm if the order is whole."""
        at = self.at
        if self.sign(half) <= 0 or half.shift or not (is_positive(at, order) or order == ZERO):
            raise NoExpansion
        if order == ZERO:
            return _BOUNDED
        low, terms = self.least(order), [apply(at, "gamma", [order]) * HALF]
        for k in range(1, min(count, math.ceil(low))):
            terms.append(terms[-1] * power(at, (order - k) * k, -ONE))
        regular = self.add(self.composed(terms, square), Series({}, low * square.start))
        return self.multiply(self._power(half, -order), regular)


class _Truncated(Expander):
    """For a derivative, which needs one term fewer at each turn, so that the recursion ends."""

    def count_for(self, small: Series) -> int:
        return min(super().count_for(small), self.width + 1)
