import math

import numpy as np
import pytest
from numpy.linalg import norm
from scipy.spatial.distance import cdist

import kernelproof as kp
from kernelproof.budget import Budget
from kernelproof.falsify.rounded import RoundedSource
from kernelproof.falsify.search import Falsifier
from kernelproof.formula.claim import read_claim

WEIGHTS = np.arange(1.0, 31)


def matern(x, z, scale=0.7):
    r = norm(x - z)
    return (1 + np.sqrt(5) * r / scale + 5 * r**2 / (3 * scale**2)) * np.exp(
        -np.sqrt(5) * r / scale
    )


def unpacking(x, z):
    (a, b), (c, d) = x, z
    return a * c + b * d


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (matern, "R^n"),
        (lambda X, Z: np.exp(-cdist(X, Z, "cityblock")), "R^n"),
        (lambda x, z: math.exp(-abs(x - z)), "R"),
        (lambda x, z: x[0] * z[0] + np.cos(x[1] - z[1]), "R^2"),
        (lambda x, z: np.sum(WEIGHTS * x * z), "R^30"),
        (unpacking, "R^2"),
    ],
)
def test_a_valid_function_is_proved_on_the_domain_that_it_takes(function, domain):
    verdict = kp.verify(function)
    assert (verdict.status, verdict.domain) == ("proved", domain)
    assert "was traced from" in str(verdict)
    assert kp.check(verdict.to_dict()).status == "proved"


def test_a_traced_function_is_refuted_exactly_and_gets_hints():
    verdict = kp.verify(lambda x, z: np.minimum(x, z))
    assert verdict.witness.basis == "exact"
    assert kp.check(verdict.to_dict()).status == "refuted"
    assert "[0,inf)" in [hint.domain for hint in verdict.hints]


def test_a_loop_that_depends_on_the_order_is_proved_in_one_dimension_but_not_in_all():
    def fading(x, z):
        total = 0
        for a, b in zip(x, z, strict=True):
            total = total / 2 + min(a, b)
        return total

    assert kp.verify(fading, "[0,1]^4").status == "proved"
    assert kp.verify(fading).status == "refuted"
    verdict = kp.verify(fading, "[0,1]^n", timeout=1.5)
    assert verdict.status == "unknown"
    assert "fixed dimension" in " ".join(verdict.origin.notes)


@pytest.mark.parametrize(
    "formula",
    [
        "x*z*(3*0.3333333333333333 - 1)",
        "x*z*(1 - 3*0.3333333432674408)",
        "exp(-abs(x-z)^2.0000000000000004)",
        "x*z + 0.3*x + 0.30000000000000004*z + 1",
    ],
)
def test_a_witness_that_rests_on_the_rounding_of_a_constant_is_dropped(formula):
    claim = read_claim(formula)
    falsifier = Falsifier(claim)
    witness = falsifier.quick() or falsifier.thorough()
    assert witness is not None
    assert RoundedSource(claim, Budget()).check(witness) is None


def test_a_matrix_of_low_rank_is_not_refuted_for_its_rounding():
    factor = np.random.default_rng(0).normal(size=(4, 2))
    matrix = factor @ factor.T
    verdict = kp.verify(lambda x, z: x @ matrix @ z, timeout=1.5)
    assert verdict.status == "unknown"
    assert "Python rounded" in str(verdict)


def test_a_narrow_failure_that_is_not_rounding_is_still_refuted():
    assert kp.verify(lambda x, z: np.exp(-(abs(x - z) ** 2.0001))).status == "refuted"


def test_a_function_that_gives_nan_is_undefined_at_a_stated_pair():
    verdict = kp.verify(lambda x, z: np.sqrt(x) * np.sqrt(z), timeout=1)
    assert verdict.status == "undefined"
    assert min(verdict.witness.points) < (0,)


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        (lambda x: x, {}, "takes 1 positional argument"),
        (lambda x, z: None, {}, "returned None"),
        (lambda x, z: 1 / 0, {"domain": "R"}, r"k\(0.85, 0.\d+\) raised ZeroDivisionError"),
        (lambda x, z: x * z, {"domain": "R^3"}, r"shape \(3,\)"),
        (unpacking, {"domain": "R^n"}, r"R\^2 would fit"),
        (matern, {"assume": "scale > 0"}, "assume"),
        (dict, {}, "is a class"),
    ],
)
def test_a_function_that_cannot_be_called_as_asked_is_bad_input(function, options, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.verify(function, **options)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "kernels.py"
    path.write_text(
        "import numpy as np\n"
        "print('loading')\n"
        "def rbf(x, z): return np.exp(-np.sum((x - z) ** 2))\n"
        "def box(x, z): return float(np.median([abs(x - z)]) < 1)\n"
    )
    return path


def test_the_command_verifies_a_function_and_keeps_its_printing_out_of_the_json(cli, file):
    outcome = cli("verify", "--python", f"{file}:rbf", "--json")
    assert (outcome.code, outcome.json["formula"]) == (0, "exp(-sum((x-z)^2))")
    assert outcome.json["function"]["traced"] is True


def test_check_rejects_the_saved_witness_of_a_black_box(cli, file, tmp_path):
    saved = tmp_path / "box.json"
    assert cli("verify", "--python", f"{file}:box", "-o", saved).code == 1
    outcome = cli("check", saved)
    assert outcome.code == 1
    assert "floating-point outputs" in outcome.out


@pytest.mark.parametrize(
    ("suffix", "cause"),
    [
        ("", "FILE.py:FUNCTION"),
        (":nope", "defines rbf, box"),
        (":np", "not a function"),
        ("x:f", "no such file"),
    ],
)
def test_a_bad_reference_to_a_function_exits_2(cli, file, suffix, cause):
    outcome = cli("verify", "--python", f"{file}{suffix}")
    assert outcome.code == 2
    assert cause in outcome.err


def test_a_file_that_fails_to_run_exits_2(cli, file):
    file.write_text("raise SystemExit(0)")
    assert cli("verify", "--python", f"{file}:rbf").code == 2
