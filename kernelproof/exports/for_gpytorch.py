"""A proved kernel for GPyTorch. Values and derivatives come from NumPy, in float64."""

import math
from typing import Any

import numpy as np
import torch
from gpytorch import constraints, kernels

from kernelproof.algebra.kernel import Kernel
from kernelproof.exports.family import Family
from kernelproof.formula import tree
from kernelproof.formula.printing import to_text

_INSET = 1e-6  # a constraint reaches its ends only at an infinite raw value


def export(kernel: Kernel) -> "ProvedKernel":
    return ProvedKernel(Family.of(kernel))


class ProvedKernel(kernels.Kernel):  # type: ignore[misc]
    """What `Kernel.to_gpytorch` returns. A parameter `a` is kept as `raw_a`, with a constraint."""

    def __init__(self, proved_family: Family) -> None:
        super().__init__()
        self.proved_family = proved_family
        for name, bounds in proved_family.box.items():
            raw = torch.nn.Parameter(torch.zeros((), dtype=torch.float64))
            self.register_parameter(f"raw_{name}", raw)
            if math.isfinite(bounds.low) or math.isfinite(bounds.high):
                self.register_constraint(f"raw_{name}", _constraint(bounds.low, bounds.high))
            self._assign(name, proved_family.start[name])

    @property
    def is_stationary(self) -> bool:
        return self.proved_family.is_stationary

    @property
    def values(self) -> dict[str, float]:
        """The current value of each parameter."""
        return {name: self._current(name).item() for name in self.proved_family.start}

    @property
    def lengthscale(self) -> Any:
        """GPyTorch's own property would hide a parameter of this name."""
        return self._current("lengthscale") if self._has("lengthscale") else None

    def _has(self, name: str) -> bool:
        return "proved_family" in vars(self) and name in self.proved_family.start

    def __getattr__(self, name: str) -> Any:
        return self._current(name) if self._has(name) else super().__getattr__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._has(name):
            self._assign(name, float(value))
        else:
            super().__setattr__(name, value)

    def _current(self, name: str) -> Any:
        """It is clamped too, as rounding can take a transform onto an end, or past it."""
        family = self.proved_family
        if name not in family.box:
            return torch.tensor(family.start[name], dtype=torch.float64)
        raw, constraint = self._stored(name)
        value = constraint.transform(raw) if constraint else raw
        return value.double().clamp(*family.ends(name))

    def _assign(self, name: str, value: float) -> None:
        self.proved_family.require(name, value)
        if bounds := self.proved_family.box.get(name):
            inset = _INSET * min(bounds.high - bounds.low, abs(value) or 1)
            inside = min(max(value, bounds.low + inset), bounds.high - inset)
            raw, constraint = self._stored(name)
            tensor = raw.new_tensor(inside)
            with torch.no_grad():
                raw.copy_(constraint.inverse_transform(tensor) if constraint else tensor)

    def _stored(self, name: str) -> tuple[Any, Any]:
        """The raw parameter, and its constraint unless it may be any real number."""
        return getattr(self, f"raw_{name}"), getattr(self, f"raw_{name}_constraint", None)

    def forward(
        self, x1: Any, x2: Any, diag: bool = False, last_dim_is_batch: bool = False, **params: Any
    ) -> Any:
        if last_dim_is_batch:
            x1, x2 = (x.transpose(-1, -2).unsqueeze(-1) for x in (x1, x2))
        values = [self._current(name) for name in self.proved_family.box]
        batch = torch.broadcast_shapes(x1.shape[:-2], x2.shape[:-2])
        if not batch:
            return _Gram.apply(self.proved_family, diag, x1, x2, *values)
        left, right = (x.expand(*batch, -1, -1).flatten(end_dim=-3) for x in (x1, x2))
        grams = [self.forward(a, b, diag) for a, b in zip(left, right, strict=True)]
        return torch.stack(grams).unflatten(0, batch)

    def extra_repr(self) -> str:
        return to_text(self.proved_family.claim.formula)


def _constraint(low: float, high: float) -> Any:
    if math.isfinite(low) and math.isfinite(high):
        constraint = constraints.Interval(0, 1)
    else:
        constraint = constraints.GreaterThan(0) if math.isfinite(low) else constraints.LessThan(0)
    # The constructors would round the ends to float32.
    constraint.lower_bound = torch.tensor(low, dtype=torch.float64)
    constraint.upper_bound = torch.tensor(high, dtype=torch.float64)
    return constraint


class _Gram(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, family: Family, diag: bool, x1: Any, x2: Any, *values: Any) -> Any:
        x, z = (each.double().numpy(force=True) for each in (x1, x2))
        numbers = {name: value.item() for name, value in zip(family.box, values, strict=True)}
        directions = family.along_parameters() if any(ctx.needs_input_grad[4:]) else []
        other = None if np.array_equal(x, z) else z
        gram, *ctx.slopes = family.evaluate(x, other, numbers, directions, diag)
        ctx.call = family, diag, numbers
        ctx.save_for_backward(x1, x2, *values)
        dtype = x1.dtype if x1.is_floating_point() else torch.get_default_dtype()
        return torch.from_numpy(gram).to(x1.device, dtype)

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(ctx: Any, weights: Any) -> tuple[Any, ...]:
        family, diag, numbers = ctx.call
        x1, x2, *values = ctx.saved_tensors
        x, z, weights = (each.double().numpy(force=True) for each in (x1, x2, weights))

        def for_points(moved: tree.Expr, like: Any, axis: int) -> Any:
            columns = []
            for unit in np.eye(x.shape[1]):
                terms = weights * family.evaluate(x, z, numbers, [(moved, unit)], diag)[1]
                columns.append(terms if diag else terms.sum(axis=axis))
            return like.new_tensor(np.stack(columns, axis=-1))

        sums = [np.einsum("i,i->", weights.ravel(), slope.ravel()) for slope in ctx.slopes]
        return (
            None,
            None,
            for_points(tree.X, x1, 1) if ctx.needs_input_grad[2] else None,
            for_points(tree.Z, x2, 0) if ctx.needs_input_grad[3] else None,
            *(value.new_tensor(sums[i]) if sums else None for i, value in enumerate(values)),
        )
