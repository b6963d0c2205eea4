"""On the corners of a small cube, a function of which bits differ is a sum of Walsh products."""

from fractions import Fraction
from itertools import product

from kernelproof.formula import tree
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.tree import Expr
from kernelproof.logic.checker import Lemma
from kernelproof.logic.rules import closure
from kernelproof.logic.symbolic.poly import total
from kernelproof.prove.goal import Goal

_MOST_BITS = 4


def walsh_series(goal: Goal) -> Lemma | None:
    size = goal.domain.dimension or _MOST_BITS + 1
    if not goal.domain.is_binary or size > _MOST_BITS or goal.formula.has_unknowns:
        return None
    x, z = (
        [tree.Select(v, (i,)) if size > 1 else v for i in range(size)] for v in (tree.X, tree.Z)
    )
    formula, corners = in_coordinates(goal.formula, size), list(product((0, 1), repeat=size))
    zeros: dict[Expr, Expr] = dict.fromkeys(z, tree.ZERO)
    values = [
        goal.normal(
            tree.substitute(formula, zeros | dict(zip(x, map(tree.number, c), strict=True)))
        )
        for c in corners
    ]
    lemmas = []
    for chosen in corners:
        signs = ((-1) ** sum(a * b for a, b in zip(chosen, c, strict=True)) for c in corners)
        if weight := total(v * Fraction(s, 2**size) for v, s in zip(values, signs, strict=True)):
            flips = (tree.subtract(tree.ONE, tree.multiply(tree.TWO, bit)) for bit in x)
            feature = tree.multiply(*(flip for flip, on in zip(flips, chosen, strict=True) if on))
            lemmas.append(goal.scaled(goal.by(closure.features, map=feature), weight))
    return goal.finish(goal.added(lemmas)) if lemmas else None
