"""The steps between the columns of a file and the kernel."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from kernelproof.errors import InputError
from kernelproof.files.layout import Dataset
from kernelproof.tiles.points import dense
from kernelproof.tiles.rows import RowError

_LARGEST_SCALABLE = 1e150  # its square is still a float
_MOST_EXPANDED = 1 << 27  # entries: 1 GB, of which a fit holds several copies


def prepared(estimator: Any, scale: str, data: Dataset) -> Any:
    """The estimator, behind whatever scaling and encoding the data needs."""
    layout = data.layout
    numbers = [index for index in range(layout.width) if index not in layout.categories]
    scaler = None
    if scale != "none" and numbers:
        _require_scalable(data, numbers)
        # Centring would fill a sparse file's zeros, and changes no distance.
        centre = not issparse(data.rows) or len(data.lines) * layout.width <= _MOST_EXPANDED
        scaler = (
            StandardScaler(with_mean=centre) if scale == "standard" else MinMaxScaler(clip=True)
        )
    if not layout.categories:
        return estimator if scaler is None else make_pipeline(scaler, estimator)
    indicators = sum(map(len, layout.categories.values()))
    if len(data.lines) * indicators > _MOST_EXPANDED:
        raise InputError(
            f"{data.name}: {indicators:,} categories in {len(data.lines):,} rows would take more "
            "than 1 GB; leave out some columns of text with --ignore"
        )
    # Indicators are not scaled: a rare category would get a huge value.
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    parts = [
        ("numbers", scaler or "passthrough", numbers),
        ("texts", encoder, [*layout.categories]),
    ]
    return make_pipeline(ColumnTransformer([part for part in parts if part[2]]), estimator)


def rows_for(model: Any, data: Dataset) -> Any:
    """Sparse rows stay so, unless the model's first step shifts them."""
    if issparse(data.rows) and isinstance(model, Pipeline) and getattr(model[0], "with_mean", True):
        return dense(data.rows)
    return data.rows


@contextmanager
def naming_lines(data: Dataset) -> Iterator[None]:
    """Errors about rows name the lines of the file instead."""
    try:
        yield
    except RowError as error:
        raise InputError(f"{data.name}: {with_lines(error, data)}") from None


def with_lines(error: InputError, data: Dataset) -> str:
    if isinstance(error, RowError):
        return error.describe(lambda row: f"line {data.lines[row]}")
    return str(error)


def _require_scalable(data: Dataset, numbers: list[int]) -> None:
    values = data.rows[:, numbers].astype(float) if data.layout.categories else data.rows
    if abs(values).max() > _LARGEST_SCALABLE:
        row, _ = np.unravel_index(abs(values).argmax(), values.shape)
        raise InputError(f"{data.name}, line {data.lines[row]}: a value is too large to scale")
