"""Formulas as LaTeX. A name never becomes a command, unless it is that of a Greek letter."""

import re
from collections.abc import Iterable, Sequence

from kernelproof.formula import tree
from kernelproof.formula.conditions import as_written, spelled
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.numbers import number_text
from kernelproof.formula.shapes import shortfall
from kernelproof.formula.tree import Call, Expr

_SUM, _PRODUCT, _ATOM = range(3)
_PRECEDENCE = {"+": _SUM, "neg": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _PRODUCT}
_GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau"
    "|upsilon|phi|chi|psi|omega|ell|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Phi|Psi|Omega"
)
_FENCES = {
    "dot": (r"\langle", r"\rangle"),
    "norm": (r"\lVert", r"\rVert"),
}
_RELATIONS = {"==": "=", "!=": r"\neq", "<=": r"\leq", ">=": r"\geq"}
_PER_COORDINATE = Call | tree.Where | tree.Input | tree.Number | tree.Param | tree.Constant
_MATRIX_MARKS = {"transpose": r"\top", "inverse": "-1"}
_INDEX = "i"
_INDEXED: dict[Expr, Expr] = {s: tree.Input(f"{s.name}_{{{_INDEX}}}") for s in (tree.X, tree.Z)}


def to_latex(expr: Expr) -> str:
    r"""Math-mode source, which needs only amsmath.

    >>> print(to_latex(tree.call("sqrt", tree.multiply(tree.TWO, tree.Param("lambda")))))
    \sqrt{2\,\lambda}
    """
    match expr:
        case tree.Number(value):
            digits, _, exponent = number_text(value).partition("e")
            return rf"\left({digits} \cdot 10^{{{exponent}}}\right)" if exponent else digits
        case tree.Input(name):
            return name
        case tree.Constant(name) | tree.Param(name):
            return name_latex(name)
        case Call("+", terms):
            first, *rest = (
                _arguments([term]) if isinstance(term, tree.Where) else to_latex(term)
                for term in terms
            )
            return first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in rest)
        case Call("neg", (inner,)):
            return "-" + _bracketed(inner, _SUM if _takes_index(inner) else _PRODUCT)
        case Call("*", factors):
            first, *rest = (_bracketed(factor, _PRODUCT) for factor in factors)
            # Side by side, 2 and 3 would read as 23, and 2 and 1/3 as a mixed number.
            marks = (r" \cdot " if re.match(r"[0-9]|\\frac", f) else r"\," for f in rest)
            return first + "".join(mark + f for mark, f in zip(marks, rest, strict=True))
        case Call("/", (top, bottom)):
            return rf"\frac{{{to_latex(top)}}}{{{to_latex(bottom)}}}"
        case Call("^", (base, exponent)):
            return f"{_bracketed(base, _ATOM)}^{{{to_latex(exponent)}}}"
        case Call(name, args) if template := FUNCTIONS[name].latex:
            return re.sub("#([1-9])", lambda place: to_latex(args[int(place[1]) - 1]), template)
        case tree.Reduce("norm", (inner, order)):
            return f"{_fenced('norm', [inner])}_{{{to_latex(order)}}}"
        case tree.Reduce("maxnorm", args):
            return _fenced("norm", args) + r"_{\infty}"
        case tree.Reduce(name, args) if name in _FENCES:
            return _fenced(name, args)
        case Call("factorial", (inner,)):
            return _bracketed(inner, _ATOM) + "!"
        case tree.Reduce(name, (inner,)) if _takes_index(expr):
            return rf"\{name}_{{{_INDEX}}} {_bracketed(_indexed(inner), _PRODUCT)}"
        case Call(name, args) | tree.Reduce(name, args):
            return rf"\operatorname{{{name}}}{_arguments(args)}"
        case tree.Unknown(name, "vector"):
            return name_latex(name)
        case tree.Unknown(name, _, (vector,), form) if expr.is_matrix:
            matrix = (
                f"{{{name_latex(name)}}}^{{{_MATRIX_MARKS[form]}}}" if form else name_latex(name)
            )
            return rf"{matrix}\,{_bracketed(vector, _ATOM)}"
        case tree.Opaque(name) | tree.Unknown(name):
            return name_latex(name) + _arguments(expr.children)
        case tree.Where():
            condition, then, otherwise = as_written(expr)
            test = spelled(
                condition,
                lambda chain: chain_latex(chain.relations, chain.operands),
                lambda word: rf" \text{{ {word} }} ",
            )
            first_case = rf"{to_latex(then)} & \text{{if }} {test}"
            second_case = rf"{to_latex(otherwise)} & \text{{otherwise}}"
            return rf"\begin{{cases}} {first_case} \\ {second_case} \end{{cases}}"
        case tree.Select(vector) | tree.Slice(vector):
            whole = to_latex(vector) if isinstance(vector, tree.Input) else _arguments([vector])
            return f"{whole}_{{{_positions(expr)}}}"
        case tree.Vector(items):
            return _arguments(items)
        case tree.MatVec(rows, vector) if all(isinstance(row, tree.Vector) for row in rows):
            body = r" \\ ".join(" & ".join(map(to_latex, row.children)) for row in rows)
            columns = "c" * len(rows[0].children)
            matrix = rf"\left(\begin{{array}}{{{columns}}} {body} \end{{array}}\right)"
            return f"{matrix} {_bracketed(vector, _ATOM)}"
        case tree.MatVec(rows, vector):
            return _arguments([tree.dot(row, vector) for row in rows])
    raise TypeError(f"not a formula: {expr!r}")


def chain_latex(relations: Sequence[str], compared: Sequence[Expr]) -> str:
    """Comparisons such as 0 < a <= 2."""
    links = zip(relations, compared[1:], strict=True)
    later = (f" {_RELATIONS.get(sign, sign)} {to_latex(side)}" for sign, side in links)
    return to_latex(compared[0]) + "".join(later)


def escaped(text: str) -> str:
    """Text that typesets as itself."""
    named = {"^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "\\": r"\textbackslash{}"}
    return re.sub(r"[{}_#$%&^~\\]", lambda found: named.get(found[0], "\\" + found[0]), text)


def typeset_length(latex: str) -> int:
    """About how many characters wide it is."""
    named = re.sub(r"\\(?:operatorname|text)", "", latex)
    return len(re.sub(r"\\left|\\right|\\,|[{}^_ ]|(?<=\\[a-z])[a-z]+", "", named))


def name_latex(name: str) -> str:
    found = re.fullmatch("([A-Za-z]+)_?([0-9]*)", name)
    stem, index = found.groups() if found and name[-1] != "_" else (name, "")
    if _GREEK.fullmatch(stem):
        stem = "\\" + stem
    elif len(stem) > 1:
        stem = rf"\mathit{{{escaped(stem)}}}"
    return f"{stem}_{{{index}}}" if index else stem


def _bracketed(expr: Expr, at_least: int) -> str:
    precedence = _PRECEDENCE.get(expr.name, _ATOM) if isinstance(expr, Call) else _ATOM
    if isinstance(expr, tree.MatVec) or (isinstance(expr, Call) and expr.name == "factorial"):
        precedence = _PRODUCT
    elif isinstance(expr, tree.Where) or _takes_index(expr):
        precedence = _SUM
    return to_latex(expr) if precedence >= at_least else _arguments([expr])


def _takes_index(expr: Expr) -> bool:
    """Whether it is a sum or product in which x and z can be written with an index."""
    if not isinstance(expr, tree.Reduce) or expr.name not in ("sum", "prod") or not expr.inputs:
        return False
    nodes = list(tree.walk(_indexed(expr.args[0])))
    return tree.Param(_INDEX) not in nodes and all(isinstance(n, _PER_COORDINATE) for n in nodes)


def _indexed(expr: Expr) -> Expr:
    """With the running index on x, z and each unknown vector that has no subscript yet."""
    vectors = (n for n in tree.unknowns(expr) if n.kind == "vector" and n.name.isalpha())
    entries: dict[Expr, Expr] = {
        n: tree.Input(f"{name_latex(n.name)}_{{{_INDEX}}}") for n in vectors
    }
    return tree.substitute(expr, _INDEXED | entries)


def _positions(chosen: tree.Select | tree.Slice) -> str:
    """Counted from 1, as in mathematics."""
    if isinstance(chosen, tree.Slice):
        first, last = _position(chosen.vector, chosen.start), _position(chosen.vector, ~chosen.cut)
        return rf"{first}, \dots, {last}"
    indices = chosen.indices
    names = [_position(chosen.vector, index) for index in indices]
    is_run = indices == tuple(range(indices[0], indices[-1] + 1))
    if len(indices) > 3 and is_run and not indices[0] < 0 <= indices[-1]:
        return rf"{names[0]}, \dots, {names[-1]}"
    return ", ".join(names)


def _position(vector: Expr, index: int) -> str:
    if index >= 0:
        return str(index + 1)
    less = shortfall(vector)
    last, back = r"\mathrm{last}" if less is None else "n", (less or 0) - index - 1
    return f"{last}-{back}" if back else last


def _fenced(name: str, items: Iterable[Expr]) -> str:
    left, right = _FENCES[name]
    return rf"\left{left} {_listed(items)} \right{right}"


def _arguments(items: Iterable[Expr]) -> str:
    return rf"\left({_listed(items)}\right)"


def _listed(items: Iterable[Expr]) -> str:
    return ", ".join(map(to_latex, items))
