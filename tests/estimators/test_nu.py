import numpy as np
import pytest
import scipy.sparse
import sklearn.svm
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import kernelproof as kp

KINDS = ["NuSVC", "NuSVR", "OneClassSVM"]


def blobs(rows=120, classes=2):
    return make_classification(
        rows, 5, n_informative=4, n_redundant=0, n_classes=classes, random_state=0
    )


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


def infeasible_checks(estimator):
    reason = "its class weights leave no nu above 2e-7 feasible"
    return {"check_class_weight_classifiers": reason} if isinstance(estimator, kp.NuSVC) else {}


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [kp.NuSVC(nu=0.3), kp.NuSVR(), kp.OneClassSVM()], expected_failed_checks=infeasible_checks
)
def test_they_keep_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", KINDS)
def test_their_defaults_are_scikit_learns(kind):
    theirs = getattr(sklearn.svm, kind)().get_params()
    theirs.pop("probability", None)
    assert theirs.items() <= getattr(kp, kind)().get_params().items()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("rows", "classes", "form", "nu"),
    [
        (90, 2, "dense", 0.5),
        (200, 4, "sparse", 0.4),
        (150, 3, "table", 0.3),
        (900, 2, "dense", 0.3),
    ],
)
def test_they_agree_with_libsvm(kind, rows, classes, form, nu):
    X, y = blobs(rows, classes)
    y, weights = y + X[:, 0] if kind == "NuSVR" else y, np.resize([1, 2, 0.5], rows)
    options = {"nu": nu, "gamma": 0.3, "tol": 1e-7}
    if form == "table":
        X, options["kernel"] = kp.RBF(gamma=0.3).gram(X), "precomputed"
    X = scipy.sparse.csr_array(X) if form == "sparse" else X
    ours, theirs = (getattr(home, kind)(**options).fit(X, y, weights) for home in (kp, sklearn.svm))
    assert ours.converged_
    assert 0 <= ours.duality_gap_ < 1e-5 * abs(ours.dual_objective_)
    assert ours.support_.tolist() == theirs.support_.tolist()
    assert ours.n_support_.tolist() == theirs.n_support_.tolist()
    assert abs(ours.dual_coef_ - theirs.dual_coef_).max() < 1e-3 * abs(theirs.dual_coef_).max()
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=1e-4)
    assert scores(ours, X) == pytest.approx(scores(theirs, X), abs=1e-4)
    if kind == "OneClassSVM":
        assert ours.offset_ == pytest.approx(theirs.offset_, abs=1e-4)
        assert ours.score_samples(X) == pytest.approx(theirs.score_samples(X), abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_they_take_only_verified_kernels(kind):
    X, y = blobs()
    assert getattr(kp, kind)(kernel="sum(min(x,z))").fit(abs(X), y).verdict_.domain == "[0,inf)^5"
    with pytest.raises(kp.NotAKernelError):
        getattr(kp, kind)(kernel="precomputed").fit([[1, 2], [2, 1]], [0, 1])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("nu", [0, 1.01, np.nan])
def test_nu_is_a_share(kind, nu):
    with pytest.raises(kp.InputError, match=r"^nu must be above 0 and at most 1"):
        getattr(kp, kind)(nu=nu).fit(*blobs())


@pytest.mark.parametrize("kind", KINDS)
def test_a_fit_that_stops_early_says_so_and_still_scores(kind):
    X, y = blobs()
    with pytest.warns(ConvergenceWarning, match=r"terminated early \(max_iter=2\)"):
        model = getattr(kp, kind)(max_iter=2).fit(X, y)
    assert (model.converged_, np.sum(model.n_iter_)) == (False, 2)
    assert np.isfinite(scores(model, X)).all()


@pytest.mark.parametrize("scale", [1e-12, 1, 1e14])
@pytest.mark.parametrize("nu", [0.05, 0.6])
def test_nu_svc_is_an_svc_to_within_the_tolerance_at_any_scale(scale, nu):
    X, y = blobs(600)
    kernel = scale * kp.RBF(gamma=0.5)
    model = kp.NuSVC(kernel=kernel, nu=nu).fit(X, y)
    same = kp.SVC(kernel=kernel, C=abs(model.dual_coef_).max(), tol=1e-6).fit(X, y)
    margins = (2 * y - 1) * model.decision_function(X)
    assert model.converged_
    assert model.decision_function(X) == pytest.approx(same.decision_function(X), abs=0.01)
    assert model.dual_objective_ == pytest.approx(same.dual_objective_, rel=1e-3)
    assert (margins < 0.999).mean() <= nu <= len(model.support_) / len(y)


def test_an_infeasible_nu_names_the_largest_that_works():
    X, y = np.arange(12.0)[:, None], ["few"] * 2 + ["many"] * 10
    with pytest.raises(kp.InputError, match=r"infeasible: the classes few and many .* most 0.333,"):
        kp.NuSVC().fit(X, y)
    for options in {"nu": 0.333}, {"nu": 1 / 3}, {"nu": 1, "class_weight": "balanced"}:
        assert kp.NuSVC(**options).fit(X, y).predict([[0], [7]]).tolist() == ["few", "many"]


@pytest.mark.parametrize("rows", [60, 1200])
def test_a_nu_too_small_for_any_margin_is_explained(rows):
    X, y = np.random.default_rng(0).normal(size=(rows, 2)), np.resize([0, 0, 1], rows)
    with pytest.warns(kp.KernelproofWarning, match=r"0 and 1 overlap too much .* raise nu"):
        model = kp.NuSVC(kernel="linear", nu=0.1, probability=True).fit(X, y)
    assert (len(model.support_), model.predict(X).any()) == (0, False)
    assert model.predict_proba(X)[:, 0] == pytest.approx(2 / 3, abs=0.02)


def test_classes_that_overlap_leave_the_other_pairs_their_margins():
    X, y = [[0], [1], [2], [3], [1], [1.5], [9], [10]], [*"aaaabbcc"]
    with pytest.warns(kp.KernelproofWarning, match="a and b overlap"):
        model = kp.NuSVC(kernel="x*z").fit(X, y)
    assert model.predict([[1], [9]]).tolist() == ["a", "c"]


def test_nu_svc_has_the_probabilities_of_the_same_svc():
    X, y = blobs()
    model = kp.NuSVC(probability=True).fit(X, y, 3)
    same = kp.SVC(C=abs(model.dual_coef_).max() / 3, probability=True).fit(X, y, 3)
    assert model.predict_proba(X) == pytest.approx(same.predict_proba(X), abs=1e-5)


@pytest.mark.parametrize("nu", [0.1, 0.7, 1])
def test_nu_svr_is_an_svr_with_the_epsilon_that_it_finds(nu):
    X, y = blobs()
    y = 1e6 + y + X[:, 0]
    model = kp.NuSVR(nu=nu).fit(X, y)
    same = kp.SVR(epsilon=model.epsilon_).fit(X, y)
    assert model.predict(X) == pytest.approx(same.predict(X), abs=1e-5)
    assert (abs(model.predict(X) - y) > model.epsilon_ + 1e-6).mean() <= nu


def test_nu_svr_needs_a_finite_cost():
    with pytest.raises(kp.InputError, match="C must be finite"):
        kp.NuSVR(C=np.inf).fit(*blobs())


@pytest.mark.parametrize("rows", [100, 1500])
@pytest.mark.parametrize("nu", [0.001, 0.05, 0.5])
@pytest.mark.parametrize("scale", [1e-9, 1])
@pytest.mark.filterwarnings("error")
def test_at_most_nu_of_the_training_rows_are_novel(rows, nu, scale):
    X, _ = blobs(rows)
    model = kp.OneClassSVM(kernel=scale * kp.RBF(gamma=0.2), nu=nu)
    novel = np.flatnonzero(model.fit_predict(X) < 0)
    assert len(novel) <= nu * rows <= len(model.support_)
    assert len(novel) == pytest.approx((model.dual_coef_ == 1).sum(), rel=0.01)
    assert model.dual_coef_.sum() == pytest.approx(nu * rows)
    assert model.predict(X[:1] + 20).tolist() == [-1]


def test_a_nu_of_one_gives_a_density_estimate():
    X, _ = blobs()
    model = kp.OneClassSVM(gamma=0.2, nu=1).fit(X)
    assert model.score_samples(X) == pytest.approx(kp.RBF(gamma=0.2).gram(X).sum(axis=1))


@pytest.mark.parametrize("rows", [60, 1200])
def test_rows_around_the_origin_have_no_region(rows):
    X, _ = blobs(rows)
    with pytest.warns(kp.KernelproofWarning, match="surround the origin"):
        kp.OneClassSVM(kernel="linear").fit(X - X.mean(axis=0))


@pytest.mark.filterwarnings("ignore:going ahead unverified")
def test_novel_words_are_found_with_a_black_box():
    model = kp.OneClassSVM(kernel=lambda a, b: len({*a} & {*b}), nu=0.1, allow_unverified=True)
    model.fit(["tea", "eat", "seat", "teas", "late"])
    assert model.predict(["east", "zoo"]).tolist() == [1, -1]
