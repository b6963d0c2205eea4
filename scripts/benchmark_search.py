"""Time kernelproof's SVCCV beside the quickest search that scikit-learn allows, in the same run.

    .venv/bin/python scripts/benchmark_search.py [DATA_FOLDER] [--parts grid large] [--repeats 3]

With no folder, the data is synthetic. The sets are those of `benchmark_svm.py`. No search refits.
"""

from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import sklearn.svm
from benchmark_svm import best_time, fit_apart, load, run_parts, show
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold

import kernelproof as kp
from kernelproof.formula.functions import Floats

COSTS = [0.1, 1, 10, 100, 1000]
FACTORS = [0.25, 1, 4, 16]  # of the gamma that "scale" stands for
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
SETS = ["phoneme", "satimage", "mnist5k"]


def gammas_for(rows: Floats) -> list[float]:
    return [factor / (rows.shape[1] * rows.var()) for factor in FACTORS]


def our_search(rows: Floats) -> Any:
    return kp.SVCCV(Cs=COSTS, grid={"gamma": gammas_for(rows)}, cv=FOLDS, refit=False)


class PrecomputedSearch:
    """One Gram matrix for each gamma, and two processes that fit on it."""

    def fit(self, rows: Floats, labels: Any) -> None:
        model = sklearn.svm.SVC(kernel="precomputed")
        search = GridSearchCV(model, {"C": COSTS}, cv=FOLDS, n_jobs=2, refit=False)
        means = [
            search.fit(rbf_kernel(rows, gamma=gamma), labels).cv_results_["mean_test_score"]
            for gamma in gammas_for(rows)
        ]
        self.cv_results_ = {"mean_test_score": np.transpose(means).ravel()}


def score_gap(first: Any, second: Any) -> float:
    """The largest difference between the mean scores of one setting."""
    return abs(first.cv_results_["mean_test_score"] - second.cv_results_["mean_test_score"]).max()


def grid(folder: Path | None, repeats: int) -> None:
    show("set", "seconds", "peer", "ratio", "score gap")
    ratios = []
    for name in SETS if folder else ["synthetic"]:
        rows, labels, _ = load(folder, name, binary=True)
        searches = our_search(rows), PrecomputedSearch()
        searches[1].fit(rows[::20], labels[::20])  # starts its processes
        ours, peer = (best_time(partial(s.fit, rows, labels), repeats) for s in searches)
        ratios.append(peer / ours)
        show(name, ours, peer, peer / ours, score_gap(*searches))
    show("geo. mean", "", "", geometric_mean(ratios))


def large(folder: Path | None, _: int) -> None:
    rows, labels, _ = load(folder, "magic", binary=True)
    plain = GridSearchCV(kp.SVC(), {"C": COSTS, "gamma": gammas_for(rows)}, cv=FOLDS, refit=False)
    show("", "seconds", "peak MB", "score gap")
    ours, seconds, peak = fit_apart(our_search(rows), rows, labels)
    show("SVCCV", seconds, round(peak))
    plain, seconds, peak = fit_apart(plain, rows, labels)
    show("GridSearchCV", seconds, round(peak), score_gap(ours, plain))


PARTS = {"grid": grid, "large": large}


if __name__ == "__main__":
    run_parts(__doc__, PARTS, lambda rows, labels: our_search(rows).fit(rows, labels))
