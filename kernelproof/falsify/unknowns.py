"""The search for a witness against a claim with unknowns: first instances, and then points."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, islice, product

import numpy as np

from kernelproof.budget import Budget, OutOfBudget, limited
from kernelproof.errors import EvidenceError, FormulaError
from kernelproof.falsify import margins
from kernelproof.falsify.conditional import ConditionalFalsifier, Search
from kernelproof.falsify.instances import MOST_COORDINATES, admitted, choices, uniform
from kernelproof.falsify.search import Falsifier
from kernelproof.falsify.settings import Settings
from kernelproof.falsify.singular import StrictFalsifier
from kernelproof.falsify.source import FormulaSource, GramSource, Params
from kernelproof.falsify.stages.simple import simple_pool
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.comparison import Comparison
from kernelproof.formula.instances import Instances
from kernelproof.logic.instances import require_instances
from kernelproof.logic.witness import Witness, check_witness
from kernelproof.numeric.spaces import Space

_QUICK, _THOROUGH = 40, 600  # choices of instances that are screened in each dimension
_SETTINGS = 12  # of the parameters, for each choice
_FALSE_LEADS = 12
_SEARCHED = 4  # choices that pass the screen, and get a search of their own
_SHARE = 0.05  # of a thorough search, for each of those
_MARGIN = 1e-9
_NOISE = 1e-13  # what is left where terms of about 1 cancel, and would look like a fault
_POSITIVE = (Fraction(1), Fraction(2), Fraction(1, 2))
_UNIFORM_VALUES = (_POSITIVE, (Fraction(-1), *_POSITIVE))  # of each, the first that is admitted
_MOST_UNIFORM = 400  # coordinates, beyond which a matrix is too large for a formula


def falsifier_for(
    claim: Claim,
    seed: int = 0,
    deadline: float = math.inf,
    source: Callable[[Claim, Budget], GramSource] = FormulaSource,
) -> Search:
    if claim.property in ("cnd", "variogram"):
        search_for = partial(falsifier_for, seed=seed, deadline=deadline)
        return ConditionalFalsifier(claim, deadline, source, search_for)
    search: Search = (
        InstanceFalsifier(claim, seed, deadline)
        if claim.unknowns
        else Falsifier(claim, seed, deadline, source)
    )
    return StrictFalsifier(claim, deadline, search) if claim.property == "strict" else search


class InstanceFalsifier:
    """Like `Falsifier`. Its witnesses name the first instances that it finds to fail."""

    def __init__(self, claim: Claim, seed: int, deadline: float) -> None:
        self.claim, self.seed = claim, seed
        self.undefined: Witness | None = None
        self._budget = Budget(deadline=deadline)
        self._settings = Settings(claim, (), self._budget)
        self._tried: dict[tuple[int, tuple[tree.Expr, ...]], Instances] = {}
        self._leads: list[tuple[Instances, Params, int]] = []  # that no quick search confirmed

    def quick(self) -> Witness | None:
        return self._first(self._screened(_QUICK, 2))

    def thorough(self, effort: float = 1) -> Witness | None:
        if self.undefined:  # which settles the claim, and the simplest instances have been tried
            return self.quick()
        return (
            self._first(self._screened(int(_THOROUGH * effort), 3))
            or self._first(self._with_uniform_arrays(effort))
            or self._first(self._searched(effort))
        )

    @property
    def searched(self) -> str:
        return f"{len(self._tried)} choices of {', '.join(self.claim.unknowns)}"

    def _first(self, found: Iterator[Witness | None]) -> Witness | None:
        with np.errstate(all="ignore"), suppress(OutOfBudget), limited(self._budget.deadline):
            return next(filter(None, found), None)
        return None

    def _screened(self, most: int, dimensions: int) -> Iterator[Witness | None]:
        lists_entries = any(not node.takes_points for node in self.claim.unknown_nodes)
        for space in self._settings.spaces[:dimensions]:
            if lists_entries and space.dimension > MOST_COORDINATES:
                return
            for instances in islice(choices(self.claim, space.dimension), most):
                key = space.dimension, tuple(instances.values())
                if key not in self._tried and len(self._leads) < _FALSE_LEADS:
                    self._tried[key] = instances
                    with suppress(FormulaError):
                        yield self._pursued(instances, space)

    def _pursued(self, instances: Instances, space: Space) -> Witness | None:
        dimension = space.dimension
        settings = self._settings.simple(dimension)[:_SETTINGS]
        points = simple_pool(space, min(dimension, 3))
        if not len(points):
            return None
        source = FormulaSource(self.claim.with_instances(instances, dimension), self._budget)
        grams = source.grams(points, settings)
        grams = np.where(abs(grams) < _NOISE, 0, grams)
        fails = margins.margins(margins.prepared(grams), self._budget) < -_MARGIN
        fails |= margins.asymmetry(grams).any(axis=(1, 2))
        gaps = np.isnan(grams).any(axis=(1, 2)) & (self.undefined is None)
        for index in [*np.flatnonzero(fails), *np.flatnonzero(gaps)]:
            if self._admits(instances, settings[index], dimension):
                witness = self._search(instances, settings[index], dimension, effort=0)
                if witness is None and fails[index]:
                    self._leads.append((instances, settings[index], dimension))
                return witness
        return None

    def _searched(self, effort: float) -> Iterator[Witness | None]:
        """A fault may need more points than the screen has."""
        varied = (
            (instances, self._settings.simple(dimension)[0], dimension)
            for (dimension, values), instances in self._tried.items()
            if all(value.inputs or isinstance(value, tree.Vector) for value in values)
        )
        others = islice((case for case in varied if self._admits(*case)), _SEARCHED)
        for case in chain(self._leads[:_SEARCHED], others):
            yield self._search(*case, effort=_SHARE * effort)

    def _with_uniform_arrays(self, effort: float) -> Iterator[Witness | None]:
        """With equal entries, and multiples of the identity, every dimension is in reach."""
        claim = self.claim
        if any(node.takes_points for node in claim.unknown_nodes):
            return
        size = min(claim.least_dimension, MOST_COORDINATES)
        options = {name: list(admitted(claim, name, size)) for name in claim.unknowns}
        cases: list[Params] = []
        for order in _UNIFORM_VALUES:
            values = {
                name: next((v for v in order if uniform(kind, v, size) in options[name]), order[0])
                for name, kind in claim.unknowns.items()
            }
            if values not in cases:
                cases.append(values)
        for share, case in product((0, effort), cases):
            yield self._for_multiples(case, share)

    def _for_multiples(self, values: Params, effort: float) -> Witness | None:
        def scalar(node: tree.Expr) -> tree.Expr:
            if not isinstance(node, tree.Unknown):
                return node
            value = values[node.name] ** (-1 if node.form == "inverse" else 1)
            return tree.multiply(tree.number(value), *node.args)

        claim = self.claim
        with suppress(FormulaError):
            formula = tree.rewrite(claim.formula, scalar)
            plain = Claim(formula, claim.domain, claim.assumptions.of_numbers)
            falsifier = Falsifier(plain, self.seed, self._budget.deadline)
            witness = falsifier.thorough(effort) if effort else falsifier.quick()
            if witness and (size := len(witness.points[0])) <= _MOST_UNIFORM:
                arrays = {n: uniform(kind, values[n], size) for n, kind in claim.unknowns.items()}
                return self._checked(witness, arrays, {})
        return None

    def _admits(self, instances: Instances, params: Params, dimension: int) -> bool:
        try:
            require_instances(self.claim, instances, params, dimension)
        except EvidenceError:
            return False
        return True

    def _search(
        self, instances: Instances, params: Params, dimension: int, effort: float
    ) -> Witness | None:
        claim = self.claim.with_instances(instances, dimension)
        # The conditions on the unknowns hold for these values, so the search must keep them.
        tied = {name for condition in self.claim.assumptions.conditions for name in condition.names}
        fixed = [Comparison(tree.Param(n), "==", tree.number(params[n])) for n in sorted(tied)]
        assumptions = replace(
            claim.assumptions, comparisons=(*claim.assumptions.comparisons, *fixed)
        )
        falsifier = Falsifier(
            replace(claim, assumptions=assumptions), self.seed, self._budget.deadline
        )
        witness = falsifier.quick() or (falsifier.thorough(effort) if effort else None)
        if falsifier.undefined and self.undefined is None:
            self.undefined = self._checked(falsifier.undefined, instances, params)
        return witness and self._checked(witness, instances, params)

    def _checked(self, witness: Witness, instances: Instances, params: Params) -> Witness | None:
        full = replace(witness, params={**params, **witness.params}, instances=instances)
        try:
            return check_witness(self.claim, full, Budget(deadline=self._budget.deadline))
        except EvidenceError:
            return None
