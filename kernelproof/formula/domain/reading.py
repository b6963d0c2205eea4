"""From text such as `[0,1]^n` to a domain."""

import re

from kernelproof.errors import InputError
from kernelproof.formula.domain.ends import read_end
from kernelproof.formula.domain.points import NAMED, Domain
from kernelproof.formula.domain.product import product
from kernelproof.formula.interval import Interval
from kernelproof.formula.limits import MAX_DIMENSION, MAX_DOMAIN_CHARACTERS
from kernelproof.formula.tokens import split_outside_brackets

_SPELLINGS = str.maketrans({"ℝ": "R", "ℕ": "N", "ℤ": "Z", "∞": "inf", "−": "-"})
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ", "0123456789n")
_TIMES = r"×|(?<![a-mo-wyz])[xX]"  # but not the last letter of "simplex"
_EXAMPLES = (
    "R, R^3, R^n, [0,1], (0,inf)^n, nonzero^n, sphere^3, ball^n, simplex^n, {0,1}^n, N, Z "
    "and R^2 x [0,inf)"
)


def parse_domain(text: str) -> Domain:
    if not isinstance(text, str):
        raise InputError(f"a domain must be text such as 'R^n', not {type(text).__name__}")
    if len(text) > MAX_DOMAIN_CHARACTERS:
        raise InputError(f"the domain is longer than {MAX_DOMAIN_CHARACTERS:,} characters")
    plain = text.strip().translate(_SPELLINGS).replace("**", "^")
    plain = re.sub("[⁰¹²³⁴-⁹ⁿ]+", lambda found: "^" + found[0].translate(_SUPERSCRIPTS), plain)
    pieces = [piece.strip() for piece in split_outside_brackets(plain, _TIMES)]
    if len(pieces) == 1:
        return _factor(plain, text)
    return _product(pieces, text)


def _product(pieces: list[str], text: str) -> Domain:
    """The factor of every dimension is written with ^n, or with the rest of n, as in ^(n-1)."""
    rests = [re.fullmatch(r"(.+)\^ *[({] *n *- *([0-9]{1,9}) *[)}]", piece) for piece in pieces]
    factors = [
        _factor(f"{rest[1]}^n" if rest else piece, text)
        for piece, rest in zip(pieces, rests, strict=True)
    ]
    domain = product(factors, is_n_unclear=not any(rests) and not all(f.dimension for f in factors))
    if any(int(rest[2]) != domain.least_dimension - 1 for rest in filter(None, rests)):
        raise InputError(f"n counts all of the coordinates, so {text[:60]!r} should be {domain}")
    return domain


def _factor(plain: str, text: str) -> Domain:
    closed = max(plain.rfind(")"), plain.rfind("]")) + 1  # an end may have a power of its own
    # Spaces count inside an interval, where 2e - 1 is not 2e-1.
    rest, caret, exponent = plain[closed:].replace(" ", "").partition("^")
    base = plain[:closed] + rest
    domain = NAMED.get(base.replace(" ", "")) or _interval_domain(base, text)
    if exponent == "n":
        return domain
    if not caret and domain.shape.unit_power:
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
