"""Finite expansions in products f(x) * g(z), and their sums of squares."""

from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.poly import ONE, ZERO, Poly, total
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import is_nonnegative, is_positive
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import multiplicative_parts, swapped

Coefficients = dict[Poly, dict[Poly, Poly]]  # of f(x) * g(z), under [f][g], with g written in x

_MAX_FEATURES = 200


def expansions(goal: Goal, poly: Poly) -> dict[Poly, Coefficients]:
    """The finite expansion that multiplies each mixed factor."""
    tables: dict[Poly, Coefficients] = {}
    for monomial, c in poly.ordered:
        parts = multiplicative_parts(monomial, c)
        row = tables.setdefault(parts.mixed, {}).setdefault(parts.of_x, {})
        column = swapped(goal, parts.of_z)
        row[column] = row.get(column, ZERO) + parts.constant
    return tables


def sum_of_squares(goal: Goal, coefficients: Coefficients) -> list[tuple[Poly, Poly]]:
    """Weights w >= 0 and features f such that the expansion is the sum of w * f(x) * f(z).

    This is symmetric elimination, on entries that may hold parameters.
    """
    rest = {f: dict(row) for f, row in coefficients.items()}
    entries = [(f, g, entry) for f, row in rest.items() for g, entry in row.items()]
    if len(rest) > _MAX_FEATURES or any(rest.get(g, {}).get(f) != c for f, g, c in entries):
        raise Stuck
    squares = []
    while rest:
        pivots = (f for f, row in rest.items() if is_positive(goal.at, row.get(f, ZERO)))
        f = next(pivots, next(iter(rest)))
        row = {g: entry for g, entry in rest.pop(f).items() if not is_zero(goal.at, entry)}
        weight = row.pop(f, ZERO)
        row = {g: entry for g, entry in row.items() if g in rest}
        if not (is_positive if row else is_nonnegative)(goal.at, weight):
            raise Stuck
        goal.at.budget.spend(len(row) ** 2)
        ratios = {g: entry * power(goal.at, weight, -ONE) for g, entry in row.items()}
        for g, ratio in ratios.items():
            for h, entry in row.items():
                rest[g][h] = rest[g].get(h, ZERO) - ratio * entry
        if weight:
            squares.append((weight, f + total(g * ratio for g, ratio in ratios.items())))
    return squares
