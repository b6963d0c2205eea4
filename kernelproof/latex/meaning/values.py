"""Pieces of plain text, each with its shape, and how they combine."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Shape = Literal["scalar", "column", "row", "matrix"]
SUM, PRODUCT, POWER, ATOM = range(4)


@dataclass(frozen=True)
class Value:
    text: str
    binding: int = ATOM  # how tightly the text holds together
    shape: Shape = "scalar"
    varies: bool = False  # with the inputs
    signed: bool = False  # whether it may be negative even if all parameters are positive
    indexes: frozenset[str] = frozenset()  # those of the sums around it that it uses
    capitals: frozenset[str] = frozenset()  # its parameters that might be matrices
    transposed: bool = False  # of a matrix
    twice: bool = False  # of a matrix, if it is squared

    @property
    def is_vector(self) -> bool:
        return self.shape in ("column", "row")

    def at(self, binding: int) -> str:
        """The text, in brackets if it binds less tightly than this."""
        return self.text if self.binding >= binding else f"({self.text})"


def made_of(text: str, binding: int, parts: Iterable[Value]) -> Value:
    """The result of arithmetic, which acts on each coordinate of a vector."""
    parts = list(parts)
    return Value(
        text,
        binding,
        next((part.shape for part in parts if part.is_vector), "scalar"),
        any(part.varies for part in parts),
        any(part.signed for part in parts),
        frozenset().union(*(part.indexes for part in parts)),
        frozenset().union(*(part.capitals for part in parts)),
    )


def on_input(index: str) -> str:
    """Among a value's `indexes`, this shows that an input has the index, not only a parameter."""
    return f"input {index}"


def applied(name: str, *arguments: Value) -> Value:
    value = made_of(f"{name}({', '.join(a.text for a in arguments)})", ATOM, arguments)
    value = replace(value, signed=name not in ("abs", "norm", "sqrt", "exp", "acos"))
    return replace(value, shape="scalar") if name in ("norm", "dot", "sum", "prod") else value


def raised(base: Value, exponent: Value) -> Value:
    if base.text == "e":
        return applied("exp", exponent)
    above = "(T)" if exponent.text == "T" else exponent.at(ATOM)  # ^T is a transpose
    return made_of(f"{base.at(ATOM)}^{above}", POWER, [base, exponent])


def quotient(top: Value, bottom: Value) -> Value:
    return made_of(f"{top.at(PRODUCT)}/{bottom.at(POWER)}", PRODUCT, [top, bottom])


def multiplied(factors: list[Value]) -> Value:
    if len(factors) == 1:
        return factors[0]
    return made_of("*".join(factor.at(PRODUCT) for factor in factors), PRODUCT, factors)


def difference(left: Value, right: Value) -> Value:
    value = made_of(f"{left.text} - {right.at(PRODUCT)}", SUM, [left, right])
    return replace(value, signed=True)


ZERO, ONE, TWO = (Value(str(number)) for number in range(3))
