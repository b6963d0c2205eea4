"""Conditions, and the values that depend on them: cases, indicators and Kronecker's delta."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from kernelproof.errors import FormulaError
from kernelproof.formula import tree
from kernelproof.formula.parser import parse_term
from kernelproof.latex.meaning import values
from kernelproof.latex.meaning.reader import Reader
from kernelproof.latex.meaning.values import Value
from kernelproof.latex.shape.layout import spelling, split, trimmed
from kernelproof.latex.shape.parser import parse
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.syntax import Node, Symbol

_MAX_COMPARED = 6  # every order of this many values is tried


@dataclass(frozen=True)
class Condition:
    """A chain of `relations` between `operands`, or the "and", "or" or "not" of `parts`."""

    kind: str
    relations: tuple[str, ...] = ()
    operands: tuple[Value, ...] = ()
    parts: tuple["Condition", ...] = ()

    @property
    def text(self) -> str:
        if self.kind == "chain":
            links = zip(self.relations, self.operands[1:], strict=True)
            return self.operands[0].text + "".join(f" {r} {side.text}" for r, side in links)
        listed = f" {self.kind} ".join(f"({part.text})" for part in self.parts)
        return f"not {listed}" if self.kind == "not" else listed

    def compared(self) -> Iterator[Value]:
        yield from self.operands
        for part in self.parts:
            yield from part.compared()

    def holds(self, ranks: Mapping[str, int]) -> bool:
        if self.kind != "chain":
            results = [part.holds(ranks) for part in self.parts]
            return {"and": all(results), "or": any(results), "not": not results[0]}[self.kind]
        places = [ranks[operand.text] for operand in self.operands]
        links = zip(places, self.relations, places[1:], strict=False)
        return all((a > b) - (a < b) in tree.RELATIONS[relation] for a, relation, b in links)


def is_condition(node: Node) -> bool:
    if node.kind == "fence" and len(node.parts) == 1:
        return is_condition(node.parts[0])
    return node.kind in ("chain", "and", "or", "not", "in")


def condition(reader: Reader, node: Node) -> Condition:
    if not is_condition(node):
        raise refusal("expected a condition, such as r < 1", node)
    if node.kind == "fence":
        return condition(reader, node.parts[0])
    if node.kind == "in":
        return condition(reader, membership(node.parts[0], node))
    if node.kind != "chain":
        return Condition(node.kind, parts=tuple(condition(reader, part) for part in node.parts))
    relations = tuple("==" if mark == "=" else mark for mark in node.marks)
    if relations in (("==",), ("!=",)):
        return _equality(reader, relations[0], *map(reader.value, node.parts))
    return Condition("chain", relations, tuple(map(reader.entry, node.parts)))


def membership(member: Node, where: Node) -> Node:
    """The chain of comparisons for the interval, or the one number, in the script of `where`."""
    tokens = where.script
    ends = [trimmed(end) for end in split(tokens[1:-1], ",")]
    if tokens and tokens[0].is_a(r"\{") and len(ends) == 1:
        return Node("chain", where.column, (member, parse(ends[0], where)), marks=("=",))
    if len(ends) != 2 or not (tokens[0].is_a("(", "[") and tokens[-1].is_a(")", "]")):
        raise refusal("expected an interval, such as [0, 1]", where)
    parts, marks = [member], []
    if spelling(ends[0]) != "-∞":
        parts.insert(0, parse(ends[0], where))
        marks.append("<=" if tokens[0].is_a("[") else "<")
    if spelling(ends[1]) not in ("∞", "+∞"):
        parts.append(parse(ends[1], where))
        marks.append("<=" if tokens[-1].is_a("]") else "<")
    if not marks:
        raise refusal("this interval is no restriction", where)
    return Node("chain", where.column, tuple(parts), marks=tuple(marks))


def _equality(reader: Reader, relation: str, left: Value, right: Value) -> Condition:
    scope = reader.scope
    if scope.vectors and not scope.per_coordinate and (left.is_vector or right.is_vector):
        gap = left if right == values.ZERO else values.difference(left, right)
        left, right = values.applied("norm", gap), values.ZERO
    return Condition("chain", (relation,), (left, right))


def _where(test: Condition, then: Value, otherwise: Value) -> Value:
    text = f"where({test.text}, {then.text}, {otherwise.text})"
    return values.made_of(text, values.ATOM, [*test.compared(), then, otherwise])


def indicator(reader: Reader, node: Node) -> Value:
    return _where(condition(reader, node), values.ONE, values.ZERO)


def are_equal(reader: Reader, left: Value, right: Value) -> Value:
    return _where(_equality(reader, "==", left, right), values.ONE, values.ZERO)


def kronecker(reader: Reader, symbol: Symbol) -> Value | None:
    r"""\delta with the two inputs as its subscript, or with their own subscripts."""
    scope = reader.scope
    if symbol.text != "delta" or len(symbol.script) < 2 or scope.name_of(symbol) in scope.declared:
        return None
    points = [role.symbol for role in scope.roles if role.plain in ("x", "z") and not role.part]
    labels = [point.subscript or point.tag[1:-1] for point in points]
    written = symbol.subscript.replace(",", "")
    if points and all(labels) and written in ("".join(labels), "".join(reversed(labels))):
        return are_equal(reader, reader.value(points[0]), reader.value(points[1]))
    for role in scope.roles:
        if role.plain == "distance" and written == role.symbol.subscript.replace(",", ""):
            return are_equal(reader, reader.value(role.symbol), values.ZERO)
    sides = [parse(trimmed(side), symbol) for side in split(symbol.script, ",")]
    if is_condition(sides[0]) and len(sides) == 1:
        return indicator(reader, sides[0])
    sides = list(sides[0].parts) if len(sides) == 1 and sides[0].kind == "product" else sides
    if len(sides) != 2:
        return None
    if not any(isinstance(side, Symbol) and not scope.is_parameter(side) for side in sides):
        cause = r"Kronecker's delta is only read of the inputs, as in \delta_{x,x'}"
        raise refusal(cause, symbol)
    return are_equal(reader, reader.value(sides[0]), reader.value(sides[1]))


def piecewise(reader: Reader, node: Node) -> Value:
    branches = [reader.entry(part) for part in node.parts[::2]]
    tests = [condition(reader, part) for part in node.parts[1::2]]
    if len(tests) == len(branches):
        if not _cover_everything(reader, tests):
            cause = 'these cases may leave some points out; make the last one "otherwise"'
            raise refusal(cause, node)
        tests.pop()
    result = branches.pop()
    for test, branch in reversed(list(zip(tests, branches, strict=True))):
        result = _where(test, branch, result)
    return result


def _cover_everything(reader: Reader, tests: Sequence[Condition]) -> bool:
    """Whether one holds in every order that the compared values can have."""
    compared = {value.text: value for test in tests for value in test.compared()}
    if len(compared) > _MAX_COMPARED:
        return False
    spans = {text: _span(reader, value) for text, value in compared.items()}
    facts = [
        Condition("chain", ("<" if spans[a][1] < spans[b][0] else "<=",), (first, second))
        for (a, first), (b, second) in itertools.permutations(compared.items(), 2)
        if spans[a][1] <= spans[b][0]
    ]
    for order in itertools.product(range(len(compared)), repeat=len(compared)):
        if len(set(order)) == max(order) + 1:
            ranks = dict(zip(compared, order, strict=True))
            if all(f.holds(ranks) for f in facts) and not any(t.holds(ranks) for t in tests):
                return False
    return True


def _span(reader: Reader, value: Value) -> tuple[Fraction | float, Fraction | float]:
    """Bounds on a value. A writer who starts the cases of r/a at 0 takes a to be positive."""
    domain = reader.scope.domain
    if domain and value.text in ("x", "z"):
        return domain.coordinates.low, domain.coordinates.high
    if value.varies:
        return -math.inf if value.signed else 0, math.inf
    try:
        number = tree.as_rational(parse_term(value.text))
    except FormulaError:
        number = None
    return (-math.inf, math.inf) if number is None else (number, number)
