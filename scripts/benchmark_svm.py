"""Time kernelproof's SVC beside scikit-learn's and oneDAL's, on the same input in the same run.

    .venv/bin/pip install -e ".[benchmark]"
    .venv/bin/python scripts/benchmark_svm.py [DATA_FOLDER] [--parts binary scale] [--repeats 3]

With no folder, the data is synthetic. Each dual objective is recomputed here from the model's
coefficients, so a solver that stops early cannot look fast unnoticed.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import sklearn.svm
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
from sklearn.preprocessing import scale

import kernelproof as kp
from kernelproof.files.datasets import read_training
from kernelproof.files.labels import training_labels
from kernelproof.formula.functions import Floats
from kernelproof.tiles.points import dense

# For each set: its file, how its columns are prepared, and C.
SETS: dict[str, tuple[str, Callable[[Floats], Floats], float]] = {
    "phoneme": ("svm/phoneme.csv", scale, 10),
    "magic": ("svm/magic.csv", scale, 10),
    "letter": ("svm/letter.csv", scale, 10),
    "satimage": ("svm/satimage.csv", scale, 10),
    "shuttle": ("svm/shuttle.csv", scale, 10),
    "mnist5k": ("svm/mnist5k.csv", lambda pixels: pixels / 255, 10),
    "a9a": ("libsvm/a9a", np.asarray, 1),
}
BINARY = ["phoneme", "magic", "letter", "mnist5k", "a9a"]
MULTICLASS = ["letter", "satimage", "shuttle", "mnist5k"]
CUSTOM = "exp(-0.1*norm(x-z)^2) + 0.5*exp(-0.1*norm(x-z,1))"
FAMILY: list[tuple[str, dict[str, Any]]] = [
    ("NuSVC", {"nu": 0.4}),
    ("NuSVR", {}),
    ("OneClassSVM", {"nu": 0.1}),
    ("SVC", {"probability": True, "random_state": 0}),
]
PREDICTED_ROWS = 5000
PATIENCE = 20  # seconds, after which a fit is not repeated


def synthetic(rows: int, classes: int) -> tuple[Floats, Any, float]:
    X, y = make_classification(rows, 20, n_informative=10, n_classes=classes, random_state=0)
    return scale(X), y, 10


def load(folder: Path | None, name: str, binary: bool) -> tuple[Floats, Any, float]:
    """Rows, labels and C. Several classes become two by the parity of their rank."""
    if folder is None:
        return synthetic(10_000, 2 if binary else 8)
    file, prepare, penalty = SETS[name]
    data = read_training(folder / file)
    codes = np.unique(training_labels(data), return_inverse=True)[1]
    return prepare(dense(data.rows)), codes % 2 if binary else codes, penalty


def best_time(work: Callable[[], object], repeats: int) -> float:
    seconds: list[float] = []
    while len(seconds) < repeats and sum(seconds) < PATIENCE:
        time.sleep(0.2)  # the last library's threads spin for a while
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def dual_objective(model: Any, rows: Floats, kernel: Callable[[Floats, Floats], Floats]) -> float:
    """Summed over the pairs of classes."""
    groups = np.split(np.arange(len(model.support_)), np.cumsum(model.n_support_)[:-1])
    total = 0.0
    for first, second in combinations(range(len(groups)), 2):
        own, rival = groups[first], groups[second]
        weights = np.r_[model.dual_coef_[second - 1, own], model.dual_coef_[first, rival]]
        vectors, weights = (
            rows[model.support_[np.r_[own, rival]]][weights != 0],
            weights[weights != 0],
        )
        parts = np.array_split(np.arange(len(weights)), 1 + len(weights) // 1000)
        norm = sum(weights[part] @ kernel(vectors[part], vectors) @ weights for part in parts)
        total += abs(weights).sum() - norm / 2
    return total


def peers() -> dict[str, Any]:
    try:
        from sklearnex.svm import SVC
    except ImportError:
        print("scikit-learn-intelex is not installed, so oneDAL is left out")
        return {"sklearn": sklearn.svm.SVC}
    return {"sklearn": sklearn.svm.SVC, "oneDAL": SVC}


def show(*cells: object) -> None:
    print("".join(f"{c:>12.3g}" if isinstance(c, float) else f"{c:>12}" for c in cells), flush=True)


def compare(folder: Path | None, repeats: int, binary: bool) -> None:
    rivals = peers()
    print("Our seconds; each peer's time over ours; each objective's relative excess over LIBSVM's")
    others = list(rivals)[1:]
    show("set", "fit", *rivals, "faster", "predict", *rivals, "objective", *others)
    ratios = []
    for name in (BINARY if binary else MULTICLASS) if folder else ["synthetic"]:
        rows, labels, penalty = load(folder, name, binary)
        models = [kind(C=penalty, gamma="scale", tol=1e-3) for kind in (kp.SVC, *rivals.values())]
        fit, *fits = (best_time(partial(m.fit, rows, labels), repeats) for m in models)
        new = rows[:PREDICTED_ROWS]
        predict, *predicts = (best_time(partial(m.predict, new), repeats) for m in models)
        kernel = partial(rbf_kernel, gamma=1 / (rows.shape[1] * rows.var()))
        ours, libsvm, *rest = (dual_objective(model, rows, kernel) for model in models)
        fitting, predicting = [t / fit for t in (*fits, min(fits))], [t / predict for t in predicts]
        ratios.append(fitting + predicting)
        show(name, fit, *fitting, predict, *predicting, *(o / libsvm - 1 for o in (ours, *rest)))
    means = [geometric_mean(column) for column in zip(*ratios, strict=True)]
    show("geo. mean", "", *means[: -len(rivals)], "", *means[-len(rivals) :])


def custom_kernel(X: Floats, Z: Floats) -> Floats:
    return rbf_kernel(X, Z, gamma=0.1) + 0.5 * laplacian_kernel(X, Z, gamma=0.1)


def _measured_fit(model: Any, rows: Floats, labels: Any) -> tuple[Any, float, float]:
    model.fit(rows[::10], labels[::10])  # loads the compiled code
    seconds = best_time(partial(model.fit, rows, labels), 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return model, seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def fit_apart(model: Any, rows: Floats, labels: Any) -> tuple[Any, float, float]:
    """The fitted model, the seconds, and the peak megabytes of a process that does nothing else."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_measured_fit, model, rows, labels).result()


def custom(folder: Path | None, _: int) -> None:
    rows, labels, penalty = load(folder, "magic", binary=True)
    models = kp.SVC(kernel=CUSTOM, C=penalty), sklearn.svm.SVC(kernel=custom_kernel, C=penalty)
    fits = [fit_apart(model, rows, labels) for model in models]
    show("", "seconds", "over ours", "peak MB", "objective")
    for name, (model, seconds, peak) in zip(("kernelproof", "sklearn"), fits, strict=True):
        objective = dual_objective(model, rows, custom_kernel)
        show(name, seconds, seconds / fits[0][1], round(peak), f"{objective:.4f}")


def tight(folder: Path | None, repeats: int) -> None:
    rows, labels, penalty = load(folder, "magic", binary=True)
    show("tol=1e-10", "seconds", "stopped", "objective")
    for name, kind in ("kernelproof", kp.SVC), ("sklearn", sklearn.svm.SVC):
        model = kind(C=penalty, gamma=0.1, tol=1e-10)
        seconds = best_time(partial(model.fit, rows, labels), repeats)
        objective = dual_objective(model, rows, partial(rbf_kernel, gamma=0.1))
        show(name, seconds, "early" if model.fit_status_ else "converged", f"{objective:.5f}")


def family(folder: Path | None, repeats: int) -> None:
    """Fitted on half the rows. The largest gap between scores on the rest is over their spread."""
    warnings.filterwarnings("ignore", ".*`probability`", FutureWarning)
    show("set", "estimator", "fit", "sklearn", "score gap", "log loss", "sklearn's")
    for name in ("phoneme", "magic") if folder else ["synthetic"]:
        rows, labels, _ = load(folder, name, binary=True)
        old, new = np.array_split(np.random.default_rng(0).permutation(len(rows)), 2)
        for kind, options in FAMILY:
            models = [getattr(home, kind)(**options) for home in (kp, sklearn.svm)]
            fit, peer = (best_time(partial(m.fit, rows[old], labels[old]), repeats) for m in models)
            ours, theirs = (getattr(m, "decision_function", m.predict)(rows[new]) for m in models)
            calibrated = models if options.get("probability") else []
            losses = (log_loss(labels[new], m.predict_proba(rows[new])) for m in calibrated)
            show(name, kind, fit, peer / fit, abs(ours - theirs).max() / theirs.std(), *losses)


def growth(*_: object) -> None:
    show("rows", "seconds", "peak MB", "vectors", "stopped")
    for size in (20_000, 200_000):
        rows, labels, penalty = synthetic(size, 2)
        model, seconds, peak = fit_apart(kp.SVC(C=penalty), rows, labels)
        ending = "converged" if model.converged_ else "early"
        show(size, seconds, round(peak), len(model.support_), ending)


PARTS: dict[str, Callable[[Path | None, int], None]] = {
    "binary": partial(compare, binary=True),
    "multiclass": partial(compare, binary=False),
    "custom": custom,
    "tight": tight,
    "family": family,
    "scale": growth,
}


def run_parts(
    description: str,
    parts: Mapping[str, Callable[[Path | None, int], None]],
    warm_up: Callable[[Floats, Any], object],
) -> None:
    """The command line of a benchmark. `warm_up` gets rows and labels, and is not timed."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, help="holds svm/*.csv and libsvm/a9a")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--repeats", type=int, default=3, help="the best time counts")
    options = parser.parse_args()
    warnings.simplefilter("ignore", kp.KernelproofWarning)
    warm_up(np.eye(600), np.arange(600) % 2)  # sparse and wide enough to load all the compiled code
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for name in options.parts:
        print(f"\n{name}")
        parts[name](options.folder, options.repeats)


if __name__ == "__main__":
    run_parts(__doc__, PARTS, lambda rows, labels: kp.SVC().fit(rows, labels).predict(rows))
