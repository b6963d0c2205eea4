"""Spans of one parameter's values, and whether some of them divide others."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kernelproof.budget import Budget
from kernelproof.errors import EvidenceError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions, parse_assumptions
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.comparison import Comparison, symbol_named, without_bars
from kernelproof.formula.printing import chain_text, compact_text
from kernelproof.formula.shapes import require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context, Signs
from kernelproof.logic.defined import require_defined
from kernelproof.logic.ranges.excluded import excluded_by, is_plain, outside, zeros_of
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import Poly, constant
from kernelproof.logic.symbolic.signs import enclosure, signs

Cut = tuple[Poly, bool] | str  # a value, and whether the cut lies just above it; or an infinity


@dataclass(frozen=True)
class Span:
    """The values from `low` to `high`. None is an infinite end, which is never `closed`."""

    low: Expr | None = None
    high: Expr | None = None
    closed: tuple[bool, bool] = (False, False)

    @classmethod
    def point(cls, value: Expr) -> "Span":
        return cls(value, value, (True, True))

    @property
    def only_value(self) -> Expr | None:
        return self.low if self.low == self.high and all(self.closed) else None

    @property
    def ends(self) -> list[Expr]:
        return [end for end in (self.low, self.high) if end is not None]

    @property
    def texts(self) -> tuple[str, str]:
        low, high = self.low, self.high
        return compact_text(low) if low else "-inf", compact_text(high) if high else "inf"

    def conditions(self, name: str) -> list[str]:
        """Assumptions that say that the parameter lies in it."""
        symbol, (from_low, to_high) = symbol_named(name), self.closed
        if self.only_value:
            return [chain_text(("==",), (symbol, self.only_value))]
        sides = (">=" if from_low else ">", self.low), ("<=" if to_high else "<", self.high)
        return [chain_text((relation,), (symbol, end)) for relation, end in sides if end]

    def __str__(self) -> str:
        return f"{'(['[self.closed[0]]}{', '.join(self.texts)}{')]'[self.closed[1]]}"


def names_in(*exprs: Expr) -> frozenset[str]:
    """The parameters, and n if it occurs."""
    return frozenset().union(*(Comparison(e, "==", tree.ZERO).names for e in exprs))


@dataclass(frozen=True)
class Family:
    """A claim, one for each value of the parameter or dimension `vary`.

    The names in `held` are read one value at a time, as the ends of spans may depend on them. For
    all others the claim holds only if it does for every admitted value.
    """

    claim: Claim
    vary: str
    held: frozenset[str] = frozenset()

    @classmethod
    def of(cls, claim: Claim, vary: str, ends: Iterable[Expr] = ()) -> "Family":
        """Whatever an assumption ties to the varied name or to an end is held too."""
        names, tied = {vary, *names_in(*ends)}, claim.assumptions
        fixed = {"n"} if claim.domain.dimension else set()
        groups = [c.names - fixed for c in (*tied.comparisons, *tied.conditions)]
        while more := [group for group in groups if group & names and group - names]:
            names.update(*more)
        return cls(claim, vary, frozenset(names - {vary} - fixed))

    @property
    def is_integer(self) -> bool:
        return self.claim.assumptions.is_integer(self.vary)

    @cached_property
    def at(self) -> Context:
        """Knows the assumptions on the other names, and nothing of the varied one."""
        given = self.claim.assumptions
        kept = [c for c in given.comparisons if self.vary not in c.names]
        if self.vary != "n" and not self.claim.domain.dimension:
            kept.append(Comparison(tree.N, ">=", tree.number(self.claim.least_dimension)))
        others = Assumptions(comparisons=tuple(kept), integers=given.integers - {self.vary})
        return context_of(self.claim.domain, others, Budget())

    def within(self, span: Span) -> Claim:
        """The claim for the values in a span."""
        claim, value = self.claim, span.only_value
        texts = [*claim.assumptions.texts, *span.conditions(self.vary)]
        claim = replace(claim, assumptions=parse_assumptions(texts))
        if value is None:
            return claim
        if self.vary != "n":
            formula = tree.substitute(claim.formula, {tree.Param(self.vary): value})
            return replace(claim, formula=formula)
        size = normal(self.at, value).whole
        if size is None or size < claim.least_dimension:
            return claim
        return replace(claim, domain=claim.domain.with_dimension(size))

    @cached_property
    def admitted(self) -> list[Span]:
        """In rising order. They hold every value that the assumptions admit."""
        bounds = [
            bound
            for comparison in self.claim.assumptions.comparisons
            for plain in without_bars(comparison)
            for bound in plain.sides_facing(self.vary)
            if self.vary not in names_in(bound[1])
        ]
        if self.vary == "n":
            bounds.insert(0, (tree.RELATIONS[">="], tree.number(self.claim.least_dimension)))
        choices = [bounds]
        own = (c for c in self.claim.assumptions.comparisons if self.vary in c.names)
        indirect = [c for c in own if not is_plain(c, self.vary)]
        for comparison in indirect:
            if comparison.names == {self.vary}:
                for gap in excluded_by(comparison, self.vary):
                    choices = [[side, *kept] for kept in choices for side in outside(gap)]
                    choices = [kept for kept in choices if not self.is_empty(self._between(kept))]
        spans = list(map(self._between, choices))
        holes = [end for allowed, end in bounds if allowed == tree.RELATIONS["!="]]
        for comparison in indirect:
            if comparison.relation == "!=":
                holes += zeros_of(self.at, comparison.gap, self.vary)
        for hole in holes:
            spans = [part for span in spans for part in self._without(span, hole)]
        return [span for span in map(self.tidy, spans) if not self.is_empty(span)]

    @cached_property
    def unshown(self) -> list[Comparison]:
        """The assumptions on the varied name that may fail at some values in `admitted`.

        A piece speaks only of those of its values that meet them.
        """
        given = self.claim.assumptions
        own = [c for c in given.comparisons if self.vary in c.names]
        contexts = []
        for span in self.admitted:
            inside = parse_assumptions(span.conditions(self.vary)).comparisons
            kept = (*self.at.assumptions.comparisons, *inside)
            known = Assumptions(comparisons=kept, integers=given.integers)
            contexts.append(context_of(self.claim.domain, known, Budget()))
        return [
            c
            for c in own
            if not all(
                signs(at, normal(at, c.gap)) <= tree.RELATIONS[c.relation] for at in contexts
            )
        ]

    def _between(self, bounds: list[tuple[Signs, Expr]]) -> Span:
        (low, from_low), (high, to_high) = self._tightest(bounds, 1), self._tightest(bounds, -1)
        return Span(low, high, (from_low, to_high))

    def _tightest(self, bounds: list[tuple[Signs, Expr]], side: int) -> tuple[Expr | None, bool]:
        end, is_closed = None, False
        for allowed, other in bounds:
            if -side not in allowed:
                order = self.order(other, end) if end else {side}
                if order <= {side} or (-side not in order and 0 not in allowed):
                    end, is_closed = other, 0 in allowed
        return end, is_closed

    def _without(self, span: Span, hole: Expr) -> list[Span]:
        is_above = span.low is None or -1 not in self.order(hole, span.low)
        if not is_above or (span.high and 1 in self.order(hole, span.high)):
            return [span]
        below = Span(span.low, hole, (span.closed[0], False))
        return [below, Span(hole, span.high, (False, span.closed[1]))]

    def order(self, first: Expr, second: Expr) -> Signs:
        """The signs that their difference may have."""
        return signs(self.at, normal(self.at, first) - normal(self.at, second))

    def is_empty(self, span: Span) -> bool:
        """True only if it is, whatever the held values."""
        if (span := self.tidy(span)).low is None or span.high is None:
            return False
        return self.order(span.high, span.low) <= ({-1} if all(span.closed) else {-1, 0})

    def tidy(self, span: Span) -> Span:
        """For whole numbers, with its first and last members as ends, where those are known."""
        ends, closed = [span.low, span.high], list(span.closed)
        for side, cut in enumerate(self.cuts(span) if self.is_integer else ()):
            if not isinstance(cut, str) and cut[0].whole is not None:
                ends[side], closed[side] = tree.number(cut[0].whole - side), True
        return Span(ends[0], ends[1], (closed[0], closed[1]))

    def cuts(self, span: Span) -> tuple[Cut, Cut]:
        """Equal cuts part the values in the same way."""
        return (
            self._cut(span.low, not span.closed[0]) if span.low else "-inf",
            self._cut(span.high, span.closed[1]) if span.high else "inf",
        )

    def _cut(self, end: Expr, is_above: bool) -> Cut:
        value = normal(self.at, end)
        if self.is_integer and value.whole is not None:
            return value + int(is_above), False
        bounds = enclosure(self.at, value)
        if self.is_integer and -math.inf < bounds.low and bounds.high < math.inf:
            above = math.ceil(bounds.low)
            if bounds.high < above:
                return constant(above), False
        return value, is_above

    def require_readable(self, span: Span) -> None:
        """Each end is a number for all held values, and the span is not seen to be empty."""
        for end, is_closed in zip((span.low, span.high), span.closed, strict=True):
            if end is None and is_closed:
                raise EvidenceError("an infinite end cannot be closed")
        allowed = {*self.claim.parameters, "n"} - {self.vary}
        for end in span.ends:
            if end.inputs or end.has_unknowns or not names_in(end) <= allowed:
                raise EvidenceError(f"an end of {span} depends on more than the other parameters")
            require_scalar(end, None)
            require_defined(self.at, end)
        if self.is_empty(span):
            raise EvidenceError(f"{span} is empty")

    def ordered(self, spans: Sequence[Span], wholes: Sequence[Span]) -> list[int]:
        """The positions of `spans` from left to right, if they divide `wholes`.

        Each starts at the cut where the last one stopped. So every value lies in one, even for held
        values at which the ends are not in rising order.
        """
        following = {self.cuts(span)[0]: position for position, span in enumerate(spans)}
        order = []
        for whole in wholes:
            cut, stop = self.cuts(whole)
            while cut != stop:
                if cut not in following:
                    raise EvidenceError(f"the pieces leave out a part of {whole}, or pass its end")
                order.append(following.pop(cut))
                cut = self.cuts(spans[order[-1]])[1]
        if len(order) != len(spans):
            raise EvidenceError("pieces overlap, or lie outside the admitted values")
        return order
