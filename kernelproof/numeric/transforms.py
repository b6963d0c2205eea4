"""The spectrum of a function of a distance or an angle, in floats. No verdict rests on it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre

from kernelproof.budget import count_step
from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import Floats
from kernelproof.logic.transforms.isotropy import corner
from kernelproof.logic.transforms.witness import SpectralWitness
from kernelproof.numeric.floats import evaluate_floats

Profile = Callable[[Floats], Floats]

_ORDER = 20  # nodes in one panel
_PHASE = 12  # the most radians of a wave that they integrate to full accuracy
_LEVELS = 40  # of halving a panel that holds a kink
_MOST_ROUGH = 200  # panels at one level; more are rounding noise
_NOISE = 3e-14  # of the integral of the absolute value
_VALUES_PER_STEP = 100


@dataclass(frozen=True)
class Curve:
    """`values` of a magnitude below `noise` cannot be told from 0."""

    frequencies: Floats
    values: Floats
    noise: Floats


def float_profile(claim: Claim, place: SpectralWitness) -> Profile:
    """The kernel at each distance along the first of the axes, or at each angle."""

    def profile(t: Floats) -> Floats:
        count_step(claim.formula.size * (1 + t.size * place.dimension / 5000) / 3)
        start = np.zeros(place.dimension)
        x = np.zeros((*t.shape, place.dimension))
        if place.geometry == "sphere":
            start[0], x[..., 0], x[..., 1] = 1, np.cos(t), np.sin(t)
        else:
            start += float(corner(claim.domain, place.dimension))
            x += start
            x[..., place.axes[0]] += t
        with np.errstate(all="ignore"):
            values = evaluate_floats(claim.formula, x, start, place.params)
        return np.nan_to_num(np.broadcast_to(values, t.shape), posinf=0, neginf=0)

    return profile


def float_spectrum(claim: Claim, place: SpectralWitness, frequencies: Floats) -> Curve:
    """What the checker encloses at the witness's own frequency, at each of these."""
    profile, d, top = float_profile(claim, place), len(place.axes), frequencies.max()
    if place.geometry == "sphere":
        t, weights = _quadrature(profile, math.pi, top + d)
        log_area = math.log(math.pi) / 2 + math.lgamma((d - 1) / 2) - math.lgamma(d / 2)
        weights *= np.sin(t) ** (d - 2) / math.exp(log_area)
        waves = _zonal(d, int(top), np.cos(t))[frequencies.astype(int)]
    else:
        if place.geometry == "integers":
            t = np.arange(int(place.reach) + 1.0)
            weights = profile(t) * np.where(t, 1, 0.5)
        else:
            t, weights = _quadrature(profile, float(place.reach), top)
        weights *= 2 * math.pi ** (d / 2) / math.gamma(d / 2) * t ** (d - 1)
        if place.width:
            weights *= np.exp(-((t / float(place.width)) ** 2))
        matters = abs(weights) >= 1e-20 * abs(weights).max()
        t, weights = t[matters], weights[matters]
        waves = _mean_waves(d, np.outer(frequencies, t))
    return Curve(frequencies, waves @ weights, _NOISE * (abs(waves) @ abs(weights)))


def _quadrature(profile: Profile, end: float, frequency: float) -> tuple[Floats, Floats]:
    """Nodes, and weights times values. A panel is halved until a polynomial fits the profile."""
    nodes, weights = legendre.leggauss(_ORDER)
    # The ends are tested too, as a kink may lie between one and the nearest node.
    tested = np.array([-1 + 1e-9, *nodes, 1 - 1e-9])
    basis = np.linalg.qr(legendre.legvander(tested, _ORDER - 4))[0]
    count = 4 + int(end * frequency / _PHASE)
    half = end / count / 2
    centres, size, parts = half * (2 * np.arange(count) + 1), 0.0, []
    for level in range(_LEVELS + 1):
        t = centres[:, None] + half * tested
        values = profile(t)
        size = size or abs(values).max()
        misfit = abs(values - values @ basis @ basis.T).max(axis=1)
        is_rough = misfit * half > 1e-15 * size * end
        is_rough &= level < _LEVELS and is_rough.sum() <= _MOST_ROUGH
        parts.append(
            (t[~is_rough, 1:-1].ravel(), (values[~is_rough, 1:-1] * weights * half).ravel())
        )
        if not is_rough.any():
            break
        half /= 2
        centres = np.concatenate([centres[is_rough] - half, centres[is_rough] + half])
    return np.concatenate([t for t, _ in parts]), np.concatenate([v for _, v in parts])


def _mean_waves(d: int, phases: Floats) -> Floats:
    """The mean of cos(phase*u[0]) over the unit vectors u of R^d."""
    from scipy import special  # slow to import, and seldom needed

    count_step(phases.size / _VALUES_PER_STEP / (8 if d <= 4 else 1))
    if d == 1:
        return np.asarray(np.cos(phases))
    if d == 3:
        return np.sinc(phases / math.pi)
    u, order = np.maximum(phases, 1e-8), d / 2 - 1
    bessel = special.j0(u) if d == 2 else special.j1(u) if d == 4 else special.jv(order, u)
    return np.asarray(math.gamma(d / 2) * (2 / u) ** order * bessel)


def _zonal(d: int, degree: int, cosines: Floats) -> Floats:
    """The Gegenbauer polynomials up to this degree, each scaled to be 1 at 1."""
    count_step(degree * (1 + len(cosines) / 5000))
    rows = [np.ones_like(cosines), cosines]
    for k in range(1, degree):
        rows.append(((2 * k + d - 2) * cosines * rows[-1] - k * rows[-2]) / (k + d - 2))
    return np.array(rows)
