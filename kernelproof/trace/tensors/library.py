"""Let a run use torch: which functions it may call, and what it sees of real tensors."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, partial
from typing import Any

import torch

from kernelproof.trace.arrays.array import Traced, traced
from kernelproof.trace.code.compiled import KEEPS_STATE
from kernelproof.trace.code.scope import held
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import Run
from kernelproof.trace.tensors.operations import FUNCTIONS
from kernelproof.trace.tensors.real import OnTensors
from kernelproof.trace.tensors.tensor import KINDS, Tensor, apply, unwrapped


def allow_torch(run: Run) -> None:
    run.models.update(_models())
    run.stand_in = stand_in


def stand_in(value: Any) -> Any:
    """For an outside value that is torch's; None for any other."""
    if isinstance(value, torch.Tensor):
        return read_only(traced(numbers_of(value)))
    return None


def numbers_of(tensor: Any) -> Any:
    if tensor.dtype not in KINDS:
        raise Untraceable(f"it uses a tensor of {tensor.dtype}")
    return tensor.numpy(force=True).astype(KINDS[tensor.dtype])


def read_only(array: Traced) -> Tensor:
    tensor = Tensor(array)
    tensor.array.lock = KEEPS_STATE
    return tensor


def as_tensors(*arrays: Traced) -> list[Tensor]:
    """An array that is given twice becomes one tensor, so that `is` has its real answer."""
    tensors = {id(array): Tensor(array) for array in arrays}
    return [tensors[id(array)] for array in arrays]


def _call_on_tensors(adapter: Any, *arrays: Traced) -> Any:
    return unwrapped(adapter.func(*as_tensors(*arrays)))


def _call_module(module: Any, /, *args: Any, **options: Any) -> Any:
    everywhere = torch.nn.modules.module
    hooks = held(module)._forward_hooks, held(module)._forward_pre_hooks
    if any(hooks) or everywhere._global_forward_hooks or everywhere._global_forward_pre_hooks:
        raise Untraceable("it calls a module that has hooks")
    return module.forward(*args, **options)


def _in_sequence(modules: Any, value: Any) -> Any:
    for name in held(modules)._modules:
        value = getattr(modules, name)(value)
    return value


@cache
def _models() -> dict[int, Callable[..., Any]]:
    models: dict[Any, Callable[..., Any]] = {
        getattr(sys.modules[home], name): partial(apply, operation)
        for home, operations in FUNCTIONS.items()
        for name, operation in operations.items()
        if hasattr(sys.modules[home], name)
    }
    models |= {
        OnTensors.__call__: _call_on_tensors,
        torch.nn.Module.__call__: _call_module,
        torch.nn.Sequential.forward: _in_sequence,
        torch.no_grad: nullcontext,
    }
    return {id(function): model for function, model in models.items()}
