"""The steps between the columns of a file and the kernel."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
from scipy.sparse import issparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, OneHotEncoder, StandardScaler

from kernelproof.errors import InputError, warn
from kernelproof.estimators.clipping import Clip, ClippedWarning, clipped_rows
from kernelproof.estimators.filling import DomainImputer, domain_to_keep
from kernelproof.files.layout import Dataset
from kernelproof.files.source import describe_lines
from kernelproof.tiles.points import dense
from kernelproof.tiles.rows import RowError

_LARGEST_SCALABLE = 1e150  # its square is still a float
_MOST_EXPANDED = 1 << 27  # entries: 1 GB, of which a fit holds several copies
_FREELY_EXPANDED = 1 << 22  # entries: 32 MB
_MOST_GROWTH = 10  # entries of a larger sparse file, once expanded, for each that it lists
_MOST_MEDIANS = 2_000  # columns of a sparse file, whose medians are found one at a time


def prepared(estimator: Any, scale: str, missing: str, data: Dataset) -> Any:
    """The estimator, behind whatever imputation, scaling and encoding the data needs."""
    layout = data.layout
    numbers = [index for index in range(layout.width) if index not in layout.categories]
    fills = missing == "impute"
    for_numbers = [_imputer(estimator, scale, data)] if fills else []
    last = [estimator]
    if scale != "none" and numbers:
        _require_scalable(data, numbers)
        for_numbers.append(_scaler(scale, data))
        last = [Clip(), estimator] if scale == "minmax" else last
    if not layout.categories:
        return _chained([*for_numbers, *last])
    indicators = sum(map(len, layout.categories.values()))
    if len(data.lines) * indicators > _MOST_EXPANDED:
        raise InputError(
            f"{data.name}: {indicators:,} categories in {len(data.lines):,} rows would take more "
            "than 1 GB; leave out some columns of text with --ignore"
        )
    # No cell is read as the empty text, so that is free to be the category of the gaps.
    filler = SimpleImputer(strategy="constant", fill_value="", keep_empty_features=True)
    # Indicators are not scaled: a rare category would get a huge value.
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    parts = [
        ("numbers", _chained(for_numbers or ["passthrough"]), numbers),
        ("texts", _chained([filler, encoder] if fills else [encoder]), [*layout.categories]),
    ]
    return make_pipeline(ColumnTransformer([part for part in parts if part[2]]), *last)


def missing_policy(model: Any) -> Literal["impute", "drop"]:
    """A fitted model takes rows with gaps if every column first meets an imputer."""
    first = _steps(model)[0]
    if isinstance(first, ColumnTransformer):
        policies = {missing_policy(part) for _, part, _ in first.transformers_ if part != "drop"}
        return "drop" if "drop" in policies else "impute"
    return "impute" if isinstance(first, SimpleImputer) else "drop"


def rows_for(model: Any, data: Dataset) -> Any:
    """Sparse rows stay so, unless a step of the model shifts them. Every gap becomes NaN."""
    rows = data.rows
    if not issparse(rows):
        return np.where(rows == "", math.nan, rows) if rows.dtype == object else rows
    shifts = (isinstance(s, MinMaxScaler) or getattr(s, "with_mean", False) for s in _steps(model))
    return dense(rows) if any(shifts) or isinstance(_steps(model)[0], ColumnTransformer) else rows


def imputed_lines(data: Dataset) -> list[int]:
    """The lines of the rows that are there although they have gaps."""
    if issparse(data.rows):
        return []
    rows = rows_for(None, data)
    return [data.lines[row] for row in np.flatnonzero((rows != rows).any(axis=1))]


def clipped_lines(model: Any, data: Dataset) -> list[int]:
    """The lines of the rows in which a fitted model clips a value."""
    if not data.lines:
        return []
    with warnings.catch_warnings(action="ignore"):  # predicting gives those that matter
        return [data.lines[row] for row in clipped_rows(model, rows_for(model, data))]


def warn_of_clipping(name: str, lines: Sequence[int]) -> None:
    if lines:
        warn(
            f"{name}: {len(lines):,} row(s) have a value beyond the range that the model takes, "
            f"and it is clipped to that: {describe_lines(lines)}"
        )


@contextmanager
def naming_lines(data: Dataset) -> Iterator[None]:
    """Errors about rows name the lines of the file instead. So does `warn_of_clipping`."""
    try:
        with warnings.catch_warnings(action="ignore", category=ClippedWarning):
            yield
    except RowError as error:
        raise InputError(f"{data.name}: {with_lines(error, data)}") from None


def with_lines(error: InputError, data: Dataset) -> str:
    if isinstance(error, RowError):
        return error.describe(lambda row: f"line {data.lines[row]}")
    return str(error)


def _chained(steps: list[Any]) -> Any:
    return make_pipeline(*steps) if len(steps) > 1 else steps[0]


def _steps(model: Any) -> list[Any]:
    return list(model) if isinstance(model, Pipeline) else [model]


def _imputer(estimator: Any, scale: str, data: Dataset) -> Any:
    """Complete data gets one too, for the rows that come later."""
    rows = data.rows
    if issparse(rows) and rows.shape[1] > _MOST_MEDIANS:
        return SimpleImputer(strategy="constant", fill_value=0.0, keep_empty_features=True)
    is_seen = scale == "none" and not (data.layout.categories or issparse(rows))  # by the kernel
    if is_seen and (domain := domain_to_keep(estimator.domain, rows)):
        return DomainImputer(domain)
    return SimpleImputer(strategy="median", keep_empty_features=True)


def _scaler(scale: str, data: Dataset) -> Any:
    """A shift would fill the zeros of a sparse file, and changes no distance."""
    rows = data.rows
    room = min(_MOST_EXPANDED, max(_FREELY_EXPANDED, _MOST_GROWTH * rows.size))
    shifts = not issparse(rows) or math.prod(rows.shape) <= room
    if scale == "standard":
        return StandardScaler(with_mean=shifts)
    if shifts:
        return MinMaxScaler()
    if rows.min() < 0:
        raise InputError(
            f"{data.name} has negative values, so --scale minmax would fill its zeros, and it is "
            "too large for that; --scale standard keeps it sparse"
        )
    return MaxAbsScaler()


def _require_scalable(data: Dataset, numbers: list[int]) -> None:
    values = data.rows[:, numbers].astype(float) if data.layout.categories else data.rows
    sizes = abs(values if issparse(values) else np.nan_to_num(values))
    if sizes.max() > _LARGEST_SCALABLE:
        row, _ = np.unravel_index(sizes.argmax(), sizes.shape)
        raise InputError(f"{data.name}, line {data.lines[row]}: a value is too large to scale")
