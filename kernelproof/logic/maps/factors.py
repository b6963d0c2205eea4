"""A formula as a product of typed factors, without multiplying anything out."""

from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.formula.tree import Call, Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import signs_of

MAX_UNFOLDED = 32  # coordinates


def factors_of(at: Context, expr: Expr) -> list[Expr]:
    """Scalars with this product, split for as long as both x and z occur in one."""
    if len(expr.inputs) < 2:
        return [expr]
    match expr:
        case Call("*", parts):
            return [factor for part in parts for factor in factors_of(at, part)]
        case Call("neg", (inner,)):
            return [tree.number(-1), *factors_of(at, inner)]
        case Call("/", (top, bottom)):
            below = (tree.divide(tree.ONE, factor) for factor in factors_of(at, bottom))
            return [*(factors_of(at, top) if top != tree.ONE else []), *below]
        case Call("sqrt" | "^" as name, (base, *exponent)):
            parts_of_base = factors_of(at, base)
            value = tree.as_rational(exponent[0]) if exponent else Fraction(1, 2)
            if value is not None and len(parts_of_base) > 1:
                # The base of a root is not negative, so it is the product of the magnitudes.
                if value.denominator > 1:
                    parts_of_base = [_magnitude(at, part) for part in parts_of_base]
                return [_applied(name, part, exponent) for part in parts_of_base]
    return [expr]


def unfolded_factors(at: Context, expr: Expr) -> list[Expr]:
    """The same, with each product over few coordinates split too."""
    size, found = at.domain.dimension or 0, []
    for factor in factors_of(at, expr):
        if isinstance(factor, tree.Reduce) and factor.name == "prod" and 0 < size <= MAX_UNFOLDED:
            found += factors_of(at, in_coordinates(factor, size))
        else:
            found.append(factor)
    return found


def _magnitude(at: Context, expr: Expr) -> Expr:
    return tree.call("abs", expr) if -1 in signs_of(at, expr) else expr


def _applied(name: str, base: Expr, exponent: list[Expr]) -> Expr:
    """A power of 1/u stays a reciprocal, which prints as a division."""
    match base:
        case Call("/", (tree.ONE, below)):
            return tree.divide(tree.ONE, tree.call(name, below, *exponent))
    return tree.call(name, base, *exponent)
