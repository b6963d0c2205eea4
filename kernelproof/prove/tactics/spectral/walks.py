"""Find the profile in another dimension that a function of a distance comes from."""

from collections.abc import Iterator

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import POSITIVE
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import walks
from kernelproof.logic.rules.profile import constants, read_pieces
from kernelproof.logic.rules.rule import Rule
from kernelproof.logic.symbolic.calculus import Line, NotSmooth
from kernelproof.logic.symbolic.factoring import common_factor
from kernelproof.logic.symbolic.identity import by_definitions
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import ONE, ZERO, Poly, of, term
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.transforms.pieces import Piece
from kernelproof.prove.embedding import Radial
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.tactics.spectral.breaks import breaks_of, coordinates_of, cutoffs

_MOST_CANDIDATES = 4
_MOST_DIMENSION = 20


def from_relative(goal: Goal, reading: Radial) -> Lemma | None:
    """g is c*(f + a*t*f') or -c*f'/t, for an f that is made of the factors of one of its terms."""
    line = reading.t.line.on(POSITIVE)
    g = rebuild(line.at, reading.form)
    if any(atom.kind == "sinc" for atom in g.atoms()):
        g = by_definitions(line.at, g)
    if len(line.terms(g)) < 2 or any(cutoffs(reading)):
        return None
    d = length(reading.map, goal.domain.dimension)
    for f in list(dict.fromkeys(_relatives(line, g)))[:_MOST_CANDIDATES]:
        with goal.trying():
            try:
                slope, height = line.derivative(f), line.limit(g) * _inverse(line, line.limit(f))
            except NotSmooth:
                continue
            if (c := _ratio(goal, line, g - f * height, slope * of(line.t))) and height:
                higher = d + 2 if isinstance(d, int) else None
                weight = goal.cancelled(c * _inverse(line, height))
                return _walked(goal, reading, walks.turning_bands, f, higher, height, weight=weight)
            if isinstance(d, int) and (c := _ratio(goal, line, g * of(line.t), -slope)):
                return _walked(goal, reading, walks.descente, f, max(d - 2, 1), c)
    return None


def montee(goal: Goal, reading: Radial) -> Lemma | None:
    """A profile with compact support that is flat at 0 may have a known descente."""
    d = coordinates_of(goal, reading)
    if not any(cutoffs(reading)) or d > _MOST_DIMENSION:
        return None
    t, breaks = reading.t, breaks_of(goal, reading)
    g = read_pieces(goal.at, reading.profile, t.expr, breaks)
    if len(g.pieces) > 2 or g.pieces[-1].form:
        return None
    near = Piece(g.pieces[0].line, g.pieces[0].descended().form * g.unit**-2)
    at_zero, edge = near.at_end(-1), constants(goal.at, breaks, t.expr)[-1]
    inside = tree.substitute(
        goal.factored(near.form),
        {t.expr: t.expr if edge == tree.ONE else tree.divide(t.expr, edge)},
    )
    f: Expr = tree.Where(("<",), (t.expr, edge), inside, tree.ZERO)
    if any(atom.kind == "log" for atom in near.form.atoms()):
        f = tree.Where(("==",), (t.expr, tree.ZERO), goal.write(at_zero), f)
    premise = goal.show(
        "psd", tree.substitute(f, {t.expr: walks.DISTANCE}), Domain(dimension=d + 2)
    )
    arguments = {"map": reading.map, "result": reading.profile, "breaks": breaks}
    return goal.by(walks.montee, premise, **arguments, **t.arguments(f))


def _relatives(line: Line, g: Poly) -> Iterator[Poly]:
    """A derivative lowers the powers of sums, and brings down powers of t."""
    for monomial in [common_factor(g)[0], *line.terms(g)]:
        factors = [factor for factor in monomial if line.varies(factor) and factor[0] != line.t]
        if factors and not any(atom.kind == "sin" for atom, _ in factors):
            yield term((atom, e + int(atom.kind == "group")) for atom, e in factors)
            yield term(factors)


def _inverse(line: Line, value: Poly) -> Poly:
    if not value:
        raise Stuck
    return power(line.outer, value, -ONE)


def _ratio(goal: Goal, line: Line, top: Poly, bottom: Poly) -> Poly:
    """The constant that they differ by, or else 0."""
    if not top or not bottom:
        return ZERO
    ratio = goal.cancelled(top * power(line.at, bottom, -ONE))
    return ZERO if ratio.has(line.t) else ratio


def _walked(
    goal: Goal,
    reading: Radial,
    rule: Rule,
    f: Poly,
    dimension: int | None,
    scale: Poly,
    **more: Poly,
) -> Lemma:
    t, profile = reading.t, goal.write(f * scale)
    radial = tree.substitute(profile, {t.expr: walks.DISTANCE})
    premise = goal.show("psd", radial, Domain(dimension=dimension))
    arguments = {"map": reading.map, "result": reading.profile, "breaks": tree.ONE}
    return goal.by(rule, premise, **arguments, **t.arguments(profile), **more)
