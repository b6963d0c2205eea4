"""Read a table from delimited text, a workbook, or a NumPy or MATLAB file, and write one."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.files.arrays import is_npy, npy_bytes, read_npy
from kernelproof.files.atomic import write_atomically
from kernelproof.files.cells import as_text_cell, from_text_cell, parse_cells
from kernelproof.files.matlab import is_matlab, read_matlab
from kernelproof.files.source import read_bytes
from kernelproof.files.table_rows import Entries, Labels, Sheet
from kernelproof.files.table_square import Square
from kernelproof.files.table_triangle import find_triangle
from kernelproof.formula.numbers import read_number
from kernelproof.tables.limits import within_memory
from kernelproof.tables.repair import Repair

Side = Literal["lower", "upper"]

_UNWRITTEN = (".xlsx", ".xls", ".mat", ".npz")


@within_memory()
def read_table(
    path: str | os.PathLike[str],
    labelled: bool = False,
    *,
    part: str | None = None,
    triangle: Side | None = None,
    diagonal: str | None = None,
) -> tuple[Entries | NDArray[Any], Labels]:
    """The entries, with the columns in the order of the rows, and any labels.

    Entries from text and workbooks are exact texts. `labelled` says that the first row and column
    are labels, whatever they look like. `part` names a sheet or a variable. `triangle` keeps that
    side of the diagonal and mirrors it. `diagonal` stands for diagonal entries that are left out.
    """
    if diagonal is not None:
        read_number(diagonal)
    data = read_bytes(path)
    entries: Entries | NDArray[Any]
    if is_npy(data) or is_matlab(data):
        if part is not None and is_npy(data):
            raise InputError(f"{path} holds one array, so there is no {part!r} to choose")
        with _naming(path):
            entries, labels = read_npy(data) if is_npy(data) else read_matlab(data, part), None
    else:
        sheet = Sheet(parse_cells(data, str(path), part))
        with _naming(path):
            entries, labels = _from_sheet(sheet, labelled, triangle, diagonal)
    if triangle is not None and len(entries) == len(entries[0]):
        array = np.asarray(entries, dtype=object if isinstance(entries, list) else None)
        is_kept = np.tri(len(array), dtype=bool)
        entries = np.where(is_kept if triangle == "lower" else is_kept.T, array, array.T)
    return entries, labels and list(map(from_text_cell, labels))


def require_writable_format(path: Path) -> None:
    if path.suffix.lower() in _UNWRITTEN:
        raise InputError(f"a repair is written as .csv, .tsv or .npy, not as {path.suffix}")


def write_repair(path: Path, repair: Repair) -> None:
    """Floats are written as the shortest decimals that give them back."""
    if path.suffix.lower() == ".npy":
        if repair.labels:
            message = f"{path} holds no labels; its rows are in the order of the table's"
            warnings.warn(message, KernelproofWarning, stacklevel=2)
        write_atomically(path, npy_bytes(repair.matrix))
        return
    exact = repair.original.exact
    entries = (repair.matrix if repair.was_needed or exact is None else exact).tolist()
    delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
    rows = [delimiter.join(map(str, row)) for row in entries]
    if repair.labels:
        names = [_label_cell(label or f"item {i}") for i, label in enumerate(repair.labels, 1)]
        # The word in the corner shows that these are labels, even if they look like entries.
        header = delimiter.join(["label", *names])
        rows = [header, *(name + delimiter + row for name, row in zip(names, rows, strict=True))]
    write_atomically(path, "\n".join(rows) + "\n")


def _label_cell(label: str) -> str:
    text = as_text_cell(" ".join(label.splitlines()))
    return text if re.fullmatch(r"[\w.-]+", text) else '"' + text.replace('"', '""') + '"'


def _from_sheet(
    sheet: Sheet, labelled: bool, side: Side | None, diagonal: str | None
) -> tuple[Entries, Labels]:
    if (triangle := find_triangle(sheet, labelled)) is None:
        return Square(sheet, labelled, diagonal).read()
    return triangle.read(diagonal, is_declared=side is not None)


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
