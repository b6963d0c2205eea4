import numpy as np
import pytest
import sklearn.kernel_ridge
import sklearn.svm
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import kernelproof as kp
from kernelproof.solver import least_squares


def waves(rows=200):
    random = np.random.default_rng(0)
    X = random.uniform(0, 2, size=(rows, 3))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] + 0.1 * random.normal(size=rows)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([kp.SVR(), kp.KernelRidge(), kp.KernelRidge(kernel="rbf")])
def test_they_keep_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(kp.SVR(), sklearn.svm.SVR()), (kp.KernelRidge(), sklearn.kernel_ridge.KernelRidge())],
)
def test_their_defaults_are_scikit_learns(ours, theirs):
    assert theirs.get_params().items() <= ours.get_params().items()


@pytest.mark.parametrize("rows", [100, 1500])
@pytest.mark.parametrize("options", [{}, {"C": 10, "epsilon": 0}, {"kernel": "linear"}])
def test_svr_agrees_with_libsvm(rows, options):
    X, y = waves(rows)
    weights = np.resize([1, 2, 0.5], rows)
    options = {"gamma": 0.7, "tol": 1e-6, **options}
    ours = kp.SVR(**options).fit(X, y, weights)
    theirs = sklearn.svm.SVR(**options).fit(X, y, weights)
    assert ours.converged_
    assert ours.predict(X) == pytest.approx(theirs.predict(X), abs=1e-3)
    assert ours.n_support_ == pytest.approx(theirs.n_support_, abs=2)


def test_svr_is_not_disturbed_by_a_large_offset_in_the_targets():
    X, y = waves()
    model = kp.SVR().fit(X, y + 1e9)
    assert model.converged_
    assert model.predict(X) - 1e9 == pytest.approx(kp.SVR().fit(X, y).predict(X), abs=1e-3)


def test_a_tube_that_holds_every_target_needs_no_support_vector():
    model = kp.SVR(epsilon=5).fit([[0], [1], [2]], [1, 2, 3])
    assert (len(model.support_), model.predict([[7]]).tolist()) == (0, [2])


@pytest.mark.parametrize("kernel", ["linear", "rbf", "polynomial", "laplacian", "cosine", "chi2"])
def test_ridge_agrees_with_scikit_learn(kernel):
    X, y = waves()
    targets, weights = np.column_stack([y, y**2]), np.resize([1, 2, 0], len(y))
    gamma = 0.5 if kernel == "chi2" else None  # scikit-learn has no default for it
    ours, theirs = (
        kind(alpha=[0.1, 2], kernel=kernel, gamma=gamma).fit(X, targets, weights)
        for kind in (kp.KernelRidge, sklearn.kernel_ridge.KernelRidge)
    )
    assert ours.dual_coef_ == pytest.approx(theirs.dual_coef_, abs=1e-7)
    assert ours.predict(X) == pytest.approx(theirs.predict(X), abs=1e-7)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("kernel", ["cosine", "chi2"])
def test_ridge_takes_a_row_of_zeros_as_scikit_learn_does(kernel, form, tmp_path):
    X, y = waves()
    X[3] = 0
    kp.save(kp.KernelRidge(kernel=kernel, gamma=1).fit(form(X), y), tmp_path / "model.json")
    theirs = sklearn.kernel_ridge.KernelRidge(kernel=kernel, gamma=1).fit(X, y)
    assert kp.load(tmp_path / "model.json").predict(form(X)) == pytest.approx(theirs.predict(X))


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("kernel", ["cosine", "dot(x,z)/(norm(x)*norm(z))"])
def test_a_row_whose_norm_underflows_is_refused(kernel, form):
    X, y = waves()
    model = kp.KernelRidge(kernel=kernel).fit(X, y)
    assert model.predict(form(X * 1e-150)) == pytest.approx(model.predict(X))
    for size in (1e-160, 1e-170):
        rows = X.copy()
        rows[5] *= size
        with pytest.raises(kp.InputError, match="row 5 is so near 0"):
            model.predict(form(rows))
    with pytest.raises(kp.InputError, match="row 5 is so near 0"):
        model.fit(form(rows), y)
    with pytest.raises(kp.InputError, match="row 5 of Z is so near 0"):
        kp.Linear().normalized().gram(X, form(rows))


def test_a_tiny_row_is_taken_if_its_norm_does_not_matter():
    X, y = waves()
    model = kp.KernelRidge(kernel=kp.Polynomial(2, 1).normalized()).fit(X, y)
    assert model.predict(X[:1] * 1e-170) == pytest.approx(model.predict(X[:1] * 0))


@pytest.mark.parametrize("kernel", ["linear", "rbf", "laplacian"])
def test_ridge_without_the_matrix_gives_the_same_model(monkeypatch, kernel):
    X, y = waves(500)
    targets = np.column_stack([y, 0 * y])
    direct = kp.KernelRidge(alpha=0.01, kernel=kernel).fit(X, targets)
    monkeypatch.setattr(least_squares, "DIRECT_ROWS", 100)
    monkeypatch.setattr(least_squares, "_LANDMARKS", 50)
    iterated = kp.KernelRidge(alpha=0.01, kernel=kernel).fit(X, targets)
    assert iterated.converged_
    assert iterated.predict(X) == pytest.approx(direct.predict(X), abs=1e-6)


def test_ridge_says_when_it_runs_out_of_steps(monkeypatch):
    for name, value in {"DIRECT_ROWS": 100, "_LANDMARKS": 5, "_MAX_STEPS": 2}.items():
        monkeypatch.setattr(least_squares, name, value)
    with pytest.warns(ConvergenceWarning):
        assert not kp.KernelRidge(kernel="rbf").fit(*waves()).converged_


def test_ridge_with_no_penalty_takes_a_singular_matrix():
    X, _ = waves()
    assert kp.KernelRidge(alpha=0).fit(X, X[:, 0]).predict(X) == pytest.approx(X[:, 0], abs=1e-6)


@pytest.mark.parametrize("kind", [kp.SVR, kp.KernelRidge])
def test_a_refuted_kernel_is_refused(kind):
    with pytest.raises(kp.NotAKernelError):
        kind(kernel="tanh(dot(x,z))").fit(*waves())


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (kp.SVR(C=np.inf, kernel="linear", epsilon=0.01), "as C=inf demands"),
        (kp.SVR(epsilon=-1), "epsilon must be"),
        (kp.KernelRidge(alpha=-1), "alpha must be"),
        (kp.KernelRidge(alpha=[1, 2]), "alpha has 2 values"),
    ],
)
def test_a_bad_parameter_is_named(model, cause):
    with pytest.raises(kp.InputError, match=cause):
        model.fit(*waves())


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_targets_beyond_float32_are_fitted():
    X, y = waves(600)
    huge = kp.SVR(C=1e40, epsilon=1e39, tol=1e35).fit(X, 1e40 * y)
    assert huge.predict(X) / 1e40 == pytest.approx(kp.SVR(tol=1e-5).fit(X, y).predict(X), abs=1e-4)


@pytest.mark.filterwarnings("ignore::kernelproof.KernelproofWarning")
@pytest.mark.parametrize("direct_rows", [5000, 10])
@pytest.mark.parametrize("alpha", [0, 1e-3, 1])
@pytest.mark.parametrize("offset", [0, 1e3, 1e5, 1e6, 1e7, 1e8, 1e12])
def test_ridge_on_distant_rows_is_right_or_not_converged(monkeypatch, offset, alpha, direct_rows):
    monkeypatch.setattr("kernelproof.solver.least_squares.DIRECT_ROWS", direct_rows)
    near = np.random.default_rng(0).normal(size=(30, 3))
    rows, targets = near + offset, near @ [1, -1, 0.5]
    # The primal problem, which never squares the offset.
    stacked = np.vstack([rows, np.sqrt(alpha) * np.eye(3)])
    weights = np.linalg.lstsq(stacked, np.append(targets, [0] * 3), rcond=1e-18)[0]
    model = kp.KernelRidge(alpha=alpha).fit(rows, targets)
    if model.converged_ or (offset == 0 and alpha):
        assert model.converged_
        assert model.predict(rows) == pytest.approx(rows @ weights, abs=0.01)


def test_ridge_with_no_penalty_does_not_pass_off_a_truncated_solution():
    rows, targets = np.linspace(0, 1, 30)[:, None], np.arange(30) % 2
    assert kp.KernelRidge(alpha=0).fit(rows, targets).converged_  # of rank 1, exactly
    with pytest.warns(kp.KernelproofWarning, match="did not converge"):
        assert not kp.KernelRidge(alpha=0, kernel="rbf").fit(rows, targets).converged_


def test_an_infinite_cost_keeps_every_target_within_epsilon():
    X, y = np.arange(8.0)[:, None], np.arange(8.0) % 3
    model = kp.SVR(C=np.inf, gamma=1, epsilon=0.2).fit(X, y)
    assert abs(model.predict(X) - y).max() == pytest.approx(0.2, abs=1e-6)
