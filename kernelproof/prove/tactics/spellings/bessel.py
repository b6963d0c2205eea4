"""Bessel functions over powers of their argument, and the sines and cosines that some are."""

from kernelproof.formula import tree
from kernelproof.formula.interval import POSITIVE
from kernelproof.logic.checker import Lemma
from kernelproof.logic.defined import require_defined
from kernelproof.logic.rules import radial
from kernelproof.logic.symbolic.normal import apply, rebuild
from kernelproof.logic.symbolic.poly import ONE, Poly, constant
from kernelproof.logic.symbolic.powers import absolute, power
from kernelproof.prove.embedding import radial_readings
from kernelproof.prove.goal import Goal
from kernelproof.prove.separation import mixed_atoms
from kernelproof.prove.tactics.cases import zero_case


def over_powers(goal: Goal) -> Lemma | None:
    """J_v(u) is u^v times a function that needs no special case, and the powers then cancel."""
    form = goal.normal(zero_case(goal)[2])
    replacements = {}
    for atom in mixed_atoms(form):
        if atom.kind == "besselj":
            order, u = atom.args
            replacements[atom] = power(goal.at, u, order) * _reduced(goal, order, u)
    if not replacements:
        return None
    smooth = goal.write(goal.cancelled(rebuild(goal.at, form, replacements)))
    require_defined(goal.at, smooth)
    return None if goal.normal(smooth) == goal.form else goal.show("psd", smooth)


def _reduced(goal: Goal, order: Poly, u: Poly) -> Poly:
    """J_v(u)/u^v, with its limit at 0."""
    at, v, r = goal.at, goal.write(order), goal.write(u)
    limit = power(at, power(at, constant(2), order) * apply(at, "gamma", [order + 1]), -ONE)
    quotient = tree.divide(tree.call("besselj", v, r), tree.power(r, v))
    return goal.normal(tree.Where(("==",), (r, tree.ZERO), goal.write(limit), quotient))


def of_half_order(goal: Goal) -> Lemma | None:
    """For v = m + 1/2, J_v(r)/r^v is made of sin(r) and cos(r) over powers up to r^(2*m + 1)."""
    at_zero = zero_case(goal)[1]
    if not any(atom.kind in ("sin", "cos") for atom in mixed_atoms(goal.form)):
        return None
    for reading in radial_readings(goal):
        line = reading.t.line.on(POSITIVE)
        form = rebuild(line.at, reading.form)
        waves = [atom for atom in form.atoms() if atom.kind in ("sin", "cos")]
        order, _ = line.as_quotient(form)
        count = max((e.whole or 0 for atom, e in form.factors() if atom in waves), default=0)
        match line.coefficients(waves[0].args[0]) if waves else None:
            case [offset, rate] if not offset and count and order % count == 0:
                with goal.trying():
                    v, scale = constant(order / count / 2), absolute(goal.at, rate)
                    lemma = goal.by(radial.bessel, map=reading.map, scale=scale, order=v)
                    lemma = goal.multiplied([lemma] * count)
                    own = goal.normal(tree.substitute(lemma.formula, {tree.Z: tree.X}))
                    ratio = goal.normal(at_zero) * power(goal.at, own, -ONE)
                    return goal.finish(goal.scaled(lemma, ratio))
    return None
