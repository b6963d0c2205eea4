"""A fitted function as a formula in the columns of the data, with no more digits than it needs."""

import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from kernelproof.features.expansion import Monomial
from kernelproof.features.writing import Writer, product
from kernelproof.formula import tree
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr

Polynomial = dict[Monomial, float]

_LEAST_DIGITS = 4
_ROUND = 1e-3  # how nearly equal a circle's axes are


def substituted(polynomial: Polynomial, slopes: Floats, offsets: Floats) -> Polynomial:
    """With slope*x + offset in place of each coordinate."""
    result: Polynomial = defaultdict(float)
    for monomial, value in polynomial.items():
        terms: Polynomial = {(): value}
        for i in monomial:
            slope, offset = (slopes[i], offsets[i]) if i < len(slopes) else (1.0, 0.0)
            following: Polynomial = defaultdict(float)
            for known, share in terms.items():
                following[(*known, i)] += share * slope
                if offset:
                    following[known] += share * offset
            terms = following
        for known, share in terms.items():
            result[known] += share
    return dict(result)


def rounded(polynomial: Polynomial, reach: Floats, tolerance: float) -> dict[Monomial, Fraction]:
    """Within `tolerance` of the polynomial wherever no variable exceeds its `reach`."""
    result = {}
    for monomial, value in polynomial.items():
        size = abs(value) * math.prod(reach[i] for i in monomial) * len(polynomial)
        if size > tolerance:
            needed = math.log10(size / tolerance) + 1.7 if tolerance else math.inf
            digits = int(min(max(needed, _LEAST_DIGITS), 17))
            result[monomial] = Fraction(f"{value:.{digits}g}")
    return result


def formula_of(polynomial: Mapping[Monomial, Fraction], write: Writer) -> Expr:
    """By falling degree."""
    return tree.add(
        *(
            product([tree.number(polynomial[monomial]), write.monomial(monomial, "x")])
            for monomial in sorted(polynomial, key=lambda monomial: (-len(monomial), monomial))
        )
    )


def shape_of(polynomial: Mapping[Monomial, Fraction], size: int) -> str | None:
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
    level = -matrix[-1, -1] - matrix[-1, :-1] @ centre
    if values[0] * values[-1] < 0:
        return "a hyperbola" if size == 2 and level else None
    if level * values[0] <= 0:
        return None
    radii = np.sqrt(level / values)
    shown = np.where(abs(centre) < _ROUND * radii.min(), 0, centre)
    around = f"around ({', '.join(f'{value:.4g}' for value in shown)})"
    if np.ptp(radii) <= _ROUND * radii.max():
        return f"a {'circle' if size == 2 else 'sphere'} of radius {radii.mean():.4g} {around}"
    return f"an {'ellipse' if size == 2 else 'ellipsoid'} {around}"
