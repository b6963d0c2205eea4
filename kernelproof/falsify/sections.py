"""A claim on one factor of its domain, with the other coordinates held still.

There a formula often has a form that the stages know, such as a function of x - z alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kernelproof.formula import tree
from kernelproof.formula.claim import Claim
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.domain import BOX, Domain, product
from kernelproof.formula.tree import Expr
from kernelproof.logic.witness import Point, Witness
from kernelproof.numeric.spaces import space_of

_MOST_FACTORS = 3  # with more, searching each would take longer than searching the whole


@dataclass(frozen=True)
class Section:
    claim: Claim
    before: Point
    after: Point

    def lifted(self, witness: Witness) -> Witness:
        """A witness against the section, as one against the whole claim."""
        points = tuple((*self.before, *point, *self.after) for point in witness.points)
        return replace(witness, points=points)


def sections(claim: Claim) -> Iterator[Section]:
    domain, size = _as_product(claim), claim.least_dimension
    uses_n = "n" in claim.assumptions.names or tree.N in tree.walk(claim.formula)
    if uses_n or not 1 < len(domain.factors) <= _MOST_FACTORS:
        return
    space = space_of(domain, size)
    (still,) = space.exact(space.finest(space.plainest[None]))
    start = 0
    for factor, fixed in zip(domain.factors, space.factors, strict=True):
        stop = start + fixed.dimension
        formula = from_the_start(claim.formula, size) if factor.dimension else claim.formula
        if (own := _on_block(formula, still, range(start, stop), factor)) and own.inputs:
            yield Section(Claim(own, factor, claim.assumptions), still[:start], still[stop:])
        start = stop


def _as_product(claim: Claim) -> Domain:
    """A slice such as x[:-1] divides a box into factors too."""
    domain = claim.domain
    cuts = {(n.start, n.cut) for n in tree.walk(claim.formula) if isinstance(n, tree.Slice)}
    if domain.shape != BOX or domain.dimension or len(cuts) != 1:
        return domain
    ((start, cut),) = cuts
    return product(domain.with_dimension(size) for size in (start, None, cut) if size != 0)


def _on_block(formula: Expr, still: Point, block: range, factor: Domain) -> Expr | None:
    """With x and z for the block alone. None if the formula reads across the block's edge."""
    replacements: dict[Expr, Expr] = {}
    for node in tree.walk(formula):
        match node:
            case tree.Slice(tree.Input() as point, start, cut):
                if (start, len(still) - cut) == (block.start, block.stop):
                    replacements[node] = point
            case tree.Select(tree.Input() as point, indices):
                # Past a block of any dimension, only an index from the end is surely outside it.
                after = block.stop if factor.dimension else len(still)
                outside = range(block.stop - len(still), block.start), range(after, len(still))
                if all(any(i in span for span in outside) for i in indices):
                    replacements[node] = _numbers(still, indices)
                elif factor.dimension and all(i in block for i in indices):
                    own = tuple(i - block.start for i in indices)
                    is_whole = indices == tuple(block)
                    replacements[node] = point if is_whole else tree.Select(point, own)
    if tree.substitute(formula, dict.fromkeys(replacements, tree.ZERO)).inputs:
        return None
    return tree.substitute(formula, replacements)


def _numbers(point: Point, indices: tuple[int, ...]) -> Expr:
    items = tuple(tree.number(point[index]) for index in indices)
    return tree.Vector(items) if len(items) > 1 else items[0]
