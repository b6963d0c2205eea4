"""Formulas that can be read, but probably mean something else."""

from kernelproof.latex.meaning.scope import Scope
from kernelproof.latex.meaning.values import Value
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.statement import Statement
from kernelproof.latex.shape.syntax import walk


def require_no_doubt(scope: Scope, statement: Statement, value: Value) -> None:
    """`scope` has been through the formula, and gave this value."""
    formula, skipped = statement.formula, statement.skipped_letters
    for name, kind in scope.kinds.items():
        symbol = scope.spellings[name]
        if kind in ("kernel", "function") and skipped and symbol.text not in skipped:
            cause = f"only the last side is read, and its {name} is not defined; give one side"
            raise refusal(cause, symbol)
    if value.shape == "matrix":
        raise refusal("the formula is a matrix, not a number", formula)
    if not value.varies and scope.kinds:
        cause = "the formula uses no input; name them with a head, as in k(s, t) = or C(h) ="
        raise refusal(cause, formula)
    for definition in scope.definitions:
        if definition.arguments and definition not in scope.expanded:
            cause = f"{definition.name} is defined but not used; give one kernel at a time"
            raise refusal(cause, definition.name)
    unexplained = scope.kinds.keys() - scope.declared.keys()
    has_lag = any(role.plain in ("lag", "distance") for role in scope.roles)
    for node in walk(formula):
        for letter in (part for part in node.parts if str(part) in unexplained):
            # As a term, r is usually a polynomial's constant.
            if str(letter) == "r" and node.kind != "sum" and not has_lag:
                cause = r"r may be the distance or a parameter; add , r = \|x - y\| or , r > 0"
                raise refusal(cause, letter)
            is_fraction = node.kind == "frac" or node.marks == ("", "/")
            if str(letter) == "d" and is_fraction and scope.vectors:
                cause = (
                    r"d may be the dimension or a parameter; add , x \in \mathbb{R}^d or , d > 0"
                )
                raise refusal(cause, letter)
