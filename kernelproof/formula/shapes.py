"""How many coordinates each node has. A scalar has length 1, and broadcasts."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from kernelproof.budget import check_clock
from kernelproof.errors import FormulaError
from kernelproof.formula import tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr


@dataclass(frozen=True)
class AnyLength:
    """A length that is not fixed: that of the inputs, or of what a Python function returns."""

    source: Hashable
    less: int = 0  # coordinates that a slice has taken off the inputs' length


Length = int | AnyLength
INPUT_LENGTH = AnyLength("n")


class FixedDimensionError(FormulaError):
    """The formula only makes sense in one dimension, and the domain leaves it open."""

    dimension: int


@lru_cache(maxsize=1 << 16)
def length(expr: Expr, dimension: int | None) -> Length:
    """The length of `expr` when the inputs have `dimension` coordinates (None: any number)."""
    check_clock()
    lengths = [length(child, dimension) for child in expr.children]
    match expr:
        case tree.Number() | tree.Constant() | tree.Param():
            return 1
        case tree.Input():
            return dimension or INPUT_LENGTH
        case tree.Call() | tree.Where():
            return _broadcast(expr, lengths)
        case tree.Reduce("norm", (_, order)) if lengths[1] != 1:
            raise FormulaError(f"the order of a norm must be a scalar, not {short_text(order)}")
        case tree.Reduce():
            _broadcast(expr, lengths)
            return 1
        case tree.Vector(items):
            if any(size != 1 for size in lengths):
                raise FormulaError(f"the entries of {short_text(expr)} must be scalars")
            return len(items)
        case tree.Select(vector, indices):
            if isinstance(lengths[0], int) and reach(indices) > lengths[0]:
                raise FormulaError(
                    f"{short_text(expr)} does not exist: {short_text(vector)} has "
                    f"{lengths[0]} coordinate(s), counted from 0"
                )
            return len(indices)
        case tree.Slice():
            return _sliced(expr, lengths[0])
        case tree.MatVec(rows):
            if (_broadcast(expr, lengths) != 1 and 1 in lengths) or lengths[0] != lengths[-2]:
                raise FormulaError(f"the matrix and the vector in {short_text(expr)} do not fit")
            return len(rows)
        case tree.Unknown(name):
            size = dimension or INPUT_LENGTH
            if expr.is_matrix and lengths != [size]:
                raise FormulaError(
                    f"{name} must multiply a vector as long as x, in {short_text(expr)}"
                )
            return 1 if expr.takes_points else size
        case tree.Opaque(_, function, _, returns):
            return returns or AnyLength(function)
    raise TypeError(f"not a formula: {expr!r}")


def reach(indices: Sequence[int]) -> int:
    """How long a vector must be to have these coordinates."""
    return max(max(indices) + 1, -min(indices))


def of_inputs(size: Length) -> int | None:
    """k, if this length is n - k."""
    return size.less if isinstance(size, AnyLength) and size.source == "n" else None


def _sliced(expr: tree.Slice, size: Length) -> Length:
    dropped = expr.start + expr.cut
    if isinstance(size, int):
        if size <= dropped:
            raise FormulaError(
                f"{short_text(expr)} is empty: {short_text(expr.vector)} has {size} coordinate(s)"
            )
        return size - dropped
    if of_inputs(size) is None:
        raise FormulaError(f"{short_text(expr)} slices a vector of unknown length")
    return replace(size, less=size.less + dropped)


def _broadcast(expr: Expr, lengths: Iterable[Length]) -> Length:
    distinct = set(lengths) - {1}
    fixed = sorted(size for size in distinct if isinstance(size, int))
    if len(fixed) > 1:
        raise FormulaError(f"{short_text(expr)} mixes vectors of lengths {fixed[0]} and {fixed[1]}")
    gaps = {less for size in distinct if (less := of_inputs(size)) is not None}
    if fixed and len(gaps) == 1:
        dimension = fixed[0] + gaps.pop()
        error = FixedDimensionError(
            f"{short_text(expr)} needs inputs with exactly {dimension} coordinates; "
            f"give a domain such as R^{dimension}"
        )
        error.dimension = dimension
        raise error
    if len(distinct) > 1 and (gaps or not fixed):
        raise FormulaError(f"{short_text(expr)} mixes vectors whose lengths may differ")
    return fixed[0] if fixed else distinct.pop() if distinct else 1


def follows_inputs(expr: Expr) -> bool:
    """Whether `expr` is a vector as long as the inputs, judging by its form alone."""
    return any(map(_is_whole_point, tree.walk(expr, tree.broadcast_parts)))


def _is_whole_point(node: Expr) -> bool:
    return isinstance(node, tree.Input) or (
        isinstance(node, tree.Unknown) and not node.takes_points
    )


def shortfall(expr: Expr) -> int | None:
    """k, if `expr` is a vector of n - k coordinates, judging by its form alone."""
    if isinstance(expr, tree.Call | tree.Where | tree.Slice):
        less = max((k for k in map(shortfall, expr.children) if k is not None), default=None)
        if less is not None and isinstance(expr, tree.Slice):
            return less + expr.start + expr.cut
        return less
    return 0 if _is_whole_point(expr) else None


def least_dimension(expr: Expr) -> int:
    """The smallest dimension in which every index exists and no slice is empty."""
    least = 1
    for node in tree.walk(expr):
        if isinstance(node, tree.Select) and (less := shortfall(node.vector)) is not None:
            least = max(least, less + reach(node.indices))
        elif isinstance(node, tree.Slice) and (less := shortfall(node)) is not None:
            least = max(least, less + 1)
    return least


def counts_from_end(expr: Expr) -> bool:
    """Whether it picks coordinates whose positions depend on the dimension."""
    return any(
        isinstance(node, tree.Slice) or (isinstance(node, tree.Select) and min(node.indices) < 0)
        for node in tree.walk(expr)
    )


def require_scalar(expr: Expr, dimension: int | None) -> None:
    if length(expr, dimension) != 1:
        if arrays := [node for node in tree.unknowns(expr) if node.kind == "vector"]:
            raise FormulaError(
                f"{arrays[0].name} has an entry for each coordinate, but {short_text(expr)} needs "
                f"one number; scale inside a reduction, as in norm((x - z)/{arrays[0].name})"
            )
        raise FormulaError(
            f"{short_text(expr)} gives a vector, not a number; reduce it with sum, prod, dot or "
            "norm, or give a one-dimensional domain such as R"
        )
