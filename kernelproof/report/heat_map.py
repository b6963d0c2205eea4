"""A square matrix in colour: a table while its rows can be named, and an image beyond that."""

import base64
import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from flint import arb
from numpy.typing import NDArray

from kernelproof.formula.functions import Floats
from kernelproof.report.gram import Gram
from kernelproof.report.page import figure
from kernelproof.report.prose import NO_VALUE, number

_MOST_LABELLED = 20  # rows
_MOST_PIXELS = 320  # along a side
_ROW_CHARACTERS = 46  # of figures, that fit across a phone
_UPRIGHT_CHARACTERS = 28  # of labels, that fit above the columns without being turned
# From the most negative through 0 to the most positive. Both ends differ for the colour-blind too.
_RAMP = np.array([(153, 45, 10), (240, 150, 95), (247, 246, 243), (115, 170, 215), (18, 70, 135)])
_STEEP = 1e-3  # a typical diagonal entry over the largest, below which colours are logarithmic
_DIGITS = (4, 8, 14)
_DARK = 0.62  # of the way to either end, from where figures are set in white


@dataclass(frozen=True)
class _Scale:
    """Colour deepens from `origin` to `reach` either side of it.

    With a `floor` it follows the logarithm of the magnitudes, from there up.
    """

    low: float
    high: float
    origin: float
    reach: float
    floor: float = 0

    @classmethod
    def of(cls, matrix: Floats) -> "_Scale":
        finite = matrix[np.isfinite(matrix)]
        low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
        nearest = float(np.clip(0, low, high))
        # From 0, entries that are all much alike would get one colour.
        origin = nearest if 0 < high / 2 - low / 2 < abs(nearest) / 8 else 0.0
        reach = max(high - origin, origin - low) or 1.0
        # Likewise if one item dwarfs most others.
        diagonal = abs(matrix.diagonal())
        diagonal = np.sort(diagonal[diagonal > 0])
        is_steep = diagonal.size and diagonal[(len(diagonal) - 1) // 2] < _STEEP * diagonal[-1]
        floor = diagonal[0] / 10 if is_steep else 0
        return cls(min(low, origin), max(high, origin), origin, reach, floor)

    def shade(self, values: Floats) -> Floats:
        if not self.floor:
            return np.nan_to_num((values - self.origin) / self.reach)
        decades = np.log10(np.maximum(abs(values), self.floor)) - np.log10(self.floor)
        shades: Floats = np.sign(values) * decades / (np.log10(self.reach) - np.log10(self.floor))
        return np.nan_to_num(shades)


def heat_figure(
    title: str,
    entries: Floats | Gram,
    labels: Sequence[str],
    caption: str = "",
    marked: Collection[int] = (),
) -> str:
    """The `marked` rows stand out."""
    matrix, unit = (entries.in_units(), entries.unit) if isinstance(entries, Gram) else (entries, 1)
    shown = _averaged(matrix)
    scale = _Scale.of(shown)
    notes = [caption, "Colours follow a logarithmic scale." * bool(scale.floor)]
    if len(matrix) <= _MOST_LABELLED:
        rows = entries.rows() if isinstance(entries, Gram) else entries.tolist()
        picture = _table(_figures(rows), scale.shade(matrix), labels, marked)
    else:
        picture = _image(scale.shade(shown), len(matrix), marked)
        notes.insert(0, f"{len(matrix):,} rows and columns, in the order given.")
        notes.append("Each dot is the mean of neighbouring entries." * (len(shown) < len(matrix)))
    return figure(title, picture + _legend(scale, arb(unit)), " ".join(filter(None, notes)))


def _figures(rows: Sequence[Sequence[arb | float]]) -> list[list[str]]:
    """For a pair, with the digits that show an asymmetry."""
    digits = _telling_digits(rows[0][1], rows[1][0]) if len(rows) == 2 else _DIGITS[0]
    return [[number(value, digits) for value in row] for row in rows]


def _telling_digits(a: arb | float, b: arb | float) -> int:
    return next((d for d in _DIGITS if number(a, d) != number(b, d)), _DIGITS[0])


def _colours(shades: Floats) -> NDArray[np.uint8]:
    stops = np.linspace(-1, 1, len(_RAMP))
    channels = [np.interp(shades, stops, channel) for channel in _RAMP.T]
    return np.stack(channels, axis=-1).round().astype(np.uint8)


def _css_colour(shade: float) -> str:
    return "#" + _colours(np.array(shade)).tobytes().hex()


def _table(
    texts: list[list[str]], shades: Floats, labels: Sequence[str], marked: Collection[int]
) -> str:
    size = len(texts)
    has_figures = size * (1 + max(len(text) for row in texts for text in row)) <= _ROW_CHARACTERS

    def heading(i: int, scope: str) -> str:
        kind = ' class="kp-marked"' * (i in marked)
        return f'<th scope="{scope}"{kind}><span>{escape(labels[i])}</span></th>'

    def cell(i: int, j: int) -> str:
        if texts[i][j] == NO_VALUE:
            return f'<td class="kp-gap">{texts[i][j] * has_figures}</td>'
        style = f"background:{_css_colour(shades[i, j])}"
        style += ";color:#fff" * bool(abs(shades[i, j]) > _DARK)
        if has_figures:
            return f'<td style="{style}">{texts[i][j]}</td>'
        return f'<td style="{style}" title="{texts[i][j]}"></td>'

    span = range(size)
    rows = [f"<tr><th></th>{''.join(heading(j, 'col') for j in span)}</tr>"]
    rows += [f"<tr>{heading(i, 'row')}{''.join(cell(i, j) for j in span)}</tr>" for i in span]
    is_turned = size * max(map(len, labels)) > _UPRIGHT_CHARACTERS
    kind = "kp-heat" + " kp-turned" * is_turned
    return f'<table class="{kind}" style="--kp-size:{size}">{"".join(rows)}</table>'


def _averaged(matrix: Floats) -> Floats:
    if len(matrix) <= _MOST_PIXELS:
        return matrix
    # Blocks of one size: uneven ones would paint stripes of their own on a regular pattern.
    starts = np.arange(0, len(matrix), -(-len(matrix) // _MOST_PIXELS))
    for _ in range(2):
        blocks = np.split(matrix, starts[1:])
        matrix = np.array([(block / len(block)).sum(axis=0) for block in blocks]).T
    return matrix


def _image(shades: Floats, size: int, marked: Collection[int]) -> str:
    from matplotlib.image import imsave  # slow to import, and most witnesses are small

    png = io.BytesIO()
    imsave(png, _colours(shades), format="png", origin="upper")
    places = sorted({round(100 * (row + 0.5) / size, 1) for row in marked})
    ticks = "".join(f'<span style="top:{place}%"></span>' for place in places)
    source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return (
        f'<div class="kp-image"><img alt="Heat map of {size:,} rows and columns" src="{source}">'
        f"{ticks}</div>"
    )


def _legend(scale: _Scale, unit: arb) -> str:
    if scale.low == scale.high:
        return ""
    first, last = scale.shade(np.array([scale.low, scale.high]))
    gradient = ",".join(map(_css_colour, np.linspace(first, last, 17)))
    digits = _telling_digits(unit * scale.low, unit * scale.high)
    low, high = (number(unit * end, digits) for end in (scale.low, scale.high))
    return (
        f'<div class="kp-legend">{low}'
        f'<span style="background:linear-gradient(to right,{gradient})"></span>{high}</div>'
    )
