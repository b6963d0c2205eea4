"""Factors that are known to be completely monotone as functions of u^2, for u > 0.

u^v K_v(u) is a mixture of Gaussians in u, for every real v. For a >= 0 and -1 < c <= 1,
(cosh(u) + c)^-a and (u/sinh(u))^a are limits of products of (1 + b u^2)^-a, because cosh(u) + c
and sinh(u)/u have only imaginary zeros.
"""

from dataclasses import dataclass

from kernelproof.logic.context import Context
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.normal import apply
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, Atom, Factor, Poly, constant
from kernelproof.logic.symbolic.powers import exponential, power
from kernelproof.logic.symbolic.signs import is_nonnegative, is_positive


@dataclass(frozen=True)
class RadialFactor:
    """A factor is g(u^2) * rest, where g is completely monotone and tends to `at_zero` at 0."""

    u: Poly
    rest: Poly
    at_zero: Poly | None


def radial_factor(at: Context, factor: Factor, t: Atom) -> RadialFactor | None:
    atom, exponent = factor
    if not atom.args or exponent.has(t):
        return None
    if atom.kind == "besselk" and exponent == ONE:
        order, u = atom.args
        if order.has(t) or not is_positive(at, u):
            return None
        limit = power(at, constant(2), order - 1) * apply(at, "gamma", [order])
        return RadialFactor(u, power(at, u, -order), limit if is_positive(at, order) else None)
    if not is_nonnegative(at, -exponent):
        return None
    if atom.kind == "sinh" and is_positive(at, atom.args[0]):
        return RadialFactor(atom.args[0], power(at, atom.args[0], exponent), ONE)
    if shifted := _as_shifted_cosh(at, forms.of(atom)):
        u, size, shift, drift = shifted
        if not shift.has(t) and is_positive(at, size + shift) and is_nonnegative(at, size - shift):
            rest = exponential(at, drift * exponent)
            return RadialFactor(u, rest, power(at, size + shift, exponent))
    return None


def _as_shifted_cosh(at: Context, base: Poly) -> tuple[Poly, Poly, Poly, Poly] | None:
    """(u, a, b, w) such that the base is (a*cosh(u) + b) * exp(w)."""
    waves = [atom for atom in base.atoms() if atom.kind == "cosh"]
    if len(waves) == 1:
        size = constant(base.terms.get(((waves[0], ONE),), 0))
        return waves[0].args[0], size, base - size * forms.of(waves[0]), ZERO
    weights = {dict(monomial).get(forms.E, ZERO): c for monomial, c in base.ordered}
    for first in weights:
        for last in weights:
            u, middle = (last - first) * HALF, (last + first) * HALF
            size, shift = constant(2 * weights[first]), constant(weights.get(middle, 0))
            ends = (exponential(at, first) + exponential(at, last)) * weights[first]
            if u and base == ends + shift * exponential(at, middle):
                return u, size, shift, middle
    return None
