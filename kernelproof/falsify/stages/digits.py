"""Short runs of points at high precision, for margins and values beyond the reach of float64."""

from collections.abc import Iterator
from itertools import combinations, count

import numpy as np

from kernelproof.falsify.examiner import Examiner, Finding
from kernelproof.falsify.precise import BITS
from kernelproof.falsify.sample import Sample
from kernelproof.falsify.stages.figures import correlation_lengths, grid, setting_for, space_for
from kernelproof.falsify.stages.simple import simple_pool
from kernelproof.formula import reals
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import Space, significant

# Points along each axis, and the step in correlation lengths. Close points stand for derivatives
# and expose a wrong Taylor coefficient; the long runs reach coefficients of high degree.
_RUNS = (
    *[((16,), 0.1), ((6,), 1e-6), ((20,), 0.01), ((4, 4), 0.01), ((5,), 1e-12), ((24,), 0.5)],
    *[((3, 3, 3), 0.01), ((40,), 0.1), ((6, 6), 0.1), ((3, 3), 1e-8), ((64,), 0.02)],
)
_SIMPLE_POINTS = 6
_ALL_ROUND = 24  # a run this long goes round a whole great circle, to meet its own antipodes


def many_digits(examiner: Examiner, rng: np.random.Generator) -> Iterator[Finding]:
    for space in examiner.settings.spaces[:2]:
        params = setting_for(examiner, space, 0, rng)
        sample = Sample(space, simple_pool(space)[:_SIMPLE_POINTS], params)
        if len(sample):
            yield from filter(None, [_asymmetric(examiner, sample)])
            yield from filter(None, [examiner.negative_precisely(sample)])
    for turn in count():
        for counts, step in _RUNS:
            examiner.budget.spend(20)
            if roomy := space_for(examiner, len(counts), turn, rng):
                params = setting_for(examiner, roomy, turn, rng)
                steps = step * correlation_lengths(examiner, roomy, params, len(counts))
                points = _run(examiner, roomy, counts, steps, turn, rng)
                yield from filter(
                    None, [examiner.negative_precisely(Sample(roomy, points, params))]
                )


def _run(
    examiner: Examiner,
    space: Space,
    counts: tuple[int, ...],
    steps: Floats,
    turn: int,
    rng: np.random.Generator,
) -> Floats:
    """From the plainest point at first; later from other places, or in geometric progression."""
    shape = grid(counts) - grid(counts).min(axis=0)
    examiner.budget.spend(300 + len(shape) * space.dimension)
    steps = np.minimum(steps, _round_down((space.high - space.low) / (2 * max(counts))))
    if space.domain.integer:
        steps = np.ceil(steps)
    if space.is_round and len(counts) == 1 and len(shape) >= _ALL_ROUND:
        steps = np.array([2 * np.pi / len(shape)])
    shape = shape * steps
    if turn and not examiner.source.stationary:
        if rng.random() < 0.3:
            shape = significant(np.exp(grid(counts) * rng.uniform(0.05, 0.7)), 3)
        else:
            shape = shape + significant(rng.normal(0, 10 ** rng.uniform(-1, 1), len(counts)), 1)
    points = space.finest(space.fit(shape))
    return points[np.sort(np.unique(points, axis=0, return_index=True)[1])]


def _round_down(value: float) -> float:
    return float(10 ** np.floor(np.log10(value)))


def _asymmetric(examiner: Examiner, sample: Sample) -> Finding | None:
    entry = examiner.source.entries(sample.exact, sample.params)
    for i, j in combinations(range(len(sample)), 2):
        try:
            with reals.precision(BITS):
                differs = reals.compare(entry(i, j), entry(j, i))
        except (reals.Undefined, reals.Undecided):
            continue
        if differs:
            return examiner.asymmetric(sample.moved(sample.points[[i, j]]), in_floats=False)
    return None
