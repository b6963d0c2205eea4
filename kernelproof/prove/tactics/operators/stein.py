"""Stein kernels of Matérn kernels, which have two derivatives at x = z but are not analytic."""

from fractions import Fraction
from math import comb, factorial

from kernelproof.formula import tree
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import operators
from kernelproof.logic.rules.rule import diagonal, scaled_distance
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.poly import ONE, E, Poly, term, total
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.rearranged import summand
from kernelproof.prove.abstraction import distance_variable
from kernelproof.prove.goal import Goal
from kernelproof.prove.tactics.operators.derivatives import scales_of, signed_root

_ORDERS = (1, 2, 3)  # the smoothness less 1/2


def of_matern(goal: Goal) -> Lemma | None:
    """The exponent gives the rate. At x = z, the score's square is what exceeds the curvature."""
    exponents = {exponent for atom, exponent in goal.form.factors() if atom == E}
    if len(exponents) != 1 or len(goal.form.terms) < 2 or not goal.domain.is_solid:
        return None
    distance = scaled_distance(goal.at, tree.X, tree.ONE)
    rate = -exponents.pop() * power(goal.at, goal.normal(distance), -ONE)
    if rate.inputs or not (height := goal.normal(diagonal(goal.formula))).inputs:
        return None
    t = distance_variable(goal)
    for order in _ORDERS:
        curvature = rate**2 * Fraction(1, 2 * order - 1)
        for scale in scales_of(goal):
            excess = height * power(goal.at, scale, -ONE) - curvature * goal.normal(tree.N)
            if goal.domain.dimension != 1:
                entry, rest = summand(goal.at, excess)
                excess = entry + rest * power(goal.at, goal.normal(tree.N), -ONE)
            f = _matern(order, rate * t.form) * scale
            first = t.line.derivative(f)
            forms = {"profile": f, "slope": first * t.form**-1, "bend": t.line.derivative(first)}
            written = {name: goal.write(form) for name, form in forms.items()}
            k, g, h = (tree.substitute(each, {t.expr: distance}) for each in written.values())
            for side in (-1, 1):
                with goal.trying():
                    score = goal.write(signed_root(goal.at, excess) * side)
                    result = operators.stein_formula(score, k, g, h)
                    if same_function(goal.at, result, goal.formula):
                        arguments = {"score": score, "variable": t.expr, **written}
                        return goal.by(operators.stein, goal.show("psd", k), **arguments)
    return None


def _matern(order: int, u: Poly) -> Poly:
    weights = (
        Fraction(comb(order, j) * 2**j, comb(2 * order, j) * factorial(j)) for j in range(order + 1)
    )
    return total(u**j * weight for j, weight in enumerate(weights)) * term([(E, -u)])
