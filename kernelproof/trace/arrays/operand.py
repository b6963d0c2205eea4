"""Operators, methods and NumPy's protocols, each handed to the library of the current run."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.trace.refusal import Untraceable
from kernelproof.trace.run import current

Method = Callable[..., Any]

_METHODS = frozenset(
    """all any astype clip conj copy cumsum diagonal dot fill flatten item max mean min prod ravel
    repeat reshape squeeze std sum swapaxes take tolist trace transpose var""".split()  # noqa: SIM905
)


def _operator(name: str) -> Method:
    return lambda *operands: _applied("operator", name, *operands)


def _applied(way: str, name: str, *operands: Any) -> Any:
    if getattr(type(operands[-1]), "__array_ufunc__", True) is None:
        return NotImplemented  # NumPy's sign that the other operand wants to take over
    return current().dispatch(way, name, *operands)


def _operators(name: str) -> tuple[Method, Method, Method]:
    """The plain, the reflected and the in-place form."""
    return (
        _operator(name),
        lambda self, other: current().dispatch("operator", name, other, self),
        lambda self, other: _applied("in_place", name, self, other),
    )


class Operand:
    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("power")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")
    __neg__, __pos__ = _operator("negative"), _operator("positive")
    __abs__, __invert__ = _operator("absolute"), _operator("invert")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in _METHODS:
            raise Untraceable(f"it uses .{name}, which has no formula")
        return lambda *args, **options: current().dispatch("method", name, self, *args, **options)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        return current().dispatch("ufunc", ufunc, method, *args, **options)

    def __array_function__(self, function: Any, _: Any, args: Any, options: Any) -> Any:
        return current().dispatch("function", function, *args, **options)
