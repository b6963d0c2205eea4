"""Features as numbers, for many rows at once."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np

from kernelproof.errors import InputError
from kernelproof.features.constants import Coefficient, Constants
from kernelproof.features.finite.squares import Feature
from kernelproof.formula import reals
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.logic.maps.sparse import Monomial, graded
from kernelproof.numeric.floats import evaluate_floats

_MAX_VALUES = 1 << 29  # in one result: 4 GiB
_PRECISION = 128


@dataclass
class _Run:
    """`length` monomials from `start` on: those from `parent` on, times ratio * variable."""

    start: int
    parent: int
    variable: int
    ratio: float
    length: int = 1


class Evaluator:
    """The features are `mixture` times the values of `monomials`.

    Each monomial is one variable times an earlier monomial. In graded order, long runs of them
    share that variable and have neighbouring parents, and a run is one call of NumPy.
    """

    def __init__(
        self,
        features: Iterable[Feature],
        functions: Sequence[Expr],
        constants: Constants,
        params: Mapping[str, Fraction],
    ) -> None:
        @cache
        def number(outside: Coefficient, inside: Coefficient, share: Coefficient) -> float:
            with reals.precision(_PRECISION):
                a, b, c = (constants.as_ball(value, params) for value in (outside, inside, share))
                exact = a * c * (b * 0 if b.contains(0) else b.sqrt())
            if not exact.is_finite():
                raise InputError(
                    "a coefficient of the features has no value for these parameters; give them "
                    "to feature_map instead"
                )
            if not math.isfinite(result := float(exact)):
                raise InputError("a coefficient of the features is beyond the range of floats")
            self._has_underflow |= abs(result) < sys.float_info.min and not exact.contains(0)
            return result

        self.functions, self.params, self._has_underflow = list(functions), dict(params), False
        entries = [
            (row, monomial, number(feature.outside, feature.inside, share))
            for row, feature in enumerate(features)
            for monomial, share in feature.terms
        ]
        self.count = entries[-1][0] + 1 if entries else 0
        self.monomials = _with_parents(monomial for _, monomial, _ in entries)
        position = {monomial: i for i, monomial in enumerate(self.monomials)}
        self._rows = np.array([row for row, _, _ in entries], dtype=np.intp)
        self._columns = np.array([position[m] for _, m, _ in entries], dtype=np.intp)
        self._values = np.array([value for _, _, value in entries])
        # Whether the features are multiples of the last monomials, in order.
        self._is_tail = len(entries) == self.count and np.array_equal(
            self._columns, self._rows + len(self.monomials) - self.count
        )
        # If each monomial is a feature, it can be made with its scale, which saves a pass.
        scales = np.ones(len(self.monomials))
        is_moderate = ((abs(self._values) > 1e-20) & (abs(self._values) < 1e20)).all()
        self._is_folded = self._is_tail and len(scales) - self.count <= 1 and is_moderate
        if self._is_folded:
            scales[len(scales) - self.count :] = self._values
        self._constant, self._runs = scales[0], _runs(self.monomials, position, scales.tolist())

    def __call__(self, rows: Floats) -> Floats:
        require_room(len(rows), max(self.count, len(self.monomials) - 1))
        with np.errstate(all="ignore"):
            variables = np.empty((rows.shape[1] + len(self.functions), len(rows)))
            variables[: rows.shape[1]] = rows.T
            for out, function in zip(variables[rows.shape[1] :], self.functions, strict=True):
                out[:] = evaluate_floats(function, rows, rows, self.params, math.inf)
            result = self._mixed(self._table(variables))
            if not self._is_safe(variables):
                self._require_in_range(result, variables)
        return result.T

    def in_monomials(self, weights: Floats) -> Floats:
        """A weighted sum of the features, as a coefficient for each of `monomials`."""
        shares = weights[self._rows] * self._values
        return np.bincount(self._columns, shares, len(self.monomials)).astype(float)

    def _table(self, variables: Floats) -> Floats:
        table = np.empty((len(self.monomials), variables.shape[1]))
        table[0] = self._constant
        for run in self._runs:
            factor = variables[run.variable]
            np.multiply(
                table[run.parent : run.parent + run.length],
                factor if run.ratio == 1 else run.ratio * factor,
                out=table[run.start : run.start + run.length],
            )
        return table

    def _mixed(self, table: Floats) -> Floats:
        if self._is_tail:
            tail = table[len(table) - self.count :]
            if not self._is_folded:
                tail *= self._values[:, None]
            return tail
        from scipy.sparse import csr_array  # slow to import, and most maps never need it

        shape = self.count, len(table)
        return np.asarray(csr_array((self._values, (self._rows, self._columns)), shape) @ table)

    def _require_in_range(self, result: Floats, variables: Floats) -> None:
        if not (finite := np.isfinite(result).all(axis=0)).all():
            raise InputError(f"the features overflow at row {finite.argmin()}; scale the data down")
        if self._has_underflow:  # a coefficient that became 0 would matter beside such powers
            raise InputError(
                f"row {abs(variables).max(axis=0).argmax()} needs a coefficient that is too small "
                "for a float; scale the data down"
            )

    def _is_safe(self, variables: Floats) -> bool:
        """Whether nothing can have overflowed, which saves a pass over the result."""
        largest = np.maximum(variables.max(initial=1), -variables.min(initial=0)) ** len(
            self.monomials[-1]
        )
        return bool(largest * (1 + abs(self._values).sum()) < 1e250)


def require_room(rows: int, features: int) -> None:
    if rows * features > _MAX_VALUES:
        raise InputError(
            f"{rows:,} rows of {features:,} features would take "
            f"{rows * features * 8 / 2**30:,.1f} GiB; use fewer rows at a time, or fewer features"
        )


def _with_parents(monomials: Iterable[Monomial]) -> list[Monomial]:
    found: set[Monomial] = {()}
    for monomial in monomials:
        while monomial not in found:
            found.add(monomial)
            monomial = monomial[1:]
    return sorted(found, key=graded)


def _runs(
    monomials: list[Monomial], position: Mapping[Monomial, int], scales: list[float]
) -> list[_Run]:
    runs: list[_Run] = []
    for i, monomial in enumerate(monomials[1:], 1):
        parent = position[monomial[1:]]
        run = _Run(i, parent, monomial[0], scales[i] / scales[parent])
        last = runs[-1] if runs else run
        is_next = last.variable == run.variable and last.parent + last.length == parent < last.start
        if is_next and math.isclose(last.ratio, run.ratio, rel_tol=1e-15):
            last.length += 1
        else:
            runs.append(run)
    return runs
