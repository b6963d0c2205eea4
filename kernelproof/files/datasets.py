"""Read a data set to fit or to predict, from a delimited file, a workbook or a LIBSVM file."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import Literal

import numpy as np

from kernelproof.errors import InputError, warn
from kernelproof.files.cells import Cells, parse_cells
from kernelproof.files.columns import Column, columns_of
from kernelproof.files.grid import Grid, find_grid
from kernelproof.files.labels import as_categories, warn_of_spellings
from kernelproof.files.layout import Dataset, Layout
from kernelproof.files.libsvm import is_libsvm, read_libsvm
from kernelproof.files.matching import by_name, by_position, position_of, row_names
from kernelproof.files.missing import describe_gaps
from kernelproof.files.source import decoded, read_bytes
from kernelproof.files.workbook import is_workbook

Missing = Literal["impute", "drop"]

MAX_CATEGORIES = 1000
_FEW_CATEGORIES, _FEW_ROWS = 20, 5
_ADVICE = "; correct it, leave the column out with --ignore, or encode it with --categorical"


def read_training(
    path: str | os.PathLike[str],
    label: str | None = None,
    ignore: Sequence[str] = (),
    has_header: bool | None = None,
    categorical: Sequence[str] = (),
    sheet: str | None = None,
    *,
    missing: Missing = "drop",
) -> Dataset:
    """`label`, `ignore` and `categorical` are names of columns, or their numbers from 1.

    A row without a label is left out. One that lacks a feature is too if `missing` is "drop";
    with "impute" it stays, with NaN for a number and "" for a category.
    """
    name, content = str(path), _content(path, sheet)
    if isinstance(content, str):
        if label is not None or ignore or categorical:
            raise InputError(
                f"{name} is a LIBSVM file, so --label, --ignore and --categorical do not apply"
            )
        return read_libsvm(content, name, None)
    named = [label] if label and not label.isdecimal() and not label.startswith("-") else []
    grid = find_grid(content, name, has_header, named)
    target = grid.width - 1 if label is None else position_of(grid, label)
    unused = {target, *(position_of(grid, column) for column in ignore), *row_names(grid)}
    forced = {position_of(grid, column) for column in categorical}
    columns = columns_of(grid)
    if label is None and 2 * columns[target].texts().count("") > len(grid.rows):
        raise InputError(
            f"{name}: {columns[target].title} comes last but has no value in most rows; "
            "choose the column of labels with --label"
        )
    features = [
        column
        for column in columns
        if column.position not in unused and (column.position in forced or _is_useful(column))
    ]
    if not features:
        raise InputError(f"{name} needs a column of labels and at least one column of features")
    header = grid.header
    layout = Layout(
        width=len(features),
        names=tuple(header[column.position] for column in features) if header else None,
        label_name=header[target] if header else None,
        cells=grid.width,
        positions=tuple(column.position for column in features),
        label_position=target,
        categories={i: () for i, c in enumerate(features) if c.position in forced or c.holds_text},
    )
    data = _dataset(grid, features, columns[target], layout, missing, _ADVICE)
    categories = {i: tuple(sorted(set(data.rows[:, i]) - {""})) for i in layout.categories}
    for index, values in categories.items():
        warn_of_spellings(values, f"{name}, {features[index].title}", "categories")
    return replace(data, layout=replace(layout, categories=categories))


def read_like(
    path: str | os.PathLike[str],
    layout: Layout,
    has_header: bool | None = None,
    sheet: str | None = None,
    *,
    labelled: bool = True,
    missing: Missing = "drop",
) -> Dataset:
    """Read more rows for a model. Columns match by name where both files have names.

    Unless the rows are to be `labelled`, any labels are passed over.
    """
    name, content = str(path), _content(path, sheet)
    if isinstance(content, str):
        if layout.categories:
            raise InputError(f"{name} is a LIBSVM file, but the model takes columns of text")
        return read_libsvm(content, name, layout, labelled)
    categories = set(chain.from_iterable(layout.categories.values()))
    grid = find_grid(content, name, has_header, layout.names or (), categories)
    if grid.header and layout.names:
        positions: Sequence[int] = by_name(grid, layout.names)
        target = next(iter(grid.find(layout.label_name) if layout.label_name else []), None)
    else:
        positions, target = by_position(grid, layout)
    columns = columns_of(grid)
    features = [columns[position] for position in positions]
    labels = columns[target] if labelled and target is not None else None
    data = _dataset(grid, features, labels, layout, missing)
    for index, known in layout.categories.items():
        _warn_of_strangers(data, data.rows[:, index], {*known, ""}, features[index].title)
    return data


def _content(path: str | os.PathLike[str], sheet: str | None) -> Cells | str:
    """The text of a LIBSVM file, or the cells of any other."""
    data, name = read_bytes(path), str(path)
    if sheet is None and not is_workbook(data) and is_libsvm(text := decoded(data, name)):
        return text
    return parse_cells(data, name, sheet)


def _is_useful(column: Column) -> bool:
    """A column of remarks would cost most of the rows, and one of names can only be memorised."""
    rows = len(column.cells)
    if column.holds_text:
        texts = column.texts()
        present, distinct = rows - texts.count(""), len(set(texts) - {""})
    else:
        present, distinct = int(np.isfinite(column.numbers(_ADVICE)).sum()), 0
    most = min(max(_FEW_CATEGORIES, present / 2), MAX_CATEGORIES)
    if 2 * present < rows:
        cause = f"it has no value in {rows - present:,} of {rows:,} rows"
    elif distinct == present > _FEW_ROWS or distinct > most:
        cause = (
            f"it holds {distinct:,} different texts, such as {max(texts)[:40]!r}; "
            "--categorical keeps it"
        )
    else:
        return True
    warn(f"{column.grid.name}: {column.title} is left out, since {cause}")
    return False


def _dataset(
    grid: Grid,
    features: Sequence[Column],
    target: Column | None,
    layout: Layout,
    missing: Missing,
    advice: str = "",
) -> Dataset:
    rows = np.empty((len(grid.rows), layout.width), object if layout.categories else float)
    gaps = {}
    for index, column in enumerate(features):
        if index in layout.categories:
            known = set(layout.categories[index])
            rows[:, index] = as_categories(column.texts(known), known)
            gaps[column.title] = rows[:, index] == ""
        else:
            rows[:, index] = numbers = column.numbers(advice)
            gaps[column.title] = np.isnan(numbers) | gaps.get(column.title, False)
    if missing == "impute":
        gaps = {"": np.zeros(len(rows), bool)}
    labels = None
    if target is not None:
        labels = target.texts()
        gaps[target.title] = np.array(labels, object) == ""
    complete = ~np.logical_or.reduce(list(gaps.values()))
    incomplete = tuple(compress(grid.lines, ~complete))
    if incomplete:
        counts = {title: int(gap.sum()) for title, gap in gaps.items() if gap.any()}
        _report_gaps(grid, incomplete, counts, is_labelled=target is not None)
    labels = None if labels is None else list(compress(labels, complete))
    lines = list(compress(grid.lines, complete))
    return Dataset(grid.name, rows[complete], labels, lines, layout, incomplete)


def _report_gaps(
    grid: Grid, lines: Sequence[int], counts: Mapping[str, int], is_labelled: bool
) -> None:
    places = describe_gaps(lines, counts)
    if is_labelled and len(lines) == len(grid.rows):
        raise InputError(f"{grid.name}: every row has a missing value: {places}")
    fate = "are left out" if is_labelled else "get no label"
    warn(
        f"{grid.name}: {len(lines):,} of {len(grid.rows):,} rows have a missing value and "
        f"{fate}: {places}"
    )


def _warn_of_strangers(
    data: Dataset, values: Sequence[str], known: Collection[str], title: str
) -> None:
    if strangers := [row for row, value in enumerate(values) if value not in known]:
        warn(
            f"{data.name}, {title}: {len(strangers):,} row(s) have a category that the model never "
            f"saw, such as {values[strangers[0]][:40]!r} on line {data.lines[strangers[0]]}; "
            "it counts as none of the known ones"
        )
