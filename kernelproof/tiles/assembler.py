"""Collect instructions, then give them registers."""

from collections.abc import Container, Iterable
from functools import reduce

import numpy as np

from kernelproof.formula.functions import Floats
from kernelproof.tiles.code import Indexes, Op

Value = int  # the position of the instruction that computes it
_Instruction = tuple[Op, tuple[int, ...], tuple[float, ...]]

_MAX_INSTRUCTIONS = 200_000  # beyond this, assembling takes longer than NumPy would


class UnsupportedError(Exception):
    """The evaluator cannot run this formula."""


class Assembler:
    """A program under construction, in which each distinct instruction occurs once."""

    def __init__(self) -> None:
        self._values: dict[_Instruction, Value] = {}
        self._instructions: list[_Instruction] = []

    def emit(self, op: Op, *operands: int, numbers: tuple[float, ...] = ()) -> Value:
        instruction = op, operands, numbers
        if instruction not in self._values:
            if len(self._instructions) == _MAX_INSTRUCTIONS:
                raise UnsupportedError
            self._values[instruction] = len(self._instructions)
            self._instructions.append(instruction)
        return self._values[instruction]

    def constant(self, number: float) -> Value:
        return self.emit(Op.CONSTANT, numbers=(number,))

    def fold(self, op: Op, values: Iterable[Value]) -> Value:
        if op is Op.MULTIPLY:
            return reduce(self._product, values)
        return reduce(lambda total, value: self.emit(op, total, value), values)

    def _product(self, first: Value, second: Value) -> Value:
        for one, other in (second, first), (first, second):
            op, operands, numbers = self._instructions[one]
            if op is Op.WAVE:
                return self.emit(Op.TIMES_WAVE, *operands, other, numbers=numbers)
        (op, a, p), (other_op, b, q) = self._instructions[first], self._instructions[second]
        if op is other_op is Op.EXP:
            total = self.emit(Op.COMBINE, *a, *b, numbers=(p[0], q[0], p[1] + q[1]))
            return self.function(Op.EXP, total)
        return self.emit(Op.MULTIPLY, first, second)

    def affine(self, value: Value, scale: float, shift: float = 0.0) -> Value:
        """scale*value + shift, merged with a scaling that came just before."""
        if scale == 1 and shift == 0:
            return value
        inner, operands, numbers = self._instructions[value]
        if inner is Op.AFFINE and numbers[1] == 0 and 1e-300 < abs(scale * numbers[0]) < 1e300:
            return self.affine(operands[0], scale * numbers[0], shift)
        return self.emit(Op.AFFINE, value, numbers=(scale, shift))

    def function(self, op: Op, value: Value, *others: Value, at_zero: float = np.nan) -> Value:
        """Those from `Op.EXP` on take over a scaling that came just before."""
        if op < Op.EXP:
            return self.fold(op, [value, *others]) if others else self.emit(op, value)
        inner, operands, numbers = self._instructions[value]
        if inner is Op.AFFINE and op < Op.ASINH:
            return self.emit(op, *operands, numbers=(*numbers, at_zero))
        return self.emit(op, value, *others, numbers=(1.0, 0.0, at_zero))

    def is_nonnegative(self, value: Value, distances: Container[int]) -> bool:
        """Whether that is plain to see, given which pairings are distances."""
        op, operands, numbers = self._instructions[value]
        if op is Op.AFFINE:
            return min(numbers) >= 0 and self.is_nonnegative(operands[0], distances)
        return operands[0] in distances if op is Op.PAIRING else op in (Op.ABS, Op.SQRT, Op.EXP)

    def whole_power(self, value: Value, exponent: int) -> Value:
        if exponent == 1:
            return value
        root = self.whole_power(value, exponent // 2)
        square = self.emit(Op.MULTIPLY, root, root)
        return self.emit(Op.MULTIPLY, square, value) if exponent % 2 else square

    def finish(self, result: Value, features: int) -> tuple[Indexes, Floats, int]:
        """The instructions, their numbers, and how many registers they use."""
        if self._instructions[result][0] in (Op.RIGHT, Op.PAIRING):
            result = self.emit(Op.AFFINE, result, numbers=(1.0, 0.0))
        last_use = {result: result}
        for value in range(result, -1, -1):
            if value in last_use:
                for operand in self._inputs(value):
                    last_use.setdefault(operand, value)
        register: dict[Value, int] = {}
        spare: list[int] = []
        count = features
        instructions, numbers = [], []
        for value in sorted(last_use):
            op, operands, constants = self._instructions[value]
            if op in (Op.RIGHT, Op.PAIRING):
                register[value] = operands[0] if op is Op.RIGHT else -1 - operands[0]
                continue
            # The target is chosen before the inputs are released, as the library may read them
            # again after the vector code.
            register[value] = spare.pop() if spare else count
            count = max(count, register[value] + 1)
            inputs = self._inputs(value)
            fields = [register[i] for i in inputs] or operands
            instructions.append((op, register[value], *fields, 0, 0, 0)[:5])
            numbers.append((*constants, 0.0, 0.0, 0.0)[:3])
            spare += [
                register[i] for i in set(inputs) if last_use[i] == value and register[i] >= features
            ]
        return np.array(instructions, np.intp), np.array(numbers, float), count

    def _inputs(self, value: Value) -> tuple[Value, ...]:
        op, operands, _ = self._instructions[value]
        return operands if op >= Op.AFFINE else ()
