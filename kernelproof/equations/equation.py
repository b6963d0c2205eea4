"""A fitted function as a formula in the columns of the data, with no more digits than it needs."""

import math
from collections.abc import Mapping, Sequence
from decimal import Context
from fractions import Fraction
from functools import reduce

import numpy as np

from kernelproof.budget import Budget
from kernelproof.features.finite.writing import Writer, product
from kernelproof.formula import tree
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.sparse import Monomial, Polynomial, Ring

_LEAST_DIGITS, _FLOAT_DIGITS = 4, 15
_ROUND = 1e-3  # how nearly equal a circle's axes are


def substituted(
    polynomial: Mapping[Monomial, float], slopes: Floats, offsets: Floats
) -> Polynomial:
    """With slope*x + offset in place of each coordinate. Large offsets would cancel in floats."""
    ring = Ring(Budget())
    lines = {
        i: ring.sum([{(i,): Fraction(a), (): Fraction(b)}])
        for i, (a, b) in enumerate(zip(slopes, offsets, strict=True))
    }
    return dict.fromkeys(polynomial, Fraction(0)) | ring.sum(
        reduce(
            ring.times, (lines.get(i, {(i,): Fraction(1)}) for i in monomial), {(): Fraction(value)}
        )
        for monomial, value in polynomial.items()
    )


def rounded(polynomial: Polynomial, reach: Sequence[float], tolerance: float) -> Polynomial:
    """Within `tolerance` of the polynomial wherever no variable exceeds its `reach`."""
    result = {}
    for monomial, value in polynomial.items():
        size = abs(value) * math.prod(Fraction(reach[i]) for i in monomial) * len(polynomial)
        if size > tolerance:
            needed = len(str(int(5 * size / Fraction(tolerance)))) if tolerance else _FLOAT_DIGITS
            context = Context(prec=max(needed, _LEAST_DIGITS))
            result[monomial] = Fraction(context.divide(value.numerator, value.denominator))
    return result


def outgrows_floats(polynomial: Polynomial) -> bool:
    """Whether a coefficient needed more digits than a float keeps."""
    short = Context(prec=_FLOAT_DIGITS + 2)
    return any(short.divide(c.numerator, c.denominator) != c for c in polynomial.values())


def formula_of(polynomial: Polynomial, write: Writer) -> Expr:
    """By falling degree."""
    return tree.add(
        *(
            product([tree.number(polynomial[monomial]), write.monomial(monomial, "x")])
            for monomial in sorted(polynomial, key=lambda monomial: (-len(monomial), monomial))
        )
    )


def shape_of(polynomial: Polynomial, size: int) -> str | None:
    """What its zeros are called, if it is a line, a plane, a sphere or a conic."""
    degree = max(map(len, polynomial), default=0)
    if size < 2 or degree not in (1, 2) or any(i >= size for m in polynomial for i in m):
        return None
    if degree == 1:
        return {2: "a straight line", 3: "a plane"}.get(size, "a hyperplane")
    matrix = np.zeros((size + 1, size + 1))  # of the form in (x, 1)
    for monomial, value in polynomial.items():
        matrix[(*monomial, size, size)[:2]] = value
    matrix = (matrix + matrix.T) / 2
    values = np.linalg.eigvalsh(matrix[:-1, :-1])
    if abs(values).min() <= _ROUND * abs(values).max():
        return None
    centre = np.linalg.solve(matrix[:-1, :-1], -matrix[:-1, -1])
    # In fractions, since the terms cancel at a centre that is far from the origin.
    level = -float(
        sum(c * math.prod(Fraction(centre[i]) for i in m) for m, c in polynomial.items())
    )
    if values[0] * values[-1] < 0:
        return "a hyperbola" if size == 2 and level else None
    if level * values[0] <= 0:
        return None
    radii = np.sqrt(level / values)
    shown = np.where(abs(centre) < _ROUND * radii.min(), 0, centre)
    # Enough digits to place the centre to within a hundredth of the radius.
    digits = max(_LEAST_DIGITS, 3 + int(math.log10(1 + abs(shown).max() / radii.min())))
    around = f"around ({', '.join(f'{value:.{digits}g}' for value in shown)})"
    if np.ptp(radii) <= _ROUND * radii.max():
        return f"a {'circle' if size == 2 else 'sphere'} of radius {radii.mean():.4g} {around}"
    return f"an {'ellipse' if size == 2 else 'ellipsoid'} {around}"
