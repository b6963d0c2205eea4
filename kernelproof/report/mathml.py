"""Formulas as MathML that browsers set well and can break across lines."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.render.latex import to_latex

_MOST_NODES = 500  # a larger formula is past reading, and is shown as text that is cut off
_MOST_DEPTH = 40
_CUT_OFF = 600  # characters
_LINE = 18  # symbols, that fit beside a proof's graph on a phone
_TALL = ("mfrac", "mtable")
_SCRIPTED = ("msub", "msup", "msubsup")


def typeset(expr: Expr) -> str:
    if expr.size > _MOST_NODES or expr.depth > _MOST_DEPTH:
        return f"<code>{html.escape(short_text(expr, _CUT_OFF))}</code>"
    return typeset_latex(to_latex(expr))


def typeset_latex(latex: str) -> str:
    """Chromium never breaks a <math>, so a long formula becomes several in a row."""
    (row,) = convert_to_element(latex)
    for element in row.iter():
        _mend(element)
    if _symbols(row) <= _LINE:
        return f'<span class="kp-math">{_math(row)}</span>'
    # A line breaks between terms if it can, and otherwise between factors.
    terms = _split(_flattened(row), lambda sign: sign.get("form") == "infix" and sign.text != "·")
    markup = "".join(f"<span>{'<wbr>'.join(map(_math, _pieces(term)))}</span>" for term in terms)
    return f'<span class="kp-math">{markup}</span>'


def _math(elements: Iterable[Element]) -> str:
    math = Element("math", displaystyle="true")
    math.extend(elements)
    # Unlike the converter's own serialiser, this one leaves no `<` of a name unescaped.
    return tostring(math, "unicode", method="html")


def _mend(element: Element) -> None:
    """Set right what the converter leaves to TeX's rules, which browsers do not have."""
    text = element.text = element.text and html.unescape(element.text)
    if element.tag == "mo" and text and re.fullmatch("[a-z][a-z0-9]+|∞|…", text):
        element.tag = "mi"  # as an operator, the name of a function gets wide margins
    elif text == "Γ":
        element.set("mathvariant", "normal")
    elif text in ("∑", "∏"):
        element.attrib.update(largeop="false", lspace="0")
    elif element.tag == "mtd" and "columnalign" in element.attrib:
        element.set("class", "kp-" + element.attrib.pop("columnalign"))
    children = list(element)
    for before, child in zip([None, *children], children, strict=False):
        if child.get("fence") and not _is_tall(element):
            child.set("stretchy", "false")
        elif child.tag == "mo" and html.unescape(child.text or "") in ("+", "−", "·"):
            leads = before is None or (before.tag == "mo" and before.get("form") != "postfix")
            child.set("form", "prefix" if leads else "infix")


def _is_tall(element: Element) -> bool:
    children = element[:1] if element.tag in _SCRIPTED else element
    return element.tag in _TALL or any(map(_is_tall, children))


def _symbols(elements: Iterable[Element]) -> int:
    return sum(len(text) for element in elements for text in element.itertext())


def _split(elements: Iterable[Element], starts: Callable[[Element], bool]) -> list[list[Element]]:
    runs: list[list[Element]] = []
    for element in elements:
        if not runs or starts(element):
            runs.append([])
        runs[-1].append(element)
    return runs


def _pieces(term: list[Element]) -> list[list[Element]]:
    """Factors, as many together as fit a line. A dot leads each later piece."""
    first, *factors = _split(term, lambda mark: mark.tag == "mspace" or mark.text == "·")
    pieces = [first]
    for factor in factors:
        if _symbols([*pieces[-1], *factor]) <= _LINE:
            pieces[-1] += factor
        else:
            dot = Element("mo", form="infix")
            dot.text = "·"
            pieces.append([dot, *factor[1:]])
    return pieces


def _flattened(row: Element) -> Iterator[Element]:
    """Opens each bracket that is too long for a line, unless it must stretch round its content."""
    for child in row:
        if child.tag == "mrow" and _symbols(child) > _LINE and not _is_tall(child):
            yield from _flattened(child)
        else:
            yield child
