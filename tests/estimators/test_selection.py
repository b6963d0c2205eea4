import math

import numpy as np
import pytest
from sklearn import svm
from sklearn.metrics import make_scorer, recall_score, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kernelproof as kp
from kernelproof.estimators.scoring import metric_for
from kernelproof.estimators.selection import Search, Trial, cross_validate

RANDOM = np.random.default_rng(0)
X = RANDOM.standard_t(2, size=(90, 2)) * [1, 50]
Y = np.digitize(X[:, 0] + X[:, 1] / 50 + RANDOM.normal(size=90), [-1, 1.5])


def test_each_fold_scores_as_in_scikit_learn_with_scaling_inside_it():
    ours = make_pipeline(StandardScaler(), kp.SVC(kernel="exp(-g*norm(x-z)^2)", tol=1e-8))
    search = cross_validate(ours, X, Y, {"C": [1, 10], "g": [0.1, 2]}, folds=3, seed=4)
    peer = GridSearchCV(
        make_pipeline(StandardScaler(), svm.SVC(tol=1e-8)),
        {"svc__C": [1, 10], "svc__gamma": [0.1, 2]},
        cv=StratifiedKFold(3, shuffle=True, random_state=4),
    ).fit(X, Y)
    expected = np.transpose([peer.cv_results_[f"split{fold}_test_score"] for fold in range(3)])
    assert np.array([trial.scores for trial in search.trials]) == pytest.approx(expected)
    assert search.best is search.trials[peer.best_index_]


def mean_area(labels, scores):
    return np.mean([roc_auc_score(labels == code, scores[:, code]) for code in range(3)])


@pytest.mark.parametrize(
    ("name", "labels", "scoring"),
    [
        ("balanced", Y, "balanced_accuracy"),
        ("f1", Y, "f1_macro"),
        ("f1", Y == 2, "f1"),
        ("auc", Y == 2, "roc_auc"),
        ("auc", Y != 2, "roc_auc"),
        ("auc", Y, make_scorer(mean_area, response_method="decision_function")),
    ],
)
def test_other_scores_and_the_recalls_are_scikit_learns(name, labels, scoring):
    rows, metric = X / [1, 50], metric_for(name, labels)
    best = cross_validate(kp.SVC(tol=1e-8), rows, labels, {}, folds=3, metric=metric).best
    peer, folds = svm.SVC(tol=1e-8), StratifiedKFold(3, shuffle=True, random_state=0)
    expected = cross_val_score(peer, rows, labels, cv=folds, scoring=scoring)
    assert best.scores == pytest.approx(expected)
    recalls = recall_score(labels, cross_val_predict(peer, rows, labels, cv=folds), average=None)
    assert best.tally.recalls[:-1] == pytest.approx(recalls)


@pytest.mark.filterwarnings("ignore:class")
@pytest.mark.parametrize("rare", [[1, 1], [1, 1, 2]])
@pytest.mark.parametrize("name", ["accuracy", "balanced", "f1", "auc"])
def test_a_fold_that_lacks_a_class_does_not_reward_ignoring_it(name, rare):
    labels = np.append(np.zeros(90 - len(rare), int), rare)
    search = cross_validate(kp.SVC(C=1e-3), X, labels, {}, 5, metric=metric_for(name, labels))
    assert np.isfinite(search.best.scores).all()
    if name == "auc":
        assert search.baseline == 0.5
    else:
        assert search.best.mean <= search.baseline + 1e-12
    if name == "balanced":
        assert search.best.scores == pytest.approx([1 / (1 + max(rare))] * 5)


def test_regression_is_scored_by_its_squared_error():
    rows, targets = X[:, :1], np.sin(X[:, 0])
    search = cross_validate(kp.SVR(tol=1e-8), rows, targets, {"epsilon": [0.5, 0.01]}, folds=3)
    peer = GridSearchCV(
        svm.SVR(tol=1e-8),
        {"epsilon": [0.5, 0.01]},
        scoring="neg_mean_squared_error",
        cv=KFold(3, shuffle=True, random_state=0),
    ).fit(rows, targets)
    expected = 1 + peer.cv_results_["mean_test_score"] / targets.var()
    assert [trial.mean for trial in search.trials] == pytest.approx(expected, abs=1e-4)


def test_a_setting_that_cannot_be_fitted_is_passed_over():
    search = cross_validate(kp.SVC(kernel="linear"), X / [1, 50], Y, {"C": [math.inf, 1]}, folds=2)
    assert "convex hulls" in str(search.trials[0].error)
    assert search.best.setting == {"C": 1}


def test_a_setting_that_is_not_a_kernel_ends_the_search():
    with pytest.raises(kp.NotAKernelError):
        cross_validate(kp.SVC(kernel="exp(-abs(x-z)^a)"), X[:, :1], Y, {"a": [1, 3]}, folds=2)


@pytest.mark.parametrize("row", [0, 7, 89])
def test_an_error_in_a_fold_names_the_row_of_the_whole(row):
    rows = abs(X)
    rows[row] = -1
    with pytest.raises(kp.InputError, match=f"row {row} is outside"):
        cross_validate(kp.SVC(kernel="dot(x,z)", domain="[0,inf)^n"), rows, Y, {}, folds=3)


def test_progress_rises_to_one_and_a_rare_class_draws_a_warning():
    shares = []
    with pytest.warns(kp.KernelproofWarning, match="class '9' has only 1 row"):
        cross_validate(kp.SVC(), X, np.append(Y[1:], 9), {"C": [1, 2]}, 2, report=shares.append)
    assert shares == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("kernel", "labels", "grid", "cause"),
    [
        ("rbf", Y, {"degree": [2]}, "no parameter degree; vary C, gamma"),
        ("rbf", Y, {"g": [1], "gamma": [1]}, "name the same parameter"),
        ("rbf", Y, {"C": [1, -1]}, "C must be positive"),
        ("exp(-norm(x-z))", Y, {"h": [1]}, "h is not a parameter"),
        ("rbf", Y, {"C": range(1, 999), "g": range(999)}, "the limit is"),
        ("rbf", np.arange(90) // 2, {}, "too few for 3 folds"),
        ("rbf", np.arange(90) == 0, {}, "fitted without it"),
    ],
)
def test_a_search_that_cannot_work_says_why(kernel, labels, grid, cause):
    with pytest.raises(kp.InputError, match=cause):
        cross_validate(kp.SVC(kernel=kernel), X, labels, grid, folds=3)


def test_a_setting_that_did_not_converge_is_chosen_only_if_none_did():
    stalled, sound = Trial({"C": 9}, (0.9,), converged=False), Trial({"C": 1}, (0.8,))
    assert Search({"C": [9, 1]}, 1, 0, "accuracy", (stalled, sound)).best is sound
    assert Search({"C": [9]}, 1, 0, "accuracy", (stalled,)).best is stalled
