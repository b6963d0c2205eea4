"""Find columns in a file: those that the user names, and those that a model takes."""

import difflib
import warnings
from collections.abc import Sequence

from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.files.grid import Grid
from kernelproof.files.layout import Layout

_ROW_NUMBERS = ("", "Unnamed: 0")  # what pandas and R put above them


def position_of(grid: Grid, column: str) -> int:
    found = grid.find(column)
    if len(found) > 1:
        raise InputError(f"{grid.name} has {len(found)} columns named {column!r}; give a number")
    if found:
        return found[0]
    if column.isdecimal() and len(column) < 10 and 1 <= int(column) <= grid.width:
        return int(column) - 1
    choices = f"give a number from 1 to {grid.width}"
    if grid.header is None:
        raise InputError(f"{grid.name} has no header, and no column {column!r}; {choices}")
    close = difflib.get_close_matches(column, grid.header, 1)
    names = ", ".join(grid.header[:12]) + ", ..." * (grid.width > 12)
    hint = f"did you mean {close[0]!r}?" if close else f"{choices}, or one of {names}"
    raise InputError(f"{grid.name} has no column {column!r}; {hint}")


def row_names(grid: Grid) -> list[int]:
    """Columns that hold nothing, and a first one without a name, which numbers the rows."""
    unnamed = [i for i in range(grid.width) if not grid.header or not grid.header[i]]
    empty = [i for i in unnamed if not any(row[i] for row in grid.rows)]
    if grid.header and grid.header[0] in _ROW_NUMBERS and 0 not in empty:
        message = f"{grid.name}: the first column has no name, so it is left out as row names"
        warnings.warn(message, KernelproofWarning, stacklevel=3)
        return [0, *empty]
    return empty


def by_name(grid: Grid, names: Sequence[str]) -> list[int]:
    """Columns that share a name are taken in order."""
    positions: list[int] = []
    for number, name in enumerate(names):
        found, wanted = grid.find(name), names.count(name)
        if len(found) != wanted:
            count = f"{len(found)} column(s)" if found else "no column"
            raise InputError(
                f"{grid.name} has {count} named {name!r}, but the model needs {wanted}"
            )
        positions.append(found[names[:number].count(name)])
    return positions


def by_position(grid: Grid, layout: Layout) -> tuple[Sequence[int], int | None]:
    unused = row_names(grid) if grid.width not in (layout.cells, layout.width) else []
    present = [i for i in range(grid.width) if i not in unused]
    if len(present) == layout.width:
        return present, None
    if layout.positions is None or layout.label_position is None:
        if layout.names is None and len(present) == layout.width + 1:
            # Nothing says at which end the label is, and a guess would shift every column.
            raise InputError(
                f"{grid.name} has {len(present)} columns, but the model takes {layout.width}, "
                "and was not fitted on a file that shows which is the label; remove that column"
            )
    elif len(present) == layout.cells:
        return [present[i] for i in layout.positions], present[layout.label_position]
    elif len(present) + 1 == layout.cells:
        return [present[i - (i > layout.label_position)] for i in layout.positions], None
    raise InputError(
        f"{grid.name} has {len(present)} column(s), but the model takes {layout.width}"
    )
