"""Remove what only lays a formula out: grouping braces, alignment and line breaks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from kernelproof.latex.shape.source import pieces_of, refusal
from kernelproof.latex.shape.tokens import Token, tokens_of
from kernelproof.latex.shape.vocabulary import CLOSERS, MEMBERSHIPS, RELATIONS

Tokens = Sequence[Token]

_OPENERS = (*CLOSERS, "{", "begin cases", "begin grid")
_CLOSERS = (*CLOSERS.values(), "}", "end cases", "end grid")
_OPERATORS = ("+", "-", "·", "×", "*", "/", *RELATIONS, *MEMBERSHIPS)
_GAPS = ("quad", "newline", "space")
# Beside these, braces around a sum change nothing.
_LOOSE = (*RELATIONS, *_GAPS, "+", ",", ";", ".", "&", "|", "‖", "begin lines", "end lines")


def visible_tokens(text: str) -> list[Token]:
    tokens = _without_hidden_braces(tokens_of(pieces_of(text)))
    return _with_angles(_joined_lines(_with_cases(tokens)))


def levels(tokens: Tokens) -> Iterator[tuple[int, Token]]:
    """Each token, and how many brackets are around it. Any closes any other, as in (0,1]."""
    depth = 0
    for token in tokens:
        depth -= token.is_a(*_CLOSERS)
        yield depth, token
        depth += token.is_a(*_OPENERS)


def split(tokens: Tokens, *separators: str) -> list[list[Token]]:
    """Cut at the separators that are outside all brackets."""
    parts: list[list[Token]] = [[]]
    for depth, token in levels(tokens):
        if depth == 0 and token.is_a(*separators):
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def has(tokens: Tokens, *symbols: str) -> bool:
    """Whether one of these stands outside all brackets."""
    return len(split(tokens, *symbols)) > 1


def trimmed(tokens: Tokens, *also: str) -> list[Token]:
    """Without the spaces and punctuation at either end."""
    kept = [i for i, token in enumerate(tokens) if not token.is_a(*_GAPS, ",", ";", ".", *also)]
    return list(tokens[kept[0] : kept[-1] + 1]) if kept else []


def spelling(tokens: Tokens) -> str:
    """For matching a short pattern: `R^{d-1}` is "R^d-1"."""
    return "".join(token.text for token in tokens if not token.is_a("{", "}", "space"))


def _without_hidden_braces(tokens: Tokens) -> list[Token]:
    """Such braces are not printed. So they are refused where they seem to act as brackets."""
    done: list[Token] = []
    starts = []
    for place, token in enumerate(tokens):
        if token.kind != "hidden":
            done.append(token)
        elif token.text == "{":
            starts.append(len(done))
        else:
            start = starts.pop()
            inside, before = done[start:], done[:start]
            after = next((t for t in tokens[place + 1 : place + 99] if t.kind != "hidden"), None)
            if inside and _ends_with_function(before) and not _is_bracketed(inside):
                if after and (after.is_a("^") or after.kind in ("letter", "number")):
                    raise refusal("use brackets to show where the function's argument ends", after)
                done[start:] = [token._replace(kind="symbol", text="("), *inside]
                done.append(token._replace(kind="symbol", text=")"))
            elif _is_sum(inside) and not _stands_apart(before[-1] if before else None, after):
                raise refusal("these braces are not printed; use brackets, or none", token)
    return done


def _ends_with_function(tokens: Tokens) -> bool:
    r"""As in \sin or \sin^{2}."""
    outer = [
        t for depth, t in _levels_from_end(tokens[-40:]) if depth == 0 and not t.is_a("{", "}")
    ]
    outer = outer[1:] if outer and outer[0].is_a("^") else outer
    return bool(outer) and outer[0].kind == "function" and not tokens[-1].is_a("^", "{")


def _levels_from_end(tokens: Tokens) -> Iterator[tuple[int, Token]]:
    depth = 0
    for token in reversed(tokens):
        depth -= token.is_a("{")
        yield depth, token
        depth += token.is_a("}")
        if depth < 0:
            return


def _is_bracketed(tokens: Tokens) -> bool:
    """Whether it starts an argument by itself. `(a)/b` does not."""
    outer = [token for depth, token in levels(tokens) if depth == 0]
    return tokens[0].is_a("(", "[", r"\{", "space") and len(outer) <= 2


def _is_sum(tokens: Tokens) -> bool:
    in_bars = False
    for place, (depth, token) in enumerate(levels(tokens)):
        in_bars ^= depth == 0 and token.is_a("|", "‖")
        if place and depth == 0 and not in_bars and token.is_a("+", "-"):
            return True
    return False


def _stands_apart(before: Token | None, after: Token | None) -> bool:
    starts = before is None or before.is_a(*_LOOSE, *_OPENERS) or before.kind == "connective"
    ends = after is None or after.is_a(*_LOOSE, *_CLOSERS, "-") or after.kind == "connective"
    return starts and ends


def _with_cases(tokens: Tokens) -> list[Token]:
    r"""An array after a lone \{ is a list of cases. Other lines and their alignment are layout."""
    done: list[Token] = []
    opened: list[tuple[Token, str]] = []
    for token in tokens:
        action, _, family = token.text.partition(" ")
        if token.kind == "symbol" and action == "begin":
            if family != "cases" and done and done[-1].is_a(r"\{"):
                family = "cases"
                done.pop()
            elif family == "grid" and not trimmed(done):
                family = "lines"
            opened.append((token, family))
        elif token.kind == "symbol" and action == "end":
            if not opened or opened[-1][0].text != f"begin {family}":
                raise refusal(r"this \end matches no \begin", token)
            family = opened.pop()[1]
        else:
            if not token.is_a("&") or any(family != "lines" for _, family in opened):
                done.append(token)
            continue
        if family != "lines":
            done.append(token._replace(text=f"{action} {family}"))
    if opened:
        raise refusal("this environment is never ended", opened[-1][0])
    return done


def _joined_lines(tokens: Tokens) -> list[Token]:
    """A line break or a wide space beside an operator only continues the formula."""
    done: list[Token] = []
    gap: list[Token] = []
    in_rows = 0
    for token in tokens:
        if token.is_a(*_GAPS) and not (in_rows and token.is_a("newline")):
            gap.append(token)
            continue
        in_rows += token.is_a("begin cases", "begin grid") - token.is_a("end cases", "end grid")
        last = done[-1] if done else None
        wide = next((t for t in gap if not t.is_a("space")), None)
        if wide and last and last.is_a("+", "-", "·", "×", "=") and token.text == last.text:
            if token.is_a("-"):
                raise refusal("a minus sign is repeated across a break; keep one", token)
            done.pop()
        elif wide and last and token.is_a("-") and not last.is_a(*_OPERATORS):
            done.append(wide)  # it may start a clause, as in -1 < a
        elif gap and last and not last.is_a(*_OPERATORS, *_OPENERS):
            is_script = token.is_a("^", "_", "'")
            if not (token.is_a(*_OPERATORS, *_CLOSERS, ",", ";") or is_script):
                done.append(wide or gap[0])
        done.append(token)
        gap = []
    return done


def _with_angles(tokens: list[Token]) -> list[Token]:
    """<x, y> is an inner product, but 0 < a, b > 0 is not."""
    marks = [i for i, token in enumerate(tokens) if token.is_a(*RELATIONS, "quad", "newline", "&")]
    for start, stop in pairwise(marks):
        if tokens[start].is_a("<") and tokens[stop].is_a(">"):
            after = tokens[stop + 1 : stop + 2]
            compares = after and (after[0].kind in ("number", "letter") or after[0].is_a("frac"))
            is_negative = after and after[0].is_a("-") and tokens[start - 1].kind == "number"
            if len(split(tokens[start + 1 : stop], ",")) == 2 and not (compares or is_negative):
                tokens[start] = tokens[start]._replace(text="⟨")
                tokens[stop] = tokens[stop]._replace(text="⟩")
    return tokens
