"""Many decimal texts measured and converted at once, as arrays over their characters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.functions import Floats

# A float holds every whole number of 15 digits, and every power of ten up to the 22nd. So their
# quotient, which IEEE arithmetic rounds once, is the float nearest to the decimal.
_EXACT_DIGITS = 15
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])
_TO_WHOLE = bytes.maketrans(b"eE", b",,")

Places = NDArray[np.intp]


class Spelling:
    """Of each text: its `lengths`, the significant digits `shown`, and its decimal `places`.

    Raises `ValueError` unless there are texts, and all are plain decimals.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        data = (",".join(texts) + ",").encode()
        self._text = text = np.frombuffer(data, np.uint8)
        self._ends = ends = np.flatnonzero(text == ord(","))
        if len(ends) != len(texts) or data.translate(None, b"0123456789+-.eE,"):
            raise ValueError("not decimals")
        starts = np.concatenate([[0], ends[:-1] + 1])
        self._points = points = self._one_each(text == ord("."), np.full(len(ends), -1))
        self._stops = stops = self._one_each(text >= ord("E"), ends.copy())  # of the digits
        has_exponent, self._first = stops < ends, text[starts]
        is_signed = _is_sign(self._first)
        signs = is_signed.sum() + _is_sign(text[stops[has_exponent] + 1]).sum()
        if (
            signs != np.count_nonzero(_is_sign(text))
            or (points > stops).any()
            or (stops - starts - is_signed - (points >= 0) < 1).any()
            or (text[ends[has_exponent] - 1] - np.uint8(ord("0")) > 9).any()
        ):
            raise ValueError("not decimals")
        # Without its point, a text is a whole number, and its exponent is the next. One that
        # overflows has too many digits to be used.
        wholes = np.fromstring(data.translate(_TO_WHOLE, b"."), np.int64, sep=",")
        own = np.arange(len(ends)) + np.cumsum(has_exponent) - has_exponent
        self._wholes, self.lengths = wholes[own], ends - starts
        self.places = np.where(points < 0, 0, stops - points - 1)
        self.places[has_exponent] -= wholes[own[has_exponent] + 1].clip(-(2**40), 2**40)
        firsts = self._past(starts + is_signed, b"0.", 1)
        self.shown = stops - firsts - (points > firsts)

    def floats(self, texts: Sequence[str]) -> Floats:
        """The nearest to each of the same `texts`."""
        is_exact = (self.shown <= _EXACT_DIGITS) & (self.places >= 0)
        is_exact &= self.places < len(_EXACT_POWERS)
        if 2 * is_exact.sum() < len(texts):
            return np.fromiter(map(float, texts), float, len(texts))
        values = abs(self._wholes) / _EXACT_POWERS[self.places * is_exact]
        values[self._first == ord("-")] *= -1
        others = np.flatnonzero(~is_exact)
        values[others] = np.fromiter(map(float, map(texts.__getitem__, others.tolist())), float)
        return np.asarray(values)

    def are_whole(self) -> NDArray[np.bool_]:
        """1250 and 1.000 are, however many digits they have. 1.250e3 is not."""
        last = self._past(self._stops - 1, b"0", -1)
        ends_at_point = (self._points < 0) | (last == self._points)
        return np.asarray((self._stops == self._ends) & ends_at_point)

    def _one_each(self, is_found: NDArray[np.bool_], places: Places) -> Places:
        """Where each text has the character, with `places` for those that lack it."""
        found = np.flatnonzero(is_found)
        ends = self._ends
        if len(found) == len(ends) and (found < ends).all() and (found[1:] > ends[:-1]).all():
            return found
        if not np.diff(owners := ends.searchsorted(found)).all():
            raise ValueError("not decimals")
        places[owners] = found
        return places

    def _past(self, places: Places, passed: bytes, step: int) -> Places:
        """Each place, moved on in steps until it is at none of the characters to be `passed`."""
        is_passed = np.zeros(256, bool)
        is_passed[list(passed)] = True
        moving = np.flatnonzero(is_passed[self._text[places]])
        while moving.size:
            places[moving] += step
            moving = moving[is_passed[self._text[places[moving]]]]
        return places


def _is_sign(characters: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return np.asarray((characters == ord("-")) | (characters == ord("+")))
