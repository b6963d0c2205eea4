"""Read the formulas and conditions in which a function's entry states its facts."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from kernelproof.budget import uncounted
from kernelproof.formula import tree
from kernelproof.formula.parser import Parser, parse_term
from kernelproof.formula.tokens import tokenize
from kernelproof.formula.tree import Expr

stated_formula = cache(uncounted(parse_term))


class Requirement(NamedTuple):
    """`left - right` has one of `signs`. Without those, `left` is a whole number."""

    left: Expr
    right: Expr = tree.ZERO
    signs: frozenset[int] | None = None

    @property
    def gap(self) -> Expr:
        return self.left if self.right == tree.ZERO else tree.subtract(self.left, self.right)


@cache
@uncounted
def requirements(condition: str) -> tuple[Requirement, ...]:
    return tuple(each for part in condition.split(" and ") if part for each in _read(part))


def _read(text: str) -> Iterator[Requirement]:
    if text.endswith(" in Z"):
        yield Requirement(parse_term(text.removesuffix(" in Z")))
        return
    chain = Parser(text, tokenize(text)).chain()
    for relation, (left, right) in zip(chain.relations, pairwise(chain.operands), strict=True):
        signs = tree.RELATIONS[relation]
        if tree.as_rational(left) is not None:
            left, right, signs = right, left, frozenset(-sign for sign in signs)
        yield Requirement(left, right, signs)
