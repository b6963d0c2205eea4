"""A scale for each coordinate: automatic relevance determination (ARD)."""

from collections.abc import Sequence
from fractions import Fraction

from kernelproof.algebra.steps import mapped
from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.instances import vector_of
from kernelproof.formula.numbers import exact_number
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma

Scales = float | Sequence[float]


def scales_of(values: Sequence[object], name: str, may_be_zero: bool = False) -> Expr:
    entries: list[Fraction] = [exact_number(value, f"each entry of {name}") for value in values]
    if not entries:
        raise InputError(f"{name} is empty")
    if min(entries) < 0 or (0 in entries and not may_be_zero):
        wanted = "0 or more" if may_be_zero else "positive"
        raise InputError(f"each entry of {name} must be {wanted}, not {float(min(entries)):g}")
    return vector_of(entries)


def divided(lemma: Lemma, lengths: Sequence[object], name: str) -> Lemma:
    """A kernel of the whole space, with each coordinate divided by its own length."""
    map = tree.divide(tree.X, scales_of(lengths, name))
    return mapped(lemma, map, Domain(dimension=len(lengths)))


def multiplied(lemma: Lemma, factors: Expr) -> Lemma:
    count = length(factors, None)
    assert isinstance(count, int)
    return mapped(lemma, tree.multiply(factors, tree.X), Domain(dimension=count))
