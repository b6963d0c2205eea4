"""The search for a witness against `cnd` or `variogram`.

A CND function ψ gives kernels, such as exp(-ψ). The usual search looks for points at which one of
those fails, and ψ then fails at the same points with other weights.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import Protocol

import numpy as np

from kernelproof.budget import EXHAUSTION, Budget, limited
from kernelproof.errors import FormulaError
from kernelproof.falsify.precise import precise_weights
from kernelproof.falsify.source import FormulaSource, GramSource
from kernelproof.falsify.weights import float_weights, lowest_terms
from kernelproof.formula import reals, tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.tree import Expr
from kernelproof.logic.pairs import is_stationary
from kernelproof.logic.rules.distances import centred
from kernelproof.logic.rules.rule import diagonal
from kernelproof.logic.witness import Point, Witness
from kernelproof.numeric.floats import gram_floats, to_float
from kernelproof.numeric.spaces import space_of

_FAR = 10**6  # a lag at which a bounded variogram has reached its sill
_MOST_PRECISE = 80  # points
_MOST_LISTED = 64  # coordinates of an origin
_WORK = 5_000_000  # to carry one witness over


class Search(Protocol):
    """What every search for a witness offers."""

    @property
    def undefined(self) -> Witness | None: ...
    @property
    def searched(self) -> str: ...
    def quick(self) -> Witness | None: ...
    def thorough(self, effort: float = 1) -> Witness | None: ...


class ConditionalFalsifier:
    """`search_for` makes the search against a claim that a formula is a kernel."""

    def __init__(
        self,
        claim: Claim,
        deadline: float,
        source: Callable[[Claim, Budget], GramSource],
        search_for: Callable[[Claim], Search],
    ) -> None:
        self.claim, self._deadline, self._source = claim, deadline, source
        formula = claim.formula

        def search(kernel: Expr) -> Search:
            return search_for(replace(claim, formula=kernel, property="psd"))

        # It has a value just where the formula has, and is symmetric just where that is.
        self._exponential = search(tree.call("exp", tree.negate(formula)))
        self._searches = [self._exponential]
        if origin := _origin(claim):
            self._searches.insert(0, search(centred(formula, origin)))
        if covariance := _covariance(claim):
            self._searches.insert(0, search(covariance))
        self._diagonal = None
        if claim.property == "variogram":
            own = diagonal(formula)
            self._diagonal = search(tree.negate(tree.multiply(own, tree.swap_inputs(own))))

    @property
    def undefined(self) -> Witness | None:
        pair = self._exponential.undefined
        return pair and self._checked(pair)

    @property
    def searched(self) -> str:
        return self._exponential.searched

    def quick(self) -> Witness | None:
        return self._first(lambda search: search.quick())

    def thorough(self, effort: float = 1) -> Witness | None:
        return self._first(lambda search: search.thorough(effort / len(self._searches)))

    def _first(self, run: Callable[[Search], Witness | None]) -> Witness | None:
        if self._diagonal and (lead := self._diagonal.quick()):
            for point in lead.points:
                single = replace(lead, kind="diagonal", points=(point,), coefficients=())
                if witness := self._checked(single):
                    return witness
        for search in self._searches:
            if lead := run(search):
                with np.errstate(all="ignore"), suppress(*EXHAUSTION), limited(self._deadline):
                    if witness := next(filter(None, map(self._checked, self._carried(lead))), None):
                        return witness
        return None

    def _carried(self, lead: Witness) -> Iterator[Witness]:
        """Witnesses against the claim that one against a derived kernel suggests."""
        origin = _plainest(self.claim, len(lead.points[0]))
        if lead.kind == "asymmetric":
            yield lead
            yield from (replace(lead, points=(origin, point)) for point in lead.points)
            return
        for points in dict.fromkeys([lead.points, tuple(dict.fromkeys([origin, *lead.points]))]):
            for weights in self._balanced(lead, points):
                kept = sorted((p, a) for p, a in zip(points, weights, strict=True) if a)
                if kept:
                    whole = map(Fraction, lowest_terms([a for _, a in kept]))
                    chosen = tuple(point for point, _ in kept)
                    yield replace(lead, kind="positive", points=chosen, coefficients=tuple(whole))

    def _balanced(self, lead: Witness, points: Sequence[Point]) -> Iterator[Sequence[int]]:
        """Weights that add up to 0: any on the later points, balanced on the first."""
        if len(points) < 2:
            return
        formula, budget = lead.formula_for(self.claim), Budget(_WORK, self._deadline)
        rows = np.array([list(map(to_float, point)) for point in points])
        gram = gram_floats(formula, rows, rows, lead.params)
        gram = gram[:1, 1:] + gram[1:, :1] - gram[1:, 1:] - gram[0, 0]
        if np.isfinite(gram).all() and (weights := float_weights(gram, budget)):
            yield -sum(weights), *weights
        if len(points) <= _MOST_PRECISE:
            source = FormulaSource(self.claim.with_instances(lead.instances, rows.shape[1]), budget)
            entry = source.entries(points, lead.params)

            def increment(i: int, j: int) -> reals.Real:
                less = map(reals.negate, (entry(i + 1, j + 1), entry(0, 0)))
                return reduce(reals.add, [entry(0, j + 1), entry(i + 1, 0), *less])

            if weights := precise_weights(increment, len(points) - 1, budget, lambda i, j: None):
                yield -sum(weights), *weights
        if points == lead.points:
            total = sum(lead.coefficients)
            yield [int(a * len(points) - total) for a in lead.coefficients]

    def _checked(self, witness: Witness) -> Witness | None:
        source = FormulaSource if self.claim.unknowns else self._source
        with suppress(*EXHAUSTION):
            return source(self.claim, Budget(deadline=self._deadline)).check(witness)
        return None


def _plainest(claim: Claim, dimension: int) -> Point:
    space = space_of(claim.domain, dimension)
    return space.exact(space.finest(space.plainest[None]))[0]


def _origin(claim: Claim) -> Expr | None:
    """The plainest point of the domain, if one formula gives it in every dimension."""
    domain, size = claim.domain, claim.least_dimension
    if size > _MOST_LISTED:
        return None
    point = _plainest(claim, size)
    if domain.dimension:
        numbers = tuple(map(tree.number, point))
        return tree.Vector(numbers) if size > 1 else numbers[0]
    if len({*point, *_plainest(claim, size + 1)}) > 1:
        return None
    return tree.add(tree.multiply(tree.ZERO, tree.X), tree.number(point[0]))


def _covariance(claim: Claim) -> Expr | None:
    """The sill less the formula, where it has one. That keeps a compact support in view."""
    formula = claim.formula
    if claim.unknowns or tree.opaque_functions(formula) or not is_stationary(formula):
        return None
    size = claim.least_dimension
    params = next(claim.assumptions.examples(claim.parameters, {"n": Fraction(size)}), None)
    if params is None:
        return None
    rows = np.outer([0, _FAR, 2 * _FAR], np.ones(size))
    with np.errstate(all="ignore"), suppress(FormulaError):
        _, far, farther = gram_floats(formula, rows[:1], rows, params)[0]
        if np.isfinite(far) and abs(far - farther) <= 1e-4 * abs(far):
            if not claim.parameters:
                return tree.subtract(tree.number(Fraction(far).limit_denominator(1000)), formula)
            zero = tree.multiply(tree.ZERO, tree.subtract(tree.X, tree.Z))
            lag: dict[Expr, Expr] = {tree.X: tree.add(zero, tree.number(_FAR)), tree.Z: zero}
            return tree.subtract(tree.substitute(formula, lag), formula)
    return None
