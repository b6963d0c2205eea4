"""Write a repaired table, and cells that a spreadsheet shows as they are."""

import io
import re
from pathlib import Path

import numpy as np

from kernelproof.errors import InputError, warn
from kernelproof.files.atomic import write_atomically
from kernelproof.tables.repair import Repair

_UNWRITTEN = (".xlsx", ".xls", ".mat", ".npz", ".mtx", ".parquet", ".gz", ".bz2", ".xz")
# A spreadsheet would run such a cell as a formula.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![0-9.]*([eE][+-]?[0-9]+)?\Z|[-.]*\Z)")


def as_text_cell(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def require_writable_format(path: Path) -> None:
    if path.suffix.lower() in _UNWRITTEN:
        raise InputError(f"a repair is written as .csv, .tsv or .npy, not as {path.suffix}")


def write_repair(path: Path, repair: Repair) -> None:
    """Floats are written as the shortest decimals that give them back."""
    if path.suffix.lower() == ".npy":
        if repair.labels:
            warn(f"{path} holds no labels; its rows are in the order of the table's")
        np.save(file := io.BytesIO(), repair.matrix)
        write_atomically(path, file.getvalue())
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
