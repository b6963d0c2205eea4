"""Points at which the conditions of a traced formula change their answers.

Python and NumPy treat truth values and whole numbers in ways that a formula does not, as in
`True + True`. A misreading of that kind shows only on the far side of some condition.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import evaluate_vectors, to_float
from kernelproof.numeric.spaces import contains_rows
from kernelproof.trace.calling import sample_points

_MOST_CONDITIONS = 24
_MOST_CONSTANTS = 6
_SCALES = tuple(4.0**power for power in (2, 3, 4, 5, 6, 7, 8, 10, -3, -5))


def on_other_branches(formula: Expr, domain: Domain, usual: Sequence[Floats]) -> Iterator[Floats]:
    """Sets of points that each give some condition an answer that no earlier set gave it."""
    wheres = (node for node in tree.walk(formula) if isinstance(node, tree.Where))
    conditions = [
        tree.Where(node.relations, node.operands, tree.ONE, tree.ZERO)
        for node in islice(wheres, _MOST_CONDITIONS)
    ]
    seen = set().union(*(_answers(conditions, points) for points in usual))
    for points in _candidates(conditions, domain, usual[0]):
        if len(seen) == 2 * len(conditions):
            return
        if contains_rows(domain, points).all() and (new := _answers(conditions, points) - seen):
            seen |= new
            yield points


def _candidates(conditions: Sequence[Expr], domain: Domain, plain: Floats) -> Iterator[Floats]:
    count, dimension = plain.shape
    nodes = tree.walk(tree.Vector(tuple(conditions)))
    constants = [to_float(node.value) for node in nodes if isinstance(node, tree.Number)]
    for value in constants[:_MOST_CONSTANTS]:
        for signed in (value, -value):
            yield np.vstack([np.full(dimension, signed), plain[1:]])
    for scale in _SCALES:
        yield sample_points(domain, dimension, count, scale)


def _answers(conditions: Sequence[Expr], points: Floats) -> set[tuple[int, int]]:
    values = (evaluate_vectors(c, points[:, None], points[None]) for c in conditions)
    return {(i, answer) for i, found in enumerate(values) for answer in (0, 1) if answer in found}
