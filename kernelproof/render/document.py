"""The derivation of a feature map, laid out as terminal text, Markdown or LaTeX."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from kernelproof.formula import tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.render.equations import PLAIN, TYPESET, Display, Row, rows_of
from kernelproof.render.latex import escaped, to_latex, typeset_length

FORMATS = ("text", "markdown", "latex")
_WIDTH = 88
_TYPESET_WIDTH = 72  # characters of plain text that fit on a typeset line
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,graphicx}
\usepackage[margin=2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\allowdisplaybreaks
% Shrinks a term that cannot be broken, if it would run off the page.
\newcommand{\fitted}[1]{\sbox0{$\displaystyle{}#1$}%
  \ifdim\wd0>.75\linewidth\resizebox{.75\linewidth}{!}{\usebox0}\else\usebox0\fi}
\begin{document}"""


@dataclass(frozen=True)
class Heading:
    formula: Expr
    domain: str
    assumptions: Sequence[str]
    size: str


Block = str | Heading | Display  # in a sentence, backticks mark code


def document_text(blocks: Iterable[Block], format: str) -> str:
    if format == "text":
        return "\n\n".join(map(_text, blocks))
    parts = [_typeset(block, format) for block in blocks]
    if format == "markdown":
        return "\n\n".join(parts)
    # A blank line before a display would leave an empty line above it.
    body = "".join(("\n" if p.startswith(r"\begin") else "\n\n") + p for p in parts)
    return f"{_PREAMBLE}{body}\n\n\\end{{document}}"


def plain_lines(blocks: Iterable[Block]) -> list[str]:
    """One line for each sentence and each equation."""
    lines = []
    for block in blocks:
        if isinstance(block, str | Heading):
            lines.append(_sentence(block).replace("`", ""))
        else:
            lines += [f"{a} {sign} {' '.join(b)}".strip() for a, sign, b in rows_of(block, PLAIN)]
    return lines


def notebook_latex(blocks: Sequence[Block]) -> str:
    """Only the equations, as one display."""
    displays = (block for block in blocks if not isinstance(block, str | Heading))
    return _aligned([row for block in displays for row in rows_of(block, TYPESET)], "markdown")


def _sentence(block: str | Heading) -> str:
    if isinstance(block, str):
        return block
    given = f", for `{', '.join(block.assumptions)}`," if block.assumptions else ""
    return f"on `{block.domain}`{given} has {block.size}"


def _text(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{short_text(block.formula, 200)} {plain_lines([block])[0]}"
    if isinstance(block, str):
        return textwrap.fill(
            block.replace("`", ""),
            _WIDTH + 4,
            initial_indent="  ",
            subsequent_indent="  ",
            break_on_hyphens=False,
        )
    rows = rows_of(block, PLAIN)
    width = max(len(left) for left, _, _ in rows)
    margin = "\n" + " " * (width + 8)
    return "\n".join(
        f"     {left.rjust(width)} {sign:1} " + margin.join(_lines(pieces, _WIDTH - width, len))
        for left, sign, pieces in rows
    )


def _typeset(block: Block, format: str) -> str:
    if not isinstance(block, str | Heading):
        return _aligned(rows_of(block, TYPESET), format)
    text = _sentence(block)
    if format == "latex":
        pieces = map(escaped, text.split("`"))
        text = "".join(rf"\texttt{{{p}}}" if i % 2 else p for i, p in enumerate(pieces))
    if isinstance(block, str):
        return text
    is_short = sum(1 for _ in tree.walk(block.formula)) <= 200
    return f"${to_latex(block.formula)}$ {text}." if is_short else f"The kernel {text}."


def _aligned(rows: Sequence[Row], format: str) -> str:
    def right_side(pieces: Sequence[str]) -> str:
        lines = _lines(pieces, _TYPESET_WIDTH, typeset_length)
        return " \\\\\n&\\quad ".join(map(_fitted, lines) if format == "latex" else lines)

    body = " \\\\\n".join(f"{left} &{sign} {right_side(pieces)}" for left, sign, pieces in rows)
    if format == "markdown":
        return f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n$$"
    return f"\\begin{{align*}}\n{body}\n\\end{{align*}}"


def _fitted(line: str) -> str:
    return rf"\fitted{{{line}}}" if typeset_length(line) > _TYPESET_WIDTH else line


def _lines(pieces: Sequence[str], width: int, length: Callable[[str], int]) -> list[str]:
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if length(lines[-1]) + length(piece) < width:
            lines[-1] += " " + piece
        else:
            lines.append(piece)
    return lines
