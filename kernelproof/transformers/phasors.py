"""Cosines and sines of many angles at once, in a fraction of NumPy's time and with no compiler."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kernelproof.formula.functions import Floats

_STEPS = 1 << 14  # of a turn. Within half a step, two terms of each series are exact to rounding.
_STEP = 2 * math.pi / _STEPS


def phasors(angles: Floats) -> NDArray[np.complex128]:
    """exp(i*angles), as closely as the angles themselves are known. They are overwritten.

    The nearest step comes from a table, and the rest of the way from the series.
    """
    angles *= 1 / _STEP
    whole = np.rint(angles)
    angles -= whole
    places = whole.astype(np.intp)
    places &= _STEPS - 1
    square, rest = np.square(angles, out=whole), np.empty(angles.shape, complex)
    np.add(square * (-(_STEP**2) / 2), 1, out=rest.real)
    square *= -(_STEP**3) / 6
    square += _STEP
    np.multiply(square, angles, out=rest.imag)
    rest *= _table().take(places)
    return rest


@cache
def _table() -> NDArray[np.complex128]:
    return np.exp(2j * math.pi * np.fft.fftfreq(_STEPS))
