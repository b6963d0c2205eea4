"""Tables of similarities, and the checks that give them a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, product
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kernelproof.budget import Budget, OutOfBudget
from kernelproof.errors import EvidenceError
from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats
from kernelproof.formula.numbers import number_text
from kernelproof.formula.reals import rational
from kernelproof.logic import matrices
from kernelproof.logic.matrices import Matrix, NegativeDirection
from kernelproof.logic.tables.cholesky import proves_definite
from kernelproof.logic.tables.long_sums import negative_sum
from kernelproof.logic.witness import value_text

Status = Literal["psd", "psd_within_rounding", "not_psd", "unknown"]

MAX_EXACT_SIZE = 400
MAX_EXACT_WITNESS = 500  # items; the exact sum takes time in the square of this
_MAX_DENOMINATOR_BITS = 50_000  # common to a witness's entries and weights
_TILE = 128  # rows and columns: two tiles fit in the cache
_MAX_ECHELON_BITS = 40_000  # size times bits of an entry, which bounds the length of a minor


@dataclass(frozen=True, eq=False)
class Table:
    """A square matrix of rationals, with `floats` holding the nearest float to each.

    `exact` holds the entries as fractions or decimal texts. It is None if they are the floats.
    """

    floats: Floats
    exact: NDArray[np.object_] | None = None
    labels: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.floats)

    def label(self, row: int) -> str:
        return self.labels[row] if self.labels else f"item {row + 1}"

    def entry(self, i: int, j: int) -> Fraction:
        return Fraction((self.floats if self.exact is None else self.exact)[i, j])

    def submatrix(self, rows: Sequence[int]) -> list[list[Fraction]]:
        source = self.floats if self.exact is None else self.exact
        return [list(map(Fraction, row)) for row in source[np.ix_(rows, rows)].tolist()]

    def symmetric_part(self, rows: Sequence[int]) -> list[list[Fraction]]:
        part = self.submatrix(rows)
        if self.asymmetric_pair is None:
            return part
        return [[(a + part[j][i]) / 2 for j, a in enumerate(row)] for i, row in enumerate(part)]

    @cached_property
    def asymmetric_pair(self) -> tuple[int, int] | None:
        differs = with_mirror(np.not_equal, self.floats, bool)
        if self.exact is not None and not differs.any():
            for i, j in np.argwhere(with_mirror(np.not_equal, self.exact, bool)):
                differs[i, j] = self.entry(i, j) != self.entry(j, i)
        i, j = divmod(int(differs.argmax()), len(self))
        return (i, j) if differs[i, j] else None

    @cached_property
    def symmetric_floats(self) -> Floats:
        if self.asymmetric_pair is None:
            return self.floats
        total = with_mirror(np.add, self.floats)
        total /= 2
        return total

    @cached_property
    def rounded_magnitudes(self) -> Floats | None:
        """The sizes of the numbers that were rounded on the way to `symmetric_floats`, if any."""
        if self.exact is None:
            return None if self.asymmetric_pair is None else abs(self.symmetric_floats)
        return with_mirror(np.maximum, abs(self.floats))


def with_mirror(combine: np.ufunc, matrix: NDArray[Any], dtype: type = float) -> NDArray[Any]:
    """`combine(matrix, matrix.T)`, in tiles, which is several times faster on a large matrix."""
    result: NDArray[Any] = np.empty(matrix.shape, dtype)
    spans = [slice(start, start + _TILE) for start in range(0, len(matrix), _TILE)]
    for rows, columns in product(spans, spans):
        combine(matrix[rows, columns], matrix[columns, rows].T, out=result[rows, columns])
    return result


@dataclass(frozen=True)
class TableWitness:
    """Items, by their rows from 0, on which a table fails.

    `negative`: the sum of a_i a_j K[i, j] is below 0, with the `coefficients` as a.
    `asymmetric`: the two entries for a pair of items differ.
    `value` shows that sum or difference to a reader. The checker works it out for itself.
    """

    kind: Literal["negative", "asymmetric"]
    rows: tuple[int, ...]
    labels: tuple[str, ...] = ()
    coefficients: tuple[Fraction, ...] = ()
    value: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "rows": list(self.rows),
            "labels": list(self.labels),
            "coefficients": [number_text(weight) for weight in self.coefficients],
            "value": self.value,
        }


@dataclass(frozen=True)
class Ruling:
    """What was established. For a pass, the symmetric part plus `jitter` * I is PSD."""

    status: Status
    method: Literal["exact", "cholesky", "bounded_sum"] | None = None
    jitter: float | None = None
    witness: TableWitness | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.status,
            "method": self.method,
            "jitter": self.jitter,
            "witness": self.witness.to_dict() if self.witness else None,
        }


def rule_by_cholesky(table: Table, jitter: float = 0) -> Ruling | None:
    # The decimal that is printed for a jitter may lie just below the float.
    least = float(np.nextafter(jitter, 0))
    if proves_definite(table.symmetric_floats, least, table.rounded_magnitudes):
        return _passed(table, "cholesky", jitter)
    return None


def rule_exactly(
    table: Table, budget: Budget, jitter: float = 0
) -> Ruling | NegativeDirection | None:
    """A pass, or weights for which the sum is negative, or None if the work is too great."""
    if len(table) > MAX_EXACT_SIZE:
        return None
    matrix = table.symmetric_part(range(len(table)))
    for i, row in enumerate(matrix):
        row[i] += min(Fraction(jitter), Fraction(repr(jitter)))
    if _has_definite_core(matrix):
        return _passed(table, "exact", jitter)
    try:
        outcome = matrices.decompose(matrix, budget)
    except OutOfBudget:
        return None
    return outcome if isinstance(outcome, NegativeDirection) else _passed(table, "exact", jitter)


def rule_by_witness(table: Table, witness: TableWitness) -> Ruling:
    """The refutation, with the witness's labels and value filled in, or `EvidenceError`."""
    is_long = len(witness.rows) > MAX_EXACT_WITNESS
    if is_long:
        value = _bounded_value(table, witness)
    else:
        value = witness_value(table.submatrix(witness.rows), witness)
    labels = tuple(map(table.label, witness.rows))
    checked = replace(witness, labels=labels, value=value_text(rational(value)))
    return Ruling("not_psd", "bounded_sum" if is_long else "exact", witness=checked)


def witness_value(submatrix: Matrix, witness: TableWitness) -> Fraction:
    """The exact sum or difference by which `submatrix` fails, or `EvidenceError`."""
    size = len(witness.rows)
    if len(submatrix) != size or any(len(row) != size for row in submatrix):
        raise EvidenceError("the submatrix needs one row and one column for each item")
    if witness.kind == "asymmetric":
        if size != 2 or submatrix[0][1] == submatrix[1][0]:
            raise EvidenceError("the witness is not a pair of items whose two entries differ")
        return submatrix[0][1] - submatrix[1][0]
    if len(witness.coefficients) != size:
        raise EvidenceError("the witness needs one coefficient for each item")
    numbers = chain(witness.coefficients, *submatrix)
    if matrices.denominator_bits(numbers, _MAX_DENOMINATOR_BITS) > _MAX_DENOMINATOR_BITS:
        raise EvidenceError(
            f"the common denominator is beyond the limit of {_MAX_DENOMINATOR_BITS:,} bits"
        )
    value = matrices.quadratic_form(submatrix, witness.coefficients)
    if value >= 0:
        shown = value_text(rational(value))
        raise EvidenceError(f"the witness's sum is {shown}, which is not negative")
    return value


def _bounded_value(table: Table, witness: TableWitness) -> Fraction:
    weights = witness.coefficients
    is_whole = all(a.denominator == 1 and abs(a) <= 2**53 for a in weights)
    if witness.kind != "negative" or len(weights) != len(witness.rows) or not is_whole:
        raise EvidenceError("a long witness needs a whole coefficient below 2^53 for each item")
    items = np.ix_(witness.rows, witness.rows)
    part = table.symmetric_floats[items]
    sizes = abs(part) if table.rounded_magnitudes is None else table.rounded_magnitudes[items]
    if (value := negative_sum(part, np.array(weights, dtype=float), sizes)) is None:
        raise EvidenceError("the witness's sum is not certainly negative")
    return Fraction(value)


def _passed(table: Table, method: Literal["exact", "cholesky"], jitter: float) -> Ruling:
    as_given = jitter == 0 and table.asymmetric_pair is None
    return Ruling("psd" if as_given else "psd_within_rounding", method, float(jitter))


def _has_definite_core(matrix: Matrix) -> bool:
    """A short cut for singular matrices: the exact rank, and a certificate for that many rows."""
    bits = max(a.numerator.bit_length() for row in matrix for a in row)
    bits += matrices.denominator_bits(chain(*matrix), _MAX_ECHELON_BITS)
    if len(matrix) * bits > _MAX_ECHELON_BITS:
        return False
    rows = matrices.independent_columns(matrix)
    core: Floats = np.array([[float(matrix[i][j]) for j in rows] for i in rows])
    return not rows or proves_definite(core, magnitudes=abs(core))
