"""The search for a witness against `strict`: a negative sum, or else one that is exactly 0."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import chain, islice, product

import numpy as np

from kernelproof.budget import EXHAUSTION, Budget, limited
from kernelproof.errors import EvidenceError, FormulaError
from kernelproof.falsify.conditional import Search
from kernelproof.falsify.instances import MOST_COORDINATES, choices
from kernelproof.falsify.margins import normalised
from kernelproof.falsify.precise import BITS
from kernelproof.falsify.settings import Settings
from kernelproof.falsify.source import FormulaSource, Params
from kernelproof.falsify.stages.simple import simple_pool
from kernelproof.falsify.weights import lowest_terms
from kernelproof.formula import reals, tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import Floats
from kernelproof.logic.singular import SingularWitness, check_singular
from kernelproof.logic.witness import Witness
from kernelproof.numeric.floats import gram_floats, to_float
from kernelproof.numeric.spaces import Space

# From a Gram matrix: whole weights, by position, that seem to cancel its rows.
Finder = Callable[[Floats], Iterator[dict[int, int]]]

_SETTINGS, _INSTANCES = 16, 12
_QUICK_DIMENSIONS, _DIMENSIONS = 1, 3
_TRIED = 2  # leads for each setting
_MOST_DIMENSION = 64
_LINE = 24  # evenly spaced points, which show that a polynomial of a lower degree is singular
_TOLERANCE = 1e-12
_DENOMINATOR = 1000
_FALSE_LEADS = 12
_CHECK_WORK = 400_000


class StrictFalsifier:
    """`indefinite` searches for a witness that the formula is not even a kernel."""

    def __init__(self, claim: Claim, deadline: float, indefinite: Search) -> None:
        self.claim, self._indefinite = claim, indefinite
        self._budget = Budget(deadline=deadline)

    @property
    def undefined(self) -> Witness | None:
        return self._indefinite.undefined

    @property
    def searched(self) -> str:
        return self._indefinite.searched

    def quick(self) -> Witness | None:
        return self._indefinite.quick() or self._singular(_repeats, _QUICK_DIMENSIONS)

    def thorough(self, effort: float = 1) -> Witness | None:
        return (
            self._singular(_repeats, _DIMENSIONS)
            or self._singular(_dependences, _DIMENSIONS)
            or self._indefinite.thorough(effort)
        )

    def _singular(self, find: Finder, dimensions: int) -> Witness | None:
        if self.undefined or tree.opaque_functions(self.claim.formula):
            return None
        with np.errstate(all="ignore"), suppress(*EXHAUSTION), limited(self._budget.deadline):
            for lead in islice(self._leads(find, dimensions), _FALSE_LEADS):
                with suppress(EvidenceError, reals.Undefined, reals.Undecided, *EXHAUSTION):
                    if lead.in_pi or self._may_cancel(lead):
                        return check_singular(self.claim, lead, Budget(_CHECK_WORK))
        return None

    def _may_cancel(self, lead: SingularWitness) -> bool:
        """Balls soon expose a sum that is only tiny, where the exact check would work long."""
        claim = self.claim.with_instances(lead.instances, len(lead.points[0]))
        entry = FormulaSource(claim, self._budget).entries(lead.points, lead.params)
        weights = list(enumerate(map(reals.rational, lead.coefficients)))
        with reals.precision(BITS):
            terms = (reals.multiply(a * b, entry(i, j)) for i, a in weights for j, b in weights)
            return bool(reals.ball(reduce(reals.add, terms)).contains(0))

    def _leads(self, find: Finder, dimensions: int) -> Iterator[SingularWitness]:
        claim = self.claim
        constants = FormulaSource(claim, self._budget).constants
        settings = Settings(claim, constants, self._budget)
        for space in settings.spaces[:dimensions]:
            size = space.dimension
            if size > (MOST_COORDINATES if claim.unknowns else _MOST_DIMENSION):
                return
            options = islice(choices(claim, size), _INSTANCES) if claim.unknowns else [{}]
            sets = list(_point_sets(space, constants))
            for instances, params in product(options, settings.simple(size)[:_SETTINGS]):
                self._budget.spend()
                with suppress(FormulaError):
                    known = claim.with_instances(instances, size) if instances else claim
                    leads = (_among(known, params, space, *each, find) for each in sets)
                    for lead in sorted(dict.fromkeys(chain(*leads)), key=_complexity)[:_TRIED]:
                        yield replace(lead, instances=instances)


def _among(
    claim: Claim, params: Params, space: Space, points: Floats, in_pi: bool, find: Finder
) -> Iterator[SingularWitness]:
    rows = points * math.pi if in_pi else points
    gram = gram_floats(claim.formula, rows, rows, params)
    for weights in find(gram) if np.isfinite(gram).all() else ():
        places = sorted(weights, key=lambda place: points[place].tolist())
        whole = tuple(map(Fraction, lowest_terms([weights[place] for place in places])))
        yield SingularWitness("singular", space.exact(points[places]), params, whole, in_pi=in_pi)


def _complexity(lead: SingularWitness) -> tuple[int, bool]:
    return len(lead.points), lead.in_pi


def _point_sets(space: Space, constants: tuple[Fraction, ...]) -> Iterator[tuple[Floats, bool]]:
    """Each with whether it is in multiples of pi."""
    sets = [(simple_pool(space, used), False) for used in range(1, min(space.dimension, 3) + 1)]
    if space.is_flat and len(pool := simple_pool(space)):
        own = [to_float(c) * k for c in constants for k in (1, 2)]
        steps = np.array([0, *own, *(1 / c for c in own), 1, 2, 3, 4, 6, 8, 12]).round(6)
        for axis in np.eye(space.dimension)[[0, -1]]:
            sets += [(pool[0] + np.outer(steps, axis), in_pi) for in_pi in (False, True)]
            sets += [
                ((pool[0] + np.outer(np.arange(_LINE) * step, axis)).round(6), False)
                for step in (1, 0.1, 0.02)
            ]
    for points, in_pi in sets:
        distinct = np.array(list(dict.fromkeys(map(tuple, points.tolist()))))
        if len(distinct) and (inside := space.contains(distinct * (math.pi if in_pi else 1))).any():
            yield distinct[inside], in_pi


def _repeats(gram: Floats) -> Iterator[dict[int, int]]:
    """A row of zeros, or a multiple of another row."""
    own = np.diag(gram)
    if len(zeros := np.flatnonzero(own == 0)):
        yield {int(zeros[0]): 1}
        return
    unit = normalised(gram)
    for i, j in np.argwhere(np.tril(abs(abs(unit) - 1) < _TOLERANCE, -1))[:2]:
        yield from _whole({int(j): -gram[i, j] / gram[j, j], int(i): 1.0})


def _dependences(gram: Floats) -> Iterator[dict[int, int]]:
    """The first row that elimination turns to 0."""
    rest, weights = gram.copy(), np.eye(len(gram))
    for i in range(len(gram)):
        if rest[i, i] <= _TOLERANCE * (weights[i] ** 2 @ np.diag(gram)):
            yield from _whole(dict(enumerate(weights[i].tolist())))
            break
        shares = rest[i + 1 :, i : i + 1] / rest[i, i]
        rest[i + 1 :] -= shares * rest[i]
        weights[i + 1 :] -= shares * weights[i]
    # Floats lose a polynomial of a high degree, whose weights on a line are known anyway.
    for order in range(3, len(gram)):
        binomials = [(-1) ** i * math.comb(order, i) for i in range(order + 1)]
        terms = gram[:, : order + 1] * binomials
        if (abs(terms.sum(axis=1)) <= 1e-15 * abs(terms).sum(axis=1)).all():
            yield dict(enumerate(binomials))
            break


def _whole(weights: dict[int, float]) -> Iterator[dict[int, int]]:
    if not all(map(math.isfinite, weights.values())):
        return
    exact = {i: Fraction(a).limit_denominator(_DENOMINATOR) for i, a in weights.items()}
    if all(abs(exact[i] - a) < 1e-9 * (1 + abs(a)) for i, a in weights.items()):
        common = math.lcm(*(a.denominator for a in exact.values()))
        yield {i: int(a * common) for i, a in exact.items() if a}
