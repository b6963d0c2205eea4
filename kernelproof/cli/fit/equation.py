"""fit --equation: a model spelled out in the columns of its file."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline

from kernelproof.cli.common import tell
from kernelproof.equations.primal import spell_out
from kernelproof.equations.scaling import filling_note
from kernelproof.equations.spelled import SpelledOut
from kernelproof.errors import InputError
from kernelproof.files.layout import Layout


def equation_of(model: Any, layout: Layout, has_gaps: bool) -> SpelledOut | None:
    """A model that has no equation is still worth its report, so that is only a warning.

    The values that fill gaps are given only for a file that has some.
    """
    given = layout.names or [f"x{index + 1}" for index in range(layout.width)]
    numbers = [name for index, name in enumerate(given) if index not in layout.categories]
    steps, flags = _steps(model), []
    if layout.categories:
        parts = steps[0].named_transformers_
        encoded = zip(layout.categories, _steps(parts["texts"])[-1].categories_, strict=True)
        flags = [f"{given[i]}_{value or 'missing'}" for i, values in encoded for value in values]
        own = _steps(parts.get("numbers"))
        steps[:1] = [_widened(step, len(flags)) for step in own if _changes_values(step)]
    imputer = steps.pop(0) if isinstance(steps[0], SimpleImputer) else None
    try:
        spelled = spell_out(make_pipeline(*steps), numbers + flags)
    except InputError as error:
        tell(f"warning: no equation: {error}")
        return None
    if imputer is None or not has_gaps:
        return spelled
    return replace(spelled, notes=[*spelled.notes, filling_note(numbers, imputer)])


def _steps(model: Any) -> list[Any]:
    return list(model) if isinstance(model, Pipeline) else [model]


def _changes_values(step: Any) -> bool:
    return isinstance(step, SimpleImputer) or hasattr(step, "scale_")


def _widened(step: Any, count: int) -> Any:
    """A scaler that leaves `count` more columns alone, so that it can be undone after encoding."""
    step = copy.copy(step)
    for name, neutral in ("scale_", 1), ("mean_", 0), ("min_", 0):
        if hasattr(step, name):
            setattr(step, name, np.append(getattr(step, name), [neutral] * count))
    step.n_features_in_ += count
    return step
