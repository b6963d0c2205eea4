"""The kernel xᵀAz of a PSD matrix."""

import warnings
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from kernelproof.algebra.kernel import Kernel
from kernelproof.algebra.points import as_floats
from kernelproof.algebra.steps import step
from kernelproof.errors import InputError, KernelproofWarning, NotAKernelError
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.numbers import exact_number
from kernelproof.logic.checker import Lemma
from kernelproof.logic.matrices import Matrix, Squares, asymmetric_pair, decompose
from kernelproof.logic.rules import closure
from kernelproof.tables.decide import verify_table

# Exact elimination of a dense float matrix takes seconds beyond this size.
_MAX_EXACT_SIZE = 40


@dataclass(frozen=True, init=False, repr=False)
class Bilinear(Kernel):
    """dot(x, A@z) for a symmetric PSD matrix A. With the identity it is `Linear`.

    Args:
        A: A square matrix. One of floats that is PSD only within rounding is replaced by BᵀB for a
            factor B, with a warning that gives the change.

    Raises:
        NotAKernelError: If A is not symmetric and PSD. The error has the witness.

    Examples:
        >>> Bilinear([[2, 1], [1, 2]])([1, 2], [-1, 3])
        11.0
    """

    matrix: tuple[tuple[Fraction, ...], ...]
    factored: bool  # whether `matrix` is B rather than A

    def __init__(self, A: ArrayLike, _factored: bool = False) -> None:
        entries = _exact_entries(A)
        if not _factored:
            if len(entries) != len(entries[0]):
                raise InputError(f"A must be square, not {len(entries)} x {len(entries[0])}")
            if not _is_quickly_shown_psd(entries):
                entries, _factored = _factor(A), True
        object.__setattr__(self, "matrix", entries)
        object.__setattr__(self, "factored", _factored)
        self.__post_init__()

    def _derive(self) -> Lemma:
        rows = tuple(tree.Vector(tuple(map(tree.number, row))) for row in self.matrix)
        domain, product = Domain(dimension=len(self.matrix[0])), tree.MatVec(rows, tree.X)
        if self.factored:
            return step(closure.features, domain, map=product)
        return step(closure.matrix, domain, product=product)

    def __repr__(self) -> str:
        return f"Bilinear(<{self.domain.dimension} x {self.domain.dimension} matrix>)"


def _exact_entries(A: ArrayLike) -> tuple[tuple[Fraction, ...], ...]:
    shape = as_floats(A, "A").shape
    if len(shape) != 2 or 0 in shape:
        raise InputError(f"A must be a square matrix, not of shape {shape}")
    return tuple(tuple(exact_number(a, "each entry of A") for a in row) for row in np.asarray(A))


def _is_quickly_shown_psd(entries: Matrix) -> bool:
    filled = sum(a != 0 for row in entries for a in row)
    if filled > _MAX_EXACT_SIZE**2 or asymmetric_pair(entries):
        return False
    return isinstance(decompose(entries), Squares)


def _factor(A: ArrayLike) -> tuple[tuple[Fraction, ...], ...]:
    table = verify_table(A)
    if table.status not in ("psd", "psd_within_rounding"):
        raise NotAKernelError(f"xᵀAz is a kernel only if A is symmetric and PSD.\n\n{table}", table)
    matrix = as_floats(A, "A")
    values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
    kept = values > len(values) * np.finfo(float).eps * values[-1]
    factor = (vectors[:, kept] * np.sqrt(values[kept])).T[::-1]
    change = abs(factor.T @ factor - matrix).max()
    cause = "too large to use exactly" if table.status == "psd" else "PSD only within rounding"
    warnings.warn(
        f"A is {cause}, so it is replaced by BᵀB with B of rank {len(factor)}; "
        f"no entry changes by more than {change:.2g}",
        KernelproofWarning,
        stacklevel=3,
    )
    return _exact_entries(factor if len(factor) else np.zeros((1, len(matrix))))
