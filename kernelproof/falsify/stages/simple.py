"""One to three points from a short list of the simplest ones, and then the whole list."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice, product

import numpy as np

from kernelproof.falsify import margins
from kernelproof.falsify.examiner import Examiner
from kernelproof.falsify.sample import Sample, number_cost
from kernelproof.falsify.source import Params
from kernelproof.formula.functions import Floats
from kernelproof.numeric.floats import to_float
from kernelproof.numeric.spaces import Space, significant, space_of

_VALUES = (0, 1, -1, 2, -2, 0.5, -0.5, 3, 4, 5, 1.5, 0.1, 0.25, 0.75, 0.9, -0.9, 6, 10, -3, -10)
_SHARES = (0, 1, 0.5, 0.25, 0.75, 0.1, 0.9, 0.2, 0.8, 0.99, 0.01)  # of a bounded interval
_POOL = 16  # points, which have 560 triples
_MOST_COORDINATES = 100_000  # of all pairs together, which cuts the list in high dimension
_LEADS = 3  # of one kind from one list; if that many fail, the rest are rounding too
_WORK = 2_500  # for the Gram matrices of one list, which limits the settings
_LOW_DIMENSIONS = 3
_LONG = 8
_MOST_AXES = 256


def simple_points(examiner: Examiner, rng: np.random.Generator) -> Iterator[Sample]:
    source, budget = examiner.source, examiner.budget
    tables: list[tuple[Space, Floats, Sequence[Params], Floats]] = []
    spaces = examiner.settings.spaces
    for used in range(1, _LOW_DIMENSIONS + 1):
        space = next((space for space in spaces if space.dimension >= used), None)
        if space is None:
            break
        budget.spend(space.dimension / 10)
        points = simple_pool(space, used)
        if not len(points):
            continue
        price = source.price(len(points) ** 2, space.dimension) - source.price(0, 0)
        settings = examiner.settings.simple(space.dimension)[: max(2, int(_WORK / (1 + price)))]
        grams = source.grams(points, settings)
        for index in np.flatnonzero(np.isnan(grams).any(axis=(1, 2)))[:_LEADS]:
            examiner.watch(Sample(space, points, settings[index]), grams[index])
        tables.append((space, points, settings, grams))
        yield from _small_failures(*tables[-1], 1)
    for size in (2, 3):
        for table in tables:
            budget.spend(150 + table[-1].size * size / 15)
            yield from _small_failures(*table, size)
    for space, points, tried, grams in tables:
        lowest = margins.margins(margins.prepared(grams), budget)
        for index in np.flatnonzero(lowest < -margins.tolerance(len(points)))[:_LEADS]:
            yield Sample(space, points, tried[index])


def special_values(examiner: Examiner, rng: np.random.Generator) -> Iterator[Sample]:
    """Points made of the formula's own constants, where its cases change and its poles lie."""
    constants = np.array([to_float(value) for value in examiner.source.constants] or [1.0])
    values = np.concatenate([constants, 2 * constants, constants / 2, constants + 1, 1 / constants])
    values = np.concatenate([[0, 1], significant(values[np.isfinite(values)], 6)])
    values = np.array(list(dict.fromkeys([*values, *-values])))
    for space in (space.turned(rng) for space in examiner.settings.spaces[:2]):
        points = space.finest(space.padded(values[: _pool_size(space, len(values)), None]))
        sample = Sample(space, _distinct(points), examiner.settings.simple(space.dimension)[0])
        gram = examiner.gram(sample)
        yield from _small_failures(space, sample.points, [sample.params], gram[None], 1)
        yield from _small_failures(space, sample.points, [sample.params], gram[None], 2)
    yield from _long_diagonals(examiner)


def _long_diagonals(examiner: Examiner) -> Iterator[Sample]:
    """Points with many equal coordinates: a bounded domain has long distances only there."""
    spaces = (s for s in examiner.settings.spaces if _LONG <= s.dimension <= _MOST_AXES)
    space = next(spaces, None)
    if space is not None and space.is_flat and space.high - space.low < np.inf:
        points = space.confine(np.outer(_simple_values(space)[:6], np.ones(space.dimension)))
        sample = Sample(space, points, examiner.settings.simple(space.dimension)[0])
        yield from _small_failures(space, points, [sample.params], examiner.gram(sample)[None], 2)


def unit_vectors(examiner: Examiner, rng: np.random.Generator) -> Iterator[Sample]:
    """One point on each axis of a fixed dimension. For a bilinear form they give its matrix."""
    space = examiner.settings.spaces[0]
    if not _LOW_DIMENSIONS <= space.dimension <= _MOST_AXES:
        return
    params = examiner.settings.simple(space.dimension)[0]
    steps = space.unit * np.eye(space.dimension)
    sample = Sample(space, space.confine(space.home + steps), params)
    gram = examiner.gram(sample)
    margin, direction = margins.lowest_direction(margins.prepared(gram), examiner.budget)
    if margin < -margins.tolerance(len(sample)):
        # Where the formula is linear in each point, the weighted sum of the points fails alone.
        weights = direction / margins.scales(gram)
        yield sample.moved(space.confine(weights[None] @ sample.points / abs(weights).max()))
        yield sample


@lru_cache(maxsize=64)
def simple_pool(space: Space, used: int = _LOW_DIMENSIONS) -> Floats:
    """The simplest points that differ only in the first `used` coordinates, simplest first."""
    if len(space.factors) > 1:
        return _pool_of_product(space, used)
    values = _simple_values(space)
    used = min(space.dimension, used)
    if space.is_flat:
        rows = np.array(list(product(values[: {1: _POOL, 2: 5, 3: 3}[used]], repeat=used)))
    else:
        directions = np.array(list(product((0.0, 1.0, -1.0, 2.0), repeat=used)))
        small = space_of(space.domain.with_dimension(used), used)
        rows = small.snap(directions, 2 if space.is_round else 4)
    rows = _distinct(rows.reshape(-1, used))
    rows = rows[space_of(space.domain.with_dimension(used), used).contains(rows)]
    costs = [round(sum(number_cost(space.number(v)) for v in row), 6) for row in rows.tolist()]
    order = np.lexsort([*abs(rows.T), costs])
    return space.padded(rows[order][: _pool_size(space, _POOL)])


def _pool_of_product(space: Space, used: int) -> Floats:
    """The plainest point with one factor's part changed; for `used` above 1, with two changed."""
    pools = [simple_pool(factor, used) for factor in space.factors]
    if not all(map(len, pools)):
        return np.empty((0, space.dimension))
    choices = {(0,) * len(pools)}
    for changed in islice(combinations(range(len(pools)), min(used, 2)), _POOL):
        for ranks in product(*(range(min(len(pools[i]), _POOL // used**2 + 2)) for i in changed)):
            chosen = dict(zip(changed, ranks, strict=True))
            choices.add(tuple(chosen.get(i, 0) for i in range(len(pools))))
    ranked = sorted(choices, key=lambda ranks: (sum(ranks), ranks))[: _pool_size(space, _POOL)]
    return np.hstack([pool[list(own)] for pool, own in zip(pools, np.array(ranked).T, strict=True)])


def _pool_size(space: Space, wanted: int) -> int:
    return min(wanted, max(3, int((_MOST_COORDINATES / space.dimension) ** 0.5)))


def _simple_values(space: Space) -> list[float]:
    values = [*map(float, _VALUES), *(space.home + value for value in _VALUES)]
    if space.high - space.low < np.inf:
        values += [space.low + share * (space.high - space.low) for share in _SHARES]
    line = space_of(space.domain.coordinate(), 1)
    column = _distinct(significant(np.array(values), 12)[:, None])
    column = np.concatenate([column, [[space.low], [space.high]]])
    inside = _distinct(column[line.contains(column)])[:, 0].tolist()
    return sorted(inside, key=lambda value: number_cost(line.number(value)))


def _distinct(points: Floats) -> Floats:
    return np.array(list(dict.fromkeys(map(tuple, points.tolist())))).reshape(-1, points.shape[1])


def _small_failures(
    space: Space, points: Floats, settings: Sequence[Params], grams: Floats, size: int
) -> Iterator[Sample]:
    if len(points) < size:
        return
    chosen = margins.subsets(len(points), size)
    unit = margins.normalised(grams)
    tests = [margins.has_negative_minor(margins.submatrices(unit, chosen))]
    if size == 2:
        tests.insert(0, margins.asymmetry(grams)[:, chosen[:, 0], chosen[:, 1]])
    for fails in tests:
        for setting, subset in np.argwhere(fails)[:_LEADS]:
            yield Sample(space, points[chosen[subset]], settings[setting])
