"""The predict command."""

import csv
import io
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kernelproof.cli.common import show, tell
from kernelproof.cli.fit.command import AllowUnverified, Jobs
from kernelproof.cli.reading import DecimalMark, Encoding, Header, Sheet

if TYPE_CHECKING:
    from kernelproof.files.layout import Dataset

_BLOCK = 2**20  # characters of output that are held in memory at once


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file written by fit -o.")],
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="Rows in any format of fit; labels are optional."),
    ],
    scores: Annotated[bool, typer.Option("--scores", help="Print each row's score too.")] = False,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
    allow_unverified: AllowUnverified = False,
    jobs: Jobs = None,
) -> None:
    """Print a model's label for each row under the header, as CSV in UTF-8."""
    from kernelproof.cli.fit.preparation import clipped_lines, missing_policy, warn_of_clipping
    from kernelproof.estimators.selection import estimator_of
    from kernelproof.files.new_rows import read_like
    from kernelproof.files.source import Reading
    from kernelproof.models.file import load_with_layout

    pipeline, layout = load_with_layout(model)
    estimator = estimator_of(pipeline).set_params(allow_unverified=allow_unverified, n_jobs=jobs)
    reading = Reading(header, sheet, encoding, decimal.character if decimal else None)
    clipped = []
    # Nothing is printed until every row is read, so that a fault leaves no output that looks whole.
    with tempfile.SpooledTemporaryFile(_BLOCK, "w+", encoding="utf-8", newline="\n") as output:
        output.write(",".join(_column_names(estimator, scores)) + "\n")
        with _warning_once():
            for batch in read_like(
                data, layout, reading, missing_policy(pipeline), in_batches=True, needs_labels=False
            ):
                clipped += clipped_lines(pipeline, batch)
                output.write(_predictions(pipeline, estimator, batch, scores))
        warn_of_clipping(str(data), clipped)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        output.seek(0)
        while lines := output.readlines(_BLOCK):
            show("".join(lines).removesuffix("\n"))


@contextmanager
def _warning_once() -> Iterator[None]:
    """Every batch would repeat the estimator's warnings."""
    with warnings.catch_warnings(record=True) as caught:
        # The columns were matched by name as the file was read.
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        tell(f"warning: {message}")


def _predictions(model: Any, estimator: Any, data: "Dataset", scores: bool) -> str:
    """A line for each row, which is empty for one that cannot be predicted."""
    from kernelproof.cli.fit.preparation import naming_lines, rows_for

    blank = [""] * len(_column_names(estimator, scores))
    results: dict[int, Sequence[str]] = dict.fromkeys(data.incomplete, blank)
    if data.lines:
        with naming_lines(data):
            columns = _columns(model, estimator, rows_for(model, data), scores)
        results.update(zip(data.lines, zip(*columns, strict=True), strict=True))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(results[line] for line in sorted(results))
    return text.getvalue()


def _column_names(estimator: Any, scores: bool) -> list[str]:
    """Only kernel ridge regression can have several outputs."""
    outputs = 1 if hasattr(estimator, "intercept_") else estimator.dual_coef_[0].size
    suffixes = [""] if outputs == 1 else [f"_{number}" for number in range(1, outputs + 1)]
    return [name + suffix for name in ["label", "score"][: 1 + scores] for suffix in suffixes]


def _columns(model: Any, estimator: Any, rows: Any, scores: bool) -> list[list[str]]:
    from kernelproof.files.writing import as_text_cell

    labels = model.predict(rows)
    if not hasattr(estimator, "classes_"):  # a regressor's score is its prediction
        outputs = labels.reshape(len(labels), -1).T.tolist()
        return [list(map(repr, output)) for output in outputs] * (1 + scores)
    # A line break in a label would shift the lines of all later rows.
    cells = {c: as_text_cell(" ".join(str(c).splitlines())) for c in estimator.classes_.tolist()}
    columns = [[cells[label] for label in labels.tolist()]]
    if scores:
        estimator.set_params(decision_function_shape="ovr")
        values = model.decision_function(rows)
        if values.ndim == 2:
            values = values[range(len(labels)), estimator.classes_.searchsorted(labels)]
        columns.append(list(map(repr, values.tolist())))
    return columns
