"""The sets of points on which a claim is made."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kernelproof.errors import InputError
from kernelproof.formula.ends import Bound, read_end
from kernelproof.formula.interval import REALS, UNIT, End, Interval, is_infinite
from kernelproof.formula.limits import MAX_DIMENSION, MAX_DOMAIN_CHARACTERS
from kernelproof.formula.numbers import distinct
from kernelproof.formula.tokens import split_outside_brackets

Shape = Literal["box", "nonzero", "sphere", "ball", "simplex"]

# Rows that were normalised in float32 miss the sphere or the simplex by about this much.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Domain:
    """Points whose every coordinate lies in `coordinates`, cut down further by `shape`.

    A `dimension` of None means every dimension at once, each taken by itself.

    With an irrational end, `ends` is set and `coordinates` is a little too wide. Rules read only
    that, so a proof covers the true domain. A witness has to lie in `certain`, which is inside it.
    """

    coordinates: Interval = REALS
    shape: Shape = "box"
    integer: bool = False
    dimension: int | None = None
    ends: tuple[Bound, Bound] | None = None

    @property
    def certain(self) -> Interval:
        """Values of a coordinate that are surely between the ends."""
        if self.ends is None:
            return self.coordinates
        return replace(self.coordinates, low=self.ends[0].high, high=self.ends[1].low)

    def with_dimension(self, dimension: int | None) -> "Domain":
        return replace(self, dimension=dimension)

    def contains(self, point: Sequence[Fraction]) -> bool:
        """Exact membership."""
        if not point or self.dimension not in (None, len(point)):
            return False
        values = distinct(point)
        if not all(map(self.certain.__contains__, values)):
            return False
        if self.integer and any(value.denominator != 1 for value in values):
            return False
        match self.shape:
            case "nonzero":
                return any(values)
            case "sphere":
                return sum(value * value for value in point if value) == 1
            case "ball":
                return sum(value * value for value in point if value) < 1
            case "simplex":
                return sum(filter(None, point)) == 1
        return True

    def contains_rows(self, rows: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Which rows of floats belong. Within rounding of the sphere or simplex counts as on it."""
        if self.dimension not in (None, rows.shape[1]):
            return np.zeros(len(rows), dtype=bool)
        bounds = self.coordinates
        low, high = _nearest_float(bounds.low), _nearest_float(bounds.high)
        if self.shape in ("sphere", "simplex"):
            low, high = low - _ROUNDING * (self.shape == "sphere"), high + _ROUNDING
        inside = rows > low if bounds.low_open else rows >= low
        inside &= rows < high if bounds.high_open else rows <= high
        if self.integer:
            inside &= rows == np.floor(rows)
        belongs = np.asarray(inside.all(axis=1))
        match self.shape:
            case "nonzero":
                belongs &= rows.any(axis=1)
            case "sphere":
                belongs &= abs(np.einsum("ij,ij->i", rows, rows) - 1) <= _ROUNDING
            case "ball":
                belongs &= np.einsum("ij,ij->i", rows, rows) < 1
            case "simplex":
                belongs &= abs(rows.sum(axis=1) - 1) <= _ROUNDING
        return belongs

    def within(self, other: "Domain") -> bool:
        """True only if `other` holds every point of this domain, with irrational ends widened."""
        if other.dimension not in (None, self.dimension):
            return False
        if not self.coordinates.within(other.coordinates) or other.integer and not self.integer:
            return False
        if other.shape == "nonzero" and self.shape != "nonzero":
            return self.shape in ("sphere", "simplex") or 0 not in self.coordinates
        return other.shape in ("box", self.shape)

    def __str__(self) -> str:
        names = {domain: name for name, domain in _NAMED.items()}
        base = names.get(self.with_dimension(None), str(self.coordinates))
        if self.ends is not None:
            base = f"{base[0]}{self.ends[0]},{self.ends[1]}{base[-1]}"
        if self.dimension == 1 and self.shape == "box":
            return base
        return f"{base}^{self.dimension or 'n'}"


_NAMED = {
    "R": Domain(),
    "Z": Domain(integer=True),
    "N": Domain(Interval(1), integer=True),
    "{0,1}": Domain(Interval(0, 1), integer=True),
    "nonzero": Domain(shape="nonzero"),
    "sphere": Domain(UNIT, "sphere"),
    "ball": Domain(Interval(-1, 1, True, True), "ball"),
    "simplex": Domain(Interval(0, 1), "simplex"),
}
_SPELLINGS = str.maketrans({"ℝ": "R", "ℕ": "N", "ℤ": "Z", "∞": "inf", "−": "-"})
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ", "0123456789n")
_EXAMPLES = (
    "R, R^3, R^n, [0,1], (0,inf)^n, nonzero^n, sphere^3, ball^n, simplex^n, {0,1}^n, N and Z"
)


def parse_domain(text: str) -> Domain:
    if not isinstance(text, str):
        raise InputError(f"a domain must be text such as 'R^n', not {type(text).__name__}")
    if len(text) > MAX_DOMAIN_CHARACTERS:
        raise InputError(f"the domain is longer than {MAX_DOMAIN_CHARACTERS:,} characters")
    plain = text.strip().translate(_SPELLINGS).replace("**", "^")
    plain = re.sub("[⁰¹²³⁴-⁹ⁿ]+$", lambda found: "^" + found[0].translate(_SUPERSCRIPTS), plain)
    closed = max(plain.rfind(")"), plain.rfind("]")) + 1  # an end may have a power of its own
    # Spaces count inside an interval, where 2e - 1 is not 2e-1.
    rest, caret, exponent = plain[closed:].replace(" ", "").partition("^")
    base = plain[:closed] + rest
    domain = _NAMED.get(base.replace(" ", "")) or _interval_domain(base, text)
    if exponent == "n":
        return domain
    if not caret and domain.shape in ("sphere", "simplex"):
        raise InputError(f"the domain {base} needs a dimension, as in {base}^3 or {base}^n")
    if caret and not re.fullmatch("[0-9]{1,9}", exponent):
        raise InputError(
            f"the dimension in {text[:60]!r} must be a whole number, or n for all of them"
        )
    dimension = int(exponent or 1)
    if not 1 <= dimension <= MAX_DIMENSION:
        raise InputError(f"the dimension in {text[:60]!r} must be from 1 to {MAX_DIMENSION:,}")
    return domain.with_dimension(dimension)


def _interval_domain(base: str, text: str) -> Domain:
    found = re.fullmatch(r"([\[(])(.+)([\])])", base)
    ends = list(split_outside_brackets(found[2], ",")) if found else []
    if not found or len(ends) != 2:
        raise InputError(f"unknown domain {text[:60]!r}; domains look like {_EXAMPLES}")
    try:
        low, high = map(read_end, ends)
    except InputError as error:
        raise InputError(f"in the domain {text[:60]!r}, {error}") from None
    interval = Interval(low.low, high.high, found[1] == "(", found[3] == ")")
    domain = Domain(interval, ends=None if low.expr is high.expr is None else (low, high))
    if domain.certain.is_empty:
        fault = "is empty" if interval.is_empty else "has ends that are too close to tell apart"
        raise InputError(f"the domain {text[:60]!r} {fault}")
    return domain


def _nearest_float(end: End) -> float:
    if is_infinite(end) or -(10**308) < end < 10**308:
        return float(end)
    return math.inf if end > 0 else -math.inf
