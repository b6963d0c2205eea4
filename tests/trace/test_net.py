"""The net by itself, given a function and a formula that differ only where it is hard to see."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.gaussian_process.kernels import Kernel, NormalizedKernelMixin, StationaryKernelMixin
from sklearn.metrics.pairwise import rbf_kernel

import kernelproof as kp
from kernelproof.blackbox.outputs import search_domain
from kernelproof.formula.claim import read_claim
from kernelproof.formula.domain import parse_domain
from kernelproof.trace.calling import Caller, probe
from kernelproof.trace.net.check import Net
from kernelproof.trace.net.comparison import Comparison
from kernelproof.trace.refusal import Untraceable

GAUSSIAN = "exp(-norm(x-z)^2)"


def checked(function, formula, domain="R^2"):
    claim = read_claim(formula, domain)
    return Net(probe(function, claim.domain)[0], Comparison(claim.formula, claim.domain)).check()


def notes(verdict):
    return " ".join(verdict.origin.notes)


class Gaussian(StationaryKernelMixin, NormalizedKernelMixin, Kernel):
    def __init__(self, diagonal):
        self.diagonal = diagonal

    def __call__(self, X, Y=None, eval_gradient=False):
        if Y is None:
            return squareform(np.exp(-pdist(X, "sqeuclidean"))) + self.diagonal * np.eye(len(X))
        return np.exp(-cdist(X, Y, "sqeuclidean"))


def changes_arguments(x, z):
    x /= 2
    z /= 2
    return np.exp(-4 * ((x - z) ** 2).sum())


def banded(X, Z):
    return np.triu(np.tril(np.exp(-(cdist(X, Z) ** 2)), 10), -10)


def in_blocks(X, Z, step=256, taken=256):
    K = np.zeros((len(X), len(Z)))
    for i in range(0, len(X), step):
        K[i : i + taken] = X[i : i + taken] @ Z.T
    return K


def divides_too_early(x, z):
    inverse = 1 / (x - z)
    return 1.0 if x == z else math.sin(x - z) * inverse


@pytest.mark.parametrize(
    ("function", "formula", "domain", "cause"),
    [
        (Gaussian(0), GAUSSIAN, "R^2", r"as k\(X\), 0"),
        (changes_arguments, GAUSSIAN, "R^2", "changes its arguments"),
        (banded, GAUSSIAN, "R", "differ"),
        (lambda X, Z: in_blocks(X, Z, taken=255), "dot(x,z)", "R^2", "differ"),
        (lambda x, z: math.exp(-(((x - z) / 1e5) ** 4)), "exp(-((x-z)/1e5)^2)", "R", "differ"),
        (lambda x, z: math.exp(-abs(x - z) * 1e12), "exp(-(x-z)^2*1e24)", "R", "differ"),
        (
            lambda x, z: 2.0 * (700 < x < 701),
            "where(x > 700, where(x < 701, 1, 0), 0)",
            "R",
            "differ",
        ),
        (lambda x, z: x @ z * (len(x) < 100), "dot(x,z)", "R^n", "differ"),
        (divides_too_early, "where(x == z, 1, sin(x-z)/(x-z))", "R", "nan"),
    ],
)
def test_a_difference_is_found(function, formula, domain, cause):
    with pytest.raises(Untraceable, match=cause):
        checked(function, formula, domain)


@pytest.mark.parametrize(
    ("function", "formula", "domain"),
    [
        (lambda X, Z: rbf_kernel(X, Z, gamma=1), GAUSSIAN, "R^2"),
        (lambda x, z: math.exp(-(x * x - 2 * x * z + z * z)), GAUSSIAN, "R"),
        (lambda x, z: math.expm1(x * z) * 1e12, "(exp(x*z) - 1)*1e12", "R"),
        (
            lambda x, z: math.exp(2 * x * z) / math.sqrt(math.exp(2 * x * x) * math.exp(2 * z * z)),
            "exp(2*x*z)/sqrt(exp(2*x^2)*exp(2*z^2))",
            "R",
        ),
    ],
)
def test_rounding_and_overflow_are_no_difference(function, formula, domain):
    assert checked(function, formula, domain) == []


@pytest.mark.parametrize(
    "function",
    [
        Gaussian(0),
        changes_arguments,
        banded,
        lambda X, Z: in_blocks(X, Z, taken=255),
        lambda X, Z: in_blocks(X, Z, 50_000, 49_999),
    ],
)
def test_a_function_that_its_formula_does_not_describe_is_a_black_box(function):
    verdict = kp.verify(function, "R^2", timeout=0.2)
    assert verdict.is_black_box
    assert verdict.status != "proved"


def test_blocks_that_cover_every_row_and_a_nugget_are_proved():
    assert kp.verify(in_blocks).status == "proved"
    verdict = kp.verify(Gaussian(1.1))
    assert verdict.status == "proved"
    assert "adds noise to the diagonal" in notes(verdict)


def test_a_witness_that_the_function_does_not_have_is_dropped():
    verdict = kp.verify(lambda x, z: np.exp(-1 / np.abs(x * z).sum()) * 0 + x @ z, timeout=0.5)
    assert (verdict.status, verdict.is_black_box) == ("unknown", True)


def test_the_search_starts_where_the_function_and_its_formula_differ():
    def far_out(x, z):
        return 5.0 if abs(x - z) > 900 else 1.0

    lead = np.array([[4000.0], [5000.0]])
    caller, domain = Caller(far_out, "numbers"), parse_domain("R")
    assert search_domain(caller, domain, 1, 0, math.inf).witness is None
    assert search_domain(caller, domain, 1, 0, math.inf, lead).witness


@pytest.mark.parametrize(
    ("function", "domain", "note"),
    [
        (
            lambda X, Z: X @ Z.T,
            "{0,1}^n",
            "uint8 only with up to 255 coordinates, and not for bool",
        ),
        (lambda x, z: 2 ** np.sum(x == z), "R^n", "only for up to 62 coordinates"),
        (lambda x, z: np.exp(-abs(x - z).sum()), "N^3", "float64, int64, and not for uint8"),
        (lambda x, z: x @ z, "R^n", "samples of float64"),
    ],
)
def test_the_report_says_for_which_types_and_sizes_the_code_computes_it(function, domain, note):
    verdict = kp.verify(function, domain)
    assert verdict.status == "proved"
    assert note in notes(verdict)


def test_whole_numbers_that_overflow_in_the_given_dimension_are_not_proved():
    assert kp.verify(lambda x, z: 2 ** np.sum(x == z), "{0,1}^63").status == "refuted"
