"""The formulas of the kernels in `sklearn.gaussian_process.kernels`.

Their own code is not traced, because k(X) and k(X, Y) take different paths through it.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.functions import Floats
from kernelproof.trace.arrays.array import Traced, traced
from kernelproof.trace.arrays.broadcasting import combine
from kernelproof.trace.arrays.distances import pairwise_kernel
from kernelproof.trace.arrays.elementwise import elementwise
from kernelproof.trace.arrays.library import running
from kernelproof.trace.arrays.linear_algebra import matmul, norm
from kernelproof.trace.calling import Caller
from kernelproof.trace.conditions import choice
from kernelproof.trace.net.check import Net
from kernelproof.trace.net.comparison import Comparison
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tracing import Trace, point

_MODULE = "sklearn.gaussian_process.kernels"
_WHITE = (
    "WhiteKernel is read as the equality kernel: its noise level where x = z, and 0 elsewhere. "
    "scikit-learn adds the noise by row number, so the two differ on repeated points."
)
_WITHOUT_GAMMA = ("linear", "cosine", "additive_chi2")

_exp, _sqrt = partial(elementwise, "exp"), partial(elementwise, "sqrt")


def is_process_kernel(value: object) -> bool:
    """Not for a subclass, which may compute anything."""
    return type(value).__module__ == _MODULE


def fixed_dimension(kernel: Any) -> int | None:
    """The number of length scales, if any part has one for each coordinate."""
    sizes = {np.size(getattr(part, "length_scale", 1)) for part in _parts(kernel)} - {1}
    if len(sizes) > 1:
        raise InputError(f"{kernel} has length scales for {min(sizes)} and {max(sizes)} dimensions")
    return sizes.pop() if sizes else None


def trace_process_kernel(kernel: Any, domain: Domain) -> Trace:
    if (size := fixed_dimension(kernel)) not in (None, domain.dimension):
        raise InputError(f"{kernel} has {size} length scales, so it does not apply on {domain}")
    x, z = point(tree.X, domain.dimension), point(tree.Z, domain.dimension)
    with running(domain):
        formula = _value(kernel, x, z).cells.item()
    is_white = any(type(part).__name__ == "WhiteKernel" for part in _parts(kernel))
    function = partial(_by_distinct_points, kernel) if is_white else kernel
    net = Net(Caller(function, "matrices"), Comparison(formula, domain), is_vectorised=False)
    return Trace(net, (*net.check(), *[_WHITE] * is_white))


def _by_distinct_points(kernel: Any, left: Floats, right: Floats) -> Any:
    """k(X) is the only call that has the noise."""
    points, places = np.unique(np.vstack([left, right]), axis=0, return_inverse=True)
    return kernel(points)[np.ix_(places[: len(left)], places[len(left) :])]


def _parts(kernel: Any) -> Iterator[Any]:
    yield kernel
    for name in ("k1", "k2", "kernel"):
        if hasattr(kernel, name):
            yield from _parts(getattr(kernel, name))


def _value(kernel: Any, x: Traced, z: Traced) -> Traced:
    name = type(kernel).__name__
    if not is_process_kernel(kernel) or name not in _FORMULAS:
        raise Untraceable(f"its part {name} has no known formula")
    return traced(_FORMULAS[name](kernel, x, z))


def _distance(k: Any, x: Traced, z: Traced) -> Any:
    scale = np.squeeze(k.length_scale)
    return norm((x - z) / scale) if scale.ndim else norm(x - z) / abs(scale)


def _rbf(k: Any, x: Traced, z: Traced) -> Any:
    return _exp(-(_distance(k, x, z) ** 2) / 2)


def _matern(k: Any, x: Traced, z: Traced) -> Any:
    if k.nu == math.inf:
        return _rbf(k, x, z)
    nu = traced(k.nu)
    u = _sqrt(2 * nu) * _distance(k, x, z)
    polynomials = {0.5: 1, 1.5: 1 + u, 2.5: 1 + u + u**2 / 3}
    if k.nu in polynomials:
        return polynomials[k.nu] * _exp(-u)
    general = 2 ** (1 - nu) / elementwise("gamma", nu) * u**nu * elementwise("kv", nu, u)
    return combine(choice, _distance(k, x, z) == 0, 1, general)


def _periodic(k: Any, x: Traced, z: Traced) -> Any:
    wave = elementwise("sin", math.pi * norm(x - z) / k.periodicity)
    return _exp(-2 * wave**2 / traced(k.length_scale) ** 2)


def _rational_quadratic(k: Any, x: Traced, z: Traced) -> Any:
    alpha = traced(k.alpha)
    return (1 + norm(x - z) ** 2 / (2 * alpha * traced(k.length_scale) ** 2)) ** -alpha


def _pairwise(k: Any, x: Traced, z: Traced) -> Any:
    if not isinstance(k.metric, str):
        raise Untraceable("its metric is a function")
    options = {} if k.metric in _WITHOUT_GAMMA else {"gamma": k.gamma}
    try:
        return pairwise_kernel(k.metric)(x, z, **options, **k.pairwise_kernels_kwargs or {})
    except TypeError:
        raise Untraceable(f"its options do not fit the metric {k.metric!r}") from None


_FORMULAS: Mapping[str, Callable[[Any, Traced, Traced], Any]] = {
    "Sum": lambda k, x, z: _value(k.k1, x, z) + _value(k.k2, x, z),
    "Product": lambda k, x, z: _value(k.k1, x, z) * _value(k.k2, x, z),
    "Exponentiation": lambda k, x, z: _value(k.kernel, x, z) ** k.exponent,
    "ConstantKernel": lambda k, x, z: k.constant_value,
    "WhiteKernel": lambda k, x, z: traced(k.noise_level) * (norm(x - z) == 0),
    "DotProduct": lambda k, x, z: matmul(x, z) + traced(k.sigma_0) ** 2,
    "RBF": _rbf,
    "Matern": _matern,
    "RationalQuadratic": _rational_quadratic,
    "ExpSineSquared": _periodic,
    "PairwiseKernel": _pairwise,
}
