"""Decide the dimensions one by one, and carry each result as far as monotonicity allows."""

from contextlib import suppress
from functools import partial

from kernelproof.falsify.frequencies import negative_spectrum
from kernelproof.falsify.unknowns import falsifier_for
from kernelproof.formula import tree
from kernelproof.logic.ranges.division import FAILURES, Part, subject_of
from kernelproof.logic.ranges.spans import Span
from kernelproof.ranges import conditions
from kernelproof.ranges.board import Cell
from kernelproof.ranges.proving import Prover
from kernelproof.ranges.refuting import Conditions, Refuter, Values, settings

_MOST_DIMENSIONS = 24
_MOST_UNDECIDED = 3
_EFFORT = 0.4


def by_dimension(prover: Prover, refuter: Refuter, effort: float) -> None:
    """From the lowest open dimension upwards. `effort` is that of the search for witnesses."""
    board, undecided = prover.board, 0
    first = prover.family.claim.least_dimension
    lows = [low for gap in board.gaps if (low := board.extent(gap)[0]) >= first]
    start = int(min(lows, default=first))
    for size in range(start, start + _MOST_DIMENSIONS):
        if undecided >= _MOST_UNDECIDED:
            return
        if _is_open(prover, size):
            board.decide(partial(_onwards, prover, size, 0))
        if _is_open(prover, size):
            board.decide(partial(_up_to, prover, size))
        values = {**next(settings(prover.family)), "n": tree.number(size)}
        for listed in (conditions.radial_conditions, conditions.further_conditions):
            if _is_open(prover, size):
                board.decide(partial(_split_below, prover, refuter, listed, values, size))
        if effort and _is_open(prover, size):
            board.decide(partial(_onwards, prover, size, effort))
        undecided += _is_open(prover, size)


def _is_open(prover: Prover, size: int) -> bool:
    return any(_holds(prover, gap, size) for gap in prover.board.gaps)


def _holds(prover: Prover, gap: Span, size: int) -> bool:
    low, high = prover.board.extent(gap)
    return low <= size <= high


def _from(prover: Prover, gap: Span, size: int) -> tuple[list[Cell], Span]:
    """What lies below this dimension, and the rest."""
    below = Span(gap.low, tree.number(size - 1), (True, True))
    rest = Span(tree.number(size), gap.high, (True, gap.closed[1]))
    return [] if prover.family.is_empty(below) else [below], rest


def _split_below(
    prover: Prover, refuter: Refuter, listed: Conditions, values: Values, size: int, gap: Span
) -> list[Cell]:
    if not _holds(prover, gap, size):
        return [gap]
    below, rest = _from(prover, gap, size)
    for condition in refuter.listed(listed, values, [rest]):
        if (cells := refuter.carved(condition, values, rest)) != [rest]:
            return [*below, *cells]
    return [gap]


def _onwards(prover: Prover, size: int, effort: float, gap: Span) -> list[Cell]:
    if not _holds(prover, gap, size):
        return [gap]
    below, rest = _from(prover, gap, size)
    point, later = Span.point(tree.number(size)), _from(prover, gap, size + 1)[1]
    with suppress(*FAILURES):
        claim = subject_of(prover.family, point, size)
        falsifier = falsifier_for(claim, 0, prover.deadline)
        witness = falsifier.quick() or falsifier.undefined
        if effort and not witness:
            witness = negative_spectrum(claim, prover.deadline) or falsifier.thorough(effort)
        if witness and prover.board.holds(part := Part(rest, witness, size)):
            return [*below, part]
        if witness and prover.board.holds(part := Part(point, witness, size)):
            return [*below, part, *[later] * (not prover.family.is_empty(later))]
    return [gap]


def _up_to(prover: Prover, size: int, gap: Span) -> list[Cell]:
    """A proof in this dimension, for the open ones below it too."""
    if not _holds(prover, gap, size):
        return [gap]
    (below, _), (lower, later) = _from(prover, gap, size), _from(prover, gap, size + 1)
    above: list[Cell] = [later] * (not prover.family.is_empty(later))
    if (part := prover.proved(Span.point(tree.number(size)), _EFFORT, size)) is None:
        return [gap]
    assert isinstance(lower[0], Span)
    if below and prover.board.holds(wider := Part(lower[0], part.evidence, size)):
        return [wider, *above]
    return [*below, part, *above]
