"""The predict command."""

import csv
import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from kernelproof.cli.common import show
from kernelproof.cli.fit import AllowUnverified, Header, Jobs, Sheet


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file written by fit -o.")],
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="A CSV, xlsx or LIBSVM file; labels are optional."),
    ],
    scores: Annotated[bool, typer.Option("--scores", help="Print each row's score too.")] = False,
    header: Header = None,
    sheet: Sheet = None,
    allow_unverified: AllowUnverified = False,
    jobs: Jobs = None,
) -> None:
    """Print a model's label for each row, as CSV."""
    from kernelproof.cli.preparation import (
        clipped_lines,
        missing_policy,
        naming_lines,
        rows_for,
        warn_of_clipping,
    )
    from kernelproof.estimators.selection import estimator_of
    from kernelproof.files.datasets import read_like
    from kernelproof.models.file import load_with_layout

    pipeline, layout = load_with_layout(model)
    estimator = estimator_of(pipeline).set_params(allow_unverified=allow_unverified, n_jobs=jobs)
    dataset = read_like(
        data, layout, header, sheet, labelled=False, missing=missing_policy(pipeline)
    )
    warn_of_clipping(dataset.name, clipped_lines(pipeline, dataset))
    names = _column_names(estimator, scores)
    results: dict[int, Sequence[str]] = dict.fromkeys(dataset.incomplete, [""] * len(names))
    if dataset.lines:
        with naming_lines(dataset), warnings.catch_warnings():
            # The columns were matched by name as the file was read.
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            columns = _columns(pipeline, estimator, rows_for(pipeline, dataset), scores)
        results.update(zip(dataset.lines, zip(*columns, strict=True), strict=True))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([names, *(results[n] for n in sorted(results))])
    show(text.getvalue().removesuffix("\n"))


def _column_names(estimator: Any, scores: bool) -> list[str]:
    """Only kernel ridge regression can have several outputs."""
    outputs = 1 if hasattr(estimator, "intercept_") else estimator.dual_coef_[0].size
    suffixes = [""] if outputs == 1 else [f"_{number}" for number in range(1, outputs + 1)]
    return [name + suffix for name in ["label", "score"][: 1 + scores] for suffix in suffixes]


def _columns(model: Any, estimator: Any, rows: Any, scores: bool) -> list[list[str]]:
    from kernelproof.files.cells import as_text_cell

    labels = model.predict(rows)
    if not hasattr(estimator, "classes_"):  # a regressor's score is its prediction
        outputs = labels.reshape(len(labels), -1).T.tolist()
        return [list(map(repr, output)) for output in outputs] * (1 + scores)
    columns = [[as_text_cell(str(label)) for label in labels]]
    if scores:
        estimator.set_params(decision_function_shape="ovr")
        values = model.decision_function(rows)
        if values.ndim == 2:
            values = values[range(len(labels)), estimator.classes_.searchsorted(labels)]
        columns.append(list(map(repr, values.tolist())))
    return columns
