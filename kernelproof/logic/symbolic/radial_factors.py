"""Factors that are known to be completely monotone as functions of u^2, for u > 0.

u^v K_v(u) is a mixture of Gaussians in u, for every real v.

sinh(u)/u, and cosh(u) + c for -1 < c <= 1, have only imaginary zeros: each is a product of factors
1 + u^2/r_k^2, and so its negative powers qualify. The k-th root r_k is k*pi for sinh, (k - 1/2)*pi
for cosh, and at most k*pi for cosh + c. A quotient of two such products qualifies, with all its
positive powers, if each root above the line is at least the matching one below.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from kernelproof.logic.context import Context
from kernelproof.logic.symbolic import poly as forms
from kernelproof.logic.symbolic.factoring import collect
from kernelproof.logic.symbolic.normal import apply
from kernelproof.logic.symbolic.poly import HALF, ONE, ZERO, Atom, Factor, Poly, constant, term
from kernelproof.logic.symbolic.powers import exponential, power
from kernelproof.logic.symbolic.signs import is_nonnegative, is_positive


@dataclass(frozen=True)
class RadialFactor:
    """A factor is g(u^2) * rest, where g is completely monotone and tends to `at_zero` at 0."""

    u: Poly
    rest: Poly
    at_zero: Poly | None


@dataclass(frozen=True)
class _Product:
    """A base is `rest` times the product of 1 + u^2/r_k^2, for the roots of `kind`."""

    kind: str  # sinh, cosh or cosh + c
    u: Poly
    rest: Poly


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
    if is_nonnegative(at, -exponent) and (known := _as_product(at, atom, t)):
        return RadialFactor(known.u, power(at, known.rest, exponent), ONE)
    return None


def quotients(at: Context, factors: Sequence[Factor], t: Atom) -> Iterator[tuple[Poly, Poly]]:
    """Each (w, rest) such that the product is g(w) * rest, for w >= 0 and a completely monotone g.

    gamma(w)/gamma(w + c) is of this kind too, for c >= 0: its zeros and poles pair off likewise.
    """
    for (top, p), (bottom, q) in permutations(factors, 2):
        is_fixed = top.args and bottom.args and not p.has(t) and not q.has(t)
        if not (is_fixed and is_nonnegative(at, p) and is_nonnegative(at, -q - p)):
            continue
        if p.whole is None and not is_positive(at, forms.of(bottom)):
            continue
        others = [*factors, (top, -p), (bottom, p)]
        if top.kind == bottom.kind == "gamma":
            w, shift = top.args[0], bottom.args[0] - top.args[0]
            if is_positive(at, w) and not shift.has(t) and is_nonnegative(at, shift):
                yield w, term(others)
        above, below = _as_product(at, top, t), _as_product(at, bottom, t)
        if above and below and _has_larger_roots(at, above, below, t):
            rest = power(at, above.rest, p) * power(at, below.rest, -p)
            yield below.u**2, term(others) * rest


def _has_larger_roots(at: Context, above: _Product, below: _Product, t: Atom) -> bool:
    squares = (collect(each.u**2, lambda f: term([f]).has(t)) for each in (above, below))
    match [list(square.items()) for square in squares]:
        case [(shape, a)], [(other, b)] if shape == other and is_positive(at, term(shape)):
            most = Fraction(1, 4) if above.kind == "cosh" and below.kind != "cosh" else Fraction(1)
            return above.kind != "cosh + c" and is_nonnegative(at, b * most - a)
    return False


def _as_product(at: Context, atom: Atom, t: Atom) -> _Product | None:
    if atom.kind == "sinh":
        return _Product("sinh", atom.args[0], atom.args[0])
    base = forms.of(atom)
    waves = [each for each in base.atoms() if each.kind == "cosh"]
    if len(waves) == 1:
        size = constant(base.terms.get(((waves[0], ONE),), 0))
        return _shifted_cosh(at, t, waves[0].args[0], size, base - size * forms.of(waves[0]), ONE)
    weights = collect(base, lambda factor: factor[0] == forms.E)
    rates = {dict(monomial).get(forms.E, ZERO): c for monomial, c in weights.items()}
    for first, last in permutations(rates, 2) if len(rates) <= 3 else ():
        u, middle = (last - first) * HALF, (last + first) * HALF
        size, drift = rates[last] * 2, exponential(at, middle)
        if set(rates) == {first, last} and rates[first] == -rates[last]:
            return _Product("sinh", u, size * u * drift)
        if set(rates) <= {first, middle, last} and rates[first] == rates[last]:
            return _shifted_cosh(at, t, u, size, rates.get(middle, ZERO), drift)
    return None


def _shifted_cosh(
    at: Context, t: Atom, u: Poly, size: Poly, shift: Poly, rest: Poly
) -> _Product | None:
    """(size*cosh(u) + shift) * rest."""
    is_fixed = not size.has(t) and not shift.has(t)
    if is_fixed and is_positive(at, size + shift) and is_nonnegative(at, size - shift):
        return _Product("cosh + c" if shift else "cosh", u, (size + shift) * rest)
    return None
