"""Vectors and matrices take arrays, in formulas, classes, estimators and saved models."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.gaussian_process import kernels as reference

import kernelproof as kp
from kernelproof.formula import tree
from kernelproof.tiles import patterns

RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 3))
LAGS = X[:, None] - X[None]
LABELS = X[:, 0] * X[:, 1] > 0
SCALES = np.array([0.5, 2, 3.25])
COVARIANCE = np.cov(X.T)
MAHALANOBIS = np.einsum("ijk,kl,ijl->ij", LAGS, np.linalg.inv(COVARIANCE), LAGS)
SQUARES = (LAGS**2 / SCALES**2).sum(-1)


def periodic(period, scale):
    return np.exp(-2 * (np.sin(np.pi * LAGS / period) ** 2 / scale**2).sum(-1))


@pytest.mark.parametrize(
    ("kind", "values", "gram"),
    [
        (kp.RBF, {"sigma": SCALES}, reference.RBF(SCALES)(X)),
        (kp.RBF, {"gamma": [1, 0, 2]}, np.exp(-(LAGS**2) @ [1, 0, 2])),
        (kp.Laplacian, {"gamma": SCALES}, np.exp(-abs(LAGS) @ SCALES)),
        (kp.Matern, {"nu": 2.5, "length_scale": list(SCALES)}, reference.Matern(SCALES, nu=2.5)(X)),
        (kp.RationalQuadratic, {"alpha": 2, "length_scale": SCALES}, (1 + SQUARES / 4) ** -2),
        (kp.Periodic, {"period": SCALES}, periodic(SCALES, 1)),
        (kp.Periodic, {"period": 2, "length_scale": SCALES}, periodic(2, SCALES)),
    ],
)
def test_a_class_takes_a_number_for_each_coordinate(kind, values, gram):
    k = kind(**values)
    assert np.allclose(k(X), gram)
    assert hash(pickle.loads(pickle.dumps(k))) == hash(k)
    assert kp.check(kp.verify(k).to_json()).status == "proved"


@pytest.mark.parametrize(
    ("formula", "values", "gram"),
    [
        ("exp(-sum((x-z)^2/l^2))", {"l": SCALES}, np.exp(-SQUARES)),
        ("exp(-(x-z)^T A (x-z))", {"A": np.linalg.inv(COVARIANCE)}, np.exp(-MAHALANOBIS)),
        ("1/(c + (x-z)^T S^-1 (x-z))", {"S": COVARIANCE, "c": 2}, 1 / (2 + MAHALANOBIS)),
    ],
)
def test_a_formula_with_arrays_is_evaluated_fitted_and_saved(formula, values, gram, tmp_path):
    k = kp.kernel(formula, **values)
    assert np.allclose(k(X), gram)
    assert any(map(patterns.squared_distance, tree.walk(k.expr)))  # the solver's fast path
    expected = kp.SVC(kernel="precomputed", tol=1e-8).fit(gram, LABELS).decision_function(gram)
    for model in (kp.SVC(kernel=k), kp.SVC(kernel=formula, kernel_params=values)):
        kp.save(clone(model).set_params(tol=1e-8).fit(X, LABELS), tmp_path / "model.json")
        assert np.allclose(
            kp.load(tmp_path / "model.json").decision_function(X), expected, atol=1e-5
        )


def test_long_arrays_are_proved_without_writing_them_out():
    size = 40
    scales, rows = RNG.uniform(1, 9, size), RNG.normal(size=(3, size))
    k = kp.kernel("prod(1/(1 + (x-z)^2/l^2))", l=scales)
    assert len(k.proof.steps) < size
    assert kp.check(kp.verify(k).to_json()).status == "proved"
    covariance = np.cov(RNG.normal(size=(size, 3 * size)))
    k = kp.kernel("x^T S^-1 z", S=covariance)
    assert np.allclose(k(rows), rows @ np.linalg.solve(covariance, rows.T))


def test_arrays_are_parameters_like_any_other():
    k = 2 * kp.Matern(length_scale=[1, 2, 3]) + kp.kernel("sum(w*x*z)", w=np.ones(3))
    changed = k.with_parameters(length_scale=SCALES, w=[0, 0, 0])
    assert np.allclose(changed(X), 2 * reference.Matern(SCALES)(X))
    model = kp.SVC(kernel=kp.Matern()).set_params(kernel__length_scale=SCALES).fit(X, LABELS)
    assert "[0.5,2,3.25]" in model.verdict_.formula


@pytest.mark.parametrize("given", [{"gamma": 0.5}, {"assume": "gamma = 0.5"}])
def test_a_number_reaches_a_formula_that_has_a_matrix(given):
    formula, values = "exp(-gamma*(x-z)^T A (x-z))", {"A": COVARIANCE}
    model = kp.SVC(kernel=formula, kernel_params=values, **given).fit(X, LABELS)
    assert model.verdict_.formula.startswith("exp(-0.5*dot(")


def test_an_indefinite_matrix_is_refuted():
    with pytest.raises(kp.NotAKernelError):
        kp.kernel("x^T A z", A=[[1, 2], [2, 1]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: kp.Matern(length_scale=[1, 0]), "must be positive"),
        (lambda: kp.RBF(gamma=[1, -1]), "0 or more"),
        (lambda: kp.RBF(gamma=[1, float("nan")]), "finite"),
        (lambda: kp.RBF(sigma=[[1, 2]]), "real number"),
        (lambda: kp.RBF(sigma=[]), "sigma"),
        (lambda: kp.Periodic([1, 2], [1, 2, 3]), "coordinate"),
        (lambda: kp.SVC(kernel=kp.RBF(sigma=[1, 2])).fit(X, LABELS), "3 column"),
        (lambda: kp.kernel("sum(w*x*z)", "R^3", w=[1, 2]), "points have 3"),
        (lambda: kp.kernel("sum(w*x*z)", assume="w is a vector"), "needs a value"),
        (lambda: kp.kernel("sum(w*x*z)", assume="w > 1", w=[1, 2]), "do not satisfy w > 1"),
        (lambda: kp.kernel("x^T A z", assume="A is psd", A=[[1, 2], [2, 1]]), "must be psd"),
        (lambda: kp.kernel("x^T A z", A=[[1, 2, 3], [2, 1, 0]]), "square"),
        (lambda: kp.kernel("matern32", l=[1, 2]), "inside a reduction"),
        (lambda: kp.kernel("k1(x,z)"), "unknown kernel"),
        (lambda: kp.SVC(kernel="f(x)*f(z)").fit(X, LABELS), "unknown function"),
    ],
)
def test_a_bad_array_gets_a_message(make, message):
    with pytest.raises(kp.InputError, match=message):
        make()
