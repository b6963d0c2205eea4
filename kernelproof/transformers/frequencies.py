"""Distributions of frequencies, and the ways to make new ones from old.

A `Spectrum` stands for the kernel mass * E cos(w·d), where d = x - z. An `Exponent` stands for a
function ψ(d) for which every exp(-s*ψ) is such a kernel, with mass 1. Both add their draws to
some rows of an array, since independent frequencies add when kernels multiply.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kernelproof.errors import InputError
from kernelproof.formula.functions import Floats

Rows = NDArray[np.intp]
Exponent = Callable[[Generator, Floats, Rows, Floats], None]  # with one s for each row
Sampler = Callable[[Generator, int], Floats]

_MAX_JUMPS = 20_000
_MAX_SCALE = 1e200  # at which the kernel is 0 for all rows that differ


@dataclass(frozen=True)
class Spectrum:
    mass: float
    draw: Callable[[Generator, Rows, Floats], None]


@dataclass(frozen=True)
class Metric:
    """The quadratic form |B d|^2 in some `columns`. A 1-D `root` is the diagonal of B."""

    columns: Rows
    root: Floats

    def add(self, standard: Floats, rows: Rows, out: Floats) -> None:
        """`standard` holds frequencies for the plain norm, in at least as many dimensions."""
        own = standard[:, : len(self.root)]
        places = rows if len(self.columns) == out.shape[1] else np.ix_(rows, self.columns)
        out[places] += own * self.root if self.root.ndim == 1 else own @ self.root


def constant(mass: float) -> Spectrum:
    return Spectrum(mass, lambda random, rows, out: None)


def mixture(parts: Sequence[Spectrum]) -> Spectrum:
    """A sum of kernels. Each gets its share of the rows to within one, by systematic sampling."""
    ends = np.cumsum([part.mass for part in parts])

    def draw(random: Generator, rows: Rows, out: Floats) -> None:
        marks = (random.permutation(len(rows)) + random.random()) / max(1, len(rows))
        owners = np.searchsorted(ends, marks * ends[-1], side="right")
        for owner in np.unique(owners[owners < len(parts)]):
            parts[owner].draw(random, rows[owners == owner], out)

    return Spectrum(float(ends[-1]), draw)


def product(parts: Sequence[Spectrum]) -> Spectrum:
    def draw(random: Generator, rows: Rows, out: Floats) -> None:
        for part in parts:
            part.draw(random, rows, out)

    return Spectrum(math.prod(part.mass for part in parts), draw)


def independent(one: Spectrum, count: int) -> Spectrum:
    """The product of a kernel on the line over so many coordinates."""

    def draw(random: Generator, rows: Rows, out: Floats) -> None:
        own = np.zeros((len(rows) * count, 1))
        one.draw(random, np.arange(len(own)), own)
        out[rows] += own.reshape(len(rows), count)

    return Spectrum(one.mass**count, draw)


def scale_mixture(mass: float, exponent: Exponent, scales: Sampler) -> Spectrum:
    """mass * E exp(-s*ψ), for random s."""

    def draw(random: Generator, rows: Rows, out: Floats) -> None:
        exponent(random, np.minimum(scales(random, len(rows)), _MAX_SCALE), rows, out)

    return Spectrum(mass, draw)


def stretched(metric: Metric, standard: Sampler) -> Spectrum:
    """A kernel of the plain norm with mass 1, taken at the metric's length instead."""
    return Spectrum(
        1.0, lambda random, rows, out: metric.add(standard(random, len(rows)), rows, out)
    )


def gaussian(metric: Metric) -> Exponent:
    def draw(random: Generator, scales: Floats, rows: Rows, out: Floats) -> None:
        standard = random.standard_normal((len(rows), len(metric.root)))
        metric.add(standard * np.sqrt(2 * scales)[:, None], rows, out)

    return draw


def stable(weight: float, inner: Exponent, power: float) -> Exponent:
    """weight * ψ^power for a power below 1: a mixture over a stable law, by Kanter's method."""

    def draw(random: Generator, scales: Floats, rows: Rows, out: Floats) -> None:
        angle, wait = random.uniform(0, math.pi, len(rows)), random.exponential(size=len(rows))
        logs = np.log(weight * scales / np.sin(angle))
        logs += (1 - power) * np.log(np.sin((1 - power) * angle) / wait)
        mixed = np.sin(power * angle) * np.exp(logs / power)
        inner(random, np.minimum(mixed, _MAX_SCALE), rows, out)

    return draw


def jumps(weight: float, kernel: Spectrum) -> Exponent:
    """weight * (k(0) - k(d)): the sum of a Poisson number of k's frequencies."""

    def draw(random: Generator, scales: Floats, rows: Rows, out: Floats) -> None:
        rates = weight * kernel.mass * scales
        if rates.max(initial=0) > _MAX_JUMPS:
            raise InputError("the kernel is too narrow for its frequencies to be drawn")
        counts = random.poisson(rates)
        for done in range(counts.max(initial=0)):
            kernel.draw(random, rows[counts > done], out)

    return draw


def wave(weight: float, metric: Metric) -> Exponent:
    """weight * (1 - cos(w·d)), whose jumps can be counted rather than made one by one."""

    def draw(random: Generator, scales: Floats, rows: Rows, out: Floats) -> None:
        rates = np.minimum(weight * scales / 2, 1e15)[:, None]
        metric.add(1.0 * (random.poisson(rates) - random.poisson(rates)), rows, out)

    return draw


def total(exponents: Sequence[Exponent]) -> Exponent:
    def draw(random: Generator, scales: Floats, rows: Rows, out: Floats) -> None:
        for exponent in exponents:
            exponent(random, scales, rows, out)

    return draw


def on_sphere(dimension: int) -> Sampler:
    """The spectrum of cos, besselj(0, .) and sinc, in one, two and three dimensions."""

    def sample(random: Generator, count: int) -> Floats:
        points = random.standard_normal((count, dimension))
        return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))

    return sample


def fejer(random: Generator, count: int) -> Floats:
    """The spectrum of max(1 - |d|, 0), by rejection: (sin(t)/t)^2 <= 2/(1 + t^2)."""
    kept = np.empty(0)
    while len(kept) < count:
        t = random.standard_cauchy(2 * count)
        kept = np.append(kept, t[2 * random.random(len(t)) < np.sinc(t / np.pi) ** 2 * (1 + t * t)])
    return 2 * kept[:count, None]


def hyperbolic_secant(random: Generator, count: int) -> Floats:
    """The spectrum of 1/cosh(d)."""
    return np.asarray(2 / np.pi * np.log(abs(random.standard_cauchy((count, 1)))))


def matern_scales(shape: float) -> Sampler:
    """The scales 1/(4*G) that mix Gaussians into a Matérn kernel of this smoothness."""
    return lambda random, count: 1 / (4 * random.gamma(shape, size=count))
