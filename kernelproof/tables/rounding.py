"""How far a table's entries may lie from the values that they were rounded from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.functions import Floats

_LEAST_DIGITS = 4  # shorter decimals, such as 0.9, are taken to be meant exactly
_BLOCK = 100_000  # texts measured at once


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
        with np.errstate(divide="ignore", under="ignore"):
            last = np.floor(np.log10(abs(entries))) + 1 - self.digits
            return np.asarray(10.0 ** np.maximum(last, -self.places) / 2)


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


def printed_rounding(texts: Sequence[str]) -> PrintedRounding | None:
    """The rounding that these decimals show, or None if they are short enough to be exact."""
    digits, places, looks_rounded = 0, [], False
    for start in range(0, len(texts), _BLOCK):
        block = [text for text in set(texts[start : start + _BLOCK]) if "/" not in text]
        spelled = np.array(" ".join(block).lower().encode().split(), dtype=bytes)
        significant = np.strings.lstrip(spelled, b"+-0.")
        # A zero shows no digits, whatever its exponent.
        kept = (significant != b"") & ~np.strings.startswith(significant, b"e")
        if not kept.any():
            continue
        spelled, significant = spelled[kept], significant[kept]
        shown = _mantissa_length(significant) - np.strings.count(significant, b".")
        ends, points = _mantissa_length(spelled), np.strings.find(spelled, b".")
        decimals = np.where(points < 0, 0, ends - points - 1)
        has_exponent = ends < np.strings.str_len(spelled)
        decimals[has_exponent] -= np.array(
            [int(text.partition(b"e")[2]) for text in spelled[has_exponent].tolist()], dtype=int
        )
        digits = max(digits, int(shown.max()))
        places.append(int(decimals.max()))
        # 1250 and 1.000 are whole numbers, however many digits they have.
        is_whole = (points < 0) | np.strings.endswith(np.strings.rstrip(spelled, b"0"), b".")
        looks_rounded |= bool(((shown >= _LEAST_DIGITS) & (has_exponent | ~is_whole)).any())
    return PrintedRounding(digits, max(places)) if looks_rounded else None


def _mantissa_length(texts: NDArray[np.bytes_]) -> NDArray[np.int_]:
    marks = np.strings.find(texts, b"e")
    return np.where(marks < 0, np.strings.str_len(texts), marks)
