"""Figures and subscripts in running text."""

import re

from flint import arb

from kernelproof.logic.witness import value_text

NO_VALUE = "no value"


def number(value: arb | float, digits: int = 4) -> str:
    """Rounded, without idle zeros, and with a true minus sign."""
    ball = arb(value)
    if not ball.is_finite():
        return NO_VALUE
    if ball.contains(0):
        return "0"
    text = value_text(ball, digits)
    if 1e-300 < abs(rounded := float(text)) < 1e300:
        text = f"{rounded:.{max(digits, 6)}g}"
    text = re.sub(r"\.0*(?=e)|(?<=e)\+0*|(?<=e-)0+", "", text)
    return text.replace("-", "−")


def with_signs(markup: str) -> str:
    markup = markup.replace(" &lt;= ", " ≤ ").replace(" &gt;= ", " ≥ ")
    return re.sub(r"(?<=[ (\[>e])-(?=[0-9])", "−", markup)


def with_subscripts(markup: str) -> str:
    """For our own sentences, which are written for a terminal. In a label, x_1 is just a name."""
    markup = re.sub(r"\b([ax])_([0-9]+|[ij])\b\*?", _indexed, markup)
    markup = with_signs(markup)
    return re.sub(r"(?<=\))\^2(?= = )", "²", markup).replace(")*k(", ")&thinsp;k(")


def with_weights(markup: str) -> str:
    """For sentences that quote labels: only the weights of the sum get subscripts."""
    return markup.replace(" a_i a_j ", with_subscripts(" a_i a_j "))


def _indexed(found: re.Match[str]) -> str:
    return f"<var>{found[1]}<sub>{found[2]}</sub></var>" + "&thinsp;" * found[0].endswith("*")
