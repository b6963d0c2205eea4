import functools
import logging
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest
import scipy.special
from numpy.linalg import norm
from scipy.spatial import distance
from sklearn.metrics import pairwise
from sklearn.utils.extmath import safe_sparse_dot

from kernelproof.formula.domain import parse_domain
from kernelproof.formula.printing import to_text
from kernelproof.formula.reading import read_formula
from kernelproof.numeric.floats import gram_floats
from kernelproof.trace.calling import probe
from kernelproof.trace.refusal import NeedsDimension, Untraceable
from kernelproof.trace.tracing import trace_kernel

A = np.array([[2.0, 1, 0], [1, 2, 0], [0, 0, 0.5]])
WEIGHTS = np.array([1, 2, 0.5])
LOG = logging.getLogger(__name__)
SETTINGS = {"gamma": 0.25, "degree": 3}


def formula_of(function, domain="R^n"):
    domain = parse_domain(domain)
    return trace_kernel(probe(function, domain)[0], domain).formula


def careful(x, z, sigma=0.1):
    import numpy

    x, z = numpy.asarray(x, dtype=float).ravel(), np.array(z, float).flatten()
    if x.shape != z.shape or len(x) == 0 or sigma <= 0:
        raise ValueError("bad arguments")
    with np.errstate(all="ignore"):
        return float(np.exp(-(x - z).T @ (x - z) / (2 * sigma**2)))


def expanded(X, Y, gamma=None):
    gamma = 1.0 / X.shape[1] if gamma is None else gamma
    table = np.sum(X**2, axis=1).reshape(-1, 1) + np.sum(Y**2, 1) - 2 * X.dot(Y.T)
    table *= -gamma
    return np.exp(table, out=table)


def row_by_row(X, Z):
    table = np.zeros((X.shape[0], len(Z)))
    for i, x in enumerate(X):
        for j, z in enumerate(Z):
            table[i, j] = np.minimum(x, z).sum()
    return table


def masked(X, Z):
    r = distance.cdist(X, Z)
    table = (1 - r) ** 2
    table[r > 1] = 0
    return table


def looping(x, z):
    total = 0
    for i in range(len(x)):
        total += (x[i] - z[i]) ** 2
    return math.exp(-total)


@dataclass
class Laplace:
    scale: float

    @property
    def rate(self):
        return 1 / self.scale

    def gap(self, x, z):
        return np.abs(x - z).sum()

    def __call__(self, x, z):
        return np.exp(-self.rate * self.gap(x, z))


class Doubled(Laplace):
    def __call__(self, x, z):
        if hasattr(x, "shape"):
            LOG.debug(f"at {x}")
        return getattr(self, "factor", 2) * super().__call__(x, z)


@pytest.mark.parametrize(
    ("function", "domain", "text"),
    [
        (lambda x, z: np.exp(-np.sum((x - z) ** 2)), "R^n", "exp(-sum((x - z)^2))"),
        (lambda x, z: (x @ z / len(x) + 1) ** 3, "R^n", "(dot(x, z)/n + 1)^3"),
        (lambda x, z: np.mean(np.minimum(x, z)), "R^n", "sum(min(x, z))/n"),
        (lambda x, z: np.prod(1 + x * z), "R^n", "prod(1 + x*z)"),
        (lambda x, z: np.clip(1 - norm(x - z), 0, np.inf), "R^n", "max(1 - norm(x - z), 0)"),
        (lambda x, z: norm(x[:2] - z[:2], np.inf) * x[2], "R^n", "norm(x[0:2] - z[0:2], inf)*x[2]"),
        (lambda x, z: np.sum(np.ones_like(x)) + x @ z, "R^n", "n + dot(x, z)"),
        (lambda x, z: x @ A[:2, :2] @ z, "R^2", "dot([[2, 1], [1, 2]]@x, z)"),
        (lambda x, z: np.cos(2 * np.pi * (x - z)) * np.e, "R", "cos(2*pi*(x - z))*e"),
        (lambda x, z: 0.1 * np.sinc(x - z), "R", "0.1*sinc(pi*(x - z))"),
        (lambda x, z: math.sqrt(3) * min(x, z), "R", "sqrt(3)*min(x, z)"),
        (lambda x, z: np.where(x == z, 2, x), "R", "where(x == z, 2, x)"),
        (lambda x, z: math.gcd(x, z), "N", "gcd(x, z)"),
        (careful, "R^n", "exp(-dot(x - z, x - z)/0.02)"),
        (Laplace(0.3), "R^n", "exp(-10/3*sum(abs(x - z)))"),
        (Doubled(0.5), "R^n", "2*exp(-2*sum(abs(x - z)))"),
        (row_by_row, "R^n", "sum(min(x, z))"),
        (masked, "R^n", "where(norm(x - z) > 1, 0, (1 - norm(x - z))^2)"),
        (lambda x, z: (x * z)[:-1].mean() * x[-1], "R^n", "dot(x[:-1], z[:-1])/(n - 1)*x[-1]"),
        (lambda x, z: np.diff(x) @ z[1:], "R^n", "dot(x[1:] - x[:-1], z[1:])"),
        (np.dot, "R^n", "dot(x, z)"),
    ],
)
def test_a_trace_reads_as_the_function_was_written(function, domain, text):
    assert to_text(formula_of(function, domain)) == text


OF_POINTS = [
    looping,
    lambda x, z: (SETTINGS["gamma"] * np.inner(x, z) + 1) ** SETTINGS["degree"],
    lambda x, z: np.einsum("i,ij,j", x, A, z) + A.dot(x).dot(z),
    lambda x, z: (x - z) @ np.linalg.solve(A, x - z),
    lambda x, z: np.average(x * z, weights=WEIGHTS) + np.std(x - z) + np.var(x, ddof=1),
    lambda x, z: np.cov(x, z)[0, 1] + np.corrcoef(x, z)[0, 1],
    lambda x, z: np.concatenate([x, x**2]) @ np.append(z, z[::-1]),
    lambda x, z: np.trace(np.outer(x, z) @ A) + np.cumsum(x) @ z + np.diff(x) @ z[1:],
    lambda x, z: x[-1] * z[[0, 2]].max() + max(x) * min(z) + np.stack([x, z], 1)[1, 0],
    lambda x, z: np.sum((x > 0) + (z > 0)) + np.sum((x > 0) ^ ~(z > 0)) + np.any(x > z),
    lambda x, z: np.sum(x // 0.7 + z % -0.3 + np.ceil(x) + np.cbrt(z)) + int(x[0]),
    lambda x, z: np.sum(np.logaddexp(x, z) + np.arcsinh(x) + np.log2(np.hypot(x, z))),
    lambda x, z: np.sum(scipy.special.expit(x) * scipy.special.erfc(z) + scipy.special.j0(x)),
    lambda x, z: np.round(2 * x) @ np.arctan2(x, z) + round(z[0]) + math.atan2(z[1], 0),
    lambda x, z: np.sum(scipy.special.rel_entr(x**2, z**2) + scipy.special.entr(abs(x))),
    lambda x, z: math.dist(x, z) + math.prod(x) + math.log(2 + abs(z[0]), 3),
    lambda x, z: norm(x, 1) + norm(z, 3) + norm(x - z, -np.inf) + np.count_nonzero(x),
    lambda x, z: distance.mahalanobis(x, z, A) + distance.seuclidean(x, z, WEIGHTS),
    functools.partial(distance.minkowski, p=1.5, w=WEIGHTS),
    *(
        getattr(distance, name)
        for name in [
            *("euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine"),
            *("correlation", "hamming", "braycurtis", "canberra"),
        ]
    ),
]
OF_MATRICES = [
    expanded,
    lambda X, Z: np.exp(-((X[:, None, :] - Z[None]) ** 2).sum(-1)),
    lambda X, Z: distance.cdist(X / WEIGHTS, Z / WEIGHTS, "minkowski", p=3),
    lambda X, Z: distance.cdist(X, Z, "mahalanobis", VI=A),
    lambda X, Z: np.subtract.outer(X[:, 0], Z[:, 1]) * pairwise.euclidean_distances(X, Z),
    lambda X, Z: pairwise.pairwise_distances(*pairwise.check_pairwise_arrays(X, Z), "l1"),
    lambda X, Z: pairwise.normalize(X) @ pairwise.normalize(Z, "l1").T,
    lambda X, Z: np.vectorize(lambda r: 1 - r if r < 2 else 0.0)(distance.cdist(X, Z)),
    lambda X, Z: safe_sparse_dot(X, Z.T, dense_output=True),
    pairwise.rbf_kernel,
    pairwise.laplacian_kernel,
    pairwise.sigmoid_kernel,
    pairwise.cosine_similarity,
    functools.partial(pairwise.pairwise_kernels, metric="poly", degree=2),
]


@pytest.mark.parametrize("function", [*OF_POINTS, *OF_MATRICES])
def test_the_printed_trace_has_the_values_of_the_function(function):
    X, Z = np.random.default_rng(1).normal(size=(2, 5, 3))
    of_matrices = function in OF_MATRICES
    expected = function(X, Z) if of_matrices else [[function(x, z) for z in Z] for x in X]
    formula = read_formula(to_text(formula_of(function, "R^3")), parse_domain("R^3")).formula
    np.testing.assert_allclose(gram_floats(formula, X, Z), expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    "function",
    [lambda x, z: x[len(x) // 2] * z[0], lambda x, z: x @ z if len(x) < 1000 else -1.0],
)
def test_a_function_that_counts_coordinates_has_no_formula_for_every_dimension(function):
    with pytest.raises(NeedsDimension):
        formula_of(function)


def counting_in_a_closure():
    calls = 0

    def kernel(x, z):
        nonlocal calls
        calls += 1
        return x @ z if calls < 10**9 else -1.0

    return kernel


def counting_in_a_list(x, z, calls=[0]):  # noqa: B006
    calls[0] += 1
    return x @ z


class CountingInAnAttribute:
    calls = 0

    def __call__(self, x, z):
        self.calls += 1
        return x @ z


def changing_a_slice(x, z):
    head = x[:2]
    head[head > 1e6] = 0
    return x @ z


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x, z: x[x < 1e6] @ z[z < 1e6], "selects entries"),
        (lambda x, z: np.sort(x) @ np.sort(z), "calls sort"),
        (lambda x, z: x @ z if RNG.random() > 1e-12 else -1.0, "may keep state"),
        (lambda x, z: x @ z + (x is z), "values differ"),
        (lambda x, z: x @ z if type(x) is np.ndarray else -1.0, "calls type"),
        (lambda x, z: x.astype(np.float32) @ z, "float32"),
        (lambda X, Z: X @ Z.T - X[:, 0].mean(), "more than its own two rows"),
        (counting_in_a_closure(), "keeps state"),
        (lambda x, z: np.vectorize(lambda t: max(t, 0))(x) @ z, "type of the first"),
        (counting_in_a_list, "keeps state"),
        (CountingInAnAttribute(), "keeps state"),
        (changing_a_slice, "changes its arguments"),
    ],
)
def test_a_function_that_one_run_does_not_show_in_full_is_refused(function, cause):
    with pytest.raises(Untraceable, match=cause):
        formula_of(function, "R^3")


def test_tracing_from_threads_leaves_modules_and_the_function_as_they_were():
    def function(x, z):
        return math.exp(-distance.euclidean(x, z)) * np.sqrt(2)

    def state():
        return (
            math.exp,
            np.sqrt,
            distance.euclidean,
            function.__globals__["np"],
            function(A[0], A[1]),
        )

    before = state()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: (to_text(formula_of(function)), state()), range(16)))
    assert set(results) == {("exp(-norm(x - z))*sqrt(2)", before)}
