import math
import runpy
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import kernelproof as kp

EXAMPLES = Path(__file__).parents[2] / "examples"


def hidden(function):
    """The same function, which the tracer cannot see into."""
    return lambda x, z: function(x, z) if type(x) else None


def triangle(x, z):
    r = math.dist(np.atleast_1d(x), np.atleast_1d(z))
    return 1 - r if r < 1 else 0.0


def fejer(x, z):
    t = x - z
    return 0.5 if t == 0 else (1 - math.cos(t)) / t**2


def shifted_gaussian(x, z):
    x, z = x + 1e8, z + 1e8
    return math.exp(-(x * x - 2 * x * z + z * z))


def single_precision(x, z):
    x, z = np.float32(x), np.float32(z)
    return np.exp(-(x * x - 2 * x * z + z * z))


def normalised(x, z):
    return math.exp(x * z) / math.sqrt(math.exp(x * x) * math.exp(z * z))


def factored(x, z):
    return np.exp(-x * x) * np.exp(2 * x * z) * np.exp(-z * z)


def staircase(x, z):
    return (math.exp(-((x - z) ** 2)) + 1e13) - 1e13


def weighted_sum(function, witness, read=lambda point: point):
    terms = [(float(a), read(p)) for a, p in zip(witness.coefficients, witness.points, strict=True)]
    return sum(a * b * function(x, z) for (a, x), (b, z) in product(terms, repeat=2))


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (triangle, "R^2"),
        (lambda x, z: 1.0 if abs(x[0] - z[0]) < 1 else 0.0, "R"),
        (lambda x, z: np.median(x * z), "[0,1]^3"),
        (lambda x, z: 1.0 if x @ z > 0.1 else 0.0, "sphere^3"),
    ],
)
def test_a_black_box_is_refuted_by_its_own_outputs(function, domain):
    verdict = kp.verify(hidden(function), domain)
    witness = verdict.witness
    assert (verdict.status, witness.basis, verdict.hints) == ("refuted", "float_outputs", [])
    assert all(map(verdict.claim.domain.contains, witness.points))
    value = weighted_sum(function, witness, lambda point: np.array(point, dtype=float))
    assert value == pytest.approx(float(witness.value), rel=1e-3)
    assert value < 0
    with pytest.raises(kp.EvidenceError, match="floating-point"):
        kp.check(verdict)


@pytest.mark.parametrize(
    "function",
    [triangle, fejer, shifted_gaussian, single_precision, normalised, factored, staircase],
)
def test_a_valid_black_box_is_unknown_whatever_its_rounding(function):
    verdict = kp.verify(hidden(function), "R")
    assert verdict.status == "unknown"
    assert "could not be traced" in str(verdict)


def test_a_noisy_function_is_not_refuted_by_its_noise():
    rng = np.random.default_rng(0)
    verdict = kp.verify(lambda x, z: math.exp(-((x - z) ** 2)) + rng.normal(0, 0.01), "R")
    assert verdict.status == "unknown"
    assert "second call" in verdict.reason


def test_an_asymmetric_black_box_is_refuted_with_a_pair():
    witness = kp.verify(hidden(lambda x, z: x * z if x > z else 2 * x * z), "(0,inf)").witness
    assert (witness.kind, len(witness.points)) == ("asymmetric", 2)


def test_an_exception_is_reported_with_its_input():
    def bounded(x, z):
        if x > 2:
            raise ValueError("too large")
        return x * z

    verdict = kp.verify(bounded)
    assert verdict.status == "undefined"
    assert verdict.reason == "k(3, 0) raised ValueError: too large."


def test_samples_are_shrunk_to_the_few_that_fail():
    def overlap(a, b):
        return len(a & b) / min(len(a), len(b))

    samples = [{7}, {8}, {1}, {9}, {1, 2}, {10}, {2}]
    verdict = kp.verify(overlap, samples=samples)
    assert verdict.witness.points == ({1}, {1, 2}, {2})
    assert verdict.to_dict()["witness"]["indices"] == [2, 4, 6]
    assert "{1, 2}" in str(verdict)


def test_exp_of_minus_edit_distance_is_refuted():
    edit_distance = runpy.run_path(str(EXAMPLES / "edit_distance.py"))["edit_distance"]
    words = ["".join(letters) for size in range(5) for letters in product("ab", repeat=size)]

    def similarity(a, b):
        return math.exp(-edit_distance(a, b))

    assert weighted_sum(similarity, kp.verify(similarity, samples=words).witness) < 0


@pytest.mark.parametrize("name", ["edit_distance", "time_warping"])
def test_the_example_refutes_its_similarity_with_five_objects(name, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    report = capsys.readouterr().out
    assert report.startswith("REFUTED")
    assert "of 5 samples" in report


@pytest.mark.parametrize(
    ("function", "samples"),
    [
        (lambda a, b: len(set(a) & set(b)), ["ab", "bc", "abc", ""]),
        (fejer, 1e-8 * np.arange(20)),
        (lambda x, z: math.exp(-(x * x - 2 * x * z + z * z)), 1e8 + 0.3 * np.arange(20)),
    ],
)
def test_samples_neither_prove_nor_refute_a_valid_kernel(function, samples):
    assert kp.verify(function, samples=samples).status == "unknown"


def test_a_sample_that_makes_the_function_raise_is_shown():
    verdict = kp.verify(lambda a, b: len(a & b) / len(a | b), samples=[{1}, set()])
    assert verdict.reason.startswith("k(set(), set()) raised ZeroDivisionError")


def test_a_function_of_two_matrices_takes_rows_as_samples():
    verdict = kp.verify(lambda X, Z: X[:, :1] @ Z[:, :1].T - 1, samples=np.eye(3))
    assert verdict.witness.indices == (1,)


@pytest.mark.parametrize(
    ("subject", "options", "cause"),
    [
        (min, {"samples": []}, "empty"),
        (min, {"samples": "abc"}, "list of objects"),
        (min, {"samples": ["a"]}, "not a real number"),
        (min, {"samples": [1], "domain": "R"}, "without domain"),
        ("x*z", {"samples": [1]}, "Python function"),
    ],
)
def test_samples_that_cannot_be_used_are_bad_input(subject, options, cause):
    with pytest.raises(kp.InputError, match=cause):
        kp.verify(subject, **options)


def sorted_dot(x, z):
    return np.sort(x * z).sum()


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x, z: np.pi - np.arccos(sorted_dot(x, z)), "sphere^3"),
        (lambda x, z: np.exp(-math.sqrt(x @ x + z @ z - 2 * sorted_dot(x, z))), "R^3"),
        (lambda x, z: np.exp(-900 * sorted_dot(x, x)) / np.exp(-900 * x @ x), "R^2"),
    ],
)
def test_a_value_that_is_lost_to_rounding_is_not_called_undefined(function, domain):
    verdict = kp.verify(function, domain, timeout=2)
    assert verdict.status == "unknown"
    assert "through rounding" in verdict.reason


@pytest.mark.parametrize(
    "function",
    [
        lambda x, z: sorted_dot(x, z) / np.linalg.norm(x) / np.linalg.norm(z),
        lambda x, z: 1 / float(np.sort(x)[0] - 1) / float(np.sort(z)[0] - 1),
        lambda x, z: np.sqrt(np.sort(x)[0]) * np.sqrt(np.sort(z)[0]),
    ],
)
def test_a_true_gap_in_a_black_box_is_undefined(function):
    assert kp.verify(function, "R^2", timeout=1).status == "undefined"
