"""Sets in LaTeX, as the plain language writes domains."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from kernelproof.latex.shape.layout import Tokens, levels, spelling, split, trimmed
from kernelproof.latex.shape.parser import parse
from kernelproof.latex.shape.source import Placed, refusal
from kernelproof.latex.shape.syntax import Node
from kernelproof.latex.shape.tokens import Token

_NAMED = {
    **{name: name for name in "RZN"},
    **dict.fromkeys(["R_+", "R_>=0", "R^>=0", "R_0^+", "R^+_0"], "[0,inf)"),
    **dict.fromkeys(["R^+", "R_>0", "R^>0", "R_++", "R_+^*", "R^*_+"], "(0,inf)"),
    **dict.fromkeys(["N_+", "N^+", "N^*", "N_>0", "Z^+", "Z_>0", r"\{1,2,…\}"], "N"),
    **dict.fromkeys([r"\{1,2,3,…\}", r"\{1,…\}"], "N"),
    r"\{0,1\}": "{0,1}",
}


@dataclass(frozen=True)
class Set:
    text: str
    dimensions: dict[str, str]  # what the letter in its exponent is, in terms of n


def read_set(tokens: Tokens, place: Placed, number: Callable[[Node], str]) -> Set:
    """`number` gives the plain text of an interval's end."""
    factors = [_power(trimmed(part), place, number) for part in split(tokens, "×")]
    if len(factors) == 1:
        return factors[0]
    if any(factor.dimensions for factor in factors):
        if [factor.text for factor in factors] != ["R^n", "R"]:
            raise refusal("a product of sets needs numbers for its dimensions", place)
        return Set("R^n", dict.fromkeys(factors[0].dimensions, "n - 1"))
    return Set(" x ".join(factor.text for factor in factors), {})


def _power(tokens: list[Token], place: Placed, number: Callable[[Node], str]) -> Set:
    whole = spelling(tokens)
    if whole in _NAMED:
        return Set(_NAMED[whole], {})
    outer = [i for i, (depth, _) in enumerate(levels(tokens)) if depth == 0]
    caret = next((i for i in outer if tokens[i].is_a("^")), None)
    exponent = ""
    if caret is not None:
        end = outer[outer.index(caret) + 2]
        exponent, tokens = spelling(tokens[caret + 1 : end]), tokens[:caret] + tokens[end + 1 :]
    if spelling(tokens) == "S":
        if re.fullmatch("[0-9]{1,6}", exponent):
            return Set(f"sphere^{int(exponent) + 1}", {})
        if found := re.fullmatch("([A-Za-z])(-1)?", exponent):
            return Set("sphere^n", {found[1]: "n" if found[2] else "n - 1"})
    base = _NAMED.get(spelling(tokens)) or _interval(tokens, place, number)
    if re.fullmatch("[A-Za-z]", exponent):
        return Set(f"{base}^n", {exponent: "n"})
    if exponent and not exponent.isdigit():
        raise refusal("a dimension must be a number or one letter", place)
    return Set(f"{base}^{exponent}" if exponent else base, {})


def _interval(tokens: Tokens, place: Placed, number: Callable[[Node], str]) -> str:
    ends = [trimmed(end) for end in split(tokens[1:-1], ",")]
    if len(ends) != 2 or not (tokens[0].is_a("(", "[") and tokens[-1].is_a(")", "]")):
        raise refusal(r"this set is not known; use \mathbb{R}^d, \mathbb{S}^2, [0,1], ...", place)
    infinite = {"∞": "inf", "+∞": "inf", "-∞": "-inf"}
    low, high = (infinite.get(spelling(end)) or number(parse(end, place)) for end in ends)
    return f"{tokens[0].text}{low},{high}{tokens[-1].text}"
