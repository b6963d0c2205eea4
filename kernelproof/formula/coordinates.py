"""A formula in a fixed dimension, written out in the scalars x[0], x[1], ..."""

from functools import reduce

from kernelproof.errors import FormulaError
from kernelproof.formula import tree
from kernelproof.formula.limits import MAX_NODES
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import counts_from_end, length
from kernelproof.formula.tree import Expr


def in_coordinates(expr: Expr, dimension: int, index: int = 0) -> Expr:
    """Coordinate `index` of `expr`, with no vector, reduction or `n` left in it.

    In one dimension the inputs stay `x` and `z`.
    """
    done: dict[tuple[Expr, int], Expr] = {}

    def entries(node: Expr) -> list[Expr]:
        size = length(node, dimension)
        if not isinstance(size, int) or size * node.size > MAX_NODES:
            raise FormulaError("the formula is too large to write out coordinate by coordinate")
        return [at(node, i) for i in range(size)]

    def at(node: Expr, i: int) -> Expr:
        key = node, 0 if length(node, dimension) == 1 else i
        if key not in done:
            done[key] = write_out(*key)
        return done[key]

    def write_out(node: Expr, i: int) -> Expr:
        match node:
            case tree.Input() if dimension > 1:
                return tree.Select(node, (i,))
            case tree.Constant("n"):
                return tree.number(dimension)
            case tree.Reduce("sum" | "prod" as name, (inner,)):
                return tree.call("+" if name == "sum" else "*", *entries(inner))
            case tree.Reduce("maxnorm", (inner,)):
                return _largest([tree.call("abs", entry) for entry in entries(inner)])
            case tree.Number() | tree.Constant() | tree.Input() | tree.Param():
                return node
            case tree.Call() | tree.Where():
                return node.with_children([at(child, i) for child in node.children])
            case tree.Opaque(name):
                raise FormulaError(f"{name} is a Python function, which has no formula")
        if part := tree.defining_part(node, i):
            return at(*part)
        raise FormulaError(f"{short_text(node)} cannot be written out coordinate by coordinate")

    return at(from_the_start(expr, dimension), index)


def from_the_start(expr: Expr, dimension: int) -> Expr:
    """With every slice, and every index from the end, as positions that are counted from 0."""

    def counted(node: Expr) -> Expr:
        if not isinstance(node, tree.Select | tree.Slice):
            return node
        length(node, dimension)  # refuses what does not exist
        if not isinstance(size := length(node.vector, dimension), int):
            return node
        chosen = (
            range(node.start, size - node.cut) if isinstance(node, tree.Slice) else node.indices
        )
        return tree.Select(node.vector, tuple(index % size for index in chosen))

    return tree.rewrite(expr, counted) if counts_from_end(expr) else expr


def _largest(entries: list[Expr]) -> Expr:
    """A balanced tree of `max`, so that its depth stays small."""
    if len(entries) <= 3:
        return reduce(lambda a, b: tree.call("max", a, b), entries)
    middle = len(entries) // 2
    return tree.call("max", _largest(entries[:middle]), _largest(entries[middle:]))
