"""Brackets of every kind, coordinates of a bracket, and sums and products with an index."""

import re
from dataclasses import replace

from kernelproof.latex.meaning import cases, products, values
from kernelproof.latex.meaning.inputs import index_of
from kernelproof.latex.meaning.reader import Reader
from kernelproof.latex.meaning.values import Value
from kernelproof.latex.shape.layout import spelling
from kernelproof.latex.shape.parser import parse
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.syntax import Node, Symbol

_MAX_TERMS = 30  # of a sum that is written out
# As the subscript of a norm, a letter may name a space, a matrix or weights.
_ORDERS = ("p", "q", "a", "alpha")
_SPACES = tuple("EFHKLVX")


def reduction(reader: Reader, node: Node) -> Value:
    if node.kind == "big":
        return _big(reader, node)
    if node.kind == "indexed":
        return _indexed(reader, node)
    if node.kind == "matrix":
        rows = [[reader.entry(cell) for cell in row.parts] for row in node.parts]
        if len(rows) == 1 or len(rows[0]) == 1:
            vector = _listed([cell for row in rows for cell in row])
            return replace(vector, shape="row") if len(rows[0]) > 1 else vector
        return replace(_listed([_listed(row) for row in rows]), shape="matrix")
    return _fence(reader, node)


def _listed(items: list[Value]) -> Value:
    value = values.made_of(f"[{', '.join(item.text for item in items)}]", values.ATOM, items)
    return replace(value, shape="column")


def _fence(reader: Reader, node: Node) -> Value:
    first = node.parts[0]
    if node.text == "⟨":
        if len(node.parts) != 2:
            raise refusal("an inner product takes two vectors, with a comma between them", node)
        return reduced(reader, "dot", node, *node.parts)
    if len(node.parts) > 1:
        if node.text not in ("(", "["):
            raise refusal("a list cannot stand in these brackets", node)
        reader.scope.notation.add("vector")
        return _listed([reader.entry(part) for part in node.parts])
    if node.text in ("⌊", "⌈"):
        return values.applied("floor" if node.text == "⌊" else "ceil", reader.entry(first))
    if node.text == "(‖":
        return reduced(reader, "norm", node, first)
    if node.text == "(|":
        return _bars(reader, node)
    is_iverson = node.text == "[" and cases.is_condition(first)
    value = cases.indicator(reader, first) if is_iverson else reader.value(first)
    if node.text == r"\{" and value.text in ("x", "z", "x - z", "z - x"):
        cause = r"these braces may mean the fractional part; write ( ) or \operatorname{frac}( )"
        raise refusal(cause, node)
    return value


def _bars(reader: Reader, node: Node) -> Value:
    scope, inside = reader.scope, reader.value(node.parts[0])
    if inside.shape == "scalar" and inside.capitals and scope.vectors and not inside.varies:
        raise refusal("this may be a determinant, which is not part of the language", node)
    if inside.is_vector and not scope.vectors and scope.domain is None:
        scope.note("The inputs are taken for numbers; for vectors, give a domain such as R^n.")
    if not inside.is_vector or not scope.vectors:
        return values.applied("abs", inside)
    if scope.per_coordinate:
        cause = r"|v| of a vector is unclear here; write \|v\| or \operatorname{abs}(v)"
        raise refusal(cause, node)
    scope.note(f"|{inside.text}| is the Euclidean length.")
    return values.applied("norm", inside)


def reduced(reader: Reader, name: str, place: Node, *parts: Node) -> Value:
    """A norm, an inner product or another function that makes a number of vectors."""
    scope = reader.scope
    with scope.changed(per_coordinate=True):
        vectors = [reader.value(part) for part in parts]
    if any(vector.shape == "matrix" for vector in vectors):
        raise refusal("this takes a vector, not a matrix", place)
    if name == "norm" and len(vectors) == 1 and vectors[0].indexes and not vectors[0].is_vector:
        return values.applied("abs", vectors[0])
    if any(vector.indexes for vector in vectors):
        raise refusal("a norm or inner product cannot use the index of a sum around it", place)
    if name == "dot" and scope.vectors and vectors[0].is_vector != vectors[-1].is_vector:
        lone = next(vector for vector in vectors if not vector.is_vector)
        if lone.text.isidentifier() and lone.text not in ("e", "pi", "n", *scope.declared):
            raise refusal(f"{lone.text} may be a vector; write it in bold, or declare it", place)
    scope.notation.add("vector")
    return values.applied(name, *vectors)


def _indexed(reader: Reader, node: Node) -> Value:
    scope, (base,), label = reader.scope, node.parts, spelling(node.script)
    if base.kind == "blackboard" or (base.kind, base.text) == ("number", "1"):
        return cases.indicator(reader, parse(node.script, node))
    if base.kind == "fence" and base.text in ("(|", "(‖") and len(base.parts) == 1:
        return _norm(reader, base.parts[0], node)
    if base.kind == "fence" and base.text in ("(", "[") and scope.is_position(label):
        with scope.changed(per_coordinate=True):
            vector = reader.value(base)
        if vector.is_vector:
            return scope.selected(vector, label)
    raise refusal("this subscript is not understood", node)


def _norm(reader: Reader, vector: Node, node: Node) -> Value:
    label = re.sub(r"^(ell|l|L)[_^]?(?=[12p∞]$)", "", spelling(node.script))
    if label == "2":
        return reduced(reader, "norm", node, vector)
    if label in ("∞", "max"):
        return reduced(reader, "norm", node, vector, Node("number", node.column, text="inf"))
    order = parse([t for t in node.script if t.text == label][-1:] or node.script, node)
    if label not in _SPACES and products.matrix(reader, order):
        row = Node("transposed", node.column, (vector,))
        form = Node("product", node.column, (row, order, vector), marks=("", "space", "space"))
        return values.applied("sqrt", reader.entry(form))
    is_letter = isinstance(order, Symbol) and not reader.scope.is_number(order)
    if label == "0" or (is_letter and label not in _ORDERS):
        raise refusal("this subscript may not be the order of the norm; remove or rename it", node)
    return reduced(reader, "norm", node, vector, order)


def _big(reader: Reader, node: Node) -> Value:
    scope, index = reader.scope, index_of(node)
    body, *upper = node.parts
    if not re.fullmatch(r"[A-Za-z]+", index) or spelling(node.script) not in (index, f"{index}=1"):
        raise refusal("only a sum or product over coordinates is read, as from i = 1 to d", node)
    if upper and upper[0].kind == "number":
        count = int(upper[0].text) if re.fullmatch("[0-9]{1,6}", upper[0].text) else 0
        if not 0 < count <= _MAX_TERMS and count != (scope.domain and scope.domain.dimension):
            raise refusal(f"a sum or product is written out for 1 to {_MAX_TERMS} terms", upper[0])
        if count <= _MAX_TERMS:
            return _written_out(reader, node, count)
    elif upper and scope.dimensions.get(str(upper[0])) != "n":
        raise refusal("a sum or product must run over all coordinates", upper[0])
    with scope.changed(indexes={**scope.indexes, index: None}, per_coordinate=False):
        term = reader.entry(body)
        if node.text == "prod" and body.kind == "product":
            _refuse_stray_factor(reader, body, index)
    if (
        term.indexes - {values.on_input(index)} - {index}
        or values.on_input(index) not in term.indexes
    ):
        raise refusal(
            f"only a sum or product over the coordinates of the inputs is read, with {index} as "
            "its one index; write out the terms of any other",
            node,
        )
    return replace(values.applied(node.text, term), indexes=frozenset())


def _refuse_stray_factor(reader: Reader, body: Node, index: str) -> None:
    last = body.parts[-1]
    if last.kind in ("function", "power"):
        value = reader.value(last)
        if value.varies and index not in value.indexes:
            raise refusal("use brackets to show whether this factor is inside the product", last)


def _written_out(reader: Reader, node: Node, count: int) -> Value:
    terms = []
    for position in range(1, count + 1):
        with reader.scope.changed(indexes={**reader.scope.indexes, index_of(node): position}):
            terms.append(reader.entry(node.parts[0]))
    if node.text == "prod":
        return values.multiplied(terms)
    return values.made_of(" + ".join(term.text for term in terms), values.SUM, terms)
