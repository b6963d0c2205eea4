"""Quotients of two positive numbers' values under a function: the kernels of operator means."""

from kernelproof.formula import tree
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.profile import half_line, read_profile
from kernelproof.logic.rules.rule import at_z, difference, need_function, need_signs, rule
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import rebuild
from kernelproof.logic.symbolic.poly import HALF, of, term
from kernelproof.logic.symbolic.stieltjes import is_pick, is_stieltjes


@rule("", "psd", "divided differences of {profile}, which is operator monotone (Löwner)")
def loewner(at: Context, *, function: Expr, profile: Expr, variable: Expr, slope: Expr) -> Expr:
    """Let a = a(x) >= 0 and b = a(z). Let f continue from (0,inf) to the upper half-plane with
    Im f >= 0, and let f and its slope f' be continuous at 0 unless a > 0. Then
    where(a == b, f'(a), (f(a) - f(b))/(a - b)) is a kernel: it mixes 1/((a + s)*(b + s)).
    Examples are log(t), and t^p for 0 <= p <= 1."""
    need_function(at, function)
    f, g = (read_profile(at, each, variable, half_line(at, function)) for each in (profile, slope))
    f.need(is_pick(f.line, f.form), "is operator monotone")
    f.need(is_zero(f.line.at, f.derivative() - g.form), f"has the slope {short_text(slope)}")
    divided = tree.divide(difference(f.of(function)), difference(function))
    return tree.Where(("==",), (function, at_z(function)), g.of(function), divided)


@rule("", "psd", "(f(a) + f(b))/(a + b) for f({variable}) = {profile} (Kwong, Audenaert)")
def kwong(at: Context, *, function: Expr, profile: Expr, variable: Expr) -> Expr:
    """Let a = a(x) > 0 and b = a(z), and let f(t) be t*g(t^2) for a Stieltjes function g. Then
    (f(a) + f(b))/(a + b) is a kernel: it mixes (a*b + s)/((a^2 + s)*(b^2 + s)). Examples are
    tanh(t), log(1 + t), and t^p for -1 <= p <= 1."""
    need_function(at, function)
    need_signs(at, function, ">")
    f = read_profile(at, profile, variable, half_line(at, function))
    t = f.line.t
    g = rebuild(f.line.at, f.form * of(t) ** -1, {t: term([(t, HALF)])})
    f.need(is_stieltjes(f.line, g), "is t times a Stieltjes function of t^2")
    values = f.of(function), f.of(at_z(function))
    return tree.divide(tree.add(*values), tree.add(function, at_z(function)))
