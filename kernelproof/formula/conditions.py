"""Conditions with `and`, `or` and `not`, which stand for nested `where`.

So they need no case anywhere else, and as in Python a later comparison counts only if it matters:
`x != 0 and 1/x > 1` is defined at 0.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kernelproof.formula import tree
from kernelproof.formula.cursor import Cursor
from kernelproof.formula.limits import MAX_DEPTH
from kernelproof.formula.tree import Expr


@dataclass(frozen=True)
class Chain:
    """Comparisons in a row, such as `0 < a <= 2`."""

    relations: tuple[str, ...]
    operands: tuple[Expr, ...]


@dataclass(frozen=True)
class Compound:
    """`and` or `or` of two parts, or `not` of one."""

    word: str
    parts: tuple["Chain | Compound", ...]


Condition = Chain | Compound


class Choice(NamedTuple):
    condition: Condition
    then: Expr
    otherwise: Expr


def where(condition: Condition, then: Expr, otherwise: Expr) -> Expr:
    if isinstance(condition, Chain):
        return tree.Where(condition.relations, condition.operands, then, otherwise)
    first, last = condition.parts[0], condition.parts[-1]
    if condition.word == "not":
        return where(first, otherwise, then)
    rest = where(last, then, otherwise)
    return where(first, rest, otherwise) if condition.word == "and" else where(first, then, rest)


def as_written(node: tree.Where) -> Choice:
    """The longest condition from which `where` gives this node."""
    return _choices(node)[-1]


def spelled(
    condition: Condition,
    chain: Callable[[Chain], str],
    joined: Callable[[str], str] = " {} ".format,
) -> str:
    """The text of a condition that `as_written` gave, with brackets wherever the words mix."""
    if isinstance(condition, Chain):
        return chain(condition)
    texts = (
        f"({spelled(part, chain, joined)})"
        if isinstance(part, Compound) and part.word != condition.word
        else spelled(part, chain, joined)
        for part in condition.parts
    )
    return joined(condition.word).join(texts)


@lru_cache(maxsize=1024)
def _choices(node: Expr) -> tuple[Choice, ...]:
    """Ways to read a node as one choice, each with a longer condition than the last."""
    if not isinstance(node, tree.Where):
        return ()
    found = [Choice(Chain(node.relations, node.operands), node.then, node.otherwise)]
    while longer := next(_extensions(*found[-1]), None):
        found.append(longer)
    return tuple(found)


def _extensions(condition: Condition, then: Expr, otherwise: Expr) -> Iterator[Choice]:
    for inner in _choices(then):
        if inner.otherwise == otherwise:
            yield inner._replace(condition=Compound("and", (condition, inner.condition)))
    for inner in _choices(otherwise):
        if inner.then == then:
            yield inner._replace(condition=Compound("or", (condition, inner.condition)))


@dataclass
class ConditionReader:
    """`not` binds tightest and `or` least. `chain` reads comparisons, and `nested` guards depth."""

    cursor: Cursor
    chain: Callable[[], Chain]
    nested: Callable[[], AbstractContextManager[None]]
    count: int = 0

    def read(self, word: str = "or") -> Condition:
        def part() -> Condition:
            return self.read("and") if word == "or" else self._single()

        condition = part()
        while self.cursor.accept(word):
            condition = Compound(word, (condition, part()))
        return condition

    def _single(self) -> Condition:
        self.count += 1
        if self.count > MAX_DEPTH:
            raise self.cursor.error(f"the condition has more than {MAX_DEPTH} parts")
        if self.cursor.accept("not"):
            with self.nested():
                return Compound("not", (self._single(),))
        if not self._is_bracketed():
            return self.chain()
        self.cursor.expect("(")
        with self.nested():
            condition = self.read()
        self.cursor.expect(")")
        return condition

    def _is_bracketed(self) -> bool:
        """Tell `(x > 0) and ...` from `(x + z) > 0` by what follows the bracket."""
        ahead = depth = 0
        while (token := self.cursor.peek(ahead)).kind != "end":
            depth += (token.text == "(") - (token.text == ")")
            if depth <= 0:
                return ahead > 0 and self.cursor.peek(ahead + 1).text in ("and", "or", ")", ",")
            ahead += 1
        return False
