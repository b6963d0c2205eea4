"""Rules about a part of the domain, or a part of a formula."""

from kernelproof.formula import tree
from kernelproof.formula.limits import MAX_NODES
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context, Guard, Signs
from kernelproof.logic.defined import Refusal, require_defined
from kernelproof.logic.rules.inputs import need_image_within
from kernelproof.logic.rules.rule import Fact, at_z, need, need_function, rule
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import normal, zero_test
from kernelproof.logic.symbolic.poly import Poly


@rule("psd", "psd", "{0} where both points pass the test, and the feature 0 for others", moves=True)
def guard(at: Context, k: Fact, *, test: Expr) -> Expr:
    """Let every point x that passes a test lie in the domain of a kernel k. Then k where both x and
    z pass, and 0 elsewhere, is a kernel. The argument is where(the test, 1, 0)."""
    need_function(at, test)
    need(k.domain.dimension == at.domain.dimension, f"{k.domain} has the dimension of {at.domain}")
    match test:
        case tree.Where((relation,), (left, right), tree.ONE, tree.ZERO):
            gap = normal(at, tree.subtract(left, right))
            need_image_within(passing(at, gap, tree.RELATIONS[relation]), tree.X, k.domain)
            inner = tree.Where((relation,), (at_z(left), at_z(right)), k.formula, tree.ZERO)
            return tree.Where((relation,), (left, right), inner, tree.ZERO)
    raise Refusal(f"{short_text(test)} is where(one comparison, 1, 0)")


def passing(at: Context, gap: Poly, signs: Signs) -> Context:
    """What is known where `gap` has one of these signs."""
    inside = at.given_signs(gap, signs)
    return inside if 0 in signs else inside.given(Guard(zero_test(at, gap), nonzero=True))


@rule("same", "same", "{0}, with a part of it written as {to}")
def rewrite_part(at: Context, k: Fact, *, part: Expr, to: Expr) -> Expr:
    """In a formula, a scalar may be replaced by one that is equal to it and defined everywhere."""
    for scalar in (part, to):
        require_scalar(scalar, at.domain.dimension)
    need(k.formula.size * to.size <= 10 * MAX_NODES, "it is within the limits")
    require_defined(at, to, given=k.formula)
    equal = same_function(at, part, to)
    need(equal, f"{short_text(to)} is the same function as {short_text(part)}", to)
    return tree.substitute(k.formula, {part: to})
