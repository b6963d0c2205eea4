"""Write LLVM's vector code as ordinary arithmetic.

A function of `Vector`s runs once, while Numba compiles, and leaves its steps behind as code. Numba
need not infer their types, which is most of the time that it takes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from llvmlite import ir

from kernelproof.tiles.lanes import bits_of, builtin

Choice = TypeVar("Choice")
Mask: TypeAlias = Any  # a truth value in each lane
Operand: TypeAlias = "Vector | float"


class ByPrecision(NamedTuple, Generic[Choice]):
    rough: Choice  # for float32
    fine: Choice


_MANTISSA_BITS = ByPrecision(23, 52)
_EXPONENT_BIAS = ByPrecision(127, 1023)


@dataclass(frozen=True)
class Vector:
    """Floats in lanes. A number beside it stands in every lane, and nan compares as false."""

    builder: Any
    code: Any

    @property
    def is_rough(self) -> bool:
        return isinstance(self.code.type.element, ir.FloatType)

    def pick(self, choices: ByPrecision[Choice]) -> Choice:
        return choices.rough if self.is_rough else choices.fine

    def filled(self, number: float) -> "Vector":
        return self._new(self._code(number))

    def __add__(self, other: Operand) -> "Vector":
        return self._new(self.builder.fadd(self.code, self._code(other)))

    def __sub__(self, other: Operand) -> "Vector":
        return self._new(self.builder.fsub(self.code, self._code(other)))

    def __mul__(self, other: Operand) -> "Vector":
        return self._new(self.builder.fmul(self.code, self._code(other)))

    def __truediv__(self, other: Operand) -> "Vector":
        return self._new(self.builder.fdiv(self.code, self._code(other)))

    def __rsub__(self, other: float) -> "Vector":
        return self.filled(other) - self

    def __rtruediv__(self, other: float) -> "Vector":
        return self.filled(other) / self

    def __neg__(self) -> "Vector":
        return self._new(self.builder.fneg(self.code))

    def __abs__(self) -> "Vector":
        return self.call("fabs")

    def __lt__(self, other: Operand) -> Mask:
        return self.builder.fcmp_ordered("<", self.code, self._code(other))

    def __gt__(self, other: Operand) -> Mask:
        return self.builder.fcmp_ordered(">", self.code, self._code(other))

    def equals(self, other: Operand) -> Mask:
        return self.builder.fcmp_ordered("==", self.code, self._code(other))

    def call(self, name: str, *others: Operand) -> "Vector":
        """One of LLVM's own functions, such as sqrt."""
        return self._new(builtin(name)(self.builder, self.code, *map(self._code, others)))

    def times_plus(self, factor: Operand, term: Operand) -> "Vector":
        """With one rounding, where the processor can."""
        return self.call("fmuladd", factor, term)

    def unless(self, mask: Mask, other: Operand) -> "Vector":
        """`other` where the mask holds."""
        return self._new(self.builder.select(mask, self._code(other), self.code))

    def at_most(self, bound: Operand) -> "Vector":
        return self.unless(self > bound, bound)

    def at_least(self, bound: Operand) -> "Vector":
        return self.unless(self < bound, bound)

    def polynomial(self, coefficients: ByPrecision[Any]) -> "Vector":
        return self._horner(self.pick(coefficients))

    def _horner(self, coefficients: Sequence[float]) -> "Vector":
        total = self.filled(coefficients[0])
        for coefficient in coefficients[1:]:
            total = total.times_plus(self, coefficient)
        return total

    def rounded(self, factor: float, offset: int = 0) -> tuple["Vector", "Vector"]:
        """The integer k nearest to self*factor, and a float with k + offset in its last bits."""
        rounder = 1.5 * 2.0 ** self.pick(_MANTISSA_BITS) + offset
        shifted = self.times_plus(factor, rounder)
        return shifted - rounder, shifted

    def binary_parts(self, factor: float, less: int) -> tuple["Vector", "Vector"]:
        """The whole number k nearest to self*factor, and 2^(k - less).

        That is 0 for the first exponent below those of normal numbers, and inf for the first above.
        """
        whole, shifted = self.rounded(factor, self.pick(_EXPONENT_BIAS) - less)
        return whole, shifted._on_bits("shl", self.pick(_MANTISSA_BITS))

    def normalised(self, least: float) -> tuple["Vector", "Vector"]:
        """m and k with self = m*2^k and least <= m < 2*least, for least in [1/2, 1]."""
        width, bias = self.pick(_MANTISSA_BITS), self.pick(_EXPONENT_BIAS)
        gap = round((1 - least) * 2 ** (width + 1))  # from the bits of `least` to those of 1
        raised = self._on_bits("add", gap)
        mantissa = raised._on_bits("and_", 2**width - 1)._on_bits("add", (bias << width) - gap)
        power = raised._on_bits("lshr", width)._on_bits("or_", self.filled(2.0**width))
        return mantissa, power - (2.0**width + bias)

    def upper_half(self) -> "Vector":
        """Without the lower digits, so that its square is exact."""
        return self._on_bits("and_", -(2 ** (self.pick(_MANTISSA_BITS) // 2 + 1)))

    def bit_as_sign(self, place: int) -> "Vector":
        return self._on_bits("shl", self.pick(ByPrecision(31, 63)) - place)

    def has_sign(self) -> Mask:
        bits = bits_of(self.builder, self.code)
        return self.builder.icmp_signed("<", bits, bits.type(0))

    def times_sign_of(self, other: "Vector") -> "Vector":
        return self._on_bits("xor", other._on_bits("and_", self.filled(-0.0)))

    def _on_bits(self, operation: str, other: "Vector | int") -> "Vector":
        bits = bits_of(self.builder, self.code)
        second = (
            bits_of(self.builder, other.code) if isinstance(other, Vector) else bits.type(other)
        )
        result = getattr(self.builder, operation)(bits, second)
        return self._new(self.builder.bitcast(result, self.code.type))

    def _code(self, operand: Operand) -> Any:
        return operand.code if isinstance(operand, Vector) else self.code.type(float(operand))

    def _new(self, code: Any) -> "Vector":
        return Vector(self.builder, code)
