"""Tokens to the shape of a formula, by recursive descent."""

import re
from dataclasses import replace
from itertools import pairwise

from kernelproof.latex.shape.cursor import STARTS, Cursor
from kernelproof.latex.shape.layout import Tokens, has, spelling, split, trimmed
from kernelproof.latex.shape.source import MAX_LATEX_NESTING, Placed, refusal, too_deep
from kernelproof.latex.shape.syntax import Node, Symbol, symbols
from kernelproof.latex.shape.tokens import Token
from kernelproof.latex.shape.vocabulary import CLOSERS, RELATIONS

_BARS = {"|": "(|", "‖": "(‖"}
_OPERATORS = ("·", "×", "*", "/", "∧", "∨")


def parse(tokens: Tokens, place: Placed, depth: int = 0) -> Node:
    """A value or a condition. An error about an empty list points at `place`."""
    if not tokens:
        raise refusal("something is missing here", place)
    parser = _Parser(tokens, depth)
    node = parser.condition()
    if parser.position < len(tokens):
        raise parser.unexpected("an operator or the end")
    return node


def parse_cases(rows: list[list[Token]], place: Placed, depth: int = 0) -> Node:
    """Each row is a value and its condition; the last may have "otherwise" for one."""
    parts = []
    for row in rows:
        value, *rest = split(row, "&", "if", "for", "otherwise", ",", ";", ":", "quad")
        condition = trimmed(row[len(value) :], "&", "if", "for", ":")
        parts.append(parse(trimmed(value), row[0], depth))
        if spelling(condition) != "otherwise" or row is not rows[-1]:
            if not any(rest):
                raise refusal('this case needs a condition, or "otherwise"', row[0])
            clauses = [
                trimmed(part) for part in split([t for t in condition if t.text != "&"], ",")
            ]
            tests = tuple(parse(clause, row[-1], depth) for clause in clauses)
            for first, second in pairwise(tests):
                _refuse_unclear_comma(first, second)
            parts.append(tests[0] if len(tests) == 1 else Node("and", row[0].column, tests))
    if not parts:
        raise refusal("there are no cases", place)
    return Node("cases", place.column, tuple(parts))


def _refuse_unclear_comma(first: Node, second: Node) -> None:
    """It is not "and" in `0 < s, t < 1`, nor in `t < -1, t > 1`."""
    if first.kind == second.kind == "chain":
        shares_bounds = all(isinstance(p, Symbol) for p in (first.parts[-1], second.parts[0]))
        shares_bounds = shares_bounds and first.marks[-1][0] == second.marks[0][0] in "<>"
        if shares_bounds or _spelled(first) == _spelled(second) != []:
            raise refusal('this comma is unclear; join whole conditions by "and" or "or"', second)


def _spelled(chain: Node) -> list[str]:
    """The symbols of its first side."""
    return [str(symbol) for symbol in symbols(chain.parts[0])]


class _Parser(Cursor):
    def __init__(self, tokens: Tokens, depth: int) -> None:
        super().__init__(tokens)
        self.depth = depth
        self.bar = ""  # the bar that would close the innermost bracket

    def condition(self, joiner: str = "or") -> Node:
        parts: list[Node] = []
        while not parts or self.accept_word(joiner):
            parts.append(self.condition("and") if joiner == "or" else self._chain())
        return parts[0] if len(parts) == 1 else Node(joiner, parts[0].column, tuple(parts))

    def _chain(self) -> Node:
        if self.accept_word("not"):
            return Node("not", self.next.column, (self._factor(),))
        parts, marks = [self._sum()], []
        if self.accept("∈"):
            return Node("in", parts[0].column, (parts[0],), script=self.balanced())
        while relation := self.accept(*RELATIONS):
            marks.append(relation.text)
            parts.append(self._sum())
        return (
            Node("chain", parts[0].column, tuple(parts), marks=tuple(marks)) if marks else parts[0]
        )

    def _sum(self) -> Node:
        column, parts, marks = self.next.column, list[Node](), list[str]()
        while not marks or self.next.is_a("+", "-"):
            marks.append("-" if self.is_negated() else "+")
            parts.append(self._product())
        return parts[0] if marks == ["+"] else Node("sum", column, tuple(parts), marks=tuple(marks))

    def _product(self, until: tuple[str, ...] = ()) -> Node:
        """`until` holds the kinds of token, and the symbols, that end it early."""
        parts, marks = [self._factor()], [""]
        while True:
            start = self.position
            mark = self.accept(*_OPERATORS, "space")
            stops = {self.next.text if self.next.kind == "symbol" else self.next.kind}
            is_operator = mark is not None and mark.text != "space"
            if (stops | {mark and mark.text}) & set(until) or not (is_operator or self._starts()):
                self.position = start
                break
            before, after = self.tokens[start - 1], self.next
            if (before.kind, after.kind, before.column + 1) == ("letter", "number", after.column):
                raise refusal(f"write {before.text}_{after.text} for an index, or a product", after)
            marks.append(mark.text if mark else "")
            parts.append(self._signed_factor())
        if len(parts) == 1:
            return parts[0]
        return Node("product", parts[0].column, tuple(parts), marks=tuple(marks))

    def _signed_factor(self) -> Node:
        column = self.next.column
        if self.is_negated():
            return Node("sum", column, (self._factor(),), marks=("-",))
        return self._factor()

    def _starts(self) -> bool:
        token = self.next
        if token.is_a(*_BARS):
            return token.text != self.bar
        return token.is_a(*STARTS) or token.kind not in ("symbol", "connective", "end")

    def _parsed(self, tokens: Tokens, place: Placed) -> Node:
        return parse(trimmed(tokens) if trimmed(tokens, "-") else tokens, place, self.depth)

    def _factor(self) -> Node:
        self.depth += 1
        if self.depth > MAX_LATEX_NESTING:
            raise too_deep(self.next)
        node = self._scripted(self._atom())
        for _ in range(2):
            if mark := self.accept("!"):
                if node.kind == "factorial":
                    raise refusal("!! may be a double factorial; use brackets", mark)
                node = Node("factorial", mark.column, (node,))
        self.depth -= 1
        return node

    def _scripted(self, node: Node) -> Node:
        primes, lower, upper = self.scripts()
        if isinstance(node, Symbol) and not (lower or upper) and (lower := self.bracketed_index()):
            _, _, upper = self.scripts()
        if isinstance(node, Symbol):
            tag = re.match(r"\*|\(\w+\)$", spelling(upper)) if len(upper) <= 3 else None
            upper = upper[1 if tag[0] == "*" else 3 :] if tag else upper
            node = replace(node, primes=primes, script=lower, tag=tag[0] if tag else "")
        else:
            if spelling(lower) == "+":
                node = Node("positive", node.column, (node,))
            elif lower:
                node = Node("indexed", lower[0].column, (node,), script=lower)
            if primes > 1:
                raise refusal("a derivative is not part of the language", node)
            node = Node("transposed", node.column, (node,)) if primes else node
        if spelling(upper) == "⊤":
            return Node("transposed", node.column, (node,))
        if spelling(upper) == "+" and node.kind == "fence":
            return Node("positive", node.column, (node,))
        return Node("power", node.column, (node, self._parsed(upper, node))) if upper else node

    def _atom(self) -> Node:
        token = self.next
        if token.is_a("begin cases", "begin grid"):
            return self._rows(token)
        if self.accept("∞"):
            return Node("infinity", token.column)
        if token.is_a("_"):
            return self._hypergeometric()
        if token.kind == "prose" or not (self._starts() or token.is_a(*_BARS)):
            raise self.unexpected("a number, a letter or a bracket")
        self.position += 1
        if token.kind in ("number", "blackboard"):
            return Node(token.kind, token.column, text=token.text)
        if token.kind in ("letter", "name"):
            return Symbol(token.kind, token.column, text=token.text, bold=token.bold)
        if token.kind == "accent" and self.next.kind == "letter":
            letter = self._atom()
            assert isinstance(letter, Symbol)
            return replace(letter, accent=token.text)
        if token.kind == "accent":
            raise refusal("an accent can only stand on a letter", token)
        if token.kind == "function":
            return self._function(token)
        if token.is_a("frac", "binom", "root"):
            first, second = self.argument(), self.argument()
            scripts = [second] if token.is_a("root") and not first else [first, second]
            return Node(token.text, token.column, tuple(self._parsed(s, token) for s in scripts))
        return self._big(token) if token.is_a("∑", "∏") else self._fence(token)

    def _fence(self, opener: Token) -> Node:
        outer, self.bar = self.bar, opener.text if opener.is_a(*_BARS) else ""
        if self.bar and self.next.is_a("+", "-") and self._follows_value(self.position - 1):
            raise refusal(r"it is unclear how the bars pair up; use \lvert and \rvert", opener)
        parts = [self.condition()]
        while self.accept(",", ";"):
            self.accept("space", "quad")
            parts.append(self.condition())
        self.accept("space")
        closer = self.bar or CLOSERS[opener.text]
        if not self.accept(closer):
            raise self.unexpected(f"the end of the bracket at column {opener.column}")
        self.bar, text = outer, _BARS.get(opener.text, opener.text)
        if text == "(|" and len(parts) == 1 and (parts[0].kind, parts[0].text) == ("fence", "(|"):
            return replace(parts[0], text="(‖")
        return Node("fence", opener.column, tuple(parts), text)

    def _follows_value(self, position: int) -> bool:
        return position > 0 and self.tokens[position - 1].kind in ("letter", "number")

    def _function(self, name: Token) -> Node:
        primes, lower, upper = self.scripts()
        if primes or (lower and name.text != "log"):
            raise refusal(f"{name.text} with this script is not part of the language", name)
        self.accept("space")
        if self.next.is_a("(", "[", r"\{"):
            node = Node("function", name.column, self._atom().parts, name.text, script=lower)
        else:
            node = Node("bare", name.column, (self._bare_argument(name),), name.text, script=lower)
        if spelling(upper) == "-1":
            return replace(node, marks=("inverse",))
        return Node("power", name.column, (node, self._parsed(upper, name))) if upper else node

    def _bare_argument(self, name: Token) -> Node:
        negated = self.is_negated()
        argument = self._product(until=("function", "∑", "∏", *_OPERATORS))
        after = self.tokens[self.position + 1 : self.position + 2]
        goes_on = self.next.is_a(*_OPERATORS) and not (after and after[0].kind == "function")
        if goes_on or name.text == "sqrt" or (negated and self.next.is_a("+", "-")):
            raise refusal(f"use brackets to show where the argument of {name.text} ends", name)
        return Node("sum", name.column, (argument,), marks=("-",)) if negated else argument

    def _hypergeometric(self) -> Node:
        """A subscript before its letter, as in 2F1(a, b; c; t)."""
        token, found = self.next, spelling(self.tokens[self.position : self.position + 9])
        if found not in ("_1F_1", "_2F_1"):
            raise self.unexpected("a number, a letter or a bracket")
        self.position += 9
        return self._function(token._replace(text=f"hyp{found[1]}f1"))

    def _big(self, operator: Token) -> Node:
        _, lower, upper = self.scripts()
        self.accept("space")
        parts = [
            self._product(until=("∑", "∏")),
            *([self._parsed(upper, operator)] if upper else []),
        ]
        name = "sum" if operator.is_a("∑") else "prod"
        return Node("big", operator.column, tuple(parts), name, script=lower)

    def _rows(self, start: Token) -> Node:
        rows = [trimmed(row, "&") for row in split(self.argument(), "newline")]
        rows = [row for row in rows if row]
        if start.is_a("begin cases"):
            return parse_cases(rows, start, self.depth)
        if not rows or any(has(row, *RELATIONS) for row in rows):
            raise refusal(r"for a list of cases, use \begin{cases}", start)
        cells = (tuple(self._parsed(cell, start) for cell in split(row, "&")) for row in rows)
        return Node(
            "matrix", start.column, tuple(Node("fence", start.column, r, "(") for r in cells)
        )
