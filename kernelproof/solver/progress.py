"""Let a caller watch the fits that it starts, without a parameter on every estimator."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from kernelproof.formula.functions import Floats
from kernelproof.solver.problem import GRADIENT, LOWER, UPPER, WEIGHT, Watcher, gap_at

_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """`watcher` gets a fit's estimated progress, from 0 to 1, from any of the fit's threads."""
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


def part_watchers(count: int) -> list[Watcher | None]:
    """A watcher for each of a fit's equal parts, which together report to the caller's."""
    watcher, shares = _WATCHER.get(), [0.0] * count
    if watcher is None:
        return [None] * count

    def of_part(part: int) -> Watcher:
        def report(share: float) -> None:
            shares[part] = max(shares[part], share)
            watcher(sum(shares) / count)

        return report

    return [of_part(part) for part in range(count)]


def solved_share(
    state: Floats, ends: tuple[float, float], objective: float, tolerance: float
) -> float:
    """Most of the time goes into closing the duality gap, and the rest into the last digits."""
    low, high = ends
    if high - low <= tolerance:
        return 1.0
    gap = gap_at(state[WEIGHT], state[GRADIENT] - (low + high) / 2, state[LOWER], state[UPPER])
    closed = abs(objective) / (abs(objective) + gap + 1e-300)
    digits = 1 / (1 + math.log10((high - low) / tolerance))
    return 0.8 * closed + 0.2 * digits
