"""What TeX would print, as a list of tokens: fonts are applied, and sizes and spaces are gone."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kernelproof.formula.tokens import letter_name
from kernelproof.latex.shape import vocabulary as known
from kernelproof.latex.shape.source import MAX_LATEX_NESTING, Piece, refusal, too_deep
from kernelproof.latex.shape.words import word_kind

_WIDE = r"([1-9][0-9.]*|0?\.[3-9][0-9]*)(cm|in)|[1-9][0-9.]*em|([3-9]|[0-9]{2,})mm|[0-9]{2,}pt"


class Token(NamedTuple):
    """`kind` is "letter", "name", "number", "symbol", "function", "connective", "blackboard",
    "accent", "prose", or "hidden" for a brace that only groups. An argument stands in { and }."""

    kind: str
    text: str
    column: int
    bold: bool = False

    def is_a(self, *texts: str) -> bool:
        """Whether it is one of these symbols or connectives."""
        return self.kind in ("symbol", "connective") and self.text in texts


def tokens_of(pieces: Iterable[Piece]) -> list[Token]:
    pieces = tuple(pieces)
    has_delimiters = any(piece.kind == "math" for piece in pieces)
    return list(_Printer(pieces, "text" if has_delimiters else "", 0).tokens())


def _symbol(text: str, piece: Piece) -> Token:
    return Token("symbol", text, piece.column)


class _Printer:
    """Goes through the pieces of one group."""

    def __init__(self, pieces: Iterable[Piece], font: str, depth: int) -> None:
        self.rest, self.font, self.depth = deque(pieces), font, depth

    def tokens(self) -> Iterator[Token]:
        pieces = list(self.rest)
        for place, piece in enumerate(pieces):
            if piece.kind == "macro" and piece.text in ("over", "choose"):
                yield from self._infix(pieces[:place], piece, pieces[place + 1 :])
                return
        while self.rest:
            piece = self.rest.popleft()
            if piece.kind == "group":
                yield from self._hidden(piece, piece.inside, self.font)
            elif piece.kind == "math":
                self.font = "" if "text" in self.font else "text"
                yield from [_symbol("quad", piece)] * (self.depth == 0)
            elif piece.kind == "char":
                yield from self._character(piece)
            elif piece.kind == "macro":
                yield from self._macro(piece)
            else:
                yield from self._environment(piece)

    def _inner(self, at: Piece, pieces: Iterable[Piece], font: str) -> list[Token]:
        if self.depth >= MAX_LATEX_NESTING:
            raise too_deep(at)
        return list(_Printer(pieces, font, self.depth + 1).tokens())

    def _hidden(self, at: Piece, pieces: Iterable[Piece], font: str) -> list[Token]:
        inner = self._inner(at, pieces, font)
        return [Token("hidden", "{", at.column), *inner, Token("hidden", "}", at.column)]

    def _braced(self, at: Piece, pieces: Iterable[Piece]) -> list[Token]:
        font = self.font.replace("bold", "").replace("text", "")
        return [_symbol("{", at), *self._inner(at, pieces, font), _symbol("}", at)]

    def _infix(self, top: list[Piece], over: Piece, bottom: list[Piece]) -> list[Token]:
        if any(p.is_char("=&") or p.kind not in ("char", "macro", "group") for p in top + bottom):
            raise refusal(rf"put braces around the two sides of \{over.text}", over)
        if sum((p.text == "left") - (p.text == "right") for p in top):
            raise refusal(rf"put braces around the two sides of \{over.text}", over)
        name = _symbol("frac" if over.text == "over" else "binom", over)
        return [name, *self._braced(over, top), *self._braced(over, bottom)]

    def _argument(self, of: Piece) -> tuple[Piece, ...]:
        """A group, or one token with the arguments that it takes."""
        taken: list[Piece] = []
        wanted = 1
        while wanted:
            if not self.rest or self.rest[0].kind not in ("char", "macro", "group"):
                name = "\\" * (of.kind == "macro") + of.text
                raise refusal(f"{name} lacks an argument", of)
            taken.append(piece := self.rest.popleft())
            name = piece.text if piece.kind == "macro" else ""
            wanted += (name in (*known.FONTS, *known.ACCENTS, "sqrt")) - 1
            wanted += 2 * (name in known.FRACTIONS)
        return taken[0].inside if taken[0].kind == "group" else tuple(taken)

    def _next_is(self, characters: str) -> bool:
        return bool(self.rest) and self.rest[0].is_char(characters)

    def _ahead(self) -> str:
        """The characters that follow without a space."""
        text = ""
        for piece in self.rest:
            if piece.spaced or piece.kind == "group" or len(text) > 100:
                break
            if piece.kind != "char" and piece.text != "_":
                break
            text += piece.text if piece.kind == "char" else "\\"  # for \_, which joins a name
        return text

    def _run(self, first: Piece, pattern: str) -> str:
        found = re.match(pattern, first.text + self._ahead())
        assert found
        for _ in found[0][1:]:
            self.rest.popleft()
        return found[0].replace("\\", "_")

    def _optional(self) -> list[Piece]:
        """What stands in [ and ] after a command."""
        if not self._next_is("[") or not any(piece.is_char("]") for piece in self.rest):
            return []
        inside = []
        while not (piece := self.rest.popleft()).is_char("]"):
            inside.append(piece)
        return inside[1:]

    def _character(self, piece: Piece) -> Iterator[Token]:
        text, bold = piece.text, "bold" in self.font
        if text in "^_":
            yield from self._script(piece)
        elif re.match(r"\.?[0-9]", text + self._ahead()[:1]):
            digits = self._run(piece, r"[0-9]*\.?[0-9]+")
            if re.match(r"[eE][-+]?[0-9]", self._ahead()):
                raise refusal(r"write a power of ten as in 2 \cdot 10^{-3}", piece)
            is_indicator = digits == "1" and self.font in ("bold", "blackboard")
            yield Token("blackboard" if is_indicator else "number", digits, piece.column)
        elif text.isascii() and text.isalpha():
            yield from self._word(piece)
        elif text in known.CHARACTERS:
            is_pair = text in "=:<>" and self._ahead()[:1] == "="
            pair = self._run(piece, ".=") if is_pair else known.CHARACTERS[text]
            yield _symbol(pair if pair in ("<=", ">=") or not is_pair else "=", piece)
        elif text == "~":
            yield _symbol("space", piece)
        elif text == "√":
            yield Token("function", "sqrt", piece.column)
        else:
            described, plain = unicodedata.name(text, ""), unicodedata.normalize("NFKC", text)
            name = plain if plain.isascii() and text != "ℓ" else letter_name(text)
            if not plain.isalpha():
                raise refusal(f"the character {text!r} has no meaning here", piece)
            kind = "blackboard" if "DOUBLE-STRUCK" in described else "letter"
            if not (name == plain or name in known.GREEK):
                kind, name = "prose", text  # as in the subscript of k_{Matérn}
            yield Token(kind, name, piece.column, bold or "BOLD" in described)

    def _script(self, mark: Piece) -> Iterator[Token]:
        written = self._ahead() if self.rest and not self.rest[0].spaced else ""
        runs_on = r"[0-9]\.?[0-9]|[-+(][^^)]" if mark.text == "^" else r"[0-9]{2}|[A-Za-z]{3}"
        if re.match(runs_on, written) and word_kind(written[1:4], "", "(")[0] != "function":
            cause = f"{mark.text} takes only the next character; put braces around what it covers"
            raise refusal(cause, mark)
        yield _symbol(mark.text, mark)
        yield from self._braced(mark, self._argument(mark))

    def _word(self, first: Piece) -> Iterator[Token]:
        is_whole = "upright" in self.font or "text" in self.font
        word = self._run(first, r"[A-Za-z][A-Za-z0-9\\]*" if is_whole else r"[A-Za-z][A-Za-z\\]*")
        following = "(" if self._next_is("(") else ""
        following = "(" if self.rest and self.rest[0].text == "left" else following
        kind, text = word_kind(word, self.font, following)
        if kind == "name" and "text" in self.font and self.depth == 0:
            kind = "prose"
        if kind == "letters":
            kind = "blackboard" if self.font == "blackboard" else "letter"
            for place, letter in enumerate(text):
                yield Token(kind, letter, first.column + place, "bold" in self.font)
        else:
            yield Token(kind, text, first.column, "bold" in self.font)

    def _macro(self, piece: Piece) -> Iterator[Token]:
        name = piece.text
        if name in known.GREEK:
            yield Token("letter", name, piece.column, "bold" in self.font)
        elif name in known.SYMBOLS:
            if name == "\\" and re.match(r"\[-?[0-9.]+[a-z]{2}\]", self._ahead()):
                self._optional()
            yield _symbol(known.SYMBOLS[name], piece)
        elif name in known.OPENING_SIZES | known.CLOSING_SIZES:
            yield from self._sized(piece)
        elif name in known.SPACES:
            yield _symbol("space", piece)
        elif name in known.FONT_SWITCHES:
            self.font = known.FONT_SWITCHES[name]
        elif name in known.FONTS or name in known.NOISE_WITH_ARGUMENT:
            if self._next_is("*"):
                self.rest.popleft()
            argument = self._argument(piece)
            if name in known.FONTS:
                font = known.FONTS[name]
                font = "bold" if "bold" in self.font and font == "upright" else font
                yield from self._styled(piece, argument, font)
            elif name == "hspace" and self.depth == 0:
                is_wide = re.fullmatch(_WIDE, "".join(part.text for part in argument))
                yield from [_symbol("quad", piece)] * bool(is_wide)
        elif name not in known.NOISE:
            yield from self._command(piece)

    def _styled(self, at: Piece, argument: tuple[Piece, ...], font: str) -> list[Token]:
        tokens = (self._inner if "text" in font else self._hidden)(at, argument, font)
        words = [token for token in tokens if token.kind in ("name", "letter", "prose")]
        is_set_off = any(first.spaced or first.is_char("(") for first in argument[:1])
        if at.text == "operatorname" or ("text" in font and (len(words) > 1 or is_set_off)):
            # Such words are a remark, and an operator's name is no parameter.
            return [t._replace(kind="prose") if t.kind == "name" else t for t in tokens]
        return tokens

    def _command(self, piece: Piece) -> Iterator[Token]:
        name = piece.text
        if name in known.FRACTIONS:
            yield _symbol(known.FRACTIONS[name], piece)
            yield from self._braced(piece, self._argument(piece))
            yield from self._braced(piece, self._argument(piece))
        elif name == "sqrt":
            yield _symbol("root", piece)
            yield from self._braced(piece, self._optional())
            yield from self._braced(piece, self._argument(piece))
        elif name in known.ACCENTS:
            under = self._hidden(piece, self._argument(piece), self.font)
            printed = [token for token in under if token.kind != "hidden"]
            if printed[1:] and not printed[1].is_a("_", "'"):
                raise refusal("an accent can only stand on one letter", piece)
            yield Token("accent", known.ACCENTS[name], piece.column)
            yield from under
        elif name in known.FENCES and self.rest and self.rest[0].kind == "group":
            yield _symbol(known.FENCES[name], piece)
            yield from self._inner(piece, self._argument(piece), self.font)
            yield _symbol(known.CLOSERS[known.FENCES[name]], piece)
        elif name in ("R", "N", "Z"):
            yield Token("blackboard", name, piece.column)
        elif name in ("forall", "lnot", "neg"):
            yield Token("connective", "all" if name == "forall" else "not", piece.column)
        elif name in ("overset", "stackrel") and self._argument(piece):
            below = self._inner(piece, self._argument(piece), self.font)
            if not all(token.is_a(*known.RELATIONS) for token in below):
                raise refusal(rf"\{name} is only read on a sign such as =", piece)
            yield from below
        elif word_kind(name, "upright", "(")[0] == "function":
            yield Token(*word_kind(name, "upright", "("), piece.column)
        elif name in known.DEFINITIONS:
            raise refusal("macros are not expanded; write out what they stand for", piece)
        else:
            raise refusal(_unknown(name), piece)

    def _sized(self, size: Piece) -> Iterator[Token]:
        opens = size.text in known.OPENING_SIZES
        argument = self._argument(size)
        for token in self._inner(size, argument, ""):
            if token.is_a("|", "‖"):
                yield token._replace(text=f"({token.text}" if opens else f"{token.text})")
            elif token.is_a("<", ">"):
                yield token._replace(text="⟨" if token.text == "<" else "⟩")
            elif not token.is_a("."):
                yield token

    def _environment(self, piece: Piece) -> Iterator[Token]:
        name = piece.text.removesuffix("*")
        if name not in known.WRAPPERS | known.CASES | known.GRIDS:
            raise refusal(f"the environment {name[:30]} is not known", piece)
        if piece.kind == "begin" and name in known.WITH_LAYOUT:
            self._optional()
            self._argument(piece)
        family = "cases" if name in known.CASES else "grid" if name in known.GRIDS else "lines"
        yield _symbol(f"{piece.kind} {family}", piece)


def _unknown(name: str) -> str:
    if name in ("int", "iint", "oint", "lim", "partial", "nabla", "sup", "inf"):
        return rf"\{name} is not part of the language; give the formula in closed form"
    if name in ("propto", "approx", "sim", "simeq", "pm", "mp"):
        return rf"\{name} does not give one exact formula"
    if len(name) > 1 and name.isalpha():
        return rf"the command \{name[:30]} is not known; if it is a macro, write it out"
    return rf"\{name} has no meaning here"
