"""Intervals whose ends are constants such as `2*pi`, which a fraction can only come close to."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from kernelproof.errors import InputError
from kernelproof.formula import reals, tree
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.interval import End
from kernelproof.formula.numbers import DECIMAL, number_text, read_number
from kernelproof.formula.parser import parse_term, require_readable_text
from kernelproof.formula.printing import compact_text, short_text
from kernelproof.formula.shapes import require_scalar
from kernelproof.formula.tree import Expr

_BITS = 256
_DIGITS = 20  # more than a float has, so that the nearest floats to both bounds are the end's own
_LARGEST = 10**300


@dataclass(frozen=True)
class Bound:
    """An end that lies from `low` to `high`. `expr` is its formula, unless those are equal."""

    low: End
    high: End
    expr: Expr | None = None

    def __str__(self) -> str:
        if self.expr is not None:
            return compact_text(self.expr)
        return str(self.low) if isinstance(self.low, float) else number_text(self.low)


def read_end(text: str) -> Bound:
    text = re.sub(r"^([-+]) +", r"\1", text.strip())
    if text in ("inf", "+inf", "-inf"):
        return Bound(float(text), float(text))
    if re.fullmatch(rf"[-+]?(?:[0-9]+/[0-9]+|{DECIMAL})", text):
        value = read_number(text)
        require_readable_text(tree.number(value))
        return Bound(value, value)
    expr = parse_term(text)
    if expr.inputs or tree.parameters(expr) or tree.N in tree.walk(expr):
        raise InputError(f"an end must be a constant such as 1/2 or pi, not {short_text(expr)}")
    require_scalar(expr, 1)
    require_readable_text(expr)
    try:
        with reals.precision(_BITS):
            low, high = reals.bounds(evaluate_exact(expr, [Fraction(0)], [Fraction(0)], {}))
    except (reals.Undefined, reals.Undecided) as error:
        raise InputError(f"the end {short_text(expr)} has no usable value: {error}") from None
    if low == high and max(abs(low.numerator), low.denominator) < _LARGEST:
        return Bound(low, high)
    size = max(abs(low), abs(high))
    if not Fraction(1, _LARGEST) < size < _LARGEST or low <= 0 <= high:
        raise InputError(f"the end {short_text(expr)} is too large, or too close to 0")
    unit = Fraction(10) ** (math.floor(math.log10(size)) - _DIGITS)
    return Bound(math.floor(low / unit) * unit, math.ceil(high / unit) * unit, expr)
