"""The general term of a listing that is too long to read, or has no end."""

from collections.abc import Iterable, Sequence

from kernelproof.features.constants import Constants
from kernelproof.features.forms import unused_name
from kernelproof.features.listing import Listing
from kernelproof.features.symmetric import Symmetric
from kernelproof.features.weights import CoordinateProduct, InnerProduct, PowerSums
from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.printing import to_text
from kernelproof.formula.tree import Expr
from kernelproof.render.document import Block
from kernelproof.render.equations import Definition, GeneralTerm

_MAX_WEIGHTS = 12


def general_term(listing: Listing, constants: Constants) -> list[Block] | None:
    """None unless each feature is a monomial whose weight follows from its exponents."""
    if not isinstance(listing, Symmetric):
        return None
    claim, weights = constants.claim, listing.weights
    if isinstance(weights, InnerProduct):
        closed = weights.general_coefficient(degree_name(claim), constants)
        degrees = weights.degrees
        firsts = [] if closed else degrees[:_MAX_WEIGHTS]
        span = f"from {degrees[0]:,} to {degrees[-1]:,}" if len(degrees) > 1 else f"{degrees[0]:,}"
        known = [(j, constants.as_tree(weights.coefficient(j))) for j in firsts]
        return by_degree(claim, listing.factor, tree.X, closed, known, f"is {span}")
    a, w = unused_name("a", claim), unused_name("w", claim)
    if isinstance(weights, CoordinateProduct):
        allowed = sorted(weights.coefficients)
        rule = (
            f"Each exponent is one of {', '.join(map(str, allowed))}, and `{w.name}(a)` is "
            f"`{to_text(constants.as_tree(weights.scale))}` times a factor for each:"
        ).replace("`1` times a", "the product of a")
        table = [(f"{k}", weights.coefficients[k]) for k in allowed]
    else:
        assert isinstance(weights, PowerSums)
        rule = "The exponents other than 0 form one of these patterns, in any order:"
        table = [(", ".join(map(str, e)), value) for e, value in weights.table.items()]
    rows = [Definition(w, key, constants.as_tree(value)) for key, value in table[:_MAX_WEIGHTS]]
    more = len(table) - len(rows)
    return [
        f"In general, there is a feature for each list `{a.name}` of exponents, one for each "
        f"input. {rule}",
        GeneralTerm(listing.factor, tree.X, a, w, None, rows),
        *[f"There are {more:,} more such weights."] * (more > 0),
    ]


def degree_name(claim: Claim) -> tree.Param:
    return unused_name("j", claim)


def by_degree(
    claim: Claim,
    factor: Expr,
    vector: Expr,
    closed: Expr | None,
    known: Sequence[tuple[int, Expr]],
    span: str,
) -> list[Block]:
    """For the sum of w(j) * dot(vector, its value at z)^j. `span` says what j may be."""
    a, w, j = unused_name("a", claim), unused_name("w", claim), degree_name(claim)
    rows = [Definition(w, j.name, closed)] if closed else _weights(w, known)
    return [
        f"In general, there is a feature for each list `{a.name}` of whole exponents whose sum "
        f"`{j.name}` {span}, unless its weight is 0.",
        GeneralTerm(factor, vector, a, w, j, rows),
    ]


def _weights(name: tree.Param, known: Iterable[tuple[int, Expr]]) -> list[Definition]:
    return [Definition(name, str(degree), value) for degree, value in known]
