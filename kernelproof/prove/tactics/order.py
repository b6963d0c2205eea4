"""Tactics for kernels that depend on which of the two points is the smaller."""

from collections.abc import Iterator
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.interval import is_infinite
from kernelproof.logic.checker import Lemma
from kernelproof.logic.defined import bounds
from kernelproof.logic.rules import overlaps, periodic
from kernelproof.logic.rules.rule import at_z, diagonal
from kernelproof.logic.symbolic.factoring import common_factor, factorise
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, Poly, product
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import enclosure, is_nonnegative
from kernelproof.prove.abstraction import Variable
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import (
    additive_parts,
    half_of_difference,
    mixed_atoms,
    multiplicative_parts,
    swapped,
)


def extreme_of_diagonal(goal: Goal) -> Lemma | None:
    """However it is spelled, min(f(x), f(z)) has f on its diagonal, and so has the maximum."""
    if not any(_keys(goal)):
        return None
    match goal.formula:
        case tree.Call("min" | "max", (a, b)) if tree.swap_inputs(a) == b and len(a.inputs) == 1:
            function = a if "x" in a.inputs else b
        case _:
            function = goal.write(goal.normal(diagonal(goal.formula)))
    pair = function, at_z(function)
    if goal.kind == "psd":
        if same_function(goal.at, goal.formula, tree.call("min", *pair)):
            return goal.by(overlaps.minimum, function=function)
    elif same_function(goal.at, goal.formula, tree.call("max", *pair)):
        gap = tree.call("abs", tree.subtract(*pair))
        return goal.show("cnd", tree.divide(tree.add(*pair, gap), tree.TWO))
    return None


def _keys(goal: Goal) -> Iterator[Poly]:
    """The functions u whose values at x and z the formula compares."""
    for atom in mixed_atoms(goal.form):
        if atom.kind in ("min", "max", "abs", "where"):
            test = atom.args[0] - atom.args[1] if atom.kind in ("min", "max") else atom.args[0]
            for factor in (test, *(base for base, _ in factorise(common_factor(test)[1], True)[1])):
                with goal.trying():
                    key = half_of_difference(goal, factor)
                    yield -key if is_nonnegative(goal.at, -key) or key.ordered[0][1] < 0 else key


def where_x_is_smaller(goal: Goal, key: Poly, form: Poly) -> Poly:
    return rebuild(goal.at.given_signs(key - swapped(goal, key), frozenset([-1])), form)


def markov(goal: Goal) -> Lemma | None:
    """p(min) * q(max): where x is the smaller, the formula is a product p(x) * q(z)."""
    for key in dict.fromkeys(_keys(goal)):
        with goal.trying():
            sides = _separated(where_x_is_smaller(goal, key, goal.form))
            if sides is None:
                continue
            t = Variable.fresh(goal, bounds(goal.at, goal.write(key)))
            p, q = (
                rebuild(t.line.at, side, t.solving(key, t.form))
                for side in (sides[0], swapped(goal, sides[1]))
            )
            if t.line.is_nonnegative(-q):
                p, q = -p, -q
            lemma = goal.by(overlaps.markov, key=key, rising=p, falling=q, variable=t.expr)
            return goal.finish(lemma)
    return None


def _separated(form: Poly) -> tuple[Poly, Poly] | None:
    """(p, q) with form = p(x) * q(z), by the rank-one pattern of its terms."""
    if not form:
        return None
    split = [multiplicative_parts(monomial, c) for monomial, c in form.ordered]
    if any(parts.mixed != ONE for parts in split):
        return None
    first = split[0]
    p = q = form * 0
    for parts in split:
        p += parts.constant * parts.of_x * int(parts.of_z == first.of_z)
        q += parts.constant * parts.of_z * int(parts.of_x == first.of_x)
    if p * q == form * first.constant:
        return p * first.constant**-1, q
    common, rest = common_factor(form)
    scale, factors = factorise(rest, fully=True)
    outer = multiplicative_parts(common, scale)
    if any(len(base.inputs) == 2 for base, _ in factors):
        return None
    of_z = product(base**k for base, k in factors if "z" in base.inputs)
    others = product(base**k for base, k in factors if "z" not in base.inputs)
    return outer.constant * outer.of_x * others, outer.of_z * of_z


def by_jump(goal: Goal) -> Lemma | None:
    """Match the jump across x = z with kernels of a family. What remains is a polynomial."""
    for key in dict.fromkeys(_keys(goal)):
        for family in (_spline, _triangle_wave, _bernoulli):
            with goal.trying():
                lemmas, rest = [], goal.form
                while jump := _jump(goal, key, rest):
                    lemma = family(goal, key, len(jump) // 2 - 1)
                    own = goal.normal(lemma.formula)
                    if not (own_jump := _jump(goal, key, own)):
                        raise Stuck
                    weight = jump[-1] * power(goal.at, own_jump[-1], -ONE)
                    lemmas.append(goal.scaled(lemma, weight))
                    rest -= own * weight
                rest = where_x_is_smaller(goal, key, rest)
                if lemmas:
                    return goal.finish(
                        goal.added([*lemmas, *([goal.show("psd", rest)] if rest else [])])
                    )
    return None


def _jump(goal: Goal, key: Poly, form: Poly) -> list[Poly]:
    """The coefficients of an odd polynomial in the gap between the keys, or none if it is 0."""
    below, t = where_x_is_smaller(goal, key, form), Variable.fresh(goal)
    gap = t.solving(key - swapped(goal, key), t.form)
    jump = rebuild(t.line.at, below - swapped(goal, below), gap)
    coefficients = t.line.coefficients(jump)
    if jump and (jump.inputs or not coefficients or len(coefficients) % 2):
        raise Stuck
    return coefficients if jump and coefficients else []


def _spline(goal: Goal, key: Poly, degree: int) -> Lemma:
    return goal.by(overlaps.spline, function=key, degree=tree.number(degree))


def _triangle_wave(goal: Goal, key: Poly, degree: int) -> Lemma:
    if degree:
        raise Stuck
    return goal.by(periodic.triangle_wave, function=key, width=tree.number(_width(goal, key)))


def _bernoulli(goal: Goal, key: Poly, degree: int) -> Lemma:
    scaled = key * (1 / _width(goal, key))
    return goal.by(periodic.bernoulli, function=scaled, order=tree.number(degree + 1))


def _width(goal: Goal, key: Poly) -> Fraction:
    span = enclosure(goal.at, key)
    if is_infinite(span.low) or is_infinite(span.high) or span.low >= span.high:
        raise Stuck
    return Fraction(span.high - span.low)


def without_extremes(goal: Goal) -> Lemma | None:
    """min(a, b) and max(a, b) are (a + b -+ abs(a - b))/2."""
    extremes = [atom for atom in mixed_atoms(goal.form) if atom.kind in ("min", "max")]
    replacements = {}
    for atom in extremes:
        a, b = atom.args
        if len((a - b).terms) == 1 or not additive_parts(a - b).mixed:
            gap = goal.normal(tree.call("abs", goal.write(a - b)))
            replacements[atom] = (a + b + gap * (1 if atom.kind == "max" else -1)) * HALF
    return goal.show(goal.kind, rebuild(goal.at, goal.form, replacements)) if replacements else None
