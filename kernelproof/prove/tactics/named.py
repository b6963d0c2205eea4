"""Tactics for the classical polynomials, remainders, and the special functions that have rules."""

from itertools import combinations

from kernelproof.formula import tree
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.interval import NONNEGATIVE, OPEN_UNIT
from kernelproof.formula.tree import Call, Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure, integrals, orthogonal, periodic
from kernelproof.logic.rules.rule import filled
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.factoring import common_factor
from kernelproof.logic.symbolic.normal import stated
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, Atom, Monomial, Poly, of, term, total
from kernelproof.logic.symbolic.powers import power
from kernelproof.prove.abstraction import Variable, square_root
from kernelproof.prove.embedding import embedding
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import (
    additive_parts,
    half_of_difference,
    half_of_sum,
    mixed_atoms,
)

_INDEXES = {"chebyshev": tree.ZERO, "legendre": filled("1/2")}


def typed_zonal(goal: Goal) -> Lemma | None:
    """Before the normal form writes out a polynomial of a given degree."""
    match goal.formula:
        case Call("legendre" | "chebyshev" | "gegenbauer" as name, args):
            return _zonal(goal, name, *args)
    return None


def _zonal(goal: Goal, name: str, degree: Expr, *rest: Expr) -> Lemma:
    index, cosine = _INDEXES.get(name, rest[0]), goal.normal(rest[-1])
    unit = filled("x/norm(x)")
    if cosine == goal.normal(tree.dot(tree.X, tree.Z)):
        map: Expr = tree.X
    elif cosine == goal.normal(tree.dot(unit, tree.swap_inputs(unit))):
        map = unit
    elif cosine.atom and cosine.atom.kind == "cos":
        map = filled(
            "[cos(a), sin(a)]", a=goal.write(half_of_difference(goal, cosine.atom.args[0]))
        )
    else:
        map = embedding(goal, cosine * -2)[1]
    return goal.by(orthogonal.zonal, map=map, degree=degree, index=index)


def less_sphere_mean(goal: Goal) -> Lemma | None:
    """c - f(dot(x,z)) on the sphere, where c may be as small as the mean of f."""
    parts = additive_parts(goal.form)
    if goal.domain != orthogonal.GLOBE or parts.of_x or parts.of_z:
        return None
    t, distance = Variable.fresh(goal, OPEN_UNIT), goal.write(-parts.mixed)
    profile = t.profile(distance, goal.normal(tree.dot(tree.X, tree.Z)))
    terms = t.line.terms(t.normal(profile))
    whole = total(_antiderivative(t.line, monomial) * c for monomial, c in terms.items())
    arguments = {"antiderivative": whole, "mean": parts.constant, **t.arguments(profile)}
    return goal.by(orthogonal.sphere_mean, goal.show("cnd", distance), **arguments)


def _antiderivative(line: Line, monomial: Monomial) -> Poly:
    """Of one function of a*t + b, or of a logarithm of the chord, which is a root of that."""
    if len(monomial) != 1:
        if monomial:
            raise Stuck
        return of(line.t)
    ((atom, exponent),) = monomial
    if atom.kind == "log" and exponent == ONE and line.coefficients(atom.args[0]) is None:
        return _by_parts(line, atom)
    whole: Poly | None
    if atom.kind == "e":
        inner, whole = exponent, term(monomial)
    elif atom.kind in FUNCTIONS:
        hint = FUNCTIONS[atom.kind].antiderivative if exponent == ONE else None
        inner, whole = atom.args[-1], hint and stated(line.at, atom.kind, atom.args, hint)
    else:
        inner, whole = of(atom), term([(atom, exponent + 1)]) * power(line.at, exponent + 1, -ONE)
    match line.coefficients(inner):
        case [_, slope] if whole is not None:
            return whole * power(line.at, slope, -ONE)
    raise Stuck


def _by_parts(line: Line, log: Atom) -> Poly:
    """Of log(c + s), where s^2 is linear in t. Integrating by s^2 leaves a polynomial."""
    c = line.terms(log.args[0]).get((), ZERO)
    s = log.args[0] - c
    match line.coefficients(s**2):
        case [_, slope]:
            return ((s**2 - c**2) * of(log) - s**2 * HALF + c * s) * power(line.at, slope, -ONE)
    raise Stuck


def named_factor(goal: Goal) -> Lemma | None:
    """A function that a rule concludes, times whatever else there is."""
    for atom in goal.form.atoms():
        if len(atom.inputs) == 2:
            with goal.trying():
                if lemma := _lemma_with(goal, atom):
                    return goal.finish(_times_rest(goal, lemma))
    return None


def _lemma_with(goal: Goal, atom: Atom) -> Lemma | None:
    match atom.kind, atom.args:
        case "legendre" | "chebyshev" | "gegenbauer", args:
            return _zonal(goal, atom.kind, *map(goal.write, args))
        case "bernoulli", (degree, gap):
            function = _function_of_gap(goal, gap)
            return goal.by(periodic.bernoulli, function=function, order=degree * HALF)
        case "hyp1f1" | "hyp2f1", (*numbers, argument):
            scale, inner = embedding(goal, -argument)
            rule = integrals.kummer if atom.kind == "hyp1f1" else integrals.gauss
            named = dict(zip("abc", numbers, strict=False))
            return goal.by(rule, map=inner, scale=power(goal.at, scale, HALF), **named)
        case "besseli", (order, argument) if not argument.inputs:
            lemma = goal.by(integrals.hartman_watson, goal.show("cnd", order**2), argument=argument)
            return goal.by(closure.rewrite, lemma, to=goal.write(of(atom)))
        case "bessely", (order, argument):
            return goal.by(integrals.nicholson, goal.show("cnd", argument), order=order)
    return None


def _times_rest(goal: Goal, lemma: Lemma) -> Lemma:
    (common, core), (own, own_core) = map(common_factor, (goal.form, goal.normal(lemma.formula)))
    ratio = core.ordered[0][1] / own_core.ordered[0][1]
    if core != own_core * ratio:
        raise Stuck
    rest = term(common, ratio) * term(own) ** -1
    return (
        goal.multiplied([lemma, goal.show("psd", rest)])
        if rest.inputs
        else goal.scaled(lemma, rest)
    )


def beta_function(goal: Goal) -> Lemma | None:
    """gamma(s)*gamma(t)/gamma(s + t), which is how the normal form writes beta."""
    gammas = {atom.args[0]: e for atom, e in goal.form.factors() if atom.kind == "gamma"}
    for s, t in combinations([u for u, exponent in gammas.items() if exponent == ONE], 2):
        if s + t in gammas and len((s + t).inputs) == 2:
            first, second = (half_of_sum(goal, u) if u.inputs else u * HALF for u in (s, t))
            return _times_rest(goal, goal.by(integrals.beta_of_sums, first=first, second=second))
    return None


def wrapped(goal: Goal) -> Lemma | None:
    """A function of mod(f(x) - f(z), p)."""
    remainders = [atom for atom in mixed_atoms(goal.form) if atom.kind == "mod"]
    if not remainders:
        return None
    (gap, period), t = remainders[0].args, Variable.fresh(goal, NONNEGATIVE)
    function, length = goal.write(_function_of_gap(goal, gap)), goal.write(period)
    spelled = [u for u in orthogonal.spellings_of_gap(function) if goal.normal(u) == gap]
    if not spelled:
        return None
    profile = t.profile(goal.formula, of(remainders[0]))
    premise = goal.show(goal.kind, orthogonal.unwound(profile, t.expr, length), orthogonal.ONE_TURN)
    arguments = {"function": function, "gap": spelled[0], "period": length}
    return goal.by(orthogonal.wrapped, premise, **arguments, **t.arguments(profile))


def arc_length(goal: Goal) -> Lemma | None:
    """min(d, p - d), for d = abs(f(x) - f(z))."""
    for atom in goal.form.atoms():
        if atom.kind == "min" and not (period := atom.args[0] + atom.args[1]).inputs:
            for gap in atom.args:
                with goal.trying():
                    function = _function_of_gap(goal, gap)
                    lemma = goal.by(orthogonal.arc_length, function=function, period=period)
                    return goal.finish(_times_rest(goal, lemma))
    return None


def _function_of_gap(goal: Goal, gap: Poly) -> Poly:
    """f, for f(x) - f(z) or its size."""
    if len(gap.terms) == 1:
        gap = square_root(goal, gap**2) or gap
    return half_of_difference(goal, gap)
