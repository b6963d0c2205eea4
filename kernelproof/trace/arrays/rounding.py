"""Constants are exact in a formula, but a step or a test of constants goes as it does in floats."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from kernelproof.formula.tree import Expr
from kernelproof.trace import cells
from kernelproof.trace.arrays.array import Cells, Traced, each
from kernelproof.trace.run import current

Rule = Callable[..., Expr]

_STEPS = frozenset(
    """ceil equal floor floor_divide greater greater_equal less less_equal not_equal rint sign
    trunc""".split()  # noqa: SIM905
)
_REDUCTIONS: Mapping[str, Callable[..., Any]] = {
    "+": np.sum,
    "*": np.prod,
    "min": np.min,
    "max": np.max,
}
_MOST_CELLS = 200  # of a constant array whose floats are followed


def with_floats(name: str, rule: Rule, arrays: Sequence[Traced]) -> Rule:
    """The rule of a ufunc, which on constants also notes what the ufunc itself gives."""
    ufunc = getattr(np, name, None)
    if not isinstance(ufunc, np.ufunc) or not _are_followed(arrays):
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
        return _noted(result, value)

    return apply


def with_reduced_floats(name: str, array: Traced, axes: tuple[int, ...], result: Cells) -> Cells:
    """The cells of a reduction that has kept its axes."""
    if array.packed is not None or not array.cells.size or not _are_followed([array]):
        return result
    floats = each(current().float_of, array.cells).astype(float)
    with np.errstate(all="ignore"):
        return each(_noted, result, _REDUCTIONS[name](floats, axes, keepdims=True))


def _are_followed(arrays: Sequence[Traced]) -> bool:
    has_floats = any(issubclass(array.kind, float) for array in arrays)
    return has_floats and all(a.cells.size <= _MOST_CELLS and a.is_constant for a in arrays)


def _noted(constant: Expr, value: float) -> Expr:
    constant = copy.copy(constant)  # equal formulas may have different floats
    current().floats[id(constant)] = constant, float(value)
    return constant
