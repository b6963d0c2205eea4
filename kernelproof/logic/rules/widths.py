"""Kernels whose width is itself a function of both points, as in space-time models."""

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, REALS
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import require_scalar
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import require_defined, signs_of
from kernelproof.logic.rules.profile import line_of, read_profile
from kernelproof.logic.rules.rule import (
    Fact,
    diagonal,
    filled,
    need,
    need_at_least,
    need_constant,
    need_coordinates,
    need_signs,
    rule,
    scaled_distance,
)
from kernelproof.logic.symbolic.identity import same_function


@rule("psd", "psd", "a mixture of {0} over {rate}, as {profile} is completely monotone")
def scale_mixture(
    at: Context, k: Fact, *, weight: Expr, square: Expr, rate: Expr, profile: Expr, variable: Expr
) -> Expr:
    """Let Q >= 0, and let w*exp(-s^2*Q) be a kernel for every s. If f is completely monotone and
    continuous at 0, then w*f(Q) is a kernel. This is how Paciorek and Schervish extend a Gaussian
    kernel of varying widths to any profile."""
    _need_gaussians(at, k, weight, square, rate)
    f = read_profile(at, profile, variable, NONNEGATIVE)
    f.need_completely_monotone()
    return tree.multiply(weight, f.of(square))


@rule("psd", "psd", "a mixture of {0} over {rate}, as {profile} is completely monotone")
def completed_mixture(
    at: Context,
    k: Fact,
    *,
    weight: Expr,
    square: Expr,
    rate: Expr,
    profile: Expr,
    variable: Expr,
    at_zero: Expr,
) -> Expr:
    """Let w and Q be as for `scale_mixture`, and f completely monotone on (0,inf) with a limit of
    at most c at 0. Then w*where(Q == 0, c, f(Q)) is a kernel."""
    _need_gaussians(at, k, weight, square, rate)
    need_constant(at, at_zero)
    f = read_profile(at, profile, variable, POSITIVE)
    f.need_completely_monotone()
    f.need_limit_at_most(at_zero)
    return tree.multiply(weight, tree.Where(("==",), (square, tree.ZERO), at_zero, f.of(square)))


def gaussians(weight: Expr, square: Expr, rate: Expr) -> Expr:
    return filled("w*exp(-s^2*q)", w=weight, s=rate, q=square)


def _need_gaussians(at: Context, k: Fact, weight: Expr, square: Expr, rate: Expr) -> None:
    """A fact holds for every value of a name that no assumption mentions."""
    line_of(at, rate, REALS)
    for part in (weight, square):
        require_scalar(part, at.domain.dimension)
        require_defined(at, part, given=k.formula)
        need(rate not in tree.walk(part), f"{short_text(part)} is free of {short_text(rate)}", part)
    need_signs(at, square, ">=")
    family = gaussians(weight, square, rate)
    need(same_function(at, k.formula, family), f"the premise is {short_text(family)}")


@rule("cnd", "psd", "a Cauchy kernel whose width is {0} (Cressie and Huang)")
def cressie_huang(
    at: Context, width: Fact, *, map: Expr, scale: Expr, order: Expr, exponent: Expr
) -> Expr:
    """Let ψ > 0 be CND, φ have d coordinates and r = s*norm(φ(x) - φ(z)). Let v > 0, and for
    m = v - d/2 let p - m be at most 1/2 and at most abs(m). Then ψ^p/(ψ^2 + r^2)^v is a kernel: its
    transform in φ is a multiple of ψ^(p - m)*besselk(m, w*ψ), which is completely monotone in ψ."""
    need_signs(at, diagonal(width.formula), ">")
    need_constant(at, order, ">")
    m = filled("v - d/2", v=order, d=need_coordinates(at, map))
    need_at_least(at, filled("m + 1/2", m=m), exponent)
    if not signs_of(at, exponent) <= {-1, 0}:
        need_at_least(at, filled("2*m", m=m), exponent)
    r = scaled_distance(at, map, scale)
    return filled("u^p/(u^2 + r^2)^v", u=width.formula, r=r, p=exponent, v=order)
