"""Exact points and parameter values at which a claim's formulas can be tried."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from kernelproof.formula import reals
from kernelproof.formula.claim import Claim
from kernelproof.formula.exact import Point
from kernelproof.numeric.spaces import space_of

_SPREADS = 1, 0.3, 3, 1, 10, 1, 3, 100  # so that every branch of a `where` has a chance
_WHOLE_STRETCH = 5  # so that two whole points are seldom the same
_STEPS = 10_000
_UNREMARKABLE = tuple(map(Fraction, ["7/5", "3/7", "19/11", "37/13", "5/17"]))


def general_values(claim: Claim) -> dict[str, Fraction]:
    """Admitted values of the parameters, as unlikely to be a special case as can be found."""
    assumptions = claim.assumptions
    known = {"n": Fraction(claim.least_dimension)}
    for name in claim.parameters:
        rest = [other for other in claim.parameters if other not in known and other != name]
        options = assumptions.candidates(name, known, _UNREMARKABLE)
        options.sort(key=lambda v: (v in known.values(), v not in _UNREMARKABLE, abs(v - 2)))
        usable = (
            v for v in options if any(True for _ in assumptions.examples(rest, known | {name: v}))
        )
        if (value := next(usable, None)) is None:
            raise reals.Undecided("no admitted values were found")
        known[name] = value
    return known


def sample_points(claim: Claim) -> Iterator[Point]:
    """Exact points of the domain, always the same ones."""
    space = space_of(claim.domain, claim.least_dimension)
    random = np.random.default_rng(0)
    width = space.high - space.low
    stretch = _WHOLE_STRETCH if claim.domain.integer else 1
    while True:
        for spread in _SPREADS:
            reach = width if width < math.inf else 2 * spread * stretch
            guess = space.sample(1, reach, random, _STEPS)
            (point,) = space.exact(space.snap(guess, _STEPS / space.unit))
            if not claim.domain.contains(point):
                raise reals.Undecided("no point of the domain was found")
            yield point
