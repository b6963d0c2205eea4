from functools import partial

import numpy as np
import pytest
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV

import kernelproof as kp

X = np.random.default_rng(0).uniform(0.1, 2, (30, 2))
Y = X[:, 0] > X[:, 1]
KINDS = kp.SVC, kp.SVR, kp.KernelRidge, kp.NystromFeatures, kp.RandomFourierFeatures


def gaussian(x, z, gamma):
    return np.exp(-gamma * np.sum((x - z) ** 2))


def gram_of(model):
    return kp.Kernel.from_proof(model.fit(X, Y).verdict_.proof).gram(X)


@pytest.mark.parametrize("kind", KINDS)
def test_gamma_reaches_a_catalog_name_in_every_estimator(kind):
    assert gram_of(kind(kernel="laplacian", gamma=5)) == pytest.approx(kp.Laplacian(5).gram(X))


@pytest.mark.parametrize("kernel", [rbf_kernel, gaussian, "exp(-gamma*norm(x-z)^2)", kp.RBF()])
@pytest.mark.parametrize(("gamma", "value"), [(5, 5), ("auto", 0.5)])
def test_gamma_reaches_any_kernel_with_a_parameter_of_that_name(kernel, gamma, value):
    assert gram_of(kp.SVC(kernel=kernel, gamma=gamma)) == pytest.approx(rbf_kernel(X, gamma=value))


@pytest.mark.parametrize("degree", [2, 3])
@pytest.mark.parametrize("kernel", ["(dot(x,z)/2 + coef0)^degree", polynomial_kernel])
def test_degree_and_coef0_reach_the_kernel_even_at_their_defaults(kernel, degree):
    model = kp.KernelRidge(kernel=kernel, degree=degree)
    assert gram_of(model) == pytest.approx(polynomial_kernel(X, degree=degree))


def test_an_argument_left_at_its_default_yields_to_the_kernels_own():
    assert gram_of(kp.SVC(kernel="laplacian")) == pytest.approx(kp.Laplacian(1).gram(X))


@pytest.mark.parametrize("kind", [*KINDS, kp.ExactFeatures])
@pytest.mark.parametrize("argument", [{"gamma": 5}, {"degree": 5}, {"coef0": 5}])
@pytest.mark.parametrize("kernel", ["dot(x,z)", "matern32", kp.Linear(), gp.RBF(), np.dot])
def test_an_argument_that_the_kernel_lacks_is_refused(kind, argument, kernel):
    with pytest.raises(kp.InputError, match=f"{next(iter(argument))} is not a parameter of the"):
        kind(kernel=kernel, **argument).fit(X, Y)


@pytest.mark.parametrize(
    "options",
    [
        {"kernel": "laplacian(gamma=2)", "gamma": 5},
        {"kernel": "laplacian", "assume": "gamma = 2", "gamma": 5},
        {"kernel": rbf_kernel, "kernel_params": {"gamma": 2}, "gamma": 5},
        {"kernel": partial(rbf_kernel, gamma=2), "gamma": 5},
        {"kernel": kp.RBF(gamma=2), "gamma": 5},
        {"kernel": polynomial_kernel, "coef0": 2},  # 0 could not be told from the default, 1
    ],
)
def test_a_parameter_with_two_values_is_refused(options):
    with pytest.raises(kp.InputError, match="clash"):
        kp.SVC(**options).fit(X, Y)


def test_scikit_learns_own_names_ignore_what_they_ignore_there():
    assert kp.SVC(kernel="linear", gamma=5, degree=9).fit(X, Y).verdict_.formula == "dot(x,z)"


def test_other_arguments_that_could_have_no_effect_are_refused():
    with pytest.raises(kp.InputError, match="no domain"):
        kp.SVC(kernel="precomputed", domain="R^n").fit(X @ X.T, Y)
    with pytest.raises(kp.InputError, match=r"g is not a parameter .* are gamma"):
        kp.SVC(kernel="laplacian", assume="g = 5").fit(X, Y)
    with pytest.raises(kp.InputError, match="takes no order"):
        kp.ExactFeatures("dot(x,z)^2", order=1).fit(X)
    with pytest.raises(kp.InputError, match="its parameters are gamma"):
        kp.SVC(kernel=rbf_kernel).set_params(kernel__g=1).fit(X, Y)
    with pytest.raises(kp.InputError, match="its parameters are length_scale"):
        kp.SVC(kernel=gp.RBF()).set_params(kernel__scale=1)


@pytest.mark.parametrize(
    ("kernel", "name"),
    [(gp.RBF(), "kernel__length_scale"), (2.0 * gp.RBF(), "kernel__k2__length_scale")],
)
def test_a_grid_varies_the_parameters_of_a_gaussian_process_kernel(kernel, name):
    before = repr(kernel)
    search = GridSearchCV(kp.KernelRidge(kernel=kernel), {name: [0.1, 3]}, cv=2).fit(X, X[:, 0])
    assert search.best_params_ == {name: 3}
    assert search.best_estimator_.get_params()[name] == 3
    assert repr(kernel) == before


def test_a_saved_model_of_a_function_with_gamma_fits_again(tmp_path):
    model = kp.SVC(kernel=rbf_kernel, gamma=5).fit(X, Y)
    kp.save(model, tmp_path / "m")
    assert kp.load(tmp_path / "m").fit(X, Y).dual_coef_ == pytest.approx(model.dual_coef_)
