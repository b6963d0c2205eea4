"""Angles: formulas on a sphere or a circle that are written in other coordinates."""

from collections.abc import Iterator

from kernelproof.formula import tree
from kernelproof.formula.domain import SPHERE, Domain
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import inputs, parts
from kernelproof.logic.rules.rule import at_z
from kernelproof.logic.symbolic.poly import HALF, ONE, Poly
from kernelproof.logic.symbolic.powers import power
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import multiplicative_parts, separated_angles
from kernelproof.prove.squares import expansions, sum_of_squares
from kernelproof.prove.trees import quotient

_DOT = tree.dot(tree.X, tree.Z)
_HAVERSINE = tree.divide(tree.subtract(tree.ONE, _DOT), tree.TWO)


def on_sphere(goal: Goal) -> Lemma | None:
    """The inputs occur only in an inner product of unit vectors, as latitude and longitude do."""
    if goal.domain.shape == SPHERE:
        return None
    for node, cosine, stand_in in _angles(goal):
        if tree.substitute(goal.formula, {node: tree.ZERO}).inputs:
            continue
        with goal.trying():
            map = _direction(goal, cosine)
            size = length(map, goal.domain.dimension)
            sphere = Domain(
                SPHERE.coordinates, SPHERE, dimension=size if type(size) is int else None
            )
            inputs.need_image_within(goal.at, map, sphere)
            lemma = goal.show(goal.kind, tree.substitute(goal.formula, {node: stand_in}), sphere)
            lemma = goal.by(inputs.map_inputs, lemma, map=map)
            part = tree.substitute(stand_in, {tree.X: map, tree.Z: at_z(map)})
            return goal.by(parts.rewrite_part, lemma, part=part, to=node)
    return None


def _angles(goal: Goal) -> Iterator[tuple[Expr, Poly, Expr]]:
    """What stands in an inverse circular function, the cosine it gives, and it on the sphere."""
    for node in tree.walk(goal.formula):
        match node:
            case tree.Call("acos" | "asin" as name, (inner,)) if len(inner.inputs) == 2:
                match _unclipped(inner):
                    case tree.Call("sqrt", (half,)) if name == "asin":
                        half = _unclipped(half)
                        yield half, ONE - goal.normal(half) * 2, _HAVERSINE
                    case cosine:
                        yield cosine, goal.normal(cosine), _DOT
            case tree.Call("atan", (tree.Call("/", (tree.Call("sqrt", (half,)), _)),)):
                half = _unclipped(half)
                yield half, ONE - goal.normal(half) * 2, _HAVERSINE


def _unclipped(expr: Expr) -> Expr:
    match expr:
        case tree.Call("min" | "max", pair) if not all(side.inputs for side in pair):
            return _unclipped(max(pair, key=lambda side: len(side.inputs)))
    return expr


def _direction(goal: Goal, cosine: Poly) -> Expr:
    """φ, for dot(φ(x), φ(z))."""
    tables = expansions(goal, separated_angles(goal, cosine))
    if set(tables) == {ONE}:
        squares = sum_of_squares(goal, tables[ONE])
        entries = tuple(goal.write(power(goal.at, w, HALF) * f) for w, f in squares)
        if len(entries) > 1:
            return tree.Vector(entries)
    elif len(cosine.terms) == 1:
        sides = multiplicative_parts(*cosine.ordered[0])
        if (atom := sides.mixed.atom) and atom.kind == "sum":
            vector = multiplicative_parts(*atom.args[0].ordered[0]).of_x
            return goal.write(vector * sides.of_x * power(goal.at, sides.constant, HALF))
    raise Stuck


def from_chord(goal: Goal) -> Lemma | None:
    """asin(c/2) is half the angle of a chord of length c."""
    angle = tree.call("acos", _DOT)
    halves: dict[Expr, Expr] = {
        node: tree.divide(angle, tree.TWO)
        for node in tree.walk(goal.formula)
        if goal.domain.shape == SPHERE and isinstance(node, tree.Call) and node.name == "asin"
        if goal.normal(node.args[0]) ** 2 == goal.normal(_HAVERSINE)
    }
    return goal.show(goal.kind, tree.substitute(goal.formula, halves)) if halves else None


def from_tangent(goal: Goal) -> Lemma | None:
    """The arctangent of sqrt(h/(1 - h)), with the cases that atan2 adds, is asin(sqrt(h))."""
    if not isinstance(goal.formula, tree.Where):
        return None
    for node in tree.walk(goal.formula):
        match node:
            case tree.Call("atan", (tree.Call("/", (up, across)),)):
                if goal.normal(up) ** 2 + goal.normal(across) ** 2 == ONE:
                    return goal.show(goal.kind, tree.call("asin", up))
    return None


def on_circle(goal: Goal) -> Lemma | None:
    """min(d, p - d), for a distance d, is the length of an arc on a circle of length p."""
    arcs: dict[Expr, Expr] = {}
    for node in tree.walk(goal.formula):
        match node:
            case tree.Call("min", pair) if len(node.inputs) == 2:
                period = goal.normal(tree.add(*pair))
                gaps = [s.args[0] for s in pair if isinstance(s, tree.Call) and s.name == "abs"]
                if gaps and period and not period.inputs:
                    radius = period * goal.normal(tree.PI) ** -1 * HALF
                    turn = goal.write(goal.normal(gaps[0]) * power(goal.at, radius, -ONE))
                    angle = tree.call("acos", tree.call("cos", turn))
                    arcs[node] = quotient([goal.write(radius), angle])
    return goal.show(goal.kind, tree.substitute(goal.formula, arcs)) if arcs else None
