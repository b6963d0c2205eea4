import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from kernelproof.tiles import products

ROWS = np.random.default_rng(0).normal(size=(30, 40)).clip(min=0)
ROWS[1], ROWS[2], ROWS[3] = ROWS[0], ROWS[0] * (1 + 1e-9), 0


@pytest.mark.parametrize("left", [np.asarray, csr_array])
@pytest.mark.parametrize("right", [np.asarray, csr_array])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1, 1e7), (1e150, 1e155)])
def test_distances_keep_their_digits_between_close_rows(left, right, scale, shift):
    rows = ROWS * scale + shift
    for function, metric in (
        (products.squared_distances, "sqeuclidean"),
        (products.manhattan_distances, "cityblock"),
    ):
        with np.errstate(all="ignore"):
            found = function(left(rows[:20]), right(rows))
        np.testing.assert_allclose(found, cdist(rows[:20], rows, metric), rtol=1e-10)


def test_sparse_rows_of_zeros_are_no_distance_apart():
    zeros = csr_array((2, 50))
    assert not products.manhattan_distances(zeros, zeros).any()
    assert not products.distances(zeros, zeros).any()
