"""How far a table's entries may lie from the values that they were rounded from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.functions import Floats
from kernelproof.formula.limits import MAX_DIGITS

_LEAST_DIGITS = 4  # shorter decimals, such as 0.9, are taken to be meant exactly
_LEAST_POWER = -325  # of ten, which is below every float but 0
_BLOCK = 20_000  # texts measured at once, which fit in the cache
_DIGIT = np.array([int(chr(code)) if chr(code) in "0123456789" else 0 for code in range(256)])

Places = NDArray[np.intp]


@dataclass(frozen=True)
class FloatRounding:
    """The entries were computed in a floating-point type."""

    dtype: np.dtype[np.floating]

    def __str__(self) -> str:
        return f"{self.dtype} rounding"

    def radii(self, entries: Floats) -> Floats:
        sizes = abs(entries)
        sizes *= float(np.finfo(self.dtype).eps)
        return sizes


@dataclass(frozen=True)
class PrintedRounding:
    """The entries were printed with at most so many significant `digits` and decimal `places`.

    Both are taken over the whole table, because most programs drop trailing zeros.
    """

    digits: int
    places: int

    def __str__(self) -> str:
        return f"rounding to {self.digits} digits"

    def radii(self, entries: Floats) -> Floats:
        """Half a unit in the last place, whichever of the two limits set that place."""
        leading = np.arange(_LEAST_POWER, 1 - _LEAST_POWER)
        with np.errstate(divide="ignore", under="ignore", over="ignore"):
            by_power = 10.0 ** np.maximum(leading + 1 - self.digits, -self.places) / 2
            by_power[0] = np.float64(10) ** -self.places / 2  # for 0
            powers = np.floor(np.maximum(np.log10(abs(entries)), _LEAST_POWER))
        return np.asarray(by_power[powers.astype(int) - _LEAST_POWER])


@dataclass(frozen=True, eq=False)
class InheritedRounding:
    """The entries were worked out from another table's, and may be off by `bounds`."""

    source: "Rounding"
    bounds: Floats

    def __str__(self) -> str:
        return str(self.source)

    def radii(self, entries: Floats) -> Floats:
        return self.bounds


Rounding = FloatRounding | PrintedRounding | InheritedRounding


@dataclass
class Digits:
    """The most significant digits and decimal places among the texts that are added."""

    digits: int = 0
    places: int = -2 * MAX_DIGITS
    looks_rounded: bool = False

    def add(self, texts: Sequence[str]) -> None:
        """Each is a fraction, which shows nothing, or a decimal that `read_number` accepts."""
        if "/" in (joined := ",".join(texts)):
            joined = ",".join(text for text in texts if "/" not in text)
        text = np.frombuffer(f"{joined},".encode(), np.uint8)
        shown, places, points, stops = _measured(text)
        self.digits = int(shown.max(initial=self.digits))
        self.places = int(places[shown > 0].max(initial=self.places))
        if not self.looks_rounded:
            # 1250 and 1.000 are whole numbers, however many digits they have. 1.250e3 is not.
            has_decimals = (points >= 0) & (_past(text, stops - 1, b"0", -1) > points)
            is_cut = has_decimals | (text[stops] != ord(","))
            self.looks_rounded = bool((is_cut & (shown >= _LEAST_DIGITS)).any())

    def rounding(self) -> PrintedRounding | None:
        """None if the decimals are short enough to be exact."""
        return PrintedRounding(self.digits, self.places) if self.looks_rounded else None


def printed_rounding(texts: Sequence[str]) -> PrintedRounding | None:
    shown = Digits()
    for start in range(0, len(texts), _BLOCK):
        shown.add(texts[start : start + _BLOCK])
    return shown.rounding()


def _measured(text: NDArray[np.uint8]) -> tuple[Places, Places, Places, Places]:
    """Of each decimal: its significant digits, its places, and where its point and digits end.

    In `text`, a comma ends each. One without a point has it at -1.
    """
    ends = np.flatnonzero(text == ord(","))
    stops, points, exponents = ends.copy(), np.full(len(ends), -1), np.zeros(len(ends), int)
    found = np.flatnonzero(text == ord("."))
    points[slice(None) if len(found) == len(ends) else ends.searchsorted(found)] = found
    marks = np.flatnonzero(text >= ord("E"))
    stops[owners := ends.searchsorted(marks)] = marks
    for power in range(len(str(MAX_DIGITS))):  # any digits of an exponent before these are zeros
        at = np.maximum(ends[owners] - 1 - power, marks)
        exponents[owners] += _DIGIT[text[at]] * 10**power
    exponents[owners[text[marks + 1] == ord("-")]] *= -1
    firsts = _past(text, np.r_[0, ends[:-1] + 1], b"+-0.", 1)
    places = np.where(points < 0, 0, stops - points - 1) - exponents
    return stops - firsts - (points > firsts), places, points, stops


def _past(text: NDArray[np.uint8], places: Places, passed: bytes, step: int) -> Places:
    """Each place, moved on in steps until it is at none of the characters to be `passed`."""
    is_passed = np.zeros(256, bool)
    is_passed[list(passed)] = True
    moving = np.flatnonzero(is_passed[text[places]])
    while moving.size:
        places[moving] += step
        moving = moving[is_passed[text[places[moving]]]]
    return places
