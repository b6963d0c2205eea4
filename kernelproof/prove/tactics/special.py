"""Tactics for particular functions: waves, gcd, the gamma function and symmetric polynomials."""

import math
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.domain import SPHERE
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import mixtures, overlaps, periodic, series
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.identity import as_single_angles, by_definitions
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import ONE, Atom, Poly
from kernelproof.prove.abstraction import Variable
from kernelproof.prove.goal import Goal
from kernelproof.prove.separation import (
    half_of_difference,
    half_of_sum,
    mixed_atoms,
    separated_angles,
)


def lone_function(goal: Goal) -> Lemma | None:
    match goal.form.ordered:
        case [(((atom, exponent),), 1)] if atom.kind == "cos" and exponent == ONE:
            return goal.by(periodic.cosine, function=half_of_difference(goal, atom.args[0]))
        case [(((atom, exponent),), 1)] if atom.kind == "gcd":
            function = min(atom.args, key=lambda arg: "z" in arg.inputs)
            return goal.by(overlaps.common_divisors, function=function, exponent=exponent)
        case [(((atom, exponent),), 1)] if atom.kind == "log" and exponent == ONE:
            if (inner := atom.args[0].atom) and inner.kind == "gcd":
                function = min(inner.args, key=lambda arg: "z" in arg.inputs)
                return goal.by(overlaps.common_prime_powers, function=function)
        case [(((atom, exponent),), 1)] if atom.kind == "gamma":
            function = half_of_sum(goal, atom.args[0])
            return goal.by(mixtures.gamma_of_sum, function=function, exponent=exponent)
        case [((first, second), 1)] if first[0].kind == second[0].kind == "gamma":
            top, bottom = (f[0].args[0] for f in sorted((first, second), key=lambda f: f[1] != ONE))
            function = half_of_sum(goal, top)
            return goal.by(mixtures.beta_of_sum, function=function, shift=bottom - top)
    return None


def single_angles(goal: Goal) -> Lemma | None:
    """sin(u)^2 is (1 - cos(2u))/2, and so on. Waves of one point are better left as features."""
    if any(atom.kind in ("sin", "cos") and len(atom.inputs) == 1 for atom in goal.form.atoms()):
        return None
    return _respelled(goal, as_single_angles(goal.at, goal.form))


def separate_angles(goal: Goal) -> Lemma | None:
    """The addition formulas turn sin and cos of f(x) + g(z) into a finite expansion."""
    return _respelled(goal, separated_angles(goal, goal.form))


def defined_functions(goal: Goal) -> Lemma | None:
    return _respelled(goal, by_definitions(goal.at, goal.form))


def on_bits(goal: Goal) -> Lemma | None:
    """A function of two bits is determined by its four values, and so is a polynomial."""
    bits = [atom for atom in dict.fromkeys(goal.form.walk()) if atom.kind == "bit"]
    if goal.domain.dimension != 1 or not bits:
        return None
    form = goal.form
    for bit in bits:
        low, high = (rebuild(goal.at, form, {bit: value}) for value in (forms.ZERO, ONE))
        form = low + (high - low) * forms.of(bit)
    return _respelled(goal, form)


def _respelled(goal: Goal, form: Poly) -> Lemma | None:
    return None if form == goal.form else goal.show(goal.kind, form)


def anova(goal: Goal) -> Lemma | None:
    """The highest sum of powers of k tells how much of its ANOVA kernel is in the formula."""
    sums = [atom for atom in mixed_atoms(goal.form) if atom.kind == "sum"]
    for base in sums:
        for degree in range(8, 1, -1):
            highest = forms.of(Atom("sum", base.label, (base.args[0] ** degree,)))
            if highest.atom == base:  # on bits every power is the same
                weight = _weight(goal.form, highest**degree) * math.factorial(degree)
            else:
                weight = _weight(goal.form, highest) * degree * (-1) ** (degree - 1)
            if weight > 0:
                entry = goal.write(base.args[0])
                k = goal.show("psd", entry, goal.domain.coordinate())
                lemma = goal.by(overlaps.anova, k, degree=tree.number(degree))
                return goal.with_rest(goal.scaled(lemma, ONE * weight))
    return None


def _weight(form: Poly, part: Poly) -> Fraction:
    return form.terms.get(part.ordered[0][0], Fraction(0))


def gegenbauer(goal: Goal) -> Lemma | None:
    """Expand a polynomial in dot(x, z) on a sphere, from its highest degree down."""
    dimension = goal.domain.dimension
    if goal.domain.shape != SPHERE or not dimension or dimension < 2:
        return None
    t = Variable.fresh(goal)
    profile = t.normal(t.profile(goal.formula, goal.normal(tree.dot(tree.X, tree.Z))))
    lemmas = []
    while profile and (coefficients := t.line.coefficients(profile)):
        degree = len(coefficients) - 1
        own = series.gegenbauer_coefficients(degree, dimension)
        weight = coefficients[-1] * (1 / own[-1])
        lemmas.append(goal.scaled(goal.by(series.gegenbauer, degree=tree.number(degree)), weight))
        profile -= weight * forms.total(t.form**k * c for k, c in enumerate(own))
    return goal.added(lemmas) if lemmas else None
