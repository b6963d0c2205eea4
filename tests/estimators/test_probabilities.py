import numpy as np
import pytest
import scipy.sparse
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.svm import SVC

import kernelproof as kp
from kernelproof.estimators.calibration import fit_sigmoid, fit_weighted
from kernelproof.estimators.probabilities import class_probabilities, with_winner_on_top
from kernelproof.solver.pairs import class_pairs
from kernelproof.solver.progress import watching


def halves(rows, shares, flipped=0.05):
    X, y = make_classification(
        2 * rows,
        5,
        n_informative=4,
        n_redundant=0,
        n_classes=len(shares),
        weights=shares,
        flip_y=flipped,
        random_state=0,
    )
    return X[:rows], y[:rows], X[rows:], y[rows:]


def likeliest(model, X):
    chances = model.predict_proba(X)
    assert chances.sum(axis=1) == pytest.approx(1)
    ranked = np.sort(chances.round(4), axis=1)
    assert (ranked[:, -1] > ranked[:, -2]).all()
    return model.classes_[chances.argmax(axis=1)].tolist()


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.9, 0.1], [0.6, 0.2, 0.1, 0.1]])
@pytest.mark.parametrize(
    "options", [{}, {"C": 0.05}, {"class_weight": "balanced"}, {"C": 100, "break_ties": True}]
)
def test_the_likeliest_class_is_the_one_predicted_without_probabilities(shares, options):
    X, y, new, _ = halves(200, shares)
    new = np.vstack([new, 4 * new])
    model, plain = (kp.SVC(probability=flag, **options).fit(X, y) for flag in (True, False))
    assert np.array_equal(model.decision_function(new), plain.decision_function(new))
    assert likeliest(model, new) == plain.predict(new).tolist() == model.predict(new).tolist()


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.92, 0.08], [0.5, 0.3, 0.2]])
def test_they_are_as_good_as_those_of_a_free_calibration(shares):
    X, y, new, truth = halves(800, shares)
    ours = kp.SVC(probability=True).fit(X, y).predict_proba(new)
    theirs = CalibratedClassifierCV(SVC(), ensemble=False).fit(X, y).predict_proba(new)
    assert log_loss(truth, ours) < 1.04 * log_loss(truth, theirs)
    assert ours.mean(axis=0) == pytest.approx(np.bincount(truth) / len(truth), abs=0.03)


def test_labels_that_were_only_memorised_get_no_confidence():
    X, y, new, _ = halves(300, [0.5, 0.5], flipped=1)
    model = kp.SVC(C=np.inf, probability=True).fit(X, y)
    assert model.score(X, y) == 1
    assert np.median(model.predict_proba(new).max(axis=1)) < 0.6


@pytest.mark.parametrize("options", [{"C": 0.05}, {"class_weight": "balanced"}])
def test_two_classes_are_ranked_as_by_their_scores(options):
    X, y, new, truth = halves(300, [0.9, 0.1])
    model = kp.SVC(probability=True, **options).fit(X, y)
    area = roc_auc_score(truth, model.decision_function(new))
    assert roc_auc_score(truth, model.predict_proba(new)[:, 1]) == pytest.approx(area)


@pytest.mark.parametrize("kind", [kp.SVC, kp.NuSVC])
def test_with_class_weights_they_are_smooth_and_suit_the_weighted_rows(kind):
    X, y, new, truth = halves(800, [0.92, 0.08])
    model = kind(class_weight="balanced", probability=True).fit(X, y)
    scores, chances = model.decision_function(new), model.predict_proba(new)[:, 1]
    assert chances == pytest.approx(expit(-model.probA_ * scores), abs=1e-3)
    weights = model.class_weight_[truth]
    best = expit(np.polyval(fit_sigmoid(scores, truth == 1, weights), scores))
    ours, least = (log_loss(truth, p, sample_weight=weights) for p in (chances, best))
    assert ours < 1.15 * least


def test_a_weighted_sigmoid_is_recovered_from_a_class_that_was_thinned():
    random = np.random.default_rng(0)
    scores = random.normal(size=40_000)
    is_first = random.random(40_000) < expit(2 * scores)
    kept = ~is_first | (random.random(40_000) < 0.1)
    rest = is_first[kept], np.ones(kept.sum()), 1 + 9.0 * is_first[kept]
    assert fit_weighted(1e-4 * scores[kept], *rest) == pytest.approx([2e4, 0], rel=0.05)
    for useless in -scores[kept], 0 * scores[kept]:
        assert fit_weighted(useless, *rest).tolist() == [0, 0]


def test_the_sigmoid_has_scikit_learns_signs():
    X, y, new, _ = halves(300, [0.7, 0.3])
    model = kp.SVC(probability=True).fit(X, y)
    first = 1 / (1 + np.exp(-model.probA_ * model.decision_function(new) + model.probB_))
    agree = (first < 0.5) == model.predict(new)
    assert model.predict_proba(new)[agree, 0] == pytest.approx(first[agree], abs=1e-3)
    assert np.exp(model.predict_log_proba(new)) == pytest.approx(model.predict_proba(new))


@pytest.mark.parametrize(
    "labels", [[0, 1], [0, 0, 1], [0, 1, 2], [0, 1, 0, 1], [0] * 9 + [1], [0] * 6 + [1, 2, 2]]
)
@pytest.mark.filterwarnings("error")
def test_classes_may_have_fewer_rows_than_there_are_folds(labels):
    X, new = np.arange(len(labels))[:, None], np.linspace(-1e6, 1e6, 5)[:, None]
    model = kp.SVC(kernel="x*z", probability=True).fit(X, labels)
    for rows in X, X + 0.5, new:
        assert likeliest(model, rows) == model.predict(rows).tolist()
        assert np.isfinite(model.predict_log_proba(rows)).all()


def test_the_seed_decides_the_folds():
    X, y, _, _ = halves(100, [0.5, 0.5])
    seeds = None, 0, np.random.RandomState(0), 1, np.random.default_rng(0)
    slopes = [kp.SVC(probability=True, random_state=s).fit(X, y).probA_[0] for s in seeds]
    assert slopes[0] == slopes[1] == slopes[2] != slopes[3] != slopes[4]


def test_sample_weights_count_and_a_weight_of_zero_drops_the_row():
    X, y, new, _ = halves(300, [0.5, 0.5], flipped=0.4)

    def chances(*data):
        return kp.SVC(gamma=0.1, probability=True).fit(*data).predict_proba(new)[:, 1]

    kept = np.arange(300) % 3 > 0
    assert chances(X, y, kept) == pytest.approx(chances(X[kept], y[kept]))
    assert chances(X, y, 1 + 3 * y).mean() == pytest.approx(0.8, abs=0.05)


@pytest.mark.filterwarnings("ignore:going ahead unverified")
def test_every_kind_of_input_gives_the_same_probabilities():
    X, y, new, _ = halves(40, [0.4, 0.3, 0.3])

    def chances(kernel, rows, others):
        model = kp.SVC(kernel=kernel, probability=True, allow_unverified=True)
        return model.fit(rows, y).predict_proba(others)

    expected = pytest.approx(chances("linear", X, new), abs=1e-5)
    assert chances("linear", scipy.sparse.csr_array(X), scipy.sparse.csr_array(new)) == expected
    assert chances("precomputed", X @ X.T, new @ X.T) == expected
    boxed, new_boxed = ([{"at": row} for row in rows] for rows in (X, new))
    assert chances(lambda a, b: a["at"] @ b["at"], boxed, new_boxed) == expected


def test_the_methods_exist_only_on_request(tmp_path):
    X, y, _, _ = halves(30, [0.5, 0.5])
    model = kp.SVC(probability=True).fit(X, y).set_params(probability=False).fit(X, y)
    assert not hasattr(model, "predict_proba")
    assert not hasattr(model, "predict_log_proba")
    assert model.probA_.shape == model.probB_.shape == (0,)
    with pytest.raises(NotFittedError, match="fitted with probability=False"):
        model.set_params(probability=True).predict_proba(X)
    with pytest.raises(kp.InputError, match="fit it again"):
        kp.save(model, tmp_path / "model.json")


def test_progress_covers_the_calibration():
    shares = []
    with watching(shares.append):
        kp.SVC(probability=True, n_jobs=1).fit(*halves(600, [0.5, 0.5])[:2])
    assert (shares[0] < 1 / 5, shares[-1]) == (True, 1)


def test_a_sigmoid_is_recovered_far_from_zero_and_never_falls():
    random = np.random.default_rng(0)
    noise, ones = random.normal(size=20_000), np.ones(20_000)
    is_first = random.random(20_000) < expit(2 * noise - 3)
    slope, intercept = fit_sigmoid(1e-4 * noise - 1, is_first, ones)
    assert (1e-4 * slope, intercept - slope) == pytest.approx((2, -3), abs=0.1)
    flat = pytest.approx([0, logit(is_first.mean())], abs=1e-3)
    assert fit_sigmoid(-noise, is_first, ones) == flat
    assert fit_sigmoid(0 * noise, is_first, ones / 20_000) == flat


def test_consistent_pairs_give_back_the_probabilities_that_they_came_from():
    truth = np.random.default_rng(0).dirichlet(np.ones(5), size=20)
    odds = np.array([np.log(truth[:, i] / truth[:, j]) for i, j in class_pairs(5)])
    found = class_probabilities(odds, (-np.ones(10), np.zeros(10)), truth.argmax(axis=1), 5)
    assert found == pytest.approx(truth, abs=1e-3)


def test_the_winner_is_put_on_top_by_the_least_change():
    rows = np.random.default_rng(0).dirichlet(np.ones(4), size=8)
    limits = (
        {"type": "eq", "fun": lambda p: p.sum() - 1},
        {"type": "ineq", "fun": lambda p: p[0] - p},
    )
    for row, found in zip(rows, with_winner_on_top(rows, np.zeros(8, int)), strict=True):
        best = minimize(lambda p, q: ((p - q) ** 2).sum(), row, row, constraints=limits, tol=1e-12)
        assert found == pytest.approx(best.x, abs=1e-5)
