"""Harmonics of spheres, and functions of the position on a circle."""

from fractions import Fraction

from kernelproof.formula import tree
from kernelproof.formula.domain import parse_domain
from kernelproof.formula.interval import OPEN_UNIT, POSITIVE, UNIT, Interval
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.profile import line_of, read_profile
from kernelproof.logic.rules.rule import (
    Fact,
    at_z,
    difference,
    filled,
    need,
    need_at_least,
    need_constant,
    need_coordinates,
    need_function,
    need_signs,
    need_whole,
    rule,
)
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.identity import is_zero, same_function
from kernelproof.logic.symbolic.normal import normal, rebuild
from kernelproof.logic.symbolic.poly import HALF, ONE, of
from kernelproof.logic.symbolic.signs import is_nonnegative

ONE_TURN, GLOBE = parse_domain("[0,1)"), parse_domain("sphere^3")


@rule("", "psd", "a spherical harmonic of degree {degree}, or a positive sum of them (Schoenberg)")
def zonal(at: Context, *, map: Expr, degree: Expr, index: Expr) -> Expr:
    """Let φ have d coordinates and length 1, and let m >= 0 be whole. For a >= 0 and a >= d/2 - 1,
    gegenbauer(m, a, dot(φ(x), φ(z))) is a kernel: by the addition theorem for the least a, and
    above that because the connection coefficients are nonnegative. For a = 0 it is the limit
    chebyshev(m, ...), and for a = 1/2 it is written legendre(m, ...)."""
    count = need_coordinates(at, map)
    need(same_function(at, tree.dot(map, map), tree.ONE), f"{short_text(map)} has length 1", map)
    need_constant(at, degree, ">=")
    need_whole(at, degree)
    need_constant(at, index, ">=")
    need_at_least(at, index, filled("d/2 - 1", d=count))
    named: dict[Fraction | None, str] = {Fraction(0): "chebyshev", Fraction(1, 2): "legendre"}
    cosine = tree.dot(map, at_z(map))
    if name := named.get(tree.as_rational(index)):
        return tree.call(name, degree, cosine)
    return tree.call("gegenbauer", degree, index, cosine)


@rule("cnd", "psd", "{mean}, which is at least the mean of {0} over the sphere, less {0}")
def sphere_mean(
    at: Context, distance: Fact, *, profile: Expr, variable: Expr, antiderivative: Expr, mean: Expr
) -> Expr:
    """On the unit sphere of R^3, let ψ = f(dot(x,z)) be CND, with f continuous and F' = f. For
    c >= (F(1) - F(-1))/2, c - ψ is a kernel: that is the constant term of f's Legendre series, and
    none of the others is positive (Schoenberg)."""
    need(at.domain == GLOBE, "the domain is sphere^3")
    need_constant(at, mean)
    f = read_profile(at, profile, variable, UNIT)
    on_sphere = f.of(tree.dot(tree.X, tree.Z))
    need(
        same_function(at, on_sphere, distance.formula),
        f"the premise is {short_text(on_sphere)}",
        profile,
    )
    whole = read_profile(at, antiderivative, variable, OPEN_UNIT)
    whole.need(is_zero(f.line.at, whole.derivative() - f.form), "has the derivative f")
    near, t = f.line.on(Interval(0, 1, True, True)), of(f.line.t)
    try:
        top, bottom = (
            near.limit(rebuild(near.at, whole.form, {near.t: end})) for end in (ONE - t, t - 1)
        )
        room = normal(at, mean) - (top - bottom) * HALF
        holds = is_nonnegative(at, room) or is_zero(at, room)
    except NotSmooth:
        holds = False
    holds = holds and variable not in tree.walk(mean)
    need(holds, f"{short_text(mean)} is at least the mean of {short_text(on_sphere)}", mean)
    return tree.subtract(mean, distance.formula)


@rule("same", "same", "{0}, wound round a circle of length {period}", moves=True)
def wrapped(
    at: Context, k: Fact, *, function: Expr, gap: Expr, period: Expr, profile: Expr, variable: Expr
) -> Expr:
    """Let p > 0, let k be g(p*abs(x - z)) on [0,1), and let g(t) = g(p - t) for 0 < t < p. For any
    real f, and u = f(x) - f(z), its opposite or its size, g(mod(u, p)) is what k is: it is k at
    the points frac(f(x)/p) and frac(f(z)/p)."""
    need_function(at, function)
    need_constant(at, period, ">")
    lag = difference(function)
    need(gap in spellings_of_gap(function), f"{short_text(gap)} is {short_text(lag)}", gap)
    line = line_of(at, variable, POSITIVE)
    is_free = not profile.inputs and variable not in tree.walk(period)
    is_free = is_free and tree.N not in tree.walk(tree.Vector((profile, period)))
    need(is_free, "the profile and the period depend on parameters alone", profile)
    wanted = unwound(profile, variable, period)
    need(
        k.domain == ONE_TURN and k.formula == wanted,
        f"the premise is {short_text(wanted)} on [0,1)",
    )
    rest = tree.subtract(period, variable)
    inside = line.at.given_signs(normal(at, rest), tree.RELATIONS[">"])
    mirrored = tree.substitute(profile, {variable: rest})
    condition = f"{short_text(profile)} is the same at {short_text(rest)}"
    need(same_function(inside, profile, mirrored), condition, profile)
    return tree.substitute(profile, {variable: tree.call("mod", gap, period)})


def spellings_of_gap(function: Expr) -> tuple[Expr, ...]:
    lag = difference(function)
    return lag, tree.subtract(at_z(function), function), tree.call("abs", lag)


def unwound(profile: Expr, variable: Expr, period: Expr) -> Expr:
    distance = filled("abs(x - z)" if period == tree.ONE else "p*abs(x - z)", p=period)
    return tree.substitute(profile, {variable: distance})


@rule("", "cnd", "the length of the shorter arc of a circle of length {period}")
def arc_length(at: Context, *, function: Expr, period: Expr) -> Expr:
    """If d = abs(f(x) - f(z)) never exceeds p, then min(d, p - d) is CND: it is half the length
    of the part of the circle that just one of two half circles covers."""
    need_function(at, function)
    need_constant(at, period)
    gap = tree.call("abs", difference(function))
    need_signs(at, tree.subtract(period, gap), ">=")
    return filled("min(d, p - d)", d=gap, p=period)
