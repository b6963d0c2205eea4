import math
import pickle
import signal
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn.svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

import kernelproof as kp
from kernelproof.solver.active_set import ActiveSet
from kernelproof.solver.margin import NotSeparableError
from kernelproof.solver.progress import watching


def blobs(rows=120, classes=2):
    return make_classification(
        rows, 5, n_informative=4, n_redundant=0, n_classes=classes, random_state=0
    )


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([kp.SVC(), kp.SVC(kernel="exp(-norm(x-z)^2/4)")])
def test_it_keeps_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"kernel": "linear", "class_weight": {0: 3}},
        {"kernel": "poly", "degree": 2, "coef0": 1, "gamma": "auto", "class_weight": "balanced"},
        {"C": 10, "decision_function_shape": "ovo"},
    ],
)
def test_it_agrees_with_libsvm(classes, options):
    X, y = blobs(300, classes)
    ours = kp.SVC(tol=1e-8, **options).fit(X, y)
    theirs = sklearn.svm.SVC(tol=1e-8, **options).fit(X, y)
    assert ours.support_.tolist() == theirs.support_.tolist()
    assert ours.n_support_.tolist() == theirs.n_support_.tolist()
    assert ours.dual_coef_ == pytest.approx(theirs.dual_coef_, abs=5e-3)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=1e-3)
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-3)
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()
    assert hasattr(ours, "coef_") == hasattr(theirs, "coef_")
    if hasattr(ours, "coef_"):
        assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-3)


def test_its_defaults_are_scikit_learns():
    ours, theirs = kp.SVC().get_params(), sklearn.svm.SVC().get_params()
    del theirs["probability"]
    assert {name: ours[name] for name in theirs} == theirs


@pytest.mark.parametrize("kernel", ["linear", "x*z", "precomputed"])
def test_a_weight_of_zero_drops_the_row(kernel):
    X = np.array([[9.0], [-9], [-1], [1]])
    data = X @ X.T if kernel == "precomputed" else X
    model = kp.SVC(kernel=kernel).fit(data, [1, 0, 0, 1], sample_weight=[0, 0, 1, 1])
    assert model.predict(data).tolist() == [1, 0, 0, 1]
    assert model.support_.tolist() == [2, 3]


def test_a_large_common_offset_does_not_hide_a_small_difference():
    X = [[1, 30000], [2, 30000]]
    with pytest.warns(kp.KernelproofWarning, match="look alike"):
        model = kp.SVC(kernel="poly", degree=2, gamma=1).fit(X, [0, 1])
    assert model.predict(X).tolist() == [0, 1]


def test_random_labels_on_unscaled_data_converge():
    random = np.random.default_rng(0)
    X, y = 1000 * random.normal(size=(40, 2)), random.integers(2, size=40)
    model = kp.SVC(kernel="linear").fit(X, y)
    assert model.converged_
    assert model.duality_gap_ < 1e-3 * model.dual_objective_


def test_a_fit_that_stops_early_says_so():
    with pytest.warns(ConvergenceWarning, match="limit of steps"):
        model = kp.SVC(max_iter=3).fit(*blobs())
    assert (model.converged_, model.fit_status_, model.n_iter_.tolist()) == (False, 1, [3])
    assert model.duality_gap_ > 1


def test_lost_precision_is_not_called_convergence():
    X, y = blobs()
    with pytest.warns(ConvergenceWarning, match="scale the columns"):
        assert not kp.SVC(kernel="linear").fit(1e9 * X, y).converged_


@pytest.mark.parametrize("kernel", ["linear", "(dot(x,z)+1)^2"])
def test_a_hard_margin_ends_on_many_overlapping_rows(kernel):
    with pytest.raises(NotSeparableError, match="convex hulls share"):
        kp.SVC(kernel=kernel, C=math.inf).fit(*blobs(1500))


def test_one_point_in_two_classes_has_no_hard_margin():
    with pytest.raises(NotSeparableError) as caught:
        kp.SVC(C=math.inf).fit([[0], [1], [2], [1]], ["a", "a", "b", "b"])
    assert [list(mixture) for mixture in caught.value.mixtures] == [[1], [3]]
    assert pickle.loads(pickle.dumps(caught.value)).mixtures == caught.value.mixtures


def test_columns_of_very_different_spread_draw_a_warning():
    X, y = blobs()
    with pytest.warns(kp.KernelproofWarning, match="scale the columns"):
        kp.SVC().fit(X * [1, 1, 1, 1, 500], y)


def test_an_overflow_names_the_rows_at_fit_and_at_predict():
    model = kp.SVC(kernel="exp(x*z)")
    with pytest.raises(kp.InputError, match="overflows at row 2 and row 2"):
        model.fit([[1], [2], [40]], [0, 1, 1])
    with pytest.raises(kp.InputError, match="overflows at row 1 and a support vector"):
        model.fit([[1], [2]], [0, 1]).predict([[1], [900]])


def test_the_number_of_threads_does_not_change_the_model():
    X, y = blobs(3000)
    with threadpool_limits(1):
        one = kp.SVC().fit(X, y)
    three = kp.SVC(n_jobs=3).fit(X, y)
    assert np.array_equal(one.dual_coef_, three.dual_coef_)


@pytest.mark.parametrize("megabytes", [2, 200])
def test_a_cache_of_rows_for_wide_data_does_not_change_the_model(megabytes):
    X, y = make_classification(1800, 120, n_informative=30, n_classes=3, random_state=0)
    models = (kp.SVC(cache_size=size, tol=1e-8) for size in (0.01, megabytes))
    plain, cached = (model.fit(X, y).dual_coef_ for model in models)
    assert cached == pytest.approx(plain, abs=1e-5)


def test_memory_stays_far_below_the_gram_matrix():
    X, y = blobs(12_000)
    model = kp.SVC(kernel=kp.RBF(gamma=0.1) + kp.Linear()).fit(X[:50], y[:50])
    tracemalloc.start()
    model.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 20


@pytest.fixture
def keyboard():
    """A process that was started in the background ignores Ctrl-C."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.mark.usefixtures("keyboard")
@pytest.mark.parametrize("classes", [2, 3])
def test_ctrl_c_stops_a_fit(monkeypatch, classes):
    move = ActiveSet.move

    def interrupted_once(*arguments):
        monkeypatch.undo()
        signal.raise_signal(signal.SIGINT)
        return move(*arguments)

    monkeypatch.setattr(ActiveSet, "move", interrupted_once)
    model = kp.SVC(n_jobs=2)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*blobs(3000, classes))
    assert not hasattr(model, "support_")


def gaussian(x, z, g):
    return np.exp(-g * np.sum((x - z) ** 2))


@pytest.mark.parametrize(
    ("kernel", "name", "n_jobs"),
    [
        ("exp(-g*norm(x-z)^2)", "g", 2),
        (kp.kernel("exp(-g*norm(x-z)^2)", g=1), "g", None),
        (kp.RBF(gamma=1) + 1, "gamma", None),
        (gaussian, "g", None),
    ],
)
def test_a_grid_search_reaches_a_kernels_parameter(kernel, name, n_jobs):
    pipeline = make_pipeline(StandardScaler(), kp.SVC(kernel=kernel))
    key, (X, y) = f"svc__kernel__{name}", blobs()
    search = GridSearchCV(pipeline, {key: [0.002, 0.2]}, cv=3, n_jobs=n_jobs).fit(X, y)
    best = pickle.loads(pickle.dumps(search.best_estimator_))
    plain = make_pipeline(StandardScaler(), kp.SVC(gamma=0.2)).fit(X, y)
    assert best.get_params()[key] == 0.2
    assert best.decision_function(X) == pytest.approx(plain.decision_function(X), abs=1e-6)


def test_calibration_gives_probabilities_that_agree_with_its_labels():
    X, y = blobs()
    model = CalibratedClassifierCV(kp.SVC(), ensemble=False).fit(X, y)
    assert model.predict_proba(X).argmax(axis=1).tolist() == model.predict(X).tolist()
    assert model.score(X, y) > 0.8


@pytest.mark.parametrize(
    "options",
    [
        {"C": 0},
        {"C": math.nan},
        {"gamma": -1},
        {"tol": 0},
        {"kernel": 3},
        {"n_jobs": 0},
        {"probability": "yes"},
        {"random_state": -1},
    ],
)
def test_a_bad_parameter_is_named(options):
    with pytest.raises(kp.InputError, match=f"^{next(iter(options))} must be"):
        kp.SVC(**options).fit(*blobs())


@pytest.mark.parametrize("kernel", ["rbf", "linear", "exp(-norm(x-z,1)/9)"])
def test_sparse_rows_give_the_model_of_dense_ones(kernel):
    X = scipy.sparse.random_array((700, 80), density=0.1, random_state=0).tocsc()
    y = X @ np.resize([1, -1], 80) > 0
    sparse, dense = (kp.SVC(kernel=kernel, tol=1e-8).fit(rows, y) for rows in (X, X.toarray()))
    assert scipy.sparse.issparse(sparse.support_vectors_)
    expected = dense.decision_function(X)
    assert sparse.decision_function(X.toarray()) == pytest.approx(expected, abs=1e-6)


def test_sparse_rows_too_wide_to_expand_are_fitted():
    random = np.random.default_rng(0)
    columns, y = random.integers(2, 3_000_000, size=(600, 5)), np.resize([0, 1], 600)
    columns[:, 0] = y
    X = scipy.sparse.csr_array((np.ones(3000), columns.ravel(), 5 * np.arange(601)))
    for kernel in "rbf", "linear", kp.Laplacian(), "dot(x,z)/(norm(x)*norm(z))":
        assert kp.SVC(kernel=kernel).fit(X, y).score(X, y) == 1
    with pytest.raises(kp.InputError, match="must be expanded"):
        kp.SVC(kernel="prod(cos(x-z))").fit(X[:100], y[:100])


def test_a_data_frame_keeps_its_column_names_and_any_labels():
    X, y = blobs()
    frame, labels = pd.DataFrame(X, columns=list("abcde")), pd.Series(y).map({0: "no", 1: "yes"})
    model = kp.SVC().fit(frame, labels)
    assert model.feature_names_in_.tolist() == list("abcde")
    assert set(model.predict(frame)) == {"no", "yes"}
    with pytest.raises(kp.InputError, match="feature names"):
        model.predict(frame[list("edcba")])


def test_a_row_that_float32_cannot_hold_does_not_spoil_a_fit():
    X, y = blobs(1000)
    X[1] = 1e40
    ours = kp.SVC(gamma=0.2, tol=1e-7).fit(X, y)
    X[1] = 1e3  # as far from the others, for this kernel
    assert ours.dual_objective_ == pytest.approx(kp.SVC(gamma=0.2).fit(X, y).dual_objective_)


def test_a_tolerance_far_below_float32_is_met():
    X, y = blobs(2000)
    model = kp.SVC(C=10, tol=1e-10).fit(X, y)
    free = abs(model.dual_coef_[0]) < 10
    assert model.converged_
    assert abs(model.decision_function(model.support_vectors_[free])) == pytest.approx(1, abs=1e-10)


@pytest.mark.parametrize("classes", [2, 3])
def test_progress_rises_to_the_end(classes):
    shares = []
    with watching(shares.append):
        kp.SVC(n_jobs=1).fit(*blobs(3000, classes))
    assert shares == sorted(shares)
    assert (shares[0] < 0.5, shares[-1]) == (True, 1)
