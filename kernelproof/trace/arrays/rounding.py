"""Constants are exact in a formula, but a step or a test of constants goes as it does in floats."""

import copy
import math
from collections.abc import Callable, Sequence

import numpy as np

from kernelproof.formula.tree import Expr
from kernelproof.trace import cells
from kernelproof.trace.arrays.array import Traced
from kernelproof.trace.run import current

Rule = Callable[..., Expr]

_STEPS = frozenset(
    """ceil equal floor floor_divide greater greater_equal less less_equal not_equal rint sign
    trunc""".split()  # noqa: SIM905
)
_MOST_CELLS = 200  # of a constant array whose floats are followed


def with_floats(name: str, rule: Rule, arrays: Sequence[Traced]) -> Rule:
    """The rule of a ufunc, which on constants also notes what the ufunc itself gives."""
    ufunc = getattr(np, name, None)
    if not isinstance(ufunc, np.ufunc) or not any(issubclass(a.kind, float) for a in arrays):
        return rule
    if not all(array.cells.size <= _MOST_CELLS and array.is_constant for array in arrays):
        return rule
    run = current()

    def apply(*operands: Expr) -> Expr:
        floats = list(map(run.float_of, operands))
        with np.errstate(all="ignore"):
            value = float(ufunc(*floats))
        if not all(map(math.isfinite, [value, *floats])):
            return rule(*operands)
        if name in _STEPS:
            return cells.constant(int(value))
        if name == "remainder":
            taken = cells.arithmetic("*", cells.constant(-int(floats[0] // floats[1])), operands[1])
            result = cells.arithmetic("+", operands[0], taken)
        else:
            result = rule(*operands)
        result = copy.copy(result)  # equal formulas may have different floats
        run.floats[id(result)] = result, value
        return result

    return apply
