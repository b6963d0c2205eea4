"""The predict command."""

import csv
import io
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from kernelproof.cli.common import show, tell
from kernelproof.cli.fit.command import AllowUnverified, Jobs
from kernelproof.cli.reading import DecimalMark, Encoding, Header, Sheet
from kernelproof.errors import InputError

_BLOCK = 2**20  # characters of output that are held in memory at once


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file written by fit -o.")],
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="Rows in any format of fit; labels are optional."),
    ],
    scores: Annotated[bool, typer.Option("--scores", help="Print each row's score too.")] = False,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Print the probability of each class too.")
    ] = False,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
    allow_unverified: AllowUnverified = False,
    jobs: Jobs = None,
) -> None:
    """Print a model's label for each row under the header, as CSV in UTF-8.

    If the rows have labels, stderr gets the accuracy, the baseline and each class's recall.
    """
    from kernelproof.cli.fit.answers import Answers
    from kernelproof.cli.fit.preparation import (
        clipped_lines,
        missing_policy,
        naming_lines,
        rows_for,
        warn_of_clipping,
    )
    from kernelproof.cli.progress import announcing_compiles
    from kernelproof.estimators.search.plan import estimator_of
    from kernelproof.files.new_rows import read_like
    from kernelproof.files.source import Reading
    from kernelproof.models.file import load_with_layout

    pipeline, layout = load_with_layout(model)
    estimator = estimator_of(pipeline).set_params(allow_unverified=allow_unverified, n_jobs=jobs)
    if probabilities:
        _require_probabilities(estimator, model)
    reading = Reading(header, sheet, encoding, decimal.character if decimal else None)
    clipped, answers = [], Answers(estimator)
    names = _column_names(estimator, scores, probabilities)
    # Nothing is printed until every row is read, so that a fault leaves no output that looks whole.
    with tempfile.SpooledTemporaryFile(_BLOCK, "w+", encoding="utf-8", newline="\n") as output:
        writer = csv.writer(output, lineterminator="\n")
        writer.writerow(names)
        with _warning_once(), announcing_compiles():
            for batch in read_like(
                data, layout, reading, missing_policy(pipeline), in_batches=True, needs_labels=False
            ):
                clipped += clipped_lines(pipeline, batch)
                lines = dict.fromkeys(batch.incomplete, ("",) * len(names))
                if batch.lines:
                    with naming_lines(batch):
                        labels = pipeline.predict(rows := rows_for(pipeline, batch))
                        columns = _columns(pipeline, estimator, rows, labels, scores, probabilities)
                    lines.update(zip(batch.lines, zip(*columns, strict=True), strict=True))
                    answers.add(batch, labels)
                writer.writerows(lines[line] for line in sorted(lines))
        if summary := answers.summary():
            tell(summary)
        warn_of_clipping(str(data), clipped)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        output.seek(0)
        while block := output.readlines(_BLOCK):
            show("".join(block).removesuffix("\n"))


@contextmanager
def _warning_once() -> Iterator[None]:
    """Every batch would repeat the estimator's warnings."""
    with warnings.catch_warnings(record=True) as caught:
        # The columns were matched by name as the file was read.
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        tell(f"warning: {message}")


def _require_probabilities(estimator: Any, path: Path) -> None:
    if not hasattr(estimator, "classes_"):
        raise InputError(f"{path} is not a classifier, so it has no probabilities")
    if not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{path} was fitted without probabilities; fit it again with --probabilities, or in "
            "Python with probability=True. --scores ranks the rows without them"
        )


def _column_names(estimator: Any, scores: bool, probabilities: bool) -> list[str]:
    """Only kernel ridge regression can have several outputs."""
    outputs = 1 if hasattr(estimator, "intercept_") else estimator.dual_coef_[0].size
    suffixes = [""] if outputs == 1 else [f"_{number}" for number in range(1, outputs + 1)]
    names = [name + suffix for name in ["label", "score"][: 1 + scores] for suffix in suffixes]
    classes = estimator.classes_.tolist() if probabilities else []
    return names + [f"probability_{_on_one_line(label)}" for label in classes]


def _columns(
    model: Any, estimator: Any, rows: Any, labels: Any, scores: bool, probabilities: bool
) -> list[list[str]]:
    from kernelproof.files.writing import as_text_cell

    if not hasattr(estimator, "decision_function"):  # a regressor's score is its prediction
        return _as_texts(labels) * (1 + scores)
    cells = {label: as_text_cell(_on_one_line(label)) for label in set(labels.tolist())}
    columns = [[cells[label] for label in labels.tolist()]]
    if scores:
        if hasattr(estimator, "classes_"):
            estimator.set_params(decision_function_shape="ovr")
        values = model.decision_function(rows)
        if values.ndim == 2:
            values = values[range(len(labels)), estimator.classes_.searchsorted(labels)]
        columns += _as_texts(values)
    return columns + (_as_texts(model.predict_proba(rows)) if probabilities else [])


def _as_texts(values: Any) -> list[list[str]]:
    return [list(map(repr, column)) for column in values.reshape(len(values), -1).T.tolist()]


def _on_one_line(label: Any) -> str:
    """A line break in a label would shift the lines of all later rows."""
    return " ".join(str(label).splitlines())
