"""What traced code gets in place of a tensor."""

import operator
from collections import UserList
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import torch

from kernelproof.trace.arrays import indexing
from kernelproof.trace.arrays.array import Link, Traced
from kernelproof.trace.arrays.numpy_functions import converted, item
from kernelproof.trace.arrays.selection import Selection
from kernelproof.trace.code.scope import held
from kernelproof.trace.code.state import Holder
from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.tensors.operations import ENTRYWISE, METHODS, Extremes, same_or_copy

Function = Callable[..., Any]

KINDS = {torch.float32: float, torch.float64: float, torch.int64: int, torch.bool: bool}


@dataclass(frozen=True, eq=False)
class _Setting:
    """A tensor's type or device. It can be passed on, but the formula must not depend on it."""

    kind: type | None = None

    def __eq__(self, _: object) -> NoReturn:
        raise Untraceable("it depends on the type or the device of a tensor")


def unwrapped(value: Any) -> Any:
    """An argument as the operations take it."""
    if isinstance(value, Tensor):
        return value.array
    if isinstance(value, list | tuple | UserList):
        return (tuple if isinstance(value, tuple) else list)(map(unwrapped, value))
    if isinstance(value, _Setting):
        return value.kind
    if isinstance(dtype := held(value), torch.dtype):
        if dtype not in KINDS:
            raise Untraceable(f"it converts values to {dtype}")
        return KINDS[dtype]
    return value


def wrapped(value: Any) -> Any:
    if isinstance(value, Extremes):
        return Extremes(wrapped(value.values))
    if isinstance(value, Traced) and value.form == "python" and value.kind is bool:
        return value  # as from `torch.equal`
    return Tensor(value) if isinstance(value, Traced | Selection) else value


def apply(operation: Function, /, *args: Any, **options: Any) -> Any:
    return wrapped(operation(*unwrapped(args), **{k: unwrapped(v) for k, v in options.items()}))


def _operator(name: str) -> Function:
    return lambda *operands: apply(getattr(operator, name), *operands)


def _operators(name: str) -> tuple[Function, Function, Function]:
    """The plain, the reflected and the in-place form."""

    def in_place(self: "Tensor", other: Any) -> "Tensor":
        apply(getattr(operator, f"__i{name}__"), self, other)
        return self

    plain = _operator(f"__{name}__")
    return plain, lambda self, other: plain(other, self), in_place


class Tensor(Holder):
    """It is no kind of `Traced`, since many methods of one name differ between torch and NumPy."""

    __array_ufunc__ = None  # so that numbers and arrays leave the operators to this class

    def __init__(self, array: Any) -> None:
        is_number = isinstance(array, Traced) and array.form != "array"
        self.array = converted(array, copy=True) if is_number else array

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("sub")
    __mul__, __rmul__, __imul__ = _operators("mul")
    __truediv__, __rtruediv__, __itruediv__ = _operators("truediv")
    __mod__, __rmod__, __imod__ = _operators("mod")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __and__, __rand__, __iand__ = _operators("and")
    __or__, __ror__, __ior__ = _operators("or")
    __matmul__, __rmatmul__ = _operators("matmul")[:2]
    __lt__, __le__, __gt__, __ge__ = map(_operator, ("lt", "le", "gt", "ge"))
    __eq__, __ne__ = _operator("eq"), _operator("ne")
    __neg__, __abs__, __invert__ = map(_operator, ("neg", "abs", "invert"))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in METHODS:
            return partial(apply, METHODS[name], self)
        if name.endswith("_") and name[:-1] in ENTRYWISE:
            return partial(self._in_place, ENTRYWISE[name[:-1]])
        raise Untraceable(f"it uses .{name} of a tensor, which has no formula")

    def _in_place(self, operation: Function, *args: Any, **options: Any) -> "Tensor":
        indexing.assign(self.array, apply(operation, self, *args, **options).array)
        return self

    def __getitem__(self, key: Any) -> Any:
        part = self.array[unwrapped(key)]
        if isinstance(part, Traced) and part.form != "array":  # in torch, even one entry is a view
            part = converted(part, copy=True).linked(Link((self.array,)))
        return Tensor(part)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.array[unwrapped(key)] = unwrapped(value)

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator["Tensor"]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.array)

    def __float__(self) -> float:
        return float(self.item())

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise Untraceable("it hands a tensor to a function that is not torch's")

    def __repr__(self) -> NoReturn:
        raise Untraceable("it turns a value into text")

    @property  # type: ignore[misc]
    def __class__(self) -> Any:  # for `isinstance`
        return torch.Tensor

    @property
    def shape(self) -> Any:
        return self.array.shape

    @property
    def ndim(self) -> Any:
        return self.array.ndim

    @property
    def dtype(self) -> _Setting:
        return _Setting(self.array.kind)

    @property
    def device(self) -> _Setting:
        return _Setting()

    @property
    def T(self) -> Any:
        return Tensor(self.array.T)

    @property
    def mT(self) -> Any:
        return self.transpose(-2, -1)

    def dim(self) -> Any:
        return self.ndim

    ndimension = dim

    def size(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[dim]

    def item(self) -> Traced:
        return item(self.array)

    def numpy(self) -> Any:
        return self.array

    def to(self, target: Any = None, *, dtype: Any = None, device: Any = None) -> "Tensor":
        if isinstance(target, Tensor):
            target = target.dtype
        is_device = isinstance(target, str) or isinstance(held(target), torch.device)
        kind = unwrapped(dtype if is_device or target is None else target)
        return Tensor(same_or_copy(self.array, kind))
