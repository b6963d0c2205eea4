"""Regular figures: lines, grids, polygons and the corners of cubes, each at many scales."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from kernelproof.falsify import margins
from kernelproof.falsify.examiner import Examiner
from kernelproof.falsify.sample import Sample
from kernelproof.falsify.source import Params
from kernelproof.falsify.stages import clouds
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import Space, significant

# Points along each axis. Short lines catch a wrong smoothness, long ones a dip in the spectrum.
_GRIDS = (
    *[(5,), (3, 3), (12,), (2, 2, 2), (5, 5), (2,) * 4, (3, 3, 3), (40,), (2,) * 5, (4, 4, 4)],
    *[(8, 8), (3,) * 4, (120,), (2,) * 7, (5, 5, 5), (12, 12), (7, 7, 3)],
)
_POLYGONS = (4, 6, 12, 24, 64)
_LARGE_GRIDS = ((300,), (17, 17), (7, 7, 7), (4,) * 4, (2,) * 8, (3,) * 5, (700,))
_FIGURE_WORK = 5_000  # for the scales of one figure together
_MOST_SCALES = 24
_TOO_WIDE_TO_PROBE = 5_000
_PROBES = np.geomspace(1e-12, 1e12, 193)


def figures(examiner: Examiner, rng: np.random.Generator) -> Iterator[Sample]:
    shapes = [*map(grid, _GRIDS), *map(_polygon, _POLYGONS), *map(_wheel, _POLYGONS[1:4])]
    shapes.sort(key=len)
    for turn in count():
        for shape in shapes:
            examiner.budget.spend(20)
            if space := space_for(examiner, shape.shape[1], turn, rng):
                params = setting_for(examiner, space, turn, rng)
                each = examiner.source.price(len(shape) ** 2, space.dimension) + len(shape) ** 2 / 5
                number = min(_MOST_SCALES, max(2, int(_FIGURE_WORK / each)))
                stack = _placed(examiner, space, params, shape, number, turn > 0, rng)
                yield from clouds.leads_among(examiner, space, params, stack)


def crowds(examiner: Examiner, rng: np.random.Generator) -> Iterator[Sample]:
    """Hundreds of points at once, which fail whenever any subset of them does."""
    for turn in count():
        for shape in (*map(grid, _LARGE_GRIDS), *(rng.normal(0, 2, (200, d)) for d in (2, 3, 6))):
            examiner.budget.spend(100)
            if space := space_for(examiner, shape.shape[1], turn, rng):
                params = setting_for(examiner, space, turn, rng)
                points = _placed(examiner, space, params, shape, 1, turn > 0, rng)[0]
                sample = Sample(space, np.unique(points, axis=0), params)
                if examiner.looks_wrong(sample):
                    yield sample


def grid(counts: tuple[int, ...]) -> Floats:
    """Whole coordinates, with the origin at or beside the middle."""
    cells = np.indices(counts).reshape(len(counts), -1).T
    return np.asarray(cells - (np.array(counts) - 1) // 2, dtype=float)


def space_for(examiner: Examiner, used: int, turn: int, rng: np.random.Generator) -> Space | None:
    """The smallest space with `used` independent directions; on later turns maybe a larger one."""
    roomy = [space for space in examiner.settings.spaces if space.freedom >= used]
    roomy = [space for space in roomy if space.is_flat or space.dimension > 1]
    if not roomy:
        return None
    return roomy[min(len(roomy) - 1, int(turn > 0 and rng.random() < 0.3))].turned(rng)


def setting_for(examiner: Examiner, space: Space, turn: int, rng: np.random.Generator) -> Params:
    settings = examiner.settings
    return settings.draw(space.dimension, rng) if turn else settings.simple(space.dimension)[0]


def correlation_lengths(examiner: Examiner, space: Space, params: Params, used: int) -> Floats:
    """Along each of the first axes, about how far apart two points are when half as similar."""
    if space.dimension > _TOO_WIDE_TO_PROBE:
        return np.full(used, space.unit)
    probes = _PROBES[:: 1 + min(7, space.dimension // 16)]
    examiner.budget.spend(250 + len(probes) * used * space.dimension / 20)
    steps = probes[:, None, None] * np.eye(used)
    pairs = space.fit(np.stack([np.zeros_like(steps), steps], axis=-2))
    similarity = margins.normalised(examiner.source.grams(pairs, params))[..., 0, 1]
    change = np.nan_to_num(abs(similarity - similarity[0]))
    # Half of the largest change, since a constant term can keep all points quite similar.
    is_far = change > np.minimum(1, change.max(axis=0)) / 2
    is_telling = is_far.any(axis=0) & (change.max(axis=0) > 1e-9)
    return significant(np.where(is_telling, probes[is_far.argmax(axis=0)], space.unit), 1)


def _placed(
    examiner: Examiner,
    space: Space,
    params: Params,
    shape: Floats,
    number: int,
    is_varied: bool,
    rng: np.random.Generator,
) -> Floats:
    """Copies of a figure at `number` scales; varied ones are also stretched, moved or warped."""
    size, used = shape.shape
    examiner.budget.spend(300 + number * size * space.dimension / 10)
    lengths = correlation_lengths(examiner, space, params, used)
    spread = (np.arange(number) + rng.random(number)) / number
    lowest, highest = (-3.0, 0.8) if size <= 12 else (-1.3, 0.5)  # in decades of those lengths
    steps = significant(10 ** (lowest + (highest - lowest) * spread), 2)[:, None, None] * lengths
    if is_varied:
        stretch = significant(np.exp(rng.standard_normal(steps.shape)), 1)
        steps = np.where(rng.random((number, 1, 1)) < 0.4, steps * stretch, steps)
    if space.domain.integer:
        steps = np.ceil(steps) if is_varied else np.ones_like(steps)
    if space.is_round and used == 1:
        steps[-1] = 2 * np.pi / size  # all the way round a great circle
    stack = shape * steps
    if is_varied and not examiner.source.stationary:
        chance = rng.random((number, 1, 1))
        moved = stack + significant(rng.normal(0, 2, (number, 1, used)), 1)
        warped = np.exp(shape * 10 ** rng.uniform(-1, 0.3, (number, 1, 1)))
        stack = np.where(chance < 0.4, moved, np.where(chance < 0.65, warped, stack))
    return space.fit(stack)


def _polygon(corners: int) -> Floats:
    angles = 2 * np.pi * np.arange(corners) / corners
    return np.asarray(np.stack([np.cos(angles), np.sin(angles)], axis=1) * max(1, corners / 12))


def _wheel(corners: int) -> Floats:
    return np.concatenate([np.zeros((1, 2)), _polygon(corners)])
