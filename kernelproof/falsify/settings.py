"""The dimensions and parameter values to search, all admitted by the assumptions."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np

from kernelproof.budget import Budget
from kernelproof.falsify.sample import params_cost
from kernelproof.falsify.source import Params
from kernelproof.formula.caching import cached_property
from kernelproof.formula.claim import Claim
from kernelproof.formula.interval import Interval, is_infinite
from kernelproof.formula.limits import MAX_DIMENSION
from kernelproof.numeric.spaces import Space, space_of

# Reciprocals of most of these are short decimals, as the centre of a simplex needs.
DIMENSIONS = (1, 2, 3, 4, 5, 6, 8, 10, 16, 20, 25, 32, 40, 50, 64, 80, 100, 128, 160, 200, 256)
_EXTRA_VALUES = tuple(map(Fraction, ["1.5", "2.5", "4", "5", ".01", "100"]))
_MOST_SIMPLE = 40  # settings, which the first stage evaluates together
_TRIES = 8  # for a random setting, before a simple one is used instead
_COMPARISON_PRICE = 60.0


class Settings:
    def __init__(self, claim: Claim, constants: Sequence[Fraction], budget: Budget) -> None:
        self.claim, self.budget = claim, budget
        self.names, self.assumptions = claim.parameters, claim.assumptions
        self._extra = (*_EXTRA_VALUES, *constants)
        self._price = _COMPARISON_PRICE * (1 + len(self.assumptions.comparisons))
        self._firsts: dict[int, Params | None] = {}
        self._simple: dict[int, list[Params]] = {}
        self._candidates: dict[tuple[str, int], list[Fraction]] = {}

    @cached_property
    def spaces(self) -> list[Space]:
        """In rising dimension."""
        domain, least = self.claim.domain, self.claim.least_dimension
        sizes = {least} if domain.dimension else {least, least + 1, *DIMENSIONS}
        if "n" in self.assumptions.names and not domain.dimension:
            sizes |= set(map(int, self.assumptions.candidates("n", {})))
            sizes = {size for size in sizes if size in self.assumptions.interval("n")}
        sizes = {size for size in sizes if least <= size <= MAX_DIMENSION}
        return [space_of(domain, size) for size in sorted(sizes) if self._first(size) is not None]

    def admits(self, params: Params, dimension: int) -> bool:
        self.budget.spend(self._price)
        fits = self.claim.domain.dimension in (None, dimension)
        return (
            fits
            and dimension >= self.claim.least_dimension
            and self.assumptions.admits(params, dimension)
        )

    def simple(self, dimension: int) -> list[Params]:
        """A plain setting, and settings that differ from it in one parameter; simplest first."""
        key = self._key(dimension)
        if key not in self._simple:
            first = self._first(dimension)
            found = [] if first is None else [first]
            for name in self.names if found else ():
                changed = ({**found[0], name: v} for v in self.candidates(name, dimension))
                admitted = (p for p in changed if p != first and self.admits(p, dimension))
                found += islice(admitted, max(2, _MOST_SIMPLE // len(self.names)))
            self._simple[key] = sorted(found, key=params_cost)
        return self._simple[key]

    def candidates(self, name: str, dimension: int) -> list[Fraction]:
        """Values for one parameter, whatever the others are."""
        key = name, self._key(dimension)
        if key not in self._candidates:
            self.budget.spend(8 * self._price)
            known = {"n": Fraction(dimension)}
            self._candidates[key] = self.assumptions.candidates(name, known, self._extra)
        return self._candidates[key]

    def draw(self, dimension: int, rng: np.random.Generator) -> Params:
        """A random setting. Failures gather at the ends of a range, so those are favoured."""
        simple = self.simple(dimension)
        if not self.names:
            return simple[0]
        is_linked = any(len(comparison.names) > 1 for comparison in self.assumptions.comparisons)
        for _ in range(_TRIES):
            params: dict[str, Fraction] = {}
            for position in rng.permutation(len(self.names)):
                name = self.names[position]
                values = self.candidates(name, dimension)
                if is_linked and params:
                    self.budget.spend(8 * self._price)
                    known = {**params, "n": Fraction(dimension)}
                    values = self.assumptions.candidates(name, known)
                params[name] = self._draw_value(name, values or [Fraction(1)], rng)
            if self.admits(params, dimension):
                return params
        return simple[rng.integers(len(simple))]

    def _draw_value(self, name: str, listed: list[Fraction], rng: np.random.Generator) -> Fraction:
        chance = rng.random()
        edges = list(self._near_edges(name, Fraction(1, 10 ** int(rng.integers(1, 5)))))
        if chance < 0.35 and edges:
            return edges[rng.integers(len(edges))]
        value = listed[rng.integers(len(listed))]
        if chance < 0.7:
            return value
        between = value + (listed[rng.integers(len(listed))] - value) * int(rng.integers(20)) / 20
        return Fraction(math.floor(between)) if self.assumptions.is_integer(name) else between

    def _near_edges(self, name: str, gap: Fraction) -> Iterator[Fraction]:
        bounds = self._intervals[name]
        ends = (bounds.low, bounds.low_open, gap), (bounds.high, bounds.high_open, -gap)
        for end, is_open, inward in ends:
            if not is_infinite(end):
                yield Fraction(end).limit_denominator(10**20) + inward * is_open

    @cached_property
    def _intervals(self) -> dict[str, Interval]:
        return {name: self.assumptions.interval(name) for name in self.names}

    def _first(self, dimension: int) -> Params | None:
        key = self._key(dimension)
        if key not in self._firsts:
            self.budget.spend(0)
            examples = self.assumptions.examples(self.names, {"n": Fraction(dimension)})
            self._firsts[key] = next(examples, None)
        return self._firsts[key]

    def _key(self, dimension: int) -> int:
        return dimension if "n" in self.assumptions.names else 0
