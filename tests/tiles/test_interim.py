import os
import subprocess
import sys
from importlib import import_module, reload
from itertools import count

import numpy as np
import pytest
import scipy.sparse

import kernelproof as kp
from kernelproof.formula.claim import read_claim
from kernelproof.tiles import interim
from kernelproof.tiles.gram import formula_gram
from kernelproof.tiles.jit import on_compiling
from kernelproof.tiles.workers import Workers

MODULE = """
from kernelproof.tiles.jit import compiled

@compiled(entry=True, stand_in=lambda numbers: "stand-in")
def first(numbers):
    return numbers[0]
"""
DOUBLES, SINGLES = np.full(1, 7.0), np.full(1, 7, np.float32)


@pytest.fixture
def allowance(monkeypatch):
    monkeypatch.setattr(interim._allowance, "seconds", 1000.0)
    return interim._allowance


@pytest.fixture
def load(tmp_path, monkeypatch, allowance):
    """Gives the entry as a new process would find it."""
    source = tmp_path / "entries.py"
    source.write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)

    def fresh(seconds=1000.0, edit=""):
        if edit:
            source.write_text(MODULE + edit)
        allowance.seconds = seconds
        return reload(import_module("entries")).first

    yield fresh
    del sys.modules["entries"]


def test_a_stand_in_runs_until_its_time_is_spent(load):
    first = load(seconds=0.001)
    assert first(DOUBLES) == "stand-in"
    assert any(first(DOUBLES) == 7 for _ in range(10**6))
    assert first(DOUBLES) == 7


def test_cached_code_is_used_at_once_and_only_for_its_own_precision(load):
    assert load(seconds=0)(DOUBLES) == 7
    first, notices = load(), []
    with on_compiling(lambda: notices.append("compiling")):
        assert [first(SINGLES), first(DOUBLES)] * 2 == ["stand-in", 7] * 2
    assert not notices


def test_the_cache_of_an_earlier_version_counts_as_empty(load):
    assert load(seconds=0)(DOUBLES) == 7
    assert load(edit="# edited")(DOUBLES) == "stand-in"


@pytest.mark.parametrize(
    ("rows", "new_rows", "columns", "is_large"),
    [
        (4000, None, 10, False),
        (6000, None, 2, True),
        (3000, None, 1000, True),
        (20, None, 10**6, True),
        (200, 50_000, 10, False),
        (5000, 100_000, 10, True),
    ],
)
def test_a_large_job_is_compiled_for_at_once(allowance, rows, new_rows, columns, is_large):
    x = scipy.sparse.eye_array(rows, columns, format="csr")
    z = scipy.sparse.eye_array(new_rows, columns, format="csr") if new_rows else x
    formula_gram(read_claim("dot(x,z)").formula, x, z, 0.0, Workers())
    assert (allowance.seconds == 0) == is_large


def data(rows, columns=3, density=1.0):
    random = np.random.default_rng(0)
    X = random.random((rows, columns)) * (random.random((rows, columns)) < density)
    score = X[:, ::2].sum(axis=1) - X[:, 1::2].sum(axis=1) + random.normal(0, 0.2, rows)
    return X, score, np.digitize(score, np.quantile(score, [0.4, 0.8]))


@pytest.mark.parametrize(
    ("name", "options", "shape", "error"),
    [
        ("SVC", {}, (200,), 1e-6),
        ("SVC", {"kernel": "linear", "C": 1000}, (150,), 1e-6),  # takes Newton steps
        ("SVC", {"tol": 1e-7, "C": 10}, (900,), 1e-5),  # chooses blocks, and sets variables aside
        ("SVC", {"tol": 1e-7}, (700, 200, 0.2), 1e-5),  # keeps rows, and skips zeros
        ("SVR", {"tol": 1e-7, "kernel": "sum(min(x,z))"}, (300,), 1e-5),
        ("KernelRidge", {"kernel": "laplacian"}, (100,), 1e-10),
    ],
)
def test_both_ways_give_the_same_model(in_numpy, name, options, shape, error):
    X, score, classes = data(*shape)

    def outputs():
        model = getattr(kp, name)(**options).fit(X, classes if name == "SVC" else score)
        return getattr(model, "decision_function", model.predict)(X)

    with in_numpy():
        plain = outputs()
    np.testing.assert_allclose(plain, outputs(), atol=error)


@pytest.mark.parametrize("calls", [3, 10, 20])
def test_a_fit_may_go_over_to_compiled_code_at_any_point(monkeypatch, calls):
    X, score, _ = data(600)
    expected = kp.SVR(tol=1e-7).fit(X, score).predict(X)
    made = count()
    monkeypatch.setattr(interim, "_is_put_off", lambda _: next(made) < calls)
    model = kp.SVR(tol=1e-7).fit(X, score)
    assert next(made) > calls
    np.testing.assert_allclose(model.predict(X), expected, atol=1e-5)


FIRST_JOBS = """
import numpy as np
import kernelproof as kp
from kernelproof.cli.main import run

X = np.random.default_rng(0).normal(size=(600, 60))
y = X[:, 0] > X[:, 1] ** 2
np.savetxt("data.csv", np.c_[X[:60, :2], y[:60]], delimiter=",")
assert run(["fit", "data.csv", "--grid", "C=1,1000", "--test", "data.csv", "-o", "model"]) == 0
assert run(["predict", "model", "data.csv"]) == 0
kp.SVC().fit(X * (X > 1), y).predict(X)
kp.SVC(kernel="linear", C=100).fit(X[:100, :2], y[:100])
kp.SVR().fit(X[:, :2], X[:, 0]).predict(X[:, :2])
kp.KernelRidge().fit(X, y).predict(X)
kp.NystromFeatures(kp.RBF(gamma=0.01)).fit_transform(X)
"""


def test_the_first_small_jobs_after_installing_compile_nothing(tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path), "KERNELPROOF_COMPILE": ""}
    subprocess.run([sys.executable, "-c", FIRST_JOBS], cwd=tmp_path, env=environment, check=True)
    assert not list(tmp_path.rglob("*.nb?"))
