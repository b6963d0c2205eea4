"""Functions of a sum a(x) + a(z), which mix the features exp(s*a(x))."""

from kernelproof.formula import tree
from kernelproof.formula.interval import Interval
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import bounds
from kernelproof.logic.rules.profile import read_profile
from kernelproof.logic.rules.rule import at_z, need_constant, need_function, rule
from kernelproof.logic.symbolic.convexity import is_moment_function
from kernelproof.logic.symbolic.identity import is_zero, same_function
from kernelproof.logic.symbolic.normal import normal, rebuild
from kernelproof.logic.symbolic.poly import ZERO


@rule("", "psd", "{profile}, a moment generating function, at a(x) + a(z) for a(x) = {function}")
def moments(at: Context, *, function: Expr, profile: Expr, variable: Expr) -> Expr:
    """Let f be continuous on an interval that holds each 2*a(x), and a mixture of exp(s*t) inside
    it. Then f(a(x) + a(z)) is a kernel. Examples are 1/cos(t), t^t and gamma(2*t)/gamma(t)."""
    f = read_profile(at, profile, variable, _sums(at, function))
    f.need(is_moment_function(f.line, f.form), "is a moment generating function")
    return f.of(tree.add(function, at_z(function)))


@rule("", "psd", "a mean of the slope of {profile}, which is a moment generating function")
def mean_moments(
    at: Context, *, function: Expr, profile: Expr, variable: Expr, at_zero: Expr
) -> Expr:
    """Let f be analytic on an interval that holds 0 and each 2*a(x), with f(0) = 0 and f'(0) = c,
    and let f' be a mixture of exp(s*t). For u = a(x) + a(z), where(u == 0, c, f(u)/u) is a kernel:
    the mean of f'(v*u) over v from 0 to 1. An example is sinh(u)/u."""
    interval = _sums(at, function) | Interval.point(0)
    need_constant(at, at_zero)
    f = read_profile(at, profile, variable, interval)
    f.need(same_function(at, f.of(tree.ZERO), tree.ZERO), "vanishes at 0")
    slope = f.closed(interval).derivative()
    gap = rebuild(at, slope, {f.line.t: ZERO}) - normal(at, at_zero)
    f.need(is_zero(at, gap), f"starts with the slope {short_text(at_zero)}")
    f.need(is_moment_function(f.line, slope), "has a slope that is a moment generating function")
    both = tree.add(function, at_z(function))
    return tree.Where(("==",), (both, tree.ZERO), at_zero, tree.divide(f.of(both), both))


def _sums(at: Context, function: Expr) -> Interval:
    need_function(at, function)
    return bounds(at, function) * Interval.point(2)
