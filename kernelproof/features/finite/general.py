"""The general term of a listing that is too long to read, or has no end."""

from collections.abc import Sequence

from kernelproof.features.constants import Constants
from kernelproof.features.finite.listing import Listing
from kernelproof.features.finite.symmetric import Symmetric
from kernelproof.features.finite.weights import CoordinateProduct, InnerProduct, PowerSums
from kernelproof.features.finite.writing import renumbered
from kernelproof.features.forms import unused_name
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
    if isinstance(listing.weights, InnerProduct):
        return _of_inner_product(listing.weights, listing.factor, constants)
    weights = listing.weights
    a, w = unused_name("a", constants.claim), unused_name("w", constants.claim)
    if isinstance(weights, CoordinateProduct):
        allowed = sorted(weights.coefficients)
        scale = to_text(constants.as_tree(weights.scale))
        start = "the product of" if weights.scale == 1 else f"`{scale}` times"
        rule = (
            f"Each exponent is one of {', '.join(map(str, allowed))}, and `{w.name}({a.name})` is "
            f"{start} a factor for each:"
        )
        table = [(f"{k}", weights.coefficients[k]) for k in allowed]
    else:
        assert isinstance(weights, PowerSums)
        rule = "The exponents other than 0 form one of these patterns, in any order:"
        table = [(", ".join(map(str, e)), value) for e, value in weights.table.items()]
    rows = [Definition(w, key, constants.as_tree(value)) for key, value in table[:_MAX_WEIGHTS]]
    return [
        f"In general, there is a feature for each list `{a.name}` of exponents, one for each "
        f"input. {rule}",
        GeneralTerm(renumbered(listing.factor), tree.X, a, w, None, rows),
        *_more(len(table) - len(rows)),
    ]


def _of_inner_product(weights: InnerProduct, factor: Expr, constants: Constants) -> list[Block]:
    claim, degrees = constants.claim, weights.degrees
    span = f"is from {degrees[0]:,} to {degrees[-1]:,}"
    if closed := weights.general_coefficient(degree_name(claim), constants):
        return by_degree(claim, factor, tree.X, closed, [], span)
    if len(degrees) <= _MAX_WEIGHTS:
        span = "is " + " or ".join(map(str, degrees))
    known = [(j, constants.as_tree(weights.coefficient(j))) for j in degrees[:_MAX_WEIGHTS]]
    return by_degree(claim, factor, tree.X, None, known, span) + _more(len(degrees) - len(known))


def _more(weights: int) -> list[Block]:
    return [f"Weights that are not shown: {weights:,}."] if weights else []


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
    table: Sequence[tuple[object, Expr]] = [(j.name, closed)] if closed else known
    rows = [Definition(w, str(degree), value) for degree, value in table]
    return [
        f"In general, there is a feature for each list `{a.name}` of whole exponents whose sum "
        f"`{j.name}` {span}, unless its weight is 0.",
        GeneralTerm(renumbered(factor), vector, a, w, j, rows),
    ]
