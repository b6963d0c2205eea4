import copy
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import kernel_ridge, svm
from sklearn.model_selection import GridSearchCV, cross_val_score

import kernelproof as kp

pytestmark = pytest.mark.filterwarnings("ignore:going ahead unverified")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(18, 3))
Y = np.arange(18) % 3
WORDS = ["".join(RNG.choice(list("012"), 3)) + "345"[y] * (2 + i % 4) for i, y in enumerate(Y)]
SERIES = [list(RNG.normal(y, 0.3, 2 + i % 5)) for i, y in enumerate(Y)]


def of_points(x, z):
    return math.exp(-((np.sort(x) - np.sort(z)) ** 2).sum())


def of_matrices(A, B):
    return np.sort(A, axis=1) @ np.sort(B, axis=1).T


def letters(s, t, power=1):
    return sum(a == b for a in s for b in t) ** power / 10


def of_lists(first, second):
    return [[letters(s, t) for t in second] for s in first]


def jaccard(a, b):
    return len(a & b) / len(a | b)


def of_series(a, b):
    return sum(math.exp(-((s - t) ** 2)) for s in a for t in b) / len(a) / len(b)


def table(function, left, right):
    if function in (of_matrices, of_lists):
        return np.array(function(left, right))
    return np.array([[function(a, b) for b in right] for a in left])


def unverified(kernel, kind=kp.SVC, **options):
    return kind(kernel=kernel, allow_unverified=True, **options)


@pytest.mark.parametrize(
    ("ours", "theirs", "options"),
    [
        (kp.SVC, svm.SVC, {"tol": 1e-7}),
        (kp.SVR, svm.SVR, {"tol": 1e-7}),
        (kp.KernelRidge, kernel_ridge.KernelRidge, {}),
    ],
)
@pytest.mark.parametrize(
    ("function", "rows"),
    [
        (of_points, X),
        (of_matrices, X),
        (letters, WORDS),
        (of_lists, ["1", *WORDS[1:]]),
        (jaccard, [set(word) for word in WORDS]),
        (of_series, SERIES),
    ],
)
def test_a_black_box_fits_as_its_table_does(ours, theirs, options, function, rows):
    old, new = rows[:14], rows[14:]
    with pytest.warns(kp.KernelproofWarning, match=f"unverified.*{function.__name__} is 'unknown'"):
        model = unverified(function, ours, **options).fit(old, Y[:14])
    peer = theirs(kernel="precomputed", **options).fit(table(function, old, old), Y[:14])
    method = "decision_function" if ours is kp.SVC else "predict"
    expected = getattr(peer, method)(table(function, new, old))
    np.testing.assert_allclose(getattr(model, method)(new), expected, atol=1e-3)
    np.testing.assert_allclose(getattr(model, method)(new[:1]), expected[:1], atol=1e-3)
    assert not model.verified_


@pytest.mark.parametrize("container", [tuple, np.array, pd.Series])
def test_strings_may_come_in_any_kind_of_list(container):
    model = unverified(letters).fit(container(WORDS), Y)
    assert model.predict(container(WORDS)).tolist() == Y.tolist()
    with pytest.raises(kp.InputError, match="must be a list"):
        model.predict(WORDS[0])


def test_a_frame_of_text_keeps_its_column_names():
    frame = pd.DataFrame({"a": list("pqr" * 6), "b": list("st" * 9)})
    model = unverified(letters, C=100).fit(frame, Y)
    assert model.score(frame, Y) == 1
    with pytest.raises(kp.InputError, match="feature names"):
        model.predict(frame[["b", "a"]])


def test_sparse_rows_fit_as_dense_ones_do_and_keep_their_width():
    model = unverified(of_points, kp.SVR).fit(csr_array(X), Y)
    expected = unverified(of_points, kp.SVR).fit(X, Y).predict(X)
    np.testing.assert_allclose(model.predict(csr_array(X)), expected)
    with pytest.raises(kp.InputError, match="3 features"):
        model.predict(X[:, :1])


def test_a_function_may_look_its_rows_up():
    known = dict(zip(range(1000, 1018), WORDS, strict=True))
    rows = [[key] for key in known]
    model = unverified(lambda x, z: letters(known[x[0]], known[z[0]])).fit(rows, Y)
    assert model.score(rows, Y) == 1


def test_a_witness_among_the_rows_is_refused_or_warned_of():
    def overlap(a, b):
        return len(a & b) / min(len(a), len(b))

    rows, labels = [{7}, {1}, {1, 2}, {2}], [0, 1, 1, 0]
    with pytest.raises(kp.NotAKernelError, match=r"(?s)row\(s\) 1, 2, 3.*allow_unverified=True"):
        kp.SVC(kernel=overlap).fit(rows, labels)
    with pytest.warns(kp.KernelproofWarning, match="overlap is 'refuted'"):
        assert unverified(overlap).fit(rows, labels).verdict_.witness.indices == (1, 2, 3)


@pytest.mark.parametrize(("function", "rows"), [(of_points, X), (letters, WORDS)])
def test_without_permission_the_error_says_what_to_do(function, rows):
    with pytest.raises(kp.UnprovedKernelError, match=r"(?s)be\s+traced.*allow_unverified=True"):
        kp.SVC(kernel=function).fit(rows, Y)


def test_prediction_calls_it_once_for_each_support_vector():
    seen = []

    def watched(s, t):
        seen.append(s)
        return letters(s, t)

    model = unverified(watched, C=100).fit(WORDS, Y)
    seen.clear()
    model.predict(["0133"])
    assert seen == [WORDS[i] for i in model.support_]
    assert len(seen) < len(WORDS)


def test_a_model_without_support_vectors_predicts_its_intercept():
    model = unverified(of_lists, kp.SVR, epsilon=10).fit(WORDS, Y)
    assert model.predict(["01"]).tolist() == model.intercept_.tolist()


def test_searches_and_kernel_params_reach_the_function():
    model = unverified(letters, kernel_params={"power": 0})
    with pytest.warns(kp.KernelproofWarning, match="alike"):
        assert cross_val_score(model, WORDS, Y, cv=2).max() < 0.5
        search = GridSearchCV(model, {"kernel__power": [0, 1]}, cv=2).fit(WORDS, Y)
    assert (search.best_params_, search.score(WORDS, Y)) == ({"kernel__power": 1}, 1)
    assert cross_val_score(unverified(of_series), SERIES, Y, cv=2).min() > 0.7


@pytest.mark.parametrize("rows", [X, [[list(s), [0.0]] for s in SERIES]])
def test_the_function_cannot_change_the_rows(rows):
    def careless(a, b):
        value = of_series(np.ravel(a[0]), np.ravel(b[0]))
        for row in (a, b):
            (row[0] if isinstance(row, list) else row)[0] += 1
        return value

    given = copy.deepcopy(rows)
    model = unverified(careless, kp.KernelRidge).fit(given, Y)
    np.testing.assert_array_equal(model.predict(given), model.predict(given))
    np.testing.assert_equal(given, rows)
    np.testing.assert_equal(list(model.X_fit_), list(rows))


def test_a_missing_value_or_an_exception_names_its_rows():
    def partly(s, t):
        return math.nan if t == "?" else letters(s, t)

    with pytest.raises(kp.InputError, match="row 0 and row 2, the kernel returned nan"):
        unverified(partly).fit(["a", "b", "?"], [0, 1, 0])
    model = unverified(partly).fit(["a", "ab"], [0, 1])
    with pytest.raises(kp.InputError, match="row 1 and training row 0, the kernel returned nan"):
        model.predict(["a", "?"])
    with pytest.raises(kp.InputError, match="row 0 and training row 0, the kernel raised Type"):
        model.predict([None])


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (unverified(letters, domain="R^n"), Y, "no domain"),
        (unverified(letters), Y[1:], "inconsistent numbers"),
        (unverified(jaccard), Y, "must return a number for two rows"),
        (unverified(lambda s, t, gamma: 1, gamma="auto"), Y, "give gamma a number"),
    ],
)
def test_what_does_not_suit_objects_is_refused(model, labels, message):
    with pytest.raises(kp.InputError, match=message):
        model.fit(WORDS, labels)


def test_the_model_pickles_but_has_no_file_or_equation(tmp_path):
    model = unverified(letters).fit(WORDS, Y)
    assert pickle.loads(pickle.dumps(model)).score(WORDS, Y) == 1
    with pytest.raises(kp.InputError, match="holds no code"):
        kp.save(model, tmp_path / "model.json")
    assert not list(tmp_path.iterdir())
    with pytest.raises(kp.InputError, match="not proved"):
        kp.spell_out(model)


def test_a_refit_with_a_formula_forgets_the_function():
    model = unverified(letters).fit(WORDS, Y).set_params(kernel="rbf").fit(X, Y)
    np.testing.assert_array_equal(
        model.decision_function(X), kp.SVC().fit(X, Y).decision_function(X)
    )
