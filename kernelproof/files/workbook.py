"""One sheet of an xlsx workbook, as rows of texts."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from kernelproof.errors import InputError
from kernelproof.files.sheet import Row, Sheet

MAX_UNPACKED_BYTES = 2**28
MAX_SHEET_CELLS = 10_000_000
_MAX_ROWS = 2**20  # as in Excel
_MAX_PART_BYTES = 2**25  # of the styles, shared texts and other parts that are loaded whole

Values = dict[int, tuple[Any, ...]]


def workbook_rows(sheet: Sheet) -> Iterator[Row]:
    """Of the first visible sheet with a number, unless one is named. Formulas give values."""
    import openpyxl  # slow to import

    file = io.BytesIO(b"".join(sheet.source.chunks()))
    try:
        _require_modest(file)
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                tabs = _candidates(book.worksheets, sheet.source.reading.part)
                title, rows = _first_with_numbers(tabs)
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever a damaged part makes it raise
        raise InputError("a damaged workbook, or another archive; save it as xlsx or CSV") from None
    if len(tabs) > 1:
        sheet.source.warn(f"it has {len(tabs)} sheets; reading {title!r}")
    if not any(type(value) is float for values in rows.values() for value in values):
        sheet.delimiter = "\t"  # any decimals were typed as text, which may leave their mark open
    width = max(map(len, rows.values()), default=0)
    sheet.source.skipped |= dict.fromkeys(range(1, top := min(rows, default=1)), "blank")
    for number in range(top, max(rows, default=0) + 1):
        values = rows.get(number, ())
        row = Row(number, [*map(_text, values), *[""] * (width - len(values))])
        if row.cells[0].startswith("# ") and width > 1 and not any(row.cells[1:]):
            sheet.skip([row], "comments")
        else:
            yield row


def _require_modest(file: io.BytesIO) -> None:
    """Goes by the declared sizes, since `zipfile` never unpacks a part beyond its own."""
    parts = zipfile.ZipFile(file).infolist()
    others = (part for part in parts if not part.filename.startswith(("xl/worksheets", "xl/media")))
    for group, limit in (parts, MAX_UNPACKED_BYTES), (others, _MAX_PART_BYTES):
        if sum(part.file_size for part in group) > limit:
            raise InputError(f"it unpacks beyond the limit of {limit // 2**20} MiB; save it as CSV")


def _candidates(tabs: list[Any], wanted: str | None) -> list[Any]:
    if wanted is None:
        return [tab for tab in tabs if tab.sheet_state == "visible"]
    if named := [tab for tab in tabs if tab.title.casefold() == wanted.casefold()]:
        return named[:1]
    titles = ", ".join(repr(tab.title) for tab in tabs[:12])
    raise InputError(f"there is no sheet {wanted!r}; it has {titles}")


def _first_with_numbers(tabs: list[Any]) -> tuple[str, Values]:
    """Numbers may all be stored as text, so failing that, the sheet with the most rows."""
    seen: dict[str, Values] = {}
    cells = 0
    for tab in tabs:
        tab.reset_dimensions()  # some programs declare the wrong ones
        rows = seen[tab.title] = {}
        for number, values in enumerate(tab.iter_rows(values_only=True), 1):
            cells += len(values) or 1
            if cells > MAX_SHEET_CELLS or number > _MAX_ROWS:
                raise InputError(f"it spans more than the limit of {MAX_SHEET_CELLS:,} cells")
            if any(map(_text, values)):
                rows[number] = values
        if len(rows) > 1 and any(type(v) in (int, float) for row in rows.values() for v in row):
            return tab.title, rows
    return max(seen.items(), key=lambda item: len(item[1]))


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value).strip()
