"""The pieces of a profile, each of which is given by one formula."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from kernelproof.formula.interval import Interval
from kernelproof.logic.defined import Refusal
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.factoring import common_factor
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import ONE, Poly, of, term
from kernelproof.logic.transforms.positivity import is_never_negative, is_not_negative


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
