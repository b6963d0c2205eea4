"""A formula that reads only a block of the coordinates is proved on that block's own domain."""

from kernelproof.formula import tree
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.shapes import counts_from_end
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import inputs
from kernelproof.prove.goal import Goal

Renaming = dict[Expr, Expr]


def on_block(goal: Goal) -> Lemma | None:
    formula, dimension = goal.formula, goal.domain.dimension
    if len(goal.domain.factors) == 1 and not counts_from_end(formula):
        return None
    if dimension:
        formula = from_the_start(formula, dimension)
        formula = tree.substitute(formula, {tree.N: tree.number(dimension)})
    picks = [node for node in tree.walk(formula) if _is_pick(node)]
    if not picks or tree.substitute(formula, dict.fromkeys(picks, tree.ZERO)).inputs:
        return None
    if not (found := _sliced(picks) or _selected(picks, formula)):
        return None
    block, renaming = found
    domain = goal.domain.holding(block)
    if domain is None or (dimension and domain.dimension == dimension):
        return None
    lemma = goal.show(goal.kind, tree.substitute(formula, renaming), domain)
    return goal.by(inputs.map_inputs, lemma, map=block)


def _is_pick(node: Expr) -> bool:
    return isinstance(node, tree.Select | tree.Slice) and isinstance(node.vector, tree.Input)


def _sliced(picks: list[Expr]) -> tuple[Expr, Renaming] | None:
    """The slice, if all of the picks are that one."""
    block, *others = {pick.with_children([tree.X]) for pick in picks}
    if others or not isinstance(block, tree.Slice):
        return None
    dimension = tree.add(tree.N, tree.number(block.start + block.cut))
    return block, {tree.N: dimension, **{pick: pick.children[0] for pick in picks}}


def _selected(picks: list[Expr], formula: Expr) -> tuple[Expr, Renaming] | None:
    """The coordinates that are picked by position, numbered afresh."""
    selections = [pick for pick in picks if isinstance(pick, tree.Select)]
    if selections != picks or tree.N in tree.walk(formula):
        return None
    used = sorted({i for pick in selections for i in pick.indices}, key=lambda i: (i < 0, i))
    positions = {index: position for position, index in enumerate(used)}
    renaming: Renaming = {}
    for pick in selections:
        own = tuple(positions[index] for index in pick.indices)
        renaming[pick] = (
            pick.vector if pick.indices == tuple(used) else tree.Select(pick.vector, own)
        )
    return tree.Select(tree.X, tuple(used)), renaming
