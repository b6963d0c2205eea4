"""Drop the idle arithmetic that filling in a rule's formula leaves behind. For display only."""

from kernelproof.formula import tree
from kernelproof.formula.tree import Expr


def tidied(expr: Expr) -> Expr:
    """Without terms 0, factors and exponents 1, double negations, and quotients such as 4/2."""
    return tree.rewrite(expr, _tidy_node)


def _tidy_node(node: Expr) -> Expr:
    match node:
        case tree.Call("neg", (tree.ZERO as plain,) | (tree.Call("neg", (plain,)),)):
            return plain
        case tree.Call("+", terms):
            return tree.add(*(part for part in terms if part != tree.ZERO))
        case tree.Call("*", factors):
            kept = [factor for factor in factors if factor != tree.ONE]
            return tree.ZERO if tree.ZERO in kept else tree.multiply(*kept)
        case tree.Call("/" | "^", (plain, tree.ONE)):
            return plain
        case tree.Call("/", (tree.Number(top), tree.Number(bottom))) if bottom and not top % bottom:
            return tree.number(top / bottom)
        case tree.Call("abs" | "sqrt", (tree.ZERO,)) | tree.Reduce("norm", (tree.ZERO,)):
            return tree.ZERO
        case tree.Call("abs", (tree.Call("neg", inner),)) | tree.Reduce(
            "norm", (tree.Call("neg", inner),)
        ):
            return node.with_children(inner)
        case tree.Call("^", (base, tree.Call("neg", (tree.ONE,)))):
            return tree.divide(tree.ONE, base)
        case tree.Call("^", (tree.ZERO, tree.Number(exponent))) if exponent:
            return tree.ZERO
    return node
