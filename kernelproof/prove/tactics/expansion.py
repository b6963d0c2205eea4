"""Tactics on the normal form, where a disguise no longer matters."""

from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.domain import SIMPLEX
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure
from kernelproof.logic.symbolic.factoring import collect, is_constant
from kernelproof.logic.symbolic.identity import MAX_WRITTEN_OUT
from kernelproof.logic.symbolic.poly import HALF, ONE, E, term
from kernelproof.logic.symbolic.rearranged import summand
from kernelproof.prove.goal import Goal
from kernelproof.prove.separation import multiplicative_parts, swapped
from kernelproof.prove.squares import expansions, sum_of_squares
from kernelproof.prove.trees import quotient


def one_term(goal: Goal) -> Lemma | None:
    """A single product: c * f(x) * f(z) times factors that are kernels."""
    if not goal.form.inputs:
        return goal.by(closure.constant, value=goal.form)
    if len(goal.form.terms) > 1:
        return None
    parts = multiplicative_parts(*goal.form.ordered[0])
    if parts.of_z != swapped(goal, parts.of_x):
        return None
    if parts.mixed == ONE:
        return goal.scaled(goal.by(closure.features, map=parts.of_x), parts.constant)
    factors = [goal.write(term([factor])) for factor in parts.mixed.factors()]
    outer = [goal.write(part) for part in (parts.constant, parts.of_x, parts.of_z)]
    return goal.show("psd", quotient([*outer, *factors]))


def expanded(goal: Goal) -> Lemma | None:
    """A sum of mixed factors that are kernels, each times a finite expansion that is PSD."""
    if len(goal.form.terms) < 2:
        return None
    tables = expansions(goal, goal.form)
    squares = {mixed: sum_of_squares(goal, table) for mixed, table in tables.items()}
    lemmas = []
    for mixed, found in squares.items():
        for weight, feature in found:
            if mixed != ONE:
                lemma = goal.show("psd", mixed)
                if feature != ONE:
                    lemma = goal.by(closure.conformal, lemma, factor=feature)
                lemmas.append(goal.scaled(lemma, weight))
            elif feature == ONE:
                lemmas.append(goal.by(closure.constant, value=weight))
            else:
                lemmas.append(goal.scaled(goal.by(closure.features, map=feature), weight))
    return goal.added(lemmas) if lemmas else None


def factored(goal: Goal) -> Lemma | None:
    return goal.show(goal.kind, goal.factored(goal.form)) if len(goal.form.terms) > 1 else None


def shared_factor(goal: Goal) -> Lemma | None:
    """Take f(x) * f(z) out of an exponent, as in exp(-(x-z)^2) - exp(-x^2 - z^2)."""
    if len(goal.form.terms) < 2:
        return None
    split = [multiplicative_parts(monomial) for monomial, _ in goal.form.ordered]
    candidates = [parts for parts in split if parts.mixed == ONE] or split[:1]
    parts = candidates[0]
    if parts.of_x.atoms() != [E] or parts.of_z != swapped(goal, parts.of_x):
        return None
    rest = goal.show("psd", goal.form * (parts.of_x * parts.of_z) ** -1)
    return goal.by(closure.conformal, rest, factor=parts.of_x)


def less_the_mean(goal: Goal) -> Lemma | None:
    """dot(u, v) - sum(u)*sum(v)/n is an inner product of vectors less their means."""
    for atom in goal.form.atoms():
        weight = goal.form.terms.get(((atom, ONE),), 0)
        if atom.kind == "sum" and len(atom.inputs) == 2 and weight > 0:
            vector = goal.write(multiplicative_parts(*atom.args[0].ordered[0]).of_x)
            added = tree.Reduce("sum", (vector,))
            if vector.inputs and goal.normal(added).atom in goal.form.atoms():
                lemma = goal.by(
                    closure.features, map=tree.subtract(vector, tree.divide(added, tree.N))
                )
                return goal.with_rest(goal.scaled(lemma, ONE * weight))
    return None


def respelled(goal: Goal) -> Lemma | None:
    return goal.show(goal.kind, goal.form)


def as_one_sum(goal: Goal) -> Lemma | None:
    """Gather sums over coordinates: their terms may be a kernel together though not apart."""
    entry, rest = summand(goal.at, goal.form)
    if not entry.running:
        return None
    if goal.domain.dimension and goal.domain.shape != SIMPLEX:
        spread = Fraction(rest.constant_term, goal.domain.dimension)
        entry, rest = entry + spread, rest - rest.constant_term
    elif goal.domain.shape == SIMPLEX:
        spread_out = goal.normal(tree.add(tree.X, tree.Z)) * HALF * rest.constant_term
        entry, rest = entry + spread_out, rest - rest.constant_term
    # A factor that is no part of the running coordinate has to stay outside the sum.
    parts = collect(entry, lambda f: not term([f]).running and not is_constant(f))
    sums = [
        quotient([goal.write(term(outer)), tree.Reduce("sum", (goal.write(inner),))])
        for outer, inner in parts.items()
        if inner.running
    ]
    if len(sums) < len(parts):
        return None
    return goal.show(goal.kind, tree.add(*sums, *[goal.write(rest)] * bool(rest)))


def written_out(goal: Goal) -> Lemma | None:
    dimension = goal.domain.dimension
    if dimension is None or dimension > MAX_WRITTEN_OUT:
        return None
    explicit = in_coordinates(goal.formula, dimension)
    return None if explicit == goal.formula else goal.show(goal.kind, explicit)
