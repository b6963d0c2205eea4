"""Call real torch code on NumPy's arrays, in double precision."""

import copy
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from kernelproof.errors import InputError

_FROM_NUMBERS = (torch.tensor, torch.as_tensor, torch.full, torch.linspace, torch.arange)


class _Doubled(TorchFunctionMode):  # type: ignore[misc]
    """Every float32 becomes a float64, whose rounding cannot pass for a counterexample."""

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        func = torch.Tensor.double if func is torch.Tensor.float else func
        args, options = _doubled(args), {k: _doubled(v) for k, v in (kwargs or {}).items()}
        result = func(*args, **options)
        if func in _FROM_NUMBERS and result.dtype is torch.float32:
            return func(*args, **{**options, "dtype": torch.float64})
        return _doubled(result)


def _doubled(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_doubled, value))
    if isinstance(value, torch.Tensor) and value.dtype is torch.float32:
        return value.double()
    return torch.float64 if value is torch.float32 else value


def call_on_tensors(function: Callable[..., Any], *arrays: Any) -> Any:
    """The tensors share the arrays' memory, so that a change to an argument shows."""
    tensors = {id(array): torch.from_numpy(np.asarray(array)) for array in arrays}
    with torch.no_grad(), _Doubled():
        result = function(*(tensors[id(array)] for array in arrays))
        result = result.to_dense() if hasattr(result, "to_dense") else result
        return result.numpy(force=True) if isinstance(result, torch.Tensor) else result


def private_copy(module: Any) -> Any:
    """A call may change a module: it fills caches, draws weights and counts batches."""
    try:
        return copy.deepcopy(module).cpu()
    except (RuntimeError, TypeError) as error:
        raise InputError(f"{type(module).__name__} cannot be copied: {error}") from None


class OnTensors:
    """A function of tensors, as a function of arrays."""

    def __init__(self, function: Any) -> None:
        is_module = isinstance(function, torch.nn.Module)
        self.func = private_copy(function) if is_module else function
        with suppress(TypeError, ValueError):
            self.__signature__ = inspect.signature(self.func.forward if is_module else function)

    def __call__(self, *arrays: Any) -> Any:
        return call_on_tensors(self.func, *arrays)
