"""Float points of a box. The other shapes change only what differs for them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.caching import cached_property
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.interval import End, Interval, is_infinite
from kernelproof.numeric.floats import to_float

DIGITS = 14  # that survive a few float operations
GAP = 1e-3  # kept from an open end, as a share of the interval
_WHOLE_REACH = 6  # whole numbers need a wider spread, or most would be the same

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Space:
    """A domain in one dimension. Points lie along the last axis of an array."""

    domain: Domain
    dimension: int

    @property
    def is_flat(self) -> bool:
        """Whether coordinates can be changed one at a time."""
        return True

    @property
    def is_round(self) -> bool:
        """Whether a figure's first axis closes up after 2*pi."""
        return False

    @property
    def factors(self) -> tuple["Space", ...]:
        return (self,)

    @cached_property
    def low(self) -> float:
        return _nearest_float(self.domain.certain.low)

    @cached_property
    def high(self) -> float:
        return _nearest_float(self.domain.certain.high)

    @cached_property
    def unit(self) -> float:
        """A length that fits into the interval of each coordinate."""
        width = self.high - self.low
        return width if 1e-290 < width < 1 else 1.0

    @cached_property
    def home(self) -> float:
        """The plainest value of a coordinate: 0 where that is allowed."""
        bounds = self.domain.coordinates
        for value in (0, 1, -1):
            if value in bounds:
                return float(value)
        end, is_open, inward = (
            (self.low, bounds.low_open, 1) if self.high > 0 else (self.high, bounds.high_open, -1)
        )
        return end + inward * is_open * min(1.0, (self.high - self.low) / 2)

    @property
    def plainest(self) -> Floats:
        return self.confine(np.full(self.dimension, self.home))

    @property
    def freedom(self) -> int:
        """The number of independent directions."""
        return self.dimension if self.is_flat else max(1, self.dimension - 1)

    def turned(self, rng: np.random.Generator) -> "Space":
        """The same points, with figures laid along other axes if those are not all alike."""
        return self

    def split(self, points: Floats) -> Iterator[tuple["Space", Floats]]:
        """Each factor, with its coordinates of the points."""
        yield self, points

    def admits(self, rows: Floats) -> Mask:
        """Which rows of a matrix belong, up to rounding."""
        inside = _between(rows, self.domain.coordinates)
        if self.domain.integer:
            inside &= rows == np.floor(rows)
        return np.asarray(inside.all(axis=1))

    def contains(self, points: Floats) -> Mask:
        rows = points.reshape(-1, self.dimension)
        return (self.admits(rows) & np.isfinite(rows).all(axis=1)).reshape(points.shape[:-1])

    def sample(
        self, count: int, scale: float = 1, rng: np.random.Generator | None = None, steps: int = 100
    ) -> Floats:
        """Points within about `scale` of the origin or of an end; without `rng`, fixed ones.

        The first half are positive, where the domain allows that. They lie on a grid of `steps`
        in that reach, so that they are short to print.
        """
        rng = rng or np.random.default_rng(0)
        points = rng.integers(1, steps, (count, self.dimension)) / steps
        low, high = np.clip([self.low, self.high], -1e300, 1e300)
        reach = scale * (_WHOLE_REACH if self.domain.integer else 1)
        if low < 0 < high:
            points[count // 2 :] *= rng.choice([-1, 1], points[count // 2 :].shape)
            points *= np.where(points > 0, min(reach, high), min(reach, -low))
        else:
            points *= min(reach, high - low)
            points = low + points if low >= 0 else high - points
        return self._spread(points)

    def folded(self, offsets: Floats, from_top: Mask) -> Floats:
        """Sets of offsets reflected into the domain: small ones lie near its ends and origin."""
        low, high = self.low, self.high
        if high - low < math.inf:
            width = high - low
            inward = abs((offsets * self.unit + width) % (2 * width) - width)
            around_zero = low + abs((offsets * self.unit - low + width) % (2 * width) - width)
            near_end = np.where(from_top, high - inward, low + inward)
            is_even = np.arange(len(offsets))[:, None, None] % 2 == 0
            offsets = np.where(is_even & (low < 0 < high), around_zero, near_end)
        elif low > -math.inf or high < math.inf:
            offsets = low + abs(offsets) if low > -math.inf else high - abs(offsets)
        return self.confine(offsets)

    def padded(self, points: Floats, fill: float | None = None) -> Floats:
        """With further coordinates, up to the dimension."""
        value = self.home if fill is None else fill
        full = np.full((*points.shape[:-1], self.dimension), value, dtype=float)
        full[..., : points.shape[-1]] = points
        return full

    def confine(self, points: Floats, gap: float | None = None) -> Floats:
        """Nearby points of the domain. Those outside an open end go `gap` inside it."""
        gap = self.unit * GAP if gap is None else min(gap, (self.high - self.low) / 2)
        bounds = self.domain.coordinates
        if self.domain.integer:
            points = np.round(points)
        if self.low > -math.inf:
            points = np.where(points > self.low, points, self.low + gap * bounds.low_open)
        if self.high < math.inf:
            points = np.where(points < self.high, points, self.high - gap * bounds.high_open)
        return points

    def fit(self, shape: Floats) -> Floats:
        """A figure drawn around the origin, moved into the domain with little distortion."""
        used = shape.shape[-1]
        width = np.ptp(shape, axis=-2, keepdims=True).max(axis=-1, keepdims=True)
        if self.high - self.low < math.inf:
            shape = shape / np.maximum(1, width / (self.high - self.low))
        bounds = self.domain.coordinates
        gap = np.minimum(width, self.high - self.low - width).clip(0) / 10
        shape = shape + (self.home if used < self.dimension or 0 not in bounds else 0)
        shape = shape + (self.low + gap * bounds.low_open - shape.min(-2, keepdims=True)).clip(0)
        shape = shape - (shape.max(-2, keepdims=True) - self.high + gap * bounds.high_open).clip(0)
        return self.confine(self.padded(shape))

    def snap(self, points: Floats, per_unit: float) -> Floats:
        """Nearby points that have short exact forms, on a grid with `per_unit` steps in 1."""
        return self.confine(np.round(points * per_unit) / per_unit, 1 / per_unit) + 0.0

    def finest(self, points: Floats) -> Floats:
        """The nearest points that `exact` reads as members of the domain."""
        return self.confine(significant(points, DIGITS))

    def number(self, value: float) -> Fraction:
        """The exact coordinate that a float stands for."""
        if value in (self.low, self.high):
            ends = self.domain.certain
            return Fraction(ends.high if value == self.high else ends.low)
        return _decimal(value)

    def exact(self, points: Floats) -> tuple[tuple[Fraction, ...], ...]:
        numbers = {value: self.number(value) for value in np.unique(points).tolist()}
        return tuple(tuple(map(numbers.__getitem__, row)) for row in points.tolist())

    def _spread(self, points: Floats) -> Floats:
        """Random points of the surrounding box, as random points of the domain."""
        return self.confine(points)


def significant(values: Floats, digits: int) -> Floats:
    """Rounded to this many significant digits."""
    places = digits - 1 - np.floor(np.log10(np.where(values == 0, 1, abs(values))))
    up, down = 10.0 ** places.clip(0, 300), 10.0 ** (-places).clip(0, 300)
    return np.asarray(np.round(values * up / down) * down / up + 0.0)


def _between(values: Floats, bounds: Interval) -> Mask:
    low, high = _nearest_float(bounds.low), _nearest_float(bounds.high)
    above = values > low if bounds.low_open else values >= low
    return above & (values < high if bounds.high_open else values <= high)


def _nearest_float(end: End) -> float:
    return float(end) if is_infinite(end) else to_float(Fraction(end))


@lru_cache(maxsize=1 << 14)
def _decimal(value: float) -> Fraction:
    return Fraction(f"{value:.{DIGITS}g}")
