import json
from pathlib import Path

import numpy as np
import pytest

import kernelproof as kp
from kernelproof.errors import EvidenceError, InputError
from kernelproof.falsify.search import Falsifier
from kernelproof.falsify.sections import sections
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import parse_domain
from kernelproof.numeric.spaces import space_of
from kernelproof.verdicts.attempts import prove_claim

LINES = Path(__file__).with_name("product_domains.txt").read_text("utf-8").splitlines()[1:]
SPHERE_TIME = "exp(-acos(dot(x[:-1],z[:-1])) - (x[-1]-z[-1])^2)"


@pytest.mark.parametrize("line", LINES)
def test_a_claim_on_a_product_is_decided(line):
    status, domain, formula, *assume = line.split(" | ")
    claim = read_claim(formula, domain, assume)
    falsifier = Falsifier(claim)
    if status == "proved":
        assert prove_claim(claim, 60) and not falsifier.quick()
    else:
        assert (
            falsifier.thorough()
            if status == "refuted"
            else falsifier.quick() or falsifier.undefined
        )


@pytest.mark.parametrize("domain", ["sphere^3 x R", "sphere^n x R"])
def test_a_saved_proof_is_checked_for_its_own_domain(domain):
    saved = json.loads(kp.verify(SPHERE_TIME, domain, timeout=60).to_json())
    assert kp.check(saved).status == "proved"
    with pytest.raises(EvidenceError):
        kp.check(json.loads(json.dumps(saved).replace("sphere", "nonzero")))


def test_a_witness_must_lie_in_every_factor():
    saved = json.loads(kp.verify("min(x[-1],z[-1])", "sphere^2 x R", timeout=60).to_json())
    assert kp.check(saved).status == "refuted"
    assert saved["hints"][0]["domain"] == "sphere^2 x [0,inf)"
    with pytest.raises(EvidenceError, match="outside"):
        kp.check({**saved, "domain": "sphere^2 x [0,inf)"})


@pytest.mark.parametrize("domain", ["R^2 x [1,2]", "R^n x [1,2]", "[1,2]^n"])
def test_a_witness_on_one_factor_is_lifted_to_the_whole(domain):
    claim = read_claim("exp(-norm(x[:-1]-z[:-1]))*exp(-abs(x[-1]-z[-1])^3)", domain)
    space, time = sections(claim)
    assert Falsifier(space.claim).quick() is None
    assert all(map(claim.domain.contains, time.lifted(Falsifier(time.claim).thorough()).points))


@pytest.mark.parametrize("domain", ["sphere^3 x R", "sphere^n x R"])
def test_a_kernel_and_an_estimator_check_rows_factor_by_factor(domain):
    rows = space_of(parse_domain(domain), 4).sample(12)
    angles = np.arccos((rows[:, :3] @ rows[:, :3].T).clip(-1, 1))
    expected = np.exp(-angles - (rows[:, 3:] - rows[:, 3]) ** 2)
    kernel = kp.kernel(SPHERE_TIME, domain=domain)
    assert kernel.gram(rows) == pytest.approx(expected, abs=1e-6)
    model = kp.KernelRidge(kernel=kernel, alpha=1).fit(rows, rows[:, 3])
    weights = np.linalg.solve(expected + np.eye(12), rows[:, 3])
    assert model.predict(rows) == pytest.approx(expected @ weights, abs=1e-5)
    for use in (kernel.gram, model.predict):
        with pytest.raises(InputError, match="outside"):
            use(rows[:, ::-1])


@pytest.mark.parametrize(
    ("kernel", "domain"),
    [
        ("sphere_time", "sphere^3 x R"),
        ("exp(-norm(x[:-1]-z[:-1]))*min(x[-1],z[-1])", "R^3 x [0,inf)"),
    ],
)
def test_an_estimator_finds_a_domain_for_each_block_of_columns(kernel, domain):
    rows = space_of(parse_domain("sphere^3 x [0,inf)"), 4).sample(12, 3)
    assert kp.SVC(kernel=kernel).fit(rows, rows[:, 0] > 0).verdict_.domain == domain


@pytest.mark.parametrize(
    ("formula", "domain", "count"),
    [
        ("(1+dot(x,z))^2", "sphere^2 x {0,1}", 8),
        ("dot(x[:-1],z[:-1])*(1+x[-1]*z[-1])", "R^n x R", 4),
        ("where(x[0]==z[0],1,0.5)*dot(x[1:],z[1:])", "{0,1} x R^2", 4),
    ],
)
def test_a_feature_map_has_the_rank_of_the_kernel_on_the_product(formula, domain, count):
    rows = space_of(parse_domain(domain), 3).sample(40)
    gram = kp.kernel(formula, domain=domain).gram(rows)
    assert kp.feature_map(formula, 3, domain).count == np.linalg.matrix_rank(gram) == count
