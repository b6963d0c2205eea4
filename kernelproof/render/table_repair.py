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
    "covariance": "The variances were kept, and the correlations became the nearest valid ones.",
    "cailliez": "Cailliez's constant c = {c:.10g} was added to the distance between every two "
    "items. It is the least that makes them Euclidean.",
    "lingoes": "The distance d between every two items became sqrt(d^2 + 2c), with Lingoes's "
    "constant c = {c:.10g}. It is the least that makes them Euclidean.",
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


@dataclass(frozen=True)
class Changes:
    """What a repair did to `table`, in words. Only a repair of distances has a `constant`."""

    table: Table
    method: str
    distance: float
    moves: Sequence[Move]
    constant: float | None

    @property
    def title(self) -> str:
        return "REPAIRED" if self.moves else "UNCHANGED"

    @property
    def headline(self) -> str:
        if not self.moves:
            return f"the table needs no repair by {self.method}"
        return f"by {self.method}, the table moved a Frobenius distance of {self.distance:.6g}"

    @property
    def effect(self) -> str:
        size = float(norm(self.table.floats.ravel()))
        share = f" That is a change of {100 * self.distance / size:.3g}% in norm." if size else ""
        effect = _EFFECTS[self.method].format(c=self.constant) + share
        if self.table.asymmetric_pair is None:
            return effect
        return f"Each entry was first averaged with its mirror image. {effect}"

    @property
    def grid(self) -> list[list[str]]:
        rows = [["", "before", "after", "change"]]
        symbol = "K" if self.constant is None else "d"
        for move in self.moves:
            entry = f"{symbol}({', '.join(map(short_label, move.labels))})"
            change = move.after - move.before
            rows.append([entry, f"{move.before:.6g}", f"{move.after:.6g}", f"{change:+.3g}"])
        return rows

    @property
    def conclusion(self) -> str:
        quality, entries = (
            ("PSD", "similarities") if self.constant is None else ("Euclidean", "distances")
        )
        return (
            f"The result is proved {quality}. The repair holds for these items only: it gives no "
            f"{entries} for new ones."
        )

    def __str__(self) -> str:
        listing = Listing(f"The entries that moved most:\n\n{aligned(self.grid)}")
        paragraphs = [self.effect, listing, self.conclusion] if self.moves else []
        return report(f"{self.title}  {self.headline}", paragraphs)
