"""Tactics for divided differences, and for the reciprocals of means of two positive numbers."""

from collections.abc import Iterator
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.interval import POSITIVE, is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure, distances, means, mixtures
from kernelproof.logic.rules.rule import Rule, diagonal
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.factoring import common_factor
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, E, Poly, of, term
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import enclosure, is_positive
from kernelproof.prove.abstraction import Variable
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import (
    additive_parts,
    half_of_difference,
    half_of_sum,
    mixed_atoms,
    multiplicative_parts,
    swapped,
)
from kernelproof.prove.tactics.cases import zero_case


def divided_difference(goal: Goal) -> Lemma | None:
    """(f(a) - f(b))/(a - b), with the slope where a is b."""
    for bottom, top, factor in _quotients(goal, goal.normal(zero_case(goal)[2])):
        function, value = half_of_difference(goal, bottom), half_of_difference(goal, top)
        for side in (1, -1):
            low = enclosure(goal.at, function * side).low
            if not is_infinite(low):
                with goal.trying():
                    shifted = function * side - Fraction(min(low, 0))
                    return _of_values(goal, means.loewner, shifted, value * side, factor)
    return None


def divided_sum(goal: Goal) -> Lemma | None:
    """(f(a) + f(b))/(a + b)."""
    for bottom, top, factor in _quotients(goal, goal.form):
        if top.inputs:
            with goal.trying():
                halves = half_of_sum(goal, bottom), half_of_sum(goal, top)
                return _of_values(goal, means.kwong, *halves, factor)
    return None


def _quotients(goal: Goal, form: Poly) -> Iterator[tuple[Poly, Poly, Poly]]:
    """Each (b, t, f) such that the form is f(x)*f(z)*t/b, where t has no mixed term."""
    common, rest = common_factor(form)
    below = [atom for atom, e in common if len(atom.inputs) == 2 and e == -ONE]
    if len(below) == 1 and below[0].kind == "group":
        bottom, others = of(below[0]), [factor for factor in common if factor[0] != below[0]]
        parts = multiplicative_parts(tuple(others))
        for top, factor in ((rest * term(others), ONE), (rest * parts.constant, parts.of_x)):
            if not additive_parts(top).mixed and parts.mixed == ONE:
                yield bottom, top, factor


def _of_values(goal: Goal, rule: Rule, function: Poly, value: Poly, factor: Poly) -> Lemma:
    t = Variable.fresh(goal, POSITIVE)
    profile = rebuild(t.line.at, value, t.solving(function, t.form))
    if profile.inputs:
        raise Stuck
    try:
        slope = {"slope": t.line.derivative(profile)} if rule is means.loewner else {}
    except NotSmooth:
        raise Stuck from None
    lemma = goal.by(rule, function=function, **t.arguments(profile), **slope)
    lemma = lemma if factor == ONE else goal.by(closure.conformal, lemma, factor=factor)
    return goal.finish(lemma)


def homogeneous(goal: Goal) -> Lemma | None:
    """f(x)*f(z) times a function of log(x) - log(z), which may be given apart where x is z."""
    if goal.domain.dimension != 1 or not is_positive(goal.at, goal.normal(tree.X)):
        return None
    is_split = isinstance(goal.formula, tree.Where)
    _, at_zero, elsewhere = zero_case(goal) if is_split else (None, goal.formula, goal.formula)
    x, z = (goal.normal(name).atoms()[0] for name in (tree.X, tree.Z))
    height = goal.normal(diagonal(at_zero))
    factor = power(goal.at, term(f for f in common_factor(height)[0] if f[0] == x), HALF)
    t = Variable.fresh(goal, POSITIVE)
    level = goal.normal(elsewhere) * (factor * swapped(goal, factor)) ** -1
    profile = rebuild(t.line.at, level, {x: of(z) * term([(E, power(t.line.at, t.form, HALF))])})
    if profile.inputs or (height * factor**-2).inputs or not profile.has(t.line.t):
        return None
    top = height * factor**-2 if is_split else None
    lemma = _of_gap(goal, tree.call("log", tree.X), t, profile, top)
    return lemma if factor == ONE else goal.by(closure.conformal, lemma, factor=factor)


def of_exponentials(goal: Goal) -> Lemma | None:
    """A quotient of hyperbolic functions of a(x) - a(z), written out in exponentials."""
    is_split = isinstance(goal.formula, tree.Where)
    _, at_zero, elsewhere = zero_case(goal) if is_split else (None, None, goal.formula)
    form, t = goal.normal(elsewhere), Variable.fresh(goal, POSITIVE)
    sums = (atom.args[0] for atom in mixed_atoms(form) if atom.kind == "group")
    rates = [e for each in sums for atom, e in each.factors() if atom == E and len(e.inputs) == 2]
    if not rates:
        return None
    function = half_of_difference(goal, rates[0])
    root = power(t.line.at, t.form, HALF)
    profile = rebuild(t.line.at, form, t.solving(rates[0], root))
    if profile.inputs:
        return None
    top = None if at_zero is None else goal.normal(at_zero)
    return _of_gap(goal, goal.write(function), t, profile, top)


def _of_gap(goal: Goal, function: Expr, t: Variable, profile: Poly, at_zero: Poly | None) -> Lemma:
    """The profile, as a completely monotone function of (a(x) - a(z))^2."""
    gap = goal.by(distances.squared_distance, map=function)
    arguments = t.arguments(goal.factored(profile))
    if at_zero is None:
        return goal.by(mixtures.completely_monotone, gap, **arguments)
    return goal.by(mixtures.completed_at_zero, gap, at_zero=at_zero, **arguments)
