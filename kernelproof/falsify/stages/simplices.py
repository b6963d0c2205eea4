"""Simplices and their centres, for failures that need many dimensions.

An orbit is the m points u*(1, ..., 1) + v*e_i. If the formula treats coordinates alike, then
equal weights within each orbit give a sum that needs only two values for each pair of orbits.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from kernelproof.falsify import margins
from kernelproof.falsify.examiner import Examiner
from kernelproof.falsify.sample import Sample
from kernelproof.falsify.settings import DIMENSIONS
from kernelproof.falsify.source import Params
from kernelproof.falsify.stages.figures import correlation_lengths, setting_for
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import Space, significant

_SCALES = 20
_LEAST_CORNERS = 3
_MOST_GRAM_WORK = 250_000  # confirming a lead takes ten times the work of its Gram matrix


def simplices(examiner: Examiner, rng: np.random.Generator) -> Iterator[Sample]:
    spaces = examiner.settings.spaces
    sizes = {min(size, spaces[-1].dimension) for size in DIMENSIONS}
    sizes = {size for size in sizes if size >= _LEAST_CORNERS}
    for turn in count() if sizes else ():
        for corners in sorted(sizes):
            space = next(space for space in spaces if space.dimension >= corners)
            params = setting_for(examiner, space, turn, rng)
            orbits = _orbits(examiner, space, params, corners, turn, rng)
            yield from _worst(examiner, space, params, corners, orbits)


def _orbits(
    examiner: Examiner,
    space: Space,
    params: Params,
    corners: int,
    turn: int,
    rng: np.random.Generator,
) -> Floats:
    """The (u, v) of three orbits for each design. An orbit may be repeated."""
    lowest = examiner.settings.spaces[0]
    can_probe = lowest.is_flat and examiner.settings.admits(params, lowest.dimension)
    length = correlation_lengths(examiner, lowest, params, 1)[0] if can_probe else 1.0
    decades = -1.7 + 2.5 * (np.arange(_SCALES) + rng.random()) / _SCALES
    scales = significant(length * 10**decades, 2)[:, None, None, None]
    designs = np.array(
        [
            [(0, 1), (1 / corners, 0), (0, 1)],  # a simplex and its centre
            [(0, 1), (0, -1), (0, 0)],  # a cross and its centre
            [(0, 1), (1, -1), (0, 0)],
        ]
    )
    if turn % 2:
        designs = np.round(rng.standard_normal((3, 3, 2)), 1) * [corners**-0.5, 1]
    return np.asarray(scales * designs).reshape(-1, 3, 2)


def _worst(
    examiner: Examiner, space: Space, params: Params, corners: int, orbits: Floats
) -> Iterator[Sample]:
    examiner.budget.spend(300 + orbits.size * space.dimension / 30)
    members = _members(space, orbits, corners, 2)
    values = examiner.source.values(members[:, :, None, :1], members[:, None], params)
    sums = values[..., 0] + (corners - 1) * values[..., 1]
    lowest = margins.margins(margins.prepared(sums), examiner.budget)
    if lowest.min() < -margins.tolerance(3 * corners):
        # Designs come in rising size for each scale, so prefer the first of those that fail.
        failing = np.flatnonzero(lowest < -margins.tolerance(3 * corners))
        best = min(failing, key=lambda index: (index % 3, lowest[index]))
        points = _members(space, orbits[best], corners, corners).reshape(-1, space.dimension)
        points = np.unique(points, axis=0)
        if examiner.source.price(len(points) ** 2, space.dimension) < _MOST_GRAM_WORK:
            yield Sample(space, points, params)


def _members(space: Space, orbits: Floats, corners: int, number: int) -> Floats:
    """The first `number` points of each orbit."""
    offsets = orbits[..., :1, None] + orbits[..., 1:, None] * np.eye(number, corners)
    return space.confine(space.padded(offsets + space.home))
