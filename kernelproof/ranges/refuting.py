"""Carve invalid parts out of the gaps, by splitting where the checker is in doubt of a sign."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from kernelproof.budget import EXHAUSTION, count_step, limited
from kernelproof.falsify.unknowns import falsifier_for
from kernelproof.formula import tree
from kernelproof.formula.interval import is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.ranges.division import FAILURES, Part, Refutation
from kernelproof.logic.ranges.points import Asymmetric, Negative, Undefined
from kernelproof.logic.ranges.scope import Scope, small_name
from kernelproof.logic.ranges.signs import Doubt
from kernelproof.logic.ranges.spans import Family, Span
from kernelproof.logic.symbolic.poly import Poly, symbol
from kernelproof.logic.witness import Witness
from kernelproof.ranges.board import Board, Cell
from kernelproof.ranges.conditions import Condition
from kernelproof.ranges.roots import close_roots, exact_roots

Values = Mapping[str, Expr]
Conditions = Callable[[Scope], Iterator[Condition]]

_STEPS = 40_000  # for one condition on one gap
_STEPS_FOR_A_LIST = 90_000
_LARGEST_END = 16  # nodes; a longer formula tells a reader less than its decimals
_MOST_SPLITS = 4
_MOST_POINTS = 24


class Refuter:
    def __init__(self, board: Board) -> None:
        self.board, self.family = board, board.family
        self._scopes: dict[object, Scope] = {}

    def apply(self, conditions: Conditions, values: Values) -> None:
        with suppress(*EXHAUSTION), limited(steps=_STEPS_FOR_A_LIST):
            for condition in self.listed(conditions, values, self.board.gaps):
                self.board.decide(partial(self.carved, condition, values))

    def listed(self, conditions: Conditions, values: Values, gaps: list[Span]) -> list[Condition]:
        found: list[Condition] = []
        for gap in gaps:
            count_step()
            with suppress(*FAILURES, *EXHAUSTION), limited(steps=_STEPS):
                for condition in conditions(self._scope(gap, values)):
                    found += [condition] * (condition not in found)
        return found

    def carved(self, condition: Condition, values: Values, gap: Span) -> list[Cell]:
        count_step()
        with suppress(*EXHAUSTION), limited(steps=_STEPS):
            return self.board.joined(self._carved(condition, values, gap, _MOST_SPLITS))
        return [gap]

    def by_witness(self, deadline: float, effort: float, gap: Span) -> list[Cell]:
        """A counterexample for one value, and as much around it as its points refute."""
        falsifier = falsifier_for(self.family.within(gap), 0, deadline)
        witness = falsifier.quick() or falsifier.undefined
        witness = witness or (falsifier.thorough(effort) or falsifier.undefined if effort else None)
        if witness is None:
            return [gap]
        if gap.only_value and self.board.holds(part := Part(gap, witness)):
            return [part]
        own = {self.family.vary, *self.family.held}
        values = {n: tree.number(v) for n, v in witness.params.items() if n not in own}
        values |= witness.instances
        if witness.points and not self.family.claim.domain.dimension:
            values["n"] = tree.number(len(witness.points[0]))
        for condition in _like(witness):
            cells = self.carved(condition, values, gap)
            if any(isinstance(cell, Part) for cell in cells):
                return cells
        return [gap]

    def by_squaring(self, gap: Span) -> list[Cell]:
        """For small exponents, with the argument of a part that lies above them."""
        high = self.board.extent(gap)[1]
        parts = [cell for row in self.board.rows for cell in row if isinstance(cell, Part)]
        for known in parts if 0 < high < math.inf else ():
            if isinstance(known.evidence, Refutation):
                start = max(self.board.extent(known.span)[0], high / 2)
                top = tree.number(Fraction(f"{2.1 * start:.2g}"))
                if self.board.holds(part := Part(gap, replace(known.evidence, octave=top))):
                    return [part]
        return [gap]

    def _scope(self, span: Span, values: Values) -> Scope:
        key = span, tuple(values.items())
        if key not in self._scopes:
            self._scopes[key] = Scope(self.family, span, values)
        return self._scopes[key]

    def _carved(self, condition: Condition, values: Values, span: Span, splits: int) -> list[Cell]:
        try:
            scope = self._scope(span, values)
            argument = condition(scope) if callable(condition) else condition
            argument.check(scope)
            return [Part(span, Refutation(argument, values))]
        except Doubt as doubt:
            form = doubt.form
        except FAILURES:
            return [span]
        except EXHAUSTION:
            self._scopes.clear()  # a context that was cut off may hold half-finished answers
            raise
        with suppress(*FAILURES):
            if splits and len(cells := self._split(span, form)) > 1:
                return [
                    c for cell in cells for c in self._carved(condition, values, cell, splits - 1)
                ]
        return [span]

    def _split(self, span: Span, form: Poly) -> list[Span]:
        board, at, vary = self.board, self.family.at, symbol(self.family.vary)
        if span.only_value:
            return [span]
        ends = [board.written(root) for root in exact_roots(at, form, vary)]
        if len(cells := board.split(span, [e for e in ends if e.size <= _LARGEST_END])) > 1:
            return cells
        roots = [end for pair in close_roots(at, form, vary, *board.extent(span)) for end in pair]
        return board.split(span, [*map(board.written, roots), *span.ends])


def settings(family: Family) -> Iterator[Values]:
    """Values for the other names: simple ones first, and then each at the ends of its range."""
    claim, own = family.claim, {family.vary, *family.held}
    names = [name for name in claim.parameters if name not in own]
    t = tree.Param(small_name(claim))
    sizes: list[Expr | None] = [None]
    least = claim.least_dimension + bool(
        claim.domain.shape.unit_power and claim.least_dimension == 1
    )
    if not claim.domain.dimension:
        least = max(least, int(claim.assumptions.interval("n").low))
        sizes = [tree.number(least), *[None] * ("n" in own)]
        if "n" not in own:
            high = claim.assumptions.interval("n").high
            last = tree.divide(tree.ONE, t) if is_infinite(high) else tree.number(int(high))
            sizes += [last, tree.number(least + 1), tree.number(least + 2)]
    known = {} if "n" in own else {"n": Fraction(claim.domain.dimension or least)}
    example = next(claim.assumptions.examples(names, known), {})
    simple = {name: tree.number(value) for name, value in example.items()}
    sized = [{**simple, "n": size} if size else simple for size in dict.fromkeys(sizes)]
    yield from sized
    for name in names:
        for value in _extremes(family, name, t):
            if value != simple.get(name):
                yield {**sized[0], name: value}


def _extremes(family: Family, name: str, t: Expr) -> Iterator[Expr]:
    assumptions = family.claim.assumptions
    bounds = assumptions.interval(name)
    for end, is_open, side in (
        (bounds.low, bounds.low_open, 1),
        (bounds.high, bounds.high_open, -1),
    ):
        inwards = t if side > 0 else tree.negate(t)
        if not is_infinite(end):
            edge = tree.number(Fraction(end))
            yield (tree.add(edge, inwards) if end else inwards) if is_open else edge
        else:
            yield tree.number(-side * (1 if side > 0 else 2))
            if not assumptions.is_integer(name):
                yield tree.divide(tree.number(-side), t)


def _like(witness: Witness) -> Iterator[Condition]:
    if not 0 < len(witness.points) <= _MOST_POINTS:
        return
    points = tuple(tuple(map(tree.number, point)) for point in witness.points)
    if witness.kind in ("undefined", "asymmetric"):
        yield Undefined(points) if witness.kind == "undefined" else Asymmetric(points)
    if witness.kind not in ("negative", "positive"):
        return
    if 1 < (size := len(points)) <= 3:
        units = (tuple(tree.number(int(i == j)) for j in range(size)) for i in range(size))
        yield Negative(points, tuple(units))
    yield Negative(points, (tuple(map(tree.number, witness.coefficients)),))
