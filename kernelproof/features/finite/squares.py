"""A PSD coefficient matrix as a sum of squares. Each square is one feature."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import networkx
import sympy
from flint import fmpz

from kernelproof.budget import Budget
from kernelproof.errors import InputError
from kernelproof.features.constants import (
    Coefficient,
    Coefficients,
    Constants,
    plain,
    reduced,
    symbolic,
)
from kernelproof.logic.maps.matrix import CoefficientMatrix, Square
from kernelproof.logic.maps.sparse import Monomial, bits, graded
from kernelproof.logic.matrices import Squares, decompose

Terms = tuple[tuple[Monomial, Coefficient], ...]

_SYMBOLIC_COST = 150  # of each operation in an expression that SymPy reduces to lowest terms
_MAX_FACTORED_OPERATIONS = 40
_MAX_FACTORED_BITS = 64


@dataclass(frozen=True)
class Feature:
    """outside * sqrt(inside) * (the sum of the terms), where weight = outside^2 * inside."""

    weight: Coefficient
    outside: Coefficient
    inside: Coefficient
    terms: Terms


class NotSquares(InputError):
    """The matrix is not PSD, which only an identity among its functions can make up for."""


def features_of(kernel: CoefficientMatrix, constants: Constants, budget: Budget) -> list[Feature]:
    """As many features as the matrix has rank, checked to multiply out to it exactly."""
    coefficients = constants.coefficients(kernel)
    if any(coefficients.get((b, a)) != value for (a, b), value in coefficients.items()):
        raise NotSquares
    split = cache(split_root)
    features = []
    for block in _blocks(coefficients):
        budget.spend(len(block) ** 2)
        matrix = [[coefficients.get((a, b), Fraction(0)) for b in block] for a in block]
        for weight, vector in _squares(matrix, constants, budget):
            terms = tuple((m, c) for m, c in zip(block, vector, strict=True) if c != 0)
            features.append(Feature(weight, *split(weight), terms))
    kernel.require_squares(as_squares(features, constants))
    return sorted(features, key=lambda feature: graded(feature.terms[0][0]))


def _blocks(coefficients: Coefficients) -> Iterator[list[Monomial]]:
    """Sets of monomials with no cross term between them."""
    for block in networkx.connected_components(networkx.Graph(list(coefficients))):
        yield sorted(block, key=graded)


def _squares(
    matrix: list[list[Coefficient]], constants: Constants, budget: Budget
) -> Iterator[tuple[Coefficient, Sequence[Coefficient]]]:
    if all(isinstance(entry, Fraction) for row in matrix for entry in row):
        squares = decompose(matrix, budget)
        if not isinstance(squares, Squares):
            raise NotSquares
        yield from zip(squares.weights, squares.vectors, strict=True)
        return

    def tidied(value: Coefficient) -> Coefficient:
        if not isinstance(value, Fraction):
            budget.spend(_SYMBOLIC_COST * (1 + sympy.count_ops(value)))
        return reduced(value)

    # The same elimination over expressions. In independent functions, no pivot is negative.
    while pivots := [i for i, row in enumerate(matrix) if row[i] != 0]:
        # A pivot without parameters keeps them out of the denominators.
        i = min(pivots, key=lambda i: bool(symbolic(matrix[i][i]).free_symbols))
        row, weight = list(matrix[i]), matrix[i][i]
        constants.require_nonzero(weight)
        vector = [Fraction(1) if j == i else a and tidied(a / weight) for j, a in enumerate(row)]
        used = [j for j, a in enumerate(vector) if a != 0]
        for position, j in enumerate(used):
            for k in used[position:]:
                rest = Fraction(0) if i in (j, k) else tidied(matrix[j][k] - vector[j] * row[k])
                matrix[j][k] = matrix[k][j] = rest
        yield weight, vector
    if any(entry != 0 for row in matrix for entry in row):
        raise NotSquares


def split_root(weight: Coefficient) -> tuple[Coefficient, Coefficient]:
    """Take squares out of a root. A feature's sign is free, so c will do for sqrt(c^2)."""
    if isinstance(weight, Fraction):
        return _split_rational(weight)
    is_short = sympy.count_ops(weight) <= _MAX_FACTORED_OPERATIONS
    number, rest = (sympy.factor(weight) if is_short else weight).as_coeff_Mul()
    outside, inside = map(symbolic, _split_rational(abs(plain(number))))
    inside *= -1 if number < 0 else 1
    for factor in sympy.Mul.make_args(rest):
        base, exponent = factor.as_base_exp()
        half = int(exponent / 2) if exponent.is_Integer else 0
        outside, inside = outside * base**half, inside * base ** (exponent - 2 * half)
    return plain(outside), plain(inside)


def _split_rational(value: Fraction) -> tuple[Fraction, Fraction]:
    root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
    if root * root == value:
        return root, Fraction(1)
    if value.denominator > 1 or bits(value) > _MAX_FACTORED_BITS:
        return Fraction(1), value
    outside = Fraction(math.prod(int(p) ** (k // 2) for p, k in fmpz(value.numerator).factor()))
    return outside, value / outside**2


def as_squares(features: Iterable[Feature], constants: Constants) -> Iterator[Square]:
    """As the checker takes them."""
    scalar = constants.scalar
    for feature in features:
        terms = [(monomial, scalar(value)) for monomial, value in feature.terms]
        yield Square(scalar(feature.outside), scalar(feature.inside), terms)
