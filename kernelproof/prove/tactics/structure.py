"""Tactics that follow the formula as it was typed, and so give the proof that a reader expects."""

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.shapes import follows_inputs, length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.defined import is_whole, signs_of
from kernelproof.logic.rules import closure, distances, inputs
from kernelproof.logic.symbolic.poly import HALF
from kernelproof.prove.goal import Goal
from kernelproof.prove.grouping import in_groups
from kernelproof.prove.samples import MAX_SCREENED_DIMENSION
from kernelproof.prove.separation import additive_parts
from kernelproof.prove.trees import opposite, quotient, typed_factors, typed_terms

_LONG = 150  # nodes


def constant(goal: Goal) -> Lemma | None:
    rule = closure.constant if goal.kind == "psd" else distances.offset
    return None if goal.formula.inputs else goal.by(rule, value=goal.formula)


def inner_product(goal: Goal) -> Lemma | None:
    match goal.formula:
        case tree.Reduce("sum", (tree.Call("*", (left, right)),)) if len(left.inputs) == 1:
            if right == tree.swap_inputs(left):
                return goal.by(closure.features, map=left if "x" in left.inputs else right)
        case tree.Reduce("dot", pair):
            for left, right in (pair, pair[::-1]):
                if "z" in left.inputs:
                    continue
                if right == tree.swap_inputs(left):
                    return goal.by(closure.features, map=left)
                if isinstance(right, tree.MatVec) and right.vector == tree.swap_inputs(left):
                    return goal.by(closure.matrix, product=tree.swap_inputs(right))
    return None


def in_every_dimension(goal: Goal) -> Lemma | None:
    """Floats cannot prune the search in a huge dimension, but they can in all of them at once."""
    if (goal.domain.dimension or 0) <= MAX_SCREENED_DIMENSION or length(goal.formula, None) != 1:
        return None
    own = goal.domain if goal.domain.has_dimension(None) else goal.domain.coordinate()
    everywhere = own.with_dimension(None)
    return goal.by(inputs.restrict, goal.show(goal.kind, goal.formula, everywhere))


def typed_sum(goal: Goal) -> Lemma | None:
    terms = typed_terms(goal.formula)
    return goal.added(in_groups(goal, terms, tree.add)) if len(terms) > 1 else None


def typed_product(goal: Goal) -> Lemma | None:
    """c * f(x) * k1 * k2 * ... * f(z), in any order and on either side of the line."""
    sign, top, bottom = typed_factors(goal.formula)

    def part(inputs: str) -> Expr:
        above, below = ([f for f in side if f.inputs == set(inputs)] for side in (top, bottom))
        return quotient(above, below)

    scale, of_x, of_z = part(""), part("x"), part("z")
    mixed = _mixed_factors(goal.formula)
    if mixed == [goal.formula] or goal.normal(of_x) != goal.normal(tree.swap_inputs(of_z)):
        return None
    if signs_of(goal.at, scale) <= {-1, 0}:
        sign, scale = -sign, opposite(scale)
    if goal.kind == "cnd":
        if scale == tree.ONE or of_x != tree.ONE:
            return None
        rest = part("xz")
        return goal.scaled(goal.show("cnd", rest if sign > 0 else opposite(rest)), scale)
    for position, factor in enumerate(mixed):
        is_doubtful = len(mixed) > 1 and not goal.may_be("psd", factor)
        if is_doubtful and goal.may_be("psd", opposite(factor)):
            sign, mixed[position] = -sign, opposite(factor)
    if sign < 0:
        mixed = [opposite(tree.multiply(*mixed))]
    if mixed == [goal.formula] or (not mixed and of_x == tree.ONE):
        return None
    if not mixed:
        return goal.scaled(goal.by(closure.features, map=of_x), scale)
    lemma = goal.multiplied(in_groups(goal, mixed, tree.multiply))
    if of_x != tree.ONE:
        lemma = goal.by(closure.conformal, lemma, factor=of_x)
    return goal.scaled(lemma, scale)


def _mixed_factors(expr: Expr, is_below: bool = False) -> list[Expr]:
    """The factors that hold both inputs, in the order typed."""
    match expr:
        case tree.Call("*" | "/" | "neg" as operator, parts):
            sides = (is_below != (operator == "/" and i > 0) for i in range(len(parts)))
            return [f for pair in zip(parts, sides, strict=True) for f in _mixed_factors(*pair)]
    return [tree.divide(tree.ONE, expr) if is_below else expr] * (len(expr.inputs) == 2)


def whole_power(goal: Goal) -> Lemma | None:
    """A truncated power is seldom valid because its base is, which floats cannot tell: it waits."""
    match goal.formula:
        case tree.Call("^", (tree.Call("max", pair), _)) if tree.ZERO in pair:
            return None
    return any_whole_power(goal)


def any_whole_power(goal: Goal) -> Lemma | None:
    match goal.formula:
        case tree.Call("^", (base, exponent)) if not exponent.inputs:
            if is_whole(goal.at, exponent) and -1 not in signs_of(goal.at, exponent):
                return goal.by(closure.power, goal.show("psd", base), exponent=exponent)
    return None


def exponential(goal: Goal) -> Lemma | None:
    """exp(f(x) + k + f(z)) is exp(f(x)) * exp(k) * exp(f(z)): the textbook proof for RBF."""
    match goal.formula:
        case tree.Call("exp", (exponent,)):
            if goal.may_be("psd", exponent):
                return goal.by(closure.exp, goal.show("psd", exponent))
            parts = additive_parts(goal.normal(exponent))
            if parts.mixed and parts.of_x and not _is_long(goal, exponent):
                lemma = goal.by(closure.exp, goal.show("psd", parts.mixed))
                factor = tree.call("exp", goal.write(parts.of_x + parts.constant * HALF))
                return goal.by(closure.conformal, lemma, factor=factor)
    return None


def _is_long(goal: Goal, exponent: Expr) -> bool:
    """In a long formula, Schoenberg's theorem serves better: its Gaussians share one distance."""
    return goal.prover.claim.formula.size > _LONG and goal.may_be("cnd", opposite(exponent))


def through_map(goal: Goal) -> Lemma | None:
    """If x occurs only inside one vector, such as x[0:3], prove the kernel of that vector."""
    dimension = goal.domain.dimension
    vectors = (node for node in tree.walk(goal.formula) if node.inputs == {"x"})
    map = next(vectors, tree.X)
    size = length(map, dimension)
    if not isinstance(size, int) or size == 1 or map == tree.X or tree.N in tree.walk(goal.formula):
        return None
    both = map, tree.swap_inputs(map)
    if tree.substitute(goal.formula, dict.fromkeys(both, tree.ZERO)).inputs:
        return None
    points = goal.domain.holding(map) or Domain(dimension=size)
    plain = tree.substitute(goal.formula, dict(zip(both, (tree.X, tree.Z), strict=True)))
    return goal.by(inputs.map_inputs, goal.show(goal.kind, plain, points), map=map)


def by_coordinate(goal: Goal) -> Lemma | None:
    match goal.formula:
        case tree.Reduce("dot", pair):
            entry, rule = tree.multiply(*pair), inputs.coordinate_sum
        case tree.Reduce("sum", (entry,)):
            rule = inputs.coordinate_sum
        case tree.Reduce("prod", (entry,)) if goal.kind == "psd":
            rule = inputs.coordinate_product
        case _:
            return None
    if length(entry, goal.domain.dimension) == 1:
        return goal.show(goal.kind, entry)
    if not follows_inputs(entry) or not inputs.acts_per_coordinate(entry):
        return None
    return goal.by(rule, goal.show(goal.kind, entry, goal.domain.coordinate()))
