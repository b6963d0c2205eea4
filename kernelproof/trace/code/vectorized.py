"""What stands in for `np.vectorize`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.formula.tree import Expr
from kernelproof.trace.arrays.array import Traced, each, traced
from kernelproof.trace.code.state import Holder
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current


class Vectorized(Holder):
    def __init__(self, pyfunc: Callable[..., Any], otypes: Any = None) -> None:
        if otypes is not None and [np.dtype(kind) for kind in otypes] != [np.dtype(float)]:
            raise Untraceable("it calls vectorize for another type than float")
        self.function, self.converts = pyfunc, otypes is not None

    def __call__(self, *args: Any) -> Traced:
        arrays = [traced(arg).unpacked() for arg in args]
        current().takes_single_rows = True

        def entry(*cells: Expr) -> Any:
            pairs = zip(cells, arrays, strict=True)
            numbers = (Traced(cell, kind=array.kind).formed("either") for cell, array in pairs)
            result = traced(self.function(*numbers))
            if result.kind is not float and not self.converts:
                raise Untraceable("vectorize would cut all values to the type of the first, an int")
            return result.cells.item()

        return Traced(each(entry, *(array.cells for array in arrays))).formed("array")
