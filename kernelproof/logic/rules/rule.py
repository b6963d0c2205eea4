"""What a rule is, and the side conditions that rules share."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from kernelproof.formula import tree
from kernelproof.formula.claim import Property
from kernelproof.formula.domain import Domain
from kernelproof.formula.parser import parse_term
from kernelproof.formula.printing import short_text
from kernelproof.formula.shapes import length, of_inputs
from kernelproof.formula.tree import Expr
from kernelproof.logic.context import Context
from kernelproof.logic.defined import is_whole, need as need, require_defined, signs_of
from kernelproof.logic.symbolic.identity import readings

Kind = Property


@dataclass(frozen=True)
class Fact:
    """`formula` is defined and symmetric on `domain`, in dimensions from `least` up, and has
    the property `kind`, as `Claim` defines it. It holds a little beyond an irrational end of the
    domain too, unless it `stops_at_ends`."""

    kind: Kind
    formula: Expr
    domain: Domain
    least: int = 1
    stops_at_ends: bool = False


@dataclass(frozen=True)
class Rule:
    """`derive(context, *premises, **arguments)` checks the side conditions and returns the formula.

    `premises` gives their kinds: "same" stands for the kind of the first, which must be psd or
    cnd, and a final ... repeats the one before. Only a rule that `moves` takes premises from
    another domain.
    """

    derive: Callable[..., Expr]
    premises: tuple[str, ...]
    concludes: Kind | Literal["same"]
    because: str
    moves: bool

    @property
    def name(self) -> str:
        return self.derive.__name__.rstrip("_")

    @property
    def statement(self) -> str:
        return inspect.getdoc(self.derive) or ""

    @property
    def arguments(self) -> tuple[str, ...]:
        parameters = inspect.signature(self.derive).parameters.values()
        return tuple(p.name for p in parameters if p.kind is p.KEYWORD_ONLY)


def rule(
    premises: str, concludes: Kind | Literal["same"], because: str, moves: bool = False
) -> Callable[[Callable[..., Expr]], Rule]:
    """`because` is the reason that a reader sees; {0} is a premise's number, {name} an argument."""
    return lambda derive: Rule(derive, tuple(premises.split()), concludes, because, moves)


def need_signs(at: Context, expr: Expr, relation: str) -> None:
    """`expr`, which must be defined already, stands in this relation to 0."""
    holds = any(signs_of(context, expr) <= tree.RELATIONS[relation] for context in readings(at))
    need(holds, f"{short_text(expr)} {relation} 0", expr)


def need_constant(at: Context, expr: Expr, relation: str | None = None) -> None:
    """A number that may depend on the parameters and on n, but not on the points."""
    need(not expr.inputs, f"{short_text(expr)} does not depend on x or z", expr)
    need_function(at, expr)
    if relation:
        need_signs(at, expr, relation)


def need_whole(at: Context, expr: Expr) -> None:
    need(is_whole(at, expr), f"{short_text(expr)} is a whole number", expr)


def need_count(expr: Expr, low: int, high: int) -> int:
    """A literal whole number in a range."""
    value = tree.as_rational(expr) or Fraction(0 if expr == tree.ZERO else low - 1)
    within = value.denominator == 1 and low <= value <= high
    need(within, f"{short_text(expr)} is a whole number from {low} to {high}", expr)
    return int(value)


def need_map(at: Context, expr: Expr) -> None:
    """A scalar or vector function of x alone, defined on the whole domain."""
    need("z" not in expr.inputs, f"{short_text(expr)} depends on x alone", expr)
    length(expr, at.domain.dimension)
    require_defined(at, expr)


def need_function(at: Context, expr: Expr) -> None:
    """A scalar function of x alone, defined on the whole domain."""
    need(length(expr, at.domain.dimension) == 1, f"{short_text(expr)} is a scalar", expr)
    need_map(at, expr)


def need_at_least(at: Context, value: Expr, bound: Expr) -> None:
    for side in (value, bound):
        need_constant(at, side)
    holds = signs_of(at, tree.subtract(value, bound)) <= {0, 1}
    need(holds, f"{short_text(value)} >= {short_text(bound)}", value)


def need_coordinates(at: Context, map: Expr) -> Expr:
    """How many coordinates a function of x has: a number, n, or n less a number."""
    need_map(at, map)
    size = length(map, at.domain.dimension)
    if isinstance(size, int):
        return tree.number(size)
    less = of_inputs(size)
    need(less is not None, f"{short_text(map)} has a known length")
    return tree.subtract(tree.N, tree.number(less)) if less else tree.N


def scaled_distance(at: Context, map: Expr, scale: Expr) -> Expr:
    """scale * norm(φ(x) - φ(z)), for a scale that must not be negative."""
    need_constant(at, scale, ">=")
    gap = difference(map)
    is_scalar = length(map, at.domain.dimension) == 1
    size = tree.call("abs", gap) if is_scalar else tree.Reduce("norm", (gap,))
    return size if scale == tree.ONE else tree.multiply(scale, size)


def weighted(coefficient: Fraction, *powers: tuple[Expr, int]) -> Expr:
    """The coefficient times each base to its whole power."""
    factors = [base if k == 1 else tree.power(base, tree.number(k)) for base, k in powers if k]
    product = tree.multiply(*[tree.number(abs(coefficient))] * (abs(coefficient) != 1), *factors)
    return tree.negate(product) if coefficient < 0 else product


def polynomial(coefficients: Sequence[Fraction], variable: Expr) -> Expr:
    return tree.add(*(weighted(c, (variable, k)) for k, c in enumerate(coefficients) if c))


def filled(template: str, **values: Expr) -> Expr:
    """A formula of ours, with these values for its parameters."""
    return tree.substitute(parse_term(template), {tree.Param(k): v for k, v in values.items()})


def difference(expr: Expr) -> Expr:
    return tree.subtract(expr, at_z(expr))


def at_z(expr: Expr) -> Expr:
    return tree.substitute(expr, {tree.X: tree.Z})


def diagonal(expr: Expr) -> Expr:
    return tree.substitute(expr, {tree.Z: tree.X})
