"""A fitted function as a formula in the columns of the data, with no more digits than it needs."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Context
from fractions import Fraction

import numpy as np

from kernelproof.features.finite.writing import Writer, product
from kernelproof.formula import tree
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.sparse import Monomial

Exact = dict[Monomial, Fraction]

_LEAST_DIGITS, _FLOAT_DIGITS = 4, 15
_ROUND = 1e-3  # how nearly equal a circle's axes are


def substituted(polynomial: Mapping[Monomial, float], slopes: Floats, offsets: Floats) -> Exact:
    """With slope*x + offset in place of each coordinate. Large offsets would cancel in floats."""
    lines = {i: (Fraction(slopes[i]), Fraction(offsets[i])) for i in range(len(slopes))}
    result: Exact = defaultdict(Fraction)
    for monomial, value in polynomial.items():
        terms: Exact = {(): Fraction(value)}
        for i in monomial:
            slope, offset = lines.get(i, (Fraction(1), Fraction(0)))
            following: Exact = defaultdict(Fraction)
            for known, share in terms.items():
                following[(*known, i)] += share * slope
                if offset:
                    following[known] += share * offset
            terms = following
        for known, share in terms.items():
            result[known] += share
    return dict(result)


def rounded(polynomial: Exact, reach: Sequence[float], tolerance: float) -> Exact:
    """Within `tolerance` of the polynomial wherever no variable exceeds its `reach`."""
    result = {}
    for monomial, value in polynomial.items():
        size = abs(value) * math.prod(Fraction(reach[i]) for i in monomial) * len(polynomial)
        if size > tolerance:
            needed = len(str(int(5 * size / Fraction(tolerance)))) if tolerance else _FLOAT_DIGITS
            context = Context(prec=max(needed, _LEAST_DIGITS))
            result[monomial] = Fraction(context.divide(value.numerator, value.denominator))
    return result


def outgrows_floats(polynomial: Exact) -> bool:
    """Whether a coefficient needed more digits than a float keeps."""
    short = Context(prec=_FLOAT_DIGITS + 2)
    return any(short.divide(c.numerator, c.denominator) != c for c in polynomial.values())


def formula_of(polynomial: Exact, write: Writer) -> Expr:
    """By falling degree."""
    return tree.add(
        *(
            product([tree.number(polynomial[monomial]), write.monomial(monomial, "x")])
            for monomial in sorted(polynomial, key=lambda monomial: (-len(monomial), monomial))
        )
    )


def shape_of(polynomial: Exact, size: int) -> str | None:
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
