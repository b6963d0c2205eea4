"""Cells between commas, semicolons, tabs, bars or spaces, as programs and people save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from kernelproof.errors import InputError
from kernelproof.files.numerals import SPREADSHEET_ERROR, is_number, is_word
from kernelproof.files.sheet import Row, Sheet

_SAMPLE_LINES = 30
_SAMPLE_WIDTH = 2000
# A comment, Excel's note of the delimiter, or a fence or rule of Markdown.
_MARKED = re.compile(r"\s*(?:[#%]|sep=.\s*$|```|(?=[-=|:+ ]+$).*[-=]{3})")
_KNITTED = re.compile(r"^#[#>](?!\S)")  # before each line of R's output in a report
_SPACES = " \t\x0b\x0c\x1c\x1d\x1e\x1f"  # all that `str.strip` finds in a line of ASCII
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_ONE_CELL = re.compile(r'"[^"]*"|\[,[0-9]+\]|\[[0-9]+,\]')  # R prints [,1] and [1,]


def delimited_rows(sheet: Sheet) -> Iterator[Row]:
    """A line that starts as a comment does is still a row if it fits the table."""
    content = [line for line in sheet.source.opening if line.strip(" \t,;")]
    quoted = 2 if content and all(map(_KNITTED.match, content)) else 0
    content = [line[quoted:] for line in content if line[quoted:].strip()]
    unmarked = [line for line in content if not _MARKED.match(line)]
    sample = unmarked if unmarked[1:] or any(map(_line_delimiter, unmarked)) else content[-1:]
    sample = sample[:: -max(1, len(sample) // _SAMPLE_LINES)]
    votes = Counter(filter(None, map(_line_delimiter, sample)))
    sheet.delimiter = delimiter = max(votes, key=votes.__getitem__, default=",")
    examples = [_split_alone(line, delimiter) for line in sample]
    lengths = Counter(map(len, examples))
    usual = max(examples, key=lambda cells: (lengths[len(cells)], len(cells)), default=[])

    lines = sheet.source.lines()
    lines = ((number, _KNITTED.sub("", line)) for number, line in lines) if quoted else lines
    comment, is_first, following = None, True, (text for _, text in lines)
    for number, line in lines:
        if _MARKED.match(line) and not _fits(
            cells := _split_alone(line, delimiter), usual, delimiter
        ):
            sheet.skip([comment := Row(number, cells)], "comments")
            continue
        try:
            row = Row(number, _split(line, delimiter, following))
        except csv.Error:
            raise InputError(f"line {number}: a quote is never closed") from None
        if is_first and row.cells:
            sheet.heading = comment if comment and comment.line == number - 1 else None
            is_first = False
        yield row


def _line_delimiter(line: str) -> str | None:
    """Commas come late, since they may be decimal marks."""
    line = _ONE_CELL.sub("q", line.strip()[:_SAMPLE_WIDTH])
    words = line.split(" ")
    others = [word for word in words if not is_number(word)]
    if len(words) - len(others) > 1 and not re.search("[\t;|,]", "".join(others)):
        return " "
    # A tab beside a comma or a semicolon only lines the columns up.
    tight = re.sub(r"\s*([,;])\s*", r"\1", line)
    return next((mark for mark in "\t;|, " if mark in tight), None)


def _fits(cells: list[str], usual: list[str], delimiter: str) -> bool:
    """Whether a marked line has as many cells as a usual row, and no words for its numbers."""
    if not cells or cells[0][:1] not in ("#", "%"):
        return False
    if SPREADSHEET_ERROR.fullmatch(cells[0]):
        return True
    if len(cells) != len(usual) or any(
        is_number(other) and is_word(cell) for cell, other in zip(cells[1:], usual[1:], strict=True)
    ):
        return False
    if re.match(r".[^\s#%]", cells[0]):
        return len(cells) > 1 or not is_number(usual[0])
    is_apart = delimiter == " " and len(cells[0]) == 1
    return not (is_apart or is_number(usual[0])) and any(map(is_number, cells))


def _split_alone(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return _split(line, delimiter, ())
    return []


def _split(line: str, delimiter: str, following: Iterable[str]) -> list[str]:
    """A quoted cell may go on in the `following` lines."""
    if delimiter == " " and '"' in line:
        return [bare or quoted.replace('""', '"').strip() for quoted, bare in _WORD.findall(line)]
    if delimiter == " " or (delimiter not in line and not line.strip()):
        return line.split()
    if '"' not in line:
        # Searching a long line for spaces is quicker than stripping its cells.
        is_long = len(line) > _SAMPLE_WIDTH and line.isascii()
        if is_long and not any(map(line.__contains__, _SPACES.replace(delimiter, ""))):
            return line.split(delimiter)
        return list(map(str.strip, line.split(delimiter)))
    lines = (text + "\n" for text in chain([line], following))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    cells = next(reader)
    if reader.line_num > 1 and cells[-1].endswith("\n"):
        raise csv.Error
    return list(map(str.strip, cells))
