"""Cut what was pasted into its heads, its formula and the clauses after it."""

import re
from dataclasses import dataclass, field

from kernelproof.errors import FormulaError
from kernelproof.latex.shape.heads import Head, read_head
from kernelproof.latex.shape.layout import Tokens, has, levels, spelling, split, trimmed
from kernelproof.latex.shape.parser import parse, parse_cases
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.syntax import Node, Symbol, symbols, walk
from kernelproof.latex.shape.tokens import Token
from kernelproof.latex.shape.vocabulary import MEMBERSHIPS, RELATIONS

_SEPARATORS = (",", ";", ".", "quad", "newline", "where", "for", "all", "and", "if")
ONE_CASE = "this leaves open what the kernel is elsewhere; give all cases, or remove the condition"


@dataclass(frozen=True, eq=False)
class Definition:
    name: Symbol
    arguments: tuple[Symbol, ...]
    body: Node


@dataclass
class Clauses:
    """A condition is listed with whether only a comma parts it from the one before."""

    definitions: list[Definition] = field(default_factory=list)
    conditions: list[tuple[Node, bool]] = field(default_factory=list)


@dataclass(frozen=True)
class Statement:
    heads: tuple[Head, ...]
    formula: Node
    clauses: Clauses
    skips_sides: bool  # whether it is a chain of equations, of which only the last side is read
    skipped_letters: frozenset[str] = frozenset()  # of the sides that are formulas


def read_statement(tokens: Tokens) -> Statement:
    tokens = trimmed(tokens)
    if not tokens:
        raise FormulaError("the formula is empty")
    (_, first), *later = _segments(tokens)
    *lefts, right = split(first, "=")
    heads = [read_head(trimmed(side)) for side in lefts]
    if heads and heads[0] is None:
        raise refusal("expected a head such as k(x, x') before the = sign", tokens[0])
    found = tuple(head for head in heads if head)
    for side in lefts[1:]:
        _refuse_run_on_definition(found[0], trimmed(side), right)
    if has(tokens, "otherwise"):
        formula, later = _inline_cases(tokens[len(first) - len(right) :]), []
    else:
        formula = parse(trimmed(right), first[-1] if first else tokens[0])
    later += [("where", list(head.setting)) for head in heads if head and head.setting]
    clauses = _clauses(later)
    _refuse_single_case(found, clauses)
    skipped = frozenset(
        token.text
        for side, head in zip(lefts[1:], heads[1:], strict=True)
        if not (head and (head.inputs or head.lags))
        for token in side
        if token.kind in ("letter", "name")
    )
    clauses = _with_dimension(clauses, formula)
    return Statement(found, formula, clauses, len(found) < len(heads), skipped)


def _refuse_run_on_definition(head: Head, side: Tokens, last: Tokens) -> None:
    """`k = exp(-r) r = |x - y|` lacks a comma, and is no chain of equal sides."""
    outer = [i for i, (depth, token) in enumerate(levels(side)) if depth == 0]
    place = next((i for i in reversed(outer) if side[i].kind in ("letter", "name")), 0)
    later = {token.text for token in last if token.kind in ("letter", "name")}
    if not place or side[place].text in later:
        return
    if side[-1].is_a(")"):
        runs_on = side[place - 1].is_a("space") and not {s.text for s in head.inputs} <= later
    else:
        runs_on = any(token.text == side[place].text for token in side[:place])
    if runs_on or not later:
        raise refusal("a definition seems to start here; put a comma before it", side[place])


def _refuse_single_case(heads: tuple[Head, ...], clauses: Clauses) -> None:
    """`, x = y` and `, r = 0` define nothing."""
    inputs = {symbol.key for head in heads for symbol in head.inputs}
    named = inputs | {symbol.key for head in heads for symbol in head.lags}
    for definition in clauses.definitions:
        body = definition.body
        is_fixed = body.kind == "number" or (isinstance(body, Symbol) and body.key in inputs)
        if definition.name.key in named and is_fixed and not definition.arguments:
            raise refusal(ONE_CASE, definition.name)


def _with_dimension(clauses: Clauses, formula: Node) -> Clauses:
    """`, d = 3` gives the dimension, if d is at most the end of a sum."""
    nodes = [formula, *(definition.body for definition in clauses.definitions)]
    ends = {id(n.parts[-1]) for node in nodes for n in walk(node) if n.kind == "big"}
    used = {str(symbol) for symbol in symbols(*nodes) if id(symbol) not in ends}
    sizes = [
        d
        for d in clauses.definitions
        if str(d.name) in {"n", "d", "D"} - used and d.body.kind == "number" and not d.arguments
    ]
    stated = [(Node("chain", d.name.column, (d.name, d.body), marks=("=",)), False) for d in sizes]
    return Clauses([d for d in clauses.definitions if d not in sizes], clauses.conditions + stated)


def read_clauses(tokens: Tokens) -> Clauses:
    return _clauses(_segments(trimmed(tokens)))


def _segments(tokens: Tokens) -> list[tuple[str, list[Token]]]:
    """The parts between separators, each with the separators before it."""
    parts: list[tuple[str, list[Token]]] = [("", [])]
    for depth, token in levels(tokens):
        before, part = parts[-1]
        if depth == 0 and token.is_a(*_SEPARATORS):
            if part:
                parts.append((token.text, []))
            else:
                parts[-1] = (before + token.text, [])
        elif part or not token.is_a("space"):
            part.append(token)
    joined = parts[:1]
    for before, part in parts[1:]:
        is_aside = part and part[0].is_a("(") and part[-1].is_a(")")
        if (
            is_aside
            and sum(depth == 0 for depth, _ in levels(part)) == 2
            and has(part[1:-1], *RELATIONS, "∈")
        ):
            joined += [(mark or "where", clause) for mark, clause in _segments(part[1:-1])]
            continue
        is_break = re.fullmatch("(quad|newline)+", before) and not has(
            part, *RELATIONS, *MEMBERSHIPS
        )
        if is_break and _is_label(part):
            continue
        if is_break and part and (part[0].is_a("-") or before == "quad") and len(part) > 1:
            joined[-1][1].extend(
                [part[0]._replace(kind="symbol", text="space")] * (not part[0].is_a("-"))
            )
            joined[-1][1].extend(part)
        elif part:
            joined.append((before, part))
    return joined


def _is_label(tokens: Tokens) -> bool:
    """The number or the name of the equation, in brackets."""
    is_number = re.fullmatch(r"\([A-Z]?[0-9.]+[a-z]?\)", spelling(tokens)) is not None
    others = [token for token in tokens if token.kind != "prose"]
    if is_number or not (others and tokens[0].is_a("(") and tokens[-1].is_a(")")):
        return is_number
    rest = others[1:-1]
    if all(token.kind == "name" for token in rest):
        return True
    if all(token.kind in ("letter", "number") or token.is_a("*", ".") for token in rest):
        raise refusal(r"this may be a label or a factor; remove it, or write \cdot", tokens[0])
    return False


def _inline_cases(tokens: Tokens) -> Node:
    """`a if c else b`, or `a if c, b otherwise`."""
    first, last, *more = split(tokens, "otherwise")
    if not trimmed(last):
        last = split(first, ",", ";", "and", "newline")[-1]
        first = first[: max(len(first) - len(last) - 1, 0)]
    if more or not has(first, "if", "for") or not trimmed(last):
        raise refusal(r"these cases cannot be told apart; use \begin{cases}", tokens[0])
    otherwise = last[-1]._replace(kind="connective", text="otherwise")
    return parse_cases([trimmed(first), [*trimmed(last), otherwise]], tokens[0])


def _clauses(segments: list[tuple[str, list[Token]]]) -> Clauses:
    clauses = Clauses()
    waiting: list[list[Token]] = []  # as a and b do in "a, b, c > 0"
    for before, part in _with_enumerations(segments):
        if waiting and before not in (",", "and"):
            break
        if not has(part, *RELATIONS, *MEMBERSHIPS):
            waiting.append(part)
            continue
        name = split(part, *RELATIONS, *MEMBERSHIPS)[0]
        for listed in [*waiting, name]:
            if waiting and not isinstance(parse(trimmed(listed), part[0]), Symbol):
                raise refusal(_NO_CLAUSE, (listed or part)[0])
            _add(clauses, [*listed, *part[len(name) :]], before == "," and not waiting)
        waiting = []
    is_quantifier = all(isinstance(parse(trimmed(part), part[0]), Symbol) for part in waiting)
    if waiting and not (is_quantifier and "all" in segments[-len(waiting)][0]):
        raise refusal(_NO_CLAUSE, waiting[0][0])
    return clauses


_NO_CLAUSE = "expected a definition, an assumption or a domain here, or an operator before it"


def _with_enumerations(segments: list[tuple[str, list[Token]]]) -> list[tuple[str, list[Token]]]:
    r"""`p = 1, 2, \dots` as one segment, `p \in \{1, 2, \dots\}`."""
    done: list[tuple[str, list[Token]]] = []
    for before, part in segments:
        last = done[-1][1] if done else []
        continues = re.fullmatch(r"\w+∈\\\{.*…\\\}", spelling(last)) and len(part) == 1
        is_item = re.fullmatch("[0-9]+|…", spelling(part)) or continues
        if before == "," and is_item and re.fullmatch(r"\w+(=[0-9]+|∈\\\{.*)", spelling(last)):
            mark = part[0]._replace(kind="symbol")
            if last[1].is_a("="):
                last[1:2] = [mark._replace(text="∈"), mark._replace(text=r"\{")]
                last.append(mark._replace(text=r"\}"))
            last[-1:-1] = [mark._replace(text=","), *part]
        else:
            done.append((before, list(part)))
    return done


def _add(clauses: Clauses, tokens: list[Token], after_comma: bool) -> None:
    if has(tokens, *MEMBERSHIPS):
        name = split(tokens, *MEMBERSHIPS)[0]
        where = trimmed(tokens[len(name) + tokens[len(name)].is_a("∈") :])
        node = Node("in", tokens[0].column, (parse(trimmed(name), tokens[0]),), script=tuple(where))
    else:
        node = parse(trimmed(tokens), tokens[0])
    if node.kind == "chain" and set(node.marks) == {"="}:
        match node.parts[0]:
            case Symbol():  # a = b = 1 defines both
                body = next((p for p in node.parts[::-1] if not isinstance(p, Symbol)), None)
                body = body or node.parts[-1]
                names = (p for p in node.parts if isinstance(p, Symbol) and p is not body)
                clauses.definitions += [Definition(name, (), body) for name in names]
                return
            case Node("product", _, (Symbol() as defined, Node("fence", _, listed, "("))):
                arguments = tuple(part for part in listed if isinstance(part, Symbol))
                if len(arguments) == len(listed):
                    clauses.definitions.append(Definition(defined, arguments, node.parts[-1]))
                    return
    clauses.conditions.append((node, after_comma))
