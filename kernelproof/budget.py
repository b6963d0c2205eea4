"""How much a search may do. Counted work ends it, and the clock is only the backstop.

There are two counts. A `Budget` is handed down, and charged in units that its owner chooses.
The innermost loops are handed nothing: they call `count_step`, and `limited` bounds those calls.
"""

import functools
import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Real
from typing import ParamSpec, TypeVar

from kernelproof.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")

# A thread's processor time stands still while other programs have their turn.
_clock = time.thread_time if os.environ.get("KERNELPROOF_CLOCK") == "cpu" else time.monotonic


class OutOfBudget(Exception):
    """Ends a search. It never reaches users: they get `unknown`."""


# Too much for one step to finish, which says nothing about the claim.
EXHAUSTION = (OutOfBudget, RecursionError, MemoryError)


def now() -> float:
    """Seconds on the clock that every deadline refers to."""
    return _clock()


def require_timeout(timeout: object) -> None:
    if not isinstance(timeout, Real) or math.isnan(timeout) or timeout <= 0:
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")


@dataclass(slots=True)
class Budget:
    """Counted work makes a search repeatable on any machine."""

    work: float = math.inf
    deadline: float = math.inf  # on the clock of `now`
    spent: float = 0

    def spend(self, amount: float = 1) -> None:
        """Call before doing work, with its size."""
        self.spent += amount
        if self.spent > self.work or self.timed_out:
            raise OutOfBudget

    @property
    def timed_out(self) -> bool:
        return self.deadline < math.inf and _clock() > self.deadline


_STEPS: ContextVar[Budget | None] = ContextVar("steps", default=None)


@contextmanager
def limited(deadline: float = math.inf, steps: float = math.inf) -> Iterator[Budget]:
    """Inside the block, `count_step` raises beyond these limits, or those of an outer block.

    Each thread has its own, and it needs neither signals nor processes.
    """
    outer = _STEPS.get() or Budget()
    inner = Budget(min(steps, outer.work - outer.spent), min(deadline, outer.deadline))
    token = _STEPS.set(inner)
    try:
        yield inner
    finally:
        _STEPS.reset(token)
        outer.spent += inner.spent


def count_step(steps: float = 1) -> None:
    """Call in an inner loop. A step is some 30 microseconds of work."""
    if budget := _STEPS.get():
        budget.spend(steps)


def check_clock() -> None:
    """For a wait, or for work that a cache may spare: a count of either would not be repeatable."""
    if (budget := _STEPS.get()) and budget.timed_out:
        raise OutOfBudget


def uncounted(function: Callable[P, T]) -> Callable[P, T]:
    """Goes under a cache, so that a count does not depend on what the process did before."""

    @functools.wraps(function)
    def only_timed(*args: P.args, **kwargs: P.kwargs) -> T:
        outer = _STEPS.get()
        token = _STEPS.set(outer and Budget(deadline=outer.deadline))
        try:
            return function(*args, **kwargs)
        finally:
            _STEPS.reset(token)

    return only_timed
