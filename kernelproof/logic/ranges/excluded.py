"""The values that a condition on one name rules out, when the name does not stand alone in it."""

import math
from fractions import Fraction
from itertools import pairwise

from kernelproof.budget import Budget
from kernelproof.errors import EvidenceError
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.comparison import Comparison
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import Interval
from kernelproof.logic.context import Context, Guard
from kernelproof.logic.defined import require_defined
from kernelproof.logic.symbolic.factoring import common_factor, factorise
from kernelproof.logic.symbolic.normal import context_of, normal, rebuild
from kernelproof.logic.symbolic.poly import Atom, Poly, TooLarge, constant, of, symbol
from kernelproof.logic.symbolic.signs import signs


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
        for low, high in pairwise([-math.inf, *roots, math.inf]):
            between = Interval(low, high, True, True)
            inside = at.given(Guard(of(variable), between))
            if not signs(inside, rebuild(inside, gap)) & allowed:
                found.append(between)
    except (EvidenceError, TooLarge):
        return []
    return found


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
