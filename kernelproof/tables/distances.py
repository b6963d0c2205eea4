"""Are these distances Euclidean, and is exp(-g·d) PSD for every g?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from kernelproof.errors import InputError
from kernelproof.formula.functions import Floats
from kernelproof.logic.tables.distances import (
    Anchored,
    Power,
    about_anchor,
    powered,
    rule_on_distances,
)
from kernelproof.logic.tables.similarities import Ruling, Table, with_mirror
from kernelproof.render.table import Spectrum
from kernelproof.render.table_distances import distance_paragraphs, distance_summary
from kernelproof.tables.decide import Decision, as_tolerance
from kernelproof.tables.entries import as_table
from kernelproof.tables.limits import within_memory
from kernelproof.tables.result import Explained
from kernelproof.tables.rounding import InheritedRounding, Rounding

LARGEST_DISTANCE = 1e140  # its square must be within the limit on entries
_SEARCHED_ITEMS = 400  # up to which every triangle is measured, and other anchors are tried
_ANCHORS = 3
_SELF_DISTANCE = 1e-7  # of the largest: the root of a squared distance's rounding error


@dataclass(frozen=True, eq=False, repr=False)
class DistanceVerdict(Explained):
    """Two rulings, each with a `status`, a `jitter` and a `witness`.

    `euclidean` says whether the table holds the distances between some points, which is so
    exactly when exp(-g·d²) is PSD for every g > 0. `exponential` says whether exp(-g·d) is.
    The first implies the second, and gives this result its own status, jitter and witness.
    """

    exponential: Ruling

    @property
    def euclidean(self) -> Ruling:
        return self.ruling

    @property
    def title(self) -> str:
        return distance_summary(self.size, self.euclidean, self.exponential)[0]

    @property
    def headline(self) -> str:
        return distance_summary(self.size, self.euclidean, self.exponential)[1]

    @property
    def spectrum_name(self) -> str:
        return "Eigenvalues of classical scaling"

    def to_dict(self) -> dict[str, Any]:
        tests = {"euclidean": self.euclidean.to_dict(), "exponential": self.exponential.to_dict()}
        return {**super().to_dict(), "distances": tests}

    def _inner_products(self) -> Floats:
        return centred(powered(self.table, 2))

    def _paragraphs(self, spectrum: Spectrum | None) -> list[str]:
        tests = self.euclidean, self.exponential
        return distance_paragraphs(self.table, *tests, self.rounding, spectrum)


@within_memory()
def verify_distances(
    matrix: Any, labels: Sequence[object] | None = None, *, tolerance: float | None = None
) -> DistanceVerdict:
    """Decide whether distances are Euclidean, and whether exp(-g·d) is PSD for every g > 0.

    Args:
        matrix: A square table of distances, in any form that `verify_table` takes.
        labels: A name for each item. By default a data frame's own, or "item 1", "item 2", ...
        tolerance: The largest jitter, and asymmetry, to put down to rounding. A jitter is added to
            each distance between two items: to its square, in the first test. By default it
            follows from the entries' digits or dtype.

    Returns:
        The rulings `euclidean` and `exponential`. The first gives the result its own `status`,
        `jitter` and `witness`, whose weights add up to 0.

    Raises:
        InputError: If the table is not square and finite, has one item only, or has a negative or
            a diagonal entry beyond rounding.

    >>> square = [[0, 1, 2, 1], [1, 0, 1, 2], [2, 1, 0, 1], [1, 2, 1, 0]]  # along its sides
    >>> result = verify_distances(square)
    >>> result.euclidean.status, result.exponential.status
    ('not_psd', 'psd')
    """
    whole = Decision(*as_table(matrix, labels), as_tolerance(tolerance))
    require_distances(whole)
    if ruling := whole.asymmetry():
        return DistanceVerdict(whole.table, ruling, 0.0, whole.cause, ruling)
    euclidean, allowance = _negative_type(whole, 2)
    exponential, _ = _negative_type(whole, 1)
    if exponential.witness and not euclidean.witness:
        # What fails the weaker test beyond rounding must not be excused in the stronger one.
        euclidean, allowance = _negative_type(replace(whole, tolerance=0.0), 2)
    return DistanceVerdict(whole.table, euclidean, allowance, whole.cause, exponential)


def centred(squares: Floats) -> Floats:
    """Classical scaling: inner products, about their mean, of points at these squared distances."""
    means = squares.mean(axis=0)
    return np.asarray((np.add.outer(means, means) - means.mean() - squares) / 2)


def is_euclidean(whole: Decision) -> bool:
    """Whether the distances are proved Euclidean as given."""
    table = Anchored.of(whole.table, 2, central_item(whole.table, 2))
    ruling = Decision(table, _inherited(whole.rounding, table)).pass_as_given()
    return ruling is not None and rule_on_distances(table, ruling).status == "psd"


def require_distances(whole: Decision) -> None:
    table, floats = whole.table, whole.table.floats
    if len(table) < 2:
        raise InputError("a table of distances needs at least two items")
    if (largest := abs(floats).max()) > LARGEST_DISTANCE:
        raise InputError(f"a distance is {largest:g}, beyond the limit of {LARGEST_DISTANCE:g}")
    noise = whole.tolerance or 0.0
    if whole.tolerance is None and whole.rounding is not None:
        noise = _SELF_DISTANCE * largest + 2 * float(whole.rounding.radii(np.asarray(largest)))
    faults = floats < -noise
    np.fill_diagonal(faults, abs(floats.diagonal()) > noise)
    if faults.any():
        i, j = divmod(int(faults.argmax()), len(table))
        rule = "an item's distance from itself is 0" if i == j else "no distance is negative"
        raise InputError(
            f"row {i + 1}, column {j + 1} of the table is {floats[i, j]:g}, but {rule}; "
            "does the table hold similarities?"
        )


def _negative_type(whole: Decision, power: Power) -> tuple[Ruling, float]:
    """The ruling and its allowance. A witness tends to hold the anchor, so a few are tried."""
    ruling, allowance = _about(whole, power, anchor := _anchor(whole.table, power))
    if ruling.witness and len(ruling.witness.rows) > 3 and len(whole.table) <= _SEARCHED_ITEMS:
        weights = dict(zip(ruling.witness.rows, map(abs, ruling.witness.coefficients), strict=True))
        weights.pop(anchor, None)
        heaviest = sorted(weights, key=weights.__getitem__, reverse=True)[:_ANCHORS]
        ruling = min(ruling, *(_about(whole, power, item)[0] for item in heaviest), key=_bulk)
    return ruling, allowance


def _bulk(ruling: Ruling) -> tuple[float, Fraction]:
    if ruling.witness is None:
        return np.inf, Fraction(0)
    return len(ruling.witness.rows), max(map(abs, ruling.witness.coefficients))


def _about(whole: Decision, power: Power, anchor: int) -> tuple[Ruling, float]:
    table = Anchored.of(whole.table, power, anchor)
    decision = Decision(table, _inherited(whole.rounding, table), whole.tolerance)
    return rule_on_distances(table, decision.ruling()), decision.allowance


def _inherited(rounding: Rounding | None, table: Anchored) -> Rounding | None:
    if rounding is None:
        return None
    sizes = with_mirror(np.maximum, abs(table.distances.floats))
    radii = rounding.radii(sizes)
    np.fill_diagonal(radii, sizes.diagonal())  # whatever is there should have been 0
    bounds = radii if table.power == 1 else radii * (2 * sizes + radii)
    return InheritedRounding(rounding, about_anchor(bounds, table.anchor, sign=1))


def _anchor(table: Table, power: Power) -> int:
    """The middle item of the triangle that fails most, or else the most central item."""
    if len(table) <= _SEARCHED_ITEMS:
        lengths = np.sqrt(abs(powered(table, power)))
        gaps = np.array([(lengths - np.add.outer(row, row)).max() for row in lengths])
        if gaps.max() > _SELF_DISTANCE * lengths.max():
            return int(gaps.argmax())
    return central_item(table, power)


def central_item(table: Table, power: Power) -> int:
    return int(powered(table, power).sum(axis=0).argmin())
