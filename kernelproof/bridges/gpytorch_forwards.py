"""What the `forward` of each of GPyTorch's kernels computes, on traced tensors.

Their own code centres the rows, expands squares and rounds constants, so it has no exact formula.
A kernel that is not listed here is traced from its source, as a user's subclass is.
"""

import math
from collections.abc import Callable
from functools import partial, reduce
from itertools import combinations
from operator import add, mul
from typing import Any

import gpytorch
import linear_operator
from gpytorch import kernels
from gpytorch.kernels.piecewise_polynomial_kernel import _get_cov

from kernelproof.trace.arrays.array import traced
from kernelproof.trace.arrays.elementwise import elementwise
from kernelproof.trace.code.scope import held
from kernelproof.trace.refusal import NeedsDimension, Untraceable
from kernelproof.trace.tensors.tensor import Tensor

Model = Callable[..., Any]
Leaf = Callable[[Any, Any, Any], Any]  # of a kernel and two matrices of rows

_MOST_FACTORS = 8  # of which every subset gives a term
_PI = traced(math.pi)


def call(k: Any, x1: Any, x2: Any = None, diag: bool = False, **options: Any) -> Any:
    """`Kernel.__call__`. A parent that calls `forward` itself leaves `active_dims` out."""
    rows = [x1] if x2 is None else [x1, x2]
    if (active := held(k).active_dims) is not None:
        rows = [each[..., active.reshape(-1).tolist()] for each in rows]
    rows = [each.unsqueeze(1) if each.ndim == 1 else each for each in rows]
    if diag:
        raise Untraceable("it asks for the diagonal alone")
    return k.forward(rows[0], rows[-1], **{"last_dim_is_batch": False, **options})


def _lags(x1: Any, x2: Any) -> Any:
    return x1.unsqueeze(-2) - x2.unsqueeze(-3)


def _distance(
    k: Any,
    x1: Any,
    x2: Any,
    diag: bool = False,
    last_dim_is_batch: bool = False,
    square_dist: bool = False,
    **_: Any,
) -> Any:
    if diag:
        raise Untraceable("it asks for the diagonal alone")
    if last_dim_is_batch:
        distance = _lags(x1, x2).abs().permute(2, 0, 1)
    else:
        distance = _lags(x1, x2).norm(dim=-1)
    return distance**2 if square_dist else distance


def _scaled(x1: Any, x2: Any, scale: Any) -> Any:
    if scale.shape[-1] == 1:
        return _lags(x1, x2).norm(dim=-1) / scale.abs()
    return (_lags(x1, x2) / scale).norm(dim=-1)


def _matern(k: Any, x1: Any, x2: Any) -> Any:
    u = elementwise("sqrt", 2 * traced(k.nu)) * _scaled(x1, x2, k.lengthscale)
    return {0.5: 1, 1.5: 1 + u, 2.5: 1 + u + u**2 / 3}[held(k).nu] * (-u).exp()


def _rational_quadratic(k: Any, x1: Any, x2: Any) -> Any:
    return (1 + _scaled(x1, x2, k.lengthscale) ** 2 / (2 * k.alpha)) ** -k.alpha


def _periodic(k: Any, x1: Any, x2: Any) -> Any:
    waves = (_PI * _lags(x1, x2) / k.period_length).sin()
    return (-2 * (waves**2 / k.lengthscale).sum(-1)).exp()


def _linear(k: Any, x1: Any, x2: Any) -> Any:
    if k.variance.shape[-1] == 1:
        return k.variance * (x1 @ x2.mT)
    return (k.variance * x1.unsqueeze(-2) * x2.unsqueeze(-3)).sum(-1)


def _piecewise(k: Any, x1: Any, x2: Any) -> Any:
    """The library's own coefficients, which exact arithmetic keeps unrounded."""
    if not isinstance(dimension := x1.shape[-1], int):
        raise NeedsDimension
    r, j = _scaled(x1, x2, k.lengthscale), dimension // 2 + k.q + 1
    return (1 - r).clamp_min(0) ** (j + k.q) * _get_cov(r, traced(j), k.q)


def _spectral_mixture(k: Any, x1: Any, x2: Any) -> Any:
    """GPyTorch mixes within each coordinate, and then multiplies."""
    lags = _lags(x1, x2)

    def term(part: int, axis: int) -> Any:
        lag, place = lags[..., axis], (part, 0, axis)
        envelope = (-2 * _PI**2 * (k.mixture_scales[place] * lag) ** 2).exp()
        return k.mixture_weights[part] * envelope * (2 * _PI * k.mixture_means[place] * lag).cos()

    parts, axes = range(k.num_mixtures), range(k.ard_num_dims)
    return reduce(mul, (reduce(add, (term(part, axis) for part in parts)) for axis in axes))


def _waves(x1: Any, x2: Any, scale: Any, frequencies: Any) -> Any:
    lags = _lags(x1, x2) / scale
    return reduce(add, ((lags * row).sum(-1).cos() for row in frequencies)) / len(frequencies)


def _random_features(k: Any, x1: Any, x2: Any) -> Any:
    if not hasattr(held(k), "randn_weights"):
        raise Untraceable("its frequencies are not drawn until it is called; give num_dims")
    return _waves(x1, x2, k.lengthscale, k.randn_weights.T)


def _each_coordinate(k: Any, x1: Any, x2: Any) -> list[Any]:
    base = held(k).base_kernel
    parts = [base, *base.sub_kernels()]
    if any(type(part) not in _COORDINATEWISE or part.active_dims is not None for part in parts):
        raise Untraceable("it applies a kernel to each coordinate in a way that is not modelled")
    if any(part.ard_num_dims not in (None, 1) for part in parts):
        raise Untraceable("it applies a kernel with several length scales to each coordinate")
    return [k.base_kernel(x1[:, [axis]], x2[:, [axis]]) for axis in range(int(x1.shape[-1]))]


def _all_orders(k: Any, x1: Any, x2: Any) -> Any:
    factors = _each_coordinate(k, x1, x2)
    if len(factors) > _MOST_FACTORS:
        raise Untraceable("its formula would be too large")
    terms = (
        k.outputscale[order] * reduce(mul, chosen)
        for order in range(k.max_degree)
        for chosen in combinations(factors, order + 1)
    )
    return reduce(add, terms)


def _rescaled(k: Any, x1: Any, x2: Any, **options: Any) -> Any:
    options = {"diag": False, "last_dim_is_batch": False, **options}
    return k.outputscale * k.base_kernel.forward(x1, x2, **options)


def _joined(operator: Model, k: Any, x1: Any, x2: Any, **options: Any) -> Any:
    parts = (getattr(k.kernels, name) for name in held(k).kernels._modules)
    return reduce(operator, (part(x1, x2, **options) for part in parts))


def _leaf(model: Leaf) -> Model:
    def forward(k: Any, x1: Any, x2: Any, diag: bool = False, **options: Any) -> Any:
        if diag or options.get("last_dim_is_batch") or x1.ndim != 2:
            raise Untraceable("it calls a kernel on batches, or for the diagonal alone")
        if options.get("square_dist"):
            raise Untraceable("it hands square_dist to a forward of GPyTorch's own")
        if type(held(k)).covar_dist is not kernels.Kernel.covar_dist or "covar_dist" in vars(
            held(k)
        ):
            raise Untraceable("it changes covar_dist under a forward of GPyTorch's own")
        return model(k, x1, x2)

    return forward


_LEAVES: dict[str, Leaf] = {
    "RBFKernel": lambda k, x1, x2: (-(_scaled(x1, x2, k.lengthscale) ** 2) / 2).exp(),
    "MaternKernel": _matern,
    "RQKernel": _rational_quadratic,
    "PeriodicKernel": _periodic,
    "CosineKernel": lambda k, x1, x2: (_PI * _scaled(x1, x2, k.period_length)).cos(),
    "LinearKernel": _linear,
    "PolynomialKernel": lambda k, x1, x2: (x1 @ x2.mT + k.offset) ** k.power,
    "PiecewisePolynomialKernel": _piecewise,
    "ConstantKernel": lambda k, x1, x2: k.constant.expand(x1.shape[0], x2.shape[0]),
    "SpectralMixtureKernel": _spectral_mixture,
    "SpectralDeltaKernel": lambda k, x1, x2: _waves(x1, x2, k.lengthscale, 2 * _PI * k.Z),
    "RFFKernel": _random_features,
    "AdditiveStructureKernel": lambda *args: reduce(add, _each_coordinate(*args)),
    "ProductStructureKernel": lambda *args: reduce(mul, _each_coordinate(*args)),
    "NewtonGirardAdditiveKernel": _all_orders,
}
_COORDINATEWISE = (
    kernels.RBFKernel,
    kernels.MaternKernel,
    kernels.RQKernel,
    kernels.PeriodicKernel,
    kernels.ScaleKernel,
)
_MODELS: dict[Any, Model] = {
    **{
        getattr(kernels, name).forward: _leaf(model)
        for name, model in _LEAVES.items()
        if hasattr(kernels, name)  # the last three are due to be removed
    },
    kernels.Kernel.__call__: call,
    kernels.Kernel.covar_dist: _distance,
    kernels.Kernel.batch_shape.fget: lambda k: (),
    kernels.ScaleKernel.forward: _rescaled,
    kernels.AdditiveKernel.forward: partial(_joined, add),
    kernels.ProductKernel.forward: partial(_joined, mul),
    gpytorch.Module.__call__: lambda module, *args, **options: module.forward(*args, **options),
    linear_operator.to_dense: lambda matrix: matrix,
    linear_operator.to_linear_operator: lambda matrix: matrix,
    linear_operator.operators.DenseLinearOperator: lambda matrix: matrix,
    linear_operator.operators.RootLinearOperator: lambda root: root @ root.mT,
    linear_operator.operators.MatmulLinearOperator: Tensor.__matmul__,
}
MODELS = {id(function): model for function, model in _MODELS.items()}
