"""A `ColumnTransformer` as JSON data, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from kernelproof.errors import InputError
from kernelproof.models.fields import naturals, plain
from kernelproof.models.preprocessing import named, step_from_dict, step_to_dict

_ENCODER_PARAMETERS = ("drop", "handle_unknown", "sparse_output")


def columns_to_dict(step: Any) -> dict[str, Any]:
    if step.transformer_weights:
        raise InputError("a model file cannot hold a ColumnTransformer with weights")
    parts = [
        {"name": name, "columns": indexes, **_part_to_dict(part)}
        for name, part, columns in step.transformers_
        if part != "drop" and (indexes := _indexes(step, columns))
    ]
    return {"kind": "columns", "parts": parts}


def columns_from_dict(data: dict[str, Any], width: int, names: Sequence[str] | None) -> Any:
    """scikit-learn has no way to assemble a fitted one, so it is fitted on a made-up row."""
    row = np.zeros((1, width), dtype=object)
    listed = []
    for saved in data["parts"]:
        columns = naturals(saved["columns"], len(saved["columns"]), "columns", width).tolist()
        if not columns:
            raise ValueError("a part of the preprocessing has no columns")
        part = _part_from_dict(saved, len(columns))
        if saved["kind"] == "onehot":
            row[0, columns] = [values[0] for values in saved["categories"]]
        # "remainder" is reserved, and means nothing special once its columns are listed.
        listed.append(("rest" if saved["name"] == "remainder" else saved["name"], part, columns))
    step = ColumnTransformer(listed, sparse_threshold=0).fit(row)
    for number, (name, part, columns) in enumerate(listed):
        fitted = step.transformers_[number][1] if part == "passthrough" else part
        first = fitted[0] if isinstance(fitted, Pipeline) else fitted
        named(first, None if names is None else [names[index] for index in columns])
        step.transformers_[number] = name, fitted, columns
    return step


def text_categories(step: Any) -> dict[int, tuple[str, ...]]:
    """The categories of each column that a loaded step takes as text, without that of the gaps."""
    return {
        index: tuple(filter(None, values))
        for _, part, columns in getattr(step, "transformers_", ())
        if isinstance(encoder := part[-1] if isinstance(part, Pipeline) else part, OneHotEncoder)
        for index, values in zip(columns, encoder.categories_, strict=True)
        if isinstance(values[0], str)
    }


def _indexes(step: Any, columns: Any) -> list[int]:
    """The columns that names, numbers, a mask or a slice stand for."""
    places = {name: place for place, name in enumerate(getattr(step, "feature_names_in_", ()))}
    if isinstance(columns, slice):
        start, stop = places.get(columns.start, columns.start), columns.stop
        # A slice of names includes its end.
        key: Any = slice(start, places[stop] + 1 if isinstance(stop, str) else stop, columns.step)
    else:
        key = [places.get(column, column) for column in np.ravel(columns).tolist()]
    return [int(index) for index in np.arange(step.n_features_in_)[key]]


def _part_to_dict(part: Any) -> dict[str, Any]:
    if type(part) is Pipeline and len(part) == 1:
        return _part_to_dict(part[0])
    if type(part) is Pipeline and len(part) == 2 and type(part[0]) is SimpleImputer:
        return {"imputer": step_to_dict(part[0]), **_single_to_dict(part[1])}
    if part == "passthrough" or (type(part) is FunctionTransformer and part.func is None):
        return {"kind": "passthrough"}
    return _single_to_dict(part)


def _single_to_dict(part: Any) -> dict[str, Any]:
    if type(part) is not OneHotEncoder:
        return step_to_dict(part)
    if part.min_frequency or part.max_categories:
        raise InputError("a model file cannot hold a OneHotEncoder that pools rare categories")
    categories = plain(part.categories_)
    for values, saved in zip(part.categories_, categories, strict=True):
        if None in saved or list(values) != saved:
            raise InputError(
                "a model file cannot hold a missing value as a category; put a SimpleImputer first"
            )
    parameters = {name: plain(getattr(part, name)) for name in _ENCODER_PARAMETERS}
    return {"kind": "onehot", "parameters": parameters, "categories": categories}


def _part_from_dict(data: dict[str, Any], width: int) -> Any:
    if data["kind"] == "passthrough":
        return "passthrough"
    part = _encoder(data) if data["kind"] == "onehot" else step_from_dict(data, width)
    return (
        make_pipeline(step_from_dict(data["imputer"], width), part) if "imputer" in data else part
    )


def _encoder(data: dict[str, Any]) -> Any:
    categories = data["categories"]
    for values in categories:
        types = set(map(type, values))
        if not isinstance(values, list) or (types != {str} and not types <= {int, float, bool}):
            raise ValueError("a column's categories are neither texts nor numbers")
    parameters = {name: data["parameters"][name] for name in _ENCODER_PARAMETERS}
    encoder = OneHotEncoder(categories=categories, **parameters)
    encoder.fit(np.array([[values[0] for values in categories]], dtype=object))
    # That row turned numbers into objects.
    encoder.categories_ = [
        np.array(values, object if isinstance(values[0], str) else None) for values in categories
    ]
    return encoder
