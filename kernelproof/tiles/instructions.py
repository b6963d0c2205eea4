"""Run a formula's instructions for one left point and a panel of right points.

A register holds one value for each right point, so every instruction works on whole vectors, and
the cost of decoding it is shared by `WIDTH` entries.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from kernelproof.tiles import lanes
from kernelproof.tiles.code import WIDTH, Indexes, Op, Reals
from kernelproof.tiles.functions import circular, exponential
from kernelproof.tiles.functions.vectors import Vector
from kernelproof.tiles.jit import compiled

_CHAINS = 4  # registers in a vector: enough to hide a step's latency, and few enough to fit


@compiled(inline=True)
def evaluate(
    instructions: Indexes, numbers: Reals, left: Reals, point: int, row: int, result: int, v: Reals
) -> None:
    """`v` holds the registers, the right points' features, and just below `row` the pairings."""
    for k in range(len(instructions)):
        op, t = instructions[k, 0], instructions[k, 1] if k + 1 < len(instructions) else result
        a, b = _place(instructions[k, 2], row), _place(instructions[k, 3], row)
        c, p, q, r = _place(instructions[k, 4], row), numbers[k, 0], numbers[k, 1], numbers[k, 2]
        if _run(op, v, left, point, (t, a, b, c), (p, q, r)):
            for j in range(v.shape[1]):
                value = np.float64(v[a, j]) * p + q
                if op >= Op.ASINH or abs(value) > circular.LARGEST_ANGLE[v.itemsize // 8]:
                    v[t, j] = _from_library(op, value, np.float64(v[b, j]))


@compiled()
def _from_library(op: int, t: float, second: float) -> float:
    if op == Op.POWER:
        undefined = t != t or second != second or (t == 0 and second < 0)
        return np.nan if undefined else float(t**second)
    if op == Op.MOD:
        return float(np.remainder(t, second))
    if op == Op.ASINH:
        return math.asinh(t)
    if op == Op.ACOSH:
        return math.acosh(t)
    if op == Op.ATANH:
        return math.atanh(t) if abs(t) < 1 else np.nan
    if op == Op.COS:
        return math.cos(t)
    if op == Op.TAN:
        return math.tan(t)
    return math.sin(t) / (t if op == Op.SINC else 1.0)


@compiled(inline=True)
def _place(register: int, row: int) -> Any:
    return np.intp(register if register >= 0 else row + register)


class _Inputs(NamedTuple):
    """What an instruction may read, for some of the right points. The rest is optimised away."""

    a: Vector
    b: Vector
    c: Vector
    p: Vector
    q: Vector
    r: Vector
    left: Callable[[int], Vector]  # the left point's feature a, or one so far after it
    right: Callable[[int], Vector]

    @property
    def t(self) -> Vector:
        return self.a.times_plus(self.p, self.q)


def _wave(on: _Inputs) -> Vector:
    across, up = on.left(0) - on.right(0), on.left(1) - on.right(1)
    return across.times_plus(across, up * up).times_plus(on.p, on.q)


def _confine(on: _Inputs) -> Vector:
    inside = on.a.at_least(on.p).at_most(on.q)
    return inside.unless(on.a < on.p - on.r, math.nan).unless(on.a > on.q + on.r, math.nan)


def _compare(on: _Inputs) -> Vector:
    below = on.a.filled(math.nan).unless(on.a < on.b, on.p)
    return below.unless(on.a.equals(on.b), on.q).unless(on.a > on.b, on.r)


def _choose(on: _Inputs) -> Vector:
    return on.a.filled(math.nan).unless(on.a.equals(1), on.b).unless(on.a.equals(0), on.c)


_VECTOR_CODE: dict[Op, Callable[[_Inputs], Vector]] = {
    Op.CONSTANT: lambda on: on.p,
    Op.LEFT: lambda on: on.left(0),
    Op.AFFINE: lambda on: on.t,
    Op.COMBINE: lambda on: on.a.times_plus(on.p, on.b.times_plus(on.q, on.r)),
    Op.ADD: lambda on: on.a + on.b,
    Op.MULTIPLY: lambda on: on.a * on.b,
    Op.DIVIDE: lambda on: (on.a / on.b).unless(on.b.equals(0), math.nan),
    Op.MIN: lambda on: on.a.unless(on.a.equals(on.a), on.b.at_most(on.a)),
    Op.MAX: lambda on: on.a.unless(on.a.equals(on.a), on.b.at_least(on.a)),
    Op.ABS: lambda on: abs(on.a),
    Op.SQRT: lambda on: on.a.call("sqrt"),
    Op.SIGN: lambda on: on.a.unless(on.a > 0, 1).unless(on.a < 0, -1),
    Op.FLOOR: lambda on: on.a.call("floor"),
    Op.CONFINE: _confine,
    Op.COMPARE: _compare,
    Op.CHOOSE: _choose,
    Op.WAVE: _wave,
    Op.TIMES_WAVE: lambda on: _wave(on) * on.b,
    Op.EXP: lambda on: exponential.exp(on.a, on.p, on.q),
    Op.LOG: lambda on: exponential.log(on.t, on.r),
    Op.EXPM1: lambda on: exponential.expm1(on.t),
    Op.LOG1P: lambda on: exponential.log1p(on.t),
    Op.SINH: lambda on: exponential.sinh(on.t),
    Op.COSH: lambda on: exponential.cosh(on.t),
    Op.TANH: lambda on: exponential.tanh(on.t),
    Op.ERF: lambda on: exponential.erf(on.t),
    Op.ERFC: lambda on: exponential.erfc(on.t),
    Op.ASIN: lambda on: circular.asin(on.t),
    Op.ACOS: lambda on: circular.acos(on.t),
    Op.ATAN: lambda on: circular.atan(on.t),
}
_OF_ANGLES = {
    Op.SIN: circular.sin,
    Op.COS: circular.cos,
    Op.TAN: circular.tan,
    Op.SINC: circular.sinc,
}


@lanes.intrinsic
def _run(_: Any, op: Any, v: Any, left: Any, point: Any, registers: Any, numbers: Any) -> Any:
    """Run one instruction. Returns whether it leaves any values to the library."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loop = _Loop(context, builder, signature, args)
        is_left = cgutils.alloca_once_value(builder, cgutils.true_bit)
        end = builder.append_basic_block()
        cases = builder.switch(args[0], end)
        for own in (*_VECTOR_CODE, *_OF_ANGLES):
            cases.add_case(args[0].type(int(own)), block := builder.append_basic_block())
            builder.position_at_end(block)
            builder.store(loop.write(own), is_left)
            builder.branch(end)
        builder.position_at_end(end)
        return builder.load(is_left)

    return types.boolean(op, v, left, types.intp, registers, numbers), generate


class _Loop:
    """Writes the loop of an instruction over a row of registers."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.context, self.builder = context, builder
        self.v, self.left = ((signature.args[k], args[k]) for k in (1, 2))
        self.point = args[3]
        self.registers, self.numbers = (cgutils.unpack_tuple(builder, args[k]) for k in (4, 5))
        real, self.index = self.v[0].dtype, self.point.type
        count = 8 * lanes.bytes_of(_CHAINS) // real.bitwidth
        self.type = context.get_value_type(lanes.Lanes(real, count))

    def write(self, op: Op) -> Any:
        builder, index = self.builder, self.index
        nowhere = ir.VectorType(ir.IntType(1), self.type.count)(None)
        is_far = cgutils.alloca_once_value(builder, nowhere)
        span = index(0), index(WIDTH), index(self.type.count)
        with cgutils.for_range_slice(builder, *span) as (column, _):
            on = self._inputs(column)
            if op in _OF_ANGLES:
                beyond = abs(on.t) > on.t.pick(circular.LARGEST_ANGLE)
                builder.store(builder.or_(builder.load(is_far), beyond), is_far)
            value = _OF_ANGLES[op](on.t) if op in _OF_ANGLES else _VECTOR_CODE[op](on)
            builder.store(value.code, self._address(self.registers[0], column), align=4)
        packed = builder.bitcast(builder.load(is_far), ir.IntType(self.type.count))
        return cgutils.is_not_null(builder, packed)

    def _inputs(self, column: Any) -> _Inputs:
        builder, sources = self.builder, self.registers[1:]

        def load(register: Any) -> Vector:
            return Vector(builder, builder.load(self._address(register, column), align=4))

        def spread(number: Any) -> Vector:
            return Vector(builder, lanes.spread(builder, number, self.type))

        def feature(offset: int) -> Any:
            return builder.add(sources[0], self.index(offset))

        (a, b, c), (p, q, r) = map(load, sources), map(spread, self.numbers)
        return _Inputs(
            *(a, b, c, p, q, r),
            lambda k: spread(builder.load(self._entry(self.left, self.point, feature(k)))),
            lambda k: load(feature(k)),
        )

    def _address(self, register: Any, column: Any) -> Any:
        return self.builder.bitcast(self._entry(self.v, register, column), self.type.as_pointer())

    def _entry(self, table: tuple[Any, Any], *place: Any) -> Any:
        array = self.context.make_array(table[0])(self.context, self.builder, table[1])
        return cgutils.get_item_pointer(self.context, self.builder, table[0], array, place)
