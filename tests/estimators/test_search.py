import warnings

import numpy as np
import pytest
import scipy.sparse
import sklearn.svm
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer, MinMaxScaler, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import kernelproof as kp
from kernelproof.estimators.search import matrices, schedule
from kernelproof.estimators.search.results import FailedFitsWarning

COSTS = [10, 0.1, 1]
STORED = 600  # rows, which is enough for a stored matrix


def blobs(rows=120, classes=2, columns=5):
    return make_classification(
        rows, columns, n_informative=4, n_redundant=0, n_classes=classes, random_state=0
    )


def splits_of(search):
    return np.array([search.cv_results_[f"split{f}_test_score"] for f in range(search.n_splits_)])


def assert_same_scores(ours, peer, X, y, gap=1e-4, **arguments):
    with warnings.catch_warnings(action="ignore"):
        ours.fit(X, y, **arguments), peer.fit(X, y, **arguments)
    assert splits_of(ours) == pytest.approx(splits_of(peer), abs=gap)


@pytest.fixture
def all_shared(monkeypatch):
    """Fails a test whose search falls back on a fit from nothing."""
    monkeypatch.setattr(schedule, "fit_plainly", lambda *_: pytest.fail("a plain fit"))


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([kp.SVCCV(Cs=[1], cv=2), kp.SVRCV(Cs=[1], cv=2)])
def test_it_keeps_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "rows, classes, columns, options",
    [
        (120, 2, 5, {"scoring": "roc_auc"}),
        (120, 3, 5, {}),
        (STORED, 2, 5, {"scoring": "average_precision"}),
        (STORED, 3, 5, {"scoring": "f1_macro"}),
        (STORED, 2, 300, {"scoring": "roc_auc"}),  # wide enough to share distances
        (STORED, 2, 300, {"scoring": "roc_auc", "cache_size": 0.5}),  # rows are cached
        (STORED, 2, 5, {"cv": ShuffleSplit(2, train_size=0.5, test_size=0.2, random_state=0)}),
    ],
)
def test_a_classifiers_scores_are_libsvms(rows, classes, columns, options, all_shared):
    X, y = blobs(rows, classes, columns)
    options, grid = {"cv": 3} | options, {"gamma": [0.5 / columns, 2 / columns, "scale"]}
    ours = kp.SVCCV(Cs=COSTS, grid=grid, tol=1e-5, **options)
    options.pop("cache_size", None)
    peer = GridSearchCV(sklearn.svm.SVC(tol=1e-5), {"C": COSTS, **grid}, **options)
    assert_same_scores(ours, peer, X, y, gap=3e-4)
    assert ours.cv_results_["params"] == peer.cv_results_["params"]
    assert ours.cv_results_.keys() - peer.cv_results_.keys() == {"converged"}
    assert ours.best_params_ == peer.best_params_
    assert ours.score(X, y) == pytest.approx(peer.score(X, y), abs=1e-4)


@pytest.mark.parametrize("rows", [60, STORED])
def test_a_regressors_scores_are_libsvms(rows, all_shared):
    X, y = make_friedman1(rows, 5, noise=1, random_state=0)
    grid = {"epsilon": [0.1, 2], "gamma": [0.5, 2]}
    peer = GridSearchCV(sklearn.svm.SVR(tol=1e-5), {"C": COSTS, **grid}, cv=3)
    assert_same_scores(kp.SVRCV(Cs=COSTS, grid=grid, cv=3, tol=1e-5), peer, X, y + 1000)


@pytest.mark.parametrize("rows", [120, STORED])
@pytest.mark.parametrize("form", ["sparse", "precomputed", "weighted", "grouped", "formula"])
def test_the_scores_are_those_of_separate_fits(form, rows, all_shared):
    X, y = blobs(rows)
    own, grid, given, cv = {"tol": 1e-6}, {}, {}, 3
    if form == "sparse":
        X = scipy.sparse.csr_array(np.where(X > 0.5, X, 0))
    elif form == "precomputed":
        X, own["kernel"] = rbf_kernel(X), form
    elif form == "weighted":
        given["sample_weight"], grid["class_weight"] = np.arange(rows) % 4, ["balanced", {0: 3}]
    elif form == "grouped":
        given["groups"], cv = np.arange(rows) % 7, GroupKFold(3)
    else:
        own["kernel"], grid["kernel__g"] = "exp(-g*norm(x-z,1))", [0.1, 1]
    peer = GridSearchCV(kp.SVC(**own), {"C": COSTS, **grid}, cv=cv, scoring="roc_auc")
    ours = kp.SVCCV(Cs=COSTS, grid=grid, cv=cv, scoring="roc_auc", **own)
    assert_same_scores(ours, peer, X, y, gap=3e-4, **given)


def test_a_scaler_sees_only_each_folds_training_rows(all_shared):
    X, y = blobs()
    X[0, :2] = 1000  # which would flatten two columns in the fold that holds it out
    model = make_pipeline(StandardScaler(), sklearn.svm.SVC(tol=1e-6))
    peer = GridSearchCV(model, {"svc__C": COSTS}, scoring="roc_auc")
    ours = kp.SVCCV(Cs=COSTS, scaler=StandardScaler(), scoring="roc_auc", tol=1e-6)
    assert_same_scores(ours, peer, X, y)
    assert ours.predict(X).tolist() == peer.predict(X).tolist()


def test_a_precomputed_table_can_be_centred_in_each_fold():
    X, y = blobs(60)
    peer = GridSearchCV(make_pipeline(KernelCenterer(), kp.SVC(kernel="precomputed")), [{}], cv=2)
    ours = kp.SVCCV(kernel="precomputed", Cs=[1], grid=[], cv=2, scaler=KernelCenterer())
    assert_same_scores(ours, peer, rbf_kernel(X), y)


@pytest.mark.parametrize("tol", [1e-3, 0.5])
def test_a_start_from_another_fold_tells_nothing_of_the_held_out_labels(tol):
    X, y = blobs(STORED)
    folds = [(np.arange(300, STORED), np.arange(300)), (np.arange(400), np.arange(400, STORED))]
    changed = np.where(np.arange(STORED) < 400, y, 1 - y)
    first, second = (
        splits_of(kp.SVCCV(Cs=COSTS, cv=folds, tol=tol, scoring="roc_auc").fit(X, labels))[1]
        for labels in (y, changed)
    )
    assert first == pytest.approx(1 - second, abs=3e-4)


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc"])
def test_a_kernel_that_sees_no_neighbours_scores_as_chance(scoring):
    X, y = blobs(STORED)[0], np.arange(STORED) % 2
    search = kp.SVCCV(gamma=1e6, scoring=scoring, refit=False).fit(X, y)
    assert set(splits_of(search).ravel()) == {0.5}


def test_a_function_that_is_flat_beside_tol_is_no_start_for_another_fit():
    X, y = make_friedman1(STORED, 5, noise=1, random_state=0)
    folds = [(np.arange(STORED), np.arange(300)), (np.arange(400), np.arange(400, STORED))]
    options = {"gamma": 1, "epsilon": 1e-5, "refit": False}
    second, alone = (
        splits_of(kp.SVRCV(Cs=Cs, cv=cv, **options).fit(X, y * 1e-4))[-1, -1]
        for Cs, cv in [([1e-4, 1e-3], folds), ([1e-3], folds[1:] * 4)]
    )
    assert second == pytest.approx(alone)


@pytest.mark.parametrize(
    "rows, share, gamma, C, scoring",
    [
        (700, 0.5, 1000, 1, "accuracy"),  # float32 underflows
        (700, 0.5, 1e-9, 1, "roc_auc"),  # float32 rounds the kernel to 1
        (STORED, 0.8, 0.3, 1e-4, "roc_auc"),  # the training rows alone are solved to more digits
    ],
)
def test_the_scores_hold_at_the_edges_of_a_grid(rows, share, gamma, C, scoring):
    X = blobs(rows)[0]
    y = X[:, 0] > np.quantile(X[:, 0], share)
    peer = GridSearchCV(kp.SVC(gamma=gamma), {"C": [C]}, scoring=scoring)
    assert_same_scores(kp.SVCCV(gamma=gamma, Cs=[C], scoring=scoring), peer, X, y)


def test_rows_too_far_out_for_float32_are_solved_in_float64(all_shared):
    X, y = blobs(STORED)
    options = {"kernel": "linear", "Cs": [0.1, 1], "cv": 2, "scoring": "roc_auc", "refit": False}
    near, far = (kp.SVCCV(**options).fit(X + offset, y) for offset in (0, 3000))
    assert splits_of(far) == pytest.approx(splits_of(near), abs=3e-4)


def test_a_fit_that_runs_out_of_steps_is_not_made_twice(monkeypatch, all_shared):
    monkeypatch.setattr("kernelproof.solver.dual._default_limit", lambda problem: 5)
    with pytest.warns(kp.KernelproofWarning, match="4 of 4 fits did not converge"):
        kp.SVCCV(Cs=[1, 10], cv=2, refit=False).fit(*blobs())


def test_the_threads_change_no_score():
    X, y = blobs(STORED)
    one, three = (kp.SVCCV(gamma=0.3, scoring="roc_auc", n_jobs=n).fit(X, y) for n in (1, 3))
    assert splits_of(one).tolist() == splits_of(three).tolist()


def test_the_stored_matrices_keep_within_the_budget(monkeypatch):
    X, y = blobs(STORED, columns=300)
    made = []
    for name in "StoredGram", "SharedPairings":
        maker = getattr(matrices, name)
        monkeypatch.setattr(matrices, name, lambda *a, f=maker: made.append(f.__name__) or f(*a))
    for megabytes, expected in [
        (1, []),
        (2, ["StoredGram"] * 3),
        (8, ["SharedPairings"] + ["StoredGram"] * 3),
    ]:
        made.clear()
        grid = {"gamma": [0.001, 0.002, 0.004]}
        kp.SVCCV(Cs=[1, 2], grid=grid, cv=2, refit=False, cache_size=megabytes).fit(X, y)
        assert made == expected


def test_scorers_of_probabilities_and_of_the_model_get_whole_fits():
    X, y = blobs(60)
    scoring = {"loss": "neg_log_loss", "size": lambda model, *_: -len(model.support_)}
    options = {"cv": 2, "scoring": scoring, "refit": "size"}
    ours = kp.SVCCV(Cs=COSTS, probability=True, **options).fit(X, y)
    peer = GridSearchCV(kp.SVC(probability=True), {"C": COSTS}, **options).fit(X, y)
    for key in "mean_test_loss", "mean_test_size":
        assert ours.cv_results_[key] == pytest.approx(peer.cv_results_[key])
    assert ours.predict_proba(X) == pytest.approx(peer.predict_proba(X))


def test_a_black_box_is_searched_on_objects():
    def shared(s, t, power=1):
        return len(set(s) & set(t)) ** power

    words = ["walking", "singing", "reading", "ringing", "walked", "jumped", "talked", "pumped"]
    search = kp.SVCCV(kernel=shared, grid={"power": [1, 2]}, Cs=[1], cv=2, allow_unverified=True)
    with pytest.warns(kp.KernelproofWarning, match="unverified"):
        search.fit(words, ["now"] * 4 + ["past"] * 4)
    assert search.predict(["bringing", "pulled"]).tolist() == ["now", "past"]


def test_a_setting_that_is_no_kernel_ends_the_search():
    search = kp.SVCCV(kernel="exp(-norm(x-z)^p)", grid={"p": [1, 3]}, Cs=[1], cv=2)
    with pytest.raises(kp.NotAKernelError):
        search.fit(*blobs())
    assert not hasattr(search, "cv_results_")


def test_held_out_rows_outside_the_proof_fail_their_fits_and_name_the_cure():
    X, y = blobs()
    search = kp.SVCCV(kernel="sum(min(x,z))", Cs=[1], cv=2, scaler=MinMaxScaler())
    with pytest.raises(kp.InputError, match="clip=True"):
        search.fit(X, y)
    assert search.set_params(scaler__clip=True).fit(X, y).best_score_ > 0.6


def test_a_setting_that_fails_scores_nan():
    X, y = blobs()
    search = kp.SVCCV(kernel="linear", Cs=[np.inf, 1], cv=2)
    with pytest.warns(FailedFitsWarning, match="2 of 4 fits failed"):
        search.fit(X, y)
    assert np.isnan(search.cv_results_["mean_test_score"][0])
    assert search.best_params_ == {"C": 1}


@pytest.mark.parametrize(
    "options, message",
    [
        ({"Cs": 10}, "Cs must list"),
        ({"Cs": [1, -1]}, "C "),
        ({"Cs": [1], "grid": {"C": [2]}}, "given twice"),
        ({"grid": {"gama": [1]}}, "no parameter gama"),
        ({"grid": {"gamma": 1}}, "gamma"),
        ({"scoring": "acuracy"}, "scoring"),
        ({"scoring": ["accuracy", "f1"]}, "refit must name"),
        ({"scoring": "neg_log_loss"}, "probability=True"),
        ({"scoring": lambda *_: np.nan, "Cs": [1]}, "no setting is best"),
        ({"scaler": "standard"}, "scaler must be"),
        ({"scaler": StandardScaler}, "scaler must be"),
        ({"cv": 500}, "n_splits"),
        ({"cv": [([0, 1], [500])]}, "numbers of rows"),
        ({"cv": [([0, 1], [])]}, "no held-out"),
        ({"kernel": "precomputed"}, "must be square"),
    ],
)
def test_a_bad_argument_is_named(options, message):
    with pytest.raises(kp.InputError, match=message):
        kp.SVCCV(**options).fit(*blobs())


def test_saving_a_search_keeps_its_best_model(tmp_path):
    X, y = blobs()
    search = kp.SVCCV(Cs=COSTS, cv=2, scaler=StandardScaler()).fit(X, y)
    kp.save(search, tmp_path / "model.json")
    loaded = kp.load(tmp_path / "model.json")
    assert loaded.decision_function(X) == pytest.approx(search.decision_function(X))
