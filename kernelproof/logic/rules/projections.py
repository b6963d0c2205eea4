"""Brownian motion, less its projection on a few functions (Bessel's inequality)."""

from fractions import Fraction
from itertools import pairwise

from flint import fmpq, fmpq_mat, fmpq_poly

from kernelproof.formula import tree
from kernelproof.formula.interval import Interval
from kernelproof.formula.printing import short_text
from kernelproof.formula.reals import rational, to_fraction
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import Refusal
from kernelproof.logic.matrices import Squares, asymmetric_pair, decompose
from kernelproof.logic.rules.profile import Profile, read_profile
from kernelproof.logic.rules.rule import at_z, difference, need, rule
from kernelproof.logic.symbolic.normal import rebuild

_MAX_LISTED = 12


@rule("", "cnd", "white noise less a part of finite rank, integrated (Bessel's inequality)")
def projection(at: Context, *, product: Expr, knots: Expr, variable: Expr) -> Expr:
    """Let the domain lie between the first and last of some rising rational knots. Let each f_i be
    continuous, and a rational polynomial between neighbouring knots, and let G_ij be the integral
    of f_i'*f_j'. For a symmetric rational C with G - G*C*G PSD, abs(x - z)/2 + dot(f(x), C@f(z)) is
    CND: the identity less the sum of C_ij*f_i'*f_j' is a positive operator. The argument is C@f."""
    ends = _rationals(knots)
    need(len(ends) > 1 and all(a < b for a, b in pairwise(ends)), "the knots rise", knots)
    span = Interval(ends[0], ends[-1])
    is_inside = at.domain.dimension == 1 and at.domain.coordinates.within(span)
    need(is_inside, f"{at.domain} lies in {span}")
    if not isinstance(product, tree.MatVec) or not isinstance(product.vector, tree.Vector):
        raise Refusal("the argument has the form C@[f, g, ...]", product)
    rows, functions = list(map(_rationals, product.rows)), product.vector.items
    is_square = {len(rows), *map(len, rows)} == {len(functions)}
    need(is_square and asymmetric_pair(rows) is None, "the matrix is symmetric", product)
    profiles = [read_profile(at, f, variable, span) for f in functions]
    gram = fmpq_mat(len(rows), len(rows))
    for low, high in pairwise(ends):
        slopes = [_piece(f, low, high).derivative() for f in profiles]
        gram += fmpq_mat([[_integral(f * g, low, high) for f in slopes] for g in slopes])
    room = gram - gram * fmpq_mat([list(map(rational, row)) for row in rows]) * gram
    entries = [list(map(to_fraction, row)) for row in room.tolist()]
    need(isinstance(decompose(entries, at.budget), Squares), "G - G*C*G is PSD", product)
    at_x = tree.substitute(product, {variable: tree.X})
    gap = tree.divide(tree.call("abs", difference(tree.X)), tree.TWO)
    return tree.add(gap, tree.dot(at_x.children[-1], at_z(at_x)))


def _rationals(listed: Expr) -> list[Fraction]:
    values = list(map(tree.as_rational, listed.items)) if isinstance(listed, tree.Vector) else []
    is_rational = 0 < len(values) <= _MAX_LISTED and None not in values
    need(is_rational, f"{short_text(listed)} lists up to {_MAX_LISTED} rational numbers", listed)
    return [value for value in values if value is not None]


def _piece(f: Profile, low: Fraction, high: Fraction) -> fmpq_poly:
    line = f.line.on(Interval(low, high, True, True))
    values = [c.value for c in line.coefficients(rebuild(line.at, f.form)) or []]
    f.need(bool(values) and None not in values, "is a rational polynomial between the knots")
    return fmpq_poly([rational(value) for value in values if value is not None])


def _integral(f: fmpq_poly, low: Fraction, high: Fraction) -> fmpq:
    rising = f.integral()
    return rising(rational(high)) - rising(rational(low))
