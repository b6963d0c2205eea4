"""Find a failure among the floating-point outputs of a function, on a list of inputs.

Cancellation makes valid kernels look badly indefinite, so a failure counts only if its margin is
wide and it stays much the same when the inputs move.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import count, islice
from typing import Any

import numpy as np

from kernelproof.budget import Budget
from kernelproof.falsify import margins
from kernelproof.falsify.thinning import thinned
from kernelproof.falsify.weights import float_weights
from kernelproof.formula.functions import Floats
from kernelproof.logic.observed import ObservedWitness
from kernelproof.logic.witness import Kind
from kernelproof.trace.calling import Fault, underflow_raised

Items = Sequence[Any]

_ERROR = 1e-5  # allowed in every output, beside a unit diagonal: a hundred roundings of float32
_SMALL_DIAGONAL = 1e-3  # of the median; a smaller entry may be all rounding error
_LEAST_DIAGONAL = 1e-5
_MOVES = 24  # noise takes few values, so it may well repeat itself a few times
_MOVE = 1e-5
_NUDGES = 500  # around a pole; rounding may lose only one value in fifty
_MOST_DOUBTS = 50
_LONGER_MOVES = (1e-4, 1e-3, 1e-2, 0.03, 0.1, 0.3)
_COARSE = 0.05  # a step this high, beside a unit diagonal, is meant and is not rounding
_DRIFT = 0.25  # of the failing sum, under a move
_MOST_SUBSETS = 20_000


class BlackBox:
    """`value` is k(a, b), or raises `Fault`. `move` shifts inputs by about a given amount, and
    `nudge` changes only their last digits.

    The witnesses hold the inputs as their points, and their places in the list as `indices`.
    """

    def __init__(
        self,
        value: Callable[[Any, Any], float],
        move: Callable[[Items, float], Items],
        nudge: Callable[[Items], Items],
        budget: Budget,
    ) -> None:
        self._value, self._move, self._nudge, self.budget = value, move, nudge, budget
        self._arithmetic = Budget(deadline=budget.deadline)
        self.undefined: ObservedWitness | None = None
        self.rounded_away: ObservedWitness | None = None  # a value that rounding seems to have lost
        self._doubts = 0
        self.saw_noise = False

    def gram(self, items: Items, watch: bool = True) -> Floats:
        """nan where there is no value. Early pairs come first, as they are the simplest."""
        gram = np.empty((len(items), len(items)))
        for last in range(len(items)):
            for i, j in dict.fromkeys(p for k in range(last + 1) for p in ((k, last), (last, k))):
                gram[i, j], fault = self._entry(items[i], items[j])
                if watch and self.undefined is None and math.isnan(gram[i, j]):
                    pair = items[i], items[j]
                    self._note(ObservedWitness("undefined", pair, fault=fault, indices=(i, j)))
        return gram

    def _entry(self, a: Any, b: Any) -> tuple[float, str]:
        """The value, and what to say if that is nan."""
        self.budget.spend()
        try:
            return self._value(a, b), "returned nan"
        except Fault as error:
            return math.nan, str(error)

    def _note(self, witness: ObservedWitness) -> None:
        if self._doubts < _MOST_DOUBTS and not self._is_rounding(witness.points):
            self.undefined = witness
        else:
            self._doubts += 1
            self.rounded_away = self.rounded_away or witness

    def _is_rounding(self, pair: Items) -> bool:
        """A true fault stays when the last digits change, or goes for good as a pole does.

        That of arccos(1 + 1e-16) comes and goes, and 0/0 may be the result of an underflow.
        """
        try:
            with underflow_raised():
                self._value(*pair)
        except Fault as fault:
            if "underflow" in str(fault):
                return True
        fails = (math.isnan(self._entry(*self._nudge(pair))[0]) for _ in count())
        if next(fails):
            return not all(islice(fails, _MOVES))
        return self._doubts > 0 or any(islice(fails, _NUDGES))

    def examine(self, items: Items) -> ObservedWitness | None:
        gram = self.gram(items)
        usable = np.flatnonzero(margins.usable_points(gram))
        if not len(usable):
            return None
        diagonal = abs(np.diagonal(gram)[usable])
        typical = np.median(diagonal) or abs(gram[np.ix_(usable, usable)]).max()
        floor = max(_SMALL_DIAGONAL * typical, _LEAST_DIAGONAL)
        scale = np.sqrt(np.maximum(diagonal, floor))
        unit = (gram[np.ix_(usable, usable)] / scale / scale[:, None]).clip(-1e100, 1e100)
        for kind, chosen in self._leads(unit):
            places = usable[chosen].tolist()
            block = gram[np.ix_(places, places)]
            if witness := self._confirmed(kind, items, places, block, scale[chosen]):
                return witness
            self.saw_noise = True
        return None

    def _leads(self, unit: Floats) -> Iterator[tuple[Kind, list[int]]]:
        """Small sets that fail widely: for each size the earliest, and then the worst."""
        gap = abs(unit - unit.T) / (1 + abs(unit) + abs(unit.T))
        if gap.max() > 10 * _ERROR:
            i, j = np.argwhere(np.tril(gap) > gap.max() / 100)[0]
            yield "asymmetric", [j, i]
        unit = (unit + unit.T) / 2
        for size in range(1, min(len(unit), 5) + 1):
            if math.comb(len(unit), size) > _MOST_SUBSETS:
                break
            subsets = margins.subsets(len(unit), size)
            lowest = margins.margins(margins.submatrices(unit, subsets), self._arithmetic)
            if lowest.min() < -2 * _ERROR * size:
                clear = lowest < min(lowest.min() / 100, -2 * _ERROR * size)
                for position in dict.fromkeys([clear.argmax(), lowest.argmin()]):
                    yield "negative", subsets[position].tolist()
        if margins.margins(unit, self._arithmetic) < -2 * _ERROR * len(unit):
            yield "negative", self._shrunk(unit)

    def _shrunk(self, unit: Floats) -> list[int]:
        """Fewer points need less of a margin, so each round may let more go."""
        chosen = np.arange(len(unit))
        while True:
            block, floor = unit[np.ix_(chosen, chosen)], 2 * _ERROR * len(chosen)
            kept = thinned(block, floor, self._arithmetic, thorough=True)
            if len(kept) == len(chosen):
                return list(map(int, chosen))
            chosen = chosen[kept]

    def _confirmed(
        self, kind: Kind, items: Items, places: list[int], gram: Floats, scale: Floats
    ) -> ObservedWitness | None:
        weights: tuple[int, ...] = ()
        form = np.array([[0.0, 1.0], [-1.0, 0.0]])
        if kind == "negative":
            slack = _ERROR * len(gram) * np.diag(scale**2)
            weights = float_weights((gram + gram.T) / 2 + slack, self._arithmetic) or ()
            if not weights:
                return None
            used = np.flatnonzero(weights)
            places, gram = [places[i] for i in used], gram[np.ix_(used, used)]
            weights, scale = tuple(filter(None, weights)), scale[used]
            form = np.outer(np.array(weights, dtype=float), np.array(weights, dtype=float))
        chosen = tuple(items[i] for i in places)
        value = float((form * gram).sum())
        for _ in range(_MOVES if len(chosen) <= 8 else _MOVES // 4):
            again = (form * self.gram(self._move(chosen, _MOVE), watch=False)).sum()
            if not abs(again - value) < _DRIFT * abs(value):
                return None
        sizes = np.outer(scale, scale)
        if abs(value) <= self._rounding_step(chosen, gram, sizes) * abs(form * sizes).sum():
            return None
        return ObservedWitness(
            kind,
            chosen,
            coefficients=tuple(map(Fraction, weights)),
            value=f"{value:.4g}",
            gram=tuple(map(tuple, gram.tolist())),
            indices=tuple(places),
        )

    def _rounding_step(self, items: Items, gram: Floats, sizes: Floats) -> float:
        """The height of the steps, if the outputs are a fine staircase, and otherwise 0.

        Heavy cancellation, as in (k + 1e13) - 1e13, leaves errors that a tiny move does not change.
        """

        def changes(amount: float) -> Floats:
            return np.asarray(abs(self.gram(self._move(items, amount), watch=False) - gram) / sizes)

        telling = (gram != 0) & ~np.eye(len(gram), dtype=bool)
        if 2 * np.count_nonzero(changes(_MOVE)[telling]) > telling.sum():
            return 0.0
        steps = np.array([changes(amount) for amount in _LONGER_MOVES for _ in range(3)])
        steps = steps[(steps > _ERROR) & (steps < _COARSE)]
        return float(steps.min()) if len(steps) else 0.0
