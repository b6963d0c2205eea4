"""Strictly positive definite kernels, whose Gram matrices at distinct points are invertible.

A CND function ψ *separates points* if 2*ψ(x,z) > ψ(x,x) + ψ(z,z) wherever x != z. It is then
norm(φ(x) - φ(z))^2 + g(x) + g(z) for a one-to-one map φ into a Hilbert space (Schoenberg).
"""

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import bounds, require_defined
from kernelproof.logic.rules import closure, inputs, mixtures, overlaps, unknowns
from kernelproof.logic.rules.apart import need_one_to_one, need_signs_apart
from kernelproof.logic.rules.profile import line_of, read_profile, values_of
from kernelproof.logic.rules.rule import (
    Fact,
    at_z,
    diagonal,
    filled,
    need,
    need_constant,
    need_function,
    need_signs,
    rule,
)
from kernelproof.logic.symbolic.far import far_limit, settled
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.normal import normal, rebuild
from kernelproof.logic.symbolic.poly import ONE
from kernelproof.logic.symbolic.signs import is_positive


@rule("strict psd ...", "strict", "the sum of {all}, of which the first is strict")
def strict_sum(at: Context, *terms: Fact) -> Expr:
    """A strict kernel plus other kernels is strict."""
    return closure.sum_.derive(at, *terms)


@rule(
    "strict psd ...",
    "strict",
    "the product of {all}; the first is strict, and no diagonal has a 0 (Schur's product theorem)",
)
def strict_product(at: Context, first: Fact, *others: Fact) -> Expr:
    """A strict kernel times kernels with k(x,x) > 0 is strict (Schur's product theorem)."""
    for k in others:
        need_signs(at, diagonal(k.formula), "!=")
    return closure.product.derive(at, first, *others)


@rule("strict", "strict", "{0} times {by}, which is positive")
def strict_scale(at: Context, k: Fact, *, by: Expr) -> Expr:
    """For a strict kernel k and c > 0, c*k is strict."""
    need_constant(at, by, ">")
    return tree.multiply(by, k.formula)


@rule("strict", "strict", "a whole power of {0}, which is a repeated product")
def strict_power(at: Context, k: Fact, *, exponent: Expr) -> Expr:
    """For a strict kernel k and a whole number d > 0, k^d is strict."""
    need_constant(at, exponent, ">")
    return closure.power.derive(at, k, exponent=exponent)


@rule("strict", "strict", "f(x) times {0} times f(z), with f(x) = {factor}, which is never 0")
def strict_conformal(at: Context, k: Fact, *, factor: Expr) -> Expr:
    """For a strict kernel k and a function f that is never 0, f(x)*k(x,z)*f(z) is strict."""
    need_function(at, factor)
    need_signs(at, factor, "!=")
    return closure.conformal.derive(at, k, factor=factor)


@rule(
    "strict",
    "strict",
    "{0} at the points φ(x) and φ(z), with the one-to-one map φ(x) = {map}",
    moves=True,
)
def strict_map(at: Context, k: Fact, *, map: Expr) -> Expr:
    """If φ is one-to-one and maps into the domain of a strict k, then k(φ(x), φ(z)) is strict."""
    need_one_to_one(at, map)
    return inputs.map_inputs.derive(at, k, map=map)


@rule("strict", "strict", "{0} at the points Bx and Bz, where the matrix in {product} is BᵀB")
def strict_metric(at: Context, k: Fact, *, product: Expr) -> Expr:
    """Let k be strict and as for `metric`, and let A be positive definite. Then k(Bx, Bz) is
    strict, since B is invertible."""
    need_one_to_one(at, product)
    return unknowns.metric.derive(at, k, product=product)


@rule(
    "strict strict",
    "strict",
    "the tensor product of {0} at {first} and {1} at {second}, which together determine x",
    moves=True,
)
def strict_tensor(at: Context, k: Fact, other: Fact, *, first: Expr, second: Expr) -> Expr:
    """Let φ and χ together determine x, and map into the domains of the strict kernels k and l.
    Then k(φ(x), φ(z))*l(χ(x), χ(z)) is strict: its Gram matrix lies in a Kronecker product."""
    need_one_to_one(at, first, second)
    is_general = all(fact.domain.dimension or fact.least == 1 for fact in (k, other))
    need(is_general, "each premise holds from dimension 1 up")
    mapped = inputs.map_inputs.derive
    return tree.multiply(mapped(at, k, map=first), mapped(at, other, map=second))


@rule("strict", "strict", "{0} for each coordinate, multiplied together", moves=True)
def strict_coordinate_product(at: Context, k: Fact) -> Expr:
    """For a strict kernel k on numbers, the product over coordinates of k(x_i, z_i) is strict."""
    return inputs.coordinate_product.derive(at, k)


@rule("", "strict", "the Gram matrix of distinct points is the identity")
def nugget(at: Context, *, test: Expr) -> Expr:
    """If u(x,z) is 0 exactly where x = z, then where(u == 0, 1, 0) is strict."""
    indicator = tree.Where(("==",), (test, tree.ZERO), tree.ONE, tree.ZERO)
    require_scalar(test, at.domain.dimension)
    require_defined(at, indicator)
    need(same_function(at, diagonal(test), tree.ZERO), f"{short_text(test)} is 0 where x = z", test)
    need_signs_apart(at, test, "!=")
    return indicator


@rule("", "strict", "the length shared by [0, f(x)] and [0, f(z)]; f is positive and one-to-one")
def strict_minimum(at: Context, *, function: Expr) -> Expr:
    """If f(x) > 0 is one-to-one, then min(f(x), f(z)) is strict: the indicators of distinct
    intervals [0, f(x)] are linearly independent."""
    formula = overlaps.minimum.derive(at, function=function)
    need_signs(at, function, ">")
    need_one_to_one(at, function)
    return formula


@rule(
    "",
    "strict",
    "p(min)*q(max) for p({variable}) = {rising} and q({variable}) = {falling}; p/q rises strictly",
)
def strict_markov(at: Context, *, key: Expr, rising: Expr, falling: Expr, variable: Expr) -> Expr:
    """Let u(x) be one-to-one, and let p and q be positive and continuous on its range. If inside
    that (p/q)' > 0, then p(min(u(x), u(z)))*q(max(u(x), u(z))) is strict: it is
    q*q*min(p/q, p/q)."""
    formula = overlaps.markov.derive(at, key=key, rising=rising, falling=falling, variable=variable)
    need_one_to_one(at, key)
    p, q = (read_profile(at, f, variable, bounds(at, key)) for f in (rising, falling))
    for f in (p, q):
        need_signs(at, f.of(key), ">")
    wronskian = p.derivative() * q.form - p.form * q.derivative()
    p.need(is_positive(p.line.at, wronskian), "rises faster than the other factor")
    return formula


@rule("cnd", "strict", "exp of minus {0}, which separates points (Schoenberg's theorem)")
def strict_schoenberg(at: Context, distance: Fact) -> Expr:
    """If ψ is CND, and 2*ψ(x,z) > ψ(x,x) + ψ(z,z) wherever x != z, then exp(-ψ) is strict: up to
    positive factors it is a Gaussian at distinct points of a Hilbert space."""
    _need_separation(at, distance.formula, ">")
    return mixtures.schoenberg.derive(at, distance)


@rule("psd", "strict", "exp of {0}, whose features differ at distinct points")
def strict_exp(at: Context, k: Fact) -> Expr:
    """If k is a kernel, and 2*k(x,z) < k(x,x) + k(z,z) wherever x != z, then exp(k) is strict: up
    to positive factors it is a Gaussian at distinct points of a Hilbert space."""
    _need_separation(at, k.formula, "<")
    return closure.exp.derive(at, k)


@rule(
    "cnd",
    "strict",
    "f({variable}) = {profile} of {0}, which separates points; f is completely monotone, and not "
    "constant",
)
def strict_mixture(at: Context, distance: Fact, *, profile: Expr, variable: Expr) -> Expr:
    """Let ψ >= 0 be CND, with 2*ψ(x,z) > ψ(x,x) + ψ(z,z) wherever x != z. If f is completely
    monotone on (0,inf) and not constant, and continuous at 0 unless ψ > 0, then f(ψ) is strict:
    it mixes exp(-s*ψ), with some weight on s > 0 (Bernstein, Schoenberg)."""
    _need_separation(at, distance.formula, ">")
    f = read_profile(at, profile, variable, values_of(at, distance))
    f.need_completely_monotone()
    limit = far_limit(f.line, f.form)
    drop = -f.derivative() if limit is None else f.form - limit
    falls = is_positive(f.line.at, drop) or is_positive(at, rebuild(at, drop, {f.line.t: ONE}))
    f.need(falls, "is not constant")
    return f.of(distance.formula)


@rule(
    "psd",
    "strict",
    "{0} is f(norm(x - z)) for f({variable}) = {profile}, whose limit far away is less than f(0)",
)
def strict_radial(at: Context, k: Fact, *, profile: Expr, variable: Expr) -> Expr:
    """Let f(norm(x - z)) be a kernel on a whole Euclidean space, and let f tend to a limit below
    f(0). If f is continuous on (0,inf), or constant from some point on, then the kernel is strict.
    Less the limit, it has a compact support; or a jump at 0 (Crum); or a spectrum that is spread
    over spheres, or on the line has no atoms. No trigonometric sum vanishes on that (Sun)."""
    need(at.domain == Domain(dimension=at.domain.dimension), "the domain is a whole space")
    closed = line_of(at, variable, NONNEGATIVE)
    need_constant(closed.at, profile)
    radial = tree.substitute(profile, {variable: filled("norm(x - z)")})
    need(same_function(at, radial, k.formula), f"the premise is {short_text(radial)}", profile)
    line, name = closed.on(POSITIVE), short_text(profile)
    form = normal(line.at, profile)
    is_tame = line.is_continuous(form) or not settled(line, form).has(line.t)
    need(is_tame, f"{name} is continuous on (0,inf), or ends up constant", profile)
    limit = far_limit(line, form)
    at_zero = normal(at, tree.substitute(profile, {variable: tree.ZERO}))
    falls = limit is not None and is_positive(at, at_zero - limit)
    need(falls, f"{name} tends to less than its value at 0", profile)
    return k.formula


def _need_separation(at: Context, formula: Expr, relation: str) -> None:
    own = diagonal(formula)
    gap = tree.add(tree.multiply(tree.TWO, formula), tree.negate(own), tree.negate(at_z(own)))
    need_signs_apart(at, formula if same_function(at, own, tree.ZERO) else gap, relation)
