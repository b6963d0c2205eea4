"""Run a formula's instructions for one left point and a panel of right points.

A register holds one value for each right point, so every instruction works on whole vectors, and
the cost of decoding it is shared by `WIDTH` entries.
"""

from typing import Any

import numpy as np

from kernelproof.tiles import lanes
from kernelproof.tiles.code import Indexes, Op, Reals
from kernelproof.tiles.elementary import exponentials, library_function, log
from kernelproof.tiles.jit import compiled


@compiled()
def evaluate(
    instructions: Indexes, numbers: Reals, left: Reals, point: int, row: int, v: Reals
) -> None:
    """`v` holds the registers, the right points' features, and just below `row` the pairings."""
    like = lanes.two_lines(v)
    for k in range(len(instructions)):
        op, t = instructions[k, 0], _place(instructions[k, 1], row)
        a, b = _place(instructions[k, 2], row), _place(instructions[k, 3], row)
        c, p, q, r = _place(instructions[k, 4], row), numbers[k, 0], numbers[k, 1], numbers[k, 2]
        if op == Op.EXP:
            exponentials(v, a, p, q, t)
        elif op == Op.CONSTANT or op == Op.LEFT:
            value = lanes.add(like, p if op == Op.CONSTANT else left[point, a])
            for j in range(0, v.shape[1], lanes.count(like)):
                lanes.store(value, v, t, j)
        elif op == Op.LOG:
            for j in range(v.shape[1]):
                v[t, j] = log(np.float64(v[a, j]))
        elif op > Op.LOG:
            for j in range(v.shape[1]):
                v[t, j] = library_function(op, np.float64(v[a, j]), np.float64(v[b, j]))
        else:
            for j in range(0, v.shape[1], lanes.count(like)):
                x, y = lanes.load(like, v, a, j), lanes.load(like, v, b, j)
                lanes.store(_arithmetic(op, x, y, lanes.load(like, v, c, j), p, q, r), v, t, j)


@compiled()
def _place(register: int, row: int) -> Any:
    """Unsigned, which spares a check for an index that counts from the end."""
    return np.uintp(register if register >= 0 else row + register)


@compiled(inline=True)
def _arithmetic(op: int, a: Any, b: Any, c: Any, p: float, q: float, r: float) -> Any:
    if op == Op.AFFINE:
        return lanes.multiply_add(p, a, q)
    if op == Op.ADD:
        return lanes.add(a, b)
    if op == Op.MULTIPLY:
        return lanes.multiply(a, b)
    if op == Op.DIVIDE:
        return lanes.if_equal(b, 0, np.nan, lanes.divide(a, b))
    if op == Op.MIN:
        return lanes.if_equal(a, a, lanes.minimum(a, b), a)
    if op == Op.MAX:
        return lanes.if_equal(a, a, lanes.maximum(a, b), a)
    if op == Op.ABS:
        return lanes.absolute(a)
    if op == Op.SQRT:
        return lanes.sqrt(a)
    if op == Op.CONFINE:
        inside = lanes.minimum(q, lanes.maximum(p, a))
        return lanes.if_less(a, p - r, np.nan, lanes.if_less(q + r, a, np.nan, inside))
    if op == Op.COMPARE:
        return lanes.if_less(a, b, p, lanes.if_equal(a, b, q, lanes.if_less(b, a, r, np.nan)))
    return lanes.if_equal(a, 1, b, lanes.if_equal(a, 0, c, np.nan))
