"""Profiles whose spectrum is known exactly, or that mix profiles whose spectrum is.

Throughout, φ is a function with d coordinates, and r = norm(φ(x) - φ(z)). A profile f is continuous
for t > 0, is at least its limit at 0, and has one smooth formula between any two of its `breaks`.
"""

from collections.abc import Sequence
from dataclasses import replace

from kernelproof.formula import tree
from kernelproof.formula.domain import SPHERE
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.rules.profile import read_pieces
from kernelproof.logic.rules.rule import (
    filled,
    need,
    need_at_least,
    need_coordinates,
    need_count,
    rule,
    scaled_distance,
)
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.identity import is_zero
from kernelproof.logic.symbolic.normal import normal
from kernelproof.logic.transforms.exact import band_density, radial_transform, series_coefficients
from kernelproof.logic.transforms.pieces import Piece, is_cap_mixture, is_continuous
from kernelproof.logic.transforms.positivity import is_never_negative, is_not_negative

MOST_DIMENSION = 41
ANGLE = tree.call("acos", tree.dot(tree.X, tree.Z))


@rule("", "psd", "its exact Fourier transform in R^{dimension} is never negative (Bochner)")
def exact_spectrum(
    at: Context, *, map: Expr, profile: Expr, variable: Expr, breaks: Expr, dimension: Expr
) -> Expr:
    """Let each piece of f be a sum of terms t^k*exp(a*t)*cos(b*t + c), and let f tend to a constant
    of at least 0. If the Fourier transform of the rest is never negative in an odd dimension that
    is at least d, then f(r) is a kernel. From dimension 3 on, k may be -1."""
    odd = _odd_dimension(at, map, dimension)
    f = read_pieces(at, profile, variable, breaks)
    last = f.pieces[-1]
    level = last.line.terms(last.form).get((), forms.ZERO)
    f.need(is_not_negative(at, level), "does not tend to a negative number")
    line, transform = radial_transform([replace(p, form=p.form - level) for p in f.pieces], odd)
    f.need(is_never_negative(line, transform), f"has a nonnegative Fourier transform in R^{odd}")
    return f.of(scaled_distance(at, map, tree.ONE))


@rule("", "psd", "the Fourier transform in R^{dimension} of a nonnegative band of frequencies")
def band_limited(
    at: Context, *, map: Expr, profile: Expr, variable: Expr, breaks: Expr, dimension: Expr
) -> Expr:
    """Let f be a sum of sines over odd powers of t, cosines over even powers, and negative powers.
    It is then the cosine transform of a piecewise polynomial p. If p >= 0, and p(sqrt(s)) is m
    times monotone for an odd dimension 2m + 1 >= d, then f(r) is a kernel."""
    m = _odd_dimension(at, map, dimension) // 2
    f = read_pieces(at, profile, variable, breaks)
    f.need(len({piece.form for piece in f.pieces}) == 1, "has one formula for all t > 0")
    p = band_density(f.pieces[0])
    holds = is_cap_mixture(p, m - 1) if m else all(piece.is_never_negative() for piece in p)
    f.need(holds, f"has a nonnegative spectrum in R^{2 * m + 1}")
    return f.of(scaled_distance(at, map, tree.ONE))


@rule("", "psd", "a mixture of the overlaps of balls in R^{dimension}, smoothed {smoothness} times")
def ball_mixture(
    at: Context,
    *,
    map: Expr,
    profile: Expr,
    variable: Expr,
    breaks: Expr,
    dimension: Expr,
    smoothness: Expr,
) -> Expr:
    """Let g come from f by s steps from f to -f'(t)/t, with all of these continuous for t > 0 and
    not negative beyond the last break. If -g'(sqrt(u)) is m + 1 times monotone, for an odd
    dimension 2m + 1 >= d + 2s, then f(r) is a kernel: g mixes the volumes shared by two balls
    (Gneiting), and each step back costs two dimensions (Matheron). For m = 0 it is Pólya's
    criterion."""
    s = need_count(smoothness, 0, MOST_DIMENSION // 2)
    odd = _odd_dimension(at, map, dimension, 2 * s)
    f = read_pieces(at, profile, variable, breaks)
    pieces = f.pieces
    for _ in range(s):
        f.need(pieces[-1].is_never_negative(), "is not negative far out")
        pieces = [piece.descended() for piece in pieces]
        f.need(is_continuous(pieces), f"has {s} continuous derivative(s)")
    f.need(_mixes_balls(pieces, odd), f"is a mixture of the overlaps of balls in R^{odd}")
    return f.of(scaled_distance(at, map, tree.ONE))


@rule("", "psd", "the volume shared by two balls, in 2*{order} + 1 dimensions")
def hyperspherical(
    at: Context, *, map: Expr, profile: Expr, variable: Expr, breaks: Expr, order: Expr
) -> Expr:
    """Let f(0) >= 0, let f be 0 beyond its one break L, and let f'(t) be a multiple of
    (L^2 - t^2)^v before it, as the derivative of t*hyp2f1(1/2, -v, 3/2, (t/L)^2) is. For any real
    v >= (d - 1)/2, f(r) is a kernel: it mixes the volumes shared by two balls in R^d."""
    need_at_least(at, order, filled("(d - 1)/2", d=need_coordinates(at, map)))
    need(variable not in tree.walk(order), "the order is a constant", order)
    f = read_pieces(at, profile, variable, breaks)
    near, far = f.pieces[:2]
    f.need(len(f.pieces) == 2 and not far.form, "is 0 beyond its one break")
    f.need(is_not_negative(at, near.at_end(-1)), "starts at 0 or above")
    cap, integral = (
        replace(near, form=normal(near.line.at, filled(text, t=variable, v=order)))
        for text in ("(1 - t^2)^v", "t*hyp2f1(1/2, -v, 3/2, t^2)")
    )
    slope = near.slope()
    shapes = (shape.form * slope.at_end(-1) for shape in (cap, integral.slope()))
    f.need(any(is_zero(near.line.at, slope.form - each) for each in shapes), "has that derivative")
    return f.of(scaled_distance(at, map, tree.ONE))


@rule("", "psd", "a mixture of spherical models of the angle between x and z (Gneiting)")
def geodesic_mixture(at: Context, *, profile: Expr, variable: Expr, breaks: Expr) -> Expr:
    """If f >= 0 never rises and -f'(sqrt(u)) is convex, then f(acos(dot(x,z))) is a kernel on the
    unit spheres up to R^4: the spherical model is one there, whatever its range. On a circle it is
    enough that f is convex, as the triangular model is one there."""
    odd = 3 if _need_sphere(at, 4) > 2 else 1
    f = read_pieces(at, profile, variable, breaks)
    f.need(_mixes_balls(f.pieces, odd), "is a mixture of spherical models")
    return f.of(ANGLE)


@rule("", "psd", "its exact Gegenbauer coefficients are never negative (Schoenberg)")
def sphere_series(at: Context, *, profile: Expr, variable: Expr, breaks: Expr) -> Expr:
    """Let each piece of f up to pi be a sum of terms t^k*exp(a*t)*cos(b*t + c). If its Gegenbauer
    coefficients are never negative on the unit sphere of R^D, for the least even D >= n, then
    f(acos(dot(x,z))) is a kernel on that of R^n."""
    order = (_need_sphere(at, 8) - 1) // 2
    f = read_pieces(at, profile, variable, breaks, is_cut=True)
    need(f.unit == forms.of(forms.PI), "the last break is pi", breaks)
    holds = all(is_never_negative(*each) for each in series_coefficients(f.pieces, order))
    f.need(holds, "has nonnegative Gegenbauer coefficients")
    return f.of(ANGLE)


def _mixes_balls(pieces: Sequence[Piece], dimension: int) -> bool:
    falls = [replace(piece, form=-piece.slope().form) for piece in pieces]
    return pieces[-1].is_never_negative() and is_cap_mixture(falls, dimension // 2)


def _odd_dimension(at: Context, map: Expr, dimension: Expr, spent: int = 0) -> int:
    count = need_count(dimension, 1, MOST_DIMENSION)
    need(count % 2 == 1, "the dimension of the transform is odd", dimension)
    need_at_least(at, tree.number(count - spent), need_coordinates(at, map))
    return count


def _need_sphere(at: Context, most: int) -> int:
    dimension = at.domain.dimension or 0
    is_sphere = at.domain.shape == SPHERE and 0 < dimension <= most
    need(is_sphere, f"the domain is one sphere, up to sphere^{most}")
    return dimension
