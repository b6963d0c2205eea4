"""The entries of an array that a mask picks. How many there are depends on the points."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from kernelproof.trace.arrays.array import Traced, traced
from kernelproof.trace.arrays.broadcasting import aligned, combine, reduced
from kernelproof.trace.arrays.elementwise import cast
from kernelproof.trace.arrays.operand import Operand
from kernelproof.trace.conditions import choice
from kernelproof.trace.refusal import Untraceable

BY_VALUE = "it selects entries by their values"


class Selection(Operand):
    """`values` has the shape of `mask`, and counts only where that is true."""

    ndim = 1

    def __init__(self, mask: Traced, values: Traced) -> None:
        self.mask, self.values = mask.like(mask.cells, mask.packed), values

    def spread(self, other: Any) -> Traced:
        """An operand that goes with these entries, at the places where they came from."""
        if isinstance(other, Selection):
            mine, theirs = (mask.cells for mask in aligned([self.mask, other.mask]))
            if mine.shape == theirs.shape and (mine == theirs).all():
                return other.values
        elif not traced(other).ndim:
            return traced(other)
        raise Untraceable(BY_VALUE)

    def mapped(self, function: Callable[..., Traced], *args: Any, **options: Any) -> "Selection":
        """For a function that acts on each entry."""

        def spread(value: Any) -> Any:
            return self.spread(value) if isinstance(value, Operand) or _is_sized(value) else value

        spread_options = {name: spread(value) for name, value in options.items()}
        return Selection(self.mask, function(*map(spread, args), **spread_options))

    def folded(self, name: str, neutral: int) -> Traced:
        kind = self.values.kind
        return reduced(name, combine(choice, self.mask, self.values, neutral, kind=kind))

    @property
    def size(self) -> Traced:
        return reduced("+", self.mask).formed("python")

    @property
    def shape(self) -> tuple[Traced]:
        return (self.size,)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise Untraceable(BY_VALUE)

    __bool__ = __len__ = __iter__ = __getitem__ = __setitem__ = __array__ = __repr__ = _refuse


@dataclass(frozen=True, eq=False)
class Places:
    """What `np.nonzero(mask)` gives. It can only serve as an index."""

    mask: Traced
    is_tuple: bool = True  # of one array for each axis, and not that array itself

    def __getitem__(self, axis: int) -> "Places":
        if not self.is_tuple or self.mask.ndim != 1 or axis != 0:
            raise Untraceable(BY_VALUE)
        return Places(self.mask, is_tuple=False)

    def _refuse(self, *_: Any) -> NoReturn:
        raise Untraceable(BY_VALUE)

    __bool__ = __eq__ = __hash__ = __array__ = __repr__ = _refuse


def _is_sized(value: Any) -> bool:
    return hasattr(value, "__len__")


def _sum(a: Selection, start: Any = 0) -> Any:
    return a.folded("+", 0) + start


def _all(a: Selection) -> Traced:
    return cast(a.mapped(lambda entries: cast(entries, bool), a).folded("*", 1), bool)


def _any(a: Selection) -> Any:
    return ~_all(a == 0)


def _dot(a: Any, b: Any) -> Any:
    if not all(isinstance(side, Selection) for side in (a, b)) or a.values.kind is bool:
        raise Untraceable(BY_VALUE)
    return _sum(a * b)


# By name, whether it is NumPy's function, a method, or one of Python's.
REDUCTIONS: Mapping[str, Callable[[Selection], Any] | Callable[[Any, Any], Any]] = {
    **dict.fromkeys(["sum", "fsum"], lambda a: _sum(a)),
    **dict.fromkeys(["mean", "average", "fmean"], lambda a: _sum(a) / a.size),
    **dict.fromkeys(["len", "size"], lambda a: a.size),
    **dict.fromkeys(["dot", "inner", "matmul"], _dot),
    "prod": lambda a: a.folded("*", 1),
    "count_nonzero": lambda a: _sum(a != 0),
    "norm": lambda a: a.mapped(lambda entries: entries**2, a).folded("+", 0) ** 0.5,
    "all": _all,
    "any": _any,
}
ENTRYWISE = frozenset(["where", "clip", "sinc", "array", "astype", "copy"])
