"""Kernels that are assumed, inner products that a matrix defines, and lists of numbers."""

import itertools
from collections.abc import Sequence

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.instances import entries_of
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.closure import need_psd_rows
from kernelproof.logic.rules.rule import Fact, at_z, need, need_function, need_map, rule

_MOST_COMBINED = 30  # terms
LISTS = {f"list{number}": "vector" for number in range(1, 10)}  # which any proof may name


@rule("", "psd", "by assumption")
def assumed(at: Context, *, kernel: Expr) -> Expr:
    """An unknown kernel k gives the kernel k(x, z)."""
    is_kernel = isinstance(kernel, tree.Unknown) and kernel.kind == "kernel"
    condition = f"{short_text(kernel)} is an unknown kernel at x and z"
    need(is_kernel and kernel.children == (tree.X, tree.Z), condition, kernel)
    return kernel


@rule("", "psd", "an inner product of features: those of the unknown kernel, combined as in {of}")
def combination(at: Context, *, of: Expr) -> Expr:
    """Let φ be the feature map of an unknown kernel k. For any functions w_i and maps p_i, the sum
    of w_i(x)*w_j(z)*k(p_i(x), p_j(z)) is a kernel, with the features sum(w_i(x)*φ(p_i(x))). The
    argument is the sum of w_i(x)*k(p_i(x), z)."""
    terms = combined_terms(of)
    need(0 < len(terms) <= _MOST_COMBINED, f"{short_text(of)} is a sum of w(x)*k(p(x), z)", of)
    need(len({k.name for _, k in terms}) == 1, "the terms have one kernel", of)
    for weight, k in terms:
        need_function(at, weight)
        need_map(at, k.args[0])
    return tree.add(
        *(
            tree.multiply(w, at_z(v), k.with_children([k.args[0], at_z(other.args[0])]))
            for (w, k), (v, other) in itertools.product(terms, repeat=2)
        )
    )


def combined_terms(expr: Expr) -> list[tuple[Expr, tree.Unknown]]:
    """The weight and the kernel of each term w*k(p, z), or nothing if one has another form."""
    terms = []
    for term in tree.operands(expr, "+"):
        is_negated = isinstance(term, tree.Call) and term.name == "neg"
        match tree.operands(term.children[0] if is_negated else term, "*"):
            case [*factors, tree.Unknown(_, "kernel", (_, tree.Z)) as k]:
                weight = tree.multiply(*factors)
                terms.append((tree.negate(weight) if is_negated else weight, k))
            case _:
                return []
    return terms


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


@rule("same", "same", "{0} holds for all vectors, and so for these lists of numbers")
def listed(at: Context, k: Fact, *, to: Expr) -> Expr:
    """What holds for all vectors list1, list2, ... holds for any lists of numbers. A positive list
    is exp of a vector, and one without a negative entry is abs of one."""
    taken = {*at.assumptions.declared, *(node.name for node in tree.unknowns(to))}
    need(taken.isdisjoint(LISTS), "no unknown has the name of a list")
    condition = f"{short_text(k.formula)} is {short_text(to)} with vectors for its lists"
    need(k.formula == with_vectors_for_lists(to, at.domain.dimension), condition, to)
    return to


def with_vectors_for_lists(expr: Expr, dimension: int | None) -> Expr:
    def beside_rows(node: Expr) -> Sequence[Expr]:
        return [node.vector] if isinstance(node, tree.MatVec) else node.children

    lists = ((node, entries_of(node)) for node in tree.walk(expr, beside_rows))
    fitting = ((node, entries) for node, entries in lists if entries and len(entries) == dimension)
    vectors: dict[Expr, Expr] = {}
    for (node, entries), name in zip(fitting, LISTS, strict=False):
        vector, least = tree.Unknown(name, "vector"), min(entries)
        vectors[node] = vector if least < 0 else tree.call("exp" if least else "abs", vector)
    return tree.substitute(expr, vectors)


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
