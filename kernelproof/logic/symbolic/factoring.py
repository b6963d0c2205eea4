"""Exact factorisation of normal forms."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache

from flint import fmpq_mpoly_ctx

from kernelproof.budget import uncounted
from kernelproof.formula.reals import rational, to_fraction
from kernelproof.logic.symbolic.poly import (
    ONE,
    ZERO,
    Atom,
    Factor,
    Monomial,
    Poly,
    constant,
    term,
    total,
)

# flint cannot be interrupted, so it only sees polynomials that it factors at once.
_MAX_TERMS, _MAX_VARIABLES, _MAX_DEGREE = 200, 16, 40


def primitive(poly: Poly) -> tuple[Fraction, Poly]:
    """(c, p) with poly = c * p, where p has coprime whole coefficients, the first one positive."""
    if not poly:
        return Fraction(1), poly
    coefficients = poly.terms.values()
    content = Fraction(
        math.gcd(*(c.numerator for c in coefficients)),
        math.lcm(*(c.denominator for c in coefficients)),
    )
    content = content if poly.ordered[0][1] > 0 else -content
    return content, poly * (1 / content)


@lru_cache(maxsize=2048)
@uncounted
def common_factor(poly: Poly) -> tuple[Monomial, Poly]:
    """(m, p) with poly = m * p, where m has each atom to its lowest power in any term."""
    if len(poly.terms) == 1:
        ((monomial, coefficient),) = poly.terms.items()
        return monomial, constant(coefficient)
    powers: dict[Atom, list[Poly]] = {}
    for atom, exponent in poly.factors():
        powers.setdefault(atom, []).append(exponent)
    common: list[Factor] = []
    for atom, present in powers.items():
        exponents = list(dict.fromkeys(present + [ZERO] * (len(present) < len(poly.terms))))
        if all((exponent - exponents[0]).value is not None for exponent in exponents[1:]):
            lowest = min(exponents, key=lambda exponent: exponent.constant_term)
            if lowest:
                common.append((atom, lowest))
    if not common:
        return (), poly
    removed = [(atom, -exponent) for atom, exponent in common]
    rest = total(term([*monomial, *removed], c) for monomial, c in poly.terms.items())
    return tuple(sorted(common, key=lambda factor: factor[0].key)), rest


@lru_cache(maxsize=2048)
@uncounted
def factorise(poly: Poly, fully: bool = False) -> tuple[Fraction, Sequence[tuple[Poly, int]]]:
    """(c, [(p, k), ...]) with poly = c * the product of p^k, for primitive p.

    With `fully` the factors are irreducible. Otherwise those that have the same multiplicity and
    the same inputs stay together, so that 1 - t^2 is left whole.
    """

    def as_power(factor: Factor) -> tuple[Factor, int]:
        atom, exponent = factor
        whole = exponent.whole
        return ((atom, ONE), whole) if whole and 0 < whole <= _MAX_DEGREE else (factor, 1)

    rows = [(dict(map(as_power, monomial)), c) for monomial, c in poly.ordered]
    variables = list(dict.fromkeys(variable for row, _ in rows for variable in row))
    linear = all(sum(row.values()) <= 1 for row, _ in rows)
    if linear or len(rows) > _MAX_TERMS or len(variables) > _MAX_VARIABLES:
        content, rest = primitive(poly)
        return content, [] if rest == ONE else [(rest, 1)]
    ring = fmpq_mpoly_ctx.get(("v", len(variables)))
    element = ring.from_dict(
        {tuple(row.get(v, 0) for v in variables): rational(c) for row, c in rows}
    )
    unit, found = element.factor()
    content, factors = to_fraction(unit), []
    for part, multiplicity in found:
        scale, base = primitive(
            total(
                term(
                    [(atom, e * int(k)) for (atom, e), k in zip(variables, powers, strict=True)],
                    to_fraction(c),
                )
                for powers, c in part.to_dict().items()
            )
        )
        content *= scale ** int(multiplicity)
        factors.append((base, int(multiplicity)))
    if fully:
        return content, sorted(factors, key=lambda factor: factor[0].key)
    merged: dict[tuple[int, str], Poly] = {}
    for base, multiplicity in factors:
        group = multiplicity, "".join(sorted(base.inputs))
        scale, merged[group] = primitive(merged.get(group, ONE) * base)
        content *= scale**multiplicity
    return content, [(merged[group], group[0]) for group in sorted(merged)]


def collect(poly: Poly, is_outer: Callable[[Factor], bool]) -> dict[Monomial, Poly]:
    """Write poly as the sum of m * p, where each m is made of the factors that are outer."""
    groups: dict[Monomial, dict[Monomial, Fraction]] = {}
    for monomial, coefficient in poly.ordered:
        outer = tuple(factor for factor in monomial if is_outer(factor))
        inner = tuple(factor for factor in monomial if factor not in outer)
        groups.setdefault(outer, {})[inner] = coefficient
    return {outer: Poly(terms) for outer, terms in groups.items()}


def is_constant(factor: Factor) -> bool:
    return not any(part.inputs or part.running for part in factor)
