"""Side conditions on a profile: a function of one variable, to be applied to a kernel."""

from dataclasses import dataclass

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, Interval
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import Refusal, signs_of
from kernelproof.logic.rules.rule import Fact, diagonal, need, need_constant, need_signs
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.monotone import is_monotone
from kernelproof.logic.symbolic.normal import normal, rebuild
from kernelproof.logic.symbolic.orders import limit_at_zero
from kernelproof.logic.symbolic.poly import Poly, symbol
from kernelproof.logic.symbolic.signs import is_nonnegative


@dataclass(frozen=True)
class Profile:
    """Defined and continuous on its interval. `line` is the inside of that interval."""

    expr: Expr
    variable: Expr
    line: Line
    form: Poly

    def of(self, argument: Expr) -> Expr:
        return tree.substitute(self.expr, {self.variable: argument})

    def closed(self, interval: Interval) -> "Profile":
        """On the interval that it was read on, ends included."""
        line = self.line.on(interval)
        return Profile(self.expr, self.variable, line, normal(line.at, self.expr))

    def need(self, holds: bool, quality: str) -> None:
        need(holds, f"{short_text(self.expr)} {quality} on {self.line.interval}", self.expr)

    def need_completely_monotone(self, derivatives: int = 0) -> None:
        subject = ("is", "has a derivative that is", "has a second derivative that is")
        holds = is_monotone(self.line, self.form, -1, derivatives)
        self.need(holds, f"{subject[derivatives]} completely monotone")

    def derivative(self, f: Poly | None = None) -> Poly:
        try:
            return self.line.derivative(self.form if f is None else f)
        except NotSmooth:
            condition = f"{short_text(self.expr)} is smooth on {self.line.interval}"
            raise Refusal(condition, self.expr) from None

    def need_limit_at_most(self, bound: Expr) -> None:
        """`bound` is read where the profile's variable is not bound, so it must not use it."""
        at = self.line.outer
        try:
            room = normal(at, bound) - limit_at_zero(self.line, self.form)
            holds = is_nonnegative(at, room) or is_zero(at, room)
        except NotSmooth:
            holds = False
        condition = f"{short_text(self.expr)} tends to at most {short_text(bound)} at 0"
        need(holds and self.variable not in tree.walk(bound), condition, self.expr)


def line_of(at: Context, variable: Expr, interval: Interval) -> Line:
    name = variable.name if isinstance(variable, tree.Param) else ""
    is_free = bool(name) and name not in at.assumptions.names
    need(is_free, f"{short_text(variable)} is a name that no assumption mentions", variable)
    need(interval.low < interval.high, "the profile's argument takes more than one value")
    return Line(at, symbol(name), interval)


def read_profile(at: Context, profile: Expr, variable: Expr, interval: Interval) -> Profile:
    line = line_of(at, variable, interval)
    need(not tree.opaque_functions(profile), "the profile is a formula", profile)
    need_constant(line.at, profile)
    form = normal(line.at, profile)
    need(line.is_continuous(form), f"{short_text(profile)} is continuous on {interval}", profile)
    inside = line.interior()
    return Profile(profile, variable, inside, rebuild(inside.at, form))


def half_line(at: Context, smallest: Expr) -> Interval:
    """Where a quantity lies that is never below `smallest`, which must not be negative."""
    if signs_of(at, smallest) <= {1}:
        return POSITIVE
    need_signs(at, smallest, ">=")
    return NONNEGATIVE


def values_of(at: Context, distance: Fact) -> Interval:
    """A CND function is at least the mean of its values at (x, x) and (z, z)."""
    return half_line(at, diagonal(distance.formula))
