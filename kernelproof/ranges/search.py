"""The order of the search: cheap necessary conditions, proofs of what is left, and then more."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from kernelproof.budget import EXHAUSTION, limited, uncounted
from kernelproof.formula.claim import Claim
from kernelproof.formula.comparison import symbol_named
from kernelproof.logic.ranges.division import Piece
from kernelproof.logic.ranges.spans import Family
from kernelproof.ranges import conditions
from kernelproof.ranges.board import Board
from kernelproof.ranges.dimensions import by_dimension
from kernelproof.ranges.proving import Prover
from kernelproof.ranges.refuting import Refuter, settings

STEPS = 600_000  # some twenty seconds, which only a range that stays open uses up

_FIRST_EFFORT = 0.25
_MOST_SETTINGS = 10
_STEPS_FOR_SETTINGS = 120_000  # beyond the first
_ROUNDS = (0, 0, 0, 0.3, 0.3)  # the falsifier's efforts, as witnesses close in on an end
_MOST_HELD = 4


def divided(
    claim: Claim, vary: str, deadline: float = math.inf, steps: float = STEPS
) -> list[Piece]:
    """Whatever it returns, the checker accepts."""
    board = _searched(claim, vary, deadline, steps)
    uncounted(board.confirm)()
    return board.pieces()


def _searched(claim: Claim, vary: str, deadline: float, steps: float) -> Board:
    """Ends are constants, unless that leaves no span of valid values and other ends do."""
    chosen = plain = _Search(Family.of(claim, vary), deadline)
    with suppress(*EXHAUSTION), limited(deadline, steps) as budget:
        with suppress(*EXHAUSTION), limited(steps=steps * (0.6 if _others(claim, vary) else 1)):
            plain.exact_ends()
        for held in _held(claim, vary) if not has_valid_span(plain.board.pieces()) else ():
            search = _Search(Family.of(claim, vary, map(symbol_named, held)), deadline)
            with suppress(*EXHAUSTION), limited(steps=0.7 * (steps - budget.spent)):
                search.exact_ends()
            if has_valid_span(search.board.pieces()):
                chosen = search
                break
        else:
            plain.close_in(is_thorough=steps >= STEPS)
    return chosen.board


def has_valid_span(pieces: Sequence[Piece]) -> bool:
    return any(piece.standing == "valid" and not piece.span.only_value for piece in pieces)


def _others(claim: Claim, vary: str) -> list[str]:
    names = [*["n"] * (not claim.domain.dimension), *claim.parameters]
    return [name for name in names if name != vary and not claim.unknowns]


def _held(claim: Claim, vary: str) -> Iterator[list[str]]:
    others = _others(claim, vary)
    yield from ([name] for name in others[:_MOST_HELD])
    if len(others) > 1:
        yield others


class _Search:
    def __init__(self, family: Family, deadline: float) -> None:
        self.family, self.deadline = family, deadline
        self.board = Board(family)
        self.refuter, self.prover = Refuter(self.board), Prover(self.board, deadline)

    def exact_ends(self) -> None:
        board, refuter, prover = self.board, self.refuter, self.prover
        first, *later = list(settings(self.family))[:_MOST_SETTINGS]
        usual = (conditions.gaps_and_asymmetries, conditions.first_conditions)
        further = (conditions.marginal_conditions, conditions.further_conditions)
        if "n" in (self.family.vary, *self.family.held):  # one argument may serve all dimensions
            refuter.apply(conditions.radial_conditions, later[0])
        for listed in (*usual, conditions.radial_conditions):
            refuter.apply(listed, first)
        for values in later[:1] * ("n" in first):
            refuter.apply(conditions.radial_conditions, values)
        board.decide(partial(prover.whole, _FIRST_EFFORT))
        if self.family.vary == "n" and not self.family.held:
            by_dimension(prover, refuter, 0)
            return
        for listed in further:
            refuter.apply(listed, first)
        board.decide(partial(prover.whole, _FIRST_EFFORT))
        with suppress(*EXHAUSTION), limited(steps=_STEPS_FOR_SETTINGS):
            for lists in ((*usual, conditions.radial_conditions), further):
                for values in later:
                    before = board.gaps
                    for listed in lists:
                        refuter.apply(listed, values)
                    if board.gaps != before:
                        board.decide(partial(prover.whole, _FIRST_EFFORT))
        board.decide(prover.in_parts)

    def close_in(self, is_thorough: bool) -> None:
        board = self.board
        if self.family.vary == "n" and not self.family.held:
            by_dimension(self.prover, self.refuter, 0.5 * is_thorough)
            return
        for effort in _ROUNDS[: None if is_thorough else 1]:
            before = board.gaps
            board.decide(partial(self.refuter.by_witness, self.deadline, effort))
            board.decide(self.refuter.by_squaring)
            if board.gaps != before:
                board.decide(partial(self.prover.whole, _FIRST_EFFORT))
            elif effort:
                break
        if is_thorough:
            board.decide(partial(self.prover.whole, 1))
