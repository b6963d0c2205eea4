"""The number of rows in the small matrices that a function is traced on."""

import operator
from collections.abc import Callable
from typing import Any

from kernelproof.trace.cells import RIGHT_ROWS
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

_BRANCHES = "it branches on the number of rows"


def _comparison(holds: Callable[[int, Any], bool]) -> Callable[[int, Any], Any]:
    def compare(count: int, other: Any) -> Any:
        if isinstance(other, RowCount):
            other = int(other)
        elif holds in (operator.eq, operator.ne):
            if isinstance(other, int) and other > len(RIGHT_ROWS):
                current().sizes.add(other)
        elif other >= int(count):
            raise Untraceable(_BRANCHES)
        return holds(int(count), other)

    return compare


def _arithmetic(apply: Callable[[Any, Any], Any]) -> Callable[[int, Any], Any]:
    def compute(count: int, other: Any) -> Any:
        if not isinstance(other, int):
            return apply(int(count), other)
        current().sizes.add(int(other))
        return RowCount(apply(int(count), int(other)))

    return compute


class RowCount(int):
    """It serves for shapes and loops. A test such as `len(X) > 5000` has no one answer.

    The run notes each number that it meets, so that the real function is tried on more rows.
    """

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __hash__ = int.__hash__
    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __floordiv__, __mod__ = _arithmetic(operator.floordiv), _arithmetic(operator.mod)
