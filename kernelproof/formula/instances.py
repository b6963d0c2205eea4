"""Particular kernels, functions, vectors and matrices in place of unknown ones.

An instance of a kernel is a formula in x and z, and one of a function a formula in x. A vector is
a list of numbers, and a matrix a list of its rows.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from flint import fmpq_mat

from kernelproof.errors import FormulaError
from kernelproof.formula import reals, tree
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.functions import FUNCTIONS
from kernelproof.formula.limits import MAX_NODES
from kernelproof.formula.shapes import Length, length
from kernelproof.formula.tree import Expr, Unknown

Instances = Mapping[str, Expr]
Rows = Sequence[Sequence[Fraction]]


def with_instances(
    expr: Expr, instances: Instances, lengths: Mapping[str, Length], dimension: int
) -> Expr:
    """`lengths` gives the number of coordinates of each unknown's points."""

    def replaced(node: Expr) -> Expr:
        if not isinstance(node, Unknown):
            return node
        instance = instances[node.name]
        if node.kind == "vector":
            return instance
        if node.is_matrix:
            return tree.MatVec(_in_form(instance, node).children, node.args[0])
        if instance.size * node.size > MAX_NODES:
            raise FormulaError(f"the formula is too large with this {node.name}")
        size = lengths[node.name]
        assert isinstance(size, int)
        points = [
            a if length(a, dimension) == size else tree.Vector((a,) * size) for a in node.args
        ]
        places: dict[Expr, Expr] = dict(zip((tree.X, tree.Z), points, strict=False))
        value = tree.substitute(from_the_start(instance, size), places)
        # An instance that ignores a point must not hide that the point has no value.
        kept = [tree.Reduce("sum", (a,)) for a in node.args if _may_have_no_value(a)]
        return tree.add(value, *(tree.multiply(tree.ZERO, part) for part in kept))

    return tree.rewrite(expr, replaced)


def vector_of(entries: Sequence[Fraction]) -> Expr:
    return tree.Vector(tuple(map(tree.number, entries)))


def matrix_of(rows: Rows) -> Expr:
    return tree.Vector(tuple(map(vector_of, rows)))


def entries_of(vector: Expr) -> list[Fraction] | None:
    """The numbers of a list that holds nothing else."""
    values = [tree.as_rational(item) for item in vector.children]
    entries = [value for value in values if value is not None]
    return entries if isinstance(vector, tree.Vector) and entries == values else None


def rows_of(matrix: Expr) -> Rows | None:
    """The rows of a square list of lists of numbers."""
    rows = [entries_of(row) or [] for row in matrix.children]
    is_square = isinstance(matrix, tree.Vector) and {*map(len, rows)} == {len(rows)}
    return rows if is_square else None


def _in_form(matrix: Expr, node: Unknown) -> Expr:
    rows = rows_of(matrix)
    if rows is None:
        raise FormulaError(f"{node.name} must be a square matrix of numbers")
    if node.form == "inverse":
        exact = fmpq_mat([[reals.rational(entry) for entry in row] for row in rows])
        if not exact.det():
            raise FormulaError(f"{node.name} has no inverse")
        return matrix_of([list(map(reals.to_fraction, row)) for row in exact.inv().tolist()])
    return matrix_of(list(zip(*rows, strict=True))) if node.form == "transpose" else matrix


def _may_have_no_value(expr: Expr) -> bool:
    return any(
        not FUNCTIONS[node.name].is_total
        if isinstance(node, tree.Call)
        else isinstance(node, tree.Reduce) and node.name == "norm" and len(node.args) == 2
        for node in tree.walk(expr)
    )
