"""The report on a repair."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scipy.linalg import norm

from kernelproof.logic.tables.similarities import Table
from kernelproof.render.table_text import Listing, aligned, report, short_label

_EFFECTS = {
    "clip": "Negative eigenvalues were set to 0, which gives the nearest PSD table.",
    "shift": "The same amount was added to every diagonal entry, and no more than it takes.",
    "flip": "Negative eigenvalues had their signs changed.",
    "correlation": "The result is the nearest PSD table with ones on its diagonal.",
}


@dataclass(frozen=True)
class Move:
    """An entry that a repair changed, by its row and column from 0."""

    rows: tuple[int, int]
    labels: tuple[str, str]
    before: float
    after: float

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "rows": list(self.rows), "labels": list(self.labels)}


def repair_text(table: Table, method: str, distance: float, moves: Sequence[Move]) -> str:
    if not moves:
        return f"UNCHANGED  the table needs no repair by {method}"
    size = float(norm(table.floats.ravel()))
    share = f" That is a change of {100 * distance / size:.3g}% in norm." if size else ""
    effect = _EFFECTS[method] + share
    if table.asymmetric_pair is not None:
        effect = f"Each entry was first averaged with its mirror image. {effect}"
    grid = [["", "before", "after", "change"]]
    for move in moves:
        entry = f"K({', '.join(map(short_label, move.labels))})"
        change = move.after - move.before
        grid.append([entry, f"{move.before:.6g}", f"{move.after:.6g}", f"{change:+.3g}"])
    return report(
        f"REPAIRED  by {method}, the table moved a Frobenius distance of {distance:.6g}",
        [
            effect,
            Listing(f"The entries that moved most:\n\n{aligned(grid)}"),
            "The result is proved PSD. The repair holds for these items only: it gives no "
            "similarities for new ones.",
        ],
    )
