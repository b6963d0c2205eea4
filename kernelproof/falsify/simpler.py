"""Variants of a sample that may be simpler. Whether they still fail is for the shrinker to see."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from kernelproof.falsify.sample import Sample, params_cost
from kernelproof.falsify.settings import Settings
from kernelproof.falsify.stages.simple import simple_pool
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import significant, space_of

_STEPS_PER_EXTENT = np.array([1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 40, 100])
_CURVED_GRIDS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 20, 50, 100, 500)
_MOST_COLUMNS = 6  # that are changed or dropped one by one


def in_fewer_dimensions(sample: Sample, settings: Settings) -> Iterator[Sample]:
    """Some of the coordinates, or the principal axes. A fixed dimension is filled up again."""
    points, space = sample.points, sample.space
    columns = np.flatnonzero((points != space.home).any(axis=0))
    used = len(columns) if space.domain.dimension else space.dimension
    if used < 2:
        return
    settings.budget.spend(300 + points.size)
    busy_first = np.argsort(-np.ptp(points, axis=0), kind="stable")
    rotated = [_principal_axes(points - origin) for origin in (0, points[0])]
    for size in sorted({1, 2, 3, len(sample) - 1, len(sample), used // 2, used - 1}):
        dimension = space.domain.dimension or size
        if not 0 < size < used or not settings.admits(sample.params, dimension):
            continue
        target = space if space.domain.dimension else space_of(space.domain, size)
        variants = [points[:, :size], points[:, np.sort(busy_first[:size])]]
        variants += [axes[:, :size] for axes in rotated]
        if size == space.dimension - 1 < _MOST_COLUMNS:
            variants += [np.delete(points, column, axis=1) for column in range(size)]
        for variant in variants:
            yield Sample(target, target.confine(target.padded(variant)), sample.params)


def with_rounder_value(sample: Sample, name: str, settings: Settings) -> Iterator[Sample]:
    """Admitted settings that differ in one parameter, roundest first."""
    value, dimension = sample.params[name], sample.space.dimension
    values = list(settings.candidates(name, dimension))
    for steps in (1, 2, 10, 100, 1000):
        values += [Fraction(rounded(value * steps), steps) for rounded in (math.floor, math.ceil)]
    for params in sorted(
        ({**sample.params, name: v} for v in dict.fromkeys(values)), key=params_cost
    ):
        if params_cost(params) < params_cost(sample.params) and settings.admits(params, dimension):
            yield Sample(sample.space, sample.points, params)


def all_moved(sample: Sample) -> Floats:
    """The whole set on coarser grids, after a shift, a mirroring or a change of scale."""
    points, space = sample.points, sample.space
    if not space.is_flat:
        upright = space.padded(_upright(points))
        turned = np.stack([points, upright] if space.is_round else [points])
        return np.concatenate([space.snap(turned, steps) for steps in _CURVED_GRIDS])
    if points.size > 2_000:
        return np.stack([space.confine(significant(points, digits)) for digits in (1, 2, 3)])
    middle = points[abs(points - points.mean(axis=0)).sum(axis=1).argmin()]
    shifted = [points - origin + space.home for origin in (points.min(axis=0), middle)]
    variants = np.stack([points, -points, *shifted, space.padded(_upright(points - middle))])
    extents = abs(variants).max(axis=(1, 2), keepdims=True).clip(1e-290)
    decade = 10.0 ** np.floor(np.log10(extents))
    stacks = [significant(variants, digits) for digits in (1, 2)]
    stacks += [
        np.round(variants / decade * steps) / steps * decade for steps in (1, 2, 10, 20, 100)
    ]
    for steps in _STEPS_PER_EXTENT:
        # The same figure on a grid whose step is the round number nearest to its own, or 1.
        whole = np.round(variants / extents * steps)
        step = extents / steps
        stacks += [whole, whole * significant(step, 1), whole * 10.0 ** np.round(np.log10(step))]
    return space.finest(np.concatenate(stacks))


def one_moved(sample: Sample, index: int) -> Floats:
    """One point replaced by a simple one, or rounded in all of its coordinates or in one."""
    point, space = sample.points[index], sample.space
    rows = [simple_pool(space)]
    if space.is_flat:
        size = max(abs(point).max(), np.ptp(sample.points, axis=0).max(), 1e-290)
        grids = 10.0 ** -np.floor(np.log10(size)) * np.array([[1], [2], [10], [20], [100]])
        rounded = [np.floor(point * grids) / grids, np.ceil(point * grids) / grids]
        plain = np.outer([space.home, 1], np.ones_like(point))
        options = np.concatenate([*rounded, plain, [-point, significant(point, 1)]])
        changed = np.flatnonzero(point != space.home)[:_MOST_COLUMNS]
        rows += [options, *(np.where(np.arange(len(point)) == c, options, point) for c in changed)]
        replacements = space.finest(np.concatenate(rows))
    else:
        replacements = np.concatenate([*rows, [space.snap(point, s) for s in _CURVED_GRIDS]])
    if len(space.factors) > 1:
        owners = np.repeat(range(len(space.factors)), [f.dimension for f in space.factors])
        alone = (
            np.where(owners == i, replacements, point) for i in np.unique(owners)[:_MOST_COLUMNS]
        )
        replacements = np.concatenate([replacements, *alone])
    stack = np.repeat(sample.points[None], len(replacements), axis=0)
    stack[:, index] = replacements
    return stack


def _principal_axes(points: Floats) -> Floats:
    left, lengths, _ = np.linalg.svd(points / (abs(points).max() or 1), full_matrices=False)
    return np.asarray(left * lengths * abs(points).max())


def _upright(points: Floats) -> Floats:
    """Rotated so that the first point lies along the first axis, the next in the first plane..."""
    nonzero_first = np.argsort(~points.any(axis=1), kind="stable")
    triangle = np.linalg.qr(points[nonzero_first].T).R
    triangle = triangle * np.where(np.diagonal(triangle) < 0, -1, 1)[:, None]
    return np.asarray(triangle.T[np.argsort(nonzero_first)])
