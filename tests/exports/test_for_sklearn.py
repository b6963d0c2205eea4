import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import WhiteKernel

import kernelproof as kp
from kernelproof.errors import InputError

ROWS = np.random.default_rng(0).uniform(0.1, 2, (12, 2))[[*range(12), 0]]  # one is repeated
STABLE = "s*exp(-(norm(x-z)/l)^a)"

KERNELS = {
    "length_scale": lambda: kp.Matern(nu=1.2, length_scale=0.8),
    "length_scale c": lambda: kp.Matern(2.5, 0.5) + 1,
    "scale length_scale_0 length_scale_1": lambda: 2 * kp.Matern(1.5, [1, 2]),
    "sigma c gamma": lambda: kp.RBF(sigma=2) + kp.Polynomial(2, c=0.5).normalized(),
    "gamma_1 gamma_2": lambda: kp.Laplacian(0.5).columns(1) * kp.Chi2(2),
    "alpha length_scale": lambda: kp.RationalQuadratic(2, 3).map_inputs("x^2").conformal("x1"),
    "period length_scale": lambda: kp.Periodic(3, 2) ** 2,
    "l_0 l_1": lambda: kp.kernel("exp(-norm((x-z)/l))", assume="l > 0", l=[1, 2]),
    "w": lambda: kp.kernel("sin(w*r)/(w*r)", "R^2", w=2),
    "": lambda: kp.Linear(),
}


@pytest.fixture(scope="module")
def stable():
    return kp.kernel(STABLE, s=1, l=1, a=1.5).to_sklearn()


@pytest.mark.parametrize("trained", KERNELS)
def test_values_are_the_kernels_own_and_gradients_match_finite_differences(trained):
    original = KERNELS[trained]()
    k = original.to_sklearn()
    assert [each.name for each in k.hyperparameters if not each.fixed] == trained.split()
    gram = k(ROWS)
    np.testing.assert_allclose(gram, original.gram(ROWS), atol=1e-12)
    np.testing.assert_allclose(k(ROWS[:3], ROWS), gram[:3], atol=1e-12)
    np.testing.assert_allclose(k.diag(ROWS), np.diag(gram), atol=1e-12)
    assert_gradient_is_right(k)


def test_the_gradient_in_an_exponent_is_finite_where_points_coincide(stable):
    assert_gradient_is_right(stable.clone_with_theta([1, -0.5, -0.5]))


def assert_gradient_is_right(k):
    gram, gradient = k(ROWS, eval_gradient=True)
    assert gradient.shape == (*gram.shape, len(k.theta))
    for place, step in enumerate(1e-6 * np.eye(len(k.theta))):
        above, below = (k.clone_with_theta(k.theta + side * step)(ROWS) for side in (1, -1))
        np.testing.assert_allclose(gradient[..., place], (above - below) / 2e-6, atol=1e-7)


def test_many_rows_give_the_same_symmetric_matrix(stable):
    rows = np.random.default_rng(1).normal(size=(400, 2))
    gram = stable(rows)
    assert (gram == gram.T).all()
    np.testing.assert_allclose(gram, kp.kernel(STABLE, s=1, l=1, a=1.5).gram(rows), atol=1e-12)


def test_the_exponent_cannot_pass_two(stable):
    assert np.exp(stable.bounds[2, 1]) == pytest.approx(2)
    assert stable.clone_with_theta([0, 0, 5]).a == 2
    with pytest.raises(InputError, match="a <= 2"):
        clone(stable).set_params(a=2.5)
    rows = np.linspace(0, 5, 20)[:, None]
    model = GaussianProcessRegressor(stable, alpha=1e-4)
    with pytest.warns(UserWarning, match="upper bound"):
        model.fit(rows, np.sin(rows[:, 0]))
    assert model.kernel_.a == pytest.approx(2)
    assert kp.verify(model.kernel_).status == "proved"


def test_coupled_parameters_share_a_box_whose_corners_are_valid():
    k = kp.kernel("a + b*(2*cos(x-z) - 1)", "R", a=3, b=1).to_sklearn()
    (least_a, _), (_, most_b) = np.exp(k.bounds)
    assert 1 < most_b <= least_a * (1 + 1e-12) < 3


def test_a_whole_number_is_fixed_and_an_assumption_is_kept():
    k = kp.kernel("(x*z + c)^d", assume=["d in N", "1 <= c <= 3"], c=2, d=2).to_sklearn()
    np.testing.assert_allclose(np.exp(k.bounds), [[1, 3]])
    with pytest.raises(InputError, match="d is fixed"):
        k.set_params(d=2.5)


def test_a_shift_may_change_its_sign():
    k = kp.kernel("(x - c)*(z - c)", c=1).to_sklearn()
    assert k.clone_with_theta([-2])([[1]]).item() == 9


def test_rows_outside_the_domain_are_refused_and_it_verifies_on_that_domain():
    k = kp.kernel("s*min(x, z)", "[0,inf)", s=2).to_sklearn()
    with pytest.raises(InputError, match="row 1 of X is outside"):
        k([[1], [-1]])
    assert kp.verify(k).status == "proved"


def test_it_pickles_clones_and_verifies_again(stable):
    changed = stable.clone_with_theta([1, -1, 0])
    for copy in (clone(changed), pickle.loads(pickle.dumps(changed))):
        assert copy == changed != stable
        np.testing.assert_array_equal(copy(ROWS), changed(ROWS))
    for k in (stable, stable + WhiteKernel()):
        verdict = kp.verify(k, timeout=60)
        assert (verdict.status, verdict.trainable.status) == ("proved", "proved")


def test_a_kernel_with_a_python_map_is_exported_with_fixed_values():
    original = kp.RBF().map_inputs(lambda x: np.sort(x))
    k = original.to_sklearn()
    assert k.n_dims == 0
    np.testing.assert_allclose(k(ROWS), original.gram(ROWS))
