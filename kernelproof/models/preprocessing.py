"""The steps that treat each column by itself, as JSON data, and back."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler

from kernelproof.errors import InputError
from kernelproof.estimators.clipping import Clip
from kernelproof.estimators.filling import DomainImputer
from kernelproof.formula.domain import parse_domain
from kernelproof.models.fields import floats, plain

# For each kind: its class, and the fitted arrays that it may have.
_SCALERS = {
    "standard": (StandardScaler, ("mean_", "var_", "scale_")),
    "minmax": (MinMaxScaler, ("min_", "scale_", "data_min_", "data_max_", "data_range_")),
    "maxabs": (MaxAbsScaler, ("max_abs_", "scale_")),
}


def step_to_dict(step: Any) -> dict[str, Any]:
    if type(step) in (SimpleImputer, DomainImputer):
        return _imputer_to_dict(step)
    if type(step) is Clip:
        return {"kind": "clip", "parameters": plain(step.get_params())}
    for kind, (scaler_type, arrays) in _SCALERS.items():
        if type(step) is scaler_type:
            fitted = {name: plain(getattr(step, name)) for name in arrays}
            fitted["n_samples_seen_"] = float(np.max(step.n_samples_seen_))
            return {"kind": kind, "parameters": plain(step.get_params()), "fitted": fitted}
    raise InputError(
        f"a model file cannot hold a {type(step).__name__} here; the steps before the estimator "
        "must be SimpleImputer, StandardScaler, MinMaxScaler or MaxAbsScaler, or a "
        "ColumnTransformer of those and OneHotEncoder, each alone or after a SimpleImputer"
    )


def step_from_dict(data: dict[str, Any], width: int) -> Any:
    if data["kind"] == "impute":
        return _imputer_from_dict(data, width)
    if data["kind"] == "clip":
        low, high = (np.array(data["parameters"][end], dtype=float) for end in ("low", "high"))
        if {low.shape, high.shape} - {(), (width,)} or not ((low <= 0) & (high >= 0)).all():
            raise ValueError("it does not clip each column to a range that holds 0")
        return Clip(low.tolist(), high.tolist()).fit(np.zeros((1, width)))
    return _scaler_from_dict(data, width)


def named(step: Any, names: Sequence[str] | None) -> Any:
    """`names` are those of the data frame that the step was fitted on, if it was."""
    if names is not None:
        step.feature_names_in_ = np.array(names, dtype=object)
    return step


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


def _imputer_to_dict(imputer: Any) -> dict[str, Any]:
    if imputer.add_indicator or not _is_nan(imputer.missing_values):
        raise InputError("a model file holds only a SimpleImputer of NaN, with no indicator")
    if any(map(_is_nan, imputer.statistics_.tolist())):
        raise InputError(
            "a model file cannot hold a SimpleImputer that drops an empty column; "
            "give it keep_empty_features=True"
        )
    parameters = {"strategy": plain(imputer.strategy), "fill_value": plain(imputer.fill_value)}
    parameters |= {"domain": imputer.domain} if type(imputer) is DomainImputer else {}
    return {"kind": "impute", "parameters": parameters, "values": plain(imputer.statistics_)}


def _imputer_from_dict(data: dict[str, Any], width: int) -> Any:
    """Under any strategy, the statistics of a single row are that row."""
    values = data["values"]
    has_text = any(isinstance(value, str) for value in values)
    floats([0 if isinstance(value, str) else value for value in values], (width,), "values")
    parameters = {name: data["parameters"][name] for name in ("strategy", "fill_value")}
    imputer = SimpleImputer(keep_empty_features=True, **parameters)
    if (domain := data["parameters"].get("domain")) is not None:
        imputer = DomainImputer(str(parse_domain(domain).with_dimension(width)))
    imputer.fit(np.array([values], dtype=object if has_text else None))
    if imputer.statistics_.tolist() != values:
        raise ValueError("the values that it imputes do not suit their strategy")
    return imputer


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)
