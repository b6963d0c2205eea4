"""A box of parameter values around the given ones, all of which one proof covers."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from kernelproof.bridges.hyperparameters import Bounds
from kernelproof.budget import now
from kernelproof.exports.opening import Opening
from kernelproof.formula import tree
from kernelproof.formula.assumptions import parse_assumptions
from kernelproof.formula.claim import Claim
from kernelproof.formula.domain import Domain
from kernelproof.formula.interval import NONNEGATIVE, POSITIVE, REALS, Interval
from kernelproof.formula.numbers import exact_number
from kernelproof.formula.parser import parse_term
from kernelproof.kernels.values import with_numbers
from kernelproof.numeric.gradients import without_derivative
from kernelproof.verdicts.attempts import checked_attempt
from kernelproof.verdicts.dividing import find_range

Box = dict[str, Bounds]

_SECONDS = 60  # for one search, which ends by counted work well before that
_SHARES = (1 / 2, 1 / 4, 1 / 16)  # of the way from a value to the ends of its own range


def proved_box(opening: Opening, domain: Domain) -> Box:
    """The parameters that it leaves out must keep their values."""
    if tree.opaque_functions(opening.formula):
        return {}  # the prover cannot read a Python function
    return _Search(opening, domain).box()


class _Search:
    def __init__(self, opening: Opening, domain: Domain) -> None:
        self.opening, self.domain = opening, domain
        self._answers: dict[Claim, bool] = {}

    def box(self) -> Box:
        box = self._keeping_signs()
        for name in sorted(_shifts(self.opening.formula) & box.keys()):
            wider = box | {name: self._inside(name, self.opening.limits.get(name, REALS))}
            box = wider if self._holds(wider) else box
        return box

    def _keeping_signs(self) -> Box:
        formula = self.opening.formula
        free = set(tree.parameters(formula)) - without_derivative(formula)
        widest = _with_room({n: self._widest(n) for n in self.opening.values if n in free})
        if self._holds(widest):
            return widest
        alone = _with_room({name: self._alone(name, bounds) for name, bounds in widest.items()})
        limited = {name for name in alone if alone[name] != widest[name]}
        # Coupled parameters give way together, so that the first does not take all the room.
        for names, share in [(set(), 1.0), *((n, s) for n in (limited, alone) for s in _SHARES)]:
            box = alone | {name: self._shrunk(name, alone[name], share) for name in names}
            if self._holds(box):
                return box
        box = {}
        for name in sorted(alone, key=limited.__contains__):
            tried = ({**box, name: bounds} for bounds in self._narrowing(name, alone[name]))
            box = next(filter(self._holds, tried), box)
        return box

    def _value(self, name: str) -> float:
        return float(self.opening.values[name])

    def _widest(self, name: str) -> Bounds:
        """A parameter keeps its sign, as a scale must."""
        value, limits = self._value(name), self.opening.limits.get(name, REALS)
        side = POSITIVE if value > 0 else -POSITIVE if value < 0 else NONNEGATIVE
        return self._inside(name, limits & side)

    def _alone(self, name: str, widest: Bounds) -> Bounds:
        """Its range while the others keep their values."""
        if self._holds({name: widest}):
            return widest
        for piece in find_range(self._claim({name: widest}), name, _SECONDS).to_dict()["valid"]:
            if interval := _interval(piece):
                bounds = self._inside(name, interval)
                if bounds.low < bounds.high and self._holds({name: bounds}):
                    return bounds
        tried = (each for each in self._narrowing(name, widest) if self._holds({name: each}))
        return next(tried, Bounds(self._value(name), self._value(name)))

    def _inside(self, name: str, interval: Interval) -> Bounds:
        """Its part between floats. It is the value alone if the interval does not hold that."""
        value = self._value(name)
        if exact_number(self.opening.values[name]) not in interval:
            return Bounds(value, value)
        low, high = float(interval.low), float(interval.high)
        if math.isfinite(low) and exact_number(low) < interval.low:
            low = math.nextafter(low, math.inf)
        if math.isfinite(high) and exact_number(high) > interval.high:
            high = math.nextafter(high, -math.inf)
        return Bounds(low, high, (not interval.low_open, not interval.high_open))

    def _shrunk(self, name: str, bounds: Bounds, share: float) -> Bounds:
        value = self._value(name)
        low, high = (
            value + share * (end - value if math.isfinite(end) else side * 4 * (abs(value) or 1))
            for end, side in ((bounds.low, -1), (bounds.high, 1))
        )
        return Bounds(low, high)

    def _narrowing(self, name: str, bounds: Bounds) -> Iterator[Bounds]:
        yield bounds
        yield from (self._shrunk(name, bounds, share) for share in _SHARES)
        near, value = self._shrunk(name, bounds, _SHARES[0]), self._value(name)
        sides = replace(near, low=value), replace(near, high=value)
        yield from (side for side in sides if side.low < side.high)

    def _claim(self, box: Box) -> Claim:
        formula = with_fixed(self.opening, box)
        conditions = [text for name, bounds in box.items() for text in bounds.conditions(name)]
        return Claim(formula, self.domain, parse_assumptions(conditions))

    def _holds(self, box: Box) -> bool:
        if not box:
            return True  # the kernel's own proof
        claim = self._claim(box)
        if claim not in self._answers:
            self._answers[claim] = checked_attempt(claim, now() + _SECONDS).proof is not None
        return self._answers[claim]


def with_fixed(opening: Opening, box: Box) -> tree.Expr:
    """The formula, with numbers for the parameters that are not in the box."""
    fixed = set(tree.parameters(opening.formula)) - box.keys()
    return with_numbers(opening.formula, {name: opening.values[name] for name in fixed})


def _with_room(box: Box) -> Box:
    return {name: bounds for name, bounds in box.items() if bounds.low < bounds.high}


def _interval(piece: Mapping[str, Any]) -> Interval | None:
    """A piece of a range, if its ends are rational or infinite."""
    ends: list[Fraction | float] = []
    for text in (piece["low"], piece["high"]):
        end = float(text) if text in ("inf", "-inf") else tree.as_rational(parse_term(text))
        if end is None:
            return None
        ends.append(end)
    return Interval(ends[0], ends[1], not piece["closed"][0], not piece["closed"][1])


def _shifts(formula: tree.Expr) -> set[str]:
    """The parameters that are added to something of one point, as in x - c."""
    sums = (tree.operands(node, "+") for node in tree.walk(formula) if len(node.inputs) == 1)
    terms = (term for terms in sums for term in terms if not term.inputs)
    return {name for term in terms for name in tree.parameters(term)}
