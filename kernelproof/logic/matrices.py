"""Exact linear algebra: is a rational matrix PSD?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat, fmpz

from kernelproof.budget import Budget
from kernelproof.formula.reals import rational, to_fraction
from kernelproof.logic.tables.cholesky import proves_definite

Matrix = Sequence[Sequence[Fraction]]
Vector = tuple[Fraction, ...]

_SMALL = 20  # rows, up to which exact elimination is quick
_LARGEST = 2**1000  # of an entry that becomes a float
_BITS_PER_UNIT = 256  # entries grow as elimination goes on, and the cost of each step with them


@dataclass(frozen=True)
class Squares:
    """The matrix is the sum of weight * v vᵀ. Each weight is positive; their count is the rank."""

    weights: tuple[Fraction, ...]
    vectors: tuple[Vector, ...]


@dataclass(frozen=True)
class NegativeDirection:
    """A vector a with aᵀAa < 0."""

    vector: Vector


def asymmetric_pair(matrix: Matrix) -> tuple[int, int] | None:
    pairs = ((i, j) for j in range(len(matrix)) for i in range(j))
    return next(((i, j) for i, j in pairs if matrix[i][j] != matrix[j][i]), None)


def quadratic_form(matrix: Matrix, vector: Sequence[Fraction]) -> Fraction:
    used = [(i, rational(a)) for i, a in enumerate(vector) if a]
    rows = (a * sum(b * rational(matrix[i][j]) for j, b in used) for i, a in used)
    return to_fraction(sum(rows, fmpq(0)))


def denominator_bits(numbers: Iterable[Fraction], limit: int) -> int:
    """The length of the common denominator, or some length beyond `limit` if it is longer."""
    common = fmpz(1)
    for denominator in {number.denominator for number in numbers}:
        if (common := common.lcm(fmpz(denominator))).bit_length() > limit:
            break
    return int(common.bit_length())


def is_clearly_definite(matrix: Matrix) -> bool:
    """True only if this symmetric matrix is definite. A small one is left to `decompose`."""
    if len(matrix) <= _SMALL or any(abs(a) > _LARGEST for row in matrix for a in row):
        return False
    rounded = np.array(matrix, dtype=np.float64)
    return proves_definite(rounded, magnitudes=np.abs(rounded))


def independent_columns(matrix: Matrix) -> list[int]:
    """The first columns that span all the others.

    A symmetric matrix is PSD exactly when its principal submatrix on these is, because the Schur
    complement of that submatrix has rank 0.
    """
    whole, _ = fmpq_mat([[rational(a) for a in row] for row in matrix]).numer_denom()
    echelon, _, rank = whole.rref()
    return [next(j for j in range(i, len(matrix)) if echelon[i, j]) for i in range(rank)]


def decompose(matrix: Matrix, budget: Budget | None = None) -> Squares | NegativeDirection:
    """Symmetric elimination. A is PSD exactly when the Schur complement of a positive pivot is."""
    if asymmetric_pair(matrix):
        raise ValueError("the matrix must be symmetric")
    size = len(matrix)
    rest = {i: {j: rational(a) for j, a in enumerate(row) if a} for i, row in enumerate(matrix)}
    pivots: list[tuple[int, fmpq, dict[int, fmpq]]] = []
    while rest:
        negative = next((i for i, row in rest.items() if row.get(i, 0) < 0), None)
        if negative is not None:
            return _lift({negative: fmpq(1)}, pivots, size)
        i = next(iter(rest))
        row = {j: a for j, a in rest.pop(i).items() if a and (j == i or j in rest)}
        if i in row:
            words = 1 + row[i].height_bits() // _BITS_PER_UNIT
            (budget or Budget()).spend(len(row) ** 2 * words)
            scaled = {j: a / row[i] for j, a in row.items() if j != i}
            pivots.append((i, row[i], scaled))
            for j, factor in scaled.items():
                for k in scaled:
                    rest[j][k] = rest[j].get(k, 0) - factor * row[k]
        elif row:
            # With a zero on the diagonal, the form is linear in that weight: make it -1.
            j, entry = next(iter(row.items()))
            return _lift({j: fmpq(1), i: -(rest[j].get(j, 0) + 1) / (2 * entry)}, pivots, size)
    return Squares(
        tuple(to_fraction(weight) for _, weight, _ in pivots),
        tuple(_dense({i: fmpq(1), **scaled}, size) for i, _, scaled in pivots),
    )


def _lift(
    vector: dict[int, fmpq], pivots: list[tuple[int, fmpq, dict[int, fmpq]]], size: int
) -> NegativeDirection:
    """Choose the eliminated weights so that each of their squares vanishes."""
    for i, _, scaled in reversed(pivots):
        vector[i] = -sum((a * vector[j] for j, a in scaled.items() if j in vector), fmpq(0))
    return NegativeDirection(_dense(vector, size))


def _dense(vector: dict[int, fmpq], size: int) -> Vector:
    return tuple(to_fraction(vector[i]) if i in vector else Fraction(0) for i in range(size))
