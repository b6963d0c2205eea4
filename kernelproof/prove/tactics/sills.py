"""Variograms as geostatisticians write them: a nugget, and a sill less a covariance."""

from dataclasses import replace

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import distances
from kernelproof.logic.rules.rule import diagonal
from kernelproof.logic.symbolic.far import far_limit
from kernelproof.logic.symbolic.poly import Poly
from kernelproof.prove.embedding import radial_readings
from kernelproof.prove.goal import Goal
from kernelproof.prove.tactics.cases import zero_case
from kernelproof.prove.trees import typed_terms


def with_nugget(goal: Goal) -> Lemma | None:
    """The branch for distinct points, less a multiple of the kernel that is 1 at equal ones."""
    _, at_zero, elsewhere = zero_case(goal)
    jump = goal.normal(diagonal(elsewhere)) - goal.normal(at_zero)
    if jump.inputs or not isinstance(goal.formula, tree.Where):
        return None
    branches = (tree.ONE, tree.ZERO) if goal.formula.then == at_zero else (tree.ZERO, tree.ONE)
    equal = goal.formula.with_children([*goal.formula.operands, *branches])
    parts = [goal.show("cnd", elsewhere)]
    if jump:
        parts.append(goal.by(distances.negated, goal.scaled(goal.show("psd", equal), jump)))
    return goal.added(parts)


def below_sill(goal: Goal) -> Lemma | None:
    """A bounded function of a distance is its limit less a kernel."""
    for reading in radial_readings(goal):
        if (sill := far_limit(reading.t.line, reading.form)) is not None:
            with goal.trying():
                covariance = goal.show("psd", _less(goal, sill, goal.formula))
                parts = (
                    goal.by(distances.offset, value=sill),
                    goal.by(distances.negated, covariance),
                )
                return goal.finish(goal.added(list(parts)))
    return None


def nested_models(goal: Goal) -> Lemma | None:
    """Terms that share a cut-off, such as min(r, 1), are one model."""
    models: dict[object, list[Expr]] = {}
    for term in typed_terms(goal.formula):
        cuts = frozenset(node for node in tree.walk(term) if _is_cut(node))
        models.setdefault(cuts, []).append(term)
    if not any(cuts and len(terms) > 1 for cuts, terms in models.items()):
        return None
    parts = []
    for shared, terms in models.items():
        model = replace(goal, formula=tree.add(*terms))
        parts.append((below_sill(model) if shared else None) or goal.show("cnd", model.formula))
    return goal.added(parts)


def _is_cut(node: Expr) -> bool:
    return isinstance(node, tree.Call) and node.name in ("min", "max") and len(node.inputs) == 2


def _less(goal: Goal, sill: Poly, formula: Expr) -> Expr:
    """Branch by branch, which is how covariances are written."""
    if isinstance(formula, tree.Where):
        branches = (_less(goal, sill, branch) for branch in (formula.then, formula.otherwise))
        return formula.with_children([*formula.operands, *branches])
    return goal.write(sill - goal.normal(formula))
