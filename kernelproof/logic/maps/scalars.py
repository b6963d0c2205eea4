"""Coefficients, which do not depend on x or z. Tidy ones are suggested, and confirmed here."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Protocol

from kernelproof.formula import reals, tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.spelling import context_for
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic.identity import same_function

Scalar = Fraction | Expr
Products = tuple[tuple[Scalar, ...], ...]  # to be added up


class Simplifier(Protocol):
    """Untrusted: whatever it returns is only a suggestion."""

    def total(self, products: Products) -> Scalar: ...

    def power(self, base: Scalar, exponent: Fraction) -> Scalar | None: ...


def as_formula(value: Scalar) -> Expr:
    return tree.number(value) if isinstance(value, Fraction) else value


def constant_value(expr: Expr, params: Mapping[str, Fraction]) -> reals.Real:
    """For a formula without inputs, inside `reals.precision`."""
    return evaluate_exact(expr, [Fraction(0)], [Fraction(0)], params)


def is_constant_value(claim: Claim, expr: Expr, value: Scalar) -> bool:
    formula = as_formula(value)
    return not formula.inputs and same_function(context_for(claim), expr, formula)


def require_sum(claim: Claim, products: Products, total: Scalar) -> None:
    if (value := _rational_sum(products)) is not None and isinstance(total, Fraction):
        holds = value == total
    else:
        terms = (tree.multiply(*map(as_formula, factors)) for factors in products)
        holds = is_constant_value(claim, tree.add(*terms), total)
    need(holds, "the features multiply out to the kernel")


def added_up(claim: Claim, products: Products, simplifier: Simplifier) -> Scalar:
    if (value := _rational_sum(products)) is not None:
        return value
    require_sum(claim, products, total := simplifier.total(products))
    return total


def _rational_sum(products: Products) -> Fraction | None:
    total = Fraction(0)
    for factors in products:
        numbers = [factor for factor in factors if isinstance(factor, Fraction)]
        if len(numbers) < len(factors):
            return None
        total += math.prod(numbers)
    return total
