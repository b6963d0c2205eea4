"""How much a search may do."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_DEADLINE = ContextVar("deadline", default=math.inf)


class OutOfBudget(Exception):
    """Ends a search. It never reaches users: they get `unknown`."""


# Too much for one step to finish, which says nothing about the claim.
EXHAUSTION = (OutOfBudget, RecursionError, MemoryError)


@dataclass
class Budget:
    """Counted work makes a search repeatable on any machine. The clock is only the backstop."""

    work: float = math.inf
    deadline: float = math.inf  # on the clock of time.monotonic
    spent: float = 0

    def spend(self, amount: float = 1) -> None:
        """Call before doing work, with its size."""
        self.spent += amount
        if self.spent > self.work or self.timed_out:
            raise OutOfBudget

    @property
    def timed_out(self) -> bool:
        return time.monotonic() > self.deadline


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Inside the block, `check_clock` raises once this deadline, or an outer one, has passed.

    It lets the innermost loops stop without being handed a budget. Each thread has its own, and
    it needs neither signals nor processes.
    """
    token = _DEADLINE.set(min(deadline, _DEADLINE.get()))
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def check_clock() -> None:
    if time.monotonic() > _DEADLINE.get():
        raise OutOfBudget
