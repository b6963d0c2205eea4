"""Lattices for a stationary kernel, chosen where its spectrum is negative.

Weights taper(p)*cos(ω·p) on a patch of a lattice give a sum that is the Fourier transform of
k(p, 0) times the taper's autocorrelation. So one FFT tries every frequency, and N points cost
about N values of the kernel in place of N².
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from kernelproof.falsify import margins
from kernelproof.falsify.examiner import Examiner
from kernelproof.falsify.sample import Sample
from kernelproof.falsify.source import Params
from kernelproof.falsify.stages.figures import correlation_lengths, grid, setting_for, space_for
from kernelproof.formula.functions import Floats
from kernelproof.numeric.floats import to_float
from kernelproof.numeric.spaces import Space, significant

Basis = tuple[tuple[float, ...], ...]

# A dip is hidden when the spectrum's aliases fall on it. Dense packings keep those farthest away.
_BASES: tuple[Basis, ...] = (
    ((1,),),
    ((1, 0), (0, 1)),
    ((0.8, 0), (0.4, 0.7)),  # nearly hexagonal, in short decimals
    ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    ((0.5, 0.5, -0.5), (0.5, -0.5, 0.5), (-0.5, 0.5, 0.5)),
    ((0.7, 0.7, 0), (0.7, 0, 0.7), (0, 0.7, 0.7)),
    ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0.5, 0.5, 0.5, 0.5)),
)
_SIZES = (24, 80, 250, 600, 1200)  # beyond that, checking the witness takes seconds
_SIZES_FOR_MOST_SETTINGS = 3
_SPACINGS = 30
_REFINED_DIPS = 3
_NEAR_MISS = 0.3  # of its surroundings; a dip this deep may turn negative with better weights
_CELL_PRICE = 0.035  # of the transform


@dataclass(frozen=True)
class _Patch:
    """The lattice points within a ball, and the differences between them on a periodic grid."""

    points: Floats
    differences: Floats
    cells: NDArray[np.intp]
    window: Floats  # the taper's autocorrelation at each difference, 1 at the origin
    shape: tuple[int, ...]


def negative_frequencies(examiner: Examiner, rng: np.random.Generator) -> Iterator[Sample]:
    if not examiner.source.stationary or not examiner.settings.spaces[0].is_flat:
        return
    has_params = bool(examiner.settings.names)
    for turn in count() if has_params else range(2):
        is_brief = has_params and turn % 6 < 5
        for size in _SIZES[:_SIZES_FOR_MOST_SETTINGS] if is_brief else _SIZES:
            for basis in _BASES:
                space = space_for(examiner, len(basis), 0, rng)
                is_whole = np.array_equal(basis, np.eye(len(basis)))
                if space and (is_whole or not space.domain.integer):
                    params = setting_for(examiner, space, turn, rng)
                    yield from _scan(examiner, space, params, _patch(basis, size), rng)


def _scan(
    examiner: Examiner, space: Space, params: Params, patch: _Patch, rng: np.random.Generator
) -> Iterator[Sample]:
    axes = correlation_lengths(examiner, space, params, patch.points.shape[1])
    if space.domain.integer:
        axes = np.ones_like(axes)
    spacings = _spacings(examiner, space, patch, axes[0], rng)
    if not len(spacings):
        return
    figure = replace(patch, differences=patch.differences * axes / axes[0])
    lowest = _lowest_of_spectra(examiner, space, params, figure, spacings)
    # Aliases interfere, so dips are narrow in the spacing: look closely at the deepest ones.
    beside = np.minimum(lowest[:-2], lowest[2:])
    dips = 1 + np.flatnonzero(lowest[1:-1] < beside)
    dips = dips[np.argsort(lowest[dips], kind="stable")[:_REFINED_DIPS]]
    best, depth, is_close = spacings[lowest.argmin()], lowest.min(), False
    if len(dips) and not space.domain.integer:
        finer = np.linspace(spacings[dips - 1], spacings[dips + 1], 8)[1:-1]
        finer = np.unique([*significant(finer, 3).ravel(), *spacings[dips]])
        refined = _lowest_of_spectra(examiner, space, params, figure, finer)
        if depth >= 0 or refined.min() < 2 * depth:
            best, depth = finer[refined.argmin()], refined.min()
            is_close = 0 <= depth < _NEAR_MISS * lowest[dips[0] - 1 : dips[0] + 2].max()
    sample = Sample(space, space.fit(patch.points * axes / axes[0] * best), params)
    if depth < -margins.tolerance(len(sample)) or (is_close and examiner.looks_wrong(sample)):
        yield sample


def _lowest_of_spectra(
    examiner: Examiner, space: Space, params: Params, patch: _Patch, spacings: Floats
) -> Floats:
    origin = np.zeros((1, space.dimension))
    cells = int(np.prod(patch.shape))
    each = cells + len(patch.cells) * space.dimension // 5
    axes = tuple(range(1, len(patch.shape) + 1))
    lowest = []
    for chunk in np.array_split(spacings, min(len(spacings), 1 + len(spacings) * each // 50_000)):
        examiner.budget.spend(150 + _CELL_PRICE * each * len(chunk))
        differences = space.padded(patch.differences * chunk[:, None, None], 0)
        values = examiner.source.values(differences, origin, params)
        table = np.zeros((len(chunk), cells))
        table[:, patch.cells] = values / abs(values[:, :1]) * patch.window
        lowest.append(np.fft.rfftn(table.reshape(-1, *patch.shape), axes=axes).real.min(axis=axes))
    return np.asarray(np.nan_to_num(np.concatenate(lowest), nan=np.inf))


def _spacings(
    examiner: Examiner, space: Space, patch: _Patch, length: float, rng: np.random.Generator
) -> Floats:
    """In rising order, those at which the patch fits into the domain."""
    is_line = patch.points.shape[1] == 1
    # A line is cheap enough to look far from the correlation length.
    lowest, highest, number = (-2.5, 2.5, 4 * _SPACINGS) if is_line else (-0.5, 0.6, _SPACINGS)
    spread = (np.arange(number) + rng.random()) / number
    widest = (space.high - space.low) / np.ptp(patch.points, axis=0).max()
    special = [1, widest, *map(to_float, examiner.source.constants)] * is_line
    spacings = np.append(
        significant(length * 10 ** (lowest + (highest - lowest) * spread), 2), special
    )
    spacings = np.unique(np.ceil(spacings) if space.domain.integer else spacings)
    return np.asarray(spacings[(spacings <= widest) & np.isfinite(spacings)])


@lru_cache(maxsize=len(_BASES) * len(_SIZES))
def _patch(basis: Basis, size: int) -> _Patch:
    matrix, used = np.array(basis, dtype=float), len(basis)
    indices = grid((int(1.7 * size ** (1 / used)) + 3,) * used)
    radii = np.round(np.linalg.norm(indices @ matrix, axis=1), 9)
    radius = np.sort(radii)[size]
    indices, radii = indices[radii < radius], radii[radii < radius]
    shape = tuple(_smooth_length(2 * int(width) + 2) for width in np.ptp(indices, axis=0))
    taper = np.zeros(shape)
    # The fundamental mode of a ball, which leaks least into other frequencies.
    profile = np.sinc(radii / (radius + 0.3)) if used > 1 else np.cos(np.pi / 2 * radii / radius)
    taper[tuple(indices.astype(int).T)] = profile
    window = np.fft.ifftn(abs(np.fft.fftn(taper)) ** 2).real.ravel()
    cells = np.flatnonzero(window > 1e-13 * window[0])
    periods = np.array(shape)
    offsets = (np.stack(np.unravel_index(cells, shape), axis=1) + periods // 2) % periods
    differences = (offsets - periods // 2) @ matrix
    return _Patch(indices @ matrix, differences, cells, window[cells] / window[0], shape)


def _smooth_length(least: int) -> int:
    """Even, so that alternating signs are among the frequencies, and quick to transform."""
    return next(n for n in count(least, 2) if 30**12 % n == 0)
