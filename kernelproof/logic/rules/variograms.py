"""Variograms."""

from kernelproof.formula import tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.rule import Fact, diagonal, need, rule
from kernelproof.logic.symbolic.identity import same_function


@rule("cnd", "variogram", "{0} is 0 where x = z")
def variogram(at: Context, distance: Fact) -> Expr:
    """A CND function that is 0 wherever x = z is a variogram."""
    is_zero = same_function(at, diagonal(distance.formula), tree.ZERO)
    need(is_zero, f"{short_text(distance.formula)} is 0 where x = z", diagonal(distance.formula))
    return distance.formula
