"""Code with branches and loops, as people write it."""

# ruff: noqa: B905, SIM105, RET505

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.metrics.pairwise import euclidean_distances

import kernelproof as kp
from kernelproof.formula.domain import parse_domain
from kernelproof.formula.printing import compact_text
from kernelproof.kernels.functions import read_function
from kernelproof.trace.refusal import NeedsDimension, Untraceable


def formula_of(function, domain):
    return read_function(function, parse_domain(domain)).claim.formula


def cosine_zero_guard(a, b):
    na, nb = np.linalg.norm(a), np.linalg.norm(b)
    if na == 0 or nb == 0:
        return 0.0
    return float(np.dot(a, b) / (na * nb))


def tanimoto_guard(a, b):
    ab = np.dot(a, b)
    denom = np.dot(a, a) + np.dot(b, b) - ab
    if denom == 0:
        return 1.0
    return ab / denom


def chi2_loop_skip(a, b, gamma=0.5):
    total = 0.0
    for ai, bi in zip(a, b):
        if ai + bi == 0:
            continue
        total += (ai - bi) ** 2 / (ai + bi)
    return math.exp(-gamma * total)


def triangular_if(s, t, width=2.0):
    d = abs(s - t)
    if d < width:
        return 1 - d / width
    else:
        return 0.0


def wendland_mask(X, Y, support=2.0):
    R = cdist(X, Y) / support
    K = np.zeros_like(R)
    inside = R < 1
    K[inside] = (1 - R[inside]) ** 4 * (4 * R[inside] + 1)
    return K


class Gower:
    def __init__(self, ranges, categorical):
        self.ranges, self.categorical = ranges, categorical

    def __call__(self, a, b):
        scores = []
        for k in range(len(self.ranges)):
            if k in self.categorical:
                scores.append(1.0 if a[k] == b[k] else 0.0)
            else:
                scores.append(1 - abs(a[k] - b[k]) / self.ranges[k])
        return np.mean(scores)


def anova_accumulator(X, Y, sigma=1.0, degree=2):
    K = np.zeros((X.shape[0], Y.shape[0]))
    for d in range(X.shape[1]):
        K += np.exp(-sigma * (X[:, d].reshape(-1, 1) - Y[:, d].reshape(1, -1)) ** 2)
    return K**degree


def gower_skip_missing(a, b):
    total, count = 0.0, 0
    for p, q in zip(a, b):
        if p == 0 or q == 0:
            continue
        total += 1 - abs(p - q) / 5.0
        count += 1
    return total / count if count else 0.0


def inverse_distance_try(a, b):
    try:
        return 1.0 / math.dist(a, b)
    except ZeroDivisionError:
        return 1.0


def minmax(a, b):
    num = den = 0.0
    for p, q in zip(a, b):
        if p < 0 or q < 0:
            raise ValueError(f"negative: {p}")
        num += min(p, q)
        den += max(p, q)
    return num / den if den > 0 else 1.0


def filtered_generator(x, y):
    return sum(2 * a * b / (a + b) for a, b in zip(x, y) if a + b > 0)


def masked_sum(x, y):
    s = x + y
    m = s > 0
    return np.exp(-0.5 * np.sum((x[m] - y[m]) ** 2 / s[m]))


def divide_where(X, Y):
    n = (X[:, None] - Y[None]) ** 2
    d = X[:, None] + Y[None]
    return np.exp(-np.divide(n, d, out=np.zeros_like(n), where=d != 0).sum(-1))


def spherical(X, Y, a=3.0):
    h = cdist(X, Y)
    C = np.empty_like(h)
    C[h <= a] = 1 - 1.5 * h[h <= a] / a + 0.5 * (h[h <= a] / a) ** 3
    C[h > a] = 0
    return C


def delta(x, y):
    for a, b in zip(x, y):
        if a != b:
            return 0.0
    return 1.0


def nugget(x, y):
    k = np.exp(-np.sum((x - y) ** 2))
    if np.array_equal(x, y):
        k += 0.1
    return k


def aitchison(x, y, lam=0.8):
    k = 1.0
    for i, xi in enumerate(x):
        k *= lam if xi == y[i] else 1 - lam
    return k


def overlap(x, y):
    matches = [1 for a, b in zip(x, y) if a == b]
    return len(matches) / len(x)


def unit(v):
    n = np.linalg.norm(v)
    return v / n if n > 0 else v


def cosine_by_helper(a, b):
    return unit(a) @ unit(b)


def double_loop(X, Y):
    K = np.empty((len(X), len(Y)))
    for i in range(len(X)):
        for j in range(len(Y)):
            d = 0.0
            for k in range(X.shape[1]):
                d += (X[i, k] - Y[j, k]) ** 2
            K[i, j] = (1 - math.sqrt(d)) ** 2 if d < 1 else 0
    return K


def largest_gap(x, y):
    m = 0
    for a, b in zip(x, y):
        m = max(m, abs(a - b))
    return math.exp(-m)


def filled_by_index(x, y):
    t = np.zeros(len(x))
    for i in range(len(x)):
        if x[i] + y[i] > 0:
            t[i] = 2 * x[i] * y[i] / (x[i] + y[i])
    return t.sum()


def taylor(x, y):
    s, term, k = 1.0, 1.0, 1
    while k <= 4:
        term *= np.dot(x, y) / k
        s += term
        k += 1
    return s


def multitask(x, y):
    same = int(x[0] == y[0])
    return [0.5, 1.0][same] * math.exp(-((x[1] - y[1]) ** 2))


def by_places(X, Y):
    r = euclidean_distances(X, Y)
    K = np.ones(r.shape)
    idx = np.where(r > 0)
    K[idx] = np.sin(r[idx]) / r[idx]
    return K


def named_generator(x, y):
    sq = ((a - b) ** 2 for a, b in zip(x, y))
    return math.exp(-sum(sq))


def listed_gaps(x, y):
    d = [a - b for a, b in zip(list(x), list(y))]
    return 1 / (1 + sum([t * t for t in d]))


def piecewise_askey(X, Y):
    r = cdist(X, Y)
    return np.piecewise(r, [r < 1, r >= 1], [lambda t: (1 - t) ** 2, 0])


def try_loop(x, y):
    s = 0.0
    for a, b in zip(x.tolist(), y.tolist()):
        try:
            s += 2 * a * b / (a + b)
        except ZeroDivisionError:
            pass
    return s


def flagged(x, z):
    same = True
    for a, b in zip(x, z):
        if a != b:
            same = False
            break
    return 1.0 if same else 0.2


def sum_until_negative(x, z):
    total = 0.0
    for a, b in zip(x, z):
        if a < 0:
            break
        total += a * b
    return total


CHI2 = "sum(where(x+z > 0,2*x*z/(x+z),0))"


@pytest.mark.parametrize(
    ("function", "domain", "text"),
    [
        (
            cosine_zero_guard,
            "R^n",
            "where(norm(x) == 0 or norm(z) == 0,0,dot(x,z)/(norm(x)*norm(z)))",
        ),
        (chi2_loop_skip, "[0,inf)^4", "exp(-0.5*sum(where(x+z == 0,0,(x-z)^2/(x+z))))"),
        (triangular_if, "R", "where(abs(x-z) < 2,1-abs(x-z)/2,0)"),
        (anova_accumulator, "R^n", "sum(exp(-(x-z)^2))^2"),
        (inverse_distance_try, "R^n", "where(norm(x-z) == 0,1,1/norm(x-z))"),
        (minmax, "[0,inf)^n", "where(sum(max(x,z)) > 0,sum(min(x,z))/sum(max(x,z)),1)"),
        (filtered_generator, "[0,inf)^n", CHI2),
        (filled_by_index, "[0,inf)^n", CHI2),
        (try_loop, "[0,inf)^n", "sum(where(x+z == 0,0,2*x*z/(x+z)))"),
        (masked_sum, "[0,inf)^n", "exp(-0.5*sum(where(x+z > 0,(x-z)^2/(x+z),0)))"),
        (divide_where, "[0,inf)^n", "exp(-sum(where(x+z != 0,(x-z)^2/(x+z),0)))"),
        (delta, "R^n", "where(norm(x-z) == 0,1,0)"),
        (flagged, "R^n", "where(norm(x-z) == 0,1,0.2)"),
        (nugget, "R^n", "exp(-sum((x-z)^2))+where(norm(x-z) == 0,0.1,0)"),
        (aitchison, "Z^n", "prod(where(x == z,0.8,0.2))"),
        (overlap, "R^n", "sum(where(x == z,1,0))/n"),
        (double_loop, "R^3", "where(sum((x-z)^2) < 1,(1-norm(x-z))^2,0)"),
        (largest_gap, "R^n", "exp(-norm(x-z,inf))"),
        (by_places, "R^3", "where(norm(x-z) > 0,sin(norm(x-z))/norm(x-z),1)"),
        (named_generator, "R^n", "exp(-sum((x-z)^2))"),
        (listed_gaps, "R^n", "1/(1+dot(x-z,x-z))"),
        (multitask, "R^2", "exp(-(x[1]-z[1])^2)*where(x[0] == z[0],1,0.5)"),
        (piecewise_askey, "R^3", "where(norm(x-z) >= 1,0,(1-norm(x-z))^2)"),
    ],
)
def test_branches_and_loops_become_a_tidy_formula(function, domain, text):
    assert compact_text(formula_of(function, domain)) == text


@pytest.mark.parametrize(
    ("function", "domain", "status"),
    [
        (tanimoto_guard, "R^n", "proved"),
        (wendland_mask, "R^3", "proved"),
        (Gower([10.0, 10.0, None, None], {2, 3}), "[0,10]^4", "proved"),
        (spherical, "R^3", "proved"),
        (cosine_by_helper, "R^n", "proved"),
        (taylor, "R^n", "proved"),
        (lambda x, z: x[:-1] @ z[:-1] * min(x[-1], z[-1]), "R^n x [0,inf)", "proved"),
        (gower_skip_missing, "[0,5]^3", "refuted"),
        (inverse_distance_try, "R^n", "refuted"),
    ],
)
def test_the_verdict_is_about_the_formula(function, domain, status):
    verdict = kp.verify(function, domain)
    assert (verdict.status, verdict.is_black_box) == (status, False)


def test_a_branch_for_each_of_many_coordinates_makes_a_formula_of_linear_size():
    def weighted(x, z):
        total = 0
        for weight, (a, b) in enumerate(zip(x, z), 1):
            if a == 0 or b == 0:
                continue
            total += weight * a * b
        return total

    assert formula_of(weighted, "R^40").size < 25 * 40


def last_gap(x, z):
    gap = 0.0
    for a, b in zip(x, z):
        gap = a - b
    return gap


def first_product(x, z):
    for a, b in zip(x, z):
        if a > 1e6:
            return b
    return 0.0


def running_total(x, z):
    total = 0.0
    for a, b in zip(x, z):
        if total < 1e6:
            total += a * b
    return total


def spent_iterator(x, z):
    pairs = zip(x, z)
    return sum(a * b for a, b in pairs) + sum(a * b for a, b in pairs)


def nested(x, z):
    return sum(a * b for a in x for b in z)


@pytest.mark.parametrize(
    "function", [last_gap, first_product, running_total, spent_iterator, nested, sum_until_negative]
)
def test_a_loop_that_is_no_sum_or_product_is_traced_only_in_a_fixed_dimension(function):
    with pytest.raises(NeedsDimension):
        formula_of(function, "R^n")
    assert formula_of(function, "R^3").inputs == {"x", "z"}


def test_numpy_does_not_raise_where_python_would():
    def function(x, z):
        try:
            return 1 / np.linalg.norm(x - z)
        except ZeroDivisionError:
            return 1.0

    assert compact_text(formula_of(function, "R^n")) == "1/norm(x-z)"


def halving(x, z):
    gap = abs(x - z)
    while gap > 1:
        gap /= 2
    return gap


def sorting(x, z):
    gaps = abs(x - z)
    return np.sort(gaps)[0]


@pytest.mark.parametrize(
    ("function", "domain", "cause", "line"),
    [
        (sorting, "R^3", "calls sort", 2),
        (halving, "R", "repeats", 2),
        (minmax, "R^n", "ValueError", 4),
    ],
)
def test_what_is_not_traced_is_named_by_its_file_and_line(function, domain, cause, line):
    place = rf"\(test_paths.py, line {function.__code__.co_firstlineno + line}\)"
    with pytest.raises(Untraceable, match=f"{cause}.*{place}"):
        formula_of(function, domain)


def test_an_svm_judges_a_function_on_a_domain_that_holds_its_rows():
    X, y = load_iris(return_X_y=True)
    model = kp.SVC(kernel=minmax).fit(X, y)
    assert (model.verified_, model.verdict_.domain) == (True, "[0,inf)^4")
    table = np.array([[minmax(a, b) for b in X] for a in X])
    assert (model.predict(X) == kp.SVC(kernel="precomputed").fit(table, y).predict(table)).all()


def test_an_svm_searches_a_black_box_only_where_its_rows_lie():
    X, y = load_iris(return_X_y=True)
    with pytest.raises(kp.UnprovedKernelError, match="on the samples"):
        kp.SVC(kernel=lambda a, b: np.minimum(np.sort(a), np.sort(b)).sum(), timeout=0.3).fit(X, y)
