"""A domain in one dimension: how to put float points into it, round them, and read them exactly."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from kernelproof.formula.caching import cached_property
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.interval import is_infinite
from kernelproof.logic.witness import Point
from kernelproof.numeric.floats import to_float

DIGITS = 14  # that survive a few float operations
# Fractions with denominators up to 2e7 differ by more than rounding, so a float identifies one.
_LARGEST_DENOMINATOR = 20_000_000
_FINEST_GRID = {"sphere": 2_000.0, "simplex": 1e7}  # a sphere's denominators are about its square
_GAP = 1e-3  # kept from an open end, as a share of the interval


@dataclass(frozen=True)
class Space:
    domain: Domain
    dimension: int

    @cached_property
    def low(self) -> float:
        return to_float(Fraction(end)) if not is_infinite(end := self._ends[0]) else -math.inf

    @cached_property
    def high(self) -> float:
        return to_float(Fraction(end)) if not is_infinite(end := self._ends[1]) else math.inf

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
    def is_flat(self) -> bool:
        """Whether coordinates can be changed one at a time."""
        return self.domain.shape not in _FINEST_GRID

    @property
    def freedom(self) -> int:
        """The number of independent directions."""
        return self.dimension if self.is_flat else max(1, self.dimension - 1)

    def contains(self, points: Floats) -> np.ndarray:
        rows = points.reshape(-1, self.dimension)
        inside = self.domain.contains_rows(rows) & np.isfinite(rows).all(axis=1)
        return inside.reshape(points.shape[:-1])

    def padded(self, points: Floats, fill: float | None = None) -> Floats:
        """With further coordinates, up to the dimension."""
        value = self.home if fill is None else fill
        full = np.full((*points.shape[:-1], self.dimension), value, dtype=float)
        full[..., : points.shape[-1]] = points
        return full

    def confine(self, points: Floats, gap: float | None = None) -> Floats:
        """Nearby points of the domain. Those outside an open end go `gap` inside it."""
        match self.domain.shape:
            case "sphere":
                points = _without_origin(points)
                return np.asarray(points / _lengths(points))
            case "simplex":
                points = _without_origin(np.maximum(points, 0))
                return np.asarray(points / points.sum(axis=-1, keepdims=True))
            case "ball":
                lengths = _lengths(points)
                return np.where(lengths < 1, points, points * (1 - _GAP) / lengths.clip(1))
            case "nonzero":
                return _without_origin(points)
        gap = self.unit * _GAP if gap is None else min(gap, (self.high - self.low) / 2)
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
        if self.domain.shape == "sphere" and self.dimension > 1:
            angle = _lengths(shape)
            wrapped = np.concatenate([np.cos(angle), shape * np.sinc(angle / np.pi)], axis=-1)
            return self.padded(wrapped)
        if self.domain.shape == "simplex" and self.dimension > 1:
            shape = shape - shape.min(axis=-2, keepdims=True)
            shape = shape / np.maximum(1, shape.sum(-1, keepdims=True).max(-2, keepdims=True))
            rest = np.maximum(0, 1 - shape.sum(axis=-1, keepdims=True))
            return self.padded(np.concatenate([shape, rest], axis=-1))
        if self.domain.shape == "ball":
            reach = _lengths(shape).max(axis=-2, keepdims=True)
            return self.padded(shape / np.maximum(1, reach / (1 - _GAP)))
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
        if self.is_flat:
            return self.confine(np.round(points * per_unit) / per_unit, 1 / per_unit) + 0.0
        steps = max(1, round(min(per_unit, _FINEST_GRID[self.domain.shape])))
        if self.domain.shape == "simplex":
            marks = np.round(np.cumsum(self.confine(points), axis=-1) * steps)
            return np.diff(marks, axis=-1, prepend=0) / steps
        return _rational_on_sphere(self.confine(points), steps)

    def finest(self, points: Floats) -> Floats:
        """The nearest points that `exact` reads as members of the domain."""
        if self.is_flat:
            return self.confine(significant(points, DIGITS))
        return self.snap(points, math.inf)

    def number(self, value: float) -> Fraction:
        """The exact coordinate that a float stands for."""
        if value in (self.low, self.high):
            return Fraction(self._ends[value == self.high])
        return _decimal(value) if self.is_flat else _fraction(value)

    def exact(self, points: Floats) -> tuple[Point, ...]:
        numbers = {value: self.number(value) for value in np.unique(points).tolist()}
        return tuple(tuple(map(numbers.__getitem__, row)) for row in points.tolist())

    @property
    def _ends(self) -> tuple[Fraction | float, Fraction | float]:
        return self.domain.certain.low, self.domain.certain.high


def significant(values: Floats, digits: int) -> Floats:
    """Rounded to this many significant digits."""
    places = digits - 1 - np.floor(np.log10(np.where(values == 0, 1, abs(values))))
    up, down = 10.0 ** places.clip(0, 300), 10.0 ** (-places).clip(0, 300)
    return np.asarray(np.round(values * up / down) * down / up + 0.0)


def _rational_on_sphere(points: Floats, steps: int) -> Floats:
    """Round the stereographic image, taken from opposite the largest coordinate, and map back."""
    is_pole = np.arange(points.shape[-1]) == abs(points).argmax(axis=-1)[..., None]
    height = (points * is_pole).sum(axis=-1, keepdims=True)
    image = np.round(np.where(is_pole, 0, points) / (1 + abs(height)) * steps)
    square = (image * image).sum(axis=-1, keepdims=True)
    top = np.where(is_pole, np.sign(height) * (steps**2 - square), 2 * steps * image)
    return np.asarray(top / (steps**2 + square) + 0.0)


def _lengths(points: Floats) -> Floats:
    return np.asarray(np.sqrt((points * points).sum(axis=-1, keepdims=True)))


def _without_origin(points: Floats) -> Floats:
    first = np.arange(points.shape[-1]) == 0
    return np.where(points.any(axis=-1, keepdims=True), points, first)


@lru_cache(maxsize=1 << 14)
def _decimal(value: float) -> Fraction:
    return Fraction(f"{value:.{DIGITS}g}")


@lru_cache(maxsize=1 << 14)
def _fraction(value: float) -> Fraction:
    return Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
