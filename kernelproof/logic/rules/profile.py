"""Side conditions on a profile: a function of one variable, to be applied to a kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, Interval, is_infinite
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import Refusal, signs_of
from kernelproof.logic.rules.rule import Fact, diagonal, need, need_constant, need_signs
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.identity import by_definitions, is_zero
from kernelproof.logic.symbolic.monotone import is_monotone
from kernelproof.logic.symbolic.normal import normal, rebuild
from kernelproof.logic.symbolic.orders import limit_at_zero
from kernelproof.logic.symbolic.poly import ONE, Poly, constant, of, symbol
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import is_nonnegative
from kernelproof.logic.transforms.pieces import Piece
from kernelproof.logic.transforms.positivity import is_not_negative

_MOST_ITEMS = 12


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


@dataclass(frozen=True)
class Piecewise:
    """The profile `expr` at `unit`*t, for t > 0. It is continuous there, and has a limit at 0."""

    expr: Expr
    variable: Expr
    unit: Poly
    pieces: Sequence[Piece]

    def of(self, argument: Expr) -> Expr:
        return tree.substitute(self.expr, {self.variable: argument})

    def need(self, holds: bool, quality: str) -> None:
        need(holds, f"{short_text(self.expr)} {quality}", self.expr)


def read_pieces(
    at: Context, profile: Expr, variable: Expr, breaks: Expr, is_cut: bool = False
) -> Piecewise:
    """`breaks` lists positive constants in rising order, in rational ratios. The last is the unit.

    The value at 0 may exceed the limit: that adds a multiple of the kernel where(r == 0, 1, 0).
    With `is_cut`, nothing beyond the last break is read.
    """
    line = line_of(at, variable, NONNEGATIVE)
    need(not tree.opaque_functions(profile), "the profile is a formula", profile)
    need_constant(line.at, profile)
    unit, ends = _ends(at, variable, breaks)
    form = rebuild(line.at, normal(line.at, profile), {line.t: of(line.t) * unit})
    intervals = [Interval(low, high, True, True) for low, high in pairwise([Fraction(0), *ends])]
    lines = [line.on(each) for each in intervals + [Interval(1, low_open=True)] * (not is_cut)]
    f = Piecewise(profile, variable, unit, [_piece(each, form) for each in lines])
    for piece in f.pieces:
        piece.slope()
        for side, end in ((-1, piece.line.interval.low), (1, piece.line.interval.high)):
            if not is_infinite(end):
                jump = rebuild(at, form, {line.t: constant(Fraction(end))}) - piece.at_end(side)
                is_nugget = end == 0 and is_not_negative(at, jump)
                f.need(is_nugget or is_zero(at, jump), "is continuous")
    return f


def constants(at: Context, listed: Expr, variable: Expr) -> Sequence[Expr]:
    """The items of a short list, none of which depends on the points or on the variable."""
    items = listed.items if isinstance(listed, tree.Vector) else (listed,)
    is_plain = 0 < len(items) <= _MOST_ITEMS and variable not in tree.walk(listed)
    need(is_plain, f"{short_text(listed)} lists up to {_MOST_ITEMS} constants", listed)
    for item in items:
        need_constant(at, item)
    return items


def _piece(line: Line, form: Poly) -> Piece:
    form = rebuild(line.at, form)
    has_sinc = any(atom.kind == "sinc" for atom in form.walk())  # it has no stated derivative
    return Piece(line, by_definitions(line.at, form) if has_sinc else form)


def _ends(at: Context, variable: Expr, breaks: Expr) -> tuple[Poly, list[Fraction]]:
    items = constants(at, breaks, variable)
    need_signs(at, items[-1], ">")
    unit = normal(at, items[-1])
    ends = [(normal(at, item) * power(at, unit, -ONE)).value or Fraction(0) for item in items[:-1]]
    ends.append(Fraction(1))
    is_rising = all(low < high for low, high in pairwise([Fraction(0), *ends]))
    need(is_rising, "the breaks rise, and their ratios are rational", breaks)
    return unit, ends
