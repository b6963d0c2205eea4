"""Where a profile changes from one formula to another."""

from collections.abc import Iterator
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.symbolic.poly import ONE, Poly
from kernelproof.logic.symbolic.powers import power
from kernelproof.logic.symbolic.signs import is_positive
from kernelproof.prove.embedding import Radial
from kernelproof.prove.goal import Goal, Stuck


def cutoffs(reading: Radial) -> Iterator[Poly]:
    """The distances at which a comparison in the profile changes sides."""
    line = reading.t.line
    for atom in reading.form.walk():
        if atom.kind in ("min", "max", "where", "abs", "sign"):
            test = atom.args[0] - atom.args[1] if atom.kind in ("min", "max") else atom.args[0]
            parts = line.terms(test)
            offset = parts.pop((), None)
            match list(parts.items()):
                case [(((base, degree),), slope)] if offset and base == line.t:
                    ratio = -offset * power(line.outer, slope, -ONE)
                    if not degree.has(line.t):
                        yield power(line.outer, ratio, power(line.outer, degree, -ONE))


def breaks_of(goal: Goal, reading: Radial, end: Poly | None = None) -> Expr:
    """The cutoffs in rising order, up to and with `end`; or else just 1."""
    found = [each for each in dict.fromkeys(cutoffs(reading)) if is_positive(goal.at, each)]
    unit = end or next(iter(found), ONE)
    ratios = {Fraction(1)}
    for each in found:
        if (ratio := (each * power(goal.at, unit, -ONE)).value) is not None:
            ratios.add(ratio)
        elif end is None or not is_positive(goal.at, each - end):
            raise Stuck
    items = tuple(goal.write(unit * ratio) for ratio in sorted(ratios) if end is None or ratio <= 1)
    return tree.Vector(items) if len(items) > 1 else items[0]


def coordinates_of(goal: Goal, reading: Radial) -> int:
    """The dimension in which the distance is taken, if that is fixed."""
    size = length(reading.map, goal.domain.dimension)
    if not isinstance(size, int):
        raise Stuck
    return size


def arguments_of(goal: Goal, reading: Radial, end: Poly | None = None) -> dict[str, Expr | Poly]:
    return {**reading.t.arguments(reading.profile), "breaks": breaks_of(goal, reading, end)}
