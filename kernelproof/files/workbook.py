"""One sheet of an xlsx workbook, as rows of texts."""

import datetime
import io
import warnings
import zipfile
from contextlib import closing
from typing import Any

from kernelproof.errors import InputError, KernelproofWarning

MAX_UNPACKED_BYTES = 2**28
MAX_SHEET_CELLS = 10_000_000
_MAX_ROWS = 2**20  # as in Excel
_MAX_PART_BYTES = 2**25  # of the styles, shared texts and other parts that are loaded whole

Rows = dict[int, list[str]]


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_sheet(data: bytes, name: str, sheet: str | None = None) -> Rows:
    """The rows that hold anything, by their numbers from 1. A formula gives its saved value.

    With no `sheet` named, this reads the first visible one that holds a number.
    """
    import openpyxl  # slow to import

    try:
        _require_modest(data, name)
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            with closing(book):
                sheets = _candidates(book.worksheets, name, sheet)
                title, rows = _first_with_numbers(sheets, name)
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever a damaged part makes it raise
        raise InputError(
            f"{name} is a damaged workbook, or another kind of archive; save it as xlsx or CSV"
        ) from None
    if len(sheets) > 1:
        message = f"{name} has {len(sheets)} sheets; reading {title!r}"
        warnings.warn(message, KernelproofWarning, stacklevel=2)
    return rows


def _require_modest(data: bytes, name: str) -> None:
    """Goes by the declared sizes, since `zipfile` never unpacks a part beyond its own."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
    others = (part for part in parts if not part.filename.startswith(("xl/worksheets", "xl/media")))
    for group, limit in (parts, MAX_UNPACKED_BYTES), (others, _MAX_PART_BYTES):
        if sum(part.file_size for part in group) > limit:
            raise InputError(
                f"{name} unpacks to more than the limit of {limit // 2**20} MiB; save it as CSV"
            )


def _candidates(sheets: list[Any], name: str, wanted: str | None) -> list[Any]:
    if wanted is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if named := [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]:
        return named[:1]
    titles = ", ".join(repr(sheet.title) for sheet in sheets[:12])
    raise InputError(f"{name} has no sheet {wanted!r}; it has {titles}")


def _first_with_numbers(sheets: list[Any], name: str) -> tuple[str, Rows]:
    """Numbers may all be stored as text, so failing that, the sheet with the most rows."""
    fullest: tuple[str, Rows] = "", {}
    cells = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs declare the wrong ones
        rows, has_number = {}, False
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells += len(values) or 1
            if cells > MAX_SHEET_CELLS or number > _MAX_ROWS:
                raise InputError(
                    f"{name} spans more than the limit of {MAX_SHEET_CELLS:,} cells or "
                    f"{_MAX_ROWS:,} rows; save it as CSV"
                )
            if any(row := list(map(_text, values))):
                rows[number] = row
                has_number = has_number or any(type(value) in (int, float) for value in values)
        if has_number and len(rows) > 1:
            return sheet.title, rows
        if len(rows) > len(fullest[1]):
            fullest = sheet.title, rows
    return fullest


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).strip()
