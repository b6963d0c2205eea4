"""Named families of functions of a distance, each valid up to some dimension.

Throughout, φ is a function with d coordinates, c >= 0, and r = c*norm(φ(x) - φ(z)).
"""

from fractions import Fraction

from flint import fmpq_poly

from kernelproof.formula import tree
from kernelproof.formula.domain import SPHERE, Domain
from kernelproof.formula.interval import NONNEGATIVE, Interval
from kernelproof.formula.printing import short_text
from kernelproof.formula.reals import to_fraction
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.profile import line_of, read_profile
from kernelproof.logic.rules.rule import (
    Fact,
    difference,
    filled,
    need,
    need_at_least,
    need_constant,
    need_coordinates,
    need_count,
    need_function,
    polynomial,
    rule,
    scaled_distance,
)
from kernelproof.logic.symbolic.identity import same_function
from kernelproof.logic.symbolic.images import PI_RANGE
from kernelproof.logic.symbolic.normal import normal

_WENDLAND_FACTORS = (
    "1",
    "1 + p*r",
    "1 + p*r + (p^2 - 1)/3*r^2",
    "1 + p*r + (2*p^2 - 3)/5*r^2 + (p^2 - 4)*p/15*r^3",
)


@rule("", "psd", "g({variable}) = {profile} is convex and never rises (Pólya's criterion)")
def polya(at: Context, *, function: Expr, profile: Expr, variable: Expr, exponent: Expr) -> Expr:
    """Let g be continuous on [0,inf), with g' <= 0 and g'' >= 0 on (0,inf), or the maximum of
    such functions. For p >= 1 and any real f, max(g(abs(f(x) - f(z))), 0)^p is a kernel."""
    need_function(at, function)
    need_at_least(at, exponent, tree.ONE)
    pieces = [profile]
    while pieces:
        match pieces.pop():
            case tree.Call("max", both):
                pieces += both
            case piece:
                g = read_profile(at, piece, variable, NONNEGATIVE)
                slope = g.derivative()
                g.need(g.line.is_nonnegative(-slope), "never rises")
                g.need(g.line.is_nonnegative(g.derivative(slope)), "is convex")
    gap = tree.call("abs", difference(function))
    clipped = tree.call("max", tree.substitute(profile, {variable: gap}), tree.ZERO)
    return clipped if exponent == tree.ONE else tree.power(clipped, exponent)


@rule(
    "",
    "psd",
    "the Askey-Wendland function of smoothness {smoothness}; its exponent is large enough",
)
def wendland(at: Context, *, map: Expr, scale: Expr, smoothness: Expr, exponent: Expr) -> Expr:
    """For s from 0 to 3 and p >= (d+1)/2 + 2s, max(1 - r, 0)^p times Wendland's polynomial of
    degree s is a kernel. That polynomial is 1 for s = 0 (Askey) and 1 + p*r for s = 1."""
    s = need_count(smoothness, 0, 3)
    least = filled(f"(d + {1 + 4 * s})/2", d=need_coordinates(at, map))
    need_at_least(at, exponent, least)
    return wendland_function(s, exponent, scaled_distance(at, map, scale))


@rule("", "psd", "a mixture of Askey's functions; its outer exponent is large enough (Golubov)")
def truncated_power(at: Context, *, map: Expr, scale: Expr, inner: Expr, outer: Expr) -> Expr:
    """For 0 < a <= 1 and p >= (d+1)/2, max(1 - r^a, 0)^p is a kernel. It mixes max(1 - r/s, 0)^p
    over s: the ratio of their Mellin transforms is completely monotone."""
    need_constant(at, inner, ">")
    need_at_least(at, tree.ONE, inner)
    need_at_least(at, outer, filled("(d + 1)/2", d=need_coordinates(at, map)))
    return filled("max(1 - r^a, 0)^p", a=inner, p=outer, r=scaled_distance(at, map, scale))


def wendland_function(smoothness: int, exponent: Expr, r: Expr) -> Expr:
    template = "max(1 - r, 0)^p" + f"*({_WENDLAND_FACTORS[smoothness]})" * (smoothness > 0)
    return filled(template, p=exponent, r=r)


@rule(
    "",
    "psd",
    "the volume shared by two balls of diameter 1 in R^{dimension}, smoothed {smoothness} times",
)
def ball_overlap(at: Context, *, map: Expr, scale: Expr, dimension: Expr, smoothness: Expr) -> Expr:
    """The volume shared by two balls of diameter 1 in R^D, at distance r, is a kernel for D >= d.
    D is odd or 2: the triangular, circular and spherical models. Replacing f(r) by the integral of
    t*f(t) beyond r costs two dimensions (Matheron); after s such steps, D >= d + 2s is needed."""
    balls, s = need_count(dimension, 1, 21), need_count(smoothness, 0, 10)
    need(balls % 2 == 1 or balls == 2, "the balls' dimension is odd, or 2", dimension)
    need_at_least(at, tree.number(balls - 2 * s), need_coordinates(at, map))
    return overlap_function(balls, s, scaled_distance(at, map, scale))


def overlap_function(dimension: int, smoothness: int, r: Expr) -> Expr:
    """From the integral of (1 - t^2)^((D-1)/2) between min(r, 1) and 1. It is 1 at r = 0."""
    u = tree.call("min", r, tree.ONE)
    if dimension == 2:
        return filled("2/pi*(acos(u) - u*sqrt(1 - u^2))", u=u)
    t = fmpq_poly([0, 1])
    integrand = (1 - t**2) ** (dimension // 2)
    for _ in range(smoothness + 1):
        rising = integrand.integral()
        overlap = 1 - rising / rising(1)
        integrand = t * overlap
    return polynomial(list(map(to_fraction, overlap.coeffs())), u)


@rule(
    "", "psd", "the mean of cos(dot(w, x - z)) over a ball or a sphere of w (Bessel, order {order})"
)
def bessel(at: Context, *, map: Expr, scale: Expr, order: Expr) -> Expr:
    """For v >= d/2 - 1, besselj(v, r)/r^v, with its limit at r = 0, is a kernel. For v = 0 that is
    besselj(0, r), and for v = 1/2 it is written as its positive multiple sinc(r)."""
    need_at_least(at, order, filled("d/2 - 1", d=need_coordinates(at, map)))
    special = {Fraction(0): "besselj(0, r)", Fraction(1, 2): "sinc(r)"}
    general = "where(r == 0, 1/(2^v*gamma(v + 1)), besselj(v, r)/r^v)"
    value = tree.as_rational(order)
    template = general if value is None else special.get(value, general)
    return filled(template, v=order, r=scaled_distance(at, map, scale))


@rule("", "psd", "a cosine that is damped enough for this dimension (Zastavnyi)")
def damped_cosine(at: Context, *, map: Expr, scale: Expr, frequency: Expr) -> Expr:
    """For d >= 2 and abs(b) <= tan(pi/(2d)), exp(-r)*cos(b*r) is a kernel."""
    d = need_coordinates(at, map)
    need_at_least(at, d, tree.TWO)
    need_constant(at, frequency)
    squared_tangent = {tree.TWO: "1", tree.number(3): "1/3"}.get(d, "tan(pi/(2*d))^2")
    need_at_least(at, filled(squared_tangent, d=d), tree.power(frequency, tree.TWO))
    return filled("exp(-r)*cos(b*r)", b=frequency, r=scaled_distance(at, map, scale))


@rule(
    "psd",
    "psd",
    "the profile of {0}, which is 0 from pi on, at the angle between x and z (Gneiting)",
    moves=True,
)
def geodesic(at: Context, k: Fact, *, profile: Expr, variable: Expr) -> Expr:
    """If f(norm(x - z)) is a kernel on R^3, and f(t) = 0 for t >= pi, then f(acos(dot(x,z))) is a
    kernel on the unit spheres of R^1 to R^4. Gneiting asks that f be continuous, which follows:
    a formula is measurable, so by Crum's theorem f is a continuous function of this kind plus a
    nonnegative jump at 0, and that jump is a kernel on any set."""
    on_sphere = at.domain.shape == SPHERE and (at.domain.dimension or 5) <= 4
    need(on_sphere, "the domain is one sphere, up to sphere^4")
    need(k.domain == Domain(dimension=3), "the premise holds on R^3")
    need(tree.N not in tree.walk(profile), "the profile does not depend on n", profile)
    line = line_of(at, variable, NONNEGATIVE)
    need_constant(line.at, profile)
    radial = tree.substitute(profile, {variable: filled("norm(x - z)")})
    need(radial == k.formula, f"the premise is {short_text(radial)}", profile)
    beyond = normal(at, tree.subtract(variable, tree.PI))
    far = line.on(Interval(PI_RANGE.low)).at.given_signs(beyond, tree.RELATIONS[">="])
    need(same_function(far, profile, tree.ZERO), f"{short_text(profile)} is 0 from pi on", profile)
    return tree.substitute(profile, {variable: filled("acos(dot(x, z))")})
