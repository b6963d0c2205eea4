"""The conditions after a formula, as a domain and assumptions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kernelproof.latex.meaning import cases
from kernelproof.latex.meaning.reader import Reader
from kernelproof.latex.meaning.scope import Scope
from kernelproof.latex.meaning.sets import read_set
from kernelproof.latex.shape.layout import spelling, split, trimmed
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.statement import ONE_CASE
from kernelproof.latex.shape.syntax import Node, Symbol, symbols, walk
from kernelproof.latex.shape.tokens import Token

Conditions = Sequence[tuple[Node, bool]]

_FROM_ZERO = (r"\{0,1,…\}", r"\{0,1,2,…\}", "N_0", "Z_>=0")
_DEFINITE = {"⪰0": "psd", "≻0": "pd"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def is_about_inputs(scope: Scope, condition: Node) -> bool:
    for node in walk(condition):
        name, *rest = node.parts if node.kind == "product" else (node,)
        if isinstance(name, Symbol) and scope.is_parameter(name) and rest and rest[0].text == "(":
            return False  # it is about an unknown function
    return any(scope.point(symbol) or scope.definition_of(symbol) for symbol in symbols(condition))


def kind_given(condition: Node) -> str:
    """What a condition on parameters shows them to be."""
    where = spelling(condition.script) if condition.kind == "in" else ""
    if where in _DEFINITE:
        return _DEFINITE[where]
    return "matrix" if "×" in where else "vector" if re.match(r"R\S*\^\w", where) else "number"


def domain_of(reader: Reader, conditions: Conditions, of_vectors: bool) -> str | None:
    """From the conditions on the inputs, which must say the same of both. It sets `dimensions`.

    With `of_vectors`, a bound such as x >= 0 holds for each coordinate.
    """
    scope = reader.scope
    sets: dict[str, Node] = {}
    bounds: dict[str, dict[str, str]] = {"x": {}, "z": {}}
    for condition, after_comma in conditions:
        if condition.kind == "in":
            if text := _member_of(reader, condition):
                sets[text] = condition
        elif found := _bounds(reader, condition):
            point, ends = found
            other = bounds["z" if point == "x" else "x"]
            if after_comma and len(other) == len(ends) == 1 and other.keys() != ends.keys():
                ends = {**other, **ends}  # as in 0 <= s, t <= 1
                other.update(ends)
            bounds[point] |= ends
    if bounds["x"] != bounds["z"] or len(sets) + bool(bounds["x"]) > 1:
        raise refusal("both inputs must range over one set", conditions[-1][0])
    if bounds["x"]:
        text = f"{bounds['x'].get('low', '(-inf')},{bounds['x'].get('high', 'inf)')}"
        return text + "^n" * (of_vectors or any(role.symbol.bold for role in scope.roles))
    return next(iter(sets), None)


def _member_of(reader: Reader, condition: Node) -> str | None:
    scope, member = reader.scope, condition.parts[0]
    where = spelling(condition.script)
    is_disc = where == "D" and any(token.kind == "blackboard" for token in condition.script)
    if re.fullmatch("[XDT]|Omega", where) and not is_disc:
        return None  # any set
    if member.kind == "fence" and [reader.value(p).text for p in member.parts] == ["x", "z"]:
        return _member_of(reader, replace(condition, parts=member.parts, script=_half(condition)))
    value = reader.value(member.parts[0] if member.kind == "fence" else member)
    if not value.signed and where in ("[0,∞)", "R_+", "R^+", "R_>=0"):
        return None
    if any(role.part for role in scope.roles) and member.kind != "fence":
        if re.fullmatch(r"R(\^\w)?", where) and not where[-1].isdigit():
            return None
        raise refusal("give the set of space and time together, as a product", condition)
    found = read_set(condition.script, condition, lambda end: reader.entry(end).text)
    is_point = re.fullmatch(r"[xz](\[.*\])?" if member.kind == "fence" else "[xz]", value.text)
    is_lag = "x" in value.text and "z" in value.text
    if not is_point and not (is_lag and re.fullmatch(r"[RZ](\^\w+)?( x R)?", found.text)):
        raise refusal(ONE_CASE, condition)
    scope.dimensions.update(found.dimensions)
    return found.text


def _half(condition: Node) -> tuple[Token, ...]:
    """The set A, if the pair of inputs lies in A x A or in A^2."""
    first, *others = map(trimmed, split(condition.script, "×"))
    if [spelling(other) for other in others] == [spelling(first)]:
        return tuple(first)
    base, *exponents = split(first, "^")
    if others or [spelling(exponent) for exponent in exponents] != ["2"]:
        raise refusal(r"give the set of one input, as in x, y \in [0,1]", condition)
    return tuple(base)


def _bounds(reader: Reader, chain: Node) -> tuple[str, dict[str, str]] | None:
    """An input and its ends. None for what always holds, such as r >= 0."""
    if chain.kind != "chain" or not set(chain.marks) <= _MIRRORED.keys():
        raise refusal(ONE_CASE, chain)
    sides = [None if _is_infinity(part) else reader.value(part) for part in chain.parts]
    varying = [place for place, side in enumerate(sides) if side and side.varies]
    if len(varying) != 1 or len(sides) > 3:
        raise refusal(ONE_CASE, chain)
    ends, (place,) = dict[str, str](), varying
    for other, side in enumerate(sides):
        if side and other != place:
            if abs(other - place) > 1:
                raise refusal(ONE_CASE, chain)
            mark = chain.marks[place] if other > place else _MIRRORED[chain.marks[other]]
            low, high = "[("[mark == ">"] + side.text, side.text + "])"[mark == "<"]
            ends |= {"low": low} if ">" in mark else {"high": high}
    point = sides[place]
    assert point
    if point.text in ("x", "z"):
        return point.text, ends
    if point.signed or ends not in ({"low": "[0"}, {"low": "(0"}):
        raise refusal(ONE_CASE, chain)
    return None


def _is_infinity(node: Node) -> bool:
    return node.kind == "infinity"


def assumptions_of(reader: Reader, conditions: Conditions) -> list[str]:
    """Those with only a comma between them stay one text, so `0 < a, b < 1` is refused."""
    texts: list[str] = []
    for condition, after_comma in conditions:
        if text := _assumption(reader, condition):
            texts.append(f"{texts.pop()}, {text}" if texts and after_comma else text)
    return texts


def _assumption(reader: Reader, condition: Node) -> str | None:
    scope, member = reader.scope, condition.parts[0]
    if condition.kind != "in":
        return cases.condition(reader, _finite(condition)).text
    where, kind = spelling(condition.script), kind_given(condition)
    if not isinstance(member, Symbol):
        raise refusal("only a parameter can be in a set here", member)
    if re.fullmatch(r"\\\{1,(2,)?…,\w\\\}", where) and scope.dimensions.get(where[-3]) == "n":
        return None  # the range of an index
    if kind != "number":
        name = scope.name_of(member)
        text = f"{name} is {kind}" if where in _DEFINITE else f"{name} is a {kind}"
        return text + (f", {name} > 0" if kind == "vector" and "+" in where else "")
    name = reader.entry(member).text
    if where in _FROM_ZERO:
        return f"{name} in Z, {name} >= 0"
    if condition.script and condition.script[0].is_a("(", "[") and "-∞" not in where:
        return cases.condition(reader, condition).text
    return f"{name} in {read_set(condition.script, condition, lambda e: reader.entry(e).text).text}"


def _finite(chain: Node) -> Node:
    """0 < a < infinity says no more than 0 < a."""
    if chain.kind == "chain" and len(chain.parts) > 2 and _is_infinity(chain.parts[-1]):
        return Node("chain", chain.column, chain.parts[:-1], marks=chain.marks[:-1])
    return chain
