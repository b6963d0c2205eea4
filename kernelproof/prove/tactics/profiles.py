"""Tactics that see a formula as a function of one kernel, or of one CND function."""

from collections.abc import Iterator

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure, distances, mixtures, series as series_rules
from kernelproof.logic.rules.rule import Rule
from kernelproof.logic.symbolic.factoring import common_factor
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import ONE, of, term
from kernelproof.logic.symbolic.powers import logarithm, power
from kernelproof.logic.symbolic.signs import is_positive
from kernelproof.prove.abstraction import Variable, distance_variable, inner_expressions
from kernelproof.prove.goal import Goal
from kernelproof.prove.samples import looks_monotone
from kernelproof.prove.trees import opposite


def schoenberg(goal: Goal) -> Lemma | None:
    match goal.formula:
        case tree.Call("exp", (exponent,)):
            return goal.by(mixtures.schoenberg, goal.show("cnd", opposite(exponent)))
    return None


def constant_base(goal: Goal) -> Lemma | None:
    """c^u is exp(log(c)*u)."""
    match goal.formula:
        case tree.Call("^", (base, exponent)) if not base.inputs:
            if base == tree.E:
                return goal.show("psd", tree.call("exp", exponent))
            if is_positive(goal.at, goal.normal(base)):
                scaled = logarithm(goal.at, goal.normal(base)) * goal.normal(exponent)
                return goal.show("psd", tree.call("exp", goal.write(scaled)))
    return None


def series(goal: Goal) -> Lemma | None:
    return _first_profile(goal, series_rules.series, Variable.fresh(goal))


def completely_monotone(goal: Goal) -> Lemma | None:
    return _first_profile(goal, mixtures.completely_monotone, distance_variable(goal))


def bernstein(goal: Goal) -> Lemma | None:
    return _first_profile(goal, distances.bernstein, distance_variable(goal))


def _first_profile(goal: Goal, rule: Rule, t: Variable) -> Lemma | None:
    for lemma, profile in readings(goal, goal.formula, rule, t):
        with goal.trying():
            return goal.finish(goal.by(rule, lemma, **t.arguments(profile)))
    return None


def readings(goal: Goal, formula: Expr, rule: Rule, t: Variable) -> Iterator[tuple[Lemma, Expr]]:
    """Each inner expression that is what the rule's premise must be, with the profile around it."""
    for inner in inner_expressions(goal, formula):
        with goal.trying():
            profile = t.profile(formula, goal.normal(inner))
            coefficients = t.line.coefficients(t.normal(profile))
            if coefficients is not None and len(coefficients) <= 2:
                continue
            if rule.premises == ("psd",):
                yield goal.show("psd", inner), profile
            elif looks_monotone(
                profile,
                t.expr,
                goal.at.assumptions,
                goal.domain.dimension or 2,
                skipped=int(rule.concludes == "cnd"),
            ):
                yield goal.show("cnd", inner), profile


def of_cosine(goal: Goal) -> Lemma | None:
    """f(x) * f(z) times a series in the cosine of the angle between x and z."""
    if not any(atom.kind in ("acos", "asin") for atom in goal.form.walk()):
        return None
    t = Variable.fresh(goal)
    for inner in inner_expressions(goal, goal.formula):
        with goal.trying():
            form = rebuild(t.line.at, goal.form, t.solving(goal.normal(inner), t.form))
            common, _ = common_factor(form)
            outer = [factor for factor in common if len(term([factor]).inputs) == 1]
            profile = form * term(outer) ** -1
            if outer and not profile.inputs:
                lemma = goal.by(
                    series_rules.series, goal.show("psd", inner), **t.arguments(profile)
                )
                factor = term([factor for factor in outer if "x" in term([factor]).inputs])
                return goal.finish(goal.by(closure.conformal, lemma, factor=factor))
    return None


def dominated(goal: Goal) -> Lemma | None:
    """ψ^a - χ^a, as in bifractional Brownian motion."""
    if len(goal.form.terms) != 2:
        return None
    (high, c), (low, d) = sorted(goal.form.ordered, key=lambda item: -item[1])
    groups = [f for f in high if f[0].kind == "group" and len(f[0].inputs) == 2]
    if c != -d or len(groups) != 1:
        return None
    ((atom, exponent),) = groups
    scale = term([factor for factor in high if factor not in groups], c)
    inverse = power(goal.at, exponent, -ONE)
    smaller = power(goal.at, term(low, c) * power(goal.at, scale, -ONE), inverse)
    premises = goal.show("cnd", of(atom)), goal.show("cnd", smaller)
    t = distance_variable(goal)
    arguments = t.arguments(term([(t.line.t, exponent)]))
    gap = goal.show("psd", of(atom) - smaller)
    return goal.scaled(goal.by(mixtures.dominated, *premises, gap, **arguments), scale)
