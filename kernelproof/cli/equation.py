"""fit --equation: a model spelled out in the columns of its file."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from kernelproof.cli.common import tell
from kernelproof.equations.primal import spell_out
from kernelproof.equations.spelled import SpelledOut
from kernelproof.errors import InputError
from kernelproof.files.layout import Layout


def equation_of(model: Any, layout: Layout) -> SpelledOut | None:
    """A model that has no equation is still worth its report, so that is only a warning."""
    names: Sequence[str] | None = layout.names
    if layout.categories:
        model, names = _after_encoding(model, layout)
    try:
        return spell_out(model, names)
    except InputError as error:
        tell(f"warning: no equation: {error}")
        return None


def _after_encoding(model: Any, layout: Layout) -> tuple[Any, list[str]]:
    """The same model on the numbers and the indicators, so that its scaling can be undone."""
    given = layout.names or [f"x{index + 1}" for index in range(layout.width)]
    numbers = [name for index, name in enumerate(given) if index not in layout.categories]
    flags = [f"{given[i]}_{value}" for i, values in layout.categories.items() for value in values]
    scaler = copy.copy(model[0].named_transformers_.get("numbers"))
    if not hasattr(scaler, "scale_"):
        return model[-1], numbers + flags
    for name, neutral in ("scale_", 1), ("mean_", 0), ("min_", 0):
        if hasattr(scaler, name):
            setattr(scaler, name, np.append(getattr(scaler, name), [neutral] * len(flags)))
    scaler.n_features_in_ += len(flags)
    return make_pipeline(scaler, model[-1]), numbers + flags
