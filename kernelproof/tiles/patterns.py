"""Recognise inner products and distances between a function of x and a function of z."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

import numpy as np

from kernelproof.formula import tree
from kernelproof.formula.instances import matrix_of, rows_of
from kernelproof.formula.tree import Call, Expr, Reduce
from kernelproof.numeric.floats import evaluate_vectors, to_float
from kernelproof.prove.trees import quotient, typed_factors

Sides = tuple[Expr, Expr]


def inner_product(node: Expr) -> Sides | None:
    """u(x) and v(z) such that `node` is sum(u*v)."""
    match node:
        case Reduce("dot", (first, second)):
            return _as_product(tree.multiply(first, second))
        case Reduce("sum", (term,)):
            return _as_product(term)
    return None


def squared_distance(node: Expr) -> Sides | None:
    """u(x) and v(z) such that `node` is sum((u - v)^2)."""
    match node:
        case Reduce("sum", (Call("^", (Call("abs", (gap,)) | gap, tree.TWO)),)):
            return as_difference(gap)
        case Reduce("sum" | "dot") if (weighted := _weighted_gap(node)) is not None:
            return as_difference(weighted)
        case Reduce("dot", (gap, same)) | Reduce("sum", (Call("*", (gap, same)),)) if gap == same:
            return as_difference(gap)
        case Reduce("dot", (gap, tree.MatVec(rows, same))) if gap == same:
            root = _root(tree.Vector(rows))
            return as_difference(tree.MatVec(root.children, gap)) if root else None
    return None


def _weighted_gap(node: Reduce) -> Expr | None:
    """sqrt(w)*u, if `node` is the sum of w*u^2 for constant weights that are not negative."""
    sign, top, bottom = typed_factors(tree.multiply(*node.args))
    weights = quotient(*([f for f in side if not f.inputs] for side in (top, bottom)))
    match quotient(*([f for f in side if f.inputs] for side in (top, bottom))):
        case Call("^", (gap, tree.TWO)) if sign > 0 and _is_nonnegative_list(weights):
            return tree.multiply(tree.call("sqrt", weights), gap)
    return None


def _is_nonnegative_list(weights: Expr) -> bool:
    nodes = list(tree.walk(weights))
    if tree.N in nodes or not any(isinstance(node, tree.Vector) for node in nodes):
        return False
    return bool((evaluate_vectors(weights, np.zeros(1), np.zeros(1)) >= 0).all())


@lru_cache(maxsize=16)
def _root(matrix: Expr) -> Expr | None:
    """B, if the matrix is BᵀB up to rounding."""
    rows = rows_of(matrix)
    entries = np.array([list(map(to_float, row)) for row in rows or [[]]])
    if rows is None or not np.isfinite(entries).all() or (entries != entries.T).any():
        return None
    # Columns in different units would swamp one another's eigenvalues.
    scales = np.sqrt(np.where(entries.diagonal() > 0, entries.diagonal(), 1))
    weights, directions = np.linalg.eigh(entries / scales / scales[:, None])
    if weights[0] < -len(weights) * np.finfo(float).eps * weights[-1]:
        return None
    root = np.sqrt(weights.clip(0))[:, None] * directions.T * scales
    return matrix_of([list(map(Fraction, row)) for row in root.tolist()])


def manhattan_distance(node: Expr) -> Sides | None:
    """u(x) and v(z) such that `node` is sum(abs(u - v))."""
    match node:
        case Reduce("sum", (Call("abs", (gap,)),)) | Reduce("norm", (gap, tree.ONE)):
            return as_difference(gap)
    return None


def regrouped(node: Reduce, length: Callable[[Expr], int]) -> Expr | None:
    """A sum without its constant factors, or a product of exponentials as that of a sum."""

    def is_number(part: Expr) -> bool:
        return not part.inputs and length(part) == 1

    match node:
        case Reduce("sum", (Call("neg" | "*" | "/" as name, args) as term,)):
            varying = [arg for arg in args if not is_number(arg)]
            if len(varying) == 1 and (name != "/" or is_number(args[1])):
                return term.with_children(
                    [a if is_number(a) else Reduce("sum", (a,)) for a in args]
                )
        case Reduce("prod", (Call("exp", exponent),)):
            return tree.call("exp", Reduce("sum", exponent))
        case Reduce("prod", (Call("*", factors) as term,)) if length(term) > 1:
            has_exp = any(isinstance(factor, Call) and factor.name == "exp" for factor in factors)
            if has_exp and all(length(factor) == length(term) for factor in factors):
                return tree.multiply(*(Reduce("prod", (factor,)) for factor in factors))
    return None


def on_diagonal(expr: Expr) -> Expr:
    """A formula with the same value where x = z, without the distances that are 0 there."""
    zeros: dict[Expr, Expr] = {}
    for node in tree.walk(expr):
        if isinstance(node, Reduce):
            is_norm = node.name == "norm" and node.args[1:] in ((), (tree.TWO,))
            sides = squared_distance(node) or manhattan_distance(node)
            if (as_difference(node.args[0]) if is_norm else sides) == (tree.X, tree.Z):
                zeros[node] = tree.ZERO
    return tree.substitute(expr, zeros)


def needs_only_length(expr: Expr) -> bool:
    """Whether the value at x = z is a function of norm(x) alone."""
    points = tree.X, tree.Z
    lengths = [tree.dot(u, v) for u in points for v in points]
    lengths += [Reduce("norm", (u, *order)) for u in points for order in ((), (tree.TWO,))]
    rest = tree.substitute(expr, dict.fromkeys(lengths, tree.ONE))
    return not rest.inputs and tree.N not in tree.walk(rest)


def as_difference(node: Expr) -> Sides | None:
    """u(x) and v(z) such that `node` is u - v, looking through linear maps."""
    if len(node.inputs) < 2:
        return None
    if isinstance(node, Call) and node.name == "+":
        sides = _by_side(node.args)
        return sides and (tree.add(*sides[0]), _opposite(tree.add(*sides[1])))
    varying = [child for child in node.children if child.inputs]
    match node:
        case Call("neg" | "*") | tree.Select() if len(varying) == 1:
            inner = varying[0]
        case Call("/", (inner, _)) | tree.MatVec(_, inner) if varying == [inner]:
            pass
        case _:
            return None
    parts = as_difference(inner)
    if parts is None:
        return None
    left, right = (tree.substitute(node, {inner: part}) for part in parts)
    return left, right


def _opposite(node: Expr) -> Expr:
    return node.args[0] if isinstance(node, Call) and node.name == "neg" else tree.negate(node)


def _as_product(node: Expr) -> Sides | None:
    match node:
        case Call("*", factors) if sides := _by_side(factors):
            return tree.multiply(*sides[0]), tree.multiply(*sides[1])
        case Call("/", (top, bottom)) if not bottom.inputs and (parts := _as_product(top)):
            return tree.divide(parts[0], bottom), parts[1]
    return None


def _by_side(operands: tuple[Expr, ...]) -> tuple[list[Expr], list[Expr]] | None:
    """The operands without z and those with z, unless one has both inputs."""
    if any(len(operand.inputs) == 2 for operand in operands):
        return None
    return (
        [operand for operand in operands if "z" not in operand.inputs],
        [operand for operand in operands if "z" in operand.inputs],
    )
