"""The tokens of pylatexenc, nested by their braces."""

import re
import unicodedata
from typing import NamedTuple, Protocol

from pylatexenc import latexwalker, macrospec

from kernelproof.errors import FormulaError
from kernelproof.latex.shape.vocabulary import INVISIBLE

MAX_LATEX_CHARACTERS = 20_000
MAX_LATEX_NESTING = 40  # the parser takes about twelve stack frames for each level

_MARKUP = r"</?math\b[^<>]*>|\.\. math::|:math:|(?<!\\)`"  # around a formula in a wiki or a manual
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿᵀ"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉₊ᵢⱼₖₙₚ"


class Placed(Protocol):
    @property
    def column(self) -> int: ...


def refusal(cause: str, place: Placed) -> FormulaError:
    """The text that the column points into is added on the way out of the package."""
    return FormulaError(cause, "", place.column)


class Piece(NamedTuple):
    """A "char", "macro", "group", "math" delimiter, or the "begin" or "end" of an environment."""

    kind: str
    text: str
    column: int  # from 1
    spaced: bool = False  # whether white space comes before it
    inside: tuple["Piece", ...] = ()

    def is_char(self, characters: str) -> bool:
        return self.kind == "char" and self.text in characters


def pieces_of(text: str) -> tuple[Piece, ...]:
    if len(text) > MAX_LATEX_CHARACTERS:
        raise FormulaError(f"the LaTeX is longer than {MAX_LATEX_CHARACTERS:,} characters")
    levels: list[list[Piece]] = [[]]
    for piece in _flat(text):
        if piece.kind == "brace_open":
            if len(levels) > MAX_LATEX_NESTING:
                raise too_deep(piece)
            levels.append([piece])
        elif piece.kind == "brace_close":
            if len(levels) == 1:
                raise refusal("this } closes nothing", piece)
            opener, *inside = levels.pop()
            levels[-1].append(opener._replace(kind="group", inside=tuple(inside)))
        else:
            levels[-1].append(piece)
    if len(levels) > 1:
        raise refusal("this { is never closed", levels[-1][0])
    return tuple(levels[0])


def too_deep(place: Placed) -> FormulaError:
    return refusal(f"the LaTeX is nested more than {MAX_LATEX_NESTING} levels deep", place)


def _flat(text: str) -> list[Piece]:
    _refuse_lost_backslash(text)
    text = re.sub(_MARKUP, lambda found: " " * len(found[0]), text)
    # With no context, the library knows no macros and no ligatures such as '' or --.
    walker = latexwalker.LatexWalker(text, macrospec.LatexContextDb(), tolerant_parsing=False)
    state, position = walker.make_parsing_state(), 0
    pieces: list[Piece] = []
    while text[position:].strip():
        try:
            token = walker.get_token(position, parsing_state=state)
        except latexwalker.LatexWalkerError:
            column = text.index("\\", position) + 1
            raise FormulaError("this command is not complete", text, column) from None
        position = token.pos + token.len
        kind = token.tok.removesuffix("_environment").replace("mathmode_inline", "math")
        spaced = text[token.pos - 1 : token.pos].isspace()
        piece = Piece(kind.replace("mathmode_display", "math"), token.arg, token.pos + 1, spaced)
        if kind == "comment":
            if "\n" not in text[token.pos :] and not (spaced and text[token.pos + 1 :][:1] == " "):
                raise refusal("% hides the rest of the line; remove it, or the comment", piece)
        elif piece.is_char(_RAISED + _LOWERED):
            found = re.match(f"[{_RAISED}]+|[{_LOWERED}]+", text[token.pos :])
            assert found
            position = token.pos + found.end()
            pieces += _script(piece, found[0])
        elif kind != "char" or not (piece.text.isspace() or piece.text in INVISIBLE):
            pieces.append(piece)
    return pieces


def _script(first: Piece, characters: str) -> list[Piece]:
    """² as ^{2}."""
    plain = unicodedata.normalize("NFKC", characters)
    mark = first._replace(text="^" if first.text in _RAISED else "_")
    inside = tuple(Piece("char", character, first.column) for character in plain)
    return [mark, Piece("group", "{", first.column, inside=inside)]


def _refuse_lost_backslash(text: str) -> None:
    r"""In Python and JSON, \t of \tau is a tab. What is left, "au", would be a product."""
    lost = re.search(
        r"[\a\b\f\v]|\t(?:au|an|anh|op|heta|imes|ext\w*|frac|ilde)\b"
        r"|\r(?:ho|ight|angle|[vV]ert|m)\b|\n(?:u|eq)\b(?!\s*&?\s*=)",
        text,
    )
    if lost:
        raise FormulaError(
            'a backslash was lost here; in Python write r"...", and in JSON double each backslash',
            text,
            lost.start() + 1,
        )
