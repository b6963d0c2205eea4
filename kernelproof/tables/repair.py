"""Replace a table by a PSD one that is close to it, and say what that changed."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from scipy.linalg import norm

from kernelproof.errors import InputError, KernelproofWarning
from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats
from kernelproof.logic.tables.cholesky import proves_definite, rounding_bound
from kernelproof.logic.tables.similarities import Table, rule_by_cholesky
from kernelproof.render.table_repair import Move, repair_text
from kernelproof.tables.correlation import nearest_correlation
from kernelproof.tables.decide import Decision
from kernelproof.tables.entries import as_table, require_finite
from kernelproof.tables.limits import within_memory
from kernelproof.tables.spectral import from_spectrum, gram_of_rows

_LISTED_MOVES = 5
_LARGEST_CORRELATION = 1e6  # beyond this, floats lose the unit diagonal among the other entries


@dataclass(frozen=True, eq=False, repr=False)
class Repair:
    """`matrix` is symmetric, and proved PSD. Printing the result gives the report.

    A table that was PSD as given counts as unchanged. If its nearest floats are not PSD, `matrix`
    still has the ridge that makes them so.
    """

    original: Table
    matrix: Floats
    method: str
    was_needed: bool = True

    @property
    def labels(self) -> tuple[str, ...] | None:
        return self.original.labels

    @cached_property
    def distance(self) -> float:
        """From the table as given, in the Frobenius norm."""
        return float(norm((self.matrix - self.original.floats).ravel())) if self.was_needed else 0.0

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The entries that moved most, and one of each mirrored pair."""
        if not self.was_needed:
            return ()
        table, before = self.original, self.original.floats
        changes = abs(self.matrix - before)
        widest = np.triu(np.maximum(changes, changes.T)).ravel()
        count = min(_LISTED_MOVES, widest.size)
        cut = np.partition(widest, -count)[-count]
        # Changes that are far smaller than the largest are only rounding.
        places = np.flatnonzero((widest >= cut) & (widest > 1e-9 * widest.max()))
        moves = []
        for place in places[np.argsort(-widest[places], kind="stable")[:count]]:
            i, j = divmod(int(place), len(table))
            i, j = (j, i) if changes[j, i] > changes[i, j] else (i, j)
            labels = table.label(i), table.label(j)
            moves.append(Move((i, j), labels, float(before[i, j]), float(self.matrix[i, j])))
        return tuple(moves)

    def to_dict(self) -> dict[str, Any]:
        moves = [move.to_dict() for move in self.moves]
        return {"repair": self.method, "distance": self.distance, "moves": moves}

    def __repr__(self) -> str:
        return f"<Repair by {self.method}, distance {self.distance:.6g}>"

    def __str__(self) -> str:
        return repair_text(self.original, self.method, self.distance, self.moves)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


@within_memory()
def repair_table(
    matrix: Any, method: str = "clip", labels: Sequence[object] | None = None
) -> Repair:
    """A PSD table close to `matrix`, which is anything that `verify_table` takes.

    `clip` sets the negative eigenvalues to 0, which gives the nearest PSD matrix. `flip` changes
    their sign. `shift` raises the diagonal alone. `correlation` finds the nearest PSD matrix with
    a unit diagonal. A table that needs no repair comes back unchanged.

    >>> repair = repair_table([[1, 2], [2, 1]])
    >>> repair.matrix.round(12).tolist(), round(repair.distance, 12)
    ([[1.5, 1.5], [1.5, 1.5]], 1.0)
    """
    if not isinstance(method, str) or method not in _METHODS:
        raise InputError(f"the repair must be one of {', '.join(_METHODS)}, not {method!r}")
    decision = Decision(*as_table(matrix, labels))
    table, unit_diagonal = decision.table, method == "correlation"
    if (not unit_diagonal or (table.floats.diagonal() == 1).all()) and _is_psd(decision):
        floats = table.floats.copy()
        # Rounding to floats can spoil a singular table, as it does [[1, 0.1], [0.1, 0.01]].
        if table.exact is not None and not _is_psd(Decision(*as_table(floats))):
            floats = _certified(floats, unit_diagonal)
        return Repair(table, floats, method, was_needed=False)
    repaired = _certified(_METHODS[method](table.symmetric_floats), unit_diagonal)
    return Repair(table, repaired, method)


def _is_psd(decision: Decision) -> bool:
    """Whether the table is PSD as given. One that clearly is not needs no search for a witness."""
    table = decision.table
    is_close = (
        not table.floats.any() or rule_by_cholesky(table, 4 * decision.resolution) is not None
    )
    return is_close and decision.ruling().status == "psd"


def _certified(matrix: Floats, unit_diagonal: bool) -> Floats:
    """A repair is singular, so a ridge of about n·u·trace moves it to where the proof can see it.

    The proof allows for rounding the entries, so it also covers their shortest decimals.
    """
    require_finite(matrix)
    ridge = max(2 * rounding_bound(matrix), np.finfo(float).smallest_normal)
    lifted = matrix.copy()
    while lifted.any() and not proves_definite(lifted, magnitudes=abs(lifted)):
        lifted = matrix + ridge * np.eye(len(matrix))
        if unit_diagonal:
            lifted /= 1 + ridge
            np.fill_diagonal(lifted, 1)
        ridge *= 2
    return lifted


def _clip(matrix: Floats) -> Floats:
    return from_spectrum(*np.linalg.eigh(matrix))


def _flip(matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return from_spectrum(abs(values), vectors)


def _shift(matrix: Floats) -> Floats:
    return np.asarray(matrix - min(np.linalg.eigvalsh(matrix)[0], 0) * np.eye(len(matrix)))


def _correlation(matrix: Floats) -> Floats:
    start = matrix.copy()
    np.fill_diagonal(start, 1)  # the diagonal adds the same to every candidate's distance
    if (largest := abs(start).max()) > _LARGEST_CORRELATION:
        raise InputError(
            f"an entry of size {largest:g} is far from any correlation; divide each entry by the "
            "square roots of its two diagonal entries first, or repair with clip"
        )
    factor, converged = nearest_correlation(start)
    if not converged:
        message = "the search did not converge: this is a correlation matrix, but not the nearest"
        warnings.warn(message, KernelproofWarning, stacklevel=4)
    result = gram_of_rows(factor)
    np.fill_diagonal(result, 1)
    return result


_METHODS: dict[str, Callable[[Floats], Floats]] = {
    "clip": _clip,
    "shift": _shift,
    "flip": _flip,
    "correlation": _correlation,
}
