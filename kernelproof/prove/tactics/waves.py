"""Tactics for functions of f(x) - f(z) whose spectrum is made of bands, or that are cut waves."""

from fractions import Fraction
from itertools import pairwise

from kernelproof.formula import tree
from kernelproof.formula.interval import is_infinite
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure, operators, periodic
from kernelproof.logic.rules.rule import diagonal
from kernelproof.logic.symbolic.factoring import collect, is_constant, primitive
from kernelproof.logic.symbolic.normal import apply, rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, Poly, constant, term
from kernelproof.logic.symbolic.powers import absolute, power
from kernelproof.logic.symbolic.signs import is_nonnegative, is_positive
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import half_of_difference
from kernelproof.prove.tactics.cases import zero_case


def bands(goal: Goal) -> Lemma | None:
    """c*sinc(a*d) has a flat spectrum of height c/a up to a, so a sum of them has one in steps."""
    heights: dict[Poly, Poly] = {}
    gaps = set()
    for monomial, weight in collect(goal.form, lambda factor: not is_constant(factor)).items():
        atom = term(monomial).atom
        if atom is None or atom.kind != "sinc":
            return None
        edge, gap = _as_multiple(goal, atom.args[0])
        heights[edge] = weight * power(goal.at, edge, -ONE)
        gaps.add(gap)
    if len(heights) < 2 or len(gaps) > 1:
        return None
    function = half_of_difference(goal, gaps.pop())
    edges = sorted(heights, key=lambda a: sum(is_nonnegative(goal.at, b - a) for b in heights))
    lemmas, height = [], ZERO
    for high, low in pairwise([*edges, ZERO]):
        if height := height + heights[high]:
            band = goal.by(periodic.band_pass, function=function, low=low, high=high)
            lemmas.append(goal.scaled(band, height))
    return goal.added(lemmas)


def cut_wave(goal: Goal) -> Lemma | None:
    """Read the frequency off the cosine, and the length off a place where the formula has cases."""
    atoms = [atom for atom in dict.fromkeys(goal.form.walk()) if len(atom.inputs) == 2]
    waves = [atom for atom in atoms if atom.kind == "cos"]
    cuts = [atom for atom in atoms if atom.kind in ("min", "max", "where")]
    if len(waves) != 1 or not cuts or not any(atom.kind == "sin" for atom in atoms):
        return None
    test = cuts[0].args[0] - (ZERO if cuts[0].kind == "where" else cuts[0].args[1])
    parts = collect(test, lambda factor: not is_constant(factor))
    offset = parts.pop((), ZERO)
    if len(parts) != 1 or not offset:
        return None
    ((monomial, slope),) = parts.items()
    size = term(monomial).atom
    if size is None or size.kind != "abs":
        return None
    scale = -slope * power(goal.at, offset, -ONE)
    function = half_of_difference(goal, size.args[0]) * scale
    frequency = _as_multiple(goal, waves[0].args[0])[0]
    if not set(waves[0].args[0].atoms()) & set(cuts):
        frequency *= power(goal.at, scale, -ONE)
    elif ONE not in cuts[0].args:
        frequency *= absolute(goal.at, offset)
    # At distance 0 the rule's function is 1 + s*sin(a)/a, and only the sign of s is left to try.
    at_zero = goal.normal(diagonal(goal.formula))
    for balance in (ONE, -ONE):
        with goal.trying():
            own = balance * apply(goal.at, "sin", [frequency]) * power(goal.at, frequency, -ONE) + 1
            arguments = {"function": function, "frequency": frequency, "balance": balance}
            lemma = goal.by(periodic.cut_wave, **arguments)
            return goal.finish(goal.scaled(lemma, at_zero * power(goal.at, own, -ONE)))
    return None


def dirichlet(goal: Goal) -> Lemma | None:
    """A power of sin(m*d)/sin(d), with its limit where that has no value."""
    form = goal.normal(zero_case(goal)[2])
    halved = {
        atom: ONE - apply(goal.at, "sin", [atom.args[0] * HALF]) ** 2 * 2
        for atom in form.walk()
        if atom.kind == "cos" and atom.inputs
    }
    form = rebuild(goal.at, form, halved) if halved else form
    waves = [factor for factor in form.factors() if not is_constant(factor)]
    match sorted(waves, key=lambda factor: factor[1].constant_term):
        case [(below, down), (above, up)] if below.kind == above.kind == "sin" and up == -down:
            lag = below.args[0]
            slow, fast = (
                next(iter(collect(u, lambda factor: not is_constant(factor)).values()))
                for u in (lag, above.args[0])
            )
            count = fast * power(goal.at, slow, -ONE)
            function = half_of_difference(goal, lag)
            side = 1 if is_nonnegative(goal.at, count) else -1
            lemma = goal.by(periodic.dirichlet, function=function, count=count * side, exponent=up)
            ratio = form * term([(below, up), (above, down)]) * side ** (up.whole or 0)
            return goal.scaled(lemma, ratio)
    return None


def shifted_triangle(goal: Goal) -> Lemma | None:
    """Terms -c*abs(x - p) - c*abs(z - p) come from the features u(x) + u(p) of a triangle wave k.

    Their kernel is k given its value at p, plus the one feature k(x, p) + k(p, p).
    """
    span = goal.domain.coordinates
    if goal.domain.dimension != 1 or is_infinite(span.high - span.low):
        return None
    x = goal.normal(tree.X)
    for monomial, c in goal.form.ordered:
        atom = term(monomial).atom
        if c < 0 and atom and atom.kind == "abs" and atom.inputs == {"x"}:
            (_, slope), *_ = (atom.args[0] - atom.args[0].constant_term).ordered
            if not (anchor := x - atom.args[0] * (1 / slope)).inputs:
                half = constant(Fraction(span.high - span.low) / 2)
                k = goal.by(periodic.triangle_wave, function=tree.X, width=half * 2)
                given = goal.by(operators.condition, k, point=anchor, weight=half**-1)
                feature = goal.by(closure.features, map=half * 2 - absolute(goal.at, x - anchor))
                both = goal.added([given, goal.scaled(feature, half**-1)])
                return goal.with_rest(goal.scaled(both, constant(-c * abs(slope))))
    return None


def _as_multiple(goal: Goal, value: Poly) -> tuple[Poly, Poly]:
    """(c, u) for a positive constant c, with value = c*u or -c*u."""
    groups = collect(value, lambda factor: not is_constant(factor))
    factor = next(iter(groups.values()))
    core = primitive(value * power(goal.at, factor, -ONE))[1]
    multiple = absolute(goal.at, factor * (1 / core.terms.get(next(iter(groups)), Fraction(1))))
    if not is_positive(goal.at, multiple):
        raise Stuck
    return multiple, core
