"""Tactics for functions of x + z."""

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure, distances, moments
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, E, Poly, term, total
from kernelproof.logic.symbolic.signs import is_nonnegative
from kernelproof.prove.abstraction import Variable
from kernelproof.prove.goal import Goal
from kernelproof.prove.separation import additive_parts, half_of_sum, mixed_atoms
from kernelproof.prove.tactics.cases import zero_case


def of_sum(goal: Goal) -> Lemma | None:
    """f(a(x) + a(z)), for a moment generating function f."""
    for function, both in _sums(goal, goal.form):
        with goal.trying():
            t = Variable.fresh(goal)
            profile = t.profile(goal.formula, both)
            return goal.finish(goal.by(moments.moments, function=function, **t.arguments(profile)))
    return None


def over_sum(goal: Goal) -> Lemma | None:
    """f(u)/u for u = a(x) + a(z), which may be given apart where u is 0."""
    elsewhere = zero_case(goal)[2] if isinstance(goal.formula, tree.Where) else goal.formula
    for function, both in _sums(goal, goal.normal(elsewhere)):
        t = Variable.fresh(goal)
        top = t.normal(t.profile(elsewhere, both)) * t.form
        if t.line.t in top.atoms():
            continue
        # exp(b*t) - exp(a*t) has the right slope only once exp(a*t) is taken out.
        for rate in dict.fromkeys([ZERO, *(e for atom, e in top.factors() if atom == E)]):
            with goal.trying():
                return goal.finish(_mean(goal, t, function, top, rate))
    return None


def _mean(goal: Goal, t: Variable, function: Poly, top: Poly, rate: Poly) -> Lemma:
    profile = top * term([(E, -rate)])
    try:
        at_zero = rebuild(goal.at, t.line.derivative(profile), {t.line.t: ZERO})
    except NotSmooth:
        at_zero = ONE
    lemma = goal.by(
        moments.mean_moments, function=function, at_zero=at_zero, **t.arguments(profile)
    )
    factor = term([(E, rebuild(goal.at, rate, {t.line.t: function}))])
    return goal.by(closure.conformal, lemma, factor=factor) if rate else lemma


def _sums(goal: Goal, form: Poly) -> list[tuple[Poly, Poly]]:
    """The first a(x) and a(x) + a(z) that a function or a power is taken of."""
    for atom in mixed_atoms(form):
        parts = additive_parts(atom.args[0] if atom.kind == "where" else atom.args[-1])
        with goal.trying():
            if parts.of_x and not parts.mixed and not atom.args[-1].running:
                both = parts.of_x + parts.of_z
                return [(half_of_sum(goal, both), both)]
    return []


def even_part(goal: Goal) -> Lemma | None:
    """On a half-line, k(x,z) + k(x,-z) for a k on the line, as in sub-bifractional motion."""
    x, z = goal.normal(tree.X), goal.normal(tree.Z)
    if goal.domain.dimension != 1 or not is_nonnegative(goal.at, x):
        return None
    terms = [term(monomial, c) for monomial, c in goal.form.ordered]
    plus, minus = (
        total(each for each in terms if any(atom.args == (inner,) for atom in each.atoms()))
        for inner in (x + z, x - z)
    )
    if not plus or len(plus.terms) != len(minus.terms):
        return None
    sizes: dict[Expr, Expr] = {point: tree.call("abs", point) for point in (tree.X, tree.Z)}
    even = tree.substitute(goal.write((goal.form - plus - minus) * HALF * HALF), sizes)
    lemma = goal.show("psd", tree.add(even, goal.write(minus * HALF)), Domain(dimension=1))
    return goal.by(distances.symmetrise, lemma, other=tree.negate(tree.X))
