"""Tactics that pass between kernels and CND functions by adding f(x) + f(z)."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import POSITIVE
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.defined import require_defined
from kernelproof.logic.rules import distances
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.poly import HALF, ONE, Poly, term
from kernelproof.prove.abstraction import Variable
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.landmarks import landmarks
from kernelproof.prove.separation import (
    additive_parts,
    half_of_difference,
    half_of_sum,
    mixed_atoms,
    multiplicative_parts,
    swapped,
)
from kernelproof.prove.tactics.cases import zero_case
from kernelproof.prove.tactics.structure import typed_sum
from kernelproof.prove.trees import typed_terms


def squared_distance(goal: Goal) -> Lemma | None:
    match goal.formula:
        case tree.Call("^", (tree.Reduce("norm", (gap,)) | gap, tree.TWO)):
            with goal.trying():
                return goal.finish(goal.by(distances.squared_distance, map=_first_side(gap)))
            if length(gap, goal.domain.dimension) == 1:
                map = half_of_difference(goal, goal.normal(gap))
                return goal.by(distances.squared_distance, map=map)
    return None


def norm_of_difference(goal: Goal) -> Lemma | None:
    """A p-norm in the plane, or else as the root of a sum."""
    match goal.formula:
        case tree.Reduce("norm" | "maxnorm", (gap, *order)) as norm if order or norm.name != "norm":
            with goal.trying():
                if order:
                    return goal.finish(goal.show("cnd", goal.form))
            return goal.by(distances.plane_norm, of=norm.with_children([_first_side(gap), *order]))
    return None


def _first_side(gap: Expr) -> Expr:
    """φ(x), for φ(x) - φ(z)."""
    terms = typed_terms(gap)
    own = [part for part in terms if part.inputs == {"x"}]
    if not own or any(len(part.inputs) == 2 for part in terms):
        raise Stuck
    return tree.add(*own)


def separable_part(goal: Goal) -> Lemma | None:
    """f(x) + f(z) plus a rest, where the rest is CND, or is minus a kernel."""
    parts = additive_parts(goal.form)
    if parts.of_z != swapped(goal, parts.of_x):
        return None
    if parts.of_x:
        own = [goal.by(distances.separable, function=parts.of_x + parts.constant * HALF)]
    else:
        own = [goal.by(distances.offset, value=parts.constant)] if parts.constant else []
    if not parts.mixed:
        return own[0] if own else goal.by(distances.offset, value=tree.ZERO)
    with goal.trying():
        kernel = goal.show("psd", -parts.mixed)
        return goal.finish(goal.added([*own, goal.by(distances.negated, kernel)]))
    return goal.added([*own, goal.show("cnd", parts.mixed)]) if own else None


def typed_sum_of_mixed_terms(goal: Goal) -> Lemma | None:
    """Terms of x alone or z alone only make sense together, so `separable_part` takes those."""
    terms = typed_terms(goal.formula)
    return None if any(len(part.inputs) == 1 for part in terms) else typed_sum(goal)


def uncentred(goal: Goal) -> Lemma | None:
    """ψ is f(x) + f(z) less a kernel, with f(x) = ψ(x, o): this is how chi-squared is CND."""
    formula = goal.formula
    if goal.domain.dimension != 1:
        return None
    branch = zero_case(goal)[2] if isinstance(formula, tree.Where) else formula
    divisors = [atom for atom in mixed_atoms(goal.normal(branch)) if atom.kind == "group"]
    if not divisors:
        return None
    # For a divisor x + z + c, the origin is where half of it vanishes.
    parts = additive_parts(divisors[0].args[0])
    slope = parts.of_x.terms.get(goal.normal(tree.X).ordered[0][0])
    origin = parts.constant * (-1 / (2 * slope) if slope else 0)
    function = goal.cancelled(goal.normal(tree.substitute(branch, {tree.Z: goal.write(origin)})))
    kernel = goal.factored(function + swapped(goal, function) - goal.normal(branch))
    if isinstance(formula, tree.Where):
        kernel = formula.with_children([kernel if c == branch else c for c in formula.children])
    separable = goal.by(distances.separable, function=function)
    return goal.added([separable, goal.by(distances.negated, goal.show("psd", kernel))])


def centred(goal: Goal) -> Lemma | None:
    """The increments of a CND function, plus a remainder with no terms like it."""
    mixed = additive_parts(goal.form).mixed
    if len(goal.form.terms) < 2:
        return None
    singles = [term(monomial, c) for monomial, c in mixed.ordered] if len(mixed.terms) > 1 else []
    for origin, domain, share in _origins(goal):
        for part in [mixed, *singles[:4]]:
            with goal.trying():
                distance = goal.write(part * -share)
                increments = distances.centred(distance, origin)
                rest = goal.form - goal.normal(increments)
                is_idle = rest == goal.form - part * share
                if is_idle or not _inseparable(rest) < _inseparable(mixed):
                    continue
                require_defined(goal.at, increments)
                lemmas = [goal.show("psd", rest)] if rest else []
                lemma = goal.by(distances.centre, goal.show("cnd", distance, domain), origin=origin)
                return goal.finish(goal.added([lemma, *lemmas]))
    return None


def symmetrised(goal: Goal) -> Lemma | None:
    """k(x, z) + k(x, o(z)) for a reflection o, and a k with the same values at (o(x), o(z))."""
    mixed = additive_parts(goal.form).mixed
    everywhere = Domain(dimension=goal.domain.dimension)
    terms = mixed.ordered if 2 <= len(mixed.terms) <= 4 else []
    for other, (monomial, c) in product(_reflections(goal), terms):
        with goal.trying():
            k = goal.write(term(monomial, c / 2))
            own = goal.normal(tree.add(k, *distances.at_second_points(k, other)))
            if len(_inseparable(own)) > 1 and not _inseparable(own) & _inseparable(mixed - own):
                lemma = goal.show(goal.kind, k, everywhere)
                return goal.finish(
                    goal.with_rest(goal.by(distances.symmetrise, lemma, other=other))
                )
    return None


def _reflections(goal: Goal) -> Iterator[Expr]:
    """-x, and in a few coordinates that are named, x with one negated or with two exchanged."""
    yield tree.negate(tree.X)
    dimension = goal.domain.dimension or 0
    is_named = any(isinstance(node, tree.Select) for node in tree.walk(goal.formula))
    entries = [tree.Select(tree.X, (i,)) for i in range(dimension * (is_named and dimension <= 3))]
    changes: list[dict[Expr, Expr]] = [{entry: tree.negate(entry)} for entry in entries]
    changes += [{a: b, b: a} for a, b in combinations(entries, 2)]
    yield from (tree.substitute(tree.Vector(tuple(entries)), change) for change in changes)


def _inseparable(poly: Poly) -> set[Poly]:
    return {multiplicative_parts(monomial).mixed for monomial in poly.terms} - {ONE}


def _origins(goal: Goal) -> Iterator[tuple[Expr, Domain, Fraction]]:
    """Each with a domain that holds it, and the share of the goal's terms that ψ(x, z) makes up."""
    dimension = goal.domain.dimension
    everywhere = Domain(dimension=dimension)
    for atom in mixed_atoms(goal.form):
        parts = additive_parts(atom.args[0])
        if dimension == 1 and parts.constant and len(parts.of_x.terms) == 1 and not parts.mixed:
            step = goal.write(parts.constant * (1 / parts.of_x.ordered[0][1]))
            yield tree.add(tree.X, step), everywhere, Fraction(1, 2)
    yield from ((origin, domain, Fraction(1)) for origin, domain in landmarks(goal))
    yield from ((other, everywhere, Fraction(1, 2)) for other in _reflections(goal))


def function_of_sum(goal: Goal) -> Lemma | None:
    """f(a(x) + a(z)) for a convex f such as t*log(t), with whatever separable terms go with it."""
    mixed = additive_parts(goal.form).mixed
    side = 1 if goal.kind == "psd" else -1
    t = Variable.fresh(goal, POSITIVE)
    for atom in mixed_atoms(mixed):
        with goal.trying():
            inner = atom.args[0]
            function = half_of_sum(goal, inner)
            profile = t.profile(goal.write(mixed * side), inner)
            try:
                limit = t.line.limit(t.normal(profile))
            except NotSmooth:
                continue
            lemma = goal.by(
                distances.superadditive, function=function, at_zero=limit, **t.arguments(profile)
            )
            lemma = lemma if side > 0 else goal.by(distances.negated, lemma)
            return goal.finish(goal.with_rest(lemma))
    return None
