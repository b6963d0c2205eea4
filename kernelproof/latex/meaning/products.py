"""Factors side by side: products of numbers, inner products, matrices, and slashes."""

from dataclasses import replace

from kernelproof.formula.tree import MATRIX_KINDS
from kernelproof.latex.meaning import calls, values
from kernelproof.latex.meaning.reader import Reader
from kernelproof.latex.meaning.values import Value
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.syntax import Node, Symbol, base_of, walk

_BESIDE = ("", "space")
_WAVE_VECTORS = ("omega", "mu", "xi", "k", "w")


def product(reader: Reader, node: Node) -> Value:
    marks, factors = calls.with_calls(reader.scope, node)
    if "∧" in marks or "∨" in marks:
        return _extremum(reader, marks, factors)
    for mark, left, right in zip(marks[1:], factors, factors[1:], strict=False):
        is_fraction = right.kind == "frac" and all(part.kind == "number" for part in right.parts)
        if mark in _BESIDE and left.kind == "number" and (right.kind == "number" or is_fraction):
            raise refusal(r"two numbers stand side by side; write \cdot or + between them", right)
        if mark in _BESIDE and (right.text, [p.kind for p in right.parts]) == ("(", ["number"]):
            raise refusal(r"this may be a label or a factor; remove it, or write \cdot", right)
        if mark == "·" and str(left) in _WAVE_VECTORS and _is_length_of_lag(reader, right):
            cause = "this may be an inner product; write both in bold, or leave out the dot"
            raise refusal(cause, right)
    terms = _values(reader, marks, factors)
    return _contracted(
        reader, _with_divisors(reader, list(zip(marks, factors, terms, strict=True)))
    )


def _is_length_of_lag(reader: Reader, node: Node) -> bool:
    """Whether it is h or tau, which is read as the distance but may be the lag itself."""
    scope = reader.scope
    distances = {str(role.symbol) for role in scope.roles if role.plain == "distance"}
    is_line = scope.domain is not None and scope.domain.dimension == 1
    return not is_line and str(node) in distances & {"h", "tau"}


def is_transpose(reader: Reader, power: Node) -> bool:
    """^T, or ^t if there is no t, on a vector or a matrix."""
    below, above = power.parts
    if not isinstance(above, Symbol) or str(above) not in ("T", "t"):
        return False
    if not reader.scope.is_parameter(above) or str(above) in reader.scope.declared:
        return False
    return (isinstance(below, Symbol) and below.text != "e") or reader.value(below).is_vector


def transposed(reader: Reader, node: Node) -> Value:
    scope = reader.scope
    scope.notation.add("vector")
    if isinstance(node, Symbol) and scope.is_parameter(node):
        kind = "vector" if scope.vectors else "number"
        return Value(scope.register(node, kind), shape="row", signed=True)
    value = reader.value(node)
    if not value.is_vector and scope.vectors:
        raise refusal("only a vector can be transposed", node)
    return replace(value, shape="column" if value.shape == "row" else "row")


def matrix(reader: Reader, node: Node) -> Value | None:
    """A capital letter as a matrix, with a transpose or a negative power."""
    scope, symbol = reader.scope, base_of(node)
    if not (isinstance(symbol, Symbol) and scope.vectors and scope.is_parameter(symbol)):
        return None
    kind = scope.declared.get(scope.name_of(symbol))
    if kind not in MATRIX_KINDS and (kind or not symbol.text[0].isupper()):
        return None
    is_flipped = node.kind == "transposed" or (node.kind == "power" and is_transpose(reader, node))
    power = reader.value(node.parts[1]).text if node.kind == "power" and not is_flipped else ""
    if power not in ("", "- 1", "- 2") or (node is not symbol and node.parts[0] is not symbol):
        raise refusal("this power of a matrix is not part of the language; name it", node)
    name = scope.register(symbol, "matrix")
    scope.inverted |= {name} if power else set()
    text = f"inv({name})" if power else name
    return Value(text, shape="matrix", signed=True, transposed=is_flipped, twice=power == "- 2")


def _values(reader: Reader, marks: list[str], factors: list[Node]) -> list[Value]:
    """From the right, since a capital letter is a matrix if a vector follows that it can act on."""
    terms: list[Value] = []
    for place in reversed(range(len(factors))):
        following, later = terms[:1], marks[place + 1 :]
        acts = following and following[0].shape in ("column", "matrix") and later[0] != "/"
        is_pair = "·" in later[1:] or any(term.shape == "row" for term in terms[1:2])
        found = None
        if acts and marks[place] != "/" and not is_pair:
            found = matrix(reader, factors[place])
        terms.insert(0, found or reader.value(factors[place]))
    return terms


def _extremum(reader: Reader, marks: list[str], factors: list[Node]) -> Value:
    if len(set(marks[1:])) > 1:
        raise refusal(r"use brackets to show what \wedge or \vee joins", factors[0])
    return values.applied("min" if marks[1] == "∧" else "max", *map(reader.entry, factors))


Factor = tuple[str, Node, Value]


def _with_divisors(reader: Reader, factors: list[Factor]) -> list[Factor]:
    """Make one divisor of all that stands side by side after a slash, or refuse it."""
    done: list[Factor] = []
    while factors:
        (mark, node, value), *factors = factors
        count = next((i for i, f in enumerate(factors) if f[0] not in _BESIDE), len(factors))
        if mark == "/" and count:
            run, factors = [(mark, node, value), *factors[:count]], factors[count:]
            top, rest = values.multiplied([f[2] for f in done]), [f[2] for f in run[1:]]
            whole = values.multiplied([value, *rest])
            under = values.quotient(top, whole).text
            if not _is_one_divisor(top, run, whole) or any(f[0] == "/" for f in factors):
                beside = values.multiplied([values.quotient(top, value), *rest]).text
                cause = f"a product after / is ambiguous; it may be {under[:80]} or {beside[:80]}"
                raise refusal(cause + r", so use \frac or brackets", run[1][1])
            reader.scope.note(f"All of {whole.text} divides, as it stands after a slash.")
            value = whole
        done.append((mark, node, value))
    return done


def _is_one_divisor(top: Value, run: list[Factor], whole: Value) -> bool:
    """Print has r^2/2l^2, sin(ar)/ar and x.y/|x||y| for quotients, but 1/2 x may be half of x."""
    nodes = [node for _, node, _ in run]
    if all(node.kind == "fence" and node.text in ("(|", "(‖") for node in nodes):
        return True
    kinds = {part.kind for node in nodes for part in walk(node)}
    if any(mark == "space" for mark, _, _ in run) or kinds & {"function", "bare", "call", "frac"}:
        return False
    if whole.varies:
        return f"({whole.text})" in top.text
    return not (nodes[0].kind == "number" and top.text.replace(".", "").isdigit())


def _contracted(reader: Reader, factors: list[Factor]) -> Value:
    scope = reader.scope
    is_strict = scope.vectors and not scope.per_coordinate
    done: list[tuple[str, Value]] = []
    matrices: list[Value] = []
    waiting, is_dotted = None, False  # the place in `done` of a vector that has no partner yet
    for mark, node, value in factors:
        is_dotted |= mark == "·"
        if value.shape == "matrix" and mark != "/":
            matrices += [replace(value, transposed=True), value] if value.twice else [value]
            continue
        if mark == "/" and value.shape != "scalar" and (is_strict or value.shape != "column"):
            raise refusal("only a number can divide", node)
        if mark == "/" or not value.is_vector:
            if waiting is not None and done[waiting][1].shape == "row" and value.capitals:
                _refuse_hidden_matrix(scope.vectors, value, node)
            done.append((mark, value))
            continue
        left = None if waiting is None else done[waiting][1]
        while left and matrices and matrices[0].transposed:
            left = replace(
                _acted(replace(matrices.pop(0), transposed=False), left), shape=left.shape
            )
        while matrices:
            value = _acted(matrices.pop(), value)
        if waiting is not None and left and _pair_up(reader, left, value, is_dotted, node):
            if left.indexes or value.indexes:
                raise refusal("an inner product cannot use the index of a sum around it", node)
            done[waiting], waiting = (done[waiting][0], values.applied("dot", left, value)), None
            continue
        if left and mark == "×" and scope.vectors:
            raise refusal("a cross product is not part of the language", node)
        if left and is_strict:
            cause = r"a product of two vectors is unclear; write x^\top y, or give the domain R"
            raise refusal(cause, node)
        waiting, is_dotted = len(done), False
        done.append((mark, value))
    if matrices:
        raise refusal("a matrix must be followed by a vector", factors[-1][1])
    result = done[0][1]
    for mark, value in done[1:]:
        result = (
            values.quotient(result, value) if mark == "/" else values.multiplied([result, value])
        )
    return result


def _refuse_hidden_matrix(vectors: bool, value: Value, node: Node) -> None:
    if vectors:
        name = min(value.capitals)
        raise refusal(f"{name} may be a matrix; give the whole matrix one letter", node)


def _pair_up(reader: Reader, left: Value, right: Value, is_dotted: bool, node: Node) -> bool:
    scope = reader.scope
    if left.shape != right.shape:
        scope.notation.add(left.shape)
        if scope.vectors and {"row", "column"} <= scope.notation:
            raise refusal("an outer product of vectors is not part of the language", node)
        return True
    if is_dotted and scope.vectors and scope.per_coordinate:
        raise refusal(r"\cdot of vectors is unclear here; write \langle u, v\rangle", node)
    scope.notation |= {"dot"} if is_dotted else set()
    return is_dotted and scope.vectors


def _acted(matrix: Value, vector: Value) -> Value:
    mark = "^T" * (matrix.transposed and not matrix.twice)  # what has an inverse is symmetric
    text = f"{matrix.text}{mark}@{vector.at(values.ATOM)}"
    return replace(vector, text=text, binding=values.SUM, signed=True)
