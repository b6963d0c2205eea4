"""A test of about a millisecond that lets the prover abandon a false subgoal."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import islice

import numpy as np

from kernelproof.budget import Budget, OutOfBudget, uncounted
from kernelproof.falsify import margins
from kernelproof.falsify.sample import Sample
from kernelproof.falsify.settings import Settings
from kernelproof.falsify.source import FormulaSource, Params
from kernelproof.falsify.stages.simple import simple_pool
from kernelproof.falsify.weights import float_weights
from kernelproof.formula import reals, tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.numeric.spaces import Space

_POINTS = 10
_SETTINGS = 8
_DIMENSION = 2  # the lowest in which norms differ from one another
_MARGIN = 1e-7  # anything subtler is left to the prover
_WORK = 10_000  # gives up on a formula or a dimension that is too large for a quick look
_BITS = 128


def looks_indefinite(
    formula: Expr, domain: Domain, assumptions: Assumptions, conditional: bool = False
) -> bool:
    """Whether aᵀKa < 0 on a few fixed points; with `conditional`, for weights that sum to zero.

    Floats find the weights and exact arithmetic confirms the sum, so rounding cannot condemn a
    valid kernel. False says nothing. To ask whether f may fail to be CND, pass -f.
    """
    if tree.opaque_functions(formula) or formula.has_unknowns:
        return False
    claim = Claim(formula, domain, assumptions)
    source = FormulaSource(claim, Budget(_WORK))
    with np.errstate(all="ignore"), suppress(OutOfBudget, reals.Undefined, reals.Undecided):
        trial = _trial(domain, assumptions, claim.parameters, claim.least_dimension)
        return trial is not None and _fails(source, *trial, conditional)
    return False


@lru_cache(maxsize=256)
@uncounted
def _trial(
    domain: Domain, assumptions: Assumptions, names: tuple[str, ...], least: int
) -> tuple[Space, Floats, Sequence[Params]] | None:
    """Points and settings, which the many subgoals of one proof share."""
    stand_in = tree.add(tree.Select(tree.X, (least - 1,)), *map(tree.Param, names))
    settings = Settings(Claim(stand_in, domain, assumptions), (), Budget())
    if not settings.spaces:
        return None
    space = next((s for s in settings.spaces if s.dimension >= _DIMENSION), settings.spaces[0])
    pool = simple_pool(space)[: _POINTS - 3]
    if not len(pool):
        return None
    rng = np.random.default_rng(0)
    others = space.snap(space.fit(rng.uniform(-1, 1, (3, min(space.freedom, 4)))), 10 / space.unit)
    points = np.concatenate([pool, others[space.contains(others)]])
    drawn = (settings.draw(space.dimension, rng) for _ in range(_SETTINGS // 2 * bool(names)))
    return space, points, [*islice(settings.simple(space.dimension), _SETTINGS), *drawn]


def _fails(
    source: FormulaSource,
    space: Space,
    points: Floats,
    settings: Sequence[Params],
    conditional: bool,
) -> bool:
    grams = source.grams(points, settings)
    grams = (grams + grams.swapaxes(1, 2)) / 2
    if conditional:
        # Weights that sum to zero are any weights on the later points, balanced on the first.
        grams = grams[:, 1:, 1:] - grams[:, :1, 1:] - grams[:, 1:, :1] + grams[:, :1, :1]
    if not grams.size:
        return False
    units = margins.prepared(grams)
    failing = np.flatnonzero(margins.margins(units, source.budget) < -_MARGIN)
    if not len(failing):
        return False
    chosen = _few_failing(units[failing[0]], source.budget)
    weights = float_weights(grams[failing[0]][np.ix_(chosen, chosen)], source.budget)
    if weights is None:
        return False
    if conditional:
        chosen, weights = [0, *(i + 1 for i in chosen)], (-sum(weights), *weights)
    sample = Sample(space, points[chosen], settings[failing[0]])
    if not all(map(space.domain.contains, sample.exact)):
        return False
    entry = source.entries(sample.exact, sample.params)
    with reals.precision(_BITS):
        used = [(i, reals.rational(weight)) for i, weight in enumerate(weights) if weight]
        terms = (reals.multiply(a * b, entry(i, j)) for i, a in used for j, b in used)
        return reals.sign(reduce(reals.add, terms)) < 0


def _few_failing(unit: Floats, budget: Budget) -> list[int]:
    """Positions of a small indefinite block: the fewer, the fewer exact values are needed."""
    margin, direction = margins.lowest_direction(unit, budget)
    for size in range(1, min(3, len(unit)) + 1):
        chosen = margins.subsets(len(unit), size)
        lowest = margins.margins(margins.submatrices(unit, chosen), budget)
        if lowest.min() < -_MARGIN:
            return list(chosen[lowest.argmin()])
    order = np.argsort(-abs(direction), kind="stable")
    blocks = (order[:size] for size in range(4, len(unit)))
    failing = (b for b in blocks if margins.margins(unit[np.ix_(b, b)], budget) < margin / 100)
    return list(next(failing, order))
