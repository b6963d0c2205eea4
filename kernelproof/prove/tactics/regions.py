"""A tactic for formulas that ask where each point lies, as in `where(x > 0 and z > 0, ...)`."""

from collections.abc import Mapping
from itertools import permutations, product

from kernelproof.formula import tree
from kernelproof.formula.conditions import Chain, where
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure
from kernelproof.logic.rules.rule import diagonal
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.prove.goal import Goal

_MAX_TESTS = 4

Region = Mapping[Chain, bool]  # the answer to each test of x


def by_regions(goal: Goal) -> Lemma | None:
    """One kernel between points of different regions, and within each region another on top."""
    nodes = tree.walk(goal.formula, tree.broadcast_parts)
    tests = dict.fromkeys(_test(n) for n in nodes if len(n.inputs) == 2 and len(_asked(n)) == 1)
    if not 0 < len(tests) <= _MAX_TESTS:
        return None
    answers = product((True, False), repeat=len(tests))
    regions = [dict(zip(tests, each, strict=True)) for each in answers]
    regions = [r for r in regions if not same_function(goal.at, _indicator(r), tree.ZERO)]
    across = [_between(goal.formula, a, b) for a, b in permutations(regions, 2)]
    if len({goal.normal(formula) for formula in across}) != 1:
        return None
    shared = goal.normal(across[0])
    lemmas = [goal.show("psd", across[0])] if shared else []
    for region in regions:
        within = _between(goal.formula, region, region)
        if extra := goal.normal(within) - shared:
            own = goal.show("psd", extra if shared else within)
            lemmas.append(goal.by(closure.conformal, own, factor=_indicator(region)))
    return goal.added(lemmas) if lemmas else None


def _asked(node: Expr) -> frozenset[str]:
    """The inputs that a `where` tests."""
    return tree.Vector(node.operands).inputs if isinstance(node, tree.Where) else frozenset()


def _test(node: Expr) -> Chain:
    """The condition of a `where`, asked of x."""
    relations = node.relations if isinstance(node, tree.Where) else ()
    return Chain(relations, tuple(map(diagonal, node.children[:-2])))


def _indicator(region: Region) -> Expr:
    result: Expr = tree.ONE
    for test, holds in region.items():
        result = where(test, result, tree.ZERO) if holds else where(test, tree.ZERO, result)
    return result


def _between(formula: Expr, of_x: Region, of_z: Region) -> Expr:
    def decided(node: Expr, parts: list[Expr]) -> Expr:
        region = {frozenset("x"): of_x, frozenset("z"): of_z}.get(_asked(node))
        if region and _test(node) in region:
            return parts[-2 if region[_test(node)] else -1]
        return node.with_children(parts) if parts else node

    return tree.fold(formula, decided, tree.broadcast_parts)
