"""The net: no verdict is given on a formula that the real function disagrees with."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.formula.shapes import least_dimension
from kernelproof.logic.witness import Witness
from kernelproof.numeric.floats import to_float
from kernelproof.numeric.spaces import space_of
from kernelproof.trace.calling import Caller, Fault
from kernelproof.trace.net import limits
from kernelproof.trace.net.calls import Call, calls_of
from kernelproof.trace.net.comparison import Comparison, Disagreement
from kernelproof.trace.net.points import telling_sets, usual_sets
from kernelproof.trace.refusal import Untraceable

_LEAST_SHIFT = 1e-13  # of a diagonal, beside the largest value
MANY_ROWS = 1030  # beyond a block of 1,024
_MOST_ROWS = 200_000
_FEW_ROWS = 24  # of a square table, for a function that takes its rows one by one
_MOST_ENTRIES = 4_000_000  # pairs of rows in a square table, times their coordinates


@dataclass(frozen=True)
class Net:
    """Compares a function with a formula, however that was found.

    The last three fields are hints from a trace: numbers that may be counts of rows, whether many
    rows are cheap, and whether whole numbers may overflow in a high dimension.
    """

    caller: Caller
    comparison: Comparison
    sizes: Collection[int] = ()
    is_vectorised: bool = True
    may_wrap: bool = False

    def check(self) -> list[str]:
        """Raises `Untraceable`; otherwise gives the sentences that the report needs."""
        domain = self.comparison.domain
        fixed = domain.dimension
        least = fixed or max(least_dimension(self.comparison.formula), domain.least_dimension)
        dimensions = [fixed] if fixed else [least + 1, least + 2, least + 6]
        notes = [note for size in dimensions for note in self._on_usual_points(size)][:1]
        self._on_telling_points(dimensions[0])
        if self.caller.style == "matrices":
            notes += self._on_any_rows(dimensions[0])
        if not fixed:
            notes += self._in_any_dimension(least)
        types = limits.note_on_types(self.caller, self.comparison, least)
        return [*notes, types] if types else notes

    def check_witness(self, witness: Witness) -> None:
        """Raises `Disagreement` unless the function has the values that the witness rests on."""
        if not witness.points:
            return  # a spectral one
        rows = np.array([[to_float(value) for value in point] for point in witness.points])
        rows = rows[np.isfinite(rows).all(axis=1)][: _FEW_ROWS * 4]
        if not len(rows) or (self.caller.dtype is int and abs(rows).max() > 1e6):
            return
        for call in calls_of(self.caller):
            strict = replace(call, may_add_noise=False)
            observed, expected = self.comparison.require(strict, rows, rows)
            if witness.kind == "undefined" and not call.name:
                value = observed[0, -1]
                if math.isfinite(value) and math.isnan(expected[0, -1]):
                    raise Disagreement(call, rows[0], rows[-1], value, math.nan)

    def _on_usual_points(self, dimension: int) -> list[str]:
        """Rounding may spoil a few values here, as in sqrt(-1e-17), but not most."""
        notes = []
        usual, *others = calls_of(self.caller)
        for rows in usual_sets(self.comparison.domain, dimension):
            observed, expected = self.comparison.require(usual, rows, rows)
            lost = np.argwhere(np.isnan(observed) & np.isfinite(expected))
            for i, j in lost[:1]:
                if 2 * len(lost) > np.isfinite(expected).sum():
                    raise Disagreement(usual, rows[i], rows[j], math.nan, expected[i, j])
                x, z = rows[i].tolist(), rows[j].tolist()
                notes.append(
                    f"In floats it gives no number at {x} and {z}, though the formula does."
                )
            for call in others:
                square, _ = self.comparison.require(call, rows, rows, expected)
                _require_unshifted(call, rows, square, observed, expected)
        return notes

    def _on_telling_points(self, dimension: int) -> None:
        formula, domain = self.comparison.formula, self.comparison.domain
        # Large whole numbers overflow in NumPy, and take Python for ever.
        sets = telling_sets(formula, domain, dimension, is_wide=self.caller.dtype is float)
        calls = calls_of(self.caller)
        for rows, expected in zip(sets, self.comparison.expected(sets, sets), strict=True):
            observed, _ = self.comparison.require(calls[0], rows, rows, expected)
            for i, j in np.argwhere(np.isnan(observed) & np.isfinite(expected))[:4]:
                if self._divides_by_zero(rows[i], rows[j]):
                    raise Disagreement(calls[0], rows[i], rows[j], math.nan, expected[i, j])
            for call in calls[1:]:
                self.comparison.require(call, rows, rows, expected)

    def _divides_by_zero(self, x: Floats, z: Floats) -> bool:
        """At moderate points, where no underflow or cancellation can be the cause."""
        sizes = abs(np.concatenate([x, z, x - z]))
        try:
            if ((sizes == 0) | ((sizes > 1e-3) & (sizes < 3))).all():
                self.caller(x, z)
        except Fault as fault:
            return isinstance(fault.__cause__, ZeroDivisionError)
        return False

    def _on_any_rows(self, dimension: int) -> list[str]:
        """Functions of matrices treat one row specially, or work in blocks."""
        space = space_of(self.comparison.domain, dimension)
        many = max(MANY_ROWS, max(self.sizes, default=0) + 7)
        if many > _MOST_ROWS:
            raise Untraceable("it may treat a very large number of rows in another way")
        rows = space.sample(many)
        usual, *squares = calls_of(self.caller)
        for count in {1, 2, *sorted(filter(None, self.sizes))[-2:], many}:
            self.comparison.require(usual, rows[:count], rows[-2:])
            self.comparison.require(usual, rows[-2:], rows[:count])
        side = min(MANY_ROWS, math.isqrt(_MOST_ENTRIES // dimension))
        side = max(side, _FEW_ROWS) if self.is_vectorised else _FEW_ROWS
        for call in (usual, *squares):
            for count in (1, 3, side if call.is_square else _FEW_ROWS):
                self.comparison.require(call, rows[:count], rows[:count])
        return [note for call in squares for note in self._noise(call, rows[:3])][:1]

    def _noise(self, call: Call, rows: Floats) -> list[str]:
        try:
            self.comparison.require(replace(call, may_add_noise=False), rows, rows)
        except Disagreement:
            return [
                f"Called as {call.name}, it adds noise to the diagonal, which the formula lacks."
            ]
        return []

    def _in_any_dimension(self, least: int) -> list[str]:
        limits.require_in_dimension(self.caller, self.comparison, least)
        try:
            limits.require_in_dimension(self.caller, self.comparison, max(limits.LARGEST, least))
        except Disagreement:
            if not self.may_wrap:
                raise
            return [limits.note_on_wrapping(self.caller, self.comparison, least)]
        return []


def _require_unshifted(
    call: Call, rows: Floats, square: Floats, usual: Floats, expected: Floats
) -> None:
    """A diagonal that is low throughout is no rounding, if the usual call gets it right."""
    with np.errstate(all="ignore"):
        rounding = _LEAST_SHIFT * abs(expected).max() + 100 * abs(usual - expected).max()
        if ((expected - square).diagonal() > rounding).all():
            raise Disagreement(call, rows[0], rows[0], square[0, 0], expected[0, 0])
