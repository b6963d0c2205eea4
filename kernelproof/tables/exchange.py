"""Trade the items of a failing set for others, so that fewer fail, and fail more clearly."""

from typing import NamedTuple

import numpy as np

from kernelproof.formula.functions import Floats

_WORK = 1.5e8  # in about the multiplications spent
_PATIENCE = 6  # rounds that may pass without any gain
NOISE = 1e-12  # a set that is merely singular must not win on its rounding error


class _Set(NamedTuple):
    """Items, with the eigenvalues and eigenvectors of the matrix on them."""

    items: list[int]
    values: Floats
    vectors: Floats

    @property
    def fails(self) -> bool:
        return bool(self.values[0] < -NOISE)

    @property
    def give(self) -> Floats:
        """How readily each higher eigenvector mixes into the lowest."""
        return np.asarray(1 / (self.values[1:] - self.values[0] + NOISE))


class Exchange:
    """Adds and drops items by their first-order effect on the lowest eigenvalue.

    `matrix` has a unit diagonal. All starts share one allowance of work.
    """

    def __init__(self, matrix: Floats) -> None:
        self.matrix, self.work = matrix, _WORK
        self.best: dict[int, tuple[float, list[int]]] = {}

    def sets(self) -> list[list[int]]:
        """The failing set with the lowest eigenvalue at each size, from the smallest up."""
        return [sorted(self.best[size][1]) for size in sorted(self.best)]

    def improve(self, items: list[int]) -> None:
        current, idle = self._set(items), 0
        self.best.setdefault(len(items), (0.0, items))
        while idle < _PATIENCE and self.work > 0 and len(current.items) > 2:
            # Longer excursions get out of the dead ends that short ones fall back into.
            trial = current
            for _ in range(min(idle + 2, len(self.matrix) - len(current.items))):
                trial = self._with_one_more(trial)
            while len(trial.items) > 2 and (smaller := self._with_one_fewer(trial)).fails:
                trial = smaller
            rank = len(trial.items), trial.values[0] * (1 - 1e-6)
            if trial.fails and rank < (len(current.items), current.values[0]):
                current, idle = trial, 0
            else:
                idle += 1

    def _with_one_more(self, old: _Set) -> _Set:
        self.work -= len(self.matrix) * len(old.items) * (1 + len(old.items) / 50)
        shares = old.vectors.T @ self.matrix[old.items]
        room = 1 - old.values[0] - old.give @ shares[1:] ** 2
        gains = shares[0] ** 2 / np.maximum(room, NOISE)
        gains[old.items] = -1
        return self._set([*old.items, int(gains.argmax())])

    def _with_one_fewer(self, old: _Set) -> _Set:
        losses = old.vectors[:, 0] ** 2 / (old.vectors[:, 1:] ** 2 @ old.give + NOISE)
        return self._set(np.delete(old.items, losses.argmin()).tolist())

    def _set(self, items: list[int]) -> _Set:
        self.work -= (len(items) + 25) ** 3 / 2
        found = _Set(items, *np.linalg.eigh(self.matrix[np.ix_(items, items)]))
        if found.fails and found.values[0] < self.best.get(len(items), (0.0,))[0]:
            self.best[len(items)] = float(found.values[0]), items
        return found
