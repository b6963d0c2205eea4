"""Cut what was pasted into its heads, its formula and the clauses after it."""

import re
from dataclasses import dataclass, field

from kernelproof.errors import FormulaError
from kernelproof.latex.shape.heads import Head, read_head
from kernelproof.latex.shape.layout import Tokens, has, levels, spelling, split, trimmed
from kernelproof.latex.shape.parser import parse, parse_cases
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.syntax import Node, Symbol
from kernelproof.latex.shape.tokens import Token
from kernelproof.latex.shape.vocabulary import RELATIONS

_SEPARATORS = (",", ";", ".", "quad", "newline", "where", "for", "all", "and", "if")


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


def read_statement(tokens: Tokens) -> Statement:
    tokens = trimmed(tokens)
    if not tokens:
        raise FormulaError("the formula is empty")
    (_, first), *later = _segments(tokens)
    *lefts, right = split(first, "=")
    heads = [read_head(trimmed(side)) for side in lefts]
    if heads and heads[0] is None:
        raise refusal("expected a head such as k(x, x') before the = sign", tokens[0])
    if has(tokens, "otherwise"):
        formula, later = _inline_cases(tokens[len(first) - len(right) :]), []
    else:
        formula = parse(trimmed(right), first[-1] if first else tokens[0])
    later += [("where", list(head.setting)) for head in heads if head and head.setting]
    found = tuple(head for head in heads if head)
    return Statement(found, formula, _clauses(later), len(found) < len(heads))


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
        is_break = re.fullmatch("(quad|newline)+", before) and not has(part, *RELATIONS, "∈", "⪰")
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
    return is_number or (spelling(others) == "()" and tokens[0].is_a("(") and tokens[-1].is_a(")"))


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
        if not has(part, *RELATIONS, "∈", "⪰"):
            waiting.append(part)
            continue
        name = split(part, *RELATIONS, "∈", "⪰")[0]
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
    if has(tokens, "∈", "⪰"):
        name = split(tokens, "∈", "⪰")[0]
        where = trimmed(tokens[len(name) + tokens[len(name)].is_a("∈") :])
        node = Node("in", tokens[0].column, (parse(trimmed(name), tokens[0]),), script=tuple(where))
    else:
        node = parse(trimmed(tokens), tokens[0])
    if node.kind == "chain" and set(node.marks) == {"="}:
        match node.parts[0]:
            case Symbol() as defined:
                clauses.definitions.append(Definition(defined, (), node.parts[-1]))
                return
            case Node("product", _, (Symbol() as defined, Node("fence", _, listed, "("))):
                arguments = tuple(part for part in listed if isinstance(part, Symbol))
                if len(arguments) == len(listed):
                    clauses.definitions.append(Definition(defined, arguments, node.parts[-1]))
                    return
    clauses.conditions.append((node, after_comma))
