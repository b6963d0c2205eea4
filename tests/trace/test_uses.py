import numpy as np
import pytest

import kernelproof as kp

X = np.random.default_rng(0).normal(size=(40, 3))
y = X[:, 0] * X[:, 1] > 0


def test_a_function_fits_the_same_svm_as_its_formula():
    model = kp.SVC(kernel=lambda a, b: np.exp(-np.sum((a - b) ** 2))).fit(X, y)
    reference = kp.SVC(kernel="rbf", gamma=1).fit(X, y)
    assert model.verified_
    assert model.verdict_.formula == "exp(-sum((x-z)^2))"
    np.testing.assert_allclose(
        model.decision_function(X), reference.decision_function(X), atol=1e-6
    )


def test_an_svm_proves_a_function_on_a_domain_that_holds_its_rows():
    model = kp.SVC(kernel=lambda a, b: np.minimum(a, b).sum()).fit(abs(X), y)
    assert model.verdict_.domain == "[0,inf)^3"


def test_an_svm_refuses_an_invalid_function_and_an_untraceable_one():
    with pytest.raises(kp.NotAKernelError, match="REFUTED"):
        kp.SVC(kernel=lambda a, b: np.tanh(a @ b)).fit(X, y)
    with pytest.raises(kp.UnprovedKernelError, match="allow_unverified=True"):
        kp.SVC(kernel=lambda a, b: np.sort(a) @ np.sort(b), timeout=0.3).fit(X, y)


def test_kernel_binds_the_keyword_arguments_of_a_function():
    kernel = kp.kernel(lambda x, z, g: np.exp(-g * np.abs(x - z).sum()), g=0.5)
    np.testing.assert_allclose(kernel.gram(X), kp.Laplacian(gamma=0.5).gram(X))


@pytest.mark.parametrize(
    "features",
    [
        np.tanh,
        lambda x: np.array([x[0] ** 2, np.sqrt(2) * x[0] * x[1], 1, 1]),
        lambda x: np.array([[1, 2.0, 0], [3, 4, 1]]) @ x,
        lambda x: x / np.linalg.norm(x),
    ],
)
def test_a_traceable_feature_map_becomes_a_formula_that_can_be_saved(features):
    kernel = kp.FeatureKernel(features)
    table = np.array([features(row) for row in X])
    np.testing.assert_allclose(kernel.gram(X), table @ table.T, atol=1e-12)
    assert kp.check(kp.verify(kernel).to_dict()).status == "proved"


def test_input_maps_and_conformal_factors_are_traced_too():
    kernel = kp.Linear().map_inputs(np.sin).conformal(lambda x: np.exp(-x @ x))
    assert kernel.formula == "exp(-dot(x, x))*dot(sin(x), sin(z))*exp(-dot(z, z))"


def test_an_untraceable_feature_map_stays_opaque():
    assert kp.FeatureKernel(np.sort).formula == "dot(sort(x), sort(z))"


def test_assert_kernel_passes_a_proof_and_fails_with_the_witness():
    assert kp.testing.assert_kernel("exp(g*x*z)", assume="g > 0").status == "proved"
    with pytest.raises(AssertionError, match=r"k\(-1, -1\) = -1"):
        kp.testing.assert_kernel(lambda x, z: min(x, z), allow_unknown=True)


def test_assert_kernel_fails_on_unknown_unless_that_is_allowed():
    def shared(a, b):
        return len(a & b)

    with pytest.raises(AssertionError, match="allow_unknown"):
        kp.testing.assert_kernel(shared, samples=[{1}, {1, 2}])
    verdict = kp.testing.assert_kernel(shared, samples=[{1}, {1, 2}], allow_unknown=True)
    assert verdict.status == "unknown"
