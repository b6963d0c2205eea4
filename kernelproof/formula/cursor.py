"""A position in a list of tokens, and errors that point at it."""

from collections.abc import Iterator
from contextlib import contextmanager

from kernelproof.errors import FormulaError, InputError
from kernelproof.formula.tokens import Token


class Cursor:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text, self.tokens, self.position = text, tokens, 0
        self._words = tuple(t.text if t.kind in ("symbol", "name") else None for t in tokens)

    def peek(self, ahead: int = 0) -> Token:
        position = self.position + ahead
        return self.tokens[position if position < len(self.tokens) else -1]

    def advance(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def at(self, *words: str) -> bool:
        """Whether the next tokens are these symbols or names."""
        return self._words[self.position : self.position + len(words)] == words

    def accept(self, *words: str) -> bool:
        found = self.at(*words)
        if found:
            self.position += len(words)
        return found

    def expect(self, *words: str) -> None:
        if not self.accept(*words):
            raise self.unexpected(repr("".join(words)))

    def unexpected(self, wanted: str) -> FormulaError:
        token = self.peek()
        found = "the text ends" if token.kind == "end" else f"found {token.text[:20]!r}"
        return self.error(f"expected {wanted}, but {found}")

    def error(self, cause: str, token: Token | None = None) -> FormulaError:
        return FormulaError(cause, self.text, (token or self.peek()).column)

    @contextmanager
    def blaming(self, token: Token) -> Iterator[None]:
        """Point errors that have no column at `token`."""
        try:
            yield
        except InputError as error:
            if isinstance(error, FormulaError) and error.column is not None:
                raise
            raise self.error(str(error), token) from None
