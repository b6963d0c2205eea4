"""GPyTorch's kernels, with the hyperparameters that their constraints allow."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from gpytorch import constraints, kernels

from kernelproof.bridges.bridge import Bridge
from kernelproof.bridges.gpytorch_forwards import MODELS, call
from kernelproof.bridges.hyperparameters import Bounds, Hyperparameters
from kernelproof.errors import InputError
from kernelproof.formula.domain import Domain
from kernelproof.formula.tree import Expr, Input
from kernelproof.trace import cells
from kernelproof.trace.arrays import shaping
from kernelproof.trace.arrays.array import Cells, Traced, each
from kernelproof.trace.arrays.library import running
from kernelproof.trace.code.scope import held, run_traced
from kernelproof.trace.net.calls import CHANGES_ARGUMENTS
from kernelproof.trace.net.check import Net
from kernelproof.trace.other_calls import require_same_table
from kernelproof.trace.refusal import Untraceable, when_called_as
from kernelproof.trace.tensors.library import allow_torch, numbers_of, read_only, stand_in
from kernelproof.trace.tensors.real import call_on_tensors, private_copy
from kernelproof.trace.tensors.tensor import Tensor, unwrapped
from kernelproof.trace.tracing import common_formula, point

_STOCK = ("gpytorch.", "torch.")
_WRAPPERS = (kernels.GridKernel, kernels.InducingPointKernel, kernels.MultiDeviceKernel)
_PASS_ROWS_ON = (kernels.AdditiveKernel, kernels.ProductKernel)


@dataclass
class _Pinned:
    """A constraint's `transform`, which gives each hyperparameter as the user's kernel rounds it.

    In float32, the 2 that was set comes back as 2. In float64 it may be 2.00000003.
    """

    transform: Any
    values: list[tuple[Any, Any]] = field(default_factory=list)  # each after its raw parameter

    def __call__(self, tensor: Any) -> Any:
        known = [value for raw, value in self.values if raw is tensor]
        return known[0].clone() if known else self.transform(tensor)


class GPyTorchBridge(Bridge):
    def __init__(self, kernel: Any) -> None:
        self.__name__ = type(kernel).__name__
        self.kernel = private_copy(kernel)
        self._require_one_kernel()
        self.dimension, self.least_dimension = _dimensions(self.kernel)
        self.why_dimension = (
            f"was made for {self.dimension} coordinate(s)"
            if self.dimension
            else f"uses coordinate {self.least_dimension - 1}"
        )
        parts = self.kernel.modules()
        self._is_custom = any(not type(part).__module__.startswith(_STOCK) for part in parts)
        self.avoids_zero_distance = self._is_custom
        self._sizes: set[int] = set()
        self._parameters = list(self.kernel.named_parameters_and_constraints())
        for path, raw, constraint in self._parameters:
            if constraint is not None:
                self._pin(path, raw, constraint)
        self._called = private_copy(self.kernel)  # so that no call can change what is traced

    def _require_one_kernel(self) -> None:
        name, row = self.__name__, torch.zeros(1, 1)
        for part in (self.kernel, *self.kernel.sub_kernels()):
            if shape := tuple(part.batch_shape):
                raise InputError(
                    f"{name} is a batch of kernels, of shape {shape}; give one, such as kernel[0]"
                )
            if isinstance(part, _WRAPPERS):
                raise InputError(
                    f"{type(part).__name__} approximates or distributes its base kernel, in a way "
                    "that may depend on all the rows; verify the base kernel"
                )
            if part.num_outputs_per_input(row, row) != 1:
                raise InputError(
                    f"{name} has several outputs for each point; verify the kernel it is built on"
                )

    def _pin(self, path: str, raw: Any, constraint: Any) -> None:
        if not isinstance(constraint.transform, _Pinned):
            constraint.transform = _Pinned(constraint.transform)
        with torch.no_grad():
            constraint.transform.values.append((raw, constraint.transform(raw)))
        if raw.requires_grad and not constraint.enforced:
            self.training_notes += (
                f"GPyTorch does not enforce the bounds of {path}; the optimiser has to.",
            )

    def __call__(self, X: Any, Z: Any = None, /) -> Any:
        return self._values(self._called, *([X] if Z is None else [X, Z]))

    def diag(self, X: Any) -> Any:
        return self._values(partial(self._called, diag=True), X)

    def _values(self, function: Any, *arrays: Any) -> Any:
        """GPyTorch clears `active_dims` during a call, and leaves it so if the call fails."""
        parts = [(part, part.active_dims) for part in (self._called, *self._called.sub_kernels())]
        try:
            return call_on_tensors(function, *arrays)
        finally:
            for part, active in parts:
                if part.active_dims is not active:
                    part.active_dims = active

    @property
    def is_trainable(self) -> bool:
        return any(raw.requires_grad for _, raw, _ in self._parameters)

    def net(self, formula: Expr, domain: Domain) -> Net:
        return replace(
            super().net(formula, domain), sizes=self._sizes, is_vectorised=self._is_custom
        )

    def formula(self, domain: Domain, hyperparameters: Hyperparameters) -> Expr:
        for part in (self.kernel, *self.kernel.sub_kernels()):
            if not type(part).__call__.__module__.startswith("gpytorch."):
                raise Untraceable("it has its own __call__")  # which lazy evaluation runs twice
        with running(domain) as run:
            allow_torch(run)
            seen = _Parameters(self._parameters, hyperparameters)
            run.stand_in = seen.stand_in
            run.models |= {**MODELS, id(_table): _table}
            run.models[id(_Pinned.__call__)] = seen.transformed
            table = self._traced(domain, cells.LEFT_ROWS, cells.RIGHT_ROWS)
            may_differ = run.may_ask_identity or self._is_custom
            square = self._own_square(domain) if may_differ else None
        self._sizes |= run.possible_sizes
        if table.shape != (len(cells.LEFT_ROWS), len(cells.RIGHT_ROWS)):
            raise Untraceable(f"its trace has the shape {table.shape}")
        formula = common_formula(each(hyperparameters.named, table))
        if square is not None:
            if hyperparameters.are_free:  # so that no values can be compared
                raise Untraceable("it has another formula when it is called as k(X)")
            with when_called_as("k(X)"):
                require_same_table(square, cells.LEFT_ROWS, cells.LEFT_ROWS, formula, domain)
        return formula

    def _traced(self, domain: Domain, *sides: tuple[Input, ...]) -> Cells:
        arrays = [shaping.stack([point(row, domain.dimension) for row in rows]) for rows in sides]
        for array in arrays:
            array.lock = CHANGES_ARGUMENTS
        return run_traced(partial(_table, self.kernel), *arrays).unpacked().cells

    def _own_square(self, domain: Domain) -> Cells | None:
        """The trace of k(X), which is what training uses, unless it is a block of k(X, Z)."""
        rows = cells.LEFT_ROWS
        square = self._traced(domain, rows)
        block = self._traced(domain, rows, (*rows, cells.RIGHT_ROWS[-1]))[..., : len(rows)]
        if square.shape != block.shape:
            raise Untraceable(f"its trace has the shape {square.shape}")
        return None if square.tolist() == block.tolist() else square


def _table(kernel: Any, *arrays: Traced) -> Any:
    tensors: list[Any] = [Tensor(array) for array in arrays]
    return unwrapped(call(kernel, *tensors))


class _Parameters:
    """What one trace sees of a kernel's parameters, before and after their constraints."""

    def __init__(self, parameters: list[tuple[str, Any, Any]], taken: Hyperparameters) -> None:
        self._are_free = taken.are_free
        self._raw: dict[int, Tensor] = {}
        self._transformed: dict[tuple[int, int], Tensor] = {}
        for path, raw, constraint in parameters:
            is_free = raw.requires_grad and taken.are_free
            if constraint is None:
                value = taken.take(path, numbers_of(raw), Bounds() if is_free else None)
                self._raw[id(raw)] = read_only(value)
                continue
            # Code that reads a raw value as well would tie two parameters together.
            unknown = Traced(np.full(raw.shape, cells.UNSET, dtype=object))
            seen = self._raw[id(raw)] = read_only(unknown) if is_free else stand_in(raw)
            numbers, bounds = numbers_of(constraint.transform(raw)), None
            if is_free:
                bounds = _bounds(path, constraint)
            value = taken.take(path.replace("raw_", ""), numbers, bounds)
            self._transformed[id(constraint.transform), id(seen)] = read_only(value)

    def stand_in(self, value: Any) -> Any:
        if id(value) in self._raw:
            return self._raw[id(value)]
        if self._are_free and isinstance(value, torch.Tensor) and value.requires_grad:
            raise Untraceable("it uses a trainable tensor that is not one of its parameters")
        return stand_in(value)

    def transformed(self, pinned: Any, tensor: Any) -> Any:
        if (key := (id(held(pinned)), id(tensor))) not in self._transformed:
            raise Untraceable("it applies a constraint to another value than its parameter")
        return self._transformed[key].clone()


def _bounds(path: str, constraint: Any) -> Bounds:
    """A transform comes as close as it likes to the ends, and does not reach them."""
    onto = _TRANSFORMS.get(type(constraint), ())
    transform = constraint._transform
    if type(transform) is torch.nn.Softplus and transform.beta > 0 and transform.threshold >= 0:
        transform = torch.nn.functional.softplus
    if not onto or (constraint.enforced and transform not in onto):
        raise Untraceable(f"the constraint on {path} has a transform of its own")
    low, high = (_as_typed(end) for end in (constraint.lower_bound, constraint.upper_bound))
    return Bounds(low, high, (not constraint.enforced,) * 2)


def _as_typed(end: Any) -> Any:
    """The shortest decimals that round to a bound: 0.1, and not float32's 0.10000000149."""
    return end.numpy(force=True).astype(str).astype(float)


def _dimensions(kernel: Any) -> tuple[int | None, int]:
    """The only dimension that fits, if there is one, and the least."""
    needs = list(_needs(kernel))
    exact, least = {size for size, is_exact in needs if is_exact}, max([(1, False), *needs])[0]
    if len(exact) > 1 or (exact and least > min(exact)):
        raise InputError(
            f"{type(kernel).__name__} has parts for {min(exact)} and {least} coordinates"
        )
    return next(iter(exact), None), least


def _needs(kernel: Any, is_called: bool = True) -> Iterator[tuple[int, bool]]:
    if is_called and kernel.active_dims is not None:
        yield int(kernel.active_dims.max()) + 1, False
    elif isinstance(kernel, _PASS_ROWS_ON):
        for part in kernel.kernels:
            yield from _needs(part)
    elif isinstance(kernel, kernels.ScaleKernel):
        yield from _needs(kernel.base_kernel, is_called=False)
    elif isinstance(kernel, kernels.RFFKernel) and hasattr(kernel, "randn_weights"):
        yield len(kernel.randn_weights), True
    elif isinstance(kernel, kernels.SpectralDeltaKernel):
        yield kernel.num_dims, True
    elif kernel.ard_num_dims is not None:
        yield kernel.ard_num_dims, True


_POSITIVE = (torch.nn.functional.softplus, torch.exp)
_TRANSFORMS = {
    constraints.Interval: (torch.sigmoid,),
    **dict.fromkeys(
        [constraints.GreaterThan, constraints.LessThan, constraints.Positive], _POSITIVE
    ),
}
