"""Run in NumPy for as long as that is cheaper than compiling.

Compiled code is used wherever it is loaded or in Numba's cache. Where it is not, a stand-in does
its work, until the process has spent a few seconds in stand-ins or meets a job that would.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

from numba.core import event

_SECONDS = 6.0  # about a third of what compiling takes, which every later process gains from


class NotCompiledError(Exception):
    """The call would have to wait for the compiler, and has done nothing."""


class _Allowance(event.Listener):
    """The time left for stand-ins. While there is some, Numba may load `entries` but not compile
    them: it announces a compilation only after a miss in its cache."""

    def __init__(self) -> None:
        self.seconds = 0.0 if os.environ.get("KERNELPROOF_COMPILE") == "always" else _SECONDS
        self.entries: set[object] = set()

    def on_start(self, compilation: Any) -> None:
        if self.seconds > 0 and compilation.data["dispatcher"] in self.entries:
            raise NotCompiledError

    def on_end(self, _: object) -> None:
        pass


_allowance = _Allowance()
event.register("numba:compile", _allowance)


def with_stand_in(entry: Any, stand_in: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's `entry`, or `stand_in` with the same arguments while that is cheaper."""
    _allowance.entries.add(entry)
    folder = entry.stats.cache_path
    # Asking Numba starts it up, which takes longer than a small fit.
    may_be_cached = folder and any(Path(folder).glob(f"*.{entry.py_func.__qualname__}-*"))
    missing: set[object] = set()

    @wraps(entry, updated=())
    def call(*arguments: Any) -> Any:
        if not _is_put_off(not may_be_cached or (bool(missing) and _kind(arguments) in missing)):
            try:
                return entry(*arguments)
            except NotCompiledError:
                missing.add(_kind(arguments))
        with standing_in():
            return stand_in(*arguments)

    return call


def leave_to_caller(*_: object) -> NoReturn:
    """The stand-in for an entry whose caller has a way of its own."""
    raise NotCompiledError


@contextmanager
def standing_in() -> Iterator[None]:
    """Count the processor time of the block against the allowance."""
    start = time.thread_time()
    yield
    _allowance.seconds -= time.thread_time() - start


def expect(seconds: float) -> None:
    """Announce a job that would take so long in stand-ins. If that is too long, they end now."""
    if seconds > _SECONDS:
        _allowance.seconds = 0.0


def _is_put_off(is_missing: bool) -> bool:
    return is_missing and _allowance.seconds > 0


def _kind(arguments: tuple[Any, ...]) -> object:
    """Each precision is compiled on its own."""
    return tuple(getattr(argument, "dtype", None) for argument in arguments)
