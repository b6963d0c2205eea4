"""The formulas of the kernels in `sklearn.gaussian_process.kernels`.

Their own code is not traced, because k(X) and k(X, Y) take different paths through it.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from kernelproof.bridges.bridge import Bridge
from kernelproof.bridges.exported import exported_formula, is_exported
from kernelproof.bridges.hyperparameters import Bounds, Hyperparameters
from kernelproof.errors import InputError
from kernelproof.formula import tree
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr
from kernelproof.trace.arrays.array import Traced, traced
from kernelproof.trace.arrays.broadcasting import combine
from kernelproof.trace.arrays.distances import pairwise_kernel
from kernelproof.trace.arrays.elementwise import elementwise
from kernelproof.trace.arrays.library import running
from kernelproof.trace.arrays.linear_algebra import matmul, norm
from kernelproof.trace.calling import Caller
from kernelproof.trace.conditions import choice
from kernelproof.trace.net.check import Net
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tracing import point

_MODULE = "sklearn.gaussian_process.kernels"
_WHITE = (
    "WhiteKernel is read as the equality kernel: its noise level where x = z, and 0 elsewhere. "
    "scikit-learn adds the noise by row number, so the two differ on repeated points."
)
_PARTS = ("k1", "k2", "kernel")
_WITHOUT_GAMMA = ("linear", "cosine", "additive_chi2")

_exp, _sqrt = partial(elementwise, "exp"), partial(elementwise, "sqrt")


def is_process_kernel(value: object) -> bool:
    """Not for a subclass, which may compute anything."""
    return type(value).__module__ == _MODULE


class ProcessBridge(Bridge):
    def __init__(self, kernel: Any) -> None:
        self.kernel, self.__name__ = kernel, str(kernel)
        sizes = {np.size(getattr(part, "length_scale", 1)) for part in _parts(kernel)} - {1}
        if len(sizes) > 1:
            raise InputError(
                f"{kernel} has length scales for {min(sizes)} and {max(sizes)} dimensions"
            )
        self.dimension = next(iter(sizes), None)
        self.why_dimension = f"has {self.dimension} length scales"
        self._is_white = any(type(part).__name__ == "WhiteKernel" for part in _parts(kernel))
        self.notes = (_WHITE,) * self._is_white

    def __call__(self, X: Any, Z: Any, /) -> Any:
        if not self._is_white:
            return self.kernel(X, Z)
        # k(X) is the only call that has the noise.
        points, places = np.unique(np.vstack([X, Z]), axis=0, return_inverse=True)
        return self.kernel(points)[np.ix_(places[: len(X)], places[len(X) :])]

    @property
    def is_trainable(self) -> bool:
        return not all(each.fixed for each in self.kernel.hyperparameters)

    def net(self, formula: Expr, domain: Domain) -> Net:
        """The kernel itself can be called in more ways."""
        caller = Caller(self if self._is_white else self.kernel, "matrices")
        return replace(super().net(formula, domain), caller=caller)

    def formula(self, domain: Domain, hyperparameters: Hyperparameters) -> Expr:
        x, z = point(tree.X, domain.dimension), point(tree.Z, domain.dimension)
        with running(domain):
            formula: Expr = _value(_read(self.kernel, "", hyperparameters), x, z).cells.item()
        return formula


def _read(kernel: Any, path: str, hyperparameters: Hyperparameters) -> SimpleNamespace:
    """A kernel's arguments, with formulas in place of its hyperparameters."""
    if is_exported(kernel):
        cell = np.array(exported_formula(kernel, path, hyperparameters), dtype=object)
        return SimpleNamespace(formula=lambda k, x, z: Traced(cell))
    name = type(kernel).__name__
    if not is_process_kernel(kernel) or name not in _FORMULAS:
        raise Untraceable(f"its part {name} has no known formula")
    arguments = kernel.get_params(deep=False)
    for part in (part for part in _PARTS if part in arguments):
        arguments[part] = _read(arguments[part], f"{path}{part}__", hyperparameters)
    for each in (each for each in kernel.hyperparameters if each.name in arguments):
        value = np.squeeze(arguments[each.name])
        bounds = None if each.fixed else _bounds(*np.squeeze(np.transpose(each.bounds)))
        arguments[each.name] = hyperparameters.take(path + each.name, value, bounds)
    return SimpleNamespace(formula=_FORMULAS[name], **arguments)


def _bounds(low: Any, high: Any) -> Bounds:
    """Fitting moves the logarithm, so it never reaches a bound of 0."""
    return Bounds(low, high, (bool(np.all(low)), True))


def _parts(kernel: Any) -> Iterator[Any]:
    yield kernel
    for name in _PARTS:
        if hasattr(kernel, name):
            yield from _parts(getattr(kernel, name))


def _value(kernel: Any, x: Traced, z: Traced) -> Traced:
    return traced(kernel.formula(kernel, x, z))


def _distance(k: Any, x: Traced, z: Traced) -> Any:
    scale = k.length_scale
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
