"""Prove the gaps: whole, in parts, or as far as the side conditions of a proof reach."""

import math
from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from kernelproof.budget import EXHAUSTION, count_step, limited
from kernelproof.falsify.unknowns import falsifier_for
from kernelproof.formula import tree
from kernelproof.formula.parser import require_readable_text
from kernelproof.logic.proof import Proof
from kernelproof.logic.ranges.division import FAILURES, Part, subject_of
from kernelproof.logic.ranges.spans import Span
from kernelproof.prove.search import search_proof
from kernelproof.ranges.board import Board, Cell

_LANDMARKS = tuple(map(Fraction, ["0", "1", "-1", "2", "1/2", "-1/2", "4", "16"]))
_SIMPLE_ENDS = sorted(
    {Fraction(k, d) for d in (1, 2, 3, 4, 5, 6, 8) for k in range(-32 * d, 32 * d)}
)
_EFFORT_IN_PARTS = 0.3


class Prover:
    def __init__(self, board: Board, deadline: float) -> None:
        self.board, self.family, self.deadline = board, board.family, deadline
        self._failed: dict[tuple[Span, int | None], float] = {}

    def proved(self, span: Span, effort: float, dimension: int | None = None) -> Part | None:
        count_step()
        if self._failed.get((span, dimension), 0) >= effort:
            return None
        self._failed[span, dimension] = effort
        with suppress(*FAILURES, *EXHAUSTION):
            claim = subject_of(self.family, span, dimension)
            falsifier = falsifier_for(claim, 0, self.deadline)
            if falsifier.quick() or falsifier.undefined:
                self._failed[span, dimension] = math.inf
            elif proof := search_proof(claim, self.deadline, effort).proof:
                for term in {term for step in proof.steps for _, term in step.arguments}:
                    require_readable_text(term)
                return part if self.board.holds(part := Part(span, proof, dimension)) else None
        return None

    def whole(self, effort: float, gap: Span) -> list[Cell]:
        return [self.proved(gap, effort) or gap]

    def in_parts(self, gap: Span) -> list[Cell]:
        """Without its ends and 0, where formulas degenerate; then between more and more marks."""
        cells: list[Cell] = [gap]
        for marks in ([*gap.ends, tree.ZERO], list(map(tree.number, _LANDMARKS))):
            found: list[Cell] = []
            for cell in cells:
                found += self._between(cell, marks) if isinstance(cell, Span) else [cell]
            cells = found
        return cells

    def _between(self, gap: Span, marks: list[tree.Expr]) -> list[Cell]:
        """Takes the first span between the marks that is proved, widens it, and goes on."""
        spans = self.board.split(gap, marks)
        wide = [span for span in spans if not span.only_value]
        for span in wide if wide and not self.family.is_integer else spans:
            if seed := self.proved(span, _EFFORT_IN_PARTS):
                part = self._widened(self._widened(seed, gap, 0), gap, 1)
                below = Span(gap.low, part.span.low, (gap.closed[0], not part.span.closed[0]))
                above = Span(part.span.high, gap.high, (not part.span.closed[1], gap.closed[1]))
                cuts, own = self.family.cuts(gap), self.family.cuts(part.span)
                sides = [
                    [] if own[side] == cuts[side] else self._rest(self.family.tidy(rest), marks)
                    for side, rest in enumerate((below, above))
                ]
                return [*sides[0], part, *sides[1]]
        return [(span.only_value and self.proved(span, _EFFORT_IN_PARTS)) or span for span in spans]

    def _rest(self, gap: Span, marks: list[tree.Expr]) -> list[Cell]:
        part = self.proved(gap, _EFFORT_IN_PARTS)
        return [part] if part else self._between(gap, marks)

    def _widened(self, part: Part, gap: Span, side: int) -> Part:
        """The same steps, replayed up to the furthest simple end at which they still hold."""
        here, limit = self.board.extent(part.span)[side], self.board.extent(gap)[side]
        if part.span.only_value:
            return part
        low, high = sorted((here, limit))
        between = [tree.number(v) for v in _SIMPLE_ENDS if low + 1e-9 < v < high - 1e-9]
        ends = [(part.span.low, part.span.high)[side], *(between if side else between[::-1])]
        options = [(end, closed) for end in ends * (here != limit) for closed in (False, True)]
        last = (gap.low, gap.high)[side]
        options += [(last, False), *[(last, True)] * gap.closed[side]]
        best = part

        def fails(option: tuple[tree.Expr | None, bool]) -> bool:
            nonlocal best
            (end, is_closed), span = option, part.span
            if side:
                span = Span(span.low, end, (span.closed[0], is_closed))
            else:
                span = Span(end, span.high, (is_closed, span.closed[1]))
            assert isinstance(part.evidence, Proof)
            span = self.family.tidy(span)
            wider = Part(span, replace(part.evidence, claim=self.family.within(span)))
            with suppress(*EXHAUSTION), limited(self.deadline):
                if not self.family.is_empty(span) and self.board.holds(wider):
                    best = wider
                    return False
            return True

        if fails(options[-1]):
            bisect_left(
                options, True, lo=int(part.span.closed[side]), hi=len(options) - 1, key=fails
            )
        return best
