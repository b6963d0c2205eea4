"""Tests as code writes them: nested, repeated, or skipping the points at which a term is 0."""

from kernelproof.formula import tree
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.context import ANY_SIGN, Context
from kernelproof.logic.rules import distances, parts
from kernelproof.logic.rules.rule import at_z
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.signs import enclosure
from kernelproof.prove.goal import Goal
from kernelproof.prove.tactics.spellings.guards import decided, given, guarded, one_point_tests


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
    of the points that pass, for f(x) = ψ(x, o) - ψ(o, o)/2. Divergences with 0*log(0) are so."""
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
                inside = parts.passing(goal.at, goal.normal(gap), passes)
                inside = parts.passing(inside, goal.normal(at_z(gap)), passes)
                k = tree.subtract(tree.add(edge, at_z(edge)), corner)
                k = tree.subtract(k, given(goal, gap, passes, passes))
                kernel = guarded(goal, goal.write(normal(inside, k)), (left, right, passes))
                relation = next(name for name, own in tree.RELATIONS.items() if own == passes)
                own = tree.Where((relation,), (left, right), edge, corner)
                function = tree.subtract(own, tree.divide(corner, tree.TWO))
                separable = goal.by(distances.separable, function=function)
                return goal.finish(goal.added([separable, goal.by(distances.negated, kernel)]))
    return None
