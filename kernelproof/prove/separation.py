"""Split normal forms into what depends on x, on z, on neither and on both."""

from dataclasses import dataclass
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.logic.symbolic.equivalents import added_angles
from kernelproof.logic.symbolic.poly import HALF, Atom, Factor, Monomial, Poly, product, term, total
from kernelproof.prove.goal import Goal, Stuck

_SIDES = tuple(map(frozenset, ["", "x", "z", "xz"]))


@dataclass(frozen=True)
class Parts:
    constant: Poly
    of_x: Poly
    of_z: Poly
    mixed: Poly


def additive_parts(poly: Poly) -> Parts:
    sides = {monomial: term(monomial).inputs for monomial in poly.terms}
    return Parts(
        *(Poly({m: c for m, c in poly.terms.items() if sides[m] == side}) for side in _SIDES)
    )


def multiplicative_parts(monomial: Monomial, coefficient: Fraction | int = 1) -> Parts:
    """An exponential is split by the terms of its exponent."""
    factors: dict[frozenset[str], list[Factor]] = {side: [] for side in _SIDES}
    for atom, exponent in monomial:
        if atom.inputs:
            factors[atom.inputs | exponent.inputs].append((atom, exponent))
            continue
        parts = additive_parts(exponent)
        for side, part in zip(_SIDES, vars(parts).values(), strict=True):
            factors[side].append((atom, part))
    constant, *rest = (term(factors[side]) for side in _SIDES)
    return Parts(constant * coefficient, *rest)


def swapped(goal: Goal, poly: Poly) -> Poly:
    return goal.normal(tree.swap_inputs(goal.write(poly)))


def mixed_atoms(poly: Poly) -> list[Atom]:
    """Functions of both inputs, at any depth outside reductions, inner ones first."""
    atoms = dict.fromkeys(poly.walk(into_reductions=False))
    return [atom for atom in atoms if len(atom.inputs) == 2 and atom.args]


def separated_angles(goal: Goal, poly: Poly) -> Poly:
    """With each sine and cosine of f(x) + g(z) expanded. A square doubles its angle first."""

    def expanded(atom: Atom, exponent: Poly) -> Poly:
        if atom.kind not in ("sin", "cos") or len(atom.inputs) < 2 or (exponent.whole or 0) < 1:
            return term([(atom, exponent)])
        parts, name, count = additive_parts(atom.args[0]), atom.kind, exponent.whole or 0
        if parts.mixed:
            return term([(atom, exponent)])
        first, second = (side + parts.constant * HALF for side in (parts.of_x, parts.of_z))
        if count % 2:
            return added_angles(goal.at, name, first, second) ** count
        double = added_angles(goal.at, "cos", first * 2, second * 2)
        return ((double * (1 if name == "cos" else -1) + 1) * HALF) ** (count // 2)

    return total(product(expanded(*factor) for factor in m) * c for m, c in poly.ordered)


def half_of_sum(goal: Goal, poly: Poly) -> Poly:
    """f(x), for f(x) + f(z)."""
    parts = additive_parts(poly)
    if parts.mixed or parts.of_z != swapped(goal, parts.of_x):
        raise Stuck
    return parts.of_x + parts.constant * HALF


def half_of_difference(goal: Goal, poly: Poly) -> Poly:
    """f(x), for f(x) - f(z)."""
    function = additive_parts(poly).of_x
    if not function or poly != function - swapped(goal, function):
        raise Stuck
    return function
