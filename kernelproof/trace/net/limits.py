"""For which types of array, and up to which dimension, a function computes its formula."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import contains_rows, space_of
from kernelproof.trace.calling import Caller
from kernelproof.trace.net.calls import calls_of
from kernelproof.trace.net.comparison import Comparison, Disagreement
from kernelproof.trace.refusal import Untraceable

LARGEST = 300  # dimension that is tried; a count of that many overflows a byte
_TYPES: dict[type, tuple[int, int]] = {np.int64: (-99, 99), np.uint8: (0, 99), np.bool_: (0, 1)}


def require_in_dimension(caller: Caller, comparison: Comparison, dimension: int) -> None:
    rows = space_of(comparison.domain, dimension).sample(3)
    comparison.require(calls_of(caller)[0], rows, rows)


def note_on_wrapping(caller: Caller, comparison: Comparison, least: int) -> str:
    """For a function that multiplies whole numbers, and fails in the largest dimension."""

    def fails(dimension: int) -> bool:
        try:
            require_in_dimension(caller, comparison, dimension)
        except Disagreement:
            return True
        return False

    most = bisect_left(range(LARGEST), True, least, key=fails) - 1
    return (
        f"The code computes it only for up to {most} coordinates; beyond that, "
        "NumPy's whole numbers overflow."
    )


def note_on_types(caller: Caller, comparison: Comparison, least: int) -> str | None:
    """Rows of whole numbers often come in another type than float64. None if nothing is to add."""
    if caller.style == "numbers":
        return None
    domain = comparison.domain
    good, bad, limited = [np.dtype(caller.dtype).name], [], []
    for kind in _TYPES if domain.integer else [np.int64]:
        if (name := np.dtype(kind).name) in good or (kind is np.bool_ and not domain.is_binary):
            continue
        typed = replace(caller, dtype=kind)
        sizes = range(least, LARGEST + 1) if domain.integer and not domain.dimension else None
        if _fails(typed, comparison, domain.dimension or least + 3):
            bad.append(name)
        elif sizes and _fails(typed, comparison, LARGEST):
            first = bisect_left(sizes, True, key=lambda n: _fails(typed, comparison, n))
            limited.append(f", for {name} only with up to {sizes[first] - 1} coordinates")
        else:
            good.append(name)
    if not (domain.integer or bad):
        return None
    others = f", and not for {' or '.join(bad)}" if bad else ""
    return f"The code computes it for arrays of {', '.join(good)}{''.join(limited)}{others}."


def _fails(caller: Caller, comparison: Comparison, dimension: int) -> bool:
    rows = _whole_rows(comparison, dimension, *_TYPES[caller.dtype])
    if not len(rows):
        return False
    whole = replace(comparison, domain=Domain(integer=True))
    try:
        observed, expected = whole.require(calls_of(caller)[0], rows, rows)
    except Untraceable:
        return True
    is_lost = ~np.isfinite(observed) & (abs(expected) < 1e100)
    return comparison.domain.integer and bool(is_lost.any())


def _whole_rows(comparison: Comparison, dimension: int, low: int, high: int) -> Floats:
    domain = comparison.domain
    space = space_of(domain, dimension)
    rows = np.vstack([space.sample(4, 3), np.ones((1, dimension))])
    rows = np.clip(np.round(rows), low, high)
    return np.asarray(rows[contains_rows(domain, rows)])
