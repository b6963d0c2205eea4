"""The options that shape fit's model, and which of them go with which task."""

import math
import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Annotated

import typer

from kernelproof.errors import InputError


class Task(StrEnum):
    CLASSIFY = "classify"
    REGRESS = "regress"
    NOVELTY = "novelty"


class Scale(StrEnum):
    NONE = "none"
    STANDARD = "standard"
    MINMAX = "minmax"


class Missing(StrEnum):
    IMPUTE = "impute"
    DROP = "drop"


class Score(StrEnum):
    ACCURACY = "accuracy"
    BALANCED = "balanced"
    F1 = "f1"
    AUC = "auc"


NU = 0.05  # scikit-learn's 0.5 would flag half of the usual rows

Penalty = Annotated[
    float | None,
    typer.Option(
        "-C",
        metavar="C",
        help="The cost of a mistake; inf for a hard margin. "
        "Default: 1, or in regression the labels' standard deviation.",
    ),
]
Epsilon = Annotated[
    float | None,
    typer.Option(
        metavar="E",
        help="In regression, the error that costs nothing. "
        "Default: 2% of the labels' standard deviation.",
    ),
]
Nu = Annotated[
    float | None,
    typer.Option(
        "--nu",
        metavar="SHARE",
        help=f"For novelty, the largest share of the training rows to flag. Default: {NU}.",
    ),
]
ClassWeight = Annotated[
    list[str] | None,
    typer.Option(
        metavar="balanced|LABEL=W",
        help="Make every class count the same, or multiply a class's C by W. May be repeated.",
    ),
]
PositiveClass = Annotated[
    str | None,
    typer.Option(
        metavar="LABEL",
        help="The class whose f1 or auc counts. Default: the rarer of two, or the mean of all.",
    ),
]
Tolerance = Annotated[
    float | None,
    typer.Option(
        "--tol",
        metavar="T",
        help="The solver's stopping tolerance. "
        "Default: 0.001, in regression times the labels' standard deviation.",
    ),
]
Kernel = Annotated[
    str | None,
    typer.Option(
        metavar="FORMULA",
        help='A formula, or rbf, poly or linear. Give parameters values with --assume "g = 1".',
    ),
]

_TASKS = {
    "-C": (Task.CLASSIFY, Task.REGRESS),
    "--grid": (Task.CLASSIFY, Task.REGRESS),
    "--epsilon": (Task.REGRESS,),
    "--nu": (Task.NOVELTY,),
    "--class-weight": (Task.CLASSIFY,),
    "--score": (Task.CLASSIFY,),
    "--positive-class": (Task.CLASSIFY,),
    "--probabilities": (Task.CLASSIFY,),
}
_INSTEAD = {
    (Task.REGRESS, "--score"): "a regression is scored by R²",
    (Task.NOVELTY, "-C"): "--nu sets the share of the rows that may be flagged",
    (Task.NOVELTY, "--probabilities"): "predict --scores ranks the rows by how novel they are",
    (Task.NOVELTY, "--grid"): (
        "a fit without labels has no score to choose by, as flagging nothing would win. "
        "Compare settings by what they flag with --cv and --test"
    ),
}
# A label may itself hold commas and equals signs.
_WEIGHT = re.compile(r"\s*(.+?)\s*[=:]\s*([-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)\s*(?:,|$)")


def require_task(task: Task, options: Mapping[str, object]) -> None:
    """Refuse an option that the task would ignore. One that was not given is None."""
    for name, value in options.items():
        if value is not None and task not in _TASKS[name]:
            instead = f"; {_INSTEAD[task, name]}" if (task, name) in _INSTEAD else ""
            raise InputError(
                f"{name} goes with --task {' or '.join(_TASKS[name])}, not {task}{instead}"
            )


def parse_class_weight(options: Sequence[str]) -> dict[str, float] | str | None:
    """
    >>> parse_class_weight(["balanced"]), parse_class_weight(["bad=10, <=50K=0.5", "a,b=2"])
    ('balanced', {'bad': 10.0, '<=50K': 0.5, 'a,b': 2.0})
    """
    if [option.lower() for option in options] == ["balanced"]:
        return "balanced"
    weights: dict[str, float] = {}
    for option in options:
        if not option or _WEIGHT.sub("", option).strip():
            raise InputError(
                f"--class-weight takes either balanced, or weights as in bad=10,fine=1, "
                f"not {option[:60]!r}"
            )
        for label, text in _WEIGHT.findall(option):
            if label in weights:
                raise InputError(f"--class-weight names {label[:40]!r} twice")
            weights[label] = _weight(text, label)
    return weights or None


def _weight(text: str, label: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 0 < weight < math.inf:
        raise InputError(f"--class-weight: {label[:40]!r} needs a number above 0, not {text[:40]}")
    return weight
