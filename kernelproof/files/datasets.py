"""Read a data set to fit a model on."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from kernelproof.errors import InputError
from kernelproof.files.columns import ADVICE, Column, columns_of
from kernelproof.files.formats import refuse_part, sheets
from kernelproof.files.grid import Grid, find_grid
from kernelproof.files.labels import as_categories, warn_of_spellings
from kernelproof.files.layout import Dataset, Layout
from kernelproof.files.libsvm import is_libsvm, read_libsvm
from kernelproof.files.source import Location, Reading, Source, describe_lines, opened

Missing = Literal["impute", "drop"]

_COLUMNS_SHOWN = 5


class Choice(NamedTuple):
    """The columns that the user singles out, by their names or their numbers from 1."""

    label: str | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    keep: Sequence[str] = ()


def read_training(
    path: Location,
    choice: Choice | None = None,
    reading: Reading | None = None,
    missing: Missing = "drop",
    needs_labels: bool = True,
) -> Dataset:
    """A row without a label is left out, and so is one that lacks a feature, unless to "impute".

    If the fit `needs_labels`, they come last by default. If not, the file may have none.
    """
    label, ignore, categorical, keep = choice = choice or Choice()
    with opened(path, reading) as source:
        refuse_part(source)
        if is_libsvm(source):
            if any(choice):
                raise InputError("this is a LIBSVM file, so it has no columns to choose among")
            return next(read_libsvm(source, None, None, needs_labels))
        named = [label] if label and not label.isdecimal() and not label.startswith("-") else []
        grid = find_grid(next(sheets(source)), named).tidied()
        columns, header = columns_of(grid), grid.header
        kept = set(map(grid.position, [*categorical, *keep]))
        unused = {*map(grid.position, ignore), *unused_columns(grid, kept)}
        features = [column for column in columns if column.position not in unused]
        if label is not None:
            target: Column | None = columns[grid.position(label)]
        else:
            target = _last(columns) if needs_labels else _likely_labels(features, kept)
        features = [column for column in features if column is not target]
        coded = set(map(grid.position, categorical))
        for column in [column for column in features if column.position not in kept]:
            if cause := column.why_useless(is_alone=len(features) == 1):
                source.warn(f"{column.title} is left out, since {cause}; --keep keeps it")
                features = [other for other in features if other is not column]
            elif column.seems_dated():
                source.warn(
                    f"{column.title} may hold dates as a spreadsheet's serial numbers, and is used "
                    "as a quantity; --ignore leaves it out, and --keep confirms it"
                )
        if not features:
            labels = "a column of labels and " * needs_labels
            raise InputError(f"it needs {labels}at least one column of features")
        texts = [i for i, c in enumerate(features) if c.position in coded or c.holds_text]
        layout = Layout(
            width=len(features),
            names=tuple(header[column.position] for column in features) if header else None,
            label_name=header[target.position] if header and target else None,
            cells=grid.width,
            positions=tuple(column.position for column in features),
            label_position=target.position if target else None,
            categories=dict.fromkeys(texts, ()),
        )
        gaps = Counter[str]()
        data = dataset_of(grid, features, target, layout, missing, gaps, ADVICE, needs_labels)
        report_gaps(source, data.incomplete, len(grid.rows), gaps, is_labelled=True)
    categories = {i: tuple(sorted(set(data.rows[:, i]) - {""})) for i in texts}
    for index, values in categories.items():
        warn_of_spellings(values, f"{data.name}, {features[index].title}", "categories")
    return replace(data, layout=replace(layout, categories=categories))


def _last(columns: Sequence[Column]) -> Column:
    if 2 * (last := columns[-1]).texts().count("") > len(last.cells):
        raise InputError(
            f"{last.title} comes last but has no value in most rows; "
            "choose the column of labels with --label"
        )
    return last


def _likely_labels(columns: Sequence[Column], kept: Collection[int]) -> Column | None:
    """Labels that passed for a feature would give away the very rows that are to be found."""
    if len(columns) < 2:
        return None
    *others, last = columns
    likely = [column for column in columns if column.is_named_as_labels]
    # Among columns that are mostly codes, one more says nothing.
    is_odd = last.holds_classes() and 2 * sum(c.holds_classes() for c in others) <= len(others)
    if not likely and is_odd and last.position == last.grid.width - 1:
        likely = [last]
    for column in (column for column in likely[::-1] if column.position not in kept):
        column.grid.sheet.source.warn(
            f"{column.title} looks like labels, so it is left out of the fit; --label confirms "
            "that, and --keep makes it a feature"
        )
        return column
    return None


def unused_columns(grid: Grid, kept: Collection[int] = ()) -> list[int]:
    """Unnamed ones that hold nothing, and the row names that pandas and R put first."""
    unnamed = [i for i in range(grid.width) if not grid.header or not grid.header[i]]
    empty = [i for i in unnamed if not any(any(row.cells[i : i + 1]) for row in grid.rows)]
    if grid.header and grid.header[0] in ("", "Unnamed: 0") and 0 not in (*empty, *kept):
        grid.sheet.source.warn("the first column has no name, so it is left out as row names")
        return [0, *empty]
    return empty


def dataset_of(
    grid: Grid,
    features: Sequence[Column],
    target: Column | None,
    layout: Layout,
    missing: Missing,
    gaps: Counter[str],
    advice: str = "",
    needs_labels: bool = True,
) -> Dataset:
    """Adds to `gaps` how many values each column lacks in the rows that are left out."""
    rows = np.empty((len(grid.rows), layout.width), object if layout.categories else float)
    lacking = []
    for index, column in enumerate(features):
        if index in layout.categories:
            known = set(layout.categories[index]) - {""}
            rows[:, index] = as_categories(column.texts(known), known)
            gap = rows[:, index] == ""
        else:
            rows[:, index] = numbers = column.numbers(advice)
            gap = np.isnan(numbers)
        lacking += [(column, gap)] * (missing == "drop")
    if target and needs_labels:
        lacking.append((target, np.array(target.texts(), object) == ""))
    left_out = np.zeros(len(rows), bool)
    for column, gap in lacking:
        gaps[column.title] += int(gap.sum())
        left_out |= gap
    source, lines = grid.sheet.source, [row.line for row in grid.rows]
    labels = list(compress(target.cells, ~left_out)) if target else None
    used, incomplete = list(compress(lines, ~left_out)), tuple(compress(lines, left_out))
    return Dataset(
        source.name,
        rows[~left_out],
        labels,
        used,
        layout,
        incomplete,
        source.skipped,
        grid.sheet.numerals,
    )


def report_gaps(
    source: Source, lines: Sequence[int], rows: int, gaps: Counter[str], is_labelled: bool
) -> None:
    if not lines:
        return
    worst = [f"{count:,} in {title}" for title, count in (+gaps).most_common(_COLUMNS_SHOWN)]
    places = f"{describe_lines(lines)} ({', '.join(worst)}{', ...' * (len(+gaps) > len(worst))})"
    if is_labelled and len(lines) == rows:
        raise InputError(f"every row has a missing value: {places}")
    fate = "are left out" if is_labelled else "get no label"
    source.warn(f"{len(lines):,} of {rows:,} rows have a missing value and {fate}: {places}")
