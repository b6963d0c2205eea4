"""Special functions that are integrals of simpler kernels against a nonnegative density."""

from kernelproof.formula import tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import signs_of
from kernelproof.logic.rules.profile import values_of
from kernelproof.logic.rules.rule import (
    Fact,
    at_z,
    diagonal,
    filled,
    need,
    need_at_least,
    need_constant,
    need_coordinates,
    need_function,
    need_map,
    need_signs,
    rule,
    scaled_distance,
)
from kernelproof.logic.symbolic.normal import indices


@rule("", "psd", "Kummer's function, which mixes Bessel kernels that suit this dimension")
def kummer(at: Context, *, map: Expr, scale: Expr, a: Expr, b: Expr) -> Expr:
    """Let φ have d coordinates, s >= 0 and r = s*norm(φ(x) - φ(z)). For a >= 0 and b >= d/2,
    hyp1f1(a, b, -r^2) is a kernel: it is the mean of the Bessel kernel of order b - 1 at
    2*r*sqrt(G), where G has a gamma distribution of shape a."""
    return _hypergeometric(at, "hyp1f1", map, scale, [a], b)


@rule("", "psd", "Gauss's function, which mixes Bessel kernels that suit this dimension")
def gauss(at: Context, *, map: Expr, scale: Expr, a: Expr, b: Expr, c: Expr) -> Expr:
    """With r and d as for `kummer`, a >= 0, b >= 0 and c >= d/2, hyp2f1(a, b, c, -r^2) is a kernel:
    it is the mean of hyp1f1(a, c, -G*r^2), where G has a gamma distribution of shape b."""
    return _hypergeometric(at, "hyp2f1", map, scale, [a, b], c)


def _hypergeometric(
    at: Context, name: str, map: Expr, scale: Expr, tops: list[Expr], bottom: Expr
) -> Expr:
    for top in tops:
        need_constant(at, top, ">=")
    need_at_least(at, bottom, filled("d/2", d=need_coordinates(at, map)))
    return tree.call(name, *tops, bottom, filled("-r^2", r=scaled_distance(at, map, scale)))


@rule("cnd", "psd", "a Bessel function whose order is the root of {0} (Hartman and Watson)")
def hartman_watson(at: Context, distance: Fact, *, argument: Expr) -> Expr:
    """Let ψ >= 0 be CND and c >= 0. Then besseli(sqrt(ψ), c) is a kernel: it mixes exp(-s*ψ) by
    the Hartman-Watson law. The heat kernel of the integers is of this form."""
    values_of(at, distance)
    need_constant(at, argument, ">=")
    return filled("besseli(sqrt(u), c)", u=distance.formula, c=argument)


@rule("cnd", "psd", "the squared size of a Hankel function of {0} (Nicholson's integral)")
def nicholson(at: Context, distance: Fact, *, order: Expr) -> Expr:
    """Let ψ > 0 be CND. For any real v, besselj(v, ψ)^2 + bessely(v, ψ)^2 is a kernel: it mixes
    besselk(0, s*ψ), which is completely monotone."""
    need_signs(at, diagonal(distance.formula), ">")
    need_constant(at, order)
    return filled("besselj(v, u)^2 + bessely(v, u)^2", v=order, u=distance.formula)


@rule("", "psd", "Euler's integral of the features t^a(x)*(1 - t)^b(x), for {first} and {second}")
def beta_of_sums(at: Context, *, first: Expr, second: Expr) -> Expr:
    """For a(x) > 0 and b(x) > 0, beta(a(x) + a(z), b(x) + b(z)) is a kernel."""
    for function in (first, second):
        need_function(at, function)
        need_signs(at, function, ">")
    return tree.call("beta", *(tree.add(f, at_z(f)) for f in (first, second)))


@rule("", "psd", "Dirichlet's integral of the features prod(t^a(x)), with a(x) = {map}")
def multivariate_beta(at: Context, *, map: Expr) -> Expr:
    """For a vector a(x) of positive numbers and u = a(x) + a(z), prod(gamma(u))/gamma(sum(u)) is a
    kernel: the integral of prod(t^(u - 1)) over the simplex."""
    need_map(at, map)
    is_positive = all(signs_of(at, map, index) <= {1} for index in indices(at, map))
    need(is_positive, f"{short_text(map)} > 0", map)
    return filled("prod(gamma(u))/gamma(sum(u))", u=tree.add(map, at_z(map)))


@rule("", "psd", "the generating function of Gegenbauer polynomials that suit this dimension")
def wallach(at: Context, *, map: Expr, index: Expr) -> Expr:
    """Let u = φ(x) and v = φ(z) lie in the open unit ball of R^d, and B = 1 - 2*dot(u,v) +
    dot(u,u)*dot(v,v). For a >= 0 and a >= d/2 - 1, B^-a is a kernel: the sum over k of
    (norm(u)*norm(v))^k times the Gegenbauer polynomial of degree k and index a, at their cosine."""
    return filled("b^(-a)", b=_lie_ball(at, map, index), a=index)


@rule("", "psd", "a series of Gegenbauer polynomials that suit this dimension (Poisson)")
def poisson_ball(at: Context, *, map: Expr, index: Expr) -> Expr:
    """With u, v, B and a as for `wallach`, (1 - dot(u,u)*dot(v,v))/B^(a + 1) is a kernel: it is the
    same series, with the weights (k + a)/a."""
    template = "(1 - dot(u,u)*dot(v,v))/b^(a + 1)"
    return filled(template, b=_lie_ball(at, map, index), a=index, u=map, v=at_z(map))


def _lie_ball(at: Context, map: Expr, index: Expr) -> Expr:
    need_at_least(at, index, filled("d/2 - 1", d=need_coordinates(at, map)))
    need_constant(at, index, ">=")
    need_signs(at, filled("1 - dot(u,u)", u=map), ">")
    return filled("1 - 2*dot(u,v) + dot(u,u)*dot(v,v)", u=map, v=at_z(map))
