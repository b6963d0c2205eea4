"""torch's functions and methods on traced arrays, by name and with torch's own arguments.

An argument that is not listed raises `TypeError`, which ends the trace.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from kernelproof.trace.arrays import shaping
from kernelproof.trace.arrays.array import Link, Traced, traced
from kernelproof.trace.arrays.broadcasting import axes_of
from kernelproof.trace.arrays.elementwise import elementwise
from kernelproof.trace.arrays.linear_algebra import LINALG, einsum, matmul, norm
from kernelproof.trace.arrays.numpy_functions import NUMPY, converted
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

Function = Callable[..., Any]

_where = NUMPY["where"]


@dataclass(frozen=True)
class Extremes:
    """What `max` and `min` give along an axis, without the indices."""

    values: Any

    def __getitem__(self, place: int) -> Any:
        if place != 0:
            raise Untraceable("it uses the place of a largest or smallest entry")
        return self.values


def _entrywise(name: str) -> Function:
    """By way of the operators, which take the result of a mask too."""
    return lambda *operands: current().dispatch("operator", name, *operands)


def _reduction(name: str) -> Function:
    def reduce(a: Any, dim: Any = None, keepdim: bool = False, **aliases: Any) -> Any:
        dim, keepdim = aliases.pop("axis", dim), aliases.pop("keepdims", keepdim)
        if aliases or dim in ((), []):
            raise Untraceable(f"it calls {name} in a way that has no formula")
        return NUMPY[name](a, dim, keepdims=keepdim)

    return reduce


def _extreme(name: str) -> Function:
    def extreme(a: Any, dim: Any = None, keepdim: bool = False) -> Any:
        if isinstance(dim, Traced):
            return elementwise(f"{name}imum", a, dim)
        values = NUMPY[name](a, dim, keepdims=keepdim)
        return values if dim is None else Extremes(values)

    return extreme


def _norm(a: Traced, p: Any = 2, dim: Any = None, keepdim: bool = False) -> Any:
    if isinstance(p, str) and p != "fro":
        raise Untraceable("it takes a norm of a matrix")
    return norm(a, None if isinstance(p, int) and p == 2 else p, dim, keepdim)


def _cdist(x1: Traced, x2: Traced, p: Any = 2, compute_mode: str = "") -> Any:
    return norm(x1[..., :, None, :] - x2[..., None, :, :], p, -1)


def _normalize(a: Traced, p: Any = 2, dim: int = 1, eps: Any = 1e-12) -> Any:
    return a / elementwise("maximum", norm(a, p, dim, keepdims=True), eps)


def _cosine_similarity(x1: Traced, x2: Traced, dim: int = 1, eps: Any = 1e-8) -> Any:
    axis = dim - max(x1.ndim, x2.ndim) if dim >= 0 else dim
    if x1.shape[axis] != x2.shape[axis]:
        raise Untraceable("it calls cosine_similarity on vectors of two lengths")
    return NUMPY["sum"](_normalize(x1, 2, axis, eps) * _normalize(x2, 2, axis, eps), axis)


def _softplus(a: Traced, beta: Any = 1, threshold: Any = 20) -> Any:
    curved = elementwise("log", 1 + elementwise("exp", beta * a)) / beta
    return _where(beta * a > threshold, a, curved)


def _relu(a: Traced, inplace: bool = False) -> Traced:
    if inplace:
        raise Untraceable("it calls relu with inplace=True")
    return elementwise("maximum", a, 0)


def _expand(a: Traced, *shape: Any) -> Traced:
    sizes = shape[0] if isinstance(shape[0], tuple | list) else shape
    zeros = shaping.filled([1 if type(s) is int and s == -1 else s for s in sizes], 0, a.dtype)
    result = a + zeros
    result.lock = "it writes to an expanded tensor"
    return traced(result.linked(Link((a,))))


def _concatenate(tensors: Any, dim: int = 0) -> Any:
    return NUMPY["concatenate"](tensors, dim)


def _select(a: Traced, dim: int, index: Any) -> Any:
    return a[(*[slice(None)] * (a.ndim + axes_of(a, dim)[0]), index)]


def same_or_copy(a: Traced, kind: Any = None) -> Traced:
    """torch shares the entries if the type and layout are right already, which is not known."""
    return converted(a, kind, copy=True).linked(Link((a,)))


def _made(name: str) -> Function:
    def make(*size: Any, dtype: Any = None, device: Any = None) -> Any:
        return NUMPY[name](size[0] if isinstance(size[0], tuple | list) else size, dtype or float)

    return make


def _made_like(name: str) -> Function:
    return lambda a, *fill, dtype=None, device=None: NUMPY[name](a, *fill, dtype)


def _tensor(data: Any, dtype: Any = None, device: Any = None) -> Traced:
    return converted(data, dtype, copy=True)


_SAME = """abs absolute add arccos arccosh arcsin arcsinh arctan arctanh arctan2 ceil cos cosh
    deg2rad divide erf erfc exp exp2 expm1 floor hypot log log10 log1p log2 logical_and logical_not
    logical_or logical_xor maximum minimum multiply negative rad2deg reciprocal remainder sign sin
    sinc sinh sqrt square subtract tan tanh trunc xlogy""".split()  # noqa: SIM905
_RENAMED = {
    **{f"a{name[3:]}": name for name in _SAME if name.startswith("arc")},
    "abs": "absolute",
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "true_divide": "divide",
    "neg": "negative",
    "pow": "power",
    "round": "rint",
    "sigmoid": "expit",
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}

# Each also has a form that ends in an underscore, and writes its result to the first argument.
ENTRYWISE: Mapping[str, Function] = {
    **{name: _entrywise(_RENAMED.get(name, name)) for name in (*_SAME, *_RENAMED)},
    **dict.fromkeys(["clamp", "clip"], lambda a, min=None, max=None: NUMPY["clip"](a, min, max)),
    "clamp_min": lambda a, min: elementwise("maximum", a, min),
    "clamp_max": lambda a, max: elementwise("minimum", a, max),
    "relu": _relu,
    "rsqrt": lambda a: 1 / elementwise("sqrt", a),
    "masked_fill": lambda a, mask, value: _where(mask, converted(value, a.dtype), a),
}
# Both functions of `torch` and methods, where torch has them.
SHARED: Mapping[str, Function] = {
    **ENTRYWISE,
    **{name: _reduction(name) for name in ("sum", "prod", "mean", "amax", "amin", "all", "any")},
    **{name: _extreme(name) for name in ("max", "min")},
    **dict.fromkeys(["matmul", "mm", "mv", "dot"], matmul),
    **{name: NUMPY[name] for name in ("inner", "outer", "reshape", "tril")},
    "flatten": lambda a: shaping.reshape(a, -1),
    "diag": lambda a: converted(NUMPY["diag"](a), copy=True),
    "addmm": lambda a, mat1, mat2: a + matmul(mat1, mat2),
    "inverse": LINALG["inv"],
    "norm": _norm,
    "dist": lambda a, other, p=2: _norm(a - other, p),
    "equal": NUMPY["array_equal"],
    "clone": partial(converted, copy=True),
    "t": shaping.transpose,
    "transpose": lambda a, dim0, dim1: shaping.swapaxes(a, dim0, dim1),
    "permute": shaping.transpose,
    "unsqueeze": lambda a, dim: shaping.expand_dims(a, dim),
    "squeeze": lambda a, dim=None: shaping.squeeze(a, dim),
    "select": _select,
    "index_select": lambda a, dim, index: _select(a, dim, index.value().tolist()),
}
METHODS: Mapping[str, Function] = {
    **SHARED,
    **dict.fromkeys(["contiguous", "cpu", "detach", "to_dense", "evaluate"], same_or_copy),
    **dict.fromkeys(["float", "double"], lambda a: same_or_copy(a, float)),
    "bool": lambda a: same_or_copy(a, bool),
    "long": lambda a: same_or_copy(a, int),
    "type_as": lambda a, other: same_or_copy(a, other.dtype),
    "view": shaping.reshape,
    "expand": _expand,
    "where": lambda a, condition, other: _where(condition, a, other),
}
_TORCH: Mapping[str, Function] = {
    **SHARED,
    **{name: _made(name) for name in ("zeros", "ones", "empty")},
    **{name: _made_like(name) for name in ("zeros_like", "ones_like", "full_like")},
    **dict.fromkeys(["cat", "concat"], _concatenate),
    "stack": lambda tensors, dim=0: shaping.stack(tensors, dim),
    "eye": lambda n, m=None, *, dtype=None, device=None: converted(np.eye(n, m), dtype, copy=True),
    "tensor": _tensor,
    "as_tensor": lambda data, dtype=None, device=None: same_or_copy(traced(data), dtype),
    "from_numpy": traced,
    "atleast_2d": NUMPY["atleast_2d"],
    "where": lambda condition, input, other: _where(condition, input, other),
    "cdist": _cdist,
    "einsum": einsum,
}
_LINALG: Mapping[str, Function] = {
    "norm": lambda a, ord=None, dim=None, keepdim=False: norm(a, ord, dim, keepdim),
    "vector_norm": lambda a, ord=2, dim=None, keepdim=False: _norm(a, ord, dim, keepdim),
    "inv": LINALG["inv"],
}
_SPECIAL: Mapping[str, Function] = {
    **{name: _entrywise(name) for name in ("erf", "erfc", "expit", "i0", "sinc")},
    **{f"bessel_{name}": _entrywise(name) for name in ("j0", "j1")},
    **{f"modified_bessel_{name}": _entrywise(name) for name in ("k0", "k1")},
}
_LAYERS: Mapping[str, Function] = {
    "relu": _relu,
    "softplus": _softplus,
    "linear": lambda a, weight, bias=None: matmul(a, weight.T) + (0 if bias is None else bias),
    "normalize": _normalize,
    "cosine_similarity": _cosine_similarity,
}
FUNCTIONS = {
    "torch": _TORCH,
    "torch.linalg": _LINALG,
    "torch.special": _SPECIAL,
    "torch.nn.functional": _LAYERS,
}
