"""Delimited text or a workbook as rows of cells, however a program or a person saved it."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from kernelproof.errors import InputError
from kernelproof.files.source import decoded, read_bytes
from kernelproof.files.workbook import is_workbook, read_sheet
from kernelproof.formula.caching import cached_property

MAX_CELLS = 50_000_000
MAX_LINES = 10_000_000
_SAMPLE_LINES = 60
_SAMPLE_WIDTH = 2000
_PLAIN = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_COMMA_DECIMAL = re.compile(r"[+-]?([0-9]*|[1-9][0-9]{0,2}(\.[0-9]{3})+),[0-9]+([eE][+-]?[0-9]+)?")
_COMMA_GROUPS = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_POINT_GROUPS = re.compile(r"[+-]?[1-9][0-9]{0,2}(\.[0-9]{3})+")
_SPACED_GROUPS = re.compile(r"[+-]?[1-9][0-9]{0,2}([\u00a0\u202f'’][0-9]{3})+([.,][0-9]*)?")
_SPREADSHEET_ERROR = re.compile(r"\s*#(N/A|[A-Z/0]+[!?])")
# A spreadsheet would run such a cell as a formula.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![0-9.]*([eE][+-]?[0-9]+)?\Z|[-.]*\Z)")
_MINUS = str.maketrans("−–", "--")
_NUMBER_CHARACTERS = b"0123456789+-.eE\0"
_SPACES = " \t\x0b\x0c\x1c\x1d\x1e\x1f"  # all that `str.strip` finds in a line of ASCII
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')


@dataclass(frozen=True)
class Cells:
    """The stripped cells of each row that has any, and the line on which each row starts."""

    rows: list[list[str]]
    lines: list[int]
    delimiter: str = ","

    def number_text(self, cell: str) -> str | None:
        """A cell's number as plain decimal text, with its digits as written.

        None if it is not a number, or is one such as 1,234 that the file leaves ambiguous.

        >>> Cells([["−0,50"]], [1], ";").number_text("−0,50")
        '-0.50'
        """
        text = cell if cell.isascii() else cell.translate(_MINUS)
        if _PLAIN.fullmatch(text):
            return None if _POINT_GROUPS.fullmatch(text) and self.decimal_mark == "," else text
        if _SPACED_GROUPS.fullmatch(text):
            return re.sub(r"[^-+0-9.]", "", text.replace(",", "."))
        if _COMMA_DECIMAL.fullmatch(text) and self.decimal_mark == ",":
            return text.replace(".", "").replace(",", ".")
        if _COMMA_GROUPS.fullmatch(text) and self.decimal_mark == ".":
            return text.replace(",", "")
        return None

    def plain_numbers(self, row: Sequence[str]) -> tuple[Sequence[str], list[float]] | None:
        """The `number_text` of every cell, and its float. Many times faster than cell by cell.

        None if any cell needs a closer look.
        """
        joined = "\0".join(row)
        plain = joined if joined.isascii() else joined.translate(_MINUS)
        if self.decimal_mark == ",":
            if "." in plain or ",\0" in plain + "\0" or ",e" in plain.lower():
                return None
            plain = plain.replace(",", ".")
        if not plain.isascii() or plain.encode().translate(None, _NUMBER_CHARACTERS):
            return None
        texts = row if plain == joined else plain.split("\0")
        try:
            return texts, list(map(float, texts))
        except ValueError:
            return None

    @cached_property
    def decimal_mark(self) -> str | None:
        """A point or a comma, going by the numbers that can be read in only one way."""
        if not any("," in "".join(row) for row in self.rows):
            return "."
        if any(
            _COMMA_DECIMAL.fullmatch(t) and not _COMMA_GROUPS.fullmatch(t) for t in self._with(",")
        ):
            return ","
        texts = self._with(".")
        ungrouped = (t.replace(",", "") if _COMMA_GROUPS.fullmatch(t) else t for t in texts)
        if any(
            "." in t and _PLAIN.fullmatch(t) and not _POINT_GROUPS.fullmatch(t) for t in ungrouped
        ):
            return "."
        # Spreadsheets write semicolons exactly where the comma is the decimal mark.
        has_decimals = any(map(_COMMA_DECIMAL.fullmatch, self._with(",")))
        return "," if self.delimiter == ";" and has_decimals else None

    def _with(self, mark: str) -> Iterator[str]:
        return (cell.translate(_MINUS) for cell in chain.from_iterable(self.rows) if mark in cell)


def read_cells(path: str | os.PathLike[str], sheet: str | None = None) -> Cells:
    """Read an xlsx workbook, or cells separated by commas, semicolons, tabs, bars or spaces."""
    return parse_cells(read_bytes(path), str(path), sheet)


def parse_cells(data: bytes, name: str, sheet: str | None = None) -> Cells:
    """Like `read_cells`, for the bytes of the file called `name`."""
    if not is_workbook(data):
        if sheet is not None:
            raise InputError(f"{name} is not a workbook, so it has no sheet {sheet!r}")
        return split_cells(decoded(data, name), name)
    found = read_sheet(data, name, sheet)
    width = max(map(len, found.values()), default=0)
    _require_few(len(found) * width, name)
    rows = {n: row + [""] * (width - len(row)) for n, row in found.items() if not _is_comment(row)}
    if not rows:
        raise InputError(f"{name} has no data")
    return Cells(list(rows.values()), list(rows))


def split_cells(text: str, name: str) -> Cells:
    """Like `read_cells`, for the text of the file called `name`."""
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{name} has more than the limit of {MAX_LINES:,} lines")
    _require_few(max(map(text.count, "\t,;|")), name)
    lines = [line + "\n" for line in text.removesuffix("\n").split("\n")]
    if re.fullmatch(r"sep=.\s*", lines[0]):  # Excel's note of the delimiter
        lines[0] = "\n"
    delimiter = _delimiter(lines)
    kept = _without_comments(lines, delimiter)
    rows, starts, count = [], [], 0
    for start, row in _rows(kept, delimiter, name) if '"' in text else _bare_rows(kept, delimiter):
        _require_few(count := count + len(row), name)
        if any(row):
            rows.append(row)
            starts.append(start)
    if not rows:
        raise InputError(f"{name} has no data")
    return Cells(rows, starts, delimiter)


def as_text_cell(text: str) -> str:
    """What to write so that a spreadsheet shows `text`, and does not run it."""
    return "'" + text if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _require_few(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"{name} has more than the limit of {MAX_CELLS:,} cells")


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("#") and not any(row[1:]) and not _SPREADSHEET_ERROR.match(row[0])


def _delimiter(lines: list[str]) -> str:
    """The first that splits most lines. Commas come late, since they may be decimal marks."""
    content = (line for line in map(str.strip, lines) if line.strip(" \t,;"))
    sample = list(islice((line for line in content if line[0] != "#"), _SAMPLE_LINES))
    unquoted = [re.sub(r'"[^"]*"', "q", line)[:_SAMPLE_WIDTH] for line in sample]
    votes = Counter(map(_line_delimiter, reversed(unquoted)))
    del votes[None]
    return next((mark for mark, _ in votes.most_common() if mark), ",")


def _line_delimiter(line: str) -> str | None:
    words = line.translate(_MINUS).split(" ")
    numbers = [word for word in words if _COMMA_DECIMAL.fullmatch(word) or _PLAIN.fullmatch(word)]
    if len(numbers) > 1 and not re.search("[\t;|,]", "".join(set(words) - set(numbers))):
        return " "
    # A tab beside a comma or a semicolon only lines the columns up.
    tight = re.sub(r"\s*([,;])\s*", r"\1", line)
    return next((mark for mark in "\t;|, " if mark in tight), None)


def _without_comments(lines: list[str], delimiter: str) -> Iterator[str]:
    """Blank the comments, but keep a row that merely starts with a cell such as #N/A."""
    separators = None
    for line in lines:
        start = line.lstrip()[:2]
        is_like_a_row = not start[1:].isspace() and line.count(delimiter) == separators
        if start[:1] == "#" and not is_like_a_row and not _SPREADSHEET_ERROR.match(line):
            yield "\n"
        else:
            separators = line.count(delimiter) if start else separators
            yield line


def _bare_rows(lines: Iterator[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows of a file without quotes, which plain splitting finds faster."""
    spaces = _SPACES.replace(delimiter, "")
    for number, line in enumerate(lines, 1):
        row = (
            line.split(None, MAX_CELLS) if delimiter == " " else line.rstrip("\n").split(delimiter)
        )
        is_tight = delimiter == " " or line.isascii() and not any(map(line.__contains__, spaces))
        yield number, row if is_tight else list(map(str.strip, row))


def _rows(lines: Iterator[str], delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    if delimiter == " ":
        for number, line in enumerate(lines, 1):
            words = _WORD.findall(line)
            yield number, [bare or quoted.replace('""', '"').strip() for quoted, bare in words]
        return
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            if reader.line_num > start and any(cell.endswith("\n") for cell in row[-1:]):
                raise csv.Error
            yield start, list(map(str.strip, row))
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(f"{name}, line {start}: a quote is never closed") from None
