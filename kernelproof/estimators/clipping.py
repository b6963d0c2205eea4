"""Keep scaled rows inside the domain of the proof, and no further in than that."""

import math
import warnings
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.validation import validate_data

from kernelproof.errors import KernelproofWarning
from kernelproof.formula.domain import BOX, NONZERO, Domain
from kernelproof.formula.functions import Floats
from kernelproof.tiles.gram import Indexes
from kernelproof.tiles.points import dense

_ROUNDING = 1e-6  # by which a scaled training row may miss [0, 1]


class ClippedWarning(KernelproofWarning):
    """Values were moved into the domain of the proof."""


class Clip(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Moves each value into [low, high], which holds 0, and warns if any has to move.

    Each end is one number, or a list with one for each column.
    """

    def __init__(self, low: Any = 0.0, high: Any = 1.0) -> None:
        self.low = low
        self.high = high

    def fit(self, X: Any, y: Any = None) -> Self:
        validate_data(self, X, accept_sparse="csr")
        return self

    def transform(self, X: Any) -> Any:
        rows = validate_data(self, X, accept_sparse="csr", dtype=float, copy=True, reset=False)
        if len(moved := _rows_beyond(rows, self.low, self.high)):
            message = (
                f"{len(moved):,} row(s) lie beyond the domain of the proof and are clipped to it, "
                f"first row {moved[0]}"
            )
            warnings.warn(message, ClippedWarning, stacklevel=2)
        values, low, high = _with_ends(rows, self.low, self.high)
        values.clip(low, high, out=values)
        return rows


def fit_and_loosen(model: Any, rows: Any, targets: Any, **arguments: Any) -> None:
    """Fit a model. A `Clip` before its estimator then keeps only the ends that the proof needs."""
    model.fit(rows, targets, **arguments)
    if isinstance(model, Pipeline) and len(model) > 1 and isinstance(model[-2], Clip):
        loosest = loosest_clip(model[-1])
        model[-2].set_params(**loosest.get_params())
        if (loosest.low, loosest.high) == (-math.inf, math.inf):
            del model.steps[-2]


def loosest_clip(estimator: Any) -> Clip:
    """The one that keeps rows inside the domain of the estimator's verdict."""
    factors = estimator.verdict_.claim.domain.with_dimension(estimator.n_features_in_).factors
    widths = [factor.dimension for factor in factors]
    low, high = (
        ends[0] if len(set(ends)) == 1 else np.repeat(ends, widths).tolist()
        for ends in zip(*map(_ends, factors), strict=True)
    )
    return Clip(low, high)


def clipped_rows(model: Any, rows: Any) -> Indexes:
    """The rows of which a `Clip`, or a `MinMaxScaler` that clips, moves a value."""
    found = [np.arange(0)]
    for place, step in enumerate(model if isinstance(model, Pipeline) else [model]):
        if _clips(step):
            seen = model[:place].transform(rows) if place else rows
            found.append(_clipped_by(step, seen))
    return np.unique(np.concatenate(found))


def _clips(step: Any) -> bool:
    if isinstance(step, Pipeline):
        return any(map(_clips, step))
    if hasattr(step, "transformers_"):
        return any(_clips(part) for _, part, _ in step.transformers_)
    return isinstance(step, Clip) or (isinstance(step, MinMaxScaler) and step.clip)


def _clipped_by(step: Any, rows: Any) -> Indexes:
    if isinstance(step, Clip):
        return _rows_beyond(rows, step.low, step.high)
    if isinstance(step, MinMaxScaler):
        return _rows_beyond(dense(rows) * step.scale_ + step.min_, *step.feature_range)
    parts = [clipped_rows(part, rows[:, columns]) for _, part, columns in step.transformers_]
    return np.concatenate(parts)


def _with_ends(rows: Any, low: Any, high: Any) -> tuple[Floats, Floats, Floats]:
    """The stored values of the rows, and the ends that hold for each."""
    lows, highs = (np.broadcast_to(end, rows.shape[1]) for end in (low, high))
    if issparse(rows):
        return rows.data, lows[rows.indices], highs[rows.indices]
    return rows, lows, highs


def _rows_beyond(rows: Any, low: Any, high: Any) -> Indexes:
    values, low, high = _with_ends(rows := rows.tocsr() if issparse(rows) else rows, low, high)
    beyond = (values < low - _ROUNDING) | (values > high + _ROUNDING)
    return np.unique(rows.tocoo().row[beyond]) if issparse(rows) else np.flatnonzero(beyond.any(1))


def _ends(domain: Domain) -> tuple[float, float]:
    """Where the domain has no nearest point, the training range, [0, 1], stands in for it."""
    span = domain.certain
    is_plain = domain.shape in (BOX, NONZERO) and not domain.integer
    low = float(span.low) if span.low == -math.inf or (is_plain and not span.low_open) else 0.0
    high = float(span.high) if span.high == math.inf or (is_plain and not span.high_open) else 1.0
    return min(low, 0.0), high
