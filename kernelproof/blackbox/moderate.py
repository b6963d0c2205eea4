"""Sets of points for a black box: none far out, and none close together."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from kernelproof.falsify.stages.simple import simple_pool
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import Space

_SPACINGS = (1, 0.5, 0.2, 2, 0.05, 5)
_GRID_SPACINGS = (0.7, 0.35, 1.4, 0.15)
_FARTHEST = 100  # from the domain's plainest point
_CLOSEST = 0.01  # two points of a domain, in units of its width if that is below 1


def moderate_designs(spaces: list[Space], rng: np.random.Generator) -> Iterator[Floats]:
    for space in spaces:
        yield _moderate(space, simple_pool(space))
    for figure, spacings in _FIGURES:
        for spacing, space in product(spacings, spaces):
            if (shape := figure(space.freedom, rng)) is not None:
                points = space.fit(spacing * space.unit * shape)
                yield _moderate(space, space.snap(points, 1 / (_CLOSEST * space.unit)))


def designs_around(space: Space, pair: Floats) -> Iterator[Floats]:
    """Around two points that are suspect, however far out: on their line, and at their scale."""
    steps = np.array([0, 1, 0.5, -1, 2, 0.25, 0.75, -0.5, 1.5])[:, None]
    cloud = space.sample(24, float(abs(pair - space.home).max()) or 1)
    for points in (pair[0] + steps * (pair[1] - pair[0]), np.vstack([pair, cloud])):
        yield _moderate(space, space.confine(points), math.inf)


def _line(directions: int, rng: np.random.Generator) -> Floats:
    return np.arange(12.0)[:, None]


def _circle(directions: int, rng: np.random.Generator) -> Floats | None:
    angles = np.arange(12) * math.pi / 6
    return np.column_stack([np.cos(angles), np.sin(angles)]) if directions > 1 else None


def _cross(directions: int, rng: np.random.Generator) -> Floats:
    axes = np.eye(min(directions, 20))
    return np.vstack([np.zeros(len(axes)), axes, -axes])


def _cloud(directions: int, rng: np.random.Generator) -> Floats:
    return rng.uniform(-2, 2, (24, directions)) / math.sqrt(directions)


def _grid(directions: int, rng: np.random.Generator) -> Floats:
    used = min(directions, 3)
    return np.array(list(product(range({1: 48, 2: 8, 3: 4}[used]), repeat=used)), dtype=float)


_FIGURES = (
    *((figure, _SPACINGS) for figure in (_line, _circle, _cross, _cloud)),
    (_grid, _GRID_SPACINGS),
)


def _moderate(space: Space, points: Floats, farthest: float = _FARTHEST) -> Floats:
    """Without the points that are far out, or close to an earlier one."""
    kept: list[Floats] = []
    for row in points[space.contains(points)]:
        is_apart = all(abs(row - other).max() > 0.99 * _CLOSEST * space.unit for other in kept)
        if is_apart and abs(row - space.home).max() <= farthest:
            kept.append(row)
    return np.array(kept)
