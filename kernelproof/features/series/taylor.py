"""One part g(x) * g(z) * F(s) of a kernel, and the coefficients of the power series F."""

from fractions import Fraction

from kernelproof.features.forms import Forms
from kernelproof.formula import tree
from kernelproof.formula.caching import cached_property
from kernelproof.formula.interval import Interval
from kernelproof.formula.tree import Expr
from kernelproof.logic.defined import bounds
from kernelproof.logic.rules.rule import at_z, diagonal
from kernelproof.logic.symbolic import poly as forms_of
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import Factor, Poly
from kernelproof.prove.trees import quotient, raised

INNER_PRODUCT = tree.dot(tree.X, tree.Z)


class Part:
    """`factor` is g, `inner` is s, and `function` is F in terms of `variable`.

    `profile` and `t` are the normal forms of those last two.
    """

    def __init__(
        self, forms: Forms, factor: Expr, inner: Expr, profile: Poly, variable: tree.Param
    ) -> None:
        self.forms, self.factor, self.inner, self.variable = forms, factor, inner, variable
        self.function = forms.write(profile)
        self.profile, self.t = profile, forms_of.symbol(variable.name)
        self._coefficients: list[Expr] = []

    @property
    def formula(self) -> Expr:
        return quotient([self.factor, at_z(self.factor), self.at(self.inner)])

    def at(self, argument: Expr) -> Expr:
        """F of it."""
        return tree.substitute(self.function, {self.variable: argument})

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
                slope = self.line.derivative(self._derivatives[-1])
                self._derivatives.append(slope * Fraction(1, known))
            self._coefficients.append(self.forms.write(self.line.limit(self._derivatives[known])))
        return self._coefficients[degree]

    def term(self, degree: int, argument: Expr) -> Expr:
        """One term of F's series, at this argument."""
        value = self.coefficient(degree)
        if value == tree.ZERO or not degree:
            return value
        return quotient([value, raised(argument, tree.number(degree))])

    @property
    def is_polynomial(self) -> bool:
        return all(atom == self.t and (e.whole or 0) > 0 for atom, e in self.varying)

    @cached_property
    def _derivatives(self) -> list[Poly]:
        """Those that are known so far, each over the factorial of its order."""
        return [rebuild(self.line.at, self.profile)]

    @cached_property
    def line(self) -> Line:
        return Line(self.forms.at, self.t, Interval(0, self.reach.high or 1, True, True))

    @property
    def varying(self) -> list[Factor]:
        """The factors in F that depend on t."""
        return list(filter(self.line.varies, self.profile.factors()))

    def linear(self, form: Poly) -> tuple[Poly, Poly] | None:
        """The offset and the slope, if the form is linear in t."""
        match self.line.coefficients(form):
            case [offset, slope]:
                return offset, slope
        return None
