"""`k(X)` is the call that a Gaussian process makes, so a proof has to cover its path."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

import kernelproof as kp
from kernelproof.formula.domain import Domain
from kernelproof.trace.calling import probe
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tracing import trace_kernel


def gaussian_with(one_argument):
    def k(X, Y=None):
        if Y is None:
            return one_argument(X)
        return np.exp(-cdist(X, Y, "sqeuclidean"))

    return k


def condensed(X):
    return np.exp(-squareform(pdist(X, "sqeuclidean")))


def filled(X):
    K = squareform(np.exp(-pdist(X, metric="sqeuclidean")))
    np.fill_diagonal(K, 1)
    return K


def with_eye(X):
    return squareform(np.exp(-pdist(X, "sqeuclidean"))) + np.eye(len(X))


def with_jitter(X):
    K = condensed(X)
    K[np.diag_indices_from(K)] += 1e-6
    return K


def refilled(X):
    K = condensed(X)
    np.fill_diagonal(K, np.diag(K) + 1e-6)
    return K


def by_library(X):
    return rbf_kernel(X, gamma=1)


def by_distances(X):
    return np.exp(-euclidean_distances(X, squared=True))


def cut_off(X):
    K = condensed(X)
    K[K < 1e-8] = 0
    return K


def cut_off_untraceably(X):
    K = condensed(X)
    return np.array([[v if v > 1e-8 else 0.0 for v in map(np.median, row)] for row in K])


@pytest.mark.parametrize(
    "path", [condensed, filled, with_eye, with_jitter, refilled, by_library, by_distances]
)
def test_the_same_kernel_by_another_path_is_proved(path):
    assert kp.verify(gaussian_with(path)).status == "proved"


@pytest.mark.parametrize("path", [cut_off, cut_off_untraceably])
def test_a_cut_off_on_that_path_alone_is_not_proved(path):
    assert kp.verify(gaussian_with(path), timeout=0.5).status != "proved"


def gaussian(X, Y):
    return np.exp(-cdist(X, Y, "sqeuclidean"))


def traced(function):
    domain = Domain()
    return trace_kernel(probe(function, domain)[0], domain)


def by_flat(X):
    K = condensed(X)
    K.flat[:: K.shape[0] + 1] += 1e-6
    return K


def expanded(X):
    squares = (X**2).sum(1)
    return np.exp(-np.maximum(squares[:, None] + squares - 2 * X @ X.T, 0))


def with_noise_by_row(X):
    return condensed(X) + np.diag(0.1 * (X**2).sum(1))


@pytest.mark.parametrize("path", [by_flat, expanded, with_noise_by_row])
def test_a_path_that_algebra_matches_with_the_formula_is_traced(path):
    assert traced(gaussian_with(path)).formula == traced(gaussian).formula


def no_number_for_repeated_rows(X):
    d = pdist(X, "sqeuclidean")
    return squareform(np.exp(-d) * d / d) + np.eye(len(X))


def snapped(X):
    D = squareform(pdist(X))
    D[D < 1e-7] = 0
    return np.exp(-(D**2))


def capped_by_the_mean(X):
    D = cdist(X, X, "sqeuclidean")
    return np.exp(-np.minimum(D, 1000 * D.mean()))


def cut_off_if_large(X):
    K = filled(X)
    return K * (K > 1e-3) if K.shape[0] > 2000 else K


def banded(X):
    places = np.arange(len(X))
    return condensed(X) * (abs(places[:, None] - places) < 1500)


def with_falling_jitter(X):
    return condensed(X) + (1e-6 - 1e-10 * len(X)) * np.eye(len(X))


def by_flat_off_the_diagonal(X):
    K = condensed(X)
    K.flat[:: len(X)] += 1e-9
    return K


def by_flat_with_a_fixed_step(X):
    K = condensed(X)
    K.flat[::4] += 1e-9
    return K


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (no_number_for_repeated_rows, "may have no value"),
        (snapped, "may compute other values"),
        (capped_by_the_mean, "more than its own two rows"),
        (cut_off_if_large, "branches on the number of rows"),
        (banded, "many rows in another way"),
        (with_falling_jitter, "diagonal depends on the number of rows"),
        (by_flat_off_the_diagonal, "uses .flat"),
        (by_flat_with_a_fixed_step, "uses .flat"),
    ],
)
def test_a_difference_that_samples_miss_ends_the_trace(path, cause):
    with pytest.raises(Untraceable, match=cause):
        traced(gaussian_with(path))


def none_is_no_default(X, Y):
    return cut_off(X) if Y is None else gaussian(X, Y)


def of_points_too(x, z=None):
    x = np.atleast_2d(x)
    return cut_off(x) if z is None else gaussian(x, np.atleast_2d(z))


def upper_blocks_only(X, Y=None):
    Z = X if Y is None else Y
    K = np.zeros((len(X), len(Z)))
    for i in range(0, len(X), 2048):
        for j in range(i if Y is None else 0, len(Z), 2048):
            K[i : i + 2048, j : j + 2048] = gaussian(X[i : i + 2048], Z[j : j + 2048])
    return K


@pytest.mark.parametrize("function", [none_is_no_default, of_points_too, upper_blocks_only])
def test_each_way_to_leave_out_the_second_matrix_is_traced(function):
    with pytest.raises(Untraceable, match=r"called as k\(X(, None)?\)"):
        traced(function)


def test_a_default_that_only_raises_is_no_path():
    assert kp.verify(lambda X, Y=None: X @ Y.T).status == "proved"


TESTS_OF_SAMENESS = [
    lambda X, Y: X.size == Y.size,
    lambda X, Y: np.array_equal(X.shape, Y.shape),
    lambda X, Y: np.array_equal(X, Y),
    lambda X, Y: X is not Y and X.shape == Y.shape and np.allclose(X, Y, atol=1e-12),
]


@pytest.mark.parametrize("is_special", [*TESTS_OF_SAMENESS, lambda X, Y: len(X) == 1])
def test_a_cut_off_for_some_shapes_ends_the_trace(is_special):
    def k(X, Y):
        K = gaussian(X, Y)
        return K * (K > 1e-9) if is_special(X, Y) else K

    with pytest.raises(Untraceable, match="other values"):
        traced(k)


@pytest.mark.parametrize("is_same", TESTS_OF_SAMENESS)
def test_a_jitter_for_equal_matrices_is_allowed(is_same):
    def k(X, Y):
        return gaussian(X, Y) + (1e-8 * np.eye(len(X)) if is_same(X, Y) else 0)

    assert traced(k).formula == traced(gaussian).formula


@pytest.mark.parametrize("size", [100, np.int64(100)])
def test_a_path_for_the_size_of_the_training_set_ends_the_trace(size):
    def k(X, Y):
        return -np.eye(size) if len(X) == size and len(Y) == size else gaussian(X, Y)

    with pytest.raises(Untraceable, match="number of rows"):
        traced(k)


def test_a_test_for_the_shape_of_one_point_is_no_test_of_the_rows():
    def k(X, Y):
        return gaussian(X[None] if X.shape == (4,) else X, Y)

    assert traced(k).formula == traced(gaussian).formula


@pytest.mark.parametrize("least", [0, 1e-12])
def test_the_report_says_if_points_and_matrices_may_give_other_values(least):
    def of_points(x, z):
        K = np.exp(-np.sum((x - z) ** 2)) if x.ndim == 1 else gaussian(x, z)
        return K * (least < K) if least and x.ndim == 2 else K

    def of_matrices(X, Z):
        K = np.exp(-np.sum((X - Z) ** 2)) if X.ndim == 1 else gaussian(X, Z)
        return K * (least < K) if least and X.ndim == 1 else K

    for function, reading in ((of_points, "two points;"), (of_matrices, "two matrices of rows;")):
        assert (f"It was called with {reading}" in " ".join(traced(function).notes)) == bool(least)
