import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import kernelproof as kp
from kernelproof.formula.coordinates import in_coordinates
from kernelproof.transformers import spectra
from kernelproof.transformers.phasors import phasors

ROWS = np.random.default_rng(0).normal(size=(40, 2)) * 0.7
TRANSFORMERS = [kp.ExactFeatures, kp.RandomFourierFeatures, kp.NystromFeatures]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", TRANSFORMERS)
def test_it_keeps_scikit_learns_contract(kind):
    check_estimator(kind())


@pytest.mark.parametrize("kind", TRANSFORMERS)
def test_the_reported_error_is_the_true_one(kind):
    options = {"order": 2} if kind is kp.ExactFeatures else {"n_components": 9}
    fitted = pickle.loads(pickle.dumps(kind(kp.RBF(0.5), **options).fit(ROWS)))
    features, gram = fitted.transform(ROWS), kp.RBF(0.5).gram(ROWS)
    gap = features @ features.T - gram
    assert fitted.max_error_ == pytest.approx(abs(gap).max())
    assert fitted.error_ == pytest.approx(np.linalg.norm(gap) / np.linalg.norm(gram))
    assert fitted.error_ == pytest.approx(fitted.measure_error(ROWS))
    assert len(fitted.get_feature_names_out()) == fitted.n_components_ == features.shape[1]


@pytest.mark.parametrize("kind", TRANSFORMERS)
def test_what_is_not_a_kernel_is_refused(kind):
    with pytest.raises(kp.NotAKernelError):
        kind("dot(x,z) - 1").fit(ROWS)
    is_table = kind is kp.NystromFeatures
    with pytest.raises(kp.NotAKernelError if is_table else kp.InputError):
        kind("precomputed").fit(np.eye(3) - 0.9)


def test_exact_features_are_named_after_the_columns():
    frame = pd.DataFrame(ROWS, columns=["age", "net pay"])
    fitted = kp.ExactFeatures("dot(x,z)^2").set_output(transform="pandas").fit(frame)
    assert list(fitted.transform(frame)) == ["age^2", "sqrt(2)*age*`net pay`", "`net pay`^2"]
    assert fitted.error_ < 1e-14
    assert fitted.error_bound_ == 0


def test_a_truncation_is_bounded_on_the_training_rows():
    fitted = kp.ExactFeatures("rbf", gamma=0.3, order=4).fit(ROWS)
    assert fitted.radius_ == pytest.approx(np.linalg.norm(ROWS, axis=1).max())
    assert 0.9 * fitted.error_bound_ < fitted.max_error_ <= fitted.error_bound_
    with pytest.raises(kp.InputError, match="order=3"):
        kp.ExactFeatures("rbf").fit(ROWS)


@pytest.mark.parametrize(
    ("kernel", "dim"),
    [
        (kp.RBF(gamma=2), 2),
        (kp.Laplacian(0.5), 2),
        (kp.Matern(0.5), 2),
        (kp.Matern(1.2, 2), 2),
        (kp.Matern(1.5) * kp.Matern(2.5, 3), 2),
        (kp.RationalQuadratic(0.7), 2),
        (3 * kp.RBF(0.5) * kp.Periodic(2) + kp.Laplacian().columns([1]) + 0.5, 2),
        (kp.exp(kp.RBF()), 2),
        ("exp(-norm(x-z, 1.5))", 2),
        ("exp(-dot(x-z, [[2,1],[1,2]]@(x-z)))", 2),
        ("exp(2*dot(x,z) - dot(x,x) - dot(z,z))", 2),
        ("sinc(3*norm(x-z))", 2),
        ("besselj(0, 2*norm(x-z))", 2),
        ("prod(max(2 - abs(x-z), 0))", 2),
        ("1 - sin(x-z)^2", 1),
        ("1/cosh(2*(x-z))", 1),
        ("1/(2 - cos(x-z))", 1),
        ("0.3^abs(x-z)", 1),
    ],
    ids=lambda value: str(value)[:40],
)
def test_random_features_converge_to_the_kernel(kernel, dim):
    fitted = kp.RandomFourierFeatures(kernel, n_components=40_001, random_state=0)
    assert fitted.fit(ROWS[:15, :dim]).error_ < 0.025  # sampling alone gives about 0.01


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [("dot(x,z)", "function of x - z"), ("max(1 - norm(x-z), 0)^2", "spectrum .* is not known")],
)
def test_random_features_need_a_known_spectrum(kernel, cause):
    with pytest.raises(kp.InputError, match=f"{cause}.*NystromFeatures"):
        kp.RandomFourierFeatures(kernel).fit(ROWS)


@pytest.mark.parametrize("pivoting", ["random", "greedy"])
def test_nystrom_stops_at_the_rank_and_is_then_exact_on_new_rows(pivoting):
    fitted = kp.NystromFeatures(kp.Polynomial(3), pivoting=pivoting).fit(np.tile(ROWS, (2, 1)))
    assert fitted.n_components_ == 10
    assert fitted.measure_error(ROWS + 1) < 1e-8


def test_nystroms_residual_is_its_largest_error():
    fitted = kp.NystromFeatures("sum(min(x,z))", n_components=5).fit(abs(ROWS))
    assert fitted.residual_ == pytest.approx(fitted.max_error_)
    with pytest.raises(kp.InputError, match="row 0 of X is outside"):
        fitted.transform([[-1, 1]])


def test_nystrom_takes_python_features_and_the_zero_kernel():
    assert kp.NystromFeatures(kp.FeatureKernel(np.sort)).fit(ROWS).n_components_ == 2
    assert kp.NystromFeatures(kp.Constant(0)).fit_transform(ROWS).shape == (40, 0)


@pytest.mark.parametrize(
    ("transformer", "cause"),
    [
        (kp.NystromFeatures(n_components=0), "n_components"),
        (kp.NystromFeatures(pivoting="best"), "pivoting"),
        (kp.RandomFourierFeatures(n_components=2.5), "n_components"),
        (kp.RandomFourierFeatures(n_components=10**10), "GiB"),
        (kp.ExactFeatures(order=-1), "order"),
    ],
)
def test_a_bad_parameter_is_named(transformer, cause):
    with pytest.raises(kp.InputError, match=cause):
        transformer.fit(ROWS)


def test_a_grid_search_reaches_the_kernels_parameter():
    pipeline = make_pipeline(kp.NystromFeatures("exp(-g*norm(x-z)^2)"), RidgeClassifier())
    search = GridSearchCV(pipeline, {"nystromfeatures__kernel__g": [1e-6, 1]}, cv=2)
    search.fit(ROWS, np.linalg.norm(ROWS, axis=1) > 0.8)
    assert search.best_params_ == {"nystromfeatures__kernel__g": 1}


@pytest.mark.parametrize("count", [1, 7, 20_000])
def test_random_features_are_what_their_attributes_say(count):
    fitted = kp.RandomFourierFeatures(n_components=count, random_state=0)
    rows = np.vstack([ROWS, 9 * ROWS])
    features = fitted.fit_transform(rows)
    expected = fitted.scale_ * np.cos(rows @ fitted.random_weights_ + fitted.random_offset_)
    assert abs(features - expected).max() < 1e-14 * fitted.scale_


def test_a_phasor_is_as_accurate_as_its_angle():
    angles = np.random.default_rng(0).normal(size=9999) * np.geomspace(1e-9, 1e8, 9999)
    errors = abs(phasors(angles.copy()) - np.exp(1j * angles))
    assert (errors <= 7e-16 + 3e-16 * abs(angles)).all()


@pytest.mark.parametrize(
    "kernel",
    [
        kp.RBF(0.003),
        kp.Laplacian(0.004),
        kp.Matern(1.5, 20) * kp.Periodic(9, 9) + 2 * kp.RationalQuadratic(2, 9),
    ],
    ids=["rbf", "laplacian", "combined"],
)
def test_wide_rows_need_no_formula_in_coordinates(kernel, monkeypatch):
    def on_the_line_only(expr, size):
        assert size == 1
        return in_coordinates(expr, size)

    monkeypatch.setattr(spectra, "in_coordinates", on_the_line_only)
    rows = np.random.default_rng(0).normal(size=(15, 200))
    fitted = kp.RandomFourierFeatures(kernel, n_components=10_000, random_state=0).fit(rows)
    assert fitted.error_ < 0.04


@pytest.mark.parametrize("kind", TRANSFORMERS[1:])
@pytest.mark.parametrize("kernel", ["rbf", "laplacian", kp.Matern(0.5)], ids=str)
@pytest.mark.parametrize("width", [5, 150])
def test_sparse_rows_give_the_features_of_dense_ones(kind, kernel, width):
    rows = np.random.default_rng(0).normal(size=(60, width)).clip(min=0.5) - 0.5
    rows[1] = rows[0] * (1 + 1e-6)
    forms = rows, scipy.sparse.csr_array(rows)
    fits = [kind(kernel, n_components=20, random_state=0).fit(form) for form in forms]
    for fitted, form in itertools.product(fits, forms):
        assert fitted.transform(form) == pytest.approx(fits[0].transform(rows), abs=1e-9)
        assert fitted.error_ == pytest.approx(fits[0].error_)


def test_stored_random_features_hold_no_training_row():
    fitted = kp.RandomFourierFeatures().fit(ROWS)
    assert ROWS[0].tobytes() not in pickle.dumps(fitted)
