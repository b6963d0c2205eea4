"""The one path from a file's bytes to a sheet. The content shows the format, never the name."""

from collections.abc import Iterator
from dataclasses import replace

from kernelproof.errors import InputError
from kernelproof.files.declared import arff_rows, is_arff, parquet_rows
from kernelproof.files.delimited import delimited_rows
from kernelproof.files.numerals import Numerals, numerals_of
from kernelproof.files.sheet import Row, Sheet
from kernelproof.files.source import Source
from kernelproof.files.workbook import workbook_rows

MAX_CELLS = 50_000_000
MAX_LINES = 10_000_000
_WORKBOOK, _OLD_WORKBOOK, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"


def is_workbook(source: Source) -> bool:
    return source.head.startswith(_WORKBOOK)


def is_text(source: Source) -> bool:
    """Whether it is text that does not declare its format."""
    return not (source.head.startswith((_WORKBOOK, _OLD_WORKBOOK, _PARQUET)) or is_arff(source))


def refuse_part(source: Source) -> None:
    if source.reading.part is not None and not is_workbook(source):
        raise InputError(f"this is not a workbook, so it has no sheet {source.reading.part!r}")


def sheets(source: Source, batch: int | None = None, row_cost: int = 0) -> Iterator[Sheet]:
    """The whole file as one sheet, or else a sheet for each `batch` of about so many cells."""
    sheet, count = Sheet(source), 0
    for row in _rows(sheet):
        if batch and count + row_cost * len(sheet.rows) > batch and sheet.rows[-1].cells:
            yield _with_numerals(sheet)
            sheet, count, source.held = replace(sheet, rows=[]), 0, 0
        sheet.rows.append(row)
        count += len(row.cells) or 1
        if count > MAX_CELLS or len(sheet.rows) > MAX_LINES:
            raise InputError(f"it is beyond the limit of {MAX_CELLS:,} cells or {MAX_LINES:,} rows")
    yield _with_numerals(sheet)


def _rows(sheet: Sheet) -> Iterator[Row]:
    head = sheet.source.head
    if head.startswith(_OLD_WORKBOOK):
        raise InputError("this is an old or encrypted workbook; save it as xlsx or CSV")
    if head.startswith(_WORKBOOK):
        return workbook_rows(sheet)
    if head.startswith(_PARQUET):
        return parquet_rows(sheet)
    return arff_rows(sheet) if is_arff(sheet.source) else delimited_rows(sheet)


def _with_numerals(sheet: Sheet) -> Sheet:
    if mark := sheet.source.reading.decimal:
        sheet.numerals = Numerals(mark)
    elif sheet.numerals.basis == "presumed":
        sheet.numerals = numerals_of([row.cells for row in sheet.rows], sheet.delimiter)
    return sheet
