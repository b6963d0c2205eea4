import pickle

import numpy as np
import pytest
import torch

import kernelproof as kp
from kernelproof.errors import InputError

ROWS = torch.tensor(np.random.default_rng(0).uniform(0.1, 2, (5, 2)))


@pytest.fixture(scope="module")
def original():
    return kp.kernel("s*exp(-(norm(x-z)/l)^a)", s=2, l=0.7, a=1.5)


@pytest.fixture(scope="module")
def pickled(original):
    return pickle.dumps(original.to_gpytorch())


@pytest.fixture
def k(pickled):
    return pickle.loads(pickled)


def test_values_are_the_kernels_own_for_matrices_diagonals_and_batches(k, original):
    expected = torch.tensor(original.gram(ROWS))
    torch.testing.assert_close(k(ROWS).to_dense(), expected)
    torch.testing.assert_close(k(ROWS, diag=True), expected.diag())
    torch.testing.assert_close(k(ROWS.float()).to_dense(), expected.float())
    batch = k(torch.stack([ROWS + 1, ROWS]), ROWS[:2]).to_dense()
    torch.testing.assert_close(batch[1], expected[:, :2])


def test_gradients_match_finite_differences_even_where_points_coincide(k):
    rows, others = ROWS.clone().requires_grad_(), (ROWS[:3] + 0.1).requires_grad_()

    def grams(rows, others, *parameters):
        return k(rows).to_dense(), k(rows, others).to_dense(), k(rows[:3], others, diag=True)

    assert torch.autograd.gradcheck(grams, (rows, others, *k.parameters()))


def test_no_raw_value_leaves_the_proved_range(k):
    for raw in torch.tensor([-1e4, 1e4]):
        k.initialize(raw_a=raw, raw_l=raw)
        assert 0 < k.a <= 2
        assert k.l > 0
        assert k(ROWS).to_dense().isfinite().all()
    with pytest.raises(InputError, match="a <= 2"):
        k.a = 2.5


def test_a_value_at_the_end_of_its_range_can_still_move(k):
    k.a = 2
    k(ROWS).to_dense().sum().backward()
    assert k.a.item() == pytest.approx(2, rel=1e-5)
    assert 0 < k.raw_a.grad.abs() < np.inf


def test_rows_outside_the_domain_are_refused():
    with pytest.raises(InputError, match="outside"):
        kp.Chi2().to_gpytorch()(-ROWS).to_dense()


def test_it_verifies_again(k):
    verdict = kp.verify(k, timeout=60)
    assert (verdict.status, verdict.trainable.status) == ("proved", "proved")


def test_a_parameter_that_may_be_any_number_has_no_constraint():
    k = kp.kernel("(x - c)*(z - c)", c=1).to_gpytorch()
    k.c = -2
    assert k(torch.ones(1, 1)).to_dense().item() == 9
