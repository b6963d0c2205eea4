"""State that a nested piece of work sees changed."""

from collections.abc import Iterator
from contextlib import contextmanager


class Changeable:
    @contextmanager
    def changed(self, **fields: object) -> Iterator[None]:
        """The fields have these values inside the block, and their former ones after it."""
        before = {name: getattr(self, name) for name in fields}
        vars(self).update(fields)
        try:
            yield
        finally:
            vars(self).update(before)
