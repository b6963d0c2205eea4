"""The numbers in a tree of kernels: their names, and copies with other values."""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import count
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from kernelproof.errors import InputError
from kernelproof.formula.numbers import exact_number


@dataclass(frozen=True)
class Adjustable:
    """A node of such a tree, whose fields hold numbers and other nodes."""

    _PER_COORDINATE: ClassVar[tuple[str, ...]] = ()  # fields that may hold one number for each

    @property
    def parameters(self) -> dict[str, Any]:
        """The numbers, and tuples of numbers, that `with_parameters` can change.

        A name that occurs more than once is numbered from left to right.

        >>> from kernelproof import RBF, Laplacian
        >>> (RBF(gamma=0.5) + 3 * Laplacian(gamma=2)).parameters
        {'gamma_1': 0.5, 'scale': 3, 'gamma_2': 2}
        """
        found = list(self._numbers())
        names = distinct_names([name for name, _ in found])
        return {name: value for name, (_, value) in zip(names, found, strict=True)}

    def with_parameters(self, /, **values: Any) -> Self:
        """A kernel of the same form with these values, and with a proof of its own.

        Args:
            **values: New numbers, by the names that `parameters` lists.

        Raises:
            InputError: If a name is not among them, or a value is out of its range.

        Examples:
            >>> from kernelproof import Polynomial
            >>> print((2 * Polynomial(degree=2)).with_parameters(degree=3, scale=5))
            5*(dot(x, z) + 1)^3
        """
        require_known(values, [name for name, _ in self._numbers()])
        return self._with_numbers(iter((self.parameters | values).values()))

    def _numbers(self) -> Iterator[tuple[str, Any]]:
        for name, value in self._adjustable().items():
            if isinstance(value, Real) or is_array(value):
                yield name, value
            else:
                for part in value if isinstance(value, tuple) else (value,):
                    yield from part._numbers()

    def _with_numbers(self, numbers: Iterator[Any]) -> Self:
        """Takes one value for each of `_numbers`. A part that keeps its values keeps its proof."""
        changes: dict[str, Any] = {}
        for name, old in self._adjustable().items():
            if isinstance(old, tuple) and not is_array(old):
                changes[name] = tuple(part._with_numbers(numbers) for part in old)
            elif isinstance(old, Adjustable):
                changes[name] = old._with_numbers(numbers)
            else:
                changes[name] = unchangeable(next(numbers))
                is_number = isinstance(changes[name], Real) and not isinstance(changes[name], bool)
                if not is_number and not is_array(changes[name]):
                    exact_number(changes[name], name)  # raises; None must not mean a default
        return self if changes == self._adjustable() else self._replaced(changes)

    def _adjustable(self) -> dict[str, Any]:
        """The fields that hold a number, a kernel or kernels, in the order of the formula."""
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        return {
            name: value
            for name, value in values.items()
            if _is_adjustable(value) or (name in self._PER_COORDINATE and is_array(value))
        }

    def _replaced(self, changes: dict[str, Any]) -> Any:
        return replace(self, **changes)


def _is_adjustable(value: object) -> bool:
    if isinstance(value, tuple):
        return all(isinstance(part, Adjustable) for part in value)
    return isinstance(value, Adjustable | Real) and not isinstance(value, bool)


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
