"""The steps before a model in a pipeline, as one change of scale for each column."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from kernelproof.errors import InputError
from kernelproof.estimators.clipping import Clip
from kernelproof.formula.functions import Floats
from kernelproof.render.blocks import WIDTH


@dataclass(frozen=True)
class Scaling:
    """The model sees slope*x + offset for each column x. `notes` tell a reader what that means."""

    slopes: Floats
    offsets: Floats
    names: list[str] | None
    notes: list[str]


def scaling_of(steps: Sequence[Any], model: Any, names: Sequence[str] | None) -> Scaling:
    """The scalers at the end are undone. The columns are the output of any steps before those."""
    steps = [step for step in steps if step is not None and not isinstance(step, str)]
    first = [*steps, model][0]
    if names is None and hasattr(first, "feature_names_in_"):
        names = first.feature_names_in_
    given = None if names is None else list(map(str, names))
    width = getattr(first, "n_features_in_", None)
    if given is not None and (isinstance(names, str) or width not in (None, len(given))):
        raise InputError(f"names must be a list with one name for each of the {width} columns")
    if given is not None and len(set(given)) < len(given):
        raise InputError("the names of the columns must all differ")
    slopes, offsets = np.ones(model.n_features_in_), np.zeros(model.n_features_in_)
    scalers = []
    while steps and (line := _line(steps[-1])):
        slopes, offsets = slopes * line[0], offsets + slopes * line[1]
        scalers.append(steps.pop())
    notes = []
    if not all(isinstance(scaler, Clip) for scaler in scalers):
        notes.append("Equations are in the unscaled columns, and weights in the scaled ones.")
    if any(getattr(scaler, "clip", False) for scaler in scalers):
        notes.append("A value beyond the range of the training data is first clipped to it.")
    for clip in (step for step in scalers if isinstance(step, Clip)):
        ranges = [f"[{low:g}, {high:g}]" for low, high in np.broadcast(clip.low, clip.high)]
        box = " x ".join(ranges)
        notes.append(f"A scaled {'row' if ranges[1:] else 'value'} is first clipped to {box}.")
    if len(steps) == 1 and _only_fills(steps[0]):
        notes.append(filling_note(given or _numbered(len(slopes)), steps.pop()))
    if steps:
        given = _names_after(steps, given, width or 0)
        notes.append(f"The columns are those that {type(steps[-1]).__name__} gives.")
    return Scaling(slopes, offsets, given, notes)


def filling_note(names: Sequence[str], imputer: Any) -> str:
    """
    >>> filling_note(["u", "v"], SimpleImputer().fit([[3, 0.25]]))
    'A missing value is first filled in: u = 3, v = 0.25.'
    """
    pairs = zip(names, imputer.statistics_, strict=True)
    filled = ", ".join(f"{name} = {value:.15g}" for name, value in pairs)
    moved = f", and then moved into {imputer.domain}" if hasattr(imputer, "domain") else ""
    return textwrap.fill(f"A missing value is first filled in: {filled}{moved}.", WIDTH)


def _only_fills(step: Any) -> bool:
    """Not if it adds indicators, or drops a column that was empty."""
    if not isinstance(step, SimpleImputer) or step.add_indicator:
        return False
    return all(isinstance(value, Real) and math.isfinite(value) for value in step.statistics_)


def _numbered(width: int) -> list[str]:
    return [f"x{i + 1}" for i in range(width)]


def _line(step: Any) -> tuple[Floats | float, Floats | float] | None:
    if isinstance(step, Clip):
        return 1.0, 0.0
    if isinstance(step, MinMaxScaler):
        return step.scale_, step.min_
    if isinstance(step, StandardScaler):
        centre = step.mean_ if step.with_mean else None
    elif isinstance(step, RobustScaler | MaxAbsScaler):
        centre = getattr(step, "center_", None)
    else:
        return None
    slope = 1.0 if step.scale_ is None else 1 / step.scale_
    return slope, 0.0 if centre is None else -centre * slope


def _names_after(steps: Sequence[Any], names: list[str] | None, width: int) -> list[str] | None:
    """None if a step does not name its columns."""
    current = names or _numbered(width)
    try:
        for step in steps:
            known = getattr(step, "feature_names_in_", current)
            current = list(map(str, step.get_feature_names_out(known)))
    except (AttributeError, ValueError):
        return None
    return current
