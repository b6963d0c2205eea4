"""Tests as code writes them: nested, repeated, or skipping the points at which a term is 0."""

from dataclasses import replace

from kernelproof.formula import tree
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.context import ANY_SIGN, Context
from kernelproof.logic.rules import distances, parts
from kernelproof.logic.rules.rule import at_z
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.signs import enclosure, is_nonnegative
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.tactics.cases import zero_case
from kernelproof.prove.tactics.spellings.guards import (
    Test,
    decided,
    given,
    guarded,
    one_point_tests,
)


def without_idle_tests(goal: Goal) -> Lemma | None:
    """A test inside a branch may be settled by the test that leads there."""
    if not isinstance(goal.formula, tree.Where):
        return None
    plainer = _pruned(goal.at, goal.formula)
    return None if plainer == goal.formula else goal.show(goal.kind, plainer)


def _pruned(at: Context, node: Expr) -> Expr:
    if not isinstance(node, tree.Where) or len(node.relations) > 1:
        return node
    gap, holds = normal(at, tree.subtract(*node.operands)), tree.RELATIONS[node.relations[0]]
    branches = []
    for branch, side in ((node.then, holds), (node.otherwise, ANY_SIGN - holds)):
        inside = parts.passing(at, gap, side)
        branches.append(_pruned(inside, decided(inside, branch)))
    return node.with_children([*node.operands, *branches])


def from_skipped_points(goal: Goal) -> Lemma | None:
    """If the points that fail a test all act as one point o, then ψ is f(x) + f(z) less a kernel
    of the points that pass, for f(x) = ψ(x, o) - ψ(o, o)/2. Divergences with 0*log(0) are so.
    A kernel may likewise be 0 at o, once o is put in."""
    if length(tree.X, goal.domain.dimension) != 1:
        return None
    for left, right, holds in dict.fromkeys(one_point_tests(goal, least_inputs=1)):
        gap = tree.subtract(left, right)
        for passes in (holds, ANY_SIGN - holds):
            fails = ANY_SIGN - passes
            with goal.trying():
                outside = goal.at.given_signs(goal.normal(gap), fails)
                only = enclosure(outside, goal.normal(tree.X)).only_value
                point = tree.X if only is None else tree.number(only)
                edge = tree.substitute(given(goal, gap, passes, fails), {tree.Z: at_z(point)})
                corner = given(goal, gap, fails, fails)
                corner = tree.substitute(corner, {tree.X: point, tree.Z: at_z(point)})
                if "z" in edge.inputs or corner.inputs:
                    continue
                return goal.finish(_around(goal, (left, right, passes), edge, corner))
    return None


def _around(goal: Goal, test: Test, edge: Expr, corner: Expr) -> Lemma:
    """The goal is `edge` where x alone passes the test, and `corner` where neither point does."""
    left, right, passes = test
    gap = tree.subtract(left, right)
    inside = parts.passing(goal.at, goal.normal(gap), passes)
    inside = parts.passing(inside, goal.normal(at_z(gap)), passes)
    both = normal(inside, given(goal, gap, passes, passes))
    border = normal(inside, tree.subtract(tree.add(edge, at_z(edge)), corner))
    if goal.kind == "psd":
        if border:
            raise Stuck
        return guarded(goal, goal.write(both), test)
    kernel = guarded(goal, goal.write(border - both), test)
    relation = next(name for name, own in tree.RELATIONS.items() if own == passes)
    own = tree.Where((relation,), (left, right), edge, corner)
    function = tree.subtract(own, tree.divide(corner, tree.TWO))
    separable = goal.by(distances.separable, function=function)
    return goal.added([separable, goal.by(distances.negated, kernel)])


def both_zero(goal: Goal) -> Lemma | None:
    """Two numbers that are never negative are both 0 just where their sum is."""
    first, inner, elsewhere = zero_case(goal)
    second, at_zero, other = zero_case(replace(goal, formula=inner))
    if other != elsewhere or not all(is_nonnegative(goal.at, u) for u in (first, second)):
        return None
    joined = tree.Where(("==",), (goal.write(first + second), tree.ZERO), at_zero, elsewhere)
    return goal.show(goal.kind, joined)


def below_its_ceiling(goal: Goal) -> Lemma | None:
    """A guarded dissimilarity that is a constant c from the origin may be c less a similarity."""
    test, at_zero, elsewhere = zero_case(goal)
    origin = tree.multiply(tree.ZERO, tree.Z)
    ceiling = goal.cancelled(goal.normal(tree.substitute(elsewhere, {tree.Z: origin})))
    if ceiling.inputs or not ceiling or at_zero.inputs:
        return None
    height, rest = goal.write(ceiling - goal.normal(at_zero)), goal.write(ceiling)
    k = tree.Where(("==",), (goal.write(test), tree.ZERO), height, tree.subtract(rest, elsewhere))
    negated = goal.by(distances.negated, goal.show("psd", k))
    return goal.added([goal.by(distances.offset, value=ceiling), negated])
