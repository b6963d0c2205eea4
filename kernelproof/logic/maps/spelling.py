"""Formulas for normal forms. Readable ones are chosen outside the core, and confirmed here."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from kernelproof.budget import Budget
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic.identity import as_single_angles, is_zero, same_function
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import Poly, TooLarge

Write = Callable[[Context, Poly], Expr]

_WORK = 1_000_000  # a few seconds


def context_for(claim: Claim) -> Context:
    """With a budget of its own, beyond which it raises `OutOfBudget`."""
    return context_of(claim.domain, claim.assumptions, Budget(_WORK))


def spelled(at: Context, form: Poly, write: Write) -> Expr:
    expr = write(at, form)
    need(is_zero(at, normal(at, expr) - form), "a constant is written as it was computed", expr)
    return expr


def tidied(at: Context, expr: Expr, write: Write) -> Expr:
    """With its arithmetic done, and products of sines and cosines as sums."""
    with suppress(TooLarge):
        if same_function(at, tidy := write(at, as_single_angles(at, normal(at, expr))), expr):
            return tidy
    return expr


def times(factors: Iterable[Expr]) -> Expr:
    return tree.multiply(*(factor for factor in factors if factor != tree.ONE))
