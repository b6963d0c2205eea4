"""Fixed points that a formula or its domain singles out, such as c in abs(x - c)."""

import math
from collections.abc import Iterator
from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.domain import BOX, Domain
from kernelproof.formula.interval import Interval, is_infinite
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.defined import bounds
from kernelproof.logic.symbolic.normal import indices
from kernelproof.prove.goal import Goal
from kernelproof.prove.trees import opposite, typed_terms

_MAX_NAMED = 4
_MAX_LISTED = 3  # coordinates


def landmarks(goal: Goal) -> Iterator[tuple[Expr, Domain]]:
    """Each with a domain that holds it and the goal's."""
    own, dimension = goal.domain.coordinates, goal.domain.dimension
    if dimension and goal.domain.shape.unit_power:
        for pole in _poles(goal.formula, dimension):
            yield pole, goal.domain
    ends = [Fraction(end) for end in (own.low, own.high) if not is_infinite(end)]
    usual = map(tree.number, [Fraction(0), *ends, Fraction(1)])
    for point in dict.fromkeys([*_named(goal)[:_MAX_NAMED], *usual]):
        hull = own
        for index in indices(goal.at, point):
            hull |= bounds(goal.at, point, index)
        if length(point, dimension) == 1 and 1 < (dimension or 0) <= _MAX_LISTED:
            point = tree.Vector((point,) * (dimension or 0))
        elif length(point, dimension) != length(tree.X, dimension):
            zero = tree.multiply(tree.ZERO, tree.X)
            point = zero if point == tree.ZERO else tree.add(zero, point)
        is_inside = hull == own and goal.domain.shape == BOX and not goal.domain.integer
        yield point, goal.domain if is_inside else Domain(rounded(hull), dimension=dimension)


def _poles(formula: Expr, dimension: int) -> Iterator[Expr]:
    """The unit vector of each coordinate that the formula picks."""
    picked = (node.indices for node in tree.walk(formula) if isinstance(node, tree.Select))
    for (index,) in list(dict.fromkeys(own for own in picked if len(own) == 1))[:_MAX_NAMED]:
        entries = (tree.number(int(i == index % dimension)) for i in range(dimension))
        yield tree.Vector(tuple(entries))


def rounded(interval: Interval) -> Interval:
    """A little wider, where that gives it ends that read well."""
    low, high = interval.low, interval.high
    if not is_infinite(low) and Fraction(low).denominator > 1000:
        low = Fraction(math.floor(low * 1000), 1000)
    if not is_infinite(high) and Fraction(high).denominator > 1000:
        high = Fraction(math.ceil(high * 1000), 1000)
    return Interval(low, high, interval.low_open, interval.high_open)


def _named(goal: Goal) -> list[Expr]:
    """The points p of x - p and of min(x, p), and one made of those of single coordinates."""
    points, entries = [], dict[int, Expr]()
    for node in tree.walk(goal.formula):
        match node:
            case tree.Call("min" | "max", (tree.X, point) | (point, tree.X)) if not point.inputs:
                points.append(point)
        terms = typed_terms(node) if node.inputs == {"x"} else []
        moving = [part for part in terms if part.inputs]
        if len(moving) != 1 or len(terms) < 2:
            continue
        fixed = tree.add(*(part for part in terms if not part.inputs))
        for variable, point in ((moving[0], opposite(fixed)), (opposite(moving[0]), fixed)):
            match variable:
                case tree.X:
                    points.append(point)
                case tree.Select(tree.X, (index,)):
                    entries.setdefault(index, point)
    if entries and (dimension := goal.domain.dimension):
        points.append(tree.Vector(tuple(entries.get(i, tree.ZERO) for i in range(dimension))))
    return points
