"""Text to tokens, with typographic symbols turned into their plain forms."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from kernelproof.budget import count_step
from kernelproof.errors import FormulaError
from kernelproof.formula.limits import MAX_CHARACTERS, MAX_NAME_LENGTH, MAX_TOKENS
from kernelproof.formula.numbers import DECIMAL

Kind = Literal["number", "name", "greek", "symbol", "superscript", "subscript", "end"]


class Token(NamedTuple):
    kind: Kind
    text: str
    column: int  # from 1
    spaced: bool = False  # whether white space comes before it


_GREEK = "[α-ωΑ-Ωϑϕϵµℓ]"
_PATTERN = re.compile(
    rf"""(?P<number>{DECIMAL})
      | (?P<name>(?:(?:np|numpy|math|scipy)\.(?:linalg\.|special\.)?)?[A-Za-z][A-Za-z0-9_]*[₀-₉]*)
      | (?P<greek>{_GREEK}(?:_[A-Za-z0-9]+|[0-9]+|[₀-₉]+)?)
      | (?P<superscript>⁻?[⁰¹²³⁴-⁹]+)
      | (?P<subscript>[₀-₉]+)
      | (?P<symbol>\*\*|[=!<>]=|[-+*/^@.,:;'|<>=_()\[\]{{}}−–×÷∗·⋅•∙‖∥⟨⟩〈〉≤≥≠√∞′’ᵀ⊤∈])""",
    re.VERBOSE,
)
_SPACE = re.compile(r"[\s\u200b\ufeff]*")
_SCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "-01234567890123456789")
_PLAIN = {
    "**": "^",
    **dict.fromkeys("−–", "-"),
    **dict.fromkeys("×∗", "*"),
    **dict.fromkeys("·⋅•∙", "."),
    **dict.fromkeys("′’ᵀ⊤", "'"),
    **dict(zip("÷∥⟨⟩〈〉", "/‖<><>", strict=True)),
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
}
_WORDS = {"∞": "inf", "∈": "in"}


def tokenize(text: str) -> list[Token]:
    if not isinstance(text, str):
        raise FormulaError(f"a formula must be text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(f"the formula is longer than {MAX_CHARACTERS:,} characters")
    tokens = list(islice(_scan(text), MAX_TOKENS + 1))
    if tokens[-1].kind != "end":
        raise FormulaError(f"the formula has more than {MAX_TOKENS:,} numbers, names and symbols")
    return tokens


def split_outside_brackets(text: str, separator: str) -> Iterator[str]:
    """Cut wherever the pattern `separator` matches. Any bracket closes any other, as in (0,1]."""
    depth = start = 0
    for found in re.finditer(rf"(?P<opens>[(\[{{])|(?P<closes>[)\]}}])|{separator}", text):
        if found.lastgroup:
            depth += 1 if found.lastgroup == "opens" else -1
        elif depth == 0:
            yield text[start : found.start()]
            start = found.end()
    yield text[start:]


def _scan(text: str) -> Iterator[Token]:
    end = 0
    while True:
        count_step()
        space = _SPACE.match(text, end)
        start = space.end() if space else end
        if start == len(text):
            yield Token("end", "", start + 1)
            return
        found = _PATTERN.match(text, start)
        if not found:
            raise FormulaError(
                f"the character {text[start]!r} has no meaning here", text, start + 1
            )
        kind, word = _plain_form(found)
        if len(word) > MAX_NAME_LENGTH and kind in ("name", "greek"):
            cause = f"a name is longer than {MAX_NAME_LENGTH} characters"
            raise FormulaError(cause, text, start + 1)
        yield Token(kind, word, start + 1, start > end)
        end = found.end()


def _plain_form(found: re.Match[str]) -> tuple[Kind, str]:
    word = found[0] if found[0].isascii() else found[0].translate(_SCRIPTS)
    match found.lastgroup:
        case "greek":
            return "greek", letter_name(word[0]) + word[1:]
        case "symbol":
            return ("name", _WORDS[word]) if word in _WORDS else ("symbol", _PLAIN.get(word, word))
        case "number" | "superscript" | "subscript" as kind:
            return kind, word
    return "name", word


def letter_name(letter: str) -> str:
    if letter == "ℓ":
        return "ell"
    described = unicodedata.name(unicodedata.normalize("NFKC", letter), "UNNAMED")
    name = described.split()[-1].lower().replace("lamda", "lambda")
    return name.capitalize() if "CAPITAL" in described else name
