import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn.svm
from scipy.sparse import csr_array
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

import kernelproof as kp
from kernelproof.formula.exact import evaluate_exact
from kernelproof.formula.parser import parse_term
from kernelproof.numeric.floats import evaluate_floats

RINGS = np.array([[1, 0], [-1, 0], [0, 1], [0, -1], [3, 0], [-3, 0], [0, 3], [0, -3]], float)
SIDES = [-1] * 4 + [1] * 4
ROWS = np.random.default_rng(0).normal(size=(60, 2))
SQUARE = "(dot(x,z) + 1)^2"


def values(score, rows):
    return evaluate_floats(parse_term(score.formula), rows, rows)


def test_the_two_rings_are_parted_by_a_circle():
    spelled = kp.spell_out(kp.SVC(kernel=SQUARE, C=10).fit(RINGS, SIDES))
    assert spelled.equation == "0.25*x1^2 + 0.25*x2^2 - 1.25 = 0"
    assert spelled.weights == pytest.approx(
        dict.fromkeys(spelled.features, 0) | {"x1^2": 0.25, "x2^2": 0.25}, abs=1e-6
    )
    assert "between -1 and 1 is a circle of radius 2.236 around (0, 0)" in str(spelled)


@pytest.mark.parametrize(
    ("stretch", "shape"),
    [([2, 2], "a circle of radius 4.472 around (10, -5)"), ([1, 2], "an ellipse around (10, -5)")],
)
def test_the_shape_is_that_in_the_unscaled_columns(stretch, shape):
    model = make_pipeline(StandardScaler(), kp.SVC(kernel=SQUARE, C=100))
    model.fit(RINGS * stretch + [10, -5], SIDES)
    assert kp.spell_out(model).scores[0].shape == shape


@pytest.mark.parametrize(
    "scalers",
    [
        [],
        [StandardScaler()],
        [StandardScaler(with_mean=False), MinMaxScaler()],
        [RobustScaler(), MaxAbsScaler()],
    ],
    ids=str,
)
@pytest.mark.parametrize("kernel", [SQUARE, "cos(x1 - z1) + dot(x, [[2,1],[1,2]]@z)"])
def test_the_equation_gives_the_models_scores(scalers, kernel):
    rows = ROWS * [30, 0.5] + [2000, 1] if scalers else ROWS
    model = make_pipeline(*scalers, kp.SVC(kernel=kernel)).fit(rows, ROWS.prod(axis=1) > 0.1)
    (score,) = kp.spell_out(model).scores
    assert values(score, rows) == pytest.approx(model.decision_function(rows), abs=1e-3)


def test_the_equation_holds_for_a_column_far_from_zero():
    rows = ROWS * [100, 1] + [1.7e9, 0]  # such as times in seconds
    model = make_pipeline(StandardScaler(), kp.SVC(kernel="(dot(x,z) + 1)^3"))
    spelled = kp.spell_out(model.fit(rows, np.linalg.norm(ROWS, axis=1) > 1))
    formula, points = parse_term(spelled.scores[0].formula), [[*map(Fraction, r)] for r in rows]
    scores = [float(evaluate_exact(formula, point, point, {})) for point in points]
    assert scores == pytest.approx(model.decision_function(rows), abs=1e-3)
    assert "more digits than a float" in str(spelled)


def test_a_small_circle_far_away_keeps_its_centre():
    model = make_pipeline(StandardScaler(), kp.SVC(kernel=SQUARE, C=100))
    (score,) = kp.spell_out(model.fit(RINGS / 10 + [1e8 + 0.5, 5], SIDES)).scores
    assert score.shape == "a circle of radius 0.2236 around (100000000.5, 5)"


def test_a_column_that_is_zero_in_every_support_vector_is_kept():
    rows = np.array([[-1, 0], [1, 0], [-2, 0], [2, 0], [3, 1], [4, 1], [5, 1]], float)
    model = make_pipeline(StandardScaler(), kp.SVC(kernel="(dot(x,z) + 10)^2", C=100))
    model.fit(rows, rows[:, 0] > 0)
    assert not rows[model[-1].support_, 1].any()
    (score,) = kp.spell_out(model).scores
    assert values(score, rows) == pytest.approx(model.decision_function(rows), abs=1e-2)


def test_a_constant_score_is_not_called_a_boundary():
    spelled = kp.spell_out(kp.SVC(kernel="linear").fit(RINGS, SIDES))
    assert str(spelled).startswith("No boundary parts -1 and 1")


def test_a_search_inside_a_pipeline_is_opened():
    search = GridSearchCV(kp.SVC(kernel=SQUARE), {"C": [10, 100]}, cv=2)
    model = make_pipeline(make_pipeline(StandardScaler()), search).fit(RINGS, SIDES)
    assert kp.spell_out(model).equation == "0.25*x1^2 + 0.25*x2^2 - 1.25 = 0"


def test_each_pair_of_classes_has_its_own_boundary():
    labels = np.array(["a", "b", "c"])[np.digitize(np.linalg.norm(ROWS, axis=1), [0.8, 1.5])]
    model = kp.SVC(kernel=SQUARE, decision_function_shape="ovo").fit(ROWS, labels)
    spelled = kp.spell_out(model)
    assert [score.classes for score in spelled.scores] == [("a", "b"), ("a", "c"), ("b", "c")]
    features = kp.feature_map(SQUARE, dim=2).transform(ROWS)
    for score, expected in zip(spelled.scores, -model.decision_function(ROWS).T, strict=True):
        assert features @ [*score.weights.values()] + score.intercept == pytest.approx(expected)
    with pytest.raises(kp.InputError, match="3 functions"):
        spelled.equation  # noqa: B018


def test_a_regression_recovers_its_polynomial():
    frame = pd.DataFrame(ROWS, columns=["u", "v"])
    target = 3 * frame.u * frame.v - 2 * frame.v + 1
    ridge = kp.KernelRidge(kernel=SQUARE, alpha=1e-8).fit(frame, target)
    assert kp.spell_out(ridge).equation == "y = 3*u*v - 2*v + 1"
    tube = kp.SVR(kernel=SQUARE).fit(ROWS, target)
    assert values(kp.spell_out(tube).scores[0], ROWS) == pytest.approx(tube.predict(ROWS), abs=2e-3)
    both = kp.KernelRidge(kernel="linear", alpha=1e-8).fit(ROWS, ROWS[:, ::-1])
    assert [s.equation for s in kp.spell_out(both, ["a", "b"]).scores] == ["y1 = b", "y2 = a"]


def test_a_model_of_sparse_rows_is_spelled_out_too():
    model = kp.SVC(kernel=SQUARE, C=10).fit(csr_array(RINGS), SIDES)
    assert kp.spell_out(model).equation == "0.25*x1^2 + 0.25*x2^2 - 1.25 = 0"


def test_after_another_step_the_columns_are_its_outputs():
    model = make_pipeline(PCA(1), kp.SVC(kernel="linear")).fit(ROWS, ROWS[:, 0] > 0)
    assert kp.spell_out(model).features == ["pca0"]
    assert "PCA" in str(kp.spell_out(model))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: kp.SVC().fit(RINGS, SIDES), "infinitely many features"),
        (lambda: kp.SVC(kernel="precomputed").fit(np.eye(8), SIDES), "precomputed"),
        (kp.SVC, "must be fitted"),
        (sklearn.svm.SVC, "not sklearn"),
    ],
)
@pytest.mark.filterwarnings("ignore::kernelproof.KernelproofWarning")
def test_what_cannot_be_spelled_out_is_refused(make, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.spell_out(make())


def test_names_must_match_the_columns():
    with pytest.raises(kp.InputError, match="each of the 2 columns"):
        kp.spell_out(kp.SVC(kernel=SQUARE).fit(RINGS, SIDES), names=["a"])
    with pytest.raises(kp.InputError, match="must all differ"):
        kp.spell_out(kp.SVC(kernel=SQUARE).fit(RINGS, SIDES), names=["a", "a"])


def test_the_example_runs(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "feature_map.py"))
    assert "Gram matrix: True" in capsys.readouterr().out
