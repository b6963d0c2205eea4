"""Search a function that has no formula, on points of a domain or on the user's own objects."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from kernelproof.blackbox.failures import BlackBox, Items
from kernelproof.blackbox.moderate import designs_around, moderate_designs
from kernelproof.budget import Budget, OutOfBudget
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.logic.observed import ObservedWitness
from kernelproof.numeric.spaces import space_of
from kernelproof.trace.calling import Caller

_CALLS = 250_000
_DIMENSIONS = (1, 2, 3, 5, 10)
_CLOSEST_SAMPLES = 1e-4  # two numeric samples, beside their size
_NUDGE = 1e-12  # of a coordinate; 0 stays 0
_NEAR = 2  # a distance at which nothing usual overflows
_BATCHES = (12, 32, 100, 300)  # samples at once; the first are small, as a call may be slow


@dataclass(frozen=True)
class Outcome:
    witness: ObservedWitness | None
    calls: int
    timed_out: bool
    saw_noise: bool  # a failure was seen, and did not survive a move or a second call
    rounded_away: str | None = None  # the fault of a call whose value seems lost to rounding


def search_domain(
    caller: Caller,
    domain: Domain,
    dimension: int,
    seed: int,
    deadline: float,
    lead: Floats | None = None,
) -> Outcome:
    """`dimension` is one that the function is known to take. The search starts around `lead`."""
    rng = np.random.default_rng(seed)
    sizes = [dimension] if domain.dimension else sorted({dimension, *_DIMENSIONS})
    spaces = [space_of(domain, size) for size in sizes if caller.fault_in(domain, size) is None]

    def move(points: Items, amount: float) -> Items:
        rows = np.array(points)
        space = space_of(domain, rows.shape[1])
        shifted = rows + amount * space.unit * _shifts(rows, rng)
        return list(space.confine(np.where(np.isin(rows, [space.low, space.high]), rows, shifted)))

    def nudge(points: Items) -> Items:
        rows = np.array(points)
        space = space_of(domain, rows.shape[1])
        shifts = _NUDGE * rows * _shifts(abs(rows), rng)
        is_inside = (space.low <= rows + shifts) & (rows + shifts <= space.high)
        return list(rows + np.where(is_inside, shifts, -shifts))

    def value(x: Floats, z: Floats) -> float:
        result = caller(x, z)
        # Python's floats overflow silently, and k(x, x) = a/sqrt(a*a) then comes out as 0.
        is_lost = result == 0 and x is z and abs(x - spaces[0].home).max() > _NEAR
        return math.inf if is_lost else result

    box = BlackBox(value, move, nudge, Budget(_CALLS, deadline))
    around = [] if lead is None else designs_around(space_of(domain, lead.shape[1]), lead)
    outcome = _run(box, map(list, chain(around, moderate_designs(spaces, rng))))
    if (witness := outcome.witness) is None:
        return outcome
    rows = np.array(witness.points, dtype=float)
    points = space_of(domain, rows.shape[1]).exact(rows)
    return replace(outcome, witness=replace(witness, points=points, indices=None))


def search_samples(
    value: Callable[[Any, Any], float], samples: Sequence[Any], seed: int, deadline: float
) -> Outcome:
    rng = np.random.default_rng(seed)

    def move(pairs: Items, amount: float) -> Items:
        stretch = 1 + amount * rng.uniform(-0.1, 0.1)
        return [(i, _stretched(item, stretch)) for i, item in pairs]

    def nudge(pairs: Items) -> Items:
        return move(pairs, 10 * _NUDGE)

    def batches() -> Iterator[Items]:
        for size in _BATCHES:
            yield _apart(list(enumerate(samples[:size])))
            if size >= len(samples):
                return
        while True:
            chosen = np.sort(rng.choice(len(samples), _BATCHES[-2], replace=False))
            yield _apart([(i, samples[i]) for i in chosen.tolist()])

    box = BlackBox(lambda a, b: value(a[1], b[1]), move, nudge, Budget(_CALLS, deadline))
    outcome = _run(box, batches())
    if (witness := outcome.witness) is None:
        return outcome
    indices, points = zip(*witness.points, strict=True)
    return replace(outcome, witness=replace(witness, points=points, indices=indices))


def _run(box: BlackBox, batches: Iterator[Items]) -> Outcome:
    witness = None
    with np.errstate(all="ignore"), suppress(OutOfBudget):
        witness = next(filter(None, map(box.examine, batches)), None)
    calls, lost = int(box.budget.spent), box.rounded_away.fault if box.rounded_away else None
    return Outcome(witness or box.undefined, calls, box.budget.timed_out, box.saw_noise, lost)


def _shifts(rows: Floats, rng: np.random.Generator) -> Floats:
    """Equal coordinates move together, so that no tiny difference arises between them."""
    values, positions = np.unique(rows, return_inverse=True)
    return rng.uniform(-1, 1, len(values))[positions].reshape(rows.shape)


def _numbers(item: Any) -> Floats | None:
    """A number, or an array or list of them."""
    if not isinstance(item, int | float | np.number | np.ndarray | list | tuple):
        return None
    with suppress(ValueError, TypeError):
        if (array := np.asarray(item)).dtype.kind in "fiu" and array.size:
            return array.astype(float)
    return None


def _apart(pairs: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """Without numeric samples that nearly equal an earlier one: that is where digits cancel."""
    kept = []
    seen: dict[tuple[int, ...], list[Floats]] = {}
    for index, item in pairs:
        if (array := _numbers(item)) is not None:
            others = seen.setdefault(array.shape, [])
            gaps = abs(np.array(others or [array + math.inf]) - array)
            is_close = gaps <= _CLOSEST_SAMPLES * np.maximum(1, abs(array))
            if is_close.reshape(len(gaps), -1).all(axis=1).any():
                continue
            others.append(array)
        kept.append((index, item))
    return kept


def _stretched(item: Any, factor: float) -> Any:
    """Only floats that are not whole can move; the function is simply called again on the rest."""
    array = _numbers(item)
    if array is None or (array == np.round(array)).all():
        return item
    if isinstance(item, list | tuple):
        moved = [_stretched(part, factor) for part in item]
        return type(item)(moved) if type(item) in (list, tuple) else item
    return item * factor
