"""Explain rows that lie outside the domain of the proof: how far, and what would keep them in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.numeric.spaces import contains_rows, space_of
from kernelproof.tiles.points import Rows, dense, dense_chunks

_ROUNDING = 1e-6  # by which a scaled column may miss its ends, in float32
_USUAL_ENDS = (0, 1), (-1, 1)


class ScaledRange(NamedTuple):
    """Where `MinMaxScaler(clip=True)` would keep each column. Other columns are free."""

    low: Floats | float
    high: Floats | float


def scaled_range(rows: Rows, domain: Domain) -> ScaledRange | None:
    """If training rows look as a `MinMaxScaler` leaves them, and new ones can leave the domain.

    An estimator cannot see the steps before it, but such columns run exactly between the same ends.
    """
    if Domain().with_dimension(rows.shape[1]).within(domain):
        return None
    low, high = dense(rows.min(axis=0)).ravel(), dense(rows.max(axis=0)).ravel()

    def between(ends: tuple[float, float]) -> NDArray[np.bool_]:
        return np.asarray(np.maximum(abs(low - ends[0]), abs(high - ends[1])) <= _ROUNDING)

    is_scaled = between((low.min(), high.max()))
    if is_scaled.sum() < max(2, (low < high).sum()):
        is_scaled = np.any([between(ends) for ends in _USUAL_ENDS], axis=0)
    values = rows.data if issparse(rows) else rows
    if not is_scaled.any() or (values == values.round()).all():  # flags or counts
        return None
    low, high = low.round(6), high.round(6)
    return ScaledRange(np.where(is_scaled, low, -np.inf), np.where(is_scaled, high, np.inf))


def how_far(domain: Domain, rows: Rows) -> str:
    """Completes "These rows are outside the domain, ..."."""
    space = space_of(domain, rows.shape[1])
    with np.errstate(all="ignore"):
        gap = max(abs(part - space.confine(part, 0.0)).max() for part in dense_chunks(rows))
    if not gap > 0:
        return "on an edge that it leaves out"
    return f"by {'up to ' * (rows.shape[0] > 1)}{gap:.3g} in a column"


def clipping_advice(domain: Domain, rows: Rows, scaled: ScaledRange | None) -> str:
    """Nothing, unless clipping would bring all of these rows into the domain."""
    if scaled and all(contains_rows(domain, p.clip(*scaled)).all() for p in dense_chunks(rows)):
        return "; if a MinMaxScaler scales the rows, MinMaxScaler(clip=True) keeps them inside"
    return ""
