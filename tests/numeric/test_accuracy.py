"""Points that nearly coincide, where a formula's typed form loses half its digits."""

import numpy as np
import pytest

import kernelproof as kp
from kernelproof.formula.claim import read_claim
from kernelproof.numeric.accuracy import accurate
from kernelproof.numeric.floats import gram_floats
from kernelproof.tiles.gram import CompiledGram, formula_gram
from kernelproof.tiles.workers import Workers

DISTANCES = [
    ("acos(dot(x,z))", "sphere^3"),
    ("acos(x[0]*z[0] + x[1]*z[1] + x[2]*z[2])", "sphere^3"),
    ("acos(max(-1, min(dot(x,z), 1)))", "sphere^n"),
    ("pi/2 - asin(sum(x*z))", "sphere^n"),
    ("sqrt(2 - 2*dot(x,z))", "sphere^n"),
    ("sqrt(1 - dot(x,z)^2)", "sphere^n"),
    ("acos(dot(x,z)/sqrt(dot(x,x)*dot(z,z)))", "nonzero^n"),
    ("sqrt(1 - dot(x,z)/(norm(x)*norm(z)))", "nonzero^n"),
    ("acos(sum(sqrt(x*z)))", "simplex^n"),
    ("sqrt(dot(x,x) + dot(z,z) - 2*dot(x,z))", "R^n"),
    ("acos(cos(x[0] - z[0]))", "R^3"),
    ("sqrt(1 - cos(x[0] - z[0]))", "R^3"),
    ("acos(sin(x[0])*sin(z[0]) + cos(x[0])*cos(z[0])*cos(x[1] - z[1]))", "R^3"),
    ("acosh(1 + 2*norm(x - z)^2/((1 - dot(x,x))*(1 - dot(z,z))))", "ball^n"),
    ("sqrt(1 - exp(-norm(x - z)^2))", "R^n"),
    ("log(1 + norm(x - z)^2)^0.5", "R^n"),
]


def points(domain, spread, count=60):
    rows = np.array([0.3, 0.5, 0.4]) + spread * np.random.default_rng(0).uniform(-1, 1, (count, 3))
    if domain.startswith(("sphere", "simplex")):
        rows /= np.linalg.norm(rows, 2 if domain.startswith("sphere") else 1, 1, keepdims=True)
    return rows


@pytest.mark.parametrize(("distance", "domain"), DISTANCES)
def test_a_gram_matrix_of_close_points_is_psd_within_rounding(distance, domain):
    claim = read_claim(f"exp(-({distance})/0.001)", domain)
    formula, rows = accurate(claim.formula, claim.domain), points(domain, 1e-8)
    tiles, every = formula_gram(formula, rows, rows, np.inf, Workers(1)), np.arange(len(rows))
    assert isinstance(tiles, CompiledGram)
    for gram in (gram_floats(formula, rows, rows, slack=np.inf), tiles.block(every, every)):
        np.testing.assert_allclose(gram.diagonal(), 1, atol=1e-12)
        assert np.linalg.eigvalsh(gram)[0] > -1e-11


@pytest.mark.parametrize(("distance", "domain"), DISTANCES)
def test_the_respelled_formula_has_the_same_values(distance, domain):
    claim, rows = read_claim(distance, domain), points(domain, 0.2)
    typed, respelled = (
        gram_floats(formula, rows[:30], rows[30:])
        for formula in (claim.formula, accurate(claim.formula, claim.domain))
    )
    np.testing.assert_allclose(respelled, typed, atol=1e-9)


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("acos(dot(x,z))", "ball^n"),
        ("1 - dot(x,z)", "R^n"),
        ("acos(where(norm(x)*norm(z) == 0, 0, dot(x,z)/(norm(x)*norm(z))))", "R^n"),
        ("exp(-norm(x - z)^2)", "R^n"),
    ],
)
def test_what_is_no_cosine_everywhere_is_left_alone(formula, domain):
    claim = read_claim(formula, domain)
    assert accurate(claim.formula, claim.domain) == claim.formula


def test_kernels_and_estimators_use_the_accurate_form():
    kernel, rows = kp.kernel("geodesic_exponential(l=0.001)"), points("sphere", 1e-8, 200)
    gram, labels = kernel.gram(rows), np.random.default_rng(1).normal(size=len(rows))
    assert np.linalg.eigvalsh(gram)[0] > -1e-11
    fitted = kp.KernelRidge(kernel=kernel, alpha=1e-4).fit(rows, labels).predict(rows)
    expected = gram @ np.linalg.solve(gram + 1e-4 * np.eye(len(rows)), labels)
    np.testing.assert_allclose(fitted, expected, atol=1e-3)


@pytest.mark.parametrize("formula", ["polylog(2, dot(x,z))", "hyp2f1(1, 1, 4, dot(x,z))"])
def test_rounding_does_not_push_a_series_past_its_last_point(formula):
    rows = points("sphere", 0.3)
    assert (np.sum(rows * rows, axis=1) > 1).any()
    assert np.linalg.eigvalsh(kp.kernel(formula, domain="sphere^3").gram(rows))[0] > -1e-11


@pytest.mark.parametrize(
    ("factor", "of_count"),
    [
        ("(-1)^(norm(x)^2)", lambda count: (-1) ** count),
        ("where(norm(x)^2 <= 2, 1, 0)", lambda count: 1.0 * (count <= 2)),
        ("floor(norm(x, 2)^4)", np.square),
    ],
)
def test_the_squared_norm_of_whole_numbers_is_whole_where_that_matters(factor, of_count):
    kernel = kp.kernel(f"{factor}*{factor.replace('x', 'z')}", domain="{0,1}^n")
    rows, labels = np.tri(4), np.arange(4.0)
    gram = np.outer(*[of_count(rows.sum(axis=1))] * 2)
    assert kernel.gram(rows).tolist() == gram.tolist()
    assert [[kernel(x, z) for z in rows] for x in rows] == gram.tolist()
    fitted = kp.KernelRidge(kernel=kernel).fit(rows, labels).predict(rows)
    np.testing.assert_allclose(fitted, gram @ np.linalg.solve(gram + np.eye(4), labels), atol=1e-9)
