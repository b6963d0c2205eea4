"""How many coordinates each node has. A scalar has length 1, and broadcasts."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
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
            if isinstance(lengths[0], int) and max(indices) >= lengths[0]:
                raise FormulaError(
                    f"{short_text(expr)} does not exist: {short_text(vector)} has "
                    f"{lengths[0]} coordinate(s), counted from 0"
                )
            return len(indices)
        case tree.MatVec(rows):
            if _broadcast(expr, lengths) != 1 and 1 in lengths or lengths[0] != lengths[-2]:
                raise FormulaError(f"the matrix and the vector in {short_text(expr)} do not fit")
            return len(rows)
        case tree.Opaque(_, function, _, returns):
            return returns or AnyLength(function)
    raise TypeError(f"not a formula: {expr!r}")


def _broadcast(expr: Expr, lengths: Iterable[Length]) -> Length:
    distinct = set(lengths) - {1}
    fixed = sorted(size for size in distinct if isinstance(size, int))
    if len(fixed) > 1:
        raise FormulaError(f"{short_text(expr)} mixes vectors of lengths {fixed[0]} and {fixed[1]}")
    if fixed and INPUT_LENGTH in distinct:
        error = FixedDimensionError(
            f"{short_text(expr)} needs inputs with exactly {fixed[0]} coordinates; "
            f"give a domain such as R^{fixed[0]}"
        )
        error.dimension = fixed[0]
        raise error
    if len(distinct) > 1 and not fixed:
        raise FormulaError(f"{short_text(expr)} mixes vectors whose lengths may differ")
    return fixed[0] if fixed else distinct.pop() if distinct else 1


def follows_inputs(expr: Expr) -> bool:
    """Whether `expr` is a vector as long as the inputs, judging by its form alone."""
    return any(isinstance(node, tree.Input) for node in tree.walk(expr, tree.broadcast_parts))


def least_dimension(expr: Expr) -> int:
    """The smallest dimension in which every index exists."""
    return max(
        (
            max(node.indices) + 1
            for node in tree.walk(expr)
            if isinstance(node, tree.Select) and follows_inputs(node.vector)
        ),
        default=1,
    )


def require_scalar(expr: Expr, dimension: int | None) -> None:
    if length(expr, dimension) != 1:
        raise FormulaError(
            f"{short_text(expr)} gives a vector, not a number; reduce it with sum, prod, dot or "
            "norm, or give a one-dimensional domain such as R"
        )
