"""Matheron's walks between dimensions: turning bands, montée and descente.

Throughout, φ is a function with d coordinates, and r = norm(φ(x) - φ(z)). The premise is
f(norm(x - z)) on a whole space. f and the `result` g are continuous for t > 0, have limits at 0
that do not exceed their values there, and are smooth between the `breaks`.
"""

from collections.abc import Callable

from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.profile import Piecewise, read_pieces
from kernelproof.logic.rules.rule import (
    Fact,
    need,
    need_at_least,
    need_constant,
    need_coordinates,
    rule,
    scaled_distance,
)
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.symbolic.poly import Poly, of
from kernelproof.logic.transforms.pieces import Piece

DISTANCE = tree.Reduce("norm", (tree.subtract(tree.X, tree.Z),))


@rule("psd", "psd", "f + {weight}*r*f' for the profile f of {0} (turning bands)", moves=True)
def turning_bands(
    at: Context,
    k: Fact,
    *,
    map: Expr,
    profile: Expr,
    result: Expr,
    variable: Expr,
    breaks: Expr,
    weight: Expr,
) -> Expr:
    """If f gives a kernel on R^(d+2), 0 <= c <= 1/d and g(t) = f(t) + c*t*f'(t), then g(r) is a
    kernel. For c = 1/d, the spectra of f and g have the same distribution of lengths."""
    need_constant(at, weight, ">=")
    need(variable not in tree.walk(weight), "the weight is a constant", weight)
    need_at_least(at, tree.ONE, tree.multiply(weight, need_coordinates(at, map)))
    f, g = _profiles(at, k, map, 2, profile, result, variable, breaks)
    c = normal(at, weight)
    _need_zero(f, g, lambda a, b: a.form + c * of(a.line.t) * a.slope().form - b.form)
    return g.of(scaled_distance(at, map, tree.ONE))


@rule("psd", "psd", "the integral of r*f(r) for the profile f of {0} (montée)", moves=True)
def montee(
    at: Context, k: Fact, *, map: Expr, profile: Expr, result: Expr, variable: Expr, breaks: Expr
) -> Expr:
    """If f gives a kernel on R^(d+2), g'(t) = -t*f(t) and g >= 0 beyond the last break, then g(r)
    is a kernel: g(0) - g(r) is a variogram whose mean far out is at most g(0)."""
    f, g = _profiles(at, k, map, 2, profile, result, variable, breaks)
    _need_zero(f, g, lambda a, b: b.descended().form - a.form * f.unit**2)
    g.need(g.pieces[-1].is_never_negative(), "is not negative far out")
    return g.of(scaled_distance(at, map, tree.ONE))


@rule("psd", "psd", "-f'(r)/r for the profile f of {0} (descente)", moves=True)
def descente(
    at: Context, k: Fact, *, map: Expr, profile: Expr, result: Expr, variable: Expr, breaks: Expr
) -> Expr:
    """If f gives a kernel on R^(d-2), or on R for d <= 3, and g(t) = -f'(t)/t has a limit at 0,
    then g(r) is a kernel: its spectrum has the lengths of that of f, weighted by their squares."""
    f, g = _profiles(at, k, map, -2, profile, result, variable, breaks)
    _need_zero(f, g, lambda a, b: a.descended().form - b.form * f.unit**2)
    return g.of(scaled_distance(at, map, tree.ONE))


def _profiles(
    at: Context, k: Fact, map: Expr, more: int, f: Expr, g: Expr, variable: Expr, breaks: Expr
) -> tuple[Piecewise, Piecewise]:
    """Once the premise is known to be f of the distance, in at least d + `more` dimensions."""
    d, dimension = need_coordinates(at, map), k.domain.dimension
    need(k.domain == Domain(dimension=dimension), "the premise holds on a whole space")
    if dimension:
        need_at_least(at, tree.number(dimension - more), d)
    else:
        need("n" not in at.assumptions.names, "the premise holds in every dimension")
    need(tree.N not in tree.walk(f), "the profile does not depend on n", f)
    radial = tree.substitute(f, {variable: DISTANCE})
    need(radial == k.formula, f"the premise is {short_text(radial)}", f)
    return read_pieces(at, f, variable, breaks), read_pieces(at, g, variable, breaks)


def _need_zero(f: Piecewise, g: Piecewise, gap: Callable[[Piece, Piece], Poly]) -> None:
    holds = all(is_zero(a.line.at, gap(a, b)) for a, b in zip(f.pieces, g.pieces, strict=True))
    g.need(holds, f"comes from {short_text(f.expr)} in that way")
