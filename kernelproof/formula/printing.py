"""Trees as text that parses back to the same tree."""

from functools import lru_cache

from kernelproof.budget import uncounted
from kernelproof.formula import tree
from kernelproof.formula.conditions import as_written, spelled
from kernelproof.formula.numbers import number_text
from kernelproof.formula.tree import Call, Expr

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_MATRIX_FORMS = {"": "{}", "transpose": "{}^T", "inverse": "inv({})"}
_PRECEDENCE = {"+": _SUM, "neg": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}


@lru_cache(maxsize=256)
@uncounted
def to_text(expr: Expr) -> str:
    """The form that people read: `min(x, z) + 1`."""
    return tree.fold(
        expr, _text, lambda node: () if isinstance(node, tree.Where) else node.children
    )


def _text(node: Expr, texts: list[str]) -> str:
    def part(position: int, at_least: int) -> str:
        return (
            texts[position]
            if _precedence(children[position]) >= at_least
            else f"({texts[position]})"
        )

    children = node.children
    match node:
        case tree.Number(value):
            return number_text(value)
        case tree.Constant(name) | tree.Input(name) | tree.Param(name):
            return name
        case Call("+"):
            return texts[0] + "".join(map(_later_term, children[1:], texts[1:]))
        case Call("neg"):
            return "-" + part(0, _PRODUCT)
        case Call("*" | "/" as operator):
            return operator.join(part(i, _POWER if i else _PRODUCT) for i in range(len(texts)))
        case Call("^", (_, tree.Param("T"))):
            return f"{part(0, _ATOM)}^(T)"  # x^T is a transpose
        case Call("^"):
            return f"{part(0, _ATOM)}^{part(1, _ATOM)}"
        case tree.Reduce("maxnorm"):
            return f"norm({texts[0]}, inf)"
        case tree.Unknown(name, "vector"):
            return name
        case tree.Unknown(name, _, _, form) if node.is_matrix:
            return f"{_MATRIX_FORMS[form].format(name)}@{part(0, _ATOM)}"
        case Call(name) | tree.Reduce(name) | tree.Opaque(name) | tree.Unknown(name):
            return f"{name}({', '.join(texts)})"
        case tree.Where():
            condition, then, otherwise = as_written(node)
            test = spelled(condition, lambda chain: chain_text(chain.relations, chain.operands))
            return f"where({test}, {to_text(then)}, {to_text(otherwise)})"
        case tree.Vector():
            return f"[{', '.join(texts)}]"
        case tree.Select(_, indices):
            return f"{part(0, _ATOM)}[{_indices_text(indices)}]"
        case tree.Slice(_, start, cut):
            return f"{part(0, _ATOM)}[{start or ''}:{-cut or ''}]"
        case tree.MatVec():
            return f"[{', '.join(texts[:-1])}]@{part(-1, _ATOM)}"
    raise TypeError(f"not a formula: {node!r}")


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


def _later_term(term: Expr, text: str) -> str:
    return f" - {text[1:]}" if isinstance(term, Call) and term.name == "neg" else f" + {text}"


def _precedence(expr: Expr) -> int:
    if isinstance(expr, Call):
        return _PRECEDENCE.get(expr.name, _ATOM)
    is_matrix = isinstance(expr, tree.Unknown) and expr.is_matrix
    return _PRODUCT if is_matrix or isinstance(expr, tree.MatVec) else _ATOM


def _indices_text(indices: tuple[int, ...]) -> str:
    first = indices[0]
    if len(indices) == 1:
        return str(first)
    stop = first + len(indices)
    if indices == tuple(range(first, stop)) and not first < 0 < stop:
        return f"{first}:{stop or ''}"
    return str(list(indices))
