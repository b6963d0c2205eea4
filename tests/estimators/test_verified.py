import warnings

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, MaxAbsScaler, MinMaxScaler, Normalizer

import kernelproof as kp

X = np.random.default_rng(0).uniform(0.1, 2, (30, 2))
Y = X[:, 0] > X[:, 1]


@pytest.mark.parametrize(
    "options",
    [{"kernel": "tanh(dot(x,z))"}, {"kernel": "sigmoid"}, {"kernel": "poly", "coef0": -1}],
)
def test_a_refuted_kernel_is_refused_with_its_witness(options):
    with pytest.raises(kp.NotAKernelError) as caught:
        kp.SVC(**options).fit(X, Y)
    assert kp.check(caught.value.verdict).status == "refuted"


def test_going_ahead_unverified_warns_and_is_recorded():
    with pytest.warns(kp.KernelproofWarning, match="unverified"):
        model = kp.SVC(kernel="tanh(dot(x,z)/4)", allow_unverified=True).fit(X, Y)
    assert (model.verified_, model.verdict_.status) == (False, "refuted")
    assert model.score(X, Y) > 0.7


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("exp(-norm(x-z)^2)", "R^2"),
        ("dot(x,z)/(norm(x)*norm(z))", "nonzero^2"),
        ("dot(sqrt(x),sqrt(z))", "[0,inf)^2"),
        ("dot(log(x),log(z))", "(0,inf)^2"),
    ],
)
def test_a_formula_is_proved_on_the_widest_domain_that_holds_the_data(formula, domain):
    model = kp.SVC(kernel=formula).fit(X, Y)
    assert (model.verified_, model.verdict_.domain) == (True, domain)


def test_rows_outside_the_proof_are_refused_at_fit_and_at_predict():
    model = kp.SVC(kernel="dot(x,z)", domain="[0,inf)^n")
    with pytest.raises(kp.InputError, match=r"row 1 is outside \[0,inf\)\^n"):
        model.fit([[1, 1], [1, -1]], [0, 1])
    with pytest.raises(kp.InputError, match="row 0 is outside"):
        model.fit(X, Y).predict([[-1, 1]])
    with pytest.warns(kp.KernelproofWarning, match="outside"):
        assert not model.set_params(allow_unverified=True).predict([[-1, 1]])[0]


SPREAD = np.array([[10, 3], [11, 7], [13, 4], [20, 5]])


@pytest.mark.parametrize(
    ("scaler", "options", "row", "distance", "helps"),
    [
        (MinMaxScaler(), {}, [9.5, 4], "by 0.05 in a column", True),
        (MinMaxScaler((2, 5)), {"domain": "[2,5]^n"}, [21, 4], "by 0.3 in", True),
        (
            make_column_transformer((MinMaxScaler(), [0]), ("passthrough", [1])),
            {},
            [9, 4],
            "0.1",
            True,
        ),
        (
            make_column_transformer((MinMaxScaler(), [0]), ("passthrough", [1])),
            {},
            [9, -4],
            "4",
            False,
        ),
        (MaxAbsScaler(), {}, [-10, 4], "by 0.5 in", False),
        (Binarizer(threshold=99), {"domain": "[0,1)^n"}, [100, 0], "on an edge", False),
        ("passthrough", {}, [-1, 4], "by 1 in", False),
        (MinMaxScaler(), {"kernel": "x.z", "domain": "[0,1]^1 x [-9,9]^1"}, [9, 4], "0.1", True),
        (Normalizer(), {"kernel": "x.z", "domain": "sphere^2"}, [0, 0], "by ", False),
    ],
)
def test_a_row_outside_is_told_how_far_and_whether_clipping_helps(
    scaler, options, row, distance, helps
):
    model = make_pipeline(scaler, kp.SVR(**{"kernel": "sum(min(x,z))", **options}))
    with warnings.catch_warnings(action="ignore"):
        model.fit(SPREAD, [0, 1, 2, 3])
    with pytest.raises(kp.InputError, match=f"row 1 is outside .* kernel, .*{distance}") as caught:
        model.predict(np.array([SPREAD[0], row]))
    assert ("MinMaxScaler(clip=True)" in str(caught.value)) == helps


def test_a_saved_pipeline_gives_the_advice_to_clip_and_it_works(tmp_path):
    model = make_pipeline(MinMaxScaler(), kp.SVC(kernel="sum(min(x,z))")).fit(SPREAD, [0, 0, 1, 1])
    kp.save(model, tmp_path / "model.json")
    model = kp.load(tmp_path / "model.json")
    with pytest.raises(kp.InputError, match=r"1 more\), by up to 0.2 in .*clip=True"):
        model.predict([[9, 7], [8, 7]])
    assert model.set_params(minmaxscaler__clip=True).predict([[9, 7], [8, 7]]).tolist() == [0, 0]


@pytest.mark.parametrize("options", [{"assume": "g = 0.5"}, {"kernel_params": {"g": 0.5}}])
def test_a_parameter_takes_its_value(options):
    given = kp.SVC(kernel="exp(-g*norm(x-z)^2)", **options).fit(X, Y)
    assert given.dual_objective_ == pytest.approx(kp.SVC(gamma=0.5).fit(X, Y).dual_objective_)


def test_a_python_feature_map_fits_like_its_formula():
    kernels = kp.FeatureKernel(lambda point: point**2), "dot(x^2,z^2)"
    first, second = (kp.SVC(kernel=kernel).fit(X, Y).decision_function(X) for kernel in kernels)
    assert first == pytest.approx(second, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kernel": "rfb"}, "nor in the catalog; did you mean rbf"),
        ({"kernel": "exp(-g*norm(x-z)^2)"}, "g needs a value"),
        ({"kernel": "min(x,z)"}, "the data has 2 column"),
        ({"kernel": "dot(x,z)", "domain": "R^3"}, r"R\^2 would fit"),
        ({"kernel": kp.Linear().columns([0, 4])}, "the kernel needs 5"),
        ({"assume": "g = 1"}, "not a formula with parameters"),
    ],
)
def test_a_kernel_that_does_not_suit_the_data_is_explained(options, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.SVC(**options).fit(X, Y)


def test_a_precomputed_table_fits_like_its_kernel_and_asks_for_the_right_shape():
    table = kp.RBF(gamma=1).gram(X)
    model = kp.SVC(kernel="precomputed").fit(table, Y)
    expected = kp.SVC(gamma=1).fit(X, Y).decision_function(X[:5])
    assert model.decision_function(table[:5]) == pytest.approx(expected, abs=1e-6)
    with pytest.raises(kp.InputError, match="5 × 30"):
        model.predict(table[:5, :5])


@pytest.mark.parametrize("table", [[[1, 2], [2, 1]], [[1, 0.5], [0.1, 1]]])
def test_an_indefinite_or_asymmetric_table_is_refused(table):
    with pytest.raises(kp.NotAKernelError) as caught:
        kp.SVC(kernel="precomputed").fit(table, [0, 1])
    assert caught.value.verdict.witness.rows == (0, 1)
