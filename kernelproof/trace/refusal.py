"""Why a function has no formula."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import PurePath

# The interruption that is under way. Compiled code may swallow one with a bare `except`.
PENDING: ContextVar[BaseException | None] = ContextVar("pending", default=None)


class Untraceable(Exception):
    """Its text completes the sentence "It could not be traced, as ..."."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place: tuple[str, int] | None = None
        PENDING.set(self)

    def locate(self, file: str, line: int) -> None:
        """Call from the inside out. The innermost place in the user's own code is kept."""
        if self.place is None or "site-packages" in self.place[0]:
            self.place = file, line

    @property
    def where(self) -> str:
        return f" ({PurePath(self.place[0]).name}, line {self.place[1]})" if self.place else ""

    def __str__(self) -> str:
        return self.cause + self.where


class NeedsDimension(Untraceable):
    """There may be a formula in each dimension, but there is none for all at once."""

    def __init__(self, dimension: int | None = None) -> None:
        super().__init__("it needs to know the number of coordinates")
        self.dimension = dimension  # the only one that fits, if that is known


@contextmanager
def when_called_as(call: str) -> Iterator[None]:
    """A refusal inside says which call it is about."""
    try:
        yield
    except Untraceable as refusal:
        refusal.cause += f" when it is called as {call}"
        raise


def unmodelled(error: BaseException) -> Untraceable:
    return Untraceable(f"it does something that has no formula ({error})")
