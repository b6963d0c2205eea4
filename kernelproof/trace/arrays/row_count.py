"""The number of rows in the small matrices that a function is traced on.

It serves for shapes and loops. A test such as `len(X) > 5000` has no one answer, and nor has a test
of anything that is computed from it. The run notes each whole number that it meets, so that the
real function is tried on more rows.

A row's position may pick rows. It may be tested if the traces see both answers, and it may not
enter a value.
"""

import math
import operator
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from kernelproof.trace.cells import RIGHT_ROWS
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

Operator = Callable[[Any, Any], Any]

MOST_ENTRIES = len(RIGHT_ROWS) ** 2  # of a table that is traced
LATER_ROWS = "it may take another path for a larger number of rows"

_COUNTED: frozenset[Hashable] = frozenset(["count"])  # the origin of what no loop has counted
_ORDERS = (operator.lt, operator.le, operator.gt, operator.ge)
_GROWING = ("add", "iadd", "mul", "imul")
_STEPWISE = ("floordiv", "ifloordiv", "mod", "imod")
_GROWING_WITH_THE_LEFT = ("sub", "isub", *_STEPWISE)


def with_rows(apply: Operator, left: Any, right: Any) -> Any:
    """An operator, of which at least one operand is `OfRows`."""
    a, b = plain(left), plain(right)
    if not isinstance(a, int | float | np.number) or not isinstance(b, int | float | np.number):
        if origin_of(left, right) and not all(map(_may_hold_indexes, (a, b))):
            raise Untraceable(LATER_ROWS)
        return apply(a, b)
    if origin := origin_of(left, right):
        return _with_position(apply, left, right, origin)
    if isinstance(left, OfRows) and isinstance(right, OfRows):
        current().may_ask_identity = True
    counted, other = (left, right) if isinstance(left, OfRows) else (right, left)
    if apply in (operator.eq, operator.ne, *_ORDERS) and not isinstance(other, OfRows):
        current().tests_count |= bool(other > 0) and are_of_rows(counted)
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
        if not are_of_rows(left, right):
            return Width(result)
        if name not in _STEPWISE:
            return RowCount(result)
    if isinstance(result, float) and name not in _STEPWISE and are_of_rows(left, right):
        return _Real(result)  # the traces show how it changes with the count
    return of_rows(result, left, right)


def _may_hold_indexes(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return bool(value.dtype.kind == "i")
    return value is None or isinstance(value, int | float | str | list | tuple)


def _with_position(apply: Operator, left: Any, right: Any, origin: frozenset[Hashable]) -> Any:
    result = apply(plain(left), plain(right))
    fixed = tuple(None if isinstance(side, OfRows) else side for side in (left, right))
    current().sizes.update(abs(side) for side in fixed if type(side) is int)
    if apply not in (operator.eq, operator.ne, *_ORDERS):
        return position(result, origin)
    if apply in _ORDERS and origin == _COUNTED:
        raise Untraceable("it branches on the number of rows")
    current().answered((apply, origin, fixed), bool(result))
    return result


def note_answers(left: Any, right: Any, result: Any) -> None:
    """Of a test of plain whole numbers, which may be the positions of rows."""
    arrays = [side for side in (left, right) if isinstance(side, np.ndarray)]
    are_whole = any(array.dtype.kind == "i" for array in arrays)
    if are_whole and isinstance(result, np.ndarray) and current().numbers_rows:
        current().answered(None, *map(bool, np.unique(result)))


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


def of_rows(value: Any, *sources: Any) -> Any:
    """Marks a number that was computed from counts or positions of rows."""
    if origin := origin_of(*sources):
        return position(value, origin)
    if isinstance(value, bool | OfRows):
        return value
    if are_of_rows(*sources):  # a count of blocks, say, may be the same in every trace
        return position(value, _COUNTED)
    if isinstance(value, int | np.integer):
        return _WholeOfWidth(value)
    return _RealOfWidth(value) if isinstance(value, float) else value


def are_of_rows(*values: Any) -> bool:
    return any(isinstance(value, OfRows) and not isinstance(value, _OfWidth) for value in values)


def position(value: Any, origin: frozenset[Hashable]) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | np.integer | float):
        return value
    marked = _RealPosition(value) if isinstance(value, float) else _WholePosition(value)
    marked.origin = origin
    return marked


def origin_of(*values: Any) -> frozenset[Hashable]:
    return frozenset().union(*(value.origin for value in values if isinstance(value, Position)))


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
        return of_rows(-plain(self), self)

    def __abs__(self) -> Any:
        return of_rows(abs(plain(self)), self)

    def __round__(self, digits: Any = None) -> Any:
        return of_rows(round(plain(self), digits), self)

    def __hash__(self) -> int:
        return hash(plain(self))


class RowCount(OfRows, int):
    """A count of rows, or a whole number that grows with it."""


class _OfWidth(OfRows):
    pass


class Width(_OfWidth, RowCount):
    """The length of an axis along which the same rows are read, so likely one of features."""


class _Real(OfRows, float):
    pass


class _WholeOfWidth(_OfWidth, int):
    pass


class _RealOfWidth(_OfWidth, float):
    pass


class Position(OfRows):
    """The index of a row or a block, or a number computed from one. `origin` names the loops."""

    origin: frozenset[Hashable]

    def __bool__(self) -> bool:
        return bool(self != 0)


class _WholePosition(Position, int):
    pass


class _RealPosition(Position, float):
    pass
