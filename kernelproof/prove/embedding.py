"""Recognise squared Euclidean distances, and formulas that are functions of one."""

from collections.abc import Iterator
from dataclasses import dataclass

from kernelproof.formula import tree
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.rules.rule import difference
from kernelproof.logic.symbolic.factoring import collect, is_constant
from kernelproof.logic.symbolic.poly import HALF, ONE, Poly
from kernelproof.logic.symbolic.powers import power
from kernelproof.prove.abstraction import Variable, distance_variable, square_root
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import (
    additive_parts,
    half_of_difference,
    mixed_atoms,
    multiplicative_parts,
)
from kernelproof.prove.squares import expansions, sum_of_squares
from kernelproof.prove.trees import quotient, typed_factors, typed_terms


@dataclass(frozen=True)
class Radial:
    """The goal is `profile` at t = norm(φ(x) - φ(z)), where φ is `map`."""

    map: Expr
    t: Variable
    profile: Expr

    @property
    def form(self) -> Poly:
        return self.t.normal(self.profile)


def embedding(goal: Goal, square: Poly) -> tuple[Poly, Expr]:
    """(c, φ) such that the mixed terms of `square` are those of c * norm(φ(x) - φ(z))^2."""
    inner = additive_parts(square).mixed * -HALF
    match list(collect(inner, lambda factor: not is_constant(factor)).items()):
        case [(((atom, exponent),), scale)] if atom.kind == "sum" and exponent == ONE:
            return scale, goal.write(multiplicative_parts(*atom.args[0].ordered[0]).of_x)
    tables = expansions(goal, inner)
    if set(tables) != {ONE}:
        raise Stuck
    squares = sum_of_squares(goal, tables[ONE])
    if len({weight for weight, _ in squares}) == 1:
        scale, features = squares[0][0], [feature for _, feature in squares]
    else:
        scale, features = ONE, [power(goal.at, w, HALF) * feature for w, feature in squares]
    items = tuple(map(goal.write, features))
    return scale, items[0] if len(items) == 1 else tree.Vector(items)


def squared_length(goal: Goal, map: Expr) -> Poly:
    return goal.normal(tree.dot(difference(map), difference(map)))


def radial_readings(goal: Goal) -> Iterator[Radial]:
    t = distance_variable(goal)
    for map in dict.fromkeys(maps(goal, [exponent for _, exponent in goal.form.factors()])):
        with goal.trying():
            yield Radial(map, t, _profile(goal, t, squared_length(goal, map)))


def _profile(goal: Goal, t: Variable, square: Poly) -> Expr:
    root = square_root(goal, square)
    if root is not None:
        return t.profile(goal.formula, root)
    return t.profile(goal.formula, square, t.form**2)


def _typed_map(goal: Goal, node: Expr) -> Expr:
    """φ, for a sum of weighted squares of differences as it was typed, such as a rotated metric."""
    terms, entries = typed_terms(node), []
    if len(terms) < 2 or any(len(part.inputs) < 2 for part in terms):
        raise Stuck
    for part in terms:
        sign, top, bottom = typed_factors(part)
        match [factor for factor in (*top, *bottom) if factor.inputs]:
            case [tree.Call("^", (gap, tree.TWO)) as square] if sign > 0 and square in top:
                weight = goal.normal(quotient([f for f in top if not f.inputs], bottom))
                if length(gap, goal.domain.dimension) == 1:
                    side = half_of_difference(goal, goal.normal(gap))
                    entries.append(goal.write(side * power(goal.at, weight, HALF)))
    if len(entries) < len(terms):
        raise Stuck
    return tree.Vector(tuple(entries))


def maps(goal: Goal, exponents: list[Poly]) -> Iterator[Expr]:
    """Functions φ such that the goal, or one of the exponents, has norm(φ(x) - φ(z)) in it."""
    yield tree.X
    for node in tree.walk(goal.formula) if tree.parameters(goal.formula) else ():
        with goal.trying():
            yield _typed_map(goal, node)
    insides = [arg for atom in mixed_atoms(goal.form) for arg in atom.args if not arg.running]
    for inside in [*insides, *exponents]:
        if len(inside.inputs) == 2:
            for side in (1, -1):
                with goal.trying():
                    yield embedding(goal, inside * side)[1]
            with goal.trying():
                yield goal.write(half_of_difference(goal, inside))
