"""Sums and products that are written out coordinate by coordinate, as a loop gives them."""

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules.inputs import acts_per_coordinate
from kernelproof.logic.symbolic.identity import MAX_WRITTEN_OUT
from kernelproof.prove.goal import Goal


def as_reductions(goal: Goal) -> Lemma | None:
    """x[0]*z[0] + x[1]*z[1] is sum(x*z), which the tactics for every dimension know."""
    dimension = goal.domain.dimension or 0
    if not 1 < dimension <= MAX_WRITTEN_OUT:
        return None
    folded = tree.rewrite(goal.formula, lambda node: _folded(node, dimension))
    is_free = not any(isinstance(node, tree.Select) for node in tree.walk(folded))
    return goal.show(goal.kind, folded) if is_free and folded != goal.formula else None


def _folded(node: Expr, dimension: int) -> Expr:
    if not isinstance(node, tree.Call) or node.name not in ("+", "*"):
        return node
    rest, reductions = list(node.args), []
    for part in node.args:
        entry = tree.substitute(part, {tree.Select(v, (0,)): v for v in (tree.X, tree.Z)})
        copies = [
            tree.substitute(entry, {v: tree.Select(v, (i,)) for v in (tree.X, tree.Z)})
            for i in range(dimension * (entry != part and acts_per_coordinate(entry)))
        ]
        if copies and all(copy in rest for copy in copies):
            for copy in copies:
                rest.remove(copy)
            reductions.append(tree.Reduce("sum" if node.name == "+" else "prod", (entry,)))
    return tree.call(node.name, *reductions, *rest)
