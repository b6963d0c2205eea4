"""Exact questions about the formulas of one claim, put to the checker's own normal forms."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from fractions import Fraction

from kernelproof.budget import Budget
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Call, Expr
from kernelproof.logic.context import Signs
from kernelproof.logic.defined import signs_of
from kernelproof.logic.symbolic.factoring import collect, is_constant
from kernelproof.logic.symbolic.identity import as_single_angles, readings, same_function
from kernelproof.logic.symbolic.normal import context_of, normal
from kernelproof.logic.symbolic.poly import Monomial, Poly, TooLarge
from kernelproof.prove import trees

_WORK = 1_000_000  # a few seconds


class Forms:
    """Each instance has one budget of work, and raises `OutOfBudget` beyond it."""

    def __init__(self, claim: Claim, domain: Domain | None = None) -> None:
        self.claim = claim if domain is None else replace(claim, domain=domain)
        self.at = context_of(self.claim.domain, claim.assumptions, Budget(_WORK))
        self.write = trees.Writer(self.at, {})

    def readings(self) -> Iterator["Forms"]:
        """With sums over coordinates kept whole, and then, if they are few, written out."""
        for at in readings(self.at):
            reading = copy(self)
            reading.at, reading.write = at, trees.Writer(at, {})
            yield reading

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

    def factors(self, expr: Expr) -> list[Expr]:
        """Scalars with this product, split for as long as both x and z occur in one."""
        if len(expr.inputs) < 2:
            return [expr]
        match expr:
            case Call("*", parts):
                return [factor for part in parts for factor in self.factors(part)]
            case Call("neg", (inner,)):
                return [tree.number(-1), *self.factors(inner)]
            case Call("/", (top, bottom)):
                below = (tree.divide(tree.ONE, factor) for factor in self.factors(bottom))
                return [*(self.factors(top) if top != tree.ONE else []), *below]
            case Call("sqrt" | "^" as name, (base, *exponent)):
                parts_of_base = self.factors(base)
                value = tree.as_rational(exponent[0]) if exponent else Fraction(1, 2)
                if value is not None and len(parts_of_base) > 1:
                    # The base of a root is not negative, so it is the product of the magnitudes.
                    if value.denominator > 1:
                        parts_of_base = list(map(self._magnitude, parts_of_base))
                    return [_applied(name, part, exponent) for part in parts_of_base]
        return [expr]

    def _magnitude(self, expr: Expr) -> Expr:
        return tree.call("abs", expr) if -1 in self.signs(expr) else expr


def _applied(name: str, base: Expr, exponent: list[Expr]) -> Expr:
    """A power of 1/u stays a reciprocal, which prints as a division."""
    match base:
        case Call("/", (tree.ONE, below)):
            return tree.divide(tree.ONE, tree.call(name, below, *exponent))
    return tree.call(name, base, *exponent)


def is_polynomial(form: Poly) -> bool:
    """In the coordinates of x and z."""
    return all(
        not exponent.inputs
        and (
            not atom.inputs
            or atom.kind in ("input", "bit", "sum", "prod", "group")
            and (exponent.whole or 0) > 0
            and all(map(is_polynomial, atom.args))
        )
        for atom, exponent in form.factors()
    )


def is_quadratic(monomial: Monomial) -> bool:
    """A square of a coordinate, or a product of two."""
    return [e.whole if atom.kind == "input" else None for atom, e in monomial] in ([2], [1, 1])


def by_varying_part(form: Poly) -> dict[Monomial, Poly]:
    """The constant that multiplies each product of functions of the inputs."""
    return collect(form, lambda factor: not is_constant(factor))


def unused_name(stem: str, claim: Claim) -> tree.Param:
    """A symbol that the claim does not use."""
    names = (stem, *(f"{stem}_{i}" for i in range(len(claim.parameters) + 1)))
    return tree.Param(next(name for name in names if name not in claim.parameters))
