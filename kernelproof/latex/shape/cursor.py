"""A position in the tokens, and the small things that can be read there without a grammar."""

from kernelproof.errors import FormulaError
from kernelproof.latex.shape.layout import Tokens, levels
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.tokens import Token
from kernelproof.latex.shape.vocabulary import CLOSERS

STARTS = (*CLOSERS, "frac", "binom", "root", "∑", "∏", "begin cases", "begin grid")


class Cursor:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.position = tokens, 0

    @property
    def next(self) -> Token:
        if self.position < len(self.tokens):
            return self.tokens[self.position]
        return Token("end", "", self.tokens[-1].column + 1)

    def accept(self, *texts: str) -> Token | None:
        token = self.next
        self.position += token.is_a(*texts)
        return token if token.is_a(*texts) else None

    def unexpected(self, wanted: str) -> FormulaError:
        token = self.next
        if token.kind == "prose":
            cause = (
                f"the word {token.text[:20]!r} is not understood; remove a remark, and write a "
                r"name as \mathit{name} and a product with spaces"
            )
            return refusal(cause, token)
        found = "it ends here" if token.kind == "end" else "this cannot be read"
        return refusal(f"expected {wanted}, but {found}", token)

    def accept_word(self, word: str) -> bool:
        start = self.position
        self.accept("space", "quad")
        if self.accept(word):
            self.accept("space", "quad")
            return True
        self.position = start
        return False

    def is_negated(self) -> bool:
        negated = False
        while sign := self.accept("+", "-"):
            negated ^= sign.text == "-"
        return negated

    def balanced(self) -> tuple[Token, ...]:
        """The next token, with all up to its closing bracket if it opens one."""
        start = self.position
        for place, (depth, token) in enumerate(levels(self.tokens[start:])):
            if depth == 0 and (place or not token.is_a(*STARTS, "{")):
                self.position += place + 1
                return tuple(self.tokens[start : self.position])
        raise self.unexpected("a closed bracket")

    def argument(self) -> tuple[Token, ...]:
        return self.balanced()[1:-1]

    def scripts(self) -> tuple[int, tuple[Token, ...], tuple[Token, ...]]:
        """The number of primes, the subscript and the superscript."""
        primes, found = 0, dict[str, tuple[Token, ...]]()
        while mark := self.accept("'", "_", "^", "⊤"):
            script = self.argument() if mark.is_a("_", "^") else (mark,)
            script = tuple(token for token in script if not token.is_a("space") or len(script) > 3)
            while not mark.is_a("_") and script and script[0].is_a("'"):
                if "^" in found:
                    raise refusal("a prime after an exponent is unclear; use brackets", mark)
                primes, script = primes + 1, script[1:]
            side = "_" if mark.is_a("_") else "^"
            if script and side in found:
                raise refusal("a second script on one side is unclear; use brackets", mark)
            found |= {side: script} if script else {}
        return primes, found.get("_", ()), found.get("^", ())

    def bracketed_index(self) -> tuple[Token, ...]:
        """x[i] is x_i."""
        ahead = self.tokens[self.position : self.position + 3]
        if len(ahead) < 3 or not (ahead[0].is_a("[") and ahead[2].is_a("]")):
            return ()
        if ahead[1].kind != "letter":
            raise refusal("coordinates count from 1 in LaTeX; write x_1 for the first", ahead[0])
        self.position += 3
        return (ahead[1],)
