"""Names for the numbers in a tree of kernels."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from numbers import Real
from typing import Any

import numpy as np

from kernelproof.errors import InputError


def is_array(value: object) -> bool:
    """Whether it is a vector or a matrix of numbers, as a list, a tuple or any kind of array."""
    if isinstance(value, list | tuple):
        return any(isinstance(entry, Real) or is_array(entry) for entry in value)
    return getattr(value, "ndim", 0) > 0


def unchangeable(value: Any) -> Any:
    """An array as nested tuples, so that a kernel can hold it. Anything else stays as it is."""
    if not is_array(value):
        return value
    entries = value if isinstance(value, list | tuple) else np.asarray(value).tolist()
    return tuple(map(unchangeable, entries))


def distinct_names(names: Sequence[str]) -> list[str]:
    """A name that is repeated gets a number each time, which no other name has.

    >>> distinct_names(["gamma", "c", "gamma"])
    ['gamma_1', 'c', 'gamma_2']
    """
    uses = Counter(names)
    numbered = {name: iter(_unused(name, uses)) for name in uses if uses[name] > 1}
    return [next(numbered[name]) if name in numbered else name for name in names]


def _unused(name: str, taken: Counter[str]) -> Iterable[str]:
    return (f"{name}_{number}" for number in count(1) if f"{name}_{number}" not in taken)


def require_known(wanted: Iterable[str], names: Sequence[str]) -> None:
    """`names` are those of a tree from left to right, before repeats are numbered."""
    known = distinct_names(names)
    for name in wanted:
        if name in known:
            continue
        if meant := [new for old, new in zip(names, known, strict=True) if old == name]:
            raise InputError(
                f"{name} occurs {len(meant)} times in the kernel; "
                f"from left to right they are called {', '.join(meant)}"
            )
        advice = f"its parameters are {', '.join(known)}" if known else "it has none"
        if nearest := difflib.get_close_matches(name, known, 1):
            advice += f"; did you mean {nearest[0]}?"
        raise InputError(f"{name} is not a parameter of the kernel; {advice}")
