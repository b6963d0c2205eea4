"""Tell a real difference between a function and a formula from the rounding of either."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from kernelproof.formula import reals, tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.functions import Floats
from kernelproof.formula.tree import Expr
from kernelproof.numeric.floats import evaluate_floats, evaluate_vectors
from kernelproof.trace.net.calls import Call
from kernelproof.trace.refusal import Untraceable

TOLERANCE = 1e-6  # a square root or an arc cosine turns rounding into 1e-8
_EXAMINED = 3  # differences in one table, the largest first
_MOVES = 8
_DRIFT = 0.25  # of a difference, under a move
_HUGE = 1e150  # the product of two such numbers overflows, and Python's floats do so silently
_STRIPES = 8  # rows and columns of a large table that are compared, beside its diagonal


class Disagreement(Untraceable):
    """`points` are rows, the first two of which show it."""

    def __init__(self, call: Call, x: Floats, z: Floats, observed: float, expected: float) -> None:
        how = f", as {call.name}," if call.name else ""
        pair = " and ".join(np.array2string(p, threshold=6, separator=", ") for p in (x, z))
        digits = 15 if f"{observed:.7g}" == f"{expected:.7g}" else 7
        super().__init__(
            f"its values differ from those of its trace: at {pair} it gives{how} "
            f"{observed:.{digits}g} and the formula {expected:.{digits}g}"
        )
        self.points = np.array([x, z])


@dataclass(frozen=True)
class Comparison:
    """`tolerance` is beside the largest value of a table."""

    formula: Expr
    domain: Domain
    tolerance: float = TOLERANCE

    def expected(self, left: Floats, right: Floats) -> Floats:
        """For two arrays of rows, or for two stacks of such arrays."""
        return evaluate_floats(self.formula, left[..., None, :], right[..., None, :, :])

    def require(
        self, call: Call, left: Floats, right: Floats, expected: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Raises `Disagreement`. Otherwise gives both tables, with nan where one has no value."""
        observed = call.table(left, right)
        expected = self._in_part(left, right) if expected is None else expected
        both = np.isfinite(observed) & np.isfinite(expected)
        with np.errstate(all="ignore"):
            gaps = np.where(both, observed - expected, 0)
        if call.may_add_noise:
            np.fill_diagonal(gaps, np.minimum(gaps.diagonal(), 0))
        allowed = self.tolerance * abs(expected[np.isfinite(expected)]).max(initial=0) + 1e-14
        places = np.argwhere(abs(gaps) > allowed)
        for i, j in places[np.argsort(-abs(gaps[tuple(places.T)]), kind="stable")[:_EXAMINED]]:
            x, z, value = left[i], right[j], observed[i, j]
            if self._is_excused(x, z, value, allowed):
                continue
            if self._is_steady(call, left, right, (i, j), gaps[i, j]):
                raise Disagreement(call, x, z, value, expected[i, j])
        return observed, expected

    def _in_part(self, left: Floats, right: Floats) -> Floats:
        """Some entries of every row and of every column; all of a small table."""
        if min(len(left), len(right)) <= 4 * _STRIPES:
            return self.expected(left, right)
        table = np.full((len(left), len(right)), np.nan)
        rows, columns = (np.linspace(0, size - 1, _STRIPES, dtype=int) for size in table.shape)
        table[rows] = self.expected(left[rows], right)
        table[:, columns] = self.expected(left, right[columns])
        count = min(table.shape)
        np.fill_diagonal(table, evaluate_floats(self.formula, left[:count], right[:count]))
        return table

    def _is_excused(self, x: Floats, z: Floats, value: float, allowed: float) -> bool:
        """Whether it is the formula's floats that are off, or the range of floats is left."""
        try:
            with reals.precision(384):
                exact = evaluate_exact(self.formula, _exact(x), _exact(z), {})
                if abs(float(reals.ball(exact)) - value) <= allowed:
                    return True
        except (reals.Undefined, reals.Undecided):
            pass
        for node in tree.walk(self.formula):
            if isinstance(node, tree.Call) and node.name in (
                "exp",
                "^",
                "*",
                "cosh",
                "sinh",
                "gamma",
            ):
                sizes = abs(evaluate_vectors(node, x, z))
                if sizes.max() > _HUGE or (
                    value == 0 and node.name == "exp" and sizes.min() < 1 / _HUGE
                ):
                    return True
        return False

    def _is_steady(
        self, call: Call, left: Floats, right: Floats, place: tuple[int, int], gap: float
    ) -> bool:
        """Cancellation gives another error when the points move a little. A misreading stays."""
        if self.domain.integer and max(abs(left).max(), abs(right).max()) < 1000:
            return True
        for step in np.random.default_rng(0).uniform(-1, 1, _MOVES):
            factor = 1 + step * self.tolerance**2
            observed = call.table(left * factor, right * factor)[place]
            expected = evaluate_floats(
                self.formula, left[place[0]] * factor, right[place[1]] * factor
            )
            if math.isfinite(again := observed - expected) and abs(again - gap) > _DRIFT * abs(gap):
                return False
        return True


def _exact(point: Floats) -> list[Fraction]:
    return list(map(Fraction, point.tolist()))
