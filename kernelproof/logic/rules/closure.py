"""The simplest kernels, and the operations that turn kernels into kernels."""

from kernelproof.formula import tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import length, require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import require_defined
from kernelproof.logic.matrices import Squares, asymmetric_pair, decompose, is_clearly_definite
from kernelproof.logic.rules.rule import (
    Fact,
    at_z,
    diagonal,
    need,
    need_constant,
    need_function,
    need_map,
    need_whole,
    rule,
)
from kernelproof.logic.symbolic.identity import same_function


@rule("", "psd", "a constant that is not negative")
def constant(at: Context, *, value: Expr) -> Expr:
    """A constant c >= 0 is a kernel."""
    need_constant(at, value, ">=")
    return value


@rule("", "psd", "an inner product of features, with φ(x) = {map}")
def features(at: Context, *, map: Expr) -> Expr:
    """For any scalar or vector function φ, dot(φ(x), φ(z)) is a kernel."""
    need_map(at, map)
    is_scalar = length(map, at.domain.dimension) == 1
    return (tree.multiply if is_scalar else tree.dot)(map, at_z(map))


@rule("", "psd", "φ(x)ᵀAφ(z), where exact elimination shows that A is PSD")
def matrix(at: Context, *, product: Expr) -> Expr:
    """For a symmetric PSD matrix A of rationals and any φ, dot(φ(x), A@φ(z)) is a kernel."""
    need_psd_rows(at, product)
    return tree.dot(product.children[-1], at_z(product))


def need_psd_rows(at: Context, product: Expr) -> None:
    need(isinstance(product, tree.MatVec), "the argument has the form A@φ(x)", product)
    need_map(at, product)
    rows = product.children[:-1]
    values = [[tree.as_rational(entry) for entry in row.children] for row in rows]
    entries = [[value for value in row if value is not None] for row in values]
    is_square = all(isinstance(row, tree.Vector) and len(row.items) == len(rows) for row in rows)
    need(is_square and entries == values, "the matrix is square, with rational entries", product)
    need(asymmetric_pair(entries) is None, "the matrix is symmetric", product)
    is_psd = is_clearly_definite(entries) or isinstance(decompose(entries, at.budget), Squares)
    need(is_psd, "the matrix is PSD", product)


@rule("same same ...", "same", "the sum of {all}")
def sum_(at: Context, *terms: Fact) -> Expr:
    """A sum of kernels is a kernel, and a sum of CND functions is CND."""
    return tree.add(*(term.formula for term in terms))


@rule("psd psd ...", "psd", "the product of {all} (Schur's product theorem)")
def product(at: Context, *factors: Fact) -> Expr:
    """A product of kernels is a kernel (Schur's product theorem)."""
    return tree.multiply(*(factor.formula for factor in factors))


@rule("same", "same", "{0} times {by}, which is not negative")
def scale(at: Context, k: Fact, *, by: Expr) -> Expr:
    """For c >= 0, c*k is a kernel if k is, and CND if k is."""
    need_constant(at, by, ">=")
    return tree.multiply(by, k.formula)


@rule("psd", "psd", "a whole power of {0}, which is a repeated product")
def power(at: Context, k: Fact, *, exponent: Expr) -> Expr:
    """For a kernel k and a whole number d >= 0, k^d is a kernel."""
    need_constant(at, exponent, ">=")
    need_whole(at, exponent)
    return tree.power(k.formula, exponent)


@rule("psd", "psd", "exp of {0}: a limit of sums of its powers with positive weights")
def exp(at: Context, k: Fact) -> Expr:
    """For a kernel k, exp(k) is a kernel."""
    return tree.call("exp", k.formula)


@rule("psd", "psd", "f(x) times {0} times f(z), with f(x) = {factor}")
def conformal(at: Context, k: Fact, *, factor: Expr) -> Expr:
    """For a kernel k and any real function f, f(x)*k(x,z)*f(z) is a kernel."""
    need_function(at, factor)
    return tree.multiply(factor, k.formula, at_z(factor))


@rule(
    "psd",
    "psd",
    "{0} divided by the square root of its diagonal at x and at z, where that is not 0",
)
def normalise(at: Context, k: Fact) -> Expr:
    """For a kernel k, let f(x) be 1/sqrt(k(x,x)) where k(x,x) > 0, and 0 elsewhere. Then
    f(x)*k(x,z)*f(z) is a kernel."""
    squared_length = diagonal(k.formula)
    factor = tree.Where(
        (">",), (squared_length, tree.ZERO), inverse_root(squared_length), tree.ZERO
    )
    return tree.multiply(factor, k.formula, at_z(factor))


def inverse_root(expr: Expr) -> Expr:
    return tree.divide(tree.ONE, tree.call("sqrt", expr))


@rule("same", "same", "the same function as {0}")
def rewrite(at: Context, k: Fact, *, to: Expr) -> Expr:
    """A formula that is defined on the whole domain, and equal to k there, is what k is."""
    require_scalar(to, at.domain.dimension)
    require_defined(at, to, given=k.formula)
    equal = same_function(at, k.formula, to)
    need(equal, f"{short_text(to)} is the same function as {short_text(k.formula)}", to)
    return to
