"""Is a table PSD, PSD but for rounding, or neither? This orders the attempts; `logic` rules."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np

from kernelproof.budget import Budget
from kernelproof.errors import InputError
from kernelproof.formula.caching import cached_property
from kernelproof.logic.matrices import NegativeDirection
from kernelproof.logic.tables.cholesky import conversion_bound, rounding_bound
from kernelproof.logic.tables.similarities import (
    MAX_EXACT_SIZE,
    Ruling,
    Table,
    TableWitness,
    rule_by_cholesky,
    rule_by_witness,
    rule_exactly,
    with_mirror,
)
from kernelproof.tables.entries import as_table
from kernelproof.tables.limits import LARGEST_ENTRY, within_memory
from kernelproof.tables.refute import refute_along, refute_beyond
from kernelproof.tables.result import QUICK_SPECTRUM, TableVerdict
from kernelproof.tables.rounding import PrintedRounding, Rounding

# A factorisation shifted by exactly its own bound would break down on a singular table.
_HEADROOM = 1.25
_EXACT_WORK = 1_000_000  # about a second of elimination
_SMALL = 60  # rows up to which exact arithmetic is always tried
_SHORT_BITS = 44  # of a float's 53: fewer than arithmetic leaves once it has rounded


@within_memory()
def verify_table(
    matrix: Any, labels: Sequence[object] | None = None, *, tolerance: float | None = None
) -> TableVerdict:
    """Decide whether a square table of similarities is symmetric and positive semidefinite.

    Args:
        matrix: An array, a sparse matrix, a data frame, or rows of numbers, fractions or decimal
            texts. A float stands for its binary value, so write "0.9" for exactly nine tenths.
        labels: A name for each item. By default a data frame's own, or "item 1", "item 2", ...
        tolerance: The largest jitter, and asymmetry, to put down to rounding; 0 accepts none. By
            default it follows from the entries' digits or dtype.

    Returns:
        A verdict, which prints as a report. Its `status` is "psd", "psd_within_rounding" (with a
        `jitter`), "not_psd" (with a `witness`) or "unknown".

    Raises:
        InputError: If the table is not square, holds anything but finite real numbers, or is too
            large, or if the labels or the tolerance do not fit.

    >>> result = verify_table([[1, 2], [2, 1]])
    >>> result.status, result.witness.rows, result.witness.value
    ('not_psd', (0, 1), '-2')
    >>> verify_table([[1, 1], [1, 1]]).status
    'psd'
    """
    tolerance = as_tolerance(tolerance)
    return Decision(*as_table(matrix, labels), tolerance).verdict()


def as_tolerance(value: object) -> float | None:
    if value is None:
        return None
    if not isinstance(value, numbers.Real) or not value < LARGEST_ENTRY or value < 0:
        raise InputError(f"the tolerance must be a finite number, 0 or more, not {value!r}")
    return float(value)


@dataclass(frozen=True)
class Decision:
    table: Table
    rounding: Rounding | None
    tolerance: float | None = None

    def verdict(self) -> TableVerdict:
        return TableVerdict(self.table, self.ruling(), self.allowance, self.cause)

    @property
    def cause(self) -> str | None:
        """What the allowance is for."""
        if self.tolerance is not None:
            return "the tolerance"
        return str(self.rounding) if self.rounding else None

    @cached_property
    def explained(self) -> float:
        """How far the rounding of the entries can move an eigenvalue: its largest row sum."""
        if self.tolerance is not None or self.rounding is None:
            return self.tolerance or 0.0
        return float(self.rounding.radii(self.table.symmetric_floats).sum(axis=1).max())

    @cached_property
    def resolution(self) -> float:
        """The jitter that the Cholesky certificate needs for a table that is just PSD."""
        magnitudes = self.table.rounded_magnitudes
        ones = np.ones(len(self.table))
        conversion = 0.0 if magnitudes is None else conversion_bound(magnitudes, ones)
        return _rounded_up(_HEADROOM * (rounding_bound(self.table.floats) + conversion))

    @cached_property
    def allowance(self) -> float:
        if self.tolerance is not None:
            return self.tolerance
        return _rounded_up(self.explained + self.resolution, digits=3)

    def ruling(self) -> Ruling:
        table = self.table
        if ruling := self.asymmetry() or rule_by_cholesky(table) or self._beyond_its_digits():
            return ruling
        if self.rounding is None and self.tolerance is None:
            # Exact entries that are shown to fail have no rounding to excuse them.
            outcome = rule_exactly(table, Budget(_EXACT_WORK)) or self._with_jitter()
        else:
            outcome = self._with_jitter()
            if isinstance(outcome, Ruling) and self._may_be_exactly_psd():
                exact = rule_exactly(table, Budget(_EXACT_WORK / 4))
                return exact if isinstance(exact, Ruling) else outcome
        if isinstance(outcome, Ruling):
            return outcome
        for margin in (self.explained + self.resolution, self.explained):
            if ruling := refute_beyond(table, np.full(len(table), margin)):
                return ruling
        return (outcome and refute_along(table, outcome)) or Ruling("unknown")

    def pass_as_given(self) -> Ruling | None:
        """The ruling, if it is `psd`. A table that clearly fails costs no search for a witness."""
        table = self.table
        if table.floats.any() and rule_by_cholesky(table, 4 * self.resolution) is None:
            return None
        ruling = self.ruling()
        return ruling if ruling.status == "psd" else None

    def _may_be_exactly_psd(self) -> bool:
        """Whether exact arithmetic is worth trying on a table that passes with a jitter.

        Floats that use all their digits are hardly ever singular, unless items are repeated.
        """
        floats = self.table.symmetric_floats
        if not _SMALL < len(floats) <= MAX_EXACT_SIZE or self.table.exact is not None:
            return True
        is_short = not (np.ldexp(np.frexp(floats)[0], _SHORT_BITS) % 1).any()
        return is_short or not floats.all() or len(np.unique(floats, axis=0)) < len(floats)

    def asymmetry(self) -> Ruling | None:
        """The pair whose two entries differ most, if that is by more than rounding."""
        pair, floats = self.table.asymmetric_pair, self.table.floats
        if pair is None:
            return None
        gaps = with_mirror(np.subtract, floats)  # each gap is there with both signs
        excused = self.tolerance or 0.0
        if isinstance(self.rounding, PrintedRounding) and self.tolerance is None:
            excused = self.resolution
            if gaps.max() > excused:  # otherwise the radii, which are slow to find, change nothing
                gaps -= 2 * self.rounding.radii(with_mirror(np.maximum, abs(floats)))
        elif self.rounding and self.tolerance is None:
            # A computed entry errs in proportion to its terms, which may have cancelled.
            size = 2 * max(floats.max(), -floats.min())
            excused = 2 * float(self.rounding.radii(np.asarray(size))) + self.resolution
        widest = divmod(int(gaps.argmax()), len(gaps))
        if gaps[widest] > excused:
            return rule_by_witness(self.table, TableWitness("asymmetric", tuple(sorted(widest))))
        is_strict = self.tolerance == 0 or (self.tolerance is None and self.rounding is None)
        return rule_by_witness(self.table, TableWitness("asymmetric", pair)) if is_strict else None

    def _beyond_its_digits(self) -> Ruling | None:
        """Keeps the coarse rounding of large entries from excusing a failure among small ones.

        If |E| <= R, then E is below the diagonal matrix of sum_j R[i, j] s[i] / s[j], for s > 0.
        """
        diagonal = self.table.floats.diagonal()
        printed = isinstance(self.rounding, PrintedRounding) and self.tolerance is None
        if not printed or self.rounding is None or not diagonal.any():
            return None
        scales = np.sqrt(np.where(diagonal != 0, abs(diagonal), abs(diagonal).max()))
        with np.errstate(over="ignore"):
            margins = self.rounding.radii(self.table.symmetric_floats) @ (1 / scales) * scales
        if not np.isfinite(margins).all():
            return None
        return refute_beyond(self.table, margins + self.resolution)

    def _with_jitter(self) -> Ruling | NegativeDirection | None:
        """A pass with a jitter within the allowance, and near the least that can be proved."""
        table, allowance = self.table, self.allowance
        if self.resolution < allowance and (ruling := rule_by_cholesky(table, self.resolution)):
            return ruling
        if ruling := rule_by_cholesky(table, allowance):
            if len(table) > QUICK_SPECTRUM:
                return ruling
            lowest = float(np.linalg.eigvalsh(table.symmetric_floats)[0])
            closer = _rounded_up(self.resolution - min(lowest, 0))
            return rule_by_cholesky(table, min(closer, allowance)) or ruling
        if len(table) <= _SMALL or allowance < self.resolution:
            return rule_exactly(table, Budget(_EXACT_WORK), allowance)
        return None


def _rounded_up(value: float, digits: int = 2) -> float:
    return float(Context(digits, ROUND_CEILING).create_decimal(value))
