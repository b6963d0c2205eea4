"""Kernels that are mixtures of exp(-s*ψ), for a CND function ψ."""

from kernelproof.formula import tree
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.profile import read_profile, values_of
from kernelproof.logic.rules.rule import (
    Fact,
    at_z,
    diagonal,
    need,
    need_constant,
    need_coordinates,
    need_function,
    need_signs,
    rule,
    scaled_distance,
)
from kernelproof.logic.symbolic.identity import same_function


def _if_zero(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    return tree.Where(("==",), (test, tree.ZERO), then, otherwise)


@rule("cnd", "psd", "exp of minus {0} (Schoenberg's theorem)")
def schoenberg(at: Context, distance: Fact) -> Expr:
    """If ψ is CND, then exp(-ψ) is a kernel."""
    return tree.call("exp", tree.negate(distance.formula))


@rule("cnd", "psd", "f({variable}) = {profile} of {0}; f is completely monotone")
def completely_monotone(at: Context, distance: Fact, *, profile: Expr, variable: Expr) -> Expr:
    """Let ψ >= 0 be CND. If f is completely monotone on (0,inf), and continuous at 0 unless
    ψ > 0, then f(ψ) is a kernel: f mixes exp(-s*t) (Bernstein), and each exp(-s*ψ) is a kernel
    (Schoenberg). Examples are t^-a, 1/cosh(sqrt(t)) and the Matérn functions."""
    f = read_profile(at, profile, variable, values_of(at, distance))
    f.need_completely_monotone()
    return f.of(distance.formula)


@rule("cnd", "psd", "the limit of exp(-s*ψ) as s grows, for ψ in {0}")
def equality(at: Context, distance: Fact) -> Expr:
    """If ψ >= 0 is CND, then where(ψ == 0, 1, 0) is a kernel."""
    values_of(at, distance)
    return _if_zero(distance.formula, tree.ONE, tree.ZERO)


@rule(
    "cnd",
    "psd",
    "f({variable}) = {profile} of {0}; f is completely monotone, and at most {at_zero}",
)
def completed_at_zero(
    at: Context, distance: Fact, *, profile: Expr, variable: Expr, at_zero: Expr
) -> Expr:
    """Let ψ >= 0 be CND, and f completely monotone on (0,inf) with a limit of at most c at 0.
    Then where(ψ == 0, c, f(ψ)) is a kernel (Bernstein, Schoenberg)."""
    values_of(at, distance)
    need_constant(at, at_zero)
    f = read_profile(at, profile, variable, POSITIVE)
    f.need_completely_monotone()
    f.need_limit_at_most(at_zero)
    return _if_zero(distance.formula, at_zero, f.of(distance.formula))


@rule("psd cnd", "psd", "the limit of k/(ψ + ε), for k in {0} and ψ in {1}; k is 0 wherever ψ is")
def ratio(at: Context, k: Fact, distance: Fact, *, on_diagonal: Expr) -> Expr:
    """Let k be a kernel and ψ >= 0 be CND, with k(x,x) = q(x)*ψ(x,x) for some function q. Then k
    is 0 wherever ψ is, and where(ψ == 0, 0, k/ψ) is a kernel."""
    values_of(at, distance)
    need_function(at, on_diagonal)
    multiple = tree.multiply(on_diagonal, diagonal(distance.formula))
    condition = f"{short_text(diagonal(k.formula))} is {short_text(multiple)}"
    need(same_function(at, diagonal(k.formula), multiple), condition, k.formula)
    return _if_zero(distance.formula, tree.ZERO, tree.divide(k.formula, distance.formula))


@rule(
    "cnd cnd psd",
    "psd",
    "f(ψ) - f(χ) for f({variable}) = {profile}, ψ in {0}, χ in {1} and ψ - χ in {2}",
)
def dominated(
    at: Context, larger: Fact, smaller: Fact, gap: Fact, *, profile: Expr, variable: Expr
) -> Expr:
    """Let ψ and χ >= 0 be CND, with ψ - χ a kernel. If f is continuous on [0,inf) and f' is
    completely monotone, then f(ψ) - f(χ) is a kernel: it mixes exp(-s*ψ)*(exp(s*(ψ - χ)) - 1)."""
    between = tree.subtract(larger.formula, smaller.formula)
    need(same_function(at, between, gap.formula), "the third premise is the first less the second")
    f = read_profile(at, profile, variable, values_of(at, smaller))
    f.need_completely_monotone(derivatives=1)
    return tree.subtract(f.of(larger.formula), f.of(smaller.formula))


@rule(
    "cnd",
    "psd",
    "f({variable}) = {profile} with the squared width {0}, suitably weighted (Gneiting)",
)
def varying_width(at: Context, width: Fact, *, map: Expr, profile: Expr, variable: Expr) -> Expr:
    """Let ψ > 0 be CND, φ have d coordinates, and f be completely monotone and continuous at 0.
    Then f(norm(φ(x) - φ(z))^2/ψ)/ψ^(d/2) is a kernel: it mixes cos(dot(w, φ(x) - φ(z))) with
    weights exp(-s*ψ*norm(w)^2). The kernels of Gibbs and of Gneiting are of this form."""
    need_signs(at, diagonal(width.formula), ">")
    count = need_coordinates(at, map)
    f = read_profile(at, profile, variable, NONNEGATIVE)
    f.need_completely_monotone()
    square = tree.power(scaled_distance(at, map, tree.ONE), tree.TWO)
    half = tree.divide(count, tree.TWO)
    volume = width.formula if count == tree.TWO else tree.power(width.formula, half)
    return tree.divide(f.of(tree.divide(square, width.formula)), volume)


@rule("", "psd", "a power of Euler's integral of the features t^a(x), with a(x) = {function}")
def gamma_of_sum(at: Context, *, function: Expr, exponent: Expr) -> Expr:
    """For a(x) > 0 and p >= 0, gamma(a(x) + a(z))^p is a kernel: the second derivative of
    log(gamma(t)) is completely monotone."""
    need_function(at, function)
    need_signs(at, function, ">")
    need_constant(at, exponent, ">=")
    gamma = tree.call("gamma", tree.add(function, at_z(function)))
    return gamma if exponent == tree.ONE else tree.power(gamma, exponent)


@rule("", "psd", "a beta integral of the features t^a(x), with a(x) = {function}")
def beta_of_sum(at: Context, *, function: Expr, shift: Expr) -> Expr:
    """For a(x) > 0, c >= 0 and s = a(x) + a(z), gamma(s)/gamma(s + c) is a kernel."""
    need_function(at, function)
    need_signs(at, function, ">")
    need_constant(at, shift, ">=")
    both = tree.add(function, at_z(function))
    return tree.divide(tree.call("gamma", both), tree.call("gamma", tree.add(both, shift)))
