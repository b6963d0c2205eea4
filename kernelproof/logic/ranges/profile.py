"""A formula with parameters as a function of the distance along some axes."""

from collections.abc import Sequence
from dataclasses import replace

from kernelproof.formula import tree
from kernelproof.formula.coordinates import from_the_start, in_coordinates
from kernelproof.formula.domain import BOX, SPHERE, Domain
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, is_infinite
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Guard
from kernelproof.logic.ranges.scope import Point, Scope
from kernelproof.logic.rules.rule import need
from kernelproof.logic.symbolic.identity import is_zero, readings
from kernelproof.logic.symbolic.normal import apply, normal, rebuild
from kernelproof.logic.symbolic.poly import Poly, of
from kernelproof.logic.transforms.isotropy import DISTANCE, corner

_LENGTH = tree.Reduce("norm", (tree.subtract(tree.X, tree.Z),))
_STEP = tree.Param(DISTANCE.label)


def whole_profile(scope: Scope, on_integers: bool = False) -> Poly:
    """f, if the formula is f(norm(x - z)) on a domain that holds a shift of every finite set."""
    domain, size = scope.family.claim.domain, scope.dimension
    need(bool(size) or len(domain.factors) == 1, "the domain is of one kind")
    size = size or scope.claim.least_dimension
    need(size <= 1024, "the dimension is at most 1,024")
    _need_room(domain.with_dimension(size), range(size), on_integers)
    start = tree.number(corner(domain, size))
    need(domain.with_dimension(size).contains([corner(domain, size)] * size), "there is a corner")
    # A candidate, read along the first axis with n kept as it is. The identity is what counts.
    line = in_coordinates(tree.substitute(scope.formula, {tree.N: tree.Param("n")}), size)
    places: dict[Expr, Expr] = {}
    for point in (tree.X, tree.Z):
        for index in range(size):
            value = tree.add(start, _STEP) if (point, index) == (tree.X, 0) else start
            places[tree.Select(point, (index,)) if size > 1 else point] = value
    return _confirmed(scope, scope.formula, tree.substitute(line, places), scope.dimension)


def profile_between(scope: Scope, axes: Sequence[int], x: Point, z: Point) -> Poly:
    """f, if the formula is f(norm(u - v)) when u and v replace x and z on these axes."""
    size = len(x)
    need(list(axes) == sorted(set(axes) & set(range(size))), "the axes are coordinates, in order")
    _need_room(scope.domain, axes, False)
    need(all(x[axis] == z[axis] for axis in axes), "the points agree on the axes")

    def placed(point: Point, moving: Expr) -> Expr:
        items = list(map(scope.given, point))
        for index, axis in enumerate(axes):
            items[axis] = tree.Select(moving, (index,)) if len(axes) > 1 else moving
        return tree.Vector(tuple(items)) if size > 1 else items[0]

    moved = tuple(tree.add(v, _STEP) if i == axes[0] else v for i, v in enumerate(x))
    places: dict[Expr, Expr] = {tree.X: placed(x, tree.X), tree.Z: placed(z, tree.Z)}
    formula = tree.substitute(from_the_start(scope.formula, size), places)
    return _confirmed(scope, formula, scope.between(moved, z), len(axes))


def angle_profile(scope: Scope) -> Poly:
    """f, if the formula is f of the angle between two points of a sphere."""
    sphere = Domain(SPHERE.coordinates, SPHERE, dimension=scope.dimension)
    need(scope.family.claim.domain.with_dimension(scope.dimension) == sphere, "it is a sphere")
    at = replace(scope.at, domain=sphere)
    line, angle = scope.at.given(Guard(of(DISTANCE), NONNEGATIVE)), of(DISTANCE)
    cosine = normal(at, tree.dot(tree.X, tree.Z))
    meanings = {cosine: apply(line, "cos", [angle]), apply(at, "acos", [cosine]): angle}
    form = normal(at, tree.substitute(scope.formula, {tree.N: tree.Param("n")}))
    profile = rebuild(line, form, {old.atom: new for old, new in meanings.items() if old.atom})
    need(not profile.inputs, "the formula depends on the angle alone")
    return profile


def off_zero(scope: Scope, profile: Poly) -> Poly:
    """The same function for distances above 0."""
    return rebuild(scope.at.given(Guard(of(DISTANCE), POSITIVE)), profile)


def _need_room(domain: Domain, axes: Sequence[int], on_integers: bool) -> None:
    owners = [factor for factor in domain.factors for _ in range(factor.least_dimension)]
    for factor in (owners[axis] for axis in axes):
        is_endless = factor.shape == BOX and is_infinite(factor.coordinates.high)
        need(is_endless and (on_integers or not factor.integer), "the domain goes on without end")


def _confirmed(scope: Scope, formula: Expr, along: Expr, dimension: int | None) -> Poly:
    profile = normal(scope.at.given(Guard(of(DISTANCE), NONNEGATIVE)), along)
    # In a fixed dimension n would be read as that, though the piece may hold higher ones.
    formula = tree.substitute(formula, {tree.N: tree.Param("n")})
    is_isotropic = any(
        is_zero(at, normal(at, formula) - rebuild(at, profile, {DISTANCE: normal(at, _LENGTH)}))
        for at in readings(replace(scope.at, domain=Domain(dimension=dimension)))
    )
    need(is_isotropic, "the formula depends on the distance alone")
    return profile
