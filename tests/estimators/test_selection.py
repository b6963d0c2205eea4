import math

import numpy as np
import pytest
from sklearn import svm
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kernelproof as kp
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
