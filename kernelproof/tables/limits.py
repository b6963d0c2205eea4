"""How large a table may be."""

from collections.abc import Iterator
from contextlib import contextmanager

from kernelproof.errors import InputError

MAX_ITEMS = 40_000  # 12.8 GB of floats; a few more, and their count overflows LAPACK's integers
LARGEST_ENTRY = 1e290  # leaves room to add up a row without overflow


def require_few_items(count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f"a table of {count:,} rows is beyond the limit of {MAX_ITEMS:,}")


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(
            "there is not enough memory for this table; try a subset of its items"
        ) from None
