"""A verdict holds for each way in which the function can be called."""

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RBF

import kernelproof as kp
from kernelproof.formula.domain import parse_domain
from kernelproof.kernels.functions import read_function
from kernelproof.trace.refusal import Untraceable


def gaussian(X, Y):
    return np.exp(-((X[:, None] - Y[None]) ** 2).sum(-1))


def sparse_alone(X, Y=None):
    if Y is not None:
        return gaussian(X, Y)
    K = gaussian(X, X)
    K[K < 1e-9] = 0
    return K


def sparse_with_itself(X, Y):
    K = gaussian(X, Y)
    return np.where(K < 1e-9, 0, K) if Y is X else K


def symmetric_with_a_nugget(X, Y=None):
    if Y is not None:
        return gaussian(X, Y)
    K = gaussian(X, X)
    return (K + K.T) / 2 + 1e-8 * np.eye(len(X))


class Lowered(RBF):
    def __call__(self, X, Y=None, eval_gradient=False):
        K = super().__call__(X, Y)
        return K - 1e-9 * np.eye(len(X)) if Y is None else K


@pytest.mark.parametrize(
    "function",
    [sparse_alone, sparse_with_itself, Lowered(), lambda x, z: x @ z - (1e-14 if x is z else 0)],
)
def test_a_small_change_on_the_path_for_one_argument_ends_the_trace(function):
    with pytest.raises(Untraceable, match=r"as k\("):
        read_function(function, parse_domain("R^n"))


def test_a_limit_on_the_index_of_a_row_ends_the_trace():
    def first_rows(X, Z):
        return np.array([Z @ x * (i < 10**6) for i, x in enumerate(X)])

    with pytest.raises(Untraceable, match="number of rows"):
        read_function(first_rows, parse_domain("R^n"))


def test_another_route_to_the_same_values_keeps_the_proof():
    assert kp.verify(symmetric_with_a_nugget, timeout=60).status == "proved"


def test_arguments_in_capitals_are_matrices():
    def centred(X, Z):
        return (X - X.mean(0)) @ Z.T

    assert not kp.verify(centred, timeout=1).origin.traced

    def lowered(X, Y=None):
        return X @ X.T - 1e-11 if Y is None else X @ Y.T

    assert not kp.verify(lowered, timeout=1).origin.traced
    assert kp.verify(lambda X, Z: X @ Z.T).status == "proved"


def test_a_slice_that_python_cuts_short_is_verified_in_that_dimension_too():
    verdict = kp.verify(lambda x, z: x[:2] @ z[:2] * (len(x[:2]) - 1.5), "R^n", timeout=60)
    assert (verdict.status, str(verdict.domain)) == ("refuted", "R")
    assert kp.verify(lambda x, z: x[:2] @ z[:2], "R^n", timeout=60).status == "proved"


@pytest.mark.parametrize("is_same", [np.array_equal, lambda X, Y: X.shape == Y.shape])
def test_the_path_for_equal_matrices_is_traced_too(is_same):
    def sparse(X, Y):
        K = gaussian(X, Y)
        return np.where(K < 1e-9, 0, K) if is_same(X, Y) else K

    with pytest.raises(Untraceable, match=r"other values when it is called as k\(X, X\)"):
        read_function(sparse, parse_domain("R^2"))
