"""Tactics for the kernels that are integrals over a ball or a simplex."""

from kernelproof.formula import tree
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import integrals
from kernelproof.logic.symbolic.factoring import common_factor
from kernelproof.logic.symbolic.poly import HALF, ONE, Poly, of, term
from kernelproof.logic.symbolic.powers import power
from kernelproof.prove.embedding import embedding
from kernelproof.prove.goal import Goal
from kernelproof.prove.separation import additive_parts, half_of_sum
from kernelproof.prove.tactics.mixtures.widths import times


def lie_ball(goal: Goal) -> Lemma | None:
    """A power of 1 - 2*dot(u,v) + dot(u,u)*dot(v,v), times whatever else there is."""
    common, top = common_factor(goal.form)
    for atom, exponent in common if len(top.terms) <= 2 else ():
        level = additive_parts(of(atom)).constant
        if atom.kind != "group" or len(atom.inputs) < 2 or len(level.terms) != 1:
            continue
        base = of(atom) * level**-1
        cross = Poly({m: c for m, c in base.terms.items() if c < 0})
        quartic = base - cross - 1
        if cross and quartic and additive_parts(quartic).mixed == quartic:
            scale, map = embedding(goal, cross)
            if scale != ONE:
                map = tree.multiply(goal.write(power(goal.at, scale, HALF)), map)
            rule = integrals.poisson_ball if top.inputs else integrals.wallach
            index = -exponent - int(rule is integrals.poisson_ball)
            return _times_rest(goal, goal.by(rule, map=map, index=index))
    return None


def multivariate_beta(goal: Goal) -> Lemma | None:
    for atom in goal.form.atoms():
        entry = atom.args[0].atom if atom.kind == "prod" else None
        if entry and entry.kind == "gamma" and len(entry.inputs) == 2:
            map = half_of_sum(goal, entry.args[0])
            return _times_rest(goal, goal.by(integrals.multivariate_beta, map=map))
    return None


def _times_rest(goal: Goal, lemma: Lemma) -> Lemma | None:
    (common, top), (own, own_top) = map(common_factor, (goal.form, goal.normal(lemma.formula)))
    # Cancelled as factors: by itself, the reciprocal of a whole power would be multiplied out.
    factors = [*common, *((atom, -exponent) for atom, exponent in own)]
    rest = term(factors, top.ordered[0][1] / own_top.ordered[0][1])
    return times(goal, lemma, goal.write(rest))
