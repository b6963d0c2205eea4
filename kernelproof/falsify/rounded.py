"""Witnesses against a formula whose constants were floats.

Python hands over 1/3 as 0.3333333333333333, which may turn a valid kernel into one that is barely
invalid. Such a witness says nothing about what the user meant.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from kernelproof.budget import Budget
from kernelproof.falsify.source import FormulaSource
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.tree import Expr
from kernelproof.logic.witness import Witness
from kernelproof.numeric.floats import gram_floats, to_float

_ULPS = 8
_DIRECTIONS = 4  # in which the constants move, each forwards and backwards
_WIDE = 1e-9  # beside the sizes of its terms, a sum that floats resolve with ease


def rounded_constants(formula: Expr) -> list[tree.Number]:
    """Those that no float equals, and those with so many digits that they were likely rounded."""
    numbers = (node for node in tree.walk(formula) if isinstance(node, tree.Number))
    return [n for n in numbers if to_float(n.value) != n.value or _is_long(n.value)]


def _is_long(value: Fraction) -> bool:
    return value.numerator.bit_length() > (45 if value.denominator == 1 else 20)


def _ulp(value: Fraction) -> Fraction:
    """As a share of the value. One that float32 holds exactly most likely came from there."""
    nearest = to_float(value)
    is_single = nearest < 1e38 and float(np.float32(nearest)) == nearest
    return Fraction(1, 2**23 if is_single else 2**52)


class RoundedSource(FormulaSource):
    """Accepts a witness only if it still holds, with the same sign, when the constants move."""

    def __init__(self, claim: Claim, budget: Budget) -> None:
        super().__init__(claim, budget)
        self._nearby = [replace(claim, formula=formula) for formula in _nudged(claim.formula)]

    def check(self, witness: Witness) -> Witness | None:
        checked = super().check(witness)
        if checked is None or not self._nearby or self._is_wide(checked):
            return checked
        for claim in self._nearby:
            other = FormulaSource(claim, self.budget).check(witness)
            if other is None or _is_negative(other) != _is_negative(checked):
                return None
        return checked

    def _is_wide(self, witness: Witness) -> bool:
        """A cheaper test, for when floats reproduce the exact sum for every nearby formula."""
        if witness.kind != "negative" or witness.value is None or witness.params:
            return False
        points = np.array([[to_float(value) for value in point] for point in witness.points])
        weights = np.array([to_float(weight) for weight in witness.coefficients])
        exact = float(Fraction(witness.value) if "/" in witness.value else witness.value)
        for claim in self._nearby:
            self.budget.spend(self.price(len(points) ** 2, points.shape[1]))
            terms = np.outer(weights, weights) * gram_floats(claim.formula, points, points)
            if not (exact < -_WIDE * abs(terms).sum() and abs(terms.sum() / exact - 1) < 0.01):
                return False
        return True


def _is_negative(witness: Witness) -> bool:
    return (witness.value or "").startswith("-")


def _nudged(formula: Expr) -> list[Expr]:
    constants = rounded_constants(formula)
    if not constants:
        return []
    # Random moves add up like the root of their number, and the worst case like the number.
    reach = _ULPS * math.sqrt(len(constants))
    rng = np.random.default_rng(0)
    formulas = []
    for _ in range(_DIRECTIONS if len(constants) > 1 else 1):
        ulps = rng.uniform(reach, 2 * reach, len(constants)) * rng.choice([-1, 1], len(constants))
        for sign in (1, -1):
            moved: dict[Expr, Expr] = {
                c: tree.number(c.value * (1 + sign * int(step) * _ulp(c.value)))
                for c, step in zip(constants, ulps, strict=True)
            }
            formulas.append(tree.substitute(formula, moved))
    return formulas
