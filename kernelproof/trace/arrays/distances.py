"""`scipy.spatial.distance` and `sklearn.metrics.pairwise`, on traced arrays."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations
from typing import Any

from kernelproof.trace.arrays.array import traced
from kernelproof.trace.arrays.broadcasting import combine, reduced
from kernelproof.trace.arrays.elementwise import elementwise
from kernelproof.trace.arrays.linear_algebra import matmul, norm
from kernelproof.trace.arrays.numpy_functions import converted, mean, total
from kernelproof.trace.conditions import choice
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

Function = Callable[..., Any]

_sqrt, _exp = partial(elementwise, "sqrt"), partial(elementwise, "exp")


def _sum(terms: Any, weights: Any = None) -> Any:
    return total(terms if weights is None else traced(weights) * terms, -1)


def _minkowski(u: Any, v: Any, p: Any = 2, w: Any = None) -> Any:
    return norm(u - v, p, -1) if w is None else _sum(abs(u - v) ** p, w) ** (1 / traced(p))


def _cosine_similarity(u: Any, v: Any) -> Any:
    return _sum(u * v) / (norm(u, axis=-1) * norm(v, axis=-1))


def _centred(u: Any) -> Any:
    return u - mean(u, -1, keepdims=True)


def _ratio(top: Any, bottom: Any) -> Any:
    """0 where `bottom` is 0, as both libraries have it."""
    return combine(choice, bottom != 0, top / bottom, 0)


# Each takes points along the last axis, and broadcasts over the others.
_METRICS: Mapping[str, Function] = {
    "euclidean": lambda u, v, w=None: (
        norm(u - v, axis=-1) if w is None else _sqrt(_sum((u - v) ** 2, w))
    ),
    "sqeuclidean": lambda u, v, w=None: _sum((u - v) ** 2, w),
    "seuclidean": lambda u, v, V: _sqrt(_sum((u - v) ** 2 / V)),
    "cityblock": lambda u, v, w=None: _sum(abs(u - v), w),
    "chebyshev": lambda u, v: reduced("max", abs(u - v), -1),
    "minkowski": _minkowski,
    "cosine": lambda u, v: 1 - _cosine_similarity(u, v),
    "correlation": lambda u, v: 1 - _cosine_similarity(_centred(u), _centred(v)),
    "hamming": lambda u, v: mean(u != v, -1),
    "braycurtis": lambda u, v: _sum(abs(u - v)) / _sum(abs(u + v)),
    "canberra": lambda u, v: _sum(_ratio(abs(u - v), abs(u) + abs(v))),
    "mahalanobis": lambda u, v, VI: _sqrt(_sum((u - v) * _times_matrix(VI, u - v))),
}
_ALIASES = {"l2": "euclidean", "l1": "cityblock", "manhattan": "cityblock"}


def _times_matrix(matrix: Any, points: Any) -> Any:
    if points.ndim == 1:
        return matmul(matrix, points)
    return traced([_times_matrix(matrix, part) for part in points])


def _of_points(metric: Function) -> Function:
    def apply(u: Any, v: Any, *args: Any, **options: Any) -> Any:
        if bool in (traced(u).kind, traced(v).kind) and metric is not _METRICS["hamming"]:
            raise Untraceable("it takes a distance between truth values")
        return metric(traced(u), traced(v), *args, **options)

    return apply


def _pair(X: Any, Y: Any = None) -> tuple[Any, Any]:
    return converted(X, float), converted(X if Y is None else Y, float)


def _of_rows(function: Function) -> Function:
    def apply(X: Any, Y: Any = None, *args: Any, **options: Any) -> Any:
        left, right = _pair(X, Y)
        return function(left[:, None, :], right[None, :, :], *args, **options)

    return apply


def _cdist(XA: Any, XB: Any, metric: Any = "euclidean", **options: Any) -> Any:
    if callable(metric):
        return traced([[metric(u, v, **options) for v in traced(XB)] for u in traced(XA)])
    name = _ALIASES.get(metric, metric)
    if name not in _METRICS:
        raise Untraceable(f"it uses the metric {metric!r}, which has no formula")
    return _of_rows(_METRICS[name])(XA, XB, **options)


def _pdist(X: Any, metric: Any = "euclidean", **options: Any) -> Any:
    table = _cdist(X, X, metric, **options)
    return traced([table[i, j] for i, j in combinations(range(len(table.cells)), 2)])


def _squareform(X: Any) -> Any:
    """From the distances above the diagonal to the whole table."""
    entries = traced(X)
    size = math.isqrt(2 * entries.cells.size) + 1
    pairs = list(combinations(range(size), 2))
    if entries.ndim != 1 or entries.packed is not None or len(pairs) != entries.cells.size:
        raise Untraceable("it calls squareform in a way that has no formula")
    table: list[list[Any]] = [[entries.kind(0)] * size for _ in range(size)]
    for place, (i, j) in enumerate(pairs):
        table[i][j] = table[j][i] = entries[place]
    return traced(table)


def _gamma(gamma: Any, u: Any) -> Any:
    return 1 / traced(u.shape[-1]) if gamma is None else gamma


def _polynomial(u: Any, v: Any, degree: Any = 3, gamma: Any = None, coef0: Any = 1) -> Any:
    return (_gamma(gamma, u) * _sum(u * v) + coef0) ** degree


def _additive_chi2(u: Any, v: Any) -> Any:
    for side in (u, v):  # scikit-learn raises for a negative entry
        current().need(*_sqrt(side).cells.flat)
    return -_sum(_ratio((u - v) ** 2, u + v))


def _sigmoid(u: Any, v: Any, gamma: Any = None, coef0: Any = 1) -> Any:
    return elementwise("tanh", _polynomial(u, v, 1, gamma, coef0))


def _exponential(metric: str, u: Any, v: Any, gamma: Any = None) -> Any:
    return _exp(-_gamma(gamma, u) * _METRICS[metric](u, v))


def _chi2(u: Any, v: Any, gamma: Any = 1) -> Any:
    return _exp(gamma * _additive_chi2(u, v))


_KERNELS: Mapping[str, Function] = {
    "linear": lambda u, v: _sum(u * v),
    "polynomial": _polynomial,
    "sigmoid": _sigmoid,
    "rbf": partial(_exponential, "sqeuclidean"),
    "laplacian": partial(_exponential, "cityblock"),
    "additive_chi2": _additive_chi2,
    "chi2": _chi2,
}


def _unit_scale(u: Any) -> Any:
    """scikit-learn leaves the zero vector as it is."""
    length = norm(u, axis=-1)
    return combine(choice, length > 0, 1 / length, 0)


def _lengths(rows: Any, name: str) -> Any:
    return norm(rows, {"l1": 1, "l2": 2, "max": math.inf}[name], -1, keepdims=True)


def _normalize(X: Any, norm: str = "l2") -> Any:
    rows = converted(X, float)
    sizes = _lengths(rows, norm)
    return rows / combine(choice, sizes == 0, 1, sizes)


def pairwise_kernel(metric: str) -> Function:
    """A kernel of two points, by scikit-learn's name for it."""
    if metric == "cosine":
        return lambda u, v: _unit_scale(u) * _sum(u * v) * _unit_scale(v)
    name = "polynomial" if metric == "poly" else metric
    if name not in _KERNELS:
        raise Untraceable(f"it uses the kernel {metric!r}, which has no formula")
    return _KERNELS[name]


SCIPY: Mapping[str, Function] = {
    **{name: _of_points(metric) for name, metric in _METRICS.items()},
    "cdist": _cdist,
    "pdist": _pdist,
    "squareform": _squareform,
}
SKLEARN: Mapping[str, Function] = {
    **{f"{name}_kernel": _of_rows(kernel) for name, kernel in _KERNELS.items()},
    "cosine_similarity": _of_rows(pairwise_kernel("cosine")),
    "pairwise_kernels": lambda X, Y=None, metric="linear", **options: _of_rows(
        pairwise_kernel(metric)
    )(X, Y, **options),
    "euclidean_distances": lambda X, Y=None, squared=False: _cdist(
        X, Y, "sq" * squared + "euclidean"
    ),
    "pairwise_distances": lambda X, Y=None, metric="euclidean", **options: (
        1 - _of_rows(pairwise_kernel("cosine"))(X, Y)
        if metric == "cosine"
        else _cdist(X, Y, metric, **options)
    ),
    "normalize": _normalize,
    "check_array": lambda array: converted(array),
    "check_pairwise_arrays": _pair,
    "manhattan_distances": lambda X, Y=None: _cdist(X, Y, "cityblock"),
}
