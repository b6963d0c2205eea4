"""The preprocessing that a model file can hold, as JSON data, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler

from kernelproof.errors import InputError
from kernelproof.models.fields import floats, naturals, plain

# For each kind: its class, and the fitted arrays that it may have.
_SCALERS = {
    "standard": (StandardScaler, ("mean_", "var_", "scale_")),
    "minmax": (MinMaxScaler, ("min_", "scale_", "data_min_", "data_max_", "data_range_")),
}
_ENCODER_PARAMETERS = ("drop", "handle_unknown", "sparse_output")


def step_to_dict(step: Any) -> dict[str, Any]:
    if type(step) is not ColumnTransformer:
        return _scaler_to_dict(step)
    # Only these indexes say which columns a name, a mask or a selector came to mean.
    columns = step._transformer_to_input_indices
    parts = [
        {"name": name, "columns": plain(list(columns[name])), **_part_to_dict(part)}
        for name, part, _ in step.transformers_
        if part != "drop" and len(columns[name])
    ]
    if step.transformer_weights:
        raise InputError("a model file cannot hold a ColumnTransformer with weights")
    return {"kind": "columns", "parts": parts}


def step_from_dict(data: dict[str, Any], width: int, names: Sequence[str] | None) -> Any:
    """`names` are those of the data frame that the step was fitted on, if it was."""
    if data["kind"] == "columns":
        step = _columns_from_dict(data["parts"], width, names)
    else:
        step = _scaler_from_dict(data, width)
    return _named(step, names)


def text_categories(step: Any) -> dict[int, tuple[str, ...]]:
    """The categories of each column that a step takes as text."""
    return {
        index: tuple(values)
        for _, part, columns in getattr(step, "transformers_", ())
        if isinstance(part, OneHotEncoder)
        for index, values in zip(columns, part.categories_, strict=True)
        if isinstance(values[0], str)
    }


def _scaler_to_dict(scaler: Any) -> dict[str, Any]:
    for kind, (scaler_type, arrays) in _SCALERS.items():
        if type(scaler) is scaler_type:
            fitted = {name: plain(getattr(scaler, name)) for name in arrays}
            fitted["n_samples_seen_"] = float(np.max(scaler.n_samples_seen_))
            return {"kind": kind, "parameters": plain(scaler.get_params()), "fitted": fitted}
    raise InputError(
        f"a model file cannot hold a {type(scaler).__name__}; the steps before the estimator must "
        "be StandardScaler or MinMaxScaler, or a ColumnTransformer of those and OneHotEncoder"
    )


def _scaler_from_dict(data: dict[str, Any], width: int) -> Any:
    scaler_type, arrays = _SCALERS[data["kind"]]
    parameters = {k: tuple(v) if isinstance(v, list) else v for k, v in data["parameters"].items()}
    scaler = scaler_type(**parameters).fit(np.zeros((1, width)))  # which checks the parameters
    scaler.n_samples_seen_ = np.float64(data["fitted"]["n_samples_seen_"])
    for name in arrays:
        if getattr(scaler, name) is not None:
            setattr(scaler, name, floats(data["fitted"][name], (width,), name))
    if scaler.scale_ is not None and not (scaler.scale_ > 0).all():
        raise ValueError("scale_ is not positive")
    return scaler


def _part_to_dict(part: Any) -> dict[str, Any]:
    if part == "passthrough" or type(part) is FunctionTransformer and part.func is None:
        return {"kind": "passthrough"}
    if type(part) is not OneHotEncoder:
        return _scaler_to_dict(part)
    if part.min_frequency or part.max_categories:
        raise InputError("a model file cannot hold a OneHotEncoder that pools rare categories")
    categories = plain(part.categories_)
    for values, saved in zip(part.categories_, categories, strict=True):
        if None in saved or list(values) != saved:
            raise InputError("a model file cannot hold a missing value as a category")
    parameters = {name: plain(getattr(part, name)) for name in _ENCODER_PARAMETERS}
    return {"kind": "onehot", "parameters": parameters, "categories": categories}


def _columns_from_dict(parts: list[Any], width: int, names: Sequence[str] | None) -> Any:
    """scikit-learn has no way to assemble a fitted one, so it is fitted on a made-up row."""
    row = np.zeros((1, width), dtype=object)
    listed = []
    for data in parts:
        columns = naturals(data["columns"], len(data["columns"]), "columns", width).tolist()
        if not columns:
            raise ValueError("a part of the preprocessing has no columns")
        if data["kind"] == "onehot":
            part = _encoder(data)
            row[0, columns] = [values[0] for values in part.categories]
        elif data["kind"] == "passthrough":
            part = "passthrough"
        else:
            part = _scaler_from_dict(data, len(columns))
        # "remainder" is reserved, and means nothing special once its columns are listed.
        listed.append(("rest" if data["name"] == "remainder" else data["name"], part, columns))
    step = ColumnTransformer(listed, sparse_threshold=0).fit(row)
    for number, (name, part, columns) in enumerate(listed):
        fitted = step.transformers_[number][1]
        if isinstance(part, StandardScaler | MinMaxScaler):
            fitted = part
        elif isinstance(part, OneHotEncoder):  # the made-up row turned numbers into objects
            types = [object if isinstance(values[0], str) else None for values in part.categories]
            fitted.categories_ = list(map(np.array, part.categories, types))
        own_names = None if names is None else [names[index] for index in columns]
        step.transformers_[number] = name, _named(fitted, own_names), columns
    return step


def _encoder(data: dict[str, Any]) -> Any:
    categories = data["categories"]
    for values in categories:
        types = set(map(type, values))
        if not isinstance(values, list) or types != {str} and not types <= {int, float, bool}:
            raise ValueError("a column's categories are neither texts nor numbers")
    parameters = {name: data["parameters"][name] for name in _ENCODER_PARAMETERS}
    return OneHotEncoder(categories=categories, **parameters)


def _named(step: Any, names: Sequence[str] | None) -> Any:
    if names is not None:
        step.feature_names_in_ = np.array(names, dtype=object)
    return step
