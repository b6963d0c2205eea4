"""Let a caller watch the fits that it starts, without a parameter on every estimator."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float], None]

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
