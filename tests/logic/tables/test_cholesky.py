from fractions import Fraction

import numpy as np
import pytest

from kernelproof.logic.matrices import Squares, decompose
from kernelproof.logic.tables.cholesky import proves_definite


def is_definite(matrix, jitter=0.0):
    rows = [list(map(Fraction, row)) for row in matrix.tolist()]
    for i, row in enumerate(rows):
        row[i] += Fraction(jitter)
    outcome = decompose(rows)
    return isinstance(outcome, Squares) and len(outcome.weights) == len(rows)


@pytest.mark.parametrize("scale", [1.0, 1e-310, 1e280])
def test_the_certificate_never_accepts_what_exact_arithmetic_rejects(scale):
    rng = np.random.default_rng(0)
    accepted = 0
    for size in rng.integers(2, 8, 250):
        factor = rng.normal(size=(size, size - 1))
        matrix = factor @ factor.T + rng.normal() * 10 ** rng.uniform(-17, -11) * np.eye(size)
        matrix = (matrix + matrix.T) * scale
        jitter = rng.choice([0, scale * 10 ** rng.uniform(-17, -12)])
        if proves_definite(matrix, jitter):
            accepted += 1
            assert is_definite(matrix, jitter)
    assert accepted > 10


def test_a_plain_factorisation_passes_matrices_that_the_certificate_refuses():
    rng = np.random.default_rng(1)
    fooled = 0
    for _ in range(100):
        factor = rng.normal(size=(4, 3))
        matrix = factor @ factor.T
        try:
            np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            continue
        fooled += not is_definite(matrix)
        assert not proves_definite(matrix)
    assert fooled


def test_items_of_very_different_sizes_are_certified():
    scales = np.array([1e100, 1, 1e-100])
    assert proves_definite((np.eye(3) + 0.5) * np.outer(scales, scales))


def test_an_overflow_is_not_a_success():
    matrix = np.array([[1e-300, 0, 1e280], [0, 1e-300, -1e280], [1e280, -1e280, 1e-300]])
    assert not proves_definite(matrix)


def test_rounding_in_the_entries_counts_against_the_matrix():
    assert proves_definite(np.eye(2), magnitudes=np.eye(2))
    assert not proves_definite(np.eye(2), magnitudes=np.full((2, 2), 1e16))
