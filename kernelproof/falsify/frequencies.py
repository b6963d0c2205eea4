"""Search the spectrum of an isotropic formula for a negative value.

This reaches failures that only thousands of points would show.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice

import numpy as np

from kernelproof.budget import EXHAUSTION, Budget, limited
from kernelproof.errors import EvidenceError, FormulaError
from kernelproof.falsify.settings import Settings
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.functions import Floats
from kernelproof.logic.symbolic.far import settled
from kernelproof.logic.symbolic.poly import TooLarge, constant
from kernelproof.logic.transforms.isotropy import Isotropic, geometry_of, isotropic
from kernelproof.logic.transforms.witness import (
    MOST_COORDINATES,
    MOST_DEGREE,
    SpectralWitness,
    check_spectral,
)
from kernelproof.numeric.transforms import Curve, float_profile, float_spectrum

_SEARCH_STEPS = 40_000  # about a second
_CHECK_STEPS = 100_000  # for all leads together
_MOST_AXES = 32
_LADDER = (1, 2, 3, 4, 5, 6, 8, 10, 16, _MOST_AXES)
_MOST_SETTINGS = 12
_DISTANCES = np.array([float(f"{m}e{e}") for e in range(-7, 6) for m in range(10, 100)])
# The edge of a support leaves ripples of one period, so far out a short window is enough.
_WINDOWS = (100, 200, 400, 1000, 2500, 6000)  # radians across the support
_TAPERS = ((4, 40), (16, 12), (64, 5))  # widths in correlation lengths, and top frequencies
_TAPERS_ON_INTEGERS = (10, 60, 400)


def negative_spectrum(claim: Claim, deadline: float = math.inf) -> SpectralWitness | None:
    """Whatever it returns, the checker has accepted."""
    if claim.unknowns or tree.opaque_functions(claim.formula):
        return None
    leads = _leads(claim)
    search, checks = float(_SEARCH_STEPS), float(_CHECK_STEPS)
    with suppress(*EXHAUSTION), np.errstate(all="ignore"):
        while True:
            with limited(deadline, search) as used:
                lead = next(leads, None)
            search -= used.spent
            if lead is None:
                break
            with limited(deadline, checks) as used, suppress(EvidenceError):
                return check_spectral(claim, lead)
            checks -= used.spent
    return None


def _leads(claim: Claim) -> Iterator[SpectralWitness]:
    for place in _places(claim):
        try:
            f = isotropic(claim, place.params, place.dimension, place.axes)
            if claim.property in ("cnd", "variogram"):
                yield from _below_sill(claim, place, f)
            elif place.geometry == "sphere":
                yield from _degrees(claim, place)
            else:
                yield from _waves(claim, place, f)
        except (EvidenceError, FormulaError, TooLarge):
            continue


def _below_sill(claim: Claim, place: SpectralWitness, f: Isotropic) -> Iterator[SpectralWitness]:
    sill = settled(f.line, f.form).value
    if sill is not None and place.geometry != "sphere":
        place = replace(place, sill=sill)
        covariance = Isotropic(f.line, constant(sill) - f.form)
        leads = _waves(place.covariance(claim), place, covariance)
        yield from (lead for lead in leads if lead.width is None)


def _places(claim: Claim) -> Iterator[SpectralWitness]:
    """Dimensions, axes and parameter values, the simplest first."""
    settings = Settings(claim, (), Budget())
    sizes = [space.dimension for space in settings.spaces if space.dimension <= MOST_COORDINATES]
    sizes = [size for size in sizes if size in _LADDER or size == sizes[0]]
    chosen = [node.indices for node in tree.walk(claim.formula) if isinstance(node, tree.Select)]
    for turn in range(_MOST_SETTINGS):
        for size in sizes:
            geometry = geometry_of(claim.domain, size)
            if geometry is None or (geometry == "sphere" and size < 2):
                continue
            blocks = [range(min(size, _MOST_AXES))]
            if geometry == "space":
                blocks += [range(size - 1)] * (size <= _MOST_AXES and _is_split(claim))
            for params in islice(settings.simple(size), turn, turn + 1):
                groups = [*blocks, *chosen] if geometry == "space" else blocks
                for axes in dict.fromkeys(
                    tuple(sorted({i % size for i in g})) for g in groups if g
                ):
                    yield SpectralWitness(
                        "spectral", (), params, geometry=geometry, dimension=size, axes=axes
                    )


def _is_split(claim: Claim) -> bool:
    """Whether the last coordinate may be apart from the others, as time is from space."""
    return any(isinstance(node, tree.Slice) for node in tree.walk(claim.formula))


def _waves(claim: Claim, place: SpectralWitness, f: Isotropic) -> Iterator[SpectralWitness]:
    distances = _DISTANCES if place.geometry == "space" else np.unique(np.ceil(_DISTANCES[:900]))
    values = float_profile(claim, place)(distances)
    used = np.flatnonzero(values)
    reach = _short(distances[min(used[-1] + 1, len(distances) - 1)]) if len(used) else Fraction(1)
    is_compact = f.vanishes_beyond(reach)
    if place.geometry == "integers":
        for width in [None] if is_compact else map(Fraction, _TAPERS_ON_INTEGERS):
            cut = replace(place, reach=6 * width if width else reach, width=width)
            yield from _dips(claim, cut, np.linspace(0, math.pi, 1000))
    elif is_compact:
        for phases in [np.arange(0, 80, 0.4), *(w + np.arange(0, 7, 0.4) for w in _WINDOWS)]:
            yield from _dips(claim, replace(place, reach=reach), phases / float(reach))
    else:
        change = abs(values - values[0])
        length = _short(distances[(change >= change.max() / 2).argmax()], 1)
        for lengths, top in _TAPERS:
            width = lengths * length
            cut = replace(place, reach=(7 + len(place.axes) // 8) * width, width=width)
            yield from _dips(claim, cut, np.linspace(0, top / float(length), 160))


def _dips(claim: Claim, place: SpectralWitness, frequencies: Floats) -> Iterator[SpectralWitness]:
    """The lowest value, after a closer look at the troughs if none is negative yet."""
    curve = float_spectrum(claim, place, frequencies)
    if not _is_negative(curve).any():
        v, step = curve.values, frequencies[1] - frequencies[0]
        is_trough = (v[1:-1] < np.minimum(v[:-2], v[2:])) & (v[1:-1] > curve.noise[1:-1])
        is_trough &= 4 * v[1:-1] < v[:-2] + v[2:]
        if not is_trough.any():
            return
        closer = frequencies[1:-1][is_trough][:6, None] + step * np.linspace(-0.6, 0.6, 25)
        curve = float_spectrum(claim, place, closer.ravel())
    if _is_negative(curve).any():
        lowest = np.where(_is_negative(curve), curve.values, 0).argmin()
        options = [_short(curve.frequencies[lowest], digits) for digits in range(2, 9)]
        rounded = float_spectrum(claim, place, np.array(options, dtype=float))
        yield replace(
            place, frequency=options[(rounded.values < curve.values[lowest] / 2).argmax()]
        )


def _degrees(claim: Claim, place: SpectralWitness) -> Iterator[SpectralWitness]:
    for top in (100, 500):
        curve = float_spectrum(claim, place, np.arange(top + 1.0))
        floor = 30 * curve.noise.max()  # acos loses digits next to 1
        if (is_negative := curve.values < -floor).any():
            yield replace(place, frequency=Fraction(int(is_negative.argmax())))
        visible = np.flatnonzero(curve.values > floor)
        if len(visible) and visible[-1] < 0.9 * top:
            break
    else:
        return
    # Below what floats can show, a corner at the antipode makes the signs alternate.
    ends = float_profile(claim, place)(np.array([0, math.pi]))
    degree = int(visible[-1]) + 2
    while abs(ends[1]) < 1e-6 * ends[0] and (degree := 3 * degree // 2) < MOST_DEGREE // 2:
        yield from (replace(place, frequency=Fraction(degree + step)) for step in range(2))


def _is_negative(curve: Curve) -> Floats:
    return np.asarray(curve.values < -curve.noise)


def _short(value: float, digits: int = 2) -> Fraction:
    return Fraction(f"{value:.{digits - 1}e}")
