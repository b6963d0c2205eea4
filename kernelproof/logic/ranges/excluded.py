"""The values that a condition on one name rules out, when the name does not stand alone in it."""

import math
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from kernelproof.budget import Budget
from kernelproof.errors import EvidenceError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.comparison import Comparison, symbol_named, without_bars
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import REALS, Interval, is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context, Guard, Signs
from kernelproof.logic.defined import require_defined
from kernelproof.logic.rules.rule import need, weighted
from kernelproof.logic.symbolic.calculus import Line
from kernelproof.logic.symbolic.factoring import common_factor, factorise
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import context_of, normal, rebuild
from kernelproof.logic.symbolic.poly import PI, Atom, Poly, TooLarge, constant, of, symbol
from kernelproof.logic.symbolic.signs import signs


def is_plain(comparison: Comparison, name: str) -> bool:
    """Whether it says just what its bounds on the name do."""
    return all(
        any(
            name not in Comparison(other, "==", other).names
            for _, other in plain.sides_facing(name)
        )
        for plain in without_bars(comparison)
    )


def outside(gap: Interval) -> list[tuple[Signs, Expr]]:
    """A bound for the values below it, and one for those above."""
    sides = (gap.low, "<", gap.low_open), (gap.high, ">", gap.high_open)
    return [
        (tree.RELATIONS[relation + "=" * is_open], tree.number(Fraction(end)))
        for end, relation, is_open in sides
        if not is_infinite(end)
    ]


def excluded_by(comparison: Comparison, name: str) -> list[Interval]:
    """Intervals with rational ends, on each of which the comparison is shown to fail."""
    at, variable = context_of(Domain(), Assumptions(), Budget()), symbol(name)
    allowed, found = tree.RELATIONS[comparison.relation], []
    try:
        require_defined(at, comparison.gap)
        gap = normal(at, comparison.gap)
        roots = sorted(_roots(at, gap, variable))
        for root in roots:
            if not signs(at, rebuild(at, gap, {variable: constant(root)})) & allowed:
                found.append(Interval.point(root))
        ends: list[Fraction | float] = [-math.inf, *roots, math.inf]
        for low, high in pairwise(ends):
            between = Interval(low, high, True, True)
            inside = at.given(Guard(of(variable), between))
            if not signs(inside, rebuild(inside, gap)) & allowed:
                found.append(between)
    except (EvidenceError, TooLarge):
        return []
    return found


def zeros_of(at: Context, gap: Expr, name: str) -> list[Expr]:
    """Values of the name, as formulas in the others, at which `gap` is shown to be 0."""
    variable, found = symbol(name), []
    with suppress(EvidenceError, TooLarge):
        form = normal(at, gap)
        for factor, _ in factorise(common_factor(form)[1], fully=True)[1]:
            for root in _solved(Line(at, variable, REALS).coefficients(factor) or []):
                require_defined(at, root)
                if is_zero(at, rebuild(at, form, {variable: normal(at, root)})):
                    found.append(root)
    return found


def _solved(coefficients: list[Poly]) -> list[Expr]:
    """Candidates for the roots of a linear factor, or of a quadratic with rational coefficients."""
    match coefficients, [each.value for each in coefficients]:
        case [start, _], [_, Fraction() as slope]:
            terms = (start * (-1 / slope)).ordered
            powers = [[(_named(atom), e.whole or 0) for atom, e in m] for m, _ in terms]
            return [tree.add(*(weighted(c, *p) for (_, c), p in zip(terms, powers, strict=True)))]
        case _, [Fraction() as c, Fraction() as b, Fraction() as a] if b * b > 4 * a * c:
            middle = -b / (2 * a)
            root = tree.call("sqrt", tree.number(middle**2 - c / a))
            centre = [tree.number(middle)] * bool(middle)
            return [tree.add(*centre, side) for side in (tree.negate(root), root)]
    return []


def _named(atom: Atom) -> Expr:
    need(atom == PI or atom.kind == "symbol", "a root is a polynomial in the other names")
    return tree.PI if atom == PI else symbol_named(atom.label)


def _roots(at: Context, gap: Poly, variable: Atom) -> set[Fraction]:
    """Only candidates for the ends: those of its linear factors, with bars read either way."""
    for atom in gap.walk(into_reductions=False):
        if atom.kind == "abs":
            sides = (rebuild(at, gap, {atom: atom.args[0] * side}) for side in (1, -1))
            return {root for side in sides for root in _roots(at, side, variable)}
    common, rest = common_factor(gap)
    roots = {Fraction(0)} if common else set()
    for factor, _ in factorise(rest, fully=True)[1]:
        slope = factor.terms.get(of(variable).ordered[0][0])
        if slope and (start := (factor - of(variable) * slope).value) is not None:
            roots.add(-start / slope)
    return roots
