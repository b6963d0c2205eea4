"""One linear operator, applied to a kernel in x and again in z, gives a kernel."""

from kernelproof.formula import tree
from kernelproof.formula.domain import BOX
from kernelproof.formula.interval import NONNEGATIVE
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import INPUT_LENGTH, length, require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import Refusal, require_defined
from kernelproof.logic.rules.distances import at_second_points, need_second_point
from kernelproof.logic.rules.profile import read_profile
from kernelproof.logic.rules.rule import (
    Fact,
    at_z,
    difference,
    filled,
    need,
    need_constant,
    need_map,
    need_signs,
    rule,
    scaled_distance,
)
from kernelproof.logic.symbolic.calculus import NotSmooth
from kernelproof.logic.symbolic.identity import MAX_WRITTEN_OUT, is_zero, same_function
from kernelproof.logic.symbolic.normal import indices, normal, rebuild, reduction
from kernelproof.logic.symbolic.partials import partial
from kernelproof.logic.symbolic.poly import Atom, Poly, of
from kernelproof.logic.symbolic.signs import is_nonnegative


@rule("psd", "psd", "{0} under the operator d/d{along} + s, at x and at z, with s(x) = {score}")
def derivative(at: Context, k: Fact, *, along: Expr, score: Expr, to: Expr) -> Expr:
    """Let k be a smooth kernel on a domain with an interior, s any function, and L f the derivative
    of f by one coordinate, plus s*f. Then L applied to k in x and again in z is a kernel, being a
    limit of combinations of differences. Along all of x, s has an entry for each coordinate and
    the results are added up. With s = 0 this is the covariance of a derivative, and with the
    score of a density it is Stein's kernel. The result is computed, and must equal `to`."""
    need(at.domain.is_solid, f"{at.domain} has an interior")
    need_map(at, score)
    fits = length(score, at.domain.dimension) in (1, length(along, at.domain.dimension))
    need(fits, f"{short_text(score)} has an entry for each coordinate of {short_text(along)}")
    require_scalar(to, at.domain.dimension)
    require_defined(at, to, given=k.formula)
    context, result = differentiated(at, k.formula, along, score)
    need(is_zero(context, normal(context, to) - result), f"{short_text(to)} is the derivative", to)
    return to


def differentiated(at: Context, k: Expr, along: Expr, score: Expr) -> tuple[Context, Poly]:
    """The result of `derivative`, after the context in which it has that normal form."""
    dimension, index = at.domain.dimension, None
    match along:
        case tree.X:
            index = 0 if dimension == 1 else None
        case tree.Select(tree.X, (i,)) if 0 <= i < (dimension or 0) <= MAX_WRITTEN_OUT:
            at, index = at.written_out(), i
        case _:
            raise Refusal(f"{short_text(along)} is x, or one coordinate in a fixed dimension")
    is_listed = length(score, dimension) != 1 and indices(at, score) != [None]
    need(not is_listed, f"{short_text(score)} treats all coordinates alike")
    form = normal(at, k)
    at_x, at_other = (normal(at, side, index) for side in (score, at_z(score)))
    by_x, by_z, by_both = _slopes(at, k, index)
    result = by_both + at_x * by_z + at_other * by_x + at_x * at_other * form
    return at, reduction(at, "sum", dimension or INPUT_LENGTH, result) if index is None else result


def _slopes(at: Context, formula: Expr, index: int | None) -> tuple[Poly, Poly, Poly]:
    """The derivatives by x, by z, and by both."""
    form = normal(at, formula)
    try:
        by_x, by_z = (partial(at, form, name, index) for name in "xz")
        return by_x, by_z, partial(at, by_x, "z", index)
    except NotSmooth:
        raise Refusal(f"{short_text(formula)} is smooth on {at.domain}", formula) from None


@rule("psd", "psd", "the Stein kernel of {0}, with the score s(x) = {score}")
def stein(
    at: Context, k: Fact, *, profile: Expr, slope: Expr, bend: Expr, variable: Expr, score: Expr
) -> Expr:
    """On a domain with an interior, let k be f(r), for r = norm(x - z). Let f be smooth on
    (0,inf), and let f, g = f'(t)/t and f'' be continuous up to 0. Then k has two continuous
    derivatives, even at x = z, and the operator of `derivative` along all of x gives the kernel
    dot(s(x), s(z))*f - (dot(s(x) - s(z), x - z) + n - 1)*g - f''. `slope` is g and `bend` is f''.
    The Matérn kernels from order 3/2 on are examples."""
    need(at.domain.is_solid, f"{at.domain} has an interior")
    need_map(at, score)
    fits = length(score, at.domain.dimension) == length(tree.X, at.domain.dimension)
    need(fits, f"{short_text(score)} has an entry for each coordinate")
    f, g, h = (read_profile(at, each, variable, NONNEGATIVE) for each in (profile, slope, bend))
    first = f.derivative()
    g.need(is_zero(f.line.at, g.form * of(f.line.t) - first), "is f'(t)/t")
    h.need(is_zero(f.line.at, h.form - f.derivative(first)), "is f''")
    r = scaled_distance(at, tree.X, tree.ONE)
    need(same_function(at, f.of(r), k.formula), f"the premise is {short_text(f.of(r))}", profile)
    return stein_formula(score, f.of(r), g.of(r), h.of(r))


def stein_formula(score: Expr, f: Expr, g: Expr, h: Expr) -> Expr:
    template = "dot(s, u)*f - (dot(s - u, d) + n - 1)*g - h"
    return filled(template, s=score, u=at_z(score), d=difference(tree.X), f=f, g=g, h=h)


@rule("psd", "cnd", "minus a double integral of {0} and of white noise, up to terms f(x) + f(z)")
def integral(at: Context, k: Fact, *, below: Expr) -> Expr:
    """On an interval, let A be smooth, and K(x,z) = A(min(x,z), max(x,z)). Let the derivative of A
    by x and z be a kernel k where x <= z, and let w = dA/dx - dA/dz be nonnegative where x = z.
    Then -K is CND: the increments of K are integrals of k, plus integrals of w over overlaps."""
    is_interval = at.domain.dimension == 1 and at.domain.shape == BOX and at.domain.is_solid
    need(is_interval, f"{at.domain} is an interval")
    require_scalar(below, 1)
    require_defined(at, below)
    by_x, by_z, by_both = _slopes(at, below, 0)
    x, z = (Atom("input", (name, 0)) for name in "xz")
    jump = rebuild(at, by_x - by_z, {z: of(x)})
    need(is_nonnegative(at, jump) or is_zero(at, jump), "the slope never jumps up at x = z", below)
    ordered = at.given_signs(of(x) - of(z), tree.RELATIONS["<="])
    equal = is_zero(ordered, normal(ordered, k.formula) - by_both)
    need(equal, f"{short_text(k.formula)} is the mixed derivative of {short_text(below)}", below)
    return tree.negate(in_order(below))


def in_order(below: Expr) -> Expr:
    low, high = (tree.call(name, tree.X, tree.Z) for name in ("min", "max"))
    return tree.substitute(below, {tree.X: low, tree.Z: high})


@rule("psd", "psd", "{0}, given an observation at {point} (a Schur complement)", moves=True)
def condition(at: Context, k: Fact, *, point: Expr, weight: Expr) -> Expr:
    """Let k be a kernel on a domain that also holds the point p, and let c*k(p,p) <= 1. Then
    k(x,z) - c*k(x,p)*k(p,z) is a kernel, by the Cauchy-Schwarz inequality. With c = 1/(k(p,p) + s)
    it is the covariance of a Gaussian process that was observed at p, with noise of variance s."""
    need_second_point(at, k, point)
    is_fixed = not any(normal(at, point, index).inputs for index in indices(at, point))
    need(is_fixed, f"{short_text(point)} is one fixed point", point)
    need_constant(at, weight)
    left, right, both = at_second_points(k.formula, point)
    share = tree.multiply(weight, both)
    if not is_zero(at, normal(at, share) - 1):
        need_signs(at, tree.subtract(tree.ONE, share), ">=")
    weights = [weight] * (weight != tree.ONE)
    return tree.subtract(k.formula, tree.multiply(*weights, left, right))
