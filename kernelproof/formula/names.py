"""What a name or a call means, and which ones are too easily misread to accept."""

import difflib
import re
from collections.abc import Sequence
from functools import reduce

from kernelproof.errors import FormulaError
from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.limits import MAX_DIMENSION
from kernelproof.formula.tree import Expr

_ALIASES = {
    **{alias: name for name, function in FUNCTIONS.items() for alias in function.aliases},
    "inner": "dot",
    "pow": "power",
}
_ARITIES = {
    **{name: (f.arity,) for name, f in FUNCTIONS.items() if name.isalnum() and name != "neg"},
    "sum": (1,),
    "prod": (1,),
    "dot": (2,),
    "norm": (1, 2),
    "where": (3,),
    "power": (2,),
    "square": (1,),
}
_KEYWORDS = ("and", "or", "not", "xor", "in", "if", "then", "else", "for", "mod", "true", "false")
NUMBERED_INPUT = re.compile(r"([xyz])_?([0-9]{1,9})")
_RUN_TOGETHER = re.compile(r"(?:[xyz]_?[0-9]*T?){2,}")


def is_function(word: str) -> bool:
    name = word.rpartition(".")[2]
    return _ALIASES.get(name, name) in _ARITIES


def is_reserved(word: str) -> bool:
    """Whether it names a function even where it is not called."""
    module, _, name = word.rpartition(".")
    function = FUNCTIONS.get(_ALIASES.get(name, name))
    return is_function(word) and (bool(module) or function is None or function.is_reserved)


def function_name(word: str) -> str:
    module, _, name = word.rpartition(".")
    if module and name == "sinc":
        raise FormulaError(
            f"{word}(t) is sin(pi*t)/(pi*t), but sinc(t) here is sin(t)/t; "
            "write sinc(pi*t) or sinc(t)"
        )
    if is_function(word):
        return _ALIASES.get(name, name)
    nearest = difflib.get_close_matches(name.lower(), [*_ARITIES, *_ALIASES], 1, 0.5)
    if nearest and len(name) > 1:
        suggestion = _ALIASES.get(nearest[0], nearest[0])
        raise FormulaError(f"unknown function {word}; did you mean {suggestion}?")
    raise FormulaError(
        f"unknown function {word}; for a product, write {name}*(...), "
        f"and for an arbitrary one assume '{name} is a function' or '{name} is a kernel'"
    )


def apply_function(name: str, args: Sequence[Expr]) -> Expr:
    if name in ("min", "max") and len(args) > 2:
        return reduce(lambda a, b: tree.call(name, a, b), args)
    if len(args) not in _ARITIES[name]:
        counts = " or ".join(map(str, _ARITIES[name]))
        advice = "; the largest |coordinate| is norm(u, inf)" if name == "max" else ""
        if len(args) == 1 and not is_reserved(name):
            advice = f"; for a product, write {name}*(...)"
        raise FormulaError(f"{name} takes {counts} argument(s), not {len(args)}{advice}")
    if name in ("power", "square"):
        return tree.power(args[0], args[1] if name == "power" else tree.TWO)
    return tree.call(name, *args) if name in FUNCTIONS else tree.Reduce(name, tuple(args))


def value_of_name(word: str) -> Expr:
    module, _, name = word.rpartition(".")
    if name in ("pi", "e") or word == "n":
        return tree.Constant(name)
    if word in ("x", "z"):
        return tree.Input(word)
    if word == "mod":
        raise FormulaError("mod is a function; write mod(a, b)")
    if word in ("and", "or", "not"):
        raise FormulaError(f"{word!r} belongs in the condition of where(condition, a, b)")
    if word.lower() in _KEYWORDS:
        raise FormulaError(
            f"{word!r} is not part of the language; for cases, use where(condition, a, b), "
            "and verify each range of a parameter by itself"
        )
    if name == "inf":
        raise FormulaError("inf is only allowed in norm(u, inf) and in domains")
    if is_reserved(word):
        raise FormulaError(f"{word} is a function; write {word}(...)")
    if module:
        raise FormulaError(f"unknown name {word}")
    numbered = NUMBERED_INPUT.fullmatch(word)
    if numbered and numbered[1] != "y":
        return _numbered_input(word, numbered[1], int(numbered[2]))
    _refuse_lookalike(word)
    return tree.Param(word)


def _numbered_input(word: str, name: str, position: int) -> Expr:
    if position == 0:
        raise FormulaError(
            f"{word} could be a parameter or the first coordinate; write {name}[0] or {name}1 "
            "for the coordinate, or give the parameter another name"
        )
    if position > MAX_DIMENSION:
        raise FormulaError(f"{word} is beyond the largest dimension, {MAX_DIMENSION:,}")
    return tree.Select(tree.Input(name), (position - 1,))


def _refuse_lookalike(word: str) -> None:
    if word in ("X", "Y", "Z"):
        raise FormulaError(
            f"{word} would be a parameter; the inputs are x and z, in lower case, "
            f"so write {'x' if word == 'X' else 'z'}"
        )
    if re.fullmatch("[xyz]_[ijk]", word):
        raise FormulaError(
            f"{word} would be a parameter; arithmetic already acts per coordinate, "
            "as in sum(x*z), and one coordinate is x[0]"
        )
    if len(word) < 40 and _RUN_TOGETHER.fullmatch(word):
        parts = re.findall("[xyz]_?[0-9]*", word)
        readings = "*".join(parts)
        if all(len(part) == 1 for part in parts) and len(parts) == 2:
            readings += f" or dot({parts[0]},{parts[1]})"
        raise FormulaError(f"{word} would be one parameter; did you mean {readings}?")
