"""Read more rows for a model: all at once to score it on, or in batches to predict."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from kernelproof.errors import InputError
from kernelproof.files.columns import columns_of
from kernelproof.files.datasets import Missing, dataset_of, report_gaps, unused_columns
from kernelproof.files.formats import refuse_part, sheets
from kernelproof.files.grid import Grid, find_grid
from kernelproof.files.layout import Dataset, Layout
from kernelproof.files.libsvm import is_libsvm, read_libsvm
from kernelproof.files.numerals import is_word
from kernelproof.files.sheet import TOTAL, Row
from kernelproof.files.source import Location, Reading, opened

BATCH_CELLS = 300_000


def read_like(
    path: Location,
    layout: Layout,
    reading: Reading | None = None,
    missing: Missing = "drop",
    in_batches: bool = False,
    needs_labels: bool = True,
) -> Iterator[Dataset]:
    """One data set, which is tidied as a training file is, or else several `in_batches`.

    In batches, each row under the header is among `lines` or `incomplete`. A row without a label
    is left out only if the caller `needs_labels`.
    """
    batch = BATCH_CELLS if in_batches else None
    with opened(path, reading) as source:
        refuse_part(source)
        if is_libsvm(source):
            yield from read_libsvm(source, layout, batch, needs_labels)
            return
        parts = sheets(source, batch, layout.row_cost)
        known = set(chain.from_iterable(layout.categories.values()))
        grid = find_grid(next(parts), layout.names or (), known)
        grid = grid if in_batches else grid.tidied()
        positions, target = _matching(grid, layout)
        numeric = [place for i, place in enumerate(positions) if i not in layout.categories]
        gaps, count, incomplete = Counter[str](), 0, list[int]()
        strangers: dict[str, list[int]] = defaultdict(list)
        examples: dict[str, str] = {}
        for part in chain([grid], (replace(grid, sheet=s, rows=s.rows) for s in parts)):
            # In a file of one column, an empty cell is a blank line.
            last = next((row.line for row in part.rows[::-1] if row.cells), 0)
            rows = [row for row in part.rows if row.cells or (grid.width == 1 and row.line < last)]
            void = {r.line for r in rows if in_batches and _is_void(r, grid.width, numeric)}
            gaps["rows that are empty or only text"] += len(void)
            columns = columns_of(part := part.with_rows([r for r in rows if r.line not in void]))
            features = [columns[position] for position in positions]
            labels = None if target is None else columns[target]
            data = dataset_of(
                part, features, labels, layout, missing, gaps, needs_labels=needs_labels
            )
            for index, values in layout.categories.items():
                usual, title = {*values, ""}, features[index].title
                for line, value in zip(data.lines, data.rows[:, index], strict=True):
                    if value not in usual:
                        strangers[title].append(line)
                        examples.setdefault(title, value)
            count += len(rows)
            incomplete += (lines := sorted(void.union(data.incomplete)))
            yield replace(data, incomplete=tuple(lines))
        if not count:
            raise InputError("it has no rows of data")
        report_gaps(source, incomplete, count, gaps, is_labelled=not in_batches)
        for title, lines in strangers.items():
            source.warn(
                f"in {title}, {len(lines):,} row(s) have a category that the model never saw, such "
                f"as {examples[title][:40]!r} on line {lines[0]}; it counts as none of the others"
            )


def _is_void(row: Row, width: int, numeric: Sequence[int]) -> bool:
    """Whether it is empty, or a note, a row of units or totals, with nothing to predict from."""
    cells = row.cells
    if numeric and len(cells) >= width and cells[numeric[0]].lstrip("-")[:1].isdecimal():
        return False
    values = [cells[i] for i in numeric if i < len(cells)]
    if any(re.match(r"\W*\d", value) for value in values):
        return bool(TOTAL.fullmatch(values[0]))
    return not any(cells) or len(cells) < width or any(map(is_word, values))


def _matching(grid: Grid, layout: Layout) -> tuple[Sequence[int], int | None]:
    """The columns of the features and of the label: by name, if both files have names."""
    if grid.header and (names := layout.names):
        found, wanted = {name: grid.find(name) for name in names}, Counter(names)
        for name, places in found.items():
            if len(places) != wanted[name]:
                count = f"{len(places)} column(s)" if places else "no column"
                raise InputError(f"it has {count} named {name!r}; the model needs {wanted[name]}")
        labels = grid.find(layout.label_name) if layout.label_name else []
        return [found[name].pop(0) for name in names], next(iter(labels), None)
    unused = unused_columns(grid) if grid.width not in (layout.cells, layout.width) else []
    present = [i for i in range(grid.width) if i not in unused]
    if len(present) == layout.width:
        return present, None
    if layout.positions is not None:
        label = layout.label_position
        if len(present) == layout.cells:
            return [present[i] for i in layout.positions], None if label is None else present[label]
        if len(present) + 1 == layout.cells and label is not None:
            return [present[i - (i > label)] for i in layout.positions], None
    # Nothing says at which end a label is, and a guess would shift every column.
    advice = "; if one is the label, remove it" * (len(present) == layout.width + 1)
    raise InputError(f"it has {len(present)} column(s), but the model takes {layout.width}{advice}")
