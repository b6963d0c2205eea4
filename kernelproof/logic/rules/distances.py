"""Conditionally negative definite (CND) functions, and how to make kernels of them by centring."""

from kernelproof.formula import tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import length
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.inputs import need_image_within
from kernelproof.logic.rules.profile import half_line, read_profile, values_of
from kernelproof.logic.rules.rule import (
    Fact,
    at_z,
    diagonal,
    difference,
    need,
    need_constant,
    need_function,
    need_map,
    need_signs,
    rule,
)
from kernelproof.logic.symbolic.identity import same_function


@rule("", "cnd", "f(x) + f(z), which weights that add up to 0 cancel")
def separable(at: Context, *, function: Expr) -> Expr:
    """For any real function f, f(x) + f(z) is CND."""
    need_function(at, function)
    return tree.add(function, at_z(function))


@rule("", "cnd", "a constant, which weights that add up to 0 cancel")
def offset(at: Context, *, value: Expr) -> Expr:
    """A constant of either sign is CND."""
    need_constant(at, value)
    return value


@rule("psd", "cnd", "minus the kernel {0}")
def negated(at: Context, k: Fact) -> Expr:
    """For a kernel k, -k is CND."""
    return tree.negate(k.formula)


@rule("", "cnd", "a squared Euclidean distance")
def squared_distance(at: Context, *, map: Expr) -> Expr:
    """For any scalar or vector function φ, norm(φ(x) - φ(z))^2 is CND."""
    need_map(at, map)
    is_scalar = length(map, at.domain.dimension) == 1
    gap = difference(map)
    return tree.power(gap if is_scalar else tree.Reduce("norm", (gap,)), tree.TWO)


@rule("", "cnd", "a norm of a difference in the plane (Herz, Lindenstrauss)")
def plane_norm(at: Context, *, of: Expr) -> Expr:
    """Every norm on a plane embeds in L1. So if φ has two coordinates, norm(φ(x) - φ(z), p) is CND
    for p >= 1 and for p = inf. The argument is norm(φ(x), p)."""
    is_norm = isinstance(of, tree.Reduce) and of.name in ("norm", "maxnorm")
    need(is_norm, f"{short_text(of)} is a norm", of)
    map, *order = of.children
    need_map(at, map)
    need(length(map, at.domain.dimension) == 2, f"{short_text(map)} has two coordinates", map)
    for p in order:
        need_constant(at, tree.subtract(p, tree.ONE), ">=")
    return of.with_children([difference(map), *order])


@rule("psd", "cnd", "a distance in hyperbolic space, over the features of {0} (Faraut, Harzallah)")
def hyperbolic(at: Context, k: Fact, *, height: Expr) -> Expr:
    """Let k be a kernel, and h(x) > 0 with h(x)^2 = 1 + k(x,x). Then acosh(h(x)*h(z) - k(x,z)) is
    CND: it is the distance between two points of a hyperboloid in a Hilbert space."""
    need_function(at, height)
    need_signs(at, height, ">")
    square = tree.add(tree.ONE, diagonal(k.formula))
    is_root = same_function(at, tree.power(height, tree.TWO), square)
    need(is_root, f"{short_text(height)} is the square root of {short_text(square)}", height)
    return tree.call("acosh", tree.subtract(tree.multiply(height, at_z(height)), k.formula))


@rule("cnd", "cnd", "f({variable}) = {profile} of {0}; f is a Bernstein function, up to a constant")
def bernstein(at: Context, distance: Fact, *, profile: Expr, variable: Expr) -> Expr:
    """Let ψ >= 0 be CND. If f' is completely monotone on (0,inf), and f is continuous at 0 unless
    ψ > 0, then f(ψ) is CND. Examples are t^a for 0 <= a <= 1, and log(1 + t)."""
    f = read_profile(at, profile, variable, values_of(at, distance))
    f.need_completely_monotone(derivatives=1)
    return f.of(distance.formula)


@rule("cnd", "psd", "{0}, centred at {origin}", moves=True)
def centre(at: Context, distance: Fact, *, origin: Expr) -> Expr:
    """Let ψ be CND on a domain that holds both x and o(x), for a function o such as 0 or -x. Then
    ψ(x,o(z)) + ψ(o(x),z) - ψ(x,z) - ψ(o(x),o(z)) is a kernel: the covariance of increments."""
    need_second_point(at, distance, origin)
    return centred(distance.formula, origin)


@rule("same", "same", "{0}, added up over x and {other} and over z likewise", moves=True)
def symmetrise(at: Context, k: Fact, *, other: Expr) -> Expr:
    """If the domain of k holds both x and o(x), for a function o such as -x, then
    k(x,z) + k(x,o(z)) + k(o(x),z) + k(o(x),o(z)) is what k is."""
    need_second_point(at, k, other)
    return tree.add(k.formula, *at_second_points(k.formula, other))


def centred(distance: Expr, origin: Expr) -> Expr:
    *crossed, both = at_second_points(distance, origin)
    return tree.add(*crossed, tree.negate(distance), tree.negate(both))


def at_second_points(formula: Expr, other: Expr) -> list[Expr]:
    pairs = (tree.X, at_z(other)), (other, tree.Z), (other, at_z(other))
    return [tree.substitute(formula, {tree.X: x, tree.Z: z}) for x, z in pairs]


def need_second_point(at: Context, k: Fact, other: Expr) -> None:
    dimension, own = at.domain.dimension, k.domain
    need(at.domain.within(own) and own.dimension == dimension, f"{at.domain} is part of {own}")
    need_map(at, other)
    fits = length(other, dimension) == length(tree.X, dimension)
    need(fits, f"{short_text(other)} has as many coordinates as x", other)
    need_image_within(at, other, own)


@rule(
    "",
    "psd",
    "f(a+b) - f(a) - f(b) + f(0) for f({variable}) = {profile}; f'' is completely monotone",
)
def superadditive(
    at: Context, *, function: Expr, profile: Expr, variable: Expr, at_zero: Expr
) -> Expr:
    """Let a(x) >= 0, let f'' be completely monotone on (0,inf), and let f tend to at most c at 0.
    Then f(a(x) + a(z)) - f(a(x)) - f(a(z)) + c is a kernel: the integral of f''(u + v) over a
    rectangle. Examples are t*log(t), and t^p for 1 <= p <= 2."""
    need_function(at, function)
    need_constant(at, at_zero)
    f = read_profile(at, profile, variable, half_line(at, function))
    f.need_completely_monotone(derivatives=2)
    f.need_limit_at_most(at_zero)
    a, b = function, at_z(function)
    return tree.add(f.of(tree.add(a, b)), tree.negate(f.of(a)), tree.negate(f.of(b)), at_zero)
