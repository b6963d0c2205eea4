import pickle

import numpy as np
import pytest
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise

import kernelproof as kp
from kernelproof.formula.claim import read_claim
from kernelproof.formula.numbers import exact_number
from kernelproof.kernels.catalog import entries

ROWS = np.random.default_rng(0).random((7, 3)).round(1)


def test_the_catalog_has_at_least_80_entries():
    assert len(entries()) >= 80


@pytest.mark.parametrize("entry", entries().values(), ids=entries())
def test_each_entry_gets_the_verdict_of_its_family_and_has_admitted_defaults(entry):
    expected = "refuted" if "not kernels" in entry.family else "proved"
    assert kp.verify(entry.name, timeout=60).status == expected
    claim = read_claim(entry.formula, entry.domain, entry.assume)
    defaults = {name: exact_number(value) for name, value in entry.defaults.items()}
    assert set(defaults) == set(claim.parameters)
    assert claim.assumptions.admits(defaults, claim.least_dimension)


@pytest.mark.parametrize(
    ("arguments", "status", "formula"),
    [
        (["rbf(gamma=0.5)"], "proved", "exp(-0.5*norm(x-z)^2)"),
        (["RBF"], "proved", "exp(-gamma*norm(x-z)^2)"),
        (["rbf", None, "gamma < 0"], "refuted", "exp(-gamma*norm(x-z)^2)"),
        (["powered_exponential(a=3, l=1)"], "refuted", "exp(-norm(x-z)^3)"),
        (["cone(l=1)", "R"], "proved", "max(1-norm(x-z),0)"),
    ],
)
def test_a_name_is_never_trusted(arguments, status, formula):
    verdict = kp.verify(*arguments)
    assert (verdict.status, verdict.formula) == (status, formula)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("matren", "did you mean matern"),
        ("rbf(g=1)", "it takes gamma"),
        ("rbf(gamma=x)", "a number"),
    ],
)
def test_a_mistaken_name_gets_advice(text, advice):
    with pytest.raises(kp.InputError, match=advice):
        kp.verify(text)


def test_names_work_for_kernels_features_and_fits():
    assert kp.kernel("polynomial(degree=2)", c=2)([1], [1]) == 9
    assert kp.feature_map("polynomial(degree=2)", dim=2).count == 6
    model = kp.SVC(kernel="laplacian(gamma=0.5)").fit([[0, 0], [2, 0]], [0, 1])
    assert model.verdict_.formula == "exp(-0.5*norm(x-z,1))"


@pytest.mark.parametrize(
    ("make", "peer"),
    [
        (lambda: kp.Laplacian(0.3), lambda X: pairwise.laplacian_kernel(X, gamma=0.3)),
        *(
            (lambda nu=nu: kp.Matern(nu, 2), gp.Matern(2, nu=nu))
            for nu in (0.5, 1.5, 2.5, 0.8, np.inf)
        ),
        (lambda: kp.RationalQuadratic(3, 2), gp.RationalQuadratic(2, 3)),
        (lambda: kp.Periodic(3, 2).columns(0), lambda X: gp.ExpSineSquared(2, 3)(X[:, :1])),
        (kp.Cosine, pairwise.cosine_similarity),
        (lambda: kp.Chi2(0.5), lambda X: pairwise.chi2_kernel(X, gamma=0.5)),
        (kp.Intersection, lambda X: np.minimum(X[:, None], X).sum(axis=2)),
        (
            lambda: kp.Tanimoto().map_inputs("floor(x + 0.75)"),
            lambda X: 1 - pairwise.pairwise_distances(X > 0.25, metric="jaccard"),
        ),
    ],
)
def test_the_classes_agree_with_their_peers_and_carry_proofs(make, peer):
    kernel = pickle.loads(pickle.dumps(make()))
    np.testing.assert_allclose(kernel.gram(ROWS), peer(ROWS), rtol=1e-6)
    assert kp.check(kp.verify(kernel + kp.RBF()).to_json()).status == "proved"


def test_a_class_refuses_a_parameter_outside_its_range():
    with pytest.raises(kp.InputError, match=r"length_scale must lie in \(0,inf\)"):
        kp.Matern(length_scale=0)
