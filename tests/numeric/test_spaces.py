import numpy as np
import pytest

from kernelproof.falsify.stages.simple import simple_pool
from kernelproof.formula.domain import parse_domain
from kernelproof.numeric.spaces import contains_rows, space_of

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
def test_snapped_points_are_exactly_inside_the_domain(space):
    points = np.random.default_rng(0).normal(0, 2, (20, space.dimension))
    for per_unit in (1, 10, 1000, 1e6):
        assert all(map(space.domain.contains, space.exact(space.snap(points, per_unit))))


@each_space
def test_a_fitted_figure_is_exactly_inside_the_domain(space):
    figure = np.random.default_rng(1).normal(0, 3, (10, space.freedom))
    assert all(map(space.domain.contains, space.exact(space.finest(space.fit(figure)))))


@each_space
def test_samples_are_members_and_always_the_same(space):
    for scale in (0.01, 1, 100):
        points = space.sample(12, scale)
        assert contains_rows(space.domain, points).all()
        assert np.array_equal(points, space.sample(12, scale))


@each_space
def test_the_simple_points_are_distinct_members(space):
    points = space.exact(simple_pool(space))
    assert len(set(points)) == len(points) > 0
    assert all(map(space.domain.contains, points))
