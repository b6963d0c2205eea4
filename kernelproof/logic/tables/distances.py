"""Tables of distances, and the checks that give them a verdict.

Theorem (Schoenberg). For a symmetric table F with a zero diagonal, these are equivalent:

- F is of negative type: the sum of a_i a_j F[i, j] is at most 0 whenever the a_i add up to 0;
- exp(-g F), entry by entry, is PSD for every g > 0;
- F holds the squared distances between points of a Euclidean space;
- for an item o, the table G[i, j] = F[o, i] + F[o, j] - F[i, j] - F[o, o] of the others is PSD.

F is the symmetric part of d^power. So power 2 asks whether d is Euclidean, and power 1 whether
exp(-g d) is PSD for every g. Adding t to F off its diagonal adds t (I + 11ᵀ) to G, so a jitter
that makes G PSD also makes F of negative type.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

import numpy as np

from kernelproof.errors import EvidenceError
from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats
from kernelproof.logic.matrices import Matrix
from kernelproof.logic.tables.similarities import (
    Ruling,
    Table,
    TableWitness,
    with_mirror,
    witness_value,
)

Power = Literal[1, 2]

_UNDERFLOW = 2.0**-1000  # a rounding of a number this size exceeds what underflow can lose


@dataclass(frozen=True, eq=False, kw_only=True)
class Anchored(Table):
    """G, with o as `anchor`. Its exact entries are worked out when they are asked for."""

    distances: Table
    power: Power
    anchor: int

    @classmethod
    def of(cls, distances: Table, power: Power, anchor: int) -> "Anchored":
        powers = powered(distances, power)
        floats = about_anchor(powers, anchor, sign=-1)
        return cls(floats, distances=distances, power=power, anchor=anchor)

    def items(self, rows: Sequence[int]) -> list[int]:
        """The anchor, then the items that these rows of G stand for."""
        return [self.anchor, *(row + (row >= self.anchor) for row in rows)]

    def entry(self, i: int, j: int) -> Fraction:
        return self.submatrix([i, j])[0][1]

    def submatrix(self, rows: Sequence[int]) -> list[list[Fraction]]:
        d, p = self.distances.submatrix(self.items(rows)), self.power
        f = [[(a**p + d[j][i] ** p) / 2 for j, a in enumerate(row)] for i, row in enumerate(d)]
        others = range(1, len(f))
        return [[f[0][i] + f[0][j] - f[i][j] - f[0][0] for j in others] for i in others]

    @cached_property
    def rounded_magnitudes(self) -> Floats:
        """A term is rounded at most six times, and the certificate allows three per magnitude.

        Those are a conversion that squaring doubles, the square, the mean, and two sums.
        """
        sizes = with_mirror(np.maximum, abs(self.distances.floats) ** self.power)
        return 3 * about_anchor(sizes, self.anchor, sign=1) + _UNDERFLOW


def powered(distances: Table, power: Power) -> Floats:
    """F, in floats."""
    floats = distances.floats
    total: Floats = with_mirror(np.add, floats * floats if power == 2 else floats)
    return total / 2


def about_anchor(matrix: Floats, anchor: int, sign: int) -> Floats:
    """M[o, i] + M[o, j] + sign * (M[i, j] + M[o, o]), which is symmetric if M is."""
    edge = np.delete(matrix[anchor], anchor)
    rest = np.delete(np.delete(matrix, anchor, 0), anchor, 1)
    return np.asarray(np.add.outer(edge, edge) + sign * (rest + matrix[anchor, anchor]))


def rule_on_distances(table: Anchored, ruling: Ruling) -> Ruling:
    """What a ruling on G says of the distances.

    The anchor's weight brings the sum of a witness's weights to 0. The sum over G is then minus
    the sum over F, so the value is that of -F.
    """
    distances, witness = table.distances, ruling.witness
    if witness is not None:
        weights = (-sum(witness.coefficients, Fraction(0)), *witness.coefficients)
        used = sorted((i, a) for i, a in zip(table.items(witness.rows), weights, strict=True) if a)
        sign = 1 if used[0][1] > 0 else -1
        rows, weights = tuple(i for i, _ in used), tuple(sign * a for _, a in used)
        labels = tuple(map(distances.label, rows))
        return replace(
            ruling, witness=TableWitness("negative", rows, labels, weights, witness.value)
        )
    if ruling.status == "psd" and not _is_clean(distances):
        return replace(ruling, status="psd_within_rounding")
    return ruling


def excess(distances: Matrix, witness: TableWitness, power: Power) -> Fraction:
    """The sum of a_i a_j d^power, if it shows that F is not of negative type."""
    if witness.kind != "negative" or sum(witness.coefficients, Fraction(0)) != 0:
        raise EvidenceError("a witness against distances needs weights that add up to 0")
    return -witness_value([[-(d**power) for d in row] for row in distances], witness)


def _is_clean(distances: Table) -> bool:
    """Symmetric, with no negative entry and a zero diagonal, even where floats underflow."""
    signed = np.argwhere(np.signbit(distances.floats))
    return (
        distances.asymmetric_pair is None
        and not any(distances.entry(i, i) for i in range(len(distances)))
        and not any(distances.entry(i, j) for i, j in signed)
    )
