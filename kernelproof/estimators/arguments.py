"""Checks of what is passed to an estimator."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np

from kernelproof.bridges.recognition import is_geostatistical
from kernelproof.errors import InputError, KernelproofError, KernelproofWarning
from kernelproof.formula.functions import Floats


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _is_one_of(value: Any, *choices: str) -> bool:
    return isinstance(value, str) and value in choices


_FLAG = "True or False", lambda v: isinstance(v, bool | np.bool_)
_POSITIVE = "a positive number", lambda v: _is_finite(v) and v > 0
_RULES: Mapping[str, tuple[str, Callable[[Any], bool]]] = {
    "C": ("positive, or inf for a hard margin", lambda v: isinstance(v, Real) and float(v) > 0),
    "kernel": (
        "a Kernel, a formula, a function or a name such as 'rbf'",
        lambda v: isinstance(v, str) or callable(v) or is_geostatistical(v),
    ),
    "degree": ("a whole number, 0 or more", lambda v: isinstance(v, Integral) and int(v) >= 0),
    "gamma": (
        "'scale', 'auto' or a number, 0 or more",
        lambda v: v is None or _is_one_of(v, "scale", "auto") or (_is_finite(v) and v >= 0),
    ),
    "nu": ("above 0 and at most 1", lambda v: _is_finite(v) and 0 < v <= 1),
    "epsilon": ("a number, 0 or more", lambda v: _is_finite(v) and v >= 0),
    "alpha": (
        "a number, 0 or more, or one for each column of y",
        lambda v: all(_is_finite(a) and a >= 0 for a in np.ravel(np.array(v, dtype=object))),
    ),
    "coef0": ("a finite number", _is_finite),
    "shrinking": _FLAG,
    "probability": (
        "True or False",
        lambda v: isinstance(v, bool | np.bool_) or _is_one_of(v, "deprecated"),
    ),
    "random_state": (
        "None, a RandomState or a whole number from 0 to 2**32 - 1",
        lambda v: (
            isinstance(v, np.random.RandomState | np.random.Generator | None)
            or (isinstance(v, Integral) and 0 <= int(v) < 2**32)
        ),
    ),
    "tol": _POSITIVE,
    "cache_size": _POSITIVE,
    "class_weight": (
        "None, 'balanced' or a dict of weights, 0 or more",
        lambda v: (
            v is None
            or _is_one_of(v, "balanced")
            or (
                isinstance(v, Mapping)
                and all(_is_finite(weight) and weight >= 0 for weight in v.values())
            )
        ),
    ),
    "max_iter": ("-1 or a whole number", lambda v: isinstance(v, Integral) and int(v) >= -1),
    "decision_function_shape": ("'ovr' or 'ovo'", lambda v: _is_one_of(v, "ovr", "ovo")),
    "break_ties": _FLAG,
    "kernel_params": ("None or a dict", lambda v: v is None or isinstance(v, Mapping)),
    "domain": ("None or text such as 'R^n'", lambda v: v is None or isinstance(v, str)),
    "allow_unverified": _FLAG,
    "timeout": _POSITIVE,
    "n_jobs": (
        "None or a whole number other than 0",
        lambda v: v is None or (isinstance(v, Integral) and v != 0),
    ),
}


def check_parameters(parameters: Mapping[str, Any]) -> None:
    for name, (expected, holds) in _RULES.items():
        if name in parameters and not holds(parameters[name]):
            raise InputError(f"{name} must be {expected}, not {parameters[name]!r}")


@contextmanager
def as_input_errors() -> Iterator[None]:
    """scikit-learn's checks raise plain `ValueError`s."""
    try:
        yield
    except KernelproofError:
        raise
    except ValueError as error:
        raise InputError(str(error)) from None


def row_weights(sample_weight: Any, rows: int, drops_negative: bool = False) -> Floats:
    with as_input_errors():
        weights = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=float)
    if weights.shape not in ((), (rows,)):
        raise InputError(f"sample_weight must have shape ({rows},), not {weights.shape}")
    if not (np.isfinite(weights) & (drops_negative | (weights >= 0))).all():
        raise InputError("every sample_weight must be a finite number, 0 or more")
    if not (weights > 0).any():  # in scikit-learn's words, which programs look for
        raise InputError("Invalid input - all samples have zero or negative weights.")
    if negative := np.count_nonzero(weights < 0):
        message = f"{negative:,} row(s) have a negative sample_weight, and are left out"
        warnings.warn(message, KernelproofWarning, stacklevel=4)
    return np.broadcast_to(weights.clip(min=0), rows)
