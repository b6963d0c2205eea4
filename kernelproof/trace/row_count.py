"""The number of rows in the small matrices that a function is traced on."""

import operator
from collections.abc import Callable
from typing import Any

from kernelproof.trace.refusal import Untraceable


def _comparison(holds: Callable[[int, int], bool]) -> Callable[[int, Any], Any]:
    def compare(count: int, other: Any) -> Any:
        if isinstance(other, RowCount):
            other = int(other)
        elif other >= int(count):
            raise Untraceable("it branches on the number of rows")
        return holds(int(count), other)

    return compare


class RowCount(int):
    """It serves for shapes and loops. A test such as `len(X) > 5000` has no one answer."""

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __mul__(self, other: Any) -> Any:
        product = int(self) * (int(other) if isinstance(other, int) else other)
        return RowCount(product) if isinstance(product, int) else product

    __rmul__ = __mul__
