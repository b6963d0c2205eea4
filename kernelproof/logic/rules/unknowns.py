"""Kernels that are assumed, and inner products that a matrix defines."""

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.closure import need_psd_rows
from kernelproof.logic.rules.rule import Fact, need, rule


@rule("", "psd", "by assumption")
def assumed(at: Context, *, kernel: Expr) -> Expr:
    """An unknown kernel k gives the kernel k(x, z)."""
    is_kernel = isinstance(kernel, tree.Unknown) and kernel.kind == "kernel"
    condition = f"{short_text(kernel)} is an unknown kernel at x and z"
    need(is_kernel and kernel.children == (tree.X, tree.Z), condition, kernel)
    return kernel


@rule("same", "same", "{0} at the points Bx and Bz, where the PSD matrix in {product} is BᵀB")
def metric(at: Context, k: Fact, *, product: Expr) -> Expr:
    """Let k, on the whole space, use x and z only in dot(u, v) and norm(u), for linear
    combinations u and v of them. For a PSD matrix A = BᵀB, putting dot(u, A@v) for dot(u, v) gives
    k(Bx, Bz), which is what k is. The argument is A@x."""
    dimension = at.domain.dimension
    need(at.domain == Domain(dimension=dimension), "the domain is the whole space")
    need(product.children[-1:] == (tree.X,), "the argument has the form A@x", product)
    if isinstance(product, tree.Unknown):
        need(product.kind in ("psd", "pd"), f"{product.name} is PSD", product)
    else:
        need_psd_rows(at, product)
    need(length(product, dimension) == length(tree.X, dimension), "the matrix fits x", product)

    def inner(u: Expr, v: Expr) -> Expr:
        return tree.dot(u, product.with_children([*product.children[:-1], v]))

    changes: dict[Expr, Expr] = {}
    for node in tree.walk(k.formula):
        match node:
            case tree.Reduce("dot", (u, v)) if is_linear(u, dimension) and is_linear(v, dimension):
                changes[node] = inner(u, v)
            case tree.Reduce("norm", (u,)) if is_linear(u, dimension):
                changes[node] = tree.call("sqrt", inner(u, u))
    rest = tree.substitute(k.formula, dict.fromkeys(changes, tree.ZERO))
    condition = f"{short_text(k.formula)} uses x and z only in inner products and norms"
    need(not rest.inputs, condition, k.formula)
    return tree.substitute(k.formula, changes)


def is_linear(expr: Expr, dimension: int | None) -> bool:
    """Whether it is a*x + b*z for numbers a and b, judging by its form alone."""
    match expr:
        case tree.Call("+" | "neg", terms):
            return all(is_linear(part, dimension) for part in terms)
        case tree.Call("*" | "/" as operator, factors):
            rest = [part for part in factors if part.inputs or length(part, dimension) != 1]
            is_above = operator == "*" or not factors[1].inputs
            return len(rest) == 1 and is_above and is_linear(rest[0], dimension)
    return isinstance(expr, tree.Input)
