"""Float points of the shapes that tie coordinates together."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces.box import GAP, Mask, Space

# Rows that were normalised in float32 miss the sphere or the simplex by about this much.
_ROUNDING = 1e-6
# Fractions with denominators up to 2e7 differ by more than rounding, so a float identifies one.
_LARGEST_DENOMINATOR = 20_000_000
_FINEST_SIMPLEX_GRID = 1e7
_FINEST_SPHERE_GRID = 2_000.0  # the denominators are about its square


class NonzeroSpace(Space):
    def admits(self, rows: Floats) -> Mask:
        return np.asarray(super().admits(rows) & rows.any(axis=1))

    def confine(self, points: Floats, gap: float | None = None) -> Floats:
        return _without_origin(points)


class BallSpace(Space):
    def admits(self, rows: Floats) -> Mask:
        return np.asarray(np.einsum("ij,ij->i", rows, rows) < 1)

    def folded(self, offsets: Floats, from_top: Mask) -> Floats:
        lengths = np.linalg.norm(offsets, axis=-1, keepdims=True)
        return self.confine(offsets / np.sqrt(1 + lengths**2))

    def confine(self, points: Floats, gap: float | None = None) -> Floats:
        lengths = _lengths(points)
        return np.where(lengths < 1, points, points * (1 - GAP) / lengths.clip(1))

    def fit(self, shape: Floats) -> Floats:
        reach = _lengths(shape).max(axis=-2, keepdims=True)
        return self.padded(shape / np.maximum(1, reach / (1 - GAP)))

    def _spread(self, points: Floats) -> Floats:
        return np.asarray(points / np.maximum(1, 0.1 + _lengths(points)))


class _Surface(Space):
    """Its exact points are fractions, and seldom decimals."""

    @property
    def is_flat(self) -> bool:
        return False

    def finest(self, points: Floats) -> Floats:
        return self.snap(points, math.inf)

    def number(self, value: float) -> Fraction:
        return _fraction(value)


class SphereSpace(_Surface):
    @property
    def is_round(self) -> bool:
        return True

    def admits(self, rows: Floats) -> Mask:
        return np.asarray(abs(np.einsum("ij,ij->i", rows, rows) - 1) <= _ROUNDING)

    def folded(self, offsets: Floats, from_top: Mask) -> Floats:
        return self.confine(offsets)

    def confine(self, points: Floats, gap: float | None = None) -> Floats:
        points = _without_origin(points)
        return np.asarray(points / _lengths(points))

    def fit(self, shape: Floats) -> Floats:
        if self.dimension == 1:
            return super().fit(shape)
        angle = _lengths(shape)
        return self.padded(np.concatenate([np.cos(angle), shape * np.sinc(angle / np.pi)], axis=-1))

    def snap(self, points: Floats, per_unit: float) -> Floats:
        """Round the stereographic image from opposite the largest coordinate, and map it back."""
        points, steps = self.confine(points), max(1, round(min(per_unit, _FINEST_SPHERE_GRID)))
        is_pole = np.arange(points.shape[-1]) == abs(points).argmax(axis=-1)[..., None]
        height = (points * is_pole).sum(axis=-1, keepdims=True)
        image = np.round(np.where(is_pole, 0, points) / (1 + abs(height)) * steps)
        square = (image * image).sum(axis=-1, keepdims=True)
        top = np.where(is_pole, np.sign(height) * (steps**2 - square), 2 * steps * image)
        return np.asarray(top / (steps**2 + square) + 0.0)


class SimplexSpace(_Surface):
    def admits(self, rows: Floats) -> Mask:
        return np.asarray((rows >= 0).all(axis=1) & (abs(rows.sum(axis=1) - 1) <= _ROUNDING))

    def folded(self, offsets: Floats, from_top: Mask) -> Floats:
        return self.confine(abs(offsets))

    def confine(self, points: Floats, gap: float | None = None) -> Floats:
        points = _without_origin(np.maximum(points, 0))
        return np.asarray(points / points.sum(axis=-1, keepdims=True))

    def fit(self, shape: Floats) -> Floats:
        if self.dimension == 1:
            return super().fit(shape)
        shape = shape - shape.min(axis=-2, keepdims=True)
        shape = shape / np.maximum(1, shape.sum(-1, keepdims=True).max(-2, keepdims=True))
        rest = np.maximum(0, 1 - shape.sum(axis=-1, keepdims=True))
        return self.padded(np.concatenate([shape, rest], axis=-1))

    def snap(self, points: Floats, per_unit: float) -> Floats:
        steps = max(1, round(min(per_unit, _FINEST_SIMPLEX_GRID)))
        marks = np.round(np.cumsum(self.confine(points), axis=-1) * steps)
        return np.diff(marks, axis=-1, prepend=0) / steps


def _lengths(points: Floats) -> Floats:
    return np.asarray(np.sqrt((points * points).sum(axis=-1, keepdims=True)))


def _without_origin(points: Floats) -> Floats:
    first = np.arange(points.shape[-1]) == 0
    return np.where(points.any(axis=-1, keepdims=True), points, first)


@lru_cache(maxsize=1 << 14)
def _fraction(value: float) -> Fraction:
    return Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
