"""Rules that carry a fact from one domain to another."""

from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import is_infinite
from kernelproof.formula.limits import MAX_NODES
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import INPUT_LENGTH, length, of_inputs
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import bounds, is_whole
from kernelproof.logic.rules.rule import (
    Fact,
    at_z,
    need,
    need_constant,
    need_coordinates,
    need_map,
    need_signs,
    rule,
)
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import indices, normal


@rule("same", "same", "{0} on fewer points", moves=True)
def restrict(at: Context, k: Fact) -> Expr:
    """What holds on a domain holds on any part of it."""
    inside = at.domain.within(k.domain) and (at.domain.dimension or k.least) >= k.least
    need(inside, f"{at.domain} is part of the domain {k.domain}")
    return k.formula


@rule("same", "same", "{0} at the points φ(x) and φ(z), with φ(x) = {map}", moves=True)
def map_inputs(at: Context, k: Fact, *, map: Expr) -> Expr:
    """If φ maps into the domain of k, then k(φ(x), φ(z)) is what k is."""
    need_map(at, map)
    size = length(map, at.domain.dimension)
    replacements: dict[Expr, Expr] = {tree.X: map, tree.Z: at_z(map)}
    if isinstance(size, int):
        fits = k.domain.dimension in (None, size) and size >= k.least
        replacements[tree.N] = tree.number(size)
        # On every dimension at once, the premise holds only in those that are assumed.
        is_open = k.domain.dimension is None and at.domain.dimension is None
        need(not (is_open and "n" in at.assumptions.names), "the assumptions on n still hold")
    elif size == INPUT_LENGTH:
        fits = k.domain.dimension is None
    elif of_inputs(size):
        fits = k.domain.dimension is None
        replacements[tree.N] = need_coordinates(at, map)
        need("n" not in at.assumptions.names, "the assumptions on n still hold")
    else:
        # That a Python function returns enough values is part of the proof's hypothesis.
        uses_n = tree.N in tree.walk(k.formula) or "n" in at.assumptions.names
        fits = k.domain.dimension is None and len(k.domain.factors) == 1 and not uses_n
    need(fits, f"{short_text(map)} has as many coordinates as the points of {k.domain}", map)
    keeps_arrays = size == length(tree.X, at.domain.dimension) or not tree.arrays(k.formula)
    need(keeps_arrays, f"{short_text(map)} has as many coordinates as the unknown arrays", map)
    need_image_within(at, map, k.domain)
    marked = tree.substitute(k.formula, {v: tree.negate(v) for v in (tree.X, tree.Z)})
    need((marked.size - k.formula.size) * map.size <= MAX_NODES, "it is within the limits")
    return tree.substitute(k.formula, replacements)


@rule("same", "same", "{0} at the points x/u and z/u, with u = {unit}", moves=True)
def in_units(at: Context, k: Fact, *, unit: Expr) -> Expr:
    """On an interval with an irrational end, let u > 0, and let each end over u be a rational in
    the closed interval on which k holds. Then k(x/u, z/u) is what k is, up to the exact ends."""
    need_constant(at, unit, ">")
    ends, own = at.domain.ends or (), k.domain.coordinates
    need(
        bool(ends) and at.domain.dimension == 1, f"{at.domain} is an interval with irrational ends"
    )
    is_plain = k.domain == Domain(own, dimension=1)
    need(is_plain, f"{k.domain} is an interval with rational ends")
    for end in ends:
        need(not is_infinite(end.low), f"{at.domain} is bounded")
        share = normal(at, tree.divide(end.expr or tree.number(Fraction(end.low)), unit)).value
        need(share is not None and share in own, f"{end} over {short_text(unit)} lies in {own}")
    return tree.substitute(k.formula, {v: tree.divide(v, unit) for v in (tree.X, tree.Z)})


@rule("same", "same", "{0} for each coordinate, added up", moves=True)
def coordinate_sum(at: Context, k: Fact) -> Expr:
    """If k takes numbers, the sum over coordinates of k(x_i, z_i) is what k is."""
    need_scalar_formula(at, k)
    return tree.Reduce("sum", (k.formula,))


@rule("psd", "psd", "{0} for each coordinate, multiplied together", moves=True)
def coordinate_product(at: Context, k: Fact) -> Expr:
    """For a kernel k on numbers, the product over coordinates of k(x_i, z_i) is a kernel."""
    need_scalar_formula(at, k)
    return tree.Reduce("prod", (k.formula,))


def acts_per_coordinate(expr: Expr) -> bool:
    plain = (tree.Number, tree.Constant, tree.Input, tree.Param, tree.Call, tree.Where)
    # The rules know of an unknown vector only what is true of each entry by itself.
    nodes = (n for n in tree.walk(expr) if not (isinstance(n, tree.Unknown) and n.kind == "vector"))
    return all(isinstance(node, plain) and node != tree.N for node in nodes)


def need_scalar_formula(at: Context, k: Fact) -> None:
    """On vectors, it must act on each coordinate just as it acted on numbers."""
    covered = k.domain.dimension == 1 and at.domain.coordinate().within(k.domain)
    need(covered, f"each coordinate of {at.domain} lies in {k.domain}")
    condition = f"{short_text(k.formula)} has no index, reduction or n"
    need(acts_per_coordinate(k.formula), condition, k.formula)


def need_image_within(at: Context, map: Expr, target: Domain) -> None:
    """Every value of a map that has as many coordinates as the points of `target` is one."""
    if at.domain.leads_into(map, target):
        return
    size = length(map, at.domain.dimension)
    if len(target.factors) > 1:
        fitted = target.with_dimension(size) if isinstance(size, int) else target
        for block, factor in fitted.blocks(map):
            need_image_within(at, block, factor)
        return
    condition = f"{short_text(map)} always lies in {target}"
    conditions = target.shape.conditions(map)
    need(conditions is not None, condition, map)
    # Only a shape's own interval follows from its conditions.
    is_cut = target.integer or target.coordinates != target.shape.coordinates
    for index in indices(at, map) if is_cut else ():
        need(bounds(at, map, index).within(target.coordinates), condition, map)
        need(not target.integer or is_whole(at, map, index), condition, map)
    for left, relation, right in conditions or ():
        gap = left if right == tree.ZERO else tree.subtract(left, right)
        if relation == "==":
            need(same_function(at, left, right), condition, map)
        elif length(gap, at.domain.dimension) == 1:
            need_signs(at, gap, relation)
        else:
            signs = (bounds(at, gap, index).signs for index in indices(at, gap))
            need(all(each <= tree.RELATIONS[relation] for each in signs), condition, map)
