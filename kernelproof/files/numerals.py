"""What a cell holds: a number, however it is displayed, a missing value, or a word."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import tee, zip_longest

from kernelproof.formula.numbers import DECIMAL

PLAIN = re.compile(f"[+-]?{DECIMAL}")
SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")
_COMMA_DECIMAL = re.compile(r"[+-]?([0-9]*|[1-9][0-9]{0,2}(\.[0-9]{3})+),[0-9]+([eE][+-]?[0-9]+)?")
_COMMA_GROUPS = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_POINT_GROUPS = re.compile(r"[+-]?[1-9][0-9]{0,2}(\.[0-9]{3})+")
_SPACED_GROUPS = re.compile(r"[+-]?[1-9][0-9]{0,2}([\u00a0\u202f'’][0-9]{3})+([.,][0-9]*)?")
_OTHER_GROUPS = re.compile(r"[-+]?[0-9]+(,[0-9]{2})*([., ][0-9]{3})+([.,][0-9]+)?")
_FRACTION = re.compile(r"[-+]?[0-9]{1,999}/0*[1-9][0-9]{0,999}")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_UNIT = re.compile(r"([-+]?)(?:[$€£¥₹]\s?([-0-9.,].*)|([0-9.,][^eE]*?)\s?([$€£¥₹%]))")
_STARS = re.compile(r"(.*[.,][0-9]+) ?[*†‡]+")  # of significance
_TO_ASCII = str.maketrans("−–", "--") | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_LONGEST_DISPLAYED = 100
_BAND = 32  # rows that are searched for a mark at once
_AMONG_WORDS = frozenset(["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "<NA>", r"\N"])
# Any of these may be a category, but none is a number.
_AMONG_NUMBERS = {*map(str.lower, _AMONG_WORDS), "none", "missing", "unknown", "n.a."}
_AMONG_NUMBERS |= {".", "..", "-", "--", "–", "—"}


@dataclass(frozen=True)
class Numerals:
    """How a file writes numbers. `mark` is its decimal mark, or None if that is in doubt.

    `basis` says whether the user stated the mark, a number showed it, or it is only presumed.
    """

    mark: str | None = "."
    basis: str = "stated"

    def plain(self, cell: str) -> str | None:
        """Digits with any sign and separators, as plain decimal text. None for anything else."""
        text = cell if cell.isascii() else cell.translate(_TO_ASCII)
        if self.mark != "." and _POINT_GROUPS.fullmatch(text):
            return text.replace(".", "") if self.basis == "stated" else None
        if PLAIN.fullmatch(text):
            return text
        if _SPACED_GROUPS.fullmatch(text):
            return re.sub(r"[^-+0-9.]", "", text.replace(",", "."))
        if self.mark == "," and _COMMA_DECIMAL.fullmatch(text):
            return text.replace(".", "").replace(",", ".")
        return text.replace(",", "") if self.mark == "." and _COMMA_GROUPS.fullmatch(text) else None

    def with_points(self, cells: list[str]) -> list[str]:
        """The cells with any decimal commas as points, all at once. Blank if that is in doubt."""
        if self.mark == ".":
            return cells
        joined = "\0".join(cells)
        is_clear = self.mark == "," and not re.search(r"\.|,(?![0-9])", joined)
        return joined.replace(",", ".").split("\0") if is_clear else [""] * len(cells)

    def exact(self, cell: str) -> str | None:
        """Any number, as a decimal with the digits that were written, or as a fraction.

        >>> [Numerals().exact(cell) for cell in ("$1,200.50", "45%", "(3)", ".52**", "3 kg")]
        ['1200.50', '0.45', '-3', '.52', None]
        """
        if (text := self.plain(cell)) is not None:
            return text
        digits, is_percentage = _bare(cell)
        text = digits if _FRACTION.fullmatch(digits) and not is_percentage else self.plain(digits)
        return f"{Decimal(text + 'e-2'):f}" if text and is_percentage else text

    def value(self, cell: str) -> float | None:
        if (text := self.exact(cell)) is None:
            return None
        above, _, below = text.partition("/")
        return float(above) / float(below or 1)

    def fault(self, cell: str, otherwise: str = "is not a number") -> str:
        """Why a cell has no value, in words that follow the cell."""
        point, comma = Numerals(".").exact(cell), Numerals(",").exact(cell)
        if point and comma and point != comma:
            point, comma = (f"{float(text):.15g}" for text in (point, comma))
            return f"is ambiguous: {point} with --decimal point, or {comma} with --decimal comma"
        if is_number(cell):
            return "is ambiguous; use one decimal mark throughout, and no thousands separator"
        return otherwise


def numerals_of(rows: Sequence[Sequence[str]], delimiter: str) -> Numerals:
    """Goes by the numbers that can be read in only one way. Typed cells have no `delimiter`."""

    def having(mark: str) -> Iterator[str]:
        for start in range(0, len(rows), _BAND):
            if mark in "".join(map("".join, band := rows[start : start + _BAND])):
                yield from (_bare(cell)[0] for cell in set().union(*band) if mark in cell)

    commas, again = tee(having(","))
    if any(_COMMA_DECIMAL.fullmatch(t) and not _COMMA_GROUPS.fullmatch(t) for t in again):
        return Numerals(",", "shown")
    if any(Numerals().plain(t) and not _POINT_GROUPS.fullmatch(t) for t in having(".")):
        return Numerals(".", "shown")
    # Spreadsheets write semicolons exactly where the comma is the decimal mark.
    if any(map(_COMMA_GROUPS.fullmatch, commas)):
        return Numerals("," if delimiter == ";" else None, "presumed")
    if delimiter and any(map(_POINT_GROUPS.fullmatch, having("."))):
        for column in ({_bare(c)[0] for c in set(cs)} for cs in zip_longest(*rows, fillvalue="")):
            has_hundreds = any(re.fullmatch("-?[1-9][0-9][0-9]", text) for text in column)
            if (delimiter == ";" or has_hundreds) and any(map(_POINT_GROUPS.fullmatch, column)):
                return Numerals(None, "presumed")
    return Numerals(".", "presumed")


def _bare(cell: str) -> tuple[str, bool]:
    """Without the brackets, currency or stars around it, and whether it had a per cent sign."""
    cell = cell.translate(_TO_ASCII)
    if len(cell) > _LONGEST_DISPLAYED:
        return cell, False
    if starred := _STARS.fullmatch(cell):
        cell = starred[1]
    if negative := _NEGATIVE.fullmatch(cell):
        cell = "-" + (negative[1] or negative[2])
    unit = _UNIT.fullmatch(cell)
    return (unit[1] + (unit[2] or unit[3]), unit[4] == "%") if unit else (cell, False)


@lru_cache(2**14)
def is_number(cell: str) -> bool:
    """With either decimal mark, so that a file's layout does not depend on that."""
    is_plain = PLAIN.fullmatch(cell) or _OTHER_GROUPS.fullmatch(cell)
    return bool(is_plain or Numerals(".").exact(cell) or Numerals(",").exact(cell))


def is_missing(cell: str) -> bool:
    """For a cell where a number belongs."""
    return cell.lower() in _AMONG_NUMBERS or bool(SPREADSHEET_ERROR.fullmatch(cell))


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


def missing_words(texts: Iterable[str]) -> set[str]:
    """Those of a column's labels or categories that stand for no value.

    >>> missing_words(["male", "female", "NA", "None"]), missing_words(["EU", "NA", "APAC"])
    ({'NA'}, set())
    """
    distinct = set(texts)
    doubtful = {text for text in distinct if is_missing(text) and text.lower() != "unknown"}
    others = distinct - doubtful
    if len(others) > 1 and all(map(is_number, others)):
        return doubtful
    missing = {text for text in doubtful if text in _AMONG_WORDS or text[0] == "#"}
    are_codes = all(map(str.isupper, others)) and any(len(text) == 2 for text in others)
    return missing - {"NA"} if are_codes else missing
