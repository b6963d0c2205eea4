"""Exact questions about the formulas of one claim, put to the checker's own normal forms."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context, Signs
from kernelproof.logic.defined import signs_of
from kernelproof.logic.maps.spelling import context_for
from kernelproof.logic.symbolic.identity import as_single_angles, readings, same_function
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import Poly, TooLarge
from kernelproof.prove import trees


class Forms:
    """Each instance has one budget of work, and raises `OutOfBudget` beyond it."""

    def __init__(
        self, claim: Claim, domain: Domain | None = None, at: Context | None = None
    ) -> None:
        self.claim = claim if domain is None else replace(claim, domain=domain)
        self.at = at or context_for(self.claim)
        self.write = trees.Writer(self.at, {})

    def readings(self) -> Iterator["Forms"]:
        """With sums over coordinates kept whole, and then, if they are few, written out."""
        return (Forms(self.claim, at=at) for at in readings(self.at))

    def of(self, expr: Expr) -> Poly:
        return normal(self.at, expr)

    def same(self, left: Expr, right: Expr) -> bool:
        """True only if they are equal wherever both are defined."""
        return same_function(self.at, left, right)

    def signs(self, expr: Expr) -> Signs:
        return signs_of(self.at, expr)

    def tidied(self, expr: Expr) -> Expr:
        """With its arithmetic done, and products of sines and cosines as sums."""
        with suppress(TooLarge):
            return self.write(as_single_angles(self.at, self.of(expr)))
        return expr


def readable(at: Context, form: Poly) -> Expr:
    return trees.Writer(at, {})(form)


def is_polynomial(form: Poly) -> bool:
    """In the coordinates of x and z."""
    return all(
        not exponent.inputs
        and (
            not atom.inputs
            or (
                atom.kind in ("input", "bit", "sum", "prod", "group")
                and (exponent.whole or 0) > 0
                and all(map(is_polynomial, atom.args))
            )
        )
        for atom, exponent in form.factors()
    )


def unused_name(stem: str, claim: Claim) -> tree.Param:
    """A symbol that the claim does not use."""
    names = (stem, *(f"{stem}_{i}" for i in range(len(claim.parameters) + 1)))
    return tree.Param(next(name for name in names if name not in claim.parameters))
