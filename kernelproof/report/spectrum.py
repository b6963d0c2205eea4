"""Eigenvalues as a bar chart in SVG, which takes the colours and the type of its page."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from flint import arb

from kernelproof.formula.functions import Floats
from kernelproof.report.page import figure
from kernelproof.report.prose import number

WIDTH, _HEIGHT = 340, 250
LEFT, _TOP, BOTTOM = 50, 10, 222
_MOST_BARS = 60  # more are drawn as one outline
_WIDEST_BAR = 36
_VISIBLE = 0.03  # of the largest magnitude: what a linear scale still shows
_MOST_TICKS = 6
_MOST_DECADES = 10**9  # beyond this no label fits on the axis
_TICK_GAP = 16  # pixels

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Spectrum:
    """`values` ascend. Those of a magnitude up to `noise` cannot be told from 0."""

    values: Sequence[arb]
    noise: arb
    bits: int = 53

    @property
    def shows_negative(self) -> bool:
        return bool(self.values[0] < -self.noise)


def float_spectrum(eigenvalues: Floats, unit: arb | int = 1) -> Spectrum:
    noise = 4 * len(eigenvalues) * np.finfo(float).eps * abs(eigenvalues).max()
    return Spectrum([(arb(v) * unit).mid() for v in eigenvalues], arb(noise) * unit)


def spectrum_figure(title: str, spectrum: Spectrum, remark: str = "") -> str:
    values = [v if abs(v) > spectrum.noise else arb(0) for v in reversed(spectrum.values)]
    sizes = sorted(abs(value).mid() for value in values if not value.is_zero())
    telling = -values[-1] if spectrum.shows_negative else sizes[len(sizes) // 2] if sizes else None
    is_linear = telling is None or telling > _VISIBLE * sizes[-1]
    if any(abs(size.log_base(10)) > _MOST_DECADES for size in sizes[:1] + sizes[-1:]):
        is_linear, heights, ticks = True, [float(v / sizes[-1]) for v in values], [(0.0, "0")]
    else:
        height, ticks = linear_scale(values, sizes) if is_linear else log_scale(sizes)
        heights = [height(value) for value in values]
    caption = " ".join(filter(None, [*_summary(values, spectrum, is_linear), remark]))
    return figure(title, _chart(values, heights, ticks), caption)


def _summary(values: Sequence[arb], spectrum: Spectrum, is_linear: bool) -> list[str]:
    negative, zero = sum(value < 0 for value in values), sum(value.is_zero() for value in values)
    if len(values) == 1:
        return [f"The only eigenvalue is {number(values[0])}."]
    scale = "" if is_linear else ", on a logarithmic scale"
    sentences = [f"The eigenvalues from the largest down{scale}."]
    if negative == 1:
        sentences.append(f"One is negative: {number(values[-1])}.")
    elif negative:
        sentences.append(f"Of these, {negative:,} are negative, down to {number(values[-1])}.")
    if zero:
        count = "one" if zero == 1 else f"{zero:,}"
        sentences.append(f"At {spectrum.bits}-bit precision, {count} cannot be told from 0.")
    return sentences


def linear_scale(
    values: Sequence[arb], sizes: Sequence[arb]
) -> tuple[Callable[[arb], float], Ticks]:
    largest = sizes[-1] if sizes else arb(1)
    unit = arb(10) ** (_decade(largest) - 1)
    span = float((values[0].max(0) - values[-1].min(0)) / unit) or 10
    step = next(step for step in (2, 5, 10, 20, 50) if span <= step * _MOST_TICKS)
    ticks = [
        (float(k * step), number(unit * k * step)) for k in range(-_MOST_TICKS, _MOST_TICKS + 1)
    ]
    return lambda value: float(value / unit), ticks


def log_scale(sizes: Sequence[arb]) -> tuple[Callable[[arb], float], Ticks]:
    """Magnitudes rise both ways from the zero line, which stands a little below the smallest."""
    low, high = _decade(sizes[0]), _decade(sizes[-1]) + 1
    gap = max(1, (high - low) // 6)
    step = -((low - high) // (_MOST_TICKS - 1))
    ticks: Ticks = [(0, "0")]
    for decade in range(low, high + 1, step):
        for sign in (-1, 1):
            ticks.append((sign * (decade - low + gap), number(sign * arb(10) ** decade)))

    def height(value: arb) -> float:
        if value.is_zero():
            return 0
        return math.copysign(float(abs(value).log_base(10) - low) + gap, float(value.sgn()))

    return height, ticks


def _decade(size: arb) -> int:
    return math.floor(float(size.log_base(10)) + 1e-9)


@dataclass(frozen=True)
class Frame:
    """The heights that a chart spans, and the ticks that it may show."""

    top: float
    bottom: float
    ticks: Ticks

    def y(self, height: float) -> float:
        return round(_TOP + (BOTTOM - _TOP) * (self.top - height) / (self.top - self.bottom), 1)

    def around(self, marks: Sequence[str], label: str) -> str:
        parts: list[str] = []
        drawn: list[float] = []
        for height, text in sorted(self.ticks, key=lambda tick: abs(tick[0])):
            y = self.y(height)
            if self.bottom <= height <= self.top and all(abs(y - at) >= _TICK_GAP for at in drawn):
                drawn.append(y)
                parts += [
                    f'<path class="{"kp-rule" if height else "kp-axis"}" d="M{LEFT} {y}H{WIDTH}"/>',
                    f'<text class="kp-tick" x="{LEFT - 6}" y="{y}">{text}</text>',
                ]
        return (
            f'<svg class="kp-spectrum" viewBox="0 0 {WIDTH} {_HEIGHT}" role="img" '
            f'aria-label="{label}">{"".join([*parts, *marks])}</svg>'
        )


def framed(highest: float, lowest: float, ticks: Ticks) -> Frame:
    top, bottom = max(highest, 0), min(lowest, 0)
    margin = 0.04 * (top - bottom) or 10
    return Frame(top + margin, bottom - margin, ticks)


def _chart(values: Sequence[arb], heights: Sequence[float], ticks: Ticks) -> str:
    frame = framed(heights[0], heights[-1], ticks)
    ends, zero = [frame.y(height) for height in heights], frame.y(0)
    parts = _bars(values, ends, zero) if len(ends) <= _MOST_BARS else _outlines(ends, zero)
    for index in sorted({0, len(ends) - 1}):
        x = min(_centre(index, len(ends)), WIDTH - 16)
        parts.append(f'<text class="kp-place" x="{x}" y="{_HEIGHT - 10}">{index + 1:,}</text>')
    return frame.around(parts, "Bar chart of the eigenvalues")


def _centre(index: float, count: int) -> float:
    return round(LEFT + (WIDTH - LEFT) * (index + 0.5) / count, 1)


def _bars(values: Sequence[arb], ends: Sequence[float], zero: float) -> list[str]:
    width = round(min(0.7 * (WIDTH - LEFT) / len(ends), _WIDEST_BAR), 1)
    return [
        f'<rect class="kp-{"below" if value < 0 else "above"}" width="{width}" '
        f'x="{_centre(index, len(ends)) - width / 2:.1f}" y="{min(end, zero)}" '
        f'height="{max(abs(end - zero), 1):.1f}"><title>{number(value)}</title></rect>'
        for index, (value, end) in enumerate(zip(values, ends, strict=True))
    ]


def _outlines(ends: Sequence[float], zero: float) -> list[str]:
    """Each has a stroke, so that one negative eigenvalue among thousands is still seen."""
    shapes = []
    for side, sign in (("above", -1), ("below", 1)):
        points = [(_centre(i, len(ends)), e) for i, e in enumerate(ends) if sign * (e - zero) > 0]
        if points:
            corners = dict.fromkeys([(points[0][0], zero), *points, (points[-1][0], zero)])
            listed = " ".join(f"{x},{end}" for x, end in corners)
            shapes.append(f'<polygon class="kp-{side}" points="{listed}"/>')
    return shapes
