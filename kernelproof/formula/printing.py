"""Trees as text that parses back to the same tree."""

from collections.abc import Iterable

from kernelproof.budget import count_step
from kernelproof.formula import tree
from kernelproof.formula.numbers import number_text
from kernelproof.formula.tree import Call, Expr

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_PRECEDENCE = {"+": _SUM, "neg": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}


def to_text(expr: Expr) -> str:
    """The form that people read: `min(x, z) + 1`."""
    match expr:
        case tree.Number(value):
            count_step()
            return number_text(value)
        case tree.Constant(name) | tree.Input(name) | tree.Param(name):
            return name
        case Call("+", (first, *rest)):
            return to_text(first) + "".join(map(_later_term, rest))
        case Call("neg", (inner,)):
            return "-" + _bracketed(inner, _PRODUCT)
        case Call("*" | "/" as operator, (first, *rest)):
            return operator.join(
                [_bracketed(first, _PRODUCT), *(_bracketed(factor, _POWER) for factor in rest)]
            )
        case Call("^", (base, tree.Param("T"))):
            return f"{_bracketed(base, _ATOM)}^(T)"  # x^T is a transpose
        case Call("^", (base, exponent)):
            return f"{_bracketed(base, _ATOM)}^{_bracketed(exponent, _ATOM)}"
        case tree.Reduce("maxnorm", (inner,)):
            return f"norm({to_text(inner)}, inf)"
        case Call(name) | tree.Reduce(name) | tree.Opaque(name):
            return f"{name}({_listed(expr.children)})"
        case tree.Where(relations, compared, then, otherwise):
            return f"where({chain_text(relations, compared)}, {_listed([then, otherwise])})"
        case tree.Vector(items):
            return f"[{_listed(items)}]"
        case tree.Select(vector, indices):
            return f"{_bracketed(vector, _ATOM)}[{_indices_text(indices)}]"
        case tree.MatVec(rows, vector):
            return f"[{_listed(rows)}]@{_bracketed(vector, _ATOM)}"
    raise TypeError(f"not a formula: {expr!r}")


def compact_text(expr: Expr) -> str:
    """The form that files store: `min(x,z)+1`."""
    return to_text(expr).replace(", ", ",").replace(" + ", "+").replace(" - ", "-")


def short_text(expr: Expr, width: int = 100) -> str:
    """The form for messages, cut off where it is too long to read."""
    text = to_text(expr)
    return text if len(text) <= width else text[: width - 3] + "..."


def chain_text(relations: tuple[str, ...], compared: tuple[Expr, ...]) -> str:
    links = zip(relations, compared[1:], strict=True)
    return to_text(compared[0]) + "".join(f" {sign} {to_text(side)}" for sign, side in links)


def _later_term(term: Expr) -> str:
    if isinstance(term, Call) and term.name == "neg":
        return " - " + _bracketed(term.args[0], _PRODUCT)
    return " + " + to_text(term)


def _bracketed(expr: Expr, at_least: int) -> str:
    if isinstance(expr, Call):
        precedence = _PRECEDENCE.get(expr.name, _ATOM)
    else:
        precedence = _PRODUCT if isinstance(expr, tree.MatVec) else _ATOM
    return to_text(expr) if precedence >= at_least else f"({to_text(expr)})"


def _listed(items: Iterable[Expr]) -> str:
    return ", ".join(map(to_text, items))


def _indices_text(indices: tuple[int, ...]) -> str:
    first = indices[0]
    if len(indices) == 1:
        return str(first)
    if indices == tuple(range(first, first + len(indices))):
        return f"{first}:{first + len(indices)}"
    return str(list(indices))
