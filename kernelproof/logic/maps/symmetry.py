"""The check of a map that is too long to multiply out, for a kernel g(x) * g(z) * P.

P is a polynomial in the sums of (x*z)^k. If its degree in those sums is m, no monomial has more
than m coordinates. P is symmetric in the coordinates, and setting some to 0 only removes them, so
its weights in m inputs are its weights in any larger number.
"""

from collections.abc import Iterable
from fractions import Fraction

from kernelproof.budget import Budget
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.expansion import Expansion
from kernelproof.logic.maps.matrix import Square
from kernelproof.logic.maps.scalars import Simplifier
from kernelproof.logic.maps.spelling import context_for, times
from kernelproof.logic.rules.rule import at_z, need, weighted
from kernelproof.logic.symbolic.identity import same_function

MAX_POWER = 64  # of x*z in a sum
SLOTS = MAX_POWER + 1

_WORK = 200_000


def slot(power: int) -> Expr:
    """Stands for the sum of (x*z)^power, and at 0 for x*z inside a product over coordinates."""
    return tree.Select(tree.X, (power,))


_PRODUCT = tree.multiply(tree.X, tree.Z)
_SUMS = {
    slot(k): tree.Reduce("sum", (weighted(Fraction(1), (_PRODUCT, k)),)) for k in range(2, SLOTS)
} | {slot(1): tree.dot(tree.X, tree.Z)}


def require_weights(
    claim: Claim,
    factor: Expr,
    profile: Expr,
    size: int,
    squares: Iterable[Square],
    simplifier: Simplifier,
) -> None:
    """`factor` is g, `profile` is P in slots, and `squares` are P's features in `size` inputs."""
    formula = tree.substitute(profile, {**_SUMS, slot(0): _PRODUCT})
    if size != claim.domain.dimension:
        rest = tree.substitute(profile, dict.fromkeys(_SUMS, tree.ONE))
        counts_inputs = any(n == tree.N or isinstance(n, tree.Reduce) for n in tree.walk(rest))
        need(not rest.inputs and not counts_inputs, "the kernel is made of sums of powers of x*z")
        in_slots = Expansion(claim, SLOTS, simplifier, Budget(_WORK)).of(profile)
        need(all(len(m) <= size for m, _ in in_slots.entries), "every monomial is covered")
    Expansion(claim, size, simplifier, Budget(_WORK)).of(formula).require_squares(squares)
    whole = times([factor, at_z(factor), formula])
    is_kernel = "z" not in factor.inputs and same_function(context_for(claim), whole, claim.formula)
    need(is_kernel, "the features are those of this kernel")
