"""Random sets of points, at many scales and in many dimensions."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from kernelproof.falsify import margins
from kernelproof.falsify.examiner import Examiner
from kernelproof.falsify.sample import Sample
from kernelproof.falsify.source import Params
from kernelproof.formula.functions import Floats
from kernelproof.numeric.floats import to_float
from kernelproof.numeric.spaces import Space

_BATCH_WORK = 900  # large enough to hide Python's overhead, small enough to vary the settings
_MOST_CLOUDS = 160  # in one batch
_DRAW_PRICE = 0.12  # for one coordinate
_SIZES = (2, 3, 5, 8, 12, 3, 20, 4, 32, 6, 60, 1)


def small_clouds(examiner: Examiner, rng: np.random.Generator) -> Iterator[Sample]:
    """Pairs, triples and a few more, in the lowest dimensions."""
    spaces = examiner.settings.spaces
    for size, position in ((2, 0), (3, 0), (3, 1), (2, 4), (5, 1), (10, 0), (10, 2), (3, 2)):
        space = spaces[min(position, len(spaces) - 1)]
        settings = examiner.settings
        first = settings.simple(space.dimension)[0]
        params = first if position == 0 else settings.draw(space.dimension, rng)
        yield from _batch(examiner, space, params, size, rng)


def clouds(examiner: Examiner, rng: np.random.Generator) -> Iterator[Sample]:
    spaces = examiner.settings.spaces
    for turn in count():
        size = _SIZES[turn % len(_SIZES)]
        # Few points can afford any dimension; many points need a low one to be dense.
        reach = len(spaces) if size <= 4 and rng.random() < 0.4 else min(len(spaces), 8)
        space = spaces[rng.integers(reach)]
        yield from _batch(examiner, space, examiner.settings.draw(space.dimension, rng), size, rng)


def _batch(
    examiner: Examiner, space: Space, params: Params, size: int, rng: np.random.Generator
) -> Iterator[Sample]:
    source = examiner.source
    each = source.price(size * size, space.dimension) - source.price(0, 0)
    each += size * (0.2 * size + _DRAW_PRICE * space.dimension)
    number = min(_MOST_CLOUDS, max(1, int(_BATCH_WORK / each)))
    yield from leads_among(examiner, space, params, draw(examiner, space, number, size, rng))


def leads_among(
    examiner: Examiner, space: Space, params: Params, stack: Floats
) -> Iterator[Sample]:
    """The sets in a stack that look worst."""
    grams = examiner.source.grams(stack, params)
    examiner.budget.spend(150 + grams.size / 25)
    for index in np.flatnonzero(np.isnan(grams).any(axis=(1, 2)))[:1]:
        examiner.watch(Sample(space, stack[index], params), grams[index])
    lowest = margins.margins(margins.prepared(grams), examiner.budget)
    failing = np.flatnonzero(lowest < -margins.tolerance(stack.shape[1]))
    chosen = [*np.flatnonzero(margins.asymmetry(grams).any(axis=(1, 2)))[:1]]
    if len(failing):
        # The worst margin may be cancellation at an extreme scale, so try the tamest set too.
        spread = np.ptp(stack[failing], axis=1).max(axis=1) + abs(stack[failing]).max(axis=(1, 2))
        chosen += [failing[abs(np.log(spread / 2)).argmin()], lowest.argmin()]
    for index in dict.fromkeys(chosen):
        yield Sample(space, stack[index], params)


def draw(
    examiner: Examiner, space: Space, number: int, size: int, rng: np.random.Generator
) -> Floats:
    """`number` sets of `size` points, each with its own scale, centre and texture."""
    examiner.budget.spend(250 + _DRAW_PRICE * number * size * space.dimension)
    shape = number, size, space.dimension

    def sometimes(chance: float) -> np.ndarray:
        return rng.random((number, 1, 1)) < chance

    normal = rng.standard_normal(shape)
    noise = np.where(sometimes(0.25), np.round(normal), normal)
    noise = np.where(sometimes(0.1), np.sign(normal), noise)
    noise = np.where(sometimes(0.15), np.exp(2 * normal), noise)
    noise = np.where(sometimes(0.2), noise * (rng.random(shape) < 0.5), noise)
    uneven = np.exp(rng.standard_normal((number, 1, space.dimension)))
    noise = np.where(sometimes(0.2), noise * uneven, noise)
    if space.dimension > 8:
        # In many dimensions random points are all about equally far apart: use a few axes, or one.
        named = [axis for axis in examiner.source.axes if axis < space.dimension]
        rank = np.full(space.dimension, np.inf)
        rank[rng.permutation([*named, 0, 1, 2, 3, 4])] = np.arange(len(named) + 5)
        axes = rank <= np.sort(rank)[rng.integers(5, size=(number, 1, 1))]
        noise = np.where(
            sometimes(0.3), noise[..., :1], np.where(sometimes(0.5), noise * axes, noise)
        )
    centre = rng.standard_normal((number, 1, space.dimension)) * _scales(examiner, number, rng)
    is_moved = sometimes(0.4 if space.is_flat else 0.7)
    spread = _scales(examiner, number, rng)
    if space.domain.integer:
        spread = np.maximum(spread, 1) * rng.uniform(0.5, 2 + size / 2, spread.shape)
    return space.folded(centre * is_moved + noise * spread, sometimes(0.5))


def _scales(examiner: Examiner, number: int, rng: np.random.Generator) -> Floats:
    """Mostly between 1/30 and 30, with a long tail, and some near the formula's constants."""
    shape = number, 1, 1
    decades = rng.standard_normal(shape) * rng.choice([0.5, 1, 1, 3], shape) - 0.2
    constants = np.array([1, *map(to_float, examiner.source.constants)]).clip(1e-100, 1e100)
    borrowed = rng.choice(constants, shape) ** rng.choice([0, 0, 0, 0, 1, -1, 0.5, -0.5], shape)
    return np.asarray(10.0**decades * borrowed)
