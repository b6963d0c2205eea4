"""Unknown kernels, functions, vectors and matrices: how they are declared, and where they act.

An unknown kernel or function is defined at every point of every dimension, and a number c stands
for the point (c, ..., c). That loses nothing: one that is only given on some set extends to all
points, along with the conditions on it, through any map that sends them into that set.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from kernelproof.budget import uncounted
from kernelproof.errors import FormulaError
from kernelproof.formula import names, tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import Length, length
from kernelproof.formula.tokens import Token, tokenize
from kernelproof.formula.tree import Expr, Unknown

Declared = Mapping[str, str]  # the kind of each name

# How a declaration of each kind is written, after "is".
PHRASES = {
    "kernel": "a kernel",
    "function": "a function",
    "vector": "a vector",
    "matrix": "a matrix",
    "symmetric": "symmetric",
    "psd": "psd",
    "pd": "pd",
}
_MATRIX = r"( matri(x|ces))?"
_SPELLINGS = {
    "kernel": r"(valid |psd |mercer )?kernels?( functions?)?",
    "function": r"(real(-valued)? )?functions?",
    "vector": r"vectors?",
    "matrix": r"(square )?matri(x|ces)",
    "symmetric": rf"symmetric{_MATRIX}",
    "psd": rf"(symmetric )?(psd|positive[- ]semi-?definite){_MATRIX}",
    "pd": rf"(symmetric )?(s?pd|positive[- ]definite){_MATRIX}",
}
_INVERSES = [list(spelling) for spelling in ("^-1", "^(-1)", "^{-1}")]
_LETTER = re.compile(r"([A-Za-z]|k[a-z]|kappa|[Pp]hi|varphi|[Pp]si)(_?[0-9]+|_[A-Za-z]+)?")
_VERB = re.compile(r"\s(?:is|are)\s")
_USUAL_NAMES = {"kernel": re.compile(r"[kK](_?[0-9]+|_[a-z])?"), "function": re.compile(r"f_?\d*")}


def read_declaration(text: str) -> tuple[str, str] | None:
    """The name and the kind in a text such as `A is psd`."""
    subject, *rest = _VERB.split(text, maxsplit=1)
    if not rest:
        return None
    tokens = tokenize(subject)
    is_name = len(tokens) == 2 and tokens[0].kind in ("name", "greek")
    if not is_name or not isinstance(names.value_of_name(tokens[0].text), tree.Param):
        raise FormulaError("one name must stand before 'is', and not x, z, n, e or pi")
    said = re.sub(r"^(an?|any) ", "", " ".join(rest[0].lower().split()))
    if re.fullmatch(_SPELLINGS["psd"], said) and re.fullmatch(r"k_?\d*", tokens[0].text):
        said = "kernel" if "matri" not in said else said
    for kind, spelling in _SPELLINGS.items():
        if re.fullmatch(spelling, said):
            return tokens[0].text, kind
    *most, last = PHRASES.values()
    raise FormulaError(f"after 'is', write {', '.join(most)} or {last}; for a number, a > 0")


def merged(declarations: Iterable[tuple[str, str]]) -> dict[str, str]:
    """One kind for each name. Of two kinds of matrix, the narrower holds."""
    kinds: dict[str, str] = {}
    for name, kind in declarations:
        both = {kind, kinds.get(name, kind)}
        if len(both) > 1 and not both <= set(tree.MATRIX_KINDS):
            raise FormulaError(f"{name} cannot be both {PHRASES[kinds[name]]} and {PHRASES[kind]}")
        kinds[name] = max(both, key=list(PHRASES).index)
    return kinds


def declaration_text(name: str, kind: str) -> str:
    return f"{name} is {PHRASES[kind]}"


def usual_kind(name: str) -> str | None:
    """What a name that is called stands for without a declaration."""
    return next((kind for kind, usual in _USUAL_NAMES.items() if usual.fullmatch(name)), None)


def refuse_undeclared(name: str, kind: str) -> None:
    """g(x) and kappa(x, z) are no products, and no misspelt functions of the language."""
    if _LETTER.fullmatch(name) and not names.is_function(name) and name not in ("x", "z"):
        raise FormulaError(
            f"unknown function {name}; if it is arbitrary, assume '{declaration_text(name, kind)}'"
        )


def applied(name: str, kind: str, args: Sequence[Expr], is_declared: bool, is_inside: bool) -> Expr:
    """What the name of an unknown stands for, with these arguments in brackets after it.

    `is_inside` is whether anything comes before it in the formula.
    """
    product = f"for a product, write {name}*(...)"
    if kind == "vector" and not args:
        return Unknown(name, kind)
    if kind not in _USUAL_NAMES:
        advice = product if kind == "vector" else f"write {name}@z, in brackets after ^ or /"
        raise FormulaError(f"{declaration_text(name, kind)}; {advice}")
    if len(args) != (2 if kind == "kernel" else 1):
        shown = f"{name}(x, z)" if kind == "kernel" else f"{name}(x)"
        other = "" if is_declared else f"; {product}"
        raise FormulaError(f"{name} is read as an unknown {kind}, as in {shown}{other}")
    mixed = [arg for arg in args if len(arg.inputs) == 2 and not arg.has_unknowns]
    # In cos(f(x - z)), f may be a frequency, and K(1, abs(x - z)) may be Bessel's function.
    may_be_product = kind == "function" and is_inside and len(tree.operands(args[0], "+")) > 1
    if mixed and not is_declared and (may_be_product or name == "K"):
        other = product if kind == "function" else "Bessel's function is besselk"
        raise FormulaError(
            f"if {name} is an unknown {kind}, assume '{declaration_text(name, kind)}'; {other}"
        )
    return Unknown(name, kind, tuple(args))


def times(name: str, kind: str, form: str, vector: Expr) -> Expr:
    """An unknown matrix, its transpose or its inverse, times a vector."""
    if form == "inverse" and kind != "pd":
        raise FormulaError(f"{name} may have no inverse; assume '{name} is pd'")
    return Unknown(name, kind, (vector,), "" if form == "transpose" and kind != "matrix" else form)


def inverse_sign(tokens: Sequence[Token]) -> int:
    """How many of these tokens, from the first, spell the exponent -1."""
    if tokens[0].kind == "superscript":
        return int(tokens[0].text == "-1")
    spelled = [token.text for token in tokens]
    return next((len(words) for words in _INVERSES if spelled[: len(words)] == words), 0)


def balanced_dot(left: Expr, right: Expr) -> Expr:
    """u^T A B v as dot(A^T@u, B@v), so that x^T A^T A z is seen to be an inner product."""
    chain = [right]
    while isinstance(node := chain[-1], Unknown) and node.is_matrix:
        chain.append(node.args[0])
    half, odd = divmod(len(chain) - 1, 2)
    for node in chain[: 0 if odd else half]:
        assert isinstance(node, Unknown)
        form = {"": "transpose", "transpose": ""}.get(node.form, node.form)
        left, right = times(node.name, node.kind, form, left), node.args[0]
    return tree.dot(left, right)


def with_matrices_apart(tokens: list[Token], declared: Declared) -> list[Token]:
    """In x^TAz, the letters are a transpose, a matrix and an input."""
    matrices = "|".join(name for name, kind in declared.items() if kind in tree.MATRIX_KINDS)
    if not matrices:
        return tokens
    done: list[Token] = []
    for token in tokens:
        transpose = "T?" if done and done[-1].text == "^" else ""
        joined = re.fullmatch(rf"({transpose})({matrices})([xz]?)", token.text)
        parts = joined.groups() if joined and token.text not in declared else [token.text]
        done += [token._replace(text=part) for part in parts if part or not joined]
    return done


def kinds_in(*exprs: Expr) -> dict[str, str]:
    return {node.name: node.kind for expr in exprs for node in tree.unknowns(expr)}


def is_plain(node: Unknown) -> bool:
    """Whether it is applied to nothing but x and z."""
    return all(isinstance(arg, tree.Input) for arg in node.args)


@lru_cache(maxsize=256)
@uncounted
def point_lengths(
    formula: Expr, conditions: tuple[Expr, ...], dimension: int | None
) -> Mapping[str, Length]:
    """How many coordinates the points of each unknown kernel and function have.

    In a condition, x and z run over the points of whatever is applied to them.
    """
    found: dict[str, Length] = {}
    for expr in (formula, *conditions):
        for node in tree.unknowns(expr):
            for arg in node.args if node.takes_points else ():
                size = length(arg, dimension)
                is_free = isinstance(arg, tree.Input) and expr is not formula
                if is_free or (size == 1 and not arg.inputs):
                    continue
                if found.setdefault(node.name, size) != size:
                    raise FormulaError(
                        f"{node.name} is applied to points of different dimensions, as in "
                        f"{short_text(node)}; use two names, or a one-dimensional domain"
                    )
    usual = length(tree.X, dimension)
    nodes = (node for expr in (formula, *conditions) for node in tree.unknowns(expr))
    lengths = {node.name: found.get(node.name, usual) for node in nodes if node.takes_points}
    for condition in conditions:
        if len({lengths[name] for name in applied_to_inputs(condition)}) > 1:
            raise FormulaError("a condition compares unknowns whose points differ in dimension")
    return lengths


def applied_to_inputs(expr: Expr) -> set[str]:
    return {node.name for node in tree.unknowns(expr) if {tree.X, tree.Z} & set(node.args)}


def require_condition(side: Expr) -> None:
    """Only such conditions mean the same on every domain, as the rules take them to."""

    def beside_points(node: Expr) -> Sequence[Expr]:
        if isinstance(node, Unknown) and node.takes_points:
            return [arg for arg in node.args if not isinstance(arg, tree.Input)]
        return node.children

    if any(isinstance(node, tree.Input) for node in tree.walk(side, beside_points)):
        advice = "; in an unknown they must stand alone, as in f(x) > 0" * side.has_unknowns
        raise FormulaError(f"x and z are restricted by the domain, not by an assumption{advice}")
