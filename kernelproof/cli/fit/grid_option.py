"""Read --grid NAME=V1,V2,..."""

import math
import re
from collections.abc import Sequence

from kernelproof.errors import InputError

_OPERATION = re.compile(r"(.+?)(/|\^|\*\*)\(?([^()]+)\)?")
_WORDS = ("scale", "auto")  # values of gamma


def parse_grid(options: Sequence[str]) -> dict[str, list[float | str]]:
    """
    >>> parse_grid(["C=1,10", "g = 2^-1, 1/4"])
    {'C': [1, 10], 'g': [0.5, 0.25]}
    """
    grid: dict[str, list[float | str]] = {}
    for option in options:
        name, _, listed = (part.strip() for part in option.partition("="))
        texts = [text.strip() for text in listed.split(",") if text.strip()]
        if not name.isidentifier() or not texts:
            raise InputError(f"--grid takes a name and values, as in C=1,10, not {option[:60]!r}")
        if name in grid:
            raise InputError(f"--grid names {name} twice; list all its values at once")
        grid[name] = list(dict.fromkeys(_value(text, name) for text in texts))
    return grid


def _value(text: str, name: str) -> float | str:
    if text in _WORDS:
        return text
    try:
        if found := _OPERATION.fullmatch(text):
            left, right = float(found[1]), float(found[3])
            value = left / right if found[2] == "/" else math.copysign(abs(left) ** right, left)
        else:
            value = float(text)
    except (ValueError, ArithmeticError):
        value = math.nan
    if math.isnan(value):
        raise InputError(f"--grid {name}: {text[:40]!r} is not a number such as 0.1, 1/13 or 2^-5")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
