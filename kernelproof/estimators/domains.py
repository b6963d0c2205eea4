"""The domains on which a formula is tried for some rows of data, when none is given."""

from collections.abc import Callable
from itertools import pairwise

from kernelproof.formula import tree
from kernelproof.formula.coordinates import from_the_start
from kernelproof.formula.domain import Domain, product, usual_domains
from kernelproof.formula.tree import Expr
from kernelproof.logic.proof import Proof
from kernelproof.tiles.points import Rows, rows_outside

_MOST_BLOCKS = 4  # each may take several proofs


def domains_holding(rows: Rows) -> list[Domain]:
    """Widest first and surfaces last, so that a model accepts as many new rows as it can."""
    usual = sorted(usual_domains(rows.shape[1]), key=lambda domain: bool(domain.shape.unit_power))
    return [domain for domain in usual if not len(rows_outside(domain, rows))]


def proof_by_blocks(
    formula: Expr, rows: Rows, prove: Callable[[Domain], Proof | None]
) -> Proof | None:
    """A proof on a product with a factor for each block of columns that the formula slices out.

    It starts from the narrowest factors that hold the rows, and widens each as far as it can.
    """
    blocks = _blocks(formula, rows.shape[1])
    if not 1 < len(blocks) <= _MOST_BLOCKS:
        return None
    options = [
        [d for d in domains_holding(rows[:, block]) if d.dimension != 1 or not d.shape.unit_power]
        for block in blocks
    ]
    factors = [own[-1] for own in options]
    proof = prove(product(factors))
    for position, own in enumerate(options) if proof else ():
        for wider in own[:-1]:
            if found := prove(product([*factors[:position], wider, *factors[position + 1 :]])):
                factors[position], proof = wider, found
                break
    return proof


def _blocks(formula: Expr, width: int) -> list[slice]:
    edges = {0, width}
    for node in tree.walk(from_the_start(formula, width)):
        if isinstance(node, tree.Select) and isinstance(node.vector, tree.Input):
            edges |= {min(node.indices), max(node.indices) + 1}
    return [slice(start, stop) for start, stop in pairwise(sorted(edges))]
