import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, OneHotEncoder, StandardScaler

import kernelproof as kp
from kernelproof.estimators.clipping import clipped_rows

SAMPLE = Path(__file__).with_name("model_format_1.json")
X = np.random.default_rng(0).normal(size=(40, 3))
Y = np.array(["low", "mid", "high"])[np.digitize(X[:, 0], [-0.4, 0.4])]

FRAME = pd.DataFrame({"tint": Y[::-1], "a": X[:, 0], "code": np.arange(40) % 3, "b": X[:, 1]})
GAPS = FRAME.mask(np.random.default_rng(1).random(FRAME.shape) < 0.1)


def by_columns(*parts):
    return make_pipeline(make_column_transformer(*parts), kp.SVC())


def filled(strategy, step):
    return make_pipeline(SimpleImputer(strategy=strategy), step)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.mark.parametrize(
    ("model", "rows", "labels"),
    [
        (kp.SVC(), X, Y),
        (kp.NuSVC(nu=0.3, probability=True), csr_array(X), Y),
        (kp.NuSVR(kernel="exp(-norm(x-z))"), X, X[:, 0]),
        (make_pipeline(StandardScaler(), kp.OneClassSVM(nu=0.1)), X, None),
        (kp.OneClassSVM(kernel="precomputed"), X @ X.T + 9, None),
        (kp.SVC(probability=True, random_state=3), X, Y),
        (kp.SVC(kernel=kp.RBF(sigma=3) + kp.Linear() / 3, C=math.inf), X, X[:, 0] > 0),
        (kp.SVC(kernel="exp(-g*norm(x-z)^2)", assume=["g = 0.3"]), X, Y),
        (kp.SVC(class_weight={np.int64(1): np.float32(2)}), X, (X[:, 0] > 0) * 1),
        (kp.SVC(kernel="precomputed"), X @ X.T, Y),
        (make_pipeline(StandardScaler(), kp.SVC()), pd.DataFrame(X, columns=list("abc")), Y),
        (make_pipeline(MinMaxScaler((-1, 1), clip=True), kp.SVC()), X, Y),
        (make_pipeline(StandardScaler(with_mean=False), kp.SVC()), csr_array(X), Y),
        (kp.SVR(kernel="sum(min(x,z))"), csr_array(X.clip(min=0)), X[:, 0]),
        (kp.SVR(kernel="exp(-norm(x-z))", epsilon=0.3), X, X[:, 0]),
        (make_pipeline(MaxAbsScaler(), kp.SVC()), csr_array(X), Y),
        (make_pipeline(SimpleImputer(), StandardScaler(), kp.SVC()), GAPS[["a", "b"]], Y),
        (
            by_columns(
                (filled("most_frequent", OneHotEncoder()), ["tint"]),
                (filled("constant", OneHotEncoder()), ["code"]),
                (filled("median", MinMaxScaler()), ["a"]),
                (SimpleImputer(), ["b"]),
            ),
            GAPS,
            Y,
        ),
        (by_columns((StandardScaler(), slice("a", "code")), ("passthrough", [-1])), FRAME, Y),
        (by_columns((StandardScaler(), [False, True, False, True])), FRAME, Y),
        (by_columns((StandardScaler(), slice(1, 3)), (MinMaxScaler(), [])), FRAME, Y),
        (kp.SVR(epsilon=100), X, X[:, 0]),
        (kp.SVR(kernel="precomputed"), X @ X.T, X[:, 0]),
        (kp.KernelRidge(kernel="laplacian"), pd.DataFrame(X, columns=list("abc")), X[:, 0]),
        (kp.KernelRidge(alpha=np.array([1, 2]), kernel=kp.RBF(gamma=1)), X, X[:, :2]),
        (
            make_pipeline(
                ColumnTransformer(
                    [
                        ("texts", OneHotEncoder(drop="first"), ["tint", "code"]),
                        ("numbers", StandardScaler(), make_column_selector("^a$")),
                    ],
                    remainder="passthrough",
                ),
                MinMaxScaler(),
                kp.SVC(),
            ),
            FRAME,
            Y,
        ),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_loaded_model_gives_identical_scores_and_fits_again(path, model, rows, labels):
    kp.save(model.fit(rows, labels), path)
    loaded = kp.load(path)
    if hasattr(model, "decision_function"):
        assert np.array_equal(loaded.decision_function(rows), model.decision_function(rows))
    assert loaded.predict(rows).tolist() == model.predict(rows).tolist()
    method = "predict_proba" if hasattr(model, "predict_proba") else "predict"
    expected = getattr(model, method)(rows).tolist()
    assert getattr(loaded, method)(rows).tolist() == expected
    assert getattr(loaded.fit(rows, labels), method)(rows).tolist() == expected


def test_a_file_of_the_first_format_still_loads():
    model = kp.load(SAMPLE)
    assert model[-1].verdict_.status == "proved"
    assert model.decision_function([[1.5, 0]])[0] == pytest.approx(0.6452, abs=5e-5)
    assert model.predict([[1.5, 0], [0.5, 0]]).tolist() == ["right", "left"]


@pytest.mark.parametrize(
    ("shape", "rows", "expected"),
    [
        ("columns", np.array([[0.0, "red"], [0.0, "tan"]], dtype=object), ["left", "right"]),
        ("svr", [[10]], [pytest.approx(21)]),
        ("ridge", [[1], [2]], [pytest.approx([1, 2]), pytest.approx([2, 4])]),
        ("sparse", [[0, 0, 1.5], [0.5, 0, 0]], ["right", "left"]),
    ],
)
def test_files_of_the_second_format_still_load(shape, rows, expected):
    model = kp.load(SAMPLE.with_name(f"model_format_2_{shape}.json"))
    assert model.predict(rows).tolist() == expected


@pytest.mark.parametrize("name", ["minmax", "minmax_columns"])
def test_a_model_of_the_second_format_clips_as_it_did(name):
    model = kp.load(SAMPLE.with_name(f"model_format_2_{name}.json"))
    rows = np.array([[x, "red"] for x in (10, 20, 100)], dtype=object)
    scores = model.predict(rows[:, : model.n_features_in_])
    assert scores == pytest.approx([19.9] * 3)
    assert clipped_rows(model, rows[:, : model.n_features_in_]).tolist() == [1, 2]


def test_a_file_of_the_third_format_imputes_and_clips():
    model = kp.load(SAMPLE.with_name("model_format_3_imputed.json"))
    rows = np.array([[math.nan, "red"], [2, "red"], [2, math.nan], [0, "red"], [-5, "red"]], object)
    with pytest.warns(kp.KernelproofWarning, match="clipped to it, first row 4"):
        gap, median, no_tint, lowest, below = model.predict(rows)
    assert (gap, below) == (median, lowest)
    assert (median, no_tint) == pytest.approx((4, 14), abs=0.01)


def test_a_file_of_the_third_format_holds_sigmoids():
    model = kp.load(SAMPLE.with_name("model_format_3_probabilities.json"))
    assert (type(model), model.classes_.tolist()) == (kp.NuSVC, ["high", "low"])
    assert model.dual_coef_.toarray().shape == (1, 4)
    assert model.decision_function([[0, 1]]) == pytest.approx(7 / 6)
    assert model.predict_proba([[0, 1]])[0] == pytest.approx([0.1583, 0.8417], abs=1e-4)


def test_a_file_of_the_third_format_holds_the_width_of_a_tube():
    model = kp.load(SAMPLE.with_name("model_format_3_nu_svr.json"))
    assert (model.predict([[10]])[0], model.epsilon_) == pytest.approx((21, 1))


def test_a_file_of_the_third_format_holds_a_region():
    model = kp.load(SAMPLE.with_name("model_format_3_novelty.json"))
    assert model.score_samples([[1], [0]]) == pytest.approx([math.exp(-1), (1 + math.exp(-2)) / 2])
    assert model.predict([[1], [0]]).tolist() == [-1, 1]


def test_a_model_that_did_not_converge_warns_when_loaded(path):
    with pytest.warns(kp.KernelproofWarning, match="did not converge"):
        kp.save(kp.SVC(max_iter=1).fit(X, Y), path)
    with pytest.warns(kp.KernelproofWarning, match="did not converge"):
        assert not kp.load(path).converged_


def test_sparse_support_vectors_are_saved_as_such(path):
    sample = SAMPLE.with_name("model_format_2_sparse.json")
    kp.save(kp.load(sample), path)
    first, second = (json.loads(p.read_text())["estimator"]["fitted"] for p in (sample, path))
    assert first["support_vectors_"] == second["support_vectors_"]
    assert second["support_vectors_"] == {"indptr": [0, 0, 1], "indices": [2], "data": [2.0]}


def test_an_unverified_model_says_so_when_loaded_and_cannot_be_passed_off(path):
    with pytest.warns(kp.KernelproofWarning):
        kp.save(kp.SVC(kernel="sigmoid", allow_unverified=True).fit(X, Y), path)
    with pytest.warns(kp.KernelproofWarning, match="unverified"):
        assert not kp.load(path).verified_
    path.write_text(path.read_text().replace('"verified":false', '"verified":true'))
    with pytest.raises(kp.InputError, match="no proof covers"):
        kp.load(path)


def test_a_proof_of_another_formula_is_rejected(path):
    document = json.loads(SAMPLE.read_text())
    document["estimator"]["verdict"]["formula"] = "tanh(dot(x,z))"
    path.write_text(json.dumps(document))
    with pytest.raises(kp.EvidenceError, match="does not hold"):
        kp.load(path)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text[:300], "cut short"),
        (lambda text: "1,2,3", "not a kernelproof model"),
        (lambda text: text.replace('"format":1', '"format":99', 1), "model format 99"),
        (lambda text: text.replace('"intercept_"', '"other"'), "lacks 'intercept_'"),
        (lambda text: text.replace('"intercept_":[0.0]', '"intercept_":[NaN]'), "finite"),
        (lambda text: text.replace('"width":2', '"width":3'), "damaged"),
    ],
)
def test_a_damaged_or_foreign_file_is_explained(path, edit, cause):
    path.write_text(edit(SAMPLE.read_text()))
    with pytest.raises(kp.InputError, match=cause):
        kp.load(path)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (kp.SVC(kernel=kp.FeatureKernel(np.sort)), "Python function"),
        (make_pipeline(PCA(), kp.SVC()), "cannot hold a PCA"),
        (make_pipeline(SimpleImputer(add_indicator=True), kp.SVC()), "with no indicator"),
    ],
)
def test_what_a_file_cannot_hold_is_refused_and_nothing_is_written(path, model, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.save(model.fit(X, Y), path)
    assert not path.exists()


@pytest.mark.parametrize(
    ("kernel", "changes"),
    [
        ("rbf", {"svc__kernel": "precomputed"}),
        ("precomputed", {"svc__kernel": "rbf"}),
        ("precomputed", {"svc__kernel": kp.RBF(1)}),
        ("rbf", {"svc__C": -1}),
        ("rbf", {"standardscaler__with_std": True}),
    ],
)
def test_a_change_after_the_fit_that_spoils_the_file_is_refused(path, kernel, changes):
    model = make_pipeline(StandardScaler(with_mean=False, with_std=False), kp.SVC(kernel=kernel))
    kp.save(model.fit(X @ X.T, Y), path)
    before = path.read_bytes()
    with pytest.raises(kp.InputError, match="changed after the fit"):
        kp.save(model.set_params(**changes), path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "changes",
    [
        {"svc__kernel": "linear", "svc__gamma": 9, "svc__C": 5},
        {"svc__kernel": kp.Laplacian(2), "svc__domain": "[0,1]^n"},
        {"svc__decision_function_shape": "ovo"},
        {"standardscaler__with_mean": False},
        {"standardscaler__with_std": False},
    ],
)
def test_after_another_change_the_file_predicts_as_the_model_does(path, changes):
    model = make_pipeline(StandardScaler(), kp.SVC()).fit(X, Y).set_params(**changes)
    kp.save(model, path)
    assert kp.load(path).decision_function(X) == pytest.approx(model.decision_function(X))
