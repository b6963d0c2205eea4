"""Tactics for a distance that is divided by a width: Gibbs, Paciorek, Gneiting, Cressie-Huang."""

from collections.abc import Iterator

from kernelproof.formula import tree
from kernelproof.formula.interval import POSITIVE
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.context import Guard
from kernelproof.logic.rules import inputs, mixtures, widths
from kernelproof.logic.rules.rule import filled, need_coordinates, scaled_distance
from kernelproof.logic.symbolic.factoring import common_factor
from kernelproof.logic.symbolic.identity import with_roots_split
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, E, Poly, of, symbol, term
from kernelproof.logic.symbolic.powers import power
from kernelproof.prove.abstraction import Variable, distance_variable
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.tactics.mixtures.outline import RADIUS, Outline, outlines
from kernelproof.prove.trees import opposite, quotient, typed_factors, typed_terms


def varying_width(goal: Goal) -> Lemma | None:
    """f(squared distance/ψ), with the power of ψ that it needs taken from the other factors."""
    if not _is_product(goal.formula) or not _has_width(goal.formula):
        return None
    for outline in outlines(goal, goal.formula):
        with goal.trying():
            outlined = outline.of(goal.formula)
            form = outline.branch(outlined, at_zero=False)
            for width in dict.fromkeys(_squared_widths(outline, form)):
                with goal.trying():
                    weight, profile = _separated(outline, form, width)
                    if any(isinstance(node, tree.Where) for node in tree.walk(outlined)):
                        height = outline.branch(outlined, at_zero=True) * weight**-1
                        return goal.finish(_completed(outline, weight, profile, width, height))
                    with goal.trying():
                        return goal.finish(_cauchy(outline, weight, profile, width))
                    return goal.finish(_gneiting(outline, weight, profile, width))
    return None


def _is_product(formula: Expr) -> bool:
    """The power of ψ has to be a factor beside the profile, if only inside a power or a choice."""
    match formula:
        case tree.Where() | tree.Call("*" | "/" | "^" | "sqrt"):
            return True
    return False


def _has_width(formula: Expr) -> bool:
    """Whether it has two sums of both points, and may divide by one. Every goal is asked."""
    sums, divides, seen, pending = 0, False, set(), [formula]
    while pending and not (divides and sums > 1):
        node = pending.pop()
        if len(node.inputs) == 2 and node not in seen:
            seen.add(node)
            pending += node.children
            match node:
                case tree.Call("+"):
                    sums += 1
                case tree.Call("/", (_, divisor)):
                    divides |= len(divisor.inputs) == 2
                case tree.Call("^", (base, exponent)) if not isinstance(exponent, tree.Number):
                    divides |= len(base.inputs) == 2
    return divides and sums > 1


def _squared_widths(outline: Outline, form: Poly) -> Iterator[Poly]:
    """Each ψ such that an exponent, an argument or a ratio of two terms is a power of r^2/ψ."""
    insides = [e for _, e in form.factors()] + [arg for atom in form.walk() for arg in atom.args]
    for inside in insides:
        monomials = [term(monomial) for monomial, _ in inside.ordered]
        free = [each for each in monomials if not each.has(RADIUS)] or [ONE]
        for each in monomials:
            factors = dict((each * free[0] ** -1).factors())
            if degree := factors.pop(RADIUS, None):
                parts = term(f for f in factors.items() if outline.has_parts(of(f[0])))
                if parts != ONE:
                    yield power(outline.at, parts, power(outline.at, degree, -ONE) * -2)


def _separated(outline: Outline, form: Poly, width: Poly) -> tuple[Poly, Poly]:
    """(w, f) such that the form is w*f(r^2/ψ), where the profile f has the goal's variable."""
    t = distance_variable(outline.goal)
    at = outline.at.given(Guard(t.form, POSITIVE))
    scaled = rebuild(at, form, {RADIUS: power(at, t.form * width, HALF)})
    common, _ = common_factor(scaled)
    fixed = [(atom, t.line.terms(e).get((), ZERO)) for atom, e in common]
    weight = term(factor for factor in fixed if not t.line.varies(factor))
    profile = scaled * weight**-1
    if profile.inputs or outline.has_parts(profile):
        raise Stuck
    return weight, profile


def times(goal: Goal, lemma: Lemma, factor: Expr) -> Lemma:
    if factor.inputs:
        return goal.multiplied([lemma, goal.show("psd", factor)])
    return goal.scaled(lemma, factor)


def _dimension(outline: Outline) -> Poly:
    return outline.goal.normal(need_coordinates(outline.goal.at, outline.map))


def _gneiting(outline: Outline, weight: Poly, profile: Poly, width: Poly) -> Lemma:
    goal, t = outline.goal, distance_variable(outline.goal)
    premise = goal.show("cnd", outline.restored(width))
    lemma = goal.by(mixtures.varying_width, premise, map=outline.map, **t.arguments(profile))
    rest = weight * power(outline.at, width, _dimension(outline) * HALF)
    return times(goal, lemma, outline.restored(rest))


def _completed(outline: Outline, weight: Poly, profile: Poly, width: Poly, height: Poly) -> Lemma:
    goal, t = outline.goal, distance_variable(outline.goal)
    rate = _fresh_rate(goal)
    constant = term(f for f in weight.factors() if not outline.restored(term([f])).inputs)
    weight, profile, height = weight * constant**-1, profile * constant, height * constant
    gaussian = term([(E, -(of(symbol(rate.name)) ** 2) * t.form)])
    distance = scaled_distance(goal.at, outline.map, tree.ONE)
    return goal.by(
        widths.completed_mixture,
        _gneiting(outline, weight, gaussian, width),
        weight=outline.restored(weight),
        square=filled("r^2/w", r=distance, w=outline.restored(width)),
        rate=rate,
        at_zero=height,
        **t.arguments(profile),
    )


def _cauchy(outline: Outline, weight: Poly, profile: Poly, width: Poly) -> Lemma:
    """(a + b*r^2/ψ^2)^-v, where ψ is CND though its square need not be."""
    goal, t = outline.goal, distance_variable(outline.goal)
    match profile.ordered:
        case [(((atom, exponent),), c)] if len(line := t.line.coefficients(of(atom)) or []) == 2:
            if goal.may_be("cnd", outline.restored(width)):
                with goal.trying():
                    return goal.finish(_gneiting(outline, weight, profile, width))
            root, order = power(outline.at, width, HALF), -exponent
            premise = goal.show("cnd", outline.restored(root))
            scale = power(goal.at, line[1] * power(goal.at, line[0], -ONE), HALF)
            m = order - _dimension(outline) * HALF
            for p in (m + HALF, m * 2, ZERO):
                with goal.trying():
                    numbers = {"scale": scale, "order": order, "exponent": p}
                    lemma = goal.by(widths.cressie_huang, premise, map=outline.map, **numbers)
                    size = power(goal.at, line[0], exponent) * c
                    rest = weight * size * power(outline.at, root, order * 2 - p)
                    return times(goal, lemma, outline.restored(rest))
    raise Stuck


def width_for_each_axis(goal: Goal) -> Lemma | None:
    """w*f(Q), where Q adds up several squared distances, each over a width of its own."""
    if not _is_product(goal.formula) or not _has_width(goal.formula):
        return None
    for square in tree.walk(goal.formula):
        is_sum = isinstance(square, tree.Reduce) and square.name == "sum"
        terms = square.children if is_sum else typed_terms(square)
        if square == goal.formula or len(terms) < 2 - is_sum or not all(map(_has_width, terms)):
            continue
        t, rate = distance_variable(goal), _fresh_rate(goal)
        side = -1 if typed_factors(terms[0])[0] < 0 else 1
        value = t.expr if side > 0 else tree.negate(t.expr)
        sign, top, bottom = typed_factors(tree.substitute(goal.formula, {square: value}))
        weight = quotient(*([f for f in part if f.inputs] for part in (top, bottom)))
        profile = quotient(*([f for f in part if not f.inputs] for part in (top, bottom)))
        if sign > 0 and t.expr not in tree.walk(weight):
            with goal.trying():
                terms = [each if side > 0 else opposite(each) for each in terms]
                family = (_by_coordinate if is_sum else _by_axis)(goal, weight, terms, rate)
                square = tree.Reduce("sum", tuple(terms)) if is_sum else tree.add(*terms)
                arguments = {"weight": weight, "square": square, **t.arguments(profile)}
                return goal.finish(goal.by(widths.scale_mixture, family, rate=rate, **arguments))
    return None


def _by_axis(goal: Goal, weight: Expr, squares: list[Expr], rate: Expr) -> Lemma:
    lemmas = [_one_gaussian(goal, square, rate) for square in squares]
    volume = tree.substitute(tree.multiply(*(lemma.formula for lemma in lemmas)), {rate: tree.ZERO})
    rest = goal.cancelled(with_roots_split(goal.at, goal.normal(tree.divide(weight, volume))))
    return times(goal, goal.multiplied(lemmas), goal.write(rest))


def _one_gaussian(goal: Goal, square: Expr, rate: Expr) -> Lemma:
    for outline in outlines(goal, square):
        with goal.trying():
            form = outline.normal(outline.of(widths.gaussians(tree.ONE, square, rate)))
            for width in _squared_widths(outline, form):
                volume = power(outline.at, width, _dimension(outline) * -HALF)
                return _gneiting(outline, volume, _separated(outline, form, width)[1], width)
    raise Stuck


def _by_coordinate(goal: Goal, weight: Expr, squares: list[Expr], rate: Expr) -> Lemma:
    def entry(node: Expr) -> Expr:
        return node.children[0] if isinstance(node, tree.Reduce) and node.name == "prod" else node

    single = widths.gaussians(tree.rewrite(weight, entry), squares[0], rate)
    if not inputs.acts_per_coordinate(single):
        raise Stuck
    return goal.by(inputs.coordinate_product, goal.show("psd", single, goal.domain.coordinate()))


def _fresh_rate(goal: Goal) -> tree.Param:
    return Variable.fresh(goal, letter="s").expr
