"""Numbers as spreadsheets display them: with a currency, a per cent sign, or in brackets."""

import re
from unicodedata import normalize

from kernelproof.files.cells import Cells

_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_UNIT = re.compile(r"([-+−]?)(?:[$€£¥₹]\s?([-−0-9.,].*)|([0-9.,].*?)\s?([$€£¥₹%]))")
_WIDE = re.compile("[\uff01-\uff5e]")
_LONGEST = 100


def amount(cells: Cells, cell: str) -> float | None:
    """None if the cell is not a number.

    >>> [amount(Cells([["0.5"]], [1]), cell) for cell in ("$1,200.50", "45%", "(3)", "3 kg")]
    [1200.5, 0.45, -3.0, None]
    """
    if (text := cells.number_text(cell)) is not None:
        return float(text)
    if len(cell) > _LONGEST:
        return None
    cell = _WIDE.sub(lambda found: normalize("NFKC", found[0]), cell)
    if negative := _NEGATIVE.fullmatch(cell):
        cell = "-" + (negative[1] or negative[2])
    unit = _UNIT.fullmatch(cell)
    text = cells.number_text(unit[1] + (unit[2] or unit[3]) if unit else cell)
    if text is None:
        return None
    return float(text) / 100 if unit and unit[4] == "%" else float(text)
