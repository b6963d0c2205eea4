"""A spectral witness: the spectrum as a curve, with the negative value marked."""

import math
from fractions import Fraction

import numpy as np
from flint import arb

from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import Floats
from kernelproof.logic.transforms.witness import SpectralWitness
from kernelproof.numeric.transforms import Curve, float_profile, float_spectrum
from kernelproof.render.spectral import spectral_working, spectrum_name
from kernelproof.report.page import figure, paragraphs, section, side_by_side
from kernelproof.report.prose import number
from kernelproof.report.spectrum import BOTTOM, LEFT, WIDTH, Ticks, framed, linear_scale, log_scale

_SAMPLES = 500
_PERIODS = 12  # of the ripples, around a frequency too high to draw the curve from 0


def transform_section(claim: Claim, witness: SpectralWitness) -> str:
    figures = side_by_side(_profile_figure(claim, witness), _spectrum_figure(claim, witness))
    return section("Witness", paragraphs(spectral_working(witness)), figures)


def _profile_figure(claim: Claim, witness: SpectralWitness) -> str:
    profile, is_angle = float_profile(claim, witness), witness.geometry == "sphere"
    end = math.pi if is_angle else float(witness.width or witness.reach * Fraction(5, 4))
    t = np.arange(end + 1) if witness.geometry == "integers" else np.linspace(0, end, _SAMPLES)
    values = [arb(value) for value in profile(t)]
    ordered = sorted(values, reverse=True)
    height, ticks = linear_scale(ordered, [max(ordered[0], -ordered[-1], arb(1e-300))])
    chart = _chart(t, [height(value) for value in values], ticks, "The kernel's profile")
    return figure("Profile", chart, f"f against the {'angle' if is_angle else 'distance'}.")


def _spectrum_figure(claim: Claim, witness: SpectralWitness) -> str:
    curve, marked = _curve(claim, witness), arb(witness.value or "0")
    is_seen = abs(curve.values) > 30 * curve.noise
    values = [arb(value) for value in np.where(is_seen, curve.values, 0)]
    sizes = sorted(abs(value).mid() for value in [marked, *values] if not value.is_zero())
    height, ticks = log_scale([size for size in sizes if size >= abs(marked) / 100])
    heights = [height(value) if abs(value) >= abs(marked) / 100 else 0 for value in values]
    title = spectrum_name(witness)
    title = title[0].upper() + title[1:]
    chart = _chart(
        curve.frequencies, heights, ticks, title, (float(witness.frequency), height(marked))
    )
    across = "degree" if witness.geometry == "sphere" else "frequency"
    caption = (
        f"Against the {across}, on a logarithmic scale either side of 0. The dot is the proved "
        f"value, {number(marked)}. The curve is in floating point"
    )
    unseen = ", and is drawn as 0 where that cannot tell the sign" * (not is_seen.all())
    return figure(title, chart, f"{caption}{unseen}.")


def _curve(claim: Claim, witness: SpectralWitness) -> Curve:
    w = float(witness.frequency)
    if witness.geometry == "sphere":
        frequencies = np.arange(math.ceil(1.25 * w) + 5.0)
    elif witness.geometry == "integers":
        frequencies = np.linspace(0, math.pi, _SAMPLES)
    else:
        span = 2 * math.pi * _PERIODS / float(witness.reach)
        low, high = (
            (0, max(2 * w, span / 2)) if w < span or witness.width else (w - span / 4, w + span / 4)
        )
        frequencies = np.sort([w, *np.linspace(low, high, _SAMPLES)])
    with np.errstate(all="ignore"):
        return float_spectrum(claim, witness, frequencies)


def _chart(
    places: Floats,
    heights: list[float],
    ticks: Ticks,
    label: str,
    mark: tuple[float, float] | None = None,
) -> str:
    def x(place: float) -> float:
        return round(float(LEFT + (WIDTH - LEFT) * (place - places[0]) / np.ptp(places)), 1)

    shown = [*heights, *(mark[1:] if mark else ())]
    frame = framed(max(shown), min(shown), ticks)
    parts = []
    for side, clip in (("above", max), ("below", min)):
        if any(clip(height, 0) for height in heights):
            inside = [(x(p), frame.y(clip(h, 0))) for p, h in zip(places, heights, strict=True)]
            corners = [(LEFT, frame.y(0)), *inside, (WIDTH, frame.y(0))]
            listed = " ".join(f"{a},{b}" for a, b in corners)
            parts.append(f'<polygon class="kp-{side} kp-curve" points="{listed}"/>')
    if mark:
        parts.append(f'<circle class="kp-below" cx="{x(mark[0])}" cy="{frame.y(mark[1])}" r="4"/>')
    unit = 10.0 ** math.floor(math.log10(np.ptp(places) / 2))
    step = next(unit * k for k in (1, 2, 5, 10) if np.ptp(places) <= 6 * unit * k)
    for count in range(math.ceil(places[0] / step), math.floor(places[-1] / step) + 1):
        at = count * step
        parts.append(f'<text class="kp-place" x="{x(at)}" y="{BOTTOM + 18}">{number(at, 6)}</text>')
    return frame.around(parts, label)
