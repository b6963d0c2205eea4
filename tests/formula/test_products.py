from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from kernelproof.errors import InputError
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import parse_domain, usual_parts
from kernelproof.formula.parser import parse_term
from kernelproof.numeric.spaces import contains_rows, space_of

DOMAINS = [
    *["R^n", "R^3", "[0,inf)^n", "[-1,1]^3", "sphere^3", "sphere^n", "nonzero^n", "Z^n", "N^3"],
    *["sphere^2 x R", "R x sphere^2", "sphere^2 x [0,1]", "ball^2 x (0,inf)", "{0,1} x R^2"],
    *["{0,1} x N^2", "R^2 x [0,inf)", "simplex^2 x Z", "nonzero^2 x R", "R x R x R"],
    *["sphere^n x R", "R^n x [0,inf)", "[0,inf) x R^n", "N x simplex^n x (-inf,0)"],
    *["sphere^2 x [0,1]^n", "[0,1]^n x sphere^2", "R^n x R"],
]
PARTS = ["x", "x[0]", "x[1]", "x[2]", "x[-1]", "x[-2]", "x[:2]", "x[1:]", "x[:-1]", "x[1:-1]"]
PARTS += ["x[2:]", "x[:-2]", "x[-2:]", "x[[1,0]]", "x[[0,0]]", "x[[0,-1]]"]


def members(domain):
    """Exact points, in a few of its dimensions."""
    for dimension in [domain.dimension] if domain.dimension else (3, 4, 6):
        space = space_of(domain, dimension)
        yield from space.exact(space.snap(space.sample(8, 3), 20))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("R^2 x [0,inf)", "R^2 x [0,inf)"),
        ("ℝ²×ℝ", "R^2 x R"),
        ("sphere^3xR", "sphere^3 x R"),
        ("simplex^3 X N", "simplex^3 x N"),
        ("{0,1} × R^2", "{0,1} x R^2"),
        ("[0,exp(1)]x[0,2*pi)^2", "[0,exp(1)] x [0,2*pi)^2"),
        ("R^n x R", "R^(n-1) x R"),
        ("R^nxR", "R^(n-1) x R"),
        ("Z^2 x simplex^{n-3} x R", "Z^2 x simplex^(n-3) x R"),
    ],
)
def test_a_product_is_shown_in_a_form_that_reads_back(typed, shown):
    assert str(parse_domain(typed)) == shown
    assert parse_domain(shown) == parse_domain(typed)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("R^n x R^n", "only one factor"),
        ("R^(n-2) x R", r"should be R\^\(n-1\) x R"),
        ("R x", "unknown domain"),
        ("sphere x R", "needs a dimension"),
        ("R^1000000 x R", "more than"),
    ],
)
def test_a_bad_product_is_explained(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_domain(text)


@pytest.mark.parametrize(("formula", "assume"), [("n*dot(x,z)", ""), ("dot(x,z)", "n <= 3")])
def test_n_is_refused_where_it_could_count_one_factor_or_all(formula, assume):
    with pytest.raises(InputError, match=r"write the domain as R\^\(n-1\) x R"):
        read_claim(formula, "R^n x R", [assume] if assume else [])
    assert read_claim(formula, "R^(n-1) x R", [assume] if assume else []).least_dimension == 2


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("sphere^2 x R", "3/5 4/5 7", ["0 3/5 4/5", "1 0", "1 0 0 0"]),
        ("{0,1} x R^2", "1 1/2 -3", ["1/2 1 1"]),
        ("R^n x (0,inf)", "-1 -1 -1 2", ["2 2 0", "2"]),
        ("N x simplex^n x Z", "2 1/2 1/4 1/4 -1", ["2 1/2 1/4 -1", "0 1 0", "1 1"]),
    ],
)
def test_each_factor_checks_its_own_coordinates(text, inside, outside):
    domain = parse_domain(text)
    for point in (inside, *outside):
        exact = [Fraction(value) for value in point.split()]
        assert domain.contains(exact) == (point == inside)
        assert contains_rows(domain, np.array([exact], dtype=float))[0] == (point == inside)


def test_an_inclusion_that_is_claimed_holds_at_every_sample():
    domains = list(map(parse_domain, DOMAINS))
    points = {domain: list(members(domain)) for domain in domains}
    claimed = [(a, b) for a, b in product(domains, repeat=2) if a.within(b)]
    assert len(claimed) > 3 * len(domains)
    for inner, outer in claimed:
        assert all(map(outer.contains, points[inner])), f"{inner} in {outer}"


@pytest.mark.parametrize("text", DOMAINS)
def test_the_domain_of_some_coordinates_holds_them_and_can_be_saved(text):
    domain = parse_domain(text)
    points = list(members(domain))
    for part in map(parse_term, PARTS):
        holder = domain.holding(part)
        assert parse_domain(str(holder)) == holder
        for point in points:
            if hasattr(part, "indices"):
                point = [point[index] for index in part.indices]
            elif hasattr(part, "cut"):
                point = point[part.start : len(point) - part.cut]
            assert holder.contains(point), f"{part} of {domain} in {holder}"


def test_a_block_inherits_its_factor():
    domain = parse_domain("N x sphere^n x [0,1]^2")
    found = [str(domain.holding(parse_term(p))) for p in ("x[0]", "x[1:-2]", "x[-2:]", "x[2:-2]")]
    assert found == ["N", "sphere^n", "[0,1]^2", "[-1,1]^n"]


def test_a_usual_part_of_a_product_narrows_one_factor():
    parts = list(map(str, usual_parts(parse_domain("sphere^3 x R"))))
    assert parts[:2] == ["sphere^3 x nonzero^1", "sphere^3 x [0,inf)"]
