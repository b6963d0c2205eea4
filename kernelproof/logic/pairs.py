"""Pairs of points at which a formula must have the same value, judging by its form alone.

Large witnesses are lattices and simplices, whose many pairs fall into few such classes.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from operator import sub

from kernelproof.budget import count_step, uncounted
from kernelproof.errors import EvidenceError
from kernelproof.formula import tree
from kernelproof.formula.exact import Point, treats_coordinates_alike
from kernelproof.formula.limits import MAX_DENOMINATOR_DIGITS
from kernelproof.formula.numbers import distinct
from kernelproof.formula.tree import Expr

PairKey = Callable[[int, int], Hashable]

_SHORT = 8  # coordinates, up to which a point is quick to handle as one number


def pair_keys(formula: Expr, points: Sequence[Point]) -> PairKey:
    """A function of (i, j). Where it is equal, so is k(points[i], points[j])."""
    # Whole numbers over one denominator hash and subtract far faster than fractions.
    values = distinct(chain.from_iterable(points))
    denominator = common_denominator(values)
    scaled = {id(v): v.numerator * (denominator // v.denominator) for v in values}
    rows = [list(map(scaled.__getitem__, map(id, point))) for point in points]
    stationary, alike = is_stationary(formula), treats_coordinates_alike(formula)

    def key(i: int, j: int) -> Hashable:
        parts = map(sub, rows[i], rows[j]) if stationary else zip(rows[i], rows[j], strict=True)
        return tuple(sorted(parts) if alike else parts)

    return _by_difference(key, rows) if stationary and len(rows[0]) <= _SHORT else key


def common_denominator(values: Iterable[Fraction]) -> int:
    common = 1
    for denominator in {value.denominator for value in values}:
        count_step()
        common = math.lcm(common, denominator)
        if common.bit_length() * math.log10(2) > MAX_DENOMINATOR_DIGITS:
            raise EvidenceError(
                f"the witness's common denominator has more than {MAX_DENOMINATOR_DIGITS:,} digits"
            )
    return common


def _by_difference(key: PairKey, rows: list[list[int]]) -> PairKey:
    """The same classes, with one subtraction for a pair whose difference has been met before."""
    # Read as digits in this base, two rows have a difference that determines each digit's.
    base = 4 * max(abs(value) for row in rows for value in row) + 1
    codes = [sum(value * base**place for place, value in enumerate(row)) for row in rows]
    numbers: dict[Hashable, int] = {}
    known: dict[int, int] = {}

    def quick_key(i: int, j: int) -> int:
        difference = codes[i] - codes[j]
        if difference not in known:
            known[difference] = numbers.setdefault(key(i, j), len(numbers))
        return known[difference]

    return quick_key


@lru_cache(maxsize=1024)
@uncounted
def is_stationary(expr: Expr) -> bool:
    """True only if x and z occur in nothing but forms such as x - z, z[0] - x[0] and x < z."""
    return not any(isinstance(node, tree.Input) for node in tree.walk(expr, _beside_differences))


def _beside_differences(expr: Expr) -> list[Expr]:
    parts = Counter(expr.children)
    if isinstance(expr, tree.Call) and expr.name == "+":
        for term in filter(_is_coordinates, expr.args):
            opposite = tree.negate(tree.swap_inputs(term))
            if parts[opposite]:
                parts.subtract([term, opposite])
    if isinstance(expr, tree.Where):
        first, *others = expr.operands
        if _is_coordinates(first) and others == [tree.swap_inputs(first)]:
            parts = Counter([expr.then, expr.otherwise])
    return [part for part in +parts if part.inputs]


def _is_coordinates(expr: Expr) -> bool:
    return isinstance(
        expr.vector if isinstance(expr, tree.Select | tree.Slice) else expr, tree.Input
    )
