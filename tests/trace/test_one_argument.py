"""`k(X)` is the call that a Gaussian process makes, so a proof has to cover its path."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

import kernelproof as kp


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
