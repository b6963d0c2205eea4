"""A continuous profile, cut into pieces that are each given by one formula."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, Interval, is_infinite
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import Refusal
from kernelproof.logic.rules.profile import line_of
from kernelproof.logic.rules.rule import need, need_constant, need_signs
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.factoring import common_factor
from kernelproof.logic.symbolic.identity import by_definitions, is_zero
from kernelproof.logic.symbolic.normal import normal, rebuild
from kernelproof.logic.symbolic.poly import ONE, Poly, constant, of, term
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.transforms.positivity import is_never_negative, is_not_negative

_MOST_ITEMS = 12


@dataclass(frozen=True)
class Piece:
    """`form` on the open interval of `line`."""

    line: Line
    form: Poly

    def slope(self) -> "Piece":
        try:
            return replace(self, form=self.line.derivative(self.form))
        except NotSmooth:
            raise Refusal(f"the profile is smooth on {self.line.interval}", None) from None

    def descended(self) -> "Piece":
        """-f'(t)/t, which is minus twice the derivative by t^2."""
        common, rest = common_factor(self.slope().form)  # which merges the powers of each sum
        return replace(self, form=-term([*common, (self.line.t, -ONE)]) * rest)

    def at_end(self, side: int) -> Poly:
        """The limit at the lower end for side -1, and at the upper end for 1."""
        low, high = self.line.interval.low, self.line.interval.high
        near = self.line.on(Interval(0, high - low, True, True))
        end = Fraction(high if side > 0 else low)
        try:
            return near.limit(rebuild(near.at, self.form, {near.t: of(near.t) * -side + end}))
        except NotSmooth:
            raise Refusal("the profile has a limit at each end of a piece", None) from None

    def is_never_negative(self) -> bool:
        return is_never_negative(self.line, self.form)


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


def is_continuous(pieces: Sequence[Piece]) -> bool:
    return all(is_zero(a.line.outer, a.at_end(1) - b.at_end(-1)) for a, b in pairwise(pieces))


def is_cap_mixture(pieces: Sequence[Piece], degree: int) -> bool:
    """Whether it is a mixture of max(s^2 - t^2, 0)^degree over s, and perhaps of a constant.

    That is so if it is degree + 1 times monotone in t^2 (Williamson). The signs on the last
    piece, which has no end, leave the derivatives no other limit than 0.
    """
    for _ in range(degree):
        if not (pieces[-1].is_never_negative() and is_continuous(pieces)):
            return False
        pieces = [piece.descended() for piece in pieces]
    for left, right in pairwise(pieces):
        if right.form:
            if not is_not_negative(left.line.outer, left.at_end(1) - right.at_end(-1)):
                return False
        elif not left.is_never_negative():  # which needs no limit
            return False
    return pieces[-1].is_never_negative() and all(p.descended().is_never_negative() for p in pieces)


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
