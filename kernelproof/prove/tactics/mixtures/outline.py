"""A formula in outline: a function of one distance, and of names for its other mixed parts.

The normal form would multiply out the sums that stand for widths, and lose them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from kernelproof.formula import tree
from kernelproof.formula.interval import POSITIVE
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context, Guard
from kernelproof.logic.symbolic.factoring import primitive
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import HALF, ONE, Poly, of, symbol
from kernelproof.logic.symbolic.powers import power
from kernelproof.prove.embedding import embedding, squared_length
from kernelproof.prove.goal import Goal, Stuck
from kernelproof.prove.separation import half_of_difference
from kernelproof.prove.trees import Writer

_MAX_PARTS = 4
_MAX_DISTANCES = 4
_DISTANCE = tree.Param("_r")
RADIUS = symbol(_DISTANCE.name)
_MULTIPLICATIVE = ("*", "/", "neg", "sqrt")


@dataclass
class Outline:
    """The distance is norm(φ(x) - φ(z)), where φ is `map`. It and the parts count as positive."""

    goal: Goal
    map: Expr
    distances: dict[Expr, Expr]
    parts: dict[Expr, Expr] = field(default_factory=dict)

    @property
    def at(self) -> Context:
        names = [tree.Param(f"_w{i}") for i in range(_MAX_PARTS)] + [_DISTANCE]
        return self.goal.at.given(*(Guard(of(symbol(each.name)), POSITIVE) for each in names))

    def of(self, formula: Expr) -> Expr:
        return self._named(tree.substitute(formula, self.distances))

    def branch(self, outlined: Expr, at_zero: bool) -> Poly:
        """With each choice made as it is for a distance of 0, or for any other."""

        def chosen(node: Expr) -> Expr:
            match node:
                case tree.Where((relation,), (_, tree.ZERO), then, otherwise):
                    return then if (0 in tree.RELATIONS[relation]) == at_zero else otherwise
            return tree.ZERO if at_zero and node == _DISTANCE else node

        return self.normal(tree.rewrite(outlined, chosen))

    def normal(self, outlined: Expr) -> Poly:
        return normal(self.at, outlined)

    def has_parts(self, form: Poly) -> bool:
        return any(form.has(symbol(f"_w{i}")) for i in range(len(self.parts)))

    def restored(self, form: Poly) -> Expr:
        return tree.substitute(Writer(self.at, {})(form), self.parts)

    def _named(self, node: Expr) -> Expr:
        if len(node.inputs) < 2:
            return node
        if _DISTANCE in tree.walk(node):
            terms = tree.operands(node, "+")
            free = [each for each in terms if _DISTANCE not in tree.walk(each)]
            if len(free) > 1:
                rest = [each for each in terms if each not in free]
                return tree.add(*map(self._named, [tree.add(*free), *rest]))
        elif not _is_product(node):
            return self._name(node)
        return node.with_children([self._named(child) for child in node.children])

    def _name(self, part: Expr) -> Expr:
        if length(part, self.goal.domain.dimension) != 1:
            raise Stuck
        scale, core = primitive(self.goal.normal(part))
        for name, known in self.parts.items():
            own, same = primitive(self.goal.normal(known))
            if same == core:
                return tree.multiply(tree.number(scale / own), name)
        if len(self.parts) == _MAX_PARTS:
            raise Stuck
        self.parts[name := tree.Param(f"_w{len(self.parts)}")] = part
        return name


def _is_product(node: Expr) -> bool:
    match node:
        case tree.Call("^", (_, exponent)):
            return not exponent.inputs
    return isinstance(node, tree.Call) and node.name in _MULTIPLICATIVE


def outlines(goal: Goal, formula: Expr) -> Iterator[Outline]:
    """One for each distance in the formula, and then one for its differences taken together."""
    found: dict[Expr, dict[Expr, Expr]] = {}
    nodes = [node for node in tree.walk(formula) if len(node.inputs) == 2]
    for node in sorted(nodes, key=lambda node: (-node.size, repr(node))):
        with goal.trying():
            map, value = _as_distance(goal, node)
            found.setdefault(map, {})[node] = value
    for map, distances in list(found.items())[:_MAX_DISTANCES]:
        yield Outline(goal, map, distances)
    scalars = [map for map in found if length(map, goal.domain.dimension) == 1]
    for chosen in (scalars, scalars[:-1]):
        if len(chosen) > 1:
            # The formula sees only the sum of their squares, so one of them can stand for all.
            zeros = {node: tree.ZERO for map in chosen[1:] for node in found[map]}
            yield Outline(goal, tree.Vector(tuple(chosen)), {**found[chosen[0]], **zeros})


def _as_distance(goal: Goal, node: Expr) -> tuple[Expr, Expr]:
    """φ, and the node in terms of the distance between φ(x) and φ(z)."""
    is_sum = len(tree.operands(node, "+")) > 1
    if not (is_sum or isinstance(node, tree.Reduce)) or length(node, goal.domain.dimension) != 1:
        raise Stuck
    form = goal.normal(node)
    with goal.trying():
        function = half_of_difference(goal, form)
        side = 1 if function.ordered[0][1] > 0 else -1
        return goal.write(function * side), _DISTANCE
    degree = 1 if isinstance(node, tree.Reduce) and node.name == "norm" else 2
    square = form**2 if degree == 1 else form
    if any(len(atom.inputs) == 2 and atom.kind != "sum" for atom in square.atoms()):
        raise Stuck
    scale, map = embedding(goal, square)
    if square != scale * squared_length(goal, map):
        raise Stuck
    size = goal.write(power(goal.at, scale, HALF if degree == 1 else ONE))
    return map, tree.multiply(size, tree.power(_DISTANCE, tree.number(degree)))
