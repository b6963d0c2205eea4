"""Compile with Numba, once per install."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from kernelproof.tiles.interim import with_stand_in

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba's cache notices changes to a function's own file only. These hold what other files call.
_CALLED_FROM_ELSEWHERE = ("lanes.py", "functions/*.py", "instructions.py", "pairings.py", "code.py")


def compiled(
    *fastmath: str,
    entry: bool = False,
    inline: bool = False,
    stand_in: Callable[..., Any] | None = None,
) -> Callable[[Function], Function]:
    """Compile without the GIL, allowing only the named liberties with floats.

    Python may call only an `entry`. The rest are compiled into those, and cannot make arrays, which
    spares each call the counting of references. An entry's `stand_in` does the same work without
    compiling, for as long as `interim.py` allows.
    """

    def decorate(function: Function) -> Function:
        options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": set(fastmath)}
        if not entry:
            options |= {"_nrt": False, "forceinline": inline}
            return numba.extending.register_jitable(**options)(function)
        options["no_cfunc_wrapper"] = True
        function.__qualname__ += _fingerprint()  # which names the cache's files
        try:
            dispatcher = numba.njit(cache=True, **options)(function)
        except RuntimeError:  # neither the install nor the user's cache folder is writable
            dispatcher = numba.njit(**options)(function)
        return cast(Function, with_stand_in(dispatcher, stand_in) if stand_in else dispatcher)

    return decorate


@contextmanager
def on_compiling(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if code has to be compiled, as opposed to loaded from the cache."""
    with event.install_listener("numba:compile", _FirstCompilation(notify)):
        yield


class _FirstCompilation(event.Listener):
    def __init__(self, notify: Callable[[], None]) -> None:
        self._pending = [notify]

    def on_start(self, _: object) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, _: object) -> None:
        pass


@cache
def _fingerprint() -> str:
    paths = (sorted(Path(__file__).parent.glob(name)) for name in _CALLED_FROM_ELSEWHERE)
    sources = b"".join(path.read_bytes() for found in paths for path in found)
    return "_" + hashlib.sha256(sources).hexdigest()[:8]
