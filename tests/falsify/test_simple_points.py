from fractions import Fraction
from itertools import pairwise

import pytest

from kernelproof.falsify.sample import number_cost
from kernelproof.falsify.stages.simple import simple_pool
from kernelproof.formula.domain import parse_domain
from kernelproof.numeric.spaces import space_of

BASES = ["R", "(0,inf)", "(-inf,-2]", "[1/3,1)", "(0,0.001)", "N", "Z", "{0,1}", "nonzero"]
SPACES = [
    space_of(parse_domain(f"{base}^n"), dimension)
    for base in [*BASES, "sphere", "ball", "simplex"]
    for dimension in (1, 2, 7)
]
PRODUCTS = ["sphere^3 x R", "{0,1} x (0,inf)^2", "N x simplex^n x ball^2", "nonzero^n x [1/3,1)"]
SPACES += [space_of(d, d.dimension or 6) for d in map(parse_domain, PRODUCTS)]
each_space = pytest.mark.parametrize("space", SPACES, ids=lambda s: f"{s.domain}:{s.dimension}")


@each_space
def test_the_simple_points_are_distinct_members(space):
    points = space.exact(simple_pool(space))
    assert len(set(points)) == len(points) > 0
    assert all(map(space.domain.contains, points))


def test_numbers_are_ordered_as_a_person_would_try_them():
    ordered = [Fraction(text) for text in ["0", "1", "-1", "2", "-2", "0.5", "3", "0.1", "0.37"]]
    assert all(number_cost(a) < number_cost(b) for a, b in pairwise(ordered))
