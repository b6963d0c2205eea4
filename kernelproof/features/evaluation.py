"""Features as numbers, for many rows at once."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from kernelproof.errors import InputError
from kernelproof.features.constants import Coefficient, Constants
from kernelproof.features.expansion import Monomial, graded
from kernelproof.features.squares import Feature
from kernelproof.formula.floats import evaluate_floats
from kernelproof.formula.functions import Floats
from kernelproof.formula.printing import short_text
from kernelproof.formula.tree import Expr

_MAX_VALUES = 1 << 29  # in one result: 4 GiB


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
        def number(value: Coefficient) -> float:
            if not math.isfinite(result := constants.as_float(value, params)):
                cause = "has no value for these parameters; give them to feature_map instead"
                if not params:
                    cause = "is beyond the range of floats"
                raise InputError(f"the coefficient {short_text(constants.as_tree(value))} {cause}")
            return result

        @cache
        def scale(outside: Coefficient, inside: Coefficient) -> float:
            return number(outside) * math.sqrt(max(number(inside), 0))

        self.functions, self.params = list(functions), dict(params)
        entries = [
            (row, monomial, scale(feature.outside, feature.inside) * number(value))
            for row, feature in enumerate(features)
            for monomial, value in feature.terms
        ]
        self.count = entries[-1][0] + 1 if entries else 0
        self.monomials = _with_parents(monomial for _, monomial, _ in entries)
        position = {monomial: i for i, monomial in enumerate(self.monomials)}
        self._runs = _runs(self.monomials, position)
        self._rows = np.array([row for row, _, _ in entries], dtype=np.intp)
        self._columns = np.array([position[m] for _, m, _ in entries], dtype=np.intp)
        self._values = np.array([value for _, _, value in entries])
        # Whether the features are multiples of the last monomials, in order.
        self._is_tail = len(entries) == self.count and np.array_equal(
            self._columns, self._rows + len(self.monomials) - self.count
        )

    def __call__(self, rows: Floats) -> Floats:
        require_room(len(rows), max(self.count, len(self.monomials) - 1))
        with np.errstate(all="ignore"):
            variables = np.empty((rows.shape[1] + len(self.functions), len(rows)))
            variables[: rows.shape[1]] = rows.T
            for out, function in zip(variables[rows.shape[1] :], self.functions, strict=True):
                out[:] = evaluate_floats(function, rows, rows, self.params, math.inf)
            result = self._mixed(self._table(variables))
            if not self._is_safe(variables) and not (finite := np.isfinite(result).all(0)).all():
                raise InputError(
                    f"the features overflow at row {finite.argmin()}; scale the data down"
                )
        return result.T

    def in_monomials(self, weights: Floats) -> Floats:
        """A weighted sum of the features, as a coefficient for each of `monomials`."""
        shares = weights[self._rows] * self._values
        return np.bincount(self._columns, shares, len(self.monomials)).astype(float)

    def _table(self, variables: Floats) -> Floats:
        table = np.empty((len(self.monomials), variables.shape[1]))
        table[0] = 1
        for start, parent, length, variable in self._runs:
            np.multiply(
                table[parent : parent + length], variables[variable], table[start : start + length]
            )
        return table

    def _mixed(self, table: Floats) -> Floats:
        if self._is_tail:
            tail = table[len(table) - self.count :]
            tail *= self._values[:, None]
            return tail
        from scipy.sparse import csr_array  # slow to import, and most maps never need it

        shape = self.count, len(table)
        return np.asarray(csr_array((self._values, (self._rows, self._columns)), shape) @ table)

    def _is_safe(self, variables: Floats) -> bool:
        """Whether nothing can have overflowed, which saves a pass over the result."""
        largest = np.maximum(variables.max(initial=1), -variables.min(initial=0)) ** len(
            self.monomials[-1]
        )
        return bool(largest * (1 + abs(self._values).sum()) < 1e300)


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


def _runs(monomials: list[Monomial], position: Mapping[Monomial, int]) -> list[list[int]]:
    """Each is where it starts, where its parents start, its length and its variable."""
    runs: list[list[int]] = []
    for i, monomial in enumerate(monomials[1:], 1):
        parent = position[monomial[1:]]
        if runs:
            start, first_parent, length, variable = runs[-1]
            if (variable, first_parent + length) == (monomial[0], parent) and parent < start:
                runs[-1][2] += 1
                continue
        runs.append([i, parent, 1, monomial[0]])
    return runs
