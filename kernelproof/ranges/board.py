"""The admitted values, as a row of cells that are decided one by one."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.logic.ranges.division import FAILURES, Part, Piece, Standing, check_part, family_of
from kernelproof.logic.ranges.spans import Family, Span
from kernelproof.logic.symbolic.poly import Poly
from kernelproof.numeric.floats import evaluate_floats
from kernelproof.prove.trees import Writer

Cell = Span | Part  # a bare span is undecided

_CLOSE = 1e-11
_ROUNDED = 10  # a denominator from which decimals read better
_TYPICAL_DIMENSION = 3


class Board:
    def __init__(self, family: Family) -> None:
        self.family = family
        self.rows: list[list[Cell]] = [[span] for span in family.admitted]
        self._reference = _reference(family)

    @property
    def gaps(self) -> list[Span]:
        return [cell for row in self.rows for cell in row if isinstance(cell, Span)]

    def decide(self, attempt: Callable[[Span], Sequence[Cell]]) -> None:
        """Replace each gap by the cells that the attempt divides it into."""
        for row in self.rows:
            for gap in [cell for cell in row if isinstance(cell, Span)]:
                cells, position = attempt(gap), row.index(gap)
                row[position : position + 1] = cells
            row[:] = [
                cell
                for is_gap, run in groupby(row, lambda cell: isinstance(cell, Span))
                for cell in ([_hull(list(run))] if is_gap else run)
            ]

    def confirm(self) -> None:
        """Reopen what a fresh checker, which holds only the names in the ends, does not accept."""
        spans = [_hull([cell]) for row in self.rows for cell in row]
        self.family = family_of(self.family.claim, self.family.vary, spans)
        for row in self.rows:
            row[:] = [c.span if isinstance(c, Part) and not self.holds(c) else c for c in row]

    def pieces(self) -> list[Piece]:
        found = []
        for row in self.rows:
            for standing, run in groupby(row, _standing):
                cells = list(run)
                parts = tuple(cell for cell in cells if isinstance(cell, Part))
                found.append(Piece(standing, _hull(cells), parts))
        return found

    def position(self, end: Expr) -> float:
        """On the line, for typical values of the held names. Only the search relies on it."""
        named = tree.substitute(end, {tree.N: tree.Param("n")})
        return float(evaluate_floats(named, np.zeros(1), np.zeros(1), self._reference))

    def extent(self, span: Span) -> tuple[float, float]:
        low, high = span.low, span.high
        return self.position(low) if low else -math.inf, self.position(high) if high else math.inf

    def written(self, value: Poly) -> Expr:
        """As an end is usually written: 3/2, (n + 1)/2, and 0.125 for a rounded one."""
        write = Writer(self.family.at, {})
        below = math.lcm(*(c.denominator for c in value.terms.values()))
        is_rounded = below >= _ROUNDED and 1000 % below == 0
        is_plain = not is_rounded if value.value is not None else len(value.terms) > 1
        if below == 1 or not is_plain:
            return write(value)
        if value.value is not None and value.value < 0:
            return tree.negate(self.written(-value))
        return tree.divide(write(value * below), tree.number(below))

    def split(self, span: Span, ends: Iterable[Expr]) -> list[Span]:
        """Into open spans and single values. An end outside of it is passed over."""
        cells = [span]
        for end in ends:
            with suppress(*FAILURES):
                self.family.require_readable(Span(end, None, (True, False)))
                cells = [part for cell in cells for part in self._split(cell, end)]
        return cells

    def _split(self, span: Span, end: Expr) -> Iterator[Span]:
        (low, high), at = self.extent(span), self.position(end)
        parts = [span]
        if span.only_value:
            pass
        elif span.low and span.closed[0] and _is_close(at, low):
            parts = [Span.point(span.low), replace(span, closed=(False, span.closed[1]))]
        elif span.high and span.closed[1] and _is_close(at, high):
            parts = [replace(span, closed=(span.closed[0], False)), Span.point(span.high)]
        elif low < at < high and not (_is_close(at, low) or _is_close(at, high)):
            below = Span(span.low, end, (span.closed[0], False))
            parts = [below, Span.point(end), Span(end, span.high, (False, span.closed[1]))]
        return (self.family.tidy(part) for part in parts if not self.family.is_empty(part))

    def holds(self, part: Part) -> bool:
        try:
            check_part(self.family, part)
        except FAILURES:
            return False
        return True

    def joined(self, cells: Sequence[Cell]) -> list[Cell]:
        """With one part in place of neighbours whose evidence is the same and holds for both."""
        found: list[Cell] = []
        for cell in cells:
            last = found[-1] if found else None
            if (
                isinstance(last, Part)
                and isinstance(cell, Part)
                and last.evidence == cell.evidence
                and self.holds(both := replace(cell, span=_hull([last, cell])))
            ):
                found[-1] = both
            else:
                found.append(cell)
        return found


def _standing(cell: Cell) -> Standing:
    return "open" if isinstance(cell, Span) else cell.standing


def _hull(cells: Sequence[Cell]) -> Span:
    first, last = (c if isinstance(c, Span) else c.span for c in (cells[0], cells[-1]))
    return Span(first.low, last.high, (first.closed[0], last.closed[1]))


def _is_close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_CLOSE, abs_tol=_CLOSE)


def _reference(family: Family) -> dict[str, Fraction]:
    """Admitted values, if possible such that different ends do not meet."""
    claim = family.claim
    sizes = claim.assumptions.candidates("n", {}, [Fraction(claim.least_dimension + 2)])
    sizes.sort(key=lambda size: abs(size - claim.least_dimension + 1 - _TYPICAL_DIMENSION))
    for size in [Fraction(claim.domain.dimension)] if claim.domain.dimension else sizes:
        for values in claim.assumptions.examples(claim.parameters, {"n": size}):
            for position, name in enumerate(sorted(family.held - {"n"})):
                for step in (Fraction(side * (137 + 61 * position), 1009) for side in (1, -1)):
                    if claim.assumptions.admits(
                        moved := {**values, name: values[name] + step}, int(size)
                    ):
                        values = moved
                        break
            return {**values, "n": size}
    return dict.fromkeys([*claim.parameters, "n"], Fraction(claim.least_dimension))
