"""Monotonicity in the dimension.

If added coordinates that are equal to one constant change no value of the formula, the claim in
each dimension is a restriction of the claim in the next. So a failure carries upwards, and a proof
downwards.
"""

from fractions import Fraction

from kernelproof.budget import Budget
from kernelproof.formula import tree
from kernelproof.formula.assumptions import Assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import BOX, Domain
from kernelproof.formula.shapes import counts_from_end, length
from kernelproof.formula.tree import Expr
from kernelproof.logic.ranges.spans import Family, Span
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import context_of

_FILLERS = (Fraction(0), Fraction(1), Fraction(1, 2), Fraction(-1))


def need_dimensions_from(family: Family, span: Span, dimension: int) -> None:
    """A failure in this dimension is one in every dimension that the span admits."""
    claim = family.within(span)
    if claim.domain.dimension != dimension:
        lowest = claim.domain.dimension or claim.assumptions.interval("n").low
        lowest = max(lowest, claim.least_dimension)
        need(lowest >= dimension, f"no dimension of the piece is below {dimension}")
        need_nested(family.claim)


def need_nested(claim: Claim) -> None:
    domain, formula = claim.domain, claim.formula
    need(len(domain.factors) == 1 and not claim.unknowns, "each dimension lies in the next")
    is_plain = tree.N not in tree.walk(formula) and not counts_from_end(formula)
    need(is_plain and not tree.opaque_functions(formula), "the formula counts no coordinates")
    # A sphere, a ball, a simplex and the nonzero points all take further zeros.
    fillers = [c for c in _FILLERS if domain.coordinate().contains([c])]
    fillers = fillers if domain.shape == BOX else [Fraction(0)]
    is_unseen = any(_is_unseen(claim, tree.number(filler)) for filler in fillers)
    need(is_unseen, "a further coordinate leaves the formula's values as they are")


def _is_unseen(claim: Claim, filler: Expr) -> bool:
    """Whether each reduction over all coordinates gains only a term 0 or a factor 1."""
    others = Assumptions(
        comparisons=tuple(c for c in claim.assumptions.comparisons if "n" not in c.names)
    )
    at = context_of(Domain(), others, Budget())

    def at_filler(node: Expr) -> Expr:
        if length(node, None) == 1:
            return node
        if isinstance(node, tree.Input):
            return filler
        need(isinstance(node, tree.Call | tree.Where), "the formula treats all coordinates alike")
        return node.with_children(list(map(at_filler, node.children)))

    for node in tree.walk(claim.formula):
        is_open = any(not isinstance(length(part, None), int) for part in node.children)
        if not is_open or isinstance(node, tree.Call | tree.Where | tree.Select):
            continue
        if not isinstance(node, tree.Reduce):
            return False
        # In a p-norm 0^p is 0, as p = 0 and p < 0 leave no value.
        entry = node.args[0] if node.name == "norm" else tree.multiply(*node.args)
        if not same_function(at, at_filler(entry), tree.ONE if node.name == "prod" else tree.ZERO):
            return False
    return True
