"""A sentence with plain formulas in it, as LaTeX. Nothing in it can become a command.

The rules state their theorems in such sentences, so the paper quotes them and keeps no copy.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.tokens import split_outside_brackets
from kernelproof.render.latex import escaped, name_latex

_SLOT = 0xE000  # the first private character; each stands for a formula that is typeset already
_SIGNS = {
    "==": "=",
    "!=": r"\neq ",
    "<=": r"\leq ",
    ">=": r"\geq ",
    "...": r"\dots ",
    "*": r"\,",
    "@": r"\,",
    "ᵀ": r"^{\top}",
    "{": r"\{",
    "}": r"\}",
}
_NAMES = {
    "inf": r"\infty ",
    "R": r"\mathbb{R}",
    "Z": r"\mathbb{Z}",
    "sum": r"\sum",
    "prod": r"\prod",
}
_CALLS = {
    "norm": r"\lVert #1\rVert ",
    "dot": r"\langle #1, #2\rangle ",
    "where": r"\bigl(#2 \text{ if } #1\text{, else } #3\bigr)",
}
_GREEK = "α-ωΓΔΘΛΞΠΣΦΨΩ"
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"'}
_TEXT_SIGNS = {"–": "--", "—": "---", "’": "'", "<": "$<$", ">": "$>$", "|": "$|$", '"': "''"}
_OPERATOR = re.compile(r"[-+=<>]|[<>=!]=")
_WORD = re.compile(r"[^\W\d_]{2,}")
_IDENTIFIER = re.compile(rf"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)?|[{_GREEK}](?:_[A-Za-z0-9]+)?")
_ATOM = re.compile(r"-?(?:[0-9]+(?:\.[0-9]+)?|[A-Za-z]\w*|[^\W\d]|[\ue000-\uefff])")
_MATH = re.compile(rf"[\w{_GREEK}\ue000-\uefff ()\[\]{{}},.'+\-*/^=<>!|@]+")
_MARK = re.compile(rf"[0-9{_GREEK}\ue000-\uefff(\[{{*/^=<>_+|@]")
_COMPOUND = re.compile(r"(.+?)(-[a-z]{3,}|'s)")  # as in p-norm and f's
_AFTER_A_NAME = ("and", "or", "is", "be", "has", "stands", "in", "of")


def slot(number: int) -> str:
    """What stands in a sentence for `formulas[number]` of `prose`."""
    return chr(_SLOT + number)


def prose(sentence: str, formulas: Sequence[str] = ()) -> str:
    """`formulas` are in math mode already."""
    words = list(_words(" ".join(sentence.split())))
    pieces = []
    for place, word in enumerate(words):
        before, core, after = _peeled(word)
        neighbours = words[place - 1] if place else "", "".join(words[place + 1 : place + 2])
        if _is_math(core, after, *neighbours):
            pieces.append(f"{text(before)}\0{_math(core)}\1{text(after)}")
        else:
            pieces.append(text(word))
    joined = " ".join(pieces).replace("\1 \0", " ").replace("\0", "$").replace("\1", "$")
    for number, formula in enumerate(formulas):
        joined = joined.replace(slot(number), formula)
    return joined


def text(words: str) -> str:
    """Words that typeset as themselves, in ASCII."""
    return "".join(map(_character, words))


def _character(character: str) -> str:
    if character in _TEXT_SIGNS:
        return _TEXT_SIGNS[character]
    if character.isascii():
        return escaped(character) if character.isprintable() else " "
    if re.fullmatch(f"[{_GREEK}\ue000-\uefff]", character):
        return f"${_math(character)}$"
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(character):04X})"


def _words(sentence: str) -> Iterator[str]:
    """Split at spaces, except those inside the brackets of a formula."""
    start = place = 0
    while place < len(sentence):
        if sentence[place] in "([{" and (end := _closing(sentence, place)):
            is_call = place > start and sentence[place - 1].isalnum()
            if is_call or not _has_words(sentence[place:end]):
                place = end
        elif sentence[place] == " ":
            yield sentence[start:place]
            start = place + 1
        place += 1
    yield sentence[start:]


def _closing(source: str, start: int) -> int | None:
    """Any kind of bracket closes any other, as in [0,1)."""
    depth = 0
    for place in range(start, len(source)):
        depth += (source[place] in "([{") - (source[place] in ")]}")
        if not depth:
            return place
    return None


def _has_words(source: str) -> bool:
    """Whether two words follow one another, or a proper name stands in it."""
    return bool(re.search(r"[^\W\d_]{2,},? [^\W\d_]{2,}(?![\w(*^/])|[A-Z][^\W\d_]{2,}", source))


def _peeled(word: str) -> tuple[str, str, str]:
    """The punctuation on each side, and what lies between."""
    core = word.rstrip(".,;:")
    start = int(core[:1] == "(" and (_closing(core, 0) is None or _has_words(core)))
    core = core[start:]
    if core.endswith(")") and sum(map(core.count, ")]")) > sum(map(core.count, "([")):
        core = core[:-1]
    if (compound := _COMPOUND.fullmatch(core)) and not _WORD.fullmatch(compound[1]):
        core = core if compound[2][1:] in (*_NAMES, *FUNCTIONS) else compound[1]
    return word[:start], core, word[start + len(core) :]


def _is_math(core: str, after: str, previous: str, following: str) -> bool:
    plain = re.sub(f"[{_GREEK}ᵀ\ue000-\uefff]", "", core)
    if not (_MATH.fullmatch(core) and plain.isascii()):
        return False
    if _OPERATOR.fullmatch(core) or _MARK.search(core) or re.fullmatch("-?[b-zB-Z]'*|-?pi", core):
        return True
    is_operand = any(map(_OPERATOR.fullmatch, (previous, following)))
    if core in ("a", "A"):
        return is_operand or bool(after) or following in _AFTER_A_NAME
    return is_operand or core == "inf"


def _math(source: str) -> str:
    pieces, place = [], 0
    while place < len(source):
        piece, place = _piece(source, place)
        pieces.append(piece)
    return "".join(pieces)


def _piece(source: str, place: int) -> tuple[str, int]:
    """The LaTeX of what starts here, and where that ends."""
    if source[place] == "^":
        start = place + 1
        end = _closing(source, start) if source[start : start + 1] == "(" else None
        if end:
            exponent, place = source[start + 1 : end], end + 1
        else:
            exponent = found[0] if (found := _ATOM.match(source, start)) else ""
            place = start + len(exponent)
            if source[place : place + 1] == "(" and (end := _closing(source, place)):
                exponent, place = source[start : end + 1], end + 1
        return f"^{{{_math(exponent)}}}" + "{}" * (source[place : place + 1] in ("^", "'")), place
    if found := re.compile(r"([0-9.]+)e([-+]?[0-9]+)").match(source, place):
        return rf"{found[1]} \cdot 10^{{{int(found[2])}}}{{}}", found.end()
    if found := _IDENTIFIER.match(source, place):
        return _named(source, found[0], found.end())
    if source[place] == "*" and source[place + 1 : place + 2].isdigit():
        return r" \cdot ", place + 1
    sign = next((sign for sign in _SIGNS if source.startswith(sign, place)), source[place])
    return _SIGNS.get(sign, sign.replace("_", r"\_")), place + len(sign)


def _named(source: str, name: str, place: int) -> tuple[str, int]:
    if name in "xzh" and (picked := re.compile(r"\[([0-9]+)\]").match(source, place)):
        return f"{name}_{{{int(picked[1]) + 1}}}", picked.end()
    end = _closing(source, place) if source[place : place + 1] == "(" else None
    if end and (name in _CALLS or name in FUNCTIONS):
        args = [_math(arg.strip()) for arg in split_outside_brackets(source[place + 1 : end], ",")]
        template = _CALLS.get(name) or FUNCTIONS[name].latex or ""
        template = template.replace(r"\left", "").replace(r"\right", "")
        template += "_{#2}" * (name == "norm" and len(args) == 2)
        if len(args) == template.count("#"):
            return re.sub("#([1-9])", lambda slot: args[int(slot[1]) - 1], template), end + 1
        return rf"\operatorname{{{name}}}({', '.join(args)})", end + 1
    if (
        name.isalpha()
        and len(name) > 1
        and source[place : place + 1] == " "
        and _WORD.match(source, place + 1)
    ):
        return rf"\text{{{name} }}", place + 1  # one of several words
    if name in ("of", "over", "and", "or", "not"):
        return rf"\text{{ {name} }}", place
    if name in _NAMES and not end:
        return _NAMES[name], place
    stem, _, index = name.partition("_")
    if not stem.isascii():
        stem = unicodedata.name(stem).split()[-1].replace("LAMDA", "LAMBDA")
        stem = stem.capitalize() if name[0].isupper() else stem.lower()
    if stem in (*FUNCTIONS, *_NAMES, "sphere", "ball", "simplex") and stem not in ("gamma", "beta"):
        return rf"\operatorname{{{stem}}}", place
    written = name_latex(stem)
    if index:
        return f"{{{written}}}_{{{index}}}", place
    return written + " " * (written[0] == "\\"), place
