import copy
import math
import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.base import clone
from sklearn.decomposition import KernelPCA
from sklearn.kernel_ridge import KernelRidge

import kernelproof as kp

ROWS = np.random.default_rng(0).normal(size=(12, 3)).clip(0)
LABELS = np.arange(12) % 2
LAPLACE = "exp(-g*norm(x-z,1))"


def shifted(c):
    return kp.kernel(lambda x, z, c, times: times * (x @ z + c), c=c, times=2)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda v: kp.kernel(LAPLACE, g=v), "g"),
        (lambda v: kp.kernel(LAPLACE, "R^3", iter(["g > 0"]), g=v), "g"),
        (lambda v: kp.kernel("rbf", gamma=v), "gamma"),
        (lambda v: kp.kernel(f"rbf(gamma={v})"), "gamma"),
        (lambda v: kp.kernel("rbf(gamma=pi*t)", t=v), "t"),
        (shifted, "c"),
        (lambda v: kp.RBF(gamma=v), "gamma"),
        (lambda v: kp.RBF(sigma=v), "sigma"),
        (lambda v: kp.Polynomial(degree=v), "degree"),
        (lambda v: kp.Matern(nu=v), "nu"),
        (lambda v: kp.Periodic(period=v), "period"),
        (lambda v: v * kp.Linear(), "scale"),
        (lambda v: kp.Linear() + v, "c"),
        (lambda v: kp.Linear() ** v, "exponent"),
        (lambda v: kp.exp(kp.Bilinear(np.eye(3)) * kp.Chi2(v)).normalized(), "gamma"),
        (lambda v: kp.RBF(v).map_inputs("tanh(x)").columns([0, 2]).conformal("x1"), "gamma"),
        (lambda v: (kp.RBF(5) + kp.Laplacian(v)).on("[0,inf)^3"), "gamma_2"),
        (lambda v: kp.FeatureKernel(["x1", 2]) + kp.kernel(LAPLACE, g=v), "g"),
    ],
)
def test_a_changed_kernel_is_the_one_that_would_be_built_with_the_new_value(make, name):
    first = pickle.loads(pickle.dumps(make(2)))
    assert first.parameters[name] == 2
    changed = first.with_parameters(**{name: 3})
    assert changed.parameters == first.parameters | {name: 3}
    np.testing.assert_allclose(changed.gram(ROWS), make(3).gram(ROWS))
    assert kp.check(kp.verify(changed)).claim == changed.claim != first.claim
    assert changed.with_parameters(**{name: 2}).parameters == first.parameters


def test_defaults_are_parameters_too():
    assert kp.RBF().with_parameters(gamma=2) == kp.RBF(gamma=2)
    assert kp.kernel("matern", nu=2).parameters == {"l": 1, "nu": 2}
    assert kp.Matern().with_parameters(nu=math.inf) == kp.Matern(nu=math.inf)
    assert kp.Linear().parameters == {}


def test_repeated_names_are_numbered_around_those_that_are_taken():
    kernel = kp.kernel("g*g_1*dot(x,z)", g=1, g_1=2) + kp.kernel(LAPLACE, g=3)
    assert kernel.parameters == {"g_2": 1, "g_1": 2, "g_3": 3}


@pytest.mark.parametrize(
    ("make", "values", "error", "cause"),
    [
        (kp.RBF, {"gama": 1}, kp.InputError, "parameters are gamma; did you mean gamma"),
        (kp.Linear, {"c": 1}, kp.InputError, "it has none"),
        (lambda: kp.RBF() * kp.RBF(), {"gamma": 1}, kp.InputError, "called gamma_1, gamma_2"),
        (kp.RBF, {"gamma": -1}, kp.ClosureError, "gamma must be 0 or more"),
        (kp.RBF, {"gamma": None}, kp.InputError, "gamma must be a real number"),
        (kp.RBF, {"gamma": "scale"}, kp.InputError, "gamma must be a real number"),
        (kp.Polynomial, {"degree": 1.5}, kp.ClosureError, "whole powers"),
        (lambda: kp.kernel(LAPLACE, g=1), {"g": -1}, kp.NotAKernelError, "REFUTED"),
        (lambda: kp.kernel(LAPLACE, assume="g < 2", g=1), {"g": 3}, kp.InputError, "g < 2"),
    ],
)
def test_a_wrong_name_or_value_is_explained(make, values, error, cause):
    with pytest.raises(error, match=cause):
        make().with_parameters(**values)


def test_a_kernel_survives_copying_and_cloning_as_a_plain_value():
    kernel = kp.kernel(LAPLACE, g=0.5) + 2 * kp.RBF()
    assert not hasattr(kernel, "get_params")
    for twin in (copy.copy(kernel), copy.deepcopy(kernel), clone(svm.SVC(kernel=kernel)).kernel):
        assert twin == kernel
        assert twin.parameters == {"g": 0.5, "scale": 2, "gamma": 1}


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csr_array])
@pytest.mark.parametrize(
    ("estimator", "method"),
    [(svm.SVC, "decision_function"), (KernelRidge, "predict"), (KernelPCA, "transform")],
)
def test_a_kernel_is_a_callable_for_the_estimators_of_scikit_learn(estimator, method, form):
    ours = estimator(kernel=kp.RBF(gamma=0.5)).fit(form(ROWS), LABELS)
    theirs = estimator(kernel="rbf", gamma=0.5).fit(ROWS, LABELS)
    found, expected = getattr(ours, method)(form(ROWS[:5])), getattr(theirs, method)(ROWS[:5])
    if estimator is KernelPCA:
        found, expected = found[:, :3], expected[:, :3]
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_notebook_shows_the_formula():
    assert (2 * kp.Linear())._repr_latex_() == r"$k(x, z) = 2\,\left\langle x, z \right\rangle$"
