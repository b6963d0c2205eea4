"""How far a table's entries may lie from the values that they were rounded from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.formula.limits import MAX_DIGITS
from kernelproof.tables.spelling import Spelling

_LEAST_DIGITS = 4  # shorter decimals, such as 0.9, are taken to be meant exactly
_LEAST_POWER = -325  # of ten, which is below every float but 0
_BLOCK = 20_000  # texts measured at once, which fit in the cache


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

    def add(self, spelling: Spelling) -> None:
        shown = spelling.shown
        self.digits = int(shown.max(initial=self.digits))
        # A zero shows no digits, whatever its exponent.
        self.places = int(spelling.places[shown > 0].max(initial=self.places))
        if not self.looks_rounded:
            self.looks_rounded = bool(((shown >= _LEAST_DIGITS) & ~spelling.are_whole()).any())

    def rounding(self) -> PrintedRounding | None:
        """None if the decimals are short enough to be exact."""
        return PrintedRounding(self.digits, self.places) if self.looks_rounded else None


def printed_rounding(texts: Sequence[str]) -> PrintedRounding | None:
    """The rounding that these decimals show. A fraction among them shows none."""
    shown, decimals = Digits(), [text for text in texts if "/" not in text]
    for start in range(0, len(decimals), _BLOCK):
        shown.add(Spelling(decimals[start : start + _BLOCK]))
    return shown.rounding()
