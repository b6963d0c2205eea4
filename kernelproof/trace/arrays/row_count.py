"""The number of rows in the small matrices that a function is traced on.

It serves for shapes and loops. A test such as `len(X) > 5000` has no one answer, and nor has a test
of anything that is computed from it. The run notes each whole number that it meets, so that the
real function is tried on more rows.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.trace.cells import RIGHT_ROWS
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

Operator = Callable[[Any, Any], Any]

MOST_ENTRIES = len(RIGHT_ROWS) ** 2  # of a table that is traced

_ORDERS = (operator.lt, operator.le, operator.gt, operator.ge)
_GROWING = ("add", "iadd", "mul", "imul")
_GROWING_WITH_THE_LEFT = ("sub", "isub", "floordiv", "ifloordiv", "mod", "imod")


def with_rows(apply: Operator, left: Any, right: Any) -> Any:
    """An operator, of which at least one operand is `OfRows`."""
    a, b = plain(left), plain(right)
    if not isinstance(a, int | float | np.number) or not isinstance(b, int | float | np.number):
        return apply(a, b)
    if isinstance(left, OfRows) and isinstance(right, OfRows):
        current().may_ask_identity = True
    counted, other = (left, right) if isinstance(left, OfRows) else (right, left)
    if apply in (operator.eq, operator.ne):
        if not isinstance(other, OfRows) and plain(other) > len(RIGHT_ROWS):
            if isinstance(counted, RowCount) and plain(other) > plain(counted):
                raise Untraceable("it branches on the number of rows")  # which no trace reaches
            if type(other) is int:
                current().sizes.add(other)
        return apply(a, b)
    if apply in _ORDERS:
        # With more rows, a count stays above a number that it exceeds here.
        is_settled = isinstance(other, RowCount) or plain(other) < plain(counted)
        if not (isinstance(counted, RowCount) and is_settled):
            raise Untraceable("it branches on the number of rows")
        return apply(a, b)
    result, name = apply(a, b), apply.__name__
    grows = name in _GROWING or (name in _GROWING_WITH_THE_LEFT and counted is left)
    if grows and isinstance(result, int) and isinstance(counted, RowCount):
        current().sizes.add(abs(int(other)))
        return RowCount(result)
    return of_rows(result)


def note_limit(count: Any, limit: Any) -> None:
    """Small plain numbers that are tested against a large one may be indexes, or count bytes."""
    if not isinstance(count, int | np.integer | np.ndarray) or np.asarray(count).dtype.kind != "i":
        return
    largest = np.abs(count).max(initial=0)
    is_small = not isinstance(count, OfRows) and largest <= MOST_ENTRIES * 8
    if is_small and type(limit) in (int, float) and largest < limit < math.inf:
        current().sizes.add(int(limit))


def plain(value: Any) -> Any:
    if not isinstance(value, OfRows):
        return value
    return int(value) if isinstance(value, int) else float(value)  # type: ignore[arg-type]


def of_rows(value: Any) -> Any:
    """Marks a number that was computed from a count of rows."""
    if isinstance(value, bool | OfRows):
        return value
    if isinstance(value, int | np.integer):
        return _Whole(value)
    return _Real(value) if isinstance(value, float) else value


def _method(apply: Operator) -> Operator:
    return lambda self, other: with_rows(apply, self, other)


def _methods(apply: Operator) -> tuple[Operator, Operator]:
    return _method(apply), lambda self, other: with_rows(apply, other, self)


class OfRows:
    __lt__, __le__, __gt__, __ge__ = map(_method, _ORDERS)
    __eq__, __ne__ = _method(operator.eq), _method(operator.ne)
    __add__, __radd__ = _methods(operator.add)
    __sub__, __rsub__ = _methods(operator.sub)
    __mul__, __rmul__ = _methods(operator.mul)
    __truediv__, __rtruediv__ = _methods(operator.truediv)
    __floordiv__, __rfloordiv__ = _methods(operator.floordiv)
    __mod__, __rmod__ = _methods(operator.mod)
    __pow__: Any
    __rpow__: Any
    __pow__, __rpow__ = _methods(operator.pow)

    def __neg__(self) -> Any:
        return of_rows(-plain(self))

    def __hash__(self) -> int:
        return hash(plain(self))


class RowCount(OfRows, int):
    """A count of rows, or a whole number that grows with it."""


class _Whole(OfRows, int):
    pass


class _Real(OfRows, float):
    pass
