"""The layout of a report on a table, and the way that it writes numbers and labels."""

import re
import textwrap
from collections.abc import Sequence
from fractions import Fraction

from kernelproof.formula.reals import rational
from kernelproof.logic.witness import value_text
from kernelproof.render.blocks import Grid

_WIDTH = 92
_LABEL_WIDTH = 24
_DIGITS = 7


class Listing(str):
    """A paragraph that is laid out for a terminal already. A page draws its own."""


def report(headline: str, paragraphs: Sequence[str]) -> str:
    blocks = (text if isinstance(text, Listing) else wrapped(text) for text in paragraphs)
    return "\n\n".join([headline, *(textwrap.indent(text, "  ") for text in blocks)])


def wrapped(text: str) -> str:
    """Never breaks a line inside K(a, b) or d(a, b)."""
    glued = re.sub(r"\b[Kd]\([^()]*\)", lambda found: found[0].replace(" ", "\u00a0"), text)
    lines = textwrap.fill(glued, _WIDTH, break_long_words=False, break_on_hyphens=False)
    return lines.replace("\u00a0", " ")


def aligned(grid: Sequence[Sequence[str]]) -> str:
    """The first column flush left, and the others flush right."""
    return textwrap.indent(str(Grid(grid)), "  ")


def short_number(value: Fraction) -> str:
    mantissa, mark, exponent = value_text(rational(value), _DIGITS).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent


def exactly_or_about(value: Fraction) -> str:
    text = short_number(value)
    if Fraction(text) != value:
        return f"about {text} (its sign is exact)"
    is_simple = 1 < value.denominator <= 100 and "/" not in text
    return f"exactly {value} = {text}" if is_simple else f"exactly {text}"


def short_label(label: str) -> str:
    label = " ".join(label.split())
    if len(label) <= _LABEL_WIDTH:
        return label
    # Long labels tend to differ at their ends.
    return f"{label[: _LABEL_WIDTH - 11]}...{label[-8:]}"
