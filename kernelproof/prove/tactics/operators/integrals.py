"""Covariances of integrated processes on an interval: differentiate, and prove what is left."""

from dataclasses import replace
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.domain import BOX
from kernelproof.formula.interval import is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.defined import require_defined
from kernelproof.logic.rules import closure, distances, operators, projections
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.partials import partial
from kernelproof.logic.symbolic.poly import ONE, ZERO, Poly
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import is_positive
from kernelproof.prove.abstraction import Variable
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.landmarks import landmarks
from kernelproof.prove.separation import additive_parts, swapped
from kernelproof.prove.squares import expansions
from kernelproof.prove.tactics.order import where_x_is_smaller

_MAX_DEPTH = 8  # an exponential could be differentiated for ever


def of_integral(goal: Goal) -> Lemma | None:
    """A process is its value at a point, times a function, plus a part that starts there from 0."""
    below = _below(goal)
    for origin, domain in landmarks(goal):
        with goal.trying():
            wide = replace(goal, domain=domain)
            require_defined(wide.at, goal.formula)
            edge, _, corner = map(goal.normal, distances.at_second_points(goal.formula, origin))
            if is_zero(goal.at, edge):
                lemmas, rest = [], below
            elif is_positive(goal.at, corner):
                weight = power(goal.at, corner, -ONE)
                lemmas = [goal.scaled(goal.by(closure.features, map=edge), weight)]
                rest = below - edge * swapped(goal, edge) * weight
            else:
                continue
            increments = goal.by(distances.centre, _integrated(wide, rest), origin=origin)
            return goal.finish(goal.added([increments, *lemmas]))
    return None


def variogram_of_integral(goal: Goal) -> Lemma | None:
    return goal.with_rest(_integrated(goal, -_below(goal)))


def _below(goal: Goal) -> Poly:
    """The goal where x is the smaller."""
    is_interval = goal.domain.dimension == 1 and goal.domain.shape == BOX and goal.domain.is_solid
    if not is_interval or goal.depth > _MAX_DEPTH or len(goal.form.terms) < 2:
        raise Stuck
    return where_x_is_smaller(goal, goal.normal(tree.X), goal.form)


def _integrated(goal: Goal, below: Poly) -> Lemma:
    """That minus the symmetric function is CND, up to terms f(x) + f(z)."""
    with goal.trying():
        return _projected(goal, below)
    try:
        slope = partial(goal.at, partial(goal.at, below, "x", 0), "z", 0)
    except NotSmooth:
        raise Stuck from None
    if len(slope.terms) > len(below.terms):
        raise Stuck
    k = goal.show("psd", _symmetric(goal, slope))
    return goal.by(operators.integral, k, below=below)


def _projected(goal: Goal, below: Poly) -> Lemma:
    """For a multiple of min(x, z) plus a finite expansion in piecewise polynomials."""
    span, x = goal.domain.coordinates, goal.normal(tree.X)
    jump = goal.cancelled((below - swapped(goal, below)) * (x - swapped(goal, x)) ** -1)
    tables = expansions(goal, additive_parts(below).mixed)
    is_bounded = not (is_infinite(span.low) or is_infinite(span.high))
    if not is_bounded or jump.inputs or set(tables) != {ONE} or not is_positive(goal.at, jump):
        raise Stuck
    table, t = tables[ONE], Variable.fresh(goal)
    weights = [[table.get(f, {}).get(g, ZERO) for g in table] for f in table]
    scale = -power(goal.at, jump, -ONE)
    rows = [tree.Vector(tuple(goal.write(weight * scale) for weight in row)) for row in weights]
    listed = tree.substitute(tree.Vector(tuple(map(goal.write, table))), {tree.X: t.expr})
    named = (goal.normal(point).value for point, _ in landmarks(goal))
    knots = {
        Fraction(span.low),
        Fraction(span.high),
        *(v for v in named if v is not None and v in span),
    }
    lemma = goal.by(
        projections.projection,
        product=tree.MatVec(tuple(rows), listed),
        knots=tree.Vector(tuple(map(tree.number, sorted(knots)))),
        variable=t.expr,
    )
    return goal.scaled(lemma, jump)


def _symmetric(goal: Goal, below: Poly) -> Expr:
    """The symmetric function that is this where x is the smaller."""
    if is_zero(goal.at, below - swapped(goal, below)):
        return goal.write(below)
    written, t = goal.write(below), Variable.fresh(goal)
    profile = t.normal(tree.substitute(written, {tree.Z: tree.add(tree.X, t.expr)}))
    if profile.inputs:
        mirrored = swapped(goal, below).terms
        even = Poly({m: c for m, c in below.terms.items() if mirrored.get(m) == c})
        return goal.write(even + goal.normal(operators.in_order(goal.write(below - even))))
    gap = tree.call("abs", tree.subtract(tree.X, tree.Z))
    return tree.substitute(goal.write(profile), {t.expr: gap})
