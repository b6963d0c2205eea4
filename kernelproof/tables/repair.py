"""Replace a table by a PSD or Euclidean one that is close to it, and say what that changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from scipy.linalg import norm

from kernelproof.errors import InputError
from kernelproof.formula.caching import cached_property
from kernelproof.formula.functions import Floats
from kernelproof.logic.tables.similarities import Table
from kernelproof.render.table_repair import Changes, Move
from kernelproof.tables.additive import made_euclidean
from kernelproof.tables.decide import Decision
from kernelproof.tables.distances import is_euclidean, require_distances
from kernelproof.tables.entries import as_table
from kernelproof.tables.limits import within_memory
from kernelproof.tables.nearest import certified, made_psd

METHODS = ("clip", "shift", "flip", "correlation", "covariance", "cailliez", "lingoes")
FOR_DISTANCES = ("cailliez", "lingoes")

_LISTED_MOVES = 5


@dataclass(frozen=True, eq=False, repr=False)
class Repair:
    """A repaired table. Printing it gives the report.

    Attributes:
        original: The table as given.
        matrix: The result: symmetric, and proved PSD, or Euclidean if it holds distances.
        method: The name of the repair.
        was_needed: False if the table passed as given. If its nearest floats do not pass, `matrix`
            still has the slight change that makes them.
        constant: The c of `cailliez` or `lingoes`, and None for the other methods.
    """

    original: Table
    matrix: Floats
    method: str
    was_needed: bool = True
    constant: float | None = None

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
        sizes = {"distance": self.distance, "constant": self.constant}
        return {"repair": self.method, **sizes, "moves": moves}

    def changes(self) -> Changes:
        """The parts of the report."""
        return Changes(self.original, self.method, self.distance, self.moves, self.constant)

    def __repr__(self) -> str:
        return f"<Repair by {self.method}, distance {self.distance:.6g}>"

    def __str__(self) -> str:
        return str(self.changes())

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


@within_memory()
def repair_table(
    matrix: Any, method: str = "clip", labels: Sequence[object] | None = None
) -> Repair:
    """A PSD table close to `matrix`, or Euclidean distances close to it.

    Args:
        matrix: Anything that `verify_table` takes. If it is not symmetric, it is first averaged
            with its transpose. A table that needs no repair comes back unchanged.
        method: For similarities, "clip" sets the negative eigenvalues to 0, which gives the nearest
            PSD matrix; "flip" changes their sign; "shift" raises the diagonal alone;
            "correlation" finds the nearest PSD matrix with a unit diagonal; and "covariance" does
            that to the correlations, and keeps the variances. For distances, "cailliez" gives
            d + c and "lingoes" gives sqrt(d² + 2c), with the least c that makes them Euclidean.
        labels: A name for each item. By default a data frame's own.

    Returns:
        The proved `matrix`, its Frobenius `distance` from the table, the largest `moves`, and for
        distances the `constant` c.

    Raises:
        InputError: If the method is unknown, or the table is not of the kind that it repairs.

    >>> repair = repair_table([[1, 2], [2, 1]])
    >>> repair.matrix.round(12).tolist(), round(repair.distance, 12)
    ([[1.5, 1.5], [1.5, 1.5]], 1.0)
    >>> square = [[0, 1, 2, 1], [1, 0, 1, 2], [2, 1, 0, 1], [1, 2, 1, 0]]  # along its sides
    >>> round(repair_table(square, "cailliez").constant, 6)
    1.414214
    """
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"the repair must be one of {', '.join(METHODS)}, not {method!r}")
    decision = Decision(*as_table(matrix, labels))
    if method in FOR_DISTANCES:
        return _repair_distances(decision, method)
    table = decision.table
    has_its_diagonal = method != "correlation" or (table.floats.diagonal() == 1).all()
    if not (has_its_diagonal and decision.pass_as_given()):
        return Repair(table, made_psd(table.symmetric_floats, method), method)
    floats = table.floats.copy()
    # Rounding to floats can spoil a singular table, as it does [[1, 0.1], [0.1, 0.01]].
    if table.exact is not None and not Decision(*as_table(floats)).pass_as_given():
        floats = certified(floats, method)
    return Repair(table, floats, method, was_needed=False)


def _repair_distances(decision: Decision, method: str) -> Repair:
    require_distances(decision)
    table = decision.table
    if not is_euclidean(decision):
        floats, constant = made_euclidean(table, method)
        return Repair(table, floats, method, constant=constant)
    floats = table.floats.copy()
    # Rounding to floats can bend a line, as it does the points 0, 0.1 and 0.8.
    if table.exact is not None and not is_euclidean(Decision(*as_table(floats))):
        floats, _ = made_euclidean(table, method)
    return Repair(table, floats, method, was_needed=False, constant=0.0)
